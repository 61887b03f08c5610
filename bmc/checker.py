"""The front of the package: checks the specs of one model, and warns about the model itself."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from bmc.circuit.initial import initial_state
from bmc.circuit.system import Run, cone_of_influence
from bmc.engines.engine import Found, GaveUp, Outcome, Proved
from bmc.lowering.model import LoweredModel
from bmc.result import DEFAULT_BOUND, ENGINES, SOLVERS, BoundStats, Notice, Options, SpecResult
from bmc.sat.solver import OutOfTime
from bmc.strategy.decision import Decision, any_fair_path
from kripke.deadline import TimeLimitReached, job_deadline, time_limit
from kripke.expr import Expr, negate
from kripke.model import Model, Spec
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from ltl.formula import Always, Atom, Formula, Not

if TYPE_CHECKING:
    from bmc.evidence.reference import Reference
    from bmc.sanity.dead_ends import DeadEndSearch

#: What each warning's own question may take, in seconds.
_WARNING_BUDGET = 2.0
_VACUITY_BUDGET = 0.5
_UNSETTLED = Notice("dead-end-unsettled", "whether a reachable state has no successor was not settled in time")


class Checker:
    """Raises InputError if the model can go wrong: a value out of range, a `case` with a gap, and so on."""

    def __init__(self, model: Model, options: Options | None = None) -> None:
        self.model, self._options = model, _validated(options or Options())
        self._lowered: LoweredModel | None = None
        if model.obligations:
            from bmc.lowering.obligations import discharge_obligations

            discharge_obligations(model, self._options.timeout)

    @property
    def lowered(self) -> LoweredModel:
        return self._lower_by(inf)

    @deep_recursion()
    def check(self, spec: Spec) -> SpecResult:
        with time_limit(self._options.timeout):
            return self._check_by(spec, job_deadline())

    def _check_by(self, spec: Spec, deadline: float) -> SpecResult:
        bounds: list[BoundStats] = []
        try:
            if spec.formula is None:
                reason = "this CTL formula has no known LTL equivalent" if spec.kind == "ctl" else None
                return SpecResult(spec, "unsupported", reason=reason or f"{spec.kind.upper()} specs are not checked")
            self._lower_by(deadline)
            if spec.kind == "ctl":
                return self._check_branching(spec, spec.formula, bounds, deadline)
            return self._check_linear(spec, spec, bounds, deadline)
        except (OutOfTime, TimeLimitReached):
            return _undecided(spec, str(TimeLimitReached()), bounds)
        except KeyboardInterrupt:
            return replace(_undecided(spec, "interrupted", bounds), interrupted=True)

    @deep_recursion()
    def model_warnings(self) -> list[Notice]:
        """What makes specs hold for the wrong reason. Each question has a small time budget of its own."""
        try:
            system = self._lower_by(self._budget(inf)).system
            if initial_state(system, self._budget(_WARNING_BUDGET)) is None:
                return [Notice("no-initial-state", "the model has no initial state, so every spec holds")]
        except OutOfTime:
            return [_UNSETTLED]
        warnings = self._dead_end_warnings() if system.trans else []
        if warnings or system.fairness:
            with suppress(OutOfTime):
                outcome = any_fair_path(cone_of_influence(system, ()), Options(), self._budget(_WARNING_BUDGET))
                if isinstance(outcome, Proved):
                    kind = "fair" if system.fairness else "infinite"
                    warnings.append(
                        Notice("no-fair-path", f"the model has no {kind} path, so every LTL and CTL spec holds")
                    )
        return warnings

    def _lower_by(self, deadline: float) -> LoweredModel:
        self._lowered = self._lowered or LoweredModel(self.model, deadline)
        return self._lowered

    def _check_linear(self, spec: Spec, linear: Spec, bounds: list[BoundStats], deadline: float) -> SpecResult:
        """`linear` is the spec itself, or the LTL equivalent of a CTL spec."""
        from_prefix_alone = linear.kind == "invar" or self._options.engine == "bmc"
        outcome = self._settle(linear, None if from_prefix_alone else self._never_stops, bounds, deadline)
        if isinstance(outcome, GaveUp):
            return _undecided(spec, outcome.reason, bounds)
        if isinstance(outcome, Proved):
            return SpecResult(
                spec,
                "true",
                _last_searched(bounds),
                outcome.argument,
                bounds=tuple(bounds),
                certificate=outcome.certificate and outcome.certificate._replace(claim=spec.text),
                confirmed_by=self._by_reference(spec, True) or self._by_evidence(outcome, deadline),
                warnings=self._vacuity_warnings(linear, deadline),
            )
        trace, system = self._replayed(outcome.run, linear), self.lowered.system
        # Replay shows neither that a prefix goes on into a fair path, nor that the LTL equivalent is one.
        may_stop = trace.loop_start is None and bool(system.trans or system.fairness)
        if not from_prefix_alone and (may_stop or spec is not linear):
            self._by_reference(spec, False)
        warnings = self._caveats(linear, outcome)
        return SpecResult(spec, "false", trace.steps, None, trace, None, tuple(bounds), warnings, confirmed_by="replay")

    def _settle(
        self, spec: Spec, never_stops: Callable[[float], bool] | None, bounds: list[BoundStats], deadline: float
    ) -> Outcome:
        return Decision(*self.lowered.violations(spec, deadline), self._options, never_stops, bounds).settle(deadline)

    def _check_branching(
        self, spec: Spec, formula: Formula[Expr], bounds: list[BoundStats], deadline: float
    ) -> SpecResult:
        from bmc.strategy.ctl import Witnessed, from_every_start
        from ltl.ctl import ltl_equivalent

        if (universal := ltl_equivalent(formula)) is not None:
            return self._check_linear(spec, spec._replace(kind="ltl", formula=universal), bounds, deadline)
        if (opposite := ltl_equivalent(Not(formula))) is None:
            return SpecResult(
                spec, "unsupported", reason="neither this CTL formula nor its negation has a known LTL equivalent"
            )
        if self._options.engine == "bmc":
            return SpecResult(spec, "unsupported", reason="bounded search cannot refute a claim that some path exists")
        denial = Spec("ltl", opposite)
        match from_every_start(*self.lowered.violations(denial, deadline), self._options, deadline):
            case Witnessed(argument, runs):
                witness = max([self._replayed(run, denial) for run in runs], key=lambda each: each.steps, default=None)
                confirmed_by = self._by_reference(spec, True) or ("replay of a witness" if runs else None)
                return SpecResult(spec, "true", proof=argument, confirmed_by=confirmed_by, witness=witness)
            case Found(run):
                trace = self._replayed(run)
                return SpecResult(spec, "false", 0, trace=trace, confirmed_by=self._by_reference(spec, False))
            case GaveUp(reason):
                return SpecResult(spec, "unknown", reason=reason)

    @cached_property
    def _reference(self) -> Reference:
        from bmc.evidence.reference import Reference

        return Reference(self.model)

    def _by_reference(self, spec: Spec, holds: bool) -> str | None:
        return "the reference checker" if self._options.confirm and self._reference.confirms(spec, holds) else None

    def _by_evidence(self, proof: Proved, deadline: float) -> str | None:
        if not self._options.confirm and proof.certificate is None:
            return None
        from bmc.evidence.confirmation import confirm

        return confirm(proof.evidence, deadline)

    def _replayed(self, run: Run, spec: Spec | None = None) -> Trace:
        from kripke.replay import replay, replay_counterexample

        trace = self.lowered.trace(run)
        if spec is None:
            replay(self.model, trace)
        else:
            replay_counterexample(self.model, spec, trace)
        return trace

    def _caveats(self, spec: Spec, found: Found) -> tuple[Notice, ...]:
        is_prefix = spec.kind == "ltl" and found.run.loop_start is None
        if self._options.engine == "bmc" and is_prefix and self.lowered.system.trans:
            message = (
                "this counterexample is a finite prefix, which may run into a dead end; the default engine checks that"
            )
            return (Notice("prefix", message),)
        return () if found.shortest else (Notice("not-shortest", "a shorter counterexample may exist"),)

    def _vacuity_warnings(self, spec: Spec, deadline: float) -> tuple[Notice, ...]:
        from bmc.sanity.vacuity import premise_of

        premise = None if self._options.engine == "exhaustive" else premise_of(spec)
        if premise is not None:
            never = Atom(negate(premise))
            question = self.lowered.violations(spec._replace(formula=never if spec.kind == "invar" else Always(never)))
            never_stops = None if spec.kind == "invar" else self._never_stops
            with suppress(OutOfTime):
                decision = Decision(*question, Options(), never_stops, wants_shortest=False)
                if isinstance(decision.settle(min(deadline, monotonic() + _VACUITY_BUDGET)), Proved):
                    return (Notice("vacuous", "this holds only because the left side of its '->' never does"),)
        return ()

    @cached_property
    def _dead_ends(self) -> DeadEndSearch:
        from bmc.sanity.dead_ends import DeadEndSearch

        return DeadEndSearch(self.lowered.system)

    def _never_stops(self, deadline: float) -> bool:
        with suppress(OutOfTime):
            return self._dead_ends.run_to_dead_end(deadline) is None
        return False

    def _dead_end_warnings(self) -> list[Notice]:
        try:
            run = self._dead_ends.run_to_dead_end(self._budget(_WARNING_BUDGET))
        except OutOfTime:
            return [_UNSETTLED]
        if run is None:
            return []
        message = (
            "a reachable state has no successor; LTL and CTL specs ignore every path that ends there. "
            "To count those paths, let the state step to itself (in explicit_model, pass final_states_stay=True)"
        )
        return [Notice("dead-end", message, self._replayed(run))]

    def _budget(self, seconds: float) -> float:
        return min(job_deadline(), monotonic() + min(seconds, self._options.timeout or inf))


def _validated(options: Options) -> Options:
    for kind, name, names in (("engine", options.engine, ENGINES), ("solver", options.solver, SOLVERS)):
        if name not in names:
            raise InputError.at(None, f"there is no {kind} '{name}'; choose from {', '.join(names)}")
    if options.bound is not None and options.bound < 0:
        raise InputError.at(None, f"the bound must be 0 or more, not {options.bound}")
    return replace(options, bound=DEFAULT_BOUND) if options.engine == "bmc" and options.bound is None else options


def _last_searched(bounds: list[BoundStats]) -> int | None:
    return next((row.k for row in reversed(bounds) if row.result == "unsat"), None)


def _undecided(spec: Spec, why: str, bounds: list[BoundStats]) -> SpecResult:
    last = _last_searched(bounds)
    established = "" if last is None else f"; no counterexample has {last} steps or fewer, which is not a proof"
    return SpecResult(spec, "unknown", last, reason=why + established, bounds=tuple(bounds))
