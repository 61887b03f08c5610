"""CTL, COMPUTE and BDDs as a user meets them: paths, counts and limits."""

import pickle
import re

import pytest

import planproof
from bmc.strategy import ctl, table
from smvparse.write.printer import print_model
from tests.support.cli import ROOT, run_cli
from tests.support.models.differential import read

KETTLE = ROOT / "examples/smv/kettle.smv"
ENGINES = ("auto", "explicit", "bdd")
#: Each bit goes its own way, so there are 2^40 states, and one small diagram.
MANY_STATES = "MODULE main\n" + "".join(
    f"VAR b{at} : boolean; ASSIGN init(b{at}) := FALSE; next(b{at}) := {{b{at}, TRUE}};\n" for at in range(40)
)
#: No variable order gives a product a small diagram.
PRODUCT = """MODULE main
VAR a : unsigned word[24]; b : unsigned word[24]; c : unsigned word[24];
ASSIGN init(c) := 0ud24_0; next(c) := a * b;
SPEC AG EF c = 0ud24_0
"""


def only(model, **keywords):
    (spec,) = planproof.check(model, **keywords)
    return spec


def visited(trace):
    return [state["kettle"] for state in trace.states]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_path_follows_the_formula_as_far_as_one_can(engine):
    stuck = only(KETTLE, ctl="AG EF kettle = idle", engine=engine)
    assert (stuck.verdict, visited(stuck.trace)) == ("false", ["idle", "heating", "boiling", "broken"])
    doomed = only(KETTLE, ctl="EF AG kettle = broken", engine=engine)
    assert (doomed.verdict, visited(doomed.witness)) == ("true", visited(stuck.trace))
    late = only(KETTLE, ctl="AG (kettle = boiling -> AF AX kettle != broken)", engine=engine)
    assert visited(late.trace)[late.trace.loop_start :] == ["broken", "broken"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("delay", "value"),
    [
        ("MIN [kettle = idle, kettle = broken]", 3),
        ("MIN [kettle = broken, kettle = idle]", "infinity"),
        ("MAX [kettle = heating, AG kettle = broken | kettle = idle]", 2),
        ("MAX [kettle = idle, kettle = heating]", "infinity"),
        ("MAX [FALSE, kettle = idle]", "undefined"),
    ],
)
def test_delays(engine, delay, value):
    result = planproof.check(KETTLE, compute=delay, engine=engine)
    assert result.holds
    assert [(spec["verdict"], spec["value"]) for spec in result.to_json()["specs"]] == [("computed", value)]


def test_a_delay_survives_printing():
    assert planproof.check(print_model(read(KETTLE.read_text(encoding="utf-8"))))["soonest"].value == 3


def test_a_delay_is_on_its_card():
    assert "The answer is 3 steps" in only(KETTLE, spec="soonest")._repr_html_()


def test_an_engine_that_cannot_label_says_which_can():
    spec = only(KETTLE, spec="recovers", engine="ic3")
    assert spec.verdict == "unsupported" and "'bdd'" in spec.reason


def test_subformulas_are_plain_data():
    spec = pickle.loads(pickle.dumps(only(KETTLE, spec="recovers", subformulas=True)))
    assert list(spec.subformulas.satisfying.values()) == [(0,), (0, 1, 2), ()]
    assert spec.to_json()["subformulas"]["satisfying"][1] == {"formula": "EF (kettle = idle)", "states": [0, 1, 2]}
    assert only(MANY_STATES, ctl="AG EF b0", subformulas=True).subformulas is None


def test_the_page_marks_the_states_of_each_subformula(tmp_path):
    run_cli("check", KETTLE, "--spec", "recovers", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.findall(r'value="(\d)"[^>]*><code>(.*?)</code><small>(\d)', page) == [
        ("0", "kettle = idle", "1"),
        ("1", "EF (kettle = idle)", "3"),
        ("2", "AG EF (kettle = idle)", "0"),
    ]
    marks = {name: numbers for numbers, name in re.findall(r'(?s)class="holds (.*?)".*?<text[^>]*>(\w+)<', page)}
    assert marks == {"idle": "of-0 of-1", "heating": "of-1", "boiling": "of-1"}


def test_more_states_than_can_be_listed():
    assert planproof.state_space(MANY_STATES) == (2**40, 2**40, 2)
    everything = " & ".join(f"b{at}" for at in range(40))
    assert only(MANY_STATES, ctl=f"AG EF ({everything})").holds


def test_states_are_counted_in_the_models_own_variables():
    model = "MODULE main VAR x : 0..14; y : 0..14; IVAR i : boolean;\nLTLSPEC G (x < 15 | Y Y y = 2)"
    assert planproof.state_space(model) == (225, 225, 1)
    assert "225" in only(model, engine="explicit").proof


def test_the_limit_on_nodes(monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_BDD_NODES", "5000")
    spec = only(PRODUCT, engine="bdd")
    assert spec.verdict == "unknown" and "PLANPROOF_MAX_BDD_NODES" in spec.reason
    with pytest.raises(planproof.PlanproofError, match="states"):
        planproof.state_space(PRODUCT)


def test_the_time_limit():
    spec = only(PRODUCT, engine="bdd", timeout=0.3)
    assert spec.verdict == "unknown" and "time limit" in spec.reason


def test_without_the_library(monkeypatch):
    monkeypatch.setattr(table, "_is_installed", lambda library: False)
    assert [spec.verdict for spec in planproof.check(KETTLE)] == ["false", "true", "true", "computed"]
    with pytest.raises(planproof.InputError, match="needs the package oxidd"):
        planproof.check(KETTLE, engine="bdd")


def test_labelling_gets_its_turn_among_many_short_searches(monkeypatch):
    """Each of the 256 starts is a search of its own, which shows at once that it has no infinite path."""
    searches, start_at = [], ctl.starting_at
    monkeypatch.setattr(ctl, "starting_at", lambda *where: searches.append(where) or start_at(*where))
    model = "MODULE main VAR x : 0..255; u : 0..2; INIT u = 0 TRANS next(u) = u + 1 & next(x) = x SPEC EG x = 7"
    assert planproof.check(text=model).verdict == "true"
    assert len(searches) < 200


def test_a_long_enumeration_is_one_cluster():
    from bmc.engines.bdd import relation

    count, clusters = 150, []
    arms = [f"s = q{at} & e = {e} : q{pow(at + 2, e + 3, 10007) % count};" for at in range(count) for e in range(9)]
    model = f"""MODULE main VAR s : {{{", ".join(f"q{at}" for at in range(count))}}}; e : 0..9;
        ASSIGN init(s) := q0; next(s) := case {" ".join(arms)} TRUE : q0; esac;
        SPEC AG EF s = q8 SPEC AG AF s = q0"""
    with pytest.MonkeyPatch.context() as patch:
        made = relation.Relation
        patch.setattr(relation, "Relation", lambda diagrams, parts: clusters.append(parts) or made(diagrams, parts))
        assert [spec.verdict for spec in planproof.check(text=model, engine="bdd")] == ["true", "false"]
    large = [part for part in clusters[0] if part.diagram.node_count() > 100]
    assert len(large) == 1
