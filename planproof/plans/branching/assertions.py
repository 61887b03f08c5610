"""What holds at each place of a plan: inductive assertions, as in Floyd's "Assigning Meanings to Programs" (1967).

IC3 needs a frame for each step of a long plan, yet most of what it learns is of one form: here, this fact is so. Such
lemmas are found far sooner by Cartesian predicate abstraction (Ball, Podelski and Rajamani, 2001). Each place starts
with all that holds when it is first reached, and loses a predicate whenever the solver finds a move that arrives
without it. Nothing here is trusted: the result is added to the spec, and the checker proves both.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice

from bmc.lowering.model import LoweredModel
from bmc.sat.solver import Solver
from bmc.sat.tseitin import Tseitin
from kripke.deadline import check_time
from kripke.expr import Expr, all_of, any_of, apply, const, negate
from translator.compile import CompiledTask
from translator.compile.control.branching import FlowSequencer

#: A variable with more values than this gets no predicate for each.
_MOST_VALUES = 16


def assertions(compiled: CompiledTask, sequencer: FlowSequencer, lowered: LoweredModel) -> Expr:
    """An inductive invariant: the plan's own thread is at some place, and that place's assertion holds."""
    places = [at for at, thread in zip(sequencer.at, sequencer.graph.thread_at, strict=True) if not thread]
    predicates = list({abs(lowered.literal(each)): each for each in _predicates(compiled, sequencer)}.values())
    opposites = [negate(each) for each in predicates]
    cubes = _Abstraction(lowered, places, predicates).fixed_point()
    return any_of(
        all_of([places[place], *[(predicates if holds else opposites)[number] for number, holds in cube.items()]])
        for place, cube in cubes.items()
    )


def _predicates(compiled: CompiledTask, sequencer: FlowSequencer) -> Iterator[Expr]:
    """Each variable's values, and each condition that the task states."""
    for variable in compiled.model.variables:
        if variable.role == "input" or variable is sequencer.counters[0]:
            continue
        if variable.sort.kind == "boolean":
            yield variable
        elif len(values := list(islice(variable.domain.values, _MOST_VALUES + 1))) <= _MOST_VALUES:
            yield from (apply("=", variable, const(value)) for value in values)
    needs = [need for step in compiled.steps if step for need in step.requirements]
    stated = [*[need.expr for need in (*needs, *compiled.goal)], *sequencer.guards, *compiled.model.init]
    stated += [fault for rule in compiled.rules for fault in (rule.broken, rule.unfulfilled)]
    yield from (condition for condition in stated if not condition.reads)


class _Abstraction:
    """The solver holds one transition. A cube gives the value of each predicate that has only one at a place."""

    def __init__(self, lowered: LoweredModel, places: Sequence[Expr], predicates: Sequence[Expr]) -> None:
        system, circuit = lowered.system, lowered.circuit
        now = [lowered.literal(each) for each in (*places, *predicates)]
        wanted = [circuit.all_of(system.init), *now, *circuit.substitute(now, system.latches)]
        tseitin = Tseitin(circuit)
        tseitin.require([*system.known, *system.step_constraints])
        self._initial, *literals = tseitin.define(wanted)
        before, after, count = literals[: len(now)], literals[len(now) :], len(places)
        self._at, self._is = before[:count], before[count:]
        self._next_at, self._next_is = after[:count], after[count:]
        self._solver = Solver()
        self._solver.add_all([(1,), *tseitin.take_clauses()])
        self._variables = tseitin.variables
        self._cubes: dict[int, dict[int, bool]] = {}
        self._changed: list[int] = []

    def fixed_point(self) -> dict[int, dict[int, bool]]:
        self._cover([self._initial], self._at, self._is)
        while self._changed:
            place = heappop(self._changed)
            self._cover([self._at[place], *self._literals(place, self._is)], self._next_at, self._next_is)
        return self._cubes

    def _cover(self, given: list[int], places: Sequence[int], predicates: Sequence[int]) -> None:
        """Weakens the cubes until they allow every state that these literals can describe."""
        self._variables += 1
        asking = self._variables
        while self._solver.solve([asking, *given]):
            check_time()
            model = self._solver.model()
            place = next(number for number, at in enumerate(places) if model[abs(at) - 1] == at)
            found = [model[abs(literal) - 1] == literal for literal in predicates]
            known = self._cubes[place].items() if place in self._cubes else enumerate(found)
            cube = {number: holds for number, holds in known if found[number] == holds}
            if cube != self._cubes.get(place) and place not in self._changed:
                heappush(self._changed, place)
            self._cubes[place] = cube
            self._solver.add([-asking, -places[place], *[-each for each in self._literals(place, predicates)]])
        self._solver.add([-asking])

    def _literals(self, place: int, predicates: Sequence[int]) -> list[int]:
        return [predicates[number] if holds else -predicates[number] for number, holds in self._cubes[place].items()]
