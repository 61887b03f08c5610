"""Finds the items of a list that may share an earlier subject, as "sealed" does in "tea is packed and sealed"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from translator.english.text.words import COPULAS, LINKS, PREPOSITIONS, separators, split_list
from translator.task import Fact


def free_standing(listed: str, facts: Sequence[Fact]) -> set[str]:
    """The predicates of the other items, which stand by themselves. `facts` holds the reading of each item."""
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
    if (
        len(fact.arguments) > 1
        or first in fact.arguments
        or (fact.arguments and fact.arguments == before.arguments[:1])
    ):
        return False
    return not rest or first in PREPOSITIONS or first in LINKS or first in ("is", "are", "has", "holds", "contains")
