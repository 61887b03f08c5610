"""Files as people save them, files that refer to others, and limits."""

import json
from dataclasses import replace

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, decode_source, read_source
from tests.support.formats import EXAMPLES, SHOP, meaning, outcome, read, refusal, shop
from translator import taskfile
from translator.task import Fact

CLEAN = f"""version: 1
{SHOP}  retry:
    phrase: "try again"
    effects:
      - when: frozen
        then: not frozen
goal: running(api, prod)
plan:
  - build(api)
  - deploy(api, prod)
"""
SAVED = {
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "blank lines": CLEAN.replace("\n", "\n\n").encode(),
    "a tab for two spaces": CLEAN.replace("  ", "\t").encode(),
    "a tab for four spaces": CLEAN.replace("    ", "\t").encode(),
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0").encode(),
    "curly quotes": CLEAN.replace('"try again"', "“try again”").encode(),
    "curly quotes beside straight ones": CLEAN.replace("- build(api)", "- “build(api)”")
    .replace("goal: running(api, prod)", "goal: [“running(api, prod)”]")
    .encode(),
    "Markdown": f"# My task\n\nHere it is:\n\n```yaml\n{CLEAN}```\nGood luck!\n".encode(),
    "colour codes": f"\x1b[32m{CLEAN}\x1b[0m".encode(),
    "JSON with a comment": json.dumps(taskfile.task_to_data(read(CLEAN)), indent=1)
    .replace("\n", "\n// x\n", 2)
    .encode(),
    "document markers": f"---\n{CLEAN}...\n".encode(),
    "numbered steps": CLEAN.replace("- build", "1. build").replace("- deploy", "2. deploy").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_clean_result(form):
    source = decode_source(SAVED[form], "<stdin>")
    assert taskfile.looks_like_task_file(source)
    assert meaning(taskfile.read_task(source)) == meaning(read(CLEAN))


MIXED = '{"facts":["lit"],"actions":{"go(a, b)":{"effects":"lit"}},"objects":["x"],"goal":"lit","plan":["go(x, x)"]}'


@pytest.mark.parametrize("quotes", ["“{}”", '“{}"', '"{}”', "„{}“"])
@pytest.mark.parametrize("text", ["facts", "goal", "go(x, x)"])
def test_json_may_mix_curly_and_straight_quotes(text, quotes):
    assert outcome(read(MIXED.replace(f'"{text}"', quotes.format(text)))) == "valid"


def test_curly_quotes_inside_a_json_string_stay():
    text = MIXED.replace('"goal"', "“goal”").replace('"go(x, x)"', '"go(“x”, x)"')
    assert [step.text for step in read(text).plan] == ["go(“x”, x)"]


@pytest.mark.parametrize(
    "text",
    [
        MIXED.replace('"goal"', "“goal”").replace('["x"]', '["x”, “y"]'),
        MIXED.replace('"goal"', "“goal"),
        'actions: ["go"]\nplan: [“go, go”]',
        'actions: ["go"]\nplan: ["go”]',
    ],
)
def test_mixed_quotes_with_no_certain_reading_are_named_as_the_cause(text):
    with pytest.raises(InputError, match="curly"):
        read(text)


def test_english_and_pddl_do_not_look_like_task_files():
    for text in ("actions:\n  effects: the door opens\nplan:\n  open the door\n", "(define (domain d))", "[STATEMENT]"):
        assert not taskfile.looks_like_task_file(Source(text, "task.txt"))


def test_scalars_stay_the_names_that_were_meant():
    task = read("""
        objects: {country: [no, se], release: [1.10, 1.1, 010, 2024-01-01], café: [crème]}
        facts: {on(country): , switch: [on, off], ships(release): , open(café): }
        actions: {yes(release): {effects: [ships(release), switch = on, on(no), open(crème)]}}
        initial: {switch: off}
        goal: [ships(1.10), not ships(1.1), switch = on]
        plan: [{action: yes, arguments: [1.10]}]
    """)
    assert list(task.problem.objects) == ["no", "se", "1.10", "1.1", "010", "2024-01-01", "crème"]
    assert outcome(task) == "valid"


def test_commas_inside_parentheses_do_not_split_a_flow_collection():
    task = shop("""
        initial: {running(api, prod): true, running(web, prod): false, frozen: true}
        plan: [deploy(api, prod), {action: deploy(web, prod), id: x}, {id: y, action: deploy(web, staging)}]
    """)
    running = {Fact("running", ("api", "prod")): True, Fact("running", ("web", "prod")): False}
    assert task.problem.initial == running | {Fact("frozen"): True}
    assert [step.arguments for step in task.plan] == [("api", "prod"), ("web", "prod"), ("web", "staging")]


def test_anchors_and_merges_share_parts():
    task = shop("  a: &base {requires: frozen, cost: 1}\n  b: {<<: *base, cost: 2}\n#")
    assert task.domain.actions["b"] == task.domain.actions["a"]._replace(name="b", cost=(2,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("^", "empty"),
        ("^facts: [a]\nactions: [b]", "needs a `plan`"),
        ("plan: []\n^---\nplan: []", "second YAML document"),
        ("plan: [^go(a, b]", "not closed"),
        ("plan: ^!!python/object/apply:os.getcwd []", "as a tag"),
        ("plan: [^*b]", "no earlier &b"),
        ("plan: &a [^*a]", "no earlier &a"),
        ("plan: a^\x07", "may not hold"),
        ("facts:\n      a:\n^\tb:", "tabs and spaces are mixed"),
        ('{"plan": [] ^"goal": "a"}', "not JSON"),
        ('{"plan": [],\n ^"plan": []}', "appears twice"),
        ("^```yaml\nplan: []", "never closed"),
        ("```\nplan: []\n```\n^```\nplan: []\n```", "second code block"),
        ("```\nplan: []\n```\n^goal: done", "outside the code fence"),
        ("domain: ^missing.yaml\nplan: []", "there is no file"),
        ("domain: ^release\nplan: []", "use `name`"),
        ("domain: d.yaml\n^actions: [a]\nplan: []", "does not belong"),
    ],
)
def test_a_faulty_document_is_refused_with_its_cause(text, message):
    assert message in refusal(taskfile.read_task, text)


def test_a_domain_file_serves_a_task_in_another_folder(tmp_path):
    (tmp_path / "my domains").mkdir()
    (tmp_path / "my domains" / "shop.yaml").write_text(SHOP)
    path = tmp_path / "task.json"
    data = {"domain": "my domains/shop.yaml", "objects": {"service": ["db"]}, "goal": "built(db)", "plan": ["build db"]}
    path.write_text(json.dumps(data))
    assert outcome(taskfile.read_task(read_source(path))) == "valid"


def test_a_task_may_use_a_pddl_domain():
    data = {"domain": str(EXAMPLES / "pddl/domain.pddl"), "initial": "robot-in(shed)", "rules": "at most once fill"}
    assert outcome(taskfile.task_from_data(data | {"plan": ["fill", "fill"]})) == ("rule", 2)


def test_a_problem_may_not_add_what_the_domain_cannot_use():
    domain = taskfile.read_domain(Source("objects: {room: [hall]}\nfacts: {place: room}"))
    assert "no type 'rom'" in refusal(taskfile.read_problem, "objects: {rom: ^[attic]}", domain)
    assert "declare them all in the domain" in refusal(taskfile.read_problem, "objects: ^{room: [attic]}", domain)
    assert "does not belong in a domain" in refusal(taskfile.read_domain, "facts: [a]\n^goal: a")


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
PAST_A_LIMIT = {
    "aliases": (LAUGHS, "YAML_NODES"),
    "nested aliases": ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)), "NESTING"),
    "nested JSON": ("[" * 1_000_000, "NESTING"),
    "nested YAML": ("plan: " + "[" * 1_000_000, "NESTING"),
    "range": ("objects: {n: 0..999999999999}\nactions:\nplan:", "ARRAY_LENGTH"),
    "wildcards": ('objects: {n: 0..999}\nfacts: ["f(a, b, c)"]\nactions:\nunknown: f(_, _, _)\nplan:', "EXPANSION"),
    "equivalences": (f"{SHOP}goal: {' <-> '.join(['frozen'] * 60)}\nplan:", "EXPANSION"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_past_a_limit_the_refusal_names_the_setting(case):
    text, setting = PAST_A_LIMIT[case]
    with pytest.raises(InputError, match=f"PLANPROOF_MAX_{setting}"):
        read(text)


@pytest.mark.parametrize("link", ["not ", "frozen -> ", "frozen <-> ", "- ", "1 + ", "X ", "frozen U "])
def test_a_chain_of_operators_is_refused_before_its_end_is_read(link, monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", "5000")
    with pytest.raises(InputError, match="PLANPROOF_MAX_NESTING"):
        shop(f"rules: '{link * 30_000} ) no syntax'\nplan:")


def test_operators_side_by_side_do_not_count_as_nesting(monkeypatch):
    monkeypatch.setenv("PLANPROOF_MAX_NESTING", "5000")
    assert outcome(shop(f"goal: {' and '.join(['not (frozen and not frozen)'] * 6000)}\nplan:")) == "valid"


def test_python_data_that_contains_itself_is_refused():
    plan = []
    plan.append(plan)
    with pytest.raises(InputError, match="nest more than"):
        taskfile.task_from_data({"actions": [], "plan": plan})


def test_long_and_deep_inputs_just_work():
    goals = [
        " and ".join(["frozen"] * 50_000),
        "(not " * 5_000 + "frozen" + ")" * 5_000,
        "1 + " * 5_000 + "budget > 0",
    ]
    task = shop("goal:\n" + "".join(f"- {goal}\n" for goal in goals) + "plan:\n" + "- wait\n" * 10_000)
    assert len(task.problem.goal.conditions[0].conditions) == 50_000
    assert len(task.plan) == 10_000
    assert taskfile.write_task(replace(task, plan=())).count("not ") == 5_000
