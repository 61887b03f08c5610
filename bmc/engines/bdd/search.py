"""Invariants and LTL with BDDs. The question comes as a product with the formula's tableau, as for every engine."""

from __future__ import annotations

from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability
from bmc.engines.bdd.space import SymbolicStates
from bmc.engines.branching.paths import Path
from bmc.engines.engine import Found, Outcome, Proved, Work
from bmc.evidence.certificate import SharedInvariant
from bmc.evidence.proofs import Fixpoint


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
    literal = space.as_literal(reached)
    invariant = None if literal is None else SharedInvariant(question.system, literal)
    return Proved("BDD fixpoints: no reachable state is bad", Fixpoint(invariant, question.bad))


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
