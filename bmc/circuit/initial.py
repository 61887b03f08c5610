"""Questions about a system's initial states."""

from __future__ import annotations

from collections.abc import Collection

from bmc.circuit.system import System
from bmc.sat.query import Query


def state_literals(system: System, true_latches: Collection[int]) -> list[int]:
    return [latch if latch in true_latches else -latch for latch in system.latches]


def starting_at(system: System, true_latches: Collection[int]) -> System:
    return system._replace(init=tuple(state_literals(system, true_latches)))


def initial_state(system: System, deadline: float, wanted: Collection[int] = ()) -> frozenset[int] | None:
    """The true latches of an initial state that has the `wanted` literals, if there is one."""
    fixed, others = system.initial_literals()
    if not others and all(fixed.setdefault(abs(literal), literal) == literal for literal in wanted):
        return frozenset(literal for literal in fixed.values() if literal > 0)
    query = Query(system.circuit, (*system.init, *wanted))
    return query.true_among(system.latches) if query.satisfiable((), deadline) else None


def only_initial_state(system: System, deadline: float) -> frozenset[int] | None:
    """The true latches of the initial state, if there is exactly one."""
    fixed, others = system.initial_literals()
    if not system.latches.keys() <= {*fixed, *system.circuit.support(others)}:
        return None
    state = initial_state(system, deadline)
    if state is None or not others:
        return state
    elsewhere = -system.circuit.all_of(state_literals(system, state))
    return None if Query(system.circuit, (*system.init, elsewhere)).satisfiable((), deadline) else state
