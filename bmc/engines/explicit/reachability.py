"""Explicit-state search: lists the reachable states, breadth first. It is the one engine that needs no SAT to decide.

Clarke, Emerson and Sistla, "Automatic Verification of Finite-State Concurrent Systems Using Temporal
Logic Specifications" (1986), for fair paths as strongly connected components.

Puzzles have few states and long solutions, which is the worst case for the SAT engines and the best for
this one. It gives up when the states are too many. `enumeration.py` computes the successors.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from bmc.circuit.gates import TRUE
from bmc.circuit.system import Run, System
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Found, GaveUp, Outcome, Proved, Resumable, Work
from bmc.engines.explicit.enumeration import Enumerator
from bmc.engines.explicit.lassos import fair_component, fair_cycle
from bmc.engines.explicit.retiming import Retiming
from bmc.evidence.proofs import StateList
from bmc.sat.query import Query
from kripke.deadline import is_past

_MEMORY = 600_000_000
_BYTES_PER_STATE, _BYTES_PER_EDGE = 200, 60
_STATES_PER_BATCH = 4096
_MOST_ROWS_PER_STATE = 1 << 20


class ExplicitSearch:
    """Looks for a bad state or, given a system with justice and no compassion, for a fair path."""

    def __init__(self, question: Reachability | System, most_steps: int | None = None) -> None:
        self._bad = question.bad if isinstance(question, Reachability) else None
        system = question.system if isinstance(question, Reachability) else question
        self._retiming = Retiming(system, [self._bad or TRUE])
        self._system = self._retiming.system
        self._most_steps = most_steps
        self._states: list[bytes] = []
        self._numbers: dict[bytes, int] = {}
        self._parents: list[int | None] = []
        self._graph: list[dict[int, int]] = []
        self._edges = 0
        self._work = Resumable(self._search())

    def step(self, deadline: float) -> Outcome | None:
        while (outcome := self._work.resume()) is None and not is_past(deadline):
            pass
        if isinstance(outcome, Found):
            return outcome._replace(run=self._retiming.original_run(outcome.run))
        return outcome

    def _search(self) -> Work[Outcome]:
        system, circuit = self._system, self._system.circuit
        latches = list(system.latches)
        outputs = (*system.latches.values(), *system.justice)
        starts = Enumerator(circuit, (), latches, system.init, latches)
        steps = Enumerator(circuit, latches, system.inputs, system.step_constraints, outputs)
        if 1 << len(latches) - len(circuit.support(system.init)) > _MOST_ROWS_PER_STATE:
            return GaveUp("there are too many initial states to list")
        for _, rows in starts.solutions([b""]):
            for row in rows:
                self._number(row, None)
            if starts.rows_evaluated > _MOST_ROWS_PER_STATE:
                return GaveUp("there are too many initial states to list")
            yield
        expanded = depth = edges_searched = 0
        while expanded < (layer_ends := len(self._states)):
            if (found := self._bad_state_among(expanded)) is not None:
                return found
            if depth == self._most_steps:
                return GaveUp(f"the search stops at bound {depth}")
            for first in range(expanded, layer_ends, _STATES_PER_BATCH):
                if gave_up := (yield from self._expand(steps, first, min(first + _STATES_PER_BATCH, layer_ends))):
                    return gave_up
            expanded, depth = layer_ends, depth + 1
            if self._bad is None and (self._edges > 3 * edges_searched or expanded == len(self._states)):
                edges_searched = self._edges
                if lasso := (yield from self._fair_lasso()):
                    return lasso
        evidence = StateList(system, self._bad, self._states, self._graph)
        return Proved("explicit search of every reachable state", evidence)

    def _expand(self, steps: Enumerator, first: int, stop: int) -> Work[GaveUp | None]:
        width, numbers = len(self._system.latches), self._numbers
        for origins, rows in steps.solutions(self._states[first:stop]):
            if self._bad is not None:
                for row, origin in dict(zip(rows, origins, strict=True)).items():
                    if row not in numbers:
                        self._number(row, first + origin)
            else:
                self._add_edges(rows, origins, first)
            memory = len(numbers) * (width + _BYTES_PER_STATE) + self._edges * _BYTES_PER_EDGE
            if memory > _MEMORY or steps.rows_evaluated > _MOST_ROWS_PER_STATE * stop:
                return GaveUp(f"there are too many states to list: {len(numbers):,} so far")
            yield
        return None

    def _add_edges(self, rows: list[bytes], origins: list[int], first: int) -> None:
        """A row is the next state, then the justice conditions."""
        width, graph = len(self._system.latches), self._graph
        decoded = {
            row: (self._number(row[:width], first + origin), int(row[width:][::-1], 2))
            for row, origin in dict(zip(rows, origins, strict=True)).items()
        }
        for origin, (target, label) in zip(origins, map(decoded.__getitem__, rows), strict=True):
            edges = graph[first + origin]
            if target in edges:
                edges[target] |= label
            else:
                edges[target] = label
                self._edges += 1

    def _number(self, state: bytes, parent: int | None) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
            self._parents.append(parent)
            if self._bad is None:
                self._graph.append({})
        return number

    def _bad_state_among(self, first: int) -> Found | None:
        if self._bad is None:
            return None
        if first == 0:
            self._bad_states = Enumerator(self._system.circuit, list(self._system.latches), (), [self._bad], ())
        for origins, _ in self._bad_states.solutions(self._states[first:]):
            if origins:
                return Found(self._run(self._way_to(first + origins[0])), shortest=True)
        return None

    def _fair_lasso(self) -> Work[Found | None]:
        conditions = len(self._system.justice)
        component = yield from fair_component(self._graph, (1 << conditions) - 1)
        if component is None:
            return None
        stem = self._way_to(min(component))
        cycle = fair_cycle(self._graph, component, min(component), conditions)
        return Found(self._run(stem + cycle)._replace(loop_start=len(stem) - 1))

    def _way_to(self, state: int | None) -> list[tuple[int, int | None]]:
        way: list[tuple[int, int | None]] = []
        while state is not None:
            way.append((state, None))
            state = self._parents[state]
        return way[::-1]

    def _run(self, way: Sequence[tuple[int, int | None]]) -> Run:
        """Asks a solver for the inputs that lead along `way`, since they were not kept."""
        system = self._system
        query = Query(system.circuit, system.step_constraints)
        inputs = []
        for (here, _), (there, condition) in pairwise(way):
            step = self._cube(system.latches, here) + self._cube(system.latches.values(), there)
            step.append(TRUE if condition is None else system.justice[condition])
            inputs.append(query.completion(step, system.inputs))
        start = self._cube(system.latches, way[0][0])
        return Run(frozenset(literal for literal in start if literal > 0), tuple(inputs))

    def _cube(self, literals: Iterable[int], state: int) -> list[int]:
        bits = self._states[state]
        return [literal if bit == ord("1") else -literal for literal, bit in zip(literals, bits, strict=True)]
