"""Cells that cache a value, as in a spreadsheet, and forget it when something they read changes.

A cell depends only on what decided its value last time. Cells know nothing of expressions.
`compute` recurses through plain calls and loops only, as `kripke.text.limits.deep_recursion` requires.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

from kripke.text.limits import deep_recursion

#: With this many readers, it is cheaper to see whether a cell really changed than to make them all stale.
_POPULAR = 16


class Cell:
    """`value` is None while the cell is stale. No fresh cell has a stale one among those it depends on."""

    __slots__ = ("readers", "rechecks", "value")

    def __init__(self, value: Any = None) -> None:
        self.value = value
        self.readers: list[Cell] = []
        self.rechecks = 0

    def get(self) -> Any:
        if self.value is None:
            self.value = self.compute()
        return self.value

    def read(self, reader: Cell) -> Any:
        """The value, on which `reader` now depends."""
        if self.value is None:
            self.value = self.compute()
        self.readers.append(reader)
        return self.value

    def compute(self) -> Any:
        raise NotImplementedError


class Constant(Cell):
    __slots__ = ()

    def read(self, reader: Cell) -> Any:
        return self.value


class Variable(Cell):
    """A cell that is set from outside."""

    __slots__ = ("name", "tests")

    def __init__(self, name: str, value: Any) -> None:
        super().__init__(value)
        self.name = name
        #: Under each value, the `OneOf` cells that list it. A change concerns only those of two values.
        self.tests: dict[Any, list[Cell]] = {}

    def compute(self) -> Any:
        raise KeyError(self.name)

    def change(self, value: Any) -> list[Cell]:
        """Takes the value, and returns the cells that may no longer be right."""
        affected, self.readers = self.readers, []
        if self.tests:
            affected += self.tests.get(self.value, ())
            affected += self.tests.get(value, ())
        self.value = value
        return affected


class OneOf(Cell):
    """Whether a variable has one of some constant values."""

    __slots__ = ("values", "variable")

    def __init__(self, variable: Variable, values: Collection[Any]) -> None:
        super().__init__()
        self.variable, self.values = variable, values
        for value in values:
            variable.tests.setdefault(value, []).append(self)

    def compute(self) -> bool:
        return self.variable.get() in self.values


class Function(Cell):
    """A function of all its operands."""

    __slots__ = ("function", "operands")

    def __init__(self, function: Callable[..., Any], operands: Sequence[Cell]) -> None:
        super().__init__()
        self.function, self.operands = function, operands

    def compute(self) -> Any:
        return self.function(*[operand.read(self) for operand in self.operands])


class Junction(Cell):
    """An And, which one False decides, or an Or, which one True does. It depends on that operand alone."""

    __slots__ = ("decisive", "operands")

    def __init__(self, decisive: bool, operands: list[Cell]) -> None:
        super().__init__()
        self.decisive: bool = decisive
        self.operands = operands

    def compute(self) -> bool:
        operands = self.operands
        for index, operand in enumerate(operands):
            if operand.get() == self.decisive:
                operand.read(self)
                # An operand that keeps flipping loses the first place to one that does not.
                operands[0], operands[index] = operand, operands[0]
                return self.decisive
        for operand in operands:
            operand.read(self)
        return not self.decisive


class FirstTrue(Cell):
    """The outcome of the first guard that holds; False if none does."""

    __slots__ = ("branches",)

    def __init__(self, branches: Sequence[tuple[Cell, Cell | None]]) -> None:
        """A guard with no outcome is itself a `FirstTrue`, and supplies its own."""
        super().__init__()
        self.branches = branches

    def compute(self) -> Any:
        for guard, outcome in self.branches:
            if found := guard.read(self):
                return outcome or found
        return False


class Chosen(Cell):
    """The value of the cell that `choice` yields."""

    __slots__ = ("choice",)

    def __init__(self, choice: FirstTrue) -> None:
        super().__init__()
        self.choice = choice

    def compute(self) -> Any:
        return self.choice.read(self).read(self)


class Alarm(Cell):
    """Puts itself on the list `ringing` whenever the cell that it watches may have changed."""

    __slots__ = ("key", "ringing", "watched")

    def __init__(self, key: Any, watched: Cell, ringing: list[Alarm]) -> None:
        super().__init__()
        self.key, self.watched, self.ringing = key, watched, ringing
        ringing.append(self)

    def compute(self) -> Any:
        return self.watched.read(self)


def invalidate(pending: list[Cell]) -> None:
    """Makes stale the given cells, and whatever depends on them."""
    suspects: dict[Cell, None] = {}
    while pending or suspects:
        if pending:
            cell = pending.pop()
            if cell.value is None:
                continue
            # Counting the rechecks bounds their cost by that of the invalidation that they put off.
            if len(cell.readers) > _POPULAR + cell.rechecks:
                suspects[cell] = None
                continue
            cell.value = None
            if isinstance(cell, Alarm):
                cell.ringing.append(cell)
        else:
            cell, _ = suspects.popitem()
            cell.rechecks += 1
            with deep_recursion():
                before, cell.value = cell.value, cell.compute()
            if cell.value == before:
                continue
        pending += cell.readers
        cell.readers, cell.rechecks = [], 0
