"""Corners where NuSMV 2.5 is no guide. The answers are 2.7.0's, and are checked against it where it is installed."""

from functools import partial
from random import Random

import pytest

from bmc.checker import Checker
from planproof.testing.choices import Chooser
from planproof.testing.formulas import formula_text, random_formula
from tests.support.models import differential
from tests.support.models.differential import our_least_bound, read
from tests.support.models.random_models import language, tally
from tests.support.models.smv import accepted, whole

ACCEPTED = {
    "INVARSPEC swconst(7, 4) != swconst(-8, 4)": True,
    "INVARSPEC swconst(8, 4) = 0sd4_0": False,
    "INVARSPEC swconst(-9, 4) = 0sd4_0": False,
    "INVARSPEC swconst(123, 1) = swconst(-1, 1)": True,
    "INVARSPEC uwconst(15, 4) = uwconst(-1, 4)": True,
    "INVARSPEC uwconst(16, 4) = w": False,
    "INVARSPEC uwconst(-9, 4) = w": False,
    "INVARSPEC toint(0ud31_1) = toint(0sd32_1)": True,
    "INVARSPEC toint(extend(w, 28)) = 1": False,
    "INVARSPEC toint(0sd33_1) = 1": False,
    "INVARSPEC r[0ud32_1]": True,
    "SPEC AG (i < 2 -> r[i])": True,
    "SPEC AG (y != 0 -> 4 / y > 0)": True,
    "SPEC AG (a -> case a : b; esac)": True,
    "SPEC i < 2 & r[i] & AX a": True,
    "SPEC AX a & i < 2 & r[i]": False,
    "COMPUTE MIN[i < 2 & r[i], a]": True,
}
#: Fairness allows lassos only, and a lasso must repeat the monitor of each atom that is about a step.
FROZEN = "MODULE main FROZENVAR f : 0..1; VAR a : boolean; DEFINE d := next(f) = 1; FAIRNESS TRUE\n"
LEAST_BOUNDS = {
    "next(f) = 1": 1,
    "G (d & a)": 1,
    "(a ? next(f) : 0) in {next(f) + 1, 2}": 1,
    "next(f = 1 | a)": 2,
    "d & G (next(a) | !next(a))": 2,
    "a U next(f = 1 | a)": 2,
    "a V next(f = 1 | a)": 1,
    "a T next(f = 1 | a)": 1,
    "next(f = 1 | a) V a": 1,
}
DEAD_END = "MODULE main FROZENVAR f : boolean; VAR a : boolean; TRANS FALSE INVARSPEC next(f) INVARSPEC next(a)\n"
#: `i` and `!i` can alternate for ever.
COMPASSION = "MODULE main VAR a : boolean; IVAR i : boolean; ASSIGN next(a) := i; COMPASSION (i, !i) LTLSPEC F G !i\n"


@pytest.fixture
def nusmv_2_7(nusmv):
    if nusmv.version < (2, 7):
        pytest.skip("set NUSMV to NuSMV 2.7")
    return nusmv


def verdicts(text):
    model = read(text)
    return [Checker(model).check(spec).verdict for spec in model.specs]


def test_what_is_accepted():
    assert {text: accepted(text) for text in ACCEPTED} == ACCEPTED


@pytest.mark.parametrize(("formula", "k"), LEAST_BOUNDS.items())
def test_next_of_a_frozen_variable_takes_no_step(formula, k):
    model = read(f"{FROZEN}LTLSPEC {formula}")
    assert our_least_bound(model, model.specs[0]) == k


def test_an_invariant_on_frozen_variables_sees_dead_ends():
    assert verdicts(DEAD_END) == ["false", "true"]


def test_compassion_may_read_an_input():
    assert verdicts(COMPASSION) == ["false"]


def test_these_are_the_answers_of_nusmv(nusmv_2_7):
    assert {text: nusmv_2_7.accepts(whole(text) + "\n") for text in ACCEPTED} == ACCEPTED
    assert {text: nusmv_2_7.least_bounds(f"{FROZEN}LTLSPEC {text}\n")[0] for text in LEAST_BOUNDS} == LEAST_BOUNDS
    assert nusmv_2_7.verdicts(DEAD_END, "invar") == [False, True]
    # Here its two engines contradict each other, and we side with the counterexample.
    assert (nusmv_2_7.verdicts(COMPASSION), nusmv_2_7.least_bounds(COMPASSION)) == ([True], [2])


def test_random_models_in_the_whole_language(nusmv_2_7):
    def compare(text):
        return [] if "COMPASSION" in text else differential.explicit_against_nusmv(nusmv_2_7, text)

    kinds = ("ltl", "ltl", "invar", "ctl")
    counts = tally(compare, language(kinds), share=0.6)
    assert all(counts[f"{kind} {verdict}"] for kind in kinds for verdict in ("true", "false"))
    counts = tally(partial(differential.bmc_against_nusmv, nusmv_2_7), language(("ltl",) * 3), share=0.6)
    assert counts["k < 3"] and counts["no counterexample"]


@pytest.mark.parametrize("fairness", ["", "FAIRNESS TRUE"])
def test_least_bounds_of_random_formulas_about_steps(nusmv_2_7, fairness):
    choose = Chooser(partial(Random(0).randint, 0))
    text = f"""MODULE main VAR q : boolean; v : boolean; IVAR i : boolean; DEFINE p := next(v); r := i & q;
        ASSIGN init(v) := FALSE; next(v) := q; next(q) := q xor i; {fairness}\n"""
    text += "".join(f"LTLSPEC {formula_text(random_formula(choose, 'pqr', False, 3))}\n" for _ in range(60))
    model = read(text)
    assert [our_least_bound(model, spec, 4) for spec in model.specs] == nusmv_2_7.least_bounds(text, 4)
