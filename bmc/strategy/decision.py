"""Decides whether a system has a path that satisfies a formula: the negation of a spec.

The engines work on the cone of influence, and may return a prefix. This module turns what they find
into a counterexample of the whole system, one that is known to go on for ever where it has to, and has
every proof checked.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic

from bmc.circuit.gates import TRUE
from bmc.circuit.initial import initial_state, starting_at
from bmc.circuit.lifting import close_loop, last_state, widen
from bmc.circuit.system import Run, System, cone_of_influence
from bmc.encodings.linear import loop_may_be_shortcut
from bmc.engines.engine import Found, GaveUp, Outcome, Proved
from bmc.engines.search import BoundedSearch, CompleteSearch
from bmc.result import BoundStats, Options
from bmc.sat.solver import OutOfTime
from bmc.strategy.schedule import Slot, next_outcome, next_turn
from ltl.formula import Formula, Truth, atoms

_LONGEST_PUMPED_LASSO = 100_000
_FIRST_PATIENCE = 10.0
_SEARCHING_ENGINES = ("auto", "sat", "bmc", "exhaustive")


class Decision:
    """`formula` is in negation normal form.

    With `never_stops`, a prefix counts only if it goes on into an infinite fair path, and that function
    says, by a deadline, whether every path is known to go on.
    """

    def __init__(
        self,
        system: System,
        formula: Formula[int],
        options: Options,
        never_stops: Callable[[float], bool] | None = None,
        bounds: list[BoundStats] | None = None,
        wants_shortest: bool = True,
    ) -> None:
        self.bounds = [] if bounds is None else bounds
        self._whole, self._formula, self._options, self._never_stops = system, formula, options, never_stops
        self._system = system
        self._wants_shortest = wants_shortest and options.engine in _SEARCHING_ENGINES
        self._prefixes_count = never_stops is not None or not system.fairness
        #: The bound from which prefixes were left out because one ran into a dead end. Another may go on.
        self._prefixes_dropped_at = inf

    def settle(self, deadline: float) -> Outcome:
        """Raises OutOfTime at the deadline; `bounds` then says how far the search got."""
        self._started = monotonic()
        if self._options.simplify and initial_state(self._whole, deadline) is not None:
            self._system = cone_of_influence(self._whole, atoms(self._formula))
        self._start_engines()
        while True:
            outcome = next_outcome(self._slots, deadline)
            if isinstance(outcome, Proved):
                if outcome.certificate is not None:
                    outcome.certificate.check(deadline)
                return outcome
            if isinstance(outcome, Found):
                confirmed = self._confirm(outcome, deadline)
                if confirmed is not None:
                    return confirmed
                self._start_engines()
            elif not self._slots:
                return outcome

    def _start_engines(self) -> None:
        """The bounds that were unsatisfiable stay so, since the question only ever narrows."""
        options, system, formula = self._options, self._system, self._formula
        if self.bounds and self.bounds[-1].result != "unsat":
            self.bounds.pop()
        search = (BoundedSearch if options.engine == "bmc" else CompleteSearch)(system, formula, options, self.bounds)
        self._search, self._search_slot = search, Slot(lambda: search, breadth_first=True)
        self._slots = [self._search_slot] if options.engine in _SEARCHING_ENGINES else []
        if options.engine not in ("bmc", "exhaustive"):
            from bmc.encodings.tableau import has_finite_witnesses
            from bmc.strategy.portfolio import proof_slots

            self._slots += proof_slots(system, formula, options, self._prefixes_count and has_finite_witnesses(formula))

    def _confirm(self, found: Found, deadline: float) -> Outcome | None:
        """None if the counterexample does not stand, and the question has been narrowed to leave it out."""
        if not self._goes_on(found.run, deadline):
            if not self._system.fairness:
                self._prefixes_dropped_at = self._search.next_bound
            self._prefixes_count = False
            self._system = _with_lassos_only(self._system)
            return None
        shorter = self._shortened(found, deadline)
        if shorter.run is found.run or self._goes_on(shorter.run, deadline):
            found = shorter
        if found.shortest and self._other_shape_may_be_shorter(found.run):
            found = found._replace(shortest=False)
        if self._system.latches.keys() != self._whole.latches.keys():
            run = widen(found.run, self._system, self._whole, deadline)
            if run.loop_start is not None and close_loop(self._whole, run, run.steps, deadline) is None:
                return self._on_whole_system(run, deadline)
            found = found._replace(run=run)
        bound = self._options.bound
        return found if bound is None or found.run.steps <= bound else GaveUp(f"the search stops at bound {bound}")

    def _goes_on(self, run: Run, deadline: float) -> bool:
        """Whether the run needs no fair path from its last state, or is known to have one."""
        system = self._system
        if self._never_stops is None or run.loop_start is not None:
            return True
        if not system.fairness and (not system.trans or self._never_stops(_share(deadline, at_most=0.1))):
            return True
        onward = cone_of_influence(starting_at(system, last_state(system, run, deadline)), ())
        engine = "sat" if self._options.engine == "exhaustive" else self._options.engine
        options = Options(engine, solver=self._options.solver)
        # The lasso may be out of reach. With no deadline to end the search for it, the two questions take turns.
        takes_turns = deadline == inf and not system.fairness
        patience = _FIRST_PATIENCE
        while True:
            with suppress(OutOfTime):
                until = _share(deadline, at_most=patience if takes_turns else inf)
                return isinstance(any_fair_path(onward, options, until), Found)
            never_stops = not system.fairness and self._never_stops(_share(deadline, at_most=patience / 10))
            if never_stops or not takes_turns:
                return never_stops
            patience *= 4

    def _shortened(self, found: Found, deadline: float) -> Found:
        """Gives the breadth-first engines as long again as the counterexample took, to find a shortest one."""
        search = self._search
        # Under fairness the search looks at lassos alone. A lasso says more than a prefix, so any length will do.
        is_comparable = found.run.loop_start is not None or not self._system.fairness
        if not self._wants_shortest or (found.shortest and is_comparable):
            return found
        until = _share(deadline, at_most=max(1.0, monotonic() - self._started))
        slots = [slot for slot in self._slots if slot.breadth_first and (is_comparable or slot is self._search_slot)]
        with suppress(OutOfTime):
            while slots and (search.next_bound < found.run.steps or not is_comparable):
                outcome = next_turn(slots, until)
                if isinstance(outcome, Found) and (outcome.run.steps <= found.run.steps or not is_comparable):
                    return outcome
        return found._replace(shortest=found.shortest or (is_comparable and search.next_bound >= found.run.steps))

    def _other_shape_may_be_shorter(self, run: Run) -> bool:
        """An engine that looks at prefixes alone, or at lassos alone, finds the shortest of that shape."""
        if run.loop_start is not None:
            return run.steps > self._prefixes_dropped_at
        return run.steps > self._search.next_bound and loop_may_be_shortcut(self._formula)

    def _on_whole_system(self, lasso: Run, deadline: float) -> Outcome | None:
        """The lasso closes on the cone alone, so its bound is solved again with nothing left out.

        More laps of the lasso may close it too. That is a counterexample to fall back on, if not a shortest.
        """
        self._system = self._whole._replace(justice=self._system.justice)
        pumped = None
        if self._options.engine != "bmc":
            with suppress(OutOfTime):
                most_steps = self._options.bound or _LONGEST_PUMPED_LASSO
                pumped = close_loop(self._whole, lasso, most_steps, _share(deadline, at_most=2.0))
        if pumped is None:
            return None
        self._start_engines()
        return self._confirm(Found(pumped), deadline)


def any_fair_path(system: System, options: Options, deadline: float) -> Outcome:
    """Finds a fair lasso, or proves that there is none."""
    return Decision(_with_lassos_only(system), Truth(True), options, wants_shortest=False).settle(deadline)


def _share(deadline: float, at_most: float = inf) -> float:
    """The deadline for a side question: it may have half the time that is left."""
    now = monotonic()
    return now + min(at_most, (deadline - now) / 2)


def _with_lassos_only(system: System) -> System:
    """Any fairness constraint, even TRUE, rules out loop-free witnesses."""
    return system if system.fairness else system._replace(justice=(TRUE,))
