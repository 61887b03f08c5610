"""The start of a path for as long as it is forced: one initial state, and one successor whatever the inputs.

Constant propagation settles these steps with no clause at all. For a deterministic plan they are the whole run.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.simulation import UNKNOWN, Simulation
from bmc.circuit.system import System


class ConstantRun:
    def __init__(self, system: System, initial: frozenset[int], observed: Sequence[int]) -> None:
        self._system, self._observed, self._fairness = system, observed, system.fairness
        self._simulation = Simulation(system, initial)
        self._flips: list[list[int]] = []
        #: At each time, the values of the observed literals and, once a step has left it, of the fairness conditions.
        self.values: list[dict[int, int]] = [self._read(observed)]
        self._fingerprint = 0
        self._times: defaultdict[int, list[int]] = defaultdict(list, {0: [0]})
        self._cursor, self._cursor_state = 0, set(initial)

    @property
    def steps(self) -> int:
        return len(self._flips)

    def extend(self) -> bool:
        """Takes the next step if it is forced, and says whether it was."""
        simulation = self._simulation
        fairness = self._read(self._fairness)
        if UNKNOWN in fairness.values() or not all(map(simulation.holds, self._system.trans)):
            return False
        flips = simulation.forced_changes()
        if flips is None:
            return False
        self.values[-1].update(fairness)
        simulation.advance(flips)
        self._flips.append(flips)
        self.values.append(self._read(self._observed))
        for latch in flips:
            self._fingerprint ^= hash((latch, latch))
        self._times[self._fingerprint].append(self.steps)
        return True

    def repeated_times(self) -> list[int]:
        """The earlier times whose state equals the last one."""
        return [time for time in self._times[self._fingerprint][:-1] if not self._flipped(time, self.steps)]

    def state(self, time: int) -> list[int]:
        """TRUE or FALSE for each latch."""
        self._cursor_state ^= self._flipped(*sorted((self._cursor, time)))
        self._cursor = time
        return [TRUE if latch in self._cursor_state else FALSE for latch in self._system.latches]

    def _flipped(self, start: int, stop: int) -> set[int]:
        flipped: set[int] = set()
        for flips in self._flips[start:stop]:
            flipped.symmetric_difference_update(flips)
        return flipped

    def _read(self, literals: Iterable[int]) -> dict[int, int]:
        return {literal: self._simulation.value(literal) for literal in literals}
