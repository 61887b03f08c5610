"""Checks an explicit search with a solver, which that search never asks.

The list of states becomes a formula, which has to be an inductive invariant. That no cycle is fair follows from a
ranking: no step raises a state's rank, so every path ends up within one rank, and each rank names a justice
condition that no step within it meets.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability
from bmc.engines.explicit.lassos import components
from bmc.evidence.certificate import Certificate
from bmc.evidence.proofs import StateList
from bmc.sat.query import Query
from kripke.text.diagnostics import InternalError

#: Gates that the decision diagrams may need, at worst.
_WORK = 200_000


def check_state_list(proof: StateList, deadline: float) -> bool:
    """False if the states are too many."""
    system, bad, states, _ = proof
    rank_bits = (len(states) * len(system.justice)).bit_length()
    if len(states) * len(system.latches) * (1 + rank_bits) > _WORK:
        return False
    listed = _one_of(system, states)
    Certificate(Reachability(system, FALSE if bad is None else bad), ((listed,),)).check(deadline)
    if bad is None:
        _check_ranking(system, listed, _ranks(proof), deadline)
    return True


def _ranks(proof: StateList) -> dict[bytes, int]:
    """A component's place in the graph, and in the lowest bits a condition that it misses. It is a mere guess."""
    conditions = range(len(proof.system.justice))
    ranks: dict[bytes, int] = {}
    for place, (component, labels) in enumerate(components(proof.graph)):
        missed = next((index for index in conditions if not labels >> index & 1), 0)
        ranks |= {proof.states[member]: place << conditions[-1].bit_length() | missed for member in component}
    return ranks


def _check_ranking(system: System, listed: int, ranks: Mapping[bytes, int], deadline: float) -> None:
    circuit, index_bits = system.circuit, (len(system.justice) - 1).bit_length()
    width = max(index_bits, max(ranks.values(), default=0).bit_length())
    rank = [_one_of(system, [state for state in ranks if ranks[state] >> bit & 1]) for bit in range(width)]
    misses = circuit.any_of(
        circuit.all_of([-condition, *(rank[bit] if index >> bit & 1 else -rank[bit] for bit in range(index_bits))])
        for index, condition in enumerate(system.justice)
    )
    # From the lowest bit up: the highest bit that differs decides, and if none does, the step has to miss.
    allowed = misses
    for before, after in zip(rank, circuit.substitute(rank, system.latches), strict=True):
        allowed = circuit.ite(circuit.iff(before, after), allowed, before)
    if Query(circuit, (listed, *system.step_constraints)).satisfiable([-allowed], deadline):
        raise InternalError("a proof failed its check: a cycle among the reachable states may be fair")


def _one_of(system: System, states: Sequence[bytes]) -> int:
    """A literal that holds in just these states: a decision diagram, built from the last latch up."""
    below = dict.fromkeys(states, TRUE)
    for latch in reversed(list(system.latches)):
        below = {
            prefix: system.circuit.ite(latch, below.get(prefix + b"1", FALSE), below.get(prefix + b"0", FALSE))
            for prefix in dict.fromkeys([state[:-1] for state in below])
        }
    return below.get(b"", FALSE)
