"""Writes models and certificates in AIGER 1.9, the format of the hardware model checking competitions.

An invariant, or an LTL spec that only a finite prefix can violate on a model whose paths all go on,
is a bad-state property. Any other LTL spec is a justice property.

Every latch starts at 0 and there are no constraints, which every AIGER tool can read. So in the first
frame a state bit that has no constant initial value comes from an input, and a property counts only
while the path so far has obeyed the model's INIT, INVAR and TRANS.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce

from bmc.circuit.gates import AND, FALSE, ITE, TRUE, Circuit
from bmc.circuit.system import System
from bmc.encodings.tableau import fair_product, has_finite_witnesses, prefix_product
from bmc.evidence.certificate import Certificate
from bmc.lowering.model import LoweredModel
from kripke.model import Model, Spec
from kripke.text.diagnostics import InputError


def write_aiger(model: Model, specs: Sequence[Spec], binary: bool) -> bytes:
    lowered = LoweredModel(model)
    aig = _Aig(lowered.circuit)
    aig.embed(lowered.system, ())
    for spec in specs:
        if spec.kind not in ("ltl", "invar") or spec.formula is None:
            raise InputError.at(spec.where, f"a {spec.kind.upper()} spec cannot be written as AIGER", "unsupported")
        system, formula = lowered.violations(spec)
        if spec.kind == "invar" or (has_finite_witnesses(formula) and not system.trans and not system.fairness):
            system, bad = prefix_product(system, formula)
            aig.bad.append((aig.embed(system, [bad])[0], spec.text))
        else:
            system = fair_product(system, formula)
            aig.justice.append((aig.embed(system, system.justice), spec.text))
    return aig.to_bytes(binary, ["Written by planproof."])


def write_certificate(certificate: Certificate, claim: str) -> str:
    """An ASCII file whose one bad output is the invariant's negation. Its comments list the clauses."""
    system = certificate.question.system
    circuit = system.circuit
    aig = _Aig(circuit)
    aig.bad.append((aig.embed(system, [-circuit.all_of(certificate.conjuncts())])[0], "the invariant fails"))

    def spell(literal: int) -> str:
        return f"{'!' * (literal < 0)}({circuit.names[abs(literal)]})"

    comments = [
        f"planproof certificate, version 1, for: {claim}",
        f"The bad output is unreachable by {certificate.depth}-induction"
        + (" over paths that repeat no state." if certificate.distinct else "."),
        "The invariant: the spec is not violated, each variable is in its domain and obeys INVAR"
        + (", and each clause below holds." if certificate.clauses else "."),
        *(" | ".join(map(spell, clause)) for clause in certificate.clauses),
    ]
    return aig.to_bytes(False, comments).decode()


class _Aig:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._started = circuit.leaf("the first frame is over")
        self._latches = {self._started: TRUE}
        self._inputs: dict[int, None] = {}
        #: The value of each of the systems' latches, in terms of ours.
        self._values: dict[int, int] = {}
        self.bad: list[tuple[int, str]] = []
        self.justice: list[tuple[list[int], str]] = []

    def embed(self, system: System, literals: Iterable[int]) -> list[int]:
        """Adds what is new of the system. Returns each literal, made to hold only on the system's own paths."""
        circuit = self._circuit
        self._inputs.update(dict.fromkeys(system.inputs))
        fixed, _ = system.initial_literals()
        added = [latch for latch in system.latches if latch not in self._values]
        for latch in added:
            start = TRUE if fixed.get(latch, 0) > 0 else FALSE
            if latch not in fixed:
                start = circuit.leaf(f"initial {circuit.names[latch]}")
                self._inputs[start] = None
            self._values[latch] = circuit.ite(self._started, latch, start)
        functions = circuit.substitute([system.latches[latch] for latch in added], self._values)
        self._latches.update(zip(added, functions, strict=True))
        literals = list(literals)
        if not literals:
            return []
        allowed = circuit.all_of(system.step_constraints)
        init, allowed, *literals = circuit.substitute((circuit.all_of(system.init), allowed, *literals), self._values)
        obeyed = circuit.leaf("the path so far obeys the model")
        on_path = circuit.ite(self._started, obeyed, init)
        self._latches[obeyed] = circuit.both(on_path, allowed)
        return [circuit.both(on_path, literal) for literal in literals]

    def to_bytes(self, binary: bool, comments: Iterable[str]) -> bytes:
        numbers, gates = self._and_gates()
        inputs, latches = [numbers[leaf] for leaf in self._inputs], self._latches.items()
        sizes = [len(inputs) + len(latches) + len(gates), len(inputs), len(latches), 0, len(gates), len(self.bad)]
        sizes += [0, len(self.justice)] if self.justice else []
        lines = [f"{'aig' if binary else 'aag'} {' '.join(map(str, sizes))}", *map(str, () if binary else inputs)]
        lines += [f"{numbers[latch]} " * (not binary) + str(numbers[function]) for latch, function in latches]
        lines += [str(numbers[literal]) for literal, _ in self.bad]
        lines += [str(len(conditions)) for conditions, _ in self.justice]
        lines += [str(numbers[literal]) for conditions, _ in self.justice for literal in conditions]
        if binary:
            body = b"".join(_delta(gate - left) + _delta(left - right) for gate, left, right in gates)
        else:
            body = _text(f"{gate} {left} {right}" for gate, left, right in gates)
        return _text(lines) + body + _text([*self._symbols(), "c", *comments])

    def _and_gates(self) -> tuple[dict[int, int], list[tuple[int, int, int]]]:
        """AIGER's literal for each of ours, and its two-input gates."""
        circuit = self._circuit
        numbers = {FALSE: 0, TRUE: 1}
        for index, leaf in enumerate((*self._inputs, *self._latches), 1):
            numbers[leaf], numbers[-leaf] = 2 * index, 2 * index + 1
        first = len(numbers)
        gates: list[tuple[int, int, int]] = []

        def both(left: int, right: int) -> int:
            gates.append((first + 2 * len(gates), max(left, right), min(left, right)))
            return gates[-1][0]

        justice = [literal for conditions, _ in self.justice for literal in conditions]
        for node in circuit.cone((*self._latches.values(), *(literal for literal, _ in self.bad), *justice)):
            operands = [numbers[operand] for operand in circuit.operands[node]]
            if circuit.kinds[node] == AND:
                numbers[node] = reduce(both, operands)
            elif circuit.kinds[node] == ITE:
                condition, then, otherwise = operands
                numbers[node] = both(both(condition, then) ^ 1, both(condition ^ 1, otherwise) ^ 1) ^ 1
            numbers[-node] = numbers[node] ^ 1
        return numbers, gates

    def _symbols(self) -> list[str]:
        names = self._circuit.names
        tables = {
            "i": [names[leaf] for leaf in self._inputs],
            "l": [names[leaf] for leaf in self._latches],
            "b": [text for _, text in self.bad],
            "j": [text for _, text in self.justice],
        }
        # ABC refuses a file in which two signals share a name.
        uses = Counter(name for table in tables.values() for name in table)
        return [
            f"{kind}{index} {name}" + f" ({kind}{index})" * (uses[name] > 1 or not name)
            for kind, table in tables.items()
            for index, name in enumerate(table)
        ]


def _text(lines: Iterable[str]) -> bytes:
    """A user's name or spec never breaks out of its line."""
    return "".join(" ".join(line.split()) + "\n" for line in lines).encode(errors="replace")


def _delta(number: int) -> bytes:
    """Seven bits to a byte, lowest first; the top bit says that more follow."""
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])
