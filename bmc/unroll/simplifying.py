"""The paths of `Unroller`, with fewer clauses and variables.

A path has up to three stretches. While the state is forced, constants are propagated (`ConstantRun`). Then, if the
search allows it and while each step touches little, only what changes is encoded (`SparseRun`). From there on it is
the plain unrolling, but of a simplified step, and a latch is its next-state function and no variable of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.initial import only_initial_state
from bmc.circuit.system import System
from bmc.sat.cnf import Cnf
from bmc.sat.query import Query
from bmc.unroll.constant_run import ConstantRun
from bmc.unroll.sparse_run import SparseRun
from bmc.unroll.transition_cnf import TransitionCnf, require
from bmc.unroll.unroller import Unroller


class SimplifyingUnroller(Unroller):
    """`is_impossible` allows the sparse stretch, which asks it about literals of `cnf`."""

    def __init__(
        self,
        system: System,
        observed: Iterable[int],
        cnf: Cnf,
        deadline: float = inf,
        is_impossible: Callable[[int], bool] | None = None,
    ) -> None:
        self._only_start = only_initial_state(system, deadline)
        self._is_impossible = None if system.fairness else is_impossible
        #: The run that takes the next step. None once the plain unrolling has taken over.
        self._growing: ConstantRun | SparseRun | None = None
        #: The run that knows each state before that.
        self._runs: dict[int, ConstantRun | SparseRun] = {}
        super().__init__(system, observed, cnf)

    def _start(self) -> None:
        system, cnf = self.system, self.cnf
        if self._only_start is not None:
            self._growing = self._runs[0] = ConstantRun(system, self._only_start, self._observed)
            return
        fixed, others = system.initial_literals()
        latches = [(TRUE if fixed[latch] > 0 else FALSE) if latch in fixed else cnf.fresh() for latch in system.latches]
        require(cnf, system, others, latches)
        self._next_stretch(latches)

    def extend(self) -> None:
        while self._growing is not None and not self._growing.extend():
            self._next_stretch(self.state(self.steps))
        if self._growing is not None:
            self.steps += 1
            self._runs[self.steps] = self._growing
        else:
            functions = self._add_step()
            self.steps += 1
            self._add_state(functions)

    def _next_stretch(self, latches: list[int]) -> None:
        if self._is_impossible is None or isinstance(self._growing, SparseRun):
            self._growing = None
            self._runs.pop(self.steps, None)
            self._add_state(latches)
        else:
            sparse = SparseRun(self.system, latches, self.steps, self._observed, self.cnf, self._is_impossible)
            self._growing = self._runs[self.steps] = sparse

    def at(self, literal: int, time: int) -> int:
        return self._runs[time].values[time][literal] if time in self._runs else super().at(literal, time)

    def state(self, time: int) -> list[int]:
        return self._runs[time].state(time) if time in self._runs else super().state(time)

    @property
    def forced(self) -> ConstantRun | None:
        """The system's only path of this length, if that is known without a solver."""
        return self._growing if isinstance(self._growing, ConstantRun) else None

    def closing(self) -> int:
        if self.forced is None:
            return super().closing()
        return self.cnf.any_of([self.loop_selector(time) for time in self.forced.repeated_times()])

    def _true_inputs(self, holds: Callable[[int], bool], time: int) -> frozenset[int]:
        system = self.system
        if not system.inputs or isinstance(self._runs.get(time), ConstantRun):
            return frozenset()
        if time in self._runs:
            return super()._true_inputs(holds, time)
        # A simplified step has lost its inputs, so a solver finds some that take the same step.
        literals = (*system.latches, *system.latches.values(), *system.fairness)
        bits = (*self.state(time), *self.state(time + 1), *[self.at(condition, time) for condition in system.fairness])
        step = [literal if holds(bit) else -literal for literal, bit in zip(literals, bits, strict=True)]
        return self._legal_steps.completion(step, system.inputs)

    @cached_property
    def _legal_steps(self) -> Query:
        return Query(self.system.circuit, self.system.step_constraints)

    @cached_property
    def _transition(self) -> TransitionCnf:
        return TransitionCnf(self.system, self._observed, simplify=True)
