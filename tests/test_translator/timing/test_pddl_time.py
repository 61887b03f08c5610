"""Durative actions, timed literals and deadlines, and the plan files of temporal planners."""

import json
from fractions import Fraction

import pytest

from planproof import InputError, load_domain, verify, verify_many
from tests.support.cli import ROOT, run_cli

EXAMPLE = ROOT / "examples/timed"
DOMAIN = """(define (domain d) (:constants a b) (:predicates (lit) (done ?o) (seen ?o)) (:functions (x))
  (:durative-action light :duration (= ?duration 5) :effect (and (at start (lit)) (at end (not (lit)))))
  (:durative-action mend :parameters (?o) :duration (and (>= ?duration 1) (<= ?duration (x)))
    :condition (over all (lit)) :effect (at end (and (done ?o) (increase (x) ?duration))))
  (:durative-action watch :duration (at end (<= ?duration (x)))
    :effect (forall (?o) (when (and (at start (done ?o)) (at end (lit))) (at end (seen ?o)))))
  (:durative-action read :duration (= ?duration 2) :condition (preference bright (over all (lit)))
    :effect (when (over all (lit)) (at end (seen a))))
  (:action look :precondition (lit))
  (:action blow :effect (not (lit))))
"""


def run(plan, start="", goal="(and)", rest="", **settings):
    problem = f"(define (problem p)\n(:init (= (x) 5) {start}) (:goal {goal}) {rest})"
    return verify(text=plan.replace(", ", "\n"), domain=DOMAIN, problem=problem, **settings)


@pytest.mark.parametrize(
    ("plan", "failure"),
    [
        ("0: (light) [5], 0: (mend a) [5]", None),
        ("0: (light) [5], 1: (mend a) [4.5]", (2, "over all", 5)),
        ("0: (mend a) [1], 0.5: (light) [5]", (1, "over all", 0)),
        ("0: (light) [5], 0.0001: (look)", (2, "instant", 0)),
        ("0: (light) [5], 0.00011: (look)", None),
        ("0: (light) [5], 5: (look)", (2, "interference", 5)),
        ("0: (light) [5], 0: (blow)", (2, "interference", 0)),
        ("0: (light) [5], 5: (blow)", None),
        ("0: (light) [5], 1: (mend a) [1], 1: (mend b) [1]", None),
        ("0: (light) [5], 1: (mend a) [1], 2: (mend b) [1]", (3, "interference", 2)),
        ("0: (light) [5.0009]", None),
        ("0: (light) [5.0011]", (1, "start", 0)),
        ("0: (watch) [6]", (1, "end", 6)),
        ("0: (watch) [6], 0: (light) [5], 0: (mend a) [1]", None),
    ],
)
def test_happenings(plan, failure):
    result = run(plan)
    assert (result.failure and (result.failure.step, result.failure.phase, result.failure.time)) == failure
    assert result.confirmed_by == "simulation"


def test_the_tolerance_decides_what_is_simultaneous():
    plan = "0: (light) [5], 0.001: (look)"
    assert (run(plan).verdict, run(plan, tolerance=0.01).verdict) == ("valid", "invalid")


def test_interference_names_both_steps_and_the_fact():
    failure = run("0: (light) [5], 5: (look)").failure
    assert (failure.step, failure.other_step) == (2, 1)
    assert failure.message == "the end of step 1, light, deletes 'lit', and step 2, look, reads it"


@pytest.mark.parametrize(("watched", "valid"), [(1, False), (3, True), (4.5, False)])
def test_a_condition_at_the_start_guards_an_effect_at_the_end(watched, valid):
    plan = f"0: (light) [5], 0.5: (mend a) [1], {watched}: (watch) [1]"
    assert run(plan, goal="(and (seen a) (not (seen b)))").valid == valid


@pytest.mark.parametrize(("starts", "missed"), [((1, 4), 0), ((0.5, 4), 1), ((1, 4.5), 1), ((0, 9), 2)])
def test_over_all_in_preferences_and_in_the_conditions_of_effects(starts, missed):
    plan = ", ".join(["1: (light) [5]", *[f"{start}: (read) [2]" for start in starts]])
    result = run(
        plan, goal="(preference s (seen a))", rest="(:metric minimize (+ (is-violated bright) (is-violated s)))"
    )
    assert result.metric == missed + (missed == 2)


def test_timed_literals_happen_before_the_goal_but_add_no_time():
    result = run(
        "1: (light) [5]", "(at 9 (done a)) (at 9 (= (x) 1))", "(done a)", "(:metric minimize (+ total-time x))"
    )
    assert result.metric == 7


@pytest.mark.parametrize(
    ("constraint", "valid"),
    [
        ("(within 3 (done a))", True),
        ("(within 2.999 (done a))", False),
        ("(always-within 5 (lit) (not (lit)))", True),
        ("(always-within 4.9 (lit) (not (lit)))", False),
        ("(forall (?o) (always-within 3 (done ?o) (not (lit))))", True),
        ("(hold-during 1 6 (lit))", True),
        ("(hold-during 0.5 0.7 (lit))", False),
        ("(hold-during 2 6.1 (lit))", False),
        ("(hold-after 3 (done a))", True),
        ("(hold-after 2.5 (done a))", False),
    ],
)
def test_deadlines(constraint, valid):
    plan = "1: (light) [5], 2: (mend a) [1]"
    assert run(plan, rest=f"(:constraints {constraint})").valid == valid
    soft = run(plan, rest=f"(:constraints (preference c {constraint})) (:metric minimize (is-violated c))")
    assert soft.metric == (not valid)


@pytest.mark.parametrize(
    "plan",
    [
        "\n; Version LPG-td-1.4\n\n0.5000:   (MEND A) [1.5000])\n0.0002:   (LIGHT) [5.0000])\n\n",
        " 0.0000: (light) [D:5.00; C:0.10]\n 0.5000: (mend a) [D:1.50; C:0.10]\n",
        "Parsing domain file\nPlan computed:\n   Time: (ACTION) [action Duration; action Cost]\n"
        " 0.0000: (LIGHT) [D:5.00; C:0.10]\n 0.5000: (MEND A) [D:1.50; C:0.10]\n\n\nSolution number: 1\n",
        "Problem Solved\n\nFound Plan:\n0.0: (light) [5]\n0.5: (mend a) [1.5]\n\nPlan-Length:2\nStates Evaluated:3\n",
        "1e-05: (light)[5]\n0.5: (mend a)[1.5]\n",
        "TimeTriggeredPlan:\n    0.0: light [5.0]\n    0.5: mend(a) [1.5]\n",
        "0: (light) [5]\r\n1/2: (mend a) [3/2]\r\n",
    ],
)
def test_planners_files(plan):
    result = run(plan, rest="(:metric minimize (x))")
    assert (result.metric, result.task.plan[1].start) == (Fraction("6.5"), Fraction("0.5"))


@pytest.mark.parametrize("plan", ["0: (light)", "0: (light) [5 6]", "0: (light) ; [5]", "0: (light a) [5]"])
def test_a_durative_step_needs_its_duration_and_its_arguments(plan):
    assert run(plan).failure.kind == "malformed"


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("(:process fall :effect (increase (x) (* #t 1)))", "processes"),
        ("(:event snap :effect (p))", "events"),
        ("(:durative-action a :duration (= ?duration 1) :effect (increase (x) (* #t 2)))", "continuous effects"),
    ],
)
def test_what_is_refused_by_name(part, name):
    with pytest.raises(InputError, match=f"{name}.* are not supported"):
        load_domain(f"(define (domain d) (:predicates (p)) (:functions (x))\n{part})")


def test_the_example_as_json():
    loaded = load_domain(EXAMPLE / "domain.pddl", EXAMPLE / "problem.pddl")
    valid, late = [
        json.loads(json.dumps(loaded.verify(EXAMPLE / name).to_json())) for name in ("valid.plan", "late.plan")
    ]
    assert (valid["metric"], late["metric"]) == (2.63, None)
    assert [late["failure"][key] for key in ("step", "time", "phase", "unmet")] == [5, 4, "over all", ["open florist"]]


def test_a_wrong_duration_is_shown_beside_its_limit():
    plan = "0: (drive depot bakery) [1]\n2: (deliver bakery) [1]\n4: (drive bakery depot) [1]\n"
    result = verify(plan, domain=EXAMPLE / "domain.pddl", problem=EXAMPLE / "problem.pddl", all_failures=True)
    assert [failure.causes[0].found for failure in result.failures[:3]] == [
        "the step lasts 1, and distance(depot, bakery) / speed is 1.25",
        "the step lasts 1",
        "the step lasts 1, and distance(bakery, depot) has no value",
    ]


def test_output_with_two_plans_is_an_error():
    with pytest.raises(InputError, match="outside the planner's first plan"):
        run("Found Plan:\n0.0: (light) [5]\nPlan-Length:1\n" * 2)


@pytest.mark.parametrize("plan", ["(light) [5]\n(mend a) [1]", "- 0: (light) [5]\n- 0.5: (mend a) [1]"])
def test_times_are_not_guessed(plan):
    result = run(plan)
    assert result.verdict == "unknown" and "the steps need times" in result.reason


def test_the_tolerance_reaches_the_command_line_and_batches():
    domain, problem, plan = [EXAMPLE / name for name in ("domain.pddl", "problem.pddl", "valid.plan")]
    command = "verify", "--domain", domain, "--problem", problem, plan, "--tolerance"
    assert [run_cli(*command, tolerance).code for tolerance in ("0.01", "0.1", "nan")] == [0, 1, 2]
    assert verify_many([plan], domain=domain, problem=problem, tolerance=0.1)[0].failure.time == Fraction("1.25")


def test_a_condition_that_is_supplied_at_the_same_instant_says_so():
    assert "step 1 supplies it only at this same instant" in run("0: (light) [5], 0: (look)").feedback()
    assert "a timed literal supplies it" in run("2: (look)", "(at 2 (lit))").feedback()
    assert "supplies" not in run("0: (look), 0: (blow)").feedback()


def test_an_unknown_action_is_told_from_the_domains_own():
    assert run("0: (light) [5], 1: (zzz)").failure.message.endswith("read, look, blow")
