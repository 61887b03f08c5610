"""Random runs of a system, many at once, and which latches they never show apart.

A *column* is one signal across all the runs, as the bits of an integer, so one `&` evaluates a gate for all of them.
Up to a thousand latches that takes less time than numpy does with its import.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from random import Random

from bmc.circuit.gates import AND, LEAF, TRUE
from bmc.circuit.system import System


class RandomRuns:
    """All start where just `true_latches` hold. A run whose inputs break a constraint stays where it is for a step."""

    def __init__(self, system: System, true_latches: Collection[int], runs: int) -> None:
        self._system, self._runs, self._random = system, runs, Random(0)
        circuit, kinds = system.circuit, system.circuit.kinds
        cone = circuit.cone([*system.latches.values(), *system.step_constraints])
        self.gates = [(node, kinds[node], circuit.operands[node]) for node in cone if kinds[node] != LEAF]
        self._all = (1 << runs) - 1
        #: A column for each latch.
        self.state = [self._all * (latch in true_latches) for latch in system.latches]

    def step(self) -> None:
        system, every = self._system, self._all
        values = {TRUE: every, **dict(zip(system.latches, self.state, strict=True))}
        values |= {leaf: self._random.getrandbits(self._runs) for leaf in system.inputs}
        values |= {-leaf: column ^ every for leaf, column in values.items()}
        for node, kind, operands in self.gates:
            if kind == AND:
                column = every
                for operand in operands:
                    column &= values[operand]
            else:
                condition, then, otherwise = operands
                column = values[condition] & values[then] | values[-condition] & values[otherwise]
            values[node], values[-node] = column, column ^ every
        legal = every
        for constraint in system.step_constraints:
            legal &= values[constraint]
        self.state = [values[function] & legal | values[latch] & ~legal for latch, function in system.latches.items()]


def implications(columns: Sequence[int], rows: int) -> list[int]:
    """For each column, and then each one's negation: those that are 1 wherever it is, as bits in that same order."""
    every = (1 << rows) - 1
    signed = [*columns, *(column ^ every for column in columns)]
    return [sum([1 << at for at, other in enumerate(signed) if column & other == column]) for column in signed]
