"""The order that a plan's dependencies impose on its steps, which are counted from 0 here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from kripke.text.diagnostics import InputError
from translator.task import Step


def prerequisites(plan: Sequence[Step]) -> list[list[int]]:
    """For each step, the steps that it waits for, sorted."""
    before = []
    for index, step in enumerate(plan):
        for number in step.after or ():
            if not 1 <= number <= len(plan):
                raise InputError.at(step.where, f"step {index + 1} comes after step {number}, which does not exist")
        numbers = ((index,) if index else ()) if step.after is None else step.after
        before.append(sorted({number - 1 for number in numbers}))
    return before


def windows(plan: Sequence[Step], before: Sequence[Sequence[int]]) -> list[range]:
    """For each step, the places that it can take in a run: after all that precede it, and before all that follow."""
    sides = zip(*precedence(plan, before), strict=True)
    return [range(earlier.bit_count(), len(plan) - later.bit_count()) for earlier, later in sides]


def precedence(plan: Sequence[Step], before: Sequence[Sequence[int]]) -> tuple[list[int], list[int]]:
    """For each step, the steps that precede it in every run, and those that follow it. Each set is an int's bits."""
    try:
        order = list(TopologicalSorter(dict(enumerate(before))).static_order())
    except CycleError as error:
        cycle = error.args[1]
        circle = " before ".join(str(index + 1) for index in cycle)
        raise InputError.at(plan[cycle[0]].where, f"the steps wait for one another in a circle: {circle}") from None
    after: list[list[int]] = [[] for _ in before]
    for index, earlier_steps in enumerate(before):
        for earlier in earlier_steps:
            after[earlier].append(index)
    return _reachable(before, order), _reachable(after, reversed(order))


def _reachable(edges: Sequence[Sequence[int]], order: Iterable[int]) -> list[int]:
    """The steps that each one leads to. `order` has each step after those."""
    bits = [0] * len(edges)
    for index in order:
        for other in edges[index]:
            bits[index] |= bits[other] | 1 << other
    return bits
