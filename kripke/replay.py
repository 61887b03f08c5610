"""Checks a trace against the model itself, with code that shares nothing with the encoder.

The cost follows the trace's changes: a constraint is looked at again only when something it read has changed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from kripke.evaluation.evaluator import Evaluator, Poll
from kripke.evaluation.operators import domain_test
from kripke.expr import Expr, Var, apply, next_value
from kripke.model import Model, Spec
from kripke.text.diagnostics import InternalError
from kripke.trace import Trace
from ltl.formula import Always, Not, atoms
from ltl.semantics import Timeline, holds_on_lasso, witnessed_by_prefix


def replay(model: Model, trace: Trace) -> None:
    """Raises InternalError unless the trace is a run of the model, and a fair lasso if it loops."""
    observe(model, trace, ())


def replay_counterexample(model: Model, spec: Spec, trace: Trace) -> None:
    """As `replay`, and the trace must also violate the `ltl` or `invar` spec.

    A trace with no loop must do so by its own states. Whether it goes on to a fair path is not checked.
    """
    if spec.formula is None or spec.kind not in ("ltl", "invar"):
        raise InternalError(f"a counterexample to a {spec.kind} spec cannot be replayed")
    violation = Not(Always(spec.formula) if spec.kind == "invar" else spec.formula)
    rows = observe(model, trace, atoms(violation))
    if trace.loop_start is None:
        about_steps = {atom for atom in rows if atom.reads}
        violated = witnessed_by_prefix(violation, Timeline(trace.steps + 1, rows), about_steps)
    else:
        violated = holds_on_lasso(violation, Timeline(trace.steps, rows), trace.loop_start)
    if not violated:
        raise _fault("it does not violate the spec")


def observe(model: Model, trace: Trace, conditions: Iterable[Expr]) -> dict[Expr, int]:
    """Replays the trace. For each condition, bit i says whether it held in state i, or on the step that left it."""
    _check_values(model, trace)
    fairness = [] if trace.loop_start is None else model.fairness_conditions()
    rows = _run(model, trace, dict.fromkeys([*conditions, *fairness]))
    if trace.loop_start is not None:
        _check_loop(model, trace, trace.loop_start, rows)
    return rows


def _run(model: Model, trace: Trace, conditions: Collection[Expr]) -> dict[Expr, int]:
    evaluator = Evaluator(trace.initial)
    evaluator.update_next(trace.initial)
    _Constraints(evaluator, "INIT", model.init, model.init_values).check("state", 0)
    on_states = _Constraints(evaluator, "INVAR", model.invar, model.values)
    on_steps = _Constraints(evaluator, "TRANS", model.trans, model.next_values)
    state_conditions = evaluator.watch(condition for condition in conditions if not condition.reads)
    step_conditions = evaluator.watch(condition for condition in conditions if condition.reads)
    flips: dict[Expr, list[int]] = {condition: [] for condition in conditions}
    for position in range(trace.steps + 1):
        on_states.check("state", position)
        _record_flips(state_conditions, position, flips)
        if position < trace.steps:
            evaluator.update(trace.inputs[position])
            evaluator.update_next(trace.changes[position])
            on_steps.check("the step from state", position)
            _record_flips(step_conditions, position, flips)
            evaluator.update(trace.changes[position])
    return {condition: _row(positions, trace.steps + 1) for condition, positions in flips.items()}


class _Constraints:
    """One section of a model, with the assignments that apply when it does."""

    def __init__(
        self, evaluator: Evaluator, section: str, constraints: Iterable[Expr], assignments: Mapping[Var, Expr]
    ) -> None:
        self._labels = {constraint: f"{section} number {number}" for number, constraint in enumerate(constraints, 1)}
        for variable, value in assignments.items():
            target = next_value(variable) if section == "TRANS" else variable
            self._labels[apply("in", target, value)] = f"the assignment to {variable.name}"
        self._poll = evaluator.watch(self._labels)

    def check(self, place: str, position: int) -> None:
        for constraint, holds in self._poll():
            if not holds:
                raise _fault(f"{place} {position} breaks {self._labels[constraint]}")


def _record_flips(poll: Poll, position: int, flips: Mapping[Expr, list[int]]) -> None:
    for condition, holds in poll():
        if holds != len(flips[condition]) % 2:
            flips[condition].append(position)


def _row(flips: Iterable[int], length: int) -> int:
    """The row that starts false and flips at the given positions."""
    marks = bytearray(length // 8 + 1)
    for position in flips:
        marks[position // 8] |= 1 << position % 8
    row, distance = int.from_bytes(marks, "little"), 1
    while distance < length:
        row ^= row << distance
        distance *= 2
    return row & ((1 << length) - 1)


def _check_loop(model: Model, trace: Trace, loop_start: int, rows: Mapping[Expr, int]) -> None:
    if not 0 <= loop_start < trace.steps:
        raise _fault(f"it has {trace.steps} steps, so it cannot loop back to state {loop_start}")
    for position, state in enumerate(trace.walk()):
        if position == loop_start:
            repeated = dict(state)
    if state != repeated:
        raise _fault(f"its last state is not the same as state {loop_start}")
    loop = (1 << trace.steps) - (1 << loop_start)
    if not all(rows[condition] & loop for condition in model.justice):
        raise _fault("its loop misses a FAIRNESS or JUSTICE condition")
    if any(rows[trigger] & loop and not rows[response] & loop for trigger, response in model.compassion):
        raise _fault("its loop breaks a COMPASSION constraint")


def _check_values(model: Model, trace: Trace) -> None:
    """Every variable has a value, of its own type, and frozen ones keep theirs."""
    variables = {variable.name: variable for variable in model.variables}
    inputs = {name for name, variable in variables.items() if variable.role == "input"}
    if trace.initial.keys() != variables.keys() - inputs:
        raise _fault("its first state does not list exactly the state variables")
    if len(trace.inputs) != trace.steps or any(step.keys() != inputs for step in trace.inputs):
        raise _fault("its steps do not each list exactly the input variables")
    for name, value in (entry for change in trace.changes for entry in change.items()):
        if name not in trace.initial or (variables[name].role == "frozen" and value != trace.initial[name]):
            raise _fault(f"it changes {name}, which is not a variable that can change")
    membership = {name: domain_test(variable.domain) for name, variable in variables.items()}
    for valuation in (trace.initial, *trace.changes, *trace.inputs):
        for name, value in valuation.items():
            if not membership[name](value):
                raise _fault(f"{value!r} is not a value of {name}")


def _fault(what: str) -> InternalError:
    return InternalError(f"a trace failed its replay on the model: {what}")
