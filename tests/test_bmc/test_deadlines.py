"""Work that grows with a long run looks at the clock as it goes, and can be taken up again."""

from contextlib import suppress
from itertools import count
from math import inf

import pytest

from bmc.checker import Checker
from bmc.circuit.concretisation import close_loop
from bmc.circuit.system import Run
from bmc.engines.engine import Found
from bmc.engines.search import BoundedSearch, next_bound
from bmc.lowering.model import LoweredModel
from bmc.options import Options
from bmc.result import BoundStats
from bmc.sat.solver import OutOfTime
from bmc.strategy.decision import Decision
from kripke.text.diagnostics import InputError
from kripke.text.source import text_source
from smvparse.reader import read_model

LAP = 200
#: One run for `LAP - 1` steps, and then what the test puts in the braces.
COUNTER = "VAR x : 0..199; IVAR go : boolean; ASSIGN init(x) := 0; next(x) := x < 199 ? x + 1 : {}; LTLSPEC F G x = 0"


def violations(body):
    model = read_model(text_source("MODULE main\n" + body))
    return LoweredModel(model).violations(model.specs[0])


@pytest.fixture
def ticks(monkeypatch):
    """A clock that goes up by one each time that it is read."""
    clock = count()
    monkeypatch.setattr("kripke.deadline.monotonic", clock.__next__)
    return clock


def turns_until_found(search, ticks):
    for turn in range(1, 10 * LAP):
        with suppress(OutOfTime):
            outcome = search.step(next(ticks) + 10)
            return turn, outcome.run.steps, outcome.run.loop_start
    raise AssertionError("the search makes no headway")


@pytest.mark.parametrize(("last_step", "passes"), [("0", 1), ("toint(go)", 2)])
def test_catching_up_after_a_forced_run_can_be_paused(ticks, last_step, passes):
    search = BoundedSearch(*violations(COUNTER.format(last_step)), Options())
    while next_bound(search.bounds) < LAP:
        search.step(inf)
    turns, steps, loop_start = turns_until_found(search, ticks)
    assert turns >= passes * LAP / 10
    assert (steps, loop_start) == (LAP, 0)


def test_a_search_that_starts_at_a_deep_bound_can_be_paused(ticks):
    searched = [BoundStats(k, "unsat", "solver") for k in range(LAP)]
    search = BoundedSearch(*violations(COUNTER.format(0)), Options(simplify=False), searched)
    turns, steps, loop_start = turns_until_found(search, ticks)
    assert turns >= LAP / 10
    assert (steps, loop_start) == (LAP, 0)


@pytest.mark.parametrize("loop_start", [0, LAP - 1])
def test_trying_a_long_lasso_on_the_whole_system_stops_in_time(ticks, loop_start):
    system, _ = violations(COUNTER.format(0))
    with pytest.raises(OutOfTime):
        close_loop(system, Run(frozenset(), (frozenset(),) * LAP, loop_start), LAP, deadline=10)


def test_with_no_time_limit_a_lasso_out_of_reach_does_not_hold_up_a_prefix(monkeypatch):
    monkeypatch.setattr("bmc.evidence.counterexample._FIRST_PATIENCE", 0.01)
    body = "VAR c : unsigned word[40]; INIT c = 0ud40_0 TRANS next(c) = c + 0ud40_1 LTLSPEC G c != 0ud40_3"
    settled = iter([False, False, True])
    outcome = Decision(*violations(body), Options(), lambda _: next(settled)).settle(inf)
    assert isinstance(outcome, Found) and outcome.run.steps == 3


def nested(times):
    return read_model(text_source(f"MODULE main VAR p : boolean; LTLSPEC {'X ! ' * times} p"))


@pytest.mark.parametrize("engine", ["bmc", "k-liveness"])
def test_the_clock_is_read_within_one_position_of_a_long_formula(monkeypatch, engine):
    model = nested(2000)
    readings = count()
    monkeypatch.setattr("kripke.deadline.monotonic", lambda: 2e12 if next(readings) > 100 else 0.0)
    result = Checker(model, Options(engine, timeout=1e12)).check(model.specs[0])
    assert (result.verdict, result.bounds) == ("unknown", ())
    assert "time limit" in result.reason


def test_a_spec_nested_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", "100")
    assert nested(50).specs
    with pytest.raises(InputError, match="levels of nesting"):
        nested(51)
