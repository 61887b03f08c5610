"""The cycles in a graph of definitions that read one another."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def components(reads: Mapping[_Node, Iterable[_Node]]) -> Iterator[list[_Node]]:
    """The strongly connected groups (Tarjan), each after those that it reads, and each in depth-first postorder."""
    number: dict[_Node, int] = {}
    lowest: dict[_Node, int] = {}
    finished: list[_Node] = []
    for root in reads:
        if root in number:
            continue
        number[root] = lowest[root] = len(number)
        path = [(root, iter(reads[root]), len(finished))]
        while path:
            node, others, mark = path[-1]
            other = next(others, None)
            if other is None:
                path.pop()
                finished.append(node)
                if lowest[node] < number[node]:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[node])
                    continue
                group, finished[mark:] = finished[mark:], []
                for member in group:
                    del lowest[member]
                yield group
            elif other not in number:
                number[other] = lowest[other] = len(number)
                path.append((other, iter(reads[other]), len(finished)))
            elif other in lowest:
                lowest[node] = min(lowest[node], number[other])
