"""Unknown starts, several outcomes and open orders: a plan is valid only if every run is."""

import pytest

from benchmarks.uncertain_plans import rollout, workshop
from planproof.plans.verification import verify
from tests.support.plans import RELEASE, failure_of, release

FLAKY = RELEASE["actions"] | {"try(service)": {"effects": [{"one_of": [["tested(service)"], []]}]}}


def test_the_counterexample_gives_the_start():
    failure = failure_of("test api; test web", unknown=["built(api)", "built(web)"], assume=["built(api)"])
    assert failure.step == 2
    assert sorted(failure.scenario.start.values()) == [False, True]


def test_a_malformed_step_is_not_blamed_on_the_start():
    assert failure_of("edit api; biuld api", unknown=["built(api)"]).scenario is None


def test_assumptions_can_make_a_plan_valid():
    known = {"unknown": ["built(api)", "built(web)"], "assume": ["built(api) or built(web)", "not built(web)"]}
    assert failure_of("test api", **known) is None


@pytest.mark.parametrize("simplify", [True, False])
@pytest.mark.parametrize("assume", [["built(web)", "not built(web)"], ["source(web)"], ["false"]])
def test_contradictory_assumptions_are_never_valid(assume, simplify):
    result = verify(release("build api", unknown=["built(web)"], assume=assume), simplify=simplify)
    assert (result.verdict, result.category) == ("unknown", "no-initial-state")


def test_the_counterexample_gives_the_outcomes():
    result = verify(release("build api; try api; deploy api prod", actions=FLAKY))
    assert result.failure.step == 3
    assert result.failure.scenario.outcomes == ((2, "try api", 2, "nothing changes"),)
    assert "outcome of step 2, try api: nothing changes" in result.feedback()


def test_each_step_has_an_outcome_of_its_own():
    same = ["tested(api) -> tested(web)"]
    assert [
        outcome.number for outcome in failure_of("try api; try web", actions=FLAKY, goal=same).scenario.outcomes
    ] == [1, 2]


def test_outcomes_may_give_one_fact_different_values():
    actions = {"spin": {"effects": [{"one_of": ["budget = 1", "budget = 2"]}]}}
    assert failure_of("spin", actions=actions, goal=["budget < 3"]) is None
    assert failure_of("spin", actions=actions, goal=["budget < 2"]).causes[0].found == "budget is 2"


def test_the_counterexample_gives_the_order():
    failure = failure_of({"agents": {"ann": ["build api", "test api"], "bob": ["edit api"]}})
    assert (failure.step, failure.scenario.order) == (2, (1, 3))
    assert failure.causes[0].step == 3


def test_a_dependency_rules_out_the_bad_order():
    plan = [{"action": "edit api", "after": [3]}, {"action": "build api"}, {"action": "test api", "after": [2]}]
    assert failure_of([*plan, {"action": "lock prod"}], goal=["not built(api)"]) is None


@pytest.mark.parametrize("flawed", [False, True])
@pytest.mark.parametrize("make", [lambda flawed: rollout(16, flawed), lambda flawed: workshop(2, 8, flawed)])
def test_the_benchmarks_tasks(make, flawed):
    assert verify(make(flawed)).verdict == ("invalid" if flawed else "valid")


@pytest.mark.parametrize("fine", ["p", "not p"])
@pytest.mark.parametrize(
    ("requires", "goal", "rule", "first"),
    [
        ("not ({0})", [], "always {0}", ("rule", 0)),
        ("true", ["not ({0})"], "always (done -> {0})", ("rule", 1)),
        ("true", ["not ({0})"], "eventually {0}", ("goal", None)),
        ("true", ["{0}"], "(always (done -> not ({0}) or q)) and (eventually q)", ("rule", 1)),
    ],
)
def test_the_failure_is_the_first_of_all_runs(fine, requires, goal, rule, first):
    task = {
        "facts": ["p", "q", "done"],
        "actions": {"go": {"requires": requires.format(fine), "effects": "done"}},
        "unknown": ["p", "q"],
        "goal": [each.format(fine) for each in goal],
        "rules": [rule.format(fine)],
        "plan": ["go"],
    }
    failure = verify(task).failure
    assert (failure.kind, failure.step) == first
