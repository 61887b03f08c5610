"""Checks that each translated step says what the plan says, and not something like it that might work better."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from translator.llm.faults import Finding
from translator.llm.text import words_of
from translator.task import Action, Domain, Step
from translator.wording.phrasing import step_words

_FILLERS = frozenset({"a", "an", "the", "i", "it", "to", "of", "on", "in", "at"})
_BEFORE_A_VERB = frozenset({"i", "we", "will", "ll", "first", "next", "now", "finally", "also"})
_PRONOUNS = frozenset({"it", "them", "this", "that", "there", "here", "him", "her"})
#: With one of these, a line is no plain order to take the step. `don` is what is left of "don't".
_RESERVATIONS = frozenset({"not", "don", "never", "skip", "if", "unless"})
_REPETITIONS = frozenset({"twice", "times"})
_CLAUSE_END = re.compile(r"\band\b|\bthen\b|[,;]", re.IGNORECASE)


def step_matches(
    domain: Domain, objects: Iterable[str], steps: Sequence[Step], listed: bool, remarks: Sequence[str]
) -> Iterator[Finding]:
    """Each line of a list is held against its step, and each sentence of prose against all that quote it."""
    names = {name: set(words_of(name)) for name in objects if not set(words_of(name)) <= _FILLERS}
    verbs = {verb for action in domain.actions.values() for verb in _verbs(action)}
    for _, group in groupby(enumerate(steps, 1), lambda entry: entry[0] if listed else entry[1].text):
        numbers, taken = zip(*group, strict=True)
        line = taken[0].text or ""
        said = ", then ".join(step_words(domain, step._replace(text=None)) for step in taken)
        if _is_altered(domain, names, verbs, taken, line, said):
            yield Finding("misquoted", f"step {numbers[0]} is {line!r}, but it is translated as {said!r}")
    for remark in remarks:
        if not listed and verbs.intersection(_openings(remark)):
            yield Finding("uncovered", f"{remark!r} is set aside as a remark, but it reads like a step")


def _is_altered(
    domain: Domain, objects: dict[str, set[str]], verbs: set[str], steps: Sequence[Step], line: str, said: str
) -> bool:
    written, translated = _content(line), _content(said)
    if sorted(written) == sorted(translated):
        return written != translated
    left_out = set(written).difference(translated)
    if left_out & _RESERVATIONS or (left_out & _REPETITIONS and len(steps) == 1):
        return True
    arguments = {name for step in steps for name in step.arguments} & objects.keys()
    actions = [domain.actions[step.action] for step in steps]
    return _has_other_objects(objects, arguments, written, translated) or _has_other_actions(actions, verbs, line, said)


def _has_other_objects(
    objects: dict[str, set[str]], arguments: set[str], written: Sequence[str], translated: Sequence[str]
) -> bool:
    named = {name for name, words in objects.items() if words <= {*written, "the"}}
    if named - arguments and (arguments - named or "and" in set(written).difference(translated)):
        return True
    # The line may also name an object that the text never declares, in the very place of the step's own.
    unnamed = {word for name in arguments - named for word in objects[name]}
    changed = [(old, new) for old, new in zip(written, translated, strict=False) if old != new]
    return len(written) == len(translated) and all(new in unnamed and old not in _PRONOUNS for old, new in changed)


def _has_other_actions(actions: Sequence[Action], verbs: set[str], line: str, said: str) -> bool:
    """Whether the line orders an action that is not taken, or leaves no room for one that is."""
    openings, own = _openings(line), [_verbs(action) for action in actions]
    if verbs.intersection(openings).difference(words_of(said), *own):
        return True
    # A clause with a verb that no action has may be any action, in other words.
    words = set(words_of(line))
    names_another = len(actions) == 1 and bool(words & verbs)
    return (names_another or verbs.issuperset(openings)) and not all(words & each for each in own)


def _verbs(action: Action) -> set[str]:
    return {*words_of(action.name)[:1], *_openings(re.sub(r"\{.*", "", action.phrase or ""))[:1]} - _FILLERS


def _openings(line: str) -> list[str]:
    """The word that stands where a verb would, in each clause."""
    clauses = ([word for word in words_of(part) if word not in _BEFORE_A_VERB] for part in _CLAUSE_END.split(line))
    return [words[0] for words in clauses if words]


def _content(text: str) -> list[str]:
    return [word for word in words_of(text) if word != "the"]
