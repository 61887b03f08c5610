"""Warnings that a spec may hold for the wrong reason: no initial state, a dead end, no fair path, or vacuity."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from bmc.circuit.gates import TRUE
from bmc.circuit.initial import initial_state
from bmc.circuit.system import Run, cone_of_influence
from bmc.engines.engine import Proved
from bmc.lowering.model import LoweredModel
from bmc.options import Options
from bmc.result import Notice
from bmc.sanity.known_states import KnownStates
from bmc.sat.solver import OutOfTime
from bmc.strategy.decision import Decision, any_fair_path
from kripke.deadline import job_deadline
from kripke.expr import Apply, Expr, negate
from kripke.model import Spec
from kripke.trace import Trace
from ltl.formula import Always, Atom, Implies, Not, Or

if TYPE_CHECKING:
    from bmc.sanity.dead_ends import DeadEndSearch

#: What each warning's own question may take, in seconds.
_WARNING_BUDGET, _VACUITY_BUDGET = 2.0, 0.5
UNSETTLED = Notice("dead-end-unsettled", "whether a reachable state has no successor was not settled in time")
_DEAD_END = (
    "a reachable state has no successor; LTL and CTL specs ignore every path that ends there. "
    "To count those paths, let the state step to itself (in explicit_model, pass final_states_stay=True)"
)


class SanityChecks:
    def __init__(self, lowered: LoweredModel) -> None:
        self._lowered = lowered
        self.known = KnownStates()

    def model_warnings(self, timeout: float | None, replayed: Callable[[Run], Trace]) -> list[Notice]:
        system, warnings = self._lowered.system, []
        try:
            if initial_state(system, budget(_WARNING_BUDGET, timeout)) is None:
                return [Notice("no-initial-state", "the model has no initial state, so every spec holds")]
        except OutOfTime:
            return [UNSETTLED]
        try:
            if system.trans and (run := self._run_to_dead_end(budget(_WARNING_BUDGET, timeout))):
                warnings.append(Notice("dead-end", _DEAD_END, replayed(run)))
        except OutOfTime:
            warnings.append(UNSETTLED)
        if warnings or system.fairness:
            with suppress(OutOfTime):
                if self._has_no_fair_path(budget(_WARNING_BUDGET, timeout)):
                    kind = "fair" if system.fairness else "infinite"
                    message = f"the model has no {kind} path, so every LTL and CTL spec holds"
                    warnings.append(Notice("no-fair-path", message))
        return warnings

    def vacuity_warnings(self, spec: Spec, deadline: float) -> tuple[Notice, ...]:
        """A true spec of the form "whenever p, then ..." says nothing if p never holds."""
        if (premise := _premise(spec)) is not None:
            with suppress(OutOfTime):
                if self._never_holds(premise, spec, min(deadline, monotonic() + _VACUITY_BUDGET)):
                    return (Notice("vacuous", "this holds only because the left side of its '->' never does"),)
        return ()

    def never_stops(self, deadline: float) -> bool:
        """Whether it is known by the deadline that no dead end can be reached."""
        with suppress(OutOfTime):
            return self._run_to_dead_end(deadline) is None
        return False

    def _run_to_dead_end(self, deadline: float) -> Run | None:
        return None if self.known.has_dead_end(deadline) is False else self._dead_ends.run_to_dead_end(deadline)

    def _has_no_fair_path(self, deadline: float) -> bool:
        if (has_one := self.known.can_hold(TRUE, True, deadline)) is not None:
            return not has_one
        return isinstance(any_fair_path(cone_of_influence(self._lowered.system, ()), Options(), deadline), Proved)

    def _never_holds(self, premise: Expr, spec: Spec, deadline: float) -> bool:
        is_invar = spec.kind == "invar"
        can = None if premise.reads else self.known.can_hold(self._lowered.literal(premise), not is_invar, deadline)
        if can is not None:
            return not can
        never = Atom(negate(premise))
        question = self._lowered.violations(spec._replace(formula=never if is_invar else Always(never)))
        decision = Decision(*question, Options(), None if is_invar else self.never_stops, wants_shortest=False)
        return isinstance(decision.settle(deadline), Proved)

    @cached_property
    def _dead_ends(self) -> DeadEndSearch:
        from bmc.sanity.dead_ends import DeadEndSearch

        return DeadEndSearch(self._lowered.system)


def budget(seconds: float, timeout: float | None) -> float:
    """The deadline for a question that may take that long, within the user's limits."""
    return min(job_deadline(), monotonic() + min(seconds, timeout or inf))


def _premise(spec: Spec) -> Expr | None:
    premise: Expr | None = None
    match spec.formula if spec.kind == "ltl" else spec.formula and Always(spec.formula):
        case Always(Atom(Apply("->", (premise, _)))) | Always(Implies(Atom(premise), _)):
            pass
        case Always(Or((Not(Atom(premise)), _))):  # what a CTL spec's `->` has become
            pass
    return premise
