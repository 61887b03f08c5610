"""Shares the time among engines: the one that has had least, for its weight, goes next."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

from bmc.engines.engine import Engine, Outcome
from bmc.sat.solver import OutOfTime, check_clock

#: A step is charged at least this, so that small problems get the same schedule on every machine.
_LEAST_CHARGE = 0.004
_SHORTEST_TURN = 0.15


class Slot:
    """An engine, made at its first turn. `delay` is the time that the others get before that.

    A `breadth_first` engine tries shorter paths first.
    """

    def __init__(
        self, make: Callable[[], Engine], weight: float = 1.0, delay: float = 0.0, breadth_first: bool = False
    ) -> None:
        self.breadth_first = breadth_first
        self._make, self._weight = make, weight
        self._engine: Engine | None = None
        self._spent = 0.0
        self.priority = delay

    def take_turn(self, deadline: float, alone: bool) -> Outcome | None:
        started = monotonic()
        self._engine = self._engine or self._make()
        # Turns grow, so that work that starts over when it is interrupted gets done in the end.
        turn_ends = deadline if alone else min(deadline, monotonic() + max(_SHORTEST_TURN, self._spent / 4))
        try:
            return self._engine.step(turn_ends)
        except OutOfTime:
            return None
        finally:
            elapsed = monotonic() - started
            self._spent += elapsed
            self.priority += max(elapsed, _LEAST_CHARGE / (1 + self._spent * 10)) / self._weight


def next_turn(slots: list[Slot], deadline: float) -> Outcome | None:
    """Gives one engine a turn. If it has an outcome, it leaves `slots`."""
    check_clock(deadline)
    slot = min(slots, key=lambda slot: slot.priority)
    outcome = slot.take_turn(deadline, alone=len(slots) == 1)
    if outcome is not None:
        slots.remove(slot)
    return outcome


def next_outcome(slots: list[Slot], deadline: float) -> Outcome:
    while (outcome := next_turn(slots, deadline)) is None:
        pass
    return outcome
