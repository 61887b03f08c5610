"""Small inputs that would blow up are refused before they do. The process is capped, so a late refusal fails."""

import re
import sys

import pytest

import planproof
from bmc.checker import Checker
from bmc.options import Options
from kripke import deadline, memory
from kripke.text.limits import LIMITS
from kripke.text.source import text_source
from smvparse.reader import read_model
from tests.support.cli import ROOT, run_process

capped_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory that is enforced")

MAIN = "MODULE main VAR a : boolean;\n"
TENFOLD = "".join(f"MODULE m{n} VAR {''.join(f'{name} : m{n + 1}; ' for name in 'abcdefghij')}\n" for n in range(9))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
PRODUCT = "MODULE main VAR a : word[4096]; b : word[4096]; INVARSPEC a * b = b * a * a"
DEEP = """MODULE main IVAR i : word[64]; VAR a : word[64]; b : word[64];
ASSIGN init(a) := 0ud64_0; next(a) := a + 0ud64_1; next(b) := b * i;
INVARSPEC a != 0ud64_4000000000 | b = 0ud64_7 INVARSPEC a != 0ud64_3"""
BRACKETS = "(" * 3_000_000 + "a" + ")" * 3_000_000
BOMBS = {
    "check": [
        ("instances", f"{TENFOLD}MODULE m9\n{MAIN}top : m0;"),
        ("array_length", f"{MAIN}b : array 0..1000000000 of boolean;"),
        ("variables", f"{MAIN}b : {'array 0..9999 of ' * 3} boolean;"),
        ("word_width", f"{MAIN}b : word[1000000000];"),
        ("temporal_bound", f"{MAIN}LTLSPEC F[0,1000000000] a"),
        ("expansion", f"{MAIN}LTLSPEC {'F[0,9000] ' * 2000} a"),
        ("nesting", f"{MAIN}INVARSPEC {BRACKETS}"),
        ("nesting", f"{MAIN}PSLSPEC always a INVARSPEC {'!' * 6_000_000}a"),
    ],
    "verify": [
        ("yaml_nodes", f"version: 1\nplan: []\na0: &a0 [x, x]\n{ALIASES}"),
        ("nesting", '{"plan": ' + "[" * 1_000_000 + "]" * 1_000_000 + "}"),
        ("nesting", f"version: 1\nfacts: [a]\nactions: {{}}\nplan: []\ngoal: {BRACKETS}"),
    ],
}


def run_capped(*arguments, megabytes=400, **options):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    return run_process(*arguments, "--json", preexec_fn=cap, **options)


def limits_named(outcome):
    return [
        name.lower() for row in outcome.json for name in re.findall(r"PLANPROOF_MAX_(\w+)", row["error"]["message"])
    ]


@capped_only
@pytest.mark.parametrize("command", BOMBS)
def test_each_bomb_meets_its_limit(command, tmp_path):
    names = [name for name, _ in BOMBS[command]]
    files = [tmp_path / str(number) for number in range(len(names))]
    for file, (_, text) in zip(files, BOMBS[command], strict=True):
        file.write_text(text)
    outcome = run_capped(command, *files, "/dev/zero", cwd=tmp_path)
    assert (outcome.code, limits_named(outcome)) == (2, [*names, "input_bytes"])


@capped_only
def test_deep_pddl_meets_its_limit():
    domain = f"(define (domain d) (:action a :precondition {BRACKETS}))"
    outcome = run_capped("verify", "--domain", "-", ROOT / "examples/release/valid.yaml", stdin=domain)
    assert (outcome.code, limits_named(outcome)) == (2, ["nesting"])


@capped_only
def test_a_huge_quantifier_meets_its_limit():
    task = "version: 1\nobjects: {n: 0..999}\nactions: {}\nplan: []\ngoal: a + b != c for a in n, b in n, c in n"
    outcome = run_capped("verify", "-", stdin=task)
    assert (outcome.code, limits_named(outcome)) == (2, ["expansion"])


@capped_only
def test_a_huge_circuit_meets_a_limit_that_fits_the_memory():
    outcome = run_capped("check", "-", stdin=PRODUCT, env={"PLANPROOF_MAX_GATES": "300000"})
    assert (outcome.code, limits_named(outcome)) == (2, ["gates"])


@capped_only
def test_a_huge_bound_meets_the_limit_on_clauses():
    outcome = run_capped("explain", ROOT / "examples/smv/counter.smv", "--bound", 10_000_000)
    assert (outcome.code, limits_named(outcome)) == (2, ["clauses"])


@capped_only
def test_a_circuit_that_does_not_fit_costs_that_input_alone():
    outcome = run_capped("check", "-", ROOT / "examples/smv/counter.smv", stdin=PRODUCT, megabytes=150)
    assert [row["verdict"] for row in outcome.json] == ["unknown", "false"]
    assert "memory" in outcome.json[0]["specs"][0]["reason"]
    assert "Traceback" not in outcome.err


@capped_only
@pytest.mark.parametrize(
    ("options", "advice"),
    [({"megabytes": 300}, "ulimit"), ({"megabytes": 2_000, "env": {"PLANPROOF_MAX_MEMORY_MB": "100"}}, "of 100 MB")],
)
def test_a_solver_stops_at_the_memory_limit_and_the_next_spec_goes_on(options, advice):
    outcome = run_capped("check", "-", "--engine", "bmc", "--bound", 10_000, stdin=DEEP, **options)
    deep, shallow = outcome.json[0]["specs"]
    assert (deep["verdict"], shallow["verdict"]) == ("unknown", "false")
    assert "memory limit" in deep["reason"] and advice in deep["reason"]


@capped_only
def test_bdds_work_under_a_cap():
    outcome = run_capped("check", ROOT / "examples/smv/peterson.smv", "--engine", "bdd")
    assert {spec["verdict"] for spec in outcome.json[0]["specs"]} <= {"true", "false"}


@capped_only
@pytest.mark.parametrize("megabytes", [150, 200, 245])
def test_bdds_that_outgrow_a_cap_cost_that_spec_alone(megabytes):
    model = """MODULE main
    VAR a : unsigned word[32]; b : unsigned word[32]; on : boolean;
    ASSIGN next(a) := a * b + a; next(b) := b * b + a; init(on) := TRUE; next(on) := !on;
    LTLSPEC G F a != b
    INVARSPEC on"""
    outcome = run_capped("check", "-", "--engine", "bdd", stdin=model, megabytes=megabytes)
    large, small = outcome.json[0]["specs"]
    assert large["verdict"] == "unknown"
    assert small["verdict"] == "false" or (megabytes < 200 and "memory" in small["reason"])


@pytest.mark.parametrize(("held", "is_kept"), [(40, True), (60, False)])
def test_an_undecided_spec_makes_room_for_the_next_if_memory_is_half_full(held, is_kept, monkeypatch):
    model = read_model(text_source(DEEP))
    checker = Checker(model, Options("bmc", bound=1))
    lowered = checker.lowered
    monkeypatch.setattr(memory, "measure", lambda: memory.Memory(held << 20, 100 << 20, ""))
    assert checker.check(model.specs[0]).verdict == "unknown"
    assert (checker.lowered is lowered) == is_kept


def test_a_plan_stops_at_the_memory_limit(monkeypatch):
    plan = ROOT / "examples/release/valid.yaml"
    monkeypatch.setattr(deadline, "_FIRST_MEASUREMENT", 0)
    assert planproof.verify(plan).valid
    monkeypatch.setenv("PLANPROOF_MAX_MEMORY_MB", "1")
    result = planproof.verify(plan)
    assert (result.verdict, result.reason.partition(";")[0]) == ("unknown", "the memory limit of 1 MB was reached")


def test_the_manual_lists_every_limit_with_its_default():
    page = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `PLANPROOF_MAX_(\w+)` \| ([\d,]+) \|", page, flags=re.MULTILINE)
    assert dict(listed) == {name.upper(): f"{default:,}" for name, (default, _) in LIMITS.items()}
