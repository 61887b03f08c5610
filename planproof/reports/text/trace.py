"""A trace for a person: as a table of what changes, or in NuSMV's own form."""

from __future__ import annotations

from collections.abc import Iterable

from kripke.trace import Trace, Valuation
from kripke.values import Value
from planproof.reports.text.style import PLAIN, Style, width
from planproof.reports.text.tables import aligned

_UNCHANGED = "."


def value_text(value: Value) -> str:
    """The value as SMV writes it."""
    return "TRUE" if value is True else "FALSE" if value is False else str(value)


def trace_table(trace: Trace, style: Style = PLAIN, columns: int = 100) -> str:
    """A row for each state and a column for each variable that changes; if that is too wide, a list of the changes."""
    changed = {name for change in trace.changes for name in change}
    moving = [name for name in trace.initial if name in changed]
    inputs = list(trace.inputs[0]) if trace.inputs else []
    # Rule out a hopeless grid by its heading, since building one costs states times variables.
    if (moving or inputs) and sum(len(name) + 2 for name in moving + inputs) < columns:
        grid = _grid(trace, moving, inputs, style)
        if max(map(width, grid)) <= columns:
            constant = {name: value for name, value in trace.initial.items() if name not in changed}
            return "\n".join(grid + _wrapped(style.dim("in every state: "), settings(constant), columns))
    return "\n".join(_change_list(trace, style, columns))


def nusmv_trace(
    trace: Trace, number: int = 1, description: str = "BMC Counterexample", kind: str = "Counterexample"
) -> str:
    """The text that NuSMV's `show_traces` prints. `number` counts the traces of a run."""
    lines = [f"Trace Description: {description}", f"Trace Type: {kind}"]
    held: Valuation = {}
    for position, change in enumerate((trace.initial, *trace.changes)):
        inputs = trace.inputs[position - 1] if position and trace.inputs else {}
        if inputs:
            lines.append(f"  -> Input: {number}.{position + 1} <-")
            lines += (f"    {setting}" for setting in settings(_differing(inputs, held)))
            held = inputs
        if position == trace.loop_start:
            lines.append("  -- Loop starts here")
        lines.append(f"  -> State: {number}.{position + 1} <-")
        lines += (f"    {setting}" for setting in settings(change))
    return "\n".join(lines)


def _grid(trace: Trace, moving: list[str], inputs: list[str], style: Style) -> list[str]:
    divider = ["|"] if inputs else []
    rows = [["state", *moving, *(["| input:"] if inputs else []), *inputs, ""]]
    for position, change in enumerate((trace.initial, *trace.changes)):
        cells = [value_text(change[name]) if name in change else style.dim(_UNCHANGED) for name in moving]
        leaving = [value_text(trace.inputs[position][name]) if position < trace.steps else "" for name in inputs]
        rows.append([str(position), *cells, *divider, *leaving, style.doubtful(_loop_note(trace, position))])
    heading, *lines = aligned(rows, right={0})
    return [style.bold(heading), *lines]


def _change_list(trace: Trace, style: Style, columns: int) -> list[str]:
    lines: list[str] = []
    held: Valuation = {}
    margin = len(f"state {trace.steps}: ")
    for position, change in enumerate((trace.initial, *trace.changes)):
        items = settings(change) or [style.dim("no change" if position else "no variables")]
        if note := _loop_note(trace, position):
            items[-1] += f"  {style.doubtful(note)}"
        lines += _wrapped(style.bold(f"state {position}:".ljust(margin)), items, columns)
        if position < len(trace.inputs):
            leaving = trace.inputs[position]
            lines += _wrapped(style.dim("input: ".rjust(margin)), settings(_differing(leaving, held)), columns)
            held = leaving
    return lines


def _loop_note(trace: Trace, position: int) -> str:
    if position == trace.loop_start:
        return "<- loop starts"
    return f"<- back at state {trace.loop_start}" if trace.loop_start is not None and position == trace.steps else ""


def _differing(values: Valuation, before: Valuation) -> Valuation:
    return {name: value for name, value in values.items() if before.get(name) != value}


def settings(values: Valuation) -> list[str]:
    return [f"{name} = {value_text(value)}" for name, value in values.items()]


def _wrapped(label: str, items: Iterable[str], columns: int) -> list[str]:
    """The label and then the items, on as many lines as they need. No items, no lines."""
    margin = width(label)
    lines: list[list[str]] = []
    used = columns
    for item in items:
        if used + width(item) + 1 > columns:
            lines.append([])
            used = margin
        lines[-1].append(item)
        used += width(item) + 2
    text = f",\n{' ' * margin}".join(", ".join(line) for line in lines)
    return (label + text).split("\n") if lines else []
