"""Decides which words are plain names, and when two of them are surely two objects."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from translator.english.language import Language
from translator.english.text.layout import Statement
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.spelling import is_slip, near_names, parts, respellings
from translator.english.text.words import ASIDES, COLLECTIVES, QUANTIFIERS, UNNAMED, VAGUE, is_code
from translator.task import Fact, Step

_SEVERAL = re.compile(r"\d-\D*\d|\+\w|\b[a-z]-[a-z]$")
_DETERMINER = re.compile(r"(?:the|this|that|my|our|your|their|its)[-_]")
_PLURAL = re.compile(r"[^\W\d]{2}[^\W\dsui]s$")
_COMPOUNDS = [word + end for word in ("no", "any", "every", "some") for end in ("one", "body", "thing", "where")]
_WORD = re.compile(r"[^ ,;:']+(?:'\w+)?")


class Names:
    """Two names are surely two objects if they are written in one style, and are not nearly the same.

    The style is what shows a description. Beside "alpha", each of "the fleet", "spare host", "host", "servers",
    "cluster" and "host1-3" may be alpha or include it. "The hall" and "the cellar" are two places.
    """

    def __init__(
        self, names: Collection[str], language: Language, statement: Statement, plan: Sequence[Step], start: list[Fact]
    ) -> None:
        self._sentences = [*statement.initial.sentences, *statement.goal.sentences, *statement.steps]
        stepped = {name for step in plan for name in step.arguments}
        given = {name for fact in start for name in fact.arguments}
        for name in names:
            if _is_general(name, language.nouns, name in stepped, name in given):
                why = f"{quoted(name)} may stand for other objects; name each one"
                raise unreadable(self._first_mention(name), why)
        for name, other in respellings(names):
            why = f"{quoted(name)} and {quoted(other)} may be one object or two"
            raise unreadable(self._first_mention(other), why)
        self.near = near_names(frozenset(names), language.nouns)
        # A library domain says itself what its names look like.
        self.styles = dict.fromkeys(names, "") if language.from_library else self._styles(names, language, stepped)

    def may_be_one(self, name: str, other: str) -> bool:
        return self.styles[name] != self.styles[other] or self.are_near(name, other)

    def are_near(self, name: str, other: str) -> bool:
        return name == other or other in self.near.get(name, ())

    def _first_mention(self, name: str) -> Sentence:
        mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        return next((each for each in self._sentences if mention.search(each.words)), self._sentences[0])

    def _styles(self, names: Collection[str], language: Language, stepped: Collection[str]) -> dict[str, str]:
        words = _WORD.findall(" ".join(sentence.words for sentence in self._sentences))
        bare = {word for before, word in pairwise(["", *words]) if before != "the"}
        singular = {word for word, after in pairwise(words) if after == "is"}

        def style(name: str) -> str:
            if _SEVERAL.search(name):
                return "range"
            is_plural = _PLURAL.search(name) and name.split()[-1] not in singular
            if name not in stepped and (is_plural or not COLLECTIVES.isdisjoint(parts(name)[-1:])):
                return f"several: {name}"
            if " " in name:
                first, second = name.split()
                is_label = len(second) == 1 or not second.isalpha()
                return "noun last" if first not in language.nouns else "label" if is_label else "noun first"
            if name in language.nouns or name in VAGUE or name in ASIDES or _DETERMINER.match(name):
                return "common word"
            return "bare" if name in bare or is_code(name) else "with the"

        return {name: style(name) for name in names}


def _is_general(name: str, nouns: Collection[str], stepped: bool, given: bool) -> bool:
    """Words such as "others" and "boxes", or a goal's "the port", name one object only if a step uses them so."""
    if _points_elsewhere(name) or any(name.removesuffix(noun) in QUANTIFIERS for noun in nouns):
        return True
    if stepped:
        return name in VAGUE and not given
    is_plural = name.endswith("s") and (name[:-1] in nouns or name.removesuffix("es") in nouns)
    return name in UNNAMED or is_plural or (not given and (name in nouns or name in ASIDES or name in VAGUE))


@lru_cache(maxsize=4096)
def _points_elsewhere(name: str) -> bool:
    """Whether it holds a possessive, a list or a quantifier, however spelt: "bob's host", "all_hosts", "no-one"."""
    if any(word.endswith("'s") for word in name.split()) or not {"and", "or"}.isdisjoint(parts(name)[1:-1]):
        return True
    letters = re.sub(r"[\W_]", "", name)
    if len(parts(name)) > 1 and parts(name)[0] in QUANTIFIERS and not is_code(name):
        return True
    return letters in _COMPOUNDS or any(
        is_slip(letters, word) for word in _COMPOUNDS if 5 < len(word) <= len(letters) + 1
    )
