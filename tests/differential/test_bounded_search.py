"""Bounded search finds its first counterexample at the same k as the reference does, and as NuSMV does."""

from functools import partial

from tests.support.models import differential
from tests.support.models.random_models import graphs, language, tally

LTL = ("ltl",) * 3


def test_against_the_bounded_semantics():
    counts = tally(differential.bmc_against_explicit, language((*LTL, "invar")), graphs(LTL))
    assert counts["k < 3"] and counts["k >= 3"] and counts["no counterexample"]


def test_against_nusmv(nusmv):
    families = language(LTL, 1_000, portable=True), graphs(LTL, portable=True)
    counts = tally(partial(differential.bmc_against_nusmv, nusmv), *families)
    assert counts["k < 3"] and counts["k >= 3"] and counts["no counterexample"]
    assert counts["refused by NuSMV"] < counts["models"] / 5


def test_the_default_engine_gives_short_counterexamples_that_go_on():
    counts = tally(differential.auto_counterexamples, language(LTL), graphs(LTL), share=0.4)
    assert counts["prefix"] and counts["k < 3"] and counts["k >= 3"]
