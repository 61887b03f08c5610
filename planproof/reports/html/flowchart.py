"""A plan that branches as a flowchart, with its failing run marked."""

from __future__ import annotations

from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

from planproof.reports.html.graph import arrowhead, svg_point
from planproof.reports.html.layers import layered
from planproof.reports.html.layout import Curve, Point
from translator.failure import Failure
from translator.flow import ALWAYS, END, FlowGraph, Move
from translator.task import Condition, Not, Task
from translator.wording.flow import clause
from translator.wording.phrasing import step_words

_MOST_MOVES = 600
_CHARACTER, _LINE, _MARGIN = 7.3, 14, 12


class Box(NamedTuple):
    corner: Point
    size: Point
    lines: list[str]
    tooltip: str
    #: `step` or `test`, then perhaps `visited` or `failed`.
    marks: str


class Arrow(NamedTuple):
    #: SVG path data.
    curve: str
    head: str
    #: `stem` or `loop` for a move of the failing run, else empty.
    role: str
    lines: list[str]
    middle: Point


class Flowchart(NamedTuple):
    corner: Point
    size: Point
    boxes: list[Box]
    arrows: list[Arrow]


def flowchart(task: Task, failure: Failure | None) -> Flowchart | None:
    """None if the plan does not branch, or is too large to take in."""
    if task.flow is None or len((graph := FlowGraph(task.flow)).moves) > _MOST_MOVES:
        return None
    # The ends of parallel branches are drawn as one box, at which they join.
    box_of = list(range(len(graph.thread_at)))
    for move in graph.moves:
        for source in move.sources:
            box_of[source] = move.sources[0]
    titles = {at: _title(task, graph, at) for at in dict.fromkeys(box_of) if at == END or graph.leaving[at]}
    lines = {at: _wrapped(title, 40) for at, title in titles.items()}
    sizes = {at: _size(text) + (22 + 14j) for at, text in lines.items()}
    links = [
        (number, move.sources[0], box_of[target], _wrapped(_label(task, graph, move, target), 24))
        for number, move in enumerate(graph.moves)
        for target in move.targets[move.kind == "fork" :]
    ]
    centres, routes = layered(graph.start, sizes, [(source, to, _size(label) + 26j) for _, source, to, label in links])
    story = failure.story if failure else ()
    if failure and failure.kind == "rule" and failure.step:
        story = story[:-1]
    loop_start = len(story) if failure is None or failure.loop_start is None else failure.loop_start
    roles = {event.move: "loop" if time >= loop_start else "stem" for time, event in enumerate(story)}
    visited = {at for number, *ends, _ in links if number in roles for at in ends}
    failed = _failing(graph, failure) if failure else set()
    boxes = []
    for at, size in sizes.items():
        is_step = any(graph.moves[number].step is not None for number in graph.leaving[at])
        marks = ("step" if is_step else "test") + (" failed" if at in failed else " visited" * (at in visited))
        boxes.append(Box(centres[at] - size / 2, size, lines[at], titles[at], marks))
    arrows, extremes = [], [corner for box in boxes for corner in (box.corner, box.corner + box.size)]
    for (number, source, to, label), route in zip(links, routes, strict=True):
        points = [_port(centres[source], sizes[source], route[0]), *route, _port(centres[to], sizes[to], route[-1])]
        points[-1] += 16 * (source == to)
        curves = [_upright(*ends) for ends in pairwise(points)]
        path = " ".join(
            [f"M{svg_point(points[0])}", *["C{} {} {}".format(*map(svg_point, each[1:])) for each in curves]]
        )
        arrows.append(Arrow(path, arrowhead(curves[-1], 8), roles.get(number, ""), label, route[0]))
        extremes += [*route, route[0] - _size(label) / 2, route[0] + _size(label) / 2]
    xs, ys = [point.real for point in extremes], [point.imag for point in extremes]
    corner = Point(min(xs) - _MARGIN, min(ys) - _MARGIN)
    size = Point(max(xs) + _MARGIN, max(ys) + _MARGIN) - corner
    return Flowchart(corner, size, boxes, sorted(arrows, key=lambda arrow: bool(arrow.role)))


def _failing(graph: FlowGraph, failure: Failure) -> set[int]:
    """The locations to blame."""
    if failure.step:
        return {move.sources[0] for move in graph.moves if move.step == failure.step - 1}
    standing = {graph.start}
    for move in (graph.moves[event.move] for event in failure.story):
        standing = standing.difference(move.sources).union(move.targets)
    joins = {move.sources[0] for move in graph.moves if move.kind == "join"}
    return set() if failure.kind == "endless" else standing - joins


def _title(task: Task, graph: FlowGraph, location: int) -> str:
    if location == END:
        return "end"
    move = graph.moves[graph.leaving[location][0]]
    step = "" if move.step is None else f"{move.step + 1}. {step_words(task.domain, task.plan[move.step])}"
    match move.kind:
        case "step":
            return step
        case "wait":
            return f"wait until {_words(task, move.guard)}" + f"\n{step}" * bool(step)
        case "branch" | "round":
            return f"{_words(task, _signed(move.guard)[0])}?"
        case "choice" | "edge":
            return "which way?" if len(graph.leaving[location]) > 1 else "go on"
    return move.words


def _signed(condition: Condition, positive: bool = True) -> tuple[Condition, bool]:
    """A question reads better without `not`."""
    return _signed(condition.condition, not positive) if isinstance(condition, Not) else (condition, positive)


def _label(task: Task, graph: FlowGraph, move: Move, target: int) -> str:
    match move.kind:
        case "branch" | "round" | "leave":
            return "yes" if _signed(move.guard)[1] else "no"
        case "give up":
            return move.words.removeprefix("leave the loop ")
        case "edge" if move.guard != ALWAYS:
            return _words(task, move.guard)
        case "fork":
            return graph.threads[graph.thread_at[target]] or ""
    return ""


def _words(task: Task, condition: Condition) -> str:
    return clause(task.domain, condition, {})


def _wrapped(text: str, width: int) -> list[str]:
    return [line for part in text.split("\n", 1) for line in wrap(part, width, max_lines=3, placeholder=" …")]


def _size(lines: list[str]) -> Point:
    return Point(max(map(len, lines), default=0) * _CHARACTER, len(lines) * _LINE)


def _port(centre: Point, size: Point, towards: Point) -> Point:
    """The point on a box's top or bottom that is nearest to `towards`."""
    reach, ray = max(0, size.real / 2 - 14), towards - centre
    return centre + Point(max(-reach, min(reach, ray.real)), (size.imag / 2 + 1) * (1 if ray.imag > 0 else -1))


def _upright(start: Point, end: Point) -> Curve:
    half = Point(0, (end - start).imag / 2)
    return Curve(start, start + half, end - half, end)
