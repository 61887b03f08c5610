"""ltl.semantics against the textbook definitions, written out with quantifiers."""

from functools import cache

import pytest
from hypothesis import given, settings

from ltl import formula as ltl
from ltl.formula import Always, And, Atom, Eventually, Next, Not, Once, Truth, Yesterday
from ltl.normal import negation_normal_form
from ltl.semantics import Timeline, holds_on_finite_trace, holds_on_lasso, witnessed_by_prefix
from planproof.testing.formulas import lassos, ltl_formulas

p, q, r = Atom("p"), Atom("q"), Atom("r")
many = settings(max_examples=3 * settings().max_examples)


def by_definition(formula, label, future, endless=True):
    """`future(i)` is the positions from i on that decide anything. `endless`: whether "for ever" can be seen."""

    @cache
    def at(node, i):
        a, b = (*node.operands, None, None)[:2]
        later, earlier = future(i), range(i + 1)
        meanings = {
            ltl.Atom: lambda: node.value in label(i),
            ltl.Truth: lambda: node.value,
            ltl.Not: lambda: not at(a, i),
            ltl.And: lambda: at(a, i) and at(b, i),
            ltl.Or: lambda: at(a, i) or at(b, i),
            ltl.Implies: lambda: not at(a, i) or at(b, i),
            ltl.Iff: lambda: at(a, i) == at(b, i),
            ltl.Next: lambda: i + 1 in later and at(a, i + 1),
            ltl.Eventually: lambda: any(at(a, j) for j in later),
            ltl.Always: lambda: endless and all(at(a, j) for j in later),
            ltl.Until: lambda: any(at(b, j) and all(at(a, n) for n in range(i, j)) for j in later),
            ltl.Release: lambda: (
                (endless and all(at(b, j) for j in later))
                or any(at(a, j) and all(at(b, n) for n in range(i, j + 1)) for j in later)
            ),
            ltl.Yesterday: lambda: i > 0 and at(a, i - 1),
            ltl.WeakYesterday: lambda: i == 0 or at(a, i - 1),
            ltl.Once: lambda: any(at(a, j) for j in earlier),
            ltl.Historically: lambda: all(at(a, j) for j in earlier),
            ltl.Since: lambda: any(at(b, j) and all(at(a, n) for n in range(j + 1, i + 1)) for j in earlier),
            ltl.Trigger: lambda: all(at(b, j) or any(at(a, n) for n in range(j + 1, i + 1)) for j in earlier),
        }
        return meanings[type(node)]()

    return at(formula, 0)


@many
@given(ltl_formulas(), lassos())
def test_meaning_on_lassos(formula, lasso):
    positions, start = lasso
    period = len(positions) - start
    settled = len(positions) + 4 * period

    def label(i):
        return positions[i if i < start else start + (i - start) % period]

    expected = by_definition(formula, label, lambda i: range(i, max(i, settled) + period + 1))
    assert holds_on_lasso(formula, positions, start) == expected


@many
@given(ltl_formulas(), lassos())
def test_meaning_on_finite_traces(formula, lasso):
    path = lasso.positions
    assert holds_on_finite_trace(formula, path) == by_definition(
        formula, path.__getitem__, lambda i: range(i, len(path))
    )


@many
@given(ltl_formulas(), lassos())
def test_a_prefix_has_the_bounded_semantics_of_the_normal_form(formula, lasso):
    path = lasso.positions
    expected = by_definition(negation_normal_form(formula), path.__getitem__, lambda i: range(i, len(path)), False)
    assert witnessed_by_prefix(formula, path) == expected
    assert not expected or holds_on_lasso(formula, *lasso)


def test_past_operators_see_later_laps():
    third_lap = Eventually(p & Once(q & Once(r)))
    assert holds_on_lasso(third_lap, [{"p"}, {"q"}, {"r"}], 0)
    assert not holds_on_lasso(third_lap, [{"p"}, {"q"}, {"r"}], 1)
    assert holds_on_lasso(Eventually(Yesterday(Yesterday(Yesterday(p)))), [{"p"}], 0)


def test_a_prefix_shows_nothing_beyond_its_end():
    assert not witnessed_by_prefix(Next(Truth(True)), [set()])
    assert not witnessed_by_prefix(Not(Next(Truth(False))), [set()])
    assert not witnessed_by_prefix(Always(Truth(True)), [set()])
    assert not witnessed_by_prefix(p | ~p, [{"p"}], open_ended={"p"})
    assert witnessed_by_prefix(p, [{"p"}, set()], open_ended={"p"})


def test_long_paths_and_deep_formulas():
    length = 200_000
    assert holds_on_lasso(Always(Eventually(p)), Timeline(length, {"p": 1 << (length - 1)}), 7)
    deep = p
    for _ in range(20_001):
        deep = Next(And((deep,)))
    assert holds_on_lasso(deep, [set(), {"p"}], 0)


@pytest.mark.parametrize(("formula", "path", "start"), [(p, [], 0), (p, [set()], 1), (ltl.AllPaths(p), [set()], 0)])
def test_misuse_is_refused(formula, path, start):
    with pytest.raises(ValueError):
        holds_on_lasso(formula, path, start)
