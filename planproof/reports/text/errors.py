"""A diagnostic as a person reads it: the place, the cause, and the source line with a caret."""

from __future__ import annotations

from kripke.text.diagnostics import Diagnostic
from planproof.reports.text.style import PLAIN, Style, for_terminal, width

#: Characters kept on each side of the caret when a line is long.
_CONTEXT = 60


def error_text(diagnostic: Diagnostic, style: Style = PLAIN) -> str:
    heading = f"{style.bold(diagnostic.place or 'planproof')}: {style.bad('error')}: {diagnostic.message}"
    if diagnostic.source_line is None or diagnostic.line is None:
        return heading
    before, after = _around(diagnostic.source_line, diagnostic.column or 1)
    number = f"  {diagnostic.line} | "
    lines = [heading, style.dim(number) + before + after]
    if diagnostic.column:
        lines.append(style.dim("| ".rjust(len(number))) + " " * width(before) + style.bad("^"))
    return "\n".join(lines)


def _around(line: str, column: int) -> tuple[str, str]:
    """What stands before the column, and from it on, as the terminal will show them."""
    before, after = line[: column - 1], line[column - 1 :].rstrip()
    if len(before) + len(after) > 2 * _CONTEXT:
        before = before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:]
        after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "..."
    return for_terminal(before.replace("\t", "    ")), for_terminal(after.replace("\t", "    "))
