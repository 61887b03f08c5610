"""The one module that calls PySAT.

PySAT's solvers abort the process on a misuse, such as asking for a model after adding a clause, so this
wrapper keeps their state to itself. Left to themselves they also answer Ctrl-C by jumping out of a running
solver, which leaves it corrupt. So they are kept from seeing SIGINT, and a long search is cut into slices,
with the clock and Ctrl-C looked at between them.

PySAT's C functions load clauses twice as fast as its classes, and are quicker to import. But they are private,
and their arguments change. So `_Direct` calls them in the release that it was tested with, and `_Public` serves
every other release through the documented classes.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import inf
from typing import Any, NamedTuple, TypeVar

from kripke.deadline import is_past
from kripke.text.diagnostics import InternalError, PlanproofError

_T = TypeVar("_T")
_TESTED_RELEASE = "1.9.dev27"
#: For each solver, the prefix of its C functions and the name of its class.
_BACKENDS = {
    "minisat": ("minisat22", "Minisat22"),
    "glucose": ("glucose41", "Glucose4"),
    "cadical": ("cadical195", "Cadical195"),
}
CONFLICTS_PER_SLICE = 2_000
_ROUNDS = 3
_UNSATISFIABLE = 20
_LEAVE_SIGNALS_ALONE = 0


class OutOfTime(PlanproofError):
    """The deadline passed. The solver is still usable, and keeps what it has learnt."""


class Effort(NamedTuple):
    decisions: int = 0
    conflicts: int = 0
    propagations: int = 0
    restarts: int = 0

    def plus(self, other: Effort, sign: int = 1) -> Effort:
        return Effort(*(mine + sign * theirs for mine, theirs in zip(self, other, strict=True)))


def check_clock(deadline: float) -> None:
    if is_past(deadline):
        raise OutOfTime


class Solver:
    """An incremental SAT solver over DIMACS literals."""

    def __init__(self, name: str = "minisat") -> None:
        self.name = name
        self._backend = _backend(name)
        self._add = self._backend.add
        self._answer: bool | None = None

    def add(self, clause: Sequence[int]) -> None:
        self._answer = None
        self._add(clause)

    def add_all(self, clauses: Iterable[Sequence[int]]) -> None:
        self._answer = None
        deque(map(self._add, clauses), maxlen=0)

    def solve(self, assumptions: Sequence[int] = (), deadline: float = inf) -> bool:
        while True:
            check_clock(deadline)
            answer = self.solve_slice(assumptions)
            if answer is not None:
                return answer

    def solve_slice(self, assumptions: Sequence[int]) -> bool | None:
        """A short search; None if it was not enough."""
        self._answer = None  # in case Ctrl-C comes before the new answer is stored
        self._answer = self._backend.solve_slice(assumptions)
        return self._answer

    def model(self) -> list[int]:
        """After a satisfiable call: variable v's literal at index v - 1. Unmentioned last variables are left off."""
        if self._answer is not True:
            raise InternalError("asked for a model without a satisfiable call")
        return self._backend.model() or []

    def core(self, assumptions: Sequence[int]) -> list[int]:
        """After an unsatisfiable call with these assumptions: some of them that suffice."""
        if self._answer is not False:
            raise InternalError("asked for a core without an unsatisfiable call")
        return self._backend.core(assumptions) or []

    def effort(self) -> Effort:
        """The work done so far."""
        counts = self._backend.counts()
        return Effort(*(counts[field] for field in Effort._fields))


def eliminate_variables(clauses: Iterable[Sequence[int]], kept: Iterable[int]) -> list[list[int]]:
    """Smaller clauses that allow the same values of the `kept` variables (Eén and Biere, 2005)."""
    cadical = _backend("cadical")
    deque(map(cadical.add, clauses), maxlen=0)
    status, simpler = cadical.simplify(list(kept))
    return [[-1], [1]] if status == _UNSATISFIABLE else list(simpler)


def refutation(clauses: Iterable[Sequence[int]], deadline: float = inf) -> list[str] | None:
    """The lines of a DRUP proof that `clauses` are unsatisfiable, or None if they are satisfiable."""
    glucose = _Public("glucose", with_proof=True)
    with glucose.solver:
        deque(map(glucose.add, clauses), maxlen=0)
        answer = None
        while answer is None:
            check_clock(deadline)
            answer = glucose.solve_slice(())
        if answer:
            return None
        lines: list[str] = glucose.solver.get_proof()
    return lines if lines[-1:] == ["0"] else [*lines, "0"]


def _backend(name: str) -> _Direct | _Public:
    import pysat

    return _Direct(name) if pysat.__version__ == _TESTED_RELEASE else _Public(name)


class _Direct:
    def __init__(self, name: str) -> None:
        import pysolvers

        prefix, self._is_cadical = _BACKENDS[name][0], name == "cadical"
        handle = getattr(pysolvers, f"{prefix}_new")()

        def function(verb: str) -> Callable[..., Any]:
            return partial(getattr(pysolvers, f"{prefix}_{verb}"), handle)

        self.add, self.model, self.counts = function("add_cl"), function("model"), function("acc_stats")
        self._budget, self._core = function("cbudget"), function("core")
        self._solve: Callable[..., bool | None] = function("solve_lim")
        self._function, self._delete = function, function("del")

    def __del__(self) -> None:
        if hasattr(self, "_delete"):
            self._delete(None) if self._is_cadical else self._delete()

    def solve_slice(self, assumptions: Sequence[int]) -> bool | None:
        self._budget(CONFLICTS_PER_SLICE)
        if not self._is_cadical:
            return self._solve(assumptions, _LEAVE_SIGNALS_ALONE, False)
        status: Any = self._solve(assumptions, _LEAVE_SIGNALS_ALONE)
        return None if status == 0 else status > 0

    def core(self, assumptions: Sequence[int]) -> Any:
        return self._core(list(assumptions)) if self._is_cadical else self._core()

    def simplify(self, kept: list[int]) -> Any:
        off, on = 0, 1
        # In order: block, cover, condition; decompose, elim, probe, probehbr, subsume, ternary, transred, vivify.
        techniques = (off, off, off, on, on, on, off, on, off, on, on)
        return self._function("process")(_ROUNDS, *techniques, kept, _LEAVE_SIGNALS_ALONE)


class _Public:
    def __init__(self, name: str, **options: bool) -> None:
        from pysat import solvers

        self._is_cadical = name == "cadical"
        self.solver = solver = getattr(solvers, _BACKENDS[name][1])(**options)
        self.add, self.model, self.counts = solver.add_clause, solver.get_model, solver.accum_stats

    def solve_slice(self, assumptions: Sequence[int]) -> bool | None:
        self.solver.conf_budget(CONFLICTS_PER_SLICE)
        solve: Callable[..., bool | None] = partial(self.solver.solve_limited, list(assumptions))
        # Expecting an interrupt leaves SIGINT to Python, except in CaDiCaL.
        return _off_main_thread(solve) if self._is_cadical else solve(expect_interrupt=True)

    def core(self, assumptions: Sequence[int]) -> Any:
        return self.solver.get_core()

    def simplify(self, kept: list[int]) -> Any:
        # These three would keep only satisfiability, not the values of the kept variables.
        unsound = {"block": False, "cover": False, "condition": False}
        return _off_main_thread(partial(self.solver.process, rounds=_ROUNDS, probehbr=False, freeze=kept, **unsound))


def _off_main_thread(call: Callable[[], _T]) -> _T:
    """PySAT's CaDiCaL takes over SIGINT if it runs on the main thread. A browser has neither signals nor threads."""
    from concurrent.futures import ThreadPoolExecutor

    if sys.platform == "emscripten":
        return call()
    with ThreadPoolExecutor(max_workers=1) as thread:
        return thread.submit(call).result()
