"""COMPUTE: the least and the greatest number of steps from a start state to an end state.

Campos, Clarke, Marrero, Minea and Hiraishi, "Computing Quantitative Characteristics of Finite-State Real-Time
Systems" (1994). As in NuSMV, only reachable states that start a fair path count, but the path between them need not be
fair: a cycle that avoids the end makes MAX infinite even if no fair path stays in it.
"""

from __future__ import annotations

from bmc.engines.branching.space import S, Space
from bmc.engines.engine import Work
from bmc.result import DelayValue


def min_delay(space: Space[S], start: S, end: S) -> Work[tuple[DelayValue, list[S]]]:
    """With a number comes a path of that many steps."""
    end = end & (yield from space.fair())
    rings = yield from space.rings(start, space.reachable, end)
    if not rings[-1] & end:
        return "infinity", []
    return len(rings) - 1, (yield from space.way_back(rings, space.reachable, rings[-1] & end))


def max_delay(space: Space[S], start: S, end: S) -> Work[tuple[DelayValue, list[S]]]:
    """As `min_delay`."""
    fair = yield from space.fair()
    if not fair and start and end:
        return 0, []  # as in NuSMV
    start, end = start & fair, end & fair
    if not start or not end:
        return "undefined", []
    waiting = fair - end
    if start & (yield from space.endless(waiting)):
        return "infinity", []
    # Unlike a ring, this holds each state that a path of just so many steps ends in, be there a shorter one or not.
    after = [start]
    while still_waiting := after[-1] & waiting:
        after.append((yield from space.successors(still_waiting)))
    return len(after) - 1, (yield from space.way_back(after, waiting, after[-1] & end))
