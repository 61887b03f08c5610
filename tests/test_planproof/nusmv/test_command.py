"""`planproof-nusmv` on its own: what it refuses, what it leaves undecided, and its dialogues."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from planproof.nusmv.main import main
from planproof.nusmv.shell import COMMANDS
from tests.support.cli import ROOT, environment, run_cli

SERVER = """\
MODULE main
VAR request : boolean; state : {ready, busy};
ASSIGN init(state) := ready; next(state) := case state = ready & request : busy; TRUE : {ready, busy}; esac;
SPEC AG (request -> AF state = busy)
LTLSPEC G F state = ready
INVARSPEC state = ready
"""


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("m.smv").write_text(SERVER)
    return Path("m.smv")


def batch(*flags):
    return run_cli(*flags, "m.smv", main=main)


def shell(*lines):
    return run_cli("-int", "m.smv", stdin="\n".join(["go", *lines, ""]), main=main)


def verdicts(outcome):
    return re.findall(r"-- (?:specification|invariant) .* is (\w+)$", outcome.out, re.MULTILINE)


def test_as_a_process():
    command = [sys.executable, "-m", "planproof.nusmv", "-dcx", "-dynamic", "-coi", "-df", "m.smv"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, check=True)
    banner, _, *lines = done.stdout.splitlines()
    assert "This is planproof" in banner
    assert lines == [
        "-- specification AG (request -> AF state = busy)  is true",
        "-- specification  G ( F state = ready)  is false",
        "-- invariant state = ready  is false",
    ]


@pytest.mark.parametrize("flag", ["-old", "-rx", "-pre", "-ofm", "-bm", "-AG"])
def test_other_flags_are_refused_by_name(flag):
    outcome = batch(flag)
    assert (outcome.code, verdicts(outcome)) == (255, []) and f"option {flag} is not supported" in outcome.err


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("check_pslspec", "unknown command 'check_pslspec'"),
        ("check_ltlspec -z", "-z is not supported"),
        ("check_ltlspec -p", "-p needs a value"),
        ("check_ltlspec G request", "put a formula in quotes"),
        ('check_ltlspec -p "G request', "not closed"),
        ('check_ltlspec -p "G reqest"', "request"),
        ('check_ctlspec -p "G request"', "CTL"),
        ('add_property -c -p "EF reqest"', "request"),
        ('add_property -p "EF request"', "its kind"),
        ("add_property -i -p request -n r; add_property -i -p request -n r", "exists already"),
        ("check_invar -n 0", "type is CTL"),
        ("check_invar -n 3", "range [0,2]"),
        ("check_invar -P nope", '"nope"'),
        ("check_ltlspec_bmc -k -1", "whole number"),
        ("check_ltlspec_bmc -l X", "-l is supported only"),
        ("check_invar_bmc -a zigzag", "'zigzag'"),
        ("set ag_only_search", "'ag_only_search' is not supported"),
        ("simulate -k 3", "pick_state"),
        ('pick_state -c "state = busy"', "EMPTY"),
        ("goto_state 1.1", "invalid"),
        ("check_invar; show_traces -p 2", "plugin 2"),
        ("check_invar -o m.smv", "m.smv"),
        ("read_model -i m.smv", "reset"),
        ("reset; check_invar", "read_model"),
        ("source missing", "missing"),
    ],
)
def test_a_bad_command_is_refused_and_the_shell_goes_on(line, complaint, model):
    outcome = shell(line, "echo still here")
    assert complaint in outcome.err and "internal" not in outcome.err
    assert outcome.code == 0 and "still here" in outcome.out and model.read_text() == SERVER


@pytest.mark.parametrize("flags", [[], ["-bmc"]])
def test_an_undecided_spec_is_neither_true_nor_false(flags, model, monkeypatch):
    model.write_text(SERVER + "PSLSPEC always request;\n")
    monkeypatch.setenv("PLANPROOF_TIMEOUT", "1e-9")
    outcome = batch(*flags)
    assert verdicts(outcome)[-3:] == ["unknown", "unsupported", "unknown"]
    assert not re.search("is (true|false)", outcome.out) and "time limit" in outcome.err


def test_compassion_is_honoured_with_a_note_where_nusmv_ignores_it(model):
    model.write_text(SERVER + "COMPASSION (TRUE, state = ready) SPEC AG AF state = ready\n")
    outcome = batch()
    assert "AG (AF state = ready)  is true" in outcome.out and "NuSMV ignores it" in outcome.err
    assert "COMPASSION" not in batch("-is").err


def test_a_faulty_model_is_located(model):
    model.write_text(SERVER + "SPEC AG redy\n")
    outcome = batch()
    assert (outcome.code, verdicts(outcome)) == (1, []) and "m.smv:7:9" in outcome.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_as_windows_saves_it(encoding):
    Path("s").write_text(
        "go # build\n\ncheck_ctlspec \\\n -p 'EF request'; check_invar\nquit", encoding, newline="\r\n"
    )
    assert verdicts(batch("-source", "s")) == ["true", "false"]


def test_a_script_stops_at_a_failure_and_does_not_source_itself_for_ever():
    Path("s").write_text("go\nsource s\ncheck_invar\n")
    outcome = batch("-source", "s")
    assert verdicts(outcome) == [] and "deep" in outcome.err and "at command line 2" in outcome.err


def test_a_lasso_in_xml():
    shell("check_ltlspec", "show_traces -p 4 -o trace.xml")
    root = ElementTree.parse("trace.xml").getroot()
    states = [{value.get("variable"): value.text for value in state} for state in root.iter("state")]
    loop = states[int(root.findtext("loops")) - 1 :]
    assert loop[0] == loop[-1] and len(loop) > 1 and {state["state"] for state in loop} == {"busy"}


def test_states_are_chosen_by_number():
    outcome = shell("pick_state -i", "1", "simulate -i -k 1", "nine", "2", "print_current_state -v")
    assert "Choose a state from the above (0-3)" in outcome.out
    assert "Current state is 1.2\nrequest = FALSE\nstate = busy\n" in outcome.out


def test_too_many_choices_ask_for_a_constraint(model):
    model.write_text("MODULE main VAR x : 0..99999;")
    outcome = shell("pick_state -i", "x >", "x < 0", "x = 777", "", "print_current_state -v")
    assert "further constraints" in outcome.out and "x = 777" in outcome.out.rpartition("Current state")[2]


def test_a_constrained_walk_stops_where_it_must():
    outcome = shell('pick_state -c "!request"', 'simulate -r -k 9 -c "request" -t "next(state) = ready"', "show_traces")
    assert re.findall(r"State: (\S+)", outcome.out) == ["1.1", "1.2"] and "stopped at step 2" in outcome.err


def test_reachable_states_and_variables_are_listed():
    outcome = shell("print_reachable_states -v", "show_vars")
    assert outcome.out.count("------- State") == 4 and "reachable states: 4 (2^2) out of 4 (2^2)" in outcome.out
    assert "  request : boolean\n  state : {ready, busy}\n" in outcome.out


def test_the_manual_names_every_command():
    page = (ROOT / "docs/models/nusmv.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`{name}`" not in page] == []
