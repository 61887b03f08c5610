"""What `llm-smv` reads back for the check of meaning, what it no longer takes for a fault, and how it explains."""

import pytest

from tests.support.llm.replies import with_meaning
from tests.support.llm.styles import STYLES, write_smv
from tests.support.llm.tasks import VALID, english

TEXT = """Rinsing cleans the bowl, and also dries it if the fan is on. Creaming takes a clean bowl and 125 g of butter.
I have 100 g of butter and a dirty bowl, and the fan is off. I want creamed butter.

Plan:
1. Rinse the bowl
2. Cream the butter
"""
MODEL = """MODULE main
VAR stage : {s0, s1, s2, failed}; clean : boolean; dry : boolean; fan : boolean; creamed : boolean; butter : 0..200;
DEFINE do_1 := stage = s0; do_2 := stage = s1 & clean & butter >= 125;
ASSIGN
  init(stage) := s0; init(clean) := FALSE; init(dry) := FALSE; init(fan) := FALSE; init(creamed) := FALSE;
  init(butter) := 100;
  next(stage) := case do_1 : s1; do_2 : s2; stage = s2 : s2; TRUE : failed; esac;
  next(clean) := clean | do_1;
  next(dry) := case do_1 & fan : TRUE; TRUE : dry; esac;
  next(fan) := fan;
  next(creamed) := case do_2 : TRUE; TRUE : creamed; esac;
  next(butter) := case do_2 : butter - 125; TRUE : butter; esac;
LTLSPEC F (stage = s2 & creamed)
"""
ENOUGH = MODEL.replace("init(butter) := 100", "init(butter) := 150")


def read_back(server):
    return server.requests[-1]["messages"][1]["content"].partition("The read-back:")[2]


def test_the_read_back_says_what_each_step_needs_and_does(ask, server):
    server.answers(with_meaning(MODEL))
    assert "meaning" in ask(TEXT)["details"]["checks"]
    lines = [line.partition(") ")[2].strip(" -") for line in read_back(server).strip().split("\n")]
    first, second = (lines.index(f"Step {number}, which leads to stage = s{number}:") for number in (1, 2))
    assert "butter is 100" in lines[:first]
    assert set(lines[first + 1 : second]) == {
        "needs: nothing",
        "afterwards: clean becomes TRUE",
        "afterwards: dry becomes TRUE if fan, and else stays as it is",
    }
    assert set(lines[second + 1 : -2]) == {
        "needs: clean",
        "needs: butter >= 125",
        "afterwards: creamed becomes TRUE",
        "afterwards: butter becomes butter - 125",
    }
    assert lines[-1] == "F (stage = s2 & creamed)"


@pytest.mark.parametrize("style", [style for style in STYLES if style != "in-spec"])
def test_every_style_shows_its_preconditions(ask, server, style):
    server.answers(with_meaning(write_smv(VALID, style)))
    assert ask("Shipping software is my job.\n" + english(VALID))["verdict"] == "valid"
    third = read_back(server).partition("Step 3")[2].partition("The run must")[0]
    assert any("needs:" in line and "tested_api" in line for line in third.split("\n")), read_back(server)


def test_a_slip_is_repaired_or_gives_unknown(ask, server):
    def fault_of(text):
        return "the text says 100" if text.endswith("butter is 150") else None

    server.answers(with_meaning(ENOUGH, MODEL, fault_of=fault_of))
    assert ask(TEXT, "--no-cache")["verdict"] == "invalid"
    server.answers(with_meaning(ENOUGH, fault_of=fault_of))
    assert ask(TEXT, "--no-cache")["category"] == "unfaithful"


def test_a_number_is_explained_by_the_models_own_condition(with_reply):
    assert with_reply(TEXT, MODEL)["failure"]["unmet"] == ["butter >= 125 (butter is 100)"]
    named = MODEL.replace("clean & butter >= 125;", "clean & spare >= 0; spare := butter - 125;")
    assert with_reply(TEXT, named)["failure"]["unmet"] == ["spare >= 0 (spare is -25)"]
    missed = with_reply(TEXT, ENOUGH.replace("s2 & creamed", "s2 & creamed & butter > 30"))["failure"]
    assert (missed["kind"], missed["unmet"]) == ("goal", ["butter > 30 (butter is 25)"])


def test_a_conditional_effect_that_does_nothing_is_no_skipped_step(with_reply):
    already_clean = ENOUGH.replace("clean | do_1", "clean").replace("init(clean) := FALSE", "init(clean) := TRUE")
    assert with_reply(TEXT, already_clean)["verdict"] == "valid"


def test_a_plan_may_make_all_that_it_needs(with_reply):
    assert with_reply(TEXT, MODEL.replace(" & butter >= 125", "").replace("butter - 125", "0"))["verdict"] == "valid"


def test_a_broken_invariant_is_named_at_its_step(with_reply):
    text = "The bowl must never be clean and wet.\n" + TEXT
    failure = with_reply(text, ENOUGH + "LTLSPEC G !(clean & !dry)\n")["failure"]
    assert (failure["kind"], failure["step"], failure["unmet"]) == ("rule", 1, ["G !(clean & !dry)"])
