"""The state graph of a small model, with a trace marked on it and each edge's inputs, ready to be drawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from bmc.result import StateLabels
from kripke.model import Model
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.text.limits import deep_recursion
from kripke.trace import Trace, Valuation
from kripke.values import Value
from planproof.reports.dot import edge_inputs
from planproof.reports.html.layout import MARGIN, Box, Curve, Pair, Point, arranged, label_box, routed, sides
from planproof.reports.html.rooms import CHARACTER, fitted
from planproof.reports.text.trace import settings, value_text

_MOST_STATES, _MOST_EDGES, _MOST_VARIABLES, _WORK = 48, 250, 60, 15_000
_MOST_LABEL_LINES, _LONGEST_LABEL = 4, 24
_LINE, _SMALL_CHARACTER = 15, 6.7


class Edge(NamedTuple):
    #: SVG path data.
    curve: str
    head: str
    #: `stem` or `loop` for a step of the trace, else empty.
    role: str
    tooltip: str
    #: That of its source.
    depth: int
    #: The inputs that take it, and where they stand. None if there is no place for them.
    label: str
    label_at: Point | None


class Node(NamedTuple):
    centre: Point
    label: list[str]
    tooltip: str
    #: The least number of steps that reach it. Initial states have 0.
    depth: int
    #: The times at which the trace is here.
    times: list[int]
    dead_end: bool
    #: The edges that leave it, all labelled, for when it is pointed at.
    steps: list[Edge]
    #: Positions in the drawing's `subformulas`.
    satisfies: list[int]


class Picture(NamedTuple):
    corner: Point
    size: Point
    nodes: list[Node]
    edges: list[Edge]


class Drawing(NamedTuple):
    node_size: Point
    #: With the classes of the widths that each is for.
    pictures: list[tuple[str, Picture]]
    #: The names that the labels leave out, since there is only one.
    variable: str | None
    input: str | None
    #: Those of a CTL spec, operands first, each with how many states satisfy it.
    subformulas: list[tuple[str, int]]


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


def drawing(graph: StateGraph, trace: Trace | None, labelled_states: StateLabels | None = None) -> Drawing:
    satisfying = {} if labelled_states is None else _satisfying(graph, labelled_states)
    tooltips, depths = edge_inputs(graph), _depths(graph)
    (labels, variable), (inputs, only_input) = _state_labels(graph), _input_labels(graph)
    longest = max(len(line) for label in labels for line in label)
    node_size = Point(round(max(longest, 4) * CHARACTER) + 18, len(labels[0]) * _LINE + 14)
    path = [] if trace is None else [graph.states.index(state) for state in trace.walk()]
    loop_start = len(path) if trace is None or trace.loop_start is None else trace.loop_start
    roles = {pair: "loop" if time >= loop_start else "stem" for time, pair in enumerate(pairwise(path))}
    # The trace's steps come first, to have the first choice of a place for their labels.
    pairs = sorted(tooltips, key=lambda pair: pair not in roles)
    crowded = len(pairs) > 3 * len(labels) + 4
    labelled = {pair for pair in pairs if pair in roles or not crowded}
    gaps = {pair: (_label_size(inputs[pair]).real + 20) * (pair in labelled) for pair in pairs}

    def picture(room: int) -> Picture:
        boxes = arranged(depths, gaps, node_size, room)
        curves, between = routed(boxes, pairs, room), sides(boxes, room)

        def edges(chosen: Iterable[Pair], alone: bool) -> list[Edge]:
            taken, made = list(boxes), []
            for pair in chosen:
                curve, role, place = curves[pair], roles.get(pair, ""), None
                if inputs[pair] and (alone or pair in labelled):
                    box, is_free = label_box(curve, _label_size(inputs[pair]), taken, between)
                    if is_free or alone:
                        taken.append(box)
                        place = box.centre
                line = "M{} C{} {} {}".format(*map(svg_point, curve))
                head, tooltip = arrowhead(curve, 11 if role else 9), "\n".join(tooltips[pair])
                made.append(Edge(line, head, role, tooltip, depths[pair[0]], inputs[pair], place))
            return made[::-1]

        nodes = [
            Node(
                boxes[number].centre,
                labels[number],
                "\n".join(settings(state)),
                depths[number],
                [time for time, visited in enumerate(path) if visited == number],
                not graph.steps[number],
                edges([pair for pair in pairs if pair[0] == number], alone=True),
                [place for place, states in enumerate(satisfying.values()) if number in states],
            )
            for number, state in enumerate(graph.states)
        ]
        drawn = edges(pairs, alone=False)
        extent = [Box(box.centre, box.size + Point(2 * MARGIN, MARGIN)) for box in boxes]
        extent += [Box(curve.at(t), 8 + 8j) for curve in curves.values() for t in (0.3, 0.5, 0.7)]
        extent += [
            Box(edge.label_at, _label_size(edge.label))
            for edge in (*drawn, *(step for node in nodes for step in node.steps))
            if edge.label_at is not None
        ]
        return Picture(*_bounds(extent), nodes, drawn)

    subformulas = [(text, len(states)) for text, states in satisfying.items()]
    return Drawing(node_size, fitted(picture), variable, only_input, subformulas)


def _satisfying(graph: StateGraph, labels: StateLabels) -> dict[str, set[int]]:
    """The states of each subformula, by their numbers in the graph."""
    numbers = [graph.states.index(state) for state in labels.states]
    return {text: {numbers[state] for state in states} for text, states in labels.satisfying.items()}


def _depths(graph: StateGraph) -> dict[int, int]:
    depths = dict.fromkeys(graph.initial, 0)
    for source, steps in enumerate(graph.steps):
        for step in steps:
            depths.setdefault(step.target, depths[source] + 1)
    return depths


def _state_labels(graph: StateGraph) -> tuple[list[list[str]], str | None]:
    """The variables that tell states apart, or just a number if they do not fit. One alone goes without its name."""
    first = graph.states[0]
    varying = [name for name in first if any(state[name] != first[name] for state in graph.states)] or list(first)
    only = varying[0] if len(varying) == 1 else None
    labels = [
        [value_text(state[only])] if only else settings({name: state[name] for name in varying})
        for state in graph.states
    ]
    if 0 < len(varying) <= _MOST_LABEL_LINES and all(len(line) <= _LONGEST_LABEL for lines in labels for line in lines):
        return labels, only
    return [[f"#{number}"] for number in range(len(labels))], None


def _input_labels(graph: StateGraph) -> tuple[dict[Pair, str], str | None]:
    """For each edge, a condition on the inputs that is true just of those that take it."""
    ways: defaultdict[Pair, list[Valuation]] = defaultdict(list)
    for steps in graph.steps:
        for source, inputs, target in steps:
            ways[source, target].append(inputs)
    possible = _values([way for each in ways.values() for way in each])
    only = next((name for name, values in possible.items() if not isinstance(values[0], bool)), None)
    only = only if len(possible) == 1 else None

    def condition(name: str, values: list[Value]) -> str:
        if isinstance(values[0], bool):
            return name if values[0] else f"!{name}"
        others = [value for value in possible[name] if value not in values]
        if len(others) == 1 < len(values):
            return f"{name if only is None else ''} != {value_text(others[0])}".lstrip()
        listed = ", ".join(map(value_text, values))
        return listed if only else f"{name} = {listed}" if len(values) == 1 else f"{name} in {{{listed}}}"

    def label(taking: list[Valuation]) -> str:
        values = _values(taking)
        if prod(map(len, values.values())) == len(taking):
            text = " & ".join(condition(name, some) for name, some in values.items() if len(some) < len(possible[name]))
        else:
            text = " | ".join(" & ".join(condition(name, [value]) for name, value in way.items()) for way in taking)
        return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"

    return {pair: label(taking) for pair, taking in ways.items()}, only


def _values(valuations: Sequence[Valuation]) -> dict[str, list[Value]]:
    return {name: list(dict.fromkeys(each[name] for each in valuations)) for name in next(iter(valuations), {})}


def _label_size(label: str) -> Point:
    return Point(len(label) * _SMALL_CHARACTER + 4, 14)


def _bounds(boxes: Sequence[Box]) -> tuple[Point, Point]:
    """The top left corner and the size of a rectangle round them all."""
    corners = [box.centre + sign * box.size / 2 for box in boxes for sign in (1, -1)]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return Point(min(xs), min(ys)), Point(max(xs) - min(xs), max(ys) - min(ys))


def arrowhead(curve: Curve, length: float) -> str:
    back = (curve.second - curve.end) / (abs(curve.second - curve.end) or 1) * length
    tip = curve.end - back * 0.15
    return f"M{svg_point(tip)} L{svg_point(tip + back * (1 + 0.42j))} L{svg_point(tip + back * (1 - 0.42j))}Z"


def svg_point(point: Point) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"
