"""Reads an action's parameters from the line that lists it, such as "Feast object from another object"."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.english.phrases import Pattern, Slot
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.words import (
    ARTICLES,
    LINKS,
    PREPOSITIONS,
    QUALIFIERS,
    VAGUE,
    is_name,
    is_plain_name,
    split_words,
)


class Signature(NamedTuple):
    #: The words of a step.
    pattern: Pattern
    #: The words that stand for each parameter in the rules.
    parameters: tuple[tuple[str, ...], ...]

    def mark(self, words: Sequence[str]) -> list[str | Slot]:
        """The words of a fact in a rule, with a slot wherever they name a parameter."""
        index = {parameter: at for at, parameter in enumerate(self.parameters)}
        marked: list[str | Slot] = []
        at = 0
        while at < len(words):
            pair = tuple("other" if word == "another" else word for word in words[at : at + 2])
            name = pair if len(pair) == 2 and pair in index else (words[at],)
            marked.append(Slot(index[name]) if name in index else words[at])
            at += len(name)
        return marked


def read_signature(sentence: Sentence, action: str, facts: Sequence[Sequence[str]]) -> Signature:
    """`facts` holds the words of each fact in the action's rules. They show which short words are parameters."""
    verb = action.split()
    words = [word for word in split_words(sentence.words.rstrip(",;").replace(",", " ,"))[len(verb) :] if word != "the"]
    pattern: list[str | Slot] = [word for word in verb if word != "the"]
    parameters: dict[tuple[str, ...], None] = {}
    at = 0
    while at < len(words):
        word = words[at]
        if word in ARTICLES and at + 1 < len(words) and not _is_argument(word, facts):
            at += 1
        elif _is_connective(words, at, facts):
            pattern.append(word)
            at += 1
        else:
            parameter = _parameter_at(words, at)
            if len(parameter) == 1 and (not is_name(word) or (word in VAGUE and not any(word in f for f in facts))):
                raise unreadable(sentence, f"an action is listed with its parameters, and {quoted(word)} is not one")
            if parameter in parameters:
                raise unreadable(sentence, f"two parameters are called {quoted(' '.join(parameter))}")
            pattern.append(Slot(len(parameters)))
            parameters[parameter] = None
            at += len(parameter)
    return Signature(tuple(pattern), tuple(parameters))


def _is_argument(word: str, facts: Sequence[Sequence[str]]) -> bool:
    """Whether some fact uses "a" as a name, and not as the article of "is a ..." or "has a ..."."""
    return any(
        each == word and (at == len(fact) - 1 or at == 0 or fact[at - 1] not in ("is", "has"))
        for fact in facts
        for at, each in enumerate(fact)
    )


def _is_connective(words: list[str], at: int, facts: Sequence[Sequence[str]]) -> bool:
    word = words[at]
    if word in ("from", "to"):
        # "Move from to" has two parameters, as its facts "at from" and "at to" show.
        return not any(len(fact) > 1 and fact[-1] == word for fact in facts)
    is_on_top = word == "top" and words[at - 1 : at + 2] == ["on", "top", "of"]
    if word in PREPOSITIONS or word in ("and", ",") or is_on_top:
        return True
    if word in LINKS:
        return at + 1 < len(words) and not any(word in fact[1:] and fact[-1] == word for fact in facts)
    # Any word may stand for "from" in "Feast object from another object".
    joins = at > 0 and words[at + 1 : at + 3] == ["another", words[at - 1]]
    return joins and is_plain_name(word) and not any(word in fact for fact in facts)


def _parameter_at(words: list[str], at: int) -> tuple[str, ...]:
    word, following = words[at], words[at + 1 : at + 2]
    if word in QUALIFIERS and following and is_name(following[0]) and _is_shared_noun(following[0], words, word):
        return ("other" if word == "another" else word, following[0])
    labelled = following and len(following[0]) == 1 and following[0].isalnum()
    if labelled and is_name(word) and (word == "object" or words.count(word) > 1):
        return (word, following[0])
    return (word,)


def _is_shared_noun(noun: str, words: list[str], qualifier: str) -> bool:
    """In "Swap first second", the ordinals are names themselves."""
    return noun not in PREPOSITIONS and noun not in QUALIFIERS and (qualifier == "another" or words.count(noun) > 1)
