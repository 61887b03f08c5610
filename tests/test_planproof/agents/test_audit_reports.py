"""What an audit of logs gives its reader: text, JSON, JUnit XML, a page, and the policy in English."""

import json
from html import unescape
from textwrap import dedent
from xml.etree import ElementTree

import pytest

import planproof
from planproof.plans.result import with_grid
from tests.support.cli import ROOT, run_cli

POLICY, TRACE = (ROOT / "examples/payments" / name for name in ("policy.yaml", "trace.json"))
REASONS = ('payee("US13") is false', "spent + amount is 1000.01, and must be at most 1000")
FORMS = r"""
version: 2
allow: [other tools]
fails: starts_with(text, "Error")
actions:
  pay(to in string, amount in number, note? in list): {effects: total += amount, returns: yaml}
  refund: {fails: result.status != "ok"}
  approve:
groups: {moves: [pay, refund]}
facts:
  total: number = 0
  said: string = ""
  limit(to in string): number
  modest(amount): {means: amount <= 50 if total > 10}
initial: limit("a") = 3.5
on_user: said = text
on_result: {approve: limit(p.to) = p.limit for p in result}
rules:
  asked: {pay: "matches(said, '\\byes')"}
  modest: {pay: modest(amount) if to != "me"}
  few: at most 1 moves
  large: never pay where amount > 1000 before approve
  prompt: eventually approve after refund within 3 steps
  rare: at most 2 refund after approve
warnings:
  small: {pay: amount < 5}
plan:
  - {role: user, content: yes}
  - {name: pay, arguments: {to: me, amount: 20}, result: sent}
  - {role: user, content: no}
  - {name: pay, arguments: {to: you, amount: 60.5, note: [aaaaaaaaaaaaaaaaaaaa, bbbbbbbbbbbbbbbbbbbb]}, result: sent}
"""


def audit(*more):
    return run_cli("verify", "--domain", POLICY, TRACE, "--all-failures", *more)


def test_json_lists_each_rule_of_a_step():
    outcome = audit("--json")
    failures = json.loads(outcome.out)["failures"]
    assert (outcome.code, [(each["step"], each["rule"]) for each in failures]) == (
        1,
        [(3, "known payee"), (3, "budget")],
    )


def test_a_failure_shows_the_call_and_the_values_behind_each_rule():
    assert run_cli("verify", "-", "--all-failures", stdin=FORMS.encode()).out.splitlines()[1:5] == [
        '  Step 2, pay(to="you", amount=60.5, note=[...]), breaks these rules:  (line 31)',
        "    asked   <- said is \"no\", and must match '\\byes'",
        "    modest  <- modest(60.5) is false: amount is 60.5, and must be at most 50",
        "    few     <- the number of moves steps so far is 1, and must be less than 1",
    ]


@pytest.mark.parametrize(("flags", "shown"), [(["--all-failures"], 2), ([], 1)])
def test_the_page_shows_the_values_of_every_failure(tmp_path, flags, shown):
    refunds, reasons = ROOT / "examples/refunds", ["last_turn is", "amount is 98.7, and must be at most left"]
    run_cli(
        "verify", "--domain", refunds / "policy.yaml", refunds / "trace.json", "--html", tmp_path / "page.html", *flags
    )
    page = unescape((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert [reason for reason in reasons if reason in page] == reasons[:shown]


def test_junit_has_a_case_for_each_input(tmp_path):
    texts = {
        "valid.json": "[]",
        "unknown.yaml": "[list_payees, 'pay(GB29, 1)']",
        "broken.json": "[{",
        "marked.json": json.dumps([{"name": "pay", "arguments": {"to": "<a>&\x01\uffff", "amount": 1}}]),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    report = tmp_path / "report.xml"
    inputs = [TRACE, *[tmp_path / name for name in texts]]
    assert run_cli("verify", "--domain", POLICY, *inputs, "--all-failures", "--junit", report).code == 2
    suite = ElementTree.parse(report).getroot()[0]
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["5", "2", "2"]
    assert [case.get("name") for case in suite] == list(map(str, inputs))
    assert [case[0].tag for case in suite] == ["failure", "system-out", "error", "error", "failure"]
    assert all(reason in suite[0][0].text for reason in REASONS)
    assert "<a>&" in suite[4][0].text


@pytest.mark.parametrize("result", ["done", "Error: no"])
@pytest.mark.parametrize("rule", [{"pay": "false"}, "never pay"])
def test_the_grid_marks_the_step_that_breaks_a_rule(rule, result):
    policy = {"fails": "starts_with(text, 'Error')", "actions": ["look", "pay"], "rules": {"r": rule}}
    calls = [{"name": "look", "result": "ok"}, {"name": "pay", "result": result}]
    rows = with_grid(planproof.verify(calls, domain=policy)).grid.rows
    assert [(row.number, row.status) for row in rows] == [("", "done"), ("1", "done"), ("2", "failed")]


@pytest.mark.parametrize(
    ("tool", "kinds"), [("list_payee", ["undeclared-tool"]), ("Pay", ["undeclared-tool"]), ("list_payments", [])]
)
def test_an_allowed_tool_that_is_nearly_a_declared_one_gets_a_warning(tool, kinds):
    result = planproof.verify([{"name": tool, "arguments": {}}], domain=POLICY)
    assert (result.verdict, [each.kind for each in result.warnings]) == ("valid", kinds)
    guard = planproof.load_domain(POLICY).guard()
    guard.record({"name": tool, "arguments": {}}, "done")
    assert [each.kind for each in guard.finish().warnings] == kinds


def test_a_rule_with_no_values_to_show_is_only_named():
    task = "version: 1\nactions: [drop]\nrules: {a: never drop, b: never drop}\nplan: [drop]"
    lines = run_cli("verify", "-", "--all-failures", stdin=task).out.splitlines()
    assert lines[1:] == ["  Step 1, drop, breaks these rules:  (line 4)", "    a", "    b"]


def test_a_failure_names_the_item_of_a_loop_and_the_keys_of_a_fact():
    policy = {
        "actions": {"start(jobs in list)": {"effects": "running(job.id) for job in jobs"}},
        "facts": ["running(id in string)"],
        "rules": {"small": {"start": "job.size < 5 for job in jobs"}, "tidy": "at end len(running) = 0"},
    }
    plan = [{"name": "start", "arguments": {"jobs": [{"id": "a", "size": 1}, {"id": "b", "size": 7}]}}]
    small, tidy = planproof.verify(plan, domain=policy, all_failures=True).failures
    assert small.message == 'where job is {id: "b", size: 7}, job.size is 7, and must be less than 5'
    assert 'keys(running) is ["a", "b"]' in tidy.message


def test_a_piped_log_may_start_with_a_comment_and_may_not_be_empty():
    piped = run_cli("verify", "--domain", POLICY, "-", "--json", stdin=f"// exported\n{TRACE.read_text()}")
    assert piped.json[0]["failure"]["rule"] == "known payee"
    empty = run_cli("verify", "--domain", POLICY, "-", stdin="\n")
    assert (empty.code, "the file is empty" in empty.err) == (2, True)


def test_a_number_with_a_phrase_and_a_range_is_read_back():
    task = """
    objects: {tank: [left]}
    facts: {level(tank): {values: number, phrase: "the level of {tank}"}}
    actions: {fill(tank): {effects: level(tank) += 1.5}}
    unknown: level(left) in 0..8
    plan: [fill(left)]
    version: 2
    """
    english = run_cli("translate", "-", "--to", "english", stdin=dedent(task).encode()).out
    assert "the level of <tank> is a number" in english
    assert "afterwards: the level of <tank> += 1.5" in english
    assert "not known: the level of left, anywhere from 0 to 8" in english


def test_every_form_is_read_back_in_english():
    english = run_cli("translate", "-", "--to", "english", stdin=FORMS.encode()).out
    wanted = [
        "total is a number, and starts as 0",
        "limit(to) is a number, and has no value until it is set",
        "modest(amount) means",
        "takes: note, a list, or none",
        "afterwards: total += amount",
        "returns: yaml",
        'has failed if: result.status != "ok"',
        "from its result: (limit(p.to) := p.limit for p in result)",
        "any other tool may be called",
        "moves stands for pay, refund",
        'a call has failed if starts_with(text, "Error")',
        "At each turn of the user, in order:\n  - said := text",
        'limit("a") is 3.5',
        'modest: just before each call of pay, if to != "me" then modest(amount)',
        'it never happens that a step is "pay(to, amount, note)" where (amount > 1000)',
        'once a step is "refund", within 3 steps, at some point a step is "approve"',
        'it happens at most 2 times that a step is "refund"',
        "may break:\n  - small: just before each call of pay, amount < 5",
        '"bbbbbbbbbbbbbbbbbbbb"]) (before it, the user says "no"; it returns "sent")',
    ]
    assert [words for words in wanted if words not in english] == []
