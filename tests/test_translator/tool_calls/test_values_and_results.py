"""Steps carry their arguments' values, their results and the user's turns. The conversations are model-written."""

import json
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from tests.support.formats import steps_of
from tests.support.transcripts import FORMATS
from translator.expressions import RESULT, TEXT, Apply, Constant, Lookup, Variable
from translator.task import (
    NOT_RUN,
    VALUE,
    Action,
    AllOf,
    Assign,
    DataFact,
    Domain,
    Open,
    Parameter,
    Problem,
    Untranslatable,
)
from translator.taskfile import task_with_plan
from translator.values import Record, Undefined, to_value


def action(name, *opened, **more):
    return Action(name, tuple(Parameter(each.name, (VALUE,)) for each in opened), open=opened, **more)


ACTIONS = [
    action("pay", Open("?to", "string"), Open("?amount"), Open("?note", optional=True)),
    action("remind", Open("?day", "date"), Open("?every", "duration", True)),
    action("save", Open("?file"), returns="text"),
    action("look"),
    action("events", returns="yaml"),
    action("rates", returns="json"),
]
BANK = Domain(
    "bank",
    {},
    {each.name: each for each in ACTIONS},
    data={"last": DataFact("last")},
    on_user=(Assign(Lookup("last"), Variable(TEXT)),),
    on_result=(Assign(Lookup("last"), Variable(TEXT)),),
)
AUDIT = replace(BANK, fails=Apply("starts_with", (Variable(TEXT), Constant("Error: "))))


def asks(*names, id="c"):
    calls = [{"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}} for name in names]
    return {"role": "assistant", "tool_calls": calls}


def answer(content, id="c"):
    return {"role": "tool", "tool_call_id": id, "content": content}


def user(content):
    return {"role": "user", "content": content}


def read(text, domain=BANK, name="plan.yaml"):
    return steps_of(Source(text, name), domain)


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "pay", "arguments": {"to": "7", "amount": 98.70, "note": [true, {"a": "1"}, null]}}]',
        json.dumps([{"name": "pay", "args": '{"note": [true, {"a": "1"}, null], "amount": 9.87e1, "to": "7"}'}]),
        "- {action: pay, arguments: {to: '7', amount: 98.70, note: [true, {a: '1'}, null]}}",
        """- 'pay("7", amount=98.70, note=[true, {a: "1"}, null])'""",
    ],
)
def test_arguments_keep_their_exact_values(text):
    (step,) = read(text)
    assert step.values == Record({"to": "7", "amount": Fraction(987, 10), "note": (True, Record({"a": "1"}), None)})
    assert step.arguments == ('"7"', "98.70" if "98.70" in text else "98.7", '[true, {a: "1"}, null]')


@pytest.mark.parametrize("amount", [98.7, Decimal("98.70")])
def test_python_numbers_are_read_by_their_digits(amount):
    (step,) = steps_of([{"name": "pay", "args": {"to": "bob", "amount": amount, "note": None}}], BANK)
    assert step.values == {"to": "bob", "amount": Fraction(987, 10)}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("pay bob 3", {"to": "bob", "amount": 3}),
        ("pay(Bob's shop, -3, 'a, b')", {"to": "Bob's shop", "amount": -3, "note": "a, b"}),
        ("pay(to=a@b.org, amount=False, note=None)", {"to": "a@b.org", "amount": False}),
        ("remind(2024-02-29, PT1H30M)", {"day": date(2024, 2, 29), "every": timedelta(minutes=90)}),
    ],
)
def test_steps_in_words_have_values_too(text, values):
    (step,) = steps_of([text], BANK)
    assert (step.values, step.fault) == (values, None)


@pytest.mark.parametrize(
    ("name", "arguments", "fault"),
    [
        ("pay", '{"to": 7, "amount": 1}', "the argument 'to' is 7, which is not a string"),
        ("pay", '{"to": "a", "amount": null}', "pay lacks an argument for 'amount'"),
        ("pay", '{"to": "a", "amount": NaN}', "the argument 'amount' cannot be read"),
        ("pay", '{"to": "a", "amount": 1, "amount": 2}', "appears twice"),
        ("pay", '{"to": "a", "amount": 1, "memo": 2}', "pay has no parameter 'memo'"),
        ("pay", '["a", 1, 2, 3]', "is given 4 arguments"),
        ("remind", '{"day": "2023-02-29"}', "which is not a date"),
    ],
)
def test_an_argument_that_does_not_fit_makes_the_step_malformed(name, arguments, fault):
    assert fault in steps_of([{"name": name, "arguments": arguments}], BANK)[0].fault


def test_undeclared_tools_and_arguments_are_kept_where_they_are_allowed():
    calls = [{"name": "look", "args": {"page": 2}}, {"name": "search", "args": {"for": ["a"]}}, "py bob 3"]
    look, search, slip = steps_of(calls, replace(BANK, other_tools=True, other_arguments=True))
    assert (look.arguments, look.values, look.fault) == ((), {"page": 2}, None)
    assert (search.arguments, search.values, search.fault) == ((), {"for": ("a",)}, None)
    assert slip.fault


@pytest.mark.parametrize("written", FORMATS[:1] + FORMATS[2:])
def test_every_format_gives_values_results_and_turns(written):
    plan = [user("Go on."), *written("save", "notes", "1"), *written("save", "ledger", "2", failed=True)]
    first, second = steps_of(plan, BANK)
    assert (first.values, first.turns, first.failed) == ({"file": "notes"}, ("Go on.",), False)
    assert first.result == first.result_text in ("x", "ok")
    assert (second.turns, second.failed, second.result) == ((), True, NOT_RUN)


@pytest.mark.parametrize(
    "result",
    [
        answer('{"rate": 1.10}'),
        answer({"rate": 1.1}),
        answer([{"type": "text", "text": '{"rate": 1.1}'}]),
        {"type": "function_call_output", "call_id": "c", "output": '{"rate": 1.1}'},
        user([{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": '{"rate": 1.1}'}]}]),
        user([{"toolResult": {"toolUseId": "c", "content": [{"json": {"rate": 1.1}}]}}]),
        user([{"functionResponse": {"name": "look", "response": {"rate": 1.1}}}]),
        user([{"functionResponse": {"name": "look", "response": {"result": {"rate": 1.1}}}}]),
        {"type": "tool-result", "toolCallId": "c", "output": {"type": "json", "value": {"rate": 1.1}}},
        {"jsonrpc": "2.0", "id": "c", "result": {"content": [], "structuredContent": {"rate": 1.1}}},
    ],
)
def test_a_result_is_the_same_value_however_it_is_wrapped(result):
    (step,) = steps_of([asks("look"), result], BANK)
    assert step.result == {"rate": Fraction(11, 10)}
    assert json.loads(step.result_text) == {"rate": 1.1}


@pytest.mark.parametrize(
    ("name", "content", "value"),
    [
        ("events", "- id_: '11'\n  at: 2024-05-15 10:00:00\n  n: 2.50\n  ok: no", [
            {"id_": "11", "at": "2024-05-15 10:00:00", "n": 2.5, "ok": "no"}
        ]),
        ("events", "[sad :(, “fine”]", ["sad :(", "“fine”"]),
        ("look", "a: b", "a: b"),
        ("look", "", ""),
        ("look", [{"type": "file", "size": 3}], [{"type": "file", "size": 3}]),
    ],
)  # fmt: skip
def test_a_result_is_read_as_its_action_says(name, content, value):
    assert steps_of([asks(name), answer(content)], BANK)[0].result == to_value(value)


@pytest.mark.parametrize(("name", "content"), [("rates", "busy"), ("events", "a: [b"), ("events", "a\x00")])
def test_a_result_in_the_wrong_form_is_undefined(name, content):
    (step,) = steps_of([asks(name), answer(content)], BANK)
    assert isinstance(step.result, Undefined)
    assert step.result_text == content


def test_results_follow_their_places_where_ids_repeat():
    plan = [asks("look"), asks("look", "look"), answer("1"), answer("2"), asks("look"), answer("3")]
    assert [step.result for step in steps_of(plan, BANK)] == [NOT_RUN, 1, 2, 3]


def test_turns_go_to_the_next_step():
    plan = [user("a"), user([{"type": "image"}]), asks("look", "look"), answer("1"), answer("2"), user("b"), "look"]
    assert [step.turns for step in steps_of([*plan, user("c")], BANK)] == [("a", ""), (), ("b",)]


def test_turns_among_steps_in_any_order_are_refused():
    with pytest.raises(Untranslatable, match="turns cannot be placed"):
        steps_of({"messages": [user("a"), asks("look", "look")], "parallel_tool_calls": True}, BANK)


def test_a_step_of_a_task_file_may_have_a_result():
    assert steps_of([{"action": "look", "result": {"n": 1}}], BANK)[0].result == {"n": 1}


def test_failure_is_recognised_as_the_domain_says_and_a_log_s_unanswered_call_did_nothing():
    plan = [asks("look", "look", "look"), answer("Error: no"), answer("No Error: "), "look"]
    assert [step.failed for step in steps_of(plan, AUDIT)] == [True, False, True, False]
    assert [step.failed for step in steps_of(plan, BANK)] == [False] * 4


def test_the_calls_of_a_plan_that_has_not_run_have_unknown_results():
    steps = steps_of([user("a"), asks("look", "look")], AUDIT)
    assert [(step.failed, step.result) for step in steps] == [(False, NOT_RUN)] * 2


def test_a_result_that_does_not_show_whether_the_call_failed_stops_the_verdict():
    domain = replace(BANK, fails=Apply(".", (Variable(RESULT), Constant("broken"))))
    with pytest.raises(Untranslatable, match="not known whether this call of look failed"):
        steps_of([asks("look"), answer("Bad gateway")], domain)


def test_talk_in_a_log_is_no_call_but_markup_may_be():
    log = [asks("look"), answer("1")]
    assert len(steps_of([*log, {"role": "assistant", "content": "I could run rates() next."}], AUDIT)) == 1
    with pytest.raises(Untranslatable, match="written as text"):
        steps_of([*log, {"role": "assistant", "content": "<function=rates>{}</function>"}], AUDIT)


def test_a_tag_that_was_not_parsed_never_ran_where_those_that_ran_became_calls():
    log = [asks("look") | {"content": "<function=look>{}</function>"}, answer("1")]
    assert len(steps_of([*log, {"role": "assistant", "content": '<function=rates>{"a": 1'}], AUDIT)) == 1
    with pytest.raises(Untranslatable, match="written as text"):
        steps_of([*log, {"role": "assistant", "content": "<function=rates> <tool_call>rates"}], AUDIT)


def test_a_call_with_an_empty_name_is_a_step_only_if_it_was_answered():
    domain = replace(AUDIT, other_tools=True)
    log = [asks(""), answer("Give a function's name."), asks("look"), answer("1")]
    assert [step.action for step in steps_of(log, domain)] == ["", "look"]
    with pytest.raises(InputError, match="has no name"):
        steps_of([asks("look"), asks("")], domain)


def test_a_tool_that_the_provider_runs_needs_no_result():
    plan = [asks("look"), answer("1"), {"type": "file_search_call", "id": "f", "status": "completed"}]
    assert [step.failed for step in steps_of(plan, replace(AUDIT, other_tools=True))] == [False, False]


def test_a_turn_is_never_dropped_from_a_plan_that_branches():
    plan = [user("a"), {"choose": [["look"], ["rates"]]}]
    with pytest.raises(Untranslatable, match="a turn of the user"):
        task_with_plan(plan, BANK, Problem({}, {}, AllOf()))
