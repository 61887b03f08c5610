"""A failure of the happenings, read back as one of the timed plan."""

from __future__ import annotations

import re
from collections.abc import Iterable

from translator.failure import Cause, Failure
from translator.objects import Objects
from translator.task import Fact, Not, Number, Task
from translator.timing.clock_time import time_words
from translator.timing.detect import in_clock_time
from translator.timing.rewriting.events import Event, Happenings, Limit, Moment
from translator.timing.rewriting.interference import Footprints, Key
from translator.values import show
from translator.wording.expressions import entry_words
from translator.wording.phrasing import condition_words, fact_words


def mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


class Blame:
    def __init__(self, task: Task, happenings: Happenings) -> None:
        self._task = task
        self._moments = happenings.moments
        self._domain = happenings.task.domain
        self._footprints = Footprints(task.domain, Objects(task.domain, task.problem.objects))
        self._clock = in_clock_time(task)

    def failures(self, failures: Iterable[Failure]) -> list[Failure]:
        """A condition that is checked again and again while a step runs is reported once."""
        first: dict[object, Failure] = {}
        for each in map(self.failure, failures):
            first.setdefault((each.kind, each.step, each.phase, each.rule, each.unmet, each.other_step), each)
        return list(first.values())

    def failure(self, failure: Failure) -> Failure:
        failure = failure._replace(causes=tuple(map(self._cause, failure.causes)))
        if failure.kind == "rule" and failure.message:
            # A happening's own words say which steps it is made of.
            failure = failure._replace(message=re.sub(r"(?<=since )step \d+, ", "", failure.message))
        if failure.scenario is not None:
            outcomes = [
                outcome._replace(step=event.step, action=event.action)
                for outcome in failure.scenario.outcomes
                for event in [self._most_likely(self._moments[outcome.step - 1], outcome.effects)]
            ]
            failure = failure._replace(scenario=failure.scenario._replace(outcomes=tuple(outcomes)))
        if not (place := failure.step):
            return failure._replace(time=None if failure.step is None or self._clock else 0)
        moment = self._moments[place - 1]
        event = self._most_likely(moment, " ".join([*failure.unmet, failure.message or ""]))
        if moment.role == "interference":
            event, other = sorted(moment.events, key=lambda each: each.step, reverse=True)
            failure = failure._replace(unmet=(), causes=(), message=moment.words, other_step=other.step or None)
        elif moment.role == "overlap":
            failure = self._overlap(failure, moment)
        elif event.snap is not None and failure.causes:
            limits = {condition_words(self._domain, limit, {}): words for limit, words in event.snap.limits.items()}
            causes = dict.fromkeys([_of_duration(each, limits.get(each.condition)) for each in failure.causes])
            if moment.role == "condition" and not self._clock:
                happening = next(each for each in self._moments[place:] if each.role == "happening")
                causes = dict.fromkeys([self._too_late(each, event, happening) for each in causes])
            failure = failure._replace(causes=tuple(causes), unmet=tuple([cause.condition for cause in causes]))
        return failure._replace(
            step=event.step or None,
            action=event.action,
            where=self._task.plan[event.step - 1].where if event.step else None,
            time=time_words(moment.time) if self._clock else moment.time,
            phase=event.part if moment.role in ("happening", "condition") else moment.role,
        )

    def _too_late(self, cause: Cause, needing: Event, happening: Moment) -> Cause:
        """The commonest slip in a timed plan is to leave no gap after the step that supplies a condition."""
        for event in [each for each in happening.events if each is not needing]:
            for (name, *arguments), verb, guard in self._footprints.of(event.snap).writes:
                if verb in ("adds", "deletes") and not guard:
                    fact = Fact(name, tuple(arguments))
                    if cause.condition == condition_words(self._domain, fact if verb == "adds" else Not(fact), {}):
                        who = f"step {event.step}" if event.step else "a timed literal"
                        return cause._replace(found=f"{who} supplies it only at this same instant, so leave a gap")
        return cause

    def _overlap(self, failure: Failure, moment: Moment) -> Failure:
        ends = {each.events[0].step: each.time for each in self._moments if each.events[0].part == "end"}
        earlier = self._moments[: (failure.step or 1) - 1]
        users = [each.events[0] for each in earlier if (each.role, each.words) == ("overlap", moment.words)]
        other = next(each for each in users if ends[each.step] > moment.time)
        both = f", and both use {moment.words}" if moment.words else ""
        message = (
            f"it overlaps step {other.step}, {other.action}, which runs until {time_words(ends[other.step])}{both}"
        )
        return failure._replace(unmet=(), causes=(), message=message, other_step=other.step)

    def _cause(self, cause: Cause) -> Cause:
        if not cause.step:
            return cause
        moment = self._moments[cause.step - 1]
        event = self._most_likely(moment, f"{cause.condition} {cause.found}")
        verb = {"start": " starting", "end": " ending", "instant": ""}[event.part]
        return cause._replace(step=event.step, action=f"{event.action}{verb} at {self._when(moment.time)}")

    def _when(self, time: Number) -> str:
        return time_words(time) if self._clock else f"time {show(time)}"

    def _most_likely(self, moment: Moment, words: str) -> Event:
        """Of a happening's events, the one that changes a fact which the words mention, or else reads one."""

        def is_named(key: Key) -> bool:
            name, *arguments = key
            if name in self._domain.data:
                return mentions(words, entry_words(self._domain, name, arguments))
            return mentions(words, fact_words(self._domain, Fact(name, tuple(arguments))))

        def rank(event: Event) -> tuple[int, bool, bool]:
            reads, writes = self._footprints.of(event.snap)
            return sum(is_named(key) for key, _, _ in writes), any(map(is_named, reads)), bool(event.step)

        return moment.events[0] if len(moment.events) == 1 else max(moment.events, key=rank)


def _of_duration(cause: Cause, limit: Limit | None) -> Cause:
    """The condition that was checked has the tolerance worked into it."""
    if limit is None:
        return cause
    value = [] if limit.is_fixed or not cause.found else [re.sub(r".* is undefined: |, and must .*", "", cause.found)]
    found = ", and ".join([f"the step lasts {show(limit.duration)}", *value])
    return cause._replace(condition=limit.words, found=found)
