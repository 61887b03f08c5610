"""Lemmas about latches: true of every reachable state, and with no effect on a least bound."""

from bmc.checker import Checker
from bmc.circuit.lemmas import find_lemmas
from bmc.engines.explicit.state_graph import ListedStates
from bmc.sat.solver import Effort
from tests.support.models import differential
from tests.support.models.random_models import graphs, language, tally

KINDS = ("ltl", "invar")


def finished(work):
    try:
        while True:
            next(work)
    except StopIteration as done:
        return done.value


def lemmas_of(text):
    system = Checker(differential.read(text)).lowered.system
    names = system.circuit.names
    return {frozenset("!" * (each < 0) + names[abs(each)] for each in pair) for pair in finished(find_lemmas(system))}


def test_constants_equalities_and_implications_are_found_and_none_that_follows_from_them():
    found = lemmas_of("""MODULE main
        VAR off : boolean; a : boolean; not_a : boolean; ever : boolean; twice : boolean;
        IVAR go : boolean;
        INIT !off & !a & not_a & !ever & !twice
        ASSIGN next(off) := off & go; next(a) := go; next(not_a) := !go;
        next(ever) := ever | go; next(twice) := twice | go & ever;
    """)
    assert found == set(
        map(frozenset, [["!off"], ["a", "not_a"], ["!a", "!not_a"], ["!a", "ever"], ["!twice", "ever"]])
    )


def test_what_only_a_long_run_breaks_is_no_lemma():
    assert not lemmas_of("""MODULE main
        VAR n : 0..1023; wrapped : boolean;
        ASSIGN init(n) := 0; next(n) := (n + 1) mod 1024; init(wrapped) := FALSE; next(wrapped) := wrapped | n = 1023;
    """)


def test_lemmas_hold_in_every_reachable_state(monkeypatch):
    monkeypatch.setattr("bmc.circuit.lemmas._STEPS", 1)  # so that the solver has to drop the wrong ones

    def check(text):
        model = differential.read(text)
        differential.explore(model)
        system = Checker(model).lowered.system
        space = ListedStates(system)
        finished(space.explored())
        for one, other in finished(find_lemmas(system)):
            assert not finished(space.where(system.circuit.both(-one, -other)))
            yield "constant" if one == other else "implication"

    counts = tally(check, language(KINDS), graphs(KINDS), share=0.5)
    assert counts["constant"] and counts["implication"]


def test_least_bounds_stay(monkeypatch):
    monkeypatch.setattr("bmc.circuit.lemmas._STEPS", 2)
    monkeypatch.setattr("bmc.engines.search._CONFLICTS_BEFORE_LEMMAS", 0)
    monkeypatch.setattr("bmc.engines.statistics.MeasuredSolver.effort", lambda _: Effort(conflicts=10**9))
    counts = tally(differential.bmc_against_explicit, language(KINDS), graphs(KINDS), share=0.5)
    assert counts["no counterexample"] and counts["k >= 3"]
