"""Line charts of figures against the bound k, as coordinates for inline SVG."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import ceil, floor, log10
from typing import NamedTuple, TypeVar

T = TypeVar("T")

#: The plotting area, in a picture of 340 by 180.
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 328, 10, 154
_MOST_POINTS = 60


class Line(NamedTuple):
    name: str
    points: list[tuple[float, float]]


class Band(NamedTuple):
    """The strip of the chart that belongs to one bound."""

    k: int
    left: float
    width: float
    tooltip: str


class Chart(NamedTuple):
    title: str
    lines: list[Line]
    bands: list[Band]
    #: Coordinates, with their labels.
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def sampled(rows: Sequence[T]) -> list[T]:
    """All of a short search; of a long one, evenly spaced bounds and the last few."""
    if len(rows) <= _MOST_POINTS:
        return list(rows)
    return [*rows[: -3 : ceil(len(rows) / _MOST_POINTS)], *rows[-3:]]


def chart(title: str, bounds: Sequence[int], series: Mapping[str, Sequence[int]], logarithmic: bool = False) -> Chart:
    first, last = bounds[0], bounds[-1]
    ticks = (_powers if logarithmic else _multiples)(max(1, *(max(values) for values in series.values())))
    scale: Callable[[int], float] = (lambda value: log10(1 + value)) if logarithmic else float

    def x(k: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (k - first + 0.5) / (last - first + 1), 1)

    def y(value: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * scale(value) / scale(ticks[-1]), 1)

    lines = [Line(name, list(zip(map(x, bounds), map(y, values), strict=True))) for name, values in series.items()]
    width = round((_RIGHT - _LEFT) / len(bounds), 1)
    bands = [
        Band(k, round(x(k) - width / 2, 1), width, _tooltip(k, {name: values[at] for name, values in series.items()}))
        for at, k in enumerate(bounds)
    ]
    x_ticks = [(x(k), _short(k)) for k in _multiples(max(last, 1), most=10) if first <= k <= last]
    return Chart(title, lines, bands, x_ticks, [(y(tick), _short(tick)) for tick in ticks])


def _tooltip(k: int, figures: Mapping[str, int]) -> str:
    return "\n".join([f"k = {k}", *(f"{name}: {value:,}" for name, value in figures.items())])


def _multiples(top: int, most: int = 4) -> list[int]:
    """Round numbers from 0 to at least `top`, in at most `most` steps."""
    unit = 10 ** max(0, floor(log10(top / most)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * most >= top)
    return list(range(0, top + step, step))


def _powers(top: int) -> list[int]:
    return [0, *(10**exponent for exponent in range(1, max(1, ceil(log10(top))) + 1))]


def _short(number: int) -> str:
    size, suffix = next(pair for pair in ((10**9, "G"), (10**6, "M"), (10**3, "k"), (0, "")) if number >= pair[0])
    return f"{number / (size or 1):g}{suffix}"
