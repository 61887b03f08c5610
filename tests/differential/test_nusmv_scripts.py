"""The same command lines and scripts give the same verdicts, order and state counts in NuSMV and `planproof-nusmv`."""

import re
import subprocess
from xml.etree import ElementTree

import pytest

from planproof.nusmv.main import main
from tests.support.cli import ROOT, run_cli
from tests.support.models.random_models import graphs, language, tally
from tests.support.nusmv import Crashed

LIFT = """\
MODULE door(at_floor)
VAR open : boolean;
ASSIGN init(open) := FALSE; next(open) := at_floor & !open;
SPEC NAME shuts := AG (open -> AX !open)
LTLSPEC G !open

MODULE main
IVAR call : boolean;
FROZENVAR top : 2..3;
VAR floor : 0..3; front : door(floor = 2); lamp : {off, dim, lit};
DEFINE high := floor > 1; leaving := call & high;
ASSIGN
  init(floor) := 0;
  next(floor) := case floor >= top : 0; call : floor + 1; TRUE : floor; esac;
  init(lamp) := off;
  next(lamp) := case high : lit; TRUE : off; esac;
INVARSPEC floor < 2
LTLSPEC G F floor = 0
SPEC AG EF (floor = 0 & lamp = off)
COMPUTE MIN [floor = 0, front.open]
SPEC E [floor < 2 U lamp = dim]
INVARSPEC floor <= top
LTLSPEC NAME low := G (floor <= top & lamp in {off, lit})
SPEC EF top = 2
COMPUTE MAX [floor = 0, floor = 1]
INVARSPEC top = 2
"""
DEAD_END = """\
MODULE main
VAR x : 0..5;
INIT x = 0
TRANS next(x) = x + 1 | (x = 1 & next(x) = 0)
INVAR x < 4
SPEC AG x < 2
SPEC EF x = 3
INVARSPEC x < 2
"""
MODELS = {
    "lift": LIFT,
    "dead end": DEAD_END,
    "dead end out of reach": DEAD_END.replace("INIT x = 0", "INIT x = 0 INVAR x != 2"),
    "peterson": (ROOT / "examples/smv/peterson.smv").read_text(encoding="utf-8"),
}
_ANSWER = re.compile(
    r"-- (specification|invariant|the result|no counterexample|no proof|cannot prove)|system diameter"
    r"|reachable states:|The transition relation is (not )?(total|deadlock)|However, all"
    r"|\d{3} :|  \[(CTL|LTL|Invar|Quant)|Current state"
)


@pytest.fixture
def both(nusmv, tmp_path, monkeypatch):
    """Runs NuSMV and then planproof-nusmv, and gives the exit code and output of each."""
    monkeypatch.chdir(tmp_path)

    def run(model, *flags, script=None, keys=""):
        (tmp_path / "model.smv").write_text(model, encoding="utf-8")
        if script is not None:
            (tmp_path / "script").write_text(script.replace("; ", "\n") + "\nquit\n", encoding="utf-8")
            flags = (*flags, "-source", "script")
        command = [nusmv.executable, *flags, "model.smv"]
        theirs = subprocess.run(command, input=keys, capture_output=True, text=True, timeout=60)
        if theirs.returncode < 0:
            raise Crashed(theirs.stderr)
        return (theirs.returncode, theirs.stdout), run_cli(*flags, "model.smv", stdin=keys, main=main)[:2]

    return run


def answers(run):
    """The exit code and the lines that scripts look for. NuSMV's versions differ in their spaces."""
    code, output = run
    return code, [line.replace(" ", "") for line in output.splitlines() if _ANSWER.match(line)]


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        *((name, "-r -ctt") for name in MODELS),
        ("lift", "-dcx -dynamic -df"),
        ("lift", "-is -ic"),
        ("lift", "-ils -ii -ips"),
        ("lift", "-n 2"),
        ("lift", "-n 7"),
        ("lift", "-lp"),
        ("lift", "-bmc -bmc_length 4"),
        ("lift", "-bmc -n 6"),
        ("peterson", "-bmc -ii"),
    ],
)
def test_batch_mode(both, nusmv, model, flags):
    theirs, ours = map(answers, both(MODELS[model], *flags.split()))
    if nusmv.version < (2, 6) and "-bmc" not in flags:
        # Only its shell takes the smallest cone first, as later versions do in batch mode too.
        theirs[1].sort()
        ours[1].sort()
    assert ours == theirs
    assert theirs[1]


@pytest.mark.parametrize(
    "script",
    [
        "read_model; flatten_hierarchy; encode_variables; build_model; check_invar; check_ltlspec; check_ctlspec",
        "go; check_fsm; print_reachable_states; compute; check_property; check_property; show_property -q",
        'go; check_ctlspec -p "AG (high -> AF !high)"; check_ltlspec -p "G !open IN front"; show_property -f',
        'go; check_invar -p "lamp != dim"; check_property -c -p "EX floor = 1"; compute -p "MAX [high, !high]"',
        "go; check_ltlspec -P low; check_ctlspec -n 1; check_property -i; show_property",
        'go_bmc; check_ltlspec_bmc -k 3; check_ltlspec_bmc -k 6 -p "G (high -> X !high)"',
        'go_bmc; set bmc_length 1; check_ltlspec_bmc -P low; check_invar_bmc -p "floor <= top"',
        'go_bmc; check_invar_bmc -a een-sorensson -k 5 -p "floor < 2"; check_invar_bmc -a een-sorensson -k 1 -n 9',
        'go_bmc; check_ltlspec_sbmc_inc -k 3 -P low; check_ltlspec_sbmc -k 6 -p "G (high -> X !high)"',
        "go_bmc; check_invar_bmc_inc -a falsification -k 3; show_property -i",
        'go_bmc; check_invar_bmc_inc -a zigzag -k 4 -p "floor < 2"; check_invar_bmc_inc -a zigzag -k 1 -p "floor < 3"',
        "go; pick_state -r; simulate -r -k 5; print_current_state; goto_state 1.3; simulate -k 2; print_current_state",
        'go; add_property -c -p "EX high" -n up; add_property -l -p "open IN front"; show_property',
        'go; add_property -c -p "EX high" -n up; check_property -P up; show_property -f',
        "go; check_ctlspec -n 0; reset; read_model -i model.smv; go; check_ctlspec -n 0; print_reachable_states",
        "set on_failure_script_quits; go; check_ctlspec -n 0; no_such_command; check_invar",
    ],
)
def test_scripts(both, script):
    theirs, ours = map(answers, both(LIFT, script=script))
    assert ours == theirs
    assert theirs[1]


@pytest.mark.parametrize(("model", "flags"), [("MODULE main VAR x : boolean; SPEC y", []), (LIFT, ["-no_such_flag"])])
def test_exit_codes(both, model, flags):
    theirs, ours = both(model, *flags)
    assert ours[0] == theirs[0] != 0


def test_a_trace_that_leaves_no_choice(both, nusmv):
    script = 'go; pick_state -c "top = 3"; simulate -t "next(floor) > floor" -k 3; show_traces; show_traces -p 4'
    runs = [output.partition("Trace Description")[2].partition("<?xml") for _, output in both(LIFT, script=script)]
    theirs, ours = ([line.strip() for line in text.splitlines()] for text, _, _ in runs)
    theirs_xml, ours_xml = (ElementTree.fromstring(head + rest) for _, head, rest in runs)
    # NuSMV 2.5.4 orders a state's variables otherwise, and leaves DEFINEs about steps out.
    assert sorted(line for line in ours if "leaving" not in line) == sorted(
        line for line in theirs if "leaving" not in line
    )
    values = [
        [
            (part.tag, part.get("id"), {value.get("variable"): value.text for value in part})
            for part in root.iterfind("node/*")
        ]
        for root in (theirs_xml, ours_xml)
    ]
    assert values[0] == values[1] != []
    assert nusmv.version < (2, 6) or ours == theirs


def test_rarer_forms_are_spelt_alike(both, nusmv):
    if nusmv.version < (2, 7):
        pytest.skip("older versions lack some of these forms")
    model = """\
MODULE cell VAR v : boolean; SPEC NAME own := EF v
MODULE main
VAR a : boolean; x : 0..3; w : word[4]; s : signed word[4]; c : cell;
SPEC !EBG 1..2 (a & x=1) | AG ABF 0..2 !a
SPEC A[EX a BU 0..2 x=1|a] & EX E[a BU 0..2 EBF 1..1 a]
SPEC (a ? 1 : c.v ? 2 : 3)+1 = abs(x - 1) + min(x,2) + max(x,1)
SPEC (w+w)[1:0]=0uh2_1 & extend(w,2)=0b6_11 & s=0sb4_1111 & s >= -0sd4_8
LTLSPEC G G[0,2] X a -> (a U[1,2] x=1)
LTLSPEC NAME outside := v IN c
"""
    theirs, ours = (output.partition("PROPERTY LIST")[2] for _, output in both(model, "-lp"))
    assert ours == theirs != ""


def test_bounded_simulation(both, nusmv):
    if nusmv.version < (2, 7):
        pytest.skip("older versions word these traces otherwise")
    model = "MODULE main VAR x : 0..7; ASSIGN next(x) := {0, (x + 1) mod 8};"
    script = (
        'go_bmc; bmc_pick_state -c "x = 2"; bmc_simulate -k 2 -t "next(x) > 0"; bmc_inc_simulate -k 1 -p -c "x = 0"'
    )
    theirs, ours = (output.partition("Trace Description")[2] for _, output in both(model, script=script))
    assert ours == theirs != ""


def test_random_models(both, nusmv):
    """Only the ends of the lines are compared, since a rare form of expression is spelt otherwise."""
    script = "go; check_ctlspec; check_ltlspec; check_invar; print_reachable_states; check_fsm"
    if nusmv.version < (2, 6):
        script = f"unset use_coi_size_sorting; {script}"  # its cones are not always those of later versions
    ending = re.compile(
        r" is (true|false)$|^(reachable states.*|system diameter.*|The transition.*|However)", re.MULTILINE
    )

    def compare(text):
        if "COMPASSION" in text:
            return []  # see `nusmv_verdicts` for the ways in which NuSMV goes wrong on it
        theirs, ours = (ending.findall(output) for _, output in both(text, "-dcx", script=script))
        assert ours == theirs
        return [verdict for verdict, _ in theirs]

    kinds = ("ltl", "invar", "ctl", "ltl", "ctl")
    counts = tally(compare, language(kinds, portable=True), graphs(kinds, portable=True), share=0.5)
    assert counts["true"] and counts["false"]
