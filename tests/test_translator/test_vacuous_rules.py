"""The warning about a rule that no plan could break."""

import re
from dataclasses import replace

import pytest
from hypothesis import given

from planproof import verify
from planproof.testing.tasks import planning_tasks
from translator.simulate import runs
from translator.vacuous_rules import vacuous_rules

ORDERS = {
    "objects": {"order": ["a", "b"]},
    "facts": {"status(order)": ["open", "delivered", "cancelled"], "held(order)": None, "stock": "0..3"},
    "actions": {
        "cancel(order)": {"effects": ["status(order) = cancelled", "not held(order)"]},
        "swap(x in order, y in order)": {"effects": ["not held(x)", "held(y)"]},
        "hold(order)": {"effects": ["held(order)", "status(order) = open if stock = 0"]},
    },
    "initial": ["status(_) = delivered", "stock = 1"],
    "goal": [],
    "plan": ["cancel a"],
}


def warnings(rule):
    return [warning.message for warning in verify(ORDERS | {"rules": {"r": rule}}).warnings]


@pytest.mark.parametrize(
    "rule",
    [
        "never cancel(order) and status(order) = delivered",
        "never cancel(a) and (status(a) = delivered or held(a))",
        "G (cancel(order) -> status(order) != delivered)",
    ],
)
def test_the_suggested_rule_catches_the_plan(rule):
    (message,) = warnings(rule)
    assert message.startswith("no plan can break the rule 'r': a rule reads facts after the step")
    result = verify(ORDERS | {"rules": [re.search("write `(.*)`", message)[1]]})
    assert (result.failure.kind, result.failure.step, result.warnings) == ("rule", 1, ())


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("G (hold(order) -> O held(order))", "after the step"),
        ("G (hold(order) -> F held(order))", "To wait for a later step, write `eventually X held(order) after"),
        ("never swap(a, b) and held(a)", "after the step"),
        ("never cancel(order) and held(order) after hold(order)", "after the step"),
        ("never cancel and hold", "one step"),
        ("never status(a) = open and status(a) = cancelled", "false for all values"),
        ("always stock >= 0", "true for all values"),
    ],
)
def test_other_slips(rule, advice):
    (message,) = warnings(rule)
    assert advice in message


@pytest.mark.parametrize(
    "rule",
    [
        "never cancel(order) and Y status(order) = delivered",
        "never cancel and status(a) = delivered",
        "never cancel(b) and status(a) = delivered",
        "never cancel(order) before status(order) = cancelled",
        "never swap(order, _) and held(order)",
        "never swap(a, a) and held(a)",
        "never hold(order) and status(order) = delivered",
        "never cancel(order) and cancel(a)",
        "G (hold(a) -> X held(a))",
        "eventually stock >= 1",
    ],
)
def test_a_rule_that_some_plan_breaks_gets_no_warning(rule):
    assert warnings(rule) == []


@given(planning_tasks(max_steps=4, max_rules=3, outcomes=True))
def test_no_run_breaks_a_rule_that_is_warned_of(task):
    for rule in task.problem.rules:
        alone = replace(task, problem=replace(task.problem, rules=(rule,)))
        if vacuous_rules(alone):
            assert all(run.kind != "rule" for run in runs(alone))
