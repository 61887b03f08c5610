"""Whether prose names an action. Text that does may hold a step, so a reader must not skip it.

The test leans towards yes: a false alarm costs a verdict, and a miss may give a wrong one.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from translator.task import Domain

_IRREGULAR_VERBS = """
    begin began begun, bend bent, bind bound, blow blew blown, break broke broken, bring brought, build built,
    burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug, do did done does,
    draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, fight fought,
    find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go went gone goes, grind ground, grow grew grown, hang hung, hide hid hidden, hold held, keep kept, lay laid,
    lead led, leave left, lend lent, light lit, lose lost, make made, meet met, pay paid, ride rode ridden,
    ring rang rung, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
    show shown, sit sat, sleep slept, slide slid, speak spoke spoken, spend spent, spin spun, stand stood,
    steal stole stolen, stick stuck, strike struck, sweep swept, swim swam swum, take took taken, teach taught,
    tear tore torn, tell told, throw threw thrown, tie tying, wake woke woken, wear wore worn, win won,
    write wrote written, withdraw withdrew withdrawn, overwrite overwrote overwritten, undo undid undone"""
_INFINITIVE = {form: verb.split()[0] for verb in _IRREGULAR_VERBS.split(",") for form in verb.split()}
_SMALL_WORDS = frozenset(("a", "an", "the", "to", "of", "for", "from", "with", "and", "at", "by"))
#: Phrases about the reply itself. A `deployment plan` is the plan, and no step of it.
_STOCK_PHRASE = re.compile(
    r"\b(?:here|there) (?:you|we) go\b|\b(?:the|following|of|\d+) moves\b|\b\w+(?:ment|ion) (?:plan|steps|checklist)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?]\s+(?=[A-Z])|\n\s*\n")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_INFLECTION = re.compile(r"(?<=..)(?:ing|ed|(?<!s)s)$")
_AFFIXES = tuple(
    map(re.compile, (r"^(?:re|pre|auto)(?=...)", r"(?<=...)(?:ment|ation|al)s?$", r"(?<=....)(?:cat)?ions?$"))
)
_PARTICLE = re.compile(r"(?<=...)(?=(?:up|down|back|out|in|off|on|over)$)")


def named_actions(text: str, domain: Domain) -> Iterator[str]:
    """The actions whose words all stand in one sentence of the text, in any order and inflection.

    `run_tests` is named by `runTests`, by `RUN-TESTS` and by `once the tests were rerun`.
    """
    sentences = [_stems(sentence) for sentence in _SENTENCE_END.split(_STOCK_PHRASE.sub(" ", text))]
    for name in domain.actions:
        # Some scripts put no spaces between words.
        unspaced = not name.isascii() and name in text
        if unspaced or any(spelling <= stems for spelling in _spellings(name) for stems in sentences):
            yield name


def restates(text: str, steps: str, domain: Domain) -> bool:
    """Whether the text says nothing that the steps do not, as `Build the API` beside `build(api)`.

    It may use the words of the domain's types and facts, but no other object, and no word of order or number.
    """
    known = _stems(" ".join([steps, *_SMALL_WORDS - {"and"}, *domain.types, *domain.predicates]))
    return all(_stem(word) in known for word in _words(text))


@lru_cache(maxsize=1024)
def _spellings(name: str) -> tuple[frozenset[str], ...]:
    """The name word by word, as one word, as a verb and its particle, and with a slip of the keys."""
    words = _words(name)
    whole = "".join(words)
    spellings = [[word for word in words if word not in _SMALL_WORDS] or words, [whole], _PARTICLE.split(whole)]
    if len(whole) > 5:
        for at in range(1, len(whole) - 1):
            spellings += [[whole[:at] + whole[at + 1 :]], [whole[:at] + whole[at + 1] + whole[at] + whole[at + 2 :]]]
    return tuple({frozenset(map(_stem, spelling)) for spelling in spellings}) if whole else ()


def _stems(sentence: str) -> set[str]:
    words = _words(sentence)
    forms = {*words, *_words(sentence.lower()), *(first + second for first, second in pairwise(words))}
    for affix in _AFFIXES:
        forms |= {affix.sub("", form) for form in forms}
    return set(map(_stem, forms))


def _words(text: str) -> list[str]:
    """In lower case, without accents, invisible characters or emphasis, and split where the case changes."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[*`~]+", " ", text)
    return _WORD.findall(text.casefold())


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """What a word's inflections share: `copy`, `copies` and `copied` all give `copi`."""
    word = _INFINITIVE.get(word) or _INFLECTION.sub("", word)
    word = word.removesuffix("e") if len(word) > 2 else word
    return re.sub(r"(.)\1+", r"\1", word).replace("y", "i").replace("z", "s")
