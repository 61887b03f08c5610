"""Follows the plan, and checks that no other reading of the text would change a fact that it or the goal tests.

A fact has the value that it was last given, and is false if it was given none. So no later word of the text may be
about the same fact: neither one with other names that may mean the same objects, nor a remark.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Literal, NamedTuple

from kripke.deadline import check_time
from translator.english.language import Language
from translator.english.problem.names import Names
from translator.english.text.layout import Statement
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.task import Action, AllOf, Fact, Not, Set, Step

Use = Literal["tests", "removes", "adds"]


def check_closed_world(
    language: Language,
    statement: Statement,
    names: Names,
    initial: Sequence[Fact],
    goal: Sequence[Fact],
    plan: Sequence[Step],
    remarks: Mapping[str, Fact],
) -> None:
    """`remarks` are the items of the start that are not in the words of the rules."""
    if not (remarks or names.near or len(set(names.styles.values())) > 1):
        return
    history = _History(names)
    for fact in initial:
        history.record(fact, True, None)
    # To give an object the kind of a parameter, as "crate c1" does, takes nothing back.
    about = {
        name: item for item, fact in remarks.items() if fact.predicate not in language.nouns for name in fact.arguments
    }
    uses: list[tuple[Use, Fact, Sentence]] = [
        (use, fact, sentence)
        for step, sentence in zip(plan, statement.steps, strict=True)
        for use, fact in facts_of(language.domain.actions[step.action], step.arguments)
    ]
    uses += [("tests", fact, statement.goal.holding(language.describe(fact))) for fact in goal]
    for use, fact, sentence in uses:
        check_time()
        if use != "tests":
            history.record(fact, use == "adds", sentence)
            continue
        last = history.last(fact)
        if remarks and last is None:
            item, why = next(iter(remarks)), "may be a way to say"
        elif about and last and last.step is None and fact not in remarks.values():
            item, why = next((about[name] for name in fact.arguments if name in about), ""), "may take back"
        else:
            item = ""
        if item:
            why = f"{quoted(item)} fits no fact of the rules, and {why} {quoted(language.describe(fact))}"
            raise unreadable(statement.initial.holding(item), why)
        if rival := history.rival(fact):
            first, second = next((a, b) for a, b in zip(rival.fact.arguments, fact.arguments, strict=True) if a != b)
            why = (
                f"{quoted(first)} and {quoted(second)} may be one object or two, "
                f"which decides whether {quoted(language.describe(fact))} holds in line {sentence.line}"
            )
            raise unreadable(rival.step or statement.initial.holding(first), why)


def facts_of(action: Action, arguments: tuple[str, ...]) -> Iterator[tuple[Use, Fact]]:
    """What a step does with each of its facts, in the order in which it does so."""
    binding = {parameter.name: name for parameter, name in zip(action.parameters, arguments, strict=True)}
    conditions = action.precondition.conditions if isinstance(action.precondition, AllOf) else ()
    effects = sorted((each for each in action.effects if isinstance(each, Set)), key=lambda each: each.value is True)
    uses: list[tuple[Use, object]] = [("tests", c.condition if isinstance(c, Not) else c) for c in conditions]
    uses += [("adds" if effect.value is True else "removes", effect.fact) for effect in effects]
    for use, fact in uses:
        if isinstance(fact, Fact):
            yield use, Fact(fact.predicate, tuple(binding.get(name, name) for name in fact.arguments))


class _Entry(NamedTuple):
    fact: Fact
    value: bool
    time: int
    #: None at the start.
    step: Sentence | None


class _History:
    """The last value that each fact was given. Facts are filed by the style of their names, so few are compared."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._clock = count()
        self._entries: dict[str, dict[tuple[str, ...], dict[Fact, _Entry]]] = {}

    def record(self, fact: Fact, value: bool, step: Sentence | None) -> None:
        self._alike(fact)[fact] = _Entry(fact, value, next(self._clock), step)

    def last(self, fact: Fact) -> _Entry | None:
        return self._alike(fact).get(fact)

    def rival(self, fact: Fact) -> _Entry | None:
        """A fact that may be the same, and that has since been given the other value."""
        alike = self._alike(fact)
        own = alike.get(fact) or _Entry(fact, False, -1, None)
        has_near_name = any(name in self._names.near for name in fact.arguments)
        if own.value and not has_near_name:
            return None
        # If both facts were said to hold, a difference in style is no sign that they are one.
        may_be_one = self._names.are_near if own.value else self._names.may_be_one
        for group in self._entries[fact.predicate].values():
            for other in group.values() if group is not alike or has_near_name else ():
                is_contrary = other.value != own.value and other.time > own.time
                if is_contrary and all(map(may_be_one, other.fact.arguments, fact.arguments)):
                    return other
        return None

    def _alike(self, fact: Fact) -> dict[Fact, _Entry]:
        styles = tuple(self._names.styles[name] for name in fact.arguments)
        return self._entries.setdefault(fact.predicate, {}).setdefault(styles, {})
