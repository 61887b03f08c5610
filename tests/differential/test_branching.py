"""CTL, COMPUTE and the count of states on random models, against the reference checker and NuSMV."""

from functools import partial

import pytest

from bmc.checker import Checker
from bmc.export.subformulas import state_labels
from bmc.options import Options
from kripke.reference.ctl import FairPaths, ctl_states, delay_value
from kripke.values import BOOLEAN
from planproof.testing.smv_expressions import Expressions, Named
from planproof.testing.smv_modules import ctl_spec
from tests.support.models import differential
from tests.support.models.random_models import family_of, graphs, language, tally, tangled_model
from tests.support.nusmv import Refused

ENGINES = ("explicit", "bdd")
CTL = ("ctl",) * 4


@pytest.fixture(autouse=True)
def no_second_opinion(monkeypatch):
    """As in a large model: the engine's answer stands alone, and is found on the cone of influence."""
    monkeypatch.setattr("bmc.evidence.reference._MOST_VARIABLES", 0)
    monkeypatch.setattr("bmc.strategy.labelling._FEW_LATCHES", 0)


def with_delays(choose):
    atoms = Expressions(choose, [Named("p", BOOLEAN), Named("q", BOOLEAN)])
    ends = [ctl_spec(choose, atoms) if choose.one_in(4) else atoms.condition(1) for _ in range(4)]
    delays = [f"COMPUTE {extreme} [{ends[at]}, {ends[at + 1]}]\n" for extreme in ("MIN", "MAX") for at in (0, 2)]
    return tangled_model(choose, ("ctl",)) + "".join(delays)


DELAYS = family_of(with_delays, portable=True)


def delays_against(oracle, text):
    model = differential.read(text)
    specs = [spec for spec in model.specs if spec.kind == "compute"]
    expected = oracle(text, model, specs)
    for engine in ENGINES if expected else ():
        results = list(map(Checker(model, Options(engine)).check, specs))
        assert [result.value for result in results] == expected, engine
        for spec, result in zip(specs, results, strict=True):
            assert result.value == 0 or (result.witness is not None) == isinstance(result.value, int)
            yield f"{spec.delay.extreme} {min(result.value, 2) if result.witness else result.value}"


def assert_every_kind_of_delay(counts):
    assert all(counts[f"{extreme} {value}"] for extreme in ("MIN", "MAX") for value in (0, 1, 2, "infinity"))
    assert counts["MAX undefined"]


def assert_all_decided(counts):
    assert all(counts[f"{engine} ctl {verdict}"] for engine in ENGINES for verdict in ("true", "false"))
    assert not any(outcome.endswith(("unknown", "unsupported")) for outcome in counts)


def test_ctl_against_the_reference():
    counts = tally(partial(differential.engines_against_explicit, engines=ENGINES), language(CTL), graphs(CTL))
    assert_all_decided(counts)
    assert counts["dead end"] and counts["fairness"]


def test_ctl_against_nusmv(nusmv):
    models = language(CTL, 1_000, portable=True), graphs(CTL, portable=True)
    assert_all_decided(tally(partial(differential.engines_against_nusmv, nusmv, engines=ENGINES), *models, share=0.5))


def test_bdds_that_are_reordered_and_collected_at_every_turn(monkeypatch):
    monkeypatch.setattr("bmc.engines.bdd.diagrams._FIRST_SIFTING", 2)
    monkeypatch.setattr("bmc.engines.bdd.diagrams._FIRST_COLLECTION", 10)
    monkeypatch.setattr("bmc.engines.bdd.relation._CLUSTER_NODES", 5)
    kinds = ("ltl", "invar", "ctl")
    counts = tally(partial(differential.engines_against_explicit, engines=["bdd"]), language(kinds), share=0.4)
    assert all(counts[f"bdd {kind} {verdict}"] for kind in kinds for verdict in ("true", "false"))


def test_delays_against_the_reference():
    def oracle(text, model, specs):
        return [delay_value(differential.explore(model), spec.delay) for spec in specs]

    assert_every_kind_of_delay(tally(partial(delays_against, oracle), DELAYS))


def test_delays_against_nusmv(nusmv):
    def oracle(text, model, specs):
        # NuSMV honours COMPASSION for LTL alone.
        return None if model.compassion else nusmv.delays(text)

    assert_every_kind_of_delay(tally(partial(delays_against, oracle), DELAYS))


def test_the_states_of_each_subformula():
    def compare(text):
        model = differential.read(text)
        graph, checker = differential.explore(model), Checker(model)
        paths = FairPaths(graph)
        for spec in model.specs:
            if (labels := state_labels(checker.lowered, spec.formula, lambda node: node)) is not None:
                numbers = [graph.states.index(state) for state in labels.states]
                assert sorted(numbers) == sorted(paths.states)
                assert {numbers[state] for state in labels.initial} == set(graph.initial)
                assert {numbers[state] for state in labels.fair} == paths.fair
                for node, states in labels.satisfying.items():
                    assert {numbers[state] for state in states} == ctl_states(graph, paths, node)
                    yield "some states" if 0 < len(states) < len(numbers) else "all or none"

    assert tally(compare, language(CTL[:2]), graphs(CTL[:2]), share=0.5)["some states"]


def test_the_count_of_states(nusmv):
    def compare(text):
        model = differential.read(text)
        (size,) = {Checker(model, Options(engine)).state_space() for engine in ENGINES}
        assert size.reachable == len(differential.explore(model).states)
        try:
            assert not size.reachable or size == nusmv.state_space(text)
        except Refused:
            return []
        return ["some are unreachable"] * (0 < size.reachable < size.total)

    assert tally(compare, language((), portable=True), share=0.5)["some are unreachable"]
