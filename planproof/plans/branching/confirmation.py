"""The simulator's second opinion on a plan that branches. A disagreement raises InternalError."""

from __future__ import annotations

from contextlib import suppress
from random import Random
from typing import NamedTuple

from kripke.deadline import TimeLimitReached
from kripke.text.limits import deep_recursion
from planproof.plans.confirmation import Confirmed, completed, disagreement, expect, sample_starts
from translator.failure import Depends, Failure
from translator.flow import FlowGraph
from translator.simulate.flow import FlowRun
from translator.simulate.play import following, starts
from translator.simulate.states.state import Start
from translator.simulate.states.world import TooMuchWork, World
from translator.simulate.steps import Odometer
from translator.task import Task
from translator.wording.phrasing import condition_words

#: In the simulator's units of work, which take about a microsecond each.
_FOR_EVERY_RUN = 30_000
_FOR_SAMPLES = 150_000
#: A sample run is given up after so many times the number of the graph's moves.
_LONGEST_SAMPLE = 20
_TESTS_NAMED = 3


class Simulated(NamedTuple):
    #: What was done, in a few words. None if there was no time for it.
    words: str | None
    #: The moves that some run was seen to make.
    moves: set[int]


@deep_recursion()
def confirm_valid(task: Task, graph: FlowGraph, start: Start) -> Simulated:
    """That no run goes wrong. The simulator does not show that every run ends."""
    world, seen, sampled = World(task), set[int](), 0
    with suppress(TimeLimitReached, Depends):
        start = completed(world, start)
        with suppress(TooMuchWork):
            world.allowance = world.work + _FOR_EVERY_RUN
            repeats = [_every_run(world, graph, each, seen) for each in starts(world)]
            return Simulated("simulation of every run" + " until it ends or repeats a state" * any(repeats), seen)
        with suppress(TooMuchWork):
            world.allowance, random = world.work + _FOR_SAMPLES, Random(0)
            for each in sample_starts(world, start, random):
                run = FlowRun(world, graph, each)
                for _ in range(_LONGEST_SAMPLE * len(graph.moves)):
                    if not run.advance(lambda _, options: random.choice(options)):
                        break
                expect(run.verdict(), None)
                seen.update(run.moves)
                sampled += 1
    return Simulated(f"simulation of {sampled} sample run{'s' * (sampled > 1)}" if sampled else None, seen)


def _every_run(world: World, graph: FlowGraph, start: Start, seen: set[int]) -> bool:
    """Whether some run was cut short where it came back to a state."""
    odometer, repeated = Odometer(), False
    while True:
        run = FlowRun(world, graph, start)
        positions = {run.position()}
        while run.advance(odometer.choose):
            if (position := run.position()) in positions:
                repeated = True
                break
            positions.add(position)
        expect(run.verdict(), None)
        seen.update(run.moves)
        if not odometer.advance():
            return repeated


@deep_recursion()
def confirm_invalid(task: Task, graph: FlowGraph, failure: Failure, start: Start) -> Confirmed | None:
    """Follow the failure's story. An endless run must come back to the state in which its loop starts."""
    assert failure.scenario is not None
    moves = [event.move for event in failure.story]
    blocked = [n for n, move in enumerate(graph.moves) if move.step is not None and move.step + 1 == failure.step]
    follow = following(move=[*moves, *blocked], outcome=[outcome.number for outcome in failure.scenario.outcomes])
    world, loop_start, is_check = World(task), None, failure.kind == "rule" and bool(failure.causes)
    try:
        run = FlowRun(world, graph, completed(world, start), guessing=True)
        for time in range(len(moves) + (failure.kind in ("precondition", "malformed") or is_check)):
            loop_start = run.position() if time == failure.loop_start else loop_start
            run.advance(follow)
        expect(run.verdict(), None if failure.kind == "endless" else failure)
    except TimeLimitReached:
        return None
    if run.moves != moves or (failure.kind == "endless" and run.position() != loop_start):
        raise disagreement("the counterexample takes a way through the plan that the simulator cannot follow", failure)
    if run.guesses:
        tests = [f"'{condition_words(task.domain, test, {})}'" for test in run.guesses][-_TESTS_NAMED:]
        what = f"{_mishap(run.failure() or failure)} if {' and '.join(tests)}, which"
        raise Depends([*run.guesses.values()][-1], what)
    return Confirmed("simulation of the failing run", run.failure())


def _mishap(failure: Failure) -> str:
    if failure.kind == "endless":
        return "the plan never ends"
    details = "; ".join(cause.found or f"it needs {cause.condition}" for cause in failure.causes) or failure.message
    what = f"step {failure.step}, {failure.action}," if failure.step else "the plan"
    how = {"rule": f"breaks the rule '{failure.rule}'", "goal": "misses its goal", "deadlock": "gets stuck"}
    return f"{what} {how.get(failure.kind, 'cannot be done')}" + (f" ({details})" if details else "")
