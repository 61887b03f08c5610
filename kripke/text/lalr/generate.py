"""Has lark turn a grammar into LALR(1) tables. `python -m kripke.text.lalr.generate GRAMMAR` writes tables.json.

Building the tables takes far longer than reading most inputs, so they are shipped, as plain data.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from lark import Lark
from lark.lexer import PatternStr
from lark.parsers.lalr_analysis import Shift


def lark_parser(grammar: Path, **options: Any) -> Lark:
    text = grammar.read_text(encoding="utf-8")
    starts = re.findall(r"// Start symbols: (.*)", text)[0].split()
    return Lark(text, parser="lalr", lexer="basic", start=starts, keep_all_tokens=True, **options)


def build_tables(grammar: Path) -> dict[str, Any]:
    """The same data on every run; `driver.Tables` describes it."""
    lark = lark_parser(grammar)
    table, starts = lark.parser.parser._parse_table, lark.options.start
    terminals = sorted(lark.terminals, key=lambda terminal: (-terminal.priority, terminal.name))
    literals = {each.name: each.pattern.value for each in terminals if isinstance(each.pattern, PatternStr)}
    patterns = {each.name: each.pattern.value for each in terminals if each.name not in literals}
    # Quotes keep the keyword `union` apart from the rule of that name.
    spelling = {name: f"'{text}'" for name, text in literals.items()}
    moves = {
        state: dict(sorted((spelling.get(symbol, symbol), move) for symbol, move in row.items()))
        for state, row in table.states.items()
    }
    order = _in_order_of_discovery([table.start_states[start] for start in starts], moves)
    rules: dict[tuple[str, int, str | None], int] = {}
    states = [_state(moves[state], order, rules) for state in order]
    return {
        "literals": sorted(literals.values()),
        "patterns": {name: pattern for name, pattern in patterns.items() if name not in lark.ignore_tokens},
        "ignored": [patterns[name] for name in lark.ignore_tokens],
        "starts": {start: [order[table.start_states[start]], order[table.end_states[start]]] for start in starts},
        "rules": [list(rule) for rule in rules],
        "states": states,
    }


def _in_order_of_discovery(starts: list[int], moves: dict[int, dict[str, Any]]) -> dict[int, int]:
    """Lark numbers the states differently on each run."""
    order, queue = {state: number for number, state in enumerate(starts)}, list(starts)
    for state in queue:
        for action, target in moves[state].values():
            if action is Shift and target not in order:
                order[target] = len(order)
                queue.append(target)
    return order


def _state(row: dict[str, Any], order: dict[int, int], rules: dict[tuple[str, int, str | None], int]) -> list[Any]:
    moves = {}
    for symbol, (action, target) in row.items():
        if action is Shift:
            moves[symbol] = order[target]
        else:
            rule = (str(target.origin.name), len(target.expansion), target.alias and str(target.alias))
            moves[symbol] = ~rules.setdefault(rule, len(rules))
    reductions = Counter(move for move in moves.values() if move < 0)
    default = reductions.most_common(1)[0][0] if reductions else None
    return [default, {symbol: move for symbol, move in moves.items() if move != default}]


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        tables = json.dumps(build_tables(path), separators=(",", ":"))
        path.with_name("tables.json").write_text(tables + "\n", encoding="utf-8")
