"""The simulator confirms each verdict, and a fault planted in the compiler never becomes one."""

import inspect
import textwrap

import pytest

from kripke.deadline import check_time, time_limit
from kripke.text.diagnostics import InternalError
from planproof import verify
from planproof.plans import confirmation
from planproof.reports.text.plan import result_text
from translator.compile import compiler
from translator.compile.control import sequencers
from translator.compile.derived import fixpoints as derived
from translator.compile.grounding import actions, conditions, facts, relaxation, terms
from translator.compile.rules import instances, monitors

DOMAIN = {
    "objects": {"service": ["api", "web"]},
    "facts": {
        "built(service)": None,
        "live(service)": None,
        "locked": None,
        "budget": {"values": "0..3", "default": 3},
        "busy": {"means": "any(live(s) for s in service)"},
    },
    "actions": {
        "build(service)": {"effects": "built(service)"},
        "deploy(service)": {"requires": ["built(service)", "not locked"], "effects": ["live(service)", "budget -= 2"]},
        "lock": {"effects": "locked"},
        "relock": {"effects": ["not locked", "locked"]},
        "unlock": {"effects": "not locked"},
        "start_built": {"effects": "live(s) for s in service if built(s)"},
        "wake_if_locked": {"effects": "live(api) if locked"},
        "pay_each": {"effects": "budget -= 1 for s in service"},
        "try(service)": {"effects": [{"one_of": ["built(service)", []]}]},
        "bet": {"effects": [{"one_of": ["budget += 0", "budget -= 2"]}]},
        "rest": {"requires": "not busy"},
    },
}


def task(plan, **parts):
    return {**DOMAIN, "goal": [], "plan": plan.split("; ") if isinstance(plan, str) else plan, **parts}


RACE = [{"action": "build api", "after": []}, {"action": "deploy api", "after": []}]
#: Name: (where, the code, its faulty version, a task that it misjudges).
FAULTS = {
    "deletes are lost": (
        (actions.ActionGrounder, "_ground"), " + effects.deletes", "", task("lock; unlock", goal="locked")),
    "deletes beat adds": (
        (actions.ActionGrounder, "_ground"), "effects.updates + effects.deletes", "effects.deletes + effects.updates",
        task("relock", goal="not locked")),
    "an effect ignores its condition": (
        (actions._Effects, "add"), "_Context(holds,", "_Context(TRUE,",
        task("wake_if_locked", goal="live(api)")),
    "increases count once": (
        (actions._Effects, "add_up"), "in addends:", "in addends[:1]:", task("pay_each", goal="budget = 2")),
    "a comparison always holds": (
        (terms.TermGrounder, "compare"), "return apply(sign,", "return TRUE if sign == '>=' else apply(sign,",
        task("pay_each", goal="budget >= 2")),
    "the frame forgets": (
        (compiler, "_assign_facts"), "(TRUE, variable)]", "(TRUE, FALSE)]", task("lock; build api", goal="not locked")),
    "a precondition is dropped": (
        (compiler, "_applicable"), "step.requirements", "step.requirements[:1]", task("build api; lock; deploy api")),
    "a negation is dropped": (
        (conditions.ConditionGrounder, "requirements"), "expr if positive else negate(expr)", "expr",
        task("build api; deploy api")),
    "the goal is not asked for": (
        (compiler, "_property"), "[reached, fulfilled]", "[fulfilled]", task("lock", goal="live(api)")),
    "a monitor forgives debts": (
        (monitors.Monitor, "_watch"), "any_of(unfulfilled)", "FALSE", task("lock", rules="G (lock -> F unlock)")),
    "a monitor is a step late": (
        (monitors.Monitor, "_since"), "return value", "return memory",
        task("lock; unlock", rules="G H not locked")),
    "the scheduler knows one order": (
        (sequencers.InterleavingSequencer, "_is_ready"), "for earlier in self._before[index]",
        "for earlier in range(index)",
        task(RACE)),
    "stages skip a step": (
        (sequencers.StageSequencer, "schedule"), "self._symbols[1:]", "[self._symbols[-1]] * len(does)",
        task("lock; deploy api")),
    "a derived fact is taken for a stored one": (
        (derived.DerivedFacts, "defines"), "return ", "return False and ", task("build api; deploy api; rest")),
    "a changing fact is folded away": (
        (relaxation.RelaxedReachability, "may_change"), "return fact in", "return False and fact in",
        task("build api; start_built", goal="not live(api)")),
    "an outcome is lost": (
        (actions._Effects, "_fork"), "len(effect.outcomes) == 1", "True", task("try api; deploy api")),
    "only the greatest total is kept in range": (
        (actions._Effects, "_extremes"), '["<", ">"] if', '[">"] if', task("bet; bet")),
    "a failed attempt pays a debt": (
        (instances.RuleCompiler, "_before_failure"), "return value", "return unfulfilled",
        task(["lock", {"action": "unlock", "failed": True}], rules="eventually unlock after lock")),
    "an unknown fact starts false": (
        (facts.FactVariables, "_initial_value"), "if fact in self._unknown:", "if False:",
        task("build api; deploy api", unknown="locked")),
}  # fmt: skip


def plant(monkeypatch, owner, name, code, faulty):
    function = getattr(owner, name)
    source = textwrap.dedent(inspect.getsource(function))
    assert code in source, "the compiler has changed; plant this fault afresh"
    made = {}
    exec("from __future__ import annotations\n" + source.replace(code, faulty, 1), function.__globals__, made)
    monkeypatch.setattr(owner, name, made[name])


def answer(given):
    result = verify(given)
    return result.verdict, result.failure and result.failure[:2]


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_caught_and_would_otherwise_give_a_wrong_answer(monkeypatch, name):
    place, code, faulty, given = FAULTS[name]
    right = answer(given)
    plant(monkeypatch, *place, code, faulty)
    with pytest.raises(InternalError, match="the simulator"):
        verify(given)
    monkeypatch.setattr("planproof.plans.verdict.confirm_valid", lambda *_: None)
    monkeypatch.setattr("planproof.plans.verdict.confirm_invalid", lambda *_: None)
    assert answer(given) != right


@pytest.mark.parametrize(
    ("given", "verdict", "words"),
    [
        (task("build api; deploy api"), "valid", "simulation"),
        (task("deploy api"), "invalid", "simulation"),
        (
            task("try api; lock", unknown="built(_)", assume="built(api) or built(web)"),
            "valid",
            "simulation of every run",
        ),
        (task(["try api"] * 40), "valid", "simulation of 20 sample runs"),
        (task(["try api"] * 40, goal="built(api)"), "invalid", "simulation of the failing run"),
        (task(RACE), "invalid", "simulation of the failing run"),
    ],
)
def test_the_result_says_what_was_done(given, verdict, words):
    found = verify(given).to_json()
    assert (found["verdict"], found["confirmed_by"].split(", and ")[0]) == (verdict, words)


def test_sample_runs_catch_a_fault_where_the_runs_are_too_many(monkeypatch):
    plant(monkeypatch, *FAULTS["an outcome is lost"][0], *FAULTS["an outcome is lost"][1:3])
    with pytest.raises(InternalError, match="the simulator finds a precondition failure"):
        verify(task(["try web", *["try api"] * 40, "deploy web"]))


def test_a_verdict_that_the_simulator_had_no_time_for_is_not_called_confirmed(monkeypatch):
    def too_late(*_):
        with time_limit(1e-9):
            while True:
                check_time()

    monkeypatch.setattr(confirmation, "play", too_late)
    result = verify(task("lock; unlock"))
    assert (result.verdict, result.confirmed_by) == ("valid", None)
    assert "not confirmed independently" in result_text(result, "plan")
