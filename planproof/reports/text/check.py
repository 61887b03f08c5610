"""The answers for a model, as a person reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bmc.result import Notice
from kripke.trace import Trace, Valuation
from planproof.reports.text.style import PLAIN, Style, counted, spec_title, trace_shape
from planproof.reports.text.subformulas import labels_table
from planproof.reports.text.tables import stats_table
from planproof.reports.text.trace import nusmv_trace, trace_table
from planproof.results.check import CheckData, SpecData
from smvparse.syntax.identifiers import SPEC_KEYWORDS

#: `nusmv` prints NuSMV's verdict lines as well as its traces.
TRACE_FORMS = ("table", "nusmv", "none")

_INDENT = "    "


class TextOptions(NamedTuple):
    style: Style = PLAIN
    columns: int = 100
    traces: str = "table"
    stats: bool = False
    #: Shows the states that satisfy each subformula, or says why it cannot. None shows them if they are there.
    subformulas: bool | None = None


_DEFAULT = TextOptions()


def result_text(result: CheckData, layout: TextOptions = _DEFAULT) -> str:
    return "\n".join([*(spec_text(spec, layout) for spec in result.specs), closing_text(result, layout)])


def spec_text(spec: SpecData, layout: TextOptions = _DEFAULT) -> str:
    lines = _nusmv_lines(spec) if layout.traces == "nusmv" else _own_lines(spec, layout)
    lines += [_indented(_notice_text(notice, layout)) for notice in spec.warnings]
    if spec.subformulas is not None and layout.subformulas is not False:
        lines.append(_indented(labels_table(spec.subformulas, layout.style, layout.columns - len(_INDENT))))
    elif layout.subformulas and spec.kind == "ctl" and spec.verdict in ("true", "false"):
        lines.append(_indented("the states or the subformulas are too many to list"))
    if layout.stats and spec.bounds:
        lines.append(_indented(stats_table(spec.bounds, layout.style)))
    return "\n".join(lines)


def closing_text(result: CheckData, layout: TextOptions = _DEFAULT) -> str:
    """The model's warnings, and a count of the verdicts."""
    tally = Counter(spec.verdict for spec in result.specs)
    counts = [
        layout.style.verdict(verdict, f"{tally[verdict]:,} {verdict}")
        for verdict in ("true", "false", "computed", "unknown", "unsupported")
        if tally[verdict]
    ]
    summary = f"{layout.style.bold(result.input)}: {', '.join(counts) or 'no specs'}"
    warnings = [_notice_text(notice, layout) for notice in result.warnings]
    return "\n".join([*warnings, summary + " (interrupted)" * result.interrupted])


def _own_lines(spec: SpecData, layout: TextOptions) -> list[str]:
    style = layout.style
    text = spec_title(spec.text)
    places = [f"in {spec.instance}"] * bool(spec.instance) + [f"line {spec.line}"] * bool(spec.line)
    place = style.dim(f"  ({', '.join(places)})") if places else ""
    name = f"{spec.name} := " if spec.name else ""
    lines = [f"[{spec.number}] {style.verdict(spec.verdict)}: {SPEC_KEYWORDS[spec.kind]} {name}{text}{place}"]
    if explanation := _explanation(spec):
        lines.append(_indented(explanation))
    if (trace := spec.trace or spec.witness) is not None and layout.traces == "table":
        lines.append(_indented(_table(_with_defines(trace, spec.defines), layout)))
    return lines


def _explanation(spec: SpecData) -> str | None:
    confirmation = f"confirmed by {spec.confirmed_by}" if spec.confirmed_by else "not confirmed independently"
    if spec.verdict == "true":
        witness = "" if spec.witness is None else f"\nwitness of {trace_shape(spec.witness)}"
        return f"proof: {spec.proof}\n{confirmation}{witness}"
    if spec.verdict == "computed":
        answer = f"{delay_text(spec)}, by {spec.proof}\n{confirmation}"
        if spec.witness is None or not isinstance(spec.value, int):
            return answer
        return f"{answer}\nwitness, with that delay from state {spec.witness.steps - spec.value} to its end"
    if spec.trace is None:
        return spec.reason
    what = f"counterexample of {trace_shape(spec.trace)}" if spec.trace.steps else "it fails in this initial state"
    return f"{what} ({confirmation})"


def delay_text(spec: SpecData) -> str:
    return counted(spec.value, "step") if isinstance(spec.value, int) else str(spec.value)


def _nusmv_lines(spec: SpecData) -> list[str]:
    subject = {"invar": "invariant", "compute": "the result of"}.get(spec.kind, "specification")
    answer = spec.verdict if spec.value is None else spec.value
    instance = f" IN {spec.instance}" if spec.instance else " "
    lines = [f"-- {subject} {' '.join(spec.text.split())}{instance} is {answer}"]
    if spec.trace is not None:
        lines += [
            "-- as demonstrated by the following execution sequence",
            nusmv_trace(_with_defines(spec.trace, spec.defines), spec.number + 1),
        ]
    elif spec.reason:
        lines.append(f"-- {spec.reason}")
    return lines


def _with_defines(trace: Trace, defines: Sequence[Valuation]) -> Trace:
    if not defines:
        return trace
    shown = Trace.from_states(defines)
    changes = tuple({**ours, **theirs} for ours, theirs in zip(trace.changes, shown.changes, strict=True))
    return Trace({**trace.initial, **shown.initial}, changes, trace.inputs, trace.loop_start)


def _notice_text(notice: Notice, layout: TextOptions) -> str:
    text = f"{layout.style.doubtful('warning')}: {notice.message}"
    if notice.trace is None or layout.traces == "none":
        return text
    return f"{text}\n{_indented(_table(notice.trace, layout))}"


def _table(trace: Trace, layout: TextOptions) -> str:
    return trace_table(trace, layout.style, layout.columns - len(_INDENT))


def _indented(text: str) -> str:
    return _INDENT + text.replace("\n", "\n" + _INDENT)
