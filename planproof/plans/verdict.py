"""From a task to its verdict: compile it, check the model, read the failure back, and have the simulator confirm it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from bmc.engines.only_run import walk_only_run
from bmc.options import Options
from bmc.result import Notice, SpecResult
from kripke.deadline import TimeLimitReached, time_limit
from kripke.text.diagnostics import InternalError
from kripke.text.limits import resting_collector
from planproof.plans.confirmation import confirm_invalid, confirm_valid
from planproof.plans.data import allowing_for_doubt, explained
from planproof.plans.quantitative import verdict_in_full
from planproof.plans.result import VerifyResult, undecided, unknown
from planproof.plans.start import some_start
from translator.compile import CompiledTask, compile_task
from translator.compile.compiler import FEW_VALUES, MANY_VALUES
from translator.compile.control.sequencers import SeriesSequencer, StageSequencer
from translator.simulate.states.state import Start
from translator.task import Task, Untranslatable

_DEFAULT = Options()
_LONG_PLAN = 500
#: Up to this many, searching every order is quick, and its model is the easier one to read.
_FEW_STEPS = 12


def verify_task(task: Task, options: Options = _DEFAULT) -> VerifyResult:
    """The model checker's verdict on a task. The engine and the horizon in `options` are overridden."""
    with resting_collector() if len(task.plan) >= _LONG_PLAN else nullcontext():
        return or_unknown(options, lambda: verdict_in_full(task, lambda plain: _verdict(plain, options)))


def or_unknown(options: Options, job: Callable[[], VerifyResult]) -> VerifyResult:
    """The job's result, or `unknown` if its input cannot be read with certainty or its time runs out."""
    try:
        with time_limit(options.timeout):
            return job()
    except (Untranslatable, TimeLimitReached) as doubt:
        return unknown(doubt)


def _verdict(task: Task, options: Options, most_values: int = FEW_VALUES) -> VerifyResult:
    known = VerifyResult("unknown", task=task, library_domain=task.library_domain)
    try:
        compiled = compile_task(task, most_values)
    except Untranslatable as doubt:
        return replace(known, reason=doubt.reason, category=doubt.category)
    known = replace(known, model=compiled.model, _compiled=compiled, warnings=_rule_warnings(task))
    try:
        result = allowing_for_doubt(known, compiled, lambda: _judged(known, compiled, options))
    except TimeLimitReached as late:  # The model can still go to another checker.
        return replace(known, reason=str(late), category="undecided")
    if result.category == "undecided" and compiled.data and compiled.data.overflows and most_values < MANY_VALUES:
        return result if result.interrupted else _verdict(task, options, MANY_VALUES)
    return result


def _judged(known: VerifyResult, compiled: CompiledTask, options: Options) -> VerifyResult:
    is_open = compiled.flow is None and not compiled.sequencer.in_order
    if is_open and options.simplify and compiled.data is None and len(compiled.steps) > _FEW_STEPS:
        from planproof.plans.fewer_orders import verdict_on_fewer_orders

        def check(each: CompiledTask) -> VerifyResult:
            return _checked(replace(known, model=each.model, _compiled=each), each, options)

        return verdict_on_fewer_orders(compiled, check)
    return _checked(known, compiled, options)


def _checked(result: VerifyResult, compiled: CompiledTask, options: Options) -> VerifyResult:
    if compiled.flow is not None:
        from planproof.plans.branching.verdict import branching_verdict

        return branching_verdict(result, compiled, compiled.flow, options)
    if (walked := _walked(compiled, options)) is not None:
        result = replace(result, bounds=walked.bounds)
        return _invalid(result, compiled, walked, options) if walked.trace else _valid(result, compiled, walked, {})
    from bmc.checker import Checker

    # The simulator settles a plan with one run, so the checker need not seek a second opinion of its own.
    options = replace(options, confirm=not compiled.one_run)
    for engine in _engines(compiled):
        checker = Checker(compiled.model, replace(options, engine=engine, bound=None, horizon=compiled.horizon))
        answer = checker.check(compiled.spec)
        gave_up = engine == "explicit" and answer.verdict == "unknown" and not answer.interrupted
        if not gave_up and all(notice.kind != "not-shortest" for notice in answer.warnings):
            break
    result = replace(result, bounds=answer.bounds)
    if answer.verdict == "false":
        return _invalid(result, compiled, answer, options)
    if answer.verdict != "true":
        return undecided(result, answer)
    start = some_start(result, compiled, checker)
    if isinstance(start, VerifyResult):
        return start
    return _valid(result, compiled, answer, start)


def _engines(compiled: CompiledTask) -> tuple[str, ...]:
    """Each is tried if the one before gives no proof and no shortest counterexample."""
    sequencer, facts = compiled.sequencer, compiled.facts
    # Bounded search tries each order in which amounts can add up, where the other engines visit each total once.
    if compiled.data and not sequencer.in_order:
        return "auto", "exhaustive"
    # Few states and long runs are the worst case for a solver.
    if isinstance(sequencer, SeriesSequencer) and sequencer.seldom_forks:
        is_uncertain = any(map(facts.is_unknown, facts.variables)) or any(
            step and step.forks for step in compiled.steps
        )
        return ("exhaustive",) if is_uncertain else ("explicit", "exhaustive")
    return ("exhaustive",)


def _walked(compiled: CompiledTask, options: Options) -> SpecResult | None:
    """The answer for a plan with one run, if a walk through its model gives it."""
    if not (options.simplify and compiled.one_run and isinstance(compiled.sequencer, StageSequencer)):
        return None
    try:
        answer = walk_only_run(compiled.model, compiled.spec, compiled.sequencer.stage, compiled.horizon)
    except TimeLimitReached:
        return None
    if answer is not None and options.progress is not None:
        for row in answer.bounds:
            options.progress(row)
    return answer


def _valid(result: VerifyResult, compiled: CompiledTask, answer: SpecResult, start: Start) -> VerifyResult:
    task = compiled.facts.task
    of_the_model = answer.confirmed_by and f"{answer.confirmed_by} on the compiled model"
    confirmed_by = ", and ".join(filter(None, [confirm_valid(task, start), of_the_model])) or None
    return replace(result, verdict="valid", proof=answer.proof, cost=compiled.cost, confirmed_by=confirmed_by)


def _rule_warnings(task: Task) -> tuple[Notice, ...]:
    if not (task.domain.rules or task.problem.rules):
        return ()
    from translator.vacuous_rules import vacuous_rules

    return tuple(Notice("vacuous", message) for message in vacuous_rules(task))


def _invalid(result: VerifyResult, compiled: CompiledTask, answer: SpecResult, options: Options) -> VerifyResult:
    from translator.compile.diagnosis import diagnose, outcomes_of, spec_against_earlier, start_of

    if answer.trace is None:
        raise InternalError("the plan's spec is false, but there is no counterexample")
    trace, failure = answer.trace, diagnose(compiled, answer.trace)
    # A rule that step n breaks in one run ties, in length, with a step n + 1 that another run cannot do.
    as_long = replace(options, engine="bmc", bound=trace.steps, progress=None)
    while spec := spec_against_earlier(compiled, failure):
        from bmc.checker import Checker

        answer = Checker(compiled.model, as_long).check(spec)
        if answer.trace is None:
            break
        trace, failure = answer.trace, diagnose(compiled, answer.trace)
    order = [index + 1 for index in compiled.sequencer.order(trace)]
    outcomes = [outcome.number for outcome in outcomes_of(compiled, trace)]
    simulated = confirm_invalid(compiled.facts.task, failure, start_of(compiled, trace), order, outcomes)
    failure, confirmed_by = explained(compiled, failure, simulated)
    result = replace(result, verdict="invalid", failure=failure, trace=trace, interrupted=answer.interrupted)
    return replace(result, confirmed_by=confirmed_by)
