"""A transition system in functional form: latches, their next-state functions, free inputs and constraints.

This is all that the engines see. A state is a value for each latch. A step picks inputs that satisfy
`input_ranges` and `trans`, and leads to the state that `latches` computes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bmc.circuit.gates import LEAF, Circuit


class System(NamedTuple):
    circuit: Circuit
    #: Each latch, and its next value as a literal over latches and inputs.
    latches: Mapping[int, int]
    inputs: tuple[int, ...] = ()
    #: Conjuncts over latches that define the initial states.
    init: tuple[int, ...] = ()
    #: Conjuncts over latches and inputs that every step satisfies. Only these can cause a dead end.
    trans: tuple[int, ...] = ()
    #: Conjuncts over inputs alone, which rule out illegal codes. Inputs that are all FALSE satisfy them.
    input_ranges: tuple[int, ...] = ()
    #: Conjuncts over latches that hold in every reachable state by construction. Proofs may lean on them.
    known: tuple[int, ...] = ()
    justice: tuple[int, ...] = ()
    compassion: tuple[tuple[int, int], ...] = ()
    #: The latches of each variable. It is a hint on where to look for lemmas, and may name latches that are gone.
    words: tuple[tuple[int, ...], ...] = ()
    #: The words of which just one latch is TRUE in every reachable state. A cone keeps all of one, or none.
    one_hot: tuple[tuple[int, ...], ...] = ()

    @property
    def fairness(self) -> tuple[int, ...]:
        """Every literal that a fairness constraint mentions."""
        return (*self.justice, *(literal for pair in self.compassion for literal in pair))

    @property
    def step_constraints(self) -> tuple[int, ...]:
        return (*self.trans, *self.input_ranges)

    def initial_literals(self) -> tuple[dict[int, int], list[int]]:
        """The latches whose initial value `init` states outright, each with its literal, and the other conjuncts."""
        fixed: dict[int, int] = {}
        others = []
        for conjunct in self.init:
            if abs(conjunct) not in self.latches or fixed.setdefault(abs(conjunct), conjunct) != conjunct:
                others.append(conjunct)
        return fixed, others

    def extended(
        self, latches: Mapping[int, int], init: Iterable[int], inputs: Iterable[int] = (), trans: Iterable[int] = ()
    ) -> System:
        """The system with more latches, inputs and constraints."""
        return self._replace(
            latches={**self.latches, **latches},
            inputs=(*self.inputs, *inputs),
            init=(*self.init, *init),
            trans=(*self.trans, *self.circuit.conjuncts(trans)),
        )

    def without_fairness(self) -> System:
        return self._replace(justice=(), compassion=())


class Run(NamedTuple):
    """A path, given by what is TRUE: the latches at the start, and the inputs of each step."""

    initial: frozenset[int]
    inputs: tuple[frozenset[int], ...] = ()
    loop_start: int | None = None

    @property
    def steps(self) -> int:
        return len(self.inputs)


def cone_of_influence(system: System, observed: Iterable[int]) -> System:
    """The part of a system with an initial state that can affect `observed`, a constraint on steps, or fairness.

    What is left out has next-state functions and nothing else, so it can follow any path of the cone.
    It need not repeat when the cone does, though: a lasso has to be tried on the whole system.
    """
    circuit = system.circuit
    # A leaf brings in the conjuncts that mention it, and so every leaf that they tie it to.
    ties: defaultdict[int, list[int]] = defaultdict(list)
    for conjunct in {*system.init, *system.input_ranges, *system.known}:
        if circuit.kinds[abs(conjunct)] != LEAF:
            for node in circuit.support((conjunct,)):
                ties[node].append(conjunct)
    kept = {1, *map(abs, (*observed, *system.trans, *system.fairness))}
    pending = list(kept)
    for node in pending:
        needed = circuit.operands[node] or (system.latches.get(node, node), *ties.get(node, ()))
        for other in map(abs, needed):
            if other not in kept:
                kept.add(other)
                pending.append(other)

    def inside(literals: tuple[int, ...]) -> tuple[int, ...]:
        return tuple([literal for literal in literals if abs(literal) in kept])

    return system._replace(
        latches={latch: function for latch, function in system.latches.items() if latch in kept},
        inputs=inside(system.inputs),
        init=inside(system.init),
        input_ranges=inside(system.input_ranges),
        known=inside(system.known),
    )
