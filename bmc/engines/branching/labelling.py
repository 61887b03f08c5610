"""CTL under fairness: each subformula is labelled with the states that satisfy it, operands first.

Clarke, Emerson and Sistla, "Automatic Verification of Finite-State Concurrent Systems Using Temporal Logic
Specifications" (1986). Every operator comes down to three, where `fair` is the states that start a fair path:

    EX p       = the predecessors of p ∧ fair
    E [p U q]  = the states that reach q ∧ fair by way of p
    EG p       = the states that reach a fair cycle of p by way of p

As in NuSMV, only infinite fair paths count. A dead end satisfies every A formula and no E formula, and a spec holds
if it does in each initial state that has a fair path.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import and_, or_
from typing import Generic, NamedTuple

from bmc.engines.branching.space import S, Space
from bmc.engines.engine import Work
from ltl import formula as ltl
from ltl.formula import A, Formula

_DUAL: dict[type, type] = {
    ltl.Next: ltl.Next,
    ltl.Eventually: ltl.Always,
    ltl.Always: ltl.Eventually,
    ltl.Until: ltl.Release,
    ltl.Release: ltl.Until,
}


class Claim(NamedTuple, Generic[A]):
    """That a formula holds, or that it does not."""

    formula: Formula[A]
    holds: bool = True


def path_sought(node: ltl.AllPaths[A] | ltl.SomePath[A]) -> tuple[type, list[Claim[A]]]:
    """The operator and the operands of a path that shows an E formula true, or an A formula false."""
    path, exists = node.operand, isinstance(node, ltl.SomePath)
    return type(path) if exists else _DUAL[type(path)], [Claim(operand, exists) for operand in path.operands]


class Labelling(Generic[S, A]):
    def __init__(self, space: Space[S], literal: Callable[[A], int]) -> None:
        self.space, self._literal = space, literal
        self._labels: dict[Formula[A], S] = {}

    def states(self, claim: Claim[A]) -> S:
        """Where a claim about a formula that has been labelled is right."""
        label = self._labels[claim.formula]
        return label if claim.holds else self.space.reachable - label

    def label(self, formula: Formula[A]) -> Work[S]:
        for node in ltl.subformulas(formula):
            if node not in self._labels and not isinstance(node, ltl.FUTURE_OPERATORS):
                self._labels[node] = yield from self._satisfying(node)
                yield
        return self._labels[formula]

    def _satisfying(self, node: Formula[A]) -> Work[S]:
        space, labels, everything = self.space, self._labels, self.space.reachable
        match node:
            case ltl.Truth(value):
                return everything if value else space.nothing
            case ltl.Atom(value):
                return (yield from space.where(self._literal(value)))
            case ltl.Not(operand):
                return everything - labels[operand]
            case ltl.And(parts):
                return reduce(and_, map(labels.__getitem__, parts), everything)
            case ltl.Or(parts):
                return reduce(or_, map(labels.__getitem__, parts), space.nothing)
            case ltl.Implies(left, right):
                return everything - (labels[left] - labels[right])
            case ltl.Iff(left, right):
                return everything - (labels[left] - labels[right]) - (labels[right] - labels[left])
            case ltl.SomePath():
                return (yield from self._with_path(*path_sought(node)))
            case ltl.AllPaths():
                return everything - (yield from self._with_path(*path_sought(node)))
        raise ValueError(f"{type(node).__name__} is not an operator of CTL")

    def _with_path(self, operator: type, operands: list[Claim[A]]) -> Work[S]:
        space, first, last = self.space, self.states(operands[0]), self.states(operands[-1])
        if not last:
            return last  # so an invariant that holds costs no search for fair paths
        if operator is ltl.Always:
            return (yield from space.staying(last))
        goal = last & (yield from space.fair())
        if operator is ltl.Next:
            return (yield from space.predecessors(goal, space.reachable))
        if operator is ltl.Release:
            return (yield from space.reaching((first & goal) | (yield from space.fair_core(last)), last))
        return (yield from space.reaching(goal, first if operator is ltl.Until else space.reachable))
