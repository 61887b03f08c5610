"""Walks the only run of a model that has one, on its expressions, so that no circuit has to be built.

It suits a model such as a plan's, in which a control variable says which few branches of the `case`s can apply. The
branches are filed under the values of that variable, and a step looks at those of the present value alone. Where that
leaves too much to evaluate the walk gives up, and `ConstantRun` does the same job by following what changes.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

from bmc.result import BoundStats, SpecResult
from kripke.deadline import check_time
from kripke.expr import Apply, Case, Const, Define, Expr, Var
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from kripke.values import Value, sole_value
from ltl.formula import Always, Atom

#: The operands that may be looked at: about what following the changes would cost, in each step and at the outset.
_WORK_OF_A_STEP, _WORK_OF_A_VARIABLE = 200, 20
#: A disjunction of more operands than this is filed as the branches are.
_NARROW = 8
_OPERATORS: dict[tuple[str, int], Callable[..., Any]] = {
    ("!", 1): operator.not_, ("<->", 2): operator.eq, ("=", 2): operator.eq, ("!=", 2): operator.ne,
    ("<", 2): operator.lt, ("<=", 2): operator.le, (">", 2): operator.gt, (">=", 2): operator.ge,
    ("+", 2): operator.add, ("-", 2): operator.sub, ("*", 2): operator.mul,
}  # fmt: skip


class _Unsuited(Exception):
    """The model has something that the walk does not evaluate, or takes too much work."""


@deep_recursion()
def walk_only_run(model: Model, spec: Spec, control: Var, horizon: int) -> SpecResult | None:
    """Decides `G p`. None if the model is not suited, or is not at rest after `horizon` steps.

    No assignment may leave its variable's range. Raises TimeLimitReached once the job's time is up.
    """
    if not (isinstance(spec.formula, Always) and isinstance(invariant := spec.formula.operand, Atom)):
        return None
    if model.values or model.init or model.invar or model.trans or model.obligations or model.fairness_conditions():
        return None
    try:
        bounds, trace = _Walker(model, control).walk(invariant.value, horizon)
    except _Unsuited:
        return None
    k = len(bounds) - 1
    if trace is None:
        proof = f"complete search: what the spec depends on has one run, and its state {k} repeats state {k - 1}"
        return SpecResult(spec, "true", k, proof, bounds=bounds)
    from kripke.replay import replay_counterexample

    replay_counterexample(model, spec, trace)
    return SpecResult(spec, "false", k, trace=trace, bounds=bounds, confirmed_by="replay")


class _Walker:
    def __init__(self, model: Model, control: Var) -> None:
        self._control = control
        self._state: dict[Expr, Any] = {variable: _only_start(model, variable) for variable in model.variables}
        #: The values of the other expressions, in this state.
        self._known: dict[Expr, Any] = {}
        self._allowance = _WORK_OF_A_VARIABLE * len(model.variables) + _WORK_OF_A_STEP
        self._implied: dict[Expr, Sequence[Value] | None] = {}
        self._disjunctions: dict[Expr, tuple[dict[Value, list[Expr]], list[Expr]]] = {}
        #: For each value of the control variable, the branches that may apply: variable, guard and value, in order.
        self._branches: defaultdict[Value, list[tuple[Var, Expr, Expr]]] = defaultdict(list)
        #: The variables that may change at any time.
        self._restless: dict[Var, Expr] = {}
        for variable, value in model.next_values.items():
            if not self._filed(variable, value):
                self._restless[variable] = value

    def walk(self, invariant: Expr, horizon: int) -> tuple[tuple[BoundStats, ...], Trace | None]:
        """A row for each state, and the run as far as the first state that lacks the invariant, if one does."""
        state, bounds = self._state, []
        initial, changes = _by_name(state), list[dict[Expr, Any]]()
        for k in range(horizon + 2):
            check_time()
            started, holds = perf_counter(), self._value(invariant)
            change = self._changes() if holds else {}
            seconds = perf_counter() - started
            bounds.append(BoundStats(k, "unsat" if holds else "sat", "simplification", encode_seconds=seconds))
            if not holds:
                return tuple(bounds), Trace(initial, tuple(map(_by_name, changes)), tuple([{} for _ in changes]))
            if changes and not changes[-1]:
                return tuple(bounds), None
            changes.append(change)
            state.update(change)
            self._known.clear()
            self._allowance += _WORK_OF_A_STEP
        raise _Unsuited

    def _changes(self) -> dict[Expr, Any]:
        state, value_of = self._state, self._value
        after = {variable: value_of(value) for variable, value in self._restless.items()}
        for variable, guard, value in self._branches.get(state[self._control], ()):
            if variable not in after and value_of(guard):
                after[variable] = value_of(value)
        self._allowance -= len(self._restless)
        return {variable: value for variable, value in after.items() if value != state[variable]}

    def _filed(self, variable: Var, value: Expr) -> bool:
        """Files the branches, if the variable keeps its value but for guards that test the control variable."""
        if not (isinstance(value, Case) and value.branches[-1][1] is variable):
            return value is variable
        filings = []
        for guard, result in value.branches[:-1]:
            if (stages := self._stages(guard)) is None:
                return False
            filings.append((stages, (variable, guard, result)))
        for stages, branch in filings:
            for stage in stages:
                self._branches[stage].append(branch)
        return True

    def _stages(self, guard: Expr) -> Sequence[Value] | None:
        """The values of the control variable outside which the guard is false, if its form shows them."""
        if guard in self._implied:
            return self._implied[guard]
        found: Sequence[Value] | None = None
        if isinstance(guard, Define):
            found = self._stages(guard.body)
        elif isinstance(guard, Apply):
            first, last = guard.arguments[0], guard.arguments[-1]
            if guard.operator == "=" and first is self._control and isinstance(last, Const):
                found = (last.value,)
            elif guard.operator == "&":
                found = self._stages(first)
            elif guard.operator == "|":
                parts = [self._stages(part) for part in guard.arguments]
                found = None if None in parts else [*{stage: None for part in parts for stage in part or ()}]
        self._implied[guard] = found
        return found

    def _value(self, expr: Expr) -> Any:
        if type(expr) is Var:
            return self._state[expr]
        if type(expr) is Const:
            return expr.value
        value = self._known.get(expr)
        if value is None:
            if type(expr) is Define:
                value = self._value(expr.body)
            elif type(expr) is Apply:
                value = self._applied(expr)
            elif type(expr) is Case:
                value = self._chosen(expr)
            else:
                raise _Unsuited
            self._known[expr] = value
        return value

    def _applied(self, expr: Apply) -> Any:
        name = expr.operator
        operands = self._possible(expr) if name == "|" and len(expr.arguments) > _NARROW else expr.arguments
        self._spend(len(operands))
        if expr.arguments[0].sort.kind == "word":
            raise _Unsuited
        if name == "&" or name == "|":
            deciding = name == "|"
            for operand in operands:
                if self._value(operand) is deciding:
                    return deciding
            return not deciding
        if name == "->":
            return not self._value(operands[0]) or self._value(operands[1])
        if (function := _OPERATORS.get((name, len(operands)))) is None:
            raise _Unsuited
        return function(*[self._value(operand) for operand in operands])

    def _chosen(self, expr: Case) -> Any:
        self._spend(len(expr.branches))
        for guard, value in expr.branches[:-1]:
            if self._value(guard):
                return self._value(value)
        return self._value(expr.branches[-1][1])

    def _possible(self, disjunction: Apply) -> list[Expr]:
        """The operands that the control variable does not make false."""
        if disjunction not in self._disjunctions:
            filed, others = self._disjunctions[disjunction] = {}, []
            for operand in disjunction.arguments:
                if (stages := self._stages(operand)) is None:
                    others.append(operand)
                for stage in stages or ():
                    filed.setdefault(stage, []).append(operand)
        filed, others = self._disjunctions[disjunction]
        return [*filed.get(self._state[self._control], ()), *others]

    def _spend(self, work: int) -> None:
        self._allowance -= work
        if self._allowance < 0:
            raise _Unsuited


def _only_start(model: Model, variable: Var) -> Value:
    """Raises _Unsuited unless the variable has one value at the start, and one after each step."""
    start = model.init_values.get(variable)
    if isinstance(start, Const) and (variable.role == "frozen" or variable in model.next_values):
        return start.value
    if variable.role == "input" or (value := sole_value(variable.domain)) is None:
        raise _Unsuited
    return value


def _by_name(values: dict[Any, Any]) -> dict[str, Value]:
    return {variable.name: value for variable, value in values.items()}
