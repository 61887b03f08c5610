import pytest

from kripke.text.source import Source
from tests.support.formats import refusal
from translator.pddl import read_plan


@pytest.mark.parametrize(
    "text",
    [
        "(pick-up a b)\n(rest)\n; cost = 2 (unit cost)\n",
        "(PICK-UP A B) ( rest )",
        "(pick-up\n  a ; the top one\n  b)\n(rest)",
        "0: (pick-up a b)\n1: (rest)",
        "0.000: (pick-up a b)  [1.000]\n1.001: (rest)  [1.000]",
        "; Time 0.01\n0:   (PICK-UP A B) [D:1.0000; C:0.1000]\n1:   (REST) [D:1.0; C:0.1]",
        "step    0: PICK-UP A B\n        1: REST\n",
        "pick-up a b (1)\nrest  (1)",
        "STEP 0: pick-up(a,b)\nSTEP 1: rest()",
        "10: (rest)\n9: (pick-up a b)",
        "((pick-up a b)\n (rest))",
        "(:plan (pick-up a b) (rest))",
        "1. (pick-up a b)\n1. (rest)",
        "1 (pick-up a b) (3)\n2 (rest) (0.5)",
        "1) (pick-up a b)\n2) (rest)",
        "# My plan\n\nPlan:\n- `(pick-up a b)`\n* (rest)",
        "Here is a plan (two steps).\n```\n(pick-up a b)\n(rest)\n```\nIt is short.",
        "pick-up\ta\u00a0b\n\nrest",
    ],
)
def test_as_planners_write_it(text):
    steps = read_plan(Source(text))
    assert [(step.action, step.arguments, step.after) for step in steps] == [
        ("pick-up", ("a", "b"), None),
        ("rest", (), None),
    ]


def test_an_empty_file_is_the_empty_plan():
    assert read_plan(Source("; cost = 0\n")) == ()


def test_steps_know_their_place():
    assert [step.where[1:] for step in read_plan(Source("; x\n(a) (b)\n\n  (c)"))] == [(2, 1), (2, 5), (4, 3)]


def test_steps_with_one_time_stamp_may_happen_in_any_order():
    steps = read_plan(Source("0: (a)\n1: (b)\n0: (c)\n2: (d)"))
    assert [(step.action, step.after) for step in steps] == [("a", ()), ("c", ()), ("b", (1, 2)), ("d", (3,))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a)\n^(b c\n(d)", "check its parentheses"),
        ("(a)\n^(b (c))", "check its parentheses"),
        ("^Plan found in 2 seconds\n(a)", "not written as the other steps are"),
        ("1: (a)\n(b)\n^0: (c)", "stamp all steps or none"),
        ("^(define (problem p))", "not a plan"),
        ("```\n(a)\n```\n^(b)", "outside the code fence"),
    ],
)
def test_what_cannot_be_read_with_certainty_is_refused(text, message):
    assert message in refusal(read_plan, text)
