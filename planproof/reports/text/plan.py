"""The verdict on a plan, as a person reads it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from planproof.reports.text.feedback import (
    by_step,
    caveat,
    circumstances,
    headline,
    later_headline,
    run_lines,
    scenario_rows,
    several_failures,
    shortened,
    unmet_rows,
)
from planproof.reports.text.style import PLAIN, Style, counted, indented
from planproof.reports.text.tables import aligned, stats_table
from planproof.results.plan import PlanData, approximately
from translator.failure import Failure
from translator.task import AllOf, Task
from translator.wording.phrasing import step_words

_LISTED_AT_MOST = 40
_STEPS_SHOWN_BEFORE = 5
#: Conditions that are longer than this are not worth lining up.
_LONGEST_ALIGNED = 60


def result_text(result: PlanData, name: str, style: Style = PLAIN, stats: bool = False) -> str:
    lines = []
    if result.verdict == "valid" and result.task is not None:
        lines += _valid_lines(result, result.task)
    if several := several_failures(result):
        lines += [line for failure, rows in by_step(several) for line in _brief_lines(failure, rows, style)]
    elif result.failure is not None:
        lines += _failure_lines(result.failure, result.task, style)
    if result.reason:
        lines += result.reason.split("\n")
    if result.task is not None:
        lines += _attempt_lines(result.task)
    if result.library_domain:
        lines.append(style.dim(f"The library domain '{result.library_domain}' supplied what the text leaves unsaid."))
    lines += [f"{style.doubtful('warning')}: {warning.message}" for warning in result.warnings]
    if stats and result.bounds:
        lines += stats_table(result.bounds, style).split("\n")
        lines += [f"proof: {result.proof}"] * bool(result.proof)
        lines += [f"confirmed by {result.confirmed_by}"] * bool(result.confirmed_by)
    title = f"{style.bold(name)}: {style.verdict(result.verdict)}{caveat(result)}"
    return "\n".join([title, *indented(lines)])


def tally_text(verdicts: Iterable[str], inputs: int, style: Style = PLAIN) -> str:
    """The last line for several inputs."""
    tally = Counter(verdicts)
    counts = [style.verdict(kind, f"{tally[kind]:,} {kind}") for kind in ("valid", "invalid", "unknown") if tally[kind]]
    if inputs > tally.total():
        counts.append(f"{inputs - tally.total():,} with no verdict")
    return f"{counted(inputs, 'plan')}: {', '.join(counts)}"


def _attempt_lines(task: Task) -> list[str]:
    failed = [str(number) for number, step in enumerate(task.plan, 1) if step.failed]
    if len(failed) > 1:
        listed = ", ".join(failed[:_LISTED_AT_MOST] + ["..."] * (len(failed) > _LISTED_AT_MOST))
        return [f"Steps {listed} failed: each is judged as an attempt, and changes nothing."]
    return [f"Step {number} failed: it is judged as an attempt, and changes nothing." for number in failed]


def _valid_lines(result: PlanData, task: Task) -> list[str]:
    checks = {check.name for check in (*task.domain.checks, *task.problem.checks) if not check.warning}
    temporal = [rule for rule in (*task.domain.rules, *task.problem.rules) if not rule.warning]
    steps, rules = len(task.plan), len(checks) + sum(rule.name not in checks for rule in temporal)
    few_steps = ("The plan has no steps", "The one step can be done", "Both steps can be done")
    done = few_steps[steps] if steps < 3 else f"All {steps:,} steps can be done"
    if task.flow is not None:
        done = "Every run ends, each of its steps can be done"
    kept = (
        ("", ", the rule is kept", ", both rules are kept")[rules] if rules < 3 else f", all {rules:,} rules are kept"
    )
    has_goal = task.problem.goal != AllOf()
    if task.flow is not None and not (has_goal or rules):
        done = done.replace(", ", ", and ")
    lines = [
        f"{done}{kept}, and the goal holds at the end." if has_goal else f"{done}{kept.replace(', ', ', and ', 1)}."
    ]
    if open_choices := _open_choices(result, task):
        lines.append(f"That is so for every {' and every '.join(open_choices)}.")
    if result.cost is not None:
        lines.append(f"The plan costs {result.cost:,.15g}.")
    if result.metric is not None and result.metric != result.cost:
        lines.append(f"Its metric is {approximately(result.metric):,.15g}.")
    if result.proof and result.confirmed_by is None:
        lines.append("The verdict was not confirmed independently: the simulator ran out of time or of work.")
    return lines


def _open_choices(result: PlanData, task: Task) -> list[str]:
    inputs = (
        {variable.sort.kind for variable in result.model.variables if variable.role == "input"} if result.model else ()
    )
    if task.flow is not None:
        return ["possible start"] * bool(task.problem.unknown)
    choices = {
        "possible start": bool(task.problem.unknown or task.problem.ranges),
        "outcome of its steps": "integer" in inputs,
        "order that the plan allows": "symbolic" in inputs,
    }
    return [words for words, is_open in choices.items() if is_open]


def _failure_lines(failure: Failure, task: Task | None, style: Style) -> list[str]:
    lines = [headline(failure), *_unmet_lines(unmet_rows(failure))]
    if failure.kind == "rule" and failure.message:
        lines.append(circumstances(failure.message))
    if task is not None and task.flow is not None:
        run = [style.bad(line) if line[0] == ">" else line for line in run_lines(failure, task, _LISTED_AT_MOST)]
        return [*lines, "", "The run that fails:", *indented(run)] if run else lines
    excerpt = _excerpt(task, failure, failure.step, style) if task is not None and failure.step else []
    if failure.scenario is None:
        return [*lines, "", *excerpt] if excerpt else lines
    # An excerpt with no gap already shows the order.
    scenario = failure.scenario._replace(order=None) if 0 < len(excerpt) <= _LISTED_AT_MOST else failure.scenario
    rows = [f"{label}: {text}" for label, text in scenario_rows(scenario, _LISTED_AT_MOST)]
    return [*lines, "", "The run that fails:", *indented(rows), *excerpt]


def _brief_lines(failure: Failure, rows: list[tuple[str, str]], style: Style) -> list[str]:
    place = style.dim(f"  (line {failure.where.line})") if failure.where else ""
    return [later_headline(failure) + place, *_unmet_lines(rows)]


def _unmet_lines(rows: list[tuple[str, str]]) -> list[str]:
    if rows and all(why and len(what) <= _LONGEST_ALIGNED for what, why in rows):
        lines = aligned([(what, f"<- {why}") for what, why in rows])
    else:
        lines = [f"{what}  <- {why}" if why else what for what, why in rows]
    return indented(shortened(lines, _LISTED_AT_MOST))


def _excerpt(task: Task, failure: Failure, failing: int, style: Style) -> list[str]:
    """The last few steps of the failing run, and any earlier ones that are to blame."""
    order = failure.scenario.order if failure.scenario else None
    done = [number for number in (range(1, failing) if order is None else order) if number != failing]
    when = [""] * len(task.plan)
    if failure.time is not None:
        from translator.timing.plain import step_times

        when = step_times(task)
    shown = {*done[-_STEPS_SHOWN_BEFORE if order is None else -_LISTED_AT_MOST :], failing}
    shown.update(cause.step for cause in failure.causes[:_STEPS_SHOWN_BEFORE] if cause.step)
    shown.update([failure.other_step] if failure.other_step else [])
    digits, lines = len(str(max(shown))), []
    gap = style.dim(f"  {'':>{digits}}  ...")
    # In a timed plan, a step that starts later may be to blame.
    for number in [*done, failing] if failure.time is None else range(1, max(shown) + 1):
        step = task.plan[number - 1]
        agent = f"{step.agent}: " if step.agent else ""
        text = f"{number:>{digits}}  {when[number - 1]}{agent}{step_words(task.domain, step)}"
        if number == failing:
            lines.append(style.bad(f"> {text}") + (style.dim(f"  (line {step.where.line})") if step.where else ""))
        elif number in shown:
            lines.append(f"  {text}")
        elif lines[-1:] != [gap]:
            lines.append(gap)
    return lines
