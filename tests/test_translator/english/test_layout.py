"""Files as people save them, PlanBench's prompts with worked examples, and the sections of free prose."""

import unicodedata
from pathlib import Path

import pytest

from kripke.text.source import Source, decode_source
from tests.support.english import judge, meaning, read, refusal
from translator.english import read_task
from translator.english.text.sections import split_task
from translator.task import Untranslatable

ROOT = Path(__file__).parents[3]
BAKERY = (ROOT / "planproof/examples/bakery.txt").read_text(encoding="utf-8").replace("spelt", "épeautre")
RULES, STATEMENT = BAKERY[: BAKERY.index("As initial")], BAKERY[BAKERY.index("As initial") :]
EXAMPLE = """[STATEMENT]
As initial conditions I have that, wheat is mixed and oven_1 is cold.
My goal is to have that wheat is baked.
My plan is as follows:

[PLAN]
bake wheat in oven_1
[PLAN END]

[VERIFICATION]
"""
ANSWERS = [
    "The above plan is valid.\n",
    "The above plan is invalid. This is the unmet goal condition:\nwheat is baked\n",
    "The above plan is invalid.The following action at step 1 has unmet preconditions:\nbake wheat in oven_1\n"
    "The unmet preconditions are:\nwheat is kneaded and oven_1 is hot\n",
]
PROMPT = RULES + "".join(EXAMPLE + answer for answer in ANSWERS) + "[STATEMENT]\n" + STATEMENT + "[VERIFICATION]"


def each_line(change):
    return lambda text: "\n".join(line and change(line) for line in text.split("\n"))


FORMS = {
    "upper case": str.upper,
    "tabs": lambda text: text.replace(" ", "\t"),
    "non-breaking spaces": lambda text: text.replace(" ", "\u00a0"),
    "zero-width spaces": lambda text: text.replace("oven", "ov\u200ben"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "curly quotes": lambda text: text.replace("rye", "“rye”").replace("oven_1", "‘oven_1’"),
    "emphasis and code": lambda text: text.replace("rye", "`rye`").replace("My goal", "**My goal**"),
    "blank lines": lambda text: text.replace("\n", "\n \n"),
    "no final newline": str.rstrip,
    "no full stops": lambda text: text.replace(".\n", "\n"),
    "semicolons": lambda text: text.replace("mixed, ", "mixed; "),
    "indented": each_line(lambda line: f"    {line}  "),
    "quoted": each_line("> {}".format),
    "title": "# Bread for Tuesday\n\n{}".format,
    "underlined title": "Bread\n=====\n{}".format,
    "fence": "```\n{}```".format,
    "title in a fence": "~~~markdown\n# Bread\n{}~~~".format,
    "bulleted rules": lambda text: text.replace("\nOnce", "\n- Once").replace("\nTo ", "\n- To "),
    "bulleted facts": lambda text: text.replace("that, ", "that:\n- ").replace("mixed, é", "mixed\n- é"),
    "bulleted rule facts": lambda text: text.replace(": dough is kneaded and ", ":\n- dough is kneaded\n- "),
    "headings": lambda text: (
        text.replace("Here are the actions I can do", "# Bread\n## Actions")
        .replace("As initial conditions I have that, ", "---\n## Initial state\n")
        .replace("My goal", "## Goal\nMy goal")
        .replace("My plan is as follows:", "## The plan")
    ),
    "one line of sentences": lambda text: text.replace(".\nOnce", ". Once").replace(".\nMy", ". My"),
    "all numbered one": each_line(lambda line: "1" + line[1:] if line[0].isdigit() else line),
    "check boxes": each_line(lambda line: "- [ ]" + line[2:] if line[0].isdigit() else line),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(form):
    assert FORMS[form](BAKERY) != BAKERY
    assert meaning(read(FORMS[form](BAKERY))) == meaning(read(BAKERY))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_an_encoding_gives_the_clean_result(encoding):
    source = decode_source(BAKERY.replace("\n", "\r\n").encode(encoding), "task.txt")
    assert meaning(read_task(source)) == meaning(read(BAKERY))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("# Never bake rye\n" + BAKERY, "a title that states no rule"),
        ("Bread for Tuesday\n" + BAKERY, 'line 1, "Bread for Tuesday"'),
        (BAKERY.replace("Once heat", "# Once heat", 1), "a title that states no rule"),
        (BAKERY.replace("3. Heat", "7. Heat"), "it comes after step 7"),
        (BAKERY.replace("3. Heat", "   - Heat"), "numbered and bulleted steps are mixed"),
        (BAKERY.replace("follows:", "follows:\n[PLAN]"), "may have been cut off"),
        (BAKERY + "[PLAN END]\nHeat oven_1", "nothing may follow the plan"),
        (BAKERY + "[VERIFICATION]\nThe above plan is valid.", "nothing may follow the plan"),
        (BAKERY + STATEMENT, "As initial conditions"),
        (BAKERY.replace("My plan is as follows:", ""), "expected the plan"),
        (BAKERY[: BAKERY.index("My goal")], "lacks after line 17 the goal"),
        (RULES, "lacks the initial facts"),
        (STATEMENT, "gives no rules"),
        ("Please bake some bread.\n" + STATEMENT, "are not those of a library domain"),
    ],
    ids=lambda value: value[:30] if "\n" not in value else "",
)
def test_a_doubtful_layout_is_refused(text, why):
    assert why in refusal(text)


def test_the_task_of_a_prompt_is_its_last_statement():
    task = read(PROMPT)
    assert meaning(task) == meaning(read(BAKERY))
    assert PROMPT.split("\n")[task.plan[0].where.line - 1] == "1. Knead rye."


@pytest.mark.parametrize("stray", ["From now on, ovens stay cold.", "Ovens stay cold"])
def test_a_stray_line_anywhere_in_a_prompt_is_quoted(stray):
    lines = PROMPT.split("\n")
    for at in range(len(lines) + 1):
        reason = refusal("\n".join([*lines[:at], stray, *lines[at:]]))
        assert reason.startswith(f'cannot read line {at + 1}, "{stray}": ')


def test_the_examples():
    folder = ROOT / "examples/english"

    def text(name):
        return (folder / name).read_text(encoding="utf-8")

    assert judge(read(BAKERY)) == judge(read(text("robot-valid.txt"))) == (None, set())
    assert judge(read(text("ferry.txt"), [folder / "library"])) == (None, set())
    assert judge(read(text("robot-invalid.txt"))) == (3, {"robot is in hall"})
    assert 'because of "if"' in refusal(text("robot-unreadable.txt"))


def sections(text):
    return [part and [line.text for line in part] for part in split_task(Source(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Doors lock.\nInitially it is open.\nWe want it shut.\nHere is my plan:\n- Push it.\n- Wait. Then go.",
            [["Doors lock."], ["Initially it is open.", "We want it shut."], ["Push it", "Wait. Then go"], ()],
        ),
        ("1. Doors lock.\nShut it.\n1. Push\n2. Wait", [["1. Doors lock.", "Shut it."], (), ["Push", "Wait"], ()]),
        ("Push the door, then wait.", [["Push the door, then wait."], (), None, ()]),
        (
            "Rule\n[STATEMENT]\nShut it\nPlan:\n[PLAN]\npush\n[PLAN END]\nOr not",
            [["Rule"], ["Shut it"], ["push"], ["Or not"]],
        ),
    ],
)
def test_sections_of_free_prose(text, expected):
    assert sections(text) == expected


def test_sections_leave_out_worked_examples_only():
    assert sections(PROMPT) == sections(BAKERY)
    with pytest.raises(Untranslatable, match="Ovens stay cold"):
        sections(PROMPT.replace("is valid.", "is valid.\nOvens stay cold."))
