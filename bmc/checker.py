"""The front of the package: checks the specs of one model, and warns about the model itself."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import inf, prod
from typing import TYPE_CHECKING

from bmc.circuit.system import Run
from bmc.engines.engine import Found, GaveUp, Proved
from bmc.evidence.counterexample import side_deadline
from bmc.evidence.proofs import StateList
from bmc.lowering.model import LoweredModel
from bmc.options import DEFAULT_BOUND, Options
from bmc.result import BoundStats, DelayValue, Notice, SpecResult, StateSpace
from bmc.sanity.checks import UNSETTLED, SanityChecks, budget
from bmc.sat.solver import OutOfTime
from bmc.strategy.decision import Decision
from bmc.strategy.schedule import Slot, next_outcome
from bmc.strategy.table import SMALL_MODEL, labellers, strategy_named
from kripke.deadline import MemoryLimitReached, TimeLimitReached, job_deadline, time_limit
from kripke.expr import Const, Expr
from kripke.model import Model, Spec
from kripke.text.diagnostics import PlanproofError
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from kripke.values import size_of
from ltl.formula import Always, Atom, Formula, Not, Truth, map_atoms

if TYPE_CHECKING:
    from bmc.evidence.reference import Reference
    from bmc.strategy.labelling import Answer, Spaces

_NOT_SHORTEST = Notice("not-shortest", "a shorter counterexample may exist")
_MOST_STATES_RECOUNTED = 20_000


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
        if not spec.formulas:
            return SpecResult(spec, "unsupported", reason=f"{spec.kind.upper()} specs are not checked")
        out_of_memory = False
        with time_limit(self._options.timeout):
            try:
                self._lower_by(deadline := job_deadline())
                decide = self._check_branching if spec.kind in ("ctl", "compute") else self._check_with_shortcuts
                result = decide(spec, bounds, deadline)
            except (MemoryLimitReached, MemoryError) as error:
                reason = str(MemoryLimitReached() if isinstance(error, MemoryError) else error)
                result, out_of_memory = _undecided(spec, reason, bounds), True
            except (OutOfTime, TimeLimitReached):
                result = _undecided(spec, str(TimeLimitReached()), bounds)
            except KeyboardInterrupt:
                return replace(_undecided(spec, "interrupted", bounds), interrupted=True)
        if result.verdict == "unknown":
            from kripke.memory import give_back, measure

            # Only now has an exception let go of the engines. The next spec's BDDs are sized by what is left.
            if out_of_memory or (memory := measure()).left < memory.held:
                self._forget()
                give_back()
        return result

    @deep_recursion()
    def model_warnings(self) -> list[Notice]:
        """What makes specs hold for the wrong reason. Each question has a small time budget of its own."""
        try:
            with time_limit(None):
                self._lower_by(budget(inf, self._options.timeout))
                return self._sanity.model_warnings(self._options.timeout, self._replayed)
        except (OutOfTime, MemoryLimitReached):
            self._forget()
            return [UNSETTLED]

    @deep_recursion()
    def state_space(self) -> StateSpace:
        """Raises PlanproofError at a limit on time or memory."""
        with time_limit(self._options.timeout):
            try:
                self._lower_by(deadline := job_deadline())
                size = self._spaces.size(deadline)
            except OutOfTime:
                raise TimeLimitReached from None
        if isinstance(size, GaveUp):
            raise PlanproofError(size.reason)
        domains = [variable.domain for variable in self.model.variables if variable.role != "input"]
        return StateSpace(size[0], prod(map(size_of, domains)), size[1])

    def _lower_by(self, deadline: float) -> LoweredModel:
        self._lowered = self._lowered or LoweredModel(self.model, deadline)
        return self._lowered

    def _forget(self) -> None:
        """Drops what the specs share. It may be what fills the memory, and may have been left half made."""
        self._lowered = None
        for shared in ("_spaces", "_sanity", "_reference"):
            vars(self).pop(shared, None)

    def _check_with_shortcuts(self, spec: Spec, bounds: list[BoundStats], deadline: float) -> SpecResult:
        """Where several specs can be proved on the reachable states, finding those once may beat a proof of each."""
        is_one_of_many = any(each is spec for each in self.model.specs) and len(self.model.specs) > 1
        is_large = len(self.lowered.system.latches) > SMALL_MODEL
        if not (is_one_of_many and is_large and labellers(self._options.engine)) or self._options.bound is not None:
            return self._check_linear(spec, spec, bounds, deadline, {})
        from bmc.strategy.labelling import Answered

        try:
            return self._check_linear(spec, spec, bounds, deadline, self._spaces.shortcuts(spec))
        except Answered as answered:
            result = self._from_labelling(spec, answered.answer, bounds, deadline)
            return replace(result, warnings=self._sanity.vacuity_warnings(spec, deadline))

    def _check_linear(
        self, spec: Spec, linear: Spec, bounds: list[BoundStats], deadline: float, rivals: Mapping[str, Slot]
    ) -> SpecResult:
        """`linear` is the spec itself, or the LTL equivalent of a CTL spec."""
        from_prefix_alone = linear.kind == "invar" or self.strategy.refutes_only
        never_stops = None if from_prefix_alone else self._sanity.never_stops
        question = self.lowered.violations(linear, deadline)
        outcome = Decision(*question, self._options, never_stops, bounds, rivals=rivals).settle(deadline)
        if isinstance(outcome, GaveUp):
            return _undecided(spec, outcome.reason, bounds)
        if isinstance(outcome, Proved):
            return SpecResult(
                spec,
                "true",
                _last_searched(bounds),
                self._with_count(outcome, deadline),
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

    def _check_branching(self, spec: Spec, bounds: list[BoundStats], deadline: float) -> SpecResult:
        """Labelling decides all of CTL, and COMPUTE. It races the engines for LTL where they can take the spec."""
        from bmc.strategy.labelling import Answered
        from ltl.ctl import is_ctl, ltl_equivalent

        formula, options, result = spec.formula, self._options, None
        if formula is not None and not is_ctl(formula):
            return SpecResult(
                spec, "unsupported", reason="in CTL, each of X, F, G and U comes right after an A or an E"
            )
        formula = formula and map_atoms(formula, _constant_as_truth)
        universal = formula and ltl_equivalent(formula)
        opposite = formula and not universal and ltl_equivalent(Not(formula))
        linear = spec._replace(kind="ltl", formula=universal)
        # An engine that labels has no use for the detour by LTL, except to find a counterexample within a bound.
        by_ltl = bool(universal or opposite) and (self.strategy.labels is None or options.bound is not None)
        labelling = self._spaces.slots(spec, beside_others=by_ltl)
        rivals = labelling if options.bound is None else {}
        try:
            if by_ltl and universal:
                # The explicit search for LTL stays, since it stops at the first counterexample.
                result = self._check_linear(spec, linear, bounds, deadline, _without(rivals, "explicit"))
                if result.verdict != "unknown" or options.bound is not None:
                    return result
            elif by_ltl and opposite:
                result = self._check_existential(spec, Spec("ltl", opposite), rivals, deadline)
                if result.verdict != "unknown":
                    return result
            slots = list(labelling.values())
            while slots:
                outcome = next_outcome(slots, deadline)
                assert isinstance(outcome, GaveUp)
                result = _undecided(spec, outcome.reason, bounds)
        except Answered as answered:
            result = self._from_labelling(spec, answered.answer, bounds, deadline)
            if universal and result.verdict == "true":
                return replace(result, warnings=self._sanity.vacuity_warnings(linear, deadline))
            if universal and result.bound and not _is_invariant(universal):
                return replace(result, warnings=(_NOT_SHORTEST,))
        what = "this CTL formula" if spec.kind == "ctl" else "COMPUTE"
        reason = f"the engine '{options.engine}' does not take {what}; 'auto', 'explicit' and 'bdd' do"
        return result or SpecResult(spec, "unsupported", reason=reason)

    def _check_existential(self, spec: Spec, denial: Spec, rivals: Mapping[str, Slot], deadline: float) -> SpecResult:
        from bmc.strategy.ctl import Witnessed, from_every_start

        if self.strategy.refutes_only:
            return SpecResult(spec, "unsupported", reason="bounded search cannot refute a claim that some path exists")
        match from_every_start(*self.lowered.violations(denial, deadline), self._options, deadline, rivals):
            case Witnessed(argument, runs):
                witness = max([self._replayed(run, denial) for run in runs], key=lambda each: each.steps, default=None)
                confirmed_by = self._by_reference(spec, True) or ("replay of a witness" if runs else None)
                return SpecResult(spec, "true", proof=argument, confirmed_by=confirmed_by, witness=witness)
            case Found(run):
                trace = self._replayed(run)
                return SpecResult(spec, "false", 0, trace=trace, confirmed_by=self._by_reference(spec, False))
            case GaveUp(reason):
                return SpecResult(spec, "unknown", reason=reason)

    def _from_labelling(self, spec: Spec, answer: Answer, bounds: list[BoundStats], deadline: float) -> SpecResult:
        value, argument, space, run, shown, is_complete, evidence = answer
        self._sanity.known.space = space
        trace = None if run is None else self._replayed(run, None if shown is None else Spec("ltl", Not(shown)))
        by_reference = self._by_reference(spec, value, fewest_states=space.count(space.reachable))
        confirmed_by = "replay" if is_complete else by_reference
        if confirmed_by is None and evidence is not None:
            confirmed_by = self._by_evidence(Proved(argument, evidence), deadline)
        if not isinstance(value, bool):
            return SpecResult(spec, "computed", proof=argument, confirmed_by=confirmed_by, witness=trace, value=value)
        result = SpecResult(spec, "true", _last_searched(bounds), bounds=tuple(bounds), confirmed_by=confirmed_by)
        if value:
            return replace(result, proof=argument, witness=trace)
        return replace(result, verdict="false", bound=None if trace is None else trace.steps, trace=trace)

    def _with_count(self, proof: Proved, deadline: float) -> str:
        """An explicit search lists states of its own encoding, so the model's are counted apart, if that is quick."""
        if isinstance(proof.evidence, StateList) and len(proof.evidence.states) <= _MOST_STATES_RECOUNTED:
            with suppress(OutOfTime):
                size = self._spaces.size(side_deadline(deadline, 1.0))
                if not isinstance(size, GaveUp):
                    return f"{proof.argument} (the model has {size[0]:,})"
        return proof.argument

    @cached_property
    def _spaces(self) -> Spaces:
        from bmc.strategy.labelling import Spaces

        return Spaces(self.lowered, self._options)

    @cached_property
    def _sanity(self) -> SanityChecks:
        return SanityChecks(self.lowered)

    @cached_property
    def _reference(self) -> Reference:
        from bmc.evidence.reference import Reference

        return Reference(self.model)

    def _by_reference(self, spec: Spec, answer: bool | DelayValue, fewest_states: int = 0) -> str | None:
        is_confirmed = self._options.confirm and self._reference.confirms(spec, answer, fewest_states)
        return "the reference checker" if is_confirmed else None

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
        return () if found.shortest else (_NOT_SHORTEST,)


def _last_searched(bounds: list[BoundStats]) -> int | None:
    return next((row.k for row in reversed(bounds) if row.result == "unsat"), None)


def _undecided(spec: Spec, why: str, bounds: list[BoundStats]) -> SpecResult:
    last = _last_searched(bounds)
    established = "" if last is None else f"; no counterexample has {last} steps or fewer, which is not a proof"
    return SpecResult(spec, "unknown", last, reason=why + established, bounds=tuple(bounds))


def _without(slots: Mapping[str, Slot], name: str) -> dict[str, Slot]:
    return {each: slot for each, slot in slots.items() if each != name}


def _constant_as_truth(atom: Expr) -> Formula[Expr]:
    return Truth(bool(atom.value)) if isinstance(atom, Const) else Atom(atom)


def _is_invariant(formula: Formula[Expr]) -> bool:
    return isinstance(formula, Always) and isinstance(formula.operand, Atom | Not)
