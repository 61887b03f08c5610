import json

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source
from tests.support.formats import EXAMPLES, SHOP, outcome, refusal, shop, steps_of
from translator import pddl, taskfile

DOMAIN = taskfile.read_domain(Source(SHOP))
NAMED = {"env": "prod", "service": "api", "note": {"free": ["text"]}}
OPENAI = {"id": "c1", "type": "function", "function": {"name": "deploy", "arguments": json.dumps(NAMED)}}
ANTHROPIC = {"type": "tool_use", "id": "t1", "name": "deploy", "input": NAMED}
LANGCHAIN = {"name": "deploy", "args": NAMED, "id": "c1", "type": "tool_call"}
MESSAGE = {"role": "assistant", "content": None, "tool_calls": [OPENAI], "function_call": None}


def calls(steps):
    return [(step.action, *step.arguments) if step.fault is None else step.fault for step in steps]


@pytest.mark.parametrize(
    "plan",
    [
        ["deploy(api, prod)"],
        ["deploy api prod"],
        ["(deploy api prod)"],
        ['1. `deploy(\'api\', env="prod", note="a, b (c)")`'],
        "Plan:\n# first\n- deploy(api, prod)  # the only step\n\n",
        [{"action": "deploy", "arguments": ["api", "prod"]}],
        [{"tool": "deploy", "args": NAMED}],
        {"version": 1, "plan": ["deploy(api, prod)"]},
        [OPENAI],
        MESSAGE,
        [{"role": "user", "content": "go"}, MESSAGE, {"role": "tool", "name": "deploy", "content": "ok"}],
        {"model": "m", "messages": [MESSAGE, {"role": "assistant", "content": "Done."}]},
        {"choices": [{"index": 0, "message": MESSAGE}]},
        {"role": "assistant", "function_call": OPENAI["function"]},
        {"output": [{"type": "reasoning"}, {"type": "function_call", "call_id": "c", **OPENAI["function"]}]},
        [ANTHROPIC, {"type": "tool_result", "tool_use_id": "t1", "content": "ok"}],
        {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Sure."}, ANTHROPIC]},
        [LANGCHAIN],
        [{"type": "ai", "name": None, "content": [ANTHROPIC], "tool_calls": [LANGCHAIN], "invalid_tool_calls": []}],
        [{"type": "ai", "data": {"content": "", "additional_kwargs": {"tool_calls": [OPENAI]}}}],
        [{"type": "human", "content": "go"}, LANGCHAIN, {"type": "tool", "name": "deploy", "content": "ok"}],
        [
            {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
            {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "deploy", "arguments": NAMED}},
            {"jsonrpc": "2.0", "id": 2, "result": {}},
        ],
        {
            "candidates": [
                {
                    "content": {
                        "role": "model",
                        "parts": [{"text": "x"}, {"functionCall": {"name": "deploy", "args": NAMED}}],
                    }
                }
            ]
        },
        {"output": {"message": {"role": "assistant", "content": [{"toolUse": {"name": "deploy", "input": NAMED}}]}}},
    ],
)
def test_every_shape_of_a_step(plan):
    assert calls(steps_of(plan, DOMAIN)) == [("deploy", "api", "prod")]
    text = plan if isinstance(plan, str) else json.dumps(plan, indent="\t")
    assert calls(steps_of(Source(text), DOMAIN)) == [("deploy", "api", "prod")]


def test_objects_of_the_openai_package_are_read_as_they_are():
    from openai.types.chat import ChatCompletionMessage

    message = ChatCompletionMessage.model_validate(MESSAGE)
    for plan in (message, [message], message.tool_calls):
        assert calls(steps_of(plan, DOMAIN)) == [("deploy", "api", "prod")]


def test_json_lines_are_a_list():
    steps = steps_of(Source(f"{json.dumps(OPENAI)}\n{json.dumps(ANTHROPIC)}\n", "log.jsonl"), DOMAIN)
    assert [step.where.line for step in steps] == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ('{"service": "api", "env": "pr', "cannot be read"),
        ('{"service": "api", "service": "web", "env": "prod"}', "appears twice"),
        ({"servic": "api", "env": "prod"}, "did you mean 'service'?"),
        ({"service": "api", "env": None}, "lacks an argument for 'env'"),
        ({"service": ["api", "web"], "env": "prod"}, "'service' is not a single name"),
    ],
)
def test_a_bad_call_is_a_malformed_step_and_no_input_error(arguments, fault):
    (step,) = steps_of([{"name": "deploy", "arguments": arguments}], DOMAIN)
    assert fault in step.fault


def test_a_malformed_step_counts_only_if_the_plan_gets_there():
    assert outcome(shop("plan: [wait, 'build(api, service=web)']")) == ("malformed", 2)
    assert outcome(shop("plan: [deploy(api, prod), 'build(a(b))']")) == ("precondition", 1)


@pytest.mark.parametrize(
    "plan",
    [
        [{"type": "new_kind_of_use", "id": "x"}],
        [{"role": "agent", "tool_calls": [OPENAI]}],
        [{"role": "assistant", "toolInvocations": [OPENAI]}],
        {"choices": [{"message": MESSAGE}, {"message": MESSAGE}]},
    ],
)
def test_what_might_hide_a_call_is_never_skipped(plan):
    with pytest.raises(InputError):
        steps_of(plan, DOMAIN)


def test_a_providers_own_tool_is_a_step():
    assert calls(steps_of([{"type": "web_search_call", "id": "w"}], DOMAIN)) == [("web_search",)]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ("[wait, wait]", [None, None]),
        ("\n  1. wait\n  2. wait", [None, None]),
        ("{agents: {a: [wait, wait], b: [wait, {action: wait, after: 1}], c: }}", [(), (1,), (), (1, 3)]),
        ("[wait, {parallel: [[wait, wait], wait]}, wait]", [(), (1,), (2,), (1,), (3, 4)]),
        ("[{action: wait, after: [z]}, wait, {action: wait, id: z}]", [(3,), (), ()]),
        ("[{action: wait, agent: a}, {action: wait, agent: b}, {action: wait, agent: a}]", [(), (), (1,)]),
        ("[{action: wait, id: 0}, {action: wait, id: 1}, {action: wait, after: 1}]", [(), (), (2,)]),
    ],
)
def test_the_order_of_steps(plan, expected):
    assert [step.after for step in shop(f"plan: {plan}").plan] == expected


def test_the_calls_of_one_message_run_in_any_order_on_request():
    messages = [{"role": "assistant", "tool_calls": [OPENAI, OPENAI]}, MESSAGE]
    steps = steps_of({"messages": messages, "parallel_tool_calls": True}, DOMAIN)
    assert [step.after for step in steps] == [(), (), (1, 2)]
    assert [step.after for step in steps_of(messages, DOMAIN)] == [None] * 3


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("[{action: wait, id: first}, {action: wait, after: ^frist}]", "did you mean 'first'?"),
        ("[{action: wait, after: ^2}]", "no step '2'"),
        ("[^{action: wait, after: 2}, {action: wait, after: 1}]", "in a circle"),
        ("[{action: wait, ^depends_on: 1}]", "did you mean 'after'?"),
        ("[{action: wait, id: a}, {action: wait, id: a}, {action: wait, after: ^a}]", "several steps"),
    ],
)
def test_a_faulty_order_is_refused(plan, message):
    assert message in refusal(steps_of, f"plan: {plan}", DOMAIN)


def test_steps_know_their_lines():
    assert [step.where.line for step in shop("plan: |\n  wait\n\n  wait").plan] == [17, 19]
    assert [step.where.line for step in steps_of(Source("wait\n\nwait\n"), DOMAIN)] == [1, 3]


def test_calls_for_a_pddl_domain_may_have_any_case():
    domain = pddl.read_domain(read_source(EXAMPLES / "pddl/domain.pddl"))
    plan = [{"name": "Go", "arguments": {"To": "EAST", "from": "Shed"}}]
    assert calls(steps_of(plan, domain)) == [("go", "shed", "east")]
