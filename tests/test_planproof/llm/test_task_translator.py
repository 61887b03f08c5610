"""`llm-task`: its requests, what each may see, its checks of coverage, and the task file that it leaves."""

import json
import re

import jsonschema
import pytest

from kripke.text.source import Source
from tests.support.cli import run_cli
from tests.support.llm.replies import EXAMPLE, PARTS, TEXT, answering, changed, line, said, steps
from translator.llm import schemas
from translator.llm.service.conversation import prompt
from translator.llm.text import read_text

SCHEMAS = [schemas.OUTLINE, schemas.RULES, schemas.WORLD, schemas.START, schemas.PLAN, schemas.MEANING]


def test_the_failure_is_in_the_texts_words(ask, server):
    server.answers(answering(PARTS))
    result = ask(TEXT, translator="llm-task")
    failure = result["failure"]
    assert (failure["step"], failure["action"], failure["unmet"]) == (4, "Mix the spelt batch", ["the mixer is clean"])
    assert [warning["kind"] for warning in result["warnings"]] == ["llm-translation", "remarks"]
    assert result["details"]["checks"] == ["coverage", "meaning"]


def test_the_world_never_sees_the_order_of_the_steps_nor_the_plan_what_holds(ask, server):
    server.answers(answering(PARTS))
    ask(TEXT, translator="llm-task")
    assert "rye" not in said(server, "rules")
    assert "Bake the rye batch\n- Bake the spelt batch\n- Heat the oven\n- Mix the rye" in said(server, "world")
    assert not re.search("Initially|requires|effects|initial|goal", said(server, "plan"))
    requests = len(server.requests)
    ask(
        TEXT.replace("1. Heat the oven\n2. Mix the rye batch", "1. Mix the rye batch\n2. Heat the oven"),
        translator="llm-task",
    )
    assert "world" not in [request["response_format"]["json_schema"]["name"] for request in server.requests[requests:]]


def test_the_rules_are_paid_for_once(ask, server):
    server.answers(answering(PARTS))
    ask(TEXT, translator="llm-task")
    longer = [*steps(PARTS)[:3], line(12, "wash"), line(13, "mix", "spelt"), line(14, "bake", "spelt")]
    server.answers(answering(changed(lambda parts: parts["plan"].update(steps=longer))))
    text = TEXT.replace("4. Mix", "4. Wash the mixer\n5. Mix").replace("5. Bake", "6. Bake")
    result = ask(text, translator="llm-task")
    assert (result["verdict"], result["details"]["usage"]["cached"]) == ("valid", 1)
    assert "only while the mixer is clean" not in said(server, "world")


SPOILT = {
    "invented sentence": (lambda p: p["rules"]["actions"][0].update(sentences=[99]), "misquoted"),
    "sentence left out": (lambda p: p["rules"]["actions"].pop(1), "uncovered"),
    "step left out": (lambda p: steps(p).pop(3), "uncovered"),
    "last step left out": (lambda p: steps(p).pop(), "uncovered"),
    "step from nowhere": (lambda p: steps(p).insert(3, line(12, "wash") | {"sentences": []}), "uncovered"),
    "steps swapped": (lambda p: steps(p).reverse(), "uncovered"),
    "goal of nothing": (lambda p: p["world"]["goal"][0].update(items=["true"]), "uncovered"),
    "unknown action": (lambda p: steps(p)[0].update(action="light"), "type"),
    "unknown object": (lambda p: steps(p)[1].update(arguments=["oat"]), "type"),
    "unknown fact": (lambda p: p["world"]["goal"][0].update(items=["sold(rye)"]), "type"),
    "bad condition": (lambda p: p["world"]["goal"][0].update(items=["baked(rye"]), "syntax"),
    "open block": (lambda p: steps(p).insert(0, line(9, "IF", "clean")), "syntax"),
    "stray end": (lambda p: steps(p).append(line(13, "END")), "syntax"),
    "missing key": (lambda p: p["rules"].pop("rules"), "format"),
    "wrong JSON type": (lambda p: p["world"].update(goal="baked"), "format"),
    "newer version": (lambda p: p.update(version=3), "format"),
    "gives up": (lambda p: p["rules"]["unsupported"].append("I run a small bakery."), "unsupported"),
    "step it cannot say": (lambda p: p["plan"]["unsupported"].append("heat"), "unsupported"),
}


@pytest.mark.parametrize("fault", SPOILT)
def test_a_faulty_translation_gives_unknown(with_reply, fault):
    change, category = SPOILT[fault]
    result = with_reply(TEXT, json.dumps(changed(change)), translator="llm-task")
    assert (result["verdict"], result["category"]) == ("unknown", category)


def test_phrases_that_would_hide_a_slip_are_sent_back(ask, server):
    server.answers(answering(changed(lambda parts: parts["rules"]["facts"][3].update(phrase="a batch is baked"))))
    assert "lacks {b}" in ask(TEXT, translator="llm-task")["reason"]


def test_only_the_faulty_part_is_repaired(ask, server):
    server.answers(answering(changed(SPOILT["sentence left out"][0])), answering(PARTS))
    assert ask(TEXT, translator="llm-task")["verdict"] == "invalid"
    assert len(server.requests) == 5
    assert "Washing makes" in server.requests[1]["messages"][-1]["content"]


def test_what_cannot_be_expressed_is_not_sent_back(ask, server):
    server.answers(answering(changed(SPOILT["gives up"][0])))
    assert (ask(TEXT, translator="llm-task")["category"], len(server.requests)) == ("unsupported", 1)


def test_the_world_may_add_to_the_rules_section(with_reply):
    def add(parts):
        mix = parts["rules"]["actions"][0]
        parts["world"]["actions"].append(mix | {"requires": [{"sentences": [6], "items": ["false"]}]})

    assert with_reply(TEXT, json.dumps(changed(add)), translator="llm-task")["failure"]["step"] == 2


def test_prose_with_no_layout_is_outlined_first(ask, server):
    doing = "I will heat the oven, which is quick, and then bake the rye batch."
    prose = " ".join([*TEXT[: TEXT.index("My plan")].split("\n"), doing])
    aside = {"sentence": 8, "text": "Heating is quick."}
    world = {key: value + PARTS["world"][key] for key, value in PARTS["rules"].items()}
    outline = {"steps": [8], "context": [], "asides": [aside], "vocabulary": ["heat the oven", "bake the rye batch"]}
    plan = PARTS["plan"] | {"steps": [line(8, "heat"), line(8, "bake", "rye")]}
    server.answers(answering({"outline": outline, "world": world, "plan": plan}))
    failure = ask(prose, translator="llm-task")["failure"]
    assert (failure["action"], failure["unmet"]) == ("bake the rye batch", ["the rye batch is mixed"])
    assert "[8] Heating is quick.\n\nThe plan, in no order:\n- bake the rye batch\n- heat" in said(server, "world")
    assert doing not in said(server, "world")


WASH = [line(12, "IF", "not clean"), line(12, "wash"), line(12, "END")]
MIX, BAKE = line(10, "mix", "b"), line(11, "bake", "b")


@pytest.mark.parametrize(
    ("middle", "verdict"),
    [
        ([line(10, "FOR", "b", "rye", "spelt"), *WASH, MIX, BAKE, line(13, "END")], "valid"),
        ([line(10, "FOR", "b", "rye", "spelt"), MIX, BAKE, line(13, "END"), *WASH], "invalid"),
        (
            [
                *(line(10, "AGENT", "ann"), line(10, "mix", "rye"), line(12, "wash"), line(11, "bake", "rye")),
                *(line(11, "END"), line(12, "AGENT", "bo"), line(12, "WAIT", "mixed(rye) and clean")),
                *(line(12, "mix", "spelt"), line(13, "bake", "spelt"), line(13, "END")),
            ],
            "valid",
        ),
        (
            [
                *(line(10, "mix", "rye"), line(11, "bake", "rye"), line(12, "CHOOSE"), line(12, "wash")),
                *(line(12, "OR"), line(12, "END"), line(12, "mix", "spelt"), line(13, "bake", "spelt")),
            ],
            "invalid",
        ),
    ],
)
def test_keywords_make_a_plan_that_branches(with_reply, middle, verdict):
    parts = changed(lambda parts: parts["plan"].update(steps=[line(9, "heat"), *middle]))
    assert with_reply(TEXT, json.dumps(parts), translator="llm-task")["verdict"] == verdict


@pytest.mark.parametrize(
    ("rounds", "fair", "verdict"), [([], True, "valid"), (["4"], True, "invalid"), ([], False, "invalid")]
)
def test_a_step_that_may_fail_is_retried(with_reply, rounds, fair, verdict):
    def change(parts):
        outcomes = [{"sentences": [5], "items": items} for items in (["hot"], [])]
        parts["rules"]["actions"][3].update(effects=[], outcomes=outcomes, fair=fair)
        steps(parts)[:1] = [line(9, "REPEAT", *rounds), line(9, "heat"), line(9, "UNTIL", "hot")]
        steps(parts).insert(-2, line(12, "wash"))

    assert with_reply(TEXT, json.dumps(changed(change)), translator="llm-task")["verdict"] == verdict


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
    for schema in (schemas.RULES, schemas.WORLD, schemas.PLAN):
        data = {schema["title"]: parts[schema["title"]]}
        assert jsonschema.Draft202012Validator(schema).is_valid(data) == (not list(schemas.misfits(data, schema, "")))


def test_the_prompts_own_examples_make_a_valid_task(with_reply):
    shown = [prompt("world", part="world", notation="", given=""), prompt("plan", declarations="")]
    texts, replies = zip(*(text.split("Example text:")[1].split("Example reply:") for text in shown), strict=True)
    parts = {key: part for reply in replies for key, part in json.loads(reply).items()}
    parts["outline"] = {"steps": [4], "context": [], "asides": [], "vocabulary": []}
    task = "\n".join(re.findall(r"\[\d\] (.*)", "".join(texts)))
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


def test_a_chat_is_not_taken_for_a_wrapped_paragraph():
    long = "the rack only has room for one server and the old one is still in it"
    texts = [each.text for each in read_text(Source(f"ana: {long}\nbo: {long}\nand it is running\n")).sentences]
    assert texts == [f"ana: {long}", f"bo: {long} and it is running"]
