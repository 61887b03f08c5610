"""Arithmetic on bit vectors of one width, least significant bit first. Results wrap."""

from __future__ import annotations

from collections.abc import Sequence

from bmc.circuit.gates import FALSE, TRUE, Circuit

Bits = tuple[int, ...]


def constant(number: int, width: int) -> Bits:
    return tuple([TRUE if number >> position & 1 else FALSE for position in range(width)])


def widen(bits: Bits, width: int, signed: bool) -> Bits:
    """`bits`, extended or cut to `width`."""
    return bits[:width] + (bits[-1] if signed else FALSE,) * (width - len(bits))


def select(circuit: Circuit, condition: int, then: Bits, otherwise: Bits) -> Bits:
    return tuple([circuit.ite(condition, first, second) for first, second in zip(then, otherwise, strict=True)])


def equal(circuit: Circuit, left: Sequence[int], right: Sequence[int]) -> int:
    return circuit.all_of([circuit.iff(first, second) for first, second in zip(left, right, strict=True)])


def less(circuit: Circuit, left: Bits, right: Bits, signed: bool = False) -> int:
    if signed:  # flipping the sign bits turns signed order into unsigned order
        left, right = (*left[:-1], -left[-1]), (*right[:-1], -right[-1])
    result = FALSE
    for first, second in zip(left, right, strict=True):
        result = _majority(circuit, -first, second, result)
    return result


def add(circuit: Circuit, left: Bits, right: Bits, carry: int = FALSE) -> Bits:
    total = []
    for first, second in zip(left, right, strict=True):
        total.append(circuit.xor(circuit.xor(first, second), carry))
        carry = _majority(circuit, first, second, carry)
    return tuple(total)


def subtract(circuit: Circuit, left: Bits, right: Bits) -> Bits:
    return add(circuit, left, tuple([-bit for bit in right]), TRUE)


def negate_if(circuit: Circuit, condition: int, bits: Bits) -> Bits:
    flipped = tuple([circuit.xor(condition, bit) for bit in bits])
    return add(circuit, flipped, constant(0, len(bits)), condition)


def multiply(circuit: Circuit, left: Bits, right: Bits) -> Bits:
    if left.count(FALSE) > right.count(FALSE):
        left, right = right, left
    width = len(left)
    product = constant(0, width)
    for position, bit in enumerate(right):
        if bit != FALSE:
            row = tuple([circuit.both(bit, other) for other in left[: width - position]])
            product = product[:position] + add(circuit, product[position:], row)
    return product


def divide(circuit: Circuit, left: Bits, right: Bits, signed: bool = False) -> tuple[Bits, Bits]:
    """The quotient, truncated toward zero, and the remainder. Dividing x by 0 gives (0, x)."""
    left_sign, right_sign = (left[-1], right[-1]) if signed else (FALSE, FALSE)
    dividend, divisor = negate_if(circuit, left_sign, left), negate_if(circuit, right_sign, right)
    quotient, remainder = _long_division(circuit, dividend, divisor)
    return negate_if(circuit, circuit.xor(left_sign, right_sign), quotient), negate_if(circuit, left_sign, remainder)


def shift_right(circuit: Circuit, bits: Bits, amount: Bits, fill: int) -> Bits:
    """A barrel shifter; `amount` is unsigned."""
    width = len(bits)
    for position, bit in enumerate(amount):
        distance = min(1 << position, width)
        bits = select(circuit, bit, bits[distance:] + (fill,) * distance, bits)
    return bits


def _long_division(circuit: Circuit, dividend: Bits, divisor: Bits) -> tuple[Bits, Bits]:
    width, possible = len(dividend), circuit.any_of(divisor)
    while divisor and divisor[-1] == FALSE:
        divisor = divisor[:-1]
    quotient: Bits = ()
    remainder: Bits = ()
    for bit in reversed(dividend):
        remainder = (bit, *remainder)
        size = max(len(remainder), len(divisor))
        padded, taken = widen(remainder, size, False), widen(divisor, size, False)
        fits = circuit.both(possible, -less(circuit, padded, taken))
        remainder = select(circuit, fits, subtract(circuit, padded, taken), padded)[: len(remainder)]
        if possible == TRUE:  # a remainder is smaller than its divisor
            remainder = remainder[: len(divisor)]
        quotient = (fits, *quotient)
    return quotient, widen(remainder, width, False)


def _majority(circuit: Circuit, first: int, second: int, third: int) -> int:
    for known, one, other in ((first, second, third), (second, first, third), (third, first, second)):
        if abs(known) == TRUE:
            return circuit.either(one, other) if known == TRUE else circuit.both(one, other)
    return circuit.ite(circuit.xor(first, second), third, first)
