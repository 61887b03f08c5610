"""A run of a plan against time: when each step runs, and how its quantities change."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Stretch(NamedTuple):
    #: The step's. 0 for what happens at a set time.
    number: int
    title: str
    start: float
    end: float
    #: `done`, `blamed`, `failed`, `unreached`, or `fixed` for what is no step.
    status: str


class Quantity(NamedTuple):
    name: str
    #: Each value, with the time from which it holds.
    points: Sequence[tuple[float, float]]
    #: It has a part in the failure.
    unmet: bool


class Course(NamedTuple):
    #: What a time is: minutes of clock time, a number of PDDL's, or, with no stretches, a number of steps.
    unit: Literal["clock", "time", "steps"]
    stretches: Sequence[Stretch]
    hidden_stretches: int
    quantities: Sequence[Quantity]
    #: The time of the failure, if it has one, and that up to which the run went.
    failed_at: float | None
    reached: float
