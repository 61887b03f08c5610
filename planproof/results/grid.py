"""A run of a plan as a grid: a row for each step, and a column for each fact."""

from collections.abc import Sequence
from typing import NamedTuple


class Cell(NamedTuple):
    #: Empty for a boolean, which has the mark `on` or `off`.
    text: str
    #: Also `changed` by this step, `needed` by it, and `unmet`.
    marks: str


class Row(NamedTuple):
    number: str
    title: str
    #: `done`, `blamed`, `failed`, `unreached`, `met`, or `gap` for steps that are left out.
    status: str
    cells: Sequence[Cell] = ()
    #: The time of the state that the cells show.
    time: int | None = None


class Grid(NamedTuple):
    #: Each with whether it has a part in the failure.
    facts: list[tuple[str, bool]]
    hidden_facts: int
    rows: list[Row]
    #: A valid plan with several runs is shown by one of them.
    one_of_many: bool
