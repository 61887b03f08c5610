"""What an invalid plan's result says."""

import pytest

from planproof.plans.result import Cause
from planproof.plans.verification import verify
from tests.support.plans import RELEASE, failure_of, release


def test_a_valid_plan_has_a_proof_and_a_bound_for_every_step():
    result = verify(release("build api; test api; deploy api prod", goal=["live(api)"]))
    assert (result.valid, result.failure, result.feedback()) == (True, None, "The plan is valid.")
    assert result.proof
    assert [(stats.k, stats.result) for stats in result.bounds][:4] == [(k, "unsat") for k in range(4)]


def test_every_unmet_condition_names_the_step_that_last_removed_it():
    failure = failure_of("build api; test api; edit api; build api; edit api; deploy api prod")
    assert (failure.kind, failure.step, failure.action) == ("precondition", 6, "deploy api prod")
    assert [(cause.step, cause.action) for cause in failure.causes] == [(5, "edit api"), (3, "edit api")]


def test_a_static_condition_is_reported_with_the_others():
    failure = failure_of("deploy web prod")
    assert len(failure.unmet) == 3
    assert failure.causes == tuple(Cause(words) for words in failure.unmet)
    assert all("web" in words for words in failure.unmet)


def test_a_goal_that_is_reached_and_undone_fails():
    failure = failure_of("build api; test api; edit api", goal=["tested(api)", "source(api)"])
    assert (failure.kind, failure.step, [cause.step for cause in failure.causes]) == ("goal", None, [3])


def test_a_step_that_fails_after_the_goal_is_reached_fails_the_plan():
    assert failure_of("build api; test web", goal=["built(api)"]).step == 2


def test_a_failure_far_beyond_bound_ten_is_found():
    assert failure_of("build api;" * 60 + "test web").step == 61


@pytest.mark.parametrize(("goal", "verdict"), [("source(api)", "valid"), ("built(api)", "invalid")])
def test_an_empty_plan_is_judged_by_its_goal(goal, verdict):
    assert verify(release("", goal=[goal])).verdict == verdict


def test_a_quantified_goal_lists_the_objects_that_miss_it():
    (unmet,) = failure_of("build api", goal=["all(built(s) for s in service)"]).unmet
    assert "built" in unmet and "web" in unmet


def test_leaving_an_integer_range_is_an_unmet_condition():
    failure = failure_of("build api; test api; deploy api prod; deploy api prod")
    assert failure.causes == (Cause("budget stays within 0..3", 3, "deploy api prod", "budget is 1"),)


def test_two_different_values_for_one_fact_make_a_step_inapplicable():
    task = {
        "objects": ["a", "b"],
        "facts": {"coins(x)": {"values": "0..9", "default": 5}},
        "actions": {"pay(x, y)": {"effects": ["coins(x) := coins(x) - 1", "coins(y) := coins(y) + 1"]}},
        "goal": [],
    }
    assert verify(task | {"plan": ["pay(a, b)"]}).valid
    assert "only one value" in verify(task | {"plan": ["pay(a, a)"]}).failure.unmet[0]


def test_deletes_apply_before_adds():
    actions = {"rebuild(service)": {"effects": ["built(service)", "not built(service)"]}}
    assert failure_of("rebuild api", actions=actions, goal=["built(api)"]) is None


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("biuld api", "there is no action 'biuld'; did you mean 'build'?"),
        ("zzz", "there is no action 'zzz'; the actions are build, test, edit, deploy, lock, unlock"),
        ("deploy api", "'deploy' takes 2 arguments, not 1; write deploy <service: service> <host: host>"),
        ("build Api", "there is no object 'Api'; did you mean 'api'?"),
        ("build prod", "must be of type service, but 'prod' is of type host; the objects that fit are api, web"),
    ],
)
def test_a_malformed_step_comes_with_a_suggestion(step, message):
    failure = failure_of(f"build api; {step}; test web")
    assert (failure.kind, failure.step) == ("malformed", 2)
    assert message in failure.message


def test_an_earlier_failure_comes_before_a_malformed_step():
    failure = failure_of("test api; biuld api")
    assert (failure.kind, failure.step) == ("precondition", 1)


def test_costs_are_summed_for_a_valid_plan():
    actions = {name: {**action, "cost": 1.5} for name, action in RELEASE["actions"].items()}
    assert verify(release("build api; test api; build api", actions=actions)).cost == 4.5
    assert verify(release("test api", actions=actions)).cost is None
    assert verify(release("build api")).cost is None


def test_feedback_names_the_step_the_conditions_and_their_causes():
    lines = verify(release("build api; edit api; deploy api prod")).feedback().splitlines()
    assert lines[0] == "The plan is invalid. Step 3, deploy api prod, cannot be done. It needs:"
    assert [line.split(": ")[1] for line in lines[1:]] == ["step 2, edit api, made it false", "it never held"]
