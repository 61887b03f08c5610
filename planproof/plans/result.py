"""The public result of verifying a plan: the data, with methods that call its reports."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

from bmc.result import SpecResult
from planproof.reports.json_data import Json, plan_json
from planproof.results.plan import PlanData
from translator.compile import CompiledTask
from translator.failure import Cause, Failure, Outcome, Scenario
from translator.task import Untranslatable
from translator.timing.detect import is_timed

__all__ = ["Cause", "Failure", "Outcome", "Scenario", "VerifyResult", "undecided", "unknown", "with_grid"]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class VerifyResult(PlanData):
    """The answer for one plan. It has no truth value, since `unknown` is neither: compare `verdict`, or use `valid`."""

    #: What `model` means in the task's words. It holds the compiler's working state, so a pickle leaves it out.
    _compiled: CompiledTask | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return VerifyResult, tuple(getattr(self, each.name) for each in fields(PlanData))

    def __str__(self) -> str:
        from planproof.reports.text.plan import result_text

        return result_text(self, "the plan")

    def _repr_html_(self) -> str:
        from planproof.reports.html.page import fragment

        return fragment(with_grid(self))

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

    def to_json(self) -> Json:
        """The fields of `planproof verify --json`, but for `schema`, `input` and `error`."""
        return plan_json(self)


def unknown(doubt: Exception, **known: Any) -> VerifyResult:
    """The result of a job that ended in Untranslatable, or else at a limit."""
    category = doubt.category if isinstance(doubt, Untranslatable) else "undecided"
    return VerifyResult("unknown", str(doubt), category, **known)


def with_grid(result: VerifyResult) -> VerifyResult:
    """The result with all that a page shows of it."""
    from planproof.plans.course import plan_course
    from planproof.plans.grid import plan_grid

    if (task := result.task) is None or task.flow is not None:
        return result
    checked = result._compiled.facts.task if result._compiled else task
    result = replace(result, course=plan_course(result, checked.problem.data))
    if is_timed(task) or checked.problem.ranges:
        return result
    return replace(result, grid=plan_grid(result, result._compiled))


def undecided(result: VerifyResult, answer: SpecResult, known: str = "") -> VerifyResult:
    """`result` with the checker's reason for giving no verdict, after what is `known` all the same."""
    return replace(result, reason=f"{known}{answer.reason}", category="undecided", interrupted=answer.interrupted)
