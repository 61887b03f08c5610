"""Tables, as aligned text."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

from planproof.reports.text.style import PLAIN, Style, width

if TYPE_CHECKING:
    from bmc.result import BoundStats


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """One line for each row. The columns numbered in `right` are flush right."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - width(cell))
        return gap + cell if column in right else cell + gap

    return ["  ".join(padded(*numbered) for numbered in enumerate(row)).rstrip() for row in rows]


def stats_table(bounds: Iterable[BoundStats], style: Style = PLAIN) -> str:
    """What each bound cost, with times in milliseconds."""
    counts = ("variables", "clauses", "decisions", "conflicts", "propagations", "restarts")
    rows: list[tuple[str, ...]] = [("k", "result", "decided by", *counts, "encode ms", "solve ms")]
    for stats in bounds:
        figures = [f"{getattr(stats, name):,}" for name in counts]
        times = [f"{1000 * seconds:,.1f}" for seconds in (stats.encode_seconds, stats.solve_seconds)]
        rows.append((str(stats.k), stats.result, stats.decided_by, *figures, *times))
    heading, *lines = aligned(rows, right={0, *range(3, len(rows[0]))})
    return "\n".join([style.dim(heading), *lines])
