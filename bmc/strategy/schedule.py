"""Shares the time among engines: the one that has had least, for its weight, goes next."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

from bmc.engines.engine import Engine, Outcome
from bmc.sat.solver import OutOfTime, check_clock

#: A step is charged at least this, so that small problems get the same schedule on every machine.
_LEAST_CHARGE = 0.004
_SHORTEST_TURN = 0.15
#: What an engine's weight is multiplied by while it gains ground: in its first second, and from then on.
_FIRST_FAVOUR, _LATER_FAVOUR = 10, 3


class Slot:
    """An engine, made at its first turn. `delay` is the time that the others get before that.

    A `breadth_first` engine tries shorter paths first. `gains_ground` is asked after each turn.
    """

    def __init__(
        self,
        make: Callable[[], Engine],
        weight: float = 1.0,
        delay: float = 0.0,
        breadth_first: bool = False,
        gains_ground: Callable[[], bool] = lambda: False,
    ) -> None:
        self.breadth_first = breadth_first
        self._make, self._weight, self._gains_ground = make, weight, gains_ground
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
            favour = _FIRST_FAVOUR if self._spent < 1 else _LATER_FAVOUR
            weight = self._weight * (favour if self._gains_ground() else 1)
            self.priority += max(elapsed, _LEAST_CHARGE / (1 + self._spent * 10)) / weight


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
