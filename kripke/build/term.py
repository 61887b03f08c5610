"""Expressions written with Python's operators, for `kripke.build.builder`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from kripke.expr import Expr, apply, choice, const, interval, next_value
from kripke.sorts import Operator, SortError
from kripke.text.diagnostics import InputError, Location
from kripke.values import BOOLEAN, INTEGER_RANGE, Sort, Word
from ltl.formula import And, Atom, Formula, Iff, Implies, Or


def _infix(operator: Operator) -> Callable[[Term, Operand], Term]:
    return lambda term, other: _applied(operator, term, other)


def _reflected(operator: Operator) -> Callable[[Term, int], Term]:
    """The method that Python calls when the term is the right operand, as in `1 + x`."""
    return lambda term, other: _applied(operator, other, term)


class Term(Atom[Expr]):
    """A value in a state or on a step. A boolean one is also a formula, so `Always(x < 3)` works.

    Write `x.eq(1)` for equality, and `&`, `|` and `~` for logic: Python's `==`, `and`, `or` and `not` raise TypeError.
    """

    __slots__ = ()
    __hash__ = object.__hash__

    @property
    def next(self) -> Term:
        """The value in the state that the step leads to."""
        with blaming_the_caller():
            return Term(next_value(self.value))

    def eq(self, other: Operand) -> Term:
        return _applied("=", self, other)

    def ne(self, other: Operand) -> Term:
        return _applied("!=", self, other)

    def is_in(self, options: Collection[Operand]) -> Term:
        return _applied("in", self, options)

    def div(self, other: Operand) -> Term:
        """The quotient, rounded towards zero as in SMV, and unlike Python's `//`."""
        return _applied("/", self, other)

    def mod(self, other: Operand) -> Term:
        """The remainder, which has the sign of `self` as in SMV, and unlike Python's `%`."""
        return _applied("mod", self, other)

    def implies(self, other: Any) -> Any:
        return Implies(self, other) if _is_temporal(other) else _applied("->", self, other)

    def iff(self, other: Any) -> Any:
        return Iff(self, other) if _is_temporal(other) else _applied("<->", self, other)

    def __and__(self, other: Any) -> Any:
        return And((self, other)) if _is_temporal(other) else _applied("&", self, other)

    def __or__(self, other: Any) -> Any:
        return Or((self, other)) if _is_temporal(other) else _applied("|", self, other)

    def __invert__(self) -> Term:
        return _applied("!", self)

    def __neg__(self) -> Term:
        return _applied("neg", self)

    __rand__, __ror__, __xor__ = _reflected("&"), _reflected("|"), _infix("xor")
    __add__, __sub__, __mul__ = _infix("+"), _infix("-"), _infix("*")
    __radd__, __rsub__, __rmul__ = _reflected("+"), _reflected("-"), _reflected("*")
    __lt__, __le__, __gt__, __ge__ = _infix("<"), _infix("<="), _infix(">"), _infix(">=")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("== and != do not compare terms; write x.eq(y) or x.ne(y)")

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value in Python; write &, | and ~, and put comparisons in parentheses")

    def __repr__(self) -> str:
        return f"<Term {getattr(self.value, 'name', self.value.sort)}>"


#: A string is a symbol of an enumeration.
Operand = Term | bool | int | str


def as_expr(value: object, beside: Sort = BOOLEAN) -> Expr:
    """A collection is a choice of its members. Beside a word, a Python integer is a word."""
    if isinstance(value, Term):
        return value.value
    if isinstance(value, bool | str):
        return const(value)
    if isinstance(value, int):
        return _number(value, beside)
    if isinstance(value, range) and value and value.step == 1 and beside.kind != "word":
        for end in (value[0], value[-1]):
            _number(end, beside)
        return interval(value[0], value[-1])
    if isinstance(value, set | frozenset | list | tuple | range):
        if not value:
            raise SortError("a choice needs at least one option")
        if beside.kind == "word":
            raise SortError("there are no sets of words; join comparisons with |, or choose with an input and a case")
        options = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return choice([as_expr(option, beside) for option in options])
    if isinstance(value, Formula):
        raise SortError("a temporal formula can be checked, but cannot be part of the model")
    raise TypeError(f"expected a term, a boolean, an integer, a string or a collection of them, not {value!r}")


def sort_among(values: Collection[object]) -> Sort:
    """The sort of the first term, which tells how to read the Python integers beside it."""
    return next((value.value.sort for value in values if isinstance(value, Term)), BOOLEAN)


def caller() -> Location:
    """The line of the user's program that is building the model."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("kripke", "contextlib"):
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno, 1)


@contextmanager
def blaming_the_caller() -> Iterator[None]:
    try:
        yield
    except SortError as error:
        raise InputError.at(caller(), str(error), "type") from None


def _number(number: int, beside: Sort) -> Expr:
    if beside.kind != "word":
        if number not in INTEGER_RANGE:
            raise SortError(f"{number} does not fit in a 32-bit integer")
        return const(number)
    word = Word.wrapped(number, beside.width, beside.signed)
    if word.number != number:
        raise SortError(f"{number} does not fit in {beside}")
    return const(word)


def _is_temporal(value: object) -> bool:
    return isinstance(value, Formula) and not isinstance(value, Term)


def _applied(operator: Operator, *operands: object) -> Term:
    with blaming_the_caller():
        beside = sort_among(operands)
        return Term(apply(operator, *[as_expr(operand, beside) for operand in operands], where=caller()))
