"""Playing a plan: one run, given its start and its choices, or every run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

from translator.failure import FailureKind
from translator.simulate.rules import History
from translator.simulate.state import State
from translator.simulate.steps import step_changes
from translator.simulate.world import GroundFact, World
from translator.task import AllOf, Fact, FactValue, Problem, Task

#: Picks one of the steps that are ready, or one of a step's outcomes. Both count from 1.
Choose = Callable[[Literal["step", "outcome"], Sequence[int]], int]
#: The value of each unknown fact.
Start = Mapping[Fact, FactValue]

#: What a step costs besides its conditions and effects.
_WORK_OF_A_STEP = 5


class PlanRun(NamedTuple):
    """One run, as far as its first failure."""

    start: Start
    #: The steps done, counted from 1.
    order: tuple[int, ...]
    #: What each of them gave a value to.
    changes: tuple[Mapping[GroundFact, FactValue], ...]
    #: None if the run is valid.
    kind: FailureKind | None = None
    #: As `Failure.step`.
    step: int | None = None


def runs(task: Task) -> Iterator[PlanRun]:
    """Every run of the plan. There is none if the assumptions are contradictory."""
    return every_run(World(task))


def every_run(world: World) -> Iterator[PlanRun]:
    for start in starts(world):
        odometer = Odometer()
        yield play(world, start, odometer.choose)
        while odometer.advance():
            yield play(world, start, odometer.choose)


def unknown_facts(problem: Problem) -> list[Fact]:
    return [fact for fact in dict.fromkeys(problem.unknown) if fact not in problem.initial]


def starts(world: World) -> Iterator[Start]:
    unknown = unknown_facts(world.task.problem)
    choices = [world.values(fact.predicate) for fact in unknown]
    world.spend(sum(map(len, choices)))
    for row in product(*choices):
        if is_possible(world, start := dict(zip(unknown, row, strict=True))):
            yield start


def is_possible(world: World, start: Start) -> bool:
    assumptions = world.task.problem.assumptions
    return not assumptions or initial_state(world, start).holds(AllOf(assumptions), {})


def initial_state(world: World, start: Start) -> State:
    given = (*start.items(), *world.task.problem.initial.items())
    return State(world, {(fact.predicate, fact.arguments): value for fact, value in given})


def play(world: World, start: Start, choose: Choose) -> PlanRun:
    """The rules are judged once the run has stopped, and it is cut back to where the first one broke."""
    task, state = world.task, initial_state(world, start)
    history = History((*task.domain.rules, *task.problem.rules), state)
    agenda, choose_outcome = _Agenda(task), partial(choose, "outcome")
    world.spend(len(task.plan))
    order: list[int] = []
    changes: list[Mapping[GroundFact, FactValue]] = []
    kind: FailureKind | None = None
    while agenda.ready:
        world.spend(_WORK_OF_A_STEP)
        number = choose("step", agenda.ready)
        step = task.plan[number - 1]
        binding = world.bind_step(step)
        if binding is None or (change := step_changes(state, step, binding, choose_outcome)) is None:
            kind = "malformed" if binding is None else "precondition"
            break
        history.record(step, state.update(change))
        agenda.finish(number)
        order.append(number)
        changes.append(change)
    if (taken := history.first_break()) is not None:
        return PlanRun(start, tuple(order[:taken]), tuple(changes[:taken]), "rule", order[taken - 1] if taken else 0)
    run = PlanRun(start, tuple(order), tuple(changes))
    if kind is not None:
        return run._replace(kind=kind, step=number)
    if not state.holds(task.problem.goal, {}):
        return run._replace(kind="goal")
    return run if history.fulfilled() else run._replace(kind="rule")


class _Agenda:
    """The steps that are ready. Step 0 stands for the start."""

    def __init__(self, task: Task) -> None:
        self.ready = [0]
        self._waiting: dict[int, int] = {}
        self._followers: dict[int, list[int]] = {}
        for number, step in enumerate(task.plan, 1):
            awaited = {number - 1} if step.after is None else {0, *step.after}
            self._waiting[number] = len(awaited)
            for earlier in awaited:
                self._followers.setdefault(earlier, []).append(number)
        self.finish(0)

    def finish(self, number: int) -> None:
        self.ready.remove(number)
        for later in self._followers.get(number, ()):
            self._waiting[later] -= 1
            if not self._waiting[later]:
                self.ready.append(later)


class Odometer:
    """Goes through every sequence of choices, one for each run."""

    def __init__(self) -> None:
        #: For each choice of the run, how many options are left after the one that it takes.
        self._left: list[int] = []
        self._made = 0

    def choose(self, _: str, options: Sequence[int]) -> int:
        if self._made == len(self._left):
            self._left.append(len(options) - 1)
        self._made += 1
        return options[-1 - self._left[self._made - 1]]

    def advance(self) -> bool:
        while self._left and not self._left[-1]:
            self._left.pop()
        if self._left:
            self._left[-1] -= 1
        self._made = 0
        return bool(self._left)
