"""What data adds to a verdict: the values behind a failure, and doubt where a value is not known.

The model allows for every value that is not known, so `valid` holds for them all. It may allow for more than can be, so
a counterexample counts only once the simulator has played it without needing any such value.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bmc.result import Notice
from kripke.deadline import TimeLimitReached
from ltl.formula import atoms
from planproof.plans.confirmation import Confirmed, Disagreement
from planproof.plans.result import VerifyResult
from translator.compile import CompiledTask
from translator.data_use import has_data
from translator.failure import EFFECTS_DEFINED, Depends, Failure
from translator.values import Unknown
from translator.wording.phrasing import step_words


def explained(compiled: CompiledTask, failure: Failure, confirmed: Confirmed | None) -> tuple[Failure, str]:
    """The failure, with the values that the simulator found and the model does not hold, and what confirms it."""
    if confirmed is None:
        if compiled.data is not None and compiled.data.doubt(failure):
            raise TimeLimitReached
        return failure, "replay on the compiled model"
    if compiled.data is not None and (told := confirmed.failure) and failure.kind in ("precondition", "goal", "rule"):
        # Where no data is read, the model can also tell since when each condition has stood as it does.
        task = compiled.facts.task
        named = [rule for rule in (*task.domain.rules, *task.problem.rules) if rule.name == failure.rule]
        is_plain = failure.unmet == told.unmet and named and not failure.causes
        if not is_plain or any(has_data(atom) for rule in named for atom in atoms(rule.formula)):
            failure = failure._replace(unmet=told.unmet, causes=told.causes, rule=told.rule, message=told.message)
    return failure, confirmed.words


def allowing_for_doubt(known: VerifyResult, compiled: CompiledTask, judge: Callable[[], VerifyResult]) -> VerifyResult:
    """`known` is the result before the check, which `judge` makes."""
    data = compiled.data
    try:
        result = judge()
    except Depends as depends:
        return _unsettled(known, compiled, depends.doubt, depends.what)
    except Disagreement as error:
        claimed, found = error.claimed, error.found
        if data is None or claimed is None or (doubt := data.doubt(claimed)) is None:
            if functions := compiled.facts.task.domain.functions:
                names = ", ".join(functions)
                reason = f"two evaluations of the plan disagree, so one of your functions ({names}) may not be pure"
                return replace(known, reason=reason, category="undecided")
            raise
        if found is not None and claimed.scenario is None:
            return replace(known, verdict="invalid", failure=found, confirmed_by="simulation")
        return _unsettled(known, compiled, doubt, _question(claimed))
    if result.valid and data is not None and data.has_free_atoms:
        message = "results that are not known yet are taken to have the fields and the types that the domain reads"
        return replace(result, warnings=(*result.warnings, Notice("unknown-result", message)))
    return result


def _unsettled(known: VerifyResult, compiled: CompiledTask, doubt: Unknown, what: str) -> VerifyResult:
    task = compiled.facts.task
    depends = Depends(doubt, what, step_words(task.domain, task.plan[doubt.origin - 1]) if doubt.origin else None)
    return replace(known, reason=depends.reason, category=depends.category)


def _question(failure: Failure) -> str:
    needs = " and ".join(f"'{words}'" for words in failure.unmet[:3])
    step = f"step {failure.step}, {failure.action}," if failure.step else "the plan"
    if failure.kind == "rule":
        return f"whether {step} keeps the rule {needs}"
    if failure.kind == "goal":
        return f"whether the goal {needs} is met"
    if failure.kind == "deadlock":
        return f"whether the plan gets stuck, as {needs},"
    if failure.unmet == (EFFECTS_DEFINED,):
        return f"the effect of {step}"
    return f"whether {step} has what it needs, {needs}," if failure.kind == "precondition" else "how the run goes on"
