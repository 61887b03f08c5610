"""Playing a plan: one run, given its start and its choices, or every run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Literal, NamedTuple

from translator.failure import Failure, FailureKind
from translator.simulate.session import Run, first_of
from translator.simulate.states.state import Start, initial_state
from translator.simulate.states.world import GroundFact, World
from translator.simulate.steps import Odometer
from translator.task import AllOf, FactValue, Task

#: Picks one of the steps that are ready, or one of a step's outcomes. Both count from 1.
Choose = Callable[[Literal["step", "outcome"], Sequence[int]], int]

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
    failure: Failure | None = None

    @property
    def kind(self) -> FailureKind | None:
        return None if self.failure is None else self.failure.kind

    @property
    def step(self) -> int | None:
        return None if self.failure is None else self.failure.step


def runs(task: Task) -> Iterator[PlanRun]:
    """Every run of the plan. There is none if the assumptions are contradictory."""
    return every_run(World(task))


def every_run(world: World) -> Iterator[PlanRun]:
    for start in starts(world):
        odometer = Odometer()
        yield play(world, start, odometer.choose)
        while odometer.advance():
            yield play(world, start, odometer.choose)


def starts(world: World) -> Iterator[Start]:
    world.spend(sum(map(len, world.open_facts.values())))
    for row in product(*world.open_facts.values()):
        if is_possible(world, start := dict(zip(world.open_facts, row, strict=True))):
            yield start


def is_possible(world: World, start: Start) -> bool:
    assumptions = world.task.problem.assumptions
    return not assumptions or initial_state(world, start).holds(AllOf(assumptions), {})


def play(world: World, start: Start, choose: Choose) -> PlanRun:
    task, run = world.task, Run(world, start)
    agenda, choose_outcome = _Agenda(task), partial(choose, "outcome")
    world.spend(len(task.plan))
    order: list[int] = []
    changes: list[Mapping[GroundFact, FactValue]] = []
    failure = first_of(run.start)
    while agenda.ready and failure is None:
        world.spend(_WORK_OF_A_STEP)
        number = choose("step", agenda.ready)
        failures, change = run.take(task.plan[number - 1], number, choose_outcome)
        failure = first_of(failures)
        if change is not None:
            agenda.finish(number)
            order.append(number)
            changes.append(change)
    return PlanRun(start, tuple(order), tuple(changes), failure or first_of(run.finish(task.last_turns)))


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


def following(**choices: Iterable[int | None]) -> Callable[[str, Sequence[int]], int]:
    """A chooser that makes these choices of each kind in turn, or the first option where the next is not open."""
    script = {kind: iter(each) for kind, each in choices.items()}

    def follow(kind: str, options: Sequence[int]) -> int:
        wanted = next(script[kind], None)
        return wanted if wanted is not None and wanted in options else options[0]

    return follow
