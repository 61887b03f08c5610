"""Values, facts that hold them, and rules on calls."""

import json
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from itertools import groupby, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from tests.support.formats import EXAMPLES, outcome, read, refusal, steps_of
from translator import taskfile
from translator.documents.node import Node
from translator.expressions import Apply, Comprehension, Constant, Lookup, Loop, Variable
from translator.simulate.session import Session, all_failures
from translator.task import AllOf, Problem
from translator.taskfile.language.conditions import Scope
from translator.taskfile.language.expressions import CALLS, read_expression
from translator.taskfile.language.printer import Printer
from translator.taskfile.language.symbols import SymbolTable
from translator.values import Record, Undefined, identity

STORE = """\
objects: {size: 1..3, shop: [north, south]}
facts:
  stock: 0..9
  open(shop):
  total: number = 0.1
  name: string = "Ada"
  due: date
  order: record
  price(item in string): number
  rent(shop): number = 2.5
  gross(net in number): {means: net * 1.2}
initial:
  stock: 4
  open(north): true
  price("tea"): 3.20
  price("jam"): 4
  rent(south): 4
  order: {id: "007", lines: [{item: tea, n: 2}, {item: jam, n: 1}], placed: 2024-05-15, gift: false}
plan: []
actions:
  pay(to in string, amount in number, note?):
"""
TASK = read(STORE)


def expression(text):
    node = Node(text, Source(text))
    return read_expression(node, Scope(SymbolTable(TASK.domain, TASK.problem.objects), node))


def value(tree):
    return Session(TASK.domain, TASK.problem).value(tree)


def broken(text):
    return [(each.step, each.rule or each.kind) for each in all_failures(read(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("total + 0.2 = 0.3", True),
        ("1 / 3 * 3 - -2", 3),
        ("-total", Fraction(-1, 10)),
        ("order.id", "007"),
        ("order.lines[-1].item", "jam"),
        ("order.placed + 2 weeks", date(2024, 5, 29)),
        ("9:30 + 1 hour 15 minutes", time(10, 45)),
        ("2024-05-15T15:00:00 - 1.5 hours", datetime(2024, 5, 15, 13, 30)),
        ("2024-03-01 - 2024-02-28", timedelta(days=2)),
        ("sum(price(line.item) * line.n for line in order.lines)", Fraction(52, 5)),
        ("count(line for line in order.lines if line.n > 1)", 1),
        ("count(line.n > 1 for line in order.lines)", 1),
        ("[item for item in price]", ("jam", "tea")),
        ("max(values(price))", 4),
        ("'tea' in price and 'ham' not in price and north in shop", True),
        ("sum(rent(s) for s in shop if open(s) or stock > 3)", Fraction(13, 2)),
        ("sum(n for n in size)", 6),
        ("(1 if order.gift else gross(10))", 12),
        ("0 < stock <= 3", False),
        (r"matches(name, '(?i)\bada\b')", True),
        ("sorted(line.n for line in order.lines)", (1, 2)),
        ("[order.lines[i].item for i in range(1, len(order.lines))]", ("jam",)),
        ("join([replace(name, 'a', 'am'), order.id], '-')", "Adam-007"),
        ("text(order.placed, '%Y/%m')", "2024/05"),
        ("json('[0.1, ' + text(total) + ']')[1] = total", True),
        ("find_all(name + ' paid 9.50', 'paid ([0-9.]+)') + find_all(name, '(?:A|d)')", ("9.50", "A", "d")),
        ("{a: [true, null]}", Record({"a": (True, None)})),
        ("default(due, 2024-01-01)", date(2024, 1, 1)),
        ("defined(order.missing) -> false", True),
    ],
)
def test_values_and_their_printing(text, expected):
    tree = expression(text)
    assert identity(value(tree)) == identity(expected)
    assert identity(value(expression(Printer(TASK.domain).expression(tree)))) == identity(expected)


@pytest.mark.parametrize(
    "text",
    [
        "due",
        "json(name)",
        "range(total)",
        "sorted([name, 1])",
        "order.missing",
        "not order.id > 5",
        "price('ham')",
        "1 / (stock - 4)",
    ],
)
def test_what_has_no_value_is_undefined(text):
    assert isinstance(value(expression(text)), Undefined)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules: {r: {pay: ^ammount < 5}}", "did you mean 'amount'?"),
        ("rules: {r: {pay: ^totl < 5}}", "did you mean 'total'?"),
        ("rules: {r: {pay: ^totl + amount < 5}}", "did you mean 'total'?"),
        ("rules: {r: {^pays: amount < 5}}", "did you mean 'pay'?"),
        ("rules: {r: {pay: ^lenn(to) < 5}}", "did you mean 'len'?"),
        ("rules: {r: {pay: to = ^bob}}", "put a string in quotes"),
        ("rules: {r: {pay: ^ordr.id = to}}", "did you mean 'order'?"),
        ("rules: {r: {pay: ^amount/2 < 5}}", "put spaces around the '/'"),
        ("rules: {r: {pay: ^order.n-1 < 5}}", "put spaces around an operator"),
        ("rules:\n  r:\n    pay: v > 0 for ^k, v in order", "a loop has one variable"),
        ("rules: {r: {pay: ^lower(amount) = to}}", "`lower` takes a string here"),
        ("rules: {r: {pay: due ^+ 90 > due}}", "a duration has a unit"),
        ("rules: {r: {pay: ^to.lower() = name}}", "as in `lower(to)`"),
        ("rules: {r: {pay: ^contains(to, name)}}", "write `part in whole`"),
        ("rules: {r: {pay: amount ^– 2 = 0}}", "a plain `-`"),
        ("rules: {r: {pay: amount ^% 2 = 0}}", "write `mod(a, b)`"),
        ("rules:\n  r:\n    pay: ^matches('a+', to)", "the text comes first"),
        ("goal: ^ordr.id = 'a'", "did you mean 'order'?"),
        ("rules: never ^pays", "did you mean 'pay'?"),
        ("rules: {r: {pay: ^amount}}", "not a condition"),
        ("rules: {r: {pay: to ^< 5}}", "a string cannot be compared with a number"),
        ("rules: {r: {pay: due - due ^< 5}}", "a duration has a unit"),
        ("rules: {r: {pay: due < ^2024-02-30}}", "is not a date"),
        ("rules: {r: {pay: ^len(to, to) < 5}}", "takes 1 argument, not 2"),
        ("rules: {r: {pay: ^count(to) < 5}}", "a list has a `len`"),
        ("rules: {r: {pay: ^result.ok}}", "known only in `on_result`"),
        ("rules: {r: {pay: ^to.id = 1}}", "a string has no field"),
        ("rules: {r: {pay: x > 1 for x in ^amount}}", "a loop is over a list"),
        ("rules: {r: {pay: x > 1 for x in ^ordre}}", "did you mean 'order'?"),
        ("rules: {r: {any tool: tool != ^'pays'}}", "did you mean 'pay'?"),
        ("rules: {r: {^pay: }}", "`false` forbids them"),
        ("rules:\n  r:\n    pay: matches(to, ^'(a')", "the pattern cannot be read"),
        ("rules: never pay(^north, _, _)", "`pay where to = ...`"),
        ("rules: never open(north) ^where stock > 1", "`where` follows an action"),
        ("rules: ^at most 0 pay after open(north)", "write `never`"),
        ("rules: at most 2 pay ^within 3 steps", "one `within` goes with"),
        ("  tip(amount in ^numbr):", "did you mean 'number'?"),
        ("  tip(^shop?):", "may be optional"),
        ("  tip(n in number): {effects: stock += ^n}", "has a fixed set of values"),
        ("  tip(to in string): {effects: open(^to)}", "only an object can stand here"),
        ("  tip: {effects: total = ^name}", "'total' is a number, and this is a string"),
        ("  tip: {effects: ^gross(1) = 2}", "follows from its `means`"),
        ("  tip: {fails: ^total > 1}", "unknown name 'total'"),
        ("  tip: {returns: ^jsno}", "did you mean 'json'?"),
        ("allow: ^other tool", "did you mean 'other tools'?"),
        ("groups: {^total: [pay]}", "already a fact"),
        ("on_result: ^total = 1", "say whose results"),
        ("on_user:\n- ^{when: total > 1, then: total = 0, else: total = 2}", "may change what `when` reads"),
        ("unknown: ^total", "fuel in 10..20"),
        ("assume: ^total > 1", "cannot speak of data"),
    ],
)
def test_errors_point_at_the_fault_and_say_what_to_do(text, message):
    assert message in refusal(taskfile.read_task, f"{STORE}{text}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("facts: {tries(id in string): ^0..3}", "its arguments may be any values"),
        ("facts: {n: ^0..3}\non_user: n = 1", "a result or a turn sets it"),
        ("allow: other tools\nfacts: [a(x)]\nrules: always a(x) for ^x", "there are no objects"),
        ("facts: {n: ^numbr}", "did you mean 'number'?"),
        ("facts: {m: number, n: ^number = m}", "a default is a constant"),
        ("facts: {n: {values: number, default: ^many}}", "expected a number, found a string"),
        ("facts: {n: {values: number, means: ^n + 1}}", "cannot be defined by itself"),
    ],
)
def test_errors_in_declarations(text, message):
    assert message in refusal(taskfile.read_domain, text)


def test_declared_names_win_over_new_words():
    task = read("""
        objects: {number: [null_, text, a.b], date: [2024-05-15, 1.10]}
        facts:
          count(number):
          len: 0..3
          result: [1.10, tool]
          where(date):
          day: date
        actions:
          sum(x in number, date): {requires: [count(x), date != 1.10], effects: [len += 1, where(date)]}
          within:
        initial: [count(a.b), len = 0, result = tool, day = 1.10]
        goal: [len = 1, result != 1.10, where(2024-05-15), not count(text)]
        rules: eventually within after sum(a.b, _)
        plan: ["sum(a.b, 2024-05-15)", within]
    """)
    assert not task.domain.data
    assert outcome(task) == "valid"
    assert taskfile.task_to_data(task)["version"] == 1


def test_only_the_facts_that_must_be_are_data():
    domain = taskfile.read_domain(Source("facts: {a: , b: , c: {means: d}, d: {means: b}, e: {means: a}}\non_user: b"))
    assert (set(domain.predicates), set(domain.data)) == ({"a", "e"}, {"b", "c", "d"})


def test_a_range_is_for_each_entry_that_has_no_value():
    task = read(STORE + "unknown: [rent(_) in 1..2.5, total in -1..1]")
    assert task.problem.ranges == {("rent", ("north",)): (1, Fraction(5, 2)), ("total", ()): (-1, 1)}


def test_a_users_function_may_be_called():
    text = "actions: [pay(to in string)]\nrules: {r: {pay: is_iban(to)}}"
    domain = taskfile.read_domain(Source(text), {"is_iban": lambda to: to.startswith("GB")})
    session = Session(domain, Problem({}, {}, AllOf()))
    steps = steps_of(["pay(GB1)", "pay(US1)"], domain)
    assert [len(session.check(step)) for step in steps] == [0, 1]


REFUNDS = """\
allow: [other tools, other arguments]
facts:
  paid(order): number
  refunded(order): number = 0
  agreed:
actions:
  look_up(order): {on_result: paid(order) = result.total}
  refund(order, amount in number, day? in date): {effects: refunded(order) += amount}
  approve:
groups: {changes: [refund]}
on_user: agreed = matches(text, "yes")
rules:
  within what was paid: {refund: refunded(order) + amount <= paid(order)}
  asked: {changes: agreed}
  no shell: {any tool: tool != "shell"}
  approved: never refund where amount > 50 before approve
  quota: at most 2 changes
warnings:
  round: {refund: is_integer(amount)}
plan:
- {action: look_up(A1), result: '{"total": 98.70}'}
- refund(A1, 0.70, day=2024-05-15)
- {role: user, content: yes please}
- 'refund(order=A1, amount=98, why=[{days: 2}])'
- shell(cmd=ls)
- refund(A1, 1)
"""


def test_a_policy_and_its_rewriting_find_the_same_failures():
    expected = {(2, "asked"), (2, "round"), (3, "approved"), (4, "no shell"), (5, "within what was paid"), (5, "quota")}
    written = taskfile.write_task(read(REFUNDS))
    assert set(broken(REFUNDS)) == set(broken(written)) == expected
    assert [each.rule for each in all_failures(read(written)) if each.warning] == ["round"]
    assert written.startswith("version: 2")
    assert taskfile.write_task(read(written)) == written


def test_a_task_with_data_reads_back_from_json():
    again = read(json.dumps(taskfile.task_to_data(TASK)))
    assert (again.domain, again.problem) == (TASK.domain, TASK.problem)


def stretches(run):
    return sum(step == "a" for step, _ in groupby(run))


def following(run, size):
    return [run[index + 1 :][:size] for index, step in enumerate(run) if step == "b"]


@pytest.mark.parametrize(
    ("rule", "is_kept"),
    [
        ("at most 2 a", lambda run: run.count("a") <= 2),
        ("at most 2 times a or b", lambda run: len(run) - run.count("c") <= 2),
        ("at most 2 a before b", lambda run: run.partition("b")[0].count("a") <= 2),
        ("at most 1 a after b", lambda run: run.partition("b")[2].count("a") <= 1),
        ("at least 2 a", lambda run: run.count("a") >= 2),
        ("at most 1 lit", lambda run: stretches(run) <= 1),
        ("at least 2 lit", lambda run: stretches(run) >= 2),
        ("eventually a within 2 steps", lambda run: "a" in run[:2]),
        ("eventually a after b within 2 steps", lambda run: all("a" in rest for rest in following(run, 2))),
        ("eventually lit within 1 step after b", lambda run: all("a" in rest for rest in following(run, 1))),
        ("never a after b within 2 steps", lambda run: not any("a" in rest for rest in following(run, 2))),
    ],
)
def test_counts_and_deadlines_mean_what_they_say(rule, is_kept):
    text = "facts: [lit]\nactions: {a: {effects: lit}, b: {effects: not lit}, c: {effects: not lit}}\nplan: []\nrules: "
    task = read(text + rule)
    for run in ["".join(steps) for size in range(5) for steps in product("abc", repeat=size)]:
        session = Session(task.domain, task.problem)
        failures = [each for step in steps_of([*run], task.domain) for each in session.record(step)]
        assert (not failures and not session.finish()) == is_kept(run), run


def trees():
    scalars = st.sampled_from([0, -3, Fraction(-1, 3), Fraction(5, 2), "a'\"\\b", None, True, timedelta(minutes=-90)])
    leaves = st.builds(Constant, scalars) | st.sampled_from([Lookup("total"), Lookup("order"), Lookup("stock")])
    pair = ["+", "-", "*", "/", "=", "<", "in", "and", "or", "default", "[]", "list"]

    def grown(inner):
        over = inner.map(lambda item: Loop("?total", Apply("list", (item,))))
        return st.one_of(
            st.builds(Apply, st.sampled_from(pair), st.tuples(inner, inner)),
            st.builds(Apply, st.sampled_from(["neg", "not", "defined"]), st.tuples(inner)),
            st.builds(Comprehension, st.just("list"), inner | st.just(Variable("?total")), st.tuples(over)),
        )

    return st.recursive(leaves, grown, max_leaves=4)


@given(trees())
def test_a_printed_expression_has_the_same_value_or_is_refused_for_its_kinds(tree):
    expected = value(tree)
    try:
        found = value(expression(Printer(TASK.domain).expression(tree)))
    except InputError as error:
        assert error.diagnostic.category in ("type", "value")
    else:
        assert identity(found) == identity(expected) or type(found) is type(expected) is Undefined


def test_the_manual_names_every_function():
    page = (EXAMPLES.parent / "docs/plans/policies.md").read_text(encoding="utf-8")
    assert [name for name in CALLS if f"`{name}`" not in page] == []


@pytest.mark.parametrize("kind", ["0..9", "number"])
@pytest.mark.parametrize("initial", ["stock(_) = 1, stock(bolt) = 5", "stock(bolt) = 5, stock(_) = 1"])
def test_an_initial_value_by_name_overrides_a_pattern(kind, initial):
    text = f"objects: {{item: [bolt, nut]}}\nfacts:\n  stock(item): {kind}\nactions:\n  rest:\nplan: [rest]\n"
    task = read(f"{text}initial: [{initial}]\ngoal: stock(bolt) = 5 and stock(nut) = 1\n")
    assert all_failures(task) == []
    with pytest.raises(InputError, match="another initial value"):
        read(f"{text}initial: [{initial}, stock(_) = 2]\n")
