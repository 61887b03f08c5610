"""Event-driven simulation of a system, with three values: TRUE, FALSE and UNKNOWN.

A gate is evaluated when someone asks for it, and remembers only the operands that decided it. When a
leaf changes, the gates that leaned on it are forgotten. So a step costs what it changes, not what the
circuit holds, and a plan of ten thousand steps runs in linear time. Callers need `deep_recursion`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from bmc.circuit.gates import AND, FALSE, LEAF, TRUE
from bmc.circuit.system import System

UNKNOWN = 0


class Simulation:
    """Starts in the state where just `true_latches` hold, with every input UNKNOWN."""

    def __init__(self, system: System, true_latches: Collection[int]) -> None:
        self._system = system
        self._kinds, self._operands = system.circuit.kinds, system.circuit.operands
        self._values: dict[int, int] = dict.fromkeys(system.inputs, UNKNOWN)
        self._values.update({latch: TRUE if latch in true_latches else FALSE for latch in system.latches})
        self._values[TRUE] = TRUE
        self._readers: defaultdict[int, list[int]] = defaultdict(list)
        self._driven: defaultdict[int, list[int]] = defaultdict(list)
        for latch, function in system.latches.items():
            self._driven[abs(function)].append(latch)
        self._stale_latches = set(system.latches)
        self._true_inputs: frozenset[int] | None = None

    def value(self, literal: int) -> int:
        node = abs(literal)
        value = self._values.get(node)
        if value is None:
            value = self._values[node] = self._conjunction(node) if self._kinds[node] == AND else self._choice(node)
        return value if literal > 0 else -value

    def holds(self, literal: int) -> bool:
        return self.value(literal) == TRUE

    def true_latches(self) -> frozenset[int]:
        return frozenset(latch for latch in self._system.latches if self._values[latch] == TRUE)

    def forced_changes(self) -> list[int] | None:
        """The latches that the next step flips, or None if that depends on an UNKNOWN input."""
        flips = []
        for latch in self._stale_latches:
            value = self.value(self._system.latches[latch])
            if value == UNKNOWN:
                return None
            if value != self._values[latch]:
                flips.append(latch)
        return flips

    def advance(self, flips: Iterable[int]) -> None:
        """Takes the step that `forced_changes` returned."""
        self._stale_latches = set()
        for latch in flips:
            self._assign(latch, -self._values[latch])

    def choose(self, true_inputs: frozenset[int]) -> None:
        """Makes just these inputs TRUE."""
        changed = self._system.inputs if self._true_inputs is None else self._true_inputs ^ true_inputs
        for leaf in changed:
            self._assign(leaf, TRUE if leaf in true_inputs else FALSE)
        self._true_inputs = true_inputs

    def step(self, true_inputs: frozenset[int]) -> list[int]:
        """Takes the step in which just these inputs are TRUE, and returns the latches that flip."""
        self.choose(true_inputs)
        flips = self.forced_changes()
        assert flips is not None
        self.advance(flips)
        return flips

    def _assign(self, leaf: int, value: int) -> None:
        values, readers, driven = self._values, self._readers, self._driven
        values[leaf] = value
        pending = [leaf]
        for node in pending:
            if node in driven:
                self._stale_latches.update(driven[node])
            for reader in readers.pop(node, ()):
                if values.pop(reader, None) is not None:
                    pending.append(reader)

    def _conjunction(self, gate: int) -> int:
        """A false gate leans on its first false operand. Latches sort first, and are forgotten least often."""
        operands, undecided = self._operands[gate], []
        for operand in operands:
            value = self.value(operand)
            if value == FALSE:
                self._readers[abs(operand)].append(gate)
                return FALSE
            if value != TRUE:
                undecided.append(value)
        for operand in operands:
            self._readers[abs(operand)].append(gate)
        return self._all_of(undecided) if undecided else TRUE

    def _choice(self, gate: int) -> int:
        if self._kinds[gate] == LEAF:
            return UNKNOWN
        condition, then, otherwise = self._operands[gate]
        decision = self.value(condition)
        if abs(decision) == TRUE:
            read = [then if decision == TRUE else otherwise]
            value = self.value(read[0])
        else:
            read = [then, otherwise]
            value = self._either_way(decision, self.value(then), self.value(otherwise))
        for operand in (condition, *read):
            self._readers[abs(operand)].append(gate)
        return value

    def _all_of(self, values: list[int]) -> int:
        """The conjunction of values that are not constants."""
        return UNKNOWN

    def _either_way(self, condition: int, then: int, otherwise: int) -> int:
        """The choice on a condition that is not a constant."""
        return then if then == otherwise else UNKNOWN
