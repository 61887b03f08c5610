"""A better variable order for some diagrams: each variable in turn is tried at every level and left at the best.

Rudell, "Dynamic Variable Ordering for Ordered Binary Decision Diagrams" (1993). oxidd can change an order but does not
look for one. Each change also empties its cache of results, which takes far longer than the change. So the search is
done on a copy of the diagrams, in a manager that has next to no cache.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDDMPFile

from bmc.engines.engine import Work
from kripke.memory import measure

#: Variables that stay side by side.
Block = tuple[int, ...]
#: A block moves no further in a direction once the diagrams are this much larger than at their smallest.
_MOST_GROWTH = 1.1
#: Nor after this many moves in a row that gained nothing.
_PATIENCE = 8
#: What the copy's manager reserves for each node that it may hold, with room to spare. A refusal aborts the process.
_BYTES_PER_NODE = 40


def sifted(blocks: Sequence[Block], roots: Sequence[BCDDFunction]) -> Work[list[Block]]:
    """`blocks` is the order that the manager of `roots` has now."""
    order = list(blocks)
    capacity = max(1 << 20, 8 * roots[0].manager.num_inner_nodes())
    if capacity * _BYTES_PER_NODE > measure().addresses:
        return order
    scratch, copies = _copy(roots, order, capacity)

    def move(source: int, target: int) -> int:
        order.insert(target, order.pop(source))
        scratch.set_var_order(chain.from_iterable(order))
        return scratch.num_inner_nodes()

    for block in blocks:
        home = best = here = order.index(block)
        least = at_home = scratch.num_inner_nodes()
        for way in (range(home - 1, -1, -1), range(home + 1, len(order))):
            last, idle = at_home, 0
            for place in way:
                size, here = move(here, place), place
                last, idle = size, 0 if size < last else idle + 1
                if size < least:
                    least, best = size, place
                if size > least * _MOST_GROWTH or idle > _PATIENCE:
                    break
                yield
        move(here, best)
    del copies
    return order


def _copy(
    roots: Sequence[BCDDFunction], order: Sequence[Block], capacity: int
) -> tuple[BCDDManager, list[BCDDFunction]]:
    manager = roots[0].manager
    scratch = BCDDManager(capacity, 16, 1)
    scratch.add_vars(manager.num_vars())
    scratch.set_var_order(chain.from_iterable(order))
    with TemporaryDirectory() as folder:
        path = Path(folder, "roots.dddmp")
        manager.export_dddmp(path, roots)
        with DDDMPFile(path) as file:
            copies = scratch.import_dddmp(file)
    return scratch, copies
