"""What confirms each kind of verdict, and the witnesses of existential CTL specs."""

import json

import pytest

import planproof
from bmc.checker import Checker
from bmc.evidence import reference
from bmc.options import Options
from kripke.text.source import read_source
from smvparse.reader import read_model
from tests.support.models.smv import read

CLOCK = "MODULE main VAR x : 0..3; DEFINE top := x = 3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;\n"
RUNNER = "MODULE main VAR x : 0..7; ASSIGN init(x) := {0, 1}; next(x) := x < 6 ? x + 1 : 6;\n"
NOISE = "VAR noise : word[32];\n"


def checked(text, **options):
    return planproof.check(text=text, **options)[0]


@pytest.mark.parametrize(
    ("text", "engine", "in_a_large_model"),
    [
        (CLOCK + "INVARSPEC TRUE", "auto", "simulation of the only run of its cone"),
        (CLOCK + "LTLSPEC G F top", "auto", "simulation of the only run of its cone"),
        (CLOCK + "FAIRNESS x > 3 LTLSPEC G top", "exhaustive", "simulation of the only run of its cone"),
        (CLOCK + "COMPASSION (top, x > 3) LTLSPEC G top", "exhaustive", "simulation of the only run of its cone"),
        (RUNNER + "LTLSPEC F G x = 6", "exhaustive", "the textbook search"),
        (RUNNER + "INVARSPEC x < 7", "induction", "an invariant"),
        (RUNNER + "LTLSPEC F G x = 6", "k-liveness", "an invariant"),
        (RUNNER + "INVARSPEC x < 7", "explicit", "an invariant"),
        (RUNNER + "LTLSPEC F G x = 6", "explicit", "an invariant and a ranking"),
        (RUNNER + "CTLSPEC AF x = 6", "ic3", "an invariant"),
        (RUNNER + "CTLSPEC EF x = 6", "auto", "replay of a witness"),
        (RUNNER + "CTLSPEC EF x = 7", "auto", None),
    ],
)
def test_the_reference_checker_confirms_a_small_model_and_evidence_a_large_one(text, engine, in_a_large_model):
    assert checked(text, engine=engine).confirmed_by == "the reference checker"
    assert checked(text + "\n" + NOISE, engine=engine).confirmed_by == in_a_large_model


def test_a_proof_too_large_to_confirm_stands_and_says_so():
    text = "MODULE main VAR w : word[14]; ASSIGN next(w) := w; LTLSPEC w = 0ud14_0 -> X w = 0ud14_0"
    spec = checked(text, engine="explicit")
    assert (spec.verdict, spec.confirmed_by, spec.to_json()["confirmed_by"]) == ("true", None, None)
    assert "not confirmed independently" in str(spec)


def test_the_states_are_listed_once_and_not_at_all_if_the_caller_declines(monkeypatch):
    listed, real = [], reference.StateGraph
    monkeypatch.setattr(reference, "StateGraph", lambda *given: listed.append(given) or real(*given))
    model = read(CLOCK + "INVARSPEC x < 4 LTLSPEC G F top CTLSPEC EF top")
    assert Checker(model, Options(confirm=False)).check(model.specs[1]).confirmed_by is None
    assert not listed
    assert {spec.confirmed_by for spec in planproof.check(model, certificates=True)} == {"the reference checker"}
    assert len(listed) == 1


def test_a_witness_is_shown_in_every_report():
    spec = checked(CLOCK + "CTLSPEC EF top")
    assert (spec.verdict, spec.trace) == ("true", None)
    assert spec.to_json()["witness"] == {"states": [{"x": x} for x in range(4)], "loop_start": None}
    assert [state["top"] for state in spec.defines] == [False, False, False, True]
    assert "witness of 3 steps\n    state  x  top" in str(spec)
    page = spec._repr_html_()
    assert "witness of 3 steps." in page and "Confirmed by the reference checker." in page
    assert "<h3>Trace</h3>" in page


@pytest.mark.parametrize(("width", "steps"), [(4, 16), (32, None)])
def test_a_witness_loops_on_the_whole_model_or_is_left_out(width, steps):
    timer = f"VAR w : word[{width}]; ASSIGN init(w) := 0ud{width}_0; next(w) := w + 0ud{width}_1;"
    spec = checked(CLOCK + timer + "CTLSPEC EG x < 4")
    assert (spec.verdict, spec.witness and spec.witness.steps) == ("true", steps)
    assert (spec.confirmed_by is None) == (steps is None)


def test_nine_in_ten_true_specs_of_the_corpus_are_confirmed(corpus):
    confirmed = []
    for case in map(json.loads, (corpus / "smv" / "expected.jsonl").read_text().splitlines()):
        true = [known for known in case["specs"] or () if known["kind"] in ("ltl", "invar") and known["verdict"]]
        if case["status"] == "ok" and true:
            model = read_model(read_source(corpus / "smv" / case["file"]))
            checker, specs = Checker(model), {(spec.kind, spec.instance, spec.ordinal): spec for spec in model.specs}
            for known in true:
                confirmed.append(checker.check(specs[known["kind"], known["instance"], known["ordinal"]]).confirmed_by)
    assert len(confirmed) > 100
    assert confirmed.count(None) <= len(confirmed) / 10
