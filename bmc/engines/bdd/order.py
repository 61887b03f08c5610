"""A first variable order, from the circuit alone: what is read together should stand together.

Aloul, Markov and Sakallah, "FORCE: A Fast and Easy-to-Implement Variable-Ordering Heuristic" (2003).
"""

from __future__ import annotations

from collections import Counter, defaultdict

from bmc.circuit.system import System

_ROUNDS = 30
#: A leaf goes to the top if this share of all functions and constraints read it, as they do a scheduler or a mode.
_WIDELY_READ_LATCH, _WIDELY_READ_INPUT, _FEWEST_READERS = 0.4, 0.2, 4


def leaf_order(system: System) -> list[int]:
    circuit, inputs, head = system.circuit, set(system.inputs), _heads(system)

    def read_by(*literals: int) -> set[int]:
        return {head[leaf] for leaf in circuit.support(literals)}

    functions: defaultdict[int, list[int]] = defaultdict(list)
    for latch, function in sorted(system.latches.items()):
        functions[head[latch]].append(function)
    reads = {latch: read_by(*word) for latch, word in functions.items()}
    declared = dict.fromkeys(leaf for latch, read in reads.items() for leaf in (*sorted(read & inputs), latch))
    leaves = [*sorted({head[leaf] for leaf in inputs}.difference(declared)), *declared]
    groups = [*({latch, *read} for latch, read in reads.items()), *map(read_by, system.trans)]
    top = _widely_read(leaves, [group for group in groups if len(group) > 1], inputs)
    rest = _drawn_together([leaf for leaf in leaves if leaf not in top], [group.difference(top) for group in groups])
    # The mirror image is as close-knit. A function's diagram is smaller if its arguments come before its result.
    place = {leaf: at for at, leaf in enumerate(rest)}
    pairs = [(place[leaf], place[latch]) for latch in reads.keys() & place for leaf in reads[latch] if leaf in place]
    if sum((argument < result) - (argument > result) for argument, result in pairs) < 0:
        rest.reverse()
    rank = {leaf: at for at, leaf in enumerate((*top, *rest))}
    return sorted(head, key=lambda leaf: (rank[head[leaf]], -leaf))


def _heads(system: System) -> dict[int, int]:
    """For each leaf, the one that it moves with: a one-hot word is one, and so is a latch with its next value."""
    inputs = set(system.inputs)
    head = {leaf: leaf for leaf in (*system.latches, *inputs)}
    head |= {latch: word[0] for word in system.one_hot if word[0] in system.latches for latch in word}
    return head | {function: head[latch] for latch, function in system.latches.items() if function in inputs}


def _widely_read(leaves: list[int], groups: list[set[int]], inputs: set[int]) -> list[int]:
    readers = Counter(leaf for group in groups for leaf in group)

    def enough(leaf: int) -> float:
        return max(_FEWEST_READERS, len(groups) * (_WIDELY_READ_INPUT if leaf in inputs else _WIDELY_READ_LATCH))

    wide = [leaf for leaf in leaves if readers[leaf] >= enough(leaf)]
    return sorted(wide, key=lambda leaf: (leaf not in inputs, -readers[leaf]))


def _drawn_together(leaves: list[int], groups: list[set[int]]) -> list[int]:
    """Each leaf is drawn, round after round, to the centres of the groups that it is in."""
    groups = [group for group in groups if len(group) > 1]
    for _ in range(_ROUNDS):
        place = {leaf: at for at, leaf in enumerate(leaves)}
        pull, weight = {leaf: at / 1000 for leaf, at in place.items()}, dict.fromkeys(leaves, 1 / 1000)
        for group in groups:
            share = 1 / len(group)
            centre = share * sum(map(place.__getitem__, group))
            for leaf in group:
                pull[leaf] += share * centre
                weight[leaf] += share
        moved = [leaf for *_, leaf in sorted((pull[leaf] / weight[leaf], place[leaf], leaf) for leaf in leaves)]
        if moved == leaves:
            break
        leaves = moved
    return leaves
