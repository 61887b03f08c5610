"""One step of a plan, from its text or from a tool call.

A plan is what is being judged, so a step that cannot be read is a malformed step and not an input error.
"""

from __future__ import annotations

import re

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from translator.documents.json_nodes import parse_json
from translator.documents.node import NOTHING, Node
from translator.plan_text.arguments import Arguments, bind, takes_values
from translator.plan_text.numbering import OUT_OF_ORDER, Numbering
from translator.reading.wrapping import unquoted
from translator.task import Domain, Step

_LIST_MARKER = re.compile(r"\s*(?:[-*+•]\s+|(?:step\s*)?(\d{1,9})[.):]\s+)?", re.IGNORECASE)
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|“[^“”]*”|‘[^‘’]*’"""
_CALL = re.compile(rf"({_QUOTED}|[^\s(),]++)\s*\((.*)\)", re.DOTALL)
_ARGUMENT = re.compile(rf"""\s*+(?:([\w-]++)\s*(?:=|:\s)\s*+)?({_QUOTED}|[^,()"'=]++)\s*+(?:,|\Z)""", re.DOTALL)
_WORD = re.compile(rf"{_QUOTED}|\S+", re.DOTALL)
_TOOL = re.compile(r"[^\W\d][\w.:-]*+")
_KEYWORD = re.compile(r"\s*+([\w-]++)\s*+(?:=|:\s)")
_PIECE = re.compile(rf"{_QUOTED}|\w++(?:['’]\w++)*+|.", re.DOTALL)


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
        if takes_values(name, domain):
            return _with_values(name, _split(inside), domain)._replace(text=text)
        arguments: list[tuple[str | None, Node]] = []
        position = 0
        while argument := _ARGUMENT.match(inside, position):
            arguments.append((argument[1], _name(argument[2].strip())))
            position = argument.end()
        if position < len(inside):
            return Step(name, text=text, fault=f"the arguments cannot be read from {inside[position:].strip()!r} on")
        return bind(name, arguments, domain)._replace(text=text)
    if text in domain.actions:
        return (bind(text, [], domain) if takes_values(text, domain) else Step(text))._replace(text=text)
    words = _WORD.findall(text[1:-1] if text[:1] + text[-1:] == "()" else text)
    if not words:
        return Step("", text=text, fault="the step is empty")
    name = _bare(words[0])
    if name not in domain.actions and domain.other_tools and (words[1:] or not _TOOL.fullmatch(name)):
        return Step(name, text=text, fault=f"there is no action {name!r}; write another tool's call as `name(...)`")
    if takes_values(name, domain):
        return _with_values(name, words[1:], domain)._replace(text=text)
    return bind(name, [(None, _name(word)) for word in words[1:]], domain)._replace(text=text)


def _name(text: str) -> Node:
    return Node(_bare(text), NOTHING.source)


def _split(inside: str) -> list[str]:
    """At the commas that are outside brackets and quotes."""
    pieces: list[list[str]] = [[]]
    depth = 0
    for piece in _PIECE.findall(inside):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            pieces.append([])
        else:
            pieces[-1].append(piece)
    texts = ["".join(each).strip() for each in pieces]
    return texts if texts[-1] else texts[:-1]


def _with_values(name: str, written: list[str], domain: Domain) -> Step:
    """Each value is written as in YAML."""
    from translator.documents.yaml_nodes import parse_verbatim

    arguments: list[tuple[str | None, Node]] = []
    for text in written:
        keyword = _KEYWORD.match(text)
        text = text[keyword.end() :].strip() if keyword else text
        try:
            if text[:1] in ("[", "{", '"') or re.fullmatch(r"[\w.+-]++(?<!-)", text):
                node = parse_verbatim(Source("null" if text == "None" else text))
            else:
                node = _name(text)
        except InputError:
            return Step(name, fault=f"the arguments cannot be read from {text!r} on")
        arguments.append((keyword and keyword[1], node))
    return bind(name, arguments, domain)


def _bare(text: str) -> str:
    return unquoted(text) if re.fullmatch(_QUOTED, text, re.DOTALL) else text


def step_from_call(name: str, arguments: Node | None, domain: Domain) -> Step:
    """The arguments are a list, a mapping, or either of them as JSON text."""
    if arguments is None:
        return bind(name, [], domain)
    if isinstance(arguments.value, str) and arguments.value.lstrip()[:1] in ("", "{", "["):
        try:
            arguments = parse_json(Source(arguments.value))
        except InputError as error:
            return Step(name, fault=f"the arguments cannot be read: {error.diagnostic.message}")
    given: Arguments = [(None, item) for item in arguments.items()]
    if isinstance(arguments.value, dict):
        given = [(key.text(), value) for key, value in arguments.entries() if value.value is not None]
    return bind(name, given, domain)
