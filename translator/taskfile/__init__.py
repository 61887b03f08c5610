"""Task files: a planning task in YAML or JSON. docs/plans/task-files.md describes the format."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from translator.taskfile.detect import looks_like_task_file as looks_like_task_file
    from translator.taskfile.reader import domain_from_data as domain_from_data
    from translator.taskfile.reader import plan_from_data as plan_from_data
    from translator.taskfile.reader import problem_from_data as problem_from_data
    from translator.taskfile.reader import read_domain as read_domain
    from translator.taskfile.reader import read_plan as read_plan
    from translator.taskfile.reader import read_problem as read_problem
    from translator.taskfile.reader import read_task as read_task
    from translator.taskfile.reader import task_from_data as task_from_data
    from translator.taskfile.writer import task_to_data as task_to_data
    from translator.taskfile.writer import write_data as write_data
    from translator.taskfile.writer import write_task as write_task

_MODULES = {
    "looks_like_task_file": "detect",
    "domain_from_data": "reader",
    "plan_from_data": "reader",
    "problem_from_data": "reader",
    "read_domain": "reader",
    "read_plan": "reader",
    "read_problem": "reader",
    "read_task": "reader",
    "task_from_data": "reader",
    "task_to_data": "writer",
    "write_data": "writer",
    "write_task": "writer",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
