"""A plan in clock time as a plain task.

Each start and each end is a step of its own. At one instant, first steps end, then opening hours end and begin, and
then steps start, each in the order of the plan. So a step may start at the very time at which another ends. Once an
instant is over, the conditions of the steps that are running are checked, and so are rules, as `instants` says.

A step's start keeps its action, so rules about steps mean what they do in any plan.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from graphlib import TopologicalSorter
from itertools import groupby, pairwise

from kripke.deadline import check_time
from kripke.text.limits import deep_recursion
from ltl import formula as ltl
from translator.compile.grounding.objects import bind_step
from translator.expressions import Apply, Constant, Variable
from translator.objects import Objects
from translator.task import (
    Action,
    AllOf,
    Condition,
    Did,
    Fact,
    Holds,
    Not,
    Number,
    Predicate,
    Rule,
    Set,
    Span,
    Step,
    Task,
    Untranslatable,
)
from translator.timing.clock_time import DAY, LONGEST, as_duration, as_minutes, as_moment, has_date, time_words
from translator.timing.rewriting.events import Event, Happenings, Moment, Snap, check_timeable
from translator.timing.rewriting.instants import SETTLE, between_instants
from translator.timing.rewriting.interference import Footprints
from translator.timing.substitution import rewritten, substituted
from translator.values import Record
from translator.wording.faults import step_fault
from translator.wording.phrasing import condition_words, fact_words, step_words

_NOTHING = AllOf()
#: A name for the duration that no parameter can hide.
_LENGTH = "its duration"
#: The order of what happens at one instant.
_ENDS, _HOURS, _STARTS, _DEADLINES = range(4)


@deep_recursion()
def scheduled(task: Task) -> Happenings:
    check_timeable(task)
    domain, problem = task.domain, task.problem
    if problem.timed or domain.on_result:
        raise Untranslatable("a plan in clock time cannot have timed literals or a domain's `on_result`", "unsupported")
    plan = _PlainPlan(task, with_times(task))
    for _, group in groupby(sorted(plan.agenda, key=lambda entry: entry[:2]), lambda entry: entry[0]):
        plan.add_instant([entry[1:] for entry in group])
    plan.reopen_for_the_goal()
    every = tuple(domain.actions)
    checks = [check._replace(actions=check.actions or every) for check in (*domain.checks, *problem.checks)]
    domain = replace(
        domain, actions=plan.actions, predicates={**domain.predicates, **plan.resources}, rules=(), checks=()
    )
    derived = {each.predicate for each in domain.derivations}
    rules = (*[between_instants(each, derived) for each in (*task.domain.rules, *problem.rules)], *plan.deadlines)
    problem = replace(problem, rules=rules, checks=tuple(checks), hours=(), deadlines=())
    return Happenings(replace(task, domain=domain, problem=problem, plan=tuple(plan.steps)), plan.moments)


def with_times(task: Task) -> list[Step]:
    """A step with no start begins when those it follows have ended, and one with no duration takes what it must."""
    steps = list(task.plan)
    if len({has_date(step.start) for step in steps if step.start is not None}) > 1:
        raise Untranslatable("some steps start on a date and some at a bare time; give all of them a date, or none")
    first = min([step.start for step in steps if step.start is not None], default=0)
    from_zero = all(step.start is None for step in steps) and not _minds_the_clock(task)
    waits = {
        index: [] if step.start is not None else [each - 1 for each in _before(step, index) if each]
        for index, step in enumerate(steps)
    }
    for index in TopologicalSorter(waits).static_order():
        step, fault = steps[index], None
        action = task.domain.actions.get(step.action)
        if step.start is None:
            ends = [(steps[each].start or 0) + (steps[each].duration or 0) for each in waits[index]]
            if not ends and not from_zero:
                fault = "it has no start; add one, such as `start: 09:30`, or `start: 0 min` to count from there"
            step = step._replace(start=max(ends, default=first))
        if step.duration is None and action and action.span:
            match action.span.limits:
                case (("=", Constant(timedelta() as fixed)),):
                    step = step._replace(duration=as_minutes(fixed))
                case _:
                    fault = f"'{step.action}' takes time; add a `duration`, such as 90 min, or an `end`"
        if (step.start or 0) + (step.duration or 0) - first > LONGEST:
            raise Untranslatable("the plan lasts more than a hundred years", "unsupported")
        steps[index] = step._replace(fault=step.fault or fault, after=None)
    return steps


def _before(step: Step, index: int) -> Sequence[int]:
    return (index,) if step.after is None else step.after


def _minds_the_clock(task: Task) -> bool:
    """Whether anything depends on the time at which the plan begins."""
    found = []
    parts = [(each.precondition, each.effects, *(each.span or ())) for each in task.domain.actions.values()]
    rewritten(tuple(parts), lambda part: found.append(part.name) if isinstance(part, Variable) else None)
    problem = task.problem
    return bool(problem.hours or problem.deadlines or {"?start", "?end"}.intersection(found))


class _PlainPlan:
    def __init__(self, task: Task, written: Sequence[Step]) -> None:
        self._task = task
        self.steps: list[Step] = []
        self.moments: list[Moment] = []
        self.actions = {name: action._replace(span=None) for name, action in task.domain.actions.items()}
        self.actions[SETTLE] = Action(SETTLE)
        #: For whatever steps use, the fact that it is in use.
        self.resources: dict[str, Predicate] = {}
        self.deadlines: list[Rule] = []
        #: A time, a place among what happens then, an event, and the steps that it comes to.
        self.agenda: list[tuple[Number, int, Event, list[tuple[Step, Moment]]]] = []
        self._invariants: dict[int, tuple[Step, Event]] = {}
        self._running: dict[int, None] = {}
        #: Steps with no duration that another such follows. The two are in turn, though the clock stands still.
        self._in_turn: set[int] = set()
        self._users = Counter[str]()
        self._objects = objects = Objects(task.domain, task.problem.objects)
        for number, step in enumerate(written, 1):
            check_time()
            self._add_step(number, step, objects)
        for index, (one, other) in enumerate(pairwise(written), 1):
            if not (one.duration or other.duration) and task.plan[index].start is None:
                self._in_turn.add(index)
        stretches = [(step.start or 0, (step.start or 0) + (step.duration or 0)) for step in written]
        self._finish = max([end for _, end in stretches], default=0)
        self._open_at_the_finish: list[Fact] = []
        self._add_hours(stretches)
        self._add_deadlines(sorted([start for start, _ in stretches]))

    def add_instant(self, entries: Sequence[tuple[int, Event, list[tuple[Step, Moment]]]]) -> None:
        time, events = entries[0][1].time, [event for place, event, _ in entries if place != _DEADLINES]
        done: list[tuple[Step, Moment]] = []
        for place, event, pairs in entries:
            done += [pair for pair in pairs if place != _DEADLINES and self._counts(pair[1])]
            if event.step in self._in_turn:
                done.append((Step(SETTLE), Moment(time, "condition", [event])))
        for event in events:
            if event.part == "start" and event.step in self._invariants:
                self._running[event.step] = None
            elif event.part == "end":
                self._running.pop(event.step, None)
        for step, start in map(self._invariants.__getitem__, self._running if events else ()):
            done.append((step, Moment(time, "over all", [start])))
        done += [(Step(SETTLE), Moment(time, "condition", events))] if events else []
        done += [pair for place, _, pairs in entries if place == _DEADLINES for pair in pairs]
        for step, moment in done:
            check_time()
            what = step.action if step.action == SETTLE else moment.events[0].words
            check = "" if moment.role == "happening" or step.action == SETTLE else f"checking ({moment.role}) "
            self.steps.append(step._replace(text=f"{check}{what}, at {time_words(time)}", start=None, duration=None))
            self.moments.append(moment)

    def reopen_for_the_goal(self) -> None:
        """Hours run on after the last step, for the rules. The goal reads them as they were when that step ended."""
        goal = Footprints(self._task.domain, self._objects).of(Snap(self._task.problem.goal, ())).reads
        for fact in self._open_at_the_finish:
            if (fact.predicate, *fact.arguments) in goal:
                event = Event(self._finish, 0, "instant", "the end of the plan", Snap(_NOTHING, ()))
                self.steps.append(self._setting(fact, True)._replace(text=event.words))
                self.moments.append(Moment(self._finish, "condition", [event]))

    def _counts(self, moment: Moment) -> bool:
        """Steps may go on past an overlap, for `--all-failures`. Then only the last to end frees what they use."""
        if moment.words is None:
            return True
        self._users[moment.words] += 1 if moment.role == "overlap" else -1
        return moment.role == "overlap" or not self._users[moment.words]

    def _add_step(self, number: int, step: Step, objects: Objects) -> None:
        start, duration, words = step.start or 0, step.duration or 0, step_words(self._task.domain, step)
        call = bind_step(step, self._task.domain, objects)
        if call is None:
            event = Event(start, number, "instant", words, None)
            refused = step._replace(fault=step_fault(step, self._task.domain, objects))
            self.agenda.append((start, _STARTS, event, [(refused, Moment(start, "happening", [event]))]))
            return
        action, end = call.action, start + duration
        if action.span is None:
            action = action._replace(effects=(), span=Span(effects=action.effects))
        else:
            times = {"start": as_moment(start), "end": as_moment(end), "duration": as_duration(duration)}
            times = {name: value for name, value in times.items() if f"?{name}" not in call.binding}
            step = step._replace(values=Record({**step.values, **times, _LENGTH: as_duration(duration)}.items()))
        span = self._split(action)
        begins, ends = [Snap(*substituted(part, call.binding)) for part in (action[2:4], (_NOTHING, span.effects))]
        first = Event(start, number, "start" if duration else "instant", words, begins)
        last = Event(end, number, "end" if duration else "instant", words, ends)
        named = [step.agent or ""] if span.uses is None else [call.binding.get(name, name) for name in span.uses]
        used = list(dict.fromkeys(named)) if duration else []
        starting = [(self._use(name, True), Moment(start, "overlap", [first], name)) for name in used]
        starting.append((step, Moment(start, "happening", [first])))
        ending = [(step._replace(action=f"the end of {action.name}", turns=()), Moment(end, "happening", [last]))]
        ending += [(self._use(name, False), Moment(end, "condition", [last], name)) for name in used]
        if duration:
            self.agenda += [(start, _STARTS, first, starting), (end, _ENDS, last, ending)]
        else:
            self.agenda.append((start, _STARTS, first, [*starting, *ending]))
        if span.invariant != _NOTHING:
            during = step._replace(action=f"during {action.name}", turns=())
            if duration:
                self._invariants[number] = during, first
            else:
                self.agenda[-1][3].insert(1, (during, Moment(start, "over all", [first])))

    def _split(self, action: Action) -> Span:
        """Declare the action's start, its end, and the check of what must hold between them."""
        name, span = action.name, action.span or Span()
        if (ending := f"the end of {name}") not in self.actions:
            limits = [Holds(Apply(sign, (Variable(f"?{_LENGTH}"), limit))) for sign, limit in span.limits]
            needs = AllOf((*limits, action.precondition))
            self.actions[name] = action._replace(precondition=needs, span=None, on_result=())
            bare = Action(ending, action.parameters, open=action.open)
            self.actions[ending] = bare._replace(effects=span.effects, on_result=action.on_result)
            self.actions[f"during {name}"] = bare._replace(name=f"during {name}", precondition=span.invariant)
        return span

    def _use(self, resource: str, begins: bool) -> Step:
        fact = Fact(f"{resource or 'the agent'} is in use")
        self.resources[fact.predicate] = Predicate(fact.predicate)
        return self._setting(fact, begins, exclusive=begins)

    def _setting(self, fact: Fact, value: bool, exclusive: bool = False) -> Step:
        name = f"make {' '.join((fact.predicate, *fact.arguments))} {str(value).lower()}"
        self.actions[name] = Action(name, (), Not(fact) if exclusive else _NOTHING, (Set(fact, value),))
        return Step(name)

    def _add_hours(self, stretches: Sequence[tuple[Number, Number]]) -> None:
        windows = defaultdict(list)
        for fact, start, end in _windows(self._task, stretches):
            windows[fact].append((start, end))
        for fact, rows in windows.items():
            words = fact_words(self._task.domain, fact)
            for start, end in _merged(rows):
                if start <= self._finish < end:
                    self._open_at_the_finish.append(fact)
                for time, value, edge in ((start, True, "start"), (end, False, "end")):
                    snap = Snap(_NOTHING, (Set(fact, value),))
                    event = Event(time, 0, "instant", f"the {edge} of the hours of '{words}'", snap)
                    pair = self._setting(fact, value), Moment(time, "happening", [event])
                    self.agenda.append((time, _HOURS, event, [pair]))

    def _add_deadlines(self, starts: Sequence[Number]) -> None:
        for number, (condition, written) in enumerate(self._task.problem.deadlines, 1):
            words = condition_words(self._task.domain, condition, {})
            title, time = f"{words} by {time_words(written)}", written
            if starts and has_date(written) != has_date(starts[0]):
                if has_date(written) or starts[0] // DAY != starts[-1] // DAY:
                    raise Untranslatable(f"the day of the deadline '{title}' is not clear; give it and the steps dates")
                time += starts[0] // DAY * DAY
            if starts and not has_date(written) and time < starts[0]:
                raise Untranslatable(f"the deadline '{title}' may be on the next day; give it and the steps dates")
            name, event = (
                f"deadline {number}",
                Event(time, 0, "instant", f"the deadline of '{words}'", Snap(_NOTHING, ())),
            )
            self.actions[name] = Action(name)
            # One who must be home by seven is not on time just for having set out from there.
            holds: ltl.Formula[Condition | Did] = ltl.Atom(condition)
            met = ltl.Once(holds & ltl.Once(~holds)) | ltl.Historically(holds)
            self.deadlines.append(Rule(title, ltl.Always(ltl.Implies(ltl.Atom(Did(name)), met))))
            self.agenda.append((time, _DEADLINES, event, [(Step(name), Moment(time, "happening", [event]))]))


def _windows(task: Task, stretches: Sequence[tuple[Number, Number]]) -> Iterator[tuple[Fact, Number, Number]]:
    """Daily hours count from the day of the first start to that of the last, and wherever a step falls in them."""
    first, last = min(stretches, default=(0, 0))[0], max(stretches, default=(0, 0))[0]
    finish = max([end for _, end in stretches], default=0)
    for fact, start, end, days in task.problem.hours:
        if (days is None or len(days) < 7) and stretches and not has_date(first):
            words = fact_words(task.domain, fact)
            raise Untranslatable(f"the hours of '{words}' depend on the day; give each step's start a date")
        if days is None:
            yield fact, start, end
            continue
        for day in range(first // DAY - 1, finish // DAY + 1):
            check_time()
            opens, closes = day * DAY + start, day * DAY + end
            if (day - 1) % 7 in days and (first // DAY <= day <= last // DAY or (opens < finish and closes > first)):
                yield fact, max(opens, 0), closes


def _merged(stretches: Sequence[tuple[Number, Number]]) -> list[tuple[Number, Number]]:
    merged: list[tuple[Number, Number]] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
