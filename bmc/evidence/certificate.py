"""An inductive invariant, and the check that it passes before a spec is called true.

The check asks fresh solvers, and shares none of the engine's state.
"""

from __future__ import annotations

from typing import NamedTuple

from bmc.circuit.gates import FALSE
from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability
from bmc.engines.liveness.stabilising_constraints import SuffixProof
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.sat.query import Query
from bmc.unroll.unroller import Unroller
from kripke.text.diagnostics import InternalError


class Certificate(NamedTuple):
    """The claim that no bad state is reachable, because an invariant is inductive in `depth` steps.

    The invariant is: the state is not bad, it satisfies `clauses`, and what the system has as `known`.
    """

    question: Reachability
    clauses: tuple[tuple[int, ...], ...] = ()
    depth: int = 1
    #: Pairs of times at which the step case takes the states to differ.
    distinct: tuple[tuple[int, int], ...] = ()
    #: For k-liveness: why the question may leave out the paths that it does.
    suffix: SuffixProof | None = None

    def conjuncts(self) -> list[int]:
        system, bad = self.question
        return [-bad, *system.known, *map(system.circuit.any_of, self.clauses)]

    def check(self, deadline: float) -> None:
        """Raises InternalError unless the claim holds."""
        if self.suffix is not None:
            self.suffix.check(deadline)
        if self.depth == 1 and not self.distinct:
            self._check_inductive(self.conjuncts(), deadline)
        else:
            self._check_inductive(list(self.question.system.known), deadline)
            self._check_in_depth(deadline)

    def _check_inductive(self, conjuncts: list[int], deadline: float) -> None:
        system = self.question.system
        circuit = system.circuit
        start = Query(circuit, system.init)
        if any(start.satisfiable([-conjunct], deadline) for conjunct in conjuncts):
            raise InternalError("a proof failed its check: the invariant excludes an initial state")
        step = Query(circuit, (*conjuncts, *system.step_constraints))
        if any(step.satisfiable([-after], deadline) for after in circuit.substitute(conjuncts, system.latches)):
            raise InternalError("a proof failed its check: a step leaves the invariant")

    def _check_in_depth(self, deadline: float) -> None:
        system = self.question.system
        invariant = system.circuit.all_of(self.conjuncts())
        base = Unroller(system, [invariant], Cnf())
        step = Unroller(system._replace(init=()), [invariant], Cnf())
        base_solver = CnfSolver(base.cnf)
        for time in range(self.depth):
            if base_solver.solve([-base.at(invariant, time)], deadline):
                raise InternalError("a proof failed its check: the base case does not hold")
            for path in (base, step):
                path.cnf.add(path.at(invariant, time))
                path.extend()
        for pair in self.distinct:
            step.cnf.add(-step.same_state(*pair))
        if CnfSolver(step.cnf).solve([-step.at(invariant, self.depth)], deadline):
            raise InternalError("a proof failed its check: the step case does not hold")


class SharedInvariant:
    """An invariant that many specs follow from. That it is inductive is checked once."""

    def __init__(self, system: System, literal: int) -> None:
        self._certificate = Certificate(Reachability(system.without_fairness(), FALSE), ((literal,),))
        self._inside: Query | None = None

    def check_excludes(self, bad: int, deadline: float) -> None:
        """Raises InternalError unless it is an invariant, and rules out `bad`."""
        if self._inside is None:
            self._certificate.check(deadline)
            self._inside = Query(self._certificate.question.system.circuit, self._certificate.conjuncts())
        if self._inside.satisfiable([bad], deadline):
            raise InternalError("a proof failed its check: the invariant has a bad state")
