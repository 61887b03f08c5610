"""Negation normal form: negation on atoms only, and no `->` or `<->`.

Constants under temporal operators are left alone on purpose. `X TRUE` needs a next position, so
simplifying it would change the least bound at which a finite prefix is a counterexample.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Generic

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
    nodes: _SharedNodes[A] = _SharedNodes()
    positive: dict[Formula[A], Formula[A]] = {}
    negative: dict[Formula[A], Formula[A]] = {}
    for node in subformulas(formula):
        match node:
            case ltl.Truth(value):
                yes, no = nodes.leaf(ltl.Truth, value), nodes.leaf(ltl.Truth, not value)
            case ltl.Atom(value):
                yes = nodes.leaf(ltl.Atom, value)
                no = nodes.apply(ltl.Not, yes)
            case ltl.Not(operand):
                yes, no = negative[operand], positive[operand]
            case ltl.Implies(left, right):
                yes = nodes.apply(ltl.Or, negative[left], positive[right])
                no = nodes.apply(ltl.And, positive[left], negative[right])
            case ltl.Iff(left, right):
                yes = nodes.choose(positive[left], positive[right], negative[left], negative[right])
                no = nodes.choose(positive[left], negative[right], negative[left], positive[right])
            case _:
                yes = nodes.apply(type(node), *(positive[operand] for operand in node.operands))
                no = nodes.apply(_DUAL[type(node)], *(negative[operand] for operand in node.operands))
        positive[node], negative[node] = yes, no
    return positive[formula]


class _SharedNodes(Generic[A]):
    """Builds each distinct formula once."""

    def __init__(self) -> None:
        self._built: dict[Hashable, Formula[A]] = {}

    def leaf(self, operator: Operator, value: object) -> Formula[A]:
        return self._built.setdefault((operator, value), operator(value))

    def apply(self, operator: Operator, *operands: Formula[A]) -> Formula[A]:
        key = (operator, operands)
        if key not in self._built:
            takes_tuple = isinstance(operator, type) and issubclass(operator, ltl.Junction)
            self._built[key] = operator(operands) if takes_tuple else operator(*operands)
        return self._built[key]

    def choose(self, first: Formula[A], second: Formula[A], third: Formula[A], fourth: Formula[A]) -> Formula[A]:
        """(first & second) | (third & fourth)."""
        return self.apply(ltl.Or, self.apply(ltl.And, first, second), self.apply(ltl.And, third, fourth))
