"""What is wrapped round a text: code fences, odd spaces and quotes."""

from __future__ import annotations

import re

from kripke.text.diagnostics import InputError, Location
from kripke.text.markdown import Block, code_of, split_at_fences
from kripke.text.source import Source

OUTSIDE_THE_FENCE = "this line is outside the code fence; move it inside, or remove it"
SECOND_BLOCK = "this is a second code block; keep only the one that is meant"
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ODD_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def locate(source: Source, offset: int) -> Location:
    return Location(source.name, source.text.count("\n", 0, offset) + 1, offset - source.text.rfind("\n", 0, offset))


def is_markdown_file(source: Source) -> bool:
    return source.name.lower().endswith((".md", ".markdown"))


def closed_blocks(source: Source, *, at_margin: bool = False) -> list[Block]:
    """The text's prose and code, without odd spaces or terminal colours."""
    text = source.text if source.text.isascii() else _INVISIBLE.sub("", _ODD_SPACES.sub(" ", source.text))
    blocks = split_at_fences(_COLOUR_CODE.sub("", text), at_margin=at_margin)
    if not blocks[-1].closed:
        message = "this code fence is never closed, so the text may be cut short; close it"
        raise InputError.at(Location(source.name, blocks[-1].line, 1), message, "syntax")
    return blocks


def unwrap(source: Source, content: str) -> Source:
    """A document without the code fence and the prose round it. Lines keep their numbers.

    No line of the prose may match the regular expression `content`. Once the domain is known, `check_prose_round`
    judges the rest.
    """
    blocks = closed_blocks(source, at_margin=True)
    fenced = [block for block in blocks if block.language is not None]
    if not fenced:
        return Source(blocks[0].text, source.name)
    if len(fenced) > 1:
        raise InputError.at(Location(source.name, fenced[1].line, 1), SECOND_BLOCK, "syntax")
    for block in blocks:
        if block.language is None and (stray := re.search(content, block.text, re.MULTILINE)):
            line = block.line + block.text.count("\n", 0, stray.start())
            raise InputError.at(Location(source.name, line, 1), OUTSIDE_THE_FENCE, "syntax")
    return Source(code_of(blocks), source.name)


def unquoted(text: str) -> str:
    return re.sub(r"""\\([\\"'])""", r"\1", text[1:-1])


def with_straight_quotes(text: str) -> str:
    """Where a text has no straight quotes, its curly ones stand for them."""
    if not text.isascii() and '"' not in text:
        text = re.sub("[“”„]", '"', text)
        if "'" not in text:
            text = re.sub("[‘’]", "'", text)
    return text
