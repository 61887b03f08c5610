"""Repair, `--paper`, `--samples`, the comparison with the offline reader, and the judge."""

import re

import pytest

from tests.support.cli import ROOT, run_cli
from tests.support.llm.replies import with_meaning
from tests.support.llm.server import error
from tests.support.llm.styles import FAULTS
from tests.support.llm.tasks import INVALID, PLANS, VALID, english, reply
from translator.llm.extract import extract_smv
from translator.llm.faults import TAXONOMY
from translator.llm.to_smv import smv_instructions

TEXT, GOOD = english(VALID), reply(VALID)
C_STYLE = GOOD.replace("stage = s0 &", "stage == s0 &&")


def kinds(result):
    return [warning["kind"] for warning in result["warnings"]]


def test_a_repair_that_succeeds(ask, server):
    server.answers(C_STYLE, reply(VALID, fault="step-dropped"), GOOD)
    result = ask(TEXT)
    assert (result["code"], result["verdict"], result["details"]["usage"]["repairs"]) == (0, "valid", 2)
    assert kinds(result) == ["llm-translation"]
    messages = server.requests[-1]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert "stage == s0" in messages[3]["content"]
    assert "the plan has 3 steps" in messages[5]["content"]


@pytest.mark.parametrize(("flags", "requests"), [((), 3), (("--repairs", 0), 1), (("--repairs", 4), 5)])
def test_a_repair_that_does_not(ask, server, flags, requests):
    server.answers(C_STYLE)
    result = ask(TEXT, *flags)
    assert (result["code"], result["category"], len(server.requests)) == (3, "syntax", requests)


def test_a_service_fault_during_repair_is_named(ask, server):
    server.answers(reply(VALID, fault="step-dropped"), error(500))
    assert ask(TEXT, "--retries", 0)["category"] == "service"


@pytest.mark.parametrize(
    ("style", "fault"),
    [("error", None), ("disjuncts", None), ("skip", None)]
    + [
        ("ok", fault)
        for fault in FAULTS
        if fault not in ("step-dropped", "step-doubled", "guard-dropped", "wired-variable")
    ],
)
def test_what_is_sent_back_does_not_depend_on_the_verdict(ask, server, style, fault):
    """Two tasks that differ in one initial fact, which makes one valid and the other not, get the same repairs."""
    sent = []
    for plan in (VALID, VALID._replace(initial=frozenset({"source_api"}))):
        server.requests.clear()
        server.answers(reply(plan, style, fault))
        ask(TEXT if plan is VALID else TEXT.replace(" and idle prod.", "."), "--repairs", 1, "--no-cache")
        sent.append([request["messages"][-1]["content"] for request in server.requests[1:]])
    assert sent[0] == sent[1]
    assert not re.search(r"\b(in)?valid\b|counterexample", " ".join(sent[0]))


@pytest.mark.parametrize("style", ["error", "ok", "counter"])
def test_a_step_that_can_never_be_taken_is_not_sent_back(ask, server, style):
    """It may be the plan's own flaw, which a repair would write out of the model."""
    server.answers(reply(VALID, style).replace("built_api & tested_api & idle_prod", "idle_prod & !idle_prod"), GOOD)
    assert (ask(TEXT)["category"], len(server.requests)) == ("stages", 1)


def test_an_invalid_plan_is_not_sent_back(ask, server):
    server.answers(reply(INVALID), GOOD)
    result = ask(english(INVALID))
    assert (result["verdict"], result["failure"]["step"], len(server.requests)) == ("invalid", 2, 1)


def test_a_usable_model_survives_a_bad_repair(ask, server):
    server.answers(reply(VALID, "skip"), C_STYLE)
    assert (ask(TEXT)["verdict"], len(server.requests)) == ("valid", 3)


def test_the_offline_reader_catches_what_the_audit_cannot_see(ask, server):
    server.answers(with_meaning(reply(VALID._replace(initial=frozenset({"source_api"})))))
    assert (ask(TEXT)["category"], len(server.requests)) == ("disagreement", 1)
    unaided = ask(TEXT, "--no-compare")
    assert (unaided["verdict"], unaided["details"]["compared"]) == ("invalid", False)


def test_the_papers_procedure_accepts_an_undone_goal_and_says_so(ask, server):
    plan = PLANS["goal-undone"]
    server.answers(with_meaning(reply(plan, "bare")))
    result = ask(english(plan), "--paper")
    assert (result["verdict"], kinds(result)) == ("valid", ["llm-translation", "paper"])
    assert "LTLSPEC F (hot_kettle)" in server.requests[0]["messages"][0]["content"]
    assert ask(english(plan), "--no-compare")["category"] == "goal-lost"


def test_the_papers_procedure_repairs_nothing(ask, server):
    server.answers(C_STYLE, GOOD)
    assert (ask(TEXT, "--paper")["category"], len(server.requests)) == ("syntax", 1)


def test_no_audit_says_so(with_reply):
    result = with_reply(english(INVALID), reply(INVALID, fault="wired-true"), "--no-audit")
    assert (result["verdict"], kinds(result)) == ("valid", ["llm-translation", "not-audited"])


@pytest.mark.parametrize(
    ("third", "verdict", "category"),
    [
        (reply(VALID, "ok"), "valid", None),
        (reply(VALID._replace(initial=frozenset())), "unknown", "disagreement"),
        (C_STYLE, "unknown", "syntax"),
    ],
    ids=["agrees", "disagrees", "ill-formed"],
)
def test_samples_must_agree(ask, server, third, verdict, category):
    server.answers(with_meaning(GOOD, GOOD, third))
    for _ in range(2):
        result = ask(TEXT, "--samples", 3, "--no-compare", "--repairs", 0)
        models = sum("response_format" not in request for request in server.requests)
        assert (result["verdict"], result["category"], models) == (verdict, category, 3)


def test_the_judge_is_always_labelled(ask, server):
    server.answers("VERDICT: valid")
    result = ask(english(INVALID), translator="llm-judge")
    assert (result["verdict"], result["proof"], kinds(result)) == ("valid", None, ["not-verified"])
    assert (
        "not verified" in run_cli("verify", "-", "--translator", "llm-judge", "--base-url", server.url, stdin=TEXT).out
    )


def test_worked_examples_are_not_sent(ask, server):
    server.answers(with_meaning(GOOD))
    example = english(INVALID) + "\n[VERIFICATION]\nThe above plan is valid.\n"
    assert ask(example + TEXT[TEXT.index("[STATEMENT]") :], "--no-compare")["verdict"] == "valid"
    assert server.requests[0]["messages"][1]["content"].count("deploy api prod") == 1


@pytest.mark.parametrize("paper", [False, True])
def test_the_prompts_own_example_passes_the_audit(with_reply, paper):
    example = smv_instructions(paper)
    task = example[example.index("Example task:") + 13 : example.index("Example reply:")]
    result = with_reply(task, extract_smv(example))
    assert (result["verdict"], kinds(result)) == ("valid", ["llm-translation"])


def test_the_docs_list_the_whole_taxonomy():
    page = (ROOT / "docs/reference/llm.md").read_text(encoding="utf-8")
    assert (
        dict(re.findall(r"^\| `([\w-]+)` \| (.*) \|$", page[page.index("## Classes of unknown") :], re.M)) == TAXONOMY
    )
