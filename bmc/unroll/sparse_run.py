"""The start of a path for as long as each step touches little of the state, as in a long plan with unknown facts.

This is event-driven simulation again, but a value is a literal of the CNF, so a step adds clauses only
for what it changes. A solver is asked whether each changed latch is a constant after all. That is
how a plan's `stage` stays known: the search has just shown that the step cannot fail.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import System
from bmc.sat.cnf import Cnf

#: A step that leaves more latches open than this, and than this share of them, is better served by a whole copy.
_MOST_OPEN_LATCHES, _LARGEST_OPEN_SHARE = 12, 1 / 8


class SparseRun(Simulation):
    """Goes on from time `start`, in a system without fairness. `is_impossible` may say no when it is not sure."""

    def __init__(
        self,
        system: System,
        initial: Sequence[int],
        start: int,
        observed: Sequence[int],
        cnf: Cnf,
        is_impossible: Callable[[int], bool],
    ) -> None:
        super().__init__(system, ())
        self._start, self._observed, self._cnf, self._is_impossible = start, observed, cnf, is_impossible
        #: Latches that were asked about in vain, such as the bits of a tally. They are not asked about again.
        self._never_settled: set[int] = set()
        #: Dense steps may open this many latches in all, since every rule's monitor wakes once at the start of a plan.
        self._dense_allowance = len(system.latches)
        #: The latches' first literals, then those that each step changes.
        self._changes = [dict(zip(system.latches, initial, strict=True))]
        self._values.update(self._changes[0])
        #: At each time, the observed literals and, once a step has left it, the inputs.
        self.values = {start: {literal: self.value(literal) for literal in observed}}

    def extend(self) -> bool:
        """Takes the next step if it is sparse, and says whether it was."""
        system, cnf = self._system, self._cnf
        inputs = {leaf: cnf.fresh() for leaf in system.inputs}
        for leaf, variable in inputs.items():
            self._assign(leaf, variable)
        after = {latch: self.value(system.latches[latch]) for latch in self._stale_latches}
        changes = {latch: literal for latch, literal in after.items() if literal != self._values[latch]}
        still_open = [latch for latch, literal in changes.items() if abs(literal) != TRUE]
        if len(still_open) > max(_MOST_OPEN_LATCHES, _LARGEST_OPEN_SHARE * len(system.latches)):
            self._dense_allowance -= len(still_open)
            if self._dense_allowance < 0:
                return False
        for constraint in system.step_constraints:
            cnf.add(self.value(constraint))
        changes.update({latch: self._settled(latch, changes[latch]) for latch in still_open})
        self._stale_latches = set()
        for latch, literal in changes.items():
            self._assign(latch, literal)
        time = self._start + len(self._changes)
        self._changes.append(changes)
        self.values[time - 1].update(inputs)
        self.values[time] = {literal: self.value(literal) for literal in self._observed}
        return True

    def state(self, time: int) -> list[int]:
        """The CNF literal of each latch."""
        literals: dict[int, int] = {}
        for changes in self._changes[: time - self._start + 1]:
            literals.update(changes)
        return list(literals.values())

    def _settled(self, latch: int, literal: int) -> int:
        if latch not in self._never_settled:
            for constant, opposite in ((FALSE, literal), (TRUE, -literal)):
                if self._is_impossible(opposite):
                    return constant
            self._never_settled.add(latch)
        return literal

    def _all_of(self, values: list[int]) -> int:
        return self._cnf.all_of(values)

    def _either_way(self, condition: int, then: int, otherwise: int) -> int:
        if then == otherwise:
            return then
        return self._cnf.any_of((self._all_of([condition, then]), self._all_of([-condition, otherwise])))
