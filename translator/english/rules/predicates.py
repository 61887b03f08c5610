"""Learns a domain's predicates from the facts in its rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from translator.english.phrases import Namer, Pattern, Phrase, Phrasebook, Slot, literals, predicate_of, template
from translator.english.rules.rule_sentences import RuleSentence
from translator.english.rules.signatures import Signature
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.words import ARTICLES, COPULAS, FUNCTION, QUALIFIERS, family, is_name, split_words
from translator.task import OBJECT, Fact, Predicate, Untranslatable


class Mention(NamedTuple):
    """One fact in one rule."""

    rule: RuleSentence
    words: str
    #: The words with their articles, and slots numbered from the left.
    parts: Pattern
    #: The parameter in each slot.
    arguments: tuple[str, ...]

    @property
    def pattern(self) -> Pattern:
        return tuple(part for part in self.parts if part != "the")

    @property
    def sentence(self) -> Sentence:
        return self.rule.facts.holding(self.words)

    def unreadable(self, why: str) -> Untranslatable:
        return unreadable(self.sentence, f"{quoted(self.words)} {why}")


def parameter_name(words: Sequence[str]) -> str:
    return "?" + " ".join(words)


def read_mention(rule: RuleSentence, words: str, signature: Signature) -> Mention:
    if not words:
        raise unreadable(rule.facts.sentences[-1], "a fact is missing beside a comma")
    said = split_words(words)
    marked = signature.mark(said)
    # In "truck truck", "suit card suit" and "truck is a truck", the parameter is named after the fact.
    if len(said) == len(marked) and said[0] in said[1:] and not literals(tuple(marked)):
        marked[0] = said[0]
    elif len(said) > 3 and marked[-3] == "is" and marked[-2] in ARTICLES and marked[-1] == marked[-4]:
        marked[-1] = said[-1]
    parts: list[str | Slot] = []
    arguments: list[str] = []
    for part in marked:
        parts.append(part if isinstance(part, str) else Slot(len(arguments)))
        if isinstance(part, Slot):
            arguments.append(parameter_name(signature.parameters[part.argument]))
    mention = Mention(rule, words, tuple(parts), tuple(arguments))
    own_words = literals(mention.pattern)
    if not own_words:
        raise mention.unreadable("says nothing about the parameters; write each fact in full")
    for word, following in pairwise((*mention.pattern, "")):
        if not isinstance(word, str):
            continue
        shifts_meaning = word in ("true", "false") or (word in QUALIFIERS and isinstance(following, Slot))
        if not is_name(word) or (shifts_meaning and len(own_words) > 1):
            raise mention.unreadable(f"is no plain fact, because of {quoted(word)}")
        if (owner := word.partition("'")[0]) != word and any(owner == each[-1] for each in signature.parameters):
            raise mention.unreadable(f"has a parameter inside the word {quoted(word)}; let it stand alone")
    return mention


class PredicateTable:
    """The predicates that the mentions use. A mention that fills another's slot with a name uses a constant."""

    def __init__(self, mentions: Sequence[Mention], parameters: Iterable[str], namer: Namer) -> None:
        self.first: dict[Pattern, Mention] = {}
        for mention in mentions:
            self.first.setdefault(mention.pattern, mention)
        families = {family(parameter) for parameter in parameters}
        for mention in self.first.values():
            _refuse_undeclared_parameters(mention, families)
        self._instances = instances = _instances(self.first, namer)
        self.predicates: dict[str, Predicate] = {}
        #: The predicate of each pattern that has no constant in it.
        self.names: dict[Pattern, str] = {}
        self._add_predicates([mention for pattern, mention in self.first.items() if pattern not in instances])
        self.constants = {
            name: self.first[pattern].sentence
            for pattern, (_, arguments) in instances.items()
            for name in arguments
            if isinstance(name, str)
        }

    def fact(self, mention: Mention) -> Fact:
        if mention.pattern in self.names:
            return Fact(self.names[mention.pattern], mention.arguments)
        general, fillers = self._instances[mention.pattern]
        arguments = (filler if isinstance(filler, str) else mention.arguments[filler.argument] for filler in fillers)
        return Fact(self.names[general], tuple(arguments))

    def _add_predicates(self, mentions: list[Mention]) -> None:
        _refuse_rewordings(mentions)
        for mention in mentions:
            words, arity = literals(mention.pattern), len(mention.arguments)
            name = "_".join([word for word in words if word not in COPULAS and word not in ARTICLES] or words)
            while name in self.predicates:
                name += f"_{arity}"
            self.predicates[name] = predicate_of(name, mention.parts)
            self.names[mention.pattern] = name


def meaningful_words(pattern: Pattern) -> frozenset[str]:
    return frozenset(literals(pattern)) - COPULAS


def _refuse_rewordings(mentions: list[Mention]) -> None:
    """Like "on x y" and "x is on top of y", two phrases may differ only in order and in small words that one adds."""
    similar: dict[tuple[frozenset[str], int], list[tuple[frozenset[str], Mention]]] = {}
    for mention in mentions:
        words = meaningful_words(mention.pattern)
        group = similar.setdefault((words - FUNCTION, len(mention.arguments)), [])
        for other_words, other in group:
            if words <= other_words or other_words <= words:
                raise mention.unreadable(f"may or may not be the same kind of fact as {quoted(other.words)}")
        group.append((words, mention))


def _refuse_undeclared_parameters(mention: Mention, families: set[str]) -> None:
    pattern = mention.pattern
    words = literals(pattern)
    if len(words) == 1 and (mention.arguments or words[0].isalpha()):
        return  # The only word is the predicate, whatever else it names.
    for at, word in enumerate(pattern):
        if isinstance(word, str) and word not in FUNCTION and family(word) in families and not is_kind(pattern, at):
            action = quoted(mention.rule.action)
            raise mention.unreadable(f"names {quoted(word)}, which is not a parameter of {action}")


def is_kind(pattern: Pattern, at: int) -> bool:
    """Whether the part follows "is a"."""
    return at > 1 and pattern[at - 2] == "is" and pattern[at - 1] in ARTICLES


def _instances(first: dict[Pattern, Mention], namer: Namer) -> dict[Pattern, tuple[Pattern, tuple[str | Slot, ...]]]:
    """Each pattern that is another one with names in some slots: that other pattern, and what fills its slots."""
    patterns = list(first)

    def slot_or_name(name: str) -> tuple[str, ...]:
        return (OBJECT,) if name.startswith("{") and " " not in name else namer(name)

    book = Phrasebook((Phrase(str(at), pattern) for at, pattern in enumerate(patterns)), slot_or_name, 2)
    general = {
        pattern: [
            (patterns[int(name)], arguments)
            for name, arguments in book.readings(template(pattern))
            if patterns[int(name)] != pattern
        ]
        for pattern in patterns
    }
    instances = {}
    for pattern, readings in general.items():
        if not readings:
            continue
        widest = [(other, arguments) for other, arguments in readings if not general[other]]
        if len(widest) != 1:
            raise first[pattern].unreadable("fits more than one of the other facts in the rules")
        other, arguments = widest[0]
        instances[pattern] = other, tuple(Slot(int(name[1:-1])) if name[0] == "{" else name for name in arguments)
    return instances
