"""One time frame of a system as CNF, made once and then stamped out for every step.

Stamping is a table look-up for each literal, done by `itemgetter` at the speed of C, so a frame costs
little more than the solver takes to read it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter, neg

from bmc.circuit.system import System
from bmc.sat.cnf import Cnf
from bmc.sat.tseitin import Clause, Tseitin


class Template:
    """Clauses over the variables 1..`variables`, the first of which already exist when it is stamped."""

    def __init__(self, clauses: Sequence[Clause], variables: int) -> None:
        self.variables = variables
        by_width: defaultdict[int, list[int]] = defaultdict(list)
        for clause in clauses:
            by_width[len(clause)] += clause
        # Each getter has a spare index, so that it returns a tuple even for a lone unit clause.
        self._getters = [(width, itemgetter(*literals, 0)) for width, literals in sorted(by_width.items())]

    def stamp(self, cnf: Cnf, existing: Sequence[int]) -> list[int]:
        """Adds a copy to `cnf`. Returns the table from the template's literals to the copy's.

        The table has the negative literals at its end, where Python's negative indexes find them.
        """
        table = [0, *existing, *cnf.fresh_block(self.variables - len(existing))]
        table += map(neg, table[:0:-1])
        for width, getter in self._getters:
            cnf.add_batch(width, getter(table)[:-1])
        return table


class Frame:
    """The templates for a state (the observed literals) and for the step that leaves it.

    Variable 1 is TRUE and the latches follow. `numbers` gives the template literal of each observed
    literal, next-state function and fairness condition.

    With `simplify`, the step's other variables are eliminated where that makes its clauses fewer. The
    work is done once and pays at every step. Inputs go too: a choice between two values becomes the two
    clauses that allow either.
    """

    def __init__(self, system: System, observed: Sequence[int], simplify: bool) -> None:
        constraints = (*system.trans, *system.input_ranges)
        outputs = (*system.latches.values(), *system.fairness)
        tseitin = Tseitin(system.circuit, system.latches, roots=(*observed, *constraints, *outputs))
        tseitin.define(observed)
        self.state = Template(tseitin.take_clauses(), tseitin.variables)
        tseitin.define((*system.inputs, *outputs))
        tseitin.require(constraints)
        if simplify:
            tseitin.simplify(outputs, fixed=self.state.variables)
        self.step = Template(tseitin.take_clauses(), tseitin.variables)
        self.numbers = tseitin.numbers
        self.next_state = [self.numbers[function] for function in system.latches.values()]
