"""The habits of servers other than OpenAI's: OpenRouter, DeepSeek, Mistral and Azure."""

import json

import pytest

from tests.support.cli import ROOT
from tests.support.llm.server import KEY, Response, completion, error
from tests.support.llm.tasks import VALID, english, reply
from translator.llm.extract import extract_json

TEXT, GOOD = english(VALID), reply(VALID)
BAKERY = (ROOT / "examples/llm/bakery.txt").read_text()
BAKERY_PARTS = json.dumps(extract_json((ROOT / "examples/llm/bakery-task-reply.md").read_text()))


def late(code, **more):
    """A provider's failure, inside an HTTP 200."""
    return Response({"error": {"code": code, "message": "the provider failed", **more}})


def with_choice(**fields):
    response = completion(GOOD)
    response.body["choices"][0] |= fields
    return response


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (completion(GOOD, "error"), "is error"),
        (completion(GOOD, "insufficient_system_resource"), "insufficient_system_resource"),
        (completion(GOOD, "tool_calls"), "tool_calls"),
        (completion(GOOD, "model_length"), "cut off"),
        (with_choice(native_finish_reason="MAX_TOKENS"), "cut off"),
        (with_choice(message=None), "(no message)"),
        (completion(GOOD, None), "missing"),
        (with_choice(error={"code": 502, "message": f"lost {KEY}"}), "broke off: lost"),
        (Response(completion(GOOD).body | late(500).body), "HTTP 500"),
        (completion([{"type": "text", "text": GOOD}, {"type": "image_url"}]), "not text"),
        (completion([{"type": "thinking", "thinking": [{"type": "text", "text": GOOD}]}]), "empty"),
    ],
)
def test_only_a_reply_that_ended_normally_is_used_or_cached(ask, server, broken, cause):
    server.answers(broken, GOOD)
    first, second = ask(TEXT, "--retries", 0), ask(TEXT)
    assert (first["verdict"], second["verdict"], len(server.requests)) == ("unknown", "valid", 2)
    assert cause in first["reason"]


@pytest.mark.parametrize("ending", ["STOP", "eos"])
def test_other_words_for_a_normal_end(ask, server, ending):
    server.answers(completion(GOOD, ending))
    assert ask(TEXT)["verdict"] == "valid"


def test_text_parts_are_joined_and_thoughts_left_out(ask, server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "```smv\nMODULE main @\n```"}]}
    server.answers(completion([thought, {"type": "text", "text": GOOD[:99]}, {"type": "text", "text": GOOD[99:]}]))
    assert ask(TEXT)["verdict"] == "valid"


@pytest.mark.parametrize(("code", "requests"), [(429, 3), ("503", 3), ("server_error", 3), (400, 1)])
def test_a_failure_inside_a_200_is_retried_as_its_status_would_be(ask, server, code, requests):
    server.answers(late(code))
    result = ask(TEXT)
    assert (result["category"], len(server.requests)) == ("service", requests)
    assert "the provider failed" in result["reason"]
    server.answers(late(429), GOOD)
    assert ask(TEXT)["verdict"] == "valid"


@pytest.mark.parametrize("code", [401, 402])
def test_a_refusal_inside_a_200_stops_the_run(ask, server, code):
    server.answers(late(code))
    assert (ask(TEXT)["code"], len(server.requests)) == (2, 1)


@pytest.mark.parametrize(
    "response",
    [
        error(400, "The prompt was filtered", code="content_filter"),
        late(403, metadata={"reasons": ["violence"], "flagged_input": "..."}),
        late(403, metadata={"reasons": ["violence"], "flagged_input": "..."})._replace(status=403),
    ],
)
def test_a_flagged_input_costs_only_its_own_verdict(ask, server, response):
    server.answers(response)
    result = ask(TEXT)
    assert (result["code"], result["category"]) == (3, "refusal")


def test_a_query_in_the_address_follows_the_path(ask, server):
    server.answers(GOOD)
    assert ask(TEXT, "--base-url", f"{server.url}/deployments/d/?api-version=2024-02-01")["verdict"] == "valid"
    assert server.paths == ["/v1/deployments/d/chat/completions?api-version=2024-02-01"]


def format_of(request):
    return request.get("response_format", {}).get("type")


@pytest.mark.parametrize(
    ("taken", "asked"),
    [("json_object", ["json_schema", *["json_object"] * 3]), (None, ["json_schema", "json_object", *[None] * 3])],
)
def test_a_server_without_structured_output_gets_the_schema_in_the_prompt(ask, server, taken, asked):
    refusal = error(400, "This response_format type is unavailable now")
    server.answers(lambda request: BAKERY_PARTS if format_of(request) == taken else refusal)
    for _ in ("paid", "cached"):
        assert ask(BAKERY, "--no-audit", translator="llm-task")["failure"]["step"] == 4
        assert list(map(format_of, server.requests)) == asked
    assert '"title": "plan"' in server.requests[-1]["messages"][0]["content"]


def test_a_server_that_refuses_every_form_is_quoted(ask, server):
    server.answers(error(400, "no such schema"))
    assert "no such schema" in ask(BAKERY, translator="llm-task")["reason"]
    assert len(server.requests) == 3
