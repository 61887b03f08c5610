"""The audit, with no help from the offline reader's answer.

A faithful reply gets its verdict, an ill-formed one `unknown`, and an unfaithful one never a wrong verdict.
"""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planproof
from planproof.evaluation.planbench import read_planbench
from tests.support.llm.styles import FAULTS, FRAGILE_STYLES, STYLES, write_smv
from tests.support.llm.tasks import INVALID, PLANS, VALID, english, release, reply
from translator.llm.faults import TAXONOMY
from translator.llm.options import LlmOptions

WRITTEN = Path(__file__).parent / "replies"
ROBOT = (WRITTEN / "task.txt").read_text()
REPLIES = {path.stem: path.read_text() for path in sorted(WRITTEN.glob("*.md")) if path.stem != "README"}


@pytest.fixture
def audit(server, tmp_path):
    def run(text, answer, compare=False):
        (tmp_path / "reply.md").write_text(answer, encoding="utf-8")
        llm = LlmOptions(reply=tmp_path / "reply.md", compare=compare, base_url=server.url)
        result = planproof.verify(text=text, translator="llm-smv", llm=llm)
        assert (result.category in TAXONOMY) == (result.verdict == "unknown")
        return result

    return run


def truth(plan):
    return "valid" if plan.failure() is None else "invalid"


def unreadable(plan):
    """The task, with a sentence that the offline reader does not understand."""
    return "Shipping software is my job.\n" + english(plan)


@pytest.mark.parametrize("style", STYLES)
def test_a_faithful_reply_gets_its_verdict_in_any_style(audit, style):
    assert audit(unreadable(VALID), reply(VALID, style)).verdict == "valid"
    for plan in (INVALID, PLANS["goal-missed"]):
        result = audit(unreadable(plan), reply(plan, style))
        assert result.verdict == "invalid"
        assert (result.failure.step or "goal") == plan.failure() if result.failure else style == "in-spec"


@pytest.mark.parametrize("style", ["stall", "done", "failed", "counter"])
@pytest.mark.parametrize("plan", [release(""), release("", ("idle_prod",)), PLANS["valid-in-one"]], ids=truth)
def test_the_shortest_plans(audit, plan, style):
    assert audit(english(plan), reply(plan, style)).verdict == truth(plan)


@pytest.mark.parametrize("style", FRAGILE_STYLES)
def test_a_style_that_hides_failures_is_believed_only_where_there_is_none(audit, style):
    assert audit(english(VALID), reply(VALID, style)).verdict == "valid"
    plan = PLANS["fails-after-goal"]
    assert audit(english(plan), reply(plan, style)).category == {"skip": "unguarded", "disjuncts": "dead-end"}[style]


@pytest.mark.parametrize("style", ["done", "ok"])
@pytest.mark.parametrize(
    ("fault", "plan", "category"),
    [
        ("step-dropped", "valid", "stages"),
        ("last-dropped", "fails-after-goal", "stages"),
        ("step-doubled", "valid", "stages"),
        ("unguarded", "untested", "unguarded"),
        ("guard-dropped", "untested", "unguarded"),
        ("free-start", "valid", "nondeterministic"),
        ("no-frame", "valid", "nondeterministic"),
        ("contradiction", "untested", "no-initial-state"),
        ("wired-true", "goal-missed", "vacuous"),
        ("wired-false", "valid", "vacuous"),
        ("wired-variable", "goal-missed", "vacuous"),
        ("negated", "valid", "vacuous"),
        ("no-goal", "goal-missed", "vacuous"),
        ("early-goal", "valid", "vacuous"),
        ("early-goal", "goal-undone", "goal-lost"),
        ("bare-goal", "goal-undone", "goal-lost"),
        ("bare-goal", "fails-after-goal", "vacuous"),
        ("implied-goal", "goal-missed", "vacuous"),
    ],
)
def test_a_fault_that_would_flip_the_verdict_is_named(audit, fault, plan, category, style):
    result = audit(english(PLANS[plan]), reply(PLANS[plan], style, fault))
    assert (result.verdict, result.category) == ("unknown", category)


@pytest.mark.parametrize(
    ("plan", "style", "fault"),
    [
        ("valid-in-one", "odd-flag", "negated"),
        ("valid-in-one", "in-spec", "early-goal"),
        ("untested", "odd-flag", "guard-dropped"),
        ("goal-missed", "constants", "negated"),
        ("fails-after-goal", "odd-flag", "bare-goal"),
    ],
)
def test_a_fault_that_an_unusual_style_might_mask(audit, plan, style, fault):
    assert audit(english(PLANS[plan]), reply(PLANS[plan], style, fault)).verdict == "unknown"


def test_a_latched_goal_does_not_hide_its_loss(audit):
    plan = PLANS["goal-undone"]
    assert audit(english(plan), reply(plan, "latch")).category == "goal-lost"


@pytest.mark.parametrize(
    ("fault", "extra"),
    [
        ("unguarded", "LTLSPEC G (tested_api -> source_api) & G !(idle_prod & runs_prod_api)"),
        (None, "FAIRNESS stage = s3"),
        (None, "INVAR stage != error"),
    ],
)
def test_an_extra_constraint_does_not_hide_a_failure(audit, fault, extra):
    assert audit(unreadable(INVALID), f"{write_smv(INVALID, 'error', fault)}{extra}\n").verdict == "unknown"


def test_a_step_that_the_llm_judged_itself_is_not_believed(audit):
    smv = write_smv(VALID, "error").replace("stage = s1 & built_api", "stage = s1 & step2_works")
    assert audit(english(VALID), f"{smv}DEFINE step2_works := FALSE;\n").verdict == "unknown"


def test_a_goal_that_the_llm_judged_itself_is_not_believed(audit):
    plan = PLANS["goal-missed"]
    smv = write_smv(plan, "stall").split("LTLSPEC")[0] + "DEFINE api_runs := TRUE;\nLTLSPEC F api_runs\n"
    assert audit(english(plan), smv).category == "vacuous"


@pytest.mark.parametrize(("style", "old", "new"), [("stall", "s3", "halt"), ("ok", "ok", "executable")])
def test_unusual_names(audit, style, old, new):
    for plan in (VALID, INVALID):
        assert audit(english(plan), write_smv(plan, style).replace(old, new)).verdict == truth(plan)


def with_spec(plan, spec):
    return write_smv(plan, "error").split("LTLSPEC")[0] + spec


@pytest.mark.parametrize(
    ("plan", "spec", "verdict"),
    [
        ("valid", "SPEC AG EF (stage = s3 & runs_prod_api)", "valid"),
        ("goal-missed", "SPEC AF AG (stage = s3 & runs_prod_api)", "invalid"),
        ("valid", "LTLSPEC G !(stage = s3 & runs_prod_api & !idle_prod)", "unknown"),
        ("goal-missed", "LTLSPEC F stage = s3 LTLSPEC !F (stage = s3 & runs_prod_api)", "unknown"),
        ("goal-missed", "LTLSPEC F stage = s3 LTLSPEC G !(stage = s3 & !runs_prod_api)", "invalid"),
        ("goal-missed", "LTLSPEC G (runs_prod_api -> stage = s3)", "unknown"),
        ("valid", "LTLSPEC F (stage = s3 & runs_prod_api) INVARSPEC !(built_api & tested_api)", "unknown"),
    ],
)
def test_other_forms_of_specification(audit, plan, spec, verdict):
    assert audit(english(PLANS[plan]), with_spec(PLANS[plan], spec)).verdict == verdict


def test_an_invariant_counts_if_the_text_has_rules(audit):
    smv = with_spec(VALID, "LTLSPEC F (stage = s3 & runs_prod_api) INVARSPEC built_api -> tested_api")
    assert audit("A built module is never untested.\n" + english(VALID), smv).verdict == "invalid"


def test_a_fact_that_forgets_its_value(audit):
    smv = write_smv(VALID, "error").replace("TRUE : built_api;", "TRUE : FALSE;")
    assert audit(english(VALID), smv).category == "frame"


def test_a_failure_before_the_first_step_is_not_the_plans(audit):
    smv = write_smv(VALID, "start").replace("stage = begin", "stage = begin & built_api")
    assert audit(english(VALID), smv).category == "stages"


@pytest.mark.parametrize(("style", "name"), [("error", "ok"), ("trans", "ok"), ("ok", "no_violation")])
@pytest.mark.parametrize(("plan", "unmet"), [("untested", "tested_api"), ("goal-missed", "runs_prod_api")])
def test_the_unmet_conditions_are_listed(audit, style, name, plan, unmet):
    smv = write_smv(PLANS[plan], style).replace("ok", name)
    assert audit(english(PLANS[plan]), smv).failure.unmet == (unmet,)


def test_an_action_variable_of_another_name(audit):
    smv = write_smv(VALID, "action").replace("action", "op")
    assert audit(english(VALID), smv).verdict == "valid"


def test_a_model_that_never_rests(audit):
    smv = write_smv(VALID, "error") + "VAR tick : boolean; ASSIGN init(tick) := TRUE; next(tick) := !tick;\n"
    assert "never comes to rest" in audit(english(VALID), smv).reason


def test_a_task_that_needs_no_initial_fact(audit):
    plan = release("compile test", ("tested_api",))
    plan = plan._replace(initial=frozenset(), moves=(plan.moves[0]._replace(needs=()), plan.moves[1]))
    needs = "To perform compile action, the following facts need to be true: source module_a\n"
    assert audit(english(plan).replace(needs, ""), reply(plan)).verdict == "valid"
    result = audit(unreadable(plan).replace(needs, ""), reply(plan))
    assert result.verdict == "valid"
    assert "no precondition to step 1" in result.warnings[-1].message
    assert audit(english(plan), reply(plan)).category == "unguarded"


def test_steps_in_prose_are_not_counted_and_a_warning_says_so(audit):
    prose = ROBOT[: ROBOT.index("My plan:")] + "I take the key, then open the door and walk through."
    result = audit(prose, REPLIES["enum-facts"])
    assert result.verdict == "valid"
    assert "could not count its steps; the model has 3" in result.warnings[-1].message


@pytest.mark.parametrize("name", REPLIES)
def test_a_model_written_reply(audit, name):
    assert audit(ROBOT, REPLIES[name]).verdict == "valid"
    [line] = [line for line in REPLIES[name].split("\n") if line.endswith("-- key")]
    moved = line.replace("TRUE", "FALSE") if "TRUE" in line else line.replace("hall", "kitchen")
    result = audit(ROBOT, REPLIES[name].replace(line, moved))
    assert (result.verdict, result.failure.step) == ("invalid", 1)
    assert audit(ROBOT + "4. Open the door\n", REPLIES[name]).category == "stages"


@pytest.mark.parametrize(
    ("old", "new", "category"),
    [
        (" & ", " && ", "syntax"),
        ("source_api", "count", "syntax"),
        ("VAR idle_prod : boolean;", "", "type"),
        (":= TRUE", ":= 1", "type"),
        ("TRUE : error; ", "", "type"),
        ("LTLSPEC", "ASSIGN next(idle_prod) := idle_prod;\nLTLSPEC", "type"),
        ("LTLSPEC", "-- LTLSPEC", "format"),
        ("LTLSPEC F (", "LTLSPEC F (next(built_api) & ", "unsupported"),
        ("\n```\n", "", "truncated"),
    ],
)
def test_an_ill_formed_reply(audit, old, new, category):
    assert audit(english(VALID), reply(VALID).replace(old, new)).category == category


def test_random_plans_styles_and_faults(audit):
    @settings(max_examples=settings().max_examples // 4)
    @given(
        st.lists(st.sampled_from(["compile", "test", "deploy", "edit"]), min_size=1, max_size=4),
        st.sets(st.sampled_from(["built_api", "tested_api", "idle_prod"]), min_size=1),
        st.sampled_from(STYLES + FRAGILE_STYLES),
        st.sampled_from([None, *FAULTS]),
    )
    def check(steps, goal, style, fault):
        plan = release(" ".join(["compile", *steps]), tuple(sorted(goal)))
        verdict = audit(english(plan), reply(plan, style, fault)).verdict
        exact = fault is None and style not in ("bare", "latch", *FRAGILE_STYLES)
        assert verdict == truth(plan) or (verdict == "unknown" and not exact)

    check()


def test_the_corpus_of_replies(audit, corpus):
    cases = read_planbench(*corpus.glob("planbench/*/*.json"))
    queries = {(case.domain, case.instance_id): case.query for case in cases}
    for entry in map(json.loads, (corpus / "replies/index.jsonl").read_text().splitlines()):
        unseen = entry["fault"] in ("goal-conjunct-missing", "initial-fact-wrong")
        answer = (corpus / "replies" / entry["file"]).read_text(encoding="utf-8")
        result = audit(queries[entry["domain"], entry["instance_id"]], answer, compare=unseen)
        right = "valid" if entry["plan_valid"] else "invalid"
        assert result.verdict == (right if entry["class"] == "faithful" else "unknown"), entry["file"]
