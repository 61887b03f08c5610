"""`planproof translate`, and reading a task back in English."""

import re

import pytest

from tests.support.cli import ROOT, run_cli
from tests.support.llm.tasks import INVALID, VALID, english, reply
from translator.taskfile import task_from_data
from translator.wording.describe import describe_task


@pytest.mark.parametrize(("plan", "code"), [(VALID, 0), (INVALID, 1)])
@pytest.mark.parametrize(("name", "command"), [("task.yaml", "verify"), ("model.smv", "check")])
def test_what_is_written_offline_has_the_texts_verdict(tmp_path, plan, code, name, command):
    assert run_cli("translate", "-", "-o", tmp_path / name, stdin=english(plan)) == (0, "", "")
    assert run_cli(command, tmp_path / name).code == code


def test_pddl_becomes_a_task_file(tmp_path):
    folder = ROOT / "examples/pddl"
    flags = ("--domain", folder / "domain.pddl", "--problem", folder / "problem.pddl")
    assert run_cli("translate", folder / "invalid.plan", *flags, "-o", tmp_path / "task.yaml").code == 0
    assert run_cli("verify", tmp_path / "task.yaml").code == 1


def test_an_llms_model_is_written_with_its_faults_as_warnings(server):
    server.answers(reply(VALID, fault="step-dropped"))
    done = run_cli("translate", "-", "--translator", "llm-smv", "--base-url", server.url, stdin=english(VALID))
    assert (done.code, done.out[:12]) == (0, "MODULE main\n")
    assert "the plan has 3 steps" in done.err


def test_nothing_is_written_for_a_text_that_is_not_understood(tmp_path):
    done = run_cli("translate", ROOT / "examples/llm/bakery.txt", "-o", tmp_path / "task.yaml", "--json")
    assert (done.code, done.json[0]["translation"]) == (3, None)
    assert done.json[0]["reason"]
    assert not (tmp_path / "task.yaml").exists()


def test_the_input_is_never_overwritten(tmp_path):
    task = tmp_path / "task.txt"
    task.write_text(english(VALID))
    assert run_cli("translate", task, "-o", task).code == 2
    assert task.read_text() == english(VALID)


@pytest.mark.parametrize("flags", [("--paper",), ("--translator", "llm-smv", "--to", "task"), ("--problem", "p")])
def test_flags_that_would_do_nothing_are_refused(server, flags):
    assert run_cli("translate", "-", "--base-url", server.url, *flags, stdin=english(VALID)).code == 2


DESCRIPTION = """\
The objects:
  - tank: north, south

Facts with values, and facts that follow from others:
  - level <tank> is from 0 to 3, and starts as 0 unless stated
  - full <tank> whenever level <tank> = 3

To pump <t> (where <t> is any tank):
  - needs: <t> is sealed
  - afterwards: level <t> += 1
  - costs: 2

At the start:
  - north is sealed
  - level north = 2
  - not known: south is sealed
  - every other fact is false

The goal:
  - full north

The rules:
  - order: until full north, it never happens that a step is "pump south"
  - seal: it always holds that if north is sealed then (after the next step north is sealed)

The plan:
  1. pump north
"""


def test_the_description_leaves_nothing_out():
    task = task_from_data(
        {
            "objects": {"tank": ["north", "south"]},
            "facts": {
                "level(tank)": {"values": "0..3", "default": 0},
                "sealed(tank)": {"phrase": "{tank} is sealed"},
                "full(tank)": {"means": "level(tank) = 3"},
            },
            "actions": {"pump(t in tank)": {"requires": ["sealed(t)"], "effects": ["level(t) += 1"], "cost": 2}},
            "initial": ["sealed(north)", "level(north) = 2"],
            "unknown": ["sealed(south)"],
            "goal": ["full(north)"],
            "rules": {"order": "never pump(south) before full(north)", "seal": "G (sealed(north) -> X sealed(north))"},
            "plan": [{"action": "pump", "arguments": ["north"], "quote": "a quote that says something else"}],
        }
    )
    assert describe_task(task) == DESCRIPTION


@pytest.mark.parametrize("quotes", ['""', "“”"])
def test_a_saved_reply_may_be_pasted_to_standard_input(quotes, server):
    folder = ROOT / "examples/llm"
    saved = re.sub(r'"(.*?)"', rf"{quotes[0]}\1{quotes[1]}", (folder / "bakery-task-reply.md").read_text("utf-8"))
    flags = ["--translator", "llm-task", "--base-url", server.url, "--reply", "-"]
    [result] = run_cli("verify", folder / "bakery.txt", *flags, "--json", stdin=saved).json
    assert (result["verdict"], result["failure"]["step"]) == ("invalid", 4)
    assert run_cli("translate", folder / "bakery.txt", *flags, stdin=saved).code == 0
    assert "only once" in run_cli("translate", "-", *flags, stdin=saved).err
