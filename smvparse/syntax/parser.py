"""Parses SMV tokens by the grammar in smv.lark."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from typing import Any, NoReturn

from kripke.text.lalr.driver import load_tables, parse
from kripke.text.source import Source
from smvparse.syntax.tokens import Tokens
from smvparse.syntax.tree import Module, Node, TreeBuilder

_LOOKAHEAD = 1_000


def parse_modules(source: Source, tokens: Tokens) -> list[Module]:
    modules: list[Module] = _parse("model", source, tokens)
    return modules


def parse_spec(source: Source, tokens: Tokens) -> Node:
    spec: Node = _parse("spec", source, tokens)
    return spec


def _parse(start: str, source: Source, tokens: Tokens) -> Any:
    first_token, stream = len(tokens.texts), tokens.add(source)

    def refuse(at: int, _terminal: str, expected: Collection[str]) -> NoReturn:
        from smvparse.errors.syntax_errors import ErrorContext

        # The wording depends on what follows the error.
        list(islice(stream, _LOOKAHEAD))
        raise ErrorContext(tokens, first_token, at, set(expected)).error()

    return parse(load_tables(__file__), start, stream, TreeBuilder(tokens), refuse, tokens.location)
