"""Reading a plan's course in time off a run: its steps as stretches, and the quantities that matter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Literal

from planproof.results.course import Course, Quantity, Stretch
from planproof.results.plan import PlanData
from translator.expressions import Constant, Lookup
from translator.failure import Failure
from translator.objects import Objects
from translator.simulate.session import Session
from translator.task import Fact, Number, Set, Task, Untranslatable
from translator.timing.blame import mentions
from translator.timing.clock_time import time_words
from translator.timing.detect import in_clock_time, is_timed
from translator.timing.plain import unfolded
from translator.timing.rewriting.events import Happenings
from translator.timing.rewriting.interference import Footprints, Key
from translator.values import Value
from translator.wording.expressions import entry_words
from translator.wording.phrasing import effect_words

_MOST_STRETCHES, _MOST_QUANTITIES = 60, 6
#: Larger numbers are not drawn.
_LARGEST = 10**300


def plan_course(result: PlanData, start: Mapping[tuple[str, tuple[Value, ...]], Value]) -> Course | None:
    """None unless the plan is timed, or is one for a PDDL domain with numbers. `start` holds its first numbers."""
    task, failure = result.task, result.failure
    if task is None or result.verdict == "unknown":
        return None
    timed = is_timed(task)
    if not timed and (task.domain.case_sensitive or not task.domain.data):
        return None
    plan = task.plan if timed else tuple([step._replace(start=None) for step in task.plan])
    try:
        run = unfolded(replace(task, plan=plan, problem=replace(task.problem, data=start)))
    except Untranslatable:
        return None
    times = [moment.time for moment in run.moments]
    failed_at = failure and (failure.time if timed else failure.step)
    if isinstance(failed_at, str):
        failed_at = next(time for time in times if time_words(time) == failed_at)
    reached = max(times, default=0) if failed_at is None else failed_at
    failures = result.failures or ([failure] if failure else [])
    stretches = _stretches(task, run, failures, reached) if timed else []
    shown = _nearest(stretches, reached if failure else 0)
    quantities = _quantities(task, run, failure, reached)
    if not shown and not quantities:
        return None
    marked = None if failed_at is None else float(failed_at)
    unit: Literal["clock", "time", "steps"] = "clock" if in_clock_time(task) else "time" if timed else "steps"
    return Course(unit, shown, len(stretches) - len(shown), quantities, marked, float(reached))


def _stretches(task: Task, run: Happenings, failures: Sequence[Failure], reached: Number) -> list[Stretch]:
    """The steps, and then what happens at set times. A fact that is added and later deleted is one stretch."""
    events = [event for moment in run.moments if moment.role == "happening" for event in moment.events]
    failed = {step for each in failures for step in (each.step, each.other_step)}
    causes = [cause for each in failures for cause in each.causes]
    steps: dict[int, Stretch] = {}
    fixed: list[Stretch] = []
    opened: dict[Fact, int] = {}
    for time, step, _, action, snap in events:
        at = float(time)
        if step in steps:
            steps[step] = steps[step]._replace(end=at)
        elif step:
            status = "blamed" if any(cause.step == step for cause in causes) else "done"
            status = "failed" if step in failed else "unreached" if time > reached and len(failures) == 1 else status
            steps[step] = Stretch(step, action, at, at, status)
        elif snap is not None:
            blamed = time <= reached and any((cause.action or "").startswith(f"{action} at") for cause in causes)
            blamed |= time == reached and any(each.action == action for each in failures)
            title = effect_words(task.domain, snap.effects, {}) if snap.effects else action
            stretch = Stretch(0, title, at, at, "blamed" if blamed else "fixed")
            match snap.effects:
                case (Set(fact, False),) if fact in opened:
                    index = opened.pop(fact)
                    fixed[index] = fixed[index]._replace(end=at, status=stretch.status)
                    continue
                case (Set(fact, True),):
                    opened.setdefault(fact, len(fixed))
            fixed.append(stretch)
    return [*steps.values(), *fixed]


def _nearest(stretches: Sequence[Stretch], time: int | Fraction) -> list[Stretch]:
    """If there are too many, those of the failure, and then those nearest to the time."""

    def remoteness(index: int) -> tuple[bool, float]:
        return stretches[index].status not in ("failed", "blamed"), abs(stretches[index].start - time)

    return [stretches[index] for index in sorted(sorted(range(len(stretches)), key=remoteness)[:_MOST_STRETCHES])]


def _quantities(task: Task, run: Happenings, failure: Failure | None, reached: int | Fraction) -> list[Quantity]:
    """Those that the failure names come first, and then those that change most often."""
    domain, moments = run.task.domain, run.moments
    footprints = Footprints(task.domain, Objects(task.domain, task.problem.objects))
    done = [moment for moment in moments if moment.role == "happening" and moment.time <= reached]
    snaps = [event.snap for moment in done for event in moment.events]
    changes = Counter(key for snap in snaps for key, _, _ in footprints.of(snap).writes if key[0] in domain.data)
    said = " ".join([*failure.unmet, failure.message or ""]) if failure else ""
    names = {key: entry_words(domain, key[0], key[1:]) for key in changes}
    unmet = {key for key, name in names.items() if mentions(said, name)}
    chosen = sorted(changes, key=lambda key: (key not in unmet, -changes[key]))[:_MOST_QUANTITIES]
    points: dict[Key, list[tuple[float, float]]] = {key: [] for key in chosen}
    session = Session(domain, run.task.problem)

    def look(time: int | Fraction) -> None:
        for key, row in points.items():
            value = session.value(Lookup(key[0], tuple(map(Constant, key[1:]))))
            if (
                isinstance(value, int | Fraction)
                and -_LARGEST < value < _LARGEST
                and (not row or row[-1][1] != float(value))
            ):
                row.append((float(time), float(value)))

    look(moments[0].time if moments and in_clock_time(task) else 0)
    try:
        for step, moment in zip(run.task.plan, moments, strict=True) if points else ():
            if moment.time > reached or any(each.kind != "rule" for each in session.record(step)):
                break
            look(moment.time)
    except Untranslatable:  # the plan has several runs
        return []
    return [Quantity(names[key], row, key in unmet) for key, row in points.items() if len(row) > (key not in unmet)]
