"""The strategies reach what they promise, keep to their options, and shrink to small values."""

import re
from random import Random

from hypothesis import find, given, settings

from ltl import formula as ltl
from planproof.testing import formula_text, kripke_structures, lassos, ltl_formulas, smv_models
from planproof.testing.smv_expressions import SmvChooser
from planproof.testing.smv_modules import write_model

CONSTRUCTS = [
    *(
        r"\bprocess\b",
        r"\bISA\b",
        r"\bself\b",
        "IVAR",
        "FROZENVAR",
        "INVAR ",
        "TRANS",
        "COMPASSION",
        "FAIRNESS running",
    ),
    *(r"array \S+ of array", r"r\d\[\(?v\d", r":= .*next\(", r":= \[", "union", " in ", " / ", " mod ", "<<", "::"),
    *(r"\bsigned word", r"resize\(", r"abs\(", r"\{0, red, 2\}", r"F\[1,2\]", r"next\(shared\)"),
]


def smallest(strategy, condition):
    return find(strategy, condition, settings=settings(max_examples=500, database=None), random=Random(0))


def test_models_cover_the_language():
    random = Random(0)
    text = "".join(write_model(SmvChooser(lambda most: random.randint(0, most)), ["ltl"], 64) for _ in range(400))
    assert [construct for construct in CONSTRUCTS if not re.search(construct, text)] == []


@given(ltl_formulas(["a"], past=False), kripke_structures(dead_ends=False, justice=False, compassion=False))
def test_options_are_kept(formula, structure):
    assert set(ltl.atoms(formula)) <= {"a"}
    assert not any(isinstance(node, ltl.PAST_OPERATORS) for node in ltl.subformulas(formula))
    assert all(structure.successors) and not structure.justice and not structure.compassion


def test_formulas_shrink():
    assert formula_text(smallest(ltl_formulas(), lambda formula: " S " in formula_text(formula))) == "p S p"


def test_lassos_shrink():
    assert smallest(lassos(), lambda lasso: lasso.loop_start > 0) == ((frozenset(), frozenset()), 1)


def test_structures_shrink():
    structure = smallest(kripke_structures(), lambda structure: bool(structure.justice))
    assert (structure.successors, structure.labels, structure.justice) == (({0},), (set(),), ({0},))


def test_models_shrink():
    assert len(smallest(smv_models(), lambda text: "IVAR" in text).splitlines()) <= 5
