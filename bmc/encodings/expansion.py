"""The fixed-point laws of LTL: a formula at one position, in terms of that position and its two neighbours.

The linear encoding applies them to the positions of a path, and the tableau to latches.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from bmc.circuit.gates import FALSE, TRUE
from kripke.text.diagnostics import InternalError
from ltl.formula import (
    Always,
    And,
    Atom,
    Eventually,
    Formula,
    Historically,
    Next,
    Not,
    Once,
    Or,
    Release,
    Since,
    Trigger,
    Truth,
    Until,
    WeakYesterday,
    Yesterday,
)


class Gates(Protocol):
    def all_of(self, literals: Iterable[int]) -> int: ...
    def any_of(self, literals: Iterable[int]) -> int: ...


class Position(Protocol):
    def atom(self, literal: int) -> int:
        """The atom's value here."""

    def now(self, node: Formula[int]) -> int:
        """Implies that an operand holds here."""

    def promise(self, node: Formula[int]) -> int:
        """Implies that `node` holds at the next position."""

    def before(self, node: Formula[int], at_start: bool) -> int:
        """Implies that `node` held at the previous position. It is `at_start` where there is none."""


def unfold(node: Formula[int], here: Position, gates: Gates) -> int:
    """A literal that implies that `node`, in negation normal form, holds here."""
    now, both, either = here.now, gates.all_of, gates.any_of
    match node:
        case Atom(literal):
            return here.atom(literal)
        case Not(atom):
            return -now(atom)
        case And(parts):
            return both(map(now, parts))
        case Or(parts):
            return either(map(now, parts))
        case Next(operand):
            return here.promise(operand)
        case Eventually(goal):
            return either((now(goal), here.promise(node)))
        case Always(held):
            return both((now(held), here.promise(node)))
        case Until(held, goal):
            return either((now(goal), both((now(held), here.promise(node)))))
        case Release(release, held):
            return both((now(held), either((now(release), here.promise(node)))))
        case Yesterday(operand):
            return here.before(operand, at_start=False)
        case WeakYesterday(operand):
            return here.before(operand, at_start=True)
        case Once(event):
            return either((now(event), here.before(node, at_start=False)))
        case Historically(held):
            return both((now(held), here.before(node, at_start=True)))
        case Since(held, event):
            return either((now(event), both((now(held), here.before(node, at_start=False)))))
        case Trigger(trigger, held):
            return both((now(held), either((now(trigger), here.before(node, at_start=True)))))
        case Truth(value):
            return TRUE if value else FALSE
    raise InternalError(f"{type(node).__name__} does not belong in an LTL formula in negation normal form")
