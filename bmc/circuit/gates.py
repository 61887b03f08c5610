"""A structurally hashed boolean circuit of wide AND gates and if-then-else gates.

A literal is a node's number, negative for its negation, as in DIMACS. Node 1 is the constant TRUE.
Constants are folded and equal gates are shared as they are built, and a gate's number is greater than
those of its operands.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf

from bmc.sat.solver import check_clock
from kripke.text.limits import limit, over_limit

TRUE, FALSE = 1, -1
LEAF, AND, ITE = 0, 1, 2

#: Wider conjunctions become balanced trees, so that one changed operand never costs a long scan.
_WIDEST_GATE = 16


class Circuit:
    def __init__(self, deadline: float = inf) -> None:
        #: Building a large circuit raises OutOfTime after this.
        self.deadline = deadline
        self.kinds: list[int] = [LEAF, LEAF]
        self.operands: list[tuple[int, ...]] = [(), ()]
        #: What each leaf stands for.
        self.names: dict[int, str] = {}
        self._gates: tuple[dict[tuple[int, ...], int], ...] = ({}, {}, {})
        self._most_nodes = limit("gates")

    def leaf(self, name: str) -> int:
        """A new free bit: a latch or an input."""
        node = len(self.kinds)
        self.kinds.append(LEAF)
        self.operands.append(())
        self.names[node] = name
        return node

    def both(self, left: int, right: int) -> int:
        if left in (TRUE, right):
            return right
        if right == TRUE:
            return left
        if left in (FALSE, -right) or right == FALSE:
            return FALSE
        return self._gate(AND, (left, right) if abs(left) < abs(right) else (right, left))

    def either(self, left: int, right: int) -> int:
        return -self.both(-left, -right)

    def all_of(self, literals: Iterable[int]) -> int:
        distinct = set(literals)
        distinct.discard(TRUE)
        if len(distinct) < 2:
            return distinct.pop() if distinct else TRUE
        if FALSE in distinct or len(set(map(abs, distinct))) < len(distinct):
            return FALSE
        ordered = sorted(distinct, key=abs)
        if len(ordered) <= _WIDEST_GATE:
            return self._gate(AND, tuple(ordered))
        return self.all_of(
            [self.all_of(ordered[at : at + _WIDEST_GATE]) for at in range(0, len(ordered), _WIDEST_GATE)]
        )

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of([-literal for literal in literals])

    def ite(self, condition: int, then: int, otherwise: int) -> int:
        if condition < 0:
            condition, then, otherwise = -condition, otherwise, then
        if condition == TRUE or then == otherwise:
            return then
        if then in (TRUE, condition):
            return -self.both(-condition, -otherwise)
        if then in (FALSE, -condition):
            return self.both(-condition, otherwise)
        if otherwise in (TRUE, -condition):
            return -self.both(condition, -then)
        if otherwise in (FALSE, condition):
            return self.both(condition, then)
        sign = 1 if then > 0 else -1
        then, otherwise = sign * then, sign * otherwise
        if then == -otherwise and then < condition:  # `a <-> b` and `b <-> a` are one gate
            condition, then, otherwise = then, condition, -condition
        return sign * self._gate(ITE, (condition, then, otherwise))

    def iff(self, left: int, right: int) -> int:
        return self.ite(left, right, -right)

    def xor(self, left: int, right: int) -> int:
        return self.ite(left, -right, right)

    def conjuncts(self, literals: Iterable[int]) -> list[int]:
        """The conjunction of `literals`, split as finely as its AND gates allow."""
        found, seen = [], {TRUE}
        pending = list(literals)[::-1]
        while pending:
            literal = pending.pop()
            if literal not in seen:
                seen.add(literal)
                if literal > 0 and self.kinds[literal] == AND:
                    pending.extend(self.operands[literal])
                else:
                    found.append(literal)
        return found

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes that `literals` depend on, themselves included and TRUE left out, operands first."""
        operands = self.operands
        seen = set(map(abs, literals))
        pending = list(seen)
        for node in pending:
            for operand in map(abs, operands[node]):
                if operand not in seen:
                    seen.add(operand)
                    pending.append(operand)
        seen.discard(TRUE)
        return sorted(seen)

    def support(self, literals: Iterable[int]) -> list[int]:
        """The leaves that `literals` depend on."""
        return [node for node in self.cone(literals) if self.kinds[node] == LEAF]

    def substitute(self, literals: Iterable[int], replacements: Mapping[int, int]) -> list[int]:
        """`literals`, rebuilt with some nodes replaced by other literals."""
        roots = list(literals)
        image = {TRUE: TRUE, FALSE: FALSE}
        for node in self.cone(roots):
            kind = self.kinds[node]
            if node in replacements or kind == LEAF:
                rebuilt = replacements.get(node, node)
            else:
                operands = [image[operand] for operand in self.operands[node]]
                rebuilt = self.all_of(operands) if kind == AND else self.ite(*operands)
            image[node], image[-node] = rebuilt, -rebuilt
        return [image[root] for root in roots]

    def _gate(self, kind: int, operands: tuple[int, ...]) -> int:
        fresh = len(self.kinds)
        node = self._gates[kind].setdefault(operands, fresh)
        if node == fresh:
            self.kinds.append(kind)
            self.operands.append(operands)
            if fresh > self._most_nodes:
                raise over_limit("gates")
            if not fresh & 0x3FFF:
                check_clock(self.deadline)
        return node
