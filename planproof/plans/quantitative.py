"""What time and quantities add to a verdict: happenings, unknown starting numbers, and the metric."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from bmc.result import Notice
from planproof.plans.result import VerifyResult
from planproof.results.plan import approximately
from translator.compile import CompiledTask
from translator.expressions import Expression, Lookup
from translator.failure import Scenario
from translator.simulate.states.evaluation import evaluate
from translator.task import Task
from translator.timing.detect import is_timed
from translator.timing.quantities import TOTAL_COST
from translator.values import Answer, Undefined
from translator.wording.expressions import entry_words


def verdict_in_full(task: Task, check: Callable[[Task], VerifyResult]) -> VerifyResult:
    """`check` gives the verdict on a task that has neither times nor ranges."""
    if is_timed(task):
        from translator.timing.blame import Blame
        from translator.timing.plain import unfolded

        happenings = unfolded(task)
        result = _for_every_start(happenings.task, check)
        result = replace(result, failure=result.failure and Blame(task, happenings).failure(result.failure))
    else:
        result = _for_every_start(task, check)
    if result.valid and result._compiled is not None and not task.problem.ranges:
        result = _measured(result, task, result._compiled)
    remarks = [Notice("input", message) for message in (*task.domain.warnings, *task.problem.warnings)]
    return replace(result, task=task, warnings=(*remarks, *result.warnings))


def _for_every_start(task: Task, check: Callable[[Task], VerifyResult]) -> VerifyResult:
    problem = task.problem
    if not problem.ranges:
        return check(task)
    from translator.timing.ranges import deciding_starts

    starts, doubt = deciding_starts(task)
    warnings = None
    for start in starts:
        result = check(replace(task, problem=replace(problem, data={**problem.data, **start}, ranges={})))
        if (failure := result.failure) is not None and failure.kind != "malformed":
            scenario = failure.scenario or Scenario({})
            named = {entry_words(task.domain, *key): value for key, value in start.items()}
            return replace(
                result, failure=failure._replace(scenario=scenario._replace(start={**named, **scenario.start}))
            )
        if not result.valid:
            return result
        # A branch that one start never takes may be taken from another.
        warnings = tuple([each for each in result.warnings if warnings is None or each in warnings])
    result = replace(result, warnings=warnings or ())
    names = ", ".join([entry_words(task.domain, *key) for key in problem.ranges])
    if doubt:
        reason = (
            f"the plan works for {len(starts)} starting values of {names}, but the others cannot be decided: {doubt}"
        )
        return VerifyResult("unknown", reason, "undecided", warnings=result.warnings)
    cases = f"{len(starts)} starting values, which stand" if len(starts) > 1 else "one starting value, which stands"
    return replace(result, proof=f"{result.proof}, for {cases} for all those of {names}")


def _measured(result: VerifyResult, task: Task, compiled: CompiledTask) -> VerifyResult:
    """Neither is given if it may differ from run to run."""
    problem, metric = task.problem, task.problem.metric

    def final(expression: Expression) -> Answer:
        return compiled.data.final(expression) if compiled.data else evaluate(expression, {}, task.domain)

    if not compiled.one_run and (task.domain.data or problem.preferences or result.cost is None):
        return result
    if not task.domain.case_sensitive and (before := problem.data.get((TOTAL_COST, ()))) is not None:
        after = final(Lookup(TOTAL_COST))
        if isinstance(after, int | Fraction) and isinstance(before, int | Fraction) and after != before:
            result = replace(result, cost=approximately(after - before))
    if metric is None:
        return result
    from translator.timing.metric import final_metric

    value = final(final_metric(metric, task, compiled.facts.task, result.cost))
    if isinstance(value, int | Fraction):
        return replace(result, metric=value)
    why = value.why if isinstance(value, Undefined) else "it reads a function that has none"
    return replace(result, warnings=(*result.warnings, Notice("metric", f"the metric has no value: {why}")))
