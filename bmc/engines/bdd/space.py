"""Sets of states as BDDs: a `Space` whose cost follows the size of the diagrams, not the number of states.

Burch, Clarke, McMillan, Dill and Hwang, "Symbolic Model Checking: 10^20 States and Beyond" (1990). Fair cycles are
found by the fixpoint of Emerson and Lei (1986), with compassion as in Kesten, Pnueli and Raviv (1998).
"""

from __future__ import annotations

from dataclasses import dataclass
from operator import and_

from bmc.circuit.gates import FALSE, TRUE
from bmc.engines.bdd.diagrams import Bdd, Diagrams
from bmc.engines.bdd.relation import relation_of
from bmc.engines.branching.space import Space
from bmc.engines.engine import Work

#: Diagrams that have grown past this seldom stop, and a search of more layers is likely following a counter.
_MODEST_NODES, _MODEST_LAYERS = 100_000, 1_000
#: A solver is asked to check a set only if its diagram has no more nodes.
_LARGEST_CHECKED = 1_000


@dataclass(frozen=True, slots=True)
class States:
    diagram: Bdd

    def __and__(self, other: States) -> States:
        return States(self.diagram & other.diagram)

    def __or__(self, other: States) -> States:
        return States(self.diagram | other.diagram)

    def __sub__(self, other: States) -> States:
        return States(self.diagram & ~other.diagram)

    def __bool__(self) -> bool:
        return self.diagram.satisfiable()


class SymbolicStates(Space[States]):
    method = "BDD fixpoints"

    diagrams: Diagrams

    @property
    def gains_ground(self) -> bool:
        is_modest = not hasattr(self, "diagrams") or self.diagrams.largest < _MODEST_NODES
        return is_modest and (self.is_explored or self.layers < _MODEST_LAYERS)

    def prepare(self) -> Work[None]:
        """Builds the initial states and the relation, after which steps can be taken from any set."""
        system = self.system
        self.diagrams = diagrams = Diagrams(system)
        self.nothing, self.reachable = States(diagrams.false), States(diagrams.true)
        self._relation = yield from relation_of(system, diagrams)
        conditions = (TRUE, *self.justice)
        self._conditions = dict(zip(conditions, (yield from diagrams.of(conditions)), strict=True))
        # Bits of a one-hot word may spell a code that stands for no value.
        circuit = system.circuit
        legal = [circuit.any_of(word) for word in system.one_hot if word[0] in system.latches]
        initial = diagrams.true
        for conjunct in (yield from diagrams.of([*system.init, *legal])):
            initial = yield from diagrams.apply(and_, initial, conjunct)
        self.initial = States(initial)

    def _explore(self) -> Work[None]:
        yield from self.prepare()
        reached = frontier = self.initial
        while frontier:
            self.begin_layer()
            frontier = (yield from self.successors(frontier)) - reached
            reached |= frontier
        yield from self._relation.narrow_to(reached.diagram)
        self.reachable, self.is_explored = reached, True
        self.diagrams.lasting.append(reached.diagram)

    def where(self, literal: int) -> Work[States]:
        (diagram,) = yield from self.diagrams.of([literal], self.reachable.diagram)
        return States((yield from self.diagrams.apply(and_, diagram, self.reachable.diagram)))

    def successors(self, states: States, condition: int = TRUE) -> Work[States]:
        return States((yield from self._relation.image(states.diagram, self._conditions[condition])))

    def predecessors(self, states: States, within: States, condition: int = TRUE) -> Work[States]:
        anywhere = yield from self._relation.preimage(states.diagram, self._conditions[condition])
        return States((yield from self.diagrams.apply(and_, anywhere, within.diagram)))

    def fair_core(self, within: States) -> Work[States]:
        """Drops the states that cannot reach one of the conditions, until none is dropped."""
        compassion = []
        for premise, response in self.system.compassion:
            compassion.append(((yield from self.where(premise)), (yield from self.where(response))))
        core, before = within, self.nothing
        while core != before:
            before = core
            for condition in self.justice:
                core = (
                    yield from self.predecessors(core, core, condition)
                    if condition == TRUE
                    else self._meeting(core, condition)
                )
            for asking, answered in compassion:
                core = (core - asking) | (yield from self.reaching(core & answered, core))
        return core

    def _meeting(self, core: States, condition: int) -> Work[States]:
        return (yield from self.reaching((yield from self.predecessors(core, core, condition)), core))

    def endless(self, within: States) -> Work[States]:
        while (going_on := (yield from self.predecessors(within, within))) != within:
            within = going_on
        return within

    def pick(self, states: States) -> States:
        values = states.diagram.pick_cube()
        assert values is not None
        return States(self.diagrams.cube({variable: bool(values[variable]) for variable in self.diagrams.primed}))

    def true_latches(self, state: States) -> frozenset[int]:
        return frozenset(
            latch for latch in self.system.latches if (state.diagram & self.diagrams.leaves[latch]).satisfiable()
        )

    def as_literal(self, states: States) -> int | None:
        """One if-then-else gate for each node."""
        diagrams, circuit = self.diagrams, self.system.circuit
        literals = {diagrams.true: TRUE, diagrams.false: FALSE}

        def literal(diagram: Bdd) -> int:
            if diagram not in literals:
                variable, branches = diagram.node_var(), diagram.cofactors()
                assert variable is not None and branches is not None
                literals[diagram] = circuit.ite(circuit.any_of(diagrams.latches_of[variable]), *map(literal, branches))
            return literals[diagram]

        return literal(states.diagram) if states.diagram.node_count() <= _LARGEST_CHECKED else None

    def count(self, states: States) -> int:
        variables = self.diagrams.manager.num_vars()
        return states.diagram.sat_count(variables) >> variables - len(self.diagrams.primed)
