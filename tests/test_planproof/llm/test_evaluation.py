"""`planproof eval` and the batch API. The scripted replies test the arithmetic; they measure no model."""

import json
import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from planproof.cli.main import main
from planproof.evaluation.batch import evaluate
from planproof.evaluation.planbench import Answer, read_planbench
from tests.support.cli import COMMAND, environment, run_cli, run_process
from tests.support.cluster import dask_client
from tests.support.llm.replies import with_meaning
from tests.support.llm.server import KEY, completion, error
from tests.support.llm.tasks import PLANS, english, reply
from translator.llm.faults import ServiceRefused
from translator.llm.options import LlmOptions

PUBLISHED = {
    "valid": "The above plan is valid.\n",
    "valid-with-spare-step": "The above plan is valid.\n",
    "valid-in-one": "The above plan is valid.\n",
    "untested": "The above plan is invalid.The following action at step 2 has an unmet precondition:\n"
    "deploy api prod\nThe unmet precondition is:\ntested api",
    "fails-after-goal": "The above plan is invalid.The following action at step 4 has an unmet precondition:\n"
    "deploy api prod\nThe unmet precondition is:\nidle prod",
    "goal-undone": "The above plan is invalid. This is the unmet goal condition:\ntested api",
    "goal-missed": "The above plan is invalid. This is the unmet goal condition:\nruns prod api",
}


@pytest.fixture
def bench(tmp_path):
    instances = [
        {"instance_id": number, "query": english(PLANS[name]), "ground_truth_plan": answer}
        for number, (name, answer) in enumerate(PUBLISHED.items(), 1)
    ]
    path = tmp_path / "release.json"
    path.write_text(json.dumps({"domain": "release", "instances": instances}))
    return path


@pytest.fixture
def judged(bench, server, tmp_path):
    """The arguments of a run of the judge that only the result file can make cheaper."""
    service = ("--translator", "llm-judge", "--base-url", server.url, "--no-cache", "--retries", 0)
    return ("eval", bench, *service, "--json", "--out", tmp_path / "run")


def test_offline(bench):
    done = run_cli("eval", bench, "--json")
    [result] = done.json
    assert done.code == 0
    assert [result[key] for key in ("tasks", "valid", "invalid", "unknown", "accuracy", "f1")] == [7, 3, 4, 0, 100, 100]
    assert result["explanations"] == {"invalid_plans": 4, "step": 100, "conditions": 100}
    text = run_cli("eval", bench).out
    assert text.startswith("7 tasks: 3 valid, 4 invalid, 0 unknown\n")
    assert text.count("(cited)") == 4


def test_the_figures(judged, server):
    server.answers(
        "VERDICT: valid",
        "VERDICT: invalid",
        completion(""),
        "VERDICT: invalid\nSTEP: 2\nUNMET: Tested api",
        "VERDICT: invalid\nSTEP: 4\nUNMET: built api",
        "VERDICT: invalid\nSTEP: 1",
        "VERDICT: valid",
    )
    [result] = run_cli(*judged).json
    assert {name: list(scores.values()) for name, scores in result["unknowns"].items()} == {
        "excluded": pytest.approx([400 / 6, 50, 50, 50]),
        "as_valid": pytest.approx([500 / 7, 200 / 3, 200 / 3, 200 / 3]),
        "as_invalid": pytest.approx([400 / 7, 50, 100 / 3, 40]),
    }
    assert result["accuracy"] == result["domains"]["release"]["accuracy"] == pytest.approx(400 / 6)
    assert result["explanations"] == pytest.approx({"invalid_plans": 3, "step": 200 / 3, "conditions": 100 / 3})
    assert result["taxonomy"] == {"false-invalid": 1, "empty": 1, "false-valid": 1}
    assert (result["usage"]["prompt_tokens"], result["usage"]["reasoning_tokens"]) == (700, 35)


def test_the_row_names_who_answered_and_not_who_was_asked(bench, server):
    server.answers("VERDICT: valid")
    text = run_cli("eval", bench, "--translator", "llm-judge", "--base-url", server.url).out
    assert "scripted at 127.0.0.1" in text
    assert "gpt-5" not in text
    assert "not verified" in text


def test_a_saved_reply_is_not_shown_as_a_model(bench, server, tmp_path):
    (tmp_path / "reply.md").write_text(reply(PLANS["valid"]))
    flags = ("--translator", "llm-smv", "--base-url", server.url, "--reply", tmp_path / "reply.md", "--limit", 1)
    text = run_cli("eval", bench, *flags).out
    assert "say nothing about any model" in text
    assert "use --no-compare" in text
    assert "gpt-5" not in text


def test_no_answer_gives_no_score(judged, server):
    server.answers(error(500))
    [result] = run_cli(*judged).json
    assert (result["unknown"], result["accuracy"], result["precision"]) == (7, None, None)


def test_limit_takes_from_each_file(bench, tmp_path):
    other = tmp_path / "other.json"
    other.write_text(bench.read_text().replace('"release"', '"other"'))
    [result] = run_cli("eval", bench, other, "--limit", 3, "--jobs", 2, "--json").json
    assert {name: part["tasks"] for name, part in result["domains"].items()} == {"release": 2, "other": 1}


@pytest.mark.parametrize("content", ["{", "[]", '{"instances": [{}]}', '{"instances": [{"query": ""}]}', "[" * 99_999])
def test_a_bad_file_does_not_stop_the_others(bench, tmp_path, content):
    (tmp_path / "bad.json").write_text(content)
    done = run_cli("eval", tmp_path / "bad.json", bench, "--json")
    assert (done.code, done.json[0]["tasks"]) == (2, 7)
    assert done.json[0]["error"]["file"].endswith("bad.json")


def test_kill_and_resume(judged, server, tmp_path):
    fourth_asked = threading.Event()
    server.answers(*["VERDICT: valid"] * 3, lambda _: fourth_asked.set() or (server.stopping.wait() and ""))
    with subprocess.Popen([*COMMAND, *map(str, judged)], env=environment()) as process:
        try:
            assert fourth_asked.wait(100)
            if os.name != "nt":
                assert "another run" in run_cli(*judged).err
        finally:
            process.kill()
    results = tmp_path / "run/results.jsonl"
    with results.open("a") as file:
        file.write('{"key": "cut sho')
    before = results.read_bytes()
    server.requests.clear()
    server.answers("VERDICT: invalid")
    [result] = run_cli(*judged).json
    assert (result["resumed"], result["accuracy"], len(server.requests)) == (3, 100, 4)
    assert results.read_bytes().startswith(before)
    assert run_cli(*judged).json[0]["resumed"] == 7
    assert len(server.requests) == 4
    assert KEY not in results.read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_does_not_wait_for_stalled_requests(judged, server):
    asked = threading.Semaphore(0)
    server.answers(lambda _: asked.release() or (server.stopping.wait() and ""))
    start = "import signal, sys; from planproof.cli.main import main; "
    start += "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    with subprocess.Popen([COMMAND[0], "-c", start, *map(str, judged), "--jobs", "2"], env=environment()) as process:
        try:
            assert all(asked.acquire(timeout=100) for _ in range(2))
            process.send_signal(signal.SIGINT)
            assert process.wait(100) == 130
        finally:
            process.kill()


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_spent_quota_stops_the_run_and_keeps_what_was_paid_for(judged, server, jobs):
    server.answers("VERDICT: valid", "VERDICT: valid", error(429, type="insufficient_quota"))
    done = run_cli(*judged, "--jobs", jobs)
    assert done.code == 2
    assert "quota" in done.json[0]["error"]["message"]
    server.answers("VERDICT: valid")
    assert run_cli(*judged, "--jobs", jobs).json[0]["resumed"] == 2


def test_only_service_faults_are_tried_again(judged, server):
    server.answers(error(500), completion(""), "VERDICT: valid")
    assert run_cli(*judged).json[0]["taxonomy"]["service"] == 1
    [result] = run_cli(*judged).json
    assert (result["resumed"], result["unknown"], len(server.requests)) == (6, 1, 8)


def test_other_settings_are_not_mixed_in(judged, server):
    server.answers("VERDICT: valid")
    run_cli(*judged, "--limit", 1)
    done = run_cli(*judged, "--model", "gpt-4o")
    assert done.code == 2
    assert "model gpt-5, not gpt-4o" in done.err


@pytest.mark.parametrize(
    ("header", "message"),
    [('{"format": "planproof-results", "version": 2}\n', "version 2"), ("my notes", "not a planproof result file")],
)
def test_a_file_that_is_not_ours_is_left_alone(bench, tmp_path, header, message):
    (tmp_path / "results.jsonl").write_text(header)
    done = run_cli("eval", bench, "--out", tmp_path)
    assert (done.code, (tmp_path / "results.jsonl").read_text()) == (2, header)
    assert message in done.err


def test_a_version_1_file_resumes(bench, tmp_path):
    shutil.copy(Path(__file__).parent / "data/results-v1.jsonl", tmp_path / "results.jsonl")
    evaluation = evaluate(read_planbench(bench), out=tmp_path)
    assert (evaluation.resumed, evaluation.scores().accuracy) == (4, 100)


def test_the_progress_bar_is_only_for_a_terminal(bench, monkeypatch, capsys):
    assert run_process("eval", bench, "--limit", 1).err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    main(["eval", str(bench)])
    assert "/7" in capsys.readouterr().err


def test_any_executor(bench):
    calls = []
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        evaluation = evaluate(read_planbench(bench), executor=pool, progress=lambda *call: calls.append(call))
    assert [record.answer for record in evaluation.records] == [case.expected for case in read_planbench(bench)]
    assert calls == [(done, 7) for done in range(8)]


def test_a_dask_cluster(bench, server, tmp_path):
    server.answers(with_meaning(reply(PLANS["valid"])))
    cases, llm = read_planbench(bench), LlmOptions(base_url=server.url, api_key=KEY, repairs=0, compare=False)
    with dask_client(tmp_path) as client:
        offline = evaluate(cases, executor=client.get_executor(), out=tmp_path / "run")
        through_llm = evaluate(cases[:2], translator="llm-smv", llm=llm, executor=client.get_executor())
        server.answers(error(401))
        with pytest.raises(ServiceRefused):
            evaluate(cases, translator="llm-judge", llm=llm, executor=client.get_executor())
    assert [record.answer for record in offline.records] == [case.expected for case in cases]
    assert evaluate(cases, out=tmp_path / "run").resumed == 7
    assert [(record.answer.verdict, record.category) for record in through_llm.records] == [
        ("valid", None),
        ("unknown", "stages"),
    ]


def test_planbenchs_published_answers_are_read_as_labelled(corpus):
    cases = read_planbench(*sorted(corpus.glob("planbench/*/*.json")))
    labels = map(json.loads, (corpus / "planbench/labels.jsonl").read_text().splitlines())
    assert {
        (case.domain, case.instance_id): case.expected._replace(unmet=set(case.expected.unmet)) for case in cases
    } == {
        (label["domain"], label["instance_id"]): Answer(
            "valid" if label["valid"] else "invalid",
            label.get("kind"),
            label.get("step"),
            set(label.get("unmet") or ()),
        )
        for label in labels
    }


def test_planbench_offline(corpus):
    evaluation = evaluate(read_planbench(*sorted(corpus.glob("planbench/*/*.json"))))
    assert [evaluation.count(verdict) for verdict in ("valid", "invalid", "unknown")] == [856, 629, 0]
    assert evaluation.explanations() == {"invalid_plans": 629, "step": 100, "conditions": 100}


def test_labelled_texts(tmp_path):
    rows = [{"id": name, "text": english(PLANS[name]), "valid": True} for name in ("valid", "untested")]
    path = tmp_path / "mine.jsonl"
    path.write_text("\n\n".join(map(json.dumps, [*rows, {"text": "Hello\u2028there", "valid": False, "why": ""}])))
    [result] = run_cli("eval", path, "--json").json
    assert [result[key] for key in ("tasks", "valid", "invalid", "unknown", "accuracy")] == [3, 1, 1, 1, 50]
    assert result["taxonomy"]["false-invalid"] == 1
    table = run_cli("eval", path).out
    assert "mine" in table and "cited" not in table


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "valid": "no"}', "must be true or false"),
        ('{"valid": true}', "has no `text`"),
        ('{"text": "a",', "not JSON"),
        ('{"id": 1, "text": "b", "valid": true}', "the id 1 too"),
    ],
)
def test_a_bad_labelled_text_is_located(tmp_path, line, message):
    path = tmp_path / "mine.json"
    path.write_text('{"text": "a", "valid": true}\n' + line)
    done = run_cli("eval", path)
    assert done.code == 2
    assert "mine.json:2" in done.err and message in done.err
