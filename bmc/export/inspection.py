"""ψ_k with nothing simplified away, and what can be read off it: its parts, its size and why it is unsatisfiable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, pairwise
from time import perf_counter
from typing import Literal, NamedTuple

from bmc.circuit.system import Run, System
from bmc.encodings.encoding import Encoding, Witness
from bmc.encodings.linear import LinearEncoding
from bmc.encodings.textbook import TextbookEncoding, textbook_work
from bmc.engines.statistics import MeasuredSolver
from bmc.options import Options
from bmc.result import BoundStats
from bmc.sat.cnf import Cnf
from bmc.sat.solver import OutOfTime, Solver
from bmc.unroll.unroller import Unroller
from ltl.formula import Formula, atoms

ENCODINGS: dict[str, Encoding] = {"linear": LinearEncoding, "textbook": TextbookEncoding}

PartKind = Literal["init", "trans", "loop", "property"]
#: A conjunct of ψ_k: its kind, and for `trans` the time of the state that the step leaves.
PartKey = tuple[PartKind, int]
INIT: PartKey = ("init", 0)
LOOP: PartKey = ("loop", 0)
PROPERTY: PartKey = ("property", 0)

#: The comparison of encodings stops before it has built more than this many literals.
_LITERALS_TO_COMPARE = 1_500_000


class Psi:
    """ψ_k, which stays as it is when its `Cnf` goes on to later bounds."""

    def __init__(self, path: Unroller, witness: Witness) -> None:
        self.path, self.cnf, self.witness, self.k = path, path.cnf, witness, path.steps
        self.variables = self.cnf.variables
        #: The last clause asserts the witness.
        self.clauses = self.cnf.clauses + 1
        self._batches, self._parts = len(self.cnf.batches), len(self.cnf.parts)

    @property
    def parts(self) -> list[PartKey]:
        return [INIT, *(("trans", time) for time in range(self.k)), LOOP, PROPERTY]

    def stretches(self) -> Iterator[tuple[PartKey, range, range]]:
        """Runs of variables and of batches, each with its part. The constant TRUE counts with Init."""
        starts = [(INIT, 1, 0)]
        starts += [
            ((part.kind, part.time), part.first_variable, part.first_batch) for part in self.cnf.parts[: self._parts]
        ]
        starts.append((PROPERTY, self.variables + 1, self._batches))
        for (key, variable, batch), (_, next_variable, next_batch) in pairwise(starts):
            yield key, range(variable, next_variable), range(batch, next_batch)

    def sizes(self) -> tuple[Counter[PartKey], Counter[PartKey]]:
        """The variables and the clauses that each part adds."""
        variables, clauses = Counter[PartKey](), Counter({PROPERTY: 1})
        for key, new_variables, batches in self.stretches():
            variables[key] += len(new_variables)
            clauses[key] += sum(
                len(literals) // width for width, literals in map(self.cnf.batches.__getitem__, batches)
            )
        return variables, clauses

    def clauses_by_part(self) -> Iterator[tuple[PartKey, Iterator[tuple[int, ...]]]]:
        """Every clause, part by part in the order of `parts`."""
        runs: dict[PartKey, list[range]] = {key: [] for key in self.parts}
        for key, _, batches in self.stretches():
            runs[key].append(batches)
        for key, batch_runs in runs.items():
            clauses = chain.from_iterable(self.cnf.clauses_from(run.start, run.stop) for run in batch_runs)
            yield key, chain(clauses, [(self.witness.holds,)] if key == PROPERTY else [])


def psi_by_bound(system: System, formula: Formula[int], encoding: Encoding, named: bool = False) -> Iterator[Psi]:
    """ψ_0, ψ_1, ψ_2, ... The textbook encoding starts afresh at each bound, as in its paper; others share a `Cnf`."""

    def start() -> Unroller:
        return Unroller(system, atoms(formula), Cnf(named))

    if encoding is TextbookEncoding:
        for k in count():
            path = start()
            while path.steps < k:
                path.extend()
            yield Psi(path, encoding(path, formula).witness())
    path = start()
    encoder = encoding(path, formula)
    while True:
        yield Psi(path, encoder.witness())
        path.extend()


class Solved(NamedTuple):
    psi: Psi
    stats: BoundStats
    #: The satisfying assignment, as a path.
    run: Run | None


def solved(formulas: Iterator[Psi], deadline: float) -> Iterator[Solved]:
    """Each formula with its answer, which is `unknown` once the deadline has passed."""
    Solver()  # The first one loads the library, which is no part of any bound's time.
    cnf, bounds = None, list[BoundStats]()
    while True:
        started = perf_counter()
        psi, run = next(formulas), None
        if psi.cnf is not cnf:
            cnf, solver = psi.cnf, MeasuredSolver(psi.cnf, Options(simplify=False), bounds)
        encoded = perf_counter() - started
        solver.start_clock()
        with suppress(OutOfTime):
            if solver.solve_bound(psi.k, psi.witness.holds, deadline):
                loop_start = next((time for time, literal in psi.witness.loops.items() if solver.holds(literal)), None)
                run = psi.path.run(solver.holds, loop_start)
        row = bounds[psi.k]
        yield Solved(psi, row._replace(clauses=psi.clauses, encode_seconds=encoded + row.encode_seconds), run)


class Core(NamedTuple):
    """Parts of ψ_k that are unsatisfiable without the others."""

    parts: tuple[PartKey, ...]
    #: No part can be left out. Another core may still be smaller.
    minimal: bool


def unsatisfiable_core(psi: Psi, deadline: float, tidy_until: float) -> Core:
    """`psi` is unsatisfiable. Each part gets a switch, and is left off if the rest still conflict.

    The switch of ¬Prop is the assertion of the witness alone. Its other clauses rule out no path, and they
    define gates that Trans may share.
    """
    solver = Solver()
    switches = {key: psi.variables + number for number, key in enumerate(psi.parts, 1)}
    for key, clauses in psi.clauses_by_part():
        listed = list(clauses)
        always = 1 if key == INIT else len(listed) - 1 if key == PROPERTY else 0
        solver.add_all(listed[:always])
        solver.add_all((-switches[key], *clause) for clause in listed[always:])

    def conflicting(keys: list[PartKey], until: float) -> list[PartKey] | None:
        assumptions = [switches[key] for key in keys]
        if solver.solve(assumptions, until):
            return None
        blamed = set(solver.core(assumptions))
        return [key for key in keys if switches[key] in blamed]

    core = conflicting(psi.parts, deadline)
    assert core is not None
    try:
        for key in psi.parts:
            if key in core:
                core = conflicting([other for other in core if other != key], tidy_until) or core
    except OutOfTime:
        return Core(tuple(core), minimal=False)
    return Core(tuple(core), minimal=True)


class Growth(NamedTuple):
    """Clauses at one bound: those of Init and Trans, and what each encoding adds for the loop and ¬Prop."""

    k: int
    path: int
    linear: int
    textbook: int


def growth(system: System, formula: Formula[int], last: int) -> list[Growth]:
    """The bounds from 0 to `last`, or as many as are quick to build."""
    rows, literals = [], 0
    pairs = zip(
        psi_by_bound(system, formula, LinearEncoding), psi_by_bound(system, formula, TextbookEncoding), strict=True
    )
    for linear, textbook in pairs:
        _, clauses = linear.sizes()
        path = linear.clauses - clauses[LOOP] - clauses[PROPERTY]
        rows.append(Growth(linear.k, path, linear.clauses - path, textbook.clauses - path))
        literals += sum(len(batch) for _, batch in textbook.cnf.batches)
        if linear.k == last or literals + textbook_work(formula, linear.k + 1) > _LITERALS_TO_COMPARE:
            break
    return rows
