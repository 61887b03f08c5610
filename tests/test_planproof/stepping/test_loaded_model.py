"""`load_model`: the initial states, successors and traces of a model."""

from itertools import islice

import pytest

import planproof
from planproof import InputError, Step, load_model
from tests.support.cli import ROOT
from tests.support.models.differential import explore
from tests.support.models.random_models import graphs, language, tally

JUGS = ROOT / "examples/smv/jugs.smv"
EMPTY = {"small": 0, "big": 0}


def model_of(body):
    return load_model(text=f"MODULE main {body}")


def keys(*valuations):
    return tuple(frozenset(each.items()) for each in valuations)


def against_the_reference(text):
    model = load_model(text=text)
    graph = explore(model.model)
    starts = [keys(state) for state in model.initial_states()]
    assert len(starts) == len(graph.initial)
    assert set(starts) == {keys(graph.states[start]) for start in graph.initial}
    stuck = model.dead_end()
    assert all(graph.steps) if stuck is None else not graph.steps[graph.states.index(stuck.states[-1])]
    for state, steps in islice(zip(graph.states, graph.steps, strict=True), 8):
        found = [keys(*step) for step in model.successors(state)]
        assert len(found) == len(steps)
        assert set(found) == {keys(step.inputs, graph.states[step.target]) for step in steps}
        yield "dead end" if not steps else "choice" if steps[1:] else "one step"


def test_states_and_steps_are_those_of_the_reference_checker():
    counts = tally(against_the_reference, language(("invar",)), graphs(("invar",)))
    assert counts["dead end"] and counts["choice"] and counts["one step"]


def test_states_come_in_order_and_only_when_asked_for():
    model = model_of("VAR x : -1000000..1000000; c : {red, green}; INVAR x != -999999")
    assert [tuple(state.values()) for state in islice(model.initial_states(), 3)] == [
        (-1_000_000, "red"),
        (-1_000_000, "green"),
        (-999_998, "red"),
    ]


def test_where_is_about_the_state_reached_and_trans_about_the_step():
    jugs = load_model(JUGS)
    assert list(jugs.successors(EMPTY, where="total = 5")) == [Step({"move": "fill_big"}, {"small": 0, "big": 5})]
    assert list(jugs.successors(EMPTY, trans="total = 5")) == []
    assert [step.state["small"] for step in jugs.successors(EMPTY, trans="next(small) > small")] == [3]
    assert jugs.walk(20, trans="next(big) != big", where="move != fill_big").steps == 0


def test_a_dead_end_may_be_out_of_reach():
    model = model_of("VAR x : 0..3; INIT x = 0 TRANS x < 3 & next(x) = 0")
    assert (model.dead_end(), model.dead_end(reachable=False).states) == (None, [{"x": 3}])
    with pytest.raises(planproof.PlanproofError, match="time limit"):
        model.dead_end(timeout=1e-9)


def test_a_trace_is_replayed():
    jugs = load_model(JUGS)
    fill = Step({"move": "fill_big"}, {"small": 0, "big": 5})
    assert jugs.trace(EMPTY, [fill]).states == [EMPTY, fill.state]
    with pytest.raises(ValueError, match="breaks the assignment to big"):
        jugs.trace(EMPTY, [fill._replace(state={"small": 0, "big": 4})])
    with pytest.raises(ValueError, match="state 0 breaks"):
        jugs.trace(fill.state)


@pytest.mark.parametrize("state", [{"small": 0}, {"small": 0, "big": 9}, {**EMPTY, "jug": 1}, {**EMPTY, "big": "0"}])
def test_a_state_that_is_not_the_models_is_refused(state):
    with pytest.raises(ValueError, match="not a run of the model"):
        load_model(JUGS).successors(state)


@pytest.mark.parametrize(
    ("condition", "complaint"),
    [
        ("smal = 0", "small"),
        ("small +", "end"),
        ("small", "boolean"),
        ("move = fill_big", "input"),
        ("1 / big = 1", "zero"),
    ],
)
def test_a_faulty_condition_is_refused(condition, complaint):
    with pytest.raises(InputError, match=complaint):
        load_model(JUGS).initial_states(condition)


def test_a_built_model_can_be_stepped_through_and_checked():
    loaded = load_model(load_model(JUGS).model)
    assert loaded.defines({"small": 2, "big": 5}) == {"total": 7}
    assert [(each.name, each.role, each.size) for each in loaded.variables][:2] == [
        ("move", "input", 6),
        ("small", "state", 4),
    ]
    assert planproof.check(loaded.model).verdict == "false"


def test_specs_stand_where_their_instance_is_declared():
    model = model_of(
        "SPEC TRUE VAR a : m; b : boolean; SPEC b MODULE m VAR x : boolean; y : boolean; ASSIGN next(x) := y; SPEC x"
    )
    assert [(spec.text, model.cone(spec.number)) for spec in model.specs] == [
        ("TRUE", []),
        ("x", ["a.x", "a.y"]),
        ("b", ["b"]),
    ]


def test_check_hands_over_each_answer_as_it_comes():
    seen = []
    assert list(planproof.check(ROOT / "examples/smv/counter.smv", answered=seen.append)) == seen != []
