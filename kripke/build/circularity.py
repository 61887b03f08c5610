"""Finds assignments that depend on one another in a circle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from kripke.expr import READS_NEXT, Expr, NextValue, Var

#: A node, and whether it is read in the state that the assignments determine.
_Reading = tuple[Expr, bool]


def cycle_among(same_state: Mapping[Var, Expr], next_state: Mapping[Var, Expr]) -> list[Var]:
    """Variables that each need the following one, and the last the first; empty if there are none.

    A value in `same_state` reads the state that it helps to determine. One in `next_state` does so through `next`.
    """

    def needs(node: Expr, determined: bool) -> Sequence[_Reading]:
        if isinstance(node, Var):
            if node in same_state:
                return [(same_state[node], True)]
            return [(next_state[node], False)] if node in next_state and next_state[node].reads & READS_NEXT else []
        if determined or isinstance(node, NextValue):
            return [(operand, True) for operand in node.operands]
        return [(operand, False) for operand in node.operands if operand.reads & READS_NEXT]

    finished: set[_Reading] = set()
    path: dict[_Reading, None] = {}
    stack: list[Iterator[_Reading]] = [iter([(var, True) for var in (*next_state, *same_state)])]
    while stack:
        for reading in stack[-1]:
            if reading in path:
                readings = list(path)
                return [node for node, _ in readings[readings.index(reading) :] if isinstance(node, Var)]
            if reading not in finished:
                path[reading] = None
                stack.append(iter(needs(*reading)))
                break
        else:
            stack.pop()
            if path:
                finished.add(path.popitem()[0])
    return []
