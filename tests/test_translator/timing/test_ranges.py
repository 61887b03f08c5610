"""A number that starts in a range, in plans that branch, loop or leave their order open."""

from random import Random

import pytest

from planproof import verify

SHOP = {
    "version": 2,
    "facts": {"credit": "number", "fed": None, "receipt": "string"},
    "actions": {
        "buy": {"requires": "credit >= 2.50", "effects": ["credit -= 2.50", "fed"]},
        "top_up": {"effects": "credit += 1.25"},
        "fee": {"effects": "credit := max(0, credit - 0.50)"},
        "ask": {"on_result": "receipt := text"},
        "ask_balance": {"on_result": "credit := result"},
    },
    "unknown": "credit in 0..8.00",
    "goal": "fed",
}


def run(plan, **changes):
    return verify({**SHOP, **changes, "plan": plan})


@pytest.mark.parametrize(
    ("plan", "verdict"),
    [
        ([{"if": "credit < 2.50", "then": ["top_up", "top_up"]}, "buy"], "valid"),
        ([{"if": "credit < 2.49", "then": ["top_up", "top_up"]}, "buy"], "invalid"),
        ([{"while": "credit < 2.50", "do": ["top_up"]}, "buy"], "valid"),
        ([{"while": "credit < 3", "do": ["top_up"], "at_most": 3}, "fee", "buy"], "valid"),
        ([{"while": "credit < 3", "do": ["top_up"], "at_most": 2}, "fee", "buy"], "invalid"),
        (["top_up", "top_up", {"repeat": ["buy"], "until": "credit < 2.50"}], "valid"),
        (["top_up", "top_up", {"parallel": [["buy"], ["top_up"]]}], "valid"),
        (["top_up", {"parallel": [["buy"], ["top_up"]]}], "invalid"),
        (["ask", "top_up", "top_up", "buy"], "valid"),
        (["ask_balance", "top_up", "top_up", "buy"], "unknown"),
    ],
)
def test_every_start_in_every_run(plan, verdict):
    result = run(plan)
    assert result.verdict == verdict, result.feedback()


def test_a_branch_is_dead_only_if_no_start_takes_it():
    def warnings(test):
        return [each.message for each in run([{"if": test, "then": ["top_up"]}], goal=[]).warnings]

    assert warnings("credit > 4 and credit < 4.01") == []
    assert len(warnings("credit > 8")) == 1


def random_plan(random, depth=1):
    def item():
        test = f"credit {random.choice(['<', '<=', '>', '>=', '!='])} {random.randint(0, 20) / 4}"
        return random.choice(
            [
                {"if": test, "then": random_plan(random, 0), "else": random_plan(random, 0)},
                {"while": test, "do": random_plan(random, 0), "at_most": 2},
                {"parallel": [random_plan(random, 0), ["top_up"]]},
            ]
        )

    return [item() if depth else random.choice(["buy", "top_up", "top_up", "fee"]) for _ in range(random.randint(1, 2))]


def test_random_plans_agree_with_a_grid_that_holds_every_root():
    """Every root is a multiple of a quarter, so eighths meet every piece."""
    seen = set()
    for random in map(Random, range(10)):
        plan, goal = random_plan(random), f"credit != {random.randint(0, 20) / 4}"
        starts = [{"unknown": [], "initial": f"credit = {eighth / 8}"} for eighth in range(20, 29)]
        expected = all(run(plan, goal=goal, **start).valid for start in starts)
        assert run(plan, goal=goal, unknown="credit in 2.5..3.5").verdict == ("valid" if expected else "invalid"), plan
        seen.add(expected)
    assert seen == {False, True}
