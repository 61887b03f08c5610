"""Task files: a planning task in YAML or JSON. docs/plans/task-files.md describes the format.

Start at `reader`, which hands the keys of a document to `domain` (with `declarations` and `facts`), `problem` and
`plan`. `language` reads the expressions in their values, `flow` a plan that branches, and `schedule` clock times.
`writer` and `flow_writer` go the other way, and `detect` tells a task file from other text.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from translator.taskfile.detect import looks_like_task_file as looks_like_task_file

_WRITERS = ("task_to_data", "write_data", "write_task")
_READERS = (
    *("read_task", "read_domain", "read_problem", "task_with_plan"),
    *("task_from_data", "domain_from_data", "problem_from_data"),
)

if TYPE_CHECKING:
    from translator.taskfile.reader import *  # noqa: F403
    from translator.taskfile.writer import *  # noqa: F403
else:

    def __getattr__(name):
        """A job with no task file does not pay for loading the reader."""
        if name not in (*_READERS, *_WRITERS):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{'writer' if name in _WRITERS else 'reader'}"), name)
