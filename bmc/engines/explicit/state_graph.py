"""The reachable states listed one by one, as a `Space` for CTL. Each operator takes time linear in the graph."""

from __future__ import annotations

from collections.abc import Iterator

from bmc.circuit.gates import TRUE
from bmc.circuit.system import System
from bmc.engines.branching.space import Space
from bmc.engines.engine import OutOfReach, Work
from bmc.engines.explicit.enumeration import Enumerator
from kripke.digraph import strong_components

_MEMORY = 600_000_000
_BYTES_PER_STATE, _BYTES_PER_EDGE = 700, 70
_STATES_PER_BATCH = 2048
_MOST_ROWS_PER_STATE = 1 << 20


class ListedStates(Space[set[int]]):
    """States are numbered breadth first."""

    method = "explicit labelling"

    def __init__(self, system: System, most_steps: int | None = None, most_states: int = _MEMORY) -> None:
        super().__init__(system, most_steps)
        self.nothing = set()
        self._most_states = most_states
        #: Each state has a 0 or a 1 for each latch.
        self._rows: list[bytes] = []
        #: For each state, its successors, each with a bit for each justice condition that some step there meets.
        self._forward: list[dict[int, int]] = []
        self._backward: list[list[int]] = []
        self._bits = {condition: 1 << place for place, condition in enumerate(dict.fromkeys((TRUE, *self.justice)))}

    def _explore(self) -> Work[None]:
        system, circuit, latches = self.system, self.system.circuit, list(self.system.latches)
        rows, forward, backward, width = self._rows, self._forward, self._backward, len(latches)
        numbers: dict[bytes, int] = {}

        def number(row: bytes) -> int:
            if row not in numbers:
                numbers[row] = len(rows)
                rows.append(row)
                forward.append({})
                backward.append([])
            return numbers[row]

        if 1 << width - len(circuit.support(system.init)) > min(self._most_states, _MOST_ROWS_PER_STATE):
            raise OutOfReach("there are too many initial states to list")
        starts = Enumerator(circuit, (), latches, system.init, latches)
        self.initial = set()
        for _, found in starts.solutions([b""]):
            self.initial.update(map(number, found))
            self._check_size(starts, 1, 0)
            yield
        steps = Enumerator(
            circuit, latches, system.inputs, system.step_constraints, (*system.latches.values(), *self._bits)
        )
        expanded = edges = 0
        while expanded < (layer_ends := len(rows)):
            self.begin_layer()
            for first in range(expanded, layer_ends, _STATES_PER_BATCH):
                expanded = min(first + _STATES_PER_BATCH, layer_ends)
                for origins, found in steps.solutions(rows[first:expanded]):
                    decoded = {row: (number(row[:width]), int(row[width:][::-1], 2)) for row in dict.fromkeys(found)}
                    for origin, (target, label) in zip(origins, map(decoded.__getitem__, found), strict=True):
                        known = forward[first + origin].get(target, 0)
                        forward[first + origin][target] = known | label
                        if not known:
                            backward[target].append(first + origin)
                            edges += 1
                    self._check_size(steps, expanded, edges)
                    yield
        self.reachable, self.is_explored = set(range(len(rows))), True

    def _check_size(self, enumerator: Enumerator, expanded: int, edges: int) -> None:
        states = len(self._rows)
        memory = states * (len(self.system.latches) + _BYTES_PER_STATE) + edges * _BYTES_PER_EDGE
        too_wide = enumerator.rows_evaluated > _MOST_ROWS_PER_STATE * expanded
        if states > self._most_states or memory > _MEMORY or too_wide:
            self._rows, self._forward, self._backward = [], [], []
            raise OutOfReach(f"there are too many states to list: {states:,} so far")

    def where(self, literal: int) -> Work[set[int]]:
        states: set[int] = set()
        if self._rows:
            test = Enumerator(self.system.circuit, list(self.system.latches), (), [literal], ())
            for origins, _ in test.solutions(self._rows):
                states.update(origins)
                yield
        return states

    def successors(self, states: set[int], condition: int = TRUE) -> Work[set[int]]:
        yield
        bit = self._bits[condition]
        return {target for state in states for target, label in self._forward[state].items() if label & bit}

    def predecessors(self, states: set[int], within: set[int], condition: int = TRUE) -> Work[set[int]]:
        yield
        bit, forward, backward = self._bits[condition], self._forward, self._backward
        return within & {source for state in states for source in backward[state] if forward[source][state] & bit}

    def fair_core(self, within: set[int]) -> Work[set[int]]:
        """The fair components. One with a compassion premise but not its response is split without the premise."""
        compassion = []
        for premise, response in self.system.compassion:
            compassion.append(((yield from self.where(premise)), (yield from self.where(response))))
        core, pending, every_bit = set[int](), [within], sum(self._bits.values())
        while pending:
            for component, label in self._components(pending.pop()):
                if label == every_bit:
                    unfair = [component & premise for premise, response in compassion if component.isdisjoint(response)]
                    if any(unfair):
                        pending.append(component.difference(*unfair))
                    else:
                        core |= component
                yield
        return core

    def endless(self, within: set[int]) -> Work[set[int]]:
        cycles: set[int] = set()
        for component, label in self._components(within):
            if label:
                cycles |= component
            yield
        return (yield from self.reaching(cycles, within))

    def _components(self, within: set[int]) -> Iterator[tuple[set[int], int]]:
        """Each strongly connected component, with the bits of the steps inside it."""
        forward = self._forward
        for members in strong_components(within, lambda state: within.intersection(forward[state])):
            component, label = set(members), 0
            for member in members:
                for target in component.intersection(forward[member]):
                    label |= forward[member][target]
            yield component, label

    def pick(self, states: set[int]) -> set[int]:
        return {min(states)}

    def true_latches(self, state: set[int]) -> frozenset[int]:
        row = self._rows[min(state)]
        return frozenset(latch for latch, bit in zip(self.system.latches, row, strict=True) if bit == ord("1"))

    def count(self, states: set[int]) -> int:
        return len(states)
