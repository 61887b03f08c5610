"""Latches that are constant, equal or imply one another in every reachable state: guessed from runs, proved by SAT.

Van Eijk, "Sequential Equivalence Checking Based on Structural Similarities" (2000), with implications as in Case,
Mishchenko and Brayton, "Inductively Finding a Reachable State Space Over-Approximation" (2006). Every implication
that random runs do not refute is a candidate. Those that an initial state breaks are dropped. Then so are those that a
step can break from a state that keeps them all, until none is. What is left is an inductive invariant.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from functools import reduce
from math import inf
from operator import or_

from bmc.circuit.gates import TRUE
from bmc.circuit.initial import initial_state
from bmc.circuit.sampling import RandomRuns, implications
from bmc.circuit.system import System
from bmc.sat.solver import CONFLICTS_PER_SLICE, Solver
from bmc.sat.tseitin import Clause, Tseitin

#: The candidates grow with the square of this.
_MOST_LATCHES = 1_000
_RUNS, _STEPS, _STEPS_BETWEEN_SAMPLES = 256, 128, 4
#: Work is counted in the time that a solver takes for one conflict, which is about that of so many simple operations.
_OPERATIONS_PER_CONFLICT = 100


def find_lemmas(system: System) -> Generator[float, None, list[tuple[int, int]]]:
    """Gives clauses of two literals over latches. At each pause it yields the work since the last, in conflicts."""
    start = initial_state(system, inf) if len(system.latches) <= _MOST_LATCHES else None
    if start is None:
        return []
    runs, columns, rows = RandomRuns(system, start, _RUNS), [0] * len(system.latches), 0
    for step in range(_STEPS):
        if step % _STEPS_BETWEEN_SAMPLES == 0:
            columns = [column << _RUNS | more for column, more in zip(columns, runs.state, strict=True)]
            rows += _RUNS
        runs.step()
        yield (len(runs.gates) + len(columns)) / _OPERATIONS_PER_CONFLICT
    yield 4 * len(columns) ** 2 / _OPERATIONS_PER_CONFLICT
    candidates = _Candidates(implications(columns, rows))

    literals = [*system.latches, *(-latch for latch in system.latches)]
    tseitin = Tseitin(system.circuit)
    tseitin.require(system.init)
    now = tseitin.define(literals)
    yield from candidates.drop_broken(tseitin.take_clauses(), tseitin.variables, now)

    tseitin = Tseitin(system.circuit)
    tseitin.require([*system.step_constraints, *system.known])
    functions = [*system.latches.values(), *(-function for function in system.latches.values())]
    tseitin.define([*literals, *functions])
    tseitin.simplify([*literals, *functions])
    now, after = tseitin.define(literals), tseitin.define(functions)
    step_clauses = tseitin.take_clauses()
    while True:
        assumed = [(-now[premise], now[conclusion]) for premise, conclusion in candidates.basis()]
        if not (yield from candidates.drop_broken([*step_clauses, *assumed], tseitin.variables, after)):
            return [(-literals[premise], literals[conclusion]) for premise, conclusion in candidates.basis()]


class _Candidates:
    """The implications that hold in every state seen so far. The latches are numbered, and then their negations."""

    def __init__(self, implied: list[int]) -> None:
        #: For each literal, a bit for each that it implies.
        self._implied = implied
        self._latches = len(implied) // 2

    def drop_broken(
        self, clauses: Sequence[Clause], variables: int, state: Sequence[int]
    ) -> Generator[float, None, bool]:
        """Drops those that a solution of `clauses` breaks in `state`, which has each literal's. True if any was."""
        solver, any_dropped = Solver(), False
        solver.add_all([(TRUE,), *clauses])
        cost = 1 + len(clauses) / _OPERATIONS_PER_CONFLICT / 5
        for premise, holds in enumerate(state):
            while conclusions := self._conclusions(premise):
                variables += 1
                solver.add([-variables, *(-state[each] for each in _bits(conclusions))])
                while (is_broken := solver.solve_slice([holds, variables])) is None:
                    yield CONFLICTS_PER_SLICE
                if is_broken:
                    self._see(solver.model(), state)
                    any_dropped = True
                solver.add([-variables])
                yield cost * (4 if is_broken else 1)
                if not is_broken:
                    break
        return any_dropped

    def basis(self) -> list[tuple[int, int]]:
        """Few implications from which all the others follow. A literal that never holds implies its negation."""
        implied = self._implied
        pairs = [(each, self._negation(each)) for each in range(len(implied)) if self._never_holds(each)]
        constants = sum(1 << each for pair in pairs for each in pair)
        # Literals that imply the same are equal, and the first stands for them all.
        first: dict[int, int] = {}
        for each in sorted(_bits(~constants & (1 << len(implied)) - 1), key=lambda each: each % self._latches):
            if (standing := first.setdefault(implied[each], each)) != each:
                pairs.append((each, standing))
        distinct = sum(1 << each for each in first.values())
        weaker = {each: implied[each] & distinct & ~(1 << each) for each in first.values()}
        for premise, conclusions in weaker.items():
            direct = conclusions & ~reduce(or_, map(weaker.__getitem__, _bits(conclusions)), 0)
            pairs += [(premise, each) for each in _bits(direct) if premise % self._latches < each % self._latches]
        return pairs

    def _conclusions(self, premise: int) -> int:
        """Of an implication and its contrapositive, one is enough."""
        if self._never_holds(premise):
            return 1 << self._negation(premise)
        later = (1 << self._latches) - (2 << premise % self._latches)
        return self._implied[premise] & (later | later << self._latches)

    def _see(self, model: list[int], state: Sequence[int]) -> None:
        true = set(model)
        holding = [each for each, bit in enumerate(state) if (abs(bit) in true) == (bit > 0)]
        together = sum([1 << each for each in holding])
        for each in holding:
            self._implied[each] &= together

    def _never_holds(self, literal: int) -> bool:
        return bool(self._implied[literal] >> self._negation(literal) & 1)

    def _negation(self, literal: int) -> int:
        return (literal + self._latches) % len(self._implied)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
