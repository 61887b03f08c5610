"""The name that a misspelt one was probably meant to be."""

from __future__ import annotations

from collections.abc import Iterable

#: difflib is quadratic in the length of a word.
_LETTERS_COMPARED = 100
_LISTED_CHOICES = 12


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The choice most like the word in any letter case, if their likeness, from 0 to 1, reaches `cutoff`."""
    from difflib import get_close_matches

    by_folded = {choice.casefold()[:_LETTERS_COMPARED]: choice for choice in choices}
    matches = get_close_matches(word.casefold()[:_LETTERS_COMPARED], by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """The end of a message: the nearest choice, else `otherwise`, else the choices if they are few."""
    known = dict.fromkeys(choices)
    if meant := nearest(word, known):
        return f"; did you mean {meant!r}?"
    if otherwise:
        return f"; {otherwise}"
    return f"; use one of: {', '.join(known)}" if 0 < len(known) <= _LISTED_CHOICES else ""
