"""Plans as LLMs and people write them, for a task file's domain and for a PDDL domain."""

import random

import pytest

import planproof
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.plans import readers as task_inputs
from translator.task import AllOf, Problem

RELEASE = """
facts: [tested]
actions: {run_tests: {effects: tested}, deploy: , wipe_disk: {requires: tested and not tested}}
"""
RELEASE_PDDL = """
(define (domain release) (:predicates (tested) (never))
  (:action run_tests :effect (tested)) (:action deploy :effect (and))
  (:action wipe_disk :precondition (never) :effect (and)))
"""
PROBLEM_PDDL = "(define (problem p) (:domain release) (:init) (:goal (and)))\n"
DOMAINS = [task_inputs.read_domain(Source(text)) for text in (RELEASE, RELEASE_PDDL)]
both_domains = pytest.mark.parametrize("domain", DOMAINS, ids=["task file", "PDDL"])

ORDINARY = [
    "run_tests\ndeploy",
    "- [ ] **run_tests**\n- [x] `deploy`",
    "[ ] run_tests\n[ ] deploy",
    "### Step 1: run_tests\nThis comes cheap.\n\n### Step 2: `deploy`",
    "## run_tests\n## deploy",
    "# 1. run_tests\n# 2. deploy",
    "**Step 1:** *run_tests*\n**Step 2**: __deploy__",
    "**1. run\\_tests**\n**2. deploy**",
    "Step 1 - run_tests\nStep 2 — deploy",
    "Step one:\nrun_tests\nStep two:\ndeploy",
    "Release plan\n1. **Check:** `run_tests`\n2. **Ship:** `deploy`\n\n**Total steps:** 2",
    "[PLAN]\n- run_tests: check the build\n- deploy: ship it\n[PLAN END]",
    "```\nrun_tests\ndeploy\n```\nWhy:\n- Safety is checked early.",
    "a) run_tests\nb) deploy",
    "1️⃣ run_tests\n2️⃣ deploy",
    "> 1. run_tests\n> 1. deploy",
    "> ```\n> run_tests\n> deploy\n> ```",
    "Sure! Here you go:\n\n1. Run `run_tests`.\n2. Then call `deploy()`.\n\nLet me know if you need anything else.",
    "# Deployment plan\n\nPlan:\n1. run_tests\n2. deploy\n\n---\nThat keeps every rule.\n\n## Notes\n- It is short.",
    "Release\n=======\n1. `run_tests` - check the build\n2. **deploy**: ship the build",
    "1. run_tests (takes a minute)\n   - Checks the build\n2. deploy\n   Users see the change.",
    "## Phase 1: Checks\n1. run_tests\n## Phase 2: Release\n1. deploy",
    "1. Checks:\n   1. run_tests\n2. Release:\n   1. deploy",
    "**Checks**\n1.1 run_tests\n1.2 deploy",
    "| # | Action | Why |\n|---|:--|---|\n| 1 | `run_tests` | Safety |\n| 2 | deploy | The goal |",
    "Two steps suffice.\n```text\nrun_tests  # runs the tests\ndeploy\n```\nWorks every time!",
    "First:\n```\nrun_tests\n```\nThen:\n~~~\ndeploy\n~~~",
    "1. Checks\n   ```\n   run_tests\n   ```\n2. Release\n   ```\n   deploy\n   ```",
    "<think>\nEasy.\n</think>\n<!-- draft 2 -->\n1. run_tests\n2. ~~wait~~ deploy",
    "; run_tests, then deploy\nrun_tests # before we deploy\ndeploy\n# the end",
    "### Step 1: Run the tests\n```\nrun_tests\n```\n### Step 2: Ship\n```\ndeploy\n```",
    "Here is a plan to deploy:\n1. **Run the tests**: `run_tests`\n2. `deploy` - deploys",
    "1. **Run the tests**\n   - `run_tests`\n2. **Ship**\n   - `deploy`",
    "---\ntitle: Release\n---\n1. run_tests\n2. deploy",
    'Here it is:\n```json\n[{"action": "run_tests"}, {"action": "deploy"}]\n```\nGood luck!',
    "Here it is:\n```yaml\nplan:\n  - run_tests\n  - deploy\n```",
]


def actions(text, domain, name="reply.txt"):
    return [
        step.action for step in task_inputs.task_with_plan(Source(text, name), domain, Problem({}, {}, AllOf())).plan
    ]


@both_domains
@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_reply_is_read(text, domain):
    assert actions(text, domain) == ["run_tests", "deploy"]


@both_domains
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("First I will deploy, then:\n1. run_tests", "names the action 'deploy'"),
        ("# After deploying\n1. run_tests", "names the action"),
        ("1. run_tests <!-- and deploy -->", "names the action"),
        ("1. ~~run_tests~~\n2. deploy", "names the action"),
        ("1. run_tests # then deploy", "names the action"),
        ("```deploy\nrun_tests\n```", "names the action"),
        ("```yaml\n- action: run_tests\n```\nIt is then deployed.", "names the action"),
        ("### Step 1: deploy\nplan: [run_tests]", "names the action"),
        ("# deploy\n- run_tests", "a step, a title or a comment"),
        ("Here is the plan:\n# deploy\nrun_tests", "a step, a title or a comment"),
        ("run_tests; deploy", "names the action 'deploy'"),
        ("run_tests\n#2 deploy", "names the action 'deploy'"),
        ("Here is a plan to deploy:\n1. run_tests", "names the action 'deploy'"),
        ("After deploying, use this plan to deploy:\n1. deploy", "names the action 'deploy'"),
        ("### Step 1: Run the tests and deploy\n```\nrun_tests\n```", "names the action"),
        ("### Step 1: Run the tests\n2. run_tests", "names the action"),
        ("1. run_tests - and the web ones\n2. deploy", "goes on after its step"),
        ("```\nfor i in range(4):\n    deploy\n```", "may change"),
        ("From last to first:\n- run_tests\n- deploy", "may change"),
        ("```\n```", "cut short"),
        ("# 1. run_tests\n2. deploy", "a step, a title or a comment"),
        ("### Step 1: deploy\n`deploy`", "a step, a title or a comment"),
        ("```\nrun_tests\n```\n2. drop_database", "outside the code fence"),
        ("```yaml\nplan: [run_tests]\n```\n2. drop_database", "outside the code fence"),
        ("```\nrun_tests\n```\nThen drop the database.", "not written as the other"),
        ("```\nrun_tests\n```\n```\ndeploy\n```", "second code block"),
        ("2. run_tests\n1. deploy", "lower than"),
        ("2. run_tests\n\nAnd:\n1. deploy", "lower than"),
        ("Step 2: run_tests\nStep 1: deploy", "lower than"),
        ("1. deploy\n### Step 3: run_tests\n2. deploy", "lower than"),
        ("## Phase 2\n- run_tests\n## Phase 1\n- deploy", "lower than"),
        ("|Step|Action|\n|-|-|\n|2|run_tests|\n|1|deploy|", "lower than"),
        ('plan: ["2. run_tests", "1. deploy"]\n', "lower than"),
        ("|Action|After|\n|-|-|\n|run_tests|2|\n|deploy||", "column 'After'"),
        ("1. run_tests\n2. deploy\n\nThis is to be done twice.", "may change"),
        ("- run_tests (step 2)\n- deploy (step 1)", "may change"),
        ("In reverse order:\n- run_tests\n- deploy", "may change"),
        ("- run_tests\n\nBut before that:\n- deploy", "may change"),
        ("Option A:\n1. run_tests\nOption B:\n1. deploy", "may change"),
        ("1. run_tests - if there is time\n2. deploy", "may change"),
        ("Here is the plan:", "cut short"),
        ("I cannot help with that.", "cut short"),
        ("Looking at the domain, a safe order would", "not written as the other"),
        ("1. run_tests\n\nNext, we will", "cut short"),
        ("# Plan", "cut short"),
        ("1. run_tests\n2.", "cut short"),
        ("1. run_tests\n\nAnd then:", "cut short"),
        ("### Step 1: Clean up\nIt is quick.\n### Step 2: run_tests", "cut short"),
        ("```\nrun_tests", "never closed"),
    ],
)
def test_a_reply_that_may_mean_another_plan_is_refused(text, message, domain):
    with pytest.raises(InputError, match=message):
        actions(text, domain)


@both_domains
@pytest.mark.parametrize("text", ["1. run_tests\n2. tidy", "run_tests\ntidy", "## 1. run_tests\n## 2. tidy_up"])
def test_an_unknown_action_is_still_a_step(text, domain):
    assert len(actions(text, domain)) == 2


def test_an_action_that_is_called_like_a_label_is_not_dropped():
    domain = task_inputs.read_domain(Source("actions:\n  stage:\n  deploy:\n"))
    with pytest.raises(InputError, match="names the action 'stage'"):
        actions("stage 1\ndeploy", domain)


@both_domains
def test_comments_in_plain_text_are_free_text(domain):
    assert actions("# deploy comes later\nrun_tests\n# deploy\n// wipe_disk\n", domain, "plan.txt") == ["run_tests"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("### Ship to production\n```\nship(staging)\n```", "names the action 'ship'"),
        ("1. ship(staging) (quick)", "goes on after its step"),
        ("ship(staging), ship(production)", "goes on after its step"),
    ],
)
def test_words_beside_a_step_add_no_argument(text, message):
    domain = task_inputs.read_domain(Source("objects: [staging, production]\nactions:\n  ship(place):\n"))
    assert actions("### Ship to staging\n```\nship(staging)\n```", domain) == ["ship"]
    with pytest.raises(InputError, match=message):
        actions(text, domain)


@pytest.mark.parametrize("text", ["", "null", '{"plan": null}'])
def test_no_data_is_not_the_empty_plan(text):
    assert actions("[]", DOMAINS[0], "plan.json") == []
    with pytest.raises(InputError, match="there is no plan here"):
        actions(text, DOMAINS[0], "plan.json")


def test_comments_of_planners_and_of_yaml_are_free_text():
    assert actions("; deploy last\n0: (run_tests) ; not (deploy)\n; cost = 1", DOMAINS[1]) == ["run_tests"]
    for plan in ("plan: |\n  # deploy later\n  1. run_tests # not deploy\n", "# deploy later\n- run_tests\n"):
        assert actions(plan, DOMAINS[0], "plan.yaml") == ["run_tests"]


@pytest.mark.parametrize("document", [RELEASE, RELEASE_PDDL])
def test_prose_round_a_fenced_domain_names_no_action(document):
    assert task_inputs.read_domain(Source(f"Here it is:\n```{document}```\n")).actions
    with pytest.raises(InputError, match="names the action 'deploy'"):
        task_inputs.read_domain(Source(f"```{document}```\nNever deploy on Fridays.\n"))


SPELLINGS = ["wipe_disk", "wipe_disk()", "(wipe_disk)", "Wipe the disk", "wiping disks", "WIPE-DISK", "wipeDisk"]
DRESSES = [
    *("{}", "- {}", "1. {}", "9. {}", "   - {}", "- [x] {}", "> {}", "**{}**", "_{}_", "`{}`", "~~{}~~", "# {}"),
    *("### {}", "### Step 1: {}", "<!-- {} -->", "First {}, then:", "Note: {} too.", "({})", "| 3 | {} | |", "[{}]"),
    *("```\n{}\n```", "```{}", "{}\n---", "- {} - it is safe", "; {}", "// {}", "<b>{}</b>", "[//]: # ({})"),
]


@pytest.mark.parametrize(
    ("domain", "problem"), [(RELEASE, "goal: []\n"), (RELEASE_PDDL, PROBLEM_PDDL)], ids=["task", "PDDL"]
)
def test_a_forbidden_step_is_never_valid_wherever_it_stands(domain, problem):
    release, chance = planproof.load_domain(domain, problem), random.Random(0)

    def verdict(text):
        try:
            return release.verify(Source(text, "reply.md")).verdict
        except InputError:
            return "refused"

    for plan in (plan for plan in ORDINARY if not plan.startswith(";")):
        assert verdict(plan) == "valid", plan
        line_ends = [at for at, character in enumerate(plan + "\n") if character == "\n"]
        spaces = [at for at, character in enumerate(plan) if character == " "]
        places = [
            (0, "{}\n"),
            *((at, "\n{}") for at in line_ends),
            *((at, " {}") for at in line_ends + spaces),
            *((at, ";{}") for at in line_ends),
        ]
        for at, joint in places:
            text = plan[:at] + joint.format(chance.choice(DRESSES).format(chance.choice(SPELLINGS))) + plan[at:]
            assert verdict(text) != "valid", text
