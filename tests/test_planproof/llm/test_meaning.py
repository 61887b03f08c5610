"""The check of meaning, what a verdict leans on, samples, a trusted domain, and saved replies of version 1."""

import json
from pathlib import Path

import pytest

import planproof
from tests.support.cli import run_cli
from tests.support.llm.replies import PARTS, TEXT, answering, changed, line, said, steps, title
from translator.llm.extract import extract_json

VERSION_1 = extract_json((Path(__file__).parent / "data/bakery-version1.md").read_text())
STAYS_CLEAN = changed(lambda parts: parts["rules"]["actions"][0]["effects"][0].update(items=["mixed(b)"]))
WASHED = changed(lambda parts: steps(parts).insert(3, line(12, "wash")))


def titles(server):
    return [title(request) for request in server.requests]


def test_a_fault_that_stays_gives_unknown(ask, server):
    server.answers(answering(STAYS_CLEAN, lambda text: "nothing dirties it" if "leaves the mixer" in text else None))
    result = ask(TEXT, translator="llm-task")
    assert (result["verdict"], result["category"]) == ("unknown", "unfaithful")
    assert "leaves the mixer dirty.': nothing dirties it" in result["reason"]
    assert ask(TEXT, "--no-audit", translator="llm-task")["verdict"] == "valid"


def test_a_fault_of_the_world_is_repaired_there(ask, server):
    mended = STAYS_CLEAN | {"world": PARTS["world"] | {"actions": PARTS["rules"]["actions"][:1]}}
    faulty = answering(STAYS_CLEAN, lambda text: "nothing dirties it" if "leaves the mixer" in text else None)
    server.answers(*[faulty] * 4, answering(mended))
    result = ask(TEXT, translator="llm-task")
    assert (result["verdict"], result["details"]["usage"]["repairs"]) == ("invalid", 1)
    assert titles(server) == ["rules", "world", "plan", "meaning", "world", "meaning"]
    assert "nothing dirties it" in said(server, "world")


def test_an_invented_step_is_repaired_in_the_plan(ask, server):
    server.answers(*[answering(WASHED, lambda text: "invented" if "4. wash" in text else None)] * 4, answering(PARTS))
    assert ask(TEXT, translator="llm-task")["verdict"] == "invalid"
    assert titles(server)[3:] == ["meaning", "plan", "meaning"]


def test_the_comparison_sees_the_read_back_and_no_verdict(ask, server):
    server.answers(answering(PARTS))
    ask(TEXT, translator="llm-task")
    shown = server.requests[-1]["messages"][1]["content"]
    assert "- needs: the mixer is clean" in shown
    assert "valid" not in shown


def test_a_comparison_that_skips_a_sentence_is_no_comparison(ask, server):
    server.answers(*[answering(PARTS)] * 3, json.dumps({"meaning": {"sentences": [], "lines": []}}))
    result = ask(TEXT, translator="llm-task")
    assert (result["category"], result["details"]["checks"]) == ("format", ["coverage"])


def test_a_saved_reply_says_that_its_meaning_was_not_checked(with_reply):
    result = with_reply(TEXT, json.dumps(PARTS), translator="llm-task")
    assert result["details"]["checks"] == ["coverage"]
    assert "its meaning was not checked" in result["warnings"][0]["message"]


@pytest.mark.parametrize(("parts", "leans"), [(PARTS, False), (WASHED, True)])
def test_an_assumption_is_reported_only_if_the_verdict_leans_on_it(with_reply, parts, leans):
    result = with_reply(TEXT, json.dumps(parts), translator="llm-task")
    words = "To bake the <b> batch: afterwards: the <b> batch is baked"
    assert result["details"]["assumptions"] == [{"text": words, "decisive": leans}]
    assert any(words in warning["message"] for warning in result["warnings"]) == leans


def test_the_page_sets_each_sentence_beside_what_it_became(with_reply, tmp_path):
    text = TEXT.replace("small bakery", "<b>small</b> bakery")
    result = with_reply(text, json.dumps(PARTS), "--html", tmp_path / "page.html", translator="llm-task")
    sentences = result["details"]["sentences"]
    assert [each["text"][:9] for each in sentences if each["decisive"]] == [
        "A batch c",
        "The oven ",
        "Initially",
        "4. Mix th",
    ]
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("the verdict depends on this") == 4
    assert "To wash the mixer: afterwards: the mixer is clean" in page
    assert "set aside</span>" in page
    assert "<b>small" not in page


def test_samples_that_agree_by_luck_are_found_out(ask, server):
    careless = json.loads(json.dumps(WASHED))
    careless["rules"]["actions"][2]["requires"][0]["items"].remove("hot")
    server.answers(*[answering(WASHED)] * 4, answering(careless))
    result = ask(TEXT, "--samples", "2", translator="llm-task")
    assert (result["verdict"], result["category"]) == ("unknown", "disagreement")
    assert "without step 1, sample 1 says invalid" in result["reason"]


def test_samples_that_agree_throughout_give_their_verdict(ask, server):
    server.answers(answering(WASHED))
    result = ask(TEXT, "--samples", "2", translator="llm-task")
    assert (result["verdict"], result["details"]["checks"][-2:]) == ("valid", ["samples", "variants"])


POLICY = """
types: [batch]
facts: {clean: , mixed(batch): }
actions:
  mix(batch): {requires: clean, effects: [mixed(batch), not clean]}
  wash: {effects: clean}
"""
NOTE = "The mixer is clean.\nI will mix the rye batch, then the spelt batch.\n"
ON_NOTE = {
    "outline": {"steps": [2], "context": [], "asides": [], "vocabulary": ["mix rye", "mix spelt"]},
    "start": {key: [] for key in ("unknown", "assume", "goal", "remarks", "unsupported")}
    | {"objects": [], "initial": [{"sentences": [1], "items": ["clean"]}]},
    "plan": PARTS["plan"]
    | {"objects": [{"sentences": [2], "type": "batch", "names": ["rye", "spelt"]}]}
    | {"steps": [line(2, "mix", "rye"), line(2, "mix", "spelt")]},
}


def test_with_a_domain_only_the_start_and_the_steps_are_translated(ask, server, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    server.answers(answering(ON_NOTE))
    result = ask(NOTE, "--domain", tmp_path / "policy.yaml", translator="llm-task")
    assert (result["failure"]["step"], titles(server)) == (2, ["outline", "start", "plan", "meaning"])
    assert "needs" not in server.requests[-1]["messages"][1]["content"]
    assert run_cli("verify", "-", "--domain", tmp_path / "policy.yaml", "--translator", "llm-smv", stdin=NOTE).code == 2


def test_with_a_problem_too_only_the_steps_are(server):
    server.answers(answering(ON_NOTE))
    llm, problem = planproof.LlmOptions(base_url=server.url), {"objects": {"batch": ["rye", "spelt"]}}
    result = planproof.verify(NOTE, domain=POLICY, problem=problem, translator="llm-task", llm=llm)
    assert (result.failure.step, titles(server)) == (1, ["outline", "plan", "meaning"])


def test_a_reply_cannot_change_a_trusted_domain(with_reply, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    reply = json.dumps(ON_NOTE | {"start": ON_NOTE["start"] | {"actions": PARTS["rules"]["actions"]}})
    assert with_reply(NOTE, reply, "--domain", tmp_path / "policy.yaml", translator="llm-task")["category"] == "format"


def test_a_saved_reply_of_version_1_opens(with_reply):
    assert with_reply(TEXT, json.dumps(VERSION_1), translator="llm-task")["failure"]["action"] == "Mix the spelt batch"
    misquoted = json.dumps(VERSION_1).replace("Washing makes", "Rinsing makes")
    assert with_reply(TEXT, misquoted, translator="llm-task")["category"] == "misquoted"


def test_version_1_with_no_layout_or_with_repeated_lines(with_reply):
    doing = "I will heat the oven and then bake the rye batch."
    prose = " ".join([doing, *TEXT[: TEXT.index("My plan")].split("\n")])
    old = VERSION_1["plan"]["steps"]
    parts = VERSION_1 | {"plan": VERSION_1["plan"] | {"steps": [old[n] | {"quote": doing} for n in (0, 2)]}}
    parts["parts"] = {"rules": [2, 3, 4, 5, 6], "problem": [7, 8], "plan": [1]}
    assert with_reply(prose, json.dumps(parts), translator="llm-task")["failure"]["unmet"] == ["the rye batch is mixed"]
    twice = (
        TEXT[: TEXT.index("1. Heat")] + "- Mix the rye batch\n- Heat the oven\n- Heat the oven\n- Mix the rye batch\n"
    )
    parts = VERSION_1 | {"plan": VERSION_1["plan"] | {"steps": [old[n] for n in (1, 0, 0, 1)]}}
    assert with_reply(twice, json.dumps(parts), translator="llm-task")["failure"]["step"] == 4
