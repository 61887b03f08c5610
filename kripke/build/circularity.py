"""Finds assignments that depend on one another in a circle."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from kripke.digraph import find_cycle
from kripke.expr import READS_NEXT, Const, Expr, NextValue, Var

#: A node, and whether it is read in the state that the assignments determine.
_Reading = tuple[Expr, bool]


def cycle_among(same_state: Mapping[Var, Expr], next_state: Mapping[Var, Expr]) -> list[Var]:
    """Variables that each need the following one, and the last the first; empty if there are none.

    A value in `same_state` reads the state that it helps to determine. One in `next_state` does so through `next`.
    """

    def needs(reading: _Reading) -> Sequence[_Reading]:
        node, determined = reading
        if isinstance(node, Var):
            if node in same_state:
                return [(same_state[node], True)]
            return [(next_state[node], False)] if node in next_state and next_state[node].reads & READS_NEXT else []
        if determined or isinstance(node, NextValue):
            return [(operand, True) for operand in node.operands]
        return [(operand, False) for operand in node.operands if operand.reads & READS_NEXT]

    assigned = (*next_state.items(), *same_state.items())
    roots: list[_Reading] = [(var, True) for var, value in assigned if not isinstance(value, Const)]
    return [node for node, _ in find_cycle(roots, needs) if isinstance(node, Var)]
