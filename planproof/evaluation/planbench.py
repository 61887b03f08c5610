"""PlanBench's own JSON files: each task, and its published answer."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source, read_source

_VERDICT = re.compile(r"plan is ((?:in)?valid)")
_STEP = re.compile(r"action at step (\d{1,9})")
_UNMET = re.compile(r"unmet (?:preconditions? (?:is|are)|goal conditions?):\s*(.*)", re.DOTALL)


class Answer(NamedTuple):
    """A verdict, and for an invalid plan the first failure as far as it is known."""

    verdict: str
    kind: str | None = None
    step: int | None = None
    unmet: tuple[str, ...] = ()


class Case(NamedTuple):
    domain: str
    instance_id: int | str
    query: str
    expected: Answer


def read_planbench(*paths: str | os.PathLike[str]) -> list[Case]:
    """The tasks of PlanBench's task_3_plan_verification.json files, in order."""
    return [case for path in paths for case in read_cases(read_source(path))]


def read_cases(source: Source) -> list[Case]:
    try:
        data = json.loads(source.text)
    except json.JSONDecodeError as error:
        message = f"this is not JSON ({error.msg}); give one of PlanBench's task_3_plan_verification.json files"
        raise InputError(Diagnostic(message, source.name, error.lineno, error.colno, category="syntax")) from None
    except (RecursionError, ValueError):
        raise _misfit(source, "it is nested too deeply, or holds a number that is too long") from None
    if not isinstance(data, dict) or not isinstance(data.get("instances"), list):
        raise _misfit(source, "it has no list of `instances`")
    domain = str(data.get("domain") or os.path.basename(os.path.dirname(os.path.abspath(source.name))))
    return [_case(source, domain, number, instance) for number, instance in enumerate(data["instances"], 1)]


def _case(source: Source, domain: str, number: int, instance: Any) -> Case:
    if not isinstance(instance, dict) or not isinstance(instance.get("query"), str):
        raise _misfit(source, f"instance {number} has no `query`")
    published = str(instance.get("ground_truth_plan"))
    verdict, step, unmet = _VERDICT.search(published), _STEP.search(published), _UNMET.search(published)
    if verdict is None:
        raise _misfit(source, f"the `ground_truth_plan` of instance {number} does not say whether the plan is valid")
    expected = Answer(verdict[1])
    if unmet is not None:
        conditions = tuple(filter(None, map(str.strip, re.split(r",|\n| and ", unmet[1]))))
        expected = Answer(verdict[1], "precondition" if step else "goal", int(step[1]) if step else None, conditions)
    name = instance.get("instance_id", number)
    return Case(domain, name if type(name) is int else str(name), instance["query"], expected)


def _misfit(source: Source, why: str) -> InputError:
    return InputError(Diagnostic(f"this is not a PlanBench plan verification file: {why}", source.name))
