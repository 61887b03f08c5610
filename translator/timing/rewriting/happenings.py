"""A timed plan as a plain task, whose steps are the happenings.

Events that are within a tenth of the tolerance of the first of them are one happening. All its conditions read the
state before it, and all its effects make one step. So that a failure points at one cause, there are also steps that
only check, and change nothing: before a happening of several events, one for each event's condition and one for each
way in which two may interfere; after it, one for each `over all` condition that it starts or may have changed.
PDDL's constraints cannot tell a state from its repetition, so these steps make no difference to them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from kripke.text.limits import deep_recursion
from translator.objects import Objects
from translator.task import Action, AllOf, Condition, Effect, Not, Number, Step, Task
from translator.timing.rewriting.clock import Clock
from translator.timing.rewriting.events import Event, Happenings, Moment, events_of, stamped
from translator.timing.rewriting.interference import Footprints, Key
from translator.values import show
from translator.wording.faults import step_fault

_NOTHING = AllOf()


@deep_recursion()
def happenings(task: Task) -> Happenings:
    domain, problem, clock = task.domain, task.problem, Clock()
    rules = tuple(map(clock.watching, (*domain.rules, *problem.rules)))
    preferences = tuple([each._replace(rules=tuple(map(clock.watching, each.rules))) for each in problem.preferences])
    objects, steps = Objects(domain, problem.objects), stamped(task)
    events = events_of(task, steps, objects)
    for index in [event.step - 1 for event in events if event.snap is None]:
        # Worded now, while the domain has only its own actions.
        steps[index] = steps[index]._replace(fault=step_fault(steps[index], domain, objects))
    plan = _PlainPlan(steps, Footprints(domain, objects), clock)
    for group in _simultaneous(events, Fraction(task.problem.tolerance, 10)):
        plan.add(group)
    # The domain's own actions stay, by name and parameters, for the wording of a malformed step.
    actions = {name: Action(name, action.parameters) for name, action in domain.actions.items()} | plan.actions
    domain = replace(domain, actions=actions, rules=(), data={**domain.data, **clock.facts})
    problem = replace(problem, rules=rules, preferences=preferences, timed=())
    plain = replace(task, domain=domain, problem=problem, plan=tuple(plan.steps))
    return Happenings(plain, plan.moments)


def _simultaneous(events: Sequence[Event], instant: Number) -> Iterator[list[Event]]:
    group: list[Event] = []
    until: Number = 0
    for event in events:
        if group and event.time > until:
            yield group
            group = []
        until = until if group else event.time + instant
        group.append(event)
    if group:
        yield group


class _PlainPlan:
    def __init__(self, written: Sequence[Step], footprints: Footprints, clock: Clock) -> None:
        self.steps: list[Step] = []
        self.moments: list[Moment] = []
        self.actions: dict[str, Action] = {}
        self.footprints = footprints
        self._written = written
        self._clock = clock
        self._names: dict[object, str] = {}
        #: For each fact, the starts of the running steps whose `over all` conditions read it.
        self._watchers: defaultdict[Key, dict[int, Event]] = defaultdict(dict)
        self._running: dict[int, Event] = {}

    def add(self, events: Sequence[Event]) -> None:
        time, alone = events[0].time, len(events) == 1
        for event in events:
            if event.snap is None:
                self.steps.append(self._written[event.step - 1]._replace(start=None, duration=None))
                self.moments.append(Moment(time, "condition", [event]))
            elif not alone and event.snap.condition != _NOTHING:
                self._step(Moment(time, "condition", [event]), event.snap, event.snap.condition)
        for pair, condition, words in () if alone else self.footprints.clashes(events):
            self._step(Moment(time, "interference", pair, words), None, Not(condition))
        snaps = [event.snap for event in events if event.snap]
        effects = (*[effect for snap in snaps for effect in snap.effects], *self._clock.tick(time))
        needs = snaps[0].condition if alone and snaps else _NOTHING
        self._step(Moment(time, "happening", events), None if self._clock.facts else tuple(snaps), needs, effects)
        for start in self._invariants_in_doubt(events):
            if start.snap:
                self._step(Moment(time, "over all", [start]), start.snap, start.snap.invariant, start.snap.notes)

    def _invariants_in_doubt(self, events: Sequence[Event]) -> list[Event]:
        doubted: dict[int, Event] = {}
        for event in events:
            if event.snap and (event.snap.invariant != _NOTHING or event.snap.notes):
                doubted[event.step] = self._running[event.step] = event
                for key in self.footprints.read_by_invariant(event.snap):
                    self._watchers[key][event.step] = event
            elif event.part == "end" and (start := self._running.pop(event.step, None)) and start.snap:
                doubted.pop(event.step, None)
                for key in self.footprints.read_by_invariant(start.snap):
                    del self._watchers[key][event.step]
        for event in events if len(self._running) > len(doubted) else ():
            for key, _, _ in self.footprints.of(event.snap).writes:
                doubted.update(self._watchers.get(key, {}))
        return [doubted[step] for step in sorted(doubted)]

    def _step(self, moment: Moment, alike: object, needs: Condition, effects: tuple[Effect, ...] = ()) -> None:
        """Steps that have one role and the same `alike`, unless that is None, share their action."""
        name = f"{moment.role} {len(self.steps) + 1}"
        if alike is not None:
            name = self._names.setdefault((moment.role, alike), name)
        if name not in self.actions:
            self.actions[name] = Action(name, (), needs, effects)
        what = " and ".join([event.words for event in moment.events])
        check = "" if moment.role == "happening" else f"checking ({moment.role}) "
        self.steps.append(Step(name, text=f"{check}{what}, at time {show(moment.time)}"))
        self.moments.append(moment)
