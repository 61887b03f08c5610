"""Domains and problems: what competition files do, and what is refused."""

import json

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, decode_source, read_source
from planproof.plans.verification import verify, verify_task
from tests.support.formats import EXAMPLES, meaning, outcome, refusal
from translator import pddl, taskfile
from translator.simulate import runs
from translator.task import Fact, Task


def domain_text(body):
    return f"(define (domain d)\n{body})"


def problem_text(body):
    return f"(define (problem p) (:domain d)\n{body})"


def task_of(domain, problem, plan):
    read = pddl.read_domain(Source(domain_text(domain)))
    return Task(read, pddl.read_problem(Source(problem_text(problem)), read), pddl.read_plan(Source(plan)))


def test_the_example():
    folder = EXAMPLES / "pddl"
    files = {"domain": folder / "domain.pddl", "problem": folder / "problem.pddl"}
    valid, invalid = verify(folder / "valid.plan", **files), verify(folder / "invalid.plan", **files)
    assert (valid.verdict, valid.cost) == ("valid", 9)
    assert invalid.failure.kind == "goal"
    assert invalid.failure.scenario.start["bed-in basil west"] is True


MARK = "(:predicates (p ?x)) (:action mark :parameters ({}) :effect (p ?x))"
GOAL = "(:init) (:goal (p a))"
#: A domain and a problem in which `(mark a)` is valid and `(mark b)` has the wrong type.
TYPINGS = {
    "no space after the dash": ("(:types t u -object)" + MARK.format("?x -t"), "(:objects a -t b -u)"),
    "no space before the dash": ("(:types t u)" + MARK.format("?x- t"), "(:objects a - t b)"),
    "either": ("(:types t u v)" + MARK.format("?x - (either t u)"), "(:objects a - u b - v)"),
    "object of several types": ("(:types t u)" + MARK.format("?x - t"), "(:objects a - t a b - u)"),
    "object of either type": ("(:types t u)" + MARK.format("?x - t"), "(:objects a - (either u t) b - u)"),
    "type declared twice": ("(:types s t u - object s - t)" + MARK.format("?x - t"), "(:objects a - s b - u)"),
    "object declared as a type": ("(:types t object u)" + MARK.format("?x - t"), "(:objects a - t b - object)"),
    "supertype never declared": ("(:types s - t u)" + MARK.format("?x - t"), "(:objects a - s b - u)"),
    "type named number": ("(:types number)" + MARK.format("?x - number"), "(:objects a - number b)"),
    "constant repeated": ("(:types t) (:constants a - t)" + MARK.format("?x - t"), "(:objects a - t b)"),
    "empty group": ("(:types t u)" + MARK.format("?x - t"), "(:objects a - t - u b - u)"),
    "one name for all": ("(:types p mark)" + MARK.format("?x - p"), "(:objects a p - p b mark - mark)"),
    "no :types": (MARK.format("?x - t"), "(:objects a - t b)"),
    "sections out of order": (MARK.format("?x - t") + "(:types t)", "(:objects a - t) (:objects b)"),
}


@pytest.mark.parametrize("case", TYPINGS)
def test_typing(case):
    domain, objects = TYPINGS[case]
    assert outcome(task_of(domain, objects + GOAL, "(mark a)")) == "valid"
    assert outcome(task_of(domain, objects + GOAL, "(mark b)")) == ("malformed", 1)


#: A domain in which `(go)` reaches the goal `(q)`, and the empty plan does not.
ODDITIES = {
    "empty lists": "(:constants) (:predicates (q)) (:action go :parameters () :precondition () :effect (and () (q)))",
    "no parameters or precondition": "(:requirements :fluents :made-up) (:predicates (q)) (:action go :effect (q))",
    "a variable glued on": "(:predicates (q) (r?x?y)) (:action go :precondition (forall(?x)(not(r?x?x))) :effect (q))",
    "a repeated variable": "(:predicates (q) (in ?x ?x)) (:action go :precondition (not (in a a)) :effect (q))",
    "a comment in a fact": "(:predicates (q)) (:action go :effect (q ; why (not)?\n))",
    "keywords as predicates": """(:predicates (q) (assign ?x) (always) (when))
        (:action go :effect (and (assign a) (when) (q)))""",
    "a predicate's type undeclared": "(:types t) (:predicates (q) (r ?x - u)) (:action go :effect (q))",
    "add wins over delete": "(:predicates (q)) (:action go :effect (and (q) (not (q))))",
    "shadowed variable": """(:predicates (q) (r ?x))
        (:action go :effect (forall (?x) (when (and (= ?x a) (exists (?x) (not (= ?x a)))) (q))))""",
    "a constant in a derived head": """(:predicates (q) (r ?x) (s))
        (:derived (r a) (s)) (:derived (q) (and (r a) (not (r b)))) (:action go :effect (s))""",
    "an axiom": """(:predicates (q) (r ?x))
        (:axiom :vars (?x) :context (r ?x) :implies (q)) (:action go :effect (r b))""",
}


@pytest.mark.parametrize("case", ODDITIES)
def test_oddities(case):
    problem = (
        "(:requirements :strips) (:objects a b) (:init) (:goal (q)) (:length (:serial 1)) (:metric minimize total-time)"
    )
    assert outcome(task_of(ODDITIES[case], problem, "(go)")) == "valid"
    assert outcome(task_of(ODDITIES[case], problem, "")) == ("goal", None)


@pytest.mark.parametrize(
    ("start", "expected"), [("(at a)", "valid"), ("", ("precondition", 1)), ("(at a) (at b)", ("precondition", 1))]
)
def test_vars_must_be_bound_in_exactly_one_way(start, expected):
    domain = """(:predicates (at ?x))
        (:action go :parameters (?to) :vars (?from) :precondition (at ?from) :effect (and (not (at ?from)) (at ?to)))"""
    assert (
        outcome(task_of(domain, f"(:objects a b c) (:init {start}) (:goal (and (at c) (not (at a))))", "(go c)"))
        == expected
    )


def test_costs():
    domain = """(:functions (total-cost) - number (toll ?x) -number)
        (:action go :parameters (?x) :effect (and (increase total-cost 0.5) (increase (total-cost) (+ 1 (toll ?x)))))"""
    problem = "(:objects a b) (:init (= (total-cost) 0) (= (toll a) 2)) (:goal ())"
    assert verify_task(task_of(domain, problem, "(go a) (go a)")).cost == 7
    assert outcome(task_of(domain, problem, "(go b)")) == ("precondition", 1)


TOLLS = """(:predicates (open ?x) (wet)) (:functions (total-cost) (toll ?x))
    (:action open :parameters (?x) :effect (and (open ?x) (not (open ?x)) (increase (total-cost) 1)))
    (:action tour :effect (forall (?x) (when (open ?x) (and (not (open ?x)) (increase (total-cost) (toll ?x))))))
    (:action wade :effect (when (wet) (increase (total-cost) 0.5)))
    (:action gamble :effect (oneof (and) (increase (total-cost) 7)))
    (:action pay :vars (?x) :precondition (open ?x) :effect (increase (total-cost) (toll ?x)))"""


@pytest.mark.parametrize(
    ("start", "plan", "expected", "cost"),
    [
        ("(open a)", "(tour) (open b) (tour) (tour) (wade)", "valid", 111),
        ("(wet)", "(wade) (wade)", "valid", 1),
        ("(open b)", "(pay)", "valid", 100),
        ("", "(tour) (open c) (tour)", ("precondition", 3), None),
        ("(unknown (open c))", "(tour)", ("precondition", 1), None),
        ("(unknown (wet))", "(wade)", "valid", None),
        ("(unknown (wet))", "(open a)", "valid", 1),
        ("", "(gamble)", "valid", None),
    ],
)
def test_costs_inside_effects(start, plan, expected, cost):
    task = task_of(TOLLS, f"(:objects a b c) (:init (= (toll a) 10) (= (toll b) 100) {start}) (:goal ())", plan)
    assert (outcome(task), verify_task(task).cost) == (expected, cost)
    assert {(run.kind, run.step) for run in runs(task) if run.kind} == {expected} - {"valid"}


def test_a_task_file_cannot_hold_a_cost_inside_an_effect():
    with pytest.raises(InputError, match="cannot hold a cost"):
        taskfile.write_task(task_of(TOLLS, "(:goal ())", ""))


def test_values_of_functions_that_the_domain_dropped_are_ignored():
    assert outcome(task_of("(:action go)", "(:objects a) (:init (= (toll a) 2)) (:goal ())", "(go)")) == "valid"


def test_one_file_may_hold_both_with_lisp_around_them():
    source = Source(f'(in-package "PDDL")\n{domain_text("(:predicates (q))")}\n{problem_text("(:goal (q))")}')
    assert pddl.read_problem(source, pddl.read_domain(source)).goal == Fact("q")


FORMS = {
    "upper case": lambda text: text.upper().encode(),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Latin-1": lambda text: f"; café\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0").encode(),
    "title": lambda text: f"# Greenhouse (draft)\n\n{text}".encode(),
    "code fence": lambda text: f"Here it is (at last):\n```pddl\n{text}```\nDone.".encode(),
    "no final newline": lambda text: f"{text}; the end".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(form):
    def read(save):
        names = ("domain.pddl", "problem.pddl", "valid.plan")
        sources = [decode_source(save(read_source(EXAMPLES / "pddl" / name).text), name) for name in names]
        domain = pddl.read_domain(sources[0])
        return meaning(Task(domain, pddl.read_problem(sources[1], domain), pddl.read_plan(sources[2])))

    assert read(FORMS[form]).lower() == read(str.encode).lower()


DECLARED = "(:types block) (:predicates (on ?x ?y - block) (q)) (:functions (fuel))\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(:action a :parameters (?x - ^blok))", "did you mean 'block'?"),
        ("(:action a :parameters (?x ^block))", "put ' - ' before a type"),
        ("(:action a :parameters (?x ^?x))", "declared twice"),
        ("(:action a :parameters (?one) :effect (on ?one ^?on))", "did you mean '?one'?"),
        ("(:action a :effect (^onn))", "did you mean 'on'?"),
        ("(:action a :effect (^on))", "takes 2 arguments, not 0"),
        ("(:action a ^:effects (q))", "did you mean ':effect'?"),
        ("(:action a :precondition (q) ^(q))", "put several conditions in (and ...)"),
        ("(:action a :precondition (not (q) ^(q)))", "put several in (and ...)"),
        ("(:action a :effect (^or (q)))", "cannot stand here"),
        ("(^:actoin a)", "did you mean ':action'?"),
        ("(:action a :precondition ^(and (q)\n :effect (q)) (:action b)", "not closed before :effect"),
        ("^(:action a :effect (q) (:action b)", "not closed before :action"),
        ("(:action a :precondition (q)^) :effect (q))", "one ')' too many"),
        ("(:derived ^(q) (not (q)))", "its own negation"),
        ("(:derived (q) ()) (:action a :effect (^q))", "is derived"),
        ("(:durative-action ^a)", "has no duration"),
        ("(:durative-action a :duration (= ?duration 1) :effect (^q))", "put this inside (at start"),
        ("(:action a :precondition (> ^?duration 1))", "belongs in a :durative-action"),
        ("(:constraints (within ^soon (q)))", "expected a number"),
        ("(:action a :effect (^probabilistic 0.5 (q)))", "probabilistic effects"),
        ("(:action a ^:observe (q))", "sensing actions"),
        ("(:functions (top) - ^block)", "object fluents"),
        ("(:constraints (^sometimes (q)))", "did you mean 'sometime'?"),
        ("(:constraints (always (^sometime (q))))", "with no other around it"),
    ],
)
def test_a_faulty_domain(text, message):
    assert message in refusal(pddl.read_domain, domain_text(DECLARED + text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(:init (on b1 ; first\n ^b11)) (:goal ())", "did you mean 'b1'?"),
        ("(:init (q) (not ^(q))) (:goal ())", "both true and false"),
        ("(:init (q) ^(unknown (q))) (:goal ())", "both stated and unknown"),
        ("(:init (= ^(feul) 1)) (:goal ())", "did you mean 'fuel'?"),
        ("(:goal (q) ^(q))", "put several in (and ...)"),
        ("(:goal (on b1 ^?x))", "unknown variable"),
        ("(:objects ^b2, b3) (:goal ())", "spaces alone"),
    ],
)
def test_a_faulty_problem(text, message):
    domain = pddl.read_domain(Source(domain_text(DECLARED)))
    assert message in refusal(pddl.read_problem, problem_text("(:objects b1 - block)" + text), domain)


def test_whole_files_that_are_wrong():
    domain = pddl.read_domain(Source(domain_text(DECLARED)))
    assert "swapped" in refusal(pddl.read_domain, "(define (^problem p))")
    assert "has no (define" in refusal(pddl.read_domain, "^; nothing")
    assert "has no goal" in refusal(pddl.read_problem, "(define ^(problem p) (:init))", domain)


def test_an_object_that_no_file_declares_is_shown_in_the_domain():
    with pytest.raises(InputError, match=r"<text>:2:43: error: 'x' is neither a constant .* or write \?x"):
        task_of("(:predicates (p ?x)) (:action a :effect(p x))", "(:goal ())", "")


def test_long_and_deep_formulas_just_work():
    deep = "(not " * 5_000 + "(q)" + ")" * 5_000
    task = task_of(f"{DECLARED} (:action a :effect {'(and (q) ' * 10_000}{')' * 10_000})", f"(:goal {deep})", "(a)")
    assert len(task.domain.actions["a"].effects) == 10_000
    assert outcome(task) == "valid"


def test_competition_tasks_keep_their_verdicts_as_task_files(corpus):
    cases = [json.loads(line) for line in (corpus / "pddl/expected.jsonl").read_text().splitlines()]
    chosen = {case["domain"]: case for case in reversed(cases) if case["kind"] == "precondition"}
    assert len(chosen) > 30
    for case in list(chosen.values())[::3]:
        domain = pddl.read_domain(read_source(corpus / "pddl" / case["domain"]))
        problem = pddl.read_problem(read_source(corpus / "pddl" / case["problem"]), domain)
        plan = pddl.read_plan(read_source(corpus / "pddl" / case["plan"]))[: case["step"]]
        if len(problem.initial) < 1_000:
            written = taskfile.write_task(Task(domain, problem, plan))
            assert outcome(taskfile.read_task(Source(written))) == ("precondition", case["step"]), case["plan"]
