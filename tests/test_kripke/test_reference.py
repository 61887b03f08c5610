"""The reference checker on the cases whose answers from NuSMV 2.7.0 are known."""

from itertools import islice

import pytest

from kripke.reference.bounded import counterexamples_by_bound
from kripke.reference.graph import Budget, StateGraph, TooLarge
from tests.support.models.differential import explore, read, true_least_bound, true_verdict

COUNTER = "VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;"


@pytest.mark.parametrize(
    ("body", "least"),
    [
        (f"{COUNTER} LTLSPEC x = 1", 0),
        (f"{COUNTER} LTLSPEC G x < 3", 3),
        (f"{COUNTER} LTLSPEC X X FALSE", 2),
        (f"{COUNTER} LTLSPEC F G x = 0", 4),
        (f"{COUNTER} LTLSPEC X X X X X X X X x = 1", 4),
        (f"{COUNTER} LTLSPEC G !(x = 1 & O (x = 2 & O x = 3))", 4),
        (f"{COUNTER} FAIRNESS TRUE LTLSPEC x = 1", 4),
        (f"{COUNTER} LTLSPEC G F x = 0", None),
        ("IVAR i : boolean; VAR a : boolean; LTLSPEC G !i", 1),
        ("VAR a : boolean; LTLSPEC G !next(a)", 1),
        ("VAR x : 0..3; INIT x = 0 TRANS next(x) = x + 1 LTLSPEC G x < 2", 2),
    ],
)
def test_least_bounds(body, least):
    model = read(f"MODULE main {body}")
    assert true_least_bound(explore(model), model.specs[0])[0] == least


@pytest.mark.parametrize(
    ("body", "p", "invariant_holds"),
    [
        ("VAR a : boolean; ASSIGN next(a) := a; FAIRNESS a", "a", False),
        ("VAR x : 0..3; INIT x = 0 TRANS x = 0 & next(x) < 2", "x = 0", False),
        ("VAR x : 0..3; INIT x = 0 TRANS next(x) = x + 1", "x < 2", False),
        ("VAR a : boolean; FAIRNESS FALSE", "FALSE", False),
        ("VAR a : boolean; INIT FALSE", "FALSE", True),
        ("VAR a : boolean; b : boolean; ASSIGN a := !b; next(b) := next(a);", "FALSE", False),
    ],
)
def test_only_invariants_see_unfair_paths_and_dead_ends(body, p, invariant_holds):
    model = read(f"MODULE main {body} LTLSPEC G ({p}) SPEC AG ({p}) INVARSPEC {p}")
    verdicts = {spec.kind: true_verdict(explore(model), spec) for spec in model.specs}
    assert verdicts == {"ltl": True, "ctl": True, "invar": invariant_holds}


def test_a_bound_is_exact():
    model = read("MODULE main VAR a : boolean; ASSIGN init(a) := FALSE; next(a) := !a; TRANS !a LTLSPEC a")
    found = islice(counterexamples_by_bound(explore(model), model.specs[0].formula), 4)
    assert [trace is not None for trace in found] == [True, True, False, False]


def test_a_large_model_runs_out_of_budget():
    with pytest.raises(TooLarge):
        StateGraph(read("MODULE main VAR w : unsigned word[64];"), Budget(100))
