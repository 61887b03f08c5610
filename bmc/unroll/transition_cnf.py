"""One time step of a system as CNF, made once and then copied for every step.

A copy is a table look-up for each literal, done by `itemgetter` at the speed of C, so a step costs
little more than the solver takes to read it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter, neg
from typing import NamedTuple

from bmc.circuit.gates import TRUE
from bmc.circuit.system import System
from bmc.sat.cnf import Cnf
from bmc.sat.tseitin import Tseitin

#: A copy's literal for each literal of a template. The negative ones are at the end, where negative indexes find them.
Substitution = list[int]


class TimedNode(NamedTuple):
    """The meaning of a CNF variable that is a node of the circuit at one time."""

    node: int
    time: int
    #: A leaf's name; None for a gate.
    name: str | None

    def __str__(self) -> str:
        return f"{self.name or f'gate {self.node}'} at time {self.time}"


class Template:
    """The clauses that `tseitin` has just made, over its variables 1..`variables`."""

    def __init__(self, system: System, tseitin: Tseitin) -> None:
        self.variables, self._numbers, self._names = tseitin.variables, tseitin.numbers, system.circuit.names
        by_width: defaultdict[int, list[int]] = defaultdict(list)
        for clause in tseitin.take_clauses():
            by_width[len(clause)] += clause
        # Each getter has a spare index, so that it returns a tuple even for a lone unit clause.
        self._getters = [(width, itemgetter(*literals, 0)) for width, literals in sorted(by_width.items())]

    def copy(self, cnf: Cnf, existing: Sequence[int], time: int) -> Substitution:
        """Adds a copy to `cnf`, with `existing` for the first variables and new ones for the rest."""
        substitution = [0, *existing, *cnf.fresh_block(self.variables - len(existing))]
        substitution += map(neg, substitution[:0:-1])
        for width, getter in self._getters:
            cnf.add_batch(width, getter(substitution)[:-1])
        if cnf.meanings is not None:
            for node, number in self._numbers.items():
                if len(existing) < number <= self.variables:
                    cnf.meanings[substitution[number]] = TimedNode(node, time, self._names.get(node))
        return substitution


class TransitionCnf:
    """The templates for a state (the observed literals) and for the step that leaves it.

    Variable 1 is TRUE and the latches follow. `numbers` gives the template literal of each observed
    literal, next-state function and fairness condition.

    With `simplify`, the step's other variables are eliminated where that makes its clauses fewer. The
    work is done once and pays at every step. Inputs go too: a choice between two values becomes the two
    clauses that allow either.
    """

    def __init__(self, system: System, observed: Sequence[int], simplify: bool = False) -> None:
        constraints = system.step_constraints
        outputs = (*system.latches.values(), *system.fairness)
        tseitin = Tseitin(system.circuit, system.latches, roots=(*observed, *constraints, *outputs))
        tseitin.define(observed)
        self.state = Template(system, tseitin)
        tseitin.define((*system.inputs, *outputs))
        tseitin.require(constraints)
        if simplify:
            tseitin.simplify(outputs, fixed=self.state.variables)
        self.step = Template(system, tseitin)
        self.numbers = tseitin.numbers
        self.latches = slice(2, 2 + len(system.latches))
        self.next_state = [self.numbers[function] for function in system.latches.values()]


def fresh_latches(cnf: Cnf, system: System, time: int) -> list[int]:
    if cnf.meanings is None:
        return list(cnf.fresh_block(len(system.latches)))
    return [cnf.fresh(TimedNode(latch, time, system.circuit.names[latch])) for latch in system.latches]


def require(cnf: Cnf, system: System, conjuncts: Sequence[int], latches: Sequence[int]) -> None:
    """Asserts literals of the circuit in the first state, whose `latches` are given as literals of `cnf`."""
    tseitin = Tseitin(system.circuit, system.latches, roots=conjuncts)
    tseitin.require(conjuncts)
    Template(system, tseitin).copy(cnf, [TRUE, *latches], time=0)
