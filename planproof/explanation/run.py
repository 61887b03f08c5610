"""Explaining a model or a plan: the public `explain`, and the run behind it and behind `planproof explain`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from bmc.checker import Checker
from bmc.encodings.encoding import Encoding
from bmc.export.dimacs import Meanings
from bmc.export.inspection import ENCODINGS, Core, Psi, Solved, growth, psi_by_bound, solved, unsatisfiable_core
from bmc.options import DEFAULT_BOUND, Options
from bmc.result import BoundStats, Notice
from bmc.sat.cnf import Cnf
from bmc.sat.solver import OutOfTime
from kripke.deadline import TimeLimitReached, time_limit
from kripke.model import Model, Spec, SpecKind
from kripke.replay import replay_counterexample
from kripke.text.diagnostics import Diagnostic, InputError, InternalError
from kripke.text.limits import deep_recursion, limit, over_limit
from kripke.text.source import Source, text_source
from kripke.trace import Trace
from ltl.ctl import ltl_equivalent
from planproof.checking.selection import HasModel, Property, Selection, load, origin_of
from planproof.explanation.formula import atom_texts, definition_lines
from planproof.explanation.parts import parts_of
from planproof.explanation.result import Explanation
from planproof.inputs import PathName, located_in
from planproof.plans.readers import Data, is_smv
from planproof.reports.text.style import verdict_summary
from planproof.results.explanation import Proofs
from translator.task import Untranslatable

if TYPE_CHECKING:
    from planproof.plans.result import VerifyResult
    from planproof.plans.verification import Input, LoadedDomain
    from translator.task import Domain, Problem, Task

DEFAULT_TIMEOUT = 60.0
#: Seconds for the verdict, for shrinking a core, and for the cores and traces of the earlier bounds.
_VERDICT_SECONDS, _TIDY_SECONDS, _EXTRA_SECONDS = 10.0, 2.0, 1.0
#: For each method that shows why a true spec holds.
_PROOF_SECONDS = 3.0
#: How long past the time limit a given bound may take to build, at least.
_BUILD_SECONDS = 10.0
#: Unless a bound is given, the search stops at a formula with more clauses than this.
_COMFORTABLE_CLAUSES = 500_000
_FIRST_COMPARED, _LAST_COMPARED = DEFAULT_BOUND, 30


class Subject(NamedTuple):
    """One spec of a model, or the property of a plan."""

    name: str
    model: Model
    spec: Spec
    source: Source | None
    task: Task | None = None
    #: The bound at which the search is complete for a plan, and a default for a model.
    horizon: int = DEFAULT_BOUND


class Settings(NamedTuple):
    bound: int | None = None
    encoding: str | Encoding = "linear"
    timeout: float = DEFAULT_TIMEOUT
    progress: Callable[[BoundStats], None] | None = None


def explain(
    subject: Input | Model | HasModel | Task | None = None,
    *,
    text: str | None = None,
    spec: int | str | None = None,
    ltl: Property | None = None,
    invar: Property | None = None,
    domain: Input | Domain | LoadedDomain | None = None,
    problem: Input | Problem | None = None,
    library: PathName | Sequence[PathName] = (),
    bound: int | None = None,
    encoding: str | Encoding = "linear",
    timeout: float = DEFAULT_TIMEOUT,
    progress: Callable[[BoundStats], None] | None = None,
) -> Explanation:
    """Show how a model or a plan becomes the formula ψ_k, and what the solver makes of it. Prints nothing.

    `subject` is a model as for `check`, or a plan as for `verify`, with `domain`, `problem` and `library`. Of a model,
    one spec is explained: its first, the one that `spec` names or numbers, or one given as `ltl` or `invar`.

    `bound` is k. Without it, k is that of the shortest counterexample, or else 10, or the length of the plan.
    `encoding` is "linear", "textbook" or an encoding of your own. `timeout` is in seconds, for the search.
    """
    if (subject is None) == (text is None):
        raise TypeError("explain() takes either an input or text=, and not both")
    Options(bound=bound, timeout=timeout)  # refuses a bad one before the input is read
    if isinstance(encoding, str) and encoding not in ENCODINGS:
        raise ValueError(f"encoding must be one of {', '.join(ENCODINGS)}, or an encoding, not {encoding!r}")
    if problem is not None and domain is None:
        raise TypeError("problem= needs domain=")
    loaded = None
    if domain is not None:
        from planproof.plans.verification import load_domain

        loaded = load_domain(domain, problem)
    kinds: dict[SpecKind, Property | None] = {"ltl": ltl, "invar": invar}
    given_specs = tuple((kind, given) for kind, given in kinds.items() if given is not None)
    selection = Selection(() if spec is None else (spec,), given_specs)
    folders = [library] if isinstance(library, str | os.PathLike) else library
    given = origin_of(subject, None) if isinstance(subject, str | os.PathLike | HasModel) else subject
    origin = text_source(text or "") if given is None else given
    with located_in(origin), selection.quoted_in_errors():
        try:
            read = read_subject(origin, selection, folders, loaded, timeout)
        except Untranslatable as doubt:
            raise InputError.at(None, f"there is no model to explain: {doubt.reason}") from None
        return explain_subject(read, Settings(bound, encoding, timeout, progress))


def read_subject(
    origin: Source | Data | Model | Task,
    selection: Selection,
    library: Sequence[PathName],
    loaded: LoadedDomain | None,
    timeout: float,
) -> Subject:
    """Raises Untranslatable for a plan that cannot be read with certainty, or grounded in `timeout` seconds."""
    source = origin if isinstance(origin, Source) else None
    if len(selection.picked) + len(selection.given) > 1:
        raise InputError.at(None, "one spec is explained at a time; pick one, or give one")
    if isinstance(origin, Model) or (isinstance(origin, Source) and loaded is None and is_smv(origin)):
        name, model, numbers = load(origin, selection)
        if not numbers:
            raise InputError(Diagnostic("the model has no spec to explain; give one with --ltl or --invar", name))
        return Subject(name, model, model.specs[numbers[0]], source)
    if selection.given or selection.picked not in ((), (0,)):
        raise InputError.at(None, "a plan has one property, so there is no spec to pick or give")
    from planproof.plans.verification import read_input_task
    from translator.compile import compile_task
    from translator.timing.plain import one_model

    name = "<task>" if source is None else source.name
    task = read_input_task(origin, library, loaded)
    try:
        with time_limit(timeout):
            compiled = compile_task(plain := one_model(task))
    except TimeLimitReached as late:
        raise Untranslatable(f"{late} while grounding", "undecided") from None
    return Subject(name, compiled.model, compiled.spec, source, task, len(plain.plan))


@deep_recursion()
def explain_subject(subject: Subject, settings: Settings) -> Explanation:
    return _Explainer(subject, settings).explanation()


class _Explainer:
    def __init__(self, subject: Subject, settings: Settings) -> None:
        self._subject, self._settings, self._model = subject, settings, subject.model
        self._warnings: list[Notice] = []
        self._spec = self._linear_spec()
        self._checker = Checker(self._model, Options(timeout=min(settings.timeout, _VERDICT_SECONDS)))
        self._system, self._formula = self._checker.lowered.violations(self._spec)

    def explanation(self) -> Explanation:
        subject, encoding = self._subject, self._settings.encoding
        search = self._search()
        traces, cores = self._evidence(search)
        plan = None if subject.task is None else self._verified(subject.task)
        verdict, summary = self._model_verdict(traces) if plan is None else _plan_verdict(plan)
        psi = search[-1].psi
        texts = {self._checker.lowered.literal(atom): text for atom, text in atom_texts(self._spec).items()}
        meanings = Meanings(psi, texts)
        parts, legend = parts_of(psi, meanings, self._model, self._spec)
        return Explanation(
            input=subject.name,
            spec=subject.spec,
            verdict=verdict,
            summary=summary,
            encoding=encoding if isinstance(encoding, str) else getattr(encoding, "__name__", "custom"),
            parts=parts,
            definitions=tuple(definition_lines(self._model, self._spec)),
            legend=legend,
            bounds=tuple(row.stats for row in search),
            traces=traces,
            cores=cores,
            growth=tuple(growth(self._system, self._formula, min(max(psi.k, _FIRST_COMPARED), _LAST_COMPARED))),
            proofs=self._proofs() if verdict == "true" else None,
            warnings=tuple(self._warnings),
            model=self._model,
            source=subject.source,
            plan=plan,
            _psi=psi,
            _meanings=meanings,
        )

    def _linear_spec(self) -> Spec:
        spec = self._subject.spec
        if spec.formula is not None and spec.kind in ("ltl", "invar"):
            return spec
        linear = ltl_equivalent(spec.formula) if spec.formula is not None and spec.kind == "ctl" else None
        if linear is None:
            message = f"this {spec.kind.upper()} spec has no known LTL equivalent, and so no ψ_k; pick another spec"
            raise InputError.at(spec.where, message, "unsupported")
        return spec._replace(kind="ltl", formula=linear)

    def _search(self) -> list[Solved]:
        bound, encoding, timeout, progress = self._settings
        encoder = ENCODINGS[encoding] if isinstance(encoding, str) else encoding
        deadline = monotonic() + timeout
        search: list[Solved] = []
        #: The clauses in each `Cnf` so far.
        clauses: dict[Cnf, int] = {}
        for row in solved(psi_by_bound(self._system, self._formula, encoder, named=True), deadline):
            search.append(row)
            clauses[row.psi.cnf] = row.psi.clauses
            if progress is not None:
                progress(row.stats)
            if row.psi.k == bound or (bound is None and self._is_enough(row, sum(clauses.values()))):
                break
            if bound is not None:
                _refuse_if_hopeless(row.psi, bound, sum(clauses.values()), deadline + max(timeout, _BUILD_SECONDS))
        if search[-1].stats.result == "unknown":
            self._warn("timeout", f"the time limit of {timeout:g} s ran out")
        return search

    def _is_enough(self, row: Solved, clauses: int) -> bool:
        """Whether a search that was given no bound stops here."""
        k = row.psi.k
        if row.stats.result != "unsat" or k == self._subject.horizon:
            return True
        if clauses > _COMFORTABLE_CLAUSES:
            self._warn("large", f"the formula is large, so the search stops at bound {k}; give a bound to go on")
        return clauses > _COMFORTABLE_CLAUSES

    def _evidence(self, search: list[Solved]) -> tuple[dict[int, Trace], dict[int, Core]]:
        """For the last bound and the first satisfiable one, and then for as many others as are quick."""
        traces, cores = {}, {}
        first_sat = [row for row in search[:-1] if row.run is not None][:1]
        stop = None
        for index, (psi, stats, run) in enumerate([search[-1], *first_sat, *search[:-1]]):
            if index > len(first_sat):
                stop = stop or monotonic() + _EXTRA_SECONDS
                if monotonic() > stop:
                    break
            if run is not None:
                traces[psi.k] = self._replayed(self._checker.lowered.trace(run))
            elif stats.result == "unsat":
                deadline = stop or monotonic() + self._settings.timeout
                with suppress(OutOfTime):
                    cores[psi.k] = unsatisfiable_core(psi, deadline, stop or monotonic() + _TIDY_SECONDS)
        return dict(sorted(traces.items())), cores

    def _replayed(self, trace: Trace) -> Trace:
        try:
            replay_counterexample(self._model, self._spec, trace)
        except InternalError as fault:
            if isinstance(self._settings.encoding, str):
                raise
            raise InputError.at(
                None, f"the encoding gives a false counterexample at bound {trace.steps}: {fault}"
            ) from None
        return trace

    def _model_verdict(self, traces: dict[int, Trace]) -> tuple[str, str]:
        trace = next(iter(traces.values()), None)
        # A lasso goes on for ever, and so does any prefix where no constraint can stop a step.
        may_stop = self._spec.kind == "ltl" and bool(self._system.trans or self._system.fairness)
        if trace is None or (trace.loop_start is None and may_stop):
            answer = self._checker.check(self._subject.spec)
            if answer.interrupted:
                raise KeyboardInterrupt
            self._warnings += [*answer.warnings, *self._checker.model_warnings()]
            if trace is not None and answer.verdict != "false":
                message = f"bound {trace.steps} is satisfiable, but by a prefix that is not known to go on for ever"
                self._warn("prefix", message)
            return answer.verdict, verdict_summary(answer.trace, answer.proof, answer.reason)
        return "false", verdict_summary(trace, None, None)

    def _proofs(self) -> Proofs:
        from planproof.explanation.proof import proofs_of

        seconds = min(self._settings.timeout, _PROOF_SECONDS)
        return proofs_of(self._checker.lowered, self._system, self._formula, self._spec.kind == "invar", seconds)

    def _verified(self, task: Task) -> VerifyResult:
        from planproof.plans.verdict import verify_task

        result = verify_task(task, Options(timeout=self._settings.timeout))
        if result.interrupted:
            raise KeyboardInterrupt
        self._warnings += result.warnings
        return result

    def _warn(self, kind: str, message: str) -> None:
        self._warnings.append(Notice(kind, message))


def _refuse_if_hopeless(psi: Psi, bound: int, clauses: int, deadline: float) -> None:
    """A given bound is built even after the solver's time is up, or else refused. No other k stands in for it."""
    still_to_come = psi.sizes()[1]["trans", 0] * (bound - 1) if psi.k == 1 else 0
    if clauses + still_to_come > limit("clauses"):
        raise over_limit("clauses")
    if monotonic() > deadline:
        message = f"time ran out at bound {psi.k}, before bound {bound} was built; lower the bound or raise the timeout"
        raise InputError.at(None, message, "limit")


def _plan_verdict(plan: VerifyResult) -> tuple[str, str]:
    from planproof.reports.text.feedback import headline, shortened

    if plan.failure is not None:
        return plan.verdict, f"{headline(plan.failure)} {'; '.join(shortened(plan.failure.unmet, 5))}".strip()
    return plan.verdict, verdict_summary(None, plan.proof, plan.reason)
