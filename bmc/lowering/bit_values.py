"""The circuit form of an expression's value, and the two things done to values of every sort: compare and select."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.lowering import bits, integers
from bmc.lowering.bits import Bits
from bmc.lowering.integers import Integer
from kripke.values import Value, Word


class WordBits(NamedTuple):
    bits: Bits
    signed: bool


class EnumBits(NamedTuple):
    """A symbol, or in a mixed enumeration perhaps an integer. Exactly one of `tests` and `is_integer` holds."""

    tests: Mapping[str, int]
    is_integer: int = FALSE
    integer: Integer = integers.constant(0)


#: A value as literals of the circuit. A boolean is one literal.
BitValue = int | Integer | WordBits | EnumBits

#: Literals by position; a missing position is FALSE. So a long `case` over a long enumeration stays linear.
SparseBits = Mapping[int, int]


def constant(value: Value) -> BitValue:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, Word):
        return WordBits(bits.constant(value.number, value.width), value.signed)
    return EnumBits({value: TRUE}) if isinstance(value, str) else integers.constant(value)


def value_of(value: BitValue, holds: Callable[[int], bool]) -> Value:
    """What it stands for, given the truth of its literals."""
    match value:
        case Integer(vector, low, _):
            return Word.wrapped(number_of(vector, holds), len(vector), low < 0).number
        case WordBits(vector, signed):
            return Word.wrapped(number_of(vector, holds), len(vector), signed)
        case EnumBits(tests, _, integer):
            return next((symbol for symbol, test in tests.items() if holds(test)), None) or value_of(integer, holds)
    return holds(value)


def literals_of(value: BitValue) -> Sequence[int]:
    if isinstance(value, EnumBits):
        return (*value.tests.values(), *value.integer.bits)
    return (value,) if isinstance(value, int) else value.bits


def number_of(vector: Sequence[int], holds: Callable[[int], bool]) -> int:
    return sum(1 << position for position, bit in enumerate(vector) if holds(bit))


def as_enum_bits(value: BitValue) -> EnumBits:
    if isinstance(value, Integer):
        return EnumBits({}, TRUE, value)
    assert isinstance(value, EnumBits)
    return value


def equal(circuit: Circuit, left: BitValue, right: BitValue) -> int:
    if isinstance(left, int) and isinstance(right, int):
        return circuit.iff(left, right)
    if isinstance(left, Integer) and isinstance(right, Integer):
        return integers.equal(circuit, left, right)
    if isinstance(left, WordBits) and isinstance(right, WordBits):
        return bits.equal(circuit, left.bits, right.bits)
    few, many = as_enum_bits(left), as_enum_bits(right)
    if len(few.tests) > len(many.tests):
        few, many = many, few
    matches = [circuit.both(test, many.tests.get(symbol, FALSE)) for symbol, test in few.tests.items()]
    if FALSE not in (few.is_integer, many.is_integer):
        same_integer = integers.equal(circuit, few.integer, many.integer)
        matches.append(circuit.all_of((few.is_integer, many.is_integer, same_integer)))
    return matches[0] if len(matches) == 1 else circuit.any_of(matches)


def merge(circuit: Circuit, selectors: Sequence[int], vectors: Sequence[SparseBits]) -> dict[int, int]:
    """The vector whose selector holds, given that exactly one does."""
    columns: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for selector, vector in zip(selectors, vectors, strict=True):
        for position, literal in vector.items():
            columns[position][literal].append(selector)
    return {
        position: circuit.any_of([circuit.both(circuit.any_of(group), literal) for literal, group in column.items()])
        for position, column in columns.items()
    }


def select(values: Sequence[BitValue], choose: Callable[[Sequence[SparseBits]], SparseBits]) -> BitValue:
    """One of `values`. `choose` does the selecting, on the values laid out as vectors of one shape."""
    first = values[0]
    if isinstance(first, int):
        return choose([{0: value} for value in values if isinstance(value, int)]).get(0, FALSE)
    if isinstance(first, WordBits):
        chosen = choose([dict(enumerate(literals_of(value))) for value in values])
        return WordBits(dense(chosen, len(first.bits)), first.signed)
    options = [as_enum_bits(value) for value in values]
    numeric = [option.integer for option in options if option.is_integer != FALSE] or [integers.constant(0)]
    low, high = min(integer.low for integer in numeric), max(integer.high for integer in numeric)
    width = integers.width_of(low, high)
    # The layout: the integer's bits, then whether it is one, then a test for each symbol.
    positions: dict[str, int] = {}
    vectors = []
    for option in options:
        vector = {positions.setdefault(name, width + 1 + len(positions)): test for name, test in option.tests.items()}
        if option.is_integer != FALSE:
            vector.update(enumerate((*option.integer.widened(width), option.is_integer)))
        vectors.append(vector)
    chosen = choose(vectors)
    integer = Integer(dense(chosen, width), low, high)
    if not positions:
        return integer
    return EnumBits({name: chosen.get(at, FALSE) for name, at in positions.items()}, chosen.get(width, FALSE), integer)


def dense(vector: SparseBits, width: int) -> Bits:
    return tuple([vector.get(position, FALSE) for position in range(width)])
