"""What a text's rules establish: a domain, and the words for its facts, steps and objects."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kripke.deadline import check_time
from kripke.text.suggestions import nearest
from translator.english.phrases import Namer, Phrase, Phrasebook, Reading
from translator.english.text.layout import Listing
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.words import LOGICAL, split_list
from translator.task import Domain, Fact, Untranslatable

_MOST_REMEMBERED = 50_000


class Doubt(NamedTuple):
    """Words in a rule that may be a fact or may be prose. They are a fact if the problem uses them as one."""

    predicate: str
    #: Whether some action makes it true, so that a goal which asks for it settles the doubt too.
    added: bool
    sentence: Sentence
    words: str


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
    namer: Namer
    from_library: bool = False
    #: The nouns that may be part of a name, as in "object a".
    nouns: frozenset[str] = frozenset()
    #: The rule that first names each constant.
    constants: Mapping[str, Sentence] = field(default_factory=dict)
    #: Words that an action's description holds and no rule uses. A step may just repeat them.
    fillers: frozenset[tuple[str, int, str]] = frozenset()
    #: Parameters of which an action makes facts true, and needs or removes none. They may take a new object.
    introduced: frozenset[tuple[str, int]] = frozenset()
    doubts: Sequence[Doubt] = ()
    #: Facts that the rules have only where they may share a subject. They are facts if the problem has them elsewhere.
    leaning: Sequence[Doubt] = ()
    #: Words that a rule may use as ordinary words, not as parameters. It does, if they turn up as objects.
    doubtful_parameters: Mapping[str, Sentence] = field(default_factory=dict)
    groups: Sequence[Group] = ()
    #: The worked examples that have been read, since prompts repeat them.
    examples: set[str] = field(default_factory=set)
    _known_facts: dict[str, Fact] = field(default_factory=dict, init=False)
    _known_steps: dict[str, Reading] = field(default_factory=dict, init=False)

    def has_fact(self, words: str) -> bool:
        if words in self._known_facts:
            return True
        check_time()
        readings = self.facts.readings(words)
        if len(readings) == 1:
            self._remember(words, readings[0])
        return bool(readings)

    def read_facts(self, listing: Listing) -> list[Fact]:
        known = self._known_facts
        return [known.get(item) or self._read_fact(item, listing) for item in split_list(listing.words)]

    def read_step(self, sentence: Sentence) -> Reading:
        check_time()
        step = self._known_steps.get(sentence.words)
        if step is None:
            readings = self.steps.readings(sentence.words.rstrip(",;"))
            if len(readings) != 1:
                raise self._unread(sentence, sentence.words, readings, self.steps, "action")
            self._forget_if_full()
            step = self._known_steps[sentence.words] = readings[0]
        return step

    def describe(self, fact: Fact) -> str:
        return (self.domain.predicates[fact.predicate].phrase or fact.predicate).format(*fact.arguments)

    def _read_fact(self, item: str, listing: Listing) -> Fact:
        if not item:
            raise unreadable(listing.sentences[-1], "a fact is missing beside a comma")
        check_time()
        readings = self.facts.readings(item)
        if len(readings) != 1:
            raise self._unread(listing.holding(item), item, readings, self.facts, "fact")
        return self._remember(item, readings[0])

    def _remember(self, words: str, reading: Reading) -> Fact:
        self._forget_if_full()
        fact = self._known_facts[words] = Fact(*reading)
        return fact

    def _forget_if_full(self) -> None:
        for memory in (self._known_facts, self._known_steps, self.examples):
            if len(memory) > _MOST_REMEMBERED:
                memory.clear()

    def _unread(
        self, sentence: Sentence, words: str, readings: list[Reading], book: Phrasebook, kind: str
    ) -> Untranslatable:
        subject = "it" if words == sentence.words else quoted(words)
        if readings:
            first, second = (f"{name}({', '.join(arguments)})" for name, arguments in readings[:2])
            return unreadable(sentence, f"{subject} may mean {first} or {second}")
        for word in words.split():
            if (word in LOGICAL or word.endswith("n't")) and word not in book.words:
                return unreadable(sentence, f"{subject} is no plain {kind}, because of {quoted(word)}")
        if phrase := _nearest_phrase(words, book.phrases):
            return unreadable(sentence, f"{subject} fits no {kind} of the rules; the nearest is {quoted(phrase)}")
        return unreadable(sentence, f"{subject} fits no {kind} of the rules")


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
