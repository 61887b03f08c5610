"""Temporal rules: their finite-trace meaning, and the step that a broken one is reported at."""

import pytest

from planproof.plans.verification import verify
from tests.support.plans import failure_of, release

KEPT = "kept"


@pytest.mark.parametrize(
    ("rule", "plan", "step"),
    [
        ("never source(api)", "build api", 0),
        ("never built(api)", "lock prod; build api", 2),
        ("never built(api)", "build api; edit api", 1),
        ("eventually built(api)", "lock prod", None),
        ("eventually built(api)", "build api; edit api", KEPT),
        ("eventually source(web)", "build api", None),
        ("at end built(api)", "build api; edit api", None),
        ("at most once lock(prod)", "lock prod; lock prod; build api", 2),
        ("at most once locked(prod)", "lock prod; lock prod; unlock prod", KEPT),
        ("at most once locked(prod)", "lock prod; unlock prod; build api; lock prod", 4),
        ("never build(_) before locked(prod)", "build api; lock prod", 1),
        ("never build(_) before locked(prod)", "lock prod; unlock prod; build api", KEPT),
        ("G (locked(prod) -> F not locked(prod))", "lock prod; unlock prod; lock prod", None),
        ("G (build(api) -> X test(api))", "build api; lock prod; test api", 2),
        ("G (build(api) -> X test(api))", "lock prod; build api", None),
        ("G (build(api) -> not X not test(api))", "lock prod; build api", KEPT),
        ("G (test(api) -> Y build(api))", "build api; test api; test api", 3),
        ("X true", "", None),
        ("G not built(api) or G not locked(prod)", "build api; edit api; test web", "precondition"),
        ("G not built(api) or G not locked(prod)", "build api; edit api; lock prod", 3),
    ],
)
def test_where_a_rule_is_broken(rule, plan, step):
    failure = failure_of(plan, rules={"the rule": rule})
    if isinstance(step, str):
        assert (failure.kind if failure else KEPT) == step
    else:
        assert (failure.kind, failure.step, failure.rule, failure.unmet) == ("rule", step, "the rule", ("the rule",))


def test_a_rule_with_a_parameter_names_the_object_that_breaks_it():
    failure = failure_of("edit web", rules={"no edits": "never edit(service)"})
    assert (failure.rule, failure.unmet, failure.action) == ("no edits", ("no edits (service = web)",), "edit web")


def test_a_broken_rule_says_how_its_conditions_stand():
    rule = {"r": "never lock(prod) and not built(api) and source(api)"}
    message = failure_of("build api; edit api; lock prod", rules=rule).message
    assert message == "'built api' has been false since step 2, edit api; 'source api' has been true from the start"


def test_the_first_failure_wins():
    never, sometime = {"r": "never built(api)"}, {"r": "eventually live(api)"}
    assert failure_of("build api; test web", rules=never).kind == "rule"
    assert failure_of("test web; build api", rules=never).kind == "precondition"
    assert failure_of("build api", rules=never, goal=["live(api)"]).kind == "rule"
    assert failure_of("build api", rules=sometime, goal=["live(api)"]).kind == "goal"


def test_a_future_operator_inside_a_past_one_is_unknown():
    result = verify(release("build api", rules={"odd": "G O F built(api)"}))
    assert (result.verdict, result.category) == ("unknown", "unsupported")
    assert "'odd'" in result.reason


def test_a_wide_disjunction_of_rules_has_a_small_monitor():
    result = verify(release("build api", rules={"wide": " or ".join(["(G not built(api))"] * 60)}))
    assert (result.failure.kind, result.failure.step) == ("rule", 1)
    assert len(result.model.variables) < 100
