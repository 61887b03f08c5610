"""A directed graph laid out from top to bottom, after Sugiyama, Tagawa and Toda (1981).

Boxes stand on even rows. An edge has a slot of its own on each row that it crosses, so it never runs through a box.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from kripke.text.limits import deep_recursion
from planproof.reports.html.layout import Point

_GAP = 22
#: A box, or an edge's number and a row.
_Slot = int | tuple[int, int]


@deep_recursion()
def layered(
    start: int, sizes: Mapping[int, Point], edges: Sequence[tuple[int, int, Point]]
) -> tuple[dict[int, Point], list[list[Point]]]:
    """The centre of each box, and the points that each edge passes. Its label, of the given size, is at the first."""
    rows = _rows(start, sizes, edges)
    size: dict[_Slot, Point] = {box: sizes[box] for box in rows}
    slots: defaultdict[int, list[_Slot]] = defaultdict(list)
    for box, row in rows.items():
        slots[row].append(box)
    above: defaultdict[_Slot, list[_Slot]] = defaultdict(list)
    routes: list[list[_Slot]] = []
    for number, (source, target, label) in enumerate(edges):
        way = 1 if rows[target] > rows[source] else -1
        route: list[_Slot] = []
        for row in range(rows[source] + way, rows[target], way) or [rows[source] + 1]:
            size[number, row] = 0j if route else label
            slots[row].append((number, row))
            route.append((number, row))
        chain = [source, *route, target][::way]
        for upper, lower in pairwise(chain[:2] if source == target else chain):
            # An edge that leads back pulls no box aside.
            if way > 0 or lower in route:
                above[lower].append(upper)
        routes.append(route)
    loops = {
        number: _between([slots[row] for row in range(rows[target], rows[source] + 1)], above, target, source)
        for number, (source, target, _) in enumerate(edges)
        if rows[target] < rows[source]
    }
    # An edge that leads back passes its loop on the side where it starts, which only a first placing can tell.
    beside = {slot: (-1, loop) for number, loop in loops.items() for slot in routes[number]}
    centres = _placed(slots, size | dict.fromkeys(beside, Point(-_GAP, 0)), above, beside)
    for number, loop in loops.items():
        source, target, _ = edges[number]
        beside |= dict.fromkeys(routes[number], (1 if centres[source].real > centres[target].real + 1 else -1, loop))
    centres = _placed(slots, size, above, beside)
    return {box: centres[box] for box in rows}, [[centres[slot] for slot in route] for route in routes]


def _between(rows: Sequence[list[_Slot]], above: Mapping[_Slot, list[_Slot]], top: int, bottom: int) -> set[_Slot]:
    """The slots on the ways down from one box to another, which stand on the first and the last of the rows."""
    below, leading = set[_Slot]([top]), set[_Slot]([bottom])
    for row in rows:
        below.update([slot for slot in row if not below.isdisjoint(above[slot])])
    for row in reversed(rows):
        leading.update([upper for slot in row if slot in leading for upper in above[slot]])
    return below & leading


def _placed(
    slots: Mapping[int, list[_Slot]],
    size: Mapping[_Slot, Point],
    above: Mapping[_Slot, list[_Slot]],
    beside: Mapping[_Slot, tuple[int, set[_Slot]]],
) -> dict[_Slot, Point]:
    """Each slot stands as near as it can to those above it. Those in `beside` give way to a loop, on the given side."""
    centres: dict[_Slot, Point] = {}
    top = 0.0
    for _, unordered in sorted(slots.items()):
        wanted = {slot: fmean([centres[upper].real for upper in above[slot]] or [0]) for slot in unordered}
        order = {slot: (round(wanted[slot]), 0) for slot in unordered}
        for slot in beside.keys() & order.keys():
            side, loop = beside[slot]
            outermost = max([side * round(wanted[inner]) for inner in unordered if inner in loop], default=0)
            order[slot] = side * outermost, side * len(loop)
        row = sorted(unordered, key=order.__getitem__)
        height = max(_GAP, *[size[slot].imag for slot in row])
        weights = [1e-3 if slot in beside else 1 if isinstance(slot, int) else 0.3 for slot in row]
        places = _spread([wanted[slot] for slot in row], [size[slot].real for slot in row], weights)
        centres |= {slot: Point(x, top + height / 2) for slot, x in zip(row, places, strict=True)}
        top += height
    return centres


def _rows(start: int, boxes: Mapping[int, Point], edges: Sequence[tuple[int, int, Point]]) -> dict[int, int]:
    """Twice the longest path to each box, without the edges that close a cycle."""
    after: dict[int, list[int]] = {box: [] for box in boxes}
    for source, target, _ in edges:
        after[source].append(target)
    seen, finished = set[int](), list[int]()

    def visit(box: int) -> None:
        if box not in seen:
            seen.add(box)
            for target in reversed(after[box]):
                visit(target)
            finished.append(box)

    for box in (start, *boxes):
        visit(box)
    place = {box: number for number, box in enumerate(reversed(finished))}
    rows = dict.fromkeys(place, 0)
    for box in place:
        for target in after[box]:
            if place[target] > place[box]:
                rows[target] = max(rows[target], rows[box] + 2)
    return rows


def _spread(wanted: Sequence[float], widths: Sequence[float], weights: Sequence[float]) -> list[float]:
    """The nearest places that keep the order and do not overlap, by pooling adjacent violators."""
    offsets = [0.0]
    for left, right in pairwise(widths):
        offsets.append(offsets[-1] + (left + right) / 2 + _GAP)
    pools: list[tuple[float, float, int]] = []
    for x, offset, own in zip(wanted, offsets, weights, strict=True):
        mean, weight, count = x - offset, own, 1
        while pools and pools[-1][0] > mean:
            other, other_weight, others = pools.pop()
            mean = (mean * weight + other * other_weight) / (weight + other_weight)
            weight, count = weight + other_weight, count + others
        pools.append((mean, weight, count))
    shifts = [mean for mean, _, count in pools for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
