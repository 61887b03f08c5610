"""`planproof.check`."""

import gc
import json
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import planproof
from kripke.expr import apply, const, variable
from kripke.model import Model
from kripke.values import RangeDomain
from ltl.formula import Always, Atom, Eventually
from tests.support.cli import ROOT, run_cli

COUNTER = ROOT / "examples/smv/counter.smv"
ONE_LINE = "MODULE main VAR x : boolean; INVARSPEC x"


def verdicts(result):
    return [spec.verdict for spec in result]


@pytest.mark.parametrize("model", [COUNTER, str(COUNTER), COUNTER.read_text()], ids=["path", "name", "text"])
def test_a_path_or_text_and_nothing_printed(model, capfd):
    assert verdicts(planproof.check(model)) == ["true", "false", "true", "false"]
    assert capfd.readouterr() == ("", "")


def test_text_is_never_taken_for_a_path():
    assert verdicts(planproof.check(text=ONE_LINE)) == ["false"]
    with pytest.raises(planproof.InputError) as caught:
        planproof.check(text=str(COUNTER))
    assert caught.value.diagnostic.category == "syntax"
    with pytest.raises(ValueError, match="text="):
        planproof.check(ONE_LINE)


def test_a_model_with_formulas_expressions_and_text():
    x = variable("x", RangeDomain(0, 3))
    model = Model((x,), init_values={x: const(2)}, next_values={x: x})
    is_two = apply("=", x, const(2))
    result = planproof.check(model, ltl=[Always(Atom(is_two)), Eventually(Atom("x = 3")), "X x = 2"], invar=is_two)
    assert verdicts(result) == ["true", "false", "true", "true"]
    assert [(spec.kind, spec.ordinal) for spec in result] == [("ltl", 0), ("ltl", 1), ("ltl", 2), ("invar", 0)]


def test_a_formula_over_another_model_s_variables_is_refused():
    stranger = variable("x", RangeDomain(0, 3))
    with pytest.raises(planproof.InputError, match="of another model"):
        planproof.check(COUNTER, invar=apply("=", stranger, const(0)))


@pytest.mark.parametrize("spec", ["G 4 / x > 0", Always(Atom("4 / x > 0"))])
def test_a_given_spec_is_held_to_the_rules_of_the_file(spec):
    with pytest.raises(planproof.InputError, match="zero"):
        planproof.check(COUNTER, ltl=spec)


@pytest.mark.parametrize("spec", ["G price = 1", Always(Atom("price = 1"))])
def test_a_bad_index_behind_a_define_is_refused_in_a_ready_made_model(spec):
    builder = planproof.ModelBuilder()
    builder.define("price", builder.select([1, 2], builder.integer("i", 0, 2)))
    with pytest.raises(planproof.InputError, match="out of bounds"):
        planproof.check(builder.build(), ltl=spec)


def test_a_fault_in_one_of_several_given_specs_shows_that_spec():
    with pytest.raises(planproof.InputError) as caught:
        planproof.check(COUNTER, ltl=[Always(Atom("x < 4")), "G 4 / x > 0"])
    assert (caught.value.diagnostic.place, caught.value.diagnostic.source_line) == ("<spec 2>:1:5", "G 4 / x > 0")


def test_results_are_looked_up_by_name_or_number():
    result = planproof.check(COUNTER, spec=["settles", 0])
    assert (result["settles"].number, result[0].name, result[0].holds) == (3, "wraps", True)
    assert (result.verdict, result.holds) == ("false", False)
    with pytest.raises(KeyError):
        result["small"]


def test_a_result_has_no_truth_value():
    result = planproof.check(COUNTER, spec=1)
    for answer in (result, result[1]):
        with pytest.raises(TypeError, match="holds"):
            bool(answer)


def test_results_pickle_and_match_the_command():
    def untimed(data):
        return json.loads(json.dumps(data), object_hook=lambda o: {k: v for k, v in o.items() if "seconds" not in k})

    result = planproof.check(COUNTER, engine="bmc")
    assert pickle.loads(pickle.dumps(result)) == result
    assert untimed(result.to_json()) == untimed(run_cli("check", COUNTER, "-bmc", "--json").json[0])
    assert f"{result}\n" == run_cli("check", COUNTER, "-bmc").out


def test_an_error_carries_its_place_and_its_line():
    with pytest.raises(planproof.InputError) as caught:
        planproof.check("MODULE main\nINVARSPEC y\n")
    diagnostic = pickle.loads(pickle.dumps(caught.value)).diagnostic
    assert (diagnostic.line, diagnostic.column, diagnostic.source_line) == (2, 11, "INVARSPEC y")


@pytest.mark.parametrize(
    ("options", "raised"),
    [
        ({"engine": "oracle"}, ValueError),
        ({"solver": "kissat"}, ValueError),
        ({"bound": -1}, ValueError),
        ({"timeout": 0}, ValueError),
        ({"timeout": math.nan}, ValueError),
        ({"text": ONE_LINE}, TypeError),
        ({"ltl": 3}, TypeError),
        ({"spec": 1.5}, TypeError),
        ({"invar": Always(Atom("x = 0"))}, TypeError),
    ],
)
def test_bad_arguments(options, raised):
    with pytest.raises(raised):
        planproof.check(COUNTER, **options)


@pytest.mark.parametrize(
    ("options", "timeout"), [({}, 60), ({"engine": "bmc"}, None), ({"timeout": math.inf}, None), ({"timeout": 5}, 5)]
)
def test_the_default_timeout(options, timeout, monkeypatch):
    from bmc.checker import Checker

    seen = []
    monkeypatch.setattr(
        "planproof.checking.run.Checker", lambda model, given: seen.append(given) or Checker(model, given)
    )
    planproof.check(COUNTER, spec="small", **options)
    assert [given.timeout for given in seen] == [timeout]


def test_ctrl_c_returns_the_answers_so_far():
    def press_ctrl_c(stats):
        if stats.k == 5:
            raise KeyboardInterrupt

    result = planproof.check(COUNTER, spec=[1, 2, 3], engine="bmc", progress=press_ctrl_c)
    assert (result.interrupted, verdicts(result)) == (True, ["false", "unknown", "unknown"])


def test_threads_may_check_at_once_and_leave_python_as_it_was():
    before = sys.getrecursionlimit(), gc.isenabled()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(planproof.check, [COUNTER] * 8))
    assert [verdicts(result) for result in results] == [["true", "false", "true", "false"]] * 8
    assert (sys.getrecursionlimit(), gc.isenabled()) == before


def test_the_statistics_of_each_bound_as_an_array():
    text = "MODULE main VAR n : 0..9; ASSIGN init(n) := 0; next(n) := {n, (n + 1) mod 10}; INVARSPEC n < 3"
    (spec,) = planproof.check(text=text, engine="bmc").specs
    table = spec.bounds_array()
    assert table["k"].tolist() == [0, 1, 2, 3]
    assert table.tolist() == list(spec.bounds)
