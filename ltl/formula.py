"""Temporal formulas over any kind of atom.

Nodes are immutable and compare by identity, so a formula may be a large shared graph: nothing here
hashes or walks a subtree twice, and nothing recurses.

>>> request, grant = Atom("request"), Atom("grant")
>>> atoms(Always(Implies(request, Eventually(grant))))
['request', 'grant']
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

A = TypeVar("A")
B = TypeVar("B")
_Node = TypeVar("_Node", bound=Any)


class Formula(Generic[A]):
    """A formula whose atoms hold values of type `A`. `&`, `|` and `~` combine formulas."""

    __slots__ = ()

    @property
    def operands(self) -> tuple[Formula[A], ...]:
        """The direct subformulas."""
        return ()

    def __and__(self, other: Formula[A]) -> Formula[A]:
        return And((self, other))

    def __or__(self, other: Formula[A]) -> Formula[A]:
        return Or((self, other))

    def __invert__(self) -> Formula[A]:
        return Not(self)


@dataclass(frozen=True, slots=True, eq=False)
class Truth(Formula[A]):
    """TRUE or FALSE."""

    value: bool


@dataclass(frozen=True, slots=True, eq=False)
class Atom(Formula[A]):
    """A statement about one position of a path."""

    value: A


@dataclass(frozen=True, slots=True, eq=False)
class Unary(Formula[A]):
    """Base of the operators with one operand."""

    operand: Formula[A]

    @property
    def operands(self) -> tuple[Formula[A], ...]:
        return (self.operand,)


@dataclass(frozen=True, slots=True, eq=False)
class Binary(Formula[A]):
    """Base of the operators with two operands."""

    left: Formula[A]
    right: Formula[A]

    @property
    def operands(self) -> tuple[Formula[A], ...]:
        return (self.left, self.right)


@dataclass(frozen=True, slots=True, eq=False)
class Junction(Formula[A]):
    """Base of the operators with any number of operands."""

    parts: tuple[Formula[A], ...]

    @property
    def operands(self) -> tuple[Formula[A], ...]:
        return self.parts


class And(Junction[A]):
    """Every part holds."""


class Or(Junction[A]):
    """Some part holds."""


class Not(Unary[A]):
    """`!p`."""


class Implies(Binary[A]):
    """`p -> q`."""


class Iff(Binary[A]):
    """`p <-> q`."""


class Next(Unary[A]):
    """`X p`: p holds at the next position."""


class Eventually(Unary[A]):
    """`F p`: p holds now or later."""


class Always(Unary[A]):
    """`G p`: p holds from now on."""


class Until(Binary[A]):
    """`p U q`: q holds now or later, and p holds at every position before that."""


class Release(Binary[A]):
    """`p V q`: q holds up to and including the first position where p does, or for ever."""


class Yesterday(Unary[A]):
    """`Y p`: there is a previous position, and p held there."""


class WeakYesterday(Unary[A]):
    """`Z p`: if there is a previous position, p held there."""


class Once(Unary[A]):
    """`O p`: p holds now or held earlier."""


class Historically(Unary[A]):
    """`H p`: p holds now and always has."""


class Since(Binary[A]):
    """`p S q`: q holds now or held earlier, and p has held at every position after that."""


class Trigger(Binary[A]):
    """`p T q`: q has held since the last position where p did, that one included, or always."""


class AllPaths(Unary[A]):
    """CTL's `A`: `AG p` is `AllPaths(Always(p))`. Not part of LTL."""


class SomePath(Unary[A]):
    """CTL's `E`: `EF p` is `SomePath(Eventually(p))`. Not part of LTL."""


FUTURE_OPERATORS = (Next, Eventually, Always, Until, Release)
PAST_OPERATORS = (Yesterday, WeakYesterday, Once, Historically, Since, Trigger)


def postorder(roots: Iterable[_Node]) -> list[_Node]:
    """Each distinct node of a shared graph once, after its `operands`. It serves formulas and expressions alike."""
    ordered: list[_Node] = []
    seen: set[_Node] = set()
    stack = [iter(roots)]
    path: list[_Node] = []
    while stack:
        for node in stack[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                stack.append(iter(node.operands))
                break
        else:
            stack.pop()
            if path:
                ordered.append(path.pop())
    return ordered


def subformulas(formula: Formula[A]) -> list[Formula[A]]:
    """Each distinct node once, operands before the nodes that use them, `formula` last."""
    return postorder([formula])


def atoms(formula: Formula[A]) -> list[A]:
    """The distinct values of the formula's atoms, left to right."""
    return list(dict.fromkeys(node.value for node in subformulas(formula) if isinstance(node, Atom)))


def with_operands(node: Formula[A], operands: Sequence[Formula[B]]) -> Formula[B]:
    """The operator of `node`, applied to other operands."""
    operator: Callable[..., Formula[B]] = type(node)  # type: ignore[assignment]
    match node:
        case Truth(value):
            return Truth(value)
        case Junction():
            return operator(tuple(operands))
        case Unary() | Binary():
            return operator(*operands)
    raise TypeError(f"{type(node).__name__} has no operands")


def map_atoms(formula: Formula[A], replace: Callable[[A], Formula[B]]) -> Formula[B]:
    """The formula with each atom replaced by a formula over other atoms."""
    mapped: dict[Formula[A], Formula[B]] = {}
    for node in subformulas(formula):
        if isinstance(node, Atom):
            mapped[node] = replace(node.value)
        else:
            mapped[node] = with_operands(node, [mapped[operand] for operand in node.operands])
    return mapped[formula]
