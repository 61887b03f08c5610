"""Each form of a plan that branches, its errors, and what is said of it."""

import json
import re

import pytest
import yaml

import planproof
from benchmarks.branching import rolling_upgrade, workflow
from kripke.deadline import TimeLimitReached
from planproof.reports.html.flowchart import flowchart
from tests.support.cli import run_cli
from tests.support.formats import EXAMPLES
from tests.test_translator.taskfile.test_examples import VALIDATOR
from translator.wording.describe import describe_task

DOMAIN = """
objects: {host: [h1, h2]}
facts: {up(host): {}, ok: {}, tries: {values: 0..9, default: 0}}
actions:
  start(host): {effects: [up(host)]}
  count: {effects: [tries += 1]}
  ping: {effects: [{one_of: [ok, not ok], fair: true}]}
  gamble: {effects: [{one_of: [ok, not ok]}]}
  reset: {effects: [not ok]}
  use: {requires: [ok]}
"""


def verified(plan, goal="[]"):
    return planproof.verify(text=f"{DOMAIN}goal: {goal}\nplan: {plan}\n")


@pytest.mark.parametrize(
    ("plan", "goal", "kind"),
    [
        ("[{repeat: [ping], until: ok}, use]", "ok", None),
        ("[{repeat: [gamble], until: ok}, use]", "ok", "endless"),
        ("[{repeat: [ping], until: ok, at_most: 3}, use]", "ok", "precondition"),
        ("[{repeat: [ping, reset], until: ok}]", "ok", "endless"),
        ("[{while: tries < 4, do: [count]}]", "tries = 4", None),
        ("[{while: not ok, do: [count], at_most: 2}]", "tries = 2", None),
        ("[{while: not ok, do: [count], at_most: 0}]", "tries = 0", None),
        ("[{choose: [[count], []]}]", "tries = 1", "goal"),
        ("[{for: h in host, do: [start(h)]}]", "up(h1) and up(h2)", None),
        ("[{for: h, in: [h2], do: [start(h)]}]", "up(h2) and not up(h1)", None),
        ("[{for: h in host, do: [start(h), {if: up(h), then: [{stop: loop}]}]}, count]", "not up(h2)", None),
        ("[{if: not ok, then: [{stop: plan}]}, use]", "tries = 0", None),
        ("[{define: once(h), do: [{if: up(h), then: [{stop: subplan}]}, start(h), count]},"
" {call: once(h1)}, {call: once(h1)}]", "tries = 1", None),
        ("[{graph: {ping: {next: [{if: ok, to: use}, {else: ping}]}, use: {}}}]", "ok", None),
        ("[{graph: {ping: {next: [{if: ok, to: end}]}}}]", "ok", "deadlock"),
        ("[{agents: {a: [{wait: up(h1)}, count], b: [start(h1)]}}]", "tries = 1", None),
        ("[{agents: {a: [{while: not up(h1), do: [reset]}], b: [start(h1)]}}]", "up(h1)", None),
        ("[{repeat: [ping], until: ok}, {parallel: [[{if: ok, then: [use]}], [reset]]}]", "[]", "precondition"),
        ("[{repeat: [ping], until: ok}, {parallel: [[{wait: ok, then: use}], [reset]]}]", "[]", "deadlock"),
        ("[{if: not ok, then: [launch]}]", "[]", "malformed"),
    ],
)  # fmt: skip
def test_the_meaning_of_each_form(plan, goal, kind):
    result = verified(plan, goal)
    assert (result.verdict, result.failure and result.failure.kind) == ("invalid" if kind else "valid", kind)
    VALIDATOR.validate(yaml.safe_load(f"{DOMAIN}plan: {plan}"))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("[{if: ok}]", "`then` is missing"),
        ("[{if: okk, then: []}]", "okk"),
        ("[{repeat: [ping], until: ok, at_most: 0}]", "whole number of rounds"),
        ("[{stop: loop}]", "here `stop` takes `plan`"),
        ("[{stop: plan}, use]", "never done"),
        ("[{define: again, do: [{call: again}]}, {call: again}]", "cannot call itself"),
        ("[{graph: {ping: {next: pong}}}]", "there is no node 'pong'"),
    ],
)
def test_a_faulty_form_is_refused_at_its_place(plan, message):
    with pytest.raises(planproof.InputError, match=message) as caught:
        verified(plan)
    assert caught.value.diagnostic.line == DOMAIN.count("\n") + 2


@pytest.mark.parametrize("step", ["note(x)", "note(given=x)", "{action: note, arguments: [x]}"])
@pytest.mark.parametrize(
    ("kind", "value", "other"),
    [
        ("number", "1.5", "2"),
        ("number", "-2", "2"),
        ("number", "-0.25", "0.25"),
        ("time", "09:30", "10:00"),
        ("date", "2026-03-01", "2026-03-02"),
        ("duration", "2 hours", "90 minutes"),
        ("value", "true", "false"),
        ("string", "'1.5'", "'2'"),
        ("string", "'true'", "'a b'"),
        ("string", "'hello'", "'bye'"),
    ],
)
def test_a_variable_stands_for_a_value_of_any_kind(kind, value, other, step):
    def failure(given):
        body = f"\n    do:\n      - {step}\n      - wait: last = x\n"
        domain = f"facts: {{last: {kind}}}\nactions: {{'note(given: {kind})': {{effects: [last = given]}}}}\n"
        plans = (f"  - for: x\n    in: [{given}]{body}", f"  - define: sub(x){body}  - call: sub({given})\n")
        results = [planproof.verify(text=f"{domain}goal: last = {value}\nplan:\n{plan}") for plan in plans]
        return {result.failure.kind if result.failure else result.verdict for result in results}

    assert (failure(value), failure(other)) == ({"valid"}, {"goal"})


@pytest.mark.parametrize(("name", "kind"), [("rolling-upgrade", "rule"), ("two-locks", "deadlock")])
def test_the_examples(name, kind):
    assert planproof.verify(EXAMPLES / name / "valid.yaml").valid
    assert planproof.verify(EXAMPLES / name / "invalid.yaml").failure.kind == kind


def test_the_story_gives_outcomes_reasons_and_rounds():
    failure = verified("[{repeat: [gamble], until: ok, at_most: 2}, {if: ok, then: [count]}, use]").failure
    assert [(event.text, event.because or event.outcome) for event in failure.story] == [
        ("gamble", "ok is false"),
        ("start round 2", "ok is false"),
        ("gamble", "ok is false"),
        ("leave the loop after 2 rounds", "ok is false"),
        ("skip the `if`", "ok is false"),
    ]


@pytest.mark.parametrize(
    ("phrase", "denial"),
    [
        ("the pump is running", "the pump is not running"),
        ("the build has passed its tests", "the build has not passed its tests"),
        ("we can ship", "we cannot ship"),
        ("the editor has unsaved changes", "it is false that the editor has unsaved changes"),
        ("every node is up", "it is false that every node is up"),
        ("the disk is not full", "it is false that the disk is not full"),
        ("the door is shut and locked", "it is false that the door is shut and locked"),
    ],
)
def test_a_phrase_is_denied_in_english(phrase, denial):
    task = {
        "facts": {"p": {"phrase": phrase}},
        "actions": {"try": {"effects": [{"one_of": ["p", "not p"]}]}},
        "goal": "p",
        "plan": ["try", {"if": "p", "then": ["try"]}],
    }
    assert [event.because or event.outcome for event in planproof.verify(task).failure.story] == [denial, denial]


def test_a_reason_may_quantify_and_speak_of_data():
    task = """
    version: 2
    objects: {host: [h1, h2]}
    facts: {up(host): {phrase: "{host} is up"}, load: number = 0.5}
    actions: [go]
    goal: up(h1)
    plan: [{if: all(up(h) for h in host), then: [go]}, {if: up(h2) or load > 1, then: [go]}]
    """
    reasons = [event.because for event in planproof.verify(task).failure.story]
    assert reasons == ["for some host h, h is not up", "h2 is not up and load <= 1"]


def test_the_way_back_round_a_loop_stays_beside_that_loop():
    loop = "[{while: ok, do: [gamble, count]}]"
    chart = flowchart(verified(f"[{{agents: {{a: {loop}, b: {loop}}}}}]").task, None)
    first, second = [box.corner.real for box in chart.boxes if "gamble" in box.tooltip]
    ways_back = [arrow for arrow in chart.arrows if _rises(arrow)]
    assert sorted(first < arrow.middle.real for arrow in ways_back) == [False, True]
    assert first < second


def _rises(arrow):
    numbers = re.findall(r"-?[\d.]+", arrow.curve)
    return float(numbers[-1]) < float(numbers[1])


def test_the_model_outlives_the_time_limit(monkeypatch):
    def too_late(*_):
        raise TimeLimitReached

    monkeypatch.setattr("planproof.plans.branching.verdict.every_run_ends", too_late)
    result = verified("[{repeat: [ping], until: ok}]")
    assert result.verdict == "unknown"
    assert "LTLSPEC" in result.to_smv()


def test_an_endless_run_shows_its_loop():
    result = verified("[count, {repeat: [gamble], until: ok}]")
    data = json.loads(json.dumps(result.to_json()))["failure"]
    assert {event["kind"] for event in data["story"][data["loop_start"] :]} == {"step", "round"}
    assert "for ever:" in result.feedback()
    assert sorted(arrow.role for arrow in flowchart(result.task, result.failure).arrows) == ["", "loop", "loop", "stem"]


@pytest.mark.parametrize("padding", [0, 40])
def test_a_branch_that_no_run_takes_is_warned_of(padding):
    def warnings(plan):
        return [notice.message.partition(": ")[2] for notice in verified(f"[{'reset, ' * padding}{plan}]").warnings]

    assert warnings("{if: ok, then: [{if: ok, then: [use]}], else: [count]}") == ["no run takes `then`"]
    assert warnings("gamble, {if: ok, then: [use], else: [count]}") == []
    assert warnings("{graph: {count: {}, use: {next: [{if: ok, to: count}]}}}") == ["no run takes the node use"]
    assert warnings("{for: h in host, do: [{if: up(h1), then: [count]}, start(h)]}") == []


def test_long_plans_are_proved_with_assertions_and_lemmas():
    for task in (rolling_upgrade(8), workflow(40)):
        result = planproof.verify(task)
        assert result.valid
        assert "assertion at each place" in result.proof
        assert "8 lemmas" in result.proof
    assert planproof.verify(rolling_upgrade(3, forgets_last=True)).failure.action == "resume(web3)"


def test_the_page_marks_the_failing_run_and_keeps_text_as_text(tmp_path):
    task = tmp_path / "task.yaml"
    task.write_text((EXAMPLES / "two-locks/invalid.yaml").read_text(encoding="utf-8").replace("is free", "<b>"))
    run_cli("verify", task, "--html", tmp_path / "page.html")
    figure = (tmp_path / "page.html").read_text(encoding="utf-8").partition("as a flowchart")[2].partition("</svg>")[0]
    assert (figure.count("node step failed"), figure.count("edge stem")) == (2, 4)
    assert "&lt;b&gt;" in figure
    assert "<b>" not in figure


def test_the_english_read_back():
    said = run_cli("translate", EXAMPLES / "rolling-upgrade/valid.yaml", "--to", "english").out
    assert "do this, and again until web1 is idle:" in said
    assert "for at most 3 rounds" in said
    assert "if web3 is broken:" in said


def test_the_read_back_shows_how_far_a_denial_reaches():
    facts = {"sent": {"phrase": "an upload succeeded"}, "late": {"phrase": "the clock ran out"}}
    task = {"facts": facts, "actions": ["rest"], "goal": [], "plan": [{"if": "not sent and late", "then": ["rest"]}]}
    words = describe_task(planproof.verify(task).task)
    assert "if (it is false that an upload succeeded) and the clock ran out:" in words
