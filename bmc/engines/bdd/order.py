"""A first variable order, from the circuit alone: what is read together should stand together.

Aloul, Markov and Sakallah, "FORCE: A Fast and Easy-to-Implement Variable-Ordering Heuristic" (2003).
"""

from __future__ import annotations

from bmc.circuit.system import System

_ROUNDS = 30


def leaf_order(system: System) -> list[int]:
    """Each leaf is drawn, round after round, to the centres of the functions and constraints that read it."""
    circuit, inputs = system.circuit, set(system.inputs)
    fed = {function: latch for latch, function in system.latches.items() if function in inputs}
    groups = [{latch, *circuit.support([function])} for latch, function in sorted(system.latches.items())]
    placed = list(
        dict.fromkeys(
            leaf
            for group, latch in zip(groups, sorted(system.latches), strict=True)
            for leaf in (*sorted(group & inputs), latch)
        )
    )
    placed = [leaf for leaf in (*sorted(inputs.difference(placed)), *placed) if leaf not in fed]
    groups += [set(circuit.support([constraint])) for constraint in system.trans]
    groups = [{fed.get(leaf, leaf) for leaf in group} for group in groups]
    groups = [group for group in groups if len(group) > 1]
    for _ in range(_ROUNDS):
        place = {leaf: at for at, leaf in enumerate(placed)}
        pull, weight = {leaf: at / 1000 for leaf, at in place.items()}, dict.fromkeys(placed, 1 / 1000)
        for group in groups:
            centre = sum(map(place.__getitem__, group)) / len(group)
            for leaf in group:
                pull[leaf] += centre / len(group)
                weight[leaf] += 1 / len(group)
        placed.sort(key=lambda leaf: pull[leaf] / weight[leaf])
    return placed
