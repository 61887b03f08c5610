"""`llm-task`: its requests, its checks of quotes, and the task file that it leaves."""

import copy
import json

import jsonschema
import pytest

from kripke.text.source import Source
from tests.support.cli import ROOT, run_cli
from translator.llm import schemas
from translator.llm.extract import extract_json
from translator.llm.service.conversation import prompt
from translator.llm.text import read_text

EXAMPLE = ROOT / "examples/llm"
TEXT = (EXAMPLE / "bakery.txt").read_text()
PARTS = extract_json((EXAMPLE / "bakery-task-reply.md").read_text())
SCHEMAS = [schemas.SORT, schemas.DOMAIN, schemas.PROBLEM, schemas.PLAN]


def answering(parts):
    def answer(request):
        title = request["response_format"]["json_schema"]["name"]
        return json.dumps({title: parts[title]})

    return answer


def changed(change):
    parts = copy.deepcopy(PARTS)
    change(parts)
    return parts


def test_the_failure_is_in_the_texts_words(ask, server):
    server.answers(answering(PARTS))
    result = ask(TEXT, translator="llm-task")
    failure = result["failure"]
    assert (failure["step"], failure["action"], failure["unmet"]) == (4, "Mix the spelt batch", ["the mixer is clean"])
    assert [warning["kind"] for warning in result["warnings"]] == ["llm-translation", "remarks"]


def test_the_rules_and_the_start_never_see_the_plan_nor_the_plan_them(ask, server):
    server.answers(answering(PARTS))
    ask(TEXT, translator="llm-task")
    domain, problem, plan = (json.dumps(request["messages"]) for request in server.requests)
    assert "rye" not in domain
    assert "Mix the rye" not in problem
    assert "Initially" not in plan
    assert "clean" not in plan


def test_the_rules_are_paid_for_once(ask, server):
    server.answers(answering(PARTS))
    ask(TEXT, translator="llm-task")
    wash = {"quote": "Wash the mixer", "action": "wash", "arguments": []}
    server.answers(answering(changed(lambda parts: parts["plan"]["steps"].insert(3, wash))))
    result = ask(
        TEXT.replace("4. Mix", "4. Wash the mixer\n5. Mix").replace("5. Bake", "6. Bake"), translator="llm-task"
    )
    assert (result["verdict"], result["details"]["usage"]["cached"], len(server.requests)) == ("valid", 2, 4)


def steps(parts):
    return parts["plan"]["steps"]


SPOILT = {
    "invented quote": (lambda p: p["domain"]["actions"][0].update(quote="Mixing is free."), "misquoted"),
    "one quote for all": (lambda p: p["domain"]["actions"][0].update(quote=TEXT[:200]), "misquoted"),
    "sentence left out": (lambda p: p["domain"]["actions"].pop(1), "uncovered"),
    "half a sentence": (lambda p: p["problem"]["initial"][0].update(quote="the mixer is clean"), "uncovered"),
    "quote with no item": (lambda p: p["problem"]["initial"][0].update(items=[]), "uncovered"),
    "step left out": (lambda p: steps(p).pop(3), "uncovered"),
    "last step left out": (lambda p: steps(p).pop(), "uncovered"),
    "step added": (lambda p: steps(p).insert(3, {**steps(p)[2], "action": "wash", "arguments": []}), "uncovered"),
    "steps swapped": (lambda p: steps(p).reverse(), "uncovered"),
    "other object": (lambda p: steps(p)[3].update(arguments=["rye"]), "misquoted"),
    "other action": (lambda p: steps(p)[3].update(action="wash", arguments=[]), "misquoted"),
    "demand not enforced": (lambda p: p["domain"]["actions"][0].update(requires=[]), "uncovered"),
    "goal of nothing": (lambda p: p["problem"]["goal"][0].update(items=["true"]), "uncovered"),
    "unknown action": (lambda p: steps(p)[0].update(action="light"), "type"),
    "unknown object": (lambda p: steps(p)[1].update(arguments=["oat"]), "type"),
    "unknown fact": (lambda p: p["problem"]["goal"][0].update(items=["sold(rye)"]), "type"),
    "bad condition": (lambda p: p["problem"]["goal"][0].update(items=["baked(rye"]), "syntax"),
    "missing key": (lambda p: p["domain"].pop("rules"), "format"),
    "wrong JSON type": (lambda p: p["problem"].update(goal="baked"), "format"),
    "gives up": (lambda p: p["domain"]["unsupported"].append("I run a small bakery."), "unsupported"),
}


@pytest.mark.parametrize("fault", SPOILT)
def test_a_faulty_translation_gives_unknown(with_reply, fault):
    change, category = SPOILT[fault]
    result = with_reply(TEXT, json.dumps(changed(change)), translator="llm-task")
    assert (result["verdict"], result["category"]) == ("unknown", category)


@pytest.mark.parametrize("rule", ["Nothing is baked before the inspector calls.", "The inspector won’t pass spelt."])
def test_a_restriction_cannot_be_a_remark(with_reply, rule):
    parts = changed(lambda parts: parts["domain"]["remarks"].append(rule))
    result = with_reply(f"{rule}\n{TEXT}", json.dumps(parts), translator="llm-task")
    assert result["category"] == "uncovered"
    assert "inspector" in result["reason"]


@pytest.mark.parametrize(("title", "verdict"), [("# Bakery", "invalid"), ("# Never bake rye", "unknown")])
def test_headings_and_list_numbers_need_no_quote(with_reply, title, verdict):
    text = f"{title}\n\nRules:\n{TEXT}".replace("Washing", "2. Washing")
    assert with_reply(text, json.dumps(PARTS), translator="llm-task")["verdict"] == verdict


@pytest.mark.parametrize(
    ("line", "category"),
    [
        ("Now mix spelt in the mixer", None),
        ("Mix it", None),
        ("Do not mix the spelt batch", "misquoted"),
        ("Mix the oat batch", "misquoted"),
        ("Mix the rye and the spelt batch", "misquoted"),
        ("Wash the mixer and mix the spelt batch", "misquoted"),
        ("Mix the spelt batch three times", "misquoted"),
    ],
)
def test_a_step_says_all_that_its_line_says(with_reply, line, category):
    text, reply = (each.replace("Mix the spelt batch", line) for each in (TEXT, json.dumps(PARTS)))
    assert with_reply(text, reply, translator="llm-task").get("category") == category


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda p: None, "invalid"),
        (lambda p: steps(p).insert(3, {**steps(p)[3], "action": "wash", "arguments": []}), "unknown"),
        (lambda p: steps(p)[2].update(arguments=["spelt"]), "unknown"),
        (lambda p: steps(p).pop(0), "unknown"),
        (lambda p: p["plan"]["remarks"].append(steps(p).pop(2)["quote"]), "unknown"),
    ],
)
def test_steps_in_prose_are_held_against_their_sentences(with_reply, change, verdict):
    prose = ["I heat the oven, then mix the rye batch.", "I bake the rye batch.", "I mix the spelt batch and bake it."]
    parts = copy.deepcopy(PARTS)
    for step, number in zip(steps(parts), (0, 0, 1, 2, 2), strict=True):
        step["quote"] = prose[number]
    change(parts)
    text = TEXT[: TEXT.index("1. Heat")] + " ".join(prose)
    assert with_reply(text, json.dumps(parts), translator="llm-task")["verdict"] == verdict


def test_only_the_faulty_part_is_repaired(ask, server):
    server.answers(answering(changed(SPOILT["sentence left out"][0])), answering(PARTS))
    assert ask(TEXT, translator="llm-task")["verdict"] == "invalid"
    assert len(server.requests) == 4
    assert "Washing makes" in server.requests[1]["messages"][-1]["content"]


def test_what_cannot_be_expressed_is_not_sent_back(ask, server):
    server.answers(answering(changed(SPOILT["gives up"][0])))
    assert (ask(TEXT, translator="llm-task")["category"], len(server.requests)) == ("unsupported", 1)


def test_prose_with_no_layout_is_sorted_first(ask, server):
    doing = "I will heat the oven and then bake the rye batch."
    prose = " ".join([doing, *TEXT[: TEXT.index("My plan")].split("\n")])
    parts = changed(lambda parts: parts["plan"].update(steps=[steps(parts)[n] | {"quote": doing} for n in (0, 2)]))
    server.answers(
        json.dumps({"parts": {"rules": [2, 3, 4, 5], "problem": [7, 8], "plan": [1]}}),
        answering(parts | {"parts": {"rules": [2, 3, 4, 5, 6], "problem": [7, 8], "plan": [1]}}),
    )
    result = ask(prose, translator="llm-task")
    assert (result["verdict"], result["failure"]["unmet"]) == ("invalid", ["the rye batch is mixed"])
    assert doing not in json.dumps(server.requests[2:4])


def test_save_read_back_correct_and_verify_offline(server, tmp_path):
    server.answers(answering(PARTS))
    saved = tmp_path / "bakery.yaml"
    flags = ("--translator", "llm-task", "--base-url", server.url)
    assert run_cli("translate", EXAMPLE / "bakery.txt", *flags, "-o", saved).code == 0
    server.answers(pytest.fail)
    assert "Washing makes a dirty mixer clean again." in saved.read_text()
    words = run_cli("translate", saved, "--to", "english").out
    assert "To mix the <b> batch (where <b> is any batch):\n  - needs: the mixer is clean\n" in words
    assert run_cli("verify", saved, "--json").json[0]["failure"]["step"] == 4
    before, step, after = saved.read_text().rpartition("  - action: mix")
    saved.write_text(f"{before}  - wash\n{step}{after}")
    assert run_cli("verify", saved).code == 0


def objects_in(schema, depth=1):
    if "properties" in schema:
        yield schema, depth
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from objects_in(inner, depth + 1)


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda schema: schema["title"])
def test_a_schema_keeps_to_the_rules_of_strict_output(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    for record, depth in objects_in(schema):
        assert record["required"] == list(record["properties"])
        assert record["additionalProperties"] is False
        assert depth < 10
    assert not any(f'"{word}"' in json.dumps(schema) for word in ("allOf", "anyOf", "not", "if"))


@pytest.mark.parametrize("fault", SPOILT)
def test_our_check_of_a_reply_agrees_with_jsonschema(fault):
    parts = changed(SPOILT[fault][0])
    for schema in SCHEMAS[1:]:
        data = {schema["title"]: parts[schema["title"]]}
        assert jsonschema.Draft202012Validator(schema).is_valid(data) == (not list(schemas.misfits(data, schema, "")))


def test_the_prompts_own_examples_make_a_valid_task(with_reply):
    shown = [prompt(name, notation="", declarations="") for name in ("domain", "problem", "plan")]
    texts, replies = zip(*(text.split("Example text:")[1].split("Example reply:") for text in shown), strict=True)
    parts = {key: part for reply in replies for key, part in json.loads(reply).items()}
    task = f"{texts[0]}\n[STATEMENT]\n{texts[1]}\n[PLAN]\n{texts[2]}\n[PLAN END]\n"
    assert with_reply(task, json.dumps(parts), translator="llm-task")["verdict"] == "valid"


@pytest.mark.parametrize(
    ("plan", "steps"),
    [
        ("- wash\n- then dry\nIs that right?", ("wash", "then dry")),
        ("I wash the cup, then dry it.", None),
        ("I wash the cup. I dry it.", None),
        ("1. Rinse the cup twice", None),
    ],
)
def test_steps_are_counted_only_where_each_line_is_one(plan, steps):
    assert read_text(Source(f"Cups get wet.\nInitially it is dirty.\nMy plan:\n{plan}\n")).steps == steps
