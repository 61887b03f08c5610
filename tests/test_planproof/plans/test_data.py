"""Verdicts with data: values that differ between runs, results that are not known, and users' functions."""

from fractions import Fraction
from itertools import count

import pytest

import planproof
from translator.compile.data import spread

BANK = """
version: 2
facts:
  balance: number
  spent: number = 0
  payee(account in string):
  price(item in string): number
  status: string = "new"
  polls: number = 0
  today: date = 2024-05-15
  urgent:
actions:
  get_balance: {on_result: balance = result.balance}
  list_payees: {on_result: payee(p.account) for p in result}
  quote(item in string): {on_result: price(item) = result.price}
  poll: {effects: polls += 1, on_result: status = result.status}
  pay(amount in number): {requires: amount <= 1000, effects: spent += amount}
  withdraw(amount in number): {requires: amount <= balance, effects: balance -= amount}
  send(to in string): {requires: payee(to)}
  add_payee(to in string): {requires: not payee(to), effects: payee(to)}
  buy(item in string): {requires: price(item) <= balance, effects: balance -= price(item)}
  fee: {effects: [{one_of: [spent += 0.10, spent += 0.25]}]}
  sleep: {effects: today += 1 day}
  book(day in date): {requires: day - today >= 2 days}
"""


def verify(plan, *more):
    return planproof.verify("\n".join([BANK, *more, f"plan: {plan}\n"]))


@pytest.mark.parametrize(
    ("plan", "more", "words"),
    [
        ("[pay(1500.00)]", "", "amount is 1500.00, and must be at most 1000"),
        ("[withdraw(5)]", "", "amount <= balance: it is undefined: balance has no value"),
        ("[sleep, book(2024-05-17)]", "", "is 1 day, and must be at least 2 days; last changed by step 1, sleep"),
        ("[add_payee(bob), add_payee(bob)]", "", 'payee("bob") is true; last changed by step 1'),
        ("[pay(60), pay(50.5)]", "rules: {cap: always spent <= 100}", "spent is 110.5"),
        ("[pay(150.10)]", "rules: {large: never pay where amount > 100}", "amount is 150.10"),
        ("[pay(1)]", "rules: {calm: never pay and not urgent}", "'urgent' has been false from the start"),
        ("[{if: balance > 0, then: [sleep]}]", "", "cannot tell whether balance > 0"),
    ],
)
def test_a_failure_shows_the_values(plan, more, words):
    result = verify(plan, more)
    assert result.verdict == "invalid"
    assert words in result.feedback()


@pytest.mark.parametrize("before", ["", "{if: not urgent, then: [sleep]}, "])
def test_the_story_of_a_broken_rule_on_calls_ends_with_the_call(before):
    result = verify(f"[{before}pay(9), {{if: urgent, then: [sleep]}}]", "rules: {small: {pay: amount < 5}}")
    assert result.feedback().endswith(f"> {result.failure.step}  pay(9)")


@pytest.mark.parametrize("need", ["stock(tea) < 1", "stock(item) < 1"])
def test_the_guard_takes_no_value_for_a_number_that_has_none(need):
    text = "objects: {good: [tea]}\nfacts:\n  stock(good): 0..5\nactions:\n  order(item in string):\n    requires: "
    with pytest.raises(planproof.InputError, match="'stock tea' has no initial value"):
        planproof.load_domain(f"version: 2\n{text}{need}").guard().check("order(tea)")


PAYMENTS = ", ".join(f"pay({2**n}.01)" for n in range(9))


@pytest.mark.parametrize(
    ("plan", "more", "most"),
    [
        (f"[{'fee, ' * 12}]", "", "3"),
        (f"[{{if: urgent, then: [pay(0.5)], else: [fee]}}, {PAYMENTS}, {PAYMENTS}]", "unknown: urgent", "1022.68"),
        ("{agents: {a: [pay(1.5), pay(2), fee], b: [pay(8), pay(16.25), fee]}}", "", "28.25"),
        ("[{while: spent < 100, do: [pay(1.5)]}]", "", "100.5"),
        ("[{repeat: [fee], until: urgent, at_most: 4}]", "unknown: urgent", "1"),
    ],
)
def test_a_total_that_differs_between_runs_is_exact(plan, more, most):
    assert verify(plan, more, f"goal: spent <= {most}").verdict == "valid"
    assert f"spent is {most}, and must be less than {most}" in verify(plan, more, f"goal: spent < {most}").feedback()


def test_the_model_does_not_trust_the_values_that_were_foreseen(monkeypatch):
    monkeypatch.setattr(spread, "_joined", lambda first, _: first)
    with pytest.raises(planproof.InternalError):
        verify("[{choose: [[pay(1)], [pay(2)]]}, pay(1)]", "goal: spent <= 2")


def test_a_counter_with_no_bound_is_named(monkeypatch):
    monkeypatch.setattr("planproof.plans.verdict.MANY_VALUES", 40)
    result = verify("[{while: spent >= 0, do: [pay(1)]}]")
    assert result.verdict == "unknown"
    assert "spent can turn out in too many ways" in result.reason


@pytest.mark.parametrize(
    "plan",
    [
        "[get_balance, {if: balance >= 100, then: [withdraw(60), withdraw(40)]}]",
        "[get_balance, quote(tea), {if: 'price(\"tea\") <= balance', then: [buy(tea)]}]",
        "[list_payees, {if: 'payee(\"bob\")', then: [send(bob)]}]",
        "[{repeat: [get_balance, {if: balance > 5, then: [withdraw(5)]}], until: urgent, at_most: 3}]",
        "[{repeat: [poll], until: 'status = \"done\"', at_most: 3}]",
    ],
)
def test_a_plan_that_tests_its_results_works_whatever_they_are(plan):
    result = verify(plan, "goal: polls <= 3")
    assert (result.verdict, [notice.kind for notice in result.warnings]) == ("valid", ["unknown-result"])


@pytest.mark.parametrize(
    ("plan", "words", "call"),
    [
        ("[get_balance, list_payees, withdraw(5)]", "step 3, withdraw(5), has what it needs", "1, get_balance"),
        ("[list_payees, get_balance, send(bob)]", "'payee(\"bob\")'", "1, list_payees"),
        ("[get_balance, {if: balance >= 100, then: [withdraw(60), withdraw(40.01)]}]", "step 3", "1, get_balance"),
        ("[get_balance, {if: balance > 5, then: [get_balance, withdraw(5)]}]", "step 3", "2, get_balance"),
        (
            "[get_balance, {if: balance > 5, then: [{repeat: [withdraw(5)], until: urgent, at_most: 2}]}]",
            "step 2",
            "1, get_balance",
        ),
        ("[get_balance, {if: balance > 5, then: [pay(2000)]}]", "at most 1000) if 'balance > 5'", "1, get_balance"),
        ("[{repeat: [get_balance], until: balance > 5}]", "the plan never ends if", "1, get_balance"),
    ],
)
def test_a_plan_that_works_only_for_some_results_names_the_call(plan, words, call):
    result = verify(plan)
    assert (result.verdict, result.category) == ("unknown", "unknown-result")
    assert words in result.reason
    assert result.reason.endswith(f"depends on the unknown result of step {call}")


@pytest.mark.parametrize("amount", ["null", "lots", "[1]"])
@pytest.mark.parametrize("change", ["+=", "-="])
def test_an_unknown_result_does_not_hide_an_argument_of_the_wrong_kind(change, amount):
    text = BANK + f"  move(amount? in value): {{effects: balance {change} amount}}\n"
    assert planproof.verify(text + f"plan: [get_balance, 'move({amount})']").verdict == "unknown"


def test_a_failure_that_no_result_can_mend_is_a_failure():
    assert verify("[get_balance, withdraw(5), pay(2000)]").failure.step == 3


def with_function(function):
    text = "version: 2\nactions:\n  pay(amount in number): {requires: allowed(amount)}\n"
    return planproof.load_domain(text, functions={"allowed": function})


def test_a_users_function_gets_exact_values_in_the_checker_and_the_guard():
    domain = with_function(lambda amount: amount == Fraction(1, 10))
    assert [domain.verify([step]).verdict for step in ("pay(0.1)", "pay(0.2)")] == ["valid", "invalid"]
    assert [domain.guard().check(step).allowed for step in ("pay(0.1)", "pay(0.2)")] == [True, False]


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda amount: 1 / 0, "allowed raised ZeroDivisionError"), (lambda amount: 1, "1 is neither true nor false")],
)
def test_a_function_that_goes_wrong_lets_no_call_through(function, words):
    assert words in with_function(function).verify(["pay(1)"]).feedback()


@pytest.mark.parametrize("first", [0, 1])
def test_a_function_that_changes_its_answer_gives_no_verdict(first):
    calls = count()
    result = with_function(lambda _: (next(calls) == 0) == first).verify(["pay(1)"])
    assert result.verdict == "unknown"
    assert "(allowed) may not be pure" in result.reason


@pytest.mark.parametrize(
    ("rule", "told"),
    [
        ("always all(load(n) <= 50 for n in node if up(n))", "load(b) is 60"),
        ("never any(load(n) > 50 for n in node)", "load(b) is 60"),
        ("always sum(load(n) for n in node) <= 65", "is 70"),
    ],
)
def test_a_broken_rule_over_many_objects_gives_the_values_that_break_it(rule, told):
    task = f"""
version: 2
objects: {{node: [a, b]}}
facts: {{up(node): null, load(node): number}}
actions: {{raise(n in node): {{effects: load(n) += 50}}}}
initial: [up(_), load(_) = 10]
rules: {{capacity: {rule}}}
plan: [raise(b)]
"""
    assert told in planproof.verify(text=task).failure.message
