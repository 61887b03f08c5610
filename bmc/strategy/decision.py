"""Runs a strategy's engines on one question: does a path of the system satisfy a formula, the negation of a spec?

This is scheduling alone. Why a run that an engine finds is a counterexample is in `bmc.evidence.counterexample`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from math import inf
from time import monotonic

from bmc.circuit.system import System
from bmc.encodings.linear import loop_may_be_shortcut
from bmc.encodings.tableau import has_finite_witnesses
from bmc.engines.engine import Found, GaveUp, Outcome, Proved
from bmc.engines.search import next_bound
from bmc.evidence.counterexample import Abstraction, Spurious, lassos_only, side_deadline
from bmc.options import Options
from bmc.result import BoundStats
from bmc.sat.solver import OutOfTime
from bmc.strategy.schedule import Slot, next_outcome, next_turn
from bmc.strategy.table import STRATEGIES, Question, provers
from ltl.formula import Formula, Truth

_LONGEST_PUMPED_LASSO = 100_000


class Decision:
    """`formula` is in negation normal form. `Abstraction` explains `never_stops`.

    `rivals` work on the same spec in another way. Each takes the turns of the engine of its name.
    """

    def __init__(
        self,
        system: System,
        formula: Formula[int],
        options: Options,
        never_stops: Callable[[float], bool] | None = None,
        bounds: list[BoundStats] | None = None,
        wants_shortest: bool = True,
        rivals: Mapping[str, Slot] | None = None,
    ) -> None:
        self._rivals = rivals or {}
        self._formula, self._options, self._bounds = formula, options, [] if bounds is None else bounds
        self._strategy = strategy = STRATEGIES[options.engine]
        self._wants_shortest = wants_shortest and strategy.search is not None
        onward = Options(strategy.continues_with or options.engine, solver=options.solver)
        longest_pumped = 0 if strategy.refutes_only else options.bound or _LONGEST_PUMPED_LASSO
        self._abstraction = Abstraction(
            system, never_stops, lambda start, until: any_fair_path(start, onward, until), longest_pumped
        )
        #: The bound from which prefixes were left out because one ran into a dead end. Another may go on.
        self._prefixes_dropped_at = inf

    def settle(self, deadline: float) -> Outcome:
        """Raises OutOfTime at the deadline; `bounds` then says how far the search got."""
        self._started, abstraction = monotonic(), self._abstraction
        if self._options.simplify:
            abstraction.reduce_to_cone(self._formula, deadline)
        self._start_engines()
        gave_up, pumped = GaveUp(f"the engine '{self._options.engine}' does not take this kind of spec"), None
        while self._slots:
            outcome, pumped = pumped or next_outcome(self._slots, deadline), None
            if isinstance(outcome, Proved):
                if outcome.certificate is not None:
                    outcome.certificate.check(deadline)
                return outcome
            if isinstance(outcome, GaveUp):
                gave_up = outcome
                continue
            had_prefixes = not abstraction.system.fairness
            examined = abstraction.examine(outcome, self._shortened, deadline)
            if not isinstance(examined, Spurious):
                return self._reported(examined)
            if had_prefixes and abstraction.system.fairness:
                self._prefixes_dropped_at = next_bound(self._bounds)
            pumped = examined.pumped
            self._start_engines()
        return gave_up

    def _start_engines(self) -> None:
        """The bounds that were unsatisfiable stay so, since the question only ever narrows."""
        system, formula, options = self._abstraction.system, self._formula, self._options
        del self._bounds[next_bound(self._bounds) :]
        self._search_slots = []
        if (search := self._strategy.search) is not None:
            self._search_slots = [Slot(partial(search, system, formula, options, self._bounds), breadth_first=True)]
        is_safety = self._abstraction.prefixes_count and has_finite_witnesses(formula)
        question = Question(system, formula, options)
        own = {
            name: Slot(partial(prover.start, question), prover.weight, prover.delay, prover.breadth_first)
            for name, prover in provers(options.engine, "safety" if is_safety else "liveness").items()
        }
        self._slots = [*self._search_slots, *{**own, **self._rivals}.values()]

    def _shortened(self, found: Found, deadline: float) -> Found:
        """Gives the breadth-first engines as long again as the counterexample took, to find a shortest one."""
        # Under fairness the search looks at lassos alone. A lasso says more than a prefix, so any length will do.
        is_comparable = found.run.loop_start is not None or not self._abstraction.system.fairness
        if not self._wants_shortest or (found.shortest and is_comparable):
            return found
        until = side_deadline(deadline, max(1.0, monotonic() - self._started))
        slots = [slot for slot in self._slots if slot.breadth_first and (is_comparable or slot in self._search_slots)]
        with suppress(OutOfTime):
            while slots and (next_bound(self._bounds) < found.run.steps or not is_comparable):
                outcome = next_turn(slots, until)
                if isinstance(outcome, Found) and (outcome.run.steps <= found.run.steps or not is_comparable):
                    return outcome
        none_is_shorter = is_comparable and next_bound(self._bounds) >= found.run.steps
        return found._replace(shortest=found.shortest or none_is_shorter)

    def _reported(self, found: Found) -> Outcome:
        run, bound = found.run, self._options.bound
        if bound is not None and run.steps > bound:
            return GaveUp(f"the search stops at bound {bound}")
        # An engine that looks at prefixes alone, or at lassos alone, finds the shortest of that shape.
        if run.loop_start is not None:
            other_shape_may_be_shorter = run.steps > self._prefixes_dropped_at
        else:
            other_shape_may_be_shorter = run.steps > next_bound(self._bounds) and loop_may_be_shortcut(self._formula)
        return Found(run, found.shortest and not other_shape_may_be_shorter)


def any_fair_path(system: System, options: Options, deadline: float) -> Outcome:
    """Finds a fair lasso, or proves that there is none."""
    return Decision(lassos_only(system), Truth(True), options, wants_shortest=False).settle(deadline)
