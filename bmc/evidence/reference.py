"""A second opinion from the reference checker, which reads the model itself and so also guards the lowering."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from kripke.expr import subexpressions
from kripke.model import Model, Spec
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.text.diagnostics import InternalError
from ltl.formula import And, Atom, atoms

#: Values tried in listing the model's states, and again edges of each spec's product.
_WORK = 6_000
#: A value costs more to try where each variable feeds more expressions than this.
_EXPRESSIONS_PER_VARIABLE = 15
_MOST_VARIABLES, _MOST_EXPRESSIONS = 200, 5_000


class Reference:
    """The states are listed once, for all of the model's specs. Budgets count work, so the answers repeat."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def confirms(self, spec: Spec, claimed: bool | int | str, fewest_states: int = 0) -> bool:
        """False if the question is too large. Raises InternalError if the answer is another one."""
        if fewest_states * sum(variable.role != "input" for variable in self._model.variables) > self._work:
            return False
        with suppress(TooLarge):
            answer = None if self._graph is None else _answer(self._graph, spec)
            if answer is not None and answer != claimed:
                said, found = str(claimed).lower(), str(answer).lower()
                raise InternalError(f"an engine calls a spec {said}, and the reference checker {found}: {spec.text}")
            return answer is not None
        return False

    @cached_property
    def _work(self) -> int:
        variables = len(self._model.variables) + 1
        if variables > _MOST_VARIABLES or (size := len(subexpressions(self._model.expressions()))) > _MOST_EXPRESSIONS:
            return 0
        return _WORK // (1 + size // (variables * _EXPRESSIONS_PER_VARIABLE))

    @cached_property
    def _graph(self) -> StateGraph | None:
        with suppress(TooLarge):
            return StateGraph(self._model, Budget(self._work)) if self._work else None
        return None


def _answer(graph: StateGraph, spec: Spec) -> bool | int | str | None:
    formula = spec.formula or And(spec.formulas)
    # Each atom is evaluated on each step.
    Budget(40 * _WORK).spend(len(subexpressions(atoms(formula))) * sum(map(len, graph.steps)))
    if spec.kind == "invar":
        return graph.invariant_violation(formula.value) is None if isinstance(formula, Atom) else None
    if spec.kind == "ltl":
        from kripke.reference.ltl import fair_counterexample

        return fair_counterexample(graph, formula, Budget(_WORK)) is None
    from kripke.reference.ctl import ctl_holds, delay_value
    from ltl.ctl import is_ctl

    if spec.delay is not None:
        return delay_value(graph, spec.delay, Budget(20 * _WORK))
    is_about_states = not any(atom.reads for atom in atoms(formula))
    return ctl_holds(graph, formula, Budget(20 * _WORK)) if is_about_states and is_ctl(formula) else None
