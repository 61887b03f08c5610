"""The parts of the JSON output that every command shares."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from kripke.text.diagnostics import Diagnostic

if TYPE_CHECKING:
    from bmc.result import BoundStats, Notice
    from kripke.trace import Trace, Valuation

SCHEMA = 1

Json = dict[str, Any]


def envelope(name: str, warnings: Iterable[Notice] = (), error: Diagnostic | None = None) -> Json:
    """The fields that each input's object starts with."""
    return {
        "schema": SCHEMA,
        "input": name,
        "error": None if error is None else error_json(error),
        "warnings": [notice_json(notice) for notice in warnings],
    }


def error_json(error: Diagnostic) -> Json:
    return {
        "file": error.file,
        "line": error.line,
        "column": error.column,
        "message": error.message,
        "category": error.category,
    }


def notice_json(notice: Notice) -> Json:
    return {"kind": notice.kind, "message": notice.message, "trace": notice.trace and trace_json(notice.trace)}


def bounds_json(bounds: Iterable[BoundStats]) -> list[Json]:
    return [stats._asdict() for stats in bounds]


def trace_json(trace: Trace) -> Json:
    """Each state in full, with the inputs of the step that leaves it. A word is its number."""
    state, states = valuation_json(trace.initial), []
    for step, change in enumerate(trace.changes):
        states.append(state | valuation_json(trace.inputs[step]) if trace.inputs else dict(state))
        state.update(valuation_json(change))
    return {"states": [*states, state], "loop_start": trace.loop_start}


def valuation_json(valuation: Valuation) -> Json:
    return {name: value if isinstance(value, int | str) else value.number for name, value in valuation.items()}
