"""The wrapper keeps PySAT's solvers from their ways of crashing."""

import itertools
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from time import monotonic

import pytest

from bmc.options import SOLVERS
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.sat.solver import OutOfTime, Solver, eliminate_variables, refutation
from kripke.text.diagnostics import InternalError

BACKENDS = [name for name in SOLVERS if name != "auto"]
needs_signals = pytest.mark.skipif(os.name != "posix", reason="sends SIGINT to itself")


@pytest.fixture(autouse=True, params=["as installed", "an unknown release"])
def release(request, monkeypatch):
    if request.param == "an unknown release":
        monkeypatch.setattr("pysat.__version__", "1.99.dev1")


@contextmanager
def ctrl_c_soon():
    """From another process, as a terminal sends it: a thread could not run while a solver holds the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    script = f"import os, time; time.sleep(0.1); os.kill({os.getpid()}, {signal.SIGINT.value})"
    try:
        with pytest.raises(KeyboardInterrupt), subprocess.Popen([sys.executable, "-S", "-c", script]):
            yield
    finally:
        signal.signal(signal.SIGINT, previous)


def pigeonhole(holes, switch):
    """Unsatisfiable and hard while `switch` holds."""
    pigeons = [[switch + 1 + pigeon * holes + hole for hole in range(holes)] for pigeon in range(holes + 1)]
    apart = [[-one[hole], -other[hole]] for one, other in itertools.combinations(pigeons, 2) for hole in range(holes)]
    return [[-switch, *choices] for choices in pigeons] + apart


@pytest.mark.parametrize("name", BACKENDS)
def test_models_and_cores(name):
    solver = Solver(name)
    solver.add_all([(-1, 2), (-2, -3), (4, -4)])
    assert solver.solve([1])
    assert solver.model()[:3] == [1, 2, -3]
    assert not solver.solve([4, 1, 3])
    assert set(solver.core([4, 1, 3])) == {1, 3}


@pytest.mark.parametrize("name", BACKENDS)
def test_a_stale_answer_is_refused_where_the_solver_would_abort(name):
    solver = Solver(name)
    solver.add((1,))
    assert solver.solve()
    solver.add((-1,))
    with pytest.raises(InternalError):
        solver.model()
    with pytest.raises(InternalError):
        solver.core([])
    assert not solver.solve()
    assert solver.core([]) == []


@pytest.mark.parametrize("name", BACKENDS)
def test_a_deadline_stops_a_hard_search_and_leaves_the_solver_usable(name):
    solver = Solver(name)
    solver.add_all(pigeonhole(14, switch=1))
    with pytest.raises(OutOfTime):
        solver.solve([1], monotonic() + 0.05)
    assert solver.solve([-1])


@needs_signals
@pytest.mark.parametrize("name", BACKENDS)
def test_ctrl_c_stops_a_hard_search_and_leaves_the_solver_usable(name):
    solver = Solver(name)
    solver.add_all(pigeonhole(14, switch=1))
    with ctrl_c_soon():
        solver.solve([1], monotonic() + 60)
    assert solver.solve([-1])


@needs_signals
def test_ctrl_c_stops_a_refutation():
    clauses = [[1], *pigeonhole(14, switch=1)]
    with ctrl_c_soon():
        refutation(clauses, monotonic() + 60)


def test_elimination_keeps_the_values_of_the_kept_variables():
    simpler = eliminate_variables([(-1, 2), (-2, 3), (-3, 4)], kept=[1, 4])
    assert [sorted(clause) for clause in simpler] == [[-1, 4]]
    assert eliminate_variables([(1, 2), (-1,), (-2,)], kept=[1]) == [[-1], [1]]


def test_effort_adds_up_when_a_hard_problem_changes_solver():
    cnf = Cnf()
    switch = cnf.fresh()
    for clause in pigeonhole(8, switch):
        cnf.add(*clause)
    solver = CnfSolver(cnf)
    assert solver.load(monotonic() + 60).name == "minisat"
    assert not solver.solve([switch], monotonic() + 600)
    last = solver.load(monotonic() + 60)
    assert last.name == "cadical"
    assert solver.effort().conflicts > last.effort().conflicts > 0
