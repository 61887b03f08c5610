"""Phrases with slots for names, and the search for every way in which some words fit them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from kripke.deadline import check_time
from translator.english.text.words import split_words
from translator.task import OBJECT, Parameter, Predicate

#: The types of the object that some words name; none if they cannot be a name.
Namer = Callable[[str], tuple[str, ...]]


class Slot(NamedTuple):
    #: Which argument fills it.
    argument: int
    types: tuple[str, ...] = (OBJECT,)


#: Words and slots. "the" is left out, since a text may put it anywhere.
Pattern = tuple[str | Slot, ...]


class Phrase(NamedTuple):
    #: The predicate or action.
    name: str
    pattern: Pattern


class Reading(NamedTuple):
    name: str
    arguments: tuple[str, ...]


class Phrasebook:
    """All the phrases for facts, or all those for steps."""

    def __init__(self, phrases: Iterable[Phrase], namer: Namer, longest_name: int) -> None:
        self.phrases = tuple(phrases)
        self.namer = lru_cache(maxsize=50_000)(namer)
        self._longest_name = longest_name
        #: Cached, since the tasks of one domain repeat their facts and steps.
        self.readings = lru_cache(maxsize=50_000)(self._readings)
        self.words = Counter(word for phrase in self.phrases for word in literals(phrase.pattern))
        # Filed under its rarest word, a phrase is tried only on texts that may fit it.
        self._by_word: dict[str, list[tuple[Phrase, set[str]]]] = {}
        for phrase in self.phrases:
            words = literals(phrase.pattern)
            self._by_word.setdefault(min(words, key=self.words.__getitem__), []).append((phrase, set(words)))

    def extended(self, phrases: Iterable[Phrase]) -> Phrasebook:
        return Phrasebook((*self.phrases, *phrases), self.namer, self._longest_name)

    def _readings(self, text: str) -> list[Reading]:
        """Every phrase that fits, with at most two ways for each: enough to show that the text is ambiguous."""
        check_time()
        words = split_words(text.replace(",", " ,") if "," in self.words else text)
        present = dict.fromkeys(words).keys()
        found = {
            Reading(phrase.name, arguments): None
            for word in present
            for phrase, needed in self._by_word.get(word, ())
            if present >= needed
            for arguments in self._fit(phrase.pattern, words)
        }
        return list(found)

    def _fit(self, pattern: Pattern, words: list[str]) -> list[tuple[str, ...]]:
        if len(words) <= len(pattern) and "the" not in words:
            return self._fit_word_for_word(pattern, words) if len(words) == len(pattern) else []
        # For each number of words that the pattern so far can use up, the names that it then has found.
        reached: dict[int, list[tuple[str, ...]]] = {0: [()]}
        for part in pattern:
            following: dict[int, list[tuple[str, ...]]] = {}
            for used, ways in reached.items():
                at = used + 1 if used < len(words) and words[used] == "the" else used
                if isinstance(part, str):
                    if at < len(words) and words[at] == part:
                        following[at + 1] = (following.get(at + 1, []) + ways)[:2]
                    continue
                for end in range(at + 1, min(at + self._longest_name, len(words)) + 1):
                    # "a block" is any block, but "the a block" is the one called a.
                    if end > at + 1 and at == used and words[at] in ("a", "an", "one"):
                        break
                    name = " ".join(words[at:end])
                    if not set(part.types).isdisjoint(self.namer(name)):
                        following[end] = (following.get(end, []) + [(*way, name) for way in ways])[:2]
            if not following:
                return []
            reached = following
        order = [part.argument for part in pattern if isinstance(part, Slot)]
        return [tuple(name for _, name in sorted(zip(order, way, strict=True))) for way in reached.get(len(words), ())]

    def _fit_word_for_word(self, pattern: Pattern, words: list[str]) -> list[tuple[str, ...]]:
        """Each part takes at least one word, so with none to spare there is nothing to search."""
        names = []
        for part, word in zip(pattern, words, strict=True):
            if isinstance(part, str):
                if word != part:
                    return []
            elif set(part.types).isdisjoint(self.namer(word)):
                return []
            else:
                names.append((part.argument, word))
        return [tuple([name for _, name in sorted(names)])]


def literals(pattern: Pattern) -> list[str]:
    return [part for part in pattern if isinstance(part, str)]


def predicate_of(name: str, parts: Pattern) -> Predicate:
    arity = len(parts) - len(literals(parts))
    return Predicate(name, tuple(Parameter(f"?x{at + 1}") for at in range(arity)), phrase=template(parts))


def template(parts: Iterable[str | Slot]) -> str:
    """The parts as `Predicate.phrase` wants them. No word has braces."""
    return " ".join(part if isinstance(part, str) else f"{{{part.argument}}}" for part in parts).replace(" ,", ",")
