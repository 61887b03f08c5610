"""Verifying a plan, guarding it and auditing its log give one answer. The policies and runs are model-written."""

import json
from dataclasses import dataclass

import pytest

import planproof

HEAD = """
version: 2
allow: [other tools, missing arguments]
fails: text = "Error"
actions: [pay(x), look, escalate]
facts:
  agreed:
  angry:
  calm: {means: not angry}
  spent: number = 0
  seen(text):
on_user: [agreed = (text = "yes"), angry = (text = "grr"), seen(text)]
"""


def policy(rule, more=""):
    return planproof.load_domain(f"{HEAD}{more}\nrules:\n  rule: {rule}\n")


def call(name, result="ok", **arguments):
    return {"name": name, "arguments": arguments, "result": result}


def log(run):
    return [{"role": "user", "content": each} if isinstance(each, str) else each for each in run]


def guarded(domain, run):
    """The steps that are refused, and the guard's last word."""
    guard, refused = domain.guard(), []
    for each in run:
        if isinstance(each, str):
            guard.user(each)
        else:
            bare = {"name": each["name"], "arguments": each["arguments"]}
            refused += [failure.step for failure in guard.check(bare).failures]
            guard.record(bare, each["result"])
    return refused, guard.finish()


def assert_breaks_at(domain, run, steps):
    refused, last = guarded(domain, run)
    audit = domain.verify(log(run), all_failures=True)
    assert [each.step for each in audit.failures] == [each.step for each in last.failures] == steps
    assert refused == [step for step in steps if step is not None]
    first = domain.verify(log(run))
    assert ([first.failure.step] if first.failure else first.verdict) == (steps[:1] or "valid")


PAY, LOOK = call("pay", x=1), call("look")


@pytest.mark.parametrize(
    ("rule", "run", "steps"),
    [
        ("never pay before agreed", ["yes", PAY], []),
        ("never pay before agreed", [LOOK, "hm", PAY, "yes", PAY], [2]),
        ("never pay after angry", [LOOK, "grr", PAY], [2]),
        ("never pay after angry", ["grr", "sorry", PAY], [1]),
        ("never pay after not calm", ["grr", call("look", "Error"), "sorry", PAY], [2]),
        ("never pay after angry until agreed", ["grr", "yes", PAY], []),
        ("G (pay -> Y agreed)", [LOOK, "yes", PAY], []),
        ("G (pay -> Y agreed)", ["yes", LOOK, "no", PAY], [2]),
        ("eventually escalate after angry", [LOOK, "grr"], [None]),
        ("eventually escalate after angry", ["grr", call("escalate", "Error")], [None]),
        ("eventually escalate after angry", ["grr", "hm", call("escalate")], []),
        ("at end agreed", [LOOK, "yes"], []),
        ("at end agreed", ["yes", LOOK, "no"], [None]),
        ("always calm", [LOOK, "grr", "sorry"], [None]),
        ("eventually pay after look within 1 step", [LOOK, "hm", "yes", PAY], []),
    ],
)
def test_a_turn_comes_between_the_steps(rule, run, steps):
    assert_breaks_at(policy(rule), run, steps)


def test_a_turn_can_make_something_owed():
    guard = policy("eventually escalate after angry").guard()
    guard.user("grr")
    assert guard.check("look").owed == ("rule",)


def test_the_guard_refuses_what_any_result_would_break():
    domain = policy("always spent <= 2", "on_result: {pay: spent += x}")
    assert_breaks_at(domain, [PAY, PAY, PAY], [3])


def test_the_guard_refuses_nothing_for_a_result_that_it_does_not_know():
    guard = policy("always spent <= 2", "on_result: {pay: spent += result}").guard()
    assert guard.check("pay(1)").allowed
    assert not guard.record("pay(1)", 3).allowed


@pytest.mark.parametrize("test", ["x in seen", "occurs_in(x, seen)"])
def test_a_key_that_is_there_decides_whatever_a_result_adds(test):
    def verdict(rule, effect, payee):
        domain = policy(f"{{pay: '{rule}'}}", f"on_result: {{look: {effect}}}")
        return domain.verify(log(["Ann", {"action": "look"}, {"action": f"pay({payee})"}])).verdict

    assert verdict(test, "seen(text)", "Ann") == "valid"
    assert verdict(test, "seen(text)", "Bob") == "unknown"
    assert verdict(test, "not seen(text)", "Ann") == "unknown"
    assert verdict(f"not ({test})", "seen(text)", "Ann") != "valid"


def test_a_valid_plan_says_that_its_calls_are_taken_to_succeed():
    domain = policy("never pay before look")
    assert "taken to succeed" in str(domain.verify(["look", "pay(1)"]))
    assert not domain.verify([LOOK, PAY]).warnings


@pytest.mark.parametrize("name", ["mcp__bank__pay", "functions.pay"])
def test_a_declared_tool_behind_a_prefix_is_pointed_out(name):
    (warning,) = policy("never pay").verify([call(name)]).warnings
    assert "no rule on 'pay'" in warning.message


@pytest.mark.parametrize("text", ["/plans/today.json", "5"])
def test_what_is_no_name_is_no_other_tool(text):
    assert not policy("never pay").guard().check(text).allowed


@pytest.mark.parametrize("test", [r'len(split(x, "\n")) = 1', r'not ("\r\n" in x)'])
def test_a_backslash_that_is_meant_as_a_line_break_is_refused(test):
    with pytest.raises(planproof.InputError, match="lines"):
        policy(f"\n    pay: {test}")


def test_lines():
    assert_breaks_at(policy("{pay: len(lines(x)) = 1}"), [call("pay", x="a"), call("pay", x="a\r\nb")], [2])


def test_office_hours_are_those_of_one_zone():
    domain = policy("""{pay: '09:00 <= time(local(datetime(x), "America/New_York")) < 17:00'}""")
    moments = ["2025-06-02T13:30Z", "2025-01-02T13:30Z", "2025-06-02T10:00+09:00", "2025-06-02T10:00"]
    assert_breaks_at(domain, [call("pay", x=moment) for moment in moments], [2, 3])
    with pytest.raises(planproof.InputError, match="not a time zone"):
        policy("""{pay: 'defined(local(datetime(x), "Mars/Olympus"))'}""")


@pytest.mark.parametrize(
    ("test", "value", "words"),
    [
        ("date(x) < 2025-01-01", "2024-01-01T10:00Z", "write `date(datetime(...))`"),
        ("datetime(x) < 2025-01-01T00:00", "2024-01-01T10:00Z", "has a time zone"),
        ('".." not in x', "a/../b", 'x is "a/../b", and must not hold ".."'),
    ],
)
def test_a_refusal_says_what_is_wrong(test, value, words):
    assert words in policy(json.dumps({"pay": test})).guard().check({"name": "pay", "args": {"x": value}}).feedback()


def test_a_result_may_be_a_dataclass():
    @dataclass
    class Receipt:
        total: float

    guard = policy("{pay: spent = 0.1}", "on_result: {look: spent = result.total}").guard()
    guard.record("look", Receipt(0.1))
    assert guard.check("pay(1)").allowed


@pytest.mark.parametrize("pair", [("user", "yes"), ["human", [{"type": "text", "text": "yes"}]]])
def test_a_role_and_its_content_as_a_pair_are_a_message(pair):
    domain = policy("{pay: agreed}")
    assert domain.verify([("system", "Be kind."), pair, ("ai", "Paying."), PAY]).verdict == "valid"
    assert domain.verify([pair, ("user", "no"), PAY]).failure.step == 1
    guard = domain.guard()
    guard.user(pair)
    assert guard.check(PAY).allowed


def test_a_pair_that_starts_with_an_action_is_two_steps():
    domain = planproof.load_domain("actions: [model, deploy]\nrules: {rule: never deploy}")
    assert domain.verify([["model", "deploy"]]).failure.step == 2


def test_a_missed_deadline_is_told_as_one():
    domain, run = policy("eventually escalate after pay within 2 steps"), [PAY, LOOK, LOOK]
    assert "its deadline of 2 steps has run out" in domain.verify(run).feedback()
    assert guarded(domain, run)[1].failure.message == "its deadline of 2 steps has run out"
