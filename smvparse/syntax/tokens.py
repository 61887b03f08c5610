"""Cuts SMV text into tokens. Everything later names a place by a token's number."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, chain, islice
from typing import NamedTuple

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError, Location
from kripke.text.lalr.driver import END, load_tables
from kripke.text.source import Source
from smvparse.syntax.identifiers import RESERVED

#: The terminal of a token that no rule takes.
STRAY = "$STRAY"
SECTION_KEYWORDS = frozenset({
    "MODULE", "VAR", "IVAR", "FROZENVAR", "DEFINE", "MDEFINE", "CONSTANTS", "ASSIGN", "ISA", "INIT", "INVAR", "TRANS",
    "FAIRNESS", "JUSTICE", "COMPASSION", "SPEC", "CTLSPEC", "LTLSPEC", "INVARSPEC", "PSLSPEC", "COMPUTE",
})  # fmt: skip
_UNCLOSED_COMMENT = r"/--[\s\S]*"
#: NuSMV lets any block comment run to the end of the file. We do if that hides no part of the model.
_FINAL_NOTE = rf"/--(?![\s\S]*\b(?:{'|'.join(sorted(SECTION_KEYWORDS))})\b)[\s\S]*"
_BATCH = 4_096


class _Text(NamedTuple):
    source: Source
    first_token: int
    #: Where each token starts and ends, in turn.
    offsets: list[int]
    line_starts: list[int]


class Tokens:
    """The tokens of a model and of the specs given beside it, numbered in one sequence."""

    def __init__(self) -> None:
        #: Each source ends in an empty token.
        self.texts: list[str] = []
        self._sources: list[_Text] = []

    def add(self, source: Source) -> Iterator[tuple[int, str]]:
        """The number and the terminal of each token of one more source that the parser is to see.

        Tokens are scanned as they are asked for, so that an input past a limit is refused before the rest is read.
        """
        stream = chain.from_iterable(self._batches(source))
        return self._with_psl_joined(stream) if "PSLSPEC" in source.text else stream

    def location(self, at: int, side: int = 0) -> Location:
        """Of the token's start, or with `side` 1 its end."""
        text = self._text_of(at)
        offset = text.offsets[2 * (at - text.first_token) + side]
        line = bisect_right(text.line_starts, offset)
        return Location(text.source.name, line, offset - text.line_starts[line - 1] + 1)

    def error(self, at: int, message: str, category: str) -> InputError:
        # A message may quote a name of any length.
        message = re.sub(r"(\S{200})\S{20,}(\S{20})", r"\1...\2", message)
        return InputError.at(self.location(at), message, category)

    def touches_next(self, at: int) -> bool:
        """Whether the next token follows with no space between."""
        return bool(self.texts[at]) and self._offset(at, 1) == self._offset(at + 1, 0)

    def excerpt(self, start: int, stop: int) -> str:
        """The tokens as they were written, but on one line and without comments."""
        return "".join(self.texts[at] + ("" if self.touches_next(at) else " ") for at in range(start, stop)).rstrip()

    def section_end(self, at: int) -> int:
        """The first token from `at` on that opens a section or ends the text."""
        while self.texts[at] and self.texts[at] not in SECTION_KEYWORDS:
            at += 1
        return at

    def _text_of(self, at: int) -> _Text:
        last = self._sources[-1]
        return last if last.first_token <= at else [text for text in self._sources if text.first_token <= at][-1]

    def _offset(self, at: int, side: int) -> int:
        text = self._text_of(at)
        return text.offsets[2 * (at - text.first_token) + side]

    def _batches(self, source: Source) -> Iterator[Iterator[tuple[int, str]]]:
        offsets: list[int] = []
        line_starts = [0, *accumulate(len(line) + 1 for line in source.text.split("\n"))]
        self._sources.append(_Text(source, len(self.texts), offsets, line_starts))
        matches, terminals = _scanner().finditer(source.text), dict[str, str]()
        while "" not in terminals:
            check_time()
            batch = list(islice(matches, _BATCH))
            first, texts = len(self.texts), [match[1] for match in batch]
            if "" in texts:
                del texts[texts.index("") + 1 :]
            self.texts += texts
            offsets += chain.from_iterable([match.span(1) for match in batch])
            terminals.update({text: terminal_of(text) for text in set(texts).difference(terminals)})
            yield enumerate(map(terminals.__getitem__, texts), first)

    def _with_psl_joined(self, stream: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """PSL is a language of its own, which we do not parse: a property is all that follows its keyword or name."""
        held: list[tuple[int, str]] | None = None
        for at, terminal in stream:
            if held is not None and self.texts[at] and self.texts[at] not in SECTION_KEYWORDS:
                held.append((at, terminal))
                continue
            if held:
                texts = self.texts[held[0][0] : at]
                start = texts.index(":=") + 1 if texts[0] == "NAME" and ":=" in texts else 0
                yield from held[:start]
                yield from [(first, "PSL_TEXT") for first, _ in held[start : start + 1]]
            yield at, terminal
            held = [] if terminal == "'PSLSPEC'" else None


def terminal_of(text: str) -> str:
    literals, classifier = _terminals()
    if text in literals:
        return f"'{text}'"
    if not text:
        return END
    match = None if text in RESERVED else classifier.fullmatch(text)
    return (match and match.lastgroup) or STRAY


@cache
def _terminals() -> tuple[frozenset[str], re.Pattern[str]]:
    tables = load_tables(__file__)
    classifier = "|".join(f"(?P<{name}>{pattern})" for name, pattern in tables.patterns.items())
    return frozenset(tables.literals), re.compile(classifier)


@cache
def _scanner() -> re.Pattern[str]:
    """Matches what is ignored, then one token. Keywords are scanned as identifiers."""
    tables = load_tables(__file__)
    operators = [text for text in tables.literals if len(text) > 1 and not text.isidentifier()]
    token = [*tables.patterns.values(), _UNCLOSED_COMMENT, *map(re.escape, sorted(operators, key=len, reverse=True))]
    return re.compile(f"(?:{'|'.join([*tables.ignored, _FINAL_NOTE])})*+({'|'.join(token)}|.|)")
