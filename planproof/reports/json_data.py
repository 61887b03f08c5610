"""The JSON output. A field appears in it only once it is named here, since the format is a promise."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bmc.result import BoundStats, Notice, StateLabels
from kripke.text.diagnostics import Diagnostic
from kripke.trace import Trace, Valuation
from planproof.results.plan import approximately

if TYPE_CHECKING:
    from planproof.results.check import CheckData, SpecData
    from planproof.results.explanation import ExplanationData
    from planproof.results.plan import PlanData
    from translator.failure import Failure

SCHEMA = 1

Json = dict[str, Any]


def envelope(name: str, warnings: Iterable[Notice] = (), error: Diagnostic | None = None) -> Json:
    """The fields that each input's object starts with."""
    fault = error and _fields(error, "file line column message category")
    return {"schema": SCHEMA, "input": name, "error": fault, "warnings": [notice_json(notice) for notice in warnings]}


def check_json(result: CheckData) -> Json:
    data = envelope(result.input, result.warnings)
    for spec in result.specs:
        data["warnings"] += [notice_json(notice) | {"spec": spec.number} for notice in spec.warnings]
    return data | {"verdict": result.verdict, "specs": [spec_json(spec) for spec in result.specs]}


def spec_json(spec: SpecData) -> Json:
    data = _fields(spec, "number name kind instance ordinal line text verdict bound proof confirmed_by reason warnings")
    data |= {"seconds": round(spec.seconds, 6)} | _fields(spec, "trace witness value")
    data["subformulas"] = spec.subformulas and labels_json(spec.subformulas)
    return data | {"defines": [valuation_json(values) for values in spec.defines], "bounds": _plain(spec.bounds)}


def labels_json(labels: StateLabels) -> Json:
    satisfying = [{"formula": text, "states": list(states)} for text, states in labels.satisfying.items()]
    return {
        "states": list(map(valuation_json, labels.states)),
        **_fields(labels, "initial fair"),
        "satisfying": satisfying,
    }


def plan_json(result: PlanData) -> Json:
    data: Json = {"warnings": warnings_json(result.warnings)} | _fields(
        result,
        "translator verdict reason category failure library_domain cost metric proof confirmed_by details bounds",
    )
    data["failure"] = result.failure and _failure_json(result.failure, result)
    if result.failures is not None:
        data["failures"] = [_failure_json(failure, result) for failure in result.failures]
    for notice, failure in zip(
        [each for each in data["warnings"] if each["kind"] == "rule"], result.warned, strict=True
    ):
        notice |= _fields(failure, "rule step")
    return data


def _failure_json(failure: Failure, result: PlanData) -> Json:
    data = _fields(failure, "kind step action attempt unmet causes rule message time phase other_step")
    data |= {"line": failure.where and failure.where.line, "scenario": _plain(failure.scenario)}
    if result.task is not None and result.task.flow is not None:
        data |= _fields(failure, "story loop_start")
    return data


def explanation_json(explanation: ExplanationData) -> Json:
    core = explanation.cores.get(explanation.bound)
    parts = [_part_key(part.kind, part.time) | _fields(part, "formula variables clauses") for part in explanation.parts]
    return {
        **envelope(explanation.input, explanation.warnings),
        "spec": _fields(explanation.spec, "kind name instance text"),
        **_fields(explanation, "verdict summary encoding bound result"),
        "parts": parts,
        **_fields(explanation, "definitions trace"),
        "core": core and {"parts": [_part_key(*key) for key in core.parts], "minimal": core.minimal},
        **_fields(explanation, "growth bounds proofs"),
    }


def notice_json(notice: Notice) -> Json:
    return _fields(notice, "kind message trace")


def warnings_json(warnings: Iterable[Notice]) -> list[Json]:
    """For plans, whose warnings have no trace."""
    return [_fields(notice, "kind message") for notice in warnings]


def trace_json(trace: Trace) -> Json:
    """Each state in full, with the inputs of the step that leaves it. A word is its number."""
    state, states = valuation_json(trace.initial), []
    for step, change in enumerate(trace.changes):
        states.append(state | valuation_json(trace.inputs[step]) if trace.inputs else dict(state))
        state.update(valuation_json(change))
    return {"states": [*states, state], "loop_start": trace.loop_start}


def valuation_json(valuation: Valuation) -> Json:
    return {name: value if isinstance(value, int | str) else value.number for name, value in valuation.items()}


def _part_key(kind: str, time: int) -> Json:
    return {"kind": kind, "time": time if kind == "trans" else None}


def _fields(record: object, names: str) -> Json:
    return {name: _plain(getattr(record, name)) for name in names.split()}


def _plain(value: Any) -> Any:
    match value:
        case Fraction():
            return approximately(value)
        case BoundStats():
            return value._asdict()
        case Trace():
            return trace_json(value)
        case Notice():
            return notice_json(value)
        case Mapping():
            return {key: _plain(part) for key, part in value.items()}
        case tuple() | list():
            return _plain(value._asdict()) if hasattr(value, "_asdict") else [_plain(part) for part in value]
    return value
