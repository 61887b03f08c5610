"""The real `openai` client against a loopback server: requests, faults, keys and the cache."""

import json
import os
import shutil
import socket
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import planproof
from tests.support.cli import run_cli, run_process
from tests.support.llm.server import KEY, Response, completion, error
from tests.support.llm.tasks import VALID, english, reply
from translator.llm.faults import ServiceRefused
from translator.llm.options import LlmOptions
from translator.llm.service.cache import Reply, ReplyCache, fingerprint

TEXT, GOOD = english(VALID), reply(VALID)
FAULTS = {
    "refusal": (completion(None, refusal="I cannot help with that"), "refusal", "I cannot help"),
    "filter": (completion(GOOD, "content_filter"), "refusal", "content filter"),
    "cut off but well formed": (completion(GOOD, "length"), "truncated", "cut off"),
    "empty": (completion(" \n"), "empty", "empty"),
    "null": (completion(None), "empty", "empty"),
    "no choices": (Response({"choices": []}), "service", "not a chat completion"),
    "no message": (Response({"choices": [{}]}), "service", "not a chat completion"),
    "content is a list": (completion([GOOD]), "service", "not a chat completion"),
    "a bare list": (Response([1, 2]), "service", "not a chat completion"),
    "broken JSON": (Response(b'{"choices": ['), "service", "broken JSON"),
    "a web page": (Response(b"<html>sign in</html>", 200, "text/html"), "service", "not a chat completion"),
    "500": (error(500), "service", "HTTP 500"),
    "502 page": (Response(b"<html>bad gateway</html>", 502, "text/html"), "service", "HTTP 502"),
    "rate limit": (error(429, code="rate_limit_exceeded"), "service", "HTTP 429"),
    "long prompt": (error(400, "too long", "exceed_context_size_error"), "service", "too long"),
}


@pytest.mark.parametrize("translator", ["llm-smv", "llm-task", "llm-judge"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_unknown_and_its_cause(ask, server, fault, translator):
    response, category, cause = FAULTS[fault]
    server.answers(response)
    result = ask(TEXT, "--retries", 0, translator=translator)
    assert (result["code"], result["verdict"], result["category"]) == (3, "unknown", category)
    assert cause in result["reason"]
    assert len(server.requests) == 1


def test_timeout(ask, server):
    server.answers(lambda _: server.stopping.wait() and GOOD)
    result = ask(TEXT, "--request-timeout", 0.1, "--retries", 0)
    assert (result["verdict"], result["category"]) == ("unknown", "service")
    assert "timed out" in result["reason"]


def test_no_connection(ask):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = ask(TEXT, "--base-url", f"http://127.0.0.1:{silent.getsockname()[1]}/v1", "--retries", 0)
    assert result["category"] == "service"
    assert "no connection" in result["reason"]


def test_only_the_client_retries(ask, server):
    server.answers(error(503), error(503), GOOD)
    assert ask(TEXT)["verdict"] == "valid"
    server.answers(error(503))
    assert ask(TEXT, "--no-cache")["verdict"] == "unknown"
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    "response",
    [
        error(401, f"Incorrect API key provided: {KEY}, or {KEY[:9]}***{KEY[-4:]}"),
        error(403),
        error(402),
        error(429, type="insufficient_quota", code="credit_balance_exhausted"),
        error(429, code="insufficient_quota"),
    ],
)
def test_a_refused_key_or_spent_quota_stops_the_run(server, tmp_path, response):
    server.answers(response)
    task = tmp_path / "task.txt"
    task.write_text(TEXT)
    done = run_cli("verify", task, task, "--translator", "llm-smv", "--base-url", server.url, "--retries", 0, "--json")
    assert done.code == 2
    assert [result["verdict"] for result in done.json] == [None, None]
    assert len(server.requests) == 1
    assert KEY[:9] not in done.out + done.err
    assert "internal" not in done.err


def test_no_exception_carries_the_key(server):
    server.answers(error(401, f"bad key {KEY}"))
    llm = LlmOptions(base_url=server.url, api_key=KEY)
    with pytest.raises(ServiceRefused) as caught:
        planproof.verify(text=TEXT, translator="llm-smv", llm=llm)
    assert caught.value.__context__ is None
    assert KEY not in "".join(traceback.format_exception(caught.value)) + repr(llm)


def test_an_echoed_key_reaches_neither_output_log_nor_cache(server, tmp_path):
    server.answers(f"Your key is {KEY}.\n```smv\nMODULE main VAR {KEY} @\n```")
    flags = ("--translator", "llm-smv", "--base-url", server.url, "--repairs", 0)
    done = run_process("verify", "-", *flags, stdin=TEXT, env={"OPENAI_LOG": "debug"})
    stored = "".join(path.read_text() for path in (tmp_path / "cache").rglob("*.json"))
    assert server.keys == [f"Bearer {KEY}"]
    assert done.code == 3
    assert "[redacted]" in stored
    assert KEY not in done.out + done.err + stored


def test_a_placeholder_key_does_not_garble_the_reply(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stage")
    server.answers(GOOD)
    assert ask(TEXT)["verdict"] == "valid"


def test_a_mangled_key_is_refused_unsent(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    assert ask(TEXT)["code"] == 2
    assert not server.requests


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ((), {"model": "gpt-5", "reasoning_effort": "low"}),
        (("--model", "gpt-4o"), {"model": "gpt-4o", "temperature": 0}),
        (("--model", "gpt-4o-2024-08-06"), {"model": "gpt-4o-2024-08-06", "temperature": 0}),
        (("--model", "gpt-5.1"), {"model": "gpt-5.1"}),
        (("--reasoning-effort", "high"), {"model": "gpt-5", "reasoning_effort": "high"}),
        (("--model", "m", "--max-tokens", 9), {"model": "m", "max_completion_tokens": 9}),
        (("--model", "m", "--max-tokens", 9, "--length-field", "max_tokens"), {"model": "m", "max_tokens": 9}),
    ],
)
def test_only_the_settings_that_apply_are_sent(ask, server, flags, settings):
    server.answers(GOOD)
    ask(TEXT, *flags)
    assert {key: value for key, value in server.requests[0].items() if key != "messages"} == settings


@pytest.mark.parametrize("flags", [("--samples", 0), ("--repairs", -1), ("--request-timeout", "nan")])
def test_bad_settings_are_usage_errors(server, flags):
    done = run_cli("verify", "-", "--translator", "llm-smv", "--base-url", server.url, *flags, stdin=TEXT)
    assert (done.code, server.requests) == (2, [])
    assert "must be" in done.err


def test_a_rerun_is_free(ask, server):
    server.answers(GOOD, error(500))
    first, second = ask(TEXT), ask(TEXT)
    assert first["verdict"] == second["verdict"] == "valid"
    assert len(server.requests) == 1
    assert [result["details"]["usage"]["paid_tokens"] for result in (first, second)] == [120, 0]
    assert second["details"]["answered_by"] == "scripted"


@pytest.mark.parametrize("flags", [("--no-cache",), ("--model", "other"), ("--temperature", 1)])
def test_another_request_is_not_answered_from_the_cache(ask, server, flags):
    server.answers(GOOD)
    ask(TEXT)
    ask(TEXT, *flags)
    assert len(server.requests) == 2


def test_no_cache_writes_nothing(ask, server, tmp_path):
    server.answers(GOOD)
    ask(TEXT, "--no-cache")
    assert not (tmp_path / "cache").exists()


def test_a_fault_is_not_cached(ask, server):
    server.answers(completion(GOOD, "length"), GOOD)
    first = ask(TEXT)
    assert first["details"]["usage"]["paid_tokens"] == 120
    assert (first["verdict"], ask(TEXT)["verdict"]) == ("unknown", "valid")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "",
        lambda text: "[]",
        lambda text: "[" * 100_000,
        lambda text: text.replace("init(source_api) := TRUE", "init(source_api) := FALSE"),
    ],
)
def test_a_corrupt_entry_is_replaced(ask, server, tmp_path, spoil):
    server.answers(GOOD)
    ask(TEXT)
    [entry] = (tmp_path / "cache/replies").iterdir()
    entry.write_text(spoil(entry.read_text()))
    result = ask(TEXT)
    assert result["verdict"] == "valid"
    assert "corrupt" in result["warnings"][-1]["message"]
    ask(TEXT)
    assert len(server.requests) == 2


def test_a_newer_entry_is_left_alone(ask, server, tmp_path):
    server.answers(GOOD)
    ask(TEXT)
    [entry] = (tmp_path / "cache/replies").iterdir()
    entry.write_text('{"version": 2}')
    assert "newer planproof" in ask(TEXT)["warnings"][-1]["message"]
    assert json.loads(entry.read_text()) == {"version": 2}


def test_a_version_1_entry_is_read(tmp_path):
    (tmp_path / "replies").mkdir()
    shutil.copy(Path(__file__).parent / "data/cache-entry-v1.json", tmp_path / f"replies/{fingerprint('asked')}.json")
    assert ReplyCache(tmp_path, pytest.fail).fetch("asked", pytest.fail) == (
        Reply("VERDICT: valid", "m", 7, 3, 1),
        True,
    )


def test_a_cache_that_cannot_be_made_costs_only_a_warning(ask, server, tmp_path):
    server.answers(GOOD)
    (tmp_path / "cache").write_text("a file is in the way")
    result = ask(TEXT)
    assert result["verdict"] == "valid"
    assert "cannot write to the reply cache" in result["warnings"][-1]["message"]


def test_a_read_only_cache_is_still_read(ask, server, tmp_path, monkeypatch):
    server.answers(GOOD)
    ask(TEXT)

    def refuse(*_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(os, "replace", refuse)
    assert ask(TEXT)["details"]["usage"]["cached"] == 1
    assert "Read-only" in ask(TEXT, "--model", "other")["warnings"][-1]["message"]
    assert len(list((tmp_path / "cache/replies").iterdir())) == 1


@pytest.mark.skipif(os.name == "nt", reason="without flock, both runs pay")
def test_two_runs_at_once_pay_once(server, tmp_path):
    server.answers(lambda _: time.sleep(0.3) or "VERDICT: valid")
    flags = ("--translator", "llm-judge", "--base-url", server.url)
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: run_process("verify", "-", *flags, stdin=TEXT), range(2)))
    assert [done.code for done in runs] == [0, 0]
    assert len(server.requests) == 1
    assert (tmp_path / "cache/replies").stat().st_mode & 0o077 == 0
