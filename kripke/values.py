"""Values, the finite domains that variables range over, and the sorts of expressions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Word(NamedTuple):
    """A word's value. `number` is negative for a signed word whose top bit is set."""

    number: int
    width: int
    signed: bool = False

    @classmethod
    def wrapped(cls, number: int, width: int, signed: bool) -> Word:
        """The word that holds the low `width` bits of `number`."""
        number &= (1 << width) - 1
        return cls(number - (1 << width) if signed and number >> (width - 1) else number, width, signed)

    def __str__(self) -> str:
        return f"{'-' if self.number < 0 else ''}0{'s' if self.signed else 'u'}d{self.width}_{abs(self.number)}"


#: Integers are 32 bits wide.
INTEGER_RANGE = range(-(2**31), 2**31)

_MOST_LISTED = 12

#: A string is a symbol of an enumeration.
Value = bool | int | str | Word


class Sort(NamedTuple):
    """The type of an expression. `mixed` holds integers and symbols; `width` and `signed` describe words."""

    kind: Literal["boolean", "integer", "symbolic", "mixed", "word"]
    width: int = 0
    signed: bool = False
    is_set: bool = False

    def __str__(self) -> str:
        name = f"{'signed' if self.signed else 'unsigned'} word[{self.width}]" if self.kind == "word" else self.kind
        return f"{name} set" if self.is_set else name


BOOLEAN, INTEGER, SYMBOLIC, MIXED = Sort("boolean"), Sort("integer"), Sort("symbolic"), Sort("mixed")


def sort_of(value: Value) -> Sort:
    if isinstance(value, Word):
        return Sort("word", value.width, value.signed)
    return BOOLEAN if isinstance(value, bool) else INTEGER if isinstance(value, int) else SYMBOLIC


class BooleanDomain(NamedTuple):
    """FALSE and TRUE."""

    values: tuple[bool, bool] = (False, True)

    @property
    def sort(self) -> Sort:
        return BOOLEAN


class RangeDomain(NamedTuple):
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1)

    @property
    def sort(self) -> Sort:
        return INTEGER


class EnumDomain(NamedTuple):
    """Distinct symbols, integers, or both."""

    values: tuple[int | str, ...]

    @property
    def sort(self) -> Sort:
        kinds = set(map(type, self.values))
        return MIXED if len(kinds) > 1 else SYMBOLIC if str in kinds else INTEGER


class WordDomain(NamedTuple):
    """Every word of one width."""

    width: int
    signed: bool = False

    @property
    def values(self) -> Iterable[Word]:
        return (Word.wrapped(bits, self.width, self.signed) for bits in range(1 << self.width))

    @property
    def sort(self) -> Sort:
        return Sort("word", self.width, self.signed)


Domain = BooleanDomain | RangeDomain | EnumDomain | WordDomain


def size_of(domain: Domain) -> int:
    if isinstance(domain, WordDomain):
        return 1 << domain.width
    return domain.high - domain.low + 1 if isinstance(domain, RangeDomain) else len(domain.values)


def sole_value(domain: Domain) -> Value | None:
    """The domain's value, if it has just one."""
    if isinstance(domain, RangeDomain):
        return domain.low if domain.low == domain.high else None
    return domain.values[0] if isinstance(domain, EnumDomain) and len(domain.values) == 1 else None


def describe(domain: RangeDomain | EnumDomain) -> str:
    """As it is declared, but for the end of a long enumeration."""
    if isinstance(domain, RangeDomain):
        return f"{domain.low}..{domain.high}"
    rest = ", ..." if len(domain.values) > _MOST_LISTED else ""
    return f"{{{', '.join(map(str, domain.values[:_MOST_LISTED]))}{rest}}}"
