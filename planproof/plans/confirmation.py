"""The simulator's second opinion on a plan's verdict.

Each function says in a few words what was done. It returns None if the simulator ran out of time, or cannot play a run
without a result that is not known.
A disagreement raises InternalError.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from kripke.deadline import TimeLimitReached
from kripke.text.diagnostics import InternalError
from kripke.text.limits import deep_recursion
from translator.failure import Depends, Failure
from translator.simulate.play import PlanRun, every_run, following, is_possible, play
from translator.simulate.states.state import Start
from translator.simulate.states.world import TooMuchWork, World
from translator.task import Task

if TYPE_CHECKING:
    from random import Random

    from translator.simulate.flow import Verdict

#: Allowances for the runs after the first, in the simulator's units of work, which take about a microsecond each.
_FOR_EVERY_RUN = 30_000
_FOR_SAMPLES = 30_000
_SAMPLES = 20


class Confirmed(NamedTuple):
    words: str
    #: The failure as the simulator tells it, with the values that it found.
    failure: Failure | None


class Disagreement(InternalError):
    """The simulator does not find the `claimed` failure. It has `found` that one on the same run, if any."""

    claimed: Failure | None = None
    found: Failure | None = None


def disagreement(words: str, claimed: Failure | None, found: Failure | None = None) -> Disagreement:
    error = Disagreement(words)
    error.claimed, error.found = claimed, found
    return error


@deep_recursion()
def confirm_valid(task: Task, start: Start) -> str | None:
    """`start` is one that the checker found possible. It may leave out facts that play no part."""
    world = World(task)
    chose = False

    def first(_: str, options: Sequence[int]) -> int:
        nonlocal chose
        chose |= len(options) > 1
        return options[0]

    try:
        start = completed(world, start)
        expect(play(world, start, first), None)
    except (TimeLimitReached, Depends):
        return None
    if not (chose or start):
        return "simulation"
    sampled = 1
    with suppress(TimeLimitReached, Depends):
        with suppress(TooMuchWork):
            world.allowance = world.work + _FOR_EVERY_RUN
            for run in every_run(world):
                expect(run, None)
            return "simulation of every run"
        with suppress(TooMuchWork):
            world.allowance = max(world.work + _FOR_SAMPLES, 2 * world.work)
            for run in _samples(world, start):
                expect(run, None)
                sampled += 1
    return f"simulation of {sampled} sample run{'s' * (sampled > 1)}"


@deep_recursion()
def confirm_invalid(
    task: Task, failure: Failure, start: Start, order: Sequence[int], outcomes: Sequence[int]
) -> Confirmed | None:
    """Follow the counterexample's run: its start, the steps that it does, and the outcomes that they have."""
    world = World(task)
    follow = following(step=[*order, failure.step], outcome=outcomes)
    try:
        run = play(world, completed(world, start), follow)
    except TimeLimitReached:
        return None
    expect(run, failure)
    if run.order != tuple(order):
        raise disagreement("the counterexample does the steps in an order that the simulator cannot follow", failure)
    return Confirmed("simulation" if failure.scenario is None else "simulation of the failing run", run.failure)


def completed(world: World, start: Start) -> Start:
    start = {fact: start.get(fact, values[0]) for fact, values in world.open_facts.items()}
    if not is_possible(world, start):
        raise InternalError("the checker's run starts in a state that, for the simulator, the assumptions rule out")
    return start


def _samples(world: World, start: Start) -> Iterator[PlanRun]:
    """Random runs, the same ones every time."""
    from random import Random

    random = Random(0)
    for each in sample_starts(world, start, random):
        yield play(world, each, lambda _, options: random.choice(options))


def sample_starts(world: World, start: Start, random: Random) -> Iterator[Start]:
    unknown = list(start)
    for _ in range(_SAMPLES - 1):
        # Few random starts meet tight assumptions, so fall back on small changes to one that does.
        for count in (len(unknown), 2, 2, 2, 1, 1):
            facts = random.sample(unknown, min(count, len(unknown)))
            other = {**start, **{fact: random.choice(world.values(fact.predicate)) for fact in facts}}
            if is_possible(world, other):
                start = other
                break
        yield start


def expect(run: PlanRun | Verdict, failure: Failure | None) -> None:
    claimed = (None, None) if failure is None else (failure.kind, failure.step)
    if (run.kind, run.step) != claimed:
        words = f"the checker finds {_words(*claimed)}, but the simulator finds {_words(run.kind, run.step)}"
        raise disagreement(words, failure, run.failure)


def _words(kind: str | None, step: int | None) -> str:
    return "no failure" if kind is None else f"a {kind} failure at {'the end' if step is None else f'step {step}'}"
