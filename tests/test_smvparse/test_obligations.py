"""Faults are judged over the declared types, and guards excuse them as far as they do in NuSMV."""

import re
from collections import Counter
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kripke.evaluation.operators import meaning
from kripke.expr import Case, Const, Var, apply, variable
from kripke.faults.extents import Extents
from kripke.values import INTEGER, RangeDomain
from tests.support.models.smv import accepted, read, whole

GUARDS = [
    ("INVARSPEC i < 2 & r[i]", True),
    ("INVARSPEC r[i] & a & i < 2", True),
    ("INVARSPEC r[i] -> i = 2", True),
    ("INVARSPEC r[i] & r[i]", False),
    ("INVARSPEC r[i] <-> i < 2", False),
    ("INVARSPEC q[i] * 0 = 0", False),
    ("INVARSPEC q[0] < 2 -> q[q[0]] = 0", True),
    ("INVARSPEC case i = 2 : a; r[i] : b; TRUE : c; esac", True),
    ("INVARSPEC case r[i] : b; i = 2 : a; TRUE : c; esac", False),
    ("INVARSPEC next(i) < 2 & next(r[i])", True),
    ("INVARSPEC i < 2 & next(r[i])", False),
    ("INVARSPEC w < 0ud4_5 -> w << w = w", True),
    ("INVARSPEC w < 0ud4_6 -> w << w = w", False),
    ("INVARSPEC w != 0ud4_0 -> w / w = w", True),
    ("DEFINE d := r[i]; INVARSPEC i < 2 & d", True),
    ("DEFINE d := r[i]; INVARSPEC i < 2 & d INVARSPEC d", False),
    ("ASSIGN next(x) := case x < 3 : {x, x + 1}; TRUE : 0; esac;", True),
    ("ASSIGN next(x) := case x < 3 : {x - 1, x + 1}; TRUE : 0; esac;", False),
    ("ASSIGN next(x) := case a : 0..3; TRUE : 2..4; esac;", False),
    ("ASSIGN next(x) := (x - 1) mod 4;", False),
    ("ASSIGN next(s) := case t = busy : t; TRUE : idle; esac;", True),
    ("ASSIGN next(m) := case s = idle : s; TRUE : x mod 2; esac;", True),
    ("ASSIGN next(m) := 0..2;", False),
    ("ASSIGN next(x) := case s = idle : 0; s = busy : 1; esac;", True),
    ("ASSIGN init(x) := 0; next(x) := case x = 3 : 7; TRUE : 0; esac;", False),
    ("ASSIGN next(x) := x + 1; INVAR x < 3", False),
    ("ASSIGN init(y) := 0; init(x) := y + 1;", False),
    ("ASSIGN init(i) := 0; init(a) := r[i];", True),
    ("ASSIGN i := 0; init(a) := r[i];", False),
    ("ASSIGN i := 0; next(a) := r[i];", False),
    ("VAR z : 1..3; ASSIGN z := 3 / y; INVAR y != 0", True),
    ("INVAR r[i] INVAR i < 2", True),
    ("TRANS i < 2 & r[i]", False),
    ("DEFINE d := i < 2 & r[i]; TRANS d", True),
    ("FAIRNESS r[i]", False),
    ("LTLSPEC G (i < 2 -> r[i] & X a)", True),
    ("LTLSPEC G (i < 2 -> X r[i])", False),
    ("LTLSPEC G case x = 0 : a; esac", False),
    ("DEFINE d := case a : TRUE; b : FALSE; esac; LTLSPEC G (c -> d)", True),
    ("DEFINE d := case a : TRUE; b : FALSE; esac; LTLSPEC G d INVARSPEC d", False),
    ("DEFINE d := case a : 1; b : x; esac; LTLSPEC G d = 1", False),
    ("LTLSPEC r[i] U i = 2", True),
    ("LTLSPEC i = 2 U r[i]", False),
    ("VAR z : 1..4; ASSIGN z := case y != 0 : 4 / y; TRUE : 1; esac; LTLSPEC G z > 0", True),
    ("LTLSPEC G (w != 0ud4_0 -> w / w = 0ud4_1)", True),
    ("IVAR j : 0..3; LTLSPEC G (j != 0 -> 4 / j > 0)", True),
    ("LTLSPEC G (i < 2 -> 4 / (q[i] + 1) > 0)", True),
    ("LTLSPEC G 4 / (2 * y - 3) != 0", True),
    ("SPEC AG (i < 2 -> AX r[i])", False),
    ("SPEC i < 2 -> r[i] & AX a", False),
    ("SPEC AG (i < 2 ? r[i] : a)", True),
    ("VAR p : process own; MODULE own VAR z : 0..1; ASSIGN next(z) := case running : 0; esac;", True),
]


@pytest.mark.parametrize(("text", "is_sound"), GUARDS)
def test_what_a_guard_excuses(text, is_sound):
    assert accepted(text) == is_sound


def test_nusmv_excuses_the_same(nusmv):
    assert [text for text, is_sound in GUARDS if nusmv.accepts(whole(text) + "\n") != is_sound] == []


@pytest.mark.parametrize(
    "condition", ["y != 0 -> 4 / y > 0", "y = 0 ? a : x mod y = 0", "case y != 0 : 4 / y; TRUE : 1; esac > 0"]
)
def test_no_guard_excuses_a_division_in_an_ltlspec(condition):
    assert not accepted(f"LTLSPEC G ({condition})")
    assert not accepted(f"DEFINE d := {condition}; LTLSPEC G d")
    assert accepted(f"DEFINE d := {condition}; INVARSPEC d SPEC AG d LTLSPEC G a")


@pytest.mark.parametrize(
    "text",
    [
        "ASSIGN next(x) := (x + y) mod 4; init(x) := {1, y / 2} union 0..3; y := abs(i - 1) * 3;",
        "ASSIGN next(s) := case a : idle; b : {s, busy}; TRUE : s; esac; next(m) := toint(a);",
        "INVARSPEC r[x / 2] & x / (y + 1) < 4 & (w << x) / 0ud4_3 = w & q[min(i, 1)] = count(a, b)",
    ],
)
def test_what_is_plainly_safe_needs_no_solver(text):
    assert read(text).obligations == ()


RANGES = st.tuples(st.integers(-9, 9), st.integers(0, 7)).map(lambda pair: RangeDomain(pair[0], sum(pair)))


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "mod", "min", "max", "neg", "abs"])
@settings(max_examples=settings().max_examples // 2)
@given(left=RANGES, right=RANGES)
def test_an_extent_holds_every_value(operator, left, right):
    domains = [left] if operator in ("neg", "abs") else [left, right]
    low, high = Extents().of(apply(operator, *(variable("v", domain) for domain in domains)))
    compute = meaning(operator, INTEGER, INTEGER)
    assert all(low <= compute(*values) <= high for values in product(*(domain.values for domain in domains)))


SMALL = "MODULE main VAR a : boolean; y : 0..1; i : 0..2; r : array 0..1 of boolean; z : 0..2;"
LEAVES = {"N": ["y", "i", "0", "2"], "B": ["a", "(i < 2)", "(i = 2)", "(y != 0)", "r[i]", "(i / y > 0)"]}
BRANCHES = {
    "N": ["(N / y)", "(N mod N)", "(N + N)", "(B ? N : N)", "case B : N; B : N; esac"],
    "B": ["(B & B & B)", "(B | B)", "(B -> B)", "(B xor B)", "!B", "(N < N)", "r[N + i]", "(y != 0 & i < 2 -> B)"],
}


def grown(random, shape, depth):
    def fill(hole):
        return grown(random, random.choice(LEAVES[hole[0]] + 2 * BRANCHES[hole[0]] * (depth > 0)), depth - 1)

    return re.sub("[NB]", fill, shape)


def value_or_none(expr, state):
    """The rule, stated directly: None is a fault, which spreads unless a case or a connective passes it by."""
    if isinstance(expr, Const | Var):
        return state[expr] if isinstance(expr, Var) else expr.value
    if isinstance(expr, Case):
        for guard, value in expr.branches:
            if (holds := value_or_none(guard, state)) is not False:
                return holds and value_or_none(value, state)
        return None
    values = [value_or_none(argument, state) for argument in expr.arguments]
    if expr.operator == "&" and False in values:
        return False
    if (expr.operator == "|" and True in values) or (expr.operator == "->" and (values[0] is False or values[1])):
        return True
    if None in values or (expr.operator in ("/", "mod") and values[1] == 0):
        return None
    return meaning(expr.operator, expr.arguments[0].sort, expr.sort)(*values)


def test_random_faults_are_found_exactly():
    random, outcomes = Random(0), Counter()
    for _ in range(3 * settings().max_examples):
        text = f"{SMALL} ASSIGN next(z) := {grown(random, 'B ? N : 0', 3)};"
        model = read(text)
        *variables, target = model.variables
        states = (
            dict(zip(variables, values, strict=True)) for values in product(*(v.domain.values for v in variables))
        )
        is_sound = all(value_or_none(model.next_values[target], state) in (0, 1, 2) for state in states)
        assert accepted(text) == is_sound, text
        outcomes[is_sound, bool(model.obligations)] += 1
    assert min(outcomes[True, True], outcomes[False, True]) > 20
