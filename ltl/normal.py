"""Negation normal form: negation on atoms only, and no `->` or `<->`.

Constants under temporal operators are left alone on purpose. `X TRUE` needs a next position, so
simplifying it would change the least bound at which a finite prefix is a counterexample.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from ltl import formula as ltl
from ltl.formula import A, Formula, subformulas

Operator = Callable[..., Formula[Any]]

_DUAL: dict[Operator, Operator] = {
    ltl.And: ltl.Or,
    ltl.Next: ltl.Next,
    ltl.Eventually: ltl.Always,
    ltl.Until: ltl.Release,
    ltl.Yesterday: ltl.WeakYesterday,
    ltl.Once: ltl.Historically,
    ltl.Since: ltl.Trigger,
    ltl.AllPaths: ltl.SomePath,
}
_DUAL |= {dual: operator for operator, dual in _DUAL.items()}


def negation_normal_form(formula: Formula[A]) -> Formula[A]:
    """An equivalent formula on infinite paths, in which equal subformulas are one node."""

    @cache
    def shared(operator: Operator, *fields: Any) -> Formula[A]:
        return operator(fields) if operator in (ltl.And, ltl.Or) else operator(*fields)

    def choose(condition: Formula[A], then: Formula[A], otherwise: Formula[A]) -> Formula[A]:
        cases = shared(ltl.And, positive[condition], then), shared(ltl.And, negative[condition], otherwise)
        return shared(ltl.Or, *cases)

    positive: dict[Formula[A], Formula[A]] = {}
    negative: dict[Formula[A], Formula[A]] = {}
    for node in subformulas(formula):
        match node:
            case ltl.Truth(value):
                yes, no = shared(ltl.Truth, value), shared(ltl.Truth, not value)
            case ltl.Atom(value):
                yes = shared(ltl.Atom, value)
                no = shared(ltl.Not, yes)
            case ltl.Not(operand):
                yes, no = negative[operand], positive[operand]
            case ltl.Implies(left, right):
                yes = shared(ltl.Or, negative[left], positive[right])
                no = shared(ltl.And, positive[left], negative[right])
            case ltl.Iff(left, right):
                yes = choose(left, positive[right], negative[right])
                no = choose(left, negative[right], positive[right])
            case _:
                operator: Operator = type(node)
                yes = shared(operator, *(positive[operand] for operand in node.operands))
                no = shared(_DUAL[operator], *(negative[operand] for operand in node.operands))
        positive[node], negative[node] = yes, no
    return positive[formula]
