"""Bounded model checking: is ψ_k satisfiable, for k = 0, 1, 2, ...?

Biere, Cimatti, Clarke and Zhu, "Symbolic Model Checking without BDDs" (1999), on one incremental solver
as in Eén and Sörensson, "Temporal Induction by Incremental SAT Solving" (2003).

An unsatisfiable bound proves nothing about longer paths, except in two cases that `CompleteSearch`
looks for. If the path is forced and has just repeated a state, this lasso is the only run there is.
And if no path changes its state in its last step, every run has come to rest, and stays there.
"""

from __future__ import annotations

from time import perf_counter

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import System
from bmc.encodings.encoding import Witness
from bmc.encodings.linear import LinearEncoding, reachability_target
from bmc.engines.engine import Found, GaveUp, Outcome, Proved
from bmc.evidence.proofs import AtRest, OnlyRun
from bmc.result import BoundStats, Options
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.sat.solver import Effort, check_clock
from bmc.unroll.unroller import Unrolling
from ltl.formula import Formula, atoms


class BoundedSearch:
    """Finds the shortest path that witnesses `formula`, which is in negation normal form.

    `bounds` holds the statistics. A search may be handed those of bounds that are known to be
    unsatisfiable, and goes on from there.
    """

    def __init__(
        self,
        system: System,
        formula: Formula[int],
        options: Options,
        bounds: list[BoundStats] | None = None,
    ) -> None:
        self.bounds = [] if bounds is None else bounds
        self._system, self._formula, self._options = system, formula, options
        self._cnf = Cnf()
        self._solver = CnfSolver(self._cnf, options.solver)
        self._path: Unrolling | None = None
        self._witness, self._witness_bound = Witness(FALSE), -1

    @property
    def next_bound(self) -> int:
        """No counterexample is shorter."""
        return len(self.bounds) - (bool(self.bounds) and self.bounds[-1].result != "unsat")

    @property
    def is_forced(self) -> bool:
        return self._path is not None and self._path.is_forced

    def step(self, deadline: float) -> Outcome | None:
        k, limit = self.next_bound, self._options.bound
        if limit is not None and k > limit:
            return GaveUp(f"the search stops at bound {limit}")
        started = perf_counter()
        path = self._encode(k, deadline)
        satisfiable = self._solve(k, started, deadline)
        if self._options.progress is not None:
            self._options.progress(self.bounds[-1])
        if not satisfiable:
            self._cnf.add(-self._witness.holds)
            return None
        holds = self._solver.holds
        loop_start = next((time for time, literal in self._witness.loops.items() if holds(literal)), None)
        return Found(path.run(holds, loop_start), shortest=True)

    def _encode(self, k: int, deadline: float) -> Unrolling:
        if self._path is None:
            # A search that never closes a loop has no use for whole states, and a plan's steps are sparse.
            is_like_a_plan = self._options.engine == "exhaustive" and reachability_target(self._formula) is not None
            oracle = self._solver.quickly_refutes if is_like_a_plan else None
            observed, simplify = atoms(self._formula), self._options.simplify
            self._path = Unrolling(self._system, observed, self._cnf, simplify, deadline, oracle)
            self._encoder = LinearEncoding(self._path, self._formula)
        self._cnf.deadline = deadline
        while self._witness_bound < k:
            check_clock(deadline)
            if self._path.steps == self._witness_bound:  # else time ran out between the step and its witness
                self._path.extend()
            self._witness, self._witness_bound = self._encoder.witness(), self._path.steps
        return self._path

    def _solve(self, k: int, started: float, deadline: float) -> bool:
        cnf, solver, literal = self._cnf, self._solver, self._witness.holds
        if self._options.simplify and (literal == FALSE or (literal == TRUE and cnf.clauses == 1)):
            size = (cnf.variables, cnf.clauses) if cnf.clauses > 1 else (0, 0)
            row = BoundStats(k, "sat" if literal == TRUE else "unsat", "simplification", *size)
            self.bounds[k:] = [row._replace(encode_seconds=perf_counter() - started)]
            return literal == TRUE
        # A bound that was cut short is taken up again, and its effort adds up.
        row = self.bounds[k] if k < len(self.bounds) else BoundStats(k, "unknown", "solver")
        before, loaded, answer = solver.effort(), None, None
        try:
            solver.load(deadline)
            loaded = perf_counter()
            answer = solver.solve([literal], deadline)
            return answer
        finally:
            ended = perf_counter()
            earlier = Effort(row.decisions, row.conflicts, row.propagations, row.restarts)
            effort = earlier.plus(solver.effort()).plus(before, sign=-1)
            seconds = (row.encode_seconds + (loaded or ended) - started, row.solve_seconds + ended - (loaded or ended))
            row = BoundStats(k, "unknown", "solver", cnf.variables, cnf.clauses, *effort, *seconds)
            self.bounds[k:] = [row if answer is None else row._replace(result="sat" if answer else "unsat")]


class CompleteSearch(BoundedSearch):
    """A bounded search that stops with a proof once it has covered every run."""

    def __init__(self, system: System, formula: Formula[int], options: Options, bounds: list[BoundStats]) -> None:
        super().__init__(system, formula, options, bounds)
        # Under fairness, a run that is at rest may still need many steps to go round its inputs.
        self._looks_for_rest = options.engine == "exhaustive" and set(system.fairness) <= {TRUE}

    def step(self, deadline: float) -> Outcome | None:
        outcome = super().step(deadline)
        while outcome is None:
            outcome = self._completeness(deadline)
            if outcome is not None or not self.is_forced:
                break
            outcome = super().step(deadline)
        return outcome

    def _completeness(self, deadline: float) -> Proved | None:
        path = self._path
        assert path is not None
        k = path.steps
        if repeated := path.repeated_times():
            evidence = OnlyRun(self._system, self._formula, k)
            if not self._system.latches:
                return Proved("simplification: it holds whatever values the variables have", evidence)
            repeats = f"its state {k} repeats state {repeated[0]}"
            return Proved(f"complete search: what the spec depends on has one run, and {repeats}", evidence)
        if self._looks_for_rest and k > self._options.horizon and not path.is_forced:
            moves = -path.same_state(k - 1, k)
            if not self._solver.solve([moves], deadline):
                argument = f"complete search: every run is at rest after {k - 1} steps"
                return Proved(argument, AtRest(self._system, self._formula, k))
        return None
