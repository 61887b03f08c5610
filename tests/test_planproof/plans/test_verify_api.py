"""`planproof.verify` and `planproof.load_domain`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import planproof
from benchmarks.uncertain_plans import workshop
from bmc.checker import Checker
from tests.support.cli import ROOT
from tests.support.plans import RELEASE, release
from translator.task import Step

EXAMPLES = ROOT / "examples"
ROBOT = EXAMPLES / "english" / "robot-invalid.txt"
PDDL = {"domain": EXAMPLES / "pddl" / "domain.pddl", "problem": EXAMPLES / "pddl" / "problem.pddl"}
PROBLEM = {"initial": ["source(api)"], "goal": ["tested(api)"]}


def test_a_path_a_text_and_a_task_give_the_same_answer(capsys):
    text = ROBOT.read_text(encoding="utf-8")
    results = [
        planproof.verify(ROBOT),
        planproof.verify(str(ROBOT)),
        planproof.verify(text),
        planproof.verify(text=text),
    ]
    results.append(planproof.verify(results[0].task))
    assert {result.failure[:4] for result in results} == {results[0].failure[:4]}
    assert capsys.readouterr() == ("", "")


def test_text_is_never_taken_for_a_path():
    assert planproof.verify(text=str(ROBOT)).verdict == "unknown"


def test_one_line_that_names_no_file_is_an_error_with_a_hint():
    with pytest.raises(planproof.InputError, match="text="):
        planproof.verify("(fill)", **PDDL)


def test_a_pddl_plan_in_any_form():
    lines = (EXAMPLES / "pddl" / "valid.plan").read_text(encoding="utf-8").splitlines()
    steps = [Step(name, tuple(rest)) for name, *rest in (line.strip("()").split() for line in lines)]
    for plan in (EXAMPLES / "pddl" / "valid.plan", "\n".join(lines).upper(), lines, json.dumps(lines, indent=1), steps):
        assert planproof.verify(plan, **PDDL).cost == 9


def test_a_loaded_domain_does_not_read_its_file_again(tmp_path):
    path = tmp_path / "domain.json"
    path.write_text(json.dumps(RELEASE))
    domain = planproof.load_domain(path)
    path.unlink()
    assert domain.verify(["build api", "test api"], problem=PROBLEM).valid
    assert domain.verify(PROBLEM | {"plan": ["build api"]}).failure.kind == "goal"
    assert domain.with_problem(PROBLEM).verify([]).failure.kind == "goal"
    assert domain.problem is None


def test_threads_share_a_loaded_domain():
    domain = planproof.load_domain(RELEASE, PROBLEM)
    plans = [["build api"] * count + ["test web"] for count in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert [result.failure.step for result in pool.map(domain.verify, plans)] == list(range(1, 25))


def test_a_result_has_no_truth_value():
    with pytest.raises(TypeError, match="three verdicts"):
        bool(planproof.verify(release("test api")))


@pytest.mark.parametrize("grounded", [False, True])
def test_running_out_of_time_is_unknown(grounded, monkeypatch):
    if grounded:
        # The clock stands still until the checker starts.
        clock, lower = [0.0], Checker._lower_by
        monkeypatch.setattr("kripke.deadline.monotonic", lambda: clock[0])
        monkeypatch.setattr(Checker, "_lower_by", lambda *given: clock.insert(0, 0.1) or lower(*given))
    result = planproof.verify(workshop(3, 8, flawed=False), timeout=1e-9)
    assert (result.verdict, result.category) == ("unknown", "undecided")
    assert (result.model is not None) == grounded
    assert "the time limit of 1e-09 s ran out" in result.reason
    assert "could not be verified" in result.feedback()


def test_without_simplification_the_formula_grows_with_each_bound():
    seen = []
    result = planproof.verify(release("build api; test api; edit api"), simplify=False, progress=seen.append)
    assert result.valid and tuple(seen) == result.bounds
    assert {stats.decided_by for stats in seen} == {"solver"}
    assert [stats.clauses for stats in seen] == sorted({stats.clauses for stats in seen})


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({}, TypeError),
        ({"task": ROBOT, "text": "both"}, TypeError),
        ({"task": 3}, TypeError),
        ({"task": b"bytes\n"}, TypeError),
        ({"task": ROBOT, "problem": PROBLEM}, TypeError),
        ({"task": ROBOT, "translator": "llm"}, ValueError),
        ({"task": ROBOT, "llm": planproof.LlmOptions()}, ValueError),
        ({"task": RELEASE, "translator": "llm-task"}, ValueError),
        ({"task": ROBOT, "timeout": 0}, ValueError),
    ],
)
def test_misuse_is_refused(arguments, error):
    with pytest.raises(error):
        planproof.verify(**arguments)


def test_one_line_of_json_is_text():
    task = {"facts": ["done"], "actions": {"finish": {"effects": ["done"]}}, "goal": "done", "plan": ["finish"]}
    assert planproof.verify(json.dumps(task)).verdict == "valid"
    assert planproof.verify(json.dumps(task | {"plan": []})).verdict == "invalid"


def test_pddl_may_start_with_a_lisp_package_on_the_same_line():
    domain = '(in-package "PDDL") (define (domain d) (:predicates (p)) (:action a :effect (p)))\n'
    problem = '(in-package "PDDL") (define (problem q) (:domain d) (:init) (:goal (p)))\n'
    assert planproof.verify(text="(a)", domain=domain, problem=problem).valid


POLICY, LOG = EXAMPLES / "payments" / "policy.yaml", EXAMPLES / "payments" / "trace.json"


def test_a_loaded_domain_serves_as_a_domain():
    loaded = planproof.load_domain(POLICY)
    assert planproof.verify(LOG, domain=loaded).failure.step == 3
    assert planproof.explain(LOG, domain=loaded).verdict == "invalid"
    with pytest.raises(TypeError, match="already read"):
        planproof.load_domain(loaded, functions={"twice": lambda n: 2 * n})


@pytest.mark.parametrize(
    ("given", "domain", "advice"),
    [
        (LOG, None, "with --domain FILE"),
        ({"messages": []}, None, "with --domain FILE"),
        (POLICY, None, "--domain THIS_FILE"),
        (POLICY, LOG, "swapped"),
    ],
)
def test_a_policy_or_a_log_in_the_wrong_place_is_named(given, domain, advice):
    with pytest.raises(planproof.InputError, match=advice):
        planproof.verify(given, domain=domain)


def test_evaluate_reads_a_file_of_labelled_texts(tmp_path):
    path = tmp_path / "texts.jsonl"
    path.write_text(json.dumps({"text": ROBOT.read_text(encoding="utf-8"), "valid": False}), encoding="utf-8")
    assert planproof.evaluate(path).count("invalid") == 1


def test_labelled_texts_saved_as_one_array_are_told_their_form(tmp_path):
    path = tmp_path / "texts.json"
    path.write_text(json.dumps([{"text": "Boil it.", "valid": False}], indent=1), encoding="utf-8")
    with pytest.raises(planproof.InputError, match="write each task on one line"):
        planproof.evaluate(path)
