"""Cycles in a directed graph that is given by its roots and a successor function, so that it need not be built.

For a topological order of a graph that is at hand as a mapping, use the standard library's `graphlib`.

>>> edges = {"a": "b", "b": "cd", "c": "b", "d": ""}
>>> list(strong_components("a", edges.__getitem__)), find_cycle("a", edges.__getitem__)
([['d'], ['c', 'b'], ['a']], ['b', 'c'])
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)
_YIELDED = sys.maxsize


def strong_components(roots: Iterable[_Node], successors: Callable[[_Node], Iterable[_Node]]) -> Iterator[list[_Node]]:
    """Each strongly connected component after those that it leads to, in depth-first postorder (Tarjan, 1972)."""
    lowlink: dict[_Node, int] = {}
    finished: list[_Node] = []
    for root in roots:
        if root in lowlink:
            continue
        lowlink[root] = number = len(lowlink)
        path = [(root, number, iter(successors(root)), 0)]
        while path:
            node, number, unexplored, first = path[-1]
            for successor in unexplored:
                if successor not in lowlink:
                    lowlink[successor] = number = len(lowlink)
                    path.append((successor, number, iter(successors(successor)), len(finished)))
                    break
                if lowlink[successor] < lowlink[node]:
                    lowlink[node] = lowlink[successor]
            else:
                path.pop()
                finished.append(node)
                if lowlink[node] < number:
                    parent = path[-1][0]
                    lowlink[parent] = min(lowlink[parent], lowlink[node])
                    continue
                component, finished[first:] = finished[first:], []
                for member in component:
                    lowlink[member] = _YIELDED
                yield component


def find_cycle(roots: Iterable[_Node], successors: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """Nodes that each lead to the following one, and the last to the first; empty if the roots reach no cycle."""
    for component in strong_components(roots, successors):
        node = component[-1]
        if len(component) > 1 or node in successors(node):
            members, places = set(component), dict[_Node, int]()
            while node not in places:
                places[node] = len(places)
                node = next(successor for successor in successors(node) if successor in members)
            return list(places)[places[node] :]
    return []
