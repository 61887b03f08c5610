"""Init(s_0) ∧ Trans(s_0, s_1) ∧ ... ∧ Trans(s_{k-1}, s_k): the paths of a system, one step longer at a time.

The clauses of one state, and of the step that leaves it, are made once. Each time step is a copy of them under a
substitution of its own, which gives every latch, input and gate a new variable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from bmc.circuit.gates import TRUE
from bmc.circuit.system import Run, System
from bmc.sat.cnf import Cnf
from bmc.sat.solver import check_clock
from bmc.unroll.transition_cnf import Substitution, TransitionCnf, fresh_latches, require


class Unroller:
    """The `Path` that an encoding is given. `observed` are the literals over latches that `at` will be asked for."""

    def __init__(self, system: System, observed: Iterable[int], cnf: Cnf) -> None:
        self.system, self.cnf = system, cnf
        self.justice, self.compassion = system.justice, system.compassion
        #: The bound k: the path has states 0..k.
        self.steps = 0
        self._observed = list(dict.fromkeys(observed))
        self._substitutions: dict[int, Substitution] = {}
        self._selectors: list[int] = []
        self._at_loop: list[int] = []
        self._loop_state: list[int] = []
        self._start()

    def _start(self) -> None:
        """Adds Init(s_0)."""
        with self.cnf.part("init"):
            latches = fresh_latches(self.cnf, self.system, time=0)
            require(self.cnf, self.system, self.system.init, latches)
        self._add_state(latches)

    def extend(self) -> None:
        """Adds Trans(s_k, s_{k+1}): each latch of the new state equals its next-state function."""
        with self.cnf.part("trans", self.steps):
            functions = self._add_step()
            latches = fresh_latches(self.cnf, self.system, time=self.steps + 1)
            self.cnf.equate(latches, functions)
        self.steps += 1
        self._add_state(latches)

    def at(self, literal: int, time: int) -> int:
        """An observed literal in state `time`, or a fairness condition on the step that leaves it."""
        return self._substitutions[time][self._transition.numbers[literal]]

    def state(self, time: int) -> list[int]:
        """The CNF literal of each latch."""
        return self._substitutions[time][self._transition.latches]

    def same_state(self, first: int, second: int) -> int:
        """A literal that holds exactly when the states at two times are equal."""
        with self.cnf.part("loop"):
            return self.cnf.all_of(map(self.cnf.iff, self.state(first), self.state(second)))

    def loop_selector(self, time: int) -> int:
        """A free variable that picks `time` as the start of the loop. See `closing`."""
        while len(self._selectors) <= time:
            self._selectors.append(self.cnf.fresh(f"the loop starts at time {len(self._selectors)}"))
        return self._selectors[time]

    def closing(self) -> int:
        """A literal that makes the last state equal the one whose `loop_selector` holds. At most one may.

        Both are compared with one shared copy of the state, so the clauses are linear in k.
        """
        cnf = self.cnf
        with cnf.part("loop"):
            if not self._at_loop:
                names = self.system.circuit.names
                self._loop_state = [cnf.fresh(f"{names[latch]} in the loop state") for latch in self.system.latches]
            for time in range(len(self._at_loop), self.steps + 1):
                check_clock(cnf.deadline)
                self._at_loop.append(cnf.fresh(f"state {time} is the loop state"))
                cnf.add(-self.loop_selector(time), self._at_loop[time])
                cnf.equate(self.state(time), self._loop_state, condition=self._at_loop[time])
        return self._at_loop[self.steps]

    def run(self, holds: Callable[[int], bool], loop_start: int | None = None) -> Run:
        """The path that an assignment to the CNF describes."""
        initial = frozenset(latch for latch, bit in zip(self.system.latches, self.state(0), strict=True) if holds(bit))
        return Run(initial, tuple(self._true_inputs(holds, time) for time in range(self.steps)), loop_start)

    def _true_inputs(self, holds: Callable[[int], bool], time: int) -> frozenset[int]:
        return frozenset(leaf for leaf in self.system.inputs if holds(self.at(leaf, time)))

    @cached_property
    def _transition(self) -> TransitionCnf:
        return TransitionCnf(self.system, self._observed)

    def _add_state(self, latches: Sequence[int]) -> None:
        """Starts the substitution for time k, with the latches and the observed gates."""
        self._substitutions[self.steps] = self._transition.state.copy(self.cnf, [TRUE, *latches], self.steps)

    def _add_step(self) -> list[int]:
        """Completes it, with the inputs and the other gates. Returns the literals of the next-state functions."""
        time, transition = self.steps, self._transition
        so_far = self._substitutions[time][1 : transition.state.variables + 1]
        substitution = self._substitutions[time] = transition.step.copy(self.cnf, so_far, time)
        return [substitution[function] for function in transition.next_state]
