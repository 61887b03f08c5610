"""`planproof check`, `simulate` and `export`, as scripts rely on them."""

import csv
import subprocess
from itertools import pairwise

import pytest

from tests.support.cli import ROOT, run_cli

COUNTER, JUGS, PETERSON, RETRY = (
    ROOT / f"examples/smv/{name}.smv" for name in ("counter", "jugs", "peterson", "retry")
)


def specs(*arguments, **options):
    (row,) = run_cli("check", "--json", *arguments, **options).json
    return row["specs"]


def verdicts(*arguments, **options):
    return [spec["verdict"] for spec in specs(*arguments, **options)]


def test_the_json_of_a_false_spec():
    (row,) = run_cli("check", COUNTER, "--spec", "small", "--engine", "bmc", "--json").json
    assert row.items() >= {"schema": 1, "input": str(COUNTER), "error": None, "warnings": []}.items()
    (spec,) = row["specs"]
    wanted = {
        "kind": "ltl",
        "instance": "",
        "ordinal": 1,
        "line": 10,
        "text": "G x < 3",
        "verdict": "false",
        "bound": 3,
    }
    assert spec.items() >= wanted.items()
    assert spec["trace"] == {"states": [{"x": 0}, {"x": 1}, {"x": 2}, {"x": 3}], "loop_start": None}
    assert [(stats["k"], stats["result"]) for stats in spec["bounds"]] == list(enumerate(["unsat"] * 3 + ["sat"]))


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([PETERSON], 0),
        ([PETERSON, COUNTER], 1),
        ([PETERSON, "-bmc"], 3),
        ([PETERSON, COUNTER, "-bmc"], 1),
        ([COUNTER, "missing.smv", PETERSON], 2),
    ],
)
def test_exit_codes(arguments, code):
    assert run_cli("check", *arguments).code == code


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_input_never_stops_the_others(jobs, tmp_path):
    names = [str(name) for name in (tmp_path, COUNTER, "-", "missing.smv", JUGS)]
    rows = run_cli("check", *names, "--json", "--jobs", jobs, stdin="MODULE main\nVAR x : bool ean;").json
    assert [row["input"] for row in rows] == names
    assert [row["error"] and row["error"]["file"] for row in rows] == [names[0], None, "-", "missing.smv", None]
    assert [len(row["specs"]) for row in rows] == [0, 4, 0, 0, 1]
    assert all(row.keys() == rows[1].keys() for row in rows)


def test_an_error_shows_its_line_and_a_caret():
    outcome = run_cli("check", "-", stdin="MODULE main\nVAR ready : boolean;\nINVARSPEC  redy\n")
    heading, line, caret = outcome.err.splitlines()
    assert (outcome.code, outcome.out) == (2, "")
    assert heading.startswith("-:3:12: error: ")
    assert line[caret.index("^") :] == "redy"


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        (["--spec", "2", "--spec", "wraps", "--spec", "0"], [2, 0]),
        (["--ltl", "F x = 2", "--invar", "x < 4"], [4, 5]),
        (["--ctl", "AG x < 4", "--spec", "small"], [1, 4]),
    ],
)
def test_picking_and_giving_specs(flags, numbers):
    checked = specs(COUNTER, *flags)
    assert [spec["number"] for spec in checked] == numbers
    assert all((spec["line"], spec["verdict"]) == (None, "true") for spec in checked if spec["number"] > 3)


def test_a_spec_in_a_module_is_picked_in_all_instances_or_in_one():
    assert [spec["instance"] for spec in specs(PETERSON, "--spec", "served")] == ["left", "right"]
    assert [spec["instance"] for spec in specs(PETERSON, "--spec", "right.served")] == ["right"]


@pytest.mark.parametrize(("key", "advice"), [("4", "from 0 to 3"), ("smal", "'wraps', 'small'")])
def test_a_spec_that_is_not_there(key, advice):
    outcome = run_cli("check", COUNTER, "--spec", key)
    assert outcome.code == 2
    assert advice in outcome.err


def test_a_fault_in_a_given_spec_points_into_that_spec():
    outcome = run_cli("check", COUNTER, "--ltl", "G (x = 1 -> F y = 2)")
    _, line, caret = outcome.err.splitlines()
    assert line[caret.index("^") :] == "y = 2)"


@pytest.mark.parametrize("command", [["check"], ["explain"], ["export", "--format", "smv"]], ids=" ".join)
def test_so_does_a_fault_that_takes_a_solver_to_find(command):
    outcome = run_cli(*command, COUNTER, "--ltl", "G 4 / x > 0")
    _, line, caret = outcome.err.splitlines()
    assert (outcome.code, line[caret.index("^") :]) == (2, "/ x > 0")


def test_nusmv_s_flags():
    assert [spec["bound"] for spec in specs("-bmc", "-bmc_length", "3", COUNTER)] == [3, 3, 3, 3]
    assert verdicts("-bmc", "-bmc_length", "3", COUNTER) == ["unknown", "false", "unknown", "unknown"]
    assert "state" not in run_cli("check", "-bmc", "-dcx", JUGS).out


def test_the_nusmv_form_of_a_lasso_is_nusmv_s(nusmv, tmp_path):
    model = tmp_path / "m.smv"
    model.write_text(
        "MODULE main IVAR i : boolean; VAR x : 0..2; INIT x = 0\n"
        "TRANS i = (x = 1) & next(x) = (x = 2 ? 1 : x + 1)\nLTLSPEC F G x = 1\n"
    )
    theirs = subprocess.run([nusmv.executable, "-bmc", model], capture_output=True, text=True).stdout
    ours = run_cli("check", "-bmc", "--trace", "nusmv", model).out

    def trace(text):
        return [line.strip() for line in text[text.index("-- as demonstrated") :].strip().splitlines()]

    assert trace(ours)[:-1] == trace(theirs)


def test_a_counterexample_shows_the_defines_that_its_spec_names():
    model = (
        "MODULE main IVAR i : boolean; VAR x : 0..3; ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;\n"
        "DEFINE double := 2 * x; high := double > 2; odd := {1, 3}; pressed := i; unused := x = 0;\n"
        "LTLSPEC G (high -> x in odd | (pressed & !pressed))"
    )
    (spec,) = specs("-", stdin=model)
    assert spec["defines"] == [{"high": False}, {"high": False}, {"high": True}, {"high": True}]
    assert spec["trace"]["states"][-1] == {"x": 3}
    heading, *rows = run_cli("check", "-", stdin=model).out.splitlines()[2:-1]
    assert [line.split()[2] for line in (heading, *rows)] == ["high", "FALSE", ".", "TRUE", "."]


def test_a_plan_is_sent_to_verify():
    assert "planproof verify" in run_cli("check", ROOT / "examples/english/robot-valid.txt").err
    assert "planproof verify" not in run_cli("check", "-", stdin="VAR x : boolean;").err


def test_a_model_with_no_spec_is_said_to_have_none():
    outcome = run_cli("check", "-", stdin="MODULE main VAR x : boolean;")
    assert outcome.code == 0
    assert "no spec" in outcome.out


def test_a_dead_end_is_reported_with_a_trace_but_not_under_bmc():
    (row,) = run_cli("check", RETRY, "--json").json
    (warning,) = row["warnings"]
    assert (warning["kind"], warning["trace"]["states"][-1]) == ("dead-end", {"status": "failed", "failures": 3})
    assert run_cli("check", RETRY, "--json", "-bmc", "--bound", "2").json[0]["warnings"] == []


def test_csv_json_and_the_table_hold_the_same_statistics(tmp_path):
    flags = [JUGS, "-bmc", "--no-simplify"]
    (spec,) = specs(*flags, "--csv", tmp_path / "stats.csv")
    with open(tmp_path / "stats.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 7
    for row, stats in zip(rows, spec["bounds"], strict=True):
        assert row.items() >= {name: str(value) for name, value in stats.items()}.items()
    table = run_cli("check", *flags, "--stats").out.splitlines()[-8:-1]
    assert [line.split()[4].replace(",", "") for line in table] == [row["clauses"] for row in rows]


@pytest.mark.parametrize(
    "flags", [["check", "--csv"], ["check", "--html"], ["check", "--certificate"], ["export", "-o"]]
)
def test_no_output_replaces_the_model(flags, tmp_path):
    model = tmp_path / "m.smv"
    model.write_bytes(COUNTER.read_bytes())
    outcome = run_cli(*flags, model, model)
    assert (outcome.code, outcome.out) == (2, "")
    assert model.read_bytes() == COUNTER.read_bytes()


def test_one_certificate_takes_the_name_and_several_are_numbered(tmp_path):
    flags = ["--engine", "ic3", "--invar", "small + big < 9", "--certificate"]
    run_cli("check", JUGS, *flags, tmp_path / "one.aag")
    outcome = run_cli("check", JUGS, "--spec", "0", "--invar", "small < 4", *flags, tmp_path / "two.aag")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one.aag", "two.1.aag", "two.2.aag"]
    assert "small + big < 9" in (tmp_path / "two.2.aag").read_text()
    assert "two.2.aag" in outcome.err


def test_the_default_engine_gives_a_certificate_even_where_a_search_would_do(tmp_path):
    (spec,) = specs(COUNTER, "--spec", "returns", "--certificate", tmp_path / "proof.aag")
    assert "invariant" in spec["proof"]
    assert (tmp_path / "proof.aag").read_text().startswith("aag ")


def test_a_missing_certificate_is_mentioned(tmp_path):
    assert "was not written" in run_cli("check", JUGS, "--certificate", tmp_path / "proof.aag").err
    assert list(tmp_path.iterdir()) == []


def test_simulate_follows_the_model_and_its_seed():
    def walk(seed):
        return run_cli("simulate", JUGS, "--steps", "30", "--seed", seed, "--json").json[0]["trace"]["states"]

    assert walk(1) == walk(1) != walk(2)
    fills = [after["big"] for before, after in pairwise(walk(1)) if before["move"] == "fill_big"]
    assert (len(walk(1)), set(fills)) == (31, {5})


def test_simulate_says_when_it_meets_a_dead_end():
    outcome = run_cli("simulate", "-", stdin="MODULE main VAR x : 0..2; INIT x = 0 TRANS next(x) = x + 1")
    assert outcome.code == 0
    assert "after 2 steps" in outcome.out


def test_a_flat_export_has_the_same_verdicts():
    flat = run_cli("export", PETERSON, "--format", "smv", "--spec", "exclusive", "--ltl", "G left.pc = idle").out
    assert flat.count("MODULE") == 1
    assert verdicts("-", stdin=flat) == ["true", "false"]


@pytest.mark.parametrize(("extension", "start"), [("aag", b"aag "), ("AIG", b"aig "), ("dot", b"digraph")])
def test_the_export_format_follows_the_extension(extension, start, tmp_path):
    assert run_cli("export", JUGS, "-o", tmp_path / f"out.{extension}").code == 0
    assert (tmp_path / f"out.{extension}").read_bytes().startswith(start)


def test_export_asks_for_a_format():
    assert "--format" in run_cli("export", JUGS).err


@pytest.mark.parametrize("number", range(4))
def test_engines_that_race_give_the_answer_of_one_process(number):
    alone, raced = [run_cli("check", COUNTER, "--spec", number, "--json", "--jobs", jobs) for jobs in (1, 4)]
    (expected,), (found,) = alone.json[0]["specs"], raced.json[0]["specs"]
    assert (raced.code, found["verdict"]) == (alone.code, expected["verdict"])
    assert found["verdict"] != "false" or found["bound"] == expected["bound"]
