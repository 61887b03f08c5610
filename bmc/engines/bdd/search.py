"""Invariants and LTL with BDDs. The question comes as a product with the formula's tableau, as for every engine."""

from __future__ import annotations

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability
from bmc.engines.bdd.diagrams import Bdd
from bmc.engines.bdd.space import States, SymbolicStates
from bmc.engines.branching.paths import Path
from bmc.engines.engine import Found, Outcome, Proved, Work
from bmc.evidence.certificate import Certificate
from bmc.evidence.proofs import Fixpoint

#: A solver is asked to check the reachable states only if their diagram has no more nodes.
_LARGEST_CHECKED = 1_000


def reach_bad_state(question: Reachability, most_steps: int | None) -> Work[Outcome]:
    """Breadth first, so the path is a shortest one."""
    space = SymbolicStates(question.system, most_steps)
    yield from space.prepare()
    bad = yield from space.where(question.bad)
    rings, reached = [space.initial], space.initial
    while rings[-1]:
        space.begin_layer()
        if arrived := rings[-1] & bad:
            path = Path(space, space.initial)
            path.follow((yield from space.way_back(rings, reached, arrived)))
            return Found((yield from path.run()), shortest=True)
        rings.append((yield from space.successors(rings[-1])) - reached)
        reached |= rings[-1]
    is_small = reached.diagram.node_count() <= _LARGEST_CHECKED
    invariant = Certificate(question, ((_as_gates(space, reached),),)) if is_small else None
    return Proved("BDD fixpoints: no reachable state is bad", Fixpoint(invariant))


def find_fair_path(product: System, most_steps: int | None) -> Work[Outcome]:
    space = SymbolicStates(product, most_steps)
    yield from space.explored()
    core = yield from space.fair_core(space.reachable)
    if not core:
        return Proved("BDD fixpoints: no fair cycle breaks it", Fixpoint(None))
    path = Path(space, space.initial)
    yield from path.go_to(core, space.reachable)
    yield from path.loop_within(core)
    return Found((yield from path.run()))


def _as_gates(space: SymbolicStates, states: States) -> int:
    """A literal for the set: one if-then-else gate for each node."""
    diagrams, circuit = space.diagrams, space.system.circuit
    literals = {diagrams.true: TRUE, diagrams.false: FALSE}

    def literal(diagram: Bdd) -> int:
        if diagram not in literals:
            variable, branches = diagram.node_var(), diagram.cofactors()
            assert variable is not None and branches is not None
            literals[diagram] = circuit.ite(circuit.any_of(diagrams.latches_of[variable]), *map(literal, branches))
        return literals[diagram]

    return literal(states.diagram)
