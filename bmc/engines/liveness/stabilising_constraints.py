"""What holds for ever, from some moment on, along every fair path: its *suffix*.

A *signal* is a literal over latches. There are two rules, and each use of one is a single unsatisfiable query.

- `Stops`: in the suffix, the signals that have stopped keep their values. If no such values let a signal both rise
  and fall, it moves one way only, so it stops too.
- `Unfair`: values of stopped signals that rule out a justice condition are not those of a fair path.

The queries are about a step with `context` more steps on either side, all of which keep the lemmas so far.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bmc.circuit.gates import AND, FALSE, LEAF, TRUE, Circuit
from bmc.circuit.system import System
from bmc.sat.query import Query
from kripke.text.diagnostics import InternalError

Cube = tuple[int, ...]


class Stops(NamedTuple):
    signal: int


class Unfair(NamedTuple):
    values: Cube
    justice: int


Lemma = Stops | Unfair


class SuffixProof(NamedTuple):
    """Lemmas about the fair paths of `system`, each following from those before it."""

    system: System
    context: int
    lemmas: tuple[Lemma, ...]

    def check(self, deadline: float) -> None:
        """Raises InternalError unless a fresh solver confirms each lemma."""
        suffix = Suffix(self.system, self.context)
        for lemma in self.lemmas:
            if isinstance(lemma, Stops):
                is_signal = self.system.latches.keys() >= set(self.system.circuit.support([lemma.signal]))
                follows = is_signal and not suffix.may_swing(lemma.signal, (), deadline)
            else:
                applies = lemma.justice in self.system.justice and all(abs(v) in suffix.stopped for v in lemma.values)
                follows = applies and not suffix.has_step([*lemma.values, lemma.justice], deadline)
            if not follows:
                raise InternalError("a proof failed its check: a fair path need not settle as it claims")
            suffix.learn(lemma)


class Suffix:
    """Queries about two steps of one suffix, any distance apart. The caller speaks in the system's own literals."""

    def __init__(self, system: System, context: int, lemmas: Iterable[Lemma] = ()) -> None:
        #: The signals that are known to stop, unsigned.
        self.stopped: list[int] = []
        #: For each lemma, what it says that each step of a suffix satisfies.
        self.conditions: list[int] = []
        self.system, self.context = system, context
        self._lemmas: list[Lemma] = []
        self._copies = Circuit()
        self._query = Query(self._copies)
        self._steps: list[_Step] = []
        self._here, self._elsewhere = self._add_window(), self._add_window()
        for condition in (*system.known, *system.input_ranges, *system.trans):
            self._require(condition)
        for lemma in lemmas:
            self.learn(lemma)

    def proof(self) -> SuffixProof:
        return SuffixProof(self.system, self.context, tuple(self._lemmas))

    def learn(self, lemma: Lemma) -> None:
        self._lemmas.append(lemma)
        self.conditions.append(_condition(self.system, lemma))
        self._require(self.conditions[-1])
        if isinstance(lemma, Stops):
            self.stopped.append(abs(lemma.signal))
            here, elsewhere = self._here.copy(lemma.signal), self._elsewhere.copy(lemma.signal)
            self._query.require([self._copies.iff(here, elsewhere)])
            self._query.define([here])

    def may_swing(self, signal: int, given: Sequence[int], deadline: float) -> bool:
        """Whether the signal can rise at one step and fall at another, with these values of stopped signals."""
        after = _after(self.system, signal)
        rises = map(self._here.copy, (*given, -signal, after))
        falls = map(self._elsewhere.copy, (signal, -after))
        return self._query.satisfiable([*rises, *falls], deadline)

    def has_step(self, literals: Sequence[int], deadline: float) -> bool:
        return self._query.satisfiable([self._here.copy(literal) for literal in literals], deadline)

    def stopped_values(self) -> Cube:
        """After a query said yes."""
        return self._values(self.stopped)

    def needed_part(self, literals: Sequence[int]) -> Cube:
        """After a query said no: those of its literals that the answer rests on."""
        core = set(self._query.core())
        return tuple([literal for literal in literals if self._here.copy(literal) in core])

    def moves(self, word: Sequence[int], given: Cube, deadline: float) -> Iterator[tuple[Cube, Cube]]:
        """Each change that a step can make to some latches: their literals before it, and after."""
        copies, query = self._copies, self._query
        functions = [self.system.latches[latch] for latch in word]
        before, after = list(map(self._here.copy, word)), list(map(self._here.copy, functions))
        query.define([*before, *after])
        is_new = copies.leaf("the move has not been listed")
        query.require([copies.any_of([-is_new, *map(copies.xor, before, after)])])
        while query.satisfiable([is_new, *map(self._here.copy, given)], deadline):
            target = [latch if query.holds(bit) else -latch for latch, bit in zip(word, after, strict=True)]
            other = [-bit if query.holds(bit) else bit for bit in (*before, *after)]
            yield self._values(word), tuple(target)
            query.require([copies.any_of([-is_new, *other])])

    def _values(self, signals: Iterable[int]) -> Cube:
        return tuple([signal if self._query.holds(self._here.copy(signal)) else -signal for signal in signals])

    def _add_window(self) -> _Step:
        """Adds consecutive steps, and returns the middle one."""
        step = None
        for _ in range(2 * self.context + 1):
            step = _Step(self.system, self._copies, step)
            self._steps.append(step)
        return self._steps[-1 - self.context]

    def _require(self, condition: int) -> None:
        self._query.require([step.copy(condition) for step in self._steps])


class _Step:
    """A copy of the system's circuit, made as it is asked for. Its inputs are free; so is its state, if it is first."""

    def __init__(self, system: System, copies: Circuit, previous: _Step | None) -> None:
        self._system, self._copies, self._previous = system, copies, previous
        self._image = {TRUE: TRUE, FALSE: FALSE}

    def copy(self, literal: int) -> int:
        operands, image = self._system.circuit.operands, self._image
        pending = [abs(literal)]
        while pending:
            node = pending.pop()
            if node in image:
                continue
            if missing := [abs(operand) for operand in operands[node] if operand not in image]:
                pending += (node, *missing)
            else:
                image[node] = self._rebuilt(node)
                image[-node] = -image[node]
        return image[literal]

    def _rebuilt(self, node: int) -> int:
        circuit, latches = self._system.circuit, self._system.latches
        if circuit.kinds[node] != LEAF:
            operands = [self._image[operand] for operand in circuit.operands[node]]
            return self._copies.all_of(operands) if circuit.kinds[node] == AND else self._copies.ite(*operands)
        if self._previous is not None and node in latches:
            return self._previous.copy(latches[node])
        return self._copies.leaf(circuit.names[node])


def _condition(system: System, lemma: Lemma) -> int:
    if isinstance(lemma, Stops):
        return system.circuit.iff(lemma.signal, _after(system, lemma.signal))
    return -system.circuit.all_of(lemma.values)


def _after(system: System, signal: int) -> int:
    return system.circuit.substitute([signal], system.latches)[0]
