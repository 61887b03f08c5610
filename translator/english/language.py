"""What a text's rules establish: a domain, and the words for its facts, steps and objects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kripke.deadline import check_time
from kripke.text.suggestions import nearest
from translator.english.phrases import Phrase, Phrasebook, Reading
from translator.english.text.layout import Listing, Statement
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.words import LOGICAL, split_list
from translator.task import Domain, Fact, Untranslatable


class Usage(NamedTuple):
    """How a problem uses the words of the rules."""

    statement: Statement
    initial: list[Fact]
    goal: list[Fact]
    objects: Collection[str]


class Doubt(NamedTuple):
    """Words in a rule that have two readings. The task is refused unless its problem shows which is meant."""

    sentence: Sentence
    why: str
    is_settled: Callable[[Usage], bool]


class Group(NamedTuple):
    """Of these facts, exactly one holds at the start for each object of the type."""

    type: str
    #: A predicate, and the argument that is the object.
    members: tuple[tuple[str, int], ...]


@dataclass(eq=False)
class Language:
    domain: Domain
    facts: Phrasebook
    steps: Phrasebook
    from_library: bool = False
    #: The nouns that may be part of a name, as in "object a".
    nouns: frozenset[str] = frozenset()
    #: For each parameter of each action, the kinds of rule that mention it, such as "requires" and "adds".
    parameter_roles: Mapping[str, Sequence[set[str]]] = field(default_factory=dict)
    doubts: Sequence[Doubt] = ()
    groups: Sequence[Group] = ()

    def read_facts(self, listing: Listing) -> list[Fact]:
        facts = []
        for item in split_list(listing.words):
            if not item:
                raise unreadable(listing.sentences[-1], "a fact is missing beside a comma")
            if len(readings := self.facts.readings(item)) != 1:
                raise _unread(listing.holding(item), item, readings, self.facts, "fact")
            facts.append(Fact(*readings[0]))
        return facts

    def read_step(self, sentence: Sentence) -> Reading:
        check_time()
        if len(readings := self.steps.readings(sentence.words.rstrip(",;"))) != 1:
            raise _unread(sentence, sentence.words, readings, self.steps, "action")
        return readings[0]

    def describe(self, fact: Fact) -> str:
        return (self.domain.predicates[fact.predicate].phrase or fact.predicate).format(*fact.arguments)


def _unread(sentence: Sentence, words: str, readings: list[Reading], book: Phrasebook, kind: str) -> Untranslatable:
    subject = "it" if words == sentence.words else quoted(words)
    if readings:
        first, second = (f"{name}({', '.join(arguments)})" for name, arguments in readings[:2])
        return unreadable(sentence, f"{subject} may mean {first} or {second}")
    for word in words.split():
        if (word in LOGICAL or word.endswith("n't")) and word not in book.words:
            return unreadable(sentence, f"{subject} is no plain {kind}, because of {quoted(word)}")
    hint = f"; the nearest is {quoted(phrase)}" if (phrase := _nearest_phrase(words, book.phrases)) else ""
    return unreadable(sentence, f"{subject} fits no {kind} of the rules{hint}")


def _nearest_phrase(words: str, phrases: Iterable[Phrase]) -> str | None:
    shown = [
        " ".join(part if isinstance(part, str) else "|".join(part.types).upper() for part in phrase.pattern)
        for phrase in phrases
    ]
    said = words.split()[:50]
    vocabulary = {word for text in shown for word in text.split()}
    meant = {nearest(word, vocabulary, cutoff=0.75) for word in said}
    best = max(shown, key=lambda text: len(meant.intersection(text.split())), default="")
    return best if meant.intersection(best.split()) else None
