"""No engine contradicts the explicit-state checker or NuSMV's BDD engine, dead ends and fairness included."""

from functools import partial

import pytest

from bmc.strategy.table import STRATEGIES, provers
from tests.support.models import differential
from tests.support.models.random_models import graphs, language, tally

KINDS = ("ltl", "ltl", "invar", "ctl", "ctl")
PROVING = {name: row for name, row in STRATEGIES.items() if not row.refutes_only}
#: The portfolios, which other engines join.
COMPLETE_ENGINES = tuple(name for name, row in PROVING.items() if not row.takes and provers(name, "safety"))
SINGLE_ENGINES = tuple(name for name in PROVING if name not in COMPLETE_ENGINES)
MODELS = language(KINDS), graphs(KINDS)
PORTABLE_MODELS = language(KINDS, portable=True), graphs(KINDS, portable=True)


def assert_each_gave_both_verdicts(counts, engines):
    for engine in engines:
        for kind in set(KINDS):
            assert counts[f"{engine} {kind} true"] and counts[f"{engine} {kind} false"], (engine, kind)


def test_the_reference_against_nusmv(nusmv):
    counts = tally(partial(differential.explicit_against_nusmv, nusmv), *PORTABLE_MODELS, share=0.6)
    assert all(counts[f"{kind} {verdict}"] for kind in KINDS for verdict in ("true", "false"))


@pytest.mark.parametrize(("simplify", "share"), [(True, 1), (False, 0.3)])
def test_the_complete_engines_against_the_reference(simplify, share):
    compare = partial(differential.engines_against_explicit, engines=COMPLETE_ENGINES, simplify=simplify)
    counts = tally(compare, *MODELS, share=share)
    assert_each_gave_both_verdicts(counts, COMPLETE_ENGINES)
    assert not any(outcome.endswith("unknown") for outcome in counts)
    assert share < 1 or (counts["dead end"] and counts["fairness"])


def test_each_engine_alone_against_the_reference(monkeypatch):
    # As in a large model, each proof's own evidence is checked, and must never raise a false alarm.
    monkeypatch.setattr("bmc.evidence.reference._MOST_VARIABLES", 0)
    counts = tally(
        partial(differential.engines_against_explicit, engines=SINGLE_ENGINES, bound=10, timeout=3), *MODELS, share=0.5
    )
    assert_each_gave_both_verdicts(counts, SINGLE_ENGINES)


def test_every_engine_against_nusmv(nusmv):
    engines = (*COMPLETE_ENGINES, *SINGLE_ENGINES)
    models = language(KINDS, 1_000, portable=True), graphs(KINDS, portable=True)
    counts = tally(
        partial(differential.engines_against_nusmv, nusmv, engines=engines, bound=10, timeout=3), *models, share=0.3
    )
    assert_each_gave_both_verdicts(counts, engines)


def test_engines_that_are_cut_off_and_resumed():
    counts = tally(partial(differential.engines_under_interruption, engines=COMPLETE_ENGINES), *MODELS, share=0.4)
    assert_each_gave_both_verdicts(counts, COMPLETE_ENGINES)


def test_warnings_about_the_model():
    counts = tally(differential.warnings_against_explicit, language(()), graphs(("ltl",)), share=2)
    assert counts["dead-end"] and counts["no-fair-path"] and counts["no-initial-state"]
