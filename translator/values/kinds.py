"""What a value is, and the two answers that are not values."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from typing import Any, TypeAlias

from translator.immutable import immutable

#: A `datetime` is a `date` to Python, but a kind of its own here.
Value: TypeAlias = "bool | int | Fraction | str | date | time | timedelta | tuple[Value, ...] | Record | None"
#: What an expression comes to.
Answer: TypeAlias = "Value | Undefined | Unknown"


class Record(Mapping[str, Value]):
    """Named fields that never change."""

    __slots__ = ("_fields",)

    def __init__(self, fields: Mapping[str, Value] | Iterable[tuple[str, Value]] = ()) -> None:
        self._fields = dict(fields)

    def __getitem__(self, name: str) -> Value:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __hash__(self) -> int:
        return hash(frozenset(self._fields.items()))

    def __repr__(self) -> str:
        return f"Record({self._fields!r})"


@immutable
class Undefined:
    """A missing field, a wrong type, a fact with no value, a division by zero. It satisfies no condition."""

    why: str


@immutable
class Unknown:
    """A value that depends on the result of a call which has not been made."""

    #: The step of that call, counted from 1.
    origin: int
    #: Two unknowns with one token are the same value.
    token: str = ""
    #: It may turn out to be undefined, so that no condition on it can be shown to hold, nor its negation.
    is_blank: bool = False
    #: If it is not a result that is awaited, what else keeps the value from being known.
    obstacle: str | None = None

    def blank(self) -> Unknown:
        return Unknown(self.origin, "", True, self.obstacle)

    def derived(self, *how: object) -> Unknown:
        """Another unknown. `how` must say all that it is worked out from."""
        from hashlib import sha256

        return self if self.is_blank else Unknown(self.origin, sha256(repr((self, how)).encode()).hexdigest())


_KIND_OF = {
    type(None): "null", bool: "boolean", int: "number", Fraction: "number", str: "string", date: "date", time: "time",
    datetime: "datetime", timedelta: "duration", tuple: "list", Record: "record",
}  # fmt: skip
KINDS = tuple(dict.fromkeys(_KIND_OF.values()))


def kind_of(value: Answer) -> str:
    return _KIND_OF.get(type(value), "undefined")


def identity(value: Answer) -> Hashable:
    """Equal for equal values only. Python itself takes True for 1."""
    if value is True or value is False:
        return bool, value
    if type(value) is tuple:
        return tuple(map(identity, value))
    if type(value) is Record:
        return frozenset((name, identity(field)) for name, field in value.items())
    return value


def place(value: Value) -> tuple[Any, ...]:
    """Sorts values of all kinds, so that equal ones stand alike."""
    if isinstance(value, Record):
        return "record", sorted((name, place(field)) for name, field in value.items())
    if isinstance(value, tuple):
        return "list", [*map(place, value)]
    return kind_of(value), getattr(value, "tzinfo", None) is None, value
