"""Stepping through a model: its initial states, the steps that leave a state, random walks, and dead ends.

Each is a SAT question about one copy of the circuit, so no state graph is built. Fairness plays no part.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from random import Random

from bmc.circuit.gates import TRUE, Circuit
from bmc.circuit.initial import initial_state
from bmc.circuit.simulation import UNKNOWN, Simulation
from bmc.circuit.system import Run
from bmc.lowering import bit_values
from bmc.lowering.codes import OneHotCode, RangeCode
from bmc.lowering.model import LoweredModel
from bmc.lowering.obligations import discharge_obligations
from bmc.sat.query import Query
from kripke.expr import Expr, Var
from kripke.model import Model
from kripke.replay import replay
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.trace import Trace, Valuation

NO_INITIAL_STATE = "the model has no initial state: its INIT, INVAR and init() contradict one another"


def walk(model: Model, steps: int, seed: int = 0) -> Trace:
    """A random run of that many steps. A shorter one ends in a state that has no successor."""
    stepper, random = Stepper(model), Random(seed)
    start = stepper.random_start(TRUE, random)
    if start is None:
        raise InputError.at(None, NO_INITIAL_STATE)
    trace = stepper.random_steps(start, steps, TRUE, random)
    replay(model, trace)
    return trace


class Stepper:
    """A `condition` is a literal from `in_state`, `on_arrival` or `both`. A state that is passed in must be legal."""

    @deep_recursion()
    def __init__(self, model: Model) -> None:
        discharge_obligations(model, None)
        self._lowered = LoweredModel(model)
        self._system, self._circuit = self._lowered.system, self._lowered.circuit

    def in_state(self, expr: Expr) -> int:
        """`expr` holds in a state, or on the step that leaves it if it reads inputs or `next`."""
        return self._lowered.literal(expr)

    def on_arrival(self, expr: Expr) -> int:
        """`expr` holds of a step's inputs and of the state that it leads to."""
        return self._after([self.in_state(expr)])[0]

    def both(self, first: int, second: int) -> int:
        return self._circuit.both(first, second)

    def starts(self, condition: int) -> Iterator[Valuation]:
        """The initial states, ordered by their values."""
        query = Query(self._circuit, (*self._system.init, condition))
        fixed, _ = self._system.initial_literals()
        digits = [digit for digit in self._state_digits if abs(digit) not in fixed]
        for latches in _in_order(query, [], digits, self._system.latches):
            yield self._lowered.trace(Run(latches)).initial

    def steps_from(self, state: Valuation, condition: int) -> Iterator[Trace]:
        """Each step as a trace, ordered by the state that it leads to and then by its inputs."""
        latches = self._true_latches(state)
        simulation = Simulation(self._system, latches)
        with deep_recursion():
            digits = [digit for digit in self._step_digits if simulation.value(digit) == UNKNOWN]
        given = [condition, *(latch if latch in latches else -latch for latch in self._system.latches)]
        for inputs in _in_order(self._steps, given, digits, self._system.inputs):
            yield self._lowered.trace(Run(latches, (inputs,)))

    @deep_recursion()
    def random_start(self, condition: int, random: Random) -> Valuation | None:
        fixed, constraints = self._system.initial_literals()
        free = [latch for latch in self._system.latches if latch not in fixed]
        starts = _Sampler(self._circuit, [*constraints, *self._circuit.conjuncts([condition])], free, random)
        chosen = starts.sample([fixed[latch] for latch in starts.context])
        if chosen is None:
            return None
        return self._lowered.trace(Run(chosen | {latch for latch, literal in fixed.items() if literal > 0})).initial

    @deep_recursion()
    def random_steps(self, state: Valuation, steps: int, condition: int, random: Random) -> Trace:
        """The trace is shorter if it comes to a state from which no step meets the condition."""
        system, latches = self._system, self._true_latches(state)
        simulation = Simulation(system, latches)
        constraints = [*system.step_constraints, *self._circuit.conjuncts([condition])]
        moves = _Sampler(self._circuit, constraints, system.inputs, random)
        inputs: list[frozenset[int]] = []
        while len(inputs) < steps:
            chosen = moves.sample([latch if simulation.holds(latch) else -latch for latch in moves.context])
            if chosen is None:
                break
            simulation.step(chosen)
            inputs.append(chosen)
        return self._lowered.trace(Run(latches, tuple(inputs)))

    @deep_recursion()
    def to_dead_end(self, reachable: bool, deadline: float) -> Trace | None:
        """A run to a state with no successor. Unless it must be `reachable`, the run may start in any legal state."""
        from bmc.sanity.dead_ends import DeadEndSearch

        system = self._system if reachable else self._system._replace(init=self._system.known)
        if not system.trans or initial_state(system, deadline) is None:
            return None
        run = DeadEndSearch(system).run_to_dead_end(deadline)
        return run and self._lowered.trace(run)

    @cached_property
    def _steps(self) -> Query:
        return Query(self._circuit, self._system.step_constraints)

    @cached_property
    def _state_digits(self) -> list[int]:
        return [digit for var in self._lowered.leaves if var.role != "input" for digit in self._digits(var)]

    @cached_property
    def _step_digits(self) -> list[int]:
        inputs = [digit for var in self._lowered.leaves if var.role == "input" for digit in self._digits(var)]
        return [*self._after(self._state_digits), *inputs]

    def _digits(self, variable: Var) -> list[int]:
        """Literals that, read as a binary number, grow with the variable's value."""
        code, stored = self._lowered.codes[variable], self._lowered.leaves[variable]
        if isinstance(code, OneHotCode):
            return [-bit for bit in stored]
        if not isinstance(code, RangeCode):
            return list(reversed(stored))
        integer = code.load(self._circuit, stored)
        digits = list(reversed(integer.bits))
        return [-digits[0], *digits[1:]] if integer.low < 0 else digits

    def _after(self, literals: Iterable[int]) -> list[int]:
        return self._circuit.substitute(literals, self._system.latches)

    def _true_latches(self, state: Valuation) -> frozenset[int]:
        return frozenset(
            stored[position]
            for var, stored in self._lowered.leaves.items()
            if var.role != "input"
            for position, bit in self._lowered.codes[var]
            .store(self._circuit, bit_values.constant(state[var.name]))
            .items()
            if bit == TRUE
        )


def _in_order(query: Query, given: list[int], digits: list[int], leaves: Iterable[int]) -> Iterator[frozenset[int]]:
    """For each possible value of `digits`, from the least up, the `leaves` that are TRUE in a model of it.

    This walks a binary tree, and asks the solver only about a branch that the last model does not take.
    """
    digits = [digit for digit in digits if abs(digit) != TRUE]
    query.define(digits)
    untried: list[list[int]] = [[]]
    while untried:
        prefix = untried.pop()
        if not query.satisfiable([*given, *prefix]):
            continue
        ones, true_leaves = query.true_among(digits), query.true_among(leaves)
        for digit in digits[len(prefix) :]:
            if digit in ones and query.satisfiable([*given, *prefix, -digit]):
                ones, true_leaves = query.true_among(digits), query.true_among(leaves)
            if digit not in ones:
                untried.append([*prefix, digit])
            prefix.append(digit if digit in ones else -digit)
        yield true_leaves


class _Sampler:
    """Random values of the `free` leaves that satisfy the constraints.

    Each leaf is given a random wish. Where constraints forbid the wishes, the solver names some that clash, and one
    of those is dropped. So wide ranges and TRANS cost no enumeration, and a dead end is certain.
    """

    def __init__(self, circuit: Circuit, constraints: Sequence[int], free: Iterable[int], random: Random) -> None:
        self._free, self._random = list(free), random
        self._query = Query(circuit, constraints) if constraints else None
        self._constrained = set(circuit.support(constraints))
        #: The other leaves that the constraints read.
        self.context = sorted(self._constrained.difference(self._free))

    def sample(self, context: Sequence[int]) -> frozenset[int] | None:
        """The free leaves that are TRUE, given a literal for each leaf of the context; None if nothing fits."""
        wishes = [leaf if self._random.getrandbits(1) else -leaf for leaf in self._free]
        granted = frozenset(wish for wish in wishes if wish > 0 and wish not in self._constrained)
        if self._query is None:
            return granted
        disputed = dict.fromkeys(wish for wish in wishes if abs(wish) in self._constrained)
        while not self._query.satisfiable([*context, *disputed]):
            clashing = sorted(wish for wish in self._query.core() if wish in disputed)
            if not clashing:
                return None
            del disputed[self._random.choice(clashing)]
        return granted | self._query.true_among(leaf for leaf in self._free if leaf in self._constrained)
