"""The trees that the grammar gives, and the words that it leaves to users."""

import json
import re
from pathlib import Path

import pytest

from kripke.text.diagnostics import InputError
from kripke.text.lalr.generate import build_tables, lark_parser
from kripke.text.source import Source
from translator.documents.node import Node
from translator.taskfile.language import syntax

GRAMMAR = Path(syntax.__file__).with_name("task.lark")
TABLES = json.loads(GRAMMAR.with_name("tables.json").read_text())


def parsed(text, temporal=True):
    def shown(tree):
        return f"[{' '.join([tree.text, *map(shown, tree.parts)])}]" if tree.parts else tree.text

    return shown(syntax.Parser(Node(text, Source(text)), temporal).whole_line().body)


def test_the_tables_are_up_to_date():
    assert build_tables(GRAMMAR) == TABLES, f"run python -m kripke.text.lalr.generate {GRAMMAR}"


def test_the_only_conflicts_are_over_where_a_pattern_ends(caplog):
    with caplog.at_level("DEBUG", logger="lark"):
        lark = lark_parser(GRAMMAR, debug=True)
    terminals = re.findall(r"conflict for terminal (\w+)", caplog.text)
    after_a_formula = {"<->", "->", "or", "and", *"UWVST", "where", "after", "before", "until", "within"}
    assert {lark.get_terminal(name).pattern.value for name in terminals} == after_a_formula


def test_no_rule_is_reduced_before_a_keyword_is_tried_as_a_name():
    assert {default for default, moves in TABLES["states"] if "WORD" in moves} == {None}


@pytest.mark.parametrize("word", [text for text in TABLES["literals"] if text.isalpha()])
def test_every_keyword_may_be_a_name(word):
    assert parsed(f"f({word}) and any(x for {word} in {word})") == f"[and [f {word}] [any x [{word} {word}]]]"
    if word not in ("not", "true", "false", "all", "any"):
        assert parsed(f"{word}(a) or {word}", temporal=False) == f"[or [{word} a] {word}]"


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a <-> b <-> c -> d -> e", "[<-> [<-> a b] [-> c [-> d e]]]"),
        ("(a and b) and c && d or e", "[or [and [and a b] c d] e]"),
        ("not a = b U c R d", "[U [not [= a b]] [V c d]]"),
        ("- a * -2 -3", "[- [* [- 0 a] -2] 3]"),
        ("a and never b or c until d after e", "[and a [never [or b c] [until d] [after e]]]"),
        ("(never a) or always (at end b)", "[or [never a] [always [at end b]]]"),
        ("at most once at(a, *)", "[at most once [at a _]]"),
        ("F F and G (a) and did(a) and did did", "[and [F F] [G a] [did a] [did did]]"),
        ("never F before(a) before G", "[never [F [before a]] [before G]]"),
        ("all or x = not", "[or all [= x not]]"),
        ("f(not, always, g(a).b[0]) not in [1, 2]", "[not [in [f not always [[] [. [g a] b] 0]] [list 1 2]]]"),
        ("0 < a - 1 hour 5 minutes <= 09:30", "[and [< 0 [- a 1 hour 5 minutes]] [<= [- a 1 hour 5 minutes] 09:30]]"),
        ("sum((1 if a else 2) for x in y.z if b)", "[sum [for [if a 1 2] [x y.z] b]]"),
        ("G (a or b where c and d -> e)", "[G [-> [where [or a b] [and c d]] e]]"),
        ("at most 3 times a after b within 1 step", "[at most 3 a [after b] [within 1]]"),
    ],
)
def test_trees(text, tree):
    assert parsed(text) == tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1 if b else 2", "put the whole choice in parentheses"),
        ("a < b > c", "do not chain"),
        ("[a, b", "expected ',' or ']'"),
        ("f(a b)", "expected ',' or ')', found 'b'"),
        ("all(a, b)", "expected `for`"),
        ("a and", "expected a name, found the end of the text"),
        ("a = 'b", "never closed"),
    ],
)
def test_errors(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parsed(text)
