"""The arithmetic circuits, on every input of small widths."""

import itertools
import operator

import pytest

from bmc.circuit.gates import Circuit
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import System
from bmc.lowering import bit_values, integers
from bmc.lowering.codes import code_for
from kripke.values import BooleanDomain, EnumDomain, RangeDomain, WordDomain

RANGES = [(0, 5), (-4, 3), (-7, -2), (3, 3), (6, 9), (-1, 0), (0, 1)]


def quotient(left, right):
    return int(left / right) if right else 0


OPERATIONS = {
    "+": (integers.add, operator.add),
    "-": (integers.subtract, operator.sub),
    "*": (integers.multiply, operator.mul),
    "<": (integers.less, operator.lt),
    "=": (integers.equal, operator.eq),
    "/": (lambda *operands: integers.divide(*operands)[0], quotient),
    "mod": (lambda *operands: integers.divide(*operands)[1], lambda left, right: left - right * quotient(left, right)),
}


def leaves_for(circuit, code):
    return tuple(circuit.leaf(label) for label in code.labels("x"))


def true_leaves(circuit, code, leaves, value):
    return {leaves[at] for at, bit in code.store(circuit, bit_values.constant(value)).items() if bit == 1}


@pytest.mark.parametrize("name", OPERATIONS)
def test_integer_operations_agree_with_python(name):
    build, expected = OPERATIONS[name]
    for domains in itertools.product([RangeDomain(*ends) for ends in RANGES], repeat=2):
        circuit = Circuit()
        codes = [code_for(domain) for domain in domains]
        leaves = [leaves_for(circuit, code) for code in codes]
        result = build(circuit, *(code.load(circuit, bits) for code, bits in zip(codes, leaves, strict=True)))
        system = System(circuit, {leaf: leaf for leaf in (*leaves[0], *leaves[1])})
        for pair in itertools.product(*(domain.values for domain in domains)):
            state = set().union(*map(true_leaves, [circuit] * 2, codes, leaves, pair))
            value = bit_values.value_of(result, Simulation(system, state).holds)
            assert value == expected(*pair), (domains, pair)
            assert isinstance(result, int) or result.low <= value <= result.high


def test_integers_wrap_at_32_bits():
    total = integers.add(Circuit(), integers.constant(2**31 - 1), integers.constant(1))
    assert bit_values.value_of(total, lambda bit: bit == 1) == -(2**31)


@pytest.mark.parametrize("assigned", [False, True])
@pytest.mark.parametrize(
    "domain",
    [
        BooleanDomain(),
        WordDomain(3, signed=True),
        *(RangeDomain(*ends) for ends in RANGES),
        *(EnumDomain(tuple("abcdefghi"[:size])) for size in (1, 3, 5, 9)),
        EnumDomain((1, 30, -5)),
        EnumDomain((0, "a", 7)),
    ],
    ids=repr,
)
def test_the_legal_codes_are_the_domain(domain, assigned):
    circuit, code = Circuit(), code_for(domain, assigned)
    leaves = leaves_for(circuit, code)
    term, legal = code.load(circuit, leaves), code.legal(circuit, leaves)
    system = System(circuit, {leaf: leaf for leaf in leaves})
    decoded = []
    for bits in range(1 << code.width):
        ones = {at for at in range(code.width) if bits >> at & 1}
        simulation = Simulation(system, {leaves[at] for at in ones})
        if simulation.holds(legal):
            decoded.append(code.value(ones))
            assert bit_values.value_of(term, simulation.holds) == decoded[-1]
            assert true_leaves(circuit, code, leaves, decoded[-1]) == {leaves[at] for at in ones}
    assert sorted(decoded, key=repr) == sorted(domain.values, key=repr)


def test_a_wide_range_costs_its_logarithm():
    circuit, code = Circuit(), code_for(RangeDomain(0, 1_000_000_000))
    integers.add(circuit, code.load(circuit, leaves_for(circuit, code)), integers.constant(1))
    assert code.width == 30
    assert len(circuit.kinds) < 100
