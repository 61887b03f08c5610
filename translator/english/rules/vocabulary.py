"""Learns a domain's predicates from the facts in its rules, and refuses words that may be more than a fact."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from kripke.text.suggestions import nearest
from translator.english.language import Doubt
from translator.english.phrases import Namer, Pattern, Phrase, Phrasebook, Slot, literals, template
from translator.english.rules.rule_sentences import RuleSentence
from translator.english.rules.signatures import Signature
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.spelling import is_slip
from translator.english.text.words import (
    ARTICLES,
    COMPARING,
    COPULAS,
    FUNCTION,
    PREPOSITIONS,
    QUALIFIERS,
    RELATING,
    VAGUE,
    family,
    is_aside,
    is_code,
    is_name,
    split_words,
)
from translator.task import OBJECT, Fact, Parameter, Predicate, Untranslatable

_NEGATION = re.compile(r"(?:not?|non|never)[-_]")
_OPPOSITE = re.compile(r"(?:un|non|not|dis|in)(\w{4,})")
_MOST_COMPARED = 200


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


class Vocabulary:
    """The predicates that the mentions use. A mention that fills another's slot with a name uses a constant."""

    def __init__(self, mentions: Sequence[Mention], parameters: Iterable[str], namer: Namer) -> None:
        self._mentions = mentions
        first: dict[Pattern, Mention] = {}
        for mention in mentions:
            first.setdefault(mention.pattern, mention)
        families = {family(parameter) for parameter in parameters}
        for mention in first.values():
            _refuse_undeclared_parameters(mention, families)
        instances = _instances(first, namer)
        self.predicates: dict[str, Predicate] = {}
        self._names: dict[Pattern, str] = {}
        self._add_predicates([mention for pattern, mention in first.items() if pattern not in instances])
        self._instances = instances
        self.constants = {
            name: first[pattern].sentence
            for pattern, (_, arguments) in instances.items()
            for name in arguments
            if isinstance(name, str)
        }

    def phrases(self) -> list[Phrase]:
        return [Phrase(name, pattern) for pattern, name in self._names.items()]

    def fact(self, mention: Mention) -> Fact:
        if mention.pattern in self._names:
            return Fact(self._names[mention.pattern], mention.arguments)
        general, fillers = self._instances[mention.pattern]
        arguments = (filler if isinstance(filler, str) else mention.arguments[filler.argument] for filler in fillers)
        return Fact(self._names[general], tuple(arguments))

    def doubts(self, nouns: frozenset[str]) -> list[Doubt]:
        """The facts that may be prose or a slip, and that the rules do not both make true and use."""
        roles: dict[str, set[str]] = {}
        for mention in self._mentions:
            roles.setdefault(self.fact(mention).predicate, set()).add(mention.rule.role)
        lookalikes = _lookalikes(list(self._names))
        words = dict.fromkeys(word for pattern in self._names for word in literals(pattern))
        doubts = {}
        for mention in self._mentions:
            name = self._names.get(mention.pattern)
            if name is None or name in doubts:
                continue
            is_made_and_used = {"adds"} < roles[name]
            may_be_prose = not is_made_and_used and (
                mention.pattern in lookalikes
                or any(_is_misspelling(mention.pattern, other) for other in islice(self._names, _MOST_COMPARED))
                or not _is_plain(mention.pattern, roles[name])
                or _may_be_no_fact(mention, roles[name], words)
            )
            if may_be_prose or _may_mean_a_parameter(mention.pattern, nouns):
                doubts[name] = Doubt(name, "adds" in roles[name], mention.sentence, mention.words)
        return list(doubts.values())

    def doubtful_parameters(self) -> dict[str, Sentence]:
        """Words that a rule may use as ordinary words, though they also name a parameter of its action."""
        return {word: mention.sentence for mention in self._mentions for word in _doubtful_parameters(mention)}

    def _add_predicates(self, mentions: list[Mention]) -> None:
        _refuse_rewordings(mentions)
        for mention in mentions:
            words, arity = literals(mention.pattern), len(mention.arguments)
            name = "_".join([word for word in words if word not in COPULAS and word not in ARTICLES] or words)
            while name in self.predicates:
                name += f"_{arity}"
            parameters = tuple(Parameter(f"?x{at + 1}") for at in range(arity))
            self.predicates[name] = Predicate(name, parameters, phrase=template(mention.parts))
            self._names[mention.pattern] = name


def _meaningful_words(pattern: Pattern) -> frozenset[str]:
    return frozenset(literals(pattern)) - COPULAS


def _lookalikes(patterns: list[Pattern]) -> set[Pattern]:
    """Those that are another with a parameter more or less, or that add a word to a phrase such as "at x y"."""
    wordings = [(_meaningful_words(pattern), len(pattern) - len(literals(pattern))) for pattern in patterns]
    counts = Counter(words for words, _ in wordings)
    bare = [(words, arity) for words, arity in wordings if words <= FUNCTION]
    return {
        pattern
        for pattern, (words, arity) in zip(patterns, wordings, strict=True)
        if counts[words] > 1 or any(fewer < words and arity == same for fewer, same in bare)
    }


def _is_misspelling(pattern: Pattern, other: Pattern) -> bool:
    """Whether the two differ by one slip in one word. Numbered words, such as pred1 and pred2, are meant to."""
    if len(pattern) != len(other):
        return False
    match [(a, b) for a, b in zip(pattern, other, strict=True) if a != b]:
        case [(str(a), str(b))]:
            return len(a) > 3 and family(a) != family(b) and is_slip(a, b)
    return False


def _refuse_rewordings(mentions: list[Mention]) -> None:
    """Like "on x y" and "x is on top of y", two phrases may differ only in order and in small words that one adds."""
    similar: dict[tuple[frozenset[str], int], list[tuple[frozenset[str], Mention]]] = {}
    for mention in mentions:
        words = _meaningful_words(mention.pattern)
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
        if isinstance(word, str) and word not in FUNCTION and family(word) in families and not _is_kind(pattern, at):
            action = quoted(mention.rule.action)
            raise mention.unreadable(f"names {quoted(word)}, which is not a parameter of {action}")


def _is_kind(pattern: Pattern, at: int) -> bool:
    """Whether the part follows "is a"."""
    return at > 1 and pattern[at - 2] == "is" and pattern[at - 1] in ARTICLES


def _doubtful_parameters(mention: Mention) -> Iterator[str]:
    """As in "key is on the key ring", "robot is next to from" and "b holds a coin"."""
    pattern = mention.pattern
    is_prefix = len(literals(pattern)) == 1 and isinstance(pattern[0], str)
    for at, part in enumerate(pattern):
        if not isinstance(part, Slot):
            continue
        word = mention.arguments[part.argument][1:]
        if word in PREPOSITIONS:
            yield word
        elif is_prefix or not word.isalpha():
            continue
        elif word in ARTICLES:
            ends_a_name = at + 1 == len(pattern) or pattern[at + 1] in FUNCTION
            if not ends_a_name and (at > 0 or pattern[2:3] == ("is",)):
                yield word
        elif (at > 0 and pattern[at - 1] in ARTICLES) or (len(word) > 1 and mention.arguments.count(f"?{word}") > 1):
            yield word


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


def _may_mean_a_parameter(pattern: Pattern, nouns: frozenset[str]) -> bool:
    """As "the box is packed" may, where a parameter is called box_a."""
    return len(pattern) > 1 and pattern[0] in nouns and not isinstance(pattern[1], Slot)


def _may_be_no_fact(mention: Mention, roles: set[str], vocabulary: Collection[str]) -> bool:
    """Whether a short phrase may be an aside, a comparison, a negation or a slip for another fact."""
    words = literals(mention.pattern)
    if len(mention.pattern) == 1 and (is_aside(words[0]) or (mention.parts[0] == "the" and not is_code(words[0]))):
        return True
    if any(map(_NEGATION.match, words)):
        return True
    if "adds" in roles:
        return False
    # From here on the fact can never hold, so its author may well have meant something else.
    if any(word in COMPARING or word in RELATING for word in words):
        return True
    if "removes" not in roles:
        return any((opposite := _OPPOSITE.fullmatch(word)) and opposite[1] in vocabulary for word in words)
    others = [word for word in islice(vocabulary, _MOST_COMPARED) if word not in words]
    return roles == {"removes"} and any(word.isalpha() and len(word) > 3 and nearest(word, others) for word in words)


def _is_plain(pattern: Pattern, roles: set[str]) -> bool:
    """Whether it is too short to hide a clause, a quantity or an aside."""
    words = literals(pattern)
    if any(part in ARTICLES and not _is_kind(pattern, at + 1) for at, part in enumerate(pattern)):
        return False
    if len(words) == len(pattern):
        if words[0] in PREPOSITIONS or words[0] in VAGUE or words[0].endswith("ly"):
            return False
        if len(words) == 3 and words[1] in COPULAS and roles <= {"adds", "removes"}:
            return True
    return sum(word not in FUNCTION for word in words) <= 1
