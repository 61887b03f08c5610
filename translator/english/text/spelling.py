"""Finds the names that may be one name, spelt in two ways."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations

from kripke.deadline import check_time
from translator.reading.wrapping import NUMBER_WORDS

_PART = re.compile(r"\d+|[^\d _.'@+-]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_LABEL = re.compile(r"^\w$|\d+")
_DOUBLED = re.compile(r"(.)(?=\1)")
_NUMBERS = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
_LOOKALIKES = str.maketrans("01", "ol")
#: Shorter words, such as a, b and db, are labels: one letter is all that tells them apart.
_SHORTEST_WORD = 3
#: The search is quadratic in the length of a name, so only this much of one is searched.
_MOST_LETTERS, _MOST_PARTS = 60, 8


@lru_cache(maxsize=4096)
def parts(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, without accents, punctuation or leading zeros."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return tuple(_NUMBERS.get(part) or part.lstrip("0") or "0" for part in _PART.findall(plain))


def respellings(names: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pairs that differ only in spacing, punctuation or accents. In cell_1_11 and cell_11_1 the numbers differ."""
    seen: dict[str, list[str]] = {}
    for name in names:
        alike = seen.setdefault("".join(parts(name)), [])
        for other in alike:
            ours, theirs = _numbers(name), _numbers(other)
            if ours == theirs or len(ours) != len(theirs):
                yield other, name
        alike.append(name)


def is_slip(word: str, other: str) -> bool:
    """Whether one letter is added, dropped or changed, or two neighbours are swapped."""
    if word == other or abs(len(word) - len(other)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(word, other, strict=False)) if a != b), min(len(word), len(other)))
    a, b = word[at:], other[at:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


@lru_cache(maxsize=64)
def near_names(names: frozenset[str], nouns: frozenset[str]) -> dict[str, set[str]]:
    """For each name, those that are one slip from it, or that shorten or extend it."""
    near: dict[str, set[str]] = {}
    for name, other in (*_slips(names, nouns), *_shortenings(names)):
        near.setdefault(name, set()).add(other)
        near.setdefault(other, set()).add(name)
    return near


def _numbers(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isdigit, parts(name)))


def _slips(names: Collection[str], nouns: Collection[str]) -> Iterator[tuple[str, str]]:
    # Words that are one slip apart are equal once each has lost at most one letter.
    groups: dict[object, dict[str, None]] = {}
    for name in names:
        groups.setdefault("".join(parts(name)).translate(_LOOKALIKES), {})[name] = None
        letters, numbers = _letters(name)[:_MOST_LETTERS], _numbers(name)
        for at in range(len(letters) + 1):
            groups.setdefault((letters[:at] + letters[at + 1 :], numbers), {})[name] = None
    for name, other in (pair for group in groups.values() for pair in combinations(group, 2)):
        check_time()
        digit_for_letter = _numbers(name) != _numbers(other)
        ours, theirs = _letters(name), _letters(other)
        is_close = is_slip(ours, theirs) or (ours != theirs and _DOUBLED.sub("", ours) == _DOUBLED.sub("", theirs))
        if is_close and (digit_for_letter or not _differ_in_label(name, other, nouns)):
            yield name, other


def _letters(name: str) -> str:
    return "".join(part for part in parts(name) if not part.isdigit())


def _differ_in_label(name: str, other: str, nouns: Collection[str]) -> bool:
    """As host_a and host_b do, or rooma and roomb where some parameter is a room."""
    if name[:-1] == other[:-1] and name[:-1] in nouns:
        return True
    differing = set(parts(name)) ^ set(parts(other))
    swapped = {part for part in differing if part[::-1] in differing - {part}}
    return all(part.isdigit() or (len(part) < _SHORTEST_WORD and part not in swapped) for part in differing)


def _shortenings(names: Collection[str]) -> Iterator[tuple[str, str]]:
    """As "b" is of "host b", "prod" of "production" and "w2" of "web2".

    But api is a sibling of api2, unless there is an api1. And a label in a series, such as a and b or c1 and c2, is
    not a word's first letter.
    """
    by_parts = {parts(name): name for name in names}
    series = Counter(_LABEL.sub("0", name) for name in names)
    labels = {each for each, name in by_parts.items() if series[_LABEL.sub("0", name)] > 1}
    for whole, name in by_parts.items():
        shorter = [
            whole[start:end]
            for start, end in combinations(range(min(len(whole), _MOST_PARTS) + 1), 2)
            if start or not "".join(whole[end:]).isdigit() or (*whole[:end], "1") in by_parts
        ]
        if whole and not whole[0].isdigit():
            ends = range(1, min(len(whole[0]), _MOST_LETTERS))
            cut = ((whole[0][:end], *whole[1:]) for end in ends)
            shorter += [each for each in cut if len(each[0]) >= _SHORTEST_WORD or each not in labels]
        yield from ((by_parts[each], name) for each in shorter if each in by_parts and each != whole)
