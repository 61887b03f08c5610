"""Fair CTL by labelling states (Clarke, Emerson and Sistla).

As in NuSMV, `A` and `E` range over infinite fair paths, and an initial state that has none is ignored.
"""

from __future__ import annotations

from collections.abc import Sequence, Set

from kripke.expr import Expr
from kripke.model import Delay
from kripke.reference.fair_cycles import Edge, fair_components
from kripke.reference.graph import Budget, StateGraph
from kripke.reference.ltl import connective
from ltl import formula as ltl
from ltl.formula import Formula


def ctl_holds(graph: StateGraph, formula: Formula[Expr], budget: Budget | None = None) -> bool:
    paths = FairPaths(graph)
    return paths.fair & set(graph.initial) <= ctl_states(graph, paths, formula, budget)


def delay_value(graph: StateGraph, delay: Delay, budget: Budget | None = None) -> int | str:
    """The answer to a COMPUTE. Only states with a fair path count, but the way between them need not be fair."""
    paths = FairPaths(graph)
    here, end = (ctl_states(graph, paths, formula, budget) for formula in (delay.start, delay.end))
    if delay.extreme == "MAX" and not paths.fair and here and end:
        return 0
    here, end = here & paths.fair, end & paths.fair
    if delay.extreme == "MAX" and not (here and end):
        return "undefined"
    # A path with more steps than there are states has gone round a cycle.
    for steps in range(len(graph.states) + 1):
        if here & end if delay.extreme == "MIN" else here <= end:
            return steps
        if budget is not None:
            budget.spend(sum(len(graph.steps[state]) for state in here))
        here = {step.target for state in here - end for step in graph.steps[state]} & paths.fair
    return "infinity"


def ctl_states(graph: StateGraph, paths: FairPaths, formula: Formula[Expr], budget: Budget | None = None) -> Set[int]:
    if budget is not None:
        budget.spend(len(ltl.subformulas(formula)) * (len(graph.states) + sum(map(len, graph.steps))))
    holds: dict[Formula[Expr], Set[int]] = {}
    for node in ltl.subformulas(formula):
        match node:
            case ltl.Atom(condition):
                holds[node] = {state for state in paths.states if graph.state_letter(state, [condition])}
            case ltl.SomePath(path):
                holds[node] = paths.with_path(type(path), [holds[operand] for operand in path.operands])
            case ltl.AllPaths(path):
                fails = [paths.states - holds[operand] for operand in path.operands]
                holds[node] = paths.states - paths.with_path(_DUAL[type(path)], fails)
            case _ if not isinstance(node, ltl.FUTURE_OPERATORS):
                operands = [holds[operand] for operand in node.operands]
                holds[node] = {
                    state for state in paths.states if connective(node, [state in each for each in operands])
                }
    return holds[formula]


class FairPaths:
    """Each method gives the states from which some fair path does what it names."""

    def __init__(self, graph: StateGraph) -> None:
        self._model = graph.model
        moves = [move for moves in graph.moves(graph.model.fairness_conditions()) for move in moves]
        self._edges = [Edge(step.source, step.target, letter, step) for letter, step in moves]
        self.states = frozenset(range(len(graph.states)))
        self._predecessors: list[set[int]] = [set() for _ in self.states]
        for _, step in moves:
            self._predecessors[step.target].add(step.source)
        self.fair = self._always(self.states)

    def with_path(self, operator: type, operands: Sequence[Set[int]]) -> Set[int]:
        first, last = operands[0], operands[-1]
        if operator is ltl.Next:
            return {source for target in last & self.fair for source in self._predecessors[target]}
        if operator is ltl.Eventually:
            return self._reach(self.states, last & self.fair)
        if operator is ltl.Until:
            return self._reach(first, last & self.fair)
        if operator is ltl.Always:
            return self._always(last)
        if operator is ltl.Release:
            return self._always(last) | self._reach(last, first & last & self.fair)
        raise ValueError("a path quantifier must stand before X, F, G, U or V")

    def _always(self, hold: Set[int]) -> Set[int]:
        edges = [edge for edge in self._edges if edge.source in hold and edge.target in hold]
        components = fair_components(edges, self._model.justice, self._model.compassion)
        return self._reach(hold, {edge.step.source for component in components for edge in component})

    def _reach(self, hold: Set[int], goal: Set[int]) -> Set[int]:
        reached, pending = set(goal), list(goal)
        while pending:
            fresh = [state for state in self._predecessors[pending.pop()] if state in hold and state not in reached]
            reached.update(fresh)
            pending += fresh
        return reached


_DUAL: dict[type, type] = {
    ltl.Next: ltl.Next,
    ltl.Eventually: ltl.Always,
    ltl.Always: ltl.Eventually,
    ltl.Until: ltl.Release,
    ltl.Release: ltl.Until,
}
