"""The front of the package: checks the specs of one model, and warns about the model itself."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from bmc.circuit.system import Run
from bmc.engines.engine import Found, GaveUp, Proved
from bmc.lowering.model import LoweredModel
from bmc.options import DEFAULT_BOUND, Options
from bmc.result import BoundStats, Notice, SpecResult
from bmc.sanity.checks import UNSETTLED, SanityChecks, budget
from bmc.sat.solver import OutOfTime
from bmc.strategy.decision import Decision
from bmc.strategy.table import strategy_named
from kripke.deadline import TimeLimitReached, job_deadline, time_limit
from kripke.expr import Expr
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from ltl.formula import Formula, Not

if TYPE_CHECKING:
    from bmc.evidence.reference import Reference


class Checker:
    """Raises InputError if the model can go wrong: a value out of range, a `case` with a gap, and so on."""

    def __init__(self, model: Model, options: Options | None = None) -> None:
        options = options or Options()
        self.model, self.strategy = model, strategy_named(options.engine)
        needs_bound = self.strategy.refutes_only and options.bound is None
        self._options = replace(options, bound=DEFAULT_BOUND) if needs_bound else options
        self._lowered: LoweredModel | None = None
        if model.obligations:
            from bmc.lowering.obligations import discharge_obligations

            discharge_obligations(model, self._options.timeout)

    @property
    def lowered(self) -> LoweredModel:
        return self._lower_by(inf)

    @deep_recursion()
    def check(self, spec: Spec) -> SpecResult:
        bounds: list[BoundStats] = []
        if spec.formula is None:
            reason = "this CTL formula has no known LTL equivalent" if spec.kind == "ctl" else None
            return SpecResult(spec, "unsupported", reason=reason or f"{spec.kind.upper()} specs are not checked")
        with time_limit(self._options.timeout):
            try:
                self._lower_by(deadline := job_deadline())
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
            self._lower_by(budget(inf, self._options.timeout))
        except OutOfTime:
            return [UNSETTLED]
        return self._sanity.model_warnings(self._options.timeout, self._replayed)

    def _lower_by(self, deadline: float) -> LoweredModel:
        self._lowered = self._lowered or LoweredModel(self.model, deadline)
        return self._lowered

    def _check_linear(self, spec: Spec, linear: Spec, bounds: list[BoundStats], deadline: float) -> SpecResult:
        """`linear` is the spec itself, or the LTL equivalent of a CTL spec."""
        from_prefix_alone = linear.kind == "invar" or self.strategy.refutes_only
        never_stops = None if from_prefix_alone else self._sanity.never_stops
        question = self.lowered.violations(linear, deadline)
        outcome = Decision(*question, self._options, never_stops, bounds).settle(deadline)
        if isinstance(outcome, GaveUp):
            return _undecided(spec, outcome.reason, bounds)
        if isinstance(outcome, Proved):
            return SpecResult(
                spec,
                "true",
                _last_searched(bounds),
                outcome.argument,
                bounds=tuple(bounds),
                certificate=outcome.certificate,
                confirmed_by=self._by_reference(spec, True) or self._by_evidence(outcome, deadline),
                warnings=self._sanity.vacuity_warnings(linear, deadline) if self.strategy.warns_of_vacuity else (),
            )
        trace, system = self._replayed(outcome.run, linear), self.lowered.system
        # Replay shows neither that a prefix goes on into a fair path, nor that the LTL equivalent is one.
        may_stop = trace.loop_start is None and bool(system.trans or system.fairness)
        if not from_prefix_alone and (may_stop or spec is not linear):
            self._by_reference(spec, False)
        warnings = self._caveats(linear, outcome)
        return SpecResult(spec, "false", trace.steps, None, trace, None, tuple(bounds), warnings, confirmed_by="replay")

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
        if self.strategy.refutes_only:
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
    def _sanity(self) -> SanityChecks:
        return SanityChecks(self.lowered)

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
        if self.strategy.refutes_only and is_prefix and self.lowered.system.trans:
            message = (
                "this counterexample is a finite prefix, which may run into a dead end; the default engine checks that"
            )
            return (Notice("prefix", message),)
        return () if found.shortest else (Notice("not-shortest", "a shorter counterexample may exist"),)


def _last_searched(bounds: list[BoundStats]) -> int | None:
    return next((row.k for row in reversed(bounds) if row.result == "unsat"), None)


def _undecided(spec: Spec, why: str, bounds: list[BoundStats]) -> SpecResult:
    last = _last_searched(bounds)
    established = "" if last is None else f"; no counterexample has {last} steps or fewer, which is not a proof"
    return SpecResult(spec, "unknown", last, reason=why + established, bounds=tuple(bounds))
