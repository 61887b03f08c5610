"""Once a spec has had the reachable states found, they answer the warnings' questions at little cost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bmc.engines.engine import OutOfReach, Work
from bmc.sat.solver import check_clock

if TYPE_CHECKING:
    from bmc.engines.branching.space import Space


class KnownStates:
    """Each answer is None if it is not known this way. Raises OutOfTime at the deadline."""

    def __init__(self) -> None:
        #: Explored, and with all of the model's constraints and fairness.
        self.space: Space[Any] | None = None

    def has_dead_end(self, deadline: float) -> bool | None:
        return None if self.space is None else _is_some(self.space.dead_ends(), deadline)

    def can_hold(self, literal: int, on_a_fair_path: bool, deadline: float) -> bool | None:
        space = self.space
        if space is None or not space.system.latches.keys() >= set(space.system.circuit.support([literal])):
            return None

        def states() -> Work[Any]:
            found = yield from space.where(literal)
            return found & (yield from space.fair()) if found and on_a_fair_path else found

        return _is_some(states(), deadline)


def _is_some(states: Work[Any], deadline: float) -> bool | None:
    try:
        while True:
            next(states)
            check_clock(deadline)
    except StopIteration as done:
        return bool(done.value)
    except (OutOfReach, MemoryError):
        return None
