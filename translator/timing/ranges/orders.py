"""Taking the walk through every order, branch and round of a plan.

Runs that stand at one place of the plan, and agree on the quantities that depend on the unknowns, go on as one. So a
loop that uses such a quantity up is followed round by round, until its test is false for every start.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from translator.flow import ALWAYS, END, FlowGraph
from translator.task import Condition, Step, Task
from translator.timing.ranges.forms import ANY, Forms, Lost, depends, limited
from translator.timing.ranges.walk import Key, Walk

_MOST_MOVES = 20_000


class _Way(NamedTuple):
    """On from a place: a test, and perhaps a step. It leads to None if the plan is over."""

    guard: Condition
    step: int | None
    place: Any


def followed(task: Task) -> Walk:
    walk, domain = Walk(task), task.domain
    used = [domain.actions[name] for name in {step.action for step in task.plan} & domain.actions.keys()]
    walk.pass_over(domain.on_result, domain.on_user, *[action.on_result for action in used])
    walk.rules()
    if task.flow is not None:
        graph = FlowGraph(task.flow)
        _explore(walk, task, (frozenset([graph.start]), (0,) * len(graph.counters)), partial(_moves, graph))
    elif any(step.after is not None for step in task.plan):
        _explore(walk, task, frozenset(), partial(_ready, task.plan))
    elif all(map(walk.step, task.plan)):
        walk.truth(task.problem.goal, {})
    if touched := walk.dependent & walk.passed_over:
        walk.doubt = f"'{min(touched)}' is used in a loop over a list, under computed keys, or on a result or a turn"
    return walk


def _ready(plan: Sequence[Step], done: frozenset[int]) -> Iterator[_Way]:
    """A place is the numbers of the steps that are done."""
    if len(done) == len(plan):
        yield _Way(ALWAYS, None, None)
    for index, step in enumerate(plan):
        waits = (index,) if step.after is None else step.after
        if index + 1 not in done and done.issuperset(filter(None, waits)):
            yield _Way(ALWAYS, index, done | {index + 1})


def _moves(graph: FlowGraph, place: tuple[frozenset[int], tuple[int, ...]]) -> Iterator[_Way]:
    """A place is where the threads stand, and how many rounds each loop has had."""
    locations, counts = place
    if END in locations:
        yield _Way(ALWAYS, None, None)
    for move in [graph.moves[number] for location in sorted(locations) for number in graph.leaving[location]]:
        after = list(counts)
        if move.loop is not None and graph.is_counted(move):
            if (counts[move.loop] == graph.counters[move.loop].limit) == (move.kind == "round"):
                continue
            after[move.loop] += 1
        for loop in move.leaves:
            after[loop] = 0
        if locations.issuperset(move.sources):
            yield _Way(move.guard, move.step, (locations.difference(move.sources).union(move.targets), tuple(after)))


def _explore(walk: Walk, task: Task, start: Any, ways: Callable[[Any], Iterator[_Way]]) -> None:
    states: dict[Any, dict[Key, Forms]] = {(start, None): walk.state}
    pending, moves = deque(states), 0
    while pending and not walk.doubt:
        here = pending.popleft()
        for guard, step, place in ways(here[0]):
            walk.state, moves = dict(states[here]), moves + 1
            if place is None:
                walk.truth(task.problem.goal, {})
            elif True in walk.truth(guard, {}) and (step is None or walk.step(task.plan[step])):
                there = place, frozenset([entry for entry in walk.state.items() if any(map(depends, entry[1]))])
                state = _united(walk, states[there], walk.state) if there in states else walk.state
                if state != states.get(there):
                    states[there] = state
                    pending += [] if there in pending else [there]
        if moves > _MOST_MOVES:
            walk.doubt = "the plan has too many orders or rounds to follow"


def _united(walk: Walk, one: dict[Key, Forms], other: dict[Key, Forms]) -> dict[Key, Forms]:
    state = dict(one)
    for key in one.keys() | other.keys():
        first, second = [each[key] if key in each else walk.default(key) for each in (one, other)]
        if not (second <= first or first == ANY):
            state[key] = ANY if Lost.INDEPENDENT in second else limited(first | second)
    return state
