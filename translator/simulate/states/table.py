"""The values of one data fact, under all its keys."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable
from typing import Any

from translator.values import Answer, Unknown, Value, identity, place
from translator.values.index import FEWEST_INDEXED, Index

Entry = tuple[tuple[Value, ...], Answer]


class Table:
    def __init__(self, default: Answer) -> None:
        #: Unknown once a call that has not been made may have set any key.
        self.default = default
        self.entries: dict[Hashable, Entry] = {}
        #: The keys that hold neither false nor null, kept in order so that listing them takes no sorting.
        self._listed: list[Value] = []
        self._places: list[Any] = []
        self._unknown: dict[Hashable, Unknown] = {}
        #: The indexes to tell of each change.
        self.indexes: list[Index] = []

    def put(self, keys: tuple[Value, ...], entry: Entry | None) -> Entry | None:
        """Returns the entry that was there, which can be put back."""
        name = identity(keys)
        before = self.entries.pop(name, None)
        self._unknown.pop(name, None)
        for index in self.indexes:
            index.stale[name] = keys
        if entry is not None:
            self.entries[name] = entry
            if isinstance(entry[1], Unknown):
                self._unknown[name] = entry[1]
        if _is_listed(entry) != _is_listed(before):
            at = bisect_left(self._places, where := place(keys))
            self._places[at : at + _is_listed(before)] = [where] * _is_listed(entry)
            self._listed[at : at + _is_listed(before)] = [keys[0] if len(keys) == 1 else keys] * _is_listed(entry)
        return before

    @property
    def is_worth_indexing(self) -> bool:
        return len(self._listed) >= FEWEST_INDEXED and not self._unknown

    def listed_entry(self, name: Hashable) -> Entry | None:
        return entry if _is_listed(entry := self.entries.get(name)) else None

    def snapshot(self) -> Hashable:
        values = {name: identity(value) for name, (_, value) in self.entries.items()}
        default = identity(self.default)
        # A key that is set to the default is as good as unset, unless it is listed.
        return default, tuple(self._listed), frozenset([item for item in values.items() if item[1] != default])

    def listed(self) -> Answer:
        doubt = self.default if isinstance(self.default, Unknown) else next(iter(self._unknown.values()), None)
        return tuple(self._listed) if doubt is None else doubt.blank()


def _is_listed(entry: Entry | None) -> bool:
    return entry is not None and entry[1] is not None and entry[1] is not False
