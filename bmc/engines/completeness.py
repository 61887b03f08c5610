"""Bounded searches that stop with a proof once they have covered every run.

If the path is forced and has just repeated a state, this lasso is the only run there is. And if no path changes its
state in its last step, every run has come to rest, and stays there. Plans end in one of these two ways.
"""

from __future__ import annotations

from bmc.circuit.gates import TRUE
from bmc.encodings.linear import reachability_target
from bmc.engines.engine import Outcome, Proved
from bmc.engines.search import BoundedSearch
from bmc.evidence.proofs import AtRest, OnlyRun
from bmc.unroll.constant_run import ConstantRun
from bmc.unroll.simplifying import SimplifyingUnroller
from bmc.unroll.unroller import Unroller
from ltl.formula import atoms


class CompleteSearch(BoundedSearch):
    """Looks for the only run, which costs nothing."""

    def step(self, deadline: float) -> Outcome | None:
        """Tries one bound, or all those at which the path is forced."""
        while (outcome := super().step(deadline)) is None and (run := self._forced()) is not None:
            if repeated := run.repeated_times():
                evidence = OnlyRun(self._system, self._formula, run.steps)
                if not self._system.latches:
                    return Proved("simplification: it holds whatever values the variables have", evidence)
                repeats = f"its state {run.steps} repeats state {repeated[0]}"
                return Proved(f"complete search: what the spec depends on has one run, and {repeats}", evidence)
        return outcome

    def _forced(self) -> ConstantRun | None:
        return self._path.forced if isinstance(self._path, SimplifyingUnroller) else None


class ExhaustiveSearch(CompleteSearch):
    """Also asks, at each bound past `Options.horizon`, whether every run is at rest."""

    #: A plan has many latches, and each step touches few.
    uses_lemmas = False

    def step(self, deadline: float) -> Outcome | None:
        return super().step(deadline) or self._at_rest(deadline)

    def _at_rest(self, deadline: float) -> Proved | None:
        assert self._path is not None
        k = self._path.steps
        # Under fairness, a run that is at rest may still need many steps to go round its inputs.
        if k <= self._options.horizon or not set(self._system.fairness) <= {TRUE}:
            return None
        if self._solver.solve([-self._path.same_state(k - 1, k)], deadline):
            return None
        argument = f"complete search: every run is at rest after {k - 1} steps"
        return Proved(argument, AtRest(self._system, self._formula, k))

    def _unroller(self, deadline: float) -> Unroller:
        # A search that never closes a loop has no use for whole states, and a plan's steps are sparse.
        if self._options.simplify and reachability_target(self._formula) is not None:
            is_impossible = self._solver.quickly_refutes
            return SimplifyingUnroller(self._system, atoms(self._formula), self._cnf, deadline, is_impossible)
        return super()._unroller(deadline)
