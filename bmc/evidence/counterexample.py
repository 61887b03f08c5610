"""The argument that turns what an engine found into a counterexample.

The engines search an abstraction: the cone of influence, in which a finite prefix may stand for a whole path.
Every counterexample has its image there, so a proof carries over to the whole system. A run that is found there
may be spurious in two ways, and each is answered by a refinement that loses no real counterexample.

1. A prefix runs into a dead end, or into no fair path. From then on only lassos count. A finite system that has a
   fair path satisfying an LTL formula also has a fair lasso that does.
2. A lasso closes on the cone, but the latches outside it have not come back to their values. From then on the whole
   system is searched. Those latches constrain nothing, so further laps close the lasso in the end ("pumping").

A run that passes both is lifted to the whole system. The checker then replays it on the model, with other code.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic
from typing import NamedTuple

from bmc.circuit.concretisation import close_loop, concretise, last_state
from bmc.circuit.gates import TRUE
from bmc.circuit.initial import initial_state, starting_at
from bmc.circuit.system import Run, System, cone_of_influence
from bmc.engines.engine import Found, Outcome
from bmc.sat.solver import OutOfTime
from ltl.formula import Formula, atoms

_FIRST_PATIENCE = 10.0


class Spurious(NamedTuple):
    """The run does not stand. The abstraction has been refined to leave it out, so the engines start again."""

    #: More laps of the same lasso, which do close: a counterexample to fall back on, if not a shortest.
    pumped: Found | None = None


class Abstraction:
    """Without `never_stops` any prefix counts, as for an invariant. With it, a prefix has to go on for ever.

    `never_stops` says whether every path is known, by a deadline, to go on. `fair_path` looks for a fair lasso.
    """

    def __init__(
        self,
        whole: System,
        never_stops: Callable[[float], bool] | None,
        fair_path: Callable[[System, float], Outcome],
        longest_pumped: int,
    ) -> None:
        self._whole, self._never_stops, self._fair_path = whole, never_stops, fair_path
        self._longest_pumped = longest_pumped
        #: What the engines search.
        self.system = whole
        self.prefixes_count = never_stops is not None or not whole.fairness

    def reduce_to_cone(self, formula: Formula[int], deadline: float) -> None:
        """A cone may have an initial state though the whole system has none. Then nothing is left out."""
        if initial_state(self._whole, deadline) is not None:
            self.system = cone_of_influence(self._whole, atoms(formula))

    def examine(self, found: Found, shorten: Callable[[Found, float], Found], deadline: float) -> Found | Spurious:
        """`shorten` may offer another run of the abstraction, which is trusted no more than the first."""
        if not self._goes_on(found.run, deadline):
            self.system, self.prefixes_count = lassos_only(self.system), False
            return Spurious()
        shorter = shorten(found, deadline)
        if shorter.run is found.run or self._goes_on(shorter.run, deadline):
            found = shorter
        if self.system.latches.keys() == self._whole.latches.keys():
            return found
        run = concretise(found.run, self.system, self._whole, deadline)
        if run.loop_start is None or close_loop(self._whole, run, run.steps, deadline) is not None:
            return found._replace(run=run)
        self.system = self._whole._replace(justice=self.system.justice)
        return Spurious(self._pumped(run, deadline))

    def _goes_on(self, run: Run, deadline: float) -> bool:
        """Whether the run needs no fair path from its last state, or is known to have one."""
        system = self.system
        if self._never_stops is None or run.loop_start is not None:
            return True
        if not system.fairness and (not system.trans or self._never_stops(side_deadline(deadline, 0.1))):
            return True
        onward = cone_of_influence(starting_at(system, last_state(system, run, deadline)), ())
        # The lasso may be out of reach. With no deadline to end the search for it, the two questions take turns.
        takes_turns = deadline == inf and not system.fairness
        patience = _FIRST_PATIENCE
        while True:
            with suppress(OutOfTime):
                until = side_deadline(deadline, patience if takes_turns else inf)
                return isinstance(self._fair_path(onward, until), Found)
            never_stops = not system.fairness and self._never_stops(side_deadline(deadline, patience / 10))
            if never_stops or not takes_turns:
                return never_stops
            patience *= 4

    def _pumped(self, lasso: Run, deadline: float) -> Found | None:
        with suppress(OutOfTime):
            if self._longest_pumped > lasso.steps:
                run = close_loop(self._whole, lasso, self._longest_pumped, side_deadline(deadline, 2.0))
                return None if run is None else Found(run)
        return None


def lassos_only(system: System) -> System:
    """Any fairness constraint, even TRUE, rules out loop-free witnesses."""
    return system if system.fairness else system._replace(justice=(TRUE,))


def side_deadline(deadline: float, most_seconds: float) -> float:
    """A side question may have half the time that is left."""
    now = monotonic()
    return now + min(most_seconds, (deadline - now) / 2)
