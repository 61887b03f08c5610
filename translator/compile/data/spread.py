"""Which values each step may meet, in a plan whose steps have no fixed order: a forward data-flow analysis.

It follows the plan's control and its data, and takes any ordinary fact to be possible, so it finds more than runs do.
The model does not trust it: a step that meets another value is not applicable.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import NamedTuple, TypeVar

from kripke.deadline import check_time
from kripke.digraph import strong_components
from translator.compile.control.dependencies import prerequisites
from translator.compile.data.store import START, Spread
from translator.flow import ALWAYS, END, FlowGraph
from translator.task import Condition, Step

_MOST_PLACES = 2000
#: A loop with a higher `at_most` is followed as if it had none.
_MOST_ROUNDS = 100

_Place = TypeVar("_Place", bound=Hashable)
#: Where the threads stand, and a sorted list that has each loop once for each of its rounds so far.
_Position = tuple[frozenset[int], tuple[int, ...]]


class Edge(NamedTuple):
    guard: Condition
    #: Counts from 0. The goal is the step after the last.
    step: int | None
    target: int


#: The edges that leave each place at which control may stand. The first is the start.
Places = Sequence[Sequence[Edge]]
#: The values after an edge, given those before it. None if it cannot be taken.
Follow = Callable[[Edge, Spread], Spread | None]


def places_of(plan: Sequence[Step], graph: FlowGraph | None) -> Places:
    """If there are too many, they are all taken for one."""
    if graph is None:
        places = _listed(0, partial(_after_done, prerequisites(plan)), _MOST_PLACES + len(plan))
    else:
        start: _Position = frozenset({graph.start}), ()
        places = _listed(start, partial(_after_position, graph, len(plan)), _MOST_PLACES + len(graph.moves))
    return places or [[Edge(ALWAYS, step, 0) for step in range(len(plan) + 1)]]


def repeating(graph: FlowGraph) -> tuple[set[int], set[int]]:
    """The steps that are in a loop, and those that may come once a loop has begun."""
    looping = [number for cycle in graph.cycles(range(len(graph.moves))) for number in cycle]
    later = set(range(len(graph.moves)) if looping and len(graph.threads) > 1 else looping)
    due = list(later)
    while due:
        for target in graph.moves[due.pop()].targets:
            due += (new := set(graph.leaving[target]) - later)
            later |= new

    def steps(moves: Sequence[int] | set[int]) -> set[int]:
        return {step for number in moves if (step := graph.moves[number].step) is not None}

    return steps(looping), steps(later)


def run_by_run(places: Places, follow: Follow, most: int) -> dict[int, Spread] | None:
    """The values before each step, with the ways to it kept apart. None if there are over `most` of those."""
    before: dict[int, Spread] = {}
    seen: set[Hashable] = set()
    due: list[tuple[int, Spread]] = [(0, {})]
    for place, spread in due:
        for edge in places[place]:
            after = _taken(edge, spread, follow, before)
            if after is not None and (key := (edge.target, frozenset(after.items()))) not in seen:
                seen.add(key)
                due.append((edge.target, after))
        if len(seen) > most:
            return None
    return before


def place_by_place(places: Places, follow: Follow) -> dict[int, Spread]:
    """The values before each step, with all the ways to a place joined. This is a least fixed point."""
    components = strong_components(range(len(places)), lambda place: [edge.target for edge in places[place]])
    rank = {place: -number for number, component in enumerate(components) for place in component}
    before: dict[int, Spread] = {}
    at: dict[int, Spread] = {0: {}}
    due, waiting = [(rank[0], 0)], {0}
    while due:
        _, place = heappop(due)
        waiting.remove(place)
        for edge in places[place]:
            if (after := _taken(edge, at[place], follow, before)) is None:
                continue
            if (joined := _joined(at.get(edge.target, after), after)) != at.get(edge.target):
                at[edge.target] = joined
                if edge.target not in waiting:
                    waiting.add(edge.target)
                    heappush(due, (rank[edge.target], edge.target))
    return before


def _taken(edge: Edge, spread: Spread, follow: Follow, before: dict[int, Spread]) -> Spread | None:
    check_time()
    if edge.step is not None:
        before[edge.step] = _joined(before.get(edge.step, spread), spread)
    return follow(edge, spread)


def _joined(one: Spread, other: Spread) -> Spread:
    differing = {entry for entry, _ in one.items() ^ other.items()}
    return {**one, **{entry: one.get(entry, START) | other.get(entry, START) for entry in differing}}


def _listed(
    start: _Place, after: Callable[[_Place], Iterator[tuple[Condition, int | None, _Place]]], most: int
) -> Places | None:
    numbers, found, places = {start: 0}, [start], []
    for place in found:
        edges = []
        for guard, step, target in after(place):
            if target not in numbers:
                numbers[target] = len(found)
                found.append(target)
            edges.append(Edge(guard, step, numbers[target]))
        places.append(edges)
        if len(found) > most:
            return None
    return places


def _after_done(waits_for: Sequence[Sequence[int]], done: int) -> Iterator[tuple[Condition, int, int]]:
    """`done` has a bit for each step."""
    if done.bit_count() == len(waits_for):
        yield ALWAYS, len(waits_for), done
    for step, earlier in enumerate(waits_for):
        if not done >> step & 1 and all(done >> each & 1 for each in earlier):
            yield ALWAYS, step, done | 1 << step


def _after_position(
    graph: FlowGraph, goal: int, position: _Position
) -> Iterator[tuple[Condition, int | None, _Position]]:
    locations, rounds = position
    if END in locations:
        yield ALWAYS, goal, position
    for move in [graph.moves[number] for location in sorted(locations) for number in graph.leaving[location]]:
        counted = [loop for loop in rounds if loop not in move.leaves]
        if move.loop is not None and (limit := graph.counters[move.loop].limit) is not None and limit <= _MOST_ROUNDS:
            if (rounds.count(move.loop) >= limit) != (move.kind == "give up"):
                continue
            counted += [move.loop] * (move.kind == "round")
        if locations.issuperset(move.sources):
            yield move.guard, move.step, (locations.difference(move.sources).union(move.targets), (*sorted(counted),))
