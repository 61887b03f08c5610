import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source
from planproof.plans.verification import verify
from tests.support.formats import EXAMPLES, outcome
from translator import taskfile
from translator.taskfile import domain, facts, plan, reader
from translator.taskfile.language import effects, rules

SCHEMA = json.loads(files("translator.taskfile").joinpath("task.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
EXPECTED = {
    "release/valid.yaml": "valid",
    "release/invalid.yaml": ("rule", 8),
    "release/tool-calls.json": ("rule", 3),
    "migration/valid.yaml": "valid",
    "migration/invalid.yaml": ("rule", 4),
    "agents/valid.yaml": "valid",
}


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items())
def test_an_example_and_its_rewriting_have_the_expected_verdict(name, expected):
    task = taskfile.read_task(read_source(EXAMPLES / name))
    assert outcome(task) == expected
    written = taskfile.write_task(task)
    assert outcome(taskfile.read_task(Source(written))) == expected
    VALIDATOR.validate(yaml.safe_load(written))


def test_one_of_the_agents_saves_a_stale_copy():
    assert outcome(taskfile.read_task(read_source(EXAMPLES / "agents/invalid.yaml"))) in [
        ("precondition", 3),
        ("precondition", 7),
    ]


def test_the_migration_fails_only_if_the_application_was_writing():
    failure = verify(EXAMPLES / "migration/invalid.yaml").failure
    assert failure.rule == "no data is lost"
    assert failure.scenario.start["the application is writing"] is True


def test_the_release_has_a_cost():
    assert verify(EXAMPLES / "release/valid.yaml").cost == 2 * 10 + 2 * 5 + 4 * 1


@pytest.mark.parametrize("folder", ["release", "migration", "agents"])
def test_the_examples_fit_the_schema(folder):
    paths = list((EXAMPLES / folder).iterdir())
    assert len(paths) >= 3
    for path in paths:
        VALIDATOR.validate(yaml.safe_load(path.read_text(encoding="utf-8")))


def test_the_schema_is_a_schema():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


@pytest.mark.parametrize(
    ("part", "keys"),
    [
        (SCHEMA, (*reader.HEADER_KEYS, *reader.TASK_KEYS)),
        (SCHEMA["$defs"]["domain"], (*reader.HEADER_KEYS, *domain.DOMAIN_KEYS)),
        (SCHEMA["$defs"]["fact"], facts.FACT_KEYS),
        (SCHEMA["$defs"]["action"], domain.ACTION_KEYS),
        (SCHEMA["$defs"]["rule"], rules.RULE_KEYS),
        (SCHEMA["$defs"]["effect"], (*effects.EFFECT_KEYS, "item")),
        (SCHEMA["$defs"]["action_step"], plan.STEP_KEYS),
    ],
)
def test_the_schema_has_the_keys_that_the_reader_has(part, keys):
    assert {key for form in part.get("anyOf", [part]) for key in form.get("properties", ())} == set(keys)


@pytest.mark.parametrize(
    "change",
    [
        {"version": 3},
        {"gaol": "frozen"},
        {"goal": {"frozen": True}},
        {"actions": {"wait": {"effect": "frozen"}}},
        {"actions": {"wait": {"effects": [{"when": "frozen"}]}}},
        {"actions": {"wait": {"effects": [{"one_of": []}]}}},
        {"rules": [{"name": "no rule"}]},
        {"plan": [{"action": "wait", "depends_on": [1]}]},
        {"plan": [{"arguments": []}]},
        {"costs": {"toll": "high"}},
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_shapes(change):
    data = {"facts": ["frozen"], "actions": ["wait"], "plan": ["wait"]}
    VALIDATOR.validate(data)
    taskfile.task_from_data(data)
    assert not VALIDATOR.is_valid(data | change)
    with pytest.raises(InputError):
        taskfile.task_from_data(data | change)


def test_a_version_1_file_with_every_feature_keeps_its_meaning():
    path = Path(__file__).with_name("version-1.yaml")
    VALIDATOR.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    result = verify(path)
    assert (result.verdict, result.cost) == ("valid", 9.5)
    task = taskfile.read_task(read_source(path))
    written = taskfile.write_task(task)
    assert verify(text=written).cost == 9.5
    assert taskfile.write_task(taskfile.read_task(Source(written))) == written
    assert outcome(replace(task, plan=task.plan[:-1])) == ("goal", None)
