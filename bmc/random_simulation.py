"""A random walk through a model, the same for the same seed.

Each free bit is given a random wish. Where constraints forbid the wishes, the solver names some that clash,
and one of those is dropped. So wide ranges and TRANS cost no enumeration, and a dead end is certain.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from bmc.circuit.gates import Circuit
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run
from bmc.lowering.model import LoweredModel
from bmc.lowering.obligations import discharge_obligations
from bmc.sat.query import Query
from kripke.model import Model
from kripke.replay import replay
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.trace import Trace


@deep_recursion()
def walk(model: Model, steps: int, seed: int = 0) -> Trace:
    """A run of that many steps. A shorter one ends in a state that has no successor. Fairness plays no part."""
    discharge_obligations(model, None)
    lowered = LoweredModel(model)
    system, random = lowered.system, Random(seed)
    fixed, constraints = system.initial_literals()
    starts = _Sampler(system.circuit, constraints, [latch for latch in system.latches if latch not in fixed], random)
    chosen = starts.sample([fixed[latch] for latch in starts.context])
    if chosen is None:
        raise InputError.at(None, "the model has no initial state: its INIT, INVAR and init() contradict one another")
    initial = chosen | {latch for latch, literal in fixed.items() if literal > 0}
    simulation = Simulation(system, initial)
    moves = _Sampler(system.circuit, [*system.input_ranges, *system.trans], system.inputs, random)
    inputs: list[frozenset[int]] = []
    while len(inputs) < steps:
        chosen = moves.sample([latch if simulation.holds(latch) else -latch for latch in moves.context])
        if chosen is None:
            break
        simulation.step(chosen)
        inputs.append(chosen)
    trace = lowered.trace(Run(initial, tuple(inputs)))
    replay(model, trace)
    return trace


class _Sampler:
    """Random values of the `free` leaves that satisfy the constraints."""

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
