"""Integers as bit vectors that are only as wide as the interval of their possible values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.lowering import bits
from bmc.lowering.bits import Bits

_WIDTH = 32
_SMALLEST, _LARGEST = -(1 << _WIDTH - 1), (1 << _WIDTH - 1) - 1


class Integer(NamedTuple):
    """A value in `low..high`: two's complement if `low` is negative, else unsigned."""

    bits: Bits
    low: int
    high: int

    def widened(self, width: int) -> Bits:
        return bits.widen(self.bits, width, self.low < 0)


def width_of(low: int, high: int) -> int:
    if low < 0:
        return 1 + max((~low).bit_length(), max(high, 0).bit_length())
    return max(1, high.bit_length())


def constant(number: int) -> Integer:
    return Integer(bits.constant(number, width_of(number, number)), number, number)


def from_word(word: Bits, signed: bool) -> Integer:
    half = 1 << len(word) - 1
    return Integer(word, -half, half - 1) if signed else Integer(word, 0, 2 * half - 1)


def wrapped(value: Integer) -> Integer:
    """`value` as a 32-bit machine integer."""
    if value.low >= _SMALLEST and value.high <= _LARGEST:
        return constant(value.low) if value.low == value.high else value
    return Integer(value.widened(_WIDTH), _SMALLEST, _LARGEST)


def equal(circuit: Circuit, left: Integer, right: Integer) -> int:
    if left.high < right.low or right.high < left.low:
        return FALSE
    width, _ = _common_width(left, right)
    return bits.equal(circuit, left.widened(width), right.widened(width))


def less(circuit: Circuit, left: Integer, right: Integer) -> int:
    if left.high < right.low or left.low >= right.high:
        return TRUE if left.high < right.low else FALSE
    width, signed = _common_width(left, right)
    return bits.less(circuit, left.widened(width), right.widened(width), signed)


def within(circuit: Circuit, value: Integer, low: int, high: int) -> int:
    return circuit.both(-less(circuit, value, constant(low)), -less(circuit, constant(high), value))


def select(circuit: Circuit, condition: int, then: Integer, otherwise: Integer) -> Integer:
    width, _ = _common_width(then, otherwise)
    chosen = bits.select(circuit, condition, then.widened(width), otherwise.widened(width))
    return Integer(chosen, min(then.low, otherwise.low), max(then.high, otherwise.high))


def add(circuit: Circuit, left: Integer, right: Integer) -> Integer:
    low, high = left.low + right.low, left.high + right.high
    width = width_of(low, high)
    return wrapped(Integer(bits.add(circuit, left.widened(width), right.widened(width)), low, high))


def subtract(circuit: Circuit, left: Integer, right: Integer) -> Integer:
    low, high = left.low - right.high, left.high - right.low
    width = width_of(low, high)
    return wrapped(Integer(bits.subtract(circuit, left.widened(width), right.widened(width)), low, high))


def total(circuit: Circuit, summands: Sequence[Integer]) -> Integer:
    """The sum, as a balanced tree of adders."""
    if len(summands) == 1:
        return summands[0]
    middle = len(summands) // 2
    return add(circuit, total(circuit, summands[:middle]), total(circuit, summands[middle:]))


def multiply(circuit: Circuit, left: Integer, right: Integer) -> Integer:
    corners = [first * second for first in (left.low, left.high) for second in (right.low, right.high)]
    low, high = min(corners), max(corners)
    if low < _SMALLEST or high > _LARGEST:
        low, high = _SMALLEST, _LARGEST
    width = width_of(low, high)
    return wrapped(Integer(bits.multiply(circuit, left.widened(width), right.widened(width)), low, high))


def divide(circuit: Circuit, left: Integer, right: Integer) -> tuple[Integer, Integer]:
    """The quotient, truncated toward zero, and the remainder, which has the dividend's sign."""
    width, signed = _common_width(left, right)
    width += signed  # room for the magnitude of the most negative value
    quotient, remainder = bits.divide(circuit, left.widened(width), right.widened(width), signed)
    largest = max(abs(left.low), abs(left.high))
    most = largest // max(1, right.low)
    spare = largest if right.low <= 0 <= right.high else max(abs(right.low), abs(right.high)) - 1
    return (
        _narrowed(quotient, -most if signed else 0, most),
        _narrowed(remainder, max(min(left.low, 0), -spare), min(max(left.high, 0), spare)),
    )


def _narrowed(vector: Bits, low: int, high: int) -> Integer:
    return wrapped(Integer(vector[: width_of(low, high)], low, high))


def _common_width(left: Integer, right: Integer) -> tuple[int, bool]:
    low = min(left.low, right.low)
    return width_of(low, max(left.high, right.high)), low < 0
