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


class Symbolic(NamedTuple):
    """A symbol, or in a mixed enumeration perhaps an integer. Exactly one of `tests` and `is_integer` holds."""

    tests: Mapping[str, int]
    is_integer: int = FALSE
    integer: Integer = integers.constant(0)


#: A boolean is one literal.
Term = int | Integer | WordBits | Symbolic

#: Literals by position; a missing position is FALSE. So a long `case` over a long enumeration stays linear.
Sparse = Mapping[int, int]


def constant(value: Value) -> Term:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, Word):
        return WordBits(bits.constant(value.number, value.width), value.signed)
    return Symbolic({value: TRUE}) if isinstance(value, str) else integers.constant(value)


def value_of(term: Term, holds: Callable[[int], bool]) -> Value:
    """The term's value, given the truth of its literals."""
    match term:
        case Integer(vector, low, _):
            return Word.wrapped(number_of(vector, holds), len(vector), low < 0).number
        case WordBits(vector, signed):
            return Word.wrapped(number_of(vector, holds), len(vector), signed)
        case Symbolic(tests, _, integer):
            return next((symbol for symbol, test in tests.items() if holds(test)), None) or value_of(integer, holds)
    return holds(term)


def literals_of(term: Term) -> Sequence[int]:
    if isinstance(term, Symbolic):
        return (*term.tests.values(), *term.integer.bits)
    return (term,) if isinstance(term, int) else term.bits


def number_of(vector: Sequence[int], holds: Callable[[int], bool]) -> int:
    return sum(1 << position for position, bit in enumerate(vector) if holds(bit))


def as_symbolic(term: Term) -> Symbolic:
    if isinstance(term, Integer):
        return Symbolic({}, TRUE, term)
    assert isinstance(term, Symbolic)
    return term


def equal(circuit: Circuit, left: Term, right: Term) -> int:
    if isinstance(left, int) and isinstance(right, int):
        return circuit.iff(left, right)
    if isinstance(left, Integer) and isinstance(right, Integer):
        return integers.equal(circuit, left, right)
    if isinstance(left, WordBits) and isinstance(right, WordBits):
        return bits.equal(circuit, left.bits, right.bits)
    few, many = as_symbolic(left), as_symbolic(right)
    if len(few.tests) > len(many.tests):
        few, many = many, few
    matches = [circuit.both(test, many.tests.get(symbol, FALSE)) for symbol, test in few.tests.items()]
    if FALSE not in (few.is_integer, many.is_integer):
        same_integer = integers.equal(circuit, few.integer, many.integer)
        matches.append(circuit.all_of((few.is_integer, many.is_integer, same_integer)))
    return matches[0] if len(matches) == 1 else circuit.any_of(matches)


def merge(circuit: Circuit, selectors: Sequence[int], vectors: Sequence[Sparse]) -> dict[int, int]:
    """The vector whose selector holds, given that exactly one does."""
    columns: defaultdict[int, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for selector, vector in zip(selectors, vectors, strict=True):
        for position, literal in vector.items():
            columns[position][literal].append(selector)
    return {
        position: circuit.any_of([circuit.both(circuit.any_of(group), literal) for literal, group in column.items()])
        for position, column in columns.items()
    }


def select(terms: Sequence[Term], choose: Callable[[Sequence[Sparse]], Sparse]) -> Term:
    """One of `terms`. `choose` does the selecting, on the terms laid out as vectors of one shape."""
    first = terms[0]
    if isinstance(first, int):
        return choose([{0: term} for term in terms if isinstance(term, int)]).get(0, FALSE)
    if isinstance(first, WordBits):
        chosen = choose([dict(enumerate(literals_of(term))) for term in terms])
        return WordBits(_dense(chosen, len(first.bits)), first.signed)
    options = [as_symbolic(term) for term in terms]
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
    integer = Integer(_dense(chosen, width), low, high)
    if not positions:
        return integer
    return Symbolic({name: chosen.get(at, FALSE) for name, at in positions.items()}, chosen.get(width, FALSE), integer)


def _dense(vector: Sparse, width: int) -> Bits:
    return tuple([vector.get(position, FALSE) for position in range(width)])
