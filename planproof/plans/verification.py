"""Verifying plans: the public `verify` and `load_domain`, and the way from their arguments to a task."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from bmc.options import Options, require_one_of
from bmc.result import BoundStats
from kripke.deadline import time_limit
from kripke.text.diagnostics import InputError
from kripke.text.source import Source, text_source
from planproof.inputs import PathName, as_source, located_in
from planproof.plans import readers
from planproof.plans.findings import with_findings
from planproof.plans.readers import Data, Functions
from planproof.plans.result import VerifyResult
from planproof.plans.verdict import or_unknown, verify_task
from translator.task import Domain, Problem, Task

if TYPE_CHECKING:
    from planproof.agents.guard import Guard
    from translator.llm.options import LlmOptions

TRANSLATORS = ("offline", "llm-task", "llm-smv", "llm-judge")


@runtime_checkable
class SdkObject(Protocol):
    """A response or a message of an LLM's SDK."""

    def model_dump(self) -> dict[str, Any]: ...


@runtime_checkable
class _GraphBuilder(Protocol):
    def add_conditional_edges(self, source: Any, path: Any) -> Any: ...


@runtime_checkable
class _CompiledGraph(Protocol):
    def get_subgraphs(self) -> Any: ...


#: A `StateGraph`, compiled or not.
LangGraph = _GraphBuilder | _CompiledGraph
#: A path, text with a line break in it, or the same contents as Python data.
Input = PathName | Data
Tolerance = float | Fraction | None


def verify(
    task: Input | SdkObject | LangGraph | Task | None = None,
    *,
    text: str | None = None,
    domain: Input | Domain | LoadedDomain | None = None,
    problem: Input | Problem | None = None,
    translator: str = "offline",
    llm: LlmOptions | None = None,
    library: PathName | Sequence[PathName] = (),
    all_failures: bool = False,
    tolerance: Tolerance = None,
    simplify: bool = True,
    timeout: float | None = None,
    progress: Callable[[BoundStats], None] | None = None,
) -> VerifyResult:
    """Verify a plan, and print nothing.

    `task` is English or a task file, a dict of a task file's shape, or a `Task`. With `domain`, it may be the plan
    alone: a plan file, a list of steps or tool calls, or a LangGraph graph. With no `problem` too, there is no goal.
    A `str` is text if it has a line break in it or is JSON, and otherwise a path. `text` is never taken for a path.
    `all_failures` goes on past the first failure, and fills in the result's `failures`. `tolerance` is for a timed
    PDDL plan, and is 0.001 unless given.

    English is read offline, with the domains in the `library` folders besides the bundled ones, unless `translator`
    names an LLM translator; `llm` holds its settings. `timeout` is in seconds, for the whole job.
    A faulty input raises `InputError`. A plan that cannot be read or decided with certainty is `unknown`.
    """
    check_translator(translator, llm)
    if translator != "offline" and not isinstance(task, str | os.PathLike | None):
        raise ValueError("an LLM translator takes a task in English")
    if domain is not None and translator not in ("offline", "llm-task"):
        raise ValueError(f"{translator} takes no domain; use llm-task")
    options = Options(timeout=timeout, simplify=simplify, progress=progress)
    if domain is not None:
        given = _one_input(task, text)
        job = partial(verify_input, given, options, translator, llm, all_failures=all_failures, tolerance=tolerance)
        return or_unknown(options, lambda: job(loaded=load_domain(domain, problem)))
    if problem is not None:
        raise TypeError("problem= needs domain=")
    folders = [library] if isinstance(library, str | os.PathLike) else library
    return verify_input(_one_input(task, text), options, translator, llm, folders, None, all_failures, tolerance)


def load_domain(
    domain: Input | Domain | LoadedDomain, problem: Input | Problem | None = None, *, functions: Functions | None = None
) -> LoadedDomain:
    """Read a PDDL or task-file domain once, and perhaps a problem, to verify many plans or to guard an agent.

    `functions` are your own, by the names that a task-file domain's conditions call them by. Each must be pure.
    """
    if not isinstance(domain, Domain | LoadedDomain):
        with located_in(given := opened(domain)):
            domain = readers.read_domain(given, functions)
    elif functions:
        raise TypeError("functions= has no effect on a domain that is already read")
    loaded = domain if isinstance(domain, LoadedDomain) else LoadedDomain(domain)
    return loaded if problem is None else loaded.with_problem(problem)


class LoadedDomain:
    """What `load_domain` returns. It never changes, so threads may share it."""

    def __init__(self, domain: Domain, problem: Problem | None = None) -> None:
        self._as_read = domain
        self.domain = domain if problem is None else readers.domain_for(problem, domain)
        self.problem = problem

    def __repr__(self) -> str:
        return f"<LoadedDomain {self.domain.name!r}{'' if self.problem is None else ' with a problem'}>"

    def with_problem(self, problem: Input | Problem) -> LoadedDomain:
        """The same domain with this problem."""
        if isinstance(problem, Problem):
            return LoadedDomain(self._as_read, problem)
        with located_in(given := opened(problem)):
            return LoadedDomain(self._as_read, readers.read_problem(given, self._as_read))

    def verify(
        self,
        plan: Input | SdkObject | LangGraph | Task | None = None,
        *,
        text: str | None = None,
        problem: Input | Problem | None = None,
        all_failures: bool = False,
        tolerance: Tolerance = None,
        simplify: bool = True,
        timeout: float | None = None,
        progress: Callable[[BoundStats], None] | None = None,
    ) -> VerifyResult:
        """As `planproof.verify`. With no problem here or loaded, `plan` may also be a task file with no domain."""
        given, options = _one_input(plan, text), Options(timeout=timeout, simplify=simplify, progress=progress)
        job = partial(verify_input, given, options, all_failures=all_failures, tolerance=tolerance)
        return or_unknown(options, lambda: job(loaded=self if problem is None else self.with_problem(problem)))

    def guard(self, problem: Input | Problem | None = None) -> Guard:
        """A new guard, for one run of an agent. With no problem here or loaded, there is no goal."""
        from planproof.agents.guard import Guard

        loaded = self if problem is None else self.with_problem(problem)
        return Guard(loaded.domain, loaded.problem or readers.no_problem(self.domain))


def check_translator(translator: str, llm: LlmOptions | None) -> None:
    require_one_of(TRANSLATORS, "translator", translator)
    if llm is not None and translator == "offline":
        raise ValueError("llm= has no effect on the offline reader; name an LLM translator too")


def verify_input(
    given: Source | Data | LangGraph | Task,
    options: Options,
    translator: str = "offline",
    llm: LlmOptions | None = None,
    library: Sequence[PathName] = (),
    loaded: LoadedDomain | None = None,
    all_failures: bool = False,
    tolerance: Tolerance = None,
) -> VerifyResult:
    """`verify`, once its arguments are checked and its files are open."""
    if tolerance is not None and not 0 <= tolerance < inf:
        raise ValueError(f"tolerance must be a number that is not negative, not {tolerance!r}")

    def read() -> Task:
        task = read_input_task(given, library, loaded)
        if tolerance is None:
            return task
        return replace(task, problem=replace(task.problem, tolerance=Fraction(str(tolerance))))

    with located_in(given), time_limit(options.timeout):
        if translator != "offline" and isinstance(given, Source):
            from planproof.llm.verification import verify_with_llm
            from translator.llm.to_task import Trusted

            trusted = Trusted(loaded.domain, loaded.problem) if loaded else None
            result = verify_with_llm(given, translator, llm, options, library, trusted)
        else:
            result = or_unknown(options, lambda: verify_task(read(), options))
        return with_findings(result, options, all_failures)


def read_input_task(
    given: Source | Data | LangGraph | Task, library: Sequence[PathName] = (), loaded: LoadedDomain | None = None
) -> Task:
    """The task that an input is read as, offline. May raise Untranslatable."""
    if isinstance(given, Task):
        if loaded is not None:
            raise TypeError("a Task holds its own domain and problem; pass its plan, or no domain")
        return given
    if isinstance(given, LangGraph):
        if loaded is None:
            raise TypeError("a LangGraph graph is a plan alone, so it needs domain=")
        from translator.state_graphs.reader import task_with_graph

        return task_with_graph(given, loaded.domain, loaded.problem or readers.no_problem(loaded.domain))
    if loaded is None or loaded.problem is None:
        return readers.read_task(given, loaded.domain if loaded else None, library)
    return readers.task_with_plan(given, loaded.domain, loaded.problem)


def _one_input(
    given: Input | SdkObject | LangGraph | Task | None, text: str | None
) -> Source | Data | LangGraph | Task:
    if given is None and text is not None:
        return text_source(text)
    if given is None or text is not None:
        raise TypeError("verify() takes either an input or text=, and not both")
    return given if isinstance(given, Task | LangGraph) else opened(given)


def opened(given: Input | SdkObject) -> Source | Data:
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
