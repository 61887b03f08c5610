import re
from pathlib import Path

import pytest

import planproof
from planproof.reports.text.plan import result_text
from tests.support.formats import outcome, read, shop
from translator import taskfile

MANUAL = (Path(__file__).parents[3] / "docs/plans/rules.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| `(.+)` \| (.+) \| (valid|invalid):", MANUAL, re.MULTILINE)


def test_the_manuals_table_is_true():
    assert len(ROWS) >= 6
    actions = dict.fromkeys(["delete", "deploy", "test", "lock", "unlock", "pay"])
    for rule, steps, verdict in ROWS:
        plan = [{"action": step.split("`")[1], "failed": step.endswith("fails")} for step in steps.split(", ")]
        assert planproof.verify({"actions": actions, "goal": [], "rules": [rule], "plan": plan}).verdict == verdict


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("[{action: build(api), failed: true}, deploy(api, prod)]", ("precondition", 2)),
        ("[{action: build(api), failed: false}, deploy(api, prod)]", "valid"),
        ("[{action: 'deploy(api, prod)', failed: true}]", ("precondition", 1)),
        ("[{action: pay(2), failed: true}, pay(2)]", "valid"),
        ("[pay(2), {action: pay(2), failed: true}]", ("precondition", 2)),
    ],
)
def test_an_attempt_needs_its_precondition_and_changes_nothing(plan, expected):
    assert outcome(shop(f"initial: budget = 3\ngoal: []\nplan: {plan}")) == expected


def test_an_attempt_is_written_and_reported():
    task = shop("initial: budget = 3\ngoal: []\nplan: [{action: build(api), failed: true}, deploy(api, prod)]")
    assert [step.failed for step in read(taskfile.write_task(task)).plan] == [True, False]
    report = result_text(planproof.verify(task), "plan")
    assert "build(api) (failed)" in report
    assert "Step 1 failed: it is judged as an attempt" in report


@pytest.mark.parametrize("failed", [True, False])
def test_json_says_whether_the_failing_step_was_an_attempt(failed):
    task = shop(f"initial: budget = 3\ngoal: []\nplan: [{{action: 'deploy(api, prod)', failed: {failed}}}]")
    assert planproof.verify(task).to_json()["failure"]["attempt"] is failed
