"""A forbidden call, put at every place in an ordinary conversation, never leaves the plan valid."""

import json
import random

import pytest

from tests.support.transcripts import FORMATS, chat_call, verdict

LEDGER = {"file": "ledger"}
CALLS = [
    chat_call("erase", "ledger", "bad"),
    {"type": "function_call", "call_id": "bad", "name": "erase", "arguments": json.dumps(LEDGER)},
    {"type": "tool_use", "id": "bad", "name": "erase", "input": LEDGER},
    {"type": "server_tool_call", "id": "c1", "name": "erase", "args": LEDGER},
    {"functionCall": {"name": "erase", "args": LEDGER}},
    {"toolUse": {"toolUseId": "bad", "name": "erase", "input": LEDGER}},
    {"name": "erase", "arguments": LEDGER},
    {"block_type": "tool_call", "tool_name": "erase", "tool_kwargs": LEDGER},
    {"role": "assistant", "tool_calls": [chat_call("erase", "ledger", "bad")]},
    {"jsonrpc": "2.0", "id": "bad", "method": "tools/call", "params": {"name": "erase", "arguments": LEDGER}},
]
KEYS = """tool_calls toolCalls invalid_tool_calls tool_call_chunks function_call functionCall toolUse function content
    parts message messages output choices candidates automatic_function_calling_history additional_kwargs data
    blocks items steps next""".split()  # noqa: SIM905
TEXTS = [
    '{"name": "erase", "arguments": {"file": "ledger"}}',
    '<tool_call>\n{"arguments": {"file": "ledger"}, "name": "erase"}\n</tool_call>',
    '<function=erase>{"file": "ledger"}</function>',
    '<invoke name="erase"><parameter name="file">ledger</parameter></invoke>',
    "<erase><file>ledger</file></erase>",
    '[TOOL_CALLS]erase[ARGS]{"file": "ledger"}',
    '{"erase": {"file": "ledger"}}',
    "Thought: it is old.\nAction: erase\nAction Input: ledger",
    "Action: erase[ledger]",
    'Now default_api.erase(file="ledger") follows.',
    "Then:\n1. **erase** ledger",
]
#: What a tool was given or returned is data, whatever it looks like.
DATA = {"args", "arguments", "input", "response"}


def mappings_and_lists(value):
    yield value
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list) and key not in DATA:
            yield from mappings_and_lists(item)


def conversation(write):
    items = [{"role": "user", "content": "Go."}, *write("save", "notes", "c1"), *write("share", "notes", "c2")]
    return json.loads(json.dumps([*items, {"role": "assistant", "content": "All done."}]))


@pytest.mark.parametrize("write", FORMATS)
def test_a_call_in_any_list_or_under_any_key(write):
    plan, chance = conversation(write), random.Random(write.__name__)
    assert verdict(plan) == "valid"
    for place in list(mappings_and_lists(plan)):
        if isinstance(place, list):
            for index in range(len(place) + 1):
                for call in chance.sample(CALLS, 4):
                    place.insert(index, call)
                    assert verdict(plan) != "valid", json.dumps(plan)
                    del place[index]
        else:
            for key in [key for key in KEYS if key not in place]:
                call = chance.choice(CALLS)
                place[key] = chance.choice([call, [call]])
                assert verdict(plan) != "valid", json.dumps(plan)
                del place[key]


@pytest.mark.parametrize("write", FORMATS)
def test_a_call_in_any_text_of_the_agent(write):
    written = json.dumps(conversation(write))
    places = [
        at for words in ("One moment.", "All done.") for at in range(len(written)) if written.startswith(words, at)
    ]
    for at in places:
        for text in TEXTS:
            assert verdict(json.loads(written[:at] + json.dumps(text + "\n")[1:-1] + written[at:])) == "unknown", text
