"""How the values of each kind of domain are stored in bits.

In every code but the one-hot one, all bits FALSE is the domain's first value, so an input that a
search left alone still has a legal value.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.lowering import bit_values, bits, integers
from bmc.lowering.bit_values import BitValue, EnumBits, SparseBits, WordBits
from bmc.lowering.bits import Bits
from bmc.lowering.integers import Integer
from kripke.values import BooleanDomain, Domain, EnumDomain, RangeDomain, Value, Word, WordDomain

#: An assigned enumeration with more values than this gets a bit for each, so that a step changes only two.
_LARGEST_BINARY_ENUM = 8


class Code(Protocol):
    width: int

    def labels(self, name: str) -> Sequence[str]:
        """What each bit means for a variable of this name."""

    def load(self, circuit: Circuit, stored: Bits) -> BitValue:
        """The value that `stored` holds, if it is legal."""

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        """The bits that hold `value`, if it is in the domain."""

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        """Whether `stored` is the code of a value."""

    def value(self, ones: Collection[int]) -> Value:
        """The value whose code is TRUE at just these positions."""


def code_for(domain: Domain, assigned: bool = False) -> Code:
    match domain:
        case BooleanDomain():
            return BooleanCode()
        case RangeDomain(low, high):
            return RangeCode(low, high)
        case WordDomain(width, signed):
            return WordCode(width, signed)
        case EnumDomain(values):
            return OneHotCode(values) if assigned and len(values) > _LARGEST_BINARY_ENUM else IndexCode(values)


class BooleanCode:
    width = 1

    def labels(self, name: str) -> Sequence[str]:
        return (name,)

    def load(self, circuit: Circuit, stored: Bits) -> BitValue:
        return stored[0]

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        assert isinstance(value, int)
        return {0: value}

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        return TRUE

    def value(self, ones: Collection[int]) -> Value:
        return bool(ones)


class WordCode:
    def __init__(self, width: int, signed: bool) -> None:
        self.width, self._signed = width, signed

    def labels(self, name: str) -> Sequence[str]:
        return [f"bit {position} of {name}" for position in range(self.width)]

    def load(self, circuit: Circuit, stored: Bits) -> BitValue:
        return WordBits(stored, self._signed)

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        return dict(enumerate(bit_values.literals_of(value)))

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        return TRUE

    def value(self, ones: Collection[int]) -> Value:
        return Word.wrapped(_number(ones), self.width, self._signed)


class RangeCode:
    """Stores `value xor low`, which needs no adder, and leaves out the high bits that never change."""

    def __init__(self, low: int, high: int) -> None:
        self._low, self._high = low, high
        self._start = bits.constant(low, integers.width_of(low, high))
        self.width = len(self._start) if low < 0 <= high else (low ^ high).bit_length()

    def labels(self, name: str) -> Sequence[str]:
        return [f"bit {at} of {name}{' is 0' * (self._start[at] == TRUE)}" for at in range(self.width)]

    def load(self, circuit: Circuit, stored: Bits) -> Integer:
        return Integer(self._flip(stored) + self._start[self.width :], self._low, self._high)

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        return dict(enumerate(self._flip(bit_values.as_enum_bits(value).integer.widened(self.width))))

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        anything = integers.from_word(self.load(circuit, stored).bits, self._low < 0)
        return integers.within(circuit, anything, self._low, self._high)

    def value(self, ones: Collection[int]) -> Value:
        return Word.wrapped(_number(ones) ^ self._low, len(self._start), self._low < 0).number

    def _flip(self, vector: Bits) -> Bits:
        return tuple([-bit if start == TRUE else bit for bit, start in zip(vector, self._start, strict=False)])


class _EnumCode:
    def __init__(self, values: tuple[int | str, ...]) -> None:
        self._values = values
        self._indexes = {value: index for index, value in enumerate(values)}
        self._numbers = [value for value in values if isinstance(value, int)]

    def _from_tests(self, circuit: Circuit, tests: Sequence[int]) -> BitValue:
        symbols = {value: test for value, test in zip(self._values, tests, strict=True) if isinstance(value, str)}
        if not self._numbers:
            return EnumBits(symbols)
        selectors = [tests[self._indexes[number]] for number in self._numbers]
        constants = [integers.constant(number) for number in self._numbers]
        integer = bit_values.select(constants, lambda vectors: bit_values.merge(circuit, selectors, vectors))
        assert isinstance(integer, Integer)
        return EnumBits(symbols, circuit.any_of(selectors), integer) if symbols else integer

    def _to_tests(self, circuit: Circuit, value: BitValue) -> Mapping[int, int]:
        symbols, is_integer, integer = bit_values.as_enum_bits(value)
        tests = {self._indexes[symbol]: test for symbol, test in symbols.items() if symbol in self._indexes}
        if is_integer != FALSE:
            for number in [integer.low] if integer.low == integer.high else self._numbers:
                if number in self._indexes:
                    same = integers.equal(circuit, integer, integers.constant(number))
                    tests[self._indexes[number]] = circuit.both(is_integer, same)
        return tests


class IndexCode(_EnumCode):
    """Stores the value's position in the enumeration, in binary."""

    def __init__(self, values: tuple[int | str, ...]) -> None:
        super().__init__(values)
        self._index_code = RangeCode(0, len(values) - 1)
        self.width = self._index_code.width

    def labels(self, name: str) -> Sequence[str]:
        return [f"bit {position} of the index of {name}" for position in range(self.width)]

    def load(self, circuit: Circuit, stored: Bits) -> BitValue:
        count = len(self._values)
        # A 0 need not be tested where a 1 would make the code illegal.
        tests = [
            circuit.all_of(
                [bit if index >> at & 1 else -bit for at, bit in enumerate(stored) if index | 1 << at < count]
            )
            for index in range(count)
        ]
        return self._from_tests(circuit, tests)

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        columns: defaultdict[int, list[int]] = defaultdict(list)
        for index, test in self._to_tests(circuit, value).items():
            for position in range(index.bit_length()):
                if index >> position & 1:
                    columns[position].append(test)
        return {position: circuit.any_of(tests) for position, tests in columns.items()}

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        return self._index_code.legal(circuit, stored)

    def value(self, ones: Collection[int]) -> Value:
        return self._values[_number(ones)]


class OneHotCode(_EnumCode):
    """Stores a bit for each value."""

    def __init__(self, values: tuple[int | str, ...]) -> None:
        super().__init__(values)
        self.width = len(values)

    def labels(self, name: str) -> Sequence[str]:
        return [f"{name} = {value}" for value in self._values]

    def load(self, circuit: Circuit, stored: Bits) -> BitValue:
        return self._from_tests(circuit, stored)

    def store(self, circuit: Circuit, value: BitValue) -> SparseBits:
        return self._to_tests(circuit, value)

    def legal(self, circuit: Circuit, stored: Bits) -> int:
        earlier, clashes = FALSE, []
        for bit in stored:
            clashes.append(circuit.both(earlier, bit))
            earlier = circuit.either(earlier, bit)
        return circuit.both(earlier, -circuit.any_of(clashes))

    def value(self, ones: Collection[int]) -> Value:
        (index,) = ones
        return self._values[index]


def _number(ones: Collection[int]) -> int:
    return sum(1 << position for position in ones)
