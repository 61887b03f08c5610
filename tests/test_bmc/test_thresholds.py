"""Small random models, with each threshold lowered so that they take the paths that large ones do."""

from functools import partial
from random import Random

import pytest

from bmc.checker import Checker
from bmc.options import Options
from tests.support.models import differential
from tests.support.models.random_models import graphs, language, tally

KINDS = ("ltl", "invar", "invar")
MODELS = language(KINDS), graphs(KINDS)


@pytest.fixture
def lower(monkeypatch):
    def patch(module, **thresholds):
        for name, value in thresholds.items():
            monkeypatch.setattr(f"bmc.{module}.{name}", value)

    return patch


def assert_right_verdicts(*engines):
    counts = tally(partial(differential.engines_against_explicit, engines=engines), *MODELS, share=0.3)
    assert all(
        counts[f"{engine} {kind} {verdict}"] for engine in engines for kind in KINDS for verdict in ("true", "false")
    )


def test_one_hot_enums_flat_cases_and_trees_of_gates(lower):
    lower("lowering.codes", _LARGEST_BINARY_ENUM=0)
    lower("lowering.expressions", _LONGEST_CHAIN=0)
    lower("circuit.gates", _WIDEST_GATE=2)
    assert_right_verdicts("sat", "explicit")


def test_rows_that_are_split_and_batches_that_are_halved(lower):
    lower("engines.explicit.enumeration", _ROWS_WORTH_GUESSING=0, _LEAVES_WORTH_GUESSING=0, _MOST_ROWS=16)
    lower("engines.explicit.reachability", _STATES_PER_BATCH=3)
    assert_right_verdicts("explicit")


def test_solvers_that_are_replaced_in_mid_search(lower):
    lower("engines.ic3.frames", _QUERIES_PER_SOLVER=2)
    lower("sat.cnf", _CONFLICTS_OF_A_HARD_QUESTION=0)
    assert_right_verdicts("sat", "k-liveness")


def test_closer_looks_at_the_tail_from_the_first_step(lower):
    lower("engines.liveness.kliveness", _FIRST_PATIENCE=1)
    assert_right_verdicts("k-liveness")


def invariants_by_exhaustive_search(text):
    model = differential.read(text)
    graph, checker = differential.explore(model), Checker(model, Options("exhaustive", differential.BOUND))
    for spec in model.specs:
        result, violation = checker.check(spec), graph.invariant_violation(spec.formula.value)
        if violation is None or violation.steps > differential.BOUND:
            assert result.verdict == "unknown" or (result.verdict == "true" and violation is None), spec.text
        else:
            assert (result.verdict, result.bound) == ("false", violation.steps), spec.text
        yield result.verdict


@pytest.mark.parametrize("most_open", [0, 1, 2])
def test_sparse_steps_hand_over_to_frames(lower, most_open):
    lower("unroll.sparse_run", _MOST_OPEN_LATCHES=most_open, _LARGEST_OPEN_SHARE=0)
    counts = tally(invariants_by_exhaustive_search, language(("invar",) * 3), graphs(("invar",) * 3), share=0.3)
    assert counts["true"] and counts["false"]


@pytest.mark.parametrize("seed", range(4))
def test_a_long_case_over_a_long_enumeration_takes_its_first_branch(seed):
    """Runs of guards on one subject, with repeated constants, are what the flat encoding treats specially."""
    random, values = Random(seed), [*"abcdefg", "1", "5", "-2"]
    guards = ["s = {}", "s = {} & p", "q & s = {}", "s = {} & s = a", "s = {} | p & q", "same = {}", "p & !q & s != {}"]
    branches = [
        f"{guard.format(random.choice(values))} : {random.choice([*values, 's', '{a, 5}'])};"
        for guard in random.choices(guards, [6, 6, 6, 1, 1, 1, 1], k=16)
    ]
    text = f"""MODULE main
        VAR s : {{{", ".join(values)}}}; p : boolean; q : boolean; DEFINE same := s;
        ASSIGN next(s) := case {" ".join(branches)} TRUE : g; esac;
    """
    text += "".join(f"LTLSPEC G (s = {one} -> X s != {other})\n" for one in values for other in values)
    assert set(differential.engines_against_explicit(text, ["sat"])) == {"sat ltl true", "sat ltl false"}
