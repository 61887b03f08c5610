"""The answer for a plan: the verdict, the first failure and why it happened."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from fractions import Fraction

    from bmc.result import BoundStats, Notice
    from kripke.model import Model
    from kripke.trace import Trace
    from planproof.results.course import Course
    from planproof.results.grid import Grid
    from translator.failure import Failure
    from translator.task import Task


@dataclass(frozen=True, slots=True)
class PlanData:
    verdict: Literal["valid", "invalid", "unknown"]
    #: Why the verdict is `unknown`.
    reason: str | None = None
    #: A stable word for `reason`. Offline: unread, unsupported, no-initial-state or undecided.
    #: The LLM translators add those of `translator.llm.faults.TAXONOMY`.
    category: str | None = None
    #: The first failure of an invalid plan. None if the translator gives no way to place it.
    failure: Failure | None = None
    warnings: tuple[Notice, ...] = ()
    translator: str = "offline"
    #: The library domain that supplied what the text left unsaid.
    library_domain: str | None = None
    #: The sum of a valid plan's action costs, if its domain has any.
    cost: float | None = None
    #: The argument behind `valid`.
    proof: str | None = None
    bounds: tuple[BoundStats, ...] = field(default=(), repr=False)
    #: What the input was read as.
    task: Task | None = field(default=None, repr=False, compare=False)
    #: The model that was checked, with the property among its specs.
    model: Model | None = field(default=None, repr=False, compare=False)
    #: The counterexample, already replayed on `model`.
    trace: Trace | None = field(default=None, repr=False, compare=False)
    #: What an LLM translator has to add, as JSON values.
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    #: Ctrl-C stopped the check.
    interrupted: bool = field(default=False, repr=False)
    #: The independent check that the verdict passed. None if it rests on the checker alone, or is `unknown`.
    confirmed_by: str | None = None
    #: One run, step by step. It is filled in only for a page, since it takes time.
    grid: Grid | None = field(default=None, repr=False, compare=False)
    #: The exact value of a valid plan's `:metric`.
    metric: int | Fraction | None = None
    #: As `grid`: the steps and the quantities against time.
    course: Course | None = field(default=None, repr=False, compare=False)
    #: Every failure, each rule once for a step. None unless they were asked for.
    failures: tuple[Failure, ...] | None = field(default=None, repr=False)
    #: Each breach of a rule that is only a warning. `warnings` has them in words.
    warned: tuple[Failure, ...] = field(default=(), repr=False)

    @property
    def valid(self) -> bool:
        """Whether the verdict is `valid`."""
        return self.verdict == "valid"

    def __bool__(self) -> bool:
        raise TypeError("a VerifyResult has three verdicts; test result.valid or compare result.verdict")


def approximately(number: int | Fraction) -> int | float:
    """As JSON holds it."""
    return round(number) if number.denominator == 1 or not -(2**53) < number < 2**53 else float(number)
