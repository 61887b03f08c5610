"""`--timeout` is one deadline for the requests, their retries, the wait for the cache, and the audit."""

import os
from itertools import count

import pytest

from kripke.deadline import TimeLimitReached, time_limit
from tests.support.cli import run_cli
from tests.support.llm.server import error
from tests.support.llm.tasks import VALID, english, reply
from translator.llm.service.cache import Reply, ReplyCache

TEXT, GOOD = english(VALID), reply(VALID)


@pytest.mark.parametrize("translator", ["llm-smv", "llm-task", "llm-judge"])
def test_a_silent_server_is_not_waited_for(ask, server, translator):
    server.answers(lambda _: server.stopping.wait() and GOOD)
    result = ask(TEXT, "--timeout", 0.3, translator=translator)
    assert (result["code"], result["category"], result["reason"]) == (3, "undecided", "the time limit of 0.3 s ran out")


def test_nor_is_a_pause_before_a_retry(ask, server):
    server.answers(error(429)._replace(retry_after_ms=100_000), GOOD)
    assert ask(TEXT, "--timeout", 0.3)["category"] == "undecided"


def test_translate_has_the_limit_too(server):
    server.answers(lambda _: server.stopping.wait() and GOOD)
    flags = ("--translator", "llm-smv", "--base-url", server.url, "--timeout", 0.3, "--json")
    done = run_cli("translate", "-", *flags, stdin=TEXT)
    assert (done.code, done.json[0]["category"]) == (3, "undecided")


def test_a_generous_limit_changes_nothing(ask, server):
    server.answers(error(503), GOOD)
    assert ask(TEXT, "--timeout", 1e30)["verdict"] == "valid"
    server.answers(error(401))
    assert ask(TEXT, "--timeout", 600, "--no-cache")["code"] == 2


@pytest.mark.skipif(os.name == "nt", reason="without flock, nobody waits")
def test_the_wait_for_another_run_ends(tmp_path):
    cache = ReplyCache(tmp_path, pytest.fail)

    def meanwhile():
        with pytest.raises(TimeLimitReached), time_limit(0.05):
            cache.fetch("asked", pytest.fail)
        return Reply("first")

    assert cache.fetch("asked", meanwhile) == (Reply("first"), False)


def test_time_that_runs_out_at_any_point_of_the_audit_is_blamed_on_time(with_reply, monkeypatch):
    def verified(expiry):
        readings = count()
        monkeypatch.setattr("kripke.deadline.monotonic", lambda: 2e12 if next(readings) > expiry else 0.0)
        return with_reply(TEXT, GOOD, "--timeout", 1e12), next(readings)

    whole, readings = verified(float("inf"))
    assert whole["verdict"] == "valid"
    # The first readings set the deadline.
    for expiry in range(5, readings // 2, max(1, readings // 30)):
        result, _ = verified(expiry)
        assert (result["verdict"], result["category"]) == ("unknown", "undecided")
        assert "time limit" in result["reason"]
