"""What SMV text means: precedence, arithmetic, sets, modules, processes and the temporal operators."""

import re
from pathlib import Path

import pytest

from kripke.build.ownership import with_specs
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from ltl.formula import Atom, atoms
from smvparse.reader import read_model, read_spec
from smvparse.write.printer import print_formula, print_model
from tests.support.models.smv import read, verdicts, verdicts_of, whole

MODELS = sorted(Path(__file__).with_name("models").glob("*.smv"))
COUNTER = "MODULE main VAR n : 0..3; ASSIGN init(n) := 0; next(n) := (n + 1) mod 4;"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("x < y = a", "(x < y) = a"),
        ("a = x in {1} union 2", "a = (x in {1, 2})"),
        ("G x = 1", "G (x = 1)"),
        ("F a & b", "F a & b"),
        ("! F a U b", "!(F a) U b"),
        ("a U b U c", "(a U b) U c"),
        ("a U b V c", "(a U b) V c"),
        ("a & b U c", "a & (b U c)"),
        ("a | b xor c", "(a | b) xor c"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a -> b <-> c", "a -> (b <-> c)"),
        ("a | b ? a : c <-> b", "case a | b : a; TRUE : c; esac <-> b"),
        ("x -1 = - -y", "x - 1 = -(-y)"),
    ],
)
def test_precedence(written, meant):
    assert print_formula(read(f"LTLSPEC {written}").specs[0].formula) == meant


@pytest.mark.parametrize(
    "fact",
    [
        "1 + 5 mod 3 = 3 & 2 * 5 mod 3 = 1",
        "-7 / 2 = -3 & 7 / -2 = -3 & -7 mod 2 = -1 & 7 mod -2 = 1",
        "2147483647 + 1 < 0",
        "abs(-x) = x & min(x, y) <= max(x, y) & count(a, !a) = 1 & toint(bool(2)) = 1",
        "{1, 2} in {1, 2, 3} & !({0, 2} in 1..3) & x = {x}",
        "m != 7 & (m = s -> s = idle)",
        "!0ub1_0::0ub1_0 = 0ub2_10 & 0ub4_0001 << 1 + 1 = 0ub4_0100",
        "0ud4_15 + 0ud4_1 = 0ud4_0 & 0sd4_8 = -0sd4_8 & 0h_f = 0ud4_15 & 0o_7 = 0b_1_1_1",
        "toint(0sb4_1111) = -1 & signed(0ub4_1111) = -0sd4_1 & extend(0sb2_10, 2) = 0sb4_1110",
        "resize(0sb4_0110, 2) = 0sb2_00 & resize(0ub4_0110, 2) = 0ub2_10",
        "uwconst(5, sizeof(w)) = 0ud4_5 & swconst(-1, 2) = 0sb2_11 & w[1 + 2 : 0] = w",
        "r[w[0:0]] = (bool(w[0:0]) ? r[1] : r[0])",
    ],
)
def test_facts_that_hold_in_every_state(fact):
    assert verdicts(f"INVARSPEC {fact} INVARSPEC !({fact})") == ["true", "false"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("DEFINE d := {1, 2}; ASSIGN x := d; y := d; INVARSPEC x = y INVARSPEC x in d", "false true"),
        ("DEFINE d := x + y; TRANS next(d) = 0 LTLSPEC X (x = 0 & y = 0)", "true"),
        ("VAR z : array 0..1 of boolean; ASSIGN z := r; INVARSPEC z[1] = r[1] INVARSPEC z[0] = r[1]", "true false"),
        ("DEFINE d := [[1, 2], [3, 4]]; INVARSPEC d[1][x mod 2] > 2 INVARSPEC d[x mod 2][0] = 1", "true false"),
        ("DEFINE d := a ? r : r; INVARSPEC d[1] = r[1]", "true"),
        ("VAR z : array -1..1 of 0..1; INIT z[-1] = 1 & i = 0 LTLSPEC z[i - 1] = 1", "true"),
        ("TRANS next(r)[x mod 2] INIT x = 1 LTLSPEC X r[1] LTLSPEC X r[0]", "true false"),
        ("TRANS next(r[x mod 2]) INIT x = 1 LTLSPEC X r[1]", "false"),
        ("IVAR j : boolean; ASSIGN next(a) := j; LTLSPEC G (j <-> X a)", "true"),
        ("IVAR j : 1..1; INIT x = j TRANS next(x) = next(j) SPEC AG x = j", "true"),
        ("IVAR j : {only}; TRANS FALSE INVARSPEC j != only", "false"),
        ("ASSIGN a := !b; next(b) := next(a); LTLSPEC FALSE INVARSPEC FALSE", "true false"),
        ("CONSTANTS spare; DEFINE d := a ? spare : s; INVARSPEC a -> d != s", "true"),
        ('VAR "a b" : {"c d", e}; z[0].k : boolean; c$1# : boolean; INVARSPEC "a b" = "c d" | z[0].k | c$1#', "false"),
        ("VAR W : boolean; integer : boolean; true : boolean; running : boolean; INVARSPEC true", "false"),
        ("LTLSPEC G case x = 0 : TRUE; esac LTLSPEC G (x = 0 | case x = 0 : FALSE; esac)", "false true"),
        ("DEFINE d := case a : TRUE; b : FALSE; esac; e := d & c; LTLSPEC G (e <-> c & (a | !b))", "true"),
        ("DEFINE d := case a : 1; b : 2; esac; LTLSPEC G (d = 1 <-> a | !b) LTLSPEC G (2 = d <-> !a & b)", "true true"),
        ("DEFINE d := case a : 1; !a : 2; esac; LTLSPEC G d < 3", "true"),
        ("LTLSPEC a /-- as demonstrated by\n  -> State: 1.1 <-", "false"),
        ('# 1 "lift.smv"\nLTLSPEC a | !a', "true"),
        ("LTLSPEC (F a) xor (G !a)", "true"),
        ("/-- LTLSPEC a\n --/ LTLSPEC b | !b -- LTLSPEC a", "true"),
        ("MODULE main VAR v : boolean; n : m(v); LTLSPEC G F v MODULE m(p) ASSIGN next(p) := !p;", "true"),
        ("MODULE main VAR v : 0..3; n : m(v + 1); INVARSPEC n.d = 2 * v + 2 MODULE m(p) DEFINE d := p * 2;", "true"),
        ("MODULE main VAR n : m(TRUE); DEFINE n.d := n.p; MODULE m(p) INVARSPEC d", "true"),
        ("MODULE main VAR n : m(nothing); ISA base INVARSPEC v MODULE m(p) MODULE base DEFINE v := TRUE;", "true"),
        ("MODULE main VAR n : m(3); INVARSPEC v < 3 IN n MODULE m(top) VAR v : 0..top;", "false"),
    ],
)
def test_meaning(text, expected):
    assert verdicts(text) == expected.split()


@pytest.mark.parametrize(
    ("spec", "holds"),
    [
        ("LTLSPEC F[2,3] n = 2", True),
        ("LTLSPEC F[2,3] n < 2", False),
        ("LTLSPEC G[1,3] n > 0", True),
        ("LTLSPEC G[1,4] n > 0", False),
        ("LTLSPEC n < 2 U[1,2] n = 2", True),
        ("LTLSPEC n = 1 U[1,2] n = 2", False),
        ("LTLSPEC O[1,2] TRUE", False),
        ("LTLSPEC H[1,2] FALSE", True),
        ("LTLSPEC X X X (O[2,3] n = 0 & H[0,2] n > 0 & n > 1 S[1,2] n = 1)", True),
        ("SPEC ABF 2..3 n = 3", True),
        ("SPEC ABG 0..3 n < 3", False),
        ("SPEC EBF 1..1 n = 0", False),
        ("SPEC EBG 1..2 n > 0", True),
        ("SPEC A [ n < 3 & n >= 0 BU 1..3 n = 3 ]", True),
        ("SPEC E [ n = 0 | n = 1 U n = 3 ]", False),
    ],
)
def test_bounded_and_branching_operators(spec, holds):
    assert verdicts(f"{COUNTER} {spec}") == [str(holds).lower()]


def test_a_case_with_no_gap_is_left_as_written():
    model = read("DEFINE d := case s = idle : 1; s = busy & x < 2 : 2; x > 1 : 3; esac; LTLSPEC G (d = 1)")
    assert print_formula(model.specs[0].formula) == "G (d = 1)"


TOGGLES = """MODULE main VAR p : process toggle; q : process toggle; {}
MODULE toggle VAR v : boolean; free : boolean; ASSIGN init(v) := FALSE; next(v) := !v; {}"""


@pytest.mark.parametrize(
    ("spec", "constraint", "expected"),
    [
        ("F (p.v | q.v)", "", "false"),
        ("F p.v", "FAIRNESS running", "true"),
        ("F running", "FAIRNESS running", "false"),
        ("G (p.running <-> (p.v xor X p.v))", "", "true"),
        ("G (_process_selector_ = p <-> p.running) & G (_process_selector_ = main <-> running)", "", "true"),
        ("G (q.running & p.free -> X p.free)", "", "false"),
        ("G (q.running -> X p.free)", "TRANS next(free)", "true"),
    ],
)
def test_processes(spec, constraint, expected):
    assert verdicts(TOGGLES.format(f"LTLSPEC {spec}", constraint)) == [expected]


def test_processes_may_read_one_another_s_next_values():
    text = """MODULE main VAR x : boolean; y : boolean; p : process copy(x, y); q : process copy(y, x);
    LTLSPEC G (p.running -> X x = y) LTLSPEC X x = y MODULE copy(to, from) ASSIGN next(to) := next(from);"""
    assert verdicts(text) == ["true", "false"]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_whole_models_get_their_verdicts_here_and_once_printed(path):
    text = path.read_text()
    expected = re.findall(r"-- (true|false)$", text, re.MULTILINE)
    model = read_model(Source(text))
    assert verdicts_of(model) == expected
    assert verdicts(print_model(model)) == expected


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_nusmv_agrees_on_whole_models(path, nusmv):
    text = path.read_text()
    for kind in ("ltl", "invar"):
        expected = re.findall(rf"^{kind.upper()}SPEC.*-- (true|false)$", text, re.MULTILINE)
        for version in (text, print_model(read_model(Source(text)))):
            assert nusmv.verdicts(version, kind) == [verdict == "true" for verdict in expected]


def test_specs_come_in_file_order_once_for_each_instance():
    model = read(
        """MODULE main VAR one : cell; two : cell;
        LTLSPEC NAME safe := G  (one.v -- why
           | two.v);
        PSLSPEC NAME old := always {one.v[*]; two.v} |-> next! one.v;
        COMPUTE MIN[one.v, two.v]
        LTLSPEC v IN two
        MODULE cell VAR v : boolean; LTLSPEC F v SPEC AF v CTLSPEC v"""
    )
    assert [(s.kind, s.instance, s.ordinal, s.name, s.text, s.where.line) for s in model.specs[:6]] == [
        ("ltl", "", 0, "safe", "G (one.v | two.v)", 2),
        ("psl", "", 0, "old", "always {one.v[*]; two.v} |-> next! one.v", 4),
        ("compute", "", 0, None, "MIN[one.v, two.v]", 5),
        ("ltl", "two", 0, None, "v", 6),
        ("ltl", "one", 0, None, "F v", 7),
        ("ltl", "two", 1, None, "F v", 7),
    ]
    assert [(s.kind, s.ordinal) for s in model.specs[6:]] == [("ctl", 0), ("ctl", 0), ("ctl", 1), ("ctl", 1)]
    assert [spec.formula is None for spec in model.specs[:4]] == [False, True, True, False]


def test_each_part_without_a_temporal_operator_is_one_atom():
    formula = read("LTLSPEC a & !b & F (TRUE | c) & x = 1").specs[0].formula
    assert [print_formula(Atom(atom)) for atom in atoms(formula)] == ["a & !b", "TRUE | c", "x = 1"]


def test_extra_specs_come_last_and_have_errors_of_their_own():
    source = Source(whole("LTLSPEC a"))
    model = read_model(source, [("ltl", "LTLSPEC G  b;"), ("invar", "r[i]")])
    assert [(spec.kind, spec.ordinal, spec.text) for spec in model.specs[1:]] == [
        ("ltl", 1, "G b"),
        ("invar", 0, "r[i]"),
    ]
    assert [obligation.where.file for obligation in model.obligations] == ["<spec 2>"]
    with pytest.raises(InputError) as caught:
        read_model(source, [("ltl", "G (s = idel)")])
    assert (caught.value.diagnostic.place, caught.value.diagnostic.source_line) == ("<spec>:1:8", "G (s = idel)")


def test_a_spec_can_be_read_against_a_finished_model():
    model = read("VAR n : cell; INVAR n.g[1][0] & s = idle MODULE cell VAR g : array 0..1 of array 0..0 of boolean;")
    specs = [read_spec(model, "x = 1 -> n.g[x mod 2][0] & s = idle", "invar"), read_spec(model, "G n.g[0][0]")]
    assert verdicts_of(with_specs(model, specs)) == ["true", "false"]
    with pytest.raises(InputError, match="out of bounds"):
        verdicts_of(with_specs(model, [read_spec(model, "G r[i]")]))
