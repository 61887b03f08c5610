"""Init(s_0) ∧ Trans(s_0, s_1) ∧ ... ∧ Trans(s_{k-1}, s_k): the paths of a system, one step longer at a time.

This module alone gives a literal of the circuit a time. A path has up to three stretches. While the
state is forced, constants are propagated. Then, if the search allows it and while each step touches
little, only what changes is encoded. From there on, one frame of CNF is stamped out for each step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.initial import only_initial_state
from bmc.circuit.system import Run, System
from bmc.sat.cnf import Cnf
from bmc.sat.query import Query
from bmc.sat.solver import check_clock
from bmc.sat.tseitin import Tseitin
from bmc.unroll.constant_run import ConstantRun
from bmc.unroll.sparse_run import SparseRun
from bmc.unroll.transition_cnf import Frame, Template
from kripke.text.diagnostics import InternalError


class Signal(NamedTuple):
    """The meaning of a CNF variable that is a node of the circuit at one time."""

    node: int
    time: int
    #: A leaf's name; None for a gate.
    name: str | None

    def __str__(self) -> str:
        return f"{self.name or f'gate {self.node}'} at time {self.time}"


class Unrolling:
    """`observed` are the literals over latches that `at` will be asked for.

    Without `simplify` nothing is propagated, and every latch has a variable of its own at every time.
    `is_impossible` allows the sparse stretch, which asks it about literals of `cnf`.
    """

    def __init__(
        self,
        system: System,
        observed: Iterable[int],
        cnf: Cnf,
        simplify: bool = True,
        deadline: float = inf,
        is_impossible: Callable[[int], bool] | None = None,
    ) -> None:
        self.system, self.cnf = system, cnf
        #: The bound k: the path has states 0..k.
        self.steps = 0
        self._observed = list(dict.fromkeys(observed))
        self._simplify = simplify
        self._is_impossible = is_impossible if simplify and not system.fairness else None
        self._sparse: SparseRun | None = None
        self._sparse_from = 0
        #: For each time that is stamped, the table from the frame's literals to the CNF's.
        self._tables: dict[int, list[int]] = {}
        self._selectors: list[int] = []
        self._at_loop: list[int] = []
        self._loop_state: list[int] = []
        start = only_initial_state(system, deadline) if simplify else None
        self._forced = None if start is None else ConstantRun(system, start, self._observed)
        if self._forced is None:
            with cnf.part("init"):
                latches = self._initial_latches()
            self._go_on_from(latches)

    @property
    def justice(self) -> Sequence[int]:
        return self.system.justice

    @property
    def compassion(self) -> Sequence[tuple[int, int]]:
        return self.system.compassion

    @property
    def is_forced(self) -> bool:
        """Whether the system has just one path of this length, known without a solver."""
        return not self._tables and self._sparse is None

    def extend(self) -> None:
        """Adds Trans(s_k, s_{k+1})."""
        if self._forced is not None and self.is_forced:
            if self._forced.extend():
                self.steps += 1
                return
            self._go_on_from(self._forced.state(self.steps))
        if self._sparse is not None and not self._tables:
            if self._sparse.extend():
                self.steps += 1
                return
            self._add_state(self.state(self.steps))
        frame, cnf, time = self._frame, self.cnf, self.steps
        with cnf.part("trans", time):
            table = self._tables[time] = frame.step.stamp(cnf, self._tables[time][1 : frame.state.variables + 1])
            self._name(table, time, frame.state.variables)
            latches = [table[function] for function in frame.next_state]
            if not self._simplify:
                functions, latches = latches, self._fresh_latches(time + 1)
                self._equate(TRUE, latches, functions)
        self.steps += 1
        self._add_state(latches)

    def at(self, literal: int, time: int) -> int:
        """An observed literal in state `time`, or a fairness condition on the step that leaves it."""
        if time in self._tables:
            return self._tables[time][self._frame.numbers[literal]]
        if self._sparse is not None and time >= self._sparse_from:
            return self._sparse.values[time - self._sparse_from][literal]
        assert self._forced is not None
        return self._forced.values[time][literal]

    def state(self, time: int) -> list[int]:
        """The CNF literal of each latch."""
        if time in self._tables:
            return self._tables[time][2 : 2 + len(self.system.latches)]
        if self._sparse is not None and time >= self._sparse_from:
            return self._sparse.state(time - self._sparse_from)
        assert self._forced is not None
        return self._forced.state(time)

    def same_state(self, first: int, second: int) -> int:
        """A literal that holds exactly when the states at two times are equal."""
        with self.cnf.part("loop"):
            return self.cnf.all_of(map(self.cnf.iff, self.state(first), self.state(second)))

    def repeated_times(self) -> list[int]:
        """On a forced path, the earlier times whose state equals the last one; else none."""
        return self._forced.repeated_times() if self._forced is not None and self.is_forced else []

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
        if self.is_forced:
            return cnf.any_of([self.loop_selector(time) for time in self.repeated_times()])
        with cnf.part("loop"):
            if not self._at_loop:
                names = self.system.circuit.names
                self._loop_state = [cnf.fresh(f"{names[latch]} in the loop state") for latch in self.system.latches]
            for time in range(len(self._at_loop), self.steps + 1):
                check_clock(cnf.deadline)
                self._at_loop.append(cnf.fresh(f"state {time} is the loop state"))
                cnf.add(-self.loop_selector(time), self._at_loop[time])
                self._equate(self._at_loop[time], self.state(time), self._loop_state)
        return self._at_loop[self.steps]

    def run(self, holds: Callable[[int], bool], loop_start: int | None = None) -> Run:
        """The path that an assignment to the CNF describes."""
        system = self.system

        def signed(literals: Iterable[int], variables: Iterable[int]) -> list[int]:
            return [literal if holds(bit) else -literal for literal, bit in zip(literals, variables, strict=True)]

        # A simplified frame has lost its inputs, so a solver finds some that take the same step.
        steps = cache(lambda: Query(system.circuit, (*system.trans, *system.input_ranges)))

        def inputs_at(time: int) -> frozenset[int]:
            if not system.inputs or (self._forced is not None and time < self._forced.steps):
                return frozenset()
            if time not in self._tables or not self._simplify:
                return frozenset(leaf for leaf in system.inputs if holds(self.at(leaf, time)))
            step = signed(system.latches, self.state(time)) + signed(system.latches.values(), self.state(time + 1))
            step += signed(system.fairness, [self.at(condition, time) for condition in system.fairness])
            if not steps().satisfiable(step):
                raise InternalError("the unrolling took a step that the model does not have")
            return steps().true_among(system.inputs)

        start = self._forced.initial if self._forced is not None else signed(system.latches, self.state(0))
        initial = frozenset(literal for literal in start if literal > 0)
        return Run(initial, tuple(map(inputs_at, range(self.steps))), loop_start)

    @cached_property
    def _frame(self) -> Frame:
        return Frame(self.system, self._observed, self._simplify)

    def _initial_latches(self) -> list[int]:
        system = self.system
        fixed, conjuncts = system.initial_literals() if self._simplify else ({}, list(system.init))
        latches = [
            (TRUE if fixed[latch] > 0 else FALSE) if latch in fixed else self.cnf.fresh(self._signal(latch, 0))
            for latch in system.latches
        ]
        tseitin = Tseitin(system.circuit, system.latches, roots=conjuncts)
        tseitin.require(conjuncts)
        table = Template(tseitin.take_clauses(), tseitin.variables).stamp(self.cnf, [TRUE, *latches])
        self._name(table, 0, 1 + len(latches), tseitin.numbers)
        return latches

    def _fresh_latches(self, time: int) -> list[int]:
        if self.cnf.meanings is None:
            return list(self.cnf.fresh_block(len(self.system.latches)))
        return [self.cnf.fresh(self._signal(latch, time)) for latch in self.system.latches]

    def _go_on_from(self, latches: list[int]) -> None:
        if self._is_impossible is None:
            self._add_state(latches)
        else:
            self._sparse = SparseRun(self.system, latches, self._observed, self.cnf, self._is_impossible)
            self._sparse_from = self.steps

    def _add_state(self, latches: list[int]) -> None:
        table = self._tables[self.steps] = self._frame.state.stamp(self.cnf, [TRUE, *latches])
        self._name(table, self.steps, 1 + len(latches))

    def _equate(self, condition: int, left: Sequence[int], right: Sequence[int]) -> None:
        guard = () if condition == TRUE else (-condition,)
        pairs = zip(left, right, strict=True)
        literals = [literal for one, other in pairs for literal in (*guard, -one, other, *guard, one, -other)]
        self.cnf.add_batch(len(guard) + 2, literals)

    def _name(self, table: list[int], time: int, existing: int, numbers: dict[int, int] | None = None) -> None:
        """Records the meanings of the variables that a stamp has just made."""
        if self.cnf.meanings is not None:
            for node, number in (numbers or self._frame.numbers).items():
                if existing < number <= len(table) // 2:
                    self.cnf.meanings[table[number]] = self._signal(node, time)

    def _signal(self, node: int, time: int) -> Signal:
        return Signal(node, time, self.system.circuit.names.get(node))
