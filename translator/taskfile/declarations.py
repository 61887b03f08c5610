"""What the declarations of objects, facts and actions have in common."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from kripke.text.limits import limit, over_limit
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.task import OBJECT, VALUE, Open, Parameter
from translator.taskfile.language.names import VALUE_KINDS, Names
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Parser, Syntax

_RANGE = re.compile(r"\s*(-?[0-9]{1,30})\s*\.\.\s*(-?[0-9]{1,30})\s*\Z")


class Signature(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    #: Those of the parameters that take a value, and not an object.
    open: tuple[Open, ...]


def read_names(node: Node) -> list[str]:
    """A list of names, or a range of integers."""
    if (integers := read_range(node)) is not None:
        if integers.stop - integers.start > limit("array_length"):
            raise over_limit("array_length", node.where)
        return [str(number) for number in integers]
    if isinstance(node.value, str) and "," in node.value:
        raise node.error(f"put a list of names in brackets: [{node.value}]")
    for item in node.items():
        if item.text().startswith("?"):
            raise item.error("a name may not start with '?', which marks a parameter", "name")
    return [item.text() for item in node.items()]


def read_range(node: Node) -> range | None:
    match = _RANGE.match(node.value) if isinstance(node.value, str) else None
    if match and int(match[1]) > int(match[2]):
        raise node.error(f"this range is empty; write {match[2]}..{match[1]}", "value")
    return range(int(match[1]), int(match[2]) + 1) if match else None


def declarations(node: Node) -> list[tuple[Node, Node]]:
    """A mapping's entries. In a list, an item is a key alone or a mapping."""
    entries = []
    for item in node.items():
        entries += item.entries() if isinstance(item.value, dict) else [(item, NOTHING)]
    return entries


def read_signature(key: Node, fields: Mapping[str, Node], symbols: SymbolTable, declared: Collection[str]) -> Signature:
    name, binders = Parser(key).signature()
    if name in declared:
        raise key.error(f"{name!r} is declared twice; merge the two, or rename one", "name")
    written = [(binder, key, NOTHING) for binder in binders]
    if "parameters" in fields:
        if binders:
            raise fields["parameters"].error(f"{name!r} already lists its parameters; keep one of the two lists")
        entries = declarations(fields["parameters"])
        written = [(binder, each, types) for each, types in entries for binder in Parser(each).whole_binders()]
    parameters: dict[str, Parameter] = {}
    opened = []
    for binder, place, types in written:
        if binder.text in parameters:
            advice = f"name them apart, as in `a in {binder.text}, b in {binder.text}`"
            raise place.error(f"two parameters are called {binder.text!r}; {advice}", "name", binder.offset)
        if kind := _open_kind(binder, [item.text() for item in types.items()], symbols):
            parameter = Parameter(f"?{binder.text}", (VALUE,))
            opened.append(Open(parameter.name, None if kind == "value" else kind, binder.kind == "optional"))
        else:
            for source in binder.parts:
                symbols.type_named(source.text, place, source.offset, VALUE_KINDS)
            (parameter,) = Names(symbols, place).parameters([binder])
            named = tuple(symbols.type_named(item.text(), item, None, VALUE_KINDS) for item in types.items())
            parameter = Parameter(parameter.name, named or parameter.types)
        parameters[binder.text] = parameter
    return Signature(name, tuple(parameters.values()), tuple(opened))


def _open_kind(binder: Syntax, types: list[str], symbols: SymbolTable) -> str | None:
    """The kind of value that a parameter takes, unless it takes an object."""
    match types or [source.text for source in binder.parts]:
        case [kind] if kind in VALUE_KINDS and kind not in symbols.types:
            return kind
        case [] if binder.text not in symbols.types:
            takes_any = symbols.is_policy and (OBJECT,) not in symbols.objects.values()
            return "value" if takes_any or binder.kind == "optional" else None
    return None


def read_phrase(fields: Mapping[str, Node], parameters: Sequence[Parameter]) -> str | None:
    """Number the `{parameter}` placeholders."""
    node = fields.get("phrase")
    if node is None:
        return None
    names = [parameter.name[1:] for parameter in parameters]
    numbers = {str(index): index for index in range(len(names))} | {name: index for index, name in enumerate(names)}

    def numbered(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0] * 2
        if match[1] not in numbers:
            hint = did_you_mean(match[1], names, "write {{ and }} for plain braces")
            raise node.error(f"{match[1]!r} is not a parameter{hint}", "name", match.start())
        return f"{{{numbers[match[1]]}}}"

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}|[{}]", numbered, node.text())
