"""The per-bound statistics of checked models as CSV."""

from __future__ import annotations

from collections.abc import Iterable

from bmc.result import BoundStats
from planproof.reports.text.tables import csv_text
from planproof.results.check import CheckData

_SPEC_COLUMNS = ("number", "name", "kind", "instance", "ordinal", "line", "text", "verdict", "bound")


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
