"""Solves one bound of a search, and records what it cost."""

from __future__ import annotations

from time import perf_counter

from bmc.circuit.gates import FALSE, TRUE
from bmc.options import Options
from bmc.result import BoundStats
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.sat.solver import Effort


class MeasuredSolver(CnfSolver):
    """Keeps a row of `bounds` for each k."""

    def __init__(self, cnf: Cnf, options: Options, bounds: list[BoundStats]) -> None:
        super().__init__(cnf, options.solver)
        self._options, self._bounds = options, bounds
        self._started = 0.0

    def start_clock(self) -> None:
        """The time from now until the solver has the clauses counts as encoding."""
        self._started = perf_counter()

    def solve_bound(self, k: int, witness: int, deadline: float) -> bool:
        """Whether the clauses and `witness`, which together are ψ_k, are satisfiable."""
        cnf = self._cnf
        if self._options.simplify and (witness == FALSE or (witness == TRUE and cnf.clauses == 1)):
            size = (cnf.variables, cnf.clauses) if cnf.clauses > 1 else (0, 0)
            row = BoundStats(k, "sat" if witness == TRUE else "unsat", "simplification", *size)
            self._bounds[k:] = [row._replace(encode_seconds=perf_counter() - self._started)]
        else:
            self._call_solver(k, witness, deadline)
        if self._options.progress is not None:
            self._options.progress(self._bounds[k])
        return self._bounds[k].result == "sat"

    def _call_solver(self, k: int, witness: int, deadline: float) -> None:
        # A bound that was cut short is taken up again, and its effort adds up.
        row = self._bounds[k] if k < len(self._bounds) else BoundStats(k, "unknown", "solver")
        before, loaded, answer = self.effort(), None, None
        try:
            self.load(deadline)
            loaded = perf_counter()
            answer = self.solve([witness], deadline)
        finally:
            ended = perf_counter()
            loaded = loaded or ended
            earlier = Effort(row.decisions, row.conflicts, row.propagations, row.restarts)
            effort = earlier.plus(self.effort()).plus(before, sign=-1)
            seconds = (row.encode_seconds + loaded - self._started, row.solve_seconds + ended - loaded)
            row = BoundStats(k, "unknown", "solver", self._cnf.variables, self._cnf.clauses, *effort, *seconds)
            self._bounds[k:] = [row if answer is None else row._replace(result="sat" if answer else "unsat")]
