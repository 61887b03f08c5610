"""Learns the facts that a problem states and no rule uses, where the words can be nothing but such a fact."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from kripke.text.suggestions import nearest
from translator.english.language import Language
from translator.english.phrases import Pattern, Phrase, Phrasebook, Slot, literals, predicate_of
from translator.english.text.layout import Listing, Statement
from translator.english.text.sentences import quoted, unreadable
from translator.english.text.spelling import parts
from translator.english.text.words import RELATING, family, is_aside, is_code, is_plain_name, split_list, split_words
from translator.task import Fact

_DIGIT_INSIDE = re.compile(r"[^\W\d_]\d+[^\W\d_]")
_MOST_ARGUMENTS = 6
#: Past this many, the list is hardly in the words of the rules.
_MOST_LEARNT = 100


def with_unused_facts(
    language: Language, listing: Listing, statement: Statement, only: Callable[[str], bool] = is_plain_name
) -> Language:
    """The language, with a phrase for each fact of `listing` that is one new word about objects of the statement.

    A word that resembles one of the rules may be a slip or its opposite, and is not learnt. Nor is one that
    fails the test `only`.
    """
    if language.from_library:
        return language
    items = [item for item in split_list(listing.words) if not language.facts.readings(item)]
    if not items:
        return language
    families = set(map(family, _names(language, statement)))
    taken = {*language.facts.words, *language.steps.words}
    learnt: dict[str, Pattern] = {}
    for item in items:
        if len(learnt) == _MOST_LEARNT:
            break
        words = split_words(item)
        if family(item) in families or not learnt.keys().isdisjoint(words):
            continue
        match list(_readings(words, language, families)):
            case [(word, pattern)] if only(word) and word not in language.domain.predicates and _is_new(pattern, taken):
                learnt[word] = pattern
            case _:
                break  # Reading the item will say what is wrong with it.
    predicates = {**language.domain.predicates, **{word: predicate_of(word, each) for word, each in learnt.items()}}
    facts = language.facts.extended(Phrase(word, pattern) for word, pattern in learnt.items())
    return replace(language, domain=replace(language.domain, predicates=predicates), facts=facts)


def possible_remarks(
    of_rules: Language, wider: Language, statement: Statement, names: Collection[str]
) -> dict[str, Fact]:
    """The items of the start that may be English about other facts, as "barring alpha" is, with their readings.

    A code is none. But "l0ck" is a code only if the rules too have digits inside their words.
    Nor is an item that gives an object a parameter's noun, as "crate c1" does.
    """
    rules_mix_digits = any(map(_DIGIT_INSIDE.search, of_rules.facts.words))
    remarks = {}
    facts = wider.read_facts(statement.initial)
    stated = set(facts)
    before: Fact | None = None
    for item, fact in zip(split_list(statement.initial.words), facts, strict=True):
        word = fact.predicate
        is_kind = word in of_rules.nouns and len(fact.arguments) == 1 and word not in of_rules.domain.predicates
        # "Locked c1 and crate c2" may say that c2 is locked, which matters unless that is stated too.
        continued = before and item.startswith(word) and Fact(before.predicate, before.arguments[:-1] + fact.arguments)
        is_harmless = is_kind and (not continued or continued in stated)
        before = fact if fact.arguments and not is_kind else None
        if is_harmless or word in of_rules.domain.predicates:
            continue
        if not is_code(word) or _shortens_a_name(word, names) or (_DIGIT_INSIDE.search(word) and not rules_mix_digits):
            if not fact.arguments:
                raise unreadable(statement.initial.holding(item), f"{quoted(item)} fits no fact of the rules")
            remarks[item] = fact
    return remarks


def _shortens_a_name(code: str, names: Collection[str]) -> bool:
    """As the last word of "locked web-1a and 2b" or of "locked web1 and w2" may."""
    short = parts(code)
    ends = (parts(name)[-len(short) :] for name in names)
    return any(end[-1:] == short[-1:] and all(map(str.startswith, end, short)) for end in ends)


def _is_new(pattern: Pattern, known: set[str]) -> bool:
    """Beside "built", "biult" and "not_built" are not. Beside pred1, pred2 is."""
    word = literals(pattern)[-1]
    known = {each for each in known if each == word or not is_code(word) or family(each) != family(word)}
    resembles = any(len(each) > 3 and each in word for each in known) or nearest(word, known)
    return not resembles and not (len(pattern) == 1 and is_aside(word))


def _names(language: Language, statement: Statement) -> Iterator[str]:
    """The objects of the steps, and of the facts that the rules use."""
    items = [*split_list(statement.initial.words), *split_list(statement.goal.words)]
    for book, texts in (language.facts, items), (language.steps, [step.words.rstrip(",;") for step in statement.steps]):
        yield from (name for text in texts for reading in book.readings(text) for name in reading.arguments)


def _readings(words: Sequence[str], language: Language, families: set[str]) -> Iterator[tuple[str, Pattern]]:
    def known(name: str) -> tuple[str, ...]:
        return language.facts.namer(name) if family(name) in families else ()

    if len(words) > 3 * _MOST_ARGUMENTS + 1:
        return
    for word in dict.fromkeys(words):
        if is_plain_name(word) and word not in RELATING and family(word) not in families:
            shapes = _shapes(word, "is" in language.facts.words)
            book = Phrasebook((Phrase(str(at), shape) for at, shape in enumerate(shapes)), known, 2)
            yield from ((word, shapes[int(reading.name)]) for reading in book.readings(" ".join(words)))


def _shapes(word: str, rules_say_is: bool) -> list[Pattern]:
    """Among facts such as "built api", the words "api is frozen" are prose."""
    slots = tuple(Slot(at) for at in range(_MOST_ARGUMENTS))
    shapes: list[Pattern] = [(word, *slots[:count]) for count in range(_MOST_ARGUMENTS + 1)]
    shapes.append((slots[0], word, slots[1]))
    if rules_say_is:
        shapes += [(slots[0], "is", *article, word) for article in ((), ("a",), ("an",))]
    return shapes
