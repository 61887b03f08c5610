"""Enum and integer terms, and their comparisons, as expressions."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, apply, case, const, negate
from kripke.text.diagnostics import InputError
from translator.compile.grounding.bindings import substituted
from translator.compile.grounding.facts import LARGEST_INTEGER, FactVariables
from translator.task import Arithmetic, Binding, Fact, TaskTerm

_Relation = Literal["=", "!=", "<", "<=", ">", ">="]

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_RELATIONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Varying(NamedTuple):
    """A term that depends on the state. `values` includes all that it can take."""

    expr: Expr
    values: range | tuple[str, ...]


GroundTerm = int | str | Varying


class TermGrounder:
    def __init__(self, facts: FactVariables) -> None:
        self._facts = facts

    def ground(self, term: TaskTerm, binding: Binding, fold: bool) -> GroundTerm:
        if isinstance(term, Fact):
            return self._fact(substituted(term, binding), fold)
        if isinstance(term, Arithmetic):
            left, right = self.ground(term.left, binding, fold), self.ground(term.right, binding, fold)
            return self.calculate(term.operator, left, right)
        return binding.get(term, term) if isinstance(term, str) else term

    def expr(self, value: GroundTerm) -> Expr:
        if isinstance(value, int) and abs(value) > LARGEST_INTEGER:
            raise _too_large()
        return value.expr if isinstance(value, Varying) else self._facts.constant(value)

    def compare(self, sign: _Relation, left: GroundTerm, right: GroundTerm) -> Expr:
        if sign == "!=":
            return negate(self.compare("=", left, right))
        if sign == "=" and not (_is_number(left) or _is_number(right)):
            return self._same_symbol(left, right)
        left, right = _number(left), _number(right)
        if isinstance(left, int) and isinstance(right, int):
            return const(_RELATIONS[sign](left, right))
        return apply(sign, self.expr(left), self.expr(right))

    def converted(self, value: GroundTerm, values: range | tuple[str, ...]) -> GroundTerm:
        """The value, as an integer or as a symbol like `values`."""
        if isinstance(values, range):
            return _number(value)
        if isinstance(value, Varying) and _is_number(value):
            raise InputError.at(None, f"an integer cannot be stored in a fact with values {', '.join(values)}", "type")
        return str(value) if isinstance(value, int) else value

    def within(self, value: GroundTerm, values: range | tuple[str, ...]) -> Expr:
        """Whether a value that has been `converted` is one of `values`."""
        if not isinstance(value, Varying):
            return const(value in values)
        if isinstance(values, range):
            low, high = _ends(value)
            at_least = TRUE if low >= values[0] else self.compare(">=", value, values[0])
            return all_of([at_least, TRUE if high <= values[-1] else self.compare("<=", value, values[-1])])
        if set(value.values) <= set(values):
            return TRUE
        return any_of([self._same_symbol(value, symbol) for symbol in values])

    def _fact(self, fact: Fact, fold: bool) -> GroundTerm:
        values = self._facts.predicate(fact).values
        if values is None:
            raise InputError.at(None, f"'{self._facts.words(fact)}' is true or false, and has no other value", "type")
        fixed = self._facts.fixed_value(fact) if fold else None
        return Varying(self._facts.variable(fact), values) if fixed is None else fixed

    def either(self, condition: Expr, then: GroundTerm, otherwise: GroundTerm) -> GroundTerm:
        """One integer or the other."""
        if condition is TRUE or condition is FALSE:
            return then if condition is TRUE else otherwise
        ends = (*_ends(_number(then)), *_ends(_number(otherwise)))
        return Varying(
            case([(condition, self.expr(then)), (TRUE, self.expr(otherwise))]), range(min(ends), max(ends) + 1)
        )

    def calculate(self, sign: Literal["+", "-", "*"], left: GroundTerm, right: GroundTerm) -> GroundTerm:
        left, right = _number(left), _number(right)
        results = [_ARITHMETIC[sign](one, other) for one in _ends(left) for other in _ends(right)]
        if max(map(abs, results)) > LARGEST_INTEGER:
            raise _too_large()
        if isinstance(left, int) and isinstance(right, int):
            return results[0]
        return Varying(apply(sign, self.expr(left), self.expr(right)), range(min(results), max(results) + 1))

    def _same_symbol(self, left: GroundTerm, right: GroundTerm) -> Expr:
        if not isinstance(left, Varying):
            left, right = right, left
        if not isinstance(left, Varying):
            return const(left == right)
        return apply("=", left.expr, self.expr(right)) if isinstance(right, Varying) or right in left.values else FALSE


def _is_number(value: GroundTerm) -> bool:
    return isinstance(value.values, range) if isinstance(value, Varying) else isinstance(value, int)


def _number(value: GroundTerm) -> int | Varying:
    if isinstance(value, str):
        if not re.fullmatch(r"[-+]?[0-9]{1,20}", value):
            raise InputError.at(None, f"'{value}' is used as an integer, but is not one", "type")
        return int(value)
    if isinstance(value, Varying) and isinstance(value.values, tuple):
        raise InputError.at(None, f"a fact with values {', '.join(value.values)} is used as an integer", "type")
    return value


def _ends(value: int | Varying) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else (int(value.values[0]), int(value.values[-1]))


def _too_large() -> InputError:
    message = f"an integer may go beyond ±{LARGEST_INTEGER:,}; narrow the facts' ranges, or use a larger unit"
    return InputError.at(None, message, "value")
