"""Runs a grammar's LALR(1) tables over tokens, building the tree as it goes.

Lark makes the tables. Running them here spares every start the import of lark, and lets a lone name
climb twenty levels of precedence in one remembered move.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from kripke.text.diagnostics import Location
from kripke.text.limits import limit, over_limit

#: The terminal that stands for the end of the text.
END = "$END"
#: What one level of nesting, and what the text around the outermost one, can leave on the stack.
_LONGEST_PREFIX, _FRAME = 5, 20
Token = TypeVar("Token")


class Tables(NamedTuple):
    #: Keywords and punctuation. The terminal for each is its text in single quotes.
    literals: list[str]
    #: The other terminals' regular expressions, in the order to try them.
    patterns: dict[str, str]
    ignored: list[str]
    #: For each start symbol, its first and last state.
    starts: dict[str, tuple[int, int]]
    #: What each rule makes, from how many parts, by which method; with no method it passes its one part on.
    rules: list[tuple[str, int, str | None]]
    #: A default move, and the moves for particular symbols. A move n >= 0 goes to state n; ~n reduces by rule n.
    states: list[tuple[int | None, dict[str, int]]]
    #: The answers of `_landing` so far.
    landings: dict[tuple[int, str, str], int]
    #: `rules` for each class of builder, with its methods in place of their names.
    linked: dict[type, list[tuple[str, int, Any]]]


class ListBuilder:
    """The aliases that any grammar needs for its lists."""

    def none(self, *_: object) -> list[Any]:
        return []

    def first(self, item: Any) -> list[Any]:
        return [item]

    def more(self, items: list[Any], item: Any) -> list[Any]:
        items.append(item)
        return items

    def more_after_separator(self, items: list[Any], _separator: object, item: Any) -> list[Any]:
        items.append(item)
        return items

    def first_after_keyword(self, _keyword: object, item: Any) -> list[Any]:
        return [item]


@cache
def load_tables(beside: str) -> Tables:
    """The tables in the folder of the file `beside`."""
    with open(os.path.join(os.path.dirname(beside), "tables.json"), "rb") as file:
        return Tables(**json.load(file), landings={}, linked={})


def parse(
    tables: Tables,
    start: str,
    tokens: Iterable[tuple[Token, str]],
    builder: ListBuilder,
    stuck: Callable[[Token, str, Collection[str]], str],
    locate: Callable[[Token], Location | None],
) -> Any:
    """What `builder`, which has a method for each alias in the grammar, makes of the tokens and their terminals.

    `stuck` gets a token that does not fit, its terminal, and the symbols that would. It raises the syntax error,
    or returns another terminal to read the token as.
    """
    if (kind := type(builder)) not in tables.linked:
        tables.linked[kind] = [(symbol, size, name and getattr(kind, name)) for symbol, size, name in tables.rules]
    rules, rows, landings = tables.linked[kind], tables.states, tables.landings
    state, last_state = tables.starts[start]
    states = [state]
    values: list[Any] = []
    deepest = _LONGEST_PREFIX * limit("nesting") + _FRAME
    for token, terminal in tokens:
        while True:
            default, moves = rows[state]
            move = moves.get(terminal, default)
            if move is None:
                if terminal == END and state == last_state:
                    return values[0]
                terminal = stuck(token, terminal, moves)
                continue
            if move >= 0:
                state = move
                states.append(state)
                values.append(token)
                if len(values) > deepest:
                    raise over_limit("nesting", locate(token))
                break
            symbol, size, method = rules[~move]
            if size == 3:  # Most often an infix operator. Spelt out, the call is cheaper.
                last, middle = values.pop(), values.pop()
                values[-1] = method(builder, values[-1], middle, last)
                del states[-2:]
            elif size != 1:
                kept = len(values) - size
                values[kept:] = [method(builder, *values[kept:])]
                states[kept + 1 :] = [0]
            elif method:
                values[-1] = method(builder, values[-1])
            key = (states[-2], symbol, terminal)
            states[-1] = state = landings.get(key) or landings.setdefault(key, _landing(tables, *key))
    raise AssertionError("the end of the text is never shifted")


def _landing(tables: Tables, below: int, symbol: str, terminal: str) -> int:
    """The state after `symbol` is made, and after every rule that only passes it on."""
    while True:
        state = tables.states[below][1][symbol]
        default, moves = tables.states[state]
        move = moves.get(terminal, default)
        if move is None or move >= 0 or tables.rules[~move][2] is not None:
            return state
        symbol = tables.rules[~move][0]
