"""Is there a reachable state with no successor?

"There is a state such that for all inputs the step is forbidden" is an exists-forall question, and a SAT
solver answers only "exists". So it is refined. Guess a state, and ask for inputs that let it step. If
there are some, rule out every state that those inputs let step, and guess again. If there are none, the
state is dead, and IC3 says whether it can be reached; its invariant rules out more guesses.
"""

from __future__ import annotations

from bmc.circuit.concretisation import concretise
from bmc.circuit.gates import FALSE, ITE, TRUE
from bmc.circuit.initial import state_literals
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System, cone_of_influence
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Found, Proved
from bmc.engines.ic3.algorithm import Ic3
from bmc.engines.search import BoundedSearch
from bmc.options import Options
from bmc.sat.query import Query
from bmc.strategy.schedule import Slot, next_outcome
from ltl.formula import Atom, Eventually


class DeadEndSearch:
    """For a system that has an initial state. It may be asked again after running out of time."""

    def __init__(self, whole: System) -> None:
        self._whole = whole
        self._system = system = cone_of_influence(whole.without_fairness(), ())
        self._allowed = system.circuit.all_of(system.trans)
        self._guesses = Query(system.circuit, system.known)
        self._steps = Query(system.circuit, (*system.known, *system.input_ranges, *system.trans))
        #: The inputs that are the next value of a latch, as with variables that only TRANS constrains.
        inputs = set(system.inputs)
        self._latch_fed_by = {function: latch for latch, function in system.latches.items() if function in inputs}
        self._ic3: Ic3 | None = None
        self._slots: list[Slot] = []
        self._found: Run | None = None

    def run_to_dead_end(self, deadline: float) -> Run | None:
        """None if there is no reachable dead end."""
        system = self._system
        while self._found is None:
            if self._slots:
                self._reach(deadline)
            elif not self._guesses.satisfiable((), deadline):
                break
            else:
                state = self._guesses.true_among(system.latches)
                if self._steps.satisfiable(state_literals(system, state), deadline):
                    self._rule_out_live_states(state)
                else:
                    self._aim_at(system.circuit.all_of(self._steps.core()))
        return self._found

    def _rule_out_live_states(self, state: frozenset[int]) -> None:
        """Any recipe for inputs is sound. "x + 1" or "as it was" serves many more states than "3" does."""
        system, circuit = self._system, self._system.circuit
        chosen = self._steps.true_among(system.inputs)
        constants = {leaf: TRUE if leaf in chosen else FALSE for leaf in system.inputs}
        unchanged = {leaf: latch for leaf, latch in self._latch_fed_by.items() if (leaf in chosen) == (latch in state)}
        equations = self._equations_met(state, chosen)
        solved = dict(zip(equations, circuit.substitute(equations.values(), constants), strict=True))
        legal_step = circuit.all_of((self._allowed, *system.input_ranges))
        for recipe in (constants | solved, constants | unchanged | solved):
            self._guesses.require([-circuit.substitute([legal_step], recipe)[0]])

    def _equations_met(self, state: frozenset[int], chosen: frozenset[int]) -> dict[int, int]:
        """Among the gates that explain why this step is allowed, those that equate an input with something."""
        circuit, inputs = self._system.circuit, set(self._system.inputs)
        simulation = Simulation(self._system, state)
        simulation.choose(chosen)
        equations: dict[int, int] = {}
        reasons, seen = [abs(self._allowed)], set[int]()
        for node in reasons:
            operands = circuit.operands[node]
            if circuit.kinds[node] == ITE and operands[1] == -operands[2]:
                sign = simulation.value(node)
                for one, other in (operands[:2], operands[1::-1]):
                    if one in inputs:
                        equations.setdefault(one, sign * other)
            elif circuit.kinds[node] == ITE:
                operands = (operands[0], operands[1 if simulation.holds(operands[0]) else 2])
            elif operands and not simulation.holds(node):
                operands = (next(operand for operand in operands if not simulation.holds(operand)),)
            reasons += set(map(abs, operands)) - seen
            seen.update(map(abs, operands))
        return equations

    def _aim_at(self, dead: int) -> None:
        question = Reachability(self._system, dead)
        if self._ic3 is None:
            self._ic3 = Ic3(question)
        else:
            self._ic3.retarget(question)
        ic3 = self._ic3
        search = BoundedSearch(self._system, Eventually(Atom(dead)), Options())
        self._slots = [Slot(lambda: search, weight=0.5), Slot(lambda: ic3, delay=0.02)]

    def _reach(self, deadline: float) -> None:
        outcome = next_outcome(self._slots.copy(), deadline)
        if isinstance(outcome, Found):
            self._found = concretise(outcome.run, self._system, self._whole, deadline)
        else:
            assert isinstance(outcome, Proved) and outcome.certificate is not None
            outcome.certificate.check(deadline)
            self._guesses.require(outcome.certificate.conjuncts())
        self._slots = []
