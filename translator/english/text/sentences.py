"""Cuts a text into sentences, without the marks that editors and Markdown add and that change no meaning."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from kripke.text.markdown import fence_language
from translator.task import Untranslatable

BULLET = "-"

_PLAIN_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("‘’‚ʼ", "'"),
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff"),
    }
)
_FURNITURE = re.compile(r"[-=*_#> ]*")
_LANGUAGE = re.compile(r"[\w+-]*")
_LIST_MARKER = re.compile(r"[-*+–—] (?:\[ \] )?|[•◦▪‣·●] ?|(?:step (\d{1,9})[:.)]|\(?(\d{1,9})[.)])(?!\d) ?", re.I)
#: Quotes around a word or a whole line. Others may make one name of several words, so they stay, and are refused.
_QUOTED = re.compile(r'(?<![^ ])"([^" ]+)"|^"([^"]+)"(?=\.?$)')
_SENTENCE_END = re.compile(r"(?<=[^.]\.) ")
_LONGEST_CACHED_LINE = 400
_LONGEST_QUOTE = 400


class Sentence(NamedTuple):
    """A sentence, or the part of one that stands on one line."""

    line: int
    #: What is read: in lower case, with single spaces, and with no list marker or full stop. A heading starts with #.
    words: str
    #: The same, in its author's letter case.
    text: str
    #: The whole line, as written.
    written: str
    #: `BULLET`, or the item's number, or empty outside a list.
    marker: str
    #: Whether it ends with a full stop.
    stopped: bool


def split_sentences(text: str, first_line: int = 1) -> list[Sentence]:
    return [
        Sentence(number, *parts)
        for number, line in enumerate(text.split("\n"), first_line)
        if line
        for parts in (_split_short_line(line) if len(line) <= _LONGEST_CACHED_LINE else _split_line(line))
    ]


def unreadable(sentence: Sentence, why: str) -> Untranslatable:
    if sentence.words.startswith("#"):
        why = "a heading must be a title that states no rule, or the name of a section"
    return Untranslatable(f"cannot read line {sentence.line}, {quoted(sentence.written)}: {why}")


def quoted(text: str) -> str:
    """The text in quotes, shortened, and with nothing in it that a terminal would obey."""
    shown = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    return '"' + "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in shown) + '"'


def _split_line(line: str) -> tuple[tuple[str, str, str, str, bool], ...]:
    written = line.strip()
    if not line.isascii():
        line = unicodedata.normalize("NFC", line.translate(_PLAIN_CHARACTERS))
    line = " ".join(line.split())
    language = fence_language(line)
    if _FURNITURE.fullmatch(line) or (language is not None and _LANGUAGE.fullmatch(language)):
        return ()
    line = line.lstrip("> ")
    marker = ""
    if found := _LIST_MARKER.match(line):
        marker, line = found[1] or found[2] or BULLET, line[found.end() :]
    line = " ".join(line.replace("**", "").replace("`", "").split())
    if '"' in line:
        line = _QUOTED.sub(lambda found: found[1] or found[2], line)
    parts = []
    for part in [line] if line.startswith("#") else _SENTENCE_END.split(line):
        text = part.removesuffix(".").rstrip()
        parts.append((text.lower(), text, written, marker, part.endswith(".")))
    return tuple(parts)


_split_short_line = lru_cache(maxsize=8192)(_split_line)
