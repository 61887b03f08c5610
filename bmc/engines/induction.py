"""k-induction with simple paths.

Sheeran, Singh and Stålmarck, "Checking Safety Properties Using Induction and a SAT-Solver" (2000).

No bad state is reachable if none is within k - 1 steps of the start (the base case), and k good states
in a row are never followed by a bad one (the step case). Asking that those states all differ makes the
method complete, since a shortest counterexample repeats none. As in Eén and Sörensson (2003), two
states are required to differ only after the solver has made them equal.
"""

from __future__ import annotations

from bmc.circuit.system import Run
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Outcome, Proved
from bmc.engines.search import BoundedSearch, next_bound
from bmc.evidence.certificate import Certificate
from bmc.options import Options
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.unroll.unroller import Unroller
from ltl.formula import Atom, Eventually


class Induction:
    def __init__(self, question: Reachability, options: Options) -> None:
        system, self._bad = self._question = question
        self._base = BoundedSearch(system, Eventually(Atom(self._bad)), Options(bound=options.bound))
        self._cnf = Cnf()
        self._solver = CnfSolver(self._cnf, options.solver)
        self._path = Unroller(system._replace(init=system.known), [self._bad], self._cnf)
        self._distinct: list[tuple[int, int]] = []
        self._k = 1

    def step(self, deadline: float) -> Outcome | None:
        """Tries one k. The two `if`s skip what was done before time last ran out."""
        k, path = self._k, self._path
        if next_bound(self._base.bounds) < k and (outcome := self._base.step(deadline)) is not None:
            return outcome
        if path.steps < k:
            self._cnf.add(-path.at(self._bad, k - 1))
            path.extend()
        while self._solver.solve([path.at(self._bad, k)], deadline):
            if not self._separate_equal_states():
                self._k += 1
                return None
        argument = f"{k}-induction" + " with simple paths" * bool(self._distinct)
        return Proved(argument, Certificate(self._question, depth=k, distinct=tuple(self._distinct)))

    def counterexample_to_induction(self) -> Run:
        """After a k whose step case failed: the good states that lead to a bad one. It need not start in Init."""
        return self._path.run(self._solver.holds)

    def _separate_equal_states(self) -> bool:
        """Forbids the repetitions in the solver's path, and says whether there were any."""
        last_seen: dict[tuple[bool, ...], int] = {}
        repeats = []
        for time in range(self._k + 1):
            state = tuple(map(self._solver.holds, self._path.state(time)))
            if state in last_seen:
                repeats.append((last_seen[state], time))
            last_seen[state] = time
        for pair in repeats:
            self._cnf.add(-self._path.same_state(*pair))
        self._distinct += repeats
        return bool(repeats)
