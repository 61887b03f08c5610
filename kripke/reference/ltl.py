"""LTL over all infinite fair paths, by searching the product of the state graph and a tableau for a fair cycle.

The tableau is the classic one (Lichtenstein and Pnueli). At each position it guesses what each future operator
will find at the next, and remembers what each past operator will look back on. A wrong guess gets stuck, or
puts off an eventuality for ever, which the fair cycle may not do.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import product
from typing import NamedTuple

from kripke.expr import Expr
from kripke.reference.fair_cycles import Edge, fair_components, shortest_path, tour
from kripke.reference.graph import Budget, Letter, StateGraph
from kripke.trace import Trace
from ltl import formula as ltl
from ltl.formula import Formula

_Flags = tuple[bool, ...]


def fair_counterexample(graph: StateGraph, formula: Formula[Expr], budget: Budget | None = None) -> Trace | None:
    """A fair lasso on which the formula is false, not always a shortest; None if the formula is true."""
    budget = budget or Budget()
    tableau = _Tableau(formula, budget)
    starts = [(state, tableau.start) for state in graph.initial]
    edges = _product(graph, tableau, starts, budget)
    justice = [*graph.model.justice, *tableau.eventualities]
    component = next(fair_components(edges, justice, graph.model.compassion), None)
    if component is None:
        return None
    inside = {edge.source for edge in component}
    stem = shortest_path(edges, starts, lambda edge: edge.target in inside)
    steps = [edge.step for edge in [*stem, *tour(component, stem[-1].target)]]
    return graph.trace(steps[0].source, steps, len(stem))


class _Node(NamedTuple):
    #: What the previous position guessed about this one, for each future operator. None at the start.
    promised: _Flags | None
    #: What held at the previous position, for each past operator.
    remembered: _Flags


#: The tableau's next node, and the eventualities that are not put off on the way there.
_Move = tuple[_Node, frozenset[Hashable]]


def _product(graph: StateGraph, tableau: _Tableau, starts: list[tuple[int, _Node]], budget: Budget) -> list[Edge]:
    fairness = frozenset(graph.model.fairness_conditions())
    moves = graph.moves([*tableau.atoms, *fairness])
    edges = []
    nodes, seen = list(starts), set(starts)
    for state, node in nodes:
        for letter, step in moves[state]:
            for following, fulfilled in tableau.moves(node, letter):
                budget.spend()
                target = step.target, following
                edges.append(Edge((state, node), target, fulfilled | letter & fairness, step))
                if target not in seen:
                    seen.add(target)
                    nodes.append(target)
    return edges


class _Tableau:
    """Its fair runs are the paths on which the formula is false."""

    def __init__(self, formula: Formula[Expr], budget: Budget) -> None:
        self._budget = budget
        self._nodes = ltl.subformulas(formula)
        self._future: list[Formula[Expr]] = [node for node in self._nodes if isinstance(node, ltl.FUTURE_OPERATORS)]
        self._past: list[Formula[Expr]] = [node for node in self._nodes if isinstance(node, ltl.PAST_OPERATORS)]
        self._moves: dict[tuple[Letter, _Flags], dict[_Flags | None, list[_Move]]] = {}
        self.atoms = frozenset(ltl.atoms(formula))
        self.eventualities = [node for node in self._future if not isinstance(node, ltl.Next)]
        vacuous = (ltl.WeakYesterday, ltl.Historically, ltl.Trigger)
        self.start = _Node(None, tuple(isinstance(node, vacuous) for node in self._past))

    def moves(self, node: _Node, letter: Letter) -> list[_Move]:
        key = letter & self.atoms, node.remembered
        if key not in self._moves:
            self._moves[key] = self._moves_by_promise(*key)
        return self._moves[key].get(node.promised, [])

    def _moves_by_promise(self, letter: Letter, remembered: _Flags) -> dict[_Flags | None, list[_Move]]:
        self._budget.spend(2 ** len(self._future) * (1 + len(self._nodes) // 8))
        moves: dict[_Flags | None, list[_Move]] = {}
        for guess in product((False, True), repeat=len(self._future)):
            elsewhere = dict(zip([*self._future, *self._past], guess + remembered, strict=True))
            holds: dict[Formula[Expr], bool] = {}
            for node in self._nodes:
                holds[node] = _holds(node, [holds[each] for each in node.operands], elsewhere.get(node, False), letter)
            following = _Node(guess, tuple(holds[_looks_at(node)] for node in self._past))
            move = following, frozenset[Hashable](node for node in self.eventualities if _is_fulfilled(node, holds))
            moves.setdefault(tuple(holds[_looks_at(node)] for node in self._future), []).append(move)
            if not holds[self._nodes[-1]]:
                moves.setdefault(None, []).append(move)
        return moves


def _looks_at(node: Formula[Expr]) -> Formula[Expr]:
    """The formula whose value one position away a temporal operator depends on."""
    return node.operand if isinstance(node, ltl.Next | ltl.Yesterday | ltl.WeakYesterday) else node


def _is_fulfilled(node: Formula[Expr], holds: Mapping[Formula[Expr], bool]) -> bool:
    """A true F or U waits for its last operand to hold, and a false G or V waits for it to fail."""
    waits_when = isinstance(node, ltl.Eventually | ltl.Until)
    return holds[node] != waits_when or holds[node.operands[-1]] == waits_when


def _holds(node: Formula[Expr], operands: list[bool], elsewhere: bool, letter: Letter) -> bool:
    match node:
        case ltl.Atom(condition):
            return condition in letter
        case ltl.Next() | ltl.Yesterday() | ltl.WeakYesterday():
            return elsewhere
        case ltl.Eventually() | ltl.Once():
            return operands[0] or elsewhere
        case ltl.Always() | ltl.Historically():
            return operands[0] and elsewhere
        case ltl.Until() | ltl.Since():
            return operands[1] or (operands[0] and elsewhere)
        case ltl.Release() | ltl.Trigger():
            return operands[1] and (operands[0] or elsewhere)
    return connective(node, operands)


def connective(node: Formula[Expr], operands: list[bool]) -> bool:
    """The value of a constant or a boolean connective."""
    match node:
        case ltl.Truth(value):
            return value
        case ltl.Not():
            return not operands[0]
        case ltl.And():
            return all(operands)
        case ltl.Or():
            return any(operands)
        case ltl.Implies():
            return operands[1] or not operands[0]
        case ltl.Iff():
            return operands[0] == operands[1]
    raise ValueError(f"{type(node).__name__} is out of place in this formula")
