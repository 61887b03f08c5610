"""A Gantt chart, and plots of quantities under it on the same axis, as coordinates for inline SVG."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor, log10
from typing import NamedTuple

from planproof.reports.html.rooms import CHARACTER
from planproof.results.course import Course, Quantity
from translator.timing.clock_time import DAY, time_words

#: Pixels: the heights of a row and of a plot, the margin for the last tick's label, and the least room between ticks.
_ROW, _PLOT, _MARGIN, _TICKS = 20, 64, 30, 56


class Bar(NamedTuple):
    label: str
    tooltip: str
    status: str
    x: float
    y: int
    width: float


class Plot(NamedTuple):
    label: str
    unmet: bool
    y: int
    #: SVG path data.
    path: str
    least: str
    most: str


class Gantt(NamedTuple):
    title: str
    unit: str
    width: int
    height: int
    #: Where the labels end and the axis begins.
    left: int
    bars: list[Bar]
    hidden: int
    plots: list[Plot]
    ticks: list[tuple[float, str]]
    failure: tuple[float, str] | None


def gantt(course: Course, room: int) -> Gantt:
    labels = [f"{each.number} {each.title}" if each.number else each.title for each in course.stretches]
    letters = min(
        max([8, *map(len, labels), *[len(each.name) for each in course.quantities]]), int(0.4 * room / CHARACTER)
    )
    left, right = round(letters * CHARACTER) + 16, room - _MARGIN
    # Opening hours that reach far beyond the plan are cut off.
    own = [each for each in course.stretches if each.number or each.start == each.end] or course.stretches
    times = [time for each in own for time in (each.start, each.end)] or [0, course.reached]
    times += [] if course.failed_at is None else [course.failed_at]
    first, last = min(times), max(times) if max(times) > min(times) else min(times) + 1
    words: Callable[[float], str] = _clock if course.unit == "clock" else "{:.10g}".format

    def x(time: float) -> float:
        return round(left + (right - left) * (min(max(time, first), last) - first) / (last - first), 1)

    bars, rows = [], dict[str, int]()
    for label, (_, _, start, end, status) in zip(labels, course.stretches, strict=True):
        when = words(start) + f" to {words(end)}" * (end > start)
        if start == end or (start < last and end > first):
            name, row = "" if label in rows else _cut(label, letters), rows.setdefault(label, len(rows))
            bars.append(Bar(name, f"{label}: {when}", status, x(start), 24 + _ROW * row, round(x(end) - x(start), 1)))
    top = 36 + _ROW * len(rows)
    plots = [_plot(each, top + _PLOT * row, x, course.reached, letters) for row, each in enumerate(course.quantities)]
    step = _between_ticks((last - first) * _TICKS / (right - left), course.unit)
    marks = [count * step for count in range(ceil(first / step), floor(last / step) + 1)]
    ticks = [(x(time), _clock_tick(time) if course.unit == "clock" else words(time)) for time in marks]
    failure = None if course.failed_at is None else (x(course.failed_at), words(course.failed_at))
    title, axis = ("Quantities", "step") if course.unit == "steps" else ("The plan in time", "time")
    return Gantt(
        title, axis, room, top + _PLOT * len(plots), left, bars, course.hidden_stretches, plots, ticks, failure
    )


def _between_ticks(least: float, unit: str) -> float:
    if unit == "clock" and least <= DAY:
        return next(step for step in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, DAY) if step >= least)
    scale, least = (DAY, 1.5 * least) if unit == "clock" else (1, least)  # a date is a wide label
    power = scale * 10.0 ** floor(log10(least / scale))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    return max(step, 1) if unit == "steps" else step


def _clock(minutes: float) -> str:
    return time_words(Fraction(round(minutes * 60), 60))


def _clock_tick(minutes: float) -> str:
    """Midnight is shown as its day."""
    return _clock(minutes % DAY) if minutes % DAY or not minutes else _clock(minutes).replace("00:00", "").strip(" on")


def _plot(quantity: Quantity, top: int, x: Callable[[float], float], reached: float, letters: int) -> Plot:
    values = [value for _, value in quantity.points]
    least, most = min(values), max(values)
    corners = [
        (x(time), round(top + 46 - 42 * ((value - least) / (most - least) if most > least else 1), 1))
        for time, value in quantity.points
    ]
    path = "M{},{}".format(*corners[0]) + "".join([f"H{right}V{y}" for right, y in corners[1:]]) + f"H{x(reached)}"
    return Plot(_cut(quantity.name, letters), quantity.unmet, top, path, f"{least:g}", f"{most:g}")


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
