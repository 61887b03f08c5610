"""A verdict as a few plain sentences, for the LLM or the person who will write the next plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from planproof.reports.text.story import story_lines
from planproof.results.plan import PlanData
from translator.failure import Cause, Failure, Scenario
from translator.task import Task
from translator.values import show

_LISTED_AT_MOST = 12
_FAILURES_AT_MOST = 40


def feedback(result: PlanData) -> str:
    warnings = [f"Warning: {notice.message}" for notice in result.warnings if notice.kind in ("rule", "no-result")]
    return "\n".join([_verdict_words(result), *shortened(warnings, _LISTED_AT_MOST)])


def _verdict_words(result: PlanData) -> str:
    failure = result.failure
    if result.verdict == "valid":
        return f"The plan is valid{caveat(result)}."
    if result.verdict == "unknown":
        return f"The plan could not be verified: {sentence(result.reason or 'no reason was given')}"
    if failure is None:
        return f"The plan is invalid{caveat(result)}."
    if several := several_failures(result):
        listed = [f"- {failure_line(each)}" for each in several]
        return "\n".join([f"The plan is invalid, in {len(listed):,} ways:", *shortened(listed, _FAILURES_AT_MOST)])
    lines = [f"The plan is invalid{caveat(result)}. {headline(failure)}"]
    lines += [f"- {line}" for line in shortened(unmet_details(failure), _LISTED_AT_MOST)]
    if failure.kind == "rule" and failure.message:
        lines.append(circumstances(failure.message))
    if run := run_lines(failure, result.task, _LISTED_AT_MOST):
        lines += ["The plan must work in every run. It fails in this one:", *[f"- {line.strip()}" for line in run]]
    return "\n".join(lines)


def several_failures(result: PlanData) -> tuple[Failure, ...]:
    """All the failures, if there is more to tell than `result.failure`."""
    return result.failures if result.failures and len(result.failures) > 1 else ()


def failure_line(failure: Failure) -> str:
    details = "; ".join(unmet_details(failure))
    why = circumstances(failure.message) if failure.kind == "rule" and failure.message else ""
    return " ".join(filter(None, [later_headline(failure), details and sentence(details), why]))


def by_step(failures: Sequence[Failure]) -> Iterator[tuple[Failure, list[tuple[str, str]]]]:
    """The rules that one step breaks make one failure. With each comes what is unmet, and why, if that can be said."""
    for (kind, _), run in groupby(failures, lambda failure: (failure.kind, failure.step)):
        same = list(run)
        if kind == "rule":
            rows = [(rule, each.message or "") for each in same for rule in each.unmet]
            yield same[0]._replace(unmet=tuple(rule for rule, _ in rows)), rows
        else:
            yield from ((each, unmet_rows(each)) for each in same)


def unmet_rows(failure: Failure) -> list[tuple[str, str]]:
    return [(cause.condition, history(cause)) for cause in failure.causes] or [(each, "") for each in failure.unmet]


def later_headline(failure: Failure) -> str:
    """As `headline`, where other failures may have come before."""
    return "The goal is not met at the end. It needs:" if failure.kind == "goal" else headline(failure)


def run_lines(failure: Failure, task: Task | None, at_most: int) -> list[str]:
    """What sets the failing run apart. For a plan that branches, that is its whole story."""
    if (scenario := failure.scenario) is None:
        return []
    branches = task is not None and task.flow is not None
    rows = scenario_rows(Scenario(scenario.start) if branches else scenario, at_most)
    return [f"{label}: {text}" for label, text in rows] + (story_lines(failure) if branches else [])


def caveat(result: PlanData) -> str:
    """What follows a verdict that is only an LLM's opinion."""
    return " (not verified)" * any(notice.kind == "not-verified" for notice in result.warnings)


def unmet_details(failure: Failure) -> list[str]:
    return [f"{cause.condition}: {history(cause)}" for cause in failure.causes] or list(failure.unmet)


def headline(failure: Failure) -> str:
    """One sentence, which ends in a colon if `failure.unmet` should follow."""
    step = f"Step {failure.step}" + (f", {failure.action}," if failure.action else "")
    rules = "this rule" if len(failure.unmet) == 1 else "these rules"
    if failure.kind == "malformed":
        return f"{step} is malformed: {sentence(failure.message or 'it does not fit any action')}"
    if failure.kind == "endless":
        return "The plan may never end."
    if failure.kind == "deadlock":
        return "The plan can get stuck before its end:"
    if failure.kind == "goal":
        return "Every step can be done, but the goal is not met at the end." + " It needs:" * bool(failure.unmet)
    if failure.time is not None and (failure.step or failure.action):
        return _timed_headline(failure, step, rules)
    if failure.kind == "precondition":
        return f"{step if failure.step else 'A step'} cannot be done." + " It needs:" * bool(failure.unmet)
    if failure.step is None:
        return f"The plan ends with {rules} unfulfilled:"
    return f"{step if failure.step else 'The initial state'} breaks {rules}:"


def _timed_headline(failure: Failure, step: str, rules: str) -> str:
    when = failure.time if isinstance(failure.time, str) else f"time {show(failure.time)}"
    if failure.phase == "interference":
        return f"At {when}, two things interfere: {failure.message}."
    if failure.phase == "overlap":
        return f"{step} cannot start at {when}: {failure.message}."
    if failure.kind == "rule":
        verb = {"start": "starts", "end": "ends"}.get(failure.phase or "", "is done")
        what = f"when {step[0].lower()}{step[1:]} {verb}" if failure.step else f"with {failure.action}"
        return f"At {when}, {what}, the plan breaks {rules}:"
    verb = {"start": "start", "end": "end", "over all": "go on"}.get(failure.phase or "", "be done")
    needs = " While it runs, it needs:" if failure.phase == "over all" else " It needs:"
    return f"{step if failure.step else 'A timed literal'} cannot {verb} at {when}." + needs * bool(failure.unmet)


def circumstances(message: str) -> str:
    return f"At that point, {sentence(message)}"


def history(cause: Cause) -> str:
    if cause.on_data:
        change = None if cause.step is None else f"last changed by step {cause.step}, {cause.action}"
        found = cause.found and cause.found.replace(f"{cause.condition} is undefined", "it is undefined")
        return "; ".join(filter(None, [found, change])) or "it is false"
    story = "it never held" if cause.step is None else f"step {cause.step}, {cause.action}, made it false"
    if cause.condition.startswith("not ") and not any(word in cause.condition for word in (" or ", " and ")):
        since = "from the start" if cause.step is None else f"since step {cause.step}, {cause.action}"
        story = f"'{cause.condition.removeprefix('not ')}' has been true {since}"
    if cause.step == 0:  # something that happens at a set time, and is no step
        story = story.removeprefix("step 0, ").replace(f"{cause.action},", f"{cause.action}")
    return f"{cause.found}; {story}" if cause.found else story


def scenario_rows(scenario: Scenario, at_most: int) -> list[tuple[str, str]]:
    """A label and a text for each thing that sets the failing run apart."""
    start = scenario.start.items()
    starts = {
        "true at the start": [fact for fact, value in start if value is True],
        "false at the start": [fact for fact, value in start if value is False],
        "at the start": [
            f"{fact} is {value if isinstance(value, str) else show(value)}"
            for fact, value in start
            if not isinstance(value, bool)
        ],
    }
    rows = [(label, ", ".join(shortened(facts, at_most))) for label, facts in starts.items() if facts]
    if scenario.order is not None:
        rows.append(("steps done, in order", ", ".join(map(str, scenario.order)) or "none yet"))
    if len(scenario.outcomes) > at_most:
        rows.append(("earlier outcomes", f"{len(scenario.outcomes) - at_most:,} not shown"))
    return rows + [
        (f"outcome of step {step}, {action}", what) for step, action, _, what in scenario.outcomes[-at_most:]
    ]


def shortened(lines: Sequence[str], at_most: int) -> list[str]:
    return list(lines) if len(lines) <= at_most + 1 else [*lines[:at_most], f"and {len(lines) - at_most:,} more"]


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", '"')) else f"{text}."
