"""Finds the words of the rules that may be read in two ways, and says what in the problem would settle each.

A fact of the rules is believed if the text uses it as one: the start gives it, or an action makes it true and
something needs it. A fact with no such use must be plain: short, and like no other fact.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import groupby, islice

from kripke.text.suggestions import nearest
from translator.english.language import Doubt, Usage
from translator.english.phrases import Pattern, Slot, literals
from translator.english.rules.predicates import Mention, PredicateTable, is_kind, meaningful_words
from translator.english.text.sentences import quoted
from translator.english.text.spelling import is_slip
from translator.english.text.words import (
    ARTICLES,
    COMPARING,
    COPULAS,
    FUNCTION,
    LINKS,
    PREPOSITIONS,
    VAGUE,
    family,
    is_aside,
    is_code,
    separators,
    split_list,
)
from translator.task import Fact

_NEGATION = re.compile(r"(?:not?|non|never)[-_]")
_OPPOSITE = re.compile(r"(?:un|non|not|dis|in)(\w{4,})")
_MOST_COMPARED = 200


def find_doubts(mentions: Sequence[Mention], table: PredicateTable, nouns: frozenset[str]) -> Iterator[Doubt]:
    yield from _doubtful_facts(mentions, table, nouns)
    yield from _shared_subjects(mentions, table)
    for word, sentence in {word: each.sentence for each in mentions for word in _doubtful_parameters(each)}.items():
        why = f"{quoted(word)} may be the parameter or an ordinary word here; give the parameter another name"
        yield Doubt(sentence, why, partial(lambda word, usage: word not in usage.objects, word))
    for name, sentence in table.constants.items():
        why = f"{quoted(name)} is neither a parameter of the action, nor an object of the initial facts or the goal"
        yield Doubt(sentence, why, partial(lambda name, usage: name in usage.objects, name))


def _doubtful_facts(mentions: Sequence[Mention], table: PredicateTable, nouns: frozenset[str]) -> Iterator[Doubt]:
    roles_of: dict[str, set[str]] = {}
    for mention in mentions:
        roles_of.setdefault(table.fact(mention).predicate, set()).add(mention.rule.role)
    lookalikes = _lookalikes(list(table.names))
    words = dict.fromkeys(word for pattern in table.names for word in literals(pattern))
    for pattern, predicate in table.names.items():
        mention, roles = table.first[pattern], roles_of[predicate]
        is_believed = {"adds"} < roles or (
            _is_plain(mention, roles)
            and pattern not in lookalikes
            and not any(_is_variant(word, words, roles) for word in literals(pattern))
        )
        # "The box is packed" may be about the parameter box_a.
        may_mean_a_parameter = len(pattern) > 1 and pattern[0] in nouns and not isinstance(pattern[1], Slot)
        if may_mean_a_parameter or not is_believed:
            why = f"{quoted(mention.words)} may be prose or a slip, as nothing else uses it as a fact"
            yield Doubt(mention.sentence, why, partial(_is_used, predicate, "adds" in roles))


def _is_used(predicate: str, is_added: bool, usage: Usage) -> bool:
    return any(fact.predicate == predicate for fact in usage.initial + (usage.goal if is_added else []))


def _is_plain(mention: Mention, roles: set[str]) -> bool:
    """Whether it is too short to hide a clause or a quantity, and is no aside, negation or comparison."""
    pattern, words = mention.pattern, literals(mention.pattern)
    if len(pattern) == 1 and (is_aside(words[0]) or (mention.parts[0] == "the" and not is_code(words[0]))):
        return False
    if any(map(_NEGATION.match, words)) or ("adds" not in roles and not COMPARING.isdisjoint(words)):
        return False
    if any(part in ARTICLES and not is_kind(pattern, at + 1) for at, part in enumerate(pattern)):
        return False
    if len(words) == len(pattern):
        if words[0] in PREPOSITIONS or words[0] in VAGUE or words[0].endswith("ly"):
            return False
        if len(words) == 3 and words[1] in COPULAS and roles <= {"adds", "removes"}:
            return True
    return sum(word not in FUNCTION for word in words) <= 1


def _is_variant(word: str, vocabulary: Collection[str], roles: set[str]) -> bool:
    """Whether it may be another word of the rules, misspelt or negated. pred1 and pred2 are meant to be alike."""
    if len(word) <= 3:
        return False
    others = [other for other in islice(vocabulary, _MOST_COMPARED) if family(other) != family(word)]
    if roles == {"removes"} and word.isalpha() and nearest(word, others):
        return True
    opposite = _OPPOSITE.fullmatch(word) if roles.isdisjoint(("adds", "removes")) else None
    return bool(opposite and opposite[1] in vocabulary) or any(is_slip(word, other) for other in others)


def _lookalikes(patterns: list[Pattern]) -> set[Pattern]:
    """Those that are another with a parameter more or less, or that add a word to a phrase such as "at x y"."""
    wordings = [(meaningful_words(pattern), len(pattern) - len(literals(pattern))) for pattern in patterns]
    counts = Counter(words for words, _ in wordings)
    bare = [(words, arity) for words, arity in wordings if words <= FUNCTION]
    return {
        pattern
        for pattern, (words, arity) in zip(patterns, wordings, strict=True)
        if counts[words] > 1 or any(fewer < words and arity == same for fewer, same in bare)
    }


def _shared_subjects(mentions: Sequence[Mention], table: PredicateTable) -> Iterator[Doubt]:
    """A fact that the rules have only where it may share a subject must stand by itself in the problem."""
    free: set[str] = set()
    for _, group in groupby(mentions, key=lambda mention: id(mention.rule)):
        listed = list(group)
        free |= _free_standing(listed[0].rule.facts.words, list(map(table.fact, listed)))
    for mention in mentions:
        if (predicate := table.fact(mention).predicate) not in free:
            why = "may share the subject of the fact before it; repeat the subject, or put it first in the list"
            yield Doubt(mention.sentence, f"{quoted(mention.words)} {why}", partial(_stands_free, predicate))


def _stands_free(predicate: str, usage: Usage) -> bool:
    lists = (usage.statement.initial, usage.initial), (usage.statement.goal, usage.goal)
    return any(predicate in _free_standing(listing.words, facts) for listing, facts in lists)


def _free_standing(listed: str, facts: Sequence[Fact]) -> set[str]:
    """The predicates of the items that share no earlier subject, as "sealed" may in "tea is packed and sealed".

    `facts` holds the reading of each item.
    """
    items, joins = [item.split() for item in split_list(listed)], ["", *separators(listed)]
    sharing: set[int] = set()
    for start, end in _runs(items, facts):
        # English joins two things with a bare "and", and three or more with commas and a last "and".
        closing = [at for at in range(start, end) if joins[at] == " and " or (at > start and "and" in joins[at])]
        sharing.update(range(start, max(closing, default=0) + 1))
    return {fact.predicate for at, fact in enumerate(facts) if at not in sharing}


def _runs(items: Sequence[Sequence[str]], facts: Sequence[Fact]) -> Iterator[tuple[int, int]]:
    """After each fact of the form "X is ...", the range of items that have no subject of their own."""
    for at, words in enumerate(items):
        if not COPULAS.isdisjoint(words[1:]):
            end = at + 1
            while end < len(items) and _lacks_subject(items[end], facts[end], facts[at]):
                end += 1
            yield at + 1, end


def _lacks_subject(words: Sequence[str], fact: Fact, before: Fact) -> bool:
    first, *rest = words
    if not first.replace("-", "").isalpha() or not COPULAS.isdisjoint(rest):
        return False
    repeats_subject = fact.arguments and fact.arguments == before.arguments[:1]
    if len(fact.arguments) > 1 or first in fact.arguments or repeats_subject:
        return False
    return not rest or first in PREPOSITIONS or first in LINKS or first in ("is", "are", "has", "holds", "contains")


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
