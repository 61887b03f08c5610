"""Where a graph's boxes, edges and labels go. Boxes stand in layers by depth, and edges bow round them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from math import ceil
from statistics import fmean
from typing import NamedTuple

#: Points are complex numbers, x + yj.
Point = complex
Pair = tuple[int, int]

MARGIN = 26
_ROW_GAP, _SIDE_GAP, _LEAST_GAP = 50, 22, 48
_CLEAR = 6 + 8j
_SAMPLES = [step / 14 for step in range(1, 14)]


class Box(NamedTuple):
    centre: Point
    size: Point

    def meets(self, other: Box) -> bool:
        apart, reach = self.centre - other.centre, (self.size + other.size) / 2
        return abs(apart.real) < reach.real and abs(apart.imag) < reach.imag

    def border(self, towards: Point) -> Point:
        ray = towards - self.centre
        return self.centre + ray / max(
            abs(ray.real) / (self.size.real / 2 + 2), abs(ray.imag) / (self.size.imag / 2 + 2)
        )


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: Point
    first: Point
    second: Point
    end: Point

    def at(self, t: float) -> Point:
        s = 1 - t
        return s**3 * self.start + 3 * s * t * (s * self.first + t * self.second) + t**3 * self.end


def arranged(depths: Mapping[int, int], gaps: Mapping[Pair, float], size: Point, room: int) -> list[Box]:
    """Layers from left to right, if they fit with the gap that each edge wants. Else downwards, in rows that fit."""
    layers = _layers(depths, list(gaps))
    pitches = [size.real + _LEAST_GAP] * (len(layers) - 1)
    for (source, target), gap in gaps.items():
        if depths[source] < depths[target]:
            pitches[depths[source]] = max(pitches[depths[source]], size.real + gap)
    free = room - 2 * MARGIN - size.real
    if sum(pitches) <= free:
        middles, aside = [complex(x) for x in accumulate(pitches, initial=0.0)], (size.imag + _ROW_GAP) * 1j
    else:
        layers = [row for layer in layers for row in _divided(layer, 1 + int(free // (size.real + _SIDE_GAP)))]
        middles = [depth * (size.imag + _ROW_GAP) * 1j for depth in range(len(layers))]
        aside = complex(min(free / max(1, max(map(len, layers)) - 1), size.real + 190))
    centres = {
        node: middle + (place - (len(layer) - 1) / 2) * aside
        for middle, layer in zip(middles, layers, strict=True)
        for place, node in enumerate(layer)
    }
    return [Box(centres[node], size) for node in range(len(centres))]


def sides(boxes: Sequence[Box], room: int) -> tuple[float, float]:
    """The left and right of the room, with the boxes in its middle."""
    middle = (min(box.centre.real for box in boxes) + max(box.centre.real for box in boxes)) / 2
    return middle - room / 2, middle + room / 2


def routed(boxes: Sequence[Box], edges: Iterable[Pair], room: int) -> dict[Pair, Curve]:
    """Each edge takes the flattest curve that passes behind the fewest boxes. Two opposite edges bow apart."""
    edges = list(edges)
    pairs, obstacles = set(edges), _Obstacles(boxes, room)
    return {
        (source, target): _route(boxes[source], boxes[target], (target, source) in pairs, obstacles)
        for source, target in edges
    }


def label_box(curve: Curve, size: Point, taken: Sequence[Box], between: tuple[float, float]) -> tuple[Box, bool]:
    """A place on the curve, and whether it is free. The label of a loop stands beside it."""
    lift = size.conjugate() / 2 if abs(curve.end - curve.start) <= 16 else 0
    left, right = between[0] + size.real / 2, between[1] - size.real / 2
    points = [curve.at(t) + lift for t in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)]
    places = [Box(Point(min(max(point.real, left), right), point.imag), size) for point in points]
    free = next((place for place in places if not any(map(place.meets, taken))), None)
    return free or places[0], free is not None


def _layers(depths: Mapping[int, int], edges: Sequence[Pair]) -> list[list[int]]:
    """Within a layer, each node stands as near as it can to the nodes that lead to it."""
    layers: list[list[int]] = [[] for _ in range(max(depths.values()) + 1)]
    for node, depth in depths.items():
        layers[depth].append(node)
    places: dict[int, float] = {}
    for layer in layers:
        layer.sort(key=lambda node: fmean([places[one] for one, to in edges if to == node and one in places] or [0]))
        places |= {node: place - (len(layer) - 1) / 2 for place, node in enumerate(layer)}
    return layers


def _divided(layer: list[int], most: int) -> list[list[int]]:
    length = ceil(len(layer) / ceil(len(layer) / most))
    return [layer[start : start + length] for start in range(0, len(layer), length)]


class _Obstacles:
    """The boxes, by the cells of a coarse grid that they cover, and the sides of the room."""

    _CELL = 8

    def __init__(self, boxes: Sequence[Box], room: int) -> None:
        self._left, self._right = sides(boxes, room)
        self._cells: dict[Pair, Box] = {}
        for box in boxes:
            (left, top), (right, bottom) = (self._cell(box.centre + sign * (box.size / 2 + _CLEAR)) for sign in (-1, 1))
            self._cells.update({(x, y): box for x in range(left, right + 1) for y in range(top, bottom + 1)})

    def _cell(self, point: Point) -> Pair:
        return int(point.real // self._CELL), int(point.imag // self._CELL)

    def hits(self, curve: Curve, *ends: Box) -> int:
        return sum(
            self._cells.get(self._cell(point)) not in (None, *ends) if self._left < point.real < self._right else 10
            for point in map(curve.at, _SAMPLES)
        )


def _route(source: Box, target: Box, has_opposite: bool, obstacles: _Obstacles) -> Curve:
    if source == target:
        corner = source.centre + source.size.conjugate() / 2
        return Curve(corner - 10, corner + (-2 - 30j), corner + (32 + 2j), corner + (2 + 10j))
    span = target.centre - source.centre
    left = span / abs(span) * -1j
    unit = (abs(left.real) * source.size.real + abs(left.imag) * source.size.imag) / 4 + 8
    bows = [16.0 * has_opposite, *(sign * unit * size for size in range(1, 6) for sign in (1, -1))]
    scored = []
    for bow in bows:
        first, second = (source.centre + span * part + left * bow for part in (0.25, 0.75))
        start, end = source.border(first), target.border(second)
        quarter, out = (end - start) / 4, left * bow * 0.7
        curve = Curve(start, start + quarter + out, end - quarter + out, end)
        if not (hits := obstacles.hits(curve, source, target)):
            return curve
        scored.append((hits + abs(bow) / unit / 2, curve))
    return min(scored, key=lambda pair: pair[0])[1]
