"""The reachable states and steps of a small model, listed one by one.

The checkers built on this graph use no solver and no code of the encoder's.
They are slow and plain, and are what the engines' verdicts are compared with.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from kripke.evaluation.evaluator import Evaluator
from kripke.evaluation.operators import ValueSet, domain_test
from kripke.expr import Apply, Expr, NextValue, Var, apply, next_value, subexpressions
from kripke.model import Model
from kripke.text.diagnostics import PlanproofError
from kripke.trace import Trace, Valuation
from kripke.values import Value


class TooLarge(PlanproofError):
    """Explicit search ran out of its budget."""


class Budget:
    """How many values, steps and paths a search may look at."""

    def __init__(self, work: int = 1_000_000) -> None:
        self.left = work

    def spend(self, work: int = 1) -> None:
        self.left -= work
        self.foresee(0)

    def foresee(self, work: int) -> None:
        """Gives up now if so much is still to come."""
        if self.left < work:
            raise TooLarge("too many states or paths to list one by one")


class Step(NamedTuple):
    """`source` and `target` are positions in `StateGraph.states`."""

    source: int
    inputs: Valuation
    target: int


#: Those of some conditions that hold in a state, or on a step.
Letter = frozenset[Expr]


class StateGraph:
    """States are numbered breadth first, so a lower number is never further from the initial states."""

    def __init__(self, model: Model, budget: Budget | None = None) -> None:
        self.model = model
        self.states: list[Valuation] = []
        #: For each state, the steps that leave it.
        self.steps: list[list[Step]] = []
        self._numbers: dict[tuple[Value, ...], int] = {}
        self._arrival: list[Step | None] = []
        self._evaluator = Evaluator()
        self._budget = budget or Budget()
        self._held = [variable for variable in model.variables if variable.role != "input"]
        self._inputs = [variable for variable in model.variables if variable.role == "input"]
        sources, constraints = {**model.init_values, **model.values}, [*model.init, *model.invar]
        starts = _Search(self._evaluator, self._budget, self._held, sources, constraints, for_step=False)
        self.initial = [self._number(found) for found in starts.solutions()]
        self._explore()

    def state_letter(self, state: int, conditions: Iterable[Expr]) -> Letter:
        """Conditions about a step are left out."""
        self._evaluator.update(self.states[state])
        return frozenset(each for each in conditions if not each.reads and self._evaluator.value(each))

    def step_letter(self, step: Step, conditions: Iterable[Expr]) -> Letter:
        self._evaluator.update({**self.states[step.source], **step.inputs})
        self._evaluator.update_next(self.states[step.target])
        return frozenset(each for each in conditions if self._evaluator.value(each))

    def moves(self, conditions: Sequence[Expr]) -> list[list[tuple[Letter, Step]]]:
        """For each state, its steps with their letters; only one of any that differ in nothing but inputs."""
        moves = []
        for steps in self.steps:
            distinct = {(self.step_letter(step, conditions), step.target): step for step in reversed(steps)}
            moves.append([(letter, step) for (letter, _), step in reversed(distinct.items())])
        return moves

    def trace(self, start: int, steps: Sequence[Step], loop_start: int | None = None) -> Trace:
        states = [self.states[start], *(self.states[step.target] for step in steps)]
        return Trace.from_states(states, [step.inputs for step in steps], loop_start)

    def trace_to(self, state: int, then: Sequence[Step] = ()) -> Trace:
        """A shortest way to the state."""
        backwards = []
        while (step := self._arrival[state]) is not None:
            backwards.append(step)
            state = step.source
        return self.trace(state, [*reversed(backwards), *then])

    def invariant_violation(self, invariant: Expr) -> Trace | None:
        """A shortest trace to a state, or through a step, where the expression is false."""
        for state, steps in enumerate(self.steps):
            if not invariant.reads and not self.state_letter(state, [invariant]):
                return self.trace_to(state)
            for step in steps if invariant.reads else ():
                if not self.step_letter(step, [invariant]):
                    return self.trace_to(state, [step])
        return None

    def _explore(self) -> None:
        search = self._step_search()
        cheapest = self._budget.left
        for source, state in enumerate(self.states):
            before = self._budget.left
            self._evaluator.update(state)
            self.steps.append([])
            for found in search.solutions():
                target = self._number(found)
                step = Step(source, {variable.name: found[variable] for variable in self._inputs}, target)
                self.steps[source].append(step)
                if target >= len(self.initial) and self._arrival[target] is None:
                    self._arrival[target] = step
            # The states that wait are unlikely to cost less than any so far.
            cheapest = min(cheapest, before - self._budget.left)
            self._budget.foresee(cheapest * (len(self.states) - source - 1))

    def _number(self, found: Mapping[Var, Value]) -> int:
        key = tuple(found[variable] for variable in self._held)
        if key not in self._numbers:
            self._numbers[key] = len(self.states)
            self.states.append({variable.name: found[variable] for variable in self._held})
            self._arrival.append(None)
        return self._numbers[key]

    def _step_search(self) -> _Search:
        model = self.model
        sources: dict[Var, Expr] = {variable: variable for variable in self._held if variable.role == "frozen"}
        sources.update(model.next_values)
        sources.update({variable: next_value(value) for variable, value in model.values.items()})
        constraints = [*model.trans, *map(next_value, model.invar)]
        return _Search(self._evaluator, self._budget, [*self._inputs, *self._held], sources, constraints, True)


class _Search:
    """Backtracks over the unknowns: an initial state's variables, or a step's inputs and next state.

    An unknown takes its candidates from its assignment, if it has one, and else from its domain.
    Each constraint is tested as soon as all that it reads has a value.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        budget: Budget,
        unknowns: Sequence[Var],
        sources: Mapping[Var, Expr],
        constraints: Iterable[Expr],
        for_step: bool,
    ) -> None:
        self._evaluator, self._budget, self._for_step = evaluator, budget, for_step
        self._sources = dict(sources)
        self._constraints: list[Expr] = []
        for each in constraints:
            self._constraints += each.arguments if isinstance(each, Apply) and each.operator == "&" else [each]
        self._order = self._dependency_order(unknowns)
        self._in_domain = {variable: domain_test(variable.domain) for variable in sources}
        depth = {variable: index + 1 for index, variable in enumerate(self._order)}
        self._due: list[list[Expr]] = [[] for _ in range(len(depth) + 1)]
        for constraint in self._constraints:
            self._due[max((depth[each] for each in self._unknowns_in(constraint)), default=0)].append(constraint)

    def solutions(self) -> Iterator[Mapping[Var, Value]]:
        """Each solution once. It is one mapping, updated in place."""
        found: dict[Var, Value] = {}
        untried: list[Iterator[Value]] = []
        while True:
            self._budget.spend()
            if all(map(self._evaluator.value, self._due[len(untried)])):
                if len(untried) == len(self._order):
                    yield found
                else:
                    untried.append(self._candidates(self._order[len(untried)]))
            while untried and (value := next(untried[-1], None)) is None:
                untried.pop()
            if not untried or value is None:
                return
            variable = self._order[len(untried) - 1]
            found[variable] = value
            is_next = self._for_step and variable.role != "input"
            (self._evaluator.update_next if is_next else self._evaluator.update)({variable.name: value})

    def _candidates(self, variable: Var) -> Iterator[Value]:
        if variable not in self._sources:
            return iter(variable.domain.values)
        assigned = self._evaluator.value(self._sources[variable])
        return filter(self._in_domain[variable], assigned if isinstance(assigned, ValueSet) else [assigned])

    def _dependency_order(self, unknowns: Sequence[Var]) -> list[Var]:
        needs = {each: self._unknowns_in(self._sources[each]) if each in self._sources else [] for each in unknowns}
        while True:
            try:
                return list(TopologicalSorter(needs).static_order())
            except CycleError as cycle:
                # NuSMV lets one kind of cycle through: `a := !b; next(b) := next(a)`. It acts as a constraint.
                variable = cycle.args[1][0]
                target = next_value(variable) if self._for_step else variable
                self._constraints.append(apply("in", target, self._sources.pop(variable)))
                needs[variable] = []

    def _unknowns_in(self, expr: Expr) -> list[Var]:
        nodes = subexpressions([expr])
        if self._for_step:
            inputs = [node for node in nodes if isinstance(node, Var) and node.role == "input"]
            nodes = [*inputs, *subexpressions(node for node in nodes if isinstance(node, NextValue))]
        return [node for node in nodes if isinstance(node, Var)]
