"""Typed expressions over a model's variables.

Nodes are immutable and compare by identity, so an expression is a shared graph. Build them with the
lower-case functions, which work out the sort and raise `SortError` on a misfit. There are no arrays
or modules here: a front end flattens them to scalar variables named like `cell[2].busy`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kripke.sorts import Operator, SortError, common_sort, result_sort
from kripke.text.diagnostics import Location
from kripke.values import BOOLEAN, INTEGER, Domain, Sort, Value, sort_of
from ltl.formula import postorder

#: The bits of `Expr.reads`. An expression with neither is about one state; any other is about a step.
READS_INPUT, READS_NEXT = 1, 2

#: An `input` labels the step that leaves a state. A `frozen` variable keeps its initial value.
Role = Literal["state", "input", "frozen"]


class Expr:
    """Base of all expressions."""

    __slots__ = ()
    sort: Sort
    reads: int

    @property
    def operands(self) -> tuple[Expr, ...]:
        """The direct subexpressions."""
        return ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {getattr(self, 'name', self.sort)}>"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Const(Expr):
    value: Value
    sort: Sort
    reads: int = 0


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Var(Expr):
    """A variable: its declaration, and its value in the current state or step."""

    name: str
    domain: Domain
    role: Role
    sort: Sort
    reads: int
    where: Location | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Define(Expr):
    """A named expression. It is a macro: each use of a set-valued one chooses afresh."""

    name: str
    body: Expr
    sort: Sort
    reads: int

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.body,)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class NextValue(Expr):
    """`next(e)`: the value of `e` in the state that the step leads to."""

    operand: Expr
    sort: Sort
    reads: int

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.operand,)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Apply(Expr):
    operator: Operator
    arguments: tuple[Expr, ...]
    sort: Sort
    reads: int
    where: Location | None

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.arguments


class ArrayRead(NamedTuple):
    """What a `Case` stands for that has one branch for each index of an array."""

    array: str
    position: Expr
    low: int
    high: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Case(Expr):
    """The value of the first (guard, value) branch whose guard holds; of the last branch if none does."""

    branches: tuple[tuple[Expr, Expr], ...]
    sort: Sort
    reads: int
    where: Location | None
    array_read: ArrayRead | None = None

    @property
    def operands(self) -> tuple[Expr, ...]:
        return tuple(part for branch in self.branches for part in branch)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Choice(Expr):
    """The union of its options, each a value or a set. Assigning a set picks any one member."""

    options: tuple[Expr, ...]
    sort: Sort
    reads: int

    @property
    def operands(self) -> tuple[Expr, ...]:
        return self.options


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Interval(Expr):
    """The set of integers from `low` to `high`, both included; never empty."""

    low: int
    high: int
    sort: Sort
    reads: int = 0


TRUE, FALSE = Const(True, BOOLEAN), Const(False, BOOLEAN)


def const(value: Value) -> Const:
    return TRUE if value is True else FALSE if value is False else Const(value, sort_of(value))


def variable(name: str, domain: Domain, role: Role = "state", where: Location | None = None) -> Var:
    return Var(name, domain, role, domain.sort, READS_INPUT if role == "input" else 0, where)


def define(name: str, body: Expr) -> Define:
    return Define(name, body, body.sort, body.reads)


def next_value(operand: Expr) -> NextValue:
    if operand.reads:
        raise SortError(f"next() cannot contain {'next()' if operand.reads & READS_NEXT else 'an input variable'}")
    return NextValue(operand, operand.sort, READS_NEXT)


def apply(operator: Operator, *arguments: Expr, where: Location | None = None) -> Apply:
    constants: Sequence[int] = ()
    if operator in ("slice", "extend", "resize"):
        constants = [part.value for part in arguments[1:] if isinstance(part, Const) and type(part.value) is int]
    sort = result_sort(operator, [argument.sort for argument in arguments], constants)
    return Apply(operator, arguments, sort, _reads(arguments), where)


def case(branches: Iterable[tuple[Expr, Expr]], where: Location | None = None, read: ArrayRead | None = None) -> Case:
    listed = tuple(branches)
    guards, values = zip(*listed, strict=True)
    for guard in guards:
        if guard.sort != BOOLEAN:
            raise SortError(f"a case condition must be boolean, not {guard.sort}")
    return Case(listed, _common_sort(values, "a case's branches"), _reads(guards) | _reads(values), where, read)


def choice(options: Iterable[Expr]) -> Choice:
    listed = tuple(options)
    return Choice(listed, _common_sort(listed, "a set's members")._replace(is_set=True), _reads(listed))


def interval(low: int, high: int) -> Interval:
    if low > high:
        raise SortError(f"the range {low}..{high} is empty")
    return Interval(low, high, INTEGER._replace(is_set=True))


def negate(operand: Expr) -> Expr:
    """`!operand`, with constants folded."""
    return FALSE if operand is TRUE else TRUE if operand is FALSE else apply("!", operand)


def all_of(parts: Iterable[Expr]) -> Expr:
    """The conjunction, with constants folded."""
    return _junction("&", parts, neutral=TRUE, absorbing=FALSE)


def any_of(parts: Iterable[Expr]) -> Expr:
    """The disjunction, with constants folded."""
    return _junction("|", parts, neutral=FALSE, absorbing=TRUE)


def subexpressions(roots: Iterable[Expr]) -> list[Expr]:
    """Each distinct node once, operands before the nodes that use them."""
    return postorder(roots)


def variables_in(roots: Iterable[Expr]) -> list[Var]:
    return [node for node in subexpressions(roots) if isinstance(node, Var)]


def _junction(operator: Operator, parts: Iterable[Expr], neutral: Const, absorbing: Const) -> Expr:
    kept = dict.fromkeys(parts)
    kept.pop(neutral, None)
    if absorbing in kept:
        return absorbing
    return apply(operator, *kept) if len(kept) > 1 else next(iter(kept), neutral)


def _common_sort(parts: Sequence[Expr], what: str) -> Sort:
    sorts = [part.sort for part in parts]
    sort = common_sort(sorts)
    if sort is None:
        raise SortError(f"{what} mix {' and '.join(map(str, dict.fromkeys(sorts)))}")
    return sort


def _reads(parts: Iterable[Expr]) -> int:
    reads = 0
    for part in parts:
        reads |= part.reads
    return reads
