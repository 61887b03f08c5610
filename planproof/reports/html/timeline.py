"""A trace as a timeline: a row for each variable, and in it a bar for each stretch of one value."""

from __future__ import annotations

from itertools import groupby, islice
from math import ceil
from typing import NamedTuple

from kripke.trace import Trace
from kripke.values import Value
from planproof.reports.html.rooms import CHARACTER, fitted
from planproof.reports.text.trace import value_text

_MOST_TIMES, _MOST_ROWS = 60, 40
#: Pixels round a cell's text, and the most characters of a name before it wraps.
_PADDING, _LONGEST_NAME = 17, 16


class Bar(NamedTuple):
    text: str
    length: int
    #: `on` or `off` for a boolean; else `odd` and `even` take turns.
    kind: str


class Row(NamedTuple):
    name: str
    is_input: bool
    bars: list[Bar]


class Stave(NamedTuple):
    """As many times as fit in one line. The next stave goes on beneath, as in music."""

    times: range
    rows: list[Row]


class Timeline(NamedTuple):
    #: The last ones, if the trace is long.
    times: range
    #: With the classes of the widths that each is for.
    layouts: list[tuple[str, list[Stave]]]
    hidden_rows: int
    loop_start: int | None


def timeline(trace: Trace) -> Timeline:
    times = range(max(0, trace.steps + 1 - _MOST_TIMES), trace.steps + 1)
    changed = {name for change in trace.changes[times.start :] for name in change}
    inputs = list(trace.inputs[0]) if trace.inputs else []
    still = [name for name in trace.initial if name not in changed]
    names = [*(name for name in trace.initial if name in changed), *inputs, *still]
    values: dict[str, list[Value]] = {name: [] for name in names[:_MOST_ROWS]}
    for time, state in zip(times, islice(trace.walk(), times.start, None), strict=True):
        for name, row in values.items():
            if name in state:
                row.append(state[name])
            elif time < trace.steps:
                row.append(trace.inputs[time][name])

    def stave(part: range) -> Stave:
        shown = slice(part.start - times.start, part.stop - times.start)
        return Stave(part, [Row(name, name not in trace.initial, _bars(row[shown])) for name, row in values.items()])

    layouts = fitted(lambda room: [stave(part) for part in _divided(times, values, room)])
    return Timeline(times, layouts, len(names) - len(values), trace.loop_start)


def _divided(times: range, values: dict[str, list[Value]], room: int) -> list[range]:
    """Into the fewest parts that fit, of one length."""
    names = min(max(map(len, ["input", *values])), _LONGEST_NAME)
    widths = [
        _PADDING + CHARACTER * max([len(str(time)), *(len(value_text(row[at])) for row in values.values() if row[at:])])
        for at, time in enumerate(times)
    ]

    def fits(length: int) -> bool:
        widest = max(sum(widths[start : start + length]) for start in range(0, len(times), length))
        return _PADDING + CHARACTER * names + widest <= room

    length = next(filter(fits, (ceil(len(times) / parts) for parts in range(1, len(times)))), 1)
    return [times[start : start + length] for start in range(0, len(times), length)]


def _bars(values: list[Value]) -> list[Bar]:
    return [
        Bar(
            value_text(value),
            len(list(run)),
            ("off", "on")[value] if isinstance(value, bool) else ("even", "odd")[at % 2],
        )
        for at, (value, run) in enumerate(groupby(values))
    ]
