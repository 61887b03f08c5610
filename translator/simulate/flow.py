"""Playing a plan that branches or loops, move by move through its control-flow graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from translator.failure import Failure, FailureKind
from translator.flow import END, FlowGraph, Move
from translator.simulate.session import Run, first_of
from translator.simulate.states.state import Start
from translator.simulate.states.world import World
from translator.task import Condition
from translator.values import Unknown

#: Picks one of the moves that are possible, or one of a step's outcomes.
Choose = Callable[[Literal["move", "outcome"], Sequence[int]], int]

_WORK_OF_A_MOVE = 8


class Verdict(NamedTuple):
    """How a run stands. All are None if nothing is wrong so far."""

    kind: FailureKind | None = None
    step: int | None = None
    failure: Failure | None = None


class FlowRun:
    """One run, which its caller takes on a move at a time.

    A test on a value that is not known raises Depends, unless the run is `guessing`. Then it may go either way.
    """

    def __init__(self, world: World, graph: FlowGraph, start: Start, guessing: bool = False) -> None:
        self.moves: list[int] = []
        #: The tests that the run has taken to hold, each with the value that it would need to know.
        self.guesses: dict[Condition, Unknown] = {}
        self._guessing = guessing
        self._world, self._graph = world, graph
        self._run = Run(world, start)
        self._state = self._run.state
        self._locations = {graph.start}
        self._rounds = Counter[int]()
        self._failure = first_of(self._run.start)
        self._blocked = False

    def possible(self) -> list[int]:
        """Empty once the run has ended or is stuck."""
        if self._blocked:
            return []
        near = [number for location in sorted(self._locations) for number in self._graph.leaving[location]]
        return [number for number in near if self._allows(self._graph.moves[number])]

    def advance(self, choose: Choose) -> bool:
        """False if there is no move to make."""
        self._world.spend(_WORK_OF_A_MOVE)
        if not (possible := self.possible()):
            return False
        move = self._graph.moves[number := choose("move", possible)]
        if self._guessing and isinstance(truth := self._state.truth(move.guard, {}), Unknown):
            self.guesses.setdefault(move.guard, truth)
        if move.step is not None and not self._do(move.step, choose):
            return False
        self.moves.append(number)
        self._locations = self._locations.difference(move.sources).union(move.targets)
        for loop in move.leaves:
            del self._rounds[loop]
        if move.kind == "round" and move.loop is not None and self._graph.is_counted(move):
            self._rounds[move.loop] += 1
        return True

    def position(self) -> Hashable:
        """All that decides how the run may go on."""
        return frozenset(self._locations), frozenset(self._rounds.items()), self._state.snapshot()

    def failure(self) -> Failure | None:
        """The first thing that has gone wrong so far."""
        if self._failure is not None or self.possible():
            return self._failure
        if END not in self._locations:
            return Failure("deadlock")
        return first_of(self._run.finish(self._world.task.last_turns))

    def verdict(self) -> Verdict:
        failure = self.failure()
        return Verdict() if failure is None else Verdict(failure.kind, failure.step, failure)

    def _allows(self, move: Move) -> bool:
        if move.loop is not None and (limit := self._graph.counters[move.loop].limit) is not None:
            is_spent = self._rounds[move.loop] >= limit
            if is_spent != (move.kind == "give up"):
                return False
        if not self._locations.issuperset(move.sources):
            return False
        if self._guessing and isinstance(self._state.truth(move.guard, {}), Unknown):
            return True
        return self._state.holds(move.guard, {})

    def _do(self, index: int, choose: Choose) -> bool:
        failures, changes = self._run.take(self._world.task.plan[index], index + 1, partial(choose, "outcome"))
        self._failure, self._blocked = self._failure or first_of(failures), changes is None
        return not self._blocked
