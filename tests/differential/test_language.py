"""The reader, the printer and the circuit give SMV the meaning that NuSMV and the evaluator give it."""

from functools import partial

from hypothesis import given
from hypothesis import strategies as st

from ltl.formula import Atom, map_atoms
from planproof.testing import holds_on_lasso, lassos
from tests.support.models import differential
from tests.support.models.random_models import arithmetic, language, tally

KINDS = ("ltl", "invar", "ctl")


def test_printing_then_reading_preserves_meaning():
    counts = tally(differential.printing_preserves_meaning, language(KINDS), share=0.6)
    assert counts["ltl true"] and counts["ltl false"]


def test_models_with_a_slip_are_refused_as_nusmv_refuses_them(nusmv):
    models = language(KINDS, portable=True, faults=True)
    counts = tally(partial(differential.acceptance_against_nusmv, nusmv), models)
    assert counts["accepted"] and counts["refused: type"] and counts["refused: value"]
    assert counts["only we refuse"] + counts["only NuSMV 2.5 refuses"] < counts["models"] / 25


def test_random_walks_replay():
    assert tally(differential.walk_replays, language((), 500))["whole"]


def test_wide_arithmetic_in_the_circuit():
    counts = tally(differential.walk_replays, arithmetic())
    assert counts["whole"] == counts["models"]


def test_wide_arithmetic_against_nusmv(nusmv):
    counts = tally(partial(differential.arithmetic_against_nusmv, nusmv), arithmetic(portable=True), share=0.6)
    assert counts["int"] and counts["Word"] and counts["bool"]


@given(lassos(), st.integers(0, 3), st.integers(0, 3), st.integers(0, 3))
def test_bounded_operators_expand_to_their_definitions(lasso, now, low, extra):
    """NuSMV 2.5 lacks most of these, and the reference sees them only once the reader has expanded them."""
    positions, start = lasso
    path = [*positions, *positions[start:] * 10]
    window = range(low, low + extra + 1)
    ahead, behind = [now + away for away in window], [now - away for away in window if away <= now]
    definitions = {
        "F{} p": any("p" in path[at] for at in ahead),
        "G{} p": all("p" in path[at] for at in ahead),
        "O{} p": any("p" in path[at] for at in behind),
        "H{} p": all("p" in path[at] for at in behind),
        "p U{} q": any("q" in path[at] and all("p" in earlier for earlier in path[now:at]) for at in ahead),
    }
    specs = [f"LTLSPEC {'X ' * now}({form.format([window[0], window[-1]])})" for form in definitions]
    model = differential.read("\n".join(["MODULE main VAR p : boolean; q : boolean;", *specs]))
    named = [map_atoms(spec.formula, lambda atom: Atom(atom.name)) for spec in model.specs]
    assert [holds_on_lasso(formula, *lasso) for formula in named] == list(definitions.values())
