"""What is found beside the verdict: every failure of a plan, and the warnings that it breaks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bmc.options import Options
from bmc.result import Notice
from kripke.deadline import TimeLimitReached
from kripke.text.diagnostics import InternalError
from kripke.text.suggestions import nearest
from planproof.plans.result import VerifyResult
from planproof.plans.verdict import verify_task
from planproof.reports.text.decision import warning_text
from planproof.reports.text.feedback import failure_line, shortened
from translator.failure import Failure
from translator.task import Check, Rule, Task, Untranslatable
from translator.values import Undefined, Unknown

_LISTED_AT_MOST = 12
#: A letter or two apart. Tools of one family, such as `get_user` and `get_user_details`, are less alike.
_ALIKE = 0.9


def with_findings(result: VerifyResult, options: Options, all_failures: bool) -> VerifyResult:
    """The verdict stays the checker's. The simulator lists the rest, where the plan has one run."""
    task = result.task
    if all_failures:
        result = replace(result, failures=(result.failure,) if result.failure else ())
    if task is None or result.interrupted:
        return result
    result = _noted(result, [*_unanswered(task), *nearly_declared(task), *_presumed(task, result)])
    wants_more = all_failures and result.verdict == "invalid"
    if not (wants_more or _warning_names(task)):
        return result
    try:
        found = _simulated(task)
    except (Untranslatable, TimeLimitReached) as doubt:
        if wants_more:
            result = _noted(result, [Notice("first-failure-only", f"only the first failure is listed: {doubt}")])
        for finding in _warnings_in_any_run(task, options):
            result = _noted(result, [finding]) if isinstance(finding, Notice) else with_warnings(result, [finding])
        return result
    failures = tuple(failure for failure in found if not failure.warning)
    if result.valid and failures:
        raise InternalError(f"the plan is valid, but the simulator finds a failure: {failure_line(failures[0])}")
    if wants_more and failures:
        result = replace(result, failures=failures)
    return with_warnings(result, [failure for failure in found if failure.warning])


def _simulated(task: Task) -> list[Failure]:
    """Raises Untranslatable unless the plan has one run."""
    from translator.simulate.session import all_failures
    from translator.timing.detect import is_timed

    if task.problem.ranges:
        raise Untranslatable("a number starts in a range, so there is more than one run")
    if is_timed(task):
        from translator.timing.blame import Blame
        from translator.timing.plain import unfolded

        happenings = unfolded(task)
        return Blame(task, happenings).failures(all_failures(happenings.task))
    if task.flow is not None or any(step.after is not None for step in task.plan):
        raise Untranslatable("the plan branches or leaves its order open, so there is more than one run")
    return all_failures(task)


def with_warnings(result: VerifyResult, broken: Sequence[Failure]) -> VerifyResult:
    result = replace(result, warned=(*result.warned, *broken))
    return _noted(result, [Notice("rule", warning_text(failure)) for failure in broken])


def _noted(result: VerifyResult, notices: Iterable[Notice]) -> VerifyResult:
    return replace(result, warnings=(*result.warnings, *notices))


def _unanswered(task: Task) -> Iterator[Notice]:
    numbers = [
        str(number)
        for number, step in enumerate(task.plan, 1)
        if step.failed and step.result_text is None and isinstance(step.result, Undefined)
    ]
    if numbers:
        steps, each = ("steps", "each") if numbers[1:] else ("step", "it")
        listed = ", ".join(shortened(numbers, _LISTED_AT_MOST))
        yield Notice("no-result", f"the log holds no result for {steps} {listed}, so {each} is taken to have failed")


def _presumed(task: Task, result: VerifyResult) -> Iterator[Notice]:
    """`test` and then `commit` keeps "no commit before a test" only if the test passes."""
    if result.valid and any(
        isinstance(step.result, Unknown) and not step.failed and task.domain.knows_failure(step.action)
        for step in task.plan
    ):
        yield Notice(
            "unknown-result", "calls that have not run are taken to succeed; the guard judges a run in which one fails"
        )


def nearly_declared(task: Task) -> Iterator[Notice]:
    """Where any tool is allowed, a slip in a name, in the plan or in the policy, takes a call past all its rules."""
    if not task.domain.other_tools:
        return
    called = dict.fromkeys(step.action for step in task.plan if not step.fault)
    unused = [name for name in task.domain.actions if name not in called]
    for name in called:
        if name in task.domain.actions:
            continue
        # Clients put a server's name in front, as in `mcp__files__delete`.
        own = re.split(r"__|[./:]", name)[-1]
        if meant := own if own in task.domain.actions else nearest(name, unused, _ALIKE):
            yield Notice("undeclared-tool", f"{name!r} is not declared, so no rule on {meant!r} applies to it")


def _warning_names(task: Task) -> list[str]:
    rules: list[Rule | Check] = [*task.domain.rules, *task.problem.rules, *task.domain.checks, *task.problem.checks]
    return list(dict.fromkeys(rule.name for rule in rules if rule.warning))


def _warnings_in_any_run(task: Task, options: Options) -> Iterator[Failure | Notice]:
    """The checker is given each warning in turn, as the only rule."""
    for name in _warning_names(task):
        domain, problem = (
            replace(
                part,
                rules=tuple(rule._replace(warning=False) for rule in part.rules if rule.warning and rule.name == name),
                checks=tuple(one._replace(warning=False) for one in part.checks if one.warning and one.name == name),
            )
            for part in (task.domain, task.problem)
        )
        answer = verify_task(replace(task, domain=domain, problem=problem), replace(options, progress=None))  # type: ignore[arg-type]
        if answer.failure is not None and answer.failure.kind == "rule":
            yield answer.failure._replace(warning=True)
        elif answer.verdict == "unknown":
            yield Notice("undecided", f"it is not known whether the warning {name!r} is broken: {answer.reason}")
