"""The expansion laws of LTL: a formula at one position, in terms of that position and its two neighbours.

The linear encoding applies them to the positions of a path, and the tableau to latches.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from bmc.circuit.gates import FALSE, TRUE
from kripke.text.diagnostics import InternalError
from ltl import formula as ltl
from ltl.formula import Formula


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


def expand(node: Formula[int], here: Position, gates: Gates) -> int:
    """A literal that implies that `node`, in negation normal form, holds here."""
    now, both, either = here.now, gates.all_of, gates.any_of
    match node:
        case ltl.Atom(literal):
            return here.atom(literal)
        case ltl.Not(atom):
            return -now(atom)
        case ltl.And(parts):
            return both(map(now, parts))
        case ltl.Or(parts):
            return either(map(now, parts))
        case ltl.Next(operand):
            return here.promise(operand)
        case ltl.Eventually(goal):
            return either((now(goal), here.promise(node)))
        case ltl.Always(held):
            return both((now(held), here.promise(node)))
        case ltl.Until(held, goal):
            return either((now(goal), both((now(held), here.promise(node)))))
        case ltl.Release(release, held):
            return both((now(held), either((now(release), here.promise(node)))))
        case ltl.Yesterday(operand):
            return here.before(operand, at_start=False)
        case ltl.WeakYesterday(operand):
            return here.before(operand, at_start=True)
        case ltl.Once(event):
            return either((now(event), here.before(node, at_start=False)))
        case ltl.Historically(held):
            return both((now(held), here.before(node, at_start=True)))
        case ltl.Since(held, event):
            return either((now(event), both((now(held), here.before(node, at_start=False)))))
        case ltl.Trigger(trigger, held):
            return both((now(held), either((now(trigger), here.before(node, at_start=True)))))
        case ltl.Truth(value):
            return TRUE if value else FALSE
    raise InternalError(f"{type(node).__name__} does not belong in an LTL formula in negation normal form")
