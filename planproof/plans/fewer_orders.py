"""The verdict on a plan whose order is open, from one order for each set of orders that must end alike."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from bmc.checker import Checker
from bmc.options import Options
from bmc.result import Notice
from kripke.deadline import TimeLimitReached, time_limit
from kripke.text.diagnostics import InternalError
from ltl.formula import Next, WeakYesterday, Yesterday, atoms, subformulas
from planproof.plans.result import VerifyResult
from translator.compile import CompiledTask, compile_task
from translator.compile.control.reduction import Reduction
from translator.compile.rules.idling import idling_model
from translator.patterns import RuleFormula
from translator.task import Did

Check = Callable[[CompiledTask], VerifyResult]

#: With more of the steps than this contending in one block, a second model does not repay its making.
_LARGEST_SHARE = 3 / 4
#: The least time that the search of every order gets, to find the earliest failure.
_SECONDS_FOR_EARLIEST = 2.0
_SECONDS_FOR_A_RULE = 2.0
_NOT_EARLIEST = Notice("not-shortest", "another order of the steps may fail sooner")


def verdict_on_fewer_orders(whole: CompiledTask, check: Check) -> VerifyResult:
    """`whole` has every order."""
    started, task = monotonic(), whole.facts.task
    reduction = Reduction(whole, ignores_idle_steps)
    series = reduction.series()
    if max(sum(step not in series.eager for step in block) for block in series.blocks) > _LARGEST_SHARE * len(
        task.plan
    ):
        return check(whole)
    result = check(compile_task(task, series=series))
    if result.valid:
        return replace(result, proof=f"partial-order reduction, and {result.proof}")
    # No run fails before the end if none of these does.
    if result.failure is None or not result.failure.step or result.interrupted:
        return result
    step = result.failure.step - 1
    attempts: list[tuple[Callable[[], CompiledTask], float | None]] = [
        (lambda: whole, max(_SECONDS_FOR_EARLIEST, monotonic() - started)),
        # This run has only the steps that the failing one depends on.
        (lambda: compile_task(task, series=reduction.series([step])), None),
    ]
    for model, seconds in attempts:
        with suppress(TimeLimitReached), time_limit(seconds):
            shorter = check(model())
            if shorter.valid:
                raise InternalError("the plan fails in a reduced model, and not in one that has the same runs")
            if shorter._compiled is whole and shorter.failure:
                return shorter
            result = shorter if shorter.failure else replace(result, interrupted=shorter.interrupted)
            if result.interrupted:
                break
    return replace(result, warnings=(*result.warnings, _NOT_EARLIEST))


def ignores_idle_steps(formula: RuleFormula) -> bool:
    """False if that is not proved."""
    counts = any(isinstance(node, Next | Yesterday | WeakYesterday) for node in subformulas(formula))
    # A formula on facts alone, with no next or previous, cannot tell a state from its repetition (Lamport, 1983).
    if not counts and not any(isinstance(atom, Did) for atom in atoms(formula)):
        return True
    model = idling_model(formula)
    answer = Checker(model, Options(engine="ic3", timeout=_SECONDS_FOR_A_RULE)).check(model.specs[0])
    if answer.interrupted:
        raise KeyboardInterrupt
    return answer.verdict == "true"
