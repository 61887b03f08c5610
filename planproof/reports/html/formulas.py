"""A line of a formula as nested blocks, which a browser breaks at the outermost connectives, never in an atom."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TOKENS = re.compile(r"( [∧∨→↔] |[()]|(?<=\)),|\bcase |; (?:esac\b)?)")


def blocks(line: str) -> Iterator[tuple[str, str]]:
    """Events: `open` with a class, `text`, and `close`. The texts add up to the line, and every block is closed.

    A `term` is what stands between two connectives, and holds a term for each operand in its brackets.
    A `case` holds a `branch` for each of its branches. A `sign` hangs in the margin of the block that it starts.
    """
    closes = 0
    for event, text in _nested(line):
        if event == "close":
            closes += 1
            continue
        # Punctuation stays with the text before it. After a block of several lines it would stand beside the first.
        if text not in (")", ",", "; "):
            yield from [("close", "")] * closes
            closes = 0
        yield event, text
    yield from [("close", "")] * closes


def _nested(line: str) -> Iterator[tuple[str, str]]:
    brackets: list[str] = []
    if line.startswith(("∧ ", "∨ ")):
        yield from _sign(line[:2])
        line = line[2:]
    yield "open", "term"
    for token in filter(None, _TOKENS.split(line)):
        inside = brackets[-1] if brackets else None
        if token == "(":
            brackets.append(token)
            yield from (("open", "group"), *_sign(token), ("open", "term"))
        elif token == ")" and inside == "(":
            brackets.pop()
            yield from (("text", token), *[("close", "")] * 2)
        elif token == "case ":
            brackets.append(token)
            yield from (("open", "case"), ("text", token), ("open", "branch"), ("open", "term"))
        elif token.startswith("; ") and inside == "case ":
            yield from (("text", "; "), *[("close", "")] * 2)
            if token.endswith("esac"):
                brackets.pop()
                yield from (("text", "esac"), ("close", ""))
            else:
                yield from (("open", "branch"), ("open", "term"))
        elif token in (" ∧ ", " ∨ ", " → ", " ↔ "):
            yield from (("close", ""), ("text", " "), ("open", "term joined"), *_sign(token[1:]))
        else:
            yield "text", token
    yield from [("close", "")] * (1 + sum(2 if bracket == "(" else 3 for bracket in brackets))


def _sign(text: str) -> list[tuple[str, str]]:
    return [("open", "sign"), ("text", text), ("close", "")]
