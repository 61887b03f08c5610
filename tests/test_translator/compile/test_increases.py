"""Several `+=` and `-=` on one number in one step add up."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kripke.text.diagnostics import InputError
from planproof import verify
from translator.taskfile import write_task


def counter(effects, start, goal=()):
    return {
        "objects": {"service": ["api", "web", "db"]},
        "facts": {"n": "0..5", "on": None, "up(service)": None},
        "actions": {"act": {"effects": effects}},
        "initial": [f"n = {start}", "on", "up(api)", "up(db)"],
        "goal": list(goal),
        "plan": ["act"],
    }


@pytest.mark.parametrize(
    ("effects", "start", "end"),
    [
        (["n += 1", "n += 1"], 0, 2),
        (["n += 1 and n += 2"], 0, 3),
        (["n += 4", "n -= 3"], 4, 5),
        (["n += n", "n += n"], 1, 3),
        (["n -= 1 for s in service"], 3, 0),
        (["n -= 1 for s in service"], 2, None),
        (["n += 2 for s in service if up(s)", "n -= 1 if on", "n += 5 if not on"], 0, 3),
        (["n = n + 1", "n = n + 1"], 0, 1),
        (["n = 3", "n += 1", "n += 1"], 1, 3),
        (["n = 2", "n += 1", "n += 1"], 1, None),
        (["n = 0 if on", "n += 1 if not on"], 5, 0),
    ],
)
def test_the_total_and_its_read_back(effects, start, end):
    result = verify(counter(effects, start, [f"n = {end or 0}"]))
    assert (result.failure and result.failure.kind) == ("precondition" if end is None else None)
    assert result.confirmed_by == "simulation"
    assert verify(text=write_task(result.task)).task.domain.actions == result.task.domain.actions


def test_two_parameters_that_name_one_object():
    task = {
        "objects": {"account": ["ann", "bob"]},
        "facts": {"cash(account)": {"values": "0..9", "default": 5}},
        "actions": {"pay(a in account, b in account)": {"effects": ["cash(a) -= 2", "cash(b) += 2"]}},
        "goal": ["cash(ann) = 5"],
    }
    assert verify(task | {"plan": ["pay ann ann"]}).valid
    assert not verify(task | {"plan": ["pay ann bob"]}).valid


def test_the_start_takes_no_increase():
    with pytest.raises(InputError, match="an initial value is a constant"):
        verify(counter([], 0) | {"initial": ["n += 1"]})


CHANGES = st.lists(st.sampled_from(["n += 1", "n += 2", "n -= 1", "n -= n", "n = 3"]), max_size=2)


@given(st.lists(st.lists(CHANGES, min_size=1, max_size=3), min_size=1, max_size=3), st.integers(0, 5))
def test_every_mix_of_outcomes_must_give_one_value_in_range(forks, start):
    def results(changes):
        amounts = [int(each[2] + each[5].replace("n", str(start))) for each in changes if each != "n = 3"]
        return ({3} if "n = 3" in changes else set()) | ({start + sum(amounts)} if amounts else set()) or {start}

    ends = [results([change for outcome in mix for change in outcome]) for mix in product(*forks)]
    applicable = all(len(end) == 1 and 0 <= min(end) <= 5 for end in ends)
    failure = verify(counter([{"one_of": fork} for fork in forks], start, ["n != 4"])).failure
    assert (failure and failure.kind) == ("precondition" if not applicable else "goal" if {4} in ends else None)
