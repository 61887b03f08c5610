"""The per-bound statistics of checked models as CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence

from bmc.result import BoundStats
from planproof.results.check import CheckData

_SPEC_COLUMNS = ("number", "name", "kind", "instance", "ordinal", "line", "text", "verdict", "bound")
#: A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")


def check_csv(results: Iterable[CheckData]) -> str:
    """A row for each bound of each spec. A spec that took no search has one row, with the statistics empty."""
    nothing = [(None,) * len(BoundStats._fields)]
    rows = (
        (result.input, *(getattr(spec, column) for column in _SPEC_COLUMNS), *stats)
        for result in results
        for spec in result.specs
        for stats in spec.bounds or nothing
    )
    return csv_text(("input", *_SPEC_COLUMNS, *BoundStats._fields), rows)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(header)
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return output.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
