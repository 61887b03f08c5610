"""An index on the keys of a fact, as a database keeps one on a table: sorted columns, with their totals.

It answers only what is certain from the order of values. Anything else is left to a walk through all the rows.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from translator.values.conversion import simplest
from translator.values.functions import call
from translator.values.kinds import Answer, Value, identity, kind_of, place

#: A fact with fewer keys is simply walked through.
FEWEST_INDEXED = 16
#: A text is filed under its pieces of this length, laid end to end.
_PIECE = 4
#: About how many rows a set can strike out in the time that it takes to evaluate a condition on one.
_STRUCK_PER_ROW = 200
_ORDERED = {"number", "string", "date", "time", "datetime", "duration"}
_NUMBERS, _STRINGS = ("number", True), ("string", True)

#: Values of one family can be compared with each other. None is for those that are kept in no order.
_Family = tuple[str, bool] | None
#: A stretch of a list of rows.
_Stretch = tuple[list[int], int, int]


class _Row(NamedTuple):
    keys: tuple[Value, ...]
    item: Value
    cells: tuple[Any, ...]


class _Column:
    def __init__(self) -> None:
        #: For each family that is present, its cells with their rows in order, and those rows alone.
        self.families: dict[_Family, tuple[list[tuple[Any, int]], list[int]]] = {}
        self.total: Any = 0

    def change(self, row: int, cell: Any, is_added: bool) -> None:
        cells, rows = self.families.setdefault(family := _family(cell), ([], []))
        at = bisect_left(cells, pair := (cell if family else 0, row))
        if is_added:
            cells.insert(at, pair)
            rows.insert(at, row)
        else:
            del cells[at], rows[at]
        if not rows:
            del self.families[family]
        if family == _NUMBERS:
            self.total += cell if is_added else -cell

    def possible(self, relation: str, other: Any) -> list[_Stretch]:
        """The rows at which `cell relation other` is not certain to be false."""
        family, found = _family(other), []
        for own, (cells, rows) in self.families.items():
            if own is None or own != family or (own[0] == "boolean" and relation not in ("=", "!=")):
                found.append((rows, 0, len(rows)))
                continue
            low, high = bisect_left(cells, (other, -1)), bisect_left(cells, (other, float("inf")))
            found += [(rows, 0, low)] * (relation in ("<", "<=", "!="))
            found += [(rows, low, high)] * (relation in ("=", "<=", ">="))
            found += [(rows, high, len(rows))] * (relation in (">", ">=", "!="))
        return found


class Index:
    """A row for each key, and a column for each relation."""

    def __init__(self, relations: Sequence[str]) -> None:
        self._relations = relations
        self._columns = [_Column() for _ in relations]
        self._rows: dict[int, _Row] = {}
        self._numbers: dict[Hashable, int] = {}
        self._next = count()
        #: The rows that have, or once had, each piece of text.
        self._pieces: defaultdict[str, list[int]] = defaultdict(list)
        #: The keys whose rows are out of date, by their `identity`. The index's owner fills and empties it.
        self.stale: dict[Hashable, tuple[Value, ...]] = {}

    def put(self, keys: tuple[Value, ...], item: Value, cells: tuple[Any, ...]) -> None:
        known = self._rows.get(self._numbers.get(identity(keys), -1))
        if known and self._relations[0] == "occurs_in" and isinstance(item, str) and known.item == item:
            return
        self.drop(keys)
        number = self._numbers[identity(keys)] = next(self._next)
        self._rows[number] = _Row(keys, item, cells)
        for column, cell in zip(self._columns, cells, strict=True):
            column.change(number, cell, True)
        if self._relations[0] == "occurs_in" and isinstance(item, str):
            for piece in {*_pieces(item, 0)}:
                self._pieces[piece].append(number)

    def drop(self, keys: tuple[Value, ...]) -> None:
        if (number := self._numbers.pop(identity(keys), None)) is not None:
            for column, cell in zip(self._columns, self._rows.pop(number).cells, strict=True):
                column.change(number, cell, False)

    def answer(self, function: str | None, others: Sequence[Any]) -> Answer:
        """What the function gives for all the rows, or with none, the items that may pass. None if it cannot say."""
        first = self._columns[0]
        if function is None:
            return self._sifted(others)
        if function == "in":
            items = self._sifted(others)
            return None if items is None else call("in", [others[0], items])
        if len(first.families) != 1:
            return None
        ((family, (cells, _)),) = first.families.items()
        if function == "occurs_in":
            return self._occurs(others[0]) if family == _STRINGS else None
        if function in ("min", "max"):
            # Equal moments may differ in their zones, and then it matters which comes first.
            is_plain = family and family[0] in _ORDERED and family[1]
            return cells[0 if function == "min" else -1][0] if is_plain else None
        return call("+", [simplest(first.total), 0]) if family == _NUMBERS else None

    def _sifted(self, others: Sequence[Any]) -> Value:
        tests = zip(self._columns, self._relations, others, strict=True)
        found = [column.possible(relation, other) for column, relation, other in tests if _family(other)]
        if not found:
            return None
        kept: set[int] | None = None
        for stretches in sorted(found, key=_size):
            if kept is None or _size(stretches) < _STRUCK_PER_ROW * len(kept):
                numbers = chain.from_iterable(rows[start:end] for rows, start, end in stretches)
                kept = set(numbers) if kept is None else kept.intersection(numbers)
        rows = sorted([self._rows[number] for number in kept or ()], key=lambda row: place(row.keys))
        return tuple([row.item for row in rows])

    def _occurs(self, part: object) -> bool | None:
        """A text that holds the part has all of the part's pieces, from one of the first few places on."""
        if not isinstance(part, str) or len(part) < 2 * _PIECE - 1:
            return None
        for start in range(_PIECE):
            rarest = min([self._pieces.get(piece, []) for piece in _pieces(part, start)], key=len)
            if any(number in self._rows and part in self._rows[number].cells[0] for number in reversed(rarest)):
                return True
        return False


def _family(cell: Any) -> _Family:
    kind = kind_of(cell)
    return (kind, getattr(cell, "tzinfo", None) is None) if kind in _ORDERED or kind == "boolean" else None


def _pieces(text: str, start: int) -> list[str]:
    return [text[at : at + _PIECE] for at in range(start, len(text) - _PIECE + 1, _PIECE)]


def _size(stretches: Sequence[_Stretch]) -> int:
    return sum([end - start for _, start, end in stretches])
