"""A growing formula in conjunctive normal form, and the solver that follows it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Literal, NamedTuple

from bmc.circuit.gates import FALSE, TRUE
from bmc.sat.solver import CONFLICTS_PER_SLICE, Effort, Solver, check_clock

#: MiniSat is twice as quick as CaDiCaL for each conflict, but on a hard question needs many times as many. So it hands
#: over once one question has cost half as much as all before it, which is taken to lie between these two.
_CONFLICTS_OF_A_HARD_QUESTION, _MOST_CONFLICTS = 6_000, 50_000


class Part(NamedTuple):
    """Where a stretch of clauses and variables starts, and which part of ψ_k it belongs to."""

    kind: Literal["init", "trans", "loop", "property"]
    #: For `trans`, the time of the state that the step leaves.
    time: int
    first_batch: int
    first_variable: int


class Cnf:
    """Literals are DIMACS integers. `TRUE` (1) and `FALSE` (-1) are constants, which the methods fold away."""

    def __init__(self, named: bool = False) -> None:
        #: Catching up on a long path raises OutOfTime after this, and can be taken up again.
        self.deadline = inf
        self.variables = 1
        self.clauses = 1
        #: What each variable means, if `named`. A meaning is any object with a useful `str`.
        self.meanings: dict[int, object] | None = {TRUE: "TRUE"} if named else None
        #: (width, literals): clauses of one width, end to end.
        self.batches: list[tuple[int, Sequence[int]]] = [(1, (TRUE,))]
        #: Each lasts until the next one starts.
        self.parts = [Part("property", 0, 1, 2)]
        self._conjunctions: dict[frozenset[int], int] = {}

    @contextmanager
    def part(self, kind: Literal["init", "trans", "loop"], time: int = 0) -> Iterator[None]:
        """Files what is added inside the block under a part of ψ_k other than the property."""
        outer = self.parts[-1]
        self.parts.append(Part(kind, time, len(self.batches), self.variables + 1))
        try:
            yield
        finally:
            self.parts.append(Part(outer.kind, outer.time, len(self.batches), self.variables + 1))

    def fresh(self, meaning: object = "auxiliary") -> int:
        """A new variable."""
        self.variables += 1
        if self.meanings is not None:
            self.meanings[self.variables] = meaning
        return self.variables

    def fresh_block(self, count: int) -> range:
        self.variables += count
        return range(self.variables - count + 1, self.variables + 1)

    def add(self, *literals: int) -> None:
        """Requires that one of `literals` holds."""
        if TRUE not in literals:
            clause = [literal for literal in literals if literal != FALSE] or [FALSE]
            self.add_batch(len(clause), clause)

    def add_batch(self, width: int, literals: Sequence[int]) -> None:
        self.batches.append((width, literals))
        self.clauses += len(literals) // width

    def equate(self, left: Sequence[int], right: Sequence[int], condition: int = TRUE) -> None:
        """Requires that two vectors are equal if `condition` holds."""
        guard = () if condition == TRUE else (-condition,)
        pairs = zip(left, right, strict=True)
        literals = [literal for one, other in pairs for literal in (*guard, -one, other, *guard, one, -other)]
        self.add_batch(len(guard) + 2, literals)

    def all_of(self, literals: Iterable[int]) -> int:
        """A literal equivalent to the conjunction."""
        parts = frozenset(literals) - {TRUE}
        if len(parts) < 2:
            return min(parts, default=TRUE)
        if FALSE in parts:
            return FALSE
        if parts not in self._conjunctions:
            gate = self._conjunctions[parts] = self.fresh("conjunction")
            self.add_batch(2, [literal for part in parts for literal in (-gate, part)])
            self.add(gate, *(-part for part in parts))
        return self._conjunctions[parts]

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal equivalent to the disjunction."""
        return -self.all_of([-literal for literal in literals])

    def iff(self, left: int, right: int) -> int:
        """A literal that holds when the two have one value."""
        if abs(left) == abs(right):
            return TRUE if left == right else FALSE
        if TRUE in (abs(left), abs(right)):
            return left * right
        gate = self.fresh("equivalence")
        self.add_batch(3, (-gate, -left, right, -gate, left, -right, gate, left, right, gate, -left, -right))
        return gate

    def clauses_from(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, ...]]:
        """The clauses of `batches[start:stop]`."""
        for batch in self.batches[start:stop]:
            yield from _split(*batch)


class CnfSolver:
    """Solves a `Cnf` as it grows. No solver is loaded before the first question."""

    def __init__(self, cnf: Cnf, name: str = "auto") -> None:
        self._cnf = cnf
        self._name = name
        self._solver: Solver | None = None
        self._loaded = self._unanswered_for = 0
        self._earlier_effort = Effort()
        self._model = [TRUE]

    def load(self, deadline: float) -> Solver:
        """Hands the solver the clauses that it has not seen."""
        if self._solver is None:
            self._solver = Solver("minisat" if self._name == "auto" else self._name)
        for batch in self._cnf.batches[self._loaded :]:
            if len(batch[1]) > 1_000 or not self._loaded & 0xFFF:
                check_clock(deadline)
            self._solver.add_all(_split(*batch))
            self._loaded += 1
        return self._solver

    def solve(self, assumptions: Sequence[int], deadline: float) -> bool:
        answer = None
        while answer is None:
            solver = self.load(deadline)
            check_clock(deadline)
            answer = solver.solve_slice(assumptions)
            self._model = solver.model() if answer else []
            self._unanswered_for = 0 if answer is not None else self._unanswered_for + CONFLICTS_PER_SLICE
            if self._name == "auto" and answer is None and self._is_hard():
                self._earlier_effort = self.effort()
                self._name, self._solver, self._loaded = "cadical", None, 0
        return answer

    def _is_hard(self) -> bool:
        before = self.effort().conflicts - self._unanswered_for
        return self._unanswered_for >= min(max(_CONFLICTS_OF_A_HARD_QUESTION, before / 2), _MOST_CONFLICTS)

    def quickly_refutes(self, literal: int) -> bool:
        """Whether a short search shows that `literal` cannot hold."""
        return self.load(inf).solve_slice([literal]) is False

    def holds(self, literal: int) -> bool:
        """In the model of the last call. Before any, only TRUE holds."""
        variable = abs(literal)
        return (variable <= len(self._model) and self._model[variable - 1] > 0) == (literal > 0)

    def effort(self) -> Effort:
        return self._earlier_effort if self._solver is None else self._earlier_effort.plus(self._solver.effort())


def _split(width: int, literals: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return zip(*[iter(literals)] * width, strict=True)
