"""Fair cycles in a graph whose edges carry marks, by splitting strongly connected components (Emerson and Lei)."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kripke.reference.graph import Step


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    marks: frozenset[Hashable]
    #: The step of the model that this edge stands for.
    step: Step


def fair_components(
    edges: Sequence[Edge], justice: Collection[Hashable], compassion: Collection[tuple[Hashable, Hashable]]
) -> Iterator[list[Edge]]:
    """Sets of edges such that a tour of any one is a fair cycle. Every fair cycle lies inside one of them."""
    pending = _components(edges)
    while pending:
        component = pending.pop()
        seen = frozenset[Hashable]().union(*(edge.marks for edge in component))
        if seen.issuperset(justice):
            unanswered = {trigger for trigger, response in compassion if trigger in seen and response not in seen}
            if unanswered:
                pending += _components([edge for edge in component if not edge.marks & unanswered])
            else:
                yield component


def tour(component: Sequence[Edge], start: Hashable) -> list[Edge]:
    """A cycle from `start` that passes every mark of the component."""
    unseen = set[Hashable]().union(*(edge.marks for edge in component))
    cycle: list[Edge] = []

    def go_on(is_last: Callable[[Edge], bool]) -> None:
        cycle.extend(shortest_path(component, [cycle[-1].target if cycle else start], is_last))

    while unseen:
        go_on(lambda edge: not unseen.isdisjoint(edge.marks))
        unseen.difference_update(cycle[-1].marks)
    if not cycle or cycle[-1].target != start:
        go_on(lambda edge: edge.target == start)
    return cycle


def shortest_path(edges: Iterable[Edge], starts: Iterable[Hashable], is_last: Callable[[Edge], bool]) -> list[Edge]:
    leaving = _leaving(edges)
    arrival: dict[Hashable, Edge | None] = dict.fromkeys(starts)
    queue = deque(arrival)
    while queue:
        for edge in leaving.get(queue.popleft(), ()):
            if is_last(edge):
                backwards = [edge]
                while (earlier := arrival[backwards[-1].source]) is not None:
                    backwards.append(earlier)
                return backwards[::-1]
            if edge.target not in arrival:
                arrival[edge.target] = edge
                queue.append(edge.target)
    raise ValueError("no such path")


def _leaving(edges: Iterable[Edge]) -> dict[Hashable, list[Edge]]:
    leaving: dict[Hashable, list[Edge]] = {}
    for edge in edges:
        leaving.setdefault(edge.source, []).append(edge)
    return leaving


def _components(edges: Sequence[Edge]) -> list[list[Edge]]:
    """The edges inside each strongly connected component that has any (Kosaraju's two passes)."""
    predecessors: dict[Hashable, list[Hashable]] = {}
    for edge in edges:
        predecessors.setdefault(edge.target, []).append(edge.source)
    leader: dict[Hashable, Hashable] = {}
    for root in reversed(_finishing_order(_leaving(edges))):
        pending = [root]
        while pending:
            if (node := pending.pop()) not in leader:
                leader[node] = root
                pending += predecessors.get(node, ())
    inside: dict[Hashable, list[Edge]] = {}
    for edge in edges:
        if leader[edge.source] == leader[edge.target]:
            inside.setdefault(leader[edge.source], []).append(edge)
    return list(inside.values())


def _finishing_order(leaving: dict[Hashable, list[Edge]]) -> list[Hashable]:
    finished: list[Hashable] = []
    seen: set[Hashable] = set()
    pending = [(node, False) for node in leaving]
    while pending:
        node, is_done = pending.pop()
        if is_done:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(edge.target, False) for edge in leaving.get(node, ())]
    return finished
