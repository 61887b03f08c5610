"""The time limit covers reading too."""

import pytest

import planproof
from kripke.deadline import TimeLimitReached, check_time, time_limit
from tests.support.cli import run_cli

FILES = {
    "domain.pddl": "(define (domain d) (:predicates (p)) (:action a :parameters () :effect (p)))",
    "problem.pddl": "(define (problem x) (:domain d) (:init) (:goal (p)))",
}


def test_an_inner_limit_cannot_extend_the_outer_and_ends_with_its_block():
    with time_limit(-1), time_limit(60), pytest.raises(TimeLimitReached, match="-1 s"):
        check_time()
    check_time()


@pytest.mark.parametrize("plan", ["(a)\n(a) )(\n", '["a", "a", 7, {]'])
def test_reading_stops_before_the_fault_at_the_end_of_a_plan(plan):
    loaded = planproof.load_domain(*(text + "\n" for text in FILES.values()))
    with pytest.raises(planproof.InputError):
        loaded.verify(text=plan)
    assert loaded.verify(text=plan, timeout=1e-9).category == "undecided"


def test_a_domain_that_is_not_read_in_time_leaves_each_plan_unknown(tmp_path):
    domain = tmp_path / "domain.yaml"
    domain.write_text("actions:\n  a: {}\n")
    done = run_cli("verify", "-", "--domain", domain, "--timeout", 1e-9, "--json", stdin="plan: [a]\n")
    assert done.code == 3
    assert "while reading the domain" in done.json[0]["reason"]
