"""The gates behind each operator of `kripke.sorts`, but for `in` and integer `+`, which need whole expressions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from bmc.circuit.gates import FALSE, Circuit
from bmc.lowering import bit_values, bits, integers
from bmc.lowering.bit_values import BitValue, WordBits
from bmc.lowering.integers import Integer
from kripke.text.diagnostics import InternalError

_ZERO = integers.constant(0)
#: Each ordering as `<`: whether the operands swap, and the sign of the result.
_ORDERINGS = {"<": (False, 1), ">": (True, 1), "<=": (True, -1), ">=": (False, -1)}
_CONNECTIVES = frozenset(("!", "&", "|", "xor", "xnor", "->", "<->"))


def apply(circuit: Circuit, operator: str, operands: Sequence[BitValue]) -> BitValue:
    first = operands[0]
    if operator in ("=", "!="):
        same = bit_values.equal(circuit, first, operands[1])
        return same if operator == "=" else -same
    if isinstance(first, int):
        return _on_booleans(circuit, operator, cast("Sequence[int]", operands))
    if isinstance(first, Integer):
        return _on_integers(circuit, operator, first, cast("Integer", operands[-1]))
    assert isinstance(first, WordBits)
    if operator in _CONNECTIVES:
        columns = zip(*(bit_values.literals_of(operand) for operand in operands), strict=True)
        return first._replace(bits=tuple(connective(circuit, operator, column) for column in columns))
    if operator in ("slice", "extend", "resize"):
        return _reshape(operator, first, [operand.low for operand in operands if isinstance(operand, Integer)])
    if operator in ("<<", ">>"):
        return _shift(circuit, operator, first, cast("Integer | WordBits", operands[1]))
    return _on_words(circuit, operator, first, cast("WordBits", operands[-1]))


def connective(circuit: Circuit, operator: str, literals: Sequence[int]) -> int:
    match operator:
        case "&":
            return circuit.all_of(literals)
        case "|":
            return circuit.any_of(literals)
        case "!":
            return -literals[0]
        case "->":
            return circuit.either(-literals[0], literals[1])
        case "xor":
            return circuit.xor(*literals)
    return circuit.iff(*literals)


def _on_booleans(circuit: Circuit, operator: str, literals: Sequence[int]) -> BitValue:
    match operator:
        case "toint" | "count":
            return integers.total(circuit, [Integer((literal,), 0, 1) for literal in literals])
        case "word1":
            return WordBits((literals[0],), signed=False)
        case "bool":
            return literals[0]
    return connective(circuit, operator, literals)


def _on_integers(circuit: Circuit, operator: str, left: Integer, right: Integer) -> BitValue:
    if operator in _ORDERINGS:
        swap, sign = _ORDERINGS[operator]
        return sign * (integers.less(circuit, right, left) if swap else integers.less(circuit, left, right))
    match operator:
        case "-":
            return integers.subtract(circuit, left, right)
        case "neg":
            return integers.subtract(circuit, _ZERO, left)
        case "*":
            return integers.multiply(circuit, left, right)
        case "/" | "mod":
            return integers.divide(circuit, left, right)[operator == "mod"]
        case "abs":
            negated = integers.subtract(circuit, _ZERO, left)
            return integers.select(circuit, integers.less(circuit, left, _ZERO), negated, left)
        case "min" | "max":
            smaller = integers.less(circuit, left, right)
            return integers.select(circuit, smaller if operator == "min" else -smaller, left, right)
        case "toint":
            return left
        case "bool":
            return circuit.any_of(left.bits)
    raise InternalError(f"no circuit for '{operator}' on integers")


def _on_words(circuit: Circuit, operator: str, first: WordBits, second: WordBits) -> BitValue:
    left, right, signed = first.bits, second.bits, first.signed
    if operator in _ORDERINGS:
        swap, sign = _ORDERINGS[operator]
        return sign * (bits.less(circuit, right, left, signed) if swap else bits.less(circuit, left, right, signed))
    match operator:
        case "+":
            return WordBits(bits.add(circuit, left, right), signed)
        case "-":
            return WordBits(bits.subtract(circuit, left, right), signed)
        case "neg":
            return WordBits(bits.subtract(circuit, bits.constant(0, len(left)), left), signed)
        case "*":
            return WordBits(bits.multiply(circuit, left, right), signed)
        case "/" | "mod":
            return WordBits(bits.divide(circuit, left, right, signed)[operator == "mod"], signed)
        case "abs":
            return WordBits(bits.negate_if(circuit, left[-1] if signed else FALSE, left), signed)
        case "min" | "max":
            smaller = bits.less(circuit, left, right, signed)
            return WordBits(bits.select(circuit, smaller if operator == "min" else -smaller, left, right), signed)
        case "::":
            return WordBits(right + left, signed=False)
        case "signed" | "unsigned":
            return WordBits(left, operator == "signed")
        case "toint":
            return integers.wrapped(integers.from_word(left, signed))
        case "bool":
            return left[0]
    raise InternalError(f"no circuit for '{operator}' on words")


def _reshape(operator: str, word: WordBits, constants: Sequence[int]) -> WordBits:
    if operator == "slice":
        return WordBits(word.bits[constants[1] : constants[0] + 1], signed=False)
    width = constants[0] + (len(word.bits) if operator == "extend" else 0)
    resized = bits.widen(word.bits, width, word.signed)
    return word._replace(bits=(*resized[:-1], word.bits[-1]) if word.signed else resized)


def _shift(circuit: Circuit, operator: str, word: WordBits, amount: Integer | WordBits) -> WordBits:
    distance = amount.bits
    if amount.low < 0 if isinstance(amount, Integer) else amount.signed:
        # Repeating the sign bit makes a negative amount larger than the width.
        distance = bits.widen(distance, len(distance) + len(word.bits).bit_length(), signed=True)
    if operator == ">>":
        fill = word.bits[-1] if word.signed else FALSE
        return word._replace(bits=bits.shift_right(circuit, word.bits, distance, fill))
    return word._replace(bits=bits.shift_right(circuit, word.bits[::-1], distance, FALSE)[::-1])
