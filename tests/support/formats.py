"""Shared by the tests of task files and PDDL."""

from pathlib import Path
from textwrap import dedent

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.plans.verification import verify_task
from translator import taskfile
from translator.task import AllOf, Problem

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

SHOP = """\
objects: {service: [api, web], env: [staging, prod], amount: 0..9}
facts:
  built(service):
  running(service, env):
  frozen:
  budget: 0..9
  phase(service): {values: [idle, live], default: idle}
actions:
  build(service): {effects: built(service)}
  deploy(service, env):
    ignores: [note]
    requires: built(service)
    effects: running(service, env)
  pay(amount): {effects: budget -= amount}
  wait:
"""


def read(text):
    return taskfile.read_task(Source(dedent(text), "task.yaml"))


def shop(text):
    """A task in the SHOP domain, with no steps unless `text` gives some."""
    text = dedent(text)
    return read(f"{SHOP}{text}\n" + ("" if "plan:" in text else "plan: []\n"))


def outcome(task):
    """`valid`, `unknown`, or the failure's kind and step."""
    result = verify_task(task)
    return (result.failure.kind, result.failure.step) if result.failure else result.verdict


def meaning(task):
    """A value that is equal for tasks that differ only in where their text stood."""
    return repr((task.domain, task.problem, [step._replace(where=None, text=None) for step in task.plan]))


def refusal(reader, marked, *arguments):
    """The message with which `reader` refuses a text. It must point where the text has `^`."""
    before, after = dedent(marked).split("^")
    with pytest.raises(InputError) as raised:
        reader(Source(before + after, "input"), *arguments)
    diagnostic = raised.value.diagnostic
    place = ("input", before.count("\n") + 1, len(before) - before.rfind("\n"))
    assert (diagnostic.file, diagnostic.line, diagnostic.column) == place, diagnostic.message
    return diagnostic.message


def steps_of(plan, domain):
    """The plan is a Source or Python data."""
    return taskfile.task_with_plan(plan, domain, Problem({}, {}, AllOf())).plan
