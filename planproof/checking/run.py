"""Checking a model's specs: the public `check`, and the run behind it and behind `planproof check`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property, partial
from typing import Any

from bmc.checker import Checker
from bmc.options import Options
from bmc.result import BoundStats, Notice, SpecResult, StateLabels, StateSpace
from bmc.strategy.table import STRATEGIES, strategy_named
from kripke.deadline import TimeLimitReached, time_limit
from kripke.expr import Expr
from kripke.model import Model, Spec, SpecKind
from kripke.text.diagnostics import InternalError
from kripke.text.source import Source
from kripke.trace import Trace, Valuation
from ltl.formula import And, Formula
from planproof.checking.result import CheckedSpec, CheckResult
from planproof.checking.selection import HasModel, Property, Selection, load, origin_of
from planproof.inputs import PathName, located_in
from planproof.parallel import in_order, race

#: Seconds for each spec when none are given. `bmc` has no limit, since it ends at its bound.
DEFAULT_TIMEOUT = 60.0
#: Those of `CheckRun`.
_Arguments = tuple[Source | Model, Selection, Options, bool, bool]


def check(
    model: PathName | Source | Model | HasModel | None = None,
    *,
    text: str | None = None,
    spec: int | str | Iterable[int | str] = (),
    ltl: Property | Iterable[Property] = (),
    invar: Property | Iterable[Property] = (),
    ctl: Property | Iterable[Property] = (),
    compute: str | Iterable[str] = (),
    engine: str = "auto",
    bound: int | None = None,
    timeout: float | None = None,
    solver: str = "auto",
    simplify: bool = True,
    certificates: bool = False,
    subformulas: bool = False,
    progress: Callable[[BoundStats], None] | None = None,
    answered: Callable[[CheckedSpec], None] | None = None,
) -> CheckResult:
    """Check the specs of a model, and print nothing.

    `model` is a path, SMV text with a line break in it, a `Model` or a `LoadedModel`. `text` is never taken for a path.
    `spec` picks specs of the model by name or number; `ltl`, `invar` and `ctl` give further ones, as SMV text or as
    formulas, and `compute` gives text such as `MIN[p, q]`. With none of these, every spec of the model is checked.

    `timeout` is in seconds for each spec: 60 unless the engine is `bmc`, and `math.inf` for no limit.
    `answered` is called with each spec's answer as soon as there is one.
    A faulty model raises `InputError`. Ctrl-C returns the results so far, with `interrupted` set.
    """
    options = replace(make_options(engine, bound, timeout, solver, simplify), progress=progress)
    kinds: dict[SpecKind, Any] = {"ltl": ltl, "invar": invar, "ctl": ctl, "compute": compute}
    given = tuple((kind, one) for kind, several in kinds.items() for one in _listed(several))
    origin = origin_of(model, text)
    with located_in(origin):
        run = CheckRun(origin, Selection(_listed(spec), given), options, certificates, subformulas)
        run.check_all(answered=answered)
    return run.result()


def state_space(
    model: PathName | Model | HasModel | None = None, *, text: str | None = None, timeout: float | None = None
) -> StateSpace:
    """Count the states of a model, as valuations of its own variables. `model` and `text` are as for `check`.

    Raises `PlanproofError` if they cannot be counted within the memory limit and `timeout`, which is 60 s by default.
    """
    origin, options = origin_of(model, text), make_options("auto", None, timeout, "auto", True)
    with located_in(origin):
        return Checker(load(origin, Selection()).model, options).state_space()


def make_options(engine: str, bound: int | None, timeout: float | None, solver: str, simplify: bool) -> Options:
    if not strategy_named(engine).refutes_only and timeout is None:
        timeout = DEFAULT_TIMEOUT
    return Options(engine, bound, timeout, solver, simplify)


class CheckRun:
    """The check of one model. Whatever stops it, `result` still gives the answers so far."""

    def __init__(
        self, origin: Source | Model, selection: Selection, options: Options, certificates: bool, subformulas: bool
    ) -> None:
        self._arguments = origin, selection, replace(options, progress=None), certificates, subformulas
        self._options, self._certificates, self._subformulas = options, certificates, subformulas
        self.subject = load(origin, selection)
        with selection.quoted_in_errors():
            self._checker = Checker(self.subject.model, options)
        self._answers: dict[int, CheckedSpec] = {}
        self._warnings: list[Notice] = []
        self._interrupted = False

    def check_all(self, jobs: int = 1, answered: Callable[[CheckedSpec], None] | None = None) -> None:
        numbers = self.subject.numbers
        work = _Worker(self._arguments) if jobs != 1 and len(numbers) > 1 else partial(self._raced, jobs)
        try:
            for answer in in_order(work, numbers, jobs, _lost):
                self._answers[answer.number] = answer
                if answered is not None:
                    answered(answer)
                if answer.interrupted:
                    raise KeyboardInterrupt
            if not numbers:
                self._warnings.append(Notice("no-specs", "the model has no spec, so nothing was checked"))
            # The textbook search stays as quick as it is; it warns of a dead end in its own counterexamples.
            if not self._checker.strategy.refutes_only:
                self._warnings += self._checker.model_warnings()
        except KeyboardInterrupt:
            self._interrupted = True
        finally:
            # Its circuit may have taken all the memory, and the report needs some.
            del self._checker

    def check_one(self, number: int) -> CheckedSpec:
        start = time.perf_counter()
        result = self._checker.check(self.subject.model.specs[number])
        if self._certificates and result.verdict == "true" and result.certificate is None:
            result = self._proved_again(result, time.perf_counter() - start)
        answer = self._answer(number, result, time.perf_counter() - start)
        if not (self._subformulas and answer.kind == "ctl" and answer.verdict in ("true", "false")):
            return answer
        return replace(answer, subformulas=self._state_labels(result.spec))

    def _raced(self, jobs: int, number: int) -> CheckedSpec:
        """Cores that have no spec of their own try other engines on this one."""
        rivals = [name for name in self._checker.strategy.raced_by if STRATEGIES[name].is_available]
        if jobs == 1 or not rivals or self._certificates or self._options.bound is not None:
            return self.check_one(number)

        def lost(engine: str, why: str) -> CheckedSpec:
            return self._unreached(number, why) if engine in rivals else _lost(number, why)

        work = partial(_with_engine, self._arguments, number)
        return race(work, [self._options.engine, *rivals], jobs, lost, _is_as_good_as_any)

    def result(self) -> CheckResult:
        reason = f"not checked: {'interrupted' if self._interrupted else 'the run stopped at an error'}"
        answers = tuple(
            self._answers[number] if number in self._answers else self._unreached(number, reason)
            for number in self.subject.numbers
        )
        return CheckResult(self.subject.name, answers, tuple(self._warnings), self._interrupted)

    def _proved_again(self, first: SpecResult, spent: float) -> SpecResult:
        """`auto` may have proved the spec by a complete search. In the time that is left, look for an invariant too."""
        options, engine = self._options, self._checker.strategy.certifies_with
        left = None if options.timeout is None else options.timeout - spent
        if engine is None or (left is not None and left <= 0):
            return first
        again = replace(options, engine=engine, timeout=left, confirm=False)
        second = Checker(self.subject.model, again).check(first.spec)
        if second.verdict == "false":
            raise InternalError(f"two engines disagree on {first.spec.text}")
        if second.certificate is None:
            return replace(first, interrupted=second.interrupted)
        confirmed_by = first.confirmed_by or second.confirmed_by
        return replace(first, proof=second.proof, certificate=second.certificate, confirmed_by=confirmed_by)

    def _state_labels(self, spec: Spec) -> StateLabels | None:
        from bmc.export.subformulas import state_labels
        from smvparse.write.printer import print_formula

        assert spec.formula is not None
        with suppress(TimeLimitReached), time_limit(self._options.timeout):
            return state_labels(self._checker.lowered, spec.formula, print_formula)
        return None

    def _unreached(self, number: int, reason: str) -> CheckedSpec:
        spec = self.subject.model.specs[number]
        return self._answer(number, SpecResult(spec, "unknown", reason=reason, interrupted=self._interrupted), 0.0)

    def _answer(self, number: int, result: SpecResult, seconds: float) -> CheckedSpec:
        spec = self.subject.model.specs[number]
        in_file = spec.where is not None and self.subject.name in (spec.where.file, "<model>")
        own: dict[str, Any] = {
            "number": number,
            "line": spec.where.line if spec.where and in_file else None,
            "defines": _defines(spec, result.trace or result.witness),
            "certificate": _certificate_text(result) if self._certificates else None,
            "seconds": seconds,
        }
        return CheckedSpec(**_shared(spec) | _shared(result) | own)


class _Worker:
    """Checks specs in another process. It reads the model anew there, since expressions compare by identity."""

    def __init__(self, arguments: _Arguments) -> None:
        self._arguments = arguments

    @cached_property
    def _run(self) -> CheckRun:
        return CheckRun(*self._arguments)

    def __call__(self, number: int) -> CheckedSpec:
        return self._run.check_one(number)


def _with_engine(arguments: _Arguments, number: int, engine: str) -> CheckedSpec:
    origin, selection, options, certificates, subformulas = arguments
    return CheckRun(origin, selection, replace(options, engine=engine), certificates, subformulas).check_one(number)


def _is_as_good_as_any(answer: CheckedSpec) -> bool:
    is_decided = answer.verdict in ("true", "false", "computed")
    return is_decided and all(warning.kind != "not-shortest" for warning in answer.warnings)


def _shared(origin: Spec | SpecResult) -> dict[str, Any]:
    """Its values for the fields that a CheckedSpec has too."""
    return {each.name: getattr(origin, each.name) for each in fields(CheckedSpec) if hasattr(origin, each.name)}


def _defines(spec: Spec, trace: Trace | None) -> tuple[Valuation, ...]:
    if trace is None:
        return ()
    from planproof.checking.spec_defines import defines_along

    return defines_along(And(spec.formulas), trace)


def _certificate_text(result: SpecResult) -> str | None:
    from bmc.export.aiger import write_certificate

    return None if result.certificate is None else write_certificate(result.certificate, result.spec.text)


def _lost(number: int, why: str) -> CheckedSpec:
    raise InternalError(f"on spec {number}, {why}")


def _listed(given: Any) -> tuple[Any, ...]:
    single = isinstance(given, str | Expr | Formula) or not isinstance(given, Iterable)
    return (given,) if single else tuple(given)
