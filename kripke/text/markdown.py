"""Markdown's code fences, for every reader that takes text from a chat or a web page."""

from __future__ import annotations

import re
from typing import NamedTuple

_OPENING = re.compile(r"([\s>]*+(?:(?:[-*+]|\d+[.)])\s+)?)(```++|~~~++)([^`~]*+)")


class Block(NamedTuple):
    """A stretch of prose, or the inside of a fence. Joined by line breaks, a text's blocks keep its lines and columns.

    So a fenced block starts with an empty line, where the fence opened, and ends on the line where it closed.
    """

    text: str
    #: Where the block starts, counted from 1.
    line: int
    #: What follows the opening fence, in lower case. None for prose.
    language: str | None = None
    closed: bool = True


def split_at_fences(text: str, *, at_margin: bool = False) -> list[Block]:
    """With `at_margin`, only a fence that starts its line counts, since YAML may hold an indented one as text."""
    if "```" not in text and "~~~" not in text:
        return [Block(text, 1)]
    blocks: list[Block] = []
    lines: list[str] = []
    start, fence, language, quotes = 1, "", None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if fence:
            line = line.replace(">", " ", quotes) if line.lstrip().startswith(">") else line
            code = line.rstrip().rstrip(fence[0])
            if line.rstrip().endswith(fence) and not (at_margin and code):
                blocks.append(Block("\n".join([*lines, code]), start, language))
                lines, start, fence, language = [], number + 1, "", None
                continue
        elif (opening := _OPENING.fullmatch(line)) and not (at_margin and opening[1]):
            blocks += [Block("\n".join(lines), start)] if lines else []
            lines, start, line = [], number, ""
            quotes, fence, language = opening[1].count(">"), opening[2], opening[3].strip().lower()
        lines.append(line)
    return [*blocks, Block("\n".join(lines), start, language, not fence)] if lines else blocks


def code_of(blocks: list[Block]) -> str:
    """The fenced text alone, on the lines where it stood."""
    return "\n".join("\n" * block.text.count("\n") if block.language is None else block.text for block in blocks)


def fence_language(line: str) -> str | None:
    """What follows the fence, if the line is one."""
    opening = _OPENING.fullmatch(line)
    return opening[3].strip().lower() if opening else None
