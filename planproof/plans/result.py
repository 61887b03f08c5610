"""What verifying a plan reports: the verdict, the first failure and why it happened."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from translator.failure import Cause, Failure, Outcome, Scenario

if TYPE_CHECKING:
    from bmc.result import BoundStats, Notice
    from kripke.model import Model
    from kripke.trace import Trace
    from translator.task import Task

__all__ = ["Cause", "Failure", "Outcome", "PlanVerdict", "Scenario", "VerifyResult"]

PlanVerdict = Literal["valid", "invalid", "unknown"]


@dataclass(frozen=True, slots=True)
class VerifyResult:
    """The answer for one plan. It has no truth value, since `unknown` is neither: compare `verdict`, or use `valid`."""

    verdict: PlanVerdict
    #: Why the verdict is `unknown`.
    reason: str | None = None
    #: A stable word for `reason`, such as unread, contradictory-start or timeout.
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

    @property
    def valid(self) -> bool:
        """Whether the verdict is `valid`."""
        return self.verdict == "valid"

    def __bool__(self) -> bool:
        raise TypeError("a VerifyResult has three verdicts; test result.valid or compare result.verdict")

    def _repr_html_(self) -> str:
        from planproof.reports.html.notebook import fragment

        return fragment(self)

    def feedback(self) -> str:
        """A few plain sentences to hand back to whoever wrote the plan."""
        from planproof.reports.text.feedback import feedback

        return feedback(self)

    def to_smv(self) -> str:
        """The model that was checked, as SMV text."""
        if self.model is None:
            raise ValueError("this result has no model")
        from smvparse.write.printer import print_model

        return print_model(self.model)

    def to_json(self) -> dict[str, Any]:
        """The fields of `planproof verify --json`, but for `schema`, `input` and `error`."""
        return {
            "warnings": [{"kind": warning.kind, "message": warning.message} for warning in self.warnings],
            "translator": self.translator,
            "verdict": self.verdict,
            "reason": self.reason,
            "category": self.category,
            "failure": None if self.failure is None else _failure_json(self.failure),
            "library_domain": self.library_domain,
            "cost": self.cost,
            "proof": self.proof,
            "confirmed_by": self.confirmed_by,
            "details": dict(self.details),
            "bounds": [bound._asdict() for bound in self.bounds],
        }


def _failure_json(failure: Failure) -> dict[str, Any]:
    scenario = failure.scenario
    return {
        "kind": failure.kind,
        "step": failure.step,
        "action": failure.action,
        "unmet": list(failure.unmet),
        "causes": [cause._asdict() for cause in failure.causes],
        "rule": failure.rule,
        "message": failure.message,
        "line": None if failure.where is None else failure.where.line,
        "scenario": scenario
        and {
            "start": dict(scenario.start),
            "outcomes": [outcome._asdict() for outcome in scenario.outcomes],
            "order": None if scenario.order is None else list(scenario.order),
        },
    }
