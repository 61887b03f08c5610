"""DOT export, and rich display in a notebook."""

import pickle
import re
from html.parser import HTMLParser
from itertools import accumulate

import pytest

import planproof
from planproof.reports.dot import model_dot
from planproof.reports.html.formulas import blocks
from planproof.reports.html.graph import drawing, small_graph
from tests.support.cli import ROOT, run_cli

DOOR = ROOT / "examples" / "tutorial" / "door.smv"
AWKWARD = 'a"];\\N <b>&amp;\n'
WIDE = "MODULE main VAR x : unsigned word[40]; INVARSPEC x = x"


class Parsed(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.classes, self.texts = set(), [], []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.classes += dict(attributes).get("class", "").split()

    def handle_data(self, data):
        self.texts.append(data.strip())


def awkward_model():
    return planproof.explicit_model([AWKWARD, "end"], [AWKWARD], [(AWKWARD, "end"), ("end", "end")], {"end": ["done"]})


def test_dot_has_each_state_and_step():
    dot = run_cli("export", DOOR, "--format", "dot").out
    names = dict(re.findall(r'(?m)^  (s\d+) \[label="door = (\w+)"', dot))
    edges = {(names[source], names[target]): rest for source, target, rest in re.findall(r"(s\d+) -> (s\d+)(.*);", dot)}
    assert (len(names), len(edges)) == (5, 7)
    assert edges["closing", "reopening"] == ' [label="blocked = TRUE"]'
    assert re.findall(r"door = (\w+).*peripheries=2", dot) == ["closed"]


def test_users_text_stays_inside_a_dot_label():
    line = next(line for line in model_dot(awkward_model()).splitlines() if line.startswith("  s0 ["))
    assert line == r'  s0 [label="state = a\"];\\N <b>&amp;amp; ", peripheries=2];'


def test_a_large_model_is_not_drawn():
    outcome = run_cli("export", "-", "--format", "dot", stdin=WIDE)
    assert (outcome.code, outcome.out) == (2, "")
    assert "too many states" in outcome.err
    shown = Parsed(planproof.view(planproof.explain(text=WIDE, bound=0).model))
    assert ("svg" in shown.tags, "pre" in shown.tags) == (False, True)


def test_a_model_a_trace_and_statistics_can_be_viewed():
    explanation = planproof.explain(DOOR)
    plain, marked = (Parsed(planproof.view(explanation.model, trace)).classes for trace in (None, explanation.trace))
    assert (plain.count("node"), marked.count("visited")) == (5 * plain.count("room"), 5 * marked.count("room"))
    assert "reopening" in Parsed(planproof.view(explanation.trace)).texts
    assert Parsed(planproof.view(explanation.bounds)).classes.count("chart") == 2
    assert "loop starts" in repr(planproof.view(explanation.trace))


@pytest.mark.parametrize(
    ("guard", "labels"),
    [
        ("a", {"a", "!a"}),
        ("a & n = 2", {"a & n = 2", "!a & n = 0 | !a & n = 1…"}),
        ("n != 1", {"n != 1", "n = 1"}),
        ("TRUE", {""}),
    ],
)
def test_an_edge_is_labelled_with_just_the_inputs_that_take_it(guard, labels):
    text = f"MODULE main IVAR a : boolean; n : 0..2; VAR x : boolean; ASSIGN next(x) := {guard};"
    _, picture = drawing(small_graph(planproof.load_model(text=text).model), None).pictures[0]
    assert {edge.label for edge in picture.edges} == labels


@pytest.mark.parametrize("line", ["∨ (a ∧ (b → c)) ∨ d", "x = case a : 1; b : (case c : 2; esac); esac", ") ((a; esac"])
def test_a_formula_in_blocks_keeps_its_text_and_closes_each_block(line):
    for cut in range(len(line) + 1):
        events = list(blocks(line[:cut]))
        depths = list(accumulate((event == "open") - (event == "close") for event, _ in events))
        assert ("".join(text for event, text in events if event == "text"), min(depths), depths[-1]) == (
            line[:cut],
            0,
            0,
        )


def test_closing_brackets_stay_with_the_last_atom():
    events = list(blocks("(a ∧ (b ∨ c)), so"))
    last = events.index(("text", "c"))
    assert [text for _, text in events[last : last + 4]] == ["c", ")", ")", ","]


def test_steps_with_no_facts_have_no_key_to_facts():
    result = planproof.verify({"version": 1, "actions": ["go"], "rules": {"stay": "never go"}, "plan": ["go"]})
    texts = Parsed(result).texts
    assert ("Steps" in texts, "changed by it" in texts) == (True, False)


def test_results_show_themselves_without_a_script():
    checked = planproof.check(DOOR)
    plan = planproof.verify(ROOT / "examples" / "release" / "invalid.yaml")
    for result in (checked, checked[0], plan, planproof.explain(DOOR)):
        shown = Parsed(result)
        assert result.verdict in shown.texts
        assert ("table" in shown.tags, "script" in shown.tags) == (True, False)


def test_users_text_stays_text_in_a_notebook():
    shown = Parsed(planproof.explain(awkward_model(), invar="!done"))
    assert AWKWARD.strip() in shown.texts


def test_view_refuses_what_it_cannot_draw():
    with pytest.raises(TypeError, match="not int"):
        planproof.view(3)
    with pytest.raises(ValueError, match="failed its replay"):
        planproof.view(awkward_model(), planproof.explain(DOOR).trace)


def test_an_unchecked_verdict_claims_no_proof():
    opinion = planproof.VerifyResult("valid", warnings=(planproof.Notice("not-verified", "only an opinion"),))
    assert opinion.feedback() == "The plan is valid (not verified)."
    texts = Parsed(opinion).texts
    assert "The plan is valid (not verified)" in texts
    assert not any("Every step" in text or "Proved" in text for text in texts)


@pytest.mark.parametrize("name", ["valid", "invalid"])
def test_a_plan_is_shown_with_its_confirmation_and_without_compiling_it_again(name, monkeypatch):
    result = planproof.verify(ROOT / "examples" / "agents" / f"{name}.yaml")
    unpickled = Parsed(pickle.loads(pickle.dumps(result)))
    monkeypatch.setattr("planproof.plans.grid.compile_task", None)
    shown = Parsed(result)
    assert {f"Confirmed by {result.confirmed_by}.", "Steps against facts"} <= set(shown.texts)
    assert unpickled.texts == shown.texts


def test_a_task_is_viewed_as_its_model():
    task = ROOT / "examples" / "release" / "invalid.yaml"
    result = planproof.verify(task)
    assert "stage :" in repr(planproof.view(task))
    assert repr(planproof.view(task)) == repr(planproof.view(result, result.trace))
    unreadable = ROOT / "examples" / "english" / "robot-unreadable.txt"
    with pytest.raises(planproof.InputError, match="no model to show: cannot read line 25"):
        planproof.view(unreadable)
    with pytest.raises(TypeError, match="holds no model"):
        planproof.view(planproof.verify(unreadable))


def test_a_loaded_model_serves_as_a_model():
    loaded = planproof.load_model(DOOR)
    assert planproof.check(loaded, spec=0).verdict == planproof.explain(loaded, spec=0).verdict == "false"
    assert planproof.state_space(loaded) == planproof.state_space(DOOR)
