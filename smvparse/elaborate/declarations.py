"""Works out what a declaration stands for: variables with their domains, defines, and arrays of either."""

from __future__ import annotations

from math import prod

from kripke.build.assembly import Assembly, circle
from kripke.expr import Role, define, variable
from kripke.sorts import common_sort
from kripke.text.limits import limit, over_limit
from kripke.values import BooleanDomain, Domain, EnumDomain, RangeDomain, WordDomain, sole_value
from smvparse.elaborate.arrays import Array, Item, scalars_of, shape_of
from smvparse.elaborate.constants import check_width
from smvparse.elaborate.expressions import ExpressionReader
from smvparse.elaborate.hierarchy import Declaration, Hierarchy, Instance
from smvparse.syntax.tree import Node, start_of

ROLES: dict[str, Role] = {"VAR": "state", "IVAR": "input", "FROZENVAR": "frozen"}
_BOOLEANS = BooleanDomain()


class Elaborator(ExpressionReader):
    """Reads declarations as well as expressions, since each may need the other: `x : 0..n` needs `DEFINE n`."""

    def __init__(self, hierarchy: Hierarchy, assembly: Assembly) -> None:
        super().__init__(hierarchy)
        self.assembly = assembly
        self._variables_left = limit("variables")
        self._unfinished: dict[str, None] = {}

    def declared(self, declaration: Declaration) -> Item:
        """What a declaration stands for, worked out on first use."""
        if declaration.item is None:
            name = declaration.name
            if name in self._unfinished:
                names = list(self._unfinished)
                message = (
                    f"{name} is recursively defined: {circle(names[names.index(name) :])};"
                    " a value that depends on its own past needs a VAR and next()"
                )
                raise self.tokens.error(declaration.at, message, "assignment")
            self._unfinished[name] = None
            if declaration.kind == "parameter":
                declaration.item = self.item(declaration.node, declaration.scope)
            elif declaration.kind == "DEFINE":
                declaration.item = self._defined(name, declaration.node, declaration.scope)
            else:
                declaration.item = self._variables(declaration)
            del self._unfinished[name]
        return declaration.item

    def _defined(self, name: str, body: Node, scope: Instance) -> Item:
        if body.kind == "table":
            rows = [self._defined(f"{name}[{index}]", row, scope) for index, row in enumerate(body.parts)]
            self._check_rows(rows, body.at)
            return Array(name, range(len(rows)), rows.__getitem__)
        item = self.item(body, scope)
        if isinstance(item, Array):
            return item
        self.assembly.defines.append(define(name, item))
        return self.assembly.defines[-1]

    def _check_rows(self, rows: list[Item], at: int) -> None:
        if len({tuple(shape_of(row)) for row in rows}) > 1:
            raise self.tokens.error(at, "the rows of an array must all have the same length", "type")
        sorts = [next(scalars_of(row)).sort for row in rows]
        if common_sort(sorts) is None:
            raise self.tokens.error(at, f"this array mixes {' and '.join(map(str, dict.fromkeys(sorts)))}", "type")

    def _variables(self, declaration: Declaration) -> Item:
        element, shape = declaration.node, []
        where = self.tokens.location(declaration.at)
        while element.kind == "array":
            shape.append(self._range(element.parts[0], declaration.scope).values)
            if len(shape[-1]) > limit("array_length"):
                raise over_limit("array_length", where)
            element = element.parts[1]
        self._variables_left -= prod(map(len, shape))
        if self._variables_left < 0:
            raise over_limit("variables", where)
        domain, role = self._domain(element, declaration.scope), ROLES[declaration.kind]
        if role == "input" and sole_value(domain) is not None:
            # NuSMV makes it a constant, which may be read anywhere and needs no step.
            role = "state"

        def part(name: str, depth: int) -> Item:
            if depth == len(shape):
                return variable(name, domain, role, where)
            return Array(name, shape[depth], lambda index: part(f"{name}[{index}]", depth + 1))

        return part(declaration.name, 0)

    def _domain(self, node: Node, scope: Instance) -> Domain:
        match node.kind:
            case "boolean":
                return _BOOLEANS
            case "..":
                return self._range(node, scope)
            case "enumeration":
                return self._enumeration(node)
        word = node if node.kind == "word" else node.parts[0]
        width = self.integer(word.parts[0], scope, "the width of a word")
        check_width(width, self.tokens, word.at)
        return WordDomain(width, node.kind == "signed")

    def _range(self, node: Node, scope: Instance) -> RangeDomain:
        low, high = [self.integer(end, scope, "each end of a range") for end in node.parts]
        if low > high:
            message = f"the range {low}..{high} is empty; put the smaller end first"
            raise self.tokens.error(start_of(node), message, "type")
        return RangeDomain(low, high)

    def _enumeration(self, node: Node) -> EnumDomain:
        values: dict[int | str, None] = {}
        for member in node.parts:
            if member.parts[0] in values:
                raise self.tokens.error(member.at, f"{member.parts[0]} is in this enumeration twice", "type")
            values[member.parts[0]] = None
        return EnumDomain(tuple(values))
