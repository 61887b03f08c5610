"""The evaluator's operators on known answers, and its caches against evaluation from scratch."""

from random import Random

import pytest

from kripke.evaluation.evaluator import Evaluator
from kripke.evaluation.operators import ValueSet, is_in
from kripke.expr import TRUE, apply, case, choice, const, variable
from kripke.values import BooleanDomain, RangeDomain, Word


@pytest.mark.parametrize(
    ("operator", "operands", "expected"),
    [
        ("/", (-7, 2), -3),
        ("mod", (-7, 2), -1),
        ("mod", (7, -2), 1),
        ("+", (2**31 - 1, 1), -(2**31)),
        ("+", (Word(15, 4), Word(1, 4)), Word(0, 4)),
        ("toint", (Word(-1, 4, True),), -1),
        ("signed", (Word(15, 4),), Word(-1, 4, True)),
        ("extend", (Word(-2, 2, True), 2), Word(-2, 4, True)),
        ("resize", (Word(6, 4, True), 2), Word(0, 2, True)),
        ("resize", (Word(6, 4), 2), Word(2, 2)),
        (">>", (Word(-4, 4, True), 1), Word(-2, 4, True)),
        ("<<", (Word(1, 4), 4), Word(0, 4)),
        ("::", (Word(-1, 1, True), Word(-2, 2, True)), Word(6, 3)),
        ("slice", (Word(-2, 4, True), 2, 0), Word(6, 3)),
    ],
)
def test_operators(operator, operands, expected):
    assert Evaluator().value(apply(operator, *map(const, operands))) == expected


def test_subsets_of_wide_intervals():
    pieces = ValueSet([range(10**9), 10**9, "red", range(10**9 + 1, 10**9 + 5)])
    assert is_in(ValueSet([range(5, 10**9 + 5), "red"]), pieces)
    assert not is_in(ValueSet([range(5, 10**9 + 6)]), pieces)
    assert not is_in("green", pieces)


def random_graph(random, flags, number):
    """Wide gates and cases that share their operands, so that some cells have many readers."""
    nodes = [*flags, *(apply("=", number, const(value)) for value in range(4))]
    nodes.append(apply("in", number, choice([const(1), const(3)])))
    for _ in range(150):
        operands = random.choices(nodes[:20] if random.random() < 0.5 else nodes, k=random.choice([2, 2, 3, 30]))
        kind = random.choice(["&", "|", "xor", "->", "case"])
        if kind == "case":
            nodes.append(case([*((guard, random.choice(nodes)) for guard in operands), (TRUE, random.choice(nodes))]))
        else:
            nodes.append(apply(kind, *(operands if kind in "&|" else operands[:2])))
    return nodes


@pytest.mark.parametrize("seed", range(8))
def test_cached_values_follow_every_change(seed):
    random = Random(seed)
    flags, number = [variable(name, BooleanDomain()) for name in "abcd"], variable("n", RangeDomain(0, 3))
    nodes = random_graph(random, flags, number)
    state = {"n": 0, **dict.fromkeys("abcd", False)}
    evaluator, reported = Evaluator(state), {}
    watched = random.sample(nodes, 100)
    poll = evaluator.watch(watched)
    for _ in range(40):
        change = {random.choice("abcd"): random.random() < 0.5, "n": random.choice([state["n"], random.randrange(4)])}
        state.update(change)
        evaluator.update(change)
        reported.update(poll())
        fresh = Evaluator(state)
        assert reported == {node: fresh.value(node) for node in watched}
