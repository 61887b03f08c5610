"""Fuzz the task-file reader: `python tests/fuzz/task_files.py SCRATCH_FOLDER examples/release -max_total_time=60`.

Any text is read or refused with InputError, and a task that is read can be written and read again.
"""

import os
import sys

import atheris

with atheris.instrument_imports(include=["translator"]):
    from kripke.text.diagnostics import InputError
    from kripke.text.source import Source, text_source
    from translator.documents import json_nodes, yaml_nodes  # noqa: F401  (to be instrumented)
    from translator.task import AllOf, Problem, Task
    from translator.taskfile.reader import read_domain, read_task, task_with_plan
    from translator.taskfile.writer import write_task

os.environ.update(PLANPROOF_MAX_EXPANSION="20000", PLANPROOF_MAX_ARRAY_LENGTH="500")
DOMAIN = read_domain(Source("objects: {service: [api]}\nactions: [build(service), wait]"))
READERS = (
    read_task,
    lambda source: Task(read_domain(source), Problem({}, {}, AllOf()), ()),
    lambda source: task_with_plan(source, DOMAIN, Problem({}, {}, AllOf())),
)


def read_any(data):
    source = text_source(data.decode("utf-8", "replace"), "/no/such/folder/input")
    if "domain" in source.text and "/" in source.text:
        return  # It could name a file outside the scratch folder.
    for reader in READERS:
        try:
            task = reader(source)
        except InputError:
            continue
        assert len(read_task(text_source(write_task(task))).plan) == len(task.plan)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_any)
    atheris.Fuzz()
