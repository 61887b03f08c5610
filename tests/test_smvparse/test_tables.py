"""The shipped tables are the grammar's, and running them gives what lark's own parser gives."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from lark import Token

from kripke.text.lalr.generate import build_tables, lark_parser
from kripke.text.source import Source
from smvparse.syntax import parser
from smvparse.syntax.identifiers import RESERVED
from smvparse.syntax.parser import parse_modules
from smvparse.syntax.tokens import Tokens
from smvparse.syntax.tree import Node, TreeBuilder

GRAMMAR = Path(parser.__file__).with_name("smv.lark")
TABLES = json.loads(GRAMMAR.with_name("tables.json").read_text())
MODELS = sorted(Path(__file__).with_name("models").glob("*.smv"))


@pytest.fixture(scope="module")
def lark():
    return lark_parser(GRAMMAR)


def test_the_tables_are_up_to_date():
    assert build_tables(GRAMMAR) == TABLES, f"run python -m kripke.text.lalr.generate {GRAMMAR}"


def test_the_grammar_has_no_conflict(caplog):
    with caplog.at_level("DEBUG", logger="lark"):
        lark_parser(GRAMMAR, debug=True)
    assert [message for message in caplog.messages if "conflict" in message] == []


def test_every_keyword_is_reserved():
    assert {text for text in TABLES["literals"] if text.isidentifier()} <= RESERVED


def plain(value):
    if isinstance(value, Node):
        return value.kind, value.at, plain(value.parts)
    return [plain(part) for part in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_lark_builds_the_same_tree(path, lark):
    text, tokens = path.read_text(), Tokens()
    ours = parse_modules(Source(text), tokens)
    numbers = {token.start_pos: number for number, token in enumerate(lark.lex(text))}
    builder = TreeBuilder(tokens)

    def built(tree):
        if isinstance(tree, Token):
            return numbers[tree.start_pos]
        parts = [built(child) for child in tree.children]
        return parts[0] if tree.data == "semicolon" else getattr(builder, tree.data)(*parts)

    assert plain(built(lark.parse(text, start="model"))) == plain(ours)


def test_reading_and_printing_import_no_parser_generator():
    program = (
        "import sys; from smvparse import reader; from smvparse.write import printer;"
        "printer.print_model(reader.read_model(reader.Source('MODULE main'))); sys.exit('lark' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
