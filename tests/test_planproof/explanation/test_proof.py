"""The proofs that `explain` shows. What they claim is checked by other engines, from the text that the user reads."""

import re
from itertools import pairwise

import pytest

import planproof
from tests.support.cli import ROOT, run_cli

TIMER = ROOT / "examples" / "tutorial" / "timer.smv"
PETERSON = ROOT / "examples" / "smv" / "peterson.smv"
#: The nine places are stored one-hot, and the range does not start at 0.
RING = f"""MODULE main
VAR at : {{{", ".join("abcdefghi")}}}; n : -2..5; seen : boolean;
ASSIGN init(at) := a; next(at) := case at = a : b; at = b : c; at = c : a; at = d : e; at = e : f; TRUE : i; esac;
  init(n) := -2; next(n) := at = c ? -2 : min(n + 1, 5); init(seen) := FALSE; next(seen) := n = 4;
INVARSPEC !seen & at != i
"""


def as_smv(clause):
    clause = re.sub(r"(\S+) ∉ (\{.*?\})", r"!(\1 in \2)", clause)
    return clause.translate(str.maketrans({"∨": "|", "¬": "!", "≠": "!=", "≤": "<=", "≥": ">=", "∈": "in"}))


def test_induction_shows_the_path_that_refutes_each_step_case():
    rounds = planproof.explain(TIMER, spec="not_7").proofs.induction
    paths = [each.counterexample and [state["t"] for state in each.counterexample.states] for each in rounds]
    assert paths == [[5, 7], [3, 5, 7], [1, 3, 5, 7], None]
    assert [each.step_holds for each in rounds] == [False, False, False, True]


@pytest.mark.parametrize(("model", "spec"), [(PETERSON, 2), (RING, 0)], ids=["peterson", "ring"])
def test_each_frame_is_true_within_its_steps_and_the_invariant_always(model, spec):
    proofs = planproof.explain(model, spec=spec).proofs
    assert [len(frames) for frames in proofs.frames] == list(range(2, len(proofs.frames) + 2))
    assert any(lower == upper == proofs.invariant != () for lower, upper in pairwise(proofs.frames[-1]))
    assert planproof.check(model, invar=map(as_smv, proofs.invariant)).holds
    for level, frame in enumerate(proofs.frames[-1], 1):
        if frame:
            assert planproof.check(model, invar=map(as_smv, frame), engine="bmc", bound=level).verdict == "unknown"


@pytest.mark.parametrize(
    ("rest", "reduction"),
    [
        ("TRANS next(x) = 0 INVARSPEC x = 0", "none"),
        ("TRANS next(x) = 1 - x LTLSPEC G (x = 0 -> X x = 1)", "monitor"),
        ("TRANS next(x) = 1 - x LTLSPEC G F x = 1", "liveness"),
        # The state that breaks the spec is reached, but no path goes on from it.
        ("TRANS x = 0 LTLSPEC G x = 0", "liveness"),
    ],
)
def test_any_true_spec_is_proved_by_both_methods(rest, reduction):
    explanation = planproof.explain(text=f"MODULE main VAR x : 0..1; INIT x = 0 {rest}")
    proofs = explanation.to_json()["proofs"]
    assert (proofs["reduction"], proofs["induction"][-1]["step_holds"]) == (reduction, True)
    assert proofs["invariant"] is not None
    assert ("That proves the spec" in " ".join(str(explanation).split()), "Inv :=" in str(explanation)) == (True, True)


def test_a_method_that_does_not_finish_claims_nothing():
    text = "MODULE main VAR t : 0..63; ASSIGN init(t) := 0; next(t) := t >= 62 ? 0 : t + 2; INVARSPEC t != 61"
    words = " ".join(run_cli("explain", "-", stdin=text).out.split())
    assert "There is no proof by k-induction yet" in words and "That proves the spec" not in words


def test_a_false_spec_has_no_proof_even_if_the_bound_is_too_short_to_refute_it():
    explanation = planproof.explain(TIMER, spec="not_24")
    assert (explanation.result, explanation.proofs) == ("unsat", None)


def test_the_page_shows_both_proofs_of_a_true_spec_and_none_of_a_false_one():
    page = planproof.explain(TIMER, spec="not_7").to_html()
    induction, frames = page.partition("<h3>By k-induction</h3>")[2].split("<h3>By IC3</h3>")
    assert (induction.count('class="timeline"'), "That proves the spec" in induction) == (3, True)
    assert "<h4>Round 1</h4>" in frames and "inductive invariant" in frames
    assert "By IC3" not in planproof.explain(TIMER, spec="not_24").to_html()
