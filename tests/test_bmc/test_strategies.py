"""What follows from a row of the table of strategies."""

import planproof
from bmc.engines.engine import GaveUp
from bmc.strategy.table import STRATEGIES, Prover, Strategy, provers

MODEL = """MODULE main VAR x : 0..3; ASSIGN init(x) := 0; next(x) := x < 2 ? {x, x + 1} : 2;
INVARSPEC x < 3 LTLSPEC F G x < 3"""


class Quitter:
    def __init__(self, question):
        pass

    def step(self, deadline):
        return GaveUp("it quit")


ROW = Strategy("quits", takes={"safety": Prover(Quitter, joins=("auto",))})


def test_a_new_row_is_an_engine_for_the_questions_that_it_takes(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "quitter", ROW)
    safety, liveness = planproof.check(text=MODEL, engine="quitter").specs
    assert (safety.verdict, safety.reason) == ("unknown", "it quit")
    assert liveness.verdict == "unknown" and "does not take this kind of spec" in liveness.reason


def test_a_new_row_joins_the_portfolios_that_it_names(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "quitter", ROW)
    assert ROW.takes["safety"] in provers("auto", "safety").values()
    assert ROW.takes["safety"] not in [*provers("sat", "safety").values(), *provers("auto", "liveness").values()]
    assert [spec.verdict for spec in planproof.check(text=MODEL).specs] == ["true", "true"]


def test_rows_name_only_other_rows():
    for row in STRATEGIES.values():
        joined = [name for prover in row.takes.values() for name in prover.joins]
        assert {row.continues_with, row.certifies_with, *joined} <= {None, *STRATEGIES}
