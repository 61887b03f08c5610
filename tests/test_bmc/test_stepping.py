import pytest

from bmc.stepping import walk
from kripke.text.diagnostics import InputError
from tests.support.models.differential import read

WIDE = """
MODULE main
VAR x : 0..1000000; y : 0..1000000; free : unsigned word[40];
INIT x = 123456
INVAR x + y = 700001
TRANS next(x) > x & next(x) < x + 1000
"""


def test_wide_constraints_are_met_without_enumeration():
    states = walk(read(WIDE), 50, seed=3).states
    assert len(states) == 51 and states[0]["x"] == 123_456
    assert all(state["x"] + state["y"] == 700_001 for state in states)
    assert len({after["x"] - states[at]["x"] for at, after in enumerate(states[1:])}) > 25


def test_the_seed_decides_the_walk():
    assert walk(read(WIDE), 5, seed=1) == walk(read(WIDE), 5, seed=1) != walk(read(WIDE), 5, seed=2)


def test_every_choice_comes_up():
    model = read("MODULE main VAR light : {red, amber, green, off}; ASSIGN next(light) := {red, amber, green};")
    assert {state["light"] for state in walk(model, 60).states[1:]} == {"red", "amber", "green"}


def test_a_walk_stops_at_a_dead_end():
    trace = walk(read("MODULE main VAR x : 0..3; INIT x = 0 TRANS next(x) = x + 1"), 10)
    assert [state["x"] for state in trace.states] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("body", "complaint"), [("INIT x = 1 INIT x = 2", "no initial state"), ("ASSIGN next(x) := x + 1;", "4")]
)
def test_a_model_that_cannot_run_is_refused(body, complaint):
    with pytest.raises(InputError, match=complaint):
        walk(read(f"MODULE main VAR x : 0..3; {body}"), 3)
