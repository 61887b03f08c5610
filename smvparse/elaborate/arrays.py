"""Arrays, which exist only while a model is read: in the model, each element is a variable of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kripke.expr import Expr


class Array:
    """Elements are made on demand, so that `grid[i][0]` costs one column and not the whole grid."""

    __slots__ = ("_elements", "_make", "indexes", "name")

    def __init__(self, name: str, indexes: range, make: Callable[[int], Item]) -> None:
        self.name = name
        self.indexes = indexes
        self._make = make
        self._elements: dict[int, Item] = {}

    def element(self, index: int) -> Item:
        if index not in self._elements:
            self._elements[index] = self._make(index)
        return self._elements[index]

    @property
    def bounds(self) -> str:
        return f"{self.indexes[0]}..{self.indexes[-1]}"


#: What a name or an expression stands for.
Item = Expr | Array


def shape_of(item: Item) -> list[range]:
    """The indexes of each dimension; none for a scalar."""
    shape = []
    while isinstance(item, Array):
        shape.append(item.indexes)
        item = item.element(item.indexes[0])
    return shape


def scalars_of(item: Item) -> Iterator[Expr]:
    """In row-major order."""
    pending = [item]
    while pending:
        top = pending.pop()
        if isinstance(top, Array):
            pending += reversed([top.element(index) for index in top.indexes])
        else:
            yield top
