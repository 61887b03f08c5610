"""Checks of a translation against the text: every quote is in it, and every sentence and step is accounted for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from translator.llm.faults import Finding
from translator.llm.text import words_of
from translator.task import Step

#: A sentence with one of these demands something, so a precondition, a goal or a rule must come from it.
_DEMANDS = re.compile(
    r"\b(?:only (?:if|when|while|after|once)|can only|must|never|unless|cannot|can['’]t|may not|forbidden|not allowed"
    r"|has to|(?:my|our|the) goal is)\b",
    re.IGNORECASE,
)
#: A sentence with one of these bears on the verdict, so it cannot be set aside as a remark.
_RESTRICTS = re.compile(
    rf"{_DEMANDS.pattern}|\b(?:only|always|until|before|after|once|requires?d?|needs|should|not?|\w+n['’]t|except"
    r"|at (?:most|least)|initially|at the (?:start|end)|(?<!check )(?<!see )(?<!know )(?<!me )if)\b",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|\w+(?: \w+)?:")
_LIST_NUMBER = re.compile(r"\(?\d+[.)]\s")


def coverage(sentences: Sequence[str], quotes: Iterable[str], remarks: Sequence[str]) -> Iterator[Finding]:
    """A quote must lie within one sentence, and every word of every sentence within some quote or remark."""
    texts = [_spaced(sentence) for sentence in sentences]
    left = [set(range(text.count(" ") - 1)) for text in texts]
    quotes = list(dict.fromkeys(quotes))
    for quote in [*quotes, *remarks]:
        wanted = _spaced(quote)
        places = [number for number, text in enumerate(texts) if wanted.strip() and wanted in text]
        if not places:
            yield Finding("misquoted", f"the quote {quote!r} is not a sentence of the text")
        # A whole sentence does not also cover a longer one that happens to contain it.
        for number in [number for number in places if texts[number] == wanted] or places:
            for match in re.finditer(f"(?={re.escape(wanted)})", texts[number]):
                start = texts[number].count(" ", 0, match.start())
                left[number].difference_update(range(start, start + wanted.count(" ") - 1))
    for sentence, text, words in zip(sentences, texts, left, strict=True):
        if words - ({0} if _LIST_NUMBER.match(sentence) else set()):
            how = "only in part" if len(words) < text.count(" ") - 1 else "nowhere"
            yield Finding("uncovered", f"the sentence {sentence!r} is quoted {how}")
    quoted = set(map(_spaced, quotes))
    for remark in remarks:
        if _RESTRICTS.search(remark) and _spaced(remark) not in quoted:
            yield Finding("uncovered", f"{remark!r} is set aside as a remark, but it reads like a restriction")


def unquoted_headings(sentences: Sequence[str], quotes: Iterable[str]) -> list[str]:
    """An LLM tends to pass over a title, which is to set it aside."""
    quoted = set(map(words_of, quotes))
    return [sentence for sentence in sentences if _HEADING.fullmatch(sentence) and words_of(sentence) not in quoted]


def enforcement(sentences: Sequence[str], quotes: Iterable[str]) -> Iterator[Finding]:
    """`quotes` are those of the conditions. To quote a demand for a declaration or an effect does not enforce it."""
    quoted = list(map(_spaced, quotes))
    for sentence in filter(_DEMANDS.search, sentences):
        text = _spaced(sentence)
        if not any(quote in text for quote in quoted):
            yield Finding("uncovered", f"{sentence!r} demands something, but no precondition, goal or rule quotes it")


def step_order(lines: Sequence[str], listed: bool, steps: Sequence[Step], remarks: Sequence[str]) -> Iterator[Finding]:
    """The steps follow the plan's lines: one for each line of a list, or any number for each sentence of prose."""
    quotes = [step.text or "" for step in steps]
    if listed:
        for number, (line, quote) in enumerate(zip(lines, quotes, strict=False), 1):
            words = words_of(quote)
            if words_of(line) not in (words, words[1:] if words and words[0].isdigit() else words):
                yield Finding("uncovered", f"step {number} of the plan is {line!r}, but the translation has {quote!r}")
                return
        if len(quotes) != len(lines):
            first = f"; the first one missing is {lines[len(quotes)]!r}" if len(quotes) < len(lines) else ""
            yield Finding("uncovered", f"the plan has {len(lines)} steps and the translation {len(quotes)}{first}")
        return
    yield from coverage(lines, quotes, remarks)
    aside = set(map(words_of, remarks))
    expected = [words for words, _ in groupby(map(words_of, lines)) if words not in aside]
    if [words for words, _ in groupby(map(words_of, quotes))] != expected:
        yield Finding("uncovered", "the steps must quote the plan's sentences whole, and in their order")


def _spaced(text: str) -> str:
    return f" {' '.join(words_of(text))} "
