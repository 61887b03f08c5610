"""`planproof simulate` with chosen and constrained steps."""

import pytest

from tests.support.cli import ROOT, run_cli

JUGS = ROOT / "examples/smv/jugs.smv"


def levels(outcome):
    return [(state["small"], state["big"]) for state in outcome.json[0]["trace"]["states"]]


def test_each_step_has_its_own_condition():
    outcome = run_cli("simulate", JUGS, "--step", "move = fill_big", "--step", "big = 2", "--json")
    assert (outcome.code, levels(outcome)) == (0, [(0, 0), (0, 5), (3, 2)])


def test_a_condition_holds_on_every_step():
    walked = levels(
        run_cli("simulate", JUGS, "--steps", 40, "--where", "big < 5", "--trans", "next(small) != small", "--json")
    )
    assert len(walked) == 41 and all(big < 5 for _, big in walked)
    assert all(walked[at][0] != after[0] for at, after in enumerate(walked[1:]))


def test_a_condition_that_blocks_the_walk_is_named():
    outcome = run_cli("simulate", JUGS, "--step", "big = 5", "--step", "big = 4")
    assert outcome.code == 1 and "after 1 step, since no next step satisfies big = 4" in outcome.out


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--start", "big = 1"], "no initial state satisfies big = 1"),
        (["--step", "big = 4", "--step", "bgi = 1"], "bgi"),
        (["--where", "next(big) = 1"], "cannot read next()"),
        (["-i", "--step", "TRUE"], "takes no --step"),
    ],
)
def test_bad_conditions_are_refused(flags, complaint):
    outcome = run_cli("simulate", JUGS, *flags)
    assert outcome.code == 2 and complaint in outcome.err


def test_the_user_chooses_by_number_or_condition_and_can_undo():
    answers = "small = 3\nundo\n99\nbgi = 1\nbig = 4\n4\nbig = 2\nquit\n"
    outcome = run_cli("simulate", JUGS, "-i", "--json", stdin=answers)
    assert (outcome.code, levels(outcome)) == (0, [(0, 0), (0, 5), (3, 2)])
    for said in ("4) move = fill_big -> big = 5", "count from 0 to 5", "bgi", "No choice satisfies that"):
        assert said in outcome.err


def test_the_dialogue_ends_with_the_input_or_the_steps():
    assert levels(run_cli("simulate", JUGS, "-i", "--json")) == [(0, 0)]
    assert len(levels(run_cli("simulate", JUGS, "-i", "--steps", 2, "--json", stdin="\n" * 5))) == 3
