"""`planproof verify`."""

import json
import shutil

import pytest

from tests.support.cli import ROOT, run_cli, run_process
from tests.support.llm.server import ScriptedServer, error
from tests.support.plans import release

EXAMPLES = ROOT / "examples"
VALID, INVALID, UNREAD = (EXAMPLES / "english" / f"robot-{kind}.txt" for kind in ("valid", "invalid", "unreadable"))
DOMAIN, PROBLEM, PLAN = (EXAMPLES / "pddl" / name for name in ("domain.pddl", "problem.pddl", "valid.plan"))


@pytest.mark.parametrize(
    ("inputs", "code"),
    [([VALID], 0), ([VALID, UNREAD], 3), ([UNREAD, INVALID], 1), (["missing.txt", INVALID], 2)],
)
def test_exit_codes(inputs, code):
    assert run_cli("verify", *inputs).code == code


def test_json_has_one_object_for_each_input_with_the_same_fields():
    answers = run_cli("verify", INVALID, "missing.txt", UNREAD, "-", "--json", stdin=VALID.read_bytes()).json
    assert [answer["verdict"] for answer in answers] == ["invalid", None, "unknown", "valid"]
    assert len({frozenset(answer) for answer in answers}) == 1
    failure = answers[0]["failure"]
    assert (failure["kind"], failure["step"], failure["unmet"]) == ("precondition", 3, ["robot is in hall"])
    assert (failure["causes"][0]["step"], failure["scenario"]) == (1, None)
    assert answers[1]["error"] and answers[2]["reason"]


def test_json_gives_the_run_that_fails():
    (answer,) = run_cli("verify", EXAMPLES / "migration" / "invalid.yaml", "--json").json
    scenario = answer["failure"]["scenario"]
    assert scenario["start"]["schema"] == "old"
    assert [(outcome["step"], outcome["number"]) for outcome in scenario["outcomes"]] == [(3, 2)]


def test_several_inputs_end_with_a_tally():
    outcome = run_cli("verify", VALID, INVALID, "missing.txt")
    assert outcome.out.splitlines()[-1] == "3 plans: 1 valid, 1 invalid, 1 with no verdict"


def test_a_long_plan_is_shown_as_an_excerpt_with_the_step_to_blame():
    task = json.dumps(release("build api; edit api;" + "lock prod;" * 100 + "test api"))
    lines = [line.split() for line in run_cli("verify", "-", stdin=task).out.split("\n\n")[1].splitlines()]
    assert [words[0] for words in lines] == ["...", "2", "...", "98", "99", "100", "101", "102", ">"]


def test_jobs_keep_the_order():
    arguments = ("verify", "--domain", DOMAIN, "--problem", PROBLEM, PLAN, PLAN.with_name("invalid.plan"), PLAN)
    assert [answer["verdict"] for answer in run_process(*arguments, "--jobs", 2, "--json").json] == [
        "valid",
        "invalid",
        "valid",
    ]


def test_the_bundled_example_is_shown_and_valid():
    outcome = run_cli("verify", "--example", "--stats")
    assert outcome.code == 0
    assert "My plan is as follows" in outcome.out and "simplification" in outcome.out


def test_a_library_domain_is_named():
    outcome = run_cli("verify", EXAMPLES / "english" / "ferry.txt", "--library", EXAMPLES / "english" / "library")
    assert "The library domain 'ferry' supplied" in outcome.out


@pytest.mark.parametrize("task", [VALID, INVALID, EXAMPLES / "agents" / "valid.yaml"])
def test_the_emitted_model_gets_the_same_verdict(task, tmp_path):
    model = tmp_path / "model.smv"
    assert run_cli("verify", task, "--emit-smv", model).code == run_cli("check", model).code


def test_html_has_every_result(tmp_path):
    page = tmp_path / "page.html"
    assert run_cli("verify", VALID, INVALID, UNREAD, "--html", page, "--jobs", 2).code == 1
    assert all(task.name in page.read_text(encoding="utf-8") for task in (VALID, INVALID, UNREAD))


def test_no_model_is_written_for_an_unread_task(tmp_path):
    outcome = run_cli("verify", UNREAD, "--emit-smv", tmp_path / "model.smv")
    assert (outcome.code, list(tmp_path.iterdir())) == (3, [])
    assert "was not written" in outcome.err


@pytest.mark.parametrize("target", ["valid.yaml", "domain.yaml"])
def test_an_output_never_replaces_the_task_or_the_domain_that_it_refers_to(target, tmp_path):
    folder = shutil.copytree(EXAMPLES / "release", tmp_path / "release")
    before = (folder / target).read_bytes()
    assert run_cli("verify", folder / "valid.yaml", "--emit-smv", folder / target).code == 2
    assert (folder / target).read_bytes() == before


def test_a_faulty_domain_is_the_error_of_every_plan():
    outcome = run_cli("verify", "--domain", PROBLEM, "--problem", PROBLEM, PLAN, PLAN, "--json")
    assert outcome.code == 2
    assert [(answer["input"], answer["error"]["file"]) for answer in outcome.json] == [(str(PLAN), str(PROBLEM))] * 2


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "--example"),
        ([DOMAIN], "--domain DOMAIN --problem PROBLEM PLAN"),
        ([EXAMPLES / "smv" / "counter.smv"], "planproof check"),
        (["--problem", PROBLEM, PLAN], "needs --domain"),
        (["--domain", DOMAIN, PLAN], "give the problem too"),
        ([VALID, "--paper"], "--translator"),
        ([VALID, VALID, "--emit-smv", "model.smv"], "one input"),
        (["--domain", "-", "-"], "only once"),
    ],
)
def test_a_mistake_in_usage_says_what_to_do(arguments, advice):
    outcome = run_cli("verify", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert advice in outcome.err


def test_naming_a_model_is_not_enough_to_leave_the_machine():
    outcome = run_cli("verify", VALID, "--model", "some-llm", "--json")
    assert [(answer["verdict"], answer["translator"]) for answer in outcome.json] == [("valid", "offline")]
    assert "ignores the LLM flags" in outcome.err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_refused_key_stops_the_run(flags, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    server = ScriptedServer()
    try:
        server.answers(error(401))
        llm = ("--translator", "llm-judge", "--base-url", server.url, "--no-cache")
        outcome = run_cli("verify", VALID, INVALID, *llm, *flags)
    finally:
        server.stop()
    assert (outcome.code, len(server.requests)) == (2, 1)
    assert [bool(answer["error"]) for answer in outcome.json] == [True, True] * len(flags)
