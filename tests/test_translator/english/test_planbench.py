"""The reader against PlanBench's labels, and against its prompts with one thing changed."""

import json

import pytest

from tests.support.english import judge, read, refusal


@pytest.fixture(scope="module")
def queries(corpus):
    return {
        (path.parent.name, instance["instance_id"]): instance["query"]
        for path in (corpus / "planbench").glob("*/*.json")
        for instance in json.loads(path.read_text(encoding="utf-8"))["instances"]
    }


def restated(query, initial, goal, plan):
    rules = query.partition("[STATEMENT]")[0]
    return f"{rules}Initial state: {initial}.\nGoal: {goal}.\nPlan:\n{plan}"


def test_every_task_fails_where_its_label_says(corpus, queries):
    labels = list(map(json.loads, (corpus / "planbench/labels.jsonl").read_text(encoding="utf-8").splitlines()))
    assert len(labels) == 1485
    for label in labels:
        task = read(queries[label["domain"], label["instance_id"]])
        assert judge(task) == (label["step"], set(label["unmet"])), label
        assert task.library_domain == (None if "mystery" in label["domain"] else label["domain"].removesuffix("_3"))


@pytest.mark.parametrize("domain", ["blocksworld", "logistics"])
def test_a_library_domain_needs_every_rule_unchanged(queries, domain):
    lines = queries[domain, 2].split("\n")
    for at, line in enumerate(lines[: lines.index("[STATEMENT]")]):
        if not line.strip():
            continue
        changed = line.replace(" ", " not ", 1)
        assert f"line {at + 1}, " in refusal("\n".join([*lines[:at], changed, *lines[at + 1 :]]))
        if not line.endswith(":"):
            assert "that the text lacks" in refusal("\n".join(lines[:at] + lines[at + 1 :]))


@pytest.mark.parametrize("domain", ["blocksworld", "logistics", "mystery_blocksworld"])
def test_a_stray_line_is_quoted_wherever_it_stands(queries, domain):
    lines, stray = queries[domain, 2].split("\n"), "Heavy things stay where they are."
    for at in range(len(lines) + 1):
        assert f'line {at + 1}, "{stray}"' in refusal("\n".join([*lines[:at], stray, *lines[at:]]))


@pytest.mark.parametrize(
    "step",
    [
        "drive airplane_7 from location_7 to location_8 in city_7",
        "fly truck_7 from location_7 to location_8",
        "load truck_7 into airplane_7 at location_7",
        "drive truck_7 from location_7 to location_8",
    ],
)
def test_a_step_with_the_wrong_types_is_refused(queries, step):
    initial = "truck_7 is at location_7, airplane_7 is at location_7, location_8 is in the city city_7"
    assert step in refusal(restated(queries["logistics", 2], initial, "truck_7 is at location_8", step))


def test_a_block_that_is_clear_only_by_definition_is_refused(queries):
    initial = "the teal block is on the table and the hand is empty"
    text = restated(queries["blocksworld", 2], initial, "I am holding the teal block", "pick up the teal block")
    assert "exactly one of" in refusal(text)
    assert judge(read(text.replace("Initial state:", "Initial state: the teal block is clear,"))) == (None, set())
