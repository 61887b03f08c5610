import os

import pytest

from tests.support.cli import run_cli
from tests.support.llm.server import KEY, ScriptedServer


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test can reach a real service, a real key or the user's cache."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("PLANPROOF_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def server(isolated, monkeypatch):
    scripted = ScriptedServer()
    monkeypatch.setenv("OPENAI_BASE_URL", scripted.url)
    yield scripted
    scripted.stop()


@pytest.fixture
def ask(server):
    """Verify a text through the scripted server, and return the JSON result with the exit code in it."""

    def run(text, *flags, translator="llm-smv"):
        done = run_cli(
            "verify", "-", "--json", "--translator", translator, "--base-url", server.url, *flags, stdin=text
        )
        assert KEY not in done.out + done.err
        return done.json[0] | {"code": done.code}

    return run


@pytest.fixture
def with_reply(ask, server, tmp_path):
    """As `ask`, with a saved reply."""

    def run(text, reply, *flags, translator="llm-smv"):
        (tmp_path / "reply.md").write_text(reply, encoding="utf-8")
        result = ask(text, "--reply", tmp_path / "reply.md", *flags, translator=translator)
        assert not server.requests
        return result

    return run
