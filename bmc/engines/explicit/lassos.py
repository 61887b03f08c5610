"""Fair cycles in an explicit graph. An edge's label has a bit for each justice condition that holds on it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence

from kripke.digraph import strong_components

#: For each state, the labels of its edges, or-ed together for each successor.
Graph = Sequence[dict[int, int]]


def fair_component(graph: Graph, every_label: int) -> Generator[None, None, set[int] | None]:
    """The earliest strongly connected component whose edges have every label. Yields now and then."""
    best: set[int] | None = None
    for count, (component, labels) in enumerate(components(graph)):
        if labels == every_label and (best is None or min(component) < min(best)):
            best = component
        if count % 4096 == 0:
            yield
    return best


def components(graph: Graph) -> Iterator[tuple[set[int], int]]:
    """Each strongly connected component with its edges' labels, after those that it leads to."""
    for members in strong_components(range(len(graph)), graph.__getitem__):
        component, labels = set(members), 0
        for member in members:
            for successor in component.intersection(graph[member]):
                labels |= graph[member][successor]
        yield component, labels


def fair_cycle(graph: Graph, component: set[int], start: int, conditions: int) -> list[tuple[int, int | None]]:
    """A cycle from `start`: each state that it steps to, with the condition that has to hold on that step."""
    cycle: list[tuple[int, int | None]] = []
    here = start
    for condition in range(conditions):
        *way, here = _shortest_way(graph, component, here, lambda _, label: label >> condition & 1)  # noqa: B023
        cycle += [*((state, None) for state in way), (here, condition)]
    if here != start:
        cycle += [(state, None) for state in _shortest_way(graph, component, here, lambda state, _: state == start)]
    return cycle


def _shortest_way(graph: Graph, component: set[int], start: int, arrives: Callable[[int, int], int]) -> list[int]:
    """The states after `start` on a shortest path whose last edge `arrives`, given its target and label."""
    parents, queue = {start: start}, [start]
    for state in queue:
        for successor, label in graph[state].items():
            if successor in component and arrives(successor, label):
                way = [successor]
                while state != start:
                    way.append(state)
                    state = parents[state]
                return way[::-1]
            if successor in component and successor not in parents:
                parents[successor] = state
                queue.append(successor)
    raise AssertionError("a fair component is strongly connected")
