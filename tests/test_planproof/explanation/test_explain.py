"""`planproof explain` and `planproof.explain`."""

import re
import shutil

import pytest
from hypothesis import given, settings
from pysat.solvers import Minisat22

import planproof
from benchmarks.uncertain_plans import workshop
from planproof.testing import Witness, planning_tasks, smv_models
from tests.support.cli import ROOT, run_cli
from tests.support.models.drup import read_dimacs

EXAMPLES = ROOT / "examples"
COUNTER, DOOR, LAMPS, TIMER = (EXAMPLES / "tutorial" / f"{name}.smv" for name in ("counter", "door", "lamps", "timer"))
DEAD_END = "MODULE main\nVAR x : 0..2;\nINIT x = 0\nTRANS next(x) = x + 1\n"


def written(explanation, kind):
    return [line.strip() for part in explanation.parts if part.kind == kind for line in part.formula]


def test_each_kind_of_constraint_is_written_in_the_models_names():
    explanation = planproof.explain(
        """MODULE main
        IVAR push : boolean;
        FROZENVAR top : 1..3;
        VAR x : 0..3; odd : boolean;
        DEFINE full := x >= top;
        ASSIGN init(x) := {0, 1}; odd := x mod 2 = 1;
        INIT top != 2
        INVAR x <= top
        TRANS push -> next(x + 1) > x & !next(full)
        INVARSPEC !full
        """,
        bound=1,
    )
    assert written(explanation, "init") == ["x₀ ∈ {0, 1} ∧ top₀ ≠ 2 ∧ odd₀ = (x₀ mod 2 = 1) ∧ x₀ ≤ top₀"]
    assert written(explanation, "trans") == [
        "top₁ = top₀",
        "∧ (push₀ → (x₁ + 1) > x₀ ∧ ¬full₁)",
        "∧ (odd₁ = (x₁ mod 2 = 1))",
        "∧ (x₁ ≤ top₁)",
    ]
    assert written(explanation, "property") == ["¬φ = F full, which on this path is", "full₀ ∨ full₁"]
    assert explanation.definitions == ("fullᵢ := xᵢ ≥ topᵢ",)


@pytest.mark.parametrize(
    ("spec", "cases"),
    [
        ("LTLSPEC F p", ["L₀ ∧ ¬p₀ ∧ ¬p₁", "∨ L₁ ∧ ¬p₀ ∧ ¬p₁"]),
        ("LTLSPEC X X p", ["¬p₂", "∨ L₀ ∧ ¬p₀", "∨ L₁ ∧ ¬p₁"]),
        ("LTLSPEC X X X p", ["L₀ ∧ ¬p₁", "∨ L₁ ∧ ¬p₁"]),
        ("LTLSPEC X Y p", ["¬p₀", "∨ L₀ ∧ ¬p₀", "∨ L₁ ∧ ¬p₀"]),
        ("JUSTICE q LTLSPEC p", ["L₀ ∧ ¬p₀", "∨ L₁ ∧ ¬p₀"]),
        ("JUSTICE q INVARSPEC p", ["¬p₀ ∨ ¬p₁ ∨ ¬p₂"]),
        ("INVARSPEC next(p) = q", ["p₁ ≠ q₀ ∨ p₂ ≠ q₁"]),
    ],
)
def test_the_negated_property_is_spelled_out(spec, cases):
    explanation = planproof.explain(text=f"MODULE main VAR p : boolean; q : boolean; {spec}", bound=2)
    assert written(explanation, "property")[1:] == cases


def test_the_loop_condition_includes_fairness():
    text = "MODULE main VAR p : boolean; q : boolean; JUSTICE p COMPASSION (p, q) LTLSPEC G p"
    assert written(planproof.explain(text=text, bound=1), "loop") == [
        "L₀ := p₁ = p₀ ∧ q₁ = q₀",
        "and, for fairness, some step of the loop has p",
        "and, for fairness, if some step of the loop has p, then some has q",
    ]


def test_a_large_formula_is_summarised():
    names = [f"v{number}" for number in range(2_000)]
    lines = [
        "MODULE main",
        *(f"VAR {name} : boolean; ASSIGN init({name}) := TRUE; next({name}) := !v0;" for name in names),
    ]
    text = str(planproof.explain("\n".join([*lines, f"LTLSPEC G F ({' & '.join(names)})"]), bound=3))
    assert "… 1,989 more …" in text
    assert len(text.splitlines()) < 120
    assert max(map(len, text.splitlines()[1:])) <= 120


def test_a_shared_expression_is_not_written_out_as_a_tree():
    builder = planproof.ModelBuilder()
    x, y = builder.boolean("x"), builder.boolean("y")
    term = x
    for _ in range(60):
        term = (term & y) | (term & x)
    builder.next(x, term)
    assert written(planproof.explain(builder.build(), invar=x), "init") == ["TRUE"]


def test_the_search_stops_at_the_shortest_counterexample_or_goes_on_to_a_given_bound():
    assert [row.result for row in planproof.explain(COUNTER).bounds] == ["unsat"] * 3 + ["sat"]
    explanation = planproof.explain(COUNTER, bound=5)
    assert [row.result for row in explanation.bounds] == ["unsat"] * 3 + ["sat"] * 3
    assert (explanation.trace.steps, explanation.summary) == (5, "There is a counterexample of 3 steps.")


def test_the_verdict_does_not_depend_on_the_bound():
    answers = [planproof.explain(TIMER, spec=spec) for spec in ("not_24", "even")]
    assert [(each.bound, each.result, each.verdict) for each in answers] == [
        (10, "unsat", "false"),
        (10, "unsat", "true"),
    ]


def test_a_prefix_into_a_dead_end_is_satisfiable_but_refutes_nothing():
    explanation = planproof.explain(DEAD_END + "LTLSPEC G x < 2")
    assert (explanation.result, explanation.verdict) == ("sat", "true")
    assert "prefix" in [warning.kind for warning in explanation.warnings]


@pytest.mark.parametrize(
    ("text", "core"),
    [
        ("MODULE main VAR x : boolean; INIT x & !x INVARSPEC x", ("Init(s₀)",)),
        ("MODULE main VAR x : boolean; INVARSPEC x | !x", ("¬Prop",)),
        (DEAD_END + "INVARSPEC x < 0", ("Trans(s₀, s₁)", "Trans(s₁, s₂)", "Trans(s₂, s₃)")),
        ("MODULE main VAR x : boolean; INIT x LTLSPEC x", ("Init(s₀)", "¬Prop")),
        ("MODULE main VAR x : boolean; ASSIGN next(x) := TRUE; LTLSPEC X X x", ("Trans(s₁, s₂)", "¬Prop")),
    ],
)
def test_the_core_holds_only_what_is_needed(text, core):
    found = planproof.explain(text=text, bound=3).core
    assert tuple(part for part in found if part != "Init(s₀)" or "Trans" not in core[0]) == core


def test_a_core_is_unsatisfiable_by_the_clauses_in_the_dimacs_file():
    explanation = planproof.explain(COUNTER, spec="settles", bound=3)
    comments, _, clauses = read_dimacs(explanation.to_dimacs())
    spans = [re.fullmatch(r"clauses (\d+) to (\d+): .*", line) for line in comments if line.startswith("clauses ")]
    by_title = {
        part.title: clauses[int(span[1]) - 1 : int(span[2])]
        for part, span in zip(explanation.parts, spans, strict=True)
    }

    def satisfiable(titles):
        with Minisat22(bootstrap_with=[[1], *(clause for title in titles for clause in by_title[title])]) as solver:
            return solver.solve()

    assert "Loop" in explanation.core
    assert not satisfiable(explanation.core)
    assert all(satisfiable(set(explanation.core) - {title}) for title in explanation.core)


def test_one_encoding_grows_linearly_and_the_other_faster():
    rows = planproof.explain(DOOR).growth
    linear, textbook = (
        [getattr(rows[k + 1], name) - getattr(rows[k], name) for k in (3, 9)] for name in ("linear", "textbook")
    )
    assert linear[0] == linear[1]
    assert textbook[1] > 2 * textbook[0]
    for encoding in ("linear", "textbook"):
        assert planproof.explain(DOOR, encoding=encoding).bounds[5].clauses == rows[5].path + getattr(rows[5], encoding)


def test_the_hard_model_shows_real_conflicts():
    assert planproof.explain(LAMPS, bound=8).bounds[8].conflicts > 1_000


def test_a_given_bound_is_still_exported_when_the_solver_runs_out_of_time():
    explanation = planproof.explain(LAMPS, bound=8, timeout=1e-9)
    assert (explanation.bound, explanation.result, explanation.core) == (8, "unknown", None)
    assert "timeout" in [warning.kind for warning in explanation.warnings]
    assert read_dimacs(explanation.to_dimacs())[1] == explanation.bounds[8].variables
    assert "undecided" in str(explanation)


def test_an_encoding_that_accepts_anything_gives_no_verdict():
    class Credulous:
        def __init__(self, path, formula):
            pass

        def witness(self):
            return Witness(1)

    with pytest.raises(planproof.InputError, match="false counterexample at bound 0"):
        planproof.explain(COUNTER, encoding=Credulous)


def test_ctl_is_explained_through_its_ltl_equivalent():
    explanation = planproof.explain(text="MODULE main VAR x : boolean; SPEC AG AF x")
    assert (explanation.verdict, explanation.trace.loop_start) == ("false", 0)


@pytest.mark.parametrize(
    ("arguments", "verdict", "bound"),
    [
        (["english/robot-valid.txt"], "valid", None),
        (["english/robot-invalid.txt"], "invalid", 2),
        (["release/invalid.yaml"], "invalid", 8),
        (["agents/invalid.yaml"], "invalid", 5),
        (["--domain", "pddl/domain.pddl", "--problem", "pddl/problem.pddl", "pddl/valid.plan"], "valid", None),
    ],
)
def test_plans(arguments, verdict, bound, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    outcome = run_cli("explain", *arguments, "--json")
    [data] = outcome.json
    assert (outcome.code, data["verdict"], data["result"]) == (0, verdict, "unsat" if bound is None else "sat")
    assert data["bound"] == bound if bound else data["core"]["parts"][-1] == {"kind": "property", "time": None}


@settings(max_examples=settings().max_examples // 4)
@given(smv_models(specs=("ltl", "invar")))
def test_any_model_is_explained_with_the_checkers_verdict(text):
    try:
        checked = planproof.check(text=text)
    except planproof.InputError:
        return
    for spec in checked:
        explanation = planproof.explain(text=text, spec=spec.number, bound=2)
        assert f"Verdict: {spec.verdict}." in str(explanation)
        assert f">{spec.verdict}</span>" in explanation.to_html()


@settings(max_examples=settings().max_examples // 4)
@given(planning_tasks())
def test_a_plans_formula_is_satisfiable_just_if_the_plan_is_invalid(task):
    explanation = planproof.explain(task)
    assert (explanation.result == "sat") == (explanation.verdict == "invalid")
    assert ("Steps against facts" in explanation.to_html()) == (explanation.verdict != "unknown")


def test_json_has_the_same_fields_with_and_without_an_error():
    [good], [bad] = (
        run_cli("explain", "-", "--json", stdin=text).json for text in (DOOR.read_text(), "MODULE main VAR x :")
    )
    assert good.keys() == bad.keys()
    assert (good["schema"], good["input"], good["error"], bad["error"]["line"]) == (1, "-", None, 1)
    assert (good["bound"], good["trace"]["loop_start"], len(good["bounds"])) == (5, 2, 6)


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ([COUNTER, "--spec", "3"], "", "there is no spec 3"),
        ([COUNTER, "--ltl", "G mid"], "", "mid"),
        ([COUNTER, "--dimacs", COUNTER], "", "it is an input"),
        ([COUNTER, "--problem", COUNTER], "", "--problem needs --domain"),
        ([COUNTER, "--bound", "100000000"], "", "PLANPROOF_MAX_CLAUSES"),
        (["-"], "MODULE main VAR x : boolean;", "no spec to explain"),
        (["-"], "MODULE main VAR x : boolean; SPEC AG EF x", "no known LTL equivalent"),
        (["-"], "MODULE main VAR x : 0..1; ASSIGN next(x) := x + 1; INVARSPEC x = 0", "error"),
        ([EXAMPLES / "english" / "robot-valid.txt", "--spec", "1"], "", "a plan has one property"),
    ],
)
def test_bad_input(arguments, stdin, message):
    outcome = run_cli("explain", *arguments, stdin=stdin)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert "internal" not in outcome.err


def test_a_text_that_cannot_be_read_is_unknown_as_it_is_for_verify():
    path = EXAMPLES / "english" / "robot-unreadable.txt"
    outcome = run_cli("explain", path)
    assert (outcome.code, outcome.out, "cannot read line 25" in outcome.err) == (3, "", True)
    [row] = run_cli("explain", path, "--json").json
    assert (row["verdict"], row["error"], row["summary"]) == ("unknown", None, planproof.verify(path).reason)
    with pytest.raises(planproof.InputError, match="no model to explain"):
        planproof.explain(path)


def test_a_domain_that_the_task_refers_to_is_not_overwritten(tmp_path):
    folder = shutil.copytree(EXAMPLES / "release", tmp_path / "release")
    assert run_cli("explain", folder / "valid.yaml", "--dimacs", folder / "domain.yaml").code == 2
    assert (folder / "domain.yaml").read_bytes() == (EXAMPLES / "release" / "domain.yaml").read_bytes()


def test_the_textbook_encoding_is_not_built_for_a_formula_that_would_swamp_it():
    explanation = planproof.explain(text=f"MODULE main VAR x : boolean; LTLSPEC {'H O ' * 100}x", bound=1)
    assert [row.k for row in explanation.growth] == [0]
    assert "too large to write out" in written(explanation, "property")[0]


def test_the_time_limit_covers_the_grounding_of_a_plan():
    with pytest.raises(planproof.InputError, match="while grounding"):
        planproof.explain(workshop(3, 8, flawed=False), timeout=1e-9)
