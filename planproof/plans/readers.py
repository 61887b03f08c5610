"""Which reader an input goes to. Each reader is imported only when it is needed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source
from translator import taskfile
from translator.task import Domain, Problem, Step, Task

#: The contents of a task, domain, problem or plan file, as Python data.
Data = Mapping[str, Any] | Sequence[Any]
#: A user's own functions on values, by name.
Functions = Mapping[str, Callable[..., object]]

_PDDL = r"(?im)^[^\S\n]*\(\s*(?:define\s*\(|in-package\s)"
#: A plan for a PDDL domain that is written as YAML or JSON, and not as planners write it.
_STRUCTURED = r"""(?m)\A\s*\[\s*["'\]]|^(?:agents|parallel|graph):|^plan:\s*(?:\[|\n\s*\w+:)"""
_TASK_KEYS = frozenset(
    {"domain", "library_domain", "types", "facts", "actions"}
    | {"objects", "initial", "unknown", "assume", "costs", "goal", "rules"}
)
_SMV = r"(?m)^[^\S\n]*MODULE\s+main\b"


def read_task(given: Source | Data, domain: Domain | None, library: Sequence[str | os.PathLike[str]] = ()) -> Task:
    """English or a task file. Raises Untranslatable for English that cannot be read with certainty."""
    if domain is not None and domain.case_sensitive and _is_plan_alone(given):
        # With no goal, what a failed export leaves would be valid.
        if isinstance(given, Source) and not given.text.strip():
            raise _misplaced(given, "the file is empty; write `[]` for a plan with no steps")
        return task_with_plan(given, domain, no_problem(domain))
    if not isinstance(given, Source):
        return taskfile.task_from_data(given, domain=domain)
    if taskfile.looks_like_task_file(given) or (domain and domain.case_sensitive and not _is_pddl(given)):
        return taskfile.read_task(given, domain)
    if _is_pddl(given):
        raise _misplaced(given, "this is PDDL; verify a plan for it with --domain DOMAIN --problem PROBLEM PLAN")
    if domain is not None:
        raise _misplaced(given, "with a PDDL domain alone, this must be a task file; for a plan, give the problem too")
    if is_smv(given):
        raise _misplaced(given, "this is an SMV model; use `planproof check`")
    from translator import english

    return english.read_task(given, [Path(folder) for folder in library])


def read_domain(given: Source | Data, functions: Functions | None = None) -> Domain:
    if not isinstance(given, Source):
        return taskfile.domain_from_data(given, functions=functions)
    if _is_pddl(given):
        from translator import pddl

        return pddl.read_domain(given)
    return taskfile.read_domain(given, functions)


def read_problem(given: Source | Data, domain: Domain) -> Problem:
    if not isinstance(given, Source):
        return taskfile.problem_from_data(given, domain)
    if _is_pddl(given):
        from translator import pddl

        return pddl.read_problem(given, domain)
    return taskfile.read_problem(given, domain)


def domain_for(problem: Problem, domain: Domain) -> Domain:
    """A PDDL problem may compare numbers that its domain uses only as action costs."""
    if domain.case_sensitive or not problem.data:
        return domain
    from translator import pddl

    return pddl.with_numbers(domain) if isinstance(domain, pddl.PddlDomain) else domain


def task_with_plan(given: Source | Data, domain: Domain, problem: Problem) -> Task:
    if not isinstance(given, Source):
        steps = [step for step in given if isinstance(step, Step)] if isinstance(given, list | tuple) else None
        if steps and len(steps) == len(given):
            return Task(domain, problem, tuple(steps))
        return taskfile.task_with_plan(given, domain, problem)
    if domain.case_sensitive or taskfile.looks_like_task_file(given) or re.search(_STRUCTURED, given.text):
        return taskfile.task_with_plan(given, domain, problem)
    from translator import pddl

    return Task(domain, problem, pddl.read_plan(given, domain))


def no_problem(domain: Domain) -> Problem:
    """Every fact starts as its declaration says, and there is no goal."""
    try:
        return taskfile.problem_from_data({"goal": []}, domain)
    except InputError as error:
        raise InputError.at(None, f"this domain needs a problem: {error.diagnostic.message}") from None


def _is_plan_alone(given: Source | Data) -> bool:
    """A task file is a mapping that says something of a problem or a domain."""
    if not isinstance(given, Source):
        return not isinstance(given, Mapping) or _TASK_KEYS.isdisjoint(given)
    if not taskfile.looks_like_task_file(given):
        return not _is_pddl(given) and not re.search(rf"(?m)^(?:{'|'.join(_TASK_KEYS)}):", given.text)
    if given.text.lstrip().startswith("["):
        return True
    from translator.documents.document import parse_document

    top = parse_document(given).value
    return not isinstance(top, dict) or _TASK_KEYS.isdisjoint(top)


def is_smv(source: Source) -> bool:
    return source.name.lower().endswith(".smv") or ("MODULE" in source.text and bool(re.search(_SMV, source.text)))


def _is_pddl(source: Source) -> bool:
    return source.name.lower().endswith(".pddl") or ("(" in source.text and bool(re.search(_PDDL, source.text)))


def _misplaced(source: Source, message: str) -> InputError:
    return InputError(Diagnostic(message, source.name))
