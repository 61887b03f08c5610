"""PDDL's quantities: exact arithmetic, undefined values, the metric, and unknown starts."""

from fractions import Fraction
from random import Random

import pytest

from planproof import InputError, load_domain, verify


def run(needs="()", does="()", start="(= (x) 5)", goal="(and)", rest="", steps=1):
    domain = f"""(define (domain d) (:predicates (p)) (:functions (x) (y) (z))
        (:action a :precondition {needs} :effect {does}))\n"""
    return verify(
        "(a)\n" * steps, domain=domain, problem=f"(define (problem p)\n(:init {start}) (:goal {goal}) {rest})"
    )


@pytest.mark.parametrize(
    ("needs", "valid"),
    [
        ("(> (x) 5)", False),
        ("(not (> (x) 5))", True),
        ("(= (x) 5.00005)", False),
        ("(= (+ 0.1 0.2) 0.3)", True),
        ("(= (* (/ (x) 3) 3) x)", True),
        ("(= (- (x)) (+ -1 -2 -2))", True),
        ("(> (y) 0)", False),
        ("(not (> (y) 0))", False),
        ("(or (> (y) 0) (> (x) 0))", True),
        ("(> (/ (x) 0) 1)", False),
    ],
)
def test_comparisons(needs, valid):
    result = run(needs)
    assert (result.verdict, result.confirmed_by) == ("valid" if valid else "invalid", "simulation")


@pytest.mark.parametrize(
    ("does", "value"),
    [
        ("(and (increase (x) 1) (increase (x) (x)) (decrease (x) 0.5))", Fraction("10.5")),
        ("(scale-up (x) (y))", 10),
        ("(scale-down (x) 3)", Fraction(5, 3)),
        ("(and (assign (y) (x)) (assign (x) (y)))", 2),
        ("(when (> (x) (y)) (assign (x) 0))", 0),
    ],
)
def test_effects_read_the_state_before_the_step(does, value):
    assert run(does=does, start="(= (x) 5) (= (y) 2)", rest="(:metric maximize (x))").metric == value


@pytest.mark.parametrize(
    ("does", "named"),
    [("(increase (y) 1)", "y"), ("(assign (x) (z))", "z"), ("(scale-down (x) (- (x) 5))", "division by zero")],
)
def test_an_undefined_value_fails_the_step_and_is_named(does, named):
    result = run(does=does)
    assert (result.failure.kind, result.failure.step) == ("precondition", 1)
    assert named in result.feedback().partition("\n")[2]


def test_a_failure_shows_the_numbers_and_the_step_that_last_changed_them():
    (cause,) = run("(>= (x) 2)", "(decrease (x) 1.7)", steps=4).failure.causes
    assert (cause.condition, cause.step) == ("x >= 2", 2)
    assert "1.6" in cause.found


@pytest.mark.parametrize("needs", ["()", "(> (x) 0)"])
@pytest.mark.parametrize(("start", "value"), [("", "0.3"), ("(= (total-cost) 1)", "1.3")])
def test_the_total_cost_starts_at_0(needs, start, value):
    result = run(
        needs, "(increase (total-cost) 0.1)", f"(= (x) 1) {start}", rest="(:metric minimize (total-cost))", steps=3
    )
    assert (result.metric, result.to_json()["metric"]) == (Fraction(value), float(value))
    assert result.cost == pytest.approx(0.3)


def test_an_undefined_metric_is_a_warning():
    result = run(does="(increase (x) 1)", rest="(:metric minimize (y))")
    assert (result.verdict, result.metric, [notice.kind for notice in result.warnings]) == ("valid", None, ["metric"])


def test_preferences_count_for_each_step_and_each_instance():
    wishes = "(:constraints (preference c (and (always (p)) (sometime (p)))))"
    metric = "(:metric minimize (+ (is-violated n) (* 10 (is-violated g)) (* 100 (is-violated c))))"
    goal = "(and (preference g (p)) (preference g (> (x) 9)) (preference g (> (x) 1)))"
    assert run("(preference n (> (x) 6))", "(increase (x) 1)", goal=goal, rest=wishes + metric, steps=3).metric == 122


BOX = "(>= (x) 1) (<= (x) 10) (>= (y) 0) (<= (y) 2)"


@pytest.mark.parametrize(
    ("needs", "verdict", "x"),
    [
        ("(>= (x) 1)", "valid", None),
        ("(> (x) 1)", "invalid", 1),
        ("(not (= (* 3 (x)) 10))", "invalid", Fraction(10, 3)),
        ("(or (<= (x) 4) (>= (x) 4.001))", "invalid", Fraction("4.0005")),
        ("(or (<= (x) 4) (> (x) 4))", "valid", None),
        ("(<= (+ (x) (y)) 12)", "valid", None),
        ("(< (- (x) (y)) 10)", "invalid", 10),
        ("(or (< (x) (y)) (>= (x) (y)))", "unknown", None),
        ("(not (= (* (x) (x)) 2))", "unknown", None),
        ("(not (= (/ 1 (- (x) 2)) 0))", "unknown", None),
        ("(< (* (x) (x)) 100)", "invalid", 10),
    ],
)
def test_an_unknown_start_is_checked_for_every_value(needs, verdict, x):
    result = run(needs, start=BOX)
    assert (result.verdict, result.failure and result.failure.scenario.start["x"]) == (verdict, x)


@pytest.mark.parametrize(("least", "verdict"), [(40, "valid"), (39.99, "invalid")])
def test_outcomes_that_use_more_or_less(least, verdict):
    does = "(oneof (decrease (x) 1) (decrease (x) 2))"
    assert run("(>= (x) 2)", does, f"(>= (x) {least}) (<= (x) 50)", steps=20).verdict == verdict


def test_a_range_agrees_with_a_grid_that_holds_every_root():
    """With these slopes and constants every root is a multiple of a half, so quarters meet every piece."""
    seen = set()
    for random in map(Random, range(40)):
        tests = [f"({random.choice(['<', '<=', '>', '>=', '='])} (x) {random.randint(0, 8) / 2})" for _ in range(4)]
        needs = f"(or {tests[0]} (not {tests[1]}) (p))"
        does = f"(and (when {tests[2]} (increase (x) {random.randint(-2, 2)})) (when {tests[3]} (p)))"
        expected = all(run(needs, does, f"(= (x) {quarter / 4})", steps=3).valid for quarter in range(4, 13))
        assert run(needs, does, "(>= (x) 1) (<= (x) 3)", steps=3).verdict == ("valid" if expected else "invalid")
        seen.add(expected)
    assert seen == {False, True}


@pytest.mark.parametrize("start", ["(>= (x) 1)", "(>= (x) 2) (<= (x) 1)", "(> (x) 1) (< (x) 2)", f"(= (x) 1) {BOX}"])
def test_a_range_needs_two_ends(start):
    with pytest.raises(InputError, match=">="):
        run(start=start)


def test_of_two_actions_with_one_name_the_first_is_used():
    domain = "(define (domain d) (:predicates (p) (q))\n(:action a :effect (p)) (:action a :effect (q)))"
    results = [verify("(a)\n", domain=domain, problem=f"(define (problem p)\n(:goal ({goal})))") for goal in "pq"]
    assert [result.verdict for result in results] == ["valid", "invalid"]
    assert "'a' is defined again" in results[0].warnings[0].message


def test_an_undeclared_object_is_accepted_only_where_there_are_no_types():
    domain = "(define (domain d) {} (:predicates (p ?x))\n(:action a :parameters (?x) :precondition (p ?x)))"
    problem = "(define (problem p)\n(:init (p stray)) (:goal (p stray)))"
    result = verify("(a stray)\n", domain=domain.format(""), problem=problem)
    assert result.valid and "'stray' is not declared" in result.warnings[0].message
    with pytest.raises(InputError, match="unknown object 'stray'"):
        verify("(a stray)\n", domain=domain.format("(:types t)"), problem=problem)


def test_of_two_starting_values_the_last_is_used():
    result = run("(= (x) 7)", start="(= (x) 5) (= (x) 7)")
    assert result.valid and "(= (x) 7) replaces" in result.warnings[0].message


def test_a_problem_may_compare_what_its_domain_uses_as_costs():
    domain = load_domain("(define (domain d) (:functions (toll))\n(:action a :effect (increase (total-cost) (toll))))")
    problem = "(define (problem p)\n(:init (= (toll) 2)) (:goal {}))"
    budget = domain.with_problem(problem.format("(<= (total-cost) 5)"))
    assert [budget.verify(["a"] * steps).verdict for steps in (2, 3)] == ["valid", "invalid"]
    assert budget.verify(["a"] * 3, problem=problem.format("(and)")).cost == 6


TANKS = """(define (domain d) (:predicates (low ?x) (feeds ?x ?y) (starved ?x)) (:functions (level ?x))
    (:derived (low ?x) (< (level ?x) 2))
    (:derived (starved ?x) (exists (?y) (and (feeds ?y ?x) ({} ?y))))
    (:action draw :parameters (?y) :precondition (not (starved ?y)) :effect (decrease (level ?y) 1)))"""


@pytest.mark.parametrize(("plan", "failure"), [("baa", None), ("aab", 3), ("ab", "goal")])
def test_a_derived_predicate_may_read_numbers(plan, failure):
    problem = "(define (problem p) (:objects a b)\n(:init (feeds a b) (= (level a) 3) (= (level b) 3)) (:goal (low a)))"
    found = verify([f"draw {tank}" for tank in plan], domain=TANKS.format("low"), problem=problem).failure
    assert (found and (found.step or found.kind)) == failure


def test_but_not_a_recursive_one():
    with pytest.raises(InputError, match="recursive derived predicates that read numbers"):
        load_domain(TANKS.replace("({} ?y)", "(or (low ?y) (starved ?y))"))


def test_a_long_fraction_is_shown_rounded_and_not_cut_off():
    result = run(does="(scale-down (x) 1.07)", goal="(> (x) 1)", steps=100)
    assert result.failure.causes[0].found.startswith(f"x is about {5 / 1.07**100:.8f}"[:-1])
