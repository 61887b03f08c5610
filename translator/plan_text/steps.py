"""One step of a plan, from its text or from a tool call.

A plan is what is being judged, so a step that cannot be read is a malformed step and not an input error.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from kripke.text.suggestions import did_you_mean
from translator.documents.json_nodes import parse_json
from translator.documents.node import Node
from translator.plan_text.numbering import OUT_OF_ORDER, Numbering
from translator.reading.wrapping import unquoted
from translator.task import Domain, Step

_LIST_MARKER = re.compile(r"\s*(?:[-*+•]\s+|(?:step\s*)?(\d{1,9})[.):]\s+)?", re.IGNORECASE)
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^“”]*”|‘[^‘’]*’"""
_CALL = re.compile(rf"({_QUOTED}|[^\s(),]++)\s*\((.*)\)", re.DOTALL)
_ARGUMENT = re.compile(rf"""\s*+(?:([\w-]++)\s*(?:=|:\s)\s*+)?({_QUOTED}|[^,()"'=]++)\s*+(?:,|\Z)""", re.DOTALL)
_WORD = re.compile(rf"{_QUOTED}|\S+", re.DOTALL)

#: Each argument's name, if it is given one, and its value. The value of a list or mapping is None.
Arguments = Sequence[tuple[str | None, str | None]]


def plan_items(node: Node, domain: Domain) -> list[Node]:
    """The items of a list, or the steps of a text that has one on each line."""
    if not isinstance(node.value, str):
        return node.items()
    from translator.plan_text.reader import read_step_lines

    start = node.source.text.split("\n", node.line)[node.line - 1][node.column - 1 :]
    in_yaml = node.value != node.source.text and start.startswith("|")
    text = Source("\n" * (node.line - 1 + in_yaml) + node.value, node.source.name)
    lines = read_step_lines(text, domain, in_yaml=in_yaml)
    return [Node(line.text, node.source, node.line and line.where.line, node.column, node.path) for line in lines]


def check_numbers(items: list[Node]) -> None:
    """Items such as `2. deploy` must be listed in the order of their numbers."""
    numbering = Numbering()
    for item in items:
        marker = _LIST_MARKER.match(item.value) if isinstance(item.value, str) else None
        if marker and marker[1] and not numbering.admits((int(marker[1]),)):
            raise item.error(OUT_OF_ORDER, "syntax")


def step_from_text(text: str, domain: Domain) -> Step:
    """`deploy(api, env=staging)`, `deploy api staging` or `(deploy api staging)`."""
    text = _LIST_MARKER.sub("", text, count=1).strip().strip("`")
    if call := _CALL.fullmatch(text):
        name, inside = _bare(call[1]), call[2].strip()
        arguments: list[tuple[str | None, str | None]] = []
        position = 0
        while argument := _ARGUMENT.match(inside, position):
            arguments.append((argument[1], _bare(argument[2].strip())))
            position = argument.end()
        if position < len(inside):
            return Step(name, text=text, fault=f"the arguments cannot be read from {inside[position:].strip()!r} on")
        return _bind(name, arguments, domain)._replace(text=text)
    if text in domain.actions:
        return Step(text, text=text)
    words = [_bare(word) for word in _WORD.findall(text[1:-1] if text[:1] + text[-1:] == "()" else text)]
    if not words:
        return Step("", text=text, fault="the step is empty")
    return _bind(words[0], [(None, word) for word in words[1:]], domain)._replace(text=text)


def _bare(text: str) -> str:
    return unquoted(text) if re.fullmatch(_QUOTED, text, re.DOTALL) else text


def step_from_call(name: str, arguments: Node | None, domain: Domain) -> Step:
    """The arguments are a list, a mapping, or either of them as JSON text."""
    if arguments is None:
        return _bind(name, [], domain)
    if isinstance(arguments.value, str) and arguments.value.lstrip()[:1] in ("", "{", "["):
        try:
            arguments = parse_json(Source(arguments.value))
        except InputError as error:
            return Step(name, fault=f"the arguments cannot be read: {error.diagnostic.message}")
    given: list[tuple[str | None, Node]] = [(None, item) for item in arguments.items()]
    if isinstance(arguments.value, dict):
        given = [(key.text(), value) for key, value in arguments.entries() if value.value is not None]
    return _bind(name, [(key, node.value if isinstance(node.value, str) else None) for key, node in given], domain)


def _object(name: str, domain: Domain) -> str:
    """Some SDKs write every number as a float, so `30.0` is the object `30` unless it is one itself."""
    whole = re.sub(r"^(-?\d+)\.0$", r"\1", name) if name.endswith(".0") else name
    return whole if name not in domain.constants and whole in domain.constants else name


def _bind(name: str, arguments: Arguments, domain: Domain) -> Step:
    """Put named arguments in the order of the action's parameters."""
    if not domain.case_sensitive:
        name, arguments = name.lower(), [(key and key.lower(), value and value.lower()) for key, value in arguments]
    action = domain.actions.get(name)
    ignored = action.ignored if action else ()
    arguments = [(key, value and _object(value, domain)) for key, value in arguments if key not in ignored]
    as_given = Step(name, tuple(value for _, value in arguments if value is not None))
    if action is None:
        return as_given
    names = [parameter.name[1:] for parameter in action.parameters]
    positional = [value for key, value in arguments if key is None and value is not None]
    values = dict(zip(names, positional, strict=False))
    for key, value in arguments:
        if key is not None and key not in names:
            hint = did_you_mean(key, names, f"it takes ({', '.join(names)})")
            return as_given._replace(fault=f"{name} has no parameter {key!r}{hint}")
        if value is None:
            return as_given._replace(fault=f"{f'the argument {key!r}' if key else 'an argument'} is not a single name")
        if key in values:
            return as_given._replace(fault=f"the argument {key!r} is given twice")
        if key is not None:
            values[key] = value
    if len(positional) == len(arguments) and (positional or not names):
        return as_given
    if missing := [each for each in names if each not in values]:
        return as_given._replace(fault=f"{name} lacks an argument for {', '.join(map(repr, missing))}")
    return Step(name, tuple(values[each] for each in names))
