"""Each engine on models that need its own idea. The differential tests cover random ones."""

import pytest

from bmc.checker import Checker
from bmc.evidence.certificate import Certificate
from bmc.options import Options
from kripke.text.diagnostics import InternalError
from kripke.text.source import text_source
from smvparse.reader import read_model

PROVERS = ["auto", "sat", "induction", "ic3", "k-liveness", "explicit"]

SLOW_COUNTER = """
VAR x : 0..15; IVAR go : boolean;
ASSIGN init(x) := 0; next(x) := case go & x < 5 : x + 1; go & x = 5 : 0; go & x < 15 : x + 1; TRUE : x; esac;
"""
#: x may stall only at 1, where it then has no successor.
DEAD_END = "VAR x : 0..3; INIT x = 0 TRANS x != 1 & (x = 0 -> next(x) in {1, 2}) & (x > 1 -> next(x) = 3)"
#: `clock` is outside the cone of any spec about `a`, and repeats only after five steps.
TWO_CLOCKS = """
VAR a : boolean; clock : 0..4;
ASSIGN init(a) := FALSE; next(a) := !a; init(clock) := 0; next(clock) := (clock + 1) mod 5;
"""


def checker_for(body, **options):
    return Checker(read_model(text_source("MODULE main\n" + body)), Options(**options))


def check(body, **options):
    checker = checker_for(body, **options)
    return checker.check(checker.model.specs[0])


@pytest.mark.parametrize("engine", PROVERS)
@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ("INVARSPEC x < 12", "true"),
        ("INVARSPEC x < 5", "false"),
        ("LTLSPEC G (x = 5 -> X x in {0, 5})", "true"),
        ("LTLSPEC G (x = 3 -> O x = 4)", "false"),
        ("LTLSPEC F x = 2", "false"),
        ("JUSTICE go LTLSPEC F x = 2", "true"),
        ("COMPASSION (x = 0, go) LTLSPEC F x = 1", "true"),
    ],
)
def test_every_prover_decides_alone(engine, spec, verdict):
    result = check(SLOW_COUNTER + spec, engine=engine, timeout=120)
    assert result.verdict == verdict
    assert (result.proof is not None, result.trace is not None) == (verdict == "true", verdict == "false")


def test_bounded_search_never_says_true():
    result = check(TWO_CLOCKS + "LTLSPEC G F a", engine="bmc", bound=25)
    assert (result.verdict, result.bound) == ("unknown", 25)
    assert "not a proof" in result.reason


def test_induction_needs_simple_paths_where_an_unreachable_state_can_wait():
    assert "simple paths" in check(SLOW_COUNTER + "INVARSPEC x != 8", engine="induction").proof


def test_a_counter_that_runs_out_needs_no_counting():
    body = "VAR x : 0..1000000; ASSIGN next(x) := x > 0 ? x - 1 : 0; LTLSPEC F G x = 0"
    assert "k = 0" in check(body, engine="k-liveness", timeout=120).proof


def test_a_deterministic_model_is_settled_when_its_run_repeats():
    result = check(TWO_CLOCKS + "LTLSPEC G F (a & clock = 4)")
    assert result.proof.endswith("state 10 repeats state 0")


def test_auto_never_looks_past_a_given_bound():
    body = SLOW_COUNTER + "INVARSPEC x < 5"
    assert [(result.verdict, result.bound) for result in (check(body, bound=4), check(body, bound=5))] == [
        ("unknown", 4),
        ("false", 5),
    ]


@pytest.mark.parametrize("engine", ["auto", "bmc"])
def test_a_lasso_must_close_outside_the_cone_too(engine):
    assert check(TWO_CLOCKS + "LTLSPEC F G a", engine=engine).bound == 10


@pytest.mark.parametrize("engine", [*PROVERS, "exhaustive"])
def test_a_prefix_into_a_dead_end_refutes_only_an_invariant(engine):
    assert check(DEAD_END + " LTLSPEC G x != 1", engine=engine).verdict == "true"
    assert check(DEAD_END + " LTLSPEC G x != 2", engine=engine).verdict == "false"
    assert check(DEAD_END + " INVARSPEC x != 1", engine=engine).verdict == "false"


@pytest.mark.parametrize("engine", PROVERS)
def test_a_prefix_is_not_called_shortest_where_a_lasso_is_shorter(engine):
    body = "VAR x : 0..3; ASSIGN init(x) := 0; next(x) := min(x + 1, 3); LTLSPEC G (x = 3 -> X X X X x != 3)"
    result = check(body, engine=engine)
    assert (result.bound, [notice.kind for notice in result.warnings]) in [(4, []), (7, ["not-shortest"])]


@pytest.mark.parametrize("spec", ["G x < 3", "G (x = 2 -> X x = 2)", "!(x < 3 U x = 3)"])
def test_a_prefix_is_called_shortest_where_no_loop_is_a_shortcut(spec):
    result = check(SLOW_COUNTER + "LTLSPEC " + spec, engine="explicit")
    assert (result.bound, result.warnings) == (3, ())


@pytest.mark.parametrize("dead", [1, 2])
def test_a_lasso_is_not_called_shortest_once_a_dead_end_has_ruled_out_prefixes(dead):
    steps = f"x != {dead} & (x = 0 ? next(x) in {{1, 2}} : next(x) = max(3, min(x + 1, 5)))"
    result = check(f"VAR x : 0..5; INIT x = 0 TRANS {steps} LTLSPEC G x = 0")
    assert (result.bound, [notice.kind for notice in result.warnings]) in [(1, []), (5, ["not-shortest"])]


def test_bounded_search_warns_of_a_prefix_that_may_not_go_on():
    result = check(DEAD_END + " LTLSPEC G x != 1", engine="bmc")
    assert (result.verdict, [notice.kind for notice in result.warnings]) == ("false", ["prefix"])


def test_a_dead_end_comes_with_the_way_there():
    (warning,) = checker_for(DEAD_END).model_warnings()
    assert (warning.kind, warning.trace.states) == ("dead-end", [{"x": 0}, {"x": 1}])


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("VAR x : 0..3; INIT x = 2 TRANS x != 1 & next(x) = 5 - x", []),
        ("VAR x : 0..100000; y : 0..100000; TRANS next(x) = y & next(y) = x", []),
        ("VAR x : 0..3; INIT x > 3", ["no-initial-state"]),
        ("VAR x : 0..3; INIT x = 0 TRANS next(x) = x + 1", ["dead-end", "no-fair-path"]),
        (SLOW_COUNTER + "JUSTICE x = 9", ["no-fair-path"]),
    ],
)
def test_warnings_about_the_model(body, kinds):
    assert [warning.kind for warning in checker_for(body).model_warnings()] == kinds


@pytest.mark.parametrize(
    ("spec", "kinds"),
    [
        ("LTLSPEC G (x = 9 -> F x = 0)", ["vacuous"]),
        ("SPEC AG (x = 9 -> AF x = 0)", ["vacuous"]),
        ("INVARSPEC x = 9 -> FALSE", ["vacuous"]),
        ("LTLSPEC G (x = 2 -> X x > 1)", []),
    ],
)
def test_a_premise_that_never_holds_is_pointed_out(spec, kinds):
    result = check(SLOW_COUNTER + spec)
    assert (result.verdict, [notice.kind for notice in result.warnings]) == ("true", kinds)


@pytest.mark.parametrize(
    ("spec", "verdict"),
    [
        ("AG (x = 5 -> AX x in {0, 5})", "true"),
        ("A [x < 3 U x = 3]", "false"),
        ("EF x = 5", "true"),
        ("EF x = 6", "false"),
        ("EG x = 0", "true"),
        ("AG EF x = 0", "true"),
        ("AF AG x = 0", "false"),
        ("AX x = 0 | AX x = 1", "false"),
    ],
)
def test_ctl_with_and_without_an_ltl_equivalent(spec, verdict):
    assert check(SLOW_COUNTER + "SPEC " + spec).verdict == verdict


def test_ef_must_hold_in_every_initial_state():
    result = check("VAR x : 0..3; ASSIGN next(x) := x < 3 ? x + 1 : x; SPEC EF x = 2")
    assert (result.verdict, result.trace.states) == ("false", [{"x": 3}])


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ("SPEC EF x = 1000", "true"),
        ("SPEC EF EG x = 1000", "true"),
        ("JUSTICE !reset SPEC EF x = 1000", "true"),
        ("TRANS x = 77 -> !reset SPEC EF x = 1000", "false"),
        ("JUSTICE x != 1000 SPEC EF EG x = 1000", "false"),
    ],
)
def test_one_witness_serves_thousands_of_initial_states(more, verdict):
    body = "VAR x : 0..5000; IVAR reset : boolean; ASSIGN next(x) := reset ? 1000 : x; "
    assert check(body + more).verdict == verdict


@pytest.mark.parametrize(
    "body",
    [
        "INIT x <= 21 ASSIGN next(x) := x < 21 ? 0 : min(x + 1, 50); SPEC EG x < 50",
        "VAR y : boolean; INIT !y ASSIGN next(x) := x; TRANS !(y & x = 7) SPEC EF y",
    ],
    ids=["the loop does not close", "the prefix ends in a dead end"],
)
def test_a_witness_does_not_serve_a_start_that_only_begins_alike(body):
    assert check("VAR x : 0..50; " + body).verdict == "false"


def test_a_time_limit_keeps_what_was_established():
    body = "VAR x : unsigned word[64]; ASSIGN init(x) := 0ud64_0; next(x) := x + 0ud64_1; INVARSPEC x != !0ud64_0"
    result = check(body, timeout=1)
    assert result.verdict == "unknown"
    assert f"no counterexample has {result.bound} steps or fewer" in result.reason


def test_ctrl_c_keeps_the_bounds_so_far():
    def interrupt(row):
        if row.k == 3:
            raise KeyboardInterrupt

    result = check(SLOW_COUNTER + "INVARSPEC x < 12", engine="bmc", progress=interrupt)
    assert (result.verdict, result.bound, result.interrupted) == ("unknown", 3, True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda certificate: certificate._replace(clauses=()),
        lambda certificate: certificate._replace(clauses=(*certificate.clauses, ())),
        lambda certificate: certificate._replace(clauses=(), depth=2),
    ],
    ids=["too weak", "too strong", "too shallow"],
)
def test_a_damaged_certificate_fails_its_check(damage):
    certificate = check(SLOW_COUNTER + "INVARSPEC x != 12", engine="ic3").certificate
    certificate.check(float("inf"))
    with pytest.raises(InternalError):
        damage(certificate).check(float("inf"))


def test_no_proof_is_reported_unchecked(monkeypatch):
    def refuse(certificate, deadline):
        raise InternalError("refused")

    monkeypatch.setattr(Certificate, "check", refuse)
    with pytest.raises(InternalError):
        check(SLOW_COUNTER + "INVARSPEC x < 12")


@pytest.mark.parametrize("options", [{"engine": "oracle"}, {"solver": "kissat"}, {"bound": -1}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match="must be"):
        checker_for(SLOW_COUNTER, **options)
