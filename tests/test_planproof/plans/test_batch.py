"""Many plans at once: here, on processes, on any executor, and on the command line."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr, redirect_stdout

import pytest

import planproof
from planproof.cli.main import main
from tests.support.cli import ROOT
from tests.support.cluster import dask_client

POLICY, TRACE = (ROOT / "examples/payments" / name for name in ("policy.yaml", "trace.json"))
INPUTS = [TRACE, ["list_payees"], ROOT / "no-such-log.json", ["list_payees", "pay(GB29, 1)"], '[{"name" 1}]']
ANSWERS = [["known payee", "budget"], "valid", "InputError", "unknown", "InputError"]


def answers(**how):
    return [
        type(each).__name__ if isinstance(each, Exception) else [f.rule for f in each.failures or ()] or each.verdict
        for each in planproof.verify_many(INPUTS, domain=POLICY, all_failures=True, **how)
    ]


@pytest.mark.parametrize("jobs", [1, 2])
def test_answers_keep_their_order_and_a_bad_input_stops_no_other(jobs):
    assert answers(jobs=jobs) == ANSWERS


def test_any_executor_and_its_progress():
    calls = []
    with ThreadPoolExecutor(3) as pool:
        assert answers(executor=pool, progress=lambda *call: calls.append(call)) == ANSWERS
    assert calls == [(done, 5) for done in range(1, 6)]


def test_a_dask_cluster(tmp_path):
    rules = {"r": {"pay": "allowed(to) and matches(to, '^GB')"}}
    own = planproof.load_domain(
        {"actions": ["pay(to in string)"], "rules": rules}, functions={"allowed": lambda to: to != "GB0"}
    )
    with dask_client(tmp_path) as client:
        assert answers(executor=client.get_executor()) == ANSWERS
        kept, broken = planproof.verify_many([["pay(GB1)"], ["pay(GB0)"]], domain=own, executor=client.get_executor())
    assert kept.valid
    assert 'to is "GB0"' in broken.feedback()


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_shows_a_progress_bar(monkeypatch, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    screen = type("Screen", (io.StringIO,), {"isatty": lambda self: is_terminal})()
    with redirect_stderr(screen), redirect_stdout(io.StringIO()):
        assert main(["verify", "--domain", str(POLICY), str(TRACE), str(TRACE)]) == 1
    assert ("1/2" in screen.getvalue()) == is_terminal
