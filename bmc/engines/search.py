"""Bounded model checking: is ψ_k satisfiable, for k = 0, 1, 2, ...?

Biere, Cimatti, Clarke and Zhu, "Symbolic Model Checking without BDDs" (1999), on one incremental solver
as in Eén and Sörensson, "Temporal Induction by Incremental SAT Solving" (2003).

An unsatisfiable bound proves nothing about longer paths. `completeness.py` has two cases in which it does.
"""

from __future__ import annotations

from collections.abc import Generator

from bmc.circuit.gates import FALSE
from bmc.circuit.system import System
from bmc.encodings.encoding import Witness
from bmc.encodings.linear import LinearEncoding
from bmc.engines.engine import Found, GaveUp, Outcome
from bmc.engines.statistics import MeasuredSolver
from bmc.options import Options
from bmc.result import BoundStats
from bmc.sat.cnf import Cnf
from bmc.sat.solver import check_clock
from bmc.unroll.simplifying import SimplifyingUnroller
from bmc.unroll.unroller import Unroller
from ltl.formula import Formula, atoms

#: Lemmas are looked for once solving costs more than encoding: so many conflicts, and one more for so many clauses.
_CONFLICTS_BEFORE_LEMMAS, _CLAUSES_PER_CONFLICT = 1_000, 10
#: That gets as much work as the search has had, up to this many conflicts, and then only a small share.
_FIRST_WORK, _LATER_SHARE = 4_000, 0.03


def next_bound(bounds: list[BoundStats]) -> int:
    """The search has ruled out every shorter counterexample."""
    return len(bounds) - (bool(bounds) and bounds[-1].result != "unsat")


class BoundedSearch:
    """Finds the shortest path that witnesses `formula`, which is in negation normal form.

    `bounds` holds the statistics. A search may be handed those of bounds that are known to be
    unsatisfiable, and goes on from there.
    """

    uses_lemmas = True

    def __init__(
        self, system: System, formula: Formula[int], options: Options, bounds: list[BoundStats] | None = None
    ) -> None:
        self.bounds = [] if bounds is None else bounds
        self._system, self._formula, self._options = system, formula, options
        self._cnf = Cnf()
        self._solver = MeasuredSolver(self._cnf, options, self.bounds)
        self._path: Unroller | None = None
        self._witness, self._witness_bound = Witness(FALSE), -1
        self._lemmas = _Lemmas(system) if options.simplify and self.uses_lemmas else None

    def step(self, deadline: float) -> Outcome | None:
        """Tries one bound."""
        k, limit, solver = next_bound(self.bounds), self._options.bound, self._solver
        if limit is not None and k > limit:
            return GaveUp(f"the search stops at bound {limit}")
        solver.start_clock()
        path, witness = self._encode(k, deadline)
        if self._lemmas is not None:
            self._lemmas.strengthen(path, solver.effort().conflicts, deadline)
        if solver.solve_bound(k, witness.holds, deadline):
            loop_start = next((time for time, literal in witness.loops.items() if solver.holds(literal)), None)
            return Found(path.run(solver.holds, loop_start), shortest=True)
        self._cnf.add(-witness.holds)
        return None

    def _encode(self, k: int, deadline: float) -> tuple[Unroller, Witness]:
        """Adds to the clauses until they are ψ_k: a path of k steps, and that it witnesses the formula."""
        if self._path is None:
            self._path = self._unroller(deadline)
            self._encoder = LinearEncoding(self._path, self._formula)
        self._cnf.deadline = deadline
        while self._witness_bound < k:
            check_clock(deadline)
            if self._path.steps == self._witness_bound:  # else time ran out between the step and its witness
                self._path.extend()
            self._witness, self._witness_bound = self._encoder.witness(), self._path.steps
        return self._path, self._witness

    def _unroller(self, deadline: float) -> Unroller:
        if self._options.simplify:
            return SimplifyingUnroller(self._system, atoms(self._formula), self._cnf, deadline)
        return Unroller(self._system, atoms(self._formula), self._cnf)


class _Lemmas:
    """Clauses that hold in every reachable state rule out no path, and save the solver learning them at each time."""

    def __init__(self, system: System) -> None:
        self._place = {latch: at for at, latch in enumerate(system.latches)}
        self._finding: Generator[float, None, list[tuple[int, int]]] | None = None
        self._found: list[tuple[int, int]] | None = None
        self._work, self._times = 0.0, 0

    def strengthen(self, path: Unroller, conflicts: int, deadline: float) -> None:
        if self._found is None and conflicts >= _CONFLICTS_BEFORE_LEMMAS + path.cnf.clauses / _CLAUSES_PER_CONFLICT:
            self._look(path.system, min(conflicts, _FIRST_WORK + conflicts * _LATER_SHARE), deadline)
        while self._found and self._times <= path.steps:
            state = path.state(self._times)
            literals = [
                state[self._place[abs(each)]] * (1 if each > 0 else -1) for pair in self._found for each in pair
            ]
            path.cnf.add_batch(2, literals)
            self._times += 1

    def _look(self, system: System, most_work: float, deadline: float) -> None:
        from bmc.circuit.lemmas import find_lemmas

        self._finding = self._finding or find_lemmas(system)
        try:
            while self._work < most_work:
                check_clock(deadline)
                self._work += next(self._finding)
        except StopIteration as done:
            self._found = done.value
