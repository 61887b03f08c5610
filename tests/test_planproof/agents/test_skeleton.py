"""`planproof init`: each skeleton is a policy that loads, and refuses what its schemas do. They are model-written."""

import json
import re

import pytest

import planproof
from tests.support.cli import ROOT, run_cli

SCHEMA = {
    "type": "object",
    "$defs": {"Cabin": {"type": "string", "enum": ["economy", 'first: "A" #1']}},
    "properties": {
        "cabin": {"$ref": "#/$defs/Cabin", "description": "Where to sit.\nrules: none\u2028allow: [other tools]"},
        "seats": {"type": "integer", "minimum": 1, "maximum": 5},
        "day": {"type": "string", "format": "date"},
        "names": {"anyOf": [{"type": "array", "maxItems": 2}, {"type": "null"}]},
        "note": {"type": ["string", "number"]},
    },
    "required": ["cabin", "seats", "day", "names"],
}
BOOK = {"name": "book", "description": "Book a flight."}
GOOD = {"cabin": 'first: "A" #1', "seats": 5, "day": "2024-05-20"}
SHAPES = {
    "openai": [{"type": "function", "function": BOOK | {"parameters": SCHEMA}}],
    "responses": {"model": "m", "tools": [{"type": "function", **BOOK, "parameters": SCHEMA}]},
    "anthropic": [BOOK | {"input_schema": SCHEMA}],
    "mcp": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [BOOK | {"inputSchema": SCHEMA}]}},
    "gemini": [{"functionDeclarations": [BOOK | {"parameters": SCHEMA}]}],
    "bedrock": {"tools": [{"toolSpec": BOOK | {"inputSchema": {"json": SCHEMA}}}]},
}


def skeleton(tools):
    outcome = run_cli("init", "--tools", "-", stdin=json.dumps(tools))
    assert (outcome.code, outcome.err) == (0, "")
    return outcome.out


def allowed(policy, name, arguments):
    return planproof.load_domain(policy).guard().check({"name": name, "arguments": arguments}).allowed


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_policy(shape):
    assert skeleton(SHAPES[shape]) == skeleton(SHAPES["openai"])


@pytest.mark.parametrize(
    ("change", "fits"),
    [
        ({}, True),
        ({"names": ["a", "b"], "note": 3}, True),
        ({"names": ["a", "b", "c"]}, False),
        ({"cabin": "deck"}, False),
        ({"seats": 6}, False),
        ({"seats": 1.5}, False),
        ({"seats": None}, False),
        ({"day": "Monday"}, False),
        ({"pet": "cat"}, False),
    ],
)
def test_the_policy_asks_what_the_schema_does(change, fits):
    assert allowed(skeleton(SHAPES["mcp"]), "book", GOOD | change) == fits


def test_a_description_stays_a_comment():
    policy = skeleton(SHAPES["mcp"])
    assert "# Where to sit. rules: none allow: [other tools]\n" in policy
    assert not allowed(policy, "cancel", {})


def test_the_examples_work_once_their_marks_are_taken_away():
    policy = run_cli("init", "--tools", ROOT / "examples/refunds/tools.json").out
    head, mark, rest = policy.partition("version:")
    guard = planproof.load_domain(head + mark + re.sub(r"(?m)^# (?=[a-z ])", "", rest)).guard()
    assert [failure.rule for failure in guard.check("refund(A17, 3)").failures] == ["the user agreed"]
    guard.user("Yes.")
    assert [guard.record("refund(A17, 3)", "done").allowed for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize(
    "name", ["in", "not", "text", "date", "count", "len", "null", "a-b", "a b", "a.b", "$top", "ü"]
)
def test_any_name_will_do(name):
    schema = {"properties": {name: {"type": "string", "maxLength": 3}, "n": {"type": "integer"}}, "required": [name]}
    policy = skeleton([{"name": name, "parameters": schema}, {"type": "web_search_preview"}])
    assert [allowed(policy, name, {name: value}) for value in ("abc", 3, None)] == [True, False, False]
    assert allowed(policy, "web_search", {})


@pytest.mark.parametrize(
    ("text", "message"),
    [("[]", "no tools"), ('["a"]', "expected a tool"), ('[{"a": 1}]', "no `name`"), (json.dumps([BOOK] * 2), "twice")],
)
def test_bad_input(text, message):
    outcome = run_cli("init", "--tools", "-", stdin=text)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_policy_is_never_written_over(tmp_path):
    command = ("init", "--tools", ROOT / "examples/refunds/tools.json", "-o", tmp_path / "policy.yaml")
    assert run_cli(*command).code == 0
    (tmp_path / "policy.yaml").write_text("mine")
    assert (run_cli(*command).code, (tmp_path / "policy.yaml").read_text()) == (2, "mine")
