"""SAT questions about one copy of a circuit, asked in the circuit's own literals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf

from bmc.circuit.gates import TRUE, Circuit
from bmc.sat.solver import Solver
from bmc.sat.tseitin import Tseitin
from kripke.text.diagnostics import InternalError


class Query:
    """Gates are loaded when first mentioned, so the circuit may go on growing."""

    def __init__(self, circuit: Circuit, required: Iterable[int] = ()) -> None:
        self._tseitin = Tseitin(circuit)
        self._solver: Solver | None = None
        self._model: list[int] = []
        self._assumed: dict[int, int] = {}
        self.require(required)

    def require(self, literals: Iterable[int]) -> None:
        self._tseitin.require(literals)

    def define(self, literals: Iterable[int]) -> None:
        """Makes `holds` exact for these gates after later calls. It always is for leaves."""
        self._tseitin.define(literals)

    def satisfiable(self, assumptions: Sequence[int] = (), deadline: float = inf) -> bool:
        if self._solver is None:
            self._solver = Solver()
            self._solver.add((TRUE,))
        self._assumed = dict(zip(self._tseitin.implying(assumptions), assumptions, strict=True))
        self._solver.add_all(self._tseitin.take_clauses())
        self._model = []
        return self._solver.solve(list(self._assumed), deadline)

    def holds(self, literal: int) -> bool:
        """In the model of the last call. A leaf that no question has mentioned is FALSE."""
        assert self._solver is not None
        self._model = self._model or self._solver.model()
        variable = self._tseitin.numbers.get(abs(literal), 0)
        return (0 < variable <= len(self._model) and self._model[variable - 1] > 0) == (literal > 0)

    def true_among(self, leaves: Iterable[int]) -> frozenset[int]:
        return frozenset(filter(self.holds, leaves))

    def completion(self, assumptions: Sequence[int], leaves: Iterable[int]) -> frozenset[int]:
        """Leaves that are TRUE in a model of assumptions that an engine claims to have satisfied."""
        if not self.satisfiable(assumptions):
            raise InternalError("an engine took a step that the model does not have")
        return self.true_among(leaves)

    def core(self) -> list[int]:
        """Assumptions that suffice to make the last call unsatisfiable."""
        assert self._solver is not None
        return [self._assumed[literal] for literal in self._solver.core(list(self._assumed))]
