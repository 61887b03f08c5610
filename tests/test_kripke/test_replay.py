from dataclasses import replace

import pytest

from kripke.evaluation import cells
from kripke.expr import FALSE, TRUE, all_of, apply, case, choice, const, define, negate, next_value, variable
from kripke.model import Model, Spec
from kripke.replay import observe, replay, replay_counterexample
from kripke.text.diagnostics import InternalError
from kripke.trace import Trace
from kripke.values import BooleanDomain, EnumDomain, RangeDomain
from ltl.formula import Always, Atom, Eventually

x = variable("x", RangeDomain(0, 3))
go = variable("go", BooleanDomain(), "input")
mode = variable("mode", BooleanDomain(), "frozen")


def equals(left, value):
    return apply("=", left, const(value))


COUNTER = Model(
    (x, go, mode),
    init_values={x: choice([const(0), const(1)])},
    next_values={x: case([(go, apply("mod", apply("+", x, const(1)), const(4))), (TRUE, x)])},
)


def run(counts, loop_start=None):
    inputs = [{"go": after != counts[at]} for at, after in enumerate(counts[1:])]
    return Trace.from_states([{"x": count, "mode": True} for count in counts], inputs, loop_start)


def test_conditions_are_observed_along_a_run():
    is_one = equals(x, 1)
    rows = observe(COUNTER, run([0, 1, 1, 2]), [is_one, go])
    assert (rows[is_one], rows[go] & 0b111) == (0b0110, 0b101)


@pytest.mark.parametrize(
    ("sections", "trace", "complaint"),
    [
        ({}, run([2]), "state 0 breaks the assignment to x"),
        ({}, run([0, 1, 3]), "the step from state 1 breaks the assignment to x"),
        ({"init": (equals(x, 1),)}, run([0]), "INIT"),
        ({"invar": (negate(equals(x, 2)),)}, run([0, 1, 2]), "state 2 breaks INVAR"),
        ({"trans": (negate(equals(next_value(x), 2)),)}, run([0, 1, 2]), "TRANS"),
        ({"values": {mode: equals(x, 0)}}, run([0, 1]), "state 1 breaks the assignment to mode"),
        ({}, run([0, 1, 2], 1), "not the same as state 1"),
        ({}, run([0, 1], 1), "cannot loop back"),
        ({"justice": (go,)}, run([0, 1, 1], 1), "FAIRNESS"),
        ({"compassion": ((equals(x, 1), equals(x, 0)),)}, run([0, 1, 1], 1), "COMPASSION"),
        ({}, run([4]), "4 is not a value of x"),
        ({}, run([True]), "True is not a value of x"),
        ({}, Trace({"x": 0}), "state variables"),
        ({}, replace(run([0, 0]), inputs=({},)), "input variables"),
        ({}, replace(run([0, 0]), changes=({"mode": False},)), "it changes mode"),
    ],
)
def test_each_kind_of_bad_trace_is_caught(sections, trace, complaint):
    with pytest.raises(InternalError, match=complaint):
        replay(replace(COUNTER, **sections), trace)


@pytest.mark.parametrize(
    ("spec", "violating", "harmless"),
    [
        (Spec("ltl", Eventually(Atom(equals(x, 2)))), run([0, 1, 1], 1), run([0, 1, 1])),
        (Spec("ltl", Always(Atom(negate(equals(x, 2))))), run([1, 2]), run([1, 1], 0)),
        (Spec("invar", Atom(negate(equals(x, 2)))), run([1, 2]), run([0, 1])),
        (Spec("invar", Atom(go)), run([0, 1, 1]), run([0])),
        (Spec("ltl", Always(Atom(negate(equals(next_value(x), 1))))), run([0, 1]), run([1])),
    ],
)
def test_a_counterexample_must_violate_its_spec(spec, violating, harmless):
    replay_counterexample(COUNTER, spec, violating)
    with pytest.raises(InternalError, match="does not violate"):
        replay_counterexample(COUNTER, spec, harmless)


def long_plan(length):
    """Each step sets a fact of its own and flips a shared one. Every fact reads one define that all steps affect."""
    stage = variable("stage", EnumDomain(tuple(f"s{at}" for at in range(length + 1))))
    lamp = variable("lamp", BooleanDomain())
    facts = [variable(f"done_{at}", BooleanDomain()) for at in range(length)]
    can = [all_of([negate(lamp) if at % 2 == 0 else lamp, negate(fact)]) for at, fact in enumerate(facts)]
    do = [define(f"do_{at}", all_of([can[at], equals(stage, f"s{at}")])) for at in range(length)]
    stuck = define(
        "stuck", case([*((equals(stage, f"s{at}"), negate(can[at])) for at in range(length)), (TRUE, FALSE)])
    )
    updates = {fact: case([(stuck, fact), (do[at], TRUE), (TRUE, fact)]) for at, fact in enumerate(facts)}
    updates[stage] = case([*((do[at], const(f"s{at + 1}")) for at in range(length)), (TRUE, stage)])
    updates[lamp] = case([*((do[at], const(at % 2 == 0)) for at in range(length)), (TRUE, lamp)])
    initial = {"stage": "s0", "lamp": False, **{fact.name: False for fact in facts}}
    changes = tuple({"stage": f"s{at + 1}", "lamp": at % 2 == 0, f"done_{at}": True} for at in range(length))
    spec = Spec("ltl", Always(Atom(negate(all_of(facts)))))
    return Model((stage, lamp, *facts), next_values=updates), spec, Trace(initial, changes, ({},) * length)


def test_the_work_follows_the_changes(monkeypatch):
    reads = []
    read = cells.Cell.read
    monkeypatch.setattr(cells.Cell, "read", lambda cell, reader: reads.append(None) or read(cell, reader))
    replay_counterexample(*long_plan(250))
    short = len(reads)
    replay_counterexample(*long_plan(1_000))
    assert len(reads) - short < 6 * short


def test_deep_expressions_need_no_deep_stack():
    total = x
    for _ in range(30_000):
        total = apply("+", total, x)
    condition = equals(total, 30_001)
    assert observe(COUNTER, run([0, 1, 2]), [condition]) == {condition: 0b010}
