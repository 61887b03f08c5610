"""The state graph of a small model, laid out for drawing: a column for each distance from the initial states."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from kripke.model import Model
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from planproof.reports.dot import edge_inputs
from planproof.reports.text.trace import settings

#: Points are complex numbers, x + yj.
Point = complex

_MOST_STATES, _MOST_EDGES, _MOST_VARIABLES, _WORK = 48, 250, 60, 15_000
_MOST_LABEL_LINES, _LONGEST_LABEL = 4, 24
_CHARACTER, _LINE, _MARGIN = 6.7, 14, 44
_GAP = Point(62, 38)


class Node(NamedTuple):
    centre: Point
    label: list[str]
    tooltip: str
    #: The least number of steps that reach it. Initial states have 0.
    depth: int
    #: The times at which the trace is here.
    times: list[int]
    dead_end: bool


class Edge(NamedTuple):
    #: SVG path data.
    curve: str
    head: str
    #: `stem` or `loop` for a step of the trace, else empty.
    role: str
    tooltip: str
    #: That of its source.
    depth: int


class Drawing(NamedTuple):
    corner: Point
    size: Point
    node_size: Point
    nodes: list[Node]
    edges: list[Edge]


@deep_recursion()
def small_graph(model: Model) -> StateGraph | None:
    """None if the picture would be too crowded to read."""
    if len(model.variables) > _MOST_VARIABLES:
        return None
    try:
        graph = StateGraph(model, Budget(_WORK))
    except TooLarge:
        return None
    return graph if 0 < len(graph.states) <= _MOST_STATES and len(edge_inputs(graph)) <= _MOST_EDGES else None


def drawing(graph: StateGraph, trace: Trace | None) -> Drawing:
    inputs, depths, labels = edge_inputs(graph), _depths(graph), _labels(graph)
    longest = max(len(line) for label in labels for line in label)
    node_size = Point(longest * _CHARACTER + 20, len(labels[0]) * _LINE + 14)
    centres = _centres(depths, list(inputs), node_size + _GAP)
    path = [] if trace is None else [graph.states.index(state) for state in trace.walk()]
    loop_start = len(path) if trace is None or trace.loop_start is None else trace.loop_start
    roles = {pair: "loop" if time >= loop_start else "stem" for time, pair in enumerate(pairwise(path))}
    nodes = [
        Node(
            centres[number],
            labels[number],
            "\n".join(settings(state)),
            depths[number],
            [time for time, visited in enumerate(path) if visited == number],
            not graph.steps[number],
        )
        for number, state in enumerate(graph.states)
    ]
    edges, extremes = [], list(centres.values())
    # The trace's steps come last, to be drawn on top.
    for source, target in sorted(inputs, key=roles.__contains__):
        points = _curve(centres[source], centres[target], node_size)
        extremes.append((points[0] + 3 * points[1] + 3 * points[2] + points[3]) / 8)
        curve = "M{} C{} {} {}".format(*map(_svg, points))
        role, tooltip = roles.get((source, target), ""), "\n".join(inputs[source, target])
        edges.append(Edge(curve, _arrowhead(points[2], points[3], 11 if role else 8), role, tooltip, depths[source]))
    reach = node_size / 2 + Point(_MARGIN, _MARGIN / 2)
    extremes += [centre + sign * reach for centre in centres.values() for sign in (1, -1)]
    corner = Point(min(point.real for point in extremes), min(point.imag for point in extremes)) - (4 + 4j)
    far = Point(max(point.real for point in extremes), max(point.imag for point in extremes)) + (4 + 4j)
    return Drawing(corner, far - corner, node_size, nodes, edges)


def _depths(graph: StateGraph) -> dict[int, int]:
    depths = dict.fromkeys(graph.initial, 0)
    for source, steps in enumerate(graph.steps):
        for step in steps:
            depths.setdefault(step.target, depths[source] + 1)
    return depths


def _labels(graph: StateGraph) -> list[list[str]]:
    """The variables that tell states apart, or just a number if they do not fit."""
    first = graph.states[0]
    varying = [name for name in first if any(state[name] != first[name] for state in graph.states)] or list(first)
    labels = [settings({name: state[name] for name in varying}) for state in graph.states]
    fits = 0 < len(varying) <= _MOST_LABEL_LINES and all(
        len(line) <= _LONGEST_LABEL for label in labels for line in label
    )
    return labels if fits else [[f"#{number}"] for number in range(len(labels))]


def _centres(depths: dict[int, int], edges: list[tuple[int, int]], pitch: Point) -> dict[int, Point]:
    """Within a column, each state stands as near as it can to the states that lead to it."""
    columns: defaultdict[int, list[int]] = defaultdict(list)
    for state, depth in depths.items():
        columns[depth].append(state)
    centres: dict[int, Point] = {}
    for depth, column in sorted(columns.items()):
        heights = {
            state: fmean([centres[source].imag for source, to in edges if to == state and source in centres] or [0])
            for state in column
        }
        for row, state in enumerate(sorted(column, key=heights.__getitem__)):
            centres[state] = Point(depth * pitch.real, (row - (len(column) - 1) / 2) * pitch.imag)
    return centres


def _curve(source: Point, target: Point, node_size: Point) -> tuple[Point, Point, Point, Point]:
    """A cubic Bézier curve from border to border. Unless it leads to the next column, it bows to its left."""
    if source == target:
        top = source - Point(0, node_size.imag / 2)
        return top - 8, top + (-22 - 26j), top + (22 - 26j), top + 8
    span = target - source
    if span.real > 0:
        start, end = source + node_size.real / 2, target - node_size.real / 2 - 2
        return start, start + _GAP.real / 2, end - _GAP.real / 2, end
    across = span / abs(span) * -1j
    clearance = abs(across.real) * node_size.real / 2 + abs(across.imag) * node_size.imag / 2
    is_long = abs(span.real) > node_size.real + _GAP.real + 1 or abs(span.imag) > node_size.imag + _GAP.imag + 1
    bow = 1.5 * clearance + 0.08 * abs(span) + 14 if is_long else 24
    middle = source + span / 2 + across * bow
    start, end = _border(source, middle, node_size), _border(target, middle, node_size)
    return start, start + (middle - start) * 2 / 3, end + (middle - end) * 2 / 3, end


def _border(centre: Point, towards: Point, node_size: Point) -> Point:
    ray = towards - centre
    return centre + ray / max(abs(ray.real) / (node_size.real / 2 + 2), abs(ray.imag) / (node_size.imag / 2 + 2))


def _arrowhead(before: Point, tip: Point, length: float) -> str:
    back = (before - tip) / (abs(before - tip) or 1) * length
    tip -= back * 0.15
    return f"M{_svg(tip)} L{_svg(tip + back * (1 + 0.42j))} L{_svg(tip + back * (1 - 0.42j))}Z"


def _svg(point: Point) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
