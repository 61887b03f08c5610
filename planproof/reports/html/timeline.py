"""A trace as a timeline: a row for each variable, and in it a bar for each stretch of one value."""

from __future__ import annotations

from itertools import groupby, islice
from typing import NamedTuple

from kripke.trace import Trace
from kripke.values import Value
from planproof.reports.text.trace import value_text

_MOST_TIMES, _MOST_ROWS = 60, 40


class Bar(NamedTuple):
    text: str
    length: int
    #: `on` or `off` for a boolean; else `odd` and `even` take turns.
    kind: str


class Row(NamedTuple):
    name: str
    is_input: bool
    bars: list[Bar]


class Timeline(NamedTuple):
    #: The last ones, if the trace is long.
    times: range
    rows: list[Row]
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
    rows = [Row(name, name not in trace.initial, _bars(row)) for name, row in values.items()]
    return Timeline(times, rows, len(names) - len(rows), trace.loop_start)


def _bars(values: list[Value]) -> list[Bar]:
    return [
        Bar(
            value_text(value),
            len(list(run)),
            ("off", "on")[value] if isinstance(value, bool) else ("even", "odd")[at % 2],
        )
        for at, (value, run) in enumerate(groupby(values))
    ]
