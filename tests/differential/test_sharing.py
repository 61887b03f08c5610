"""What the specs of a model share, and what is answered from it, against the reference checker on random models."""

import pytest

from bmc.checker import Checker
from bmc.engines.bdd.space import SymbolicStates
from bmc.options import Options
from kripke.reference.ctl import FairPaths
from kripke.text.diagnostics import InternalError
from tests.support.models import differential
from tests.support.models.random_models import graphs, language, tally

KINDS = ("ctl", "ltl", "invar", "ltl", "ltl")


@pytest.fixture(autouse=True)
def as_in_a_large_model(monkeypatch):
    """No second opinion, cones, many clusters, and the shared states before any other engine."""
    monkeypatch.setattr("bmc.evidence.reference._MOST_VARIABLES", 0)
    monkeypatch.setattr("bmc.checker.SMALL_MODEL", 0)
    monkeypatch.setattr("bmc.engines.bdd.relation._CLUSTER_NODES", 3)
    monkeypatch.setattr("bmc.engines.bdd.diagrams._CACHE_ENTRIES", 1024)
    for name, value in {"SMALL_MODEL": 0, "_FEW_LATCHES": 0, "_SHORTCUT_DELAY": -1, "_LEAST_DELAY": -1}.items():
        monkeypatch.setattr(f"bmc.strategy.labelling.{name}", value)


def verdicts_and_warnings(text):
    model = differential.read(text)
    graph, checker = differential.explore(model), Checker(model)
    for spec in model.specs:
        result = checker.check(spec)
        assert result.verdict == str(differential.true_verdict(graph, spec)).lower(), spec.text
        if "fixpoints on the" in (result.proof or ""):
            yield f"shared {spec.kind}"
            assert spec.kind != "invar" or result.confirmed_by == "an invariant"
    warned = {warning.kind for warning in checker.model_warnings()}
    if graph.initial:
        assert ("dead-end" in warned) == (not all(graph.steps))
        assert ("no-fair-path" in warned) == (not FairPaths(graph).fair)
    yield from warned


def test_verdicts_and_warnings():
    counts = tally(verdicts_and_warnings, language(KINDS), graphs(KINDS), share=0.5)
    assert all(counts[seen] for seen in ("shared ltl", "shared invar", "dead-end", "no-fair-path"))


TRAP = """MODULE main
    VAR at : {start, busy, trap, never};
    ASSIGN init(at) := start;
    next(at) := case at = start : {busy, trap}; at = busy : start; TRUE : at; esac;
    FAIRNESS at = busy
    INVARSPEC at != never
"""


@pytest.mark.parametrize(
    ("spec", "is_vacuous"),
    [
        ("LTLSPEC G (at = busy -> F at = start)", False),
        ("LTLSPEC G (at = trap -> F at = start)", True),
        ("SPEC AG (at = trap -> AF at = start)", True),
        ("INVARSPEC at = trap -> at != start", False),
        ("INVARSPEC at = never -> at = start", True),
    ],
)
def test_a_premise_must_hold_on_a_fair_path_unless_the_spec_is_an_invariant(spec, is_vacuous):
    model = differential.read(TRAP + spec)
    checker = Checker(model)
    result = [checker.check(each) for each in model.specs][-1]
    assert "BDD fixpoints" in result.proof
    assert [warning.kind for warning in result.warnings] == ["vacuous"] * is_vacuous


def test_a_search_that_misses_states_is_caught(monkeypatch):
    def no_successors(space, states):
        yield
        return space.nothing

    monkeypatch.setattr(SymbolicStates, "successors", no_successors)
    model = differential.read(TRAP + "INVARSPEC at != trap")
    with pytest.raises(InternalError, match="a step leaves the invariant"):
        Checker(model).check(model.specs[1])


@pytest.mark.parametrize(
    ("spec", "verdict"), [("AG EX TRUE", "true"), ("AG EG TRUE", "true"), ("EF AX FALSE", "false")]
)
def test_asking_for_a_successor_sees_no_dead_end(spec, verdict):
    model = differential.read(f"MODULE main VAR n : 0..2; INIT n = 0 TRANS n = 0 SPEC {spec}")
    assert differential.true_verdict(differential.explore(model), model.specs[0]) == (verdict == "true")
    assert Checker(model, Options("sat")).check(model.specs[0]).verdict == verdict
