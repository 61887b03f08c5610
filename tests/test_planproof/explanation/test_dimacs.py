"""The exported ψ_k means what it says, names its variables, and has a proof when it is unsatisfiable."""

import json
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Minisat22

import planproof
from kripke.reference.bounded import counterexamples_by_bound
from kripke.reference.graph import StateGraph
from kripke.text.source import Source, read_source
from planproof.testing import kripke_structures, ltl_formulas
from smvparse.reader import read_model
from tests.support.cli import ROOT, run_cli
from tests.support.models.drup import read_dimacs, refutes

TUTORIAL = ROOT / "examples" / "tutorial"
each_encoding = pytest.mark.parametrize("encoding", ["linear", "textbook"])

FAIR = """MODULE main
VAR x : 0..3; go : boolean;
ASSIGN init(x) := 0; next(x) := go ? (x + 1) mod 4 : x;
JUSTICE go
LTLSPEC G x < 2
LTLSPEC F G x != 3
LTLSPEC G (x = 2 -> Y x = 2)
LTLSPEC x < 2 U x = 3
LTLSPEC G F x = 0
"""


def satisfiable(explanation):
    with Minisat22(bootstrap_with=read_dimacs(explanation.to_dimacs())[2]) as solver:
        return solver.solve()


@each_encoding
@pytest.mark.parametrize(
    "text",
    [FAIR, *((TUTORIAL / f"{name}.smv").read_text() for name in ("counter", "door"))],
    ids=["fair", "counter", "door"],
)
def test_it_turns_satisfiable_at_nusmvs_bound(nusmv, text, encoding):
    bounds = nusmv.least_bounds(text, bound=6)
    assert any(bounds)
    for spec, least in enumerate(bounds):
        tried = range(7 if least is None else least + 1)
        answers = [satisfiable(planproof.explain(text, spec=spec, bound=k, encoding=encoding)) for k in tried]
        assert answers == [k == least for k in tried]


def test_it_turns_satisfiable_at_the_recorded_bounds_of_outside_models(corpus):
    records = map(json.loads, (corpus / "smv" / "expected.jsonl").read_text().splitlines())
    cases = [
        (record["file"], spec)
        for record in records
        if record["status"] == "ok" and record["nusmv_seconds"] < 0.1 and "compassion" not in record["features"]
        for spec in record["specs"]
        if spec["kind"] == "ltl" and not spec["instance"] and 0 < (spec["bmc_bound"] or 0) <= 10
    ]
    assert len(cases) >= 20
    for file, spec in cases[:: len(cases) // 20]:
        model, k = read_model(read_source(corpus / "smv" / file)), spec["bmc_bound"]
        numbers = [number for number, each in enumerate(model.specs) if each.kind == "ltl" and not each.instance]
        found = [satisfiable(planproof.explain(model, spec=numbers[spec["ordinal"]], bound=b)) for b in (k - 1, k)]
        assert found == [False, True], file


@settings(max_examples=settings().max_examples // 2)
@given(kripke_structures(), ltl_formulas(), st.integers(0, 4), st.sampled_from(["linear", "textbook"]))
def test_it_is_satisfiable_just_if_a_counterexample_has_exactly_k_steps(structure, formula, k, encoding):
    model = read_model(Source(structure.to_smv(formula)))
    by_bound = counterexamples_by_bound(StateGraph(model), model.specs[0].formula)
    exists = next(islice(by_bound, k, None)) is not None
    explanation = planproof.explain(model, bound=k, encoding=encoding)
    assert satisfiable(explanation) == exists == (explanation.result == "sat") == (explanation.trace is not None)
    assert exists or refutes(read_dimacs(explanation.to_dimacs())[2], explanation.to_drup())


@each_encoding
@pytest.mark.parametrize("name", ["tutorial/door.smv", "smv/peterson.smv", "english/robot-invalid.txt"])
def test_every_variable_is_named_and_the_sizes_add_up(name, encoding):
    explanation = planproof.explain(ROOT / "examples" / name, bound=3, encoding=encoding)
    comments, variables, clauses = read_dimacs(explanation.to_dimacs())
    named = [comment.split(" ", 2)[1:] for comment in comments if comment.startswith("var ")]
    assert [int(number) for number, _ in named] == list(range(1, variables + 1))
    assert "auxiliary" not in [meaning for _, meaning in named]
    assert variables == explanation.bounds[-1].variables == sum(part.variables for part in explanation.parts)
    assert len(clauses) == explanation.bounds[-1].clauses == sum(part.clauses for part in explanation.parts)


def test_the_names_decode_an_outside_solvers_assignment():
    comments, _, clauses = read_dimacs(planproof.explain(TUTORIAL / "counter.smv").to_dimacs())
    number = {words[2]: int(words[1]) for comment in comments if (words := comment.split(" ", 2))[0] == "var"}
    with Minisat22(bootstrap_with=clauses) as solver:
        assert solver.solve()
        true = set(solver.get_model())
    counts = [2 * (number[f"hi at time {time}"] in true) + (number[f"lo at time {time}"] in true) for time in range(4)]
    assert counts == [0, 1, 2, 3]


def test_users_text_stays_in_the_comments():
    builder = planproof.ModelBuilder()
    flag = builder.enum("flag", [f"é{number}\n1 0\r-1 0" for number in range(9)])
    builder.next(flag, flag)
    explanation = planproof.explain(builder.build(), invar=flag.eq("é0\n1 0\r-1 0"))
    assert explanation.to_dimacs().isascii()
    assert satisfiable(explanation)


@pytest.fixture(scope="module")
def refuted(tmp_path_factory):
    cnf, proof = (tmp_path_factory.mktemp("proof") / name for name in ("psi.cnf", "psi.drup"))
    assert run_cli("explain", TUTORIAL / "lamps.smv", "--bound", 6, "--dimacs", cnf, "--proof", proof).code == 0
    return read_dimacs(cnf.read_text())[2], proof.read_text().splitlines()


def test_a_proof_with_real_lemmas_is_accepted(refuted):
    clauses, proof = refuted
    assert sum(not line.startswith("d ") for line in proof) > 50
    assert refutes(clauses, "\n".join(proof))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda proof: ["0"], id="no lemmas"),
        pytest.param(lambda proof: proof[: len(proof) // 4], id="no empty clause"),
        pytest.param(lambda proof: proof[len(proof) // 2 :], id="first half lost"),
        pytest.param(lambda proof: ["-1 0", *proof], id="a false lemma"),
    ],
)
def test_a_damaged_proof_is_rejected(refuted, damage):
    clauses, proof = refuted
    assert not refutes(clauses, "\n".join(damage(proof)))


def test_a_proof_does_not_refute_the_formula_without_its_property(refuted):
    clauses, proof = refuted
    assert not refutes(clauses[:-1], "\n".join(proof))


def test_a_satisfiable_bound_has_no_proof(tmp_path):
    outcome = run_cli("explain", TUTORIAL / "counter.smv", "--proof", tmp_path / "psi.drup")
    assert (outcome.code, list(tmp_path.iterdir())) == (2, [])
    assert "bound 3 is satisfiable, so it has no proof" in outcome.err
