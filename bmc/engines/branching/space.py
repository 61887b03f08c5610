"""The reachable states of a system as an algebra of sets, and the searches that need no more than that."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Generic, Protocol, Self, TypeVar

from bmc.circuit.gates import TRUE
from bmc.circuit.system import System
from bmc.engines.engine import OUT_OF_MEMORY, OutOfReach, Work


class StateSet(Protocol):
    """What Python's `set` offers. An empty set is false."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...


S = TypeVar("S", bound=StateSet)


class Space(ABC, Generic[S]):
    """Justice may read inputs, so it is about steps. Compassion is about states. No method changes a set it is given.

    Ask nothing else until `explored` is done.
    """

    #: How the sets are held, for the line that names a proof.
    method: str
    nothing: S
    initial: S
    reachable: S

    def __init__(self, system: System, most_steps: int | None = None) -> None:
        self.system, self.most_steps = system, most_steps
        self.justice = system.justice or (TRUE,)
        #: How many distances from the initial states there are, 0 included. NuSMV calls it the diameter.
        self.layers = 0
        self.is_explored = False
        self._failure = "an earlier search was interrupted"
        self._fair: S | None = None

    def explored(self) -> Work[None]:
        """Finds the reachable states. A caller takes the work up where the one before it left off."""
        try:
            for _ in self._exploration:
                yield
        except OutOfReach as failure:
            self._failure = str(failure)
        except MemoryError:
            self._failure = OUT_OF_MEMORY
        if not self.is_explored:
            raise OutOfReach(self._failure)

    @cached_property
    def _exploration(self) -> Work[None]:
        return self._explore()

    @abstractmethod
    def _explore(self) -> Work[None]:
        """Sets `initial`, `reachable`, `layers` and at last `is_explored`."""

    @property
    def gains_ground(self) -> bool:
        """Whether the work so far suggests that it will soon be done."""
        return self.is_explored

    def begin_layer(self) -> None:
        if self.most_steps is not None and self.layers > self.most_steps:
            raise OutOfReach(f"the search stops at bound {self.most_steps}")
        self.layers += 1

    @abstractmethod
    def where(self, literal: int) -> Work[S]:
        """The reachable states in which a literal over latches holds."""

    @abstractmethod
    def successors(self, states: S, condition: int = TRUE) -> Work[S]:
        """Where one step leads. With one of `justice` as the condition, only steps that meet it count."""

    @abstractmethod
    def predecessors(self, states: S, within: S, condition: int = TRUE) -> Work[S]:
        """The states of `within` that have such a step into `states`."""

    @abstractmethod
    def fair_core(self, within: S) -> Work[S]:
        """A part of `within` that has all of its fair cycles.

        Without leaving the core, each of its states can reach a step of each justice condition, and each that has
        a compassion premise can reach the response.
        """

    @abstractmethod
    def endless(self, within: S) -> Work[S]:
        """The states with an infinite path, fair or not, that never leaves `within`."""

    @abstractmethod
    def pick(self, states: S) -> S:
        """A set of just one of them."""

    @abstractmethod
    def true_latches(self, state: S) -> frozenset[int]:
        """Of a set that `pick` gave."""

    @abstractmethod
    def count(self, states: S) -> int: ...

    def as_literal(self, states: S) -> int | None:
        """The set as a gate of the circuit, for a solver to check. None if it would be too large."""
        return None

    def reaching(self, goal: S, within: S) -> Work[S]:
        """The least fixpoint of Z = goal ∨ (within ∧ EX Z)."""
        reached, frontier = goal | self.nothing, goal
        while frontier and reached != within:
            frontier = (yield from self.predecessors(frontier, within)) - reached
            reached |= frontier
        return reached

    def staying(self, within: S) -> Work[S]:
        """The states with a fair path that never leaves `within`."""
        return (yield from self.reaching((yield from self.fair_core(within)), within))

    def dead_ends(self) -> Work[S]:
        if not self.system.trans:
            return self.nothing
        return self.reachable - (yield from self.predecessors(self.reachable, self.reachable))

    def fair(self) -> Work[S]:
        """The states where some infinite fair path starts."""
        if self._fair is None:
            is_total = not self.system.fairness and not (yield from self.dead_ends())
            self._fair = self.reachable if is_total else (yield from self.staying(self.reachable))
        return self._fair

    def rings(self, start: S, hold: S, goal: S) -> Work[list[S]]:
        """The states 0, 1, 2, ... steps from `start` by way of `hold`, until a ring meets `goal` or none is new."""
        rings, seen = [start], start | self.nothing
        while not rings[-1] & goal and (fresh := (yield from self.successors(rings[-1] & hold)) - seen):
            rings.append(fresh)
            seen |= fresh
        return rings

    def way_back(self, rings: Sequence[S], hold: S, end: S) -> Work[list[S]]:
        """One state of each ring, on a path by way of `hold` to a state of `end`, which is in the last."""
        way = [self.pick(end)]
        for ring in reversed(rings[:-1]):
            way.append(self.pick((yield from self.predecessors(way[-1], ring)) & hold))
        return way[::-1]


def with_compassion_on_states(system: System) -> System:
    """A compassion condition that reads inputs is remembered in a latch, which recurs just if the condition does."""
    circuit, inputs = system.circuit, set(system.inputs)
    memories = {
        literal: circuit.leaf("a compassion condition held")
        for literal in dict.fromkeys(literal for pair in system.compassion for literal in pair)
        if not inputs.isdisjoint(circuit.support([literal]))
    }
    pairs = tuple((memories.get(first, first), memories.get(second, second)) for first, second in system.compassion)
    latches = {latch: literal for literal, latch in memories.items()}
    return system.extended(latches, [-latch for latch in latches])._replace(compassion=pairs)
