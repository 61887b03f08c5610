"""What happens at an instant: a step's start or end, a step that takes no time, or a timed literal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from kripke.deadline import check_time
from translator.compile.grounding.objects import BoundStep, bind_step
from translator.expressions import Apply, Constant, Expression
from translator.objects import Objects
from translator.task import AllOf, Charge, Condition, Effect, Holds, Number, Step, Task, Untranslatable
from translator.timing.quantities import DURATION, STEP
from translator.timing.substitution import substituted
from translator.values.conversion import simplest
from translator.wording.expressions import expression_words
from translator.wording.phrasing import effect_words, step_words

_NOTHING = AllOf()


class Limit(NamedTuple):
    """On a step's duration."""

    #: As it was written.
    words: str
    is_fixed: bool
    duration: Number


@dataclass(frozen=True, slots=True, eq=False)
class Snap:
    """One end of a ground action. Steps that are alike share it."""

    condition: Condition
    effects: tuple[Effect, ...]
    #: At a start: what must hold from then until the end, both left out.
    invariant: Condition = _NOTHING
    #: At a start: as `Span.notes`.
    notes: tuple[Effect, ...] = ()
    #: The parts of `condition` that limit the duration.
    limits: dict[Condition, Limit] = field(default_factory=dict)


class Event(NamedTuple):
    time: Number
    #: Counts from 1. 0 for a timed literal.
    step: int
    part: Literal["start", "end", "instant"]
    #: In words.
    action: str
    #: None for a malformed step.
    snap: Snap | None

    @property
    def words(self) -> str:
        if not self.step:
            return self.action
        return f"{'' if self.part == 'instant' else f'the {self.part} of '}step {self.step}, {self.action}"


class Moment(NamedTuple):
    """What one step of the plain task stands for. Only a happening changes the task's own facts."""

    time: Number
    role: Literal["happening", "condition", "interference", "overlap", "over all"]
    events: Sequence[Event]
    #: How the events interfere, or what overlapping steps would both use.
    words: str | None = None


class Happenings(NamedTuple):
    task: Task
    #: One for each of its steps.
    moments: Sequence[Moment]


def check_timeable(task: Task) -> None:
    if task.flow is not None or any(step.failed for step in task.plan):
        raise Untranslatable("a timed plan cannot have branches, loops or failed steps", "unsupported")


def stamped(task: Task) -> list[Step]:
    """The steps, each with a start. Where only a deadline asks for times, steps with none happen at 1, 2, 3, ..."""
    plan = task.plan
    check_timeable(task)
    if any(step.start is None and step.after is not None for step in plan):
        raise Untranslatable("the steps of a timed plan need times, and not dependencies", "unsupported")
    if len({step.start is None for step in plan}) > 1:
        raise Untranslatable("some steps have a time and some have none; stamp all steps or none")
    spans = {name for name, action in task.domain.actions.items() if action.span}
    if any(step.start is None and (step.action in spans or task.problem.timed) for step in plan):
        raise Untranslatable("the steps need times; begin each line with one, as in `0.5: (go a b) [2]`")
    steps = []
    for number, step in enumerate(plan, 1):
        if step.action in spans and step.duration is None and step.fault is None:
            step = step._replace(fault=f"'{step.action}' takes time; write its duration after it, as in [2.5]")
        steps.append(step._replace(start=number if step.start is None else step.start, after=None))
    return steps


def events_of(task: Task, steps: list[Step], objects: Objects) -> list[Event]:
    """In the order of time, and at one time in the order of the plan."""
    events = [
        Event(
            time, 0, "instant", f"the timed literal '{effect_words(task.domain, [each], {})}'", Snap(_NOTHING, (each,))
        )
        for time, each in task.problem.timed
    ]
    remembers = any(each.name == STEP for predicate in task.domain.predicates.values() for each in predicate.parameters)
    known: dict[object, list[Snap]] = {}
    for number, step in enumerate(steps, 1):
        check_time()
        call, words = bind_step(step, task.domain, objects), step_words(task.domain, step)
        start, duration = step.start or 0, step.duration or 0
        if call is None:
            events.append(Event(start, number, "instant", words, None))
            continue
        key = step.action, step.arguments, duration, remembers and number
        snaps = known.get(key) or known.setdefault(key, _snaps(task, call, duration, number))
        events.append(Event(start, number, "start" if call.action.span else "instant", words, snaps[0]))
        events += [Event(start + duration, number, "end", words, snap) for snap in snaps[1:]]
    return sorted(events, key=lambda event: event.time)


def _snaps(task: Task, call: BoundStep, duration: Number, number: int) -> list[Snap]:
    action, span = call.action, call.action.span
    values = {**call.binding, DURATION: duration, STEP: number} if span else call.binding
    effects = (*action.effects, *map(Charge, action.cost))
    if span is None:
        return [Snap(*substituted((action.precondition, effects), values))]
    ends = [
        (span.limits, action.precondition, effects, span.invariant, span.notes),
        (span.end_limits, span.condition, span.effects, _NOTHING, ()),
    ]
    snaps = []
    for written, condition, changes, invariant, notes in substituted(tuple(ends), values):
        limits = {
            allowed: Limit(
                f"duration {sign} {expression_words(task.domain, limit, {})}", isinstance(limit, Constant), duration
            )
            for sign, limit in written
            for allowed in _allows(sign, limit, duration, task.problem.tolerance)
        }
        snaps.append(Snap(AllOf((*limits, condition)), changes, invariant, notes, limits))
    return snaps


def _allows(sign: str, limit: Expression, duration: Number, tolerance: Number) -> Iterator[Condition]:
    """Planners round durations, so one may miss its limit by the tolerance."""
    if sign != ">=":
        yield Holds(Apply(">=", (limit, Constant(simplest(Fraction(duration - tolerance))))))
    if sign != "<=":
        yield Holds(Apply("<=", (limit, Constant(simplest(Fraction(duration + tolerance))))))
