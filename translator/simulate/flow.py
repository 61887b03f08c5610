"""Playing a plan that branches or loops, move by move through its control-flow graph."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from translator.failure import FailureKind
from translator.flow import END, FlowGraph, Move
from translator.simulate.play import Start, initial_state
from translator.simulate.rules import History
from translator.simulate.steps import step_changes
from translator.simulate.world import World

#: Picks one of the moves that are possible, or one of a step's outcomes.
Choose = Callable[[Literal["move", "outcome"], Sequence[int]], int]

_WORK_OF_A_MOVE = 8


class Verdict(NamedTuple):
    """How a run stands. Both are None if nothing is wrong so far."""

    kind: FailureKind | None = None
    step: int | None = None


class FlowRun:
    """One run, which its caller takes on a move at a time."""

    def __init__(self, world: World, graph: FlowGraph, start: Start) -> None:
        task = world.task
        self.moves: list[int] = []
        self._world, self._graph = world, graph
        self._state = initial_state(world, start)
        self._history = History((*task.domain.rules, *task.problem.rules), self._state)
        self._locations = {graph.start}
        self._rounds = Counter[int]()
        self._steps: list[int] = []
        self._blocked = Verdict()

    def possible(self) -> list[int]:
        """Empty once the run has ended or is stuck."""
        if self._blocked.kind:
            return []
        near = [number for location in sorted(self._locations) for number in self._graph.leaving[location]]
        return [number for number in near if self._allows(self._graph.moves[number])]

    def advance(self, choose: Choose) -> bool:
        """False if there is no move to make."""
        self._world.spend(_WORK_OF_A_MOVE)
        if not (possible := self.possible()):
            return False
        move = self._graph.moves[number := choose("move", possible)]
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
        self._world.spend(len(self._state.facts) // 4)
        default = self._world.task.domain.predicates
        facts = frozenset(item for item in self._state.facts.items() if item[1] != default[item[0][0]].default)
        return frozenset(self._locations), frozenset(self._rounds.items()), facts

    def verdict(self) -> Verdict:
        if (taken := self._history.first_break()) is not None:
            return Verdict("rule", self._steps[taken - 1] if taken else 0)
        if self._blocked.kind or self.possible():
            return self._blocked
        if END not in self._locations:
            return Verdict("deadlock")
        if not self._state.holds(self._world.task.problem.goal, {}):
            return Verdict("goal")
        return Verdict() if self._history.fulfilled() else Verdict("rule")

    def _allows(self, move: Move) -> bool:
        if move.loop is not None and (limit := self._graph.counters[move.loop].limit) is not None:
            is_spent = self._rounds[move.loop] >= limit
            if is_spent != (move.kind == "give up"):
                return False
        return self._locations.issuperset(move.sources) and self._state.holds(move.guard, {})

    def _do(self, index: int, choose: Choose) -> bool:
        step = self._world.task.plan[index]
        binding = self._world.bind_step(step)
        if binding is None or (change := step_changes(self._state, step, binding, partial(choose, "outcome"))) is None:
            self._blocked = Verdict("malformed" if binding is None else "precondition", index + 1)
            return False
        self._history.record(step, self._state.update(change))
        self._steps.append(index + 1)
        return True
