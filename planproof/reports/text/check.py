"""The answers for a model, as a person reads them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bmc.result import Notice
from kripke.trace import Trace, Valuation
from planproof.reports.text.style import PLAIN, Style, spec_title, trace_shape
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


_DEFAULT = TextOptions()


def result_text(result: CheckData, layout: TextOptions = _DEFAULT) -> str:
    return "\n".join([*(spec_text(spec, layout) for spec in result.specs), closing_text(result, layout)])


def spec_text(spec: SpecData, layout: TextOptions = _DEFAULT) -> str:
    lines = _nusmv_lines(spec) if layout.traces == "nusmv" else _own_lines(spec, layout)
    lines += [_indented(_notice_text(notice, layout)) for notice in spec.warnings]
    if layout.stats and spec.bounds:
        lines.append(_indented(stats_table(spec.bounds, layout.style)))
    return "\n".join(lines)


def closing_text(result: CheckData, layout: TextOptions = _DEFAULT) -> str:
    """The model's warnings, and a count of the verdicts."""
    tally = Counter(spec.verdict for spec in result.specs)
    counts = [
        layout.style.verdict(verdict, f"{tally[verdict]:,} {verdict}")
        for verdict in ("true", "false", "unknown", "unsupported")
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
    if spec.trace is None:
        return spec.reason
    what = f"counterexample of {trace_shape(spec.trace)}" if spec.trace.steps else "it fails in this initial state"
    return f"{what} ({confirmation})"


def _nusmv_lines(spec: SpecData) -> list[str]:
    subject = "invariant" if spec.kind == "invar" else "specification"
    instance = f" IN {spec.instance}" if spec.instance else " "
    lines = [f"-- {subject} {' '.join(spec.text.split())}{instance} is {spec.verdict}"]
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
