"""Works out what a declaration stands for: variables with their domains, defines, and arrays of either."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from kripke.expr import Role, define, variable
from kripke.sorts import common_sort
from kripke.text.limits import limit, over_limit
from kripke.values import BooleanDomain, Domain, EnumDomain, RangeDomain, WordDomain, sole_value
from smvparse.elaborate.arrays import Array, Item, scalars_of, shape_of
from smvparse.elaborate.constants import check_width
from smvparse.elaborate.hierarchy import Declaration, Instance
from smvparse.syntax.tree import Node, start_of

if TYPE_CHECKING:
    from smvparse.elaborate.expressions import Elaborator

ROLES: dict[str, Role] = {"VAR": "state", "IVAR": "input", "FROZENVAR": "frozen"}
_BOOLEANS = BooleanDomain()


def elaborate(declaration: Declaration, reader: Elaborator) -> Item:
    if declaration.kind == "parameter":
        return reader.item(declaration.node, declaration.scope)
    if declaration.kind == "DEFINE":
        return _defined(declaration.name, declaration.node, declaration.scope, reader)
    return _variables(declaration, reader)


def _defined(name: str, body: Node, scope: Instance, reader: Elaborator) -> Item:
    if body.kind == "table":
        rows = [_defined(f"{name}[{index}]", row, scope, reader) for index, row in enumerate(body.parts)]
        _check_rows(rows, body.at, reader)
        return Array(name, range(len(rows)), rows.__getitem__)
    item = reader.item(body, scope)
    if isinstance(item, Array):
        return item
    reader.assembly.defines.append(define(name, item))
    return reader.assembly.defines[-1]


def _check_rows(rows: list[Item], at: int, reader: Elaborator) -> None:
    if len({tuple(shape_of(row)) for row in rows}) > 1:
        raise reader.tokens.error(at, "the rows of an array must all have the same length", "type")
    sorts = [next(scalars_of(row)).sort for row in rows]
    if common_sort(sorts) is None:
        raise reader.tokens.error(at, f"this array mixes {' and '.join(map(str, dict.fromkeys(sorts)))}", "type")


def _variables(declaration: Declaration, reader: Elaborator) -> Item:
    element, shape = declaration.node, []
    where = reader.tokens.location(declaration.at)
    while element.kind == "array":
        shape.append(_range(element.parts[0], declaration.scope, reader).values)
        if len(shape[-1]) > limit("array_length"):
            raise over_limit("array_length", where)
        element = element.parts[1]
    reader.variables_left -= prod(map(len, shape))
    if reader.variables_left < 0:
        raise over_limit("variables", where)
    domain, role = _domain(element, declaration.scope, reader), ROLES[declaration.kind]
    if role == "input" and sole_value(domain) is not None:
        # NuSMV makes it a constant, which may be read anywhere and needs no step.
        role = "state"

    def part(name: str, depth: int) -> Item:
        if depth == len(shape):
            return variable(name, domain, role, where)
        return Array(name, shape[depth], lambda index: part(f"{name}[{index}]", depth + 1))

    return part(declaration.name, 0)


def _domain(node: Node, scope: Instance, reader: Elaborator) -> Domain:
    match node.kind:
        case "boolean":
            return _BOOLEANS
        case "..":
            return _range(node, scope, reader)
        case "enumeration":
            return _enumeration(node, reader)
    word = node if node.kind == "word" else node.parts[0]
    width = reader.integer(word.parts[0], scope, "the width of a word")
    check_width(width, reader.tokens, word.at)
    return WordDomain(width, node.kind == "signed")


def _range(node: Node, scope: Instance, reader: Elaborator) -> RangeDomain:
    low, high = [reader.integer(end, scope, "each end of a range") for end in node.parts]
    if low > high:
        raise reader.tokens.error(
            start_of(node), f"the range {low}..{high} is empty; put the smaller end first", "type"
        )
    return RangeDomain(low, high)


def _enumeration(node: Node, reader: Elaborator) -> EnumDomain:
    values: dict[int | str, None] = {}
    for member in node.parts:
        if member.parts[0] in values:
            raise reader.tokens.error(member.at, f"{member.parts[0]} is in this enumeration twice", "type")
        values[member.parts[0]] = None
    return EnumDomain(tuple(values))
