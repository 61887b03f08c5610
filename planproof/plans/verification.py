"""Verifying plans: the public `verify` and `load_domain`, and the step from a task to its verdict."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from bmc.checker import Checker
from bmc.result import BoundStats, Notice, Options, SpecResult
from kripke.deadline import TimeLimitReached, time_limit
from kripke.expr import FALSE
from kripke.model import Spec
from kripke.text.diagnostics import InputError, InternalError
from kripke.text.limits import resting_collector
from kripke.text.source import Source, text_source
from ltl.formula import Always, Atom
from planproof.inputs import as_source
from planproof.plans import readers as task_inputs
from planproof.plans.confirmation import confirm_invalid, confirm_valid
from planproof.plans.readers import Data, located_in
from planproof.plans.result import VerifyResult
from translator.compile import CompiledTask, compile_task
from translator.task import Domain, Problem, Task, Untranslatable

if TYPE_CHECKING:
    from translator.llm.options import LlmOptions

TRANSLATORS = ("offline", "llm-task", "llm-smv", "llm-judge")

PathName = str | os.PathLike[str]


@runtime_checkable
class SdkObject(Protocol):
    """A response or a message of an LLM's SDK."""

    def model_dump(self) -> dict[str, Any]: ...


#: A path, text with a line break in it, or the same contents as Python data.
Input = PathName | Data

_DEFAULT = Options()
_LONG_PLAN = 500


def verify(
    task: Input | SdkObject | Task | None = None,
    *,
    text: str | None = None,
    domain: Input | Domain | None = None,
    problem: Input | Problem | None = None,
    translator: str = "offline",
    llm: LlmOptions | None = None,
    library: PathName | Sequence[PathName] = (),
    simplify: bool = True,
    timeout: float | None = None,
    progress: Callable[[BoundStats], None] | None = None,
) -> VerifyResult:
    """Verify a plan, and print nothing.

    `task` is English or a task file, a dict of a task file's shape, or a `Task`. With `domain` and `problem`, it is the
    plan alone: a plan file, or a list of steps or tool calls. A `str` is text if it has a line break in it or is
    JSON, and otherwise a path. What is passed as `text` is never taken for a path.

    English is read offline, with the domains in the `library` folders besides the bundled ones, unless `translator`
    names an LLM translator; `llm` holds its settings. `timeout` is in seconds, for the whole job.
    A faulty input raises `InputError`. A plan that cannot be read or decided with certainty is `unknown`.
    """
    if translator not in TRANSLATORS:
        raise ValueError(f"translator must be one of {', '.join(TRANSLATORS)}, not {translator!r}")
    if llm is not None and translator == "offline":
        raise ValueError("llm= has no effect on the offline reader; name an LLM translator too")
    if translator != "offline" and (domain is not None or not isinstance(task, str | os.PathLike | None)):
        raise ValueError("an LLM translator takes a task in English, and no domain")
    options = plan_options(simplify, timeout, progress)
    if domain is not None:
        given = _one_input(task, text)
        return _in_time(options, lambda: verify_input(given, options, loaded=load_domain(domain, problem)))
    if problem is not None:
        raise TypeError("problem= needs domain=")
    folders = [library] if isinstance(library, str | os.PathLike) else library
    return verify_input(_one_input(task, text), options, translator, llm, folders)


def load_domain(domain: Input | Domain, problem: Input | Problem | None = None) -> LoadedDomain:
    """Read a PDDL or task-file domain once, and perhaps a problem, to verify many plans."""
    if not isinstance(domain, Domain):
        with located_in(given := _opened(domain)):
            domain = task_inputs.read_domain(given)
    loaded = LoadedDomain(domain)
    return loaded if problem is None else loaded.with_problem(problem)


class LoadedDomain:
    """What `load_domain` returns. It never changes, so threads may share it."""

    def __init__(self, domain: Domain, problem: Problem | None = None) -> None:
        self.domain = domain
        self.problem = problem

    def __repr__(self) -> str:
        return f"<LoadedDomain {self.domain.name!r}{'' if self.problem is None else ' with a problem'}>"

    def with_problem(self, problem: Input | Problem) -> LoadedDomain:
        """The same domain with this problem."""
        if isinstance(problem, Problem):
            return LoadedDomain(self.domain, problem)
        with located_in(given := _opened(problem)):
            return LoadedDomain(self.domain, task_inputs.read_problem(given, self.domain))

    def verify(
        self,
        plan: Input | SdkObject | Task | None = None,
        *,
        text: str | None = None,
        problem: Input | Problem | None = None,
        simplify: bool = True,
        timeout: float | None = None,
        progress: Callable[[BoundStats], None] | None = None,
    ) -> VerifyResult:
        """As `planproof.verify`. With no problem here or loaded, `plan` is a task file that leaves out its domain."""
        given, options = _one_input(plan, text), plan_options(simplify, timeout, progress)
        if problem is None:
            return verify_input(given, options, loaded=self)
        return _in_time(options, lambda: verify_input(given, options, loaded=self.with_problem(problem)))


def plan_options(
    simplify: bool, timeout: float | None, progress: Callable[[BoundStats], None] | None = None
) -> Options:
    if timeout is not None and not timeout > 0:
        raise ValueError(f"timeout must be above 0, not {timeout!r}")
    return Options(timeout=None if timeout == math.inf else timeout, simplify=simplify, progress=progress)


def verify_input(
    given: Source | Data | Task,
    options: Options = _DEFAULT,
    translator: str = "offline",
    llm: LlmOptions | None = None,
    library: Sequence[PathName] = (),
    loaded: LoadedDomain | None = None,
) -> VerifyResult:
    """`verify`, once its arguments are checked and its files are open."""
    with located_in(given), time_limit(options.timeout):
        if translator != "offline" and isinstance(given, Source):
            return _verify_with_llm(given, translator, llm, options, library)
        try:
            return _in_time(options, lambda: verify_task(read_input_task(given, library, loaded), options))
        except Untranslatable as doubt:
            return VerifyResult("unknown", doubt.reason, doubt.category)


def read_input_task(
    given: Source | Data | Task, library: Sequence[PathName] = (), loaded: LoadedDomain | None = None
) -> Task:
    """The task that an input is read as, offline. May raise Untranslatable."""
    if isinstance(given, Task):
        if loaded is not None:
            raise TypeError("a Task holds its own domain and problem; pass its plan, or no domain")
        return given
    if loaded is None or loaded.problem is None:
        return task_inputs.read_task(given, loaded.domain if loaded else None, library)
    return Task(loaded.domain, loaded.problem, task_inputs.read_plan(given, loaded.domain))


def verify_task(task: Task, options: Options = _DEFAULT) -> VerifyResult:
    """The model checker's verdict on a task. The engine and the horizon in `options` are overridden."""
    with resting_collector() if len(task.plan) >= _LONG_PLAN else nullcontext():
        return _in_time(options, lambda: _verdict(task, options))


def _in_time(options: Options, job: Callable[[], VerifyResult]) -> VerifyResult:
    try:
        with time_limit(options.timeout):
            return job()
    except TimeLimitReached as late:
        return VerifyResult("unknown", str(late), "undecided")


def _verdict(task: Task, options: Options) -> VerifyResult:
    unchecked = VerifyResult("unknown", task=task, library_domain=task.library_domain)
    try:
        compiled = compile_task(task)
    except Untranslatable as doubt:
        return replace(unchecked, reason=doubt.reason, category=doubt.category)
    # The simulator settles a plan with one run, so the checker need not seek a second opinion of its own.
    options = replace(options, confirm=not compiled.one_run)
    checker = Checker(compiled.model, replace(options, engine="exhaustive", bound=None, horizon=compiled.horizon))
    answer = checker.check(compiled.spec)
    result = replace(unchecked, model=compiled.model, bounds=answer.bounds, warnings=_rule_warnings(task))
    if answer.verdict == "false":
        return _invalid(result, compiled, answer, options)
    if answer.verdict != "true":
        return _undecided(result, answer)
    start = {}
    if compiled.model.init:
        from translator.compile.diagnosis import start_of

        # With no initial state every spec is true, FALSE among them.
        control = checker.check(Spec("ltl", Always(Atom(FALSE)), "G FALSE"))
        if control.verdict == "true":
            reason = "what is assumed about the initial state is contradictory, so the plan has no run to verify"
            return replace(result, reason=reason, category="no-initial-state")
        if control.trace is None:
            return _undecided(result, control)
        start = start_of(compiled, control.trace)
    of_the_model = answer.confirmed_by and f"{answer.confirmed_by} on the compiled model"
    confirmed_by = ", and ".join(filter(None, [confirm_valid(task, start), of_the_model])) or None
    return replace(result, verdict="valid", proof=answer.proof, cost=compiled.cost, confirmed_by=confirmed_by)


def _rule_warnings(task: Task) -> tuple[Notice, ...]:
    if not (task.domain.rules or task.problem.rules):
        return ()
    from translator.idle_rules import idle_rules

    return tuple(Notice("vacuous", message) for message in idle_rules(task))


def _invalid(result: VerifyResult, compiled: CompiledTask, answer: SpecResult, options: Options) -> VerifyResult:
    from translator.compile.diagnosis import diagnose, outcomes_of, spec_against_earlier, start_of

    if answer.trace is None:
        raise InternalError("the plan's spec is false, but there is no counterexample")
    trace, failure = answer.trace, diagnose(compiled, answer.trace)
    # A rule that step n breaks in one run ties, in length, with a step n + 1 that another run cannot do.
    as_long = replace(options, engine="bmc", bound=trace.steps, progress=None)
    while spec := spec_against_earlier(compiled, failure):
        answer = Checker(compiled.model, as_long).check(spec)
        if answer.trace is None:
            break
        trace, failure = answer.trace, diagnose(compiled, answer.trace)
    order = [index + 1 for index in compiled.sequencer.order(trace)]
    outcomes = [outcome.number for outcome in outcomes_of(compiled, trace)]
    simulated = confirm_invalid(compiled.facts.task, failure, start_of(compiled, trace), order, outcomes)
    result = replace(result, verdict="invalid", failure=failure, trace=trace, interrupted=answer.interrupted)
    return replace(result, confirmed_by=simulated or "replay on the compiled model")


def _undecided(result: VerifyResult, answer: SpecResult) -> VerifyResult:
    return replace(result, reason=answer.reason, category="undecided", interrupted=answer.interrupted)


def _verify_with_llm(
    source: Source, translator: str, llm: LlmOptions | None, options: Options, library: Sequence[PathName]
) -> VerifyResult:
    from pathlib import Path

    from planproof.llm.verification import verify_with_llm
    from translator.llm.options import LlmOptions

    return verify_with_llm(source, translator, llm or LlmOptions(), options, [Path(folder) for folder in library])


def _one_input(given: Input | SdkObject | Task | None, text: str | None) -> Source | Data | Task:
    if given is None and text is not None:
        return text_source(text)
    if given is None or text is not None:
        raise TypeError("verify() takes either an input or text=, and not both")
    return given if isinstance(given, Task) else _opened(given)


def _opened(given: Input | SdkObject) -> Source | Data:
    if isinstance(given, Mapping | list | tuple) and not isinstance(given, Source):
        return given
    if isinstance(given, SdkObject):
        return given.model_dump()
    try:
        return as_source(given)  # type: ignore[arg-type]
    except InputError as error:
        if not (isinstance(given, str) and set(given) & set("( ") and not os.path.splitext(given)[1][1:].isalnum()):
            raise
        hint = "; a string with no line break names a file, so end one line of text with a line break or pass text="
        raise InputError(replace(error.diagnostic, message=error.diagnostic.message + hint)) from None
