"""Texts with known verdicts, in JSON Lines."""

from __future__ import annotations

import json
from pathlib import PurePath
from typing import Any

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source
from planproof.evaluation.planbench import Answer, Case, read_cases

_SHAPE = 'write each task on one line, as {"text": "...", "valid": true}'


def read_any_cases(source: Source) -> list[Case]:
    return read_labelled(source) if is_labelled(source) else read_cases(source)


def is_labelled(source: Source) -> bool:
    """A PlanBench file is one object, so its first line is either no object or the whole."""
    if PurePath(source.name).suffix.lower() in (".jsonl", ".ndjson") or source.text.lstrip().startswith("["):
        return True
    try:
        first = json.loads(source.text.lstrip().partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and "text" in first and "instances" not in first


def read_labelled(source: Source) -> list[Case]:
    cases: dict[tuple[str, int | str], Case] = {}
    for number, line in enumerate(source.text.split("\n"), 1):
        if line.strip():
            case = _case(source, number, line)
            if cases.setdefault((case.domain, case.instance_id), case) is not case:
                raise _fault(source, number, f"an earlier task has the id {case.instance_id!r} too; give each its own")
    if not cases:
        raise _fault(source, None, f"this file has no tasks; {_SHAPE}")
    return list(cases.values())


def _case(source: Source, number: int, line: str) -> Case:
    try:
        row: Any = json.loads(line)
    except (ValueError, RecursionError):
        raise _fault(source, number, f"this line is not JSON; {_SHAPE}") from None
    if not isinstance(row, dict) or not isinstance(row.get("text"), str):
        raise _fault(source, number, f"this task has no `text`; {_SHAPE}")
    if not isinstance(row.get("valid"), bool):
        raise _fault(source, number, "this task's `valid` must be true or false")
    name, domain = row.get("id", number), str(row.get("domain") or PurePath(source.name).stem)
    expected = Answer("valid" if row["valid"] else "invalid")
    return Case(domain, name if type(name) is int else str(name), row["text"], expected)


def _fault(source: Source, line: int | None, message: str) -> InputError:
    return InputError(Diagnostic(message, source.name, line, category="syntax"))
