"""The values of expressions along a trace, at a cost that follows the changes and not the model's size.

>>> from kripke.expr import apply, const, variable
>>> from kripke.values import RangeDomain
>>> half = apply("/", variable("x", RangeDomain(-9, 9)), const(2))
>>> evaluator = Evaluator({"x": -7})
>>> evaluator.value(half)
-3
>>> evaluator.update({"x": 4})
>>> evaluator.value(half)
2
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from operator import not_
from typing import Any

from kripke.evaluation import cells
from kripke.evaluation.cells import Alarm, Cell, Constant, Function, OneOf, Variable
from kripke.evaluation.operators import ValueSet, meaning
from kripke.expr import Apply, Case, Choice, Const, Define, Expr, Interval, NextValue, Var
from kripke.text.limits import deep_recursion
from kripke.trace import Valuation
from kripke.values import Value

#: Wider nodes become balanced trees, so that one changed operand costs a logarithm.
_FAN_OUT = 4

#: Gives each expression that may have changed since the last call, with its value. At first, all of them.
Poll = Callable[[], list[tuple[Expr, Any]]]
_meaning = cache(meaning)


class Evaluator:
    """Holds one step: the current state with its inputs, and the next state.

    Reading a variable that was never given a value raises KeyError.
    """

    def __init__(self, valuation: Valuation | None = None) -> None:
        self._next = _Frame(None)
        self._now = _Frame(self._next)
        self._now.values.update(valuation or {})

    def update(self, changes: Valuation) -> None:
        """Sets variables of the current state, or inputs."""
        self._now.update(changes)

    def update_next(self, changes: Valuation) -> None:
        """Sets variables of the state that `next()` reads."""
        self._next.update(changes)

    def value(self, expr: Expr) -> Value | ValueSet:
        cell = self._now.cells.get(expr)
        if cell is None or cell.value is None:
            with deep_recursion():
                cell = self._now.cell(expr)
                cell.get()
        value: Value | ValueSet = cell.value
        return value

    def watch(self, expressions: Iterable[Expr]) -> Poll:
        """Follows many expressions without looking at each one every time."""
        ringing: list[Alarm] = []
        with deep_recursion():
            for expr in expressions:
                Alarm(expr, self._now.cell(expr), ringing)

        def poll() -> list[tuple[Expr, Any]]:
            if not ringing:
                return []
            with deep_recursion():
                news = [(alarm.key, alarm.get()) for alarm in ringing]
            ringing.clear()
            return news

        return poll


class _Frame:
    """The cells of expressions as read in one state."""

    def __init__(self, following: _Frame | None) -> None:
        self.values: dict[str, Value] = {}
        self.cells: dict[Expr, Cell] = {}
        self._following = following
        self._variables: dict[str, Variable] = {}
        self._tests: dict[tuple[Variable, frozenset[Value]], OneOf] = {}

    def update(self, changes: Valuation) -> None:
        self.values.update(changes)
        affected: list[Cell] = []
        for name, value in changes.items():
            variable = self._variables.get(name)
            if variable is not None and variable.value != value:
                affected += variable.change(value)
        cells.invalidate(affected)

    def cell(self, expr: Expr) -> Cell:
        cell = self.cells.get(expr)
        if cell is None:
            cell = self.cells[expr] = self._build(expr)
        return cell

    def _build(self, expr: Expr) -> Cell:
        if isinstance(expr, Apply):
            return self._application(expr, [self.cell(argument) for argument in expr.arguments])
        if isinstance(expr, Const):
            return Constant(expr.value)
        if isinstance(expr, Define):
            return self.cell(expr.body)
        if isinstance(expr, Var):
            return self._variables.setdefault(expr.name, Variable(expr.name, self.values.get(expr.name)))
        if isinstance(expr, Case):
            return _case([(self.cell(guard), self.cell(value)) for guard, value in expr.branches])
        if isinstance(expr, Choice):
            return _union([self.cell(option) for option in expr.options])
        if isinstance(expr, Interval):
            return Constant(ValueSet([range(expr.low, expr.high + 1)]))
        if isinstance(expr, NextValue) and self._following is not None:
            return self._following.cell(expr.operand)
        raise TypeError(f"cannot evaluate {expr!r} here")

    def _application(self, expr: Apply, operands: list[Cell]) -> Cell:
        operator, sort = expr.operator, expr.arguments[0].sort
        if sort.kind == "boolean" and operator in ("&", "|"):
            return _junction(operator == "|", operands)
        if sort.kind == "boolean" and operator == "->":
            return cells.Junction(True, [Function(not_, operands[:1]), operands[1]])
        if operator in ("=", "!=", "in"):
            test = self._test(*operands) or (None if operator == "in" else self._test(*reversed(operands)))
            if test is not None:
                return Function(not_, [test]) if operator == "!=" else test
        return Function(_meaning(operator, sort, expr.sort), operands)

    def _test(self, variable: Cell, constant: Cell) -> OneOf | None:
        """The indexed cell for `variable in constant`, if the operands are of that form."""
        if not (isinstance(variable, Variable) and isinstance(constant, Constant)):
            return None
        listed = constant.value
        if isinstance(listed, ValueSet) and listed.intervals:
            return None
        key = variable, frozenset(listed if isinstance(listed, ValueSet) else [listed])
        if key not in self._tests:
            self._tests[key] = OneOf(*key)
        return self._tests[key]


def _case(branches: list[tuple[Cell, Cell | None]]) -> Cell:
    branches[-1] = Constant(True), branches[-1][1]
    while len(branches) > _FAN_OUT:
        branches = [(cells.FirstTrue(branches[at : at + _FAN_OUT]), None) for at in range(0, len(branches), _FAN_OUT)]
    return cells.Chosen(cells.FirstTrue(branches))


def _union(options: list[Cell]) -> Cell:
    if all(isinstance(option, Constant) for option in options):
        return Constant(ValueSet(option.value for option in options))
    return Function(lambda *parts: ValueSet(parts), options)


def _junction(decisive: bool, operands: list[Cell]) -> Cell:
    while len(operands) > _FAN_OUT:
        operands = [cells.Junction(decisive, operands[at : at + _FAN_OUT]) for at in range(0, len(operands), _FAN_OUT)]
    return cells.Junction(decisive, operands)
