"""Checks each use of "not stated, so false". It is safe only if nothing that is stated may mean that very fact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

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
    remarks: Sequence[str],
) -> None:
    """Follows the plan. `remarks` are the items of the start that are not in the words of the rules."""
    if not (remarks or names.near or len(set(names.styles.values())) > 1):
        return
    state = _State(names)
    for fact in initial:
        state.add(fact, None)
    settled = set(initial)
    uses: list[tuple[Use, Fact, Sentence]] = [
        (use, fact, sentence)
        for step, sentence in zip(plan, statement.steps, strict=True)
        for use, fact in facts_of(language.domain.actions[step.action], step.arguments)
    ]
    uses += [("tests", fact, statement.goal.holding(language.describe(fact))) for fact in goal]
    for use, fact, sentence in uses:
        check_time()
        if remarks and use == "tests" and fact not in settled:
            why = f"fits no fact of the rules, and may be a way to say {quoted(language.describe(fact))}"
            raise unreadable(statement.initial.holding(remarks[0]), f"{quoted(remarks[0])} {why}")
        settled.add(fact)
        if use == "adds":
            state.add(fact, sentence)
        elif rival := state.rival(fact):
            other, source = rival
            first, second = next((a, b) for a, b in zip(other.arguments, fact.arguments, strict=True) if a != b)
            why = (
                f"{quoted(first)} and {quoted(second)} may be one object or two, "
                f"which decides whether {quoted(language.describe(fact))} holds in line {sentence.line}"
            )
            raise unreadable(source or statement.initial.holding(first), why)
        elif use == "removes":
            state.remove(fact)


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


class _State:
    """The facts that hold, each with the step that made it so. They are filed by style, so that few are compared."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._facts: dict[str, dict[tuple[str, ...], dict[Fact, Sentence | None]]] = {}

    def add(self, fact: Fact, source: Sentence | None) -> None:
        self._alike(fact)[fact] = source

    def remove(self, fact: Fact) -> None:
        self._alike(fact).pop(fact, None)

    def rival(self, fact: Fact) -> tuple[Fact, Sentence | None] | None:
        """If the fact does not hold, one that does and that may be the same."""
        alike = self._alike(fact)
        if fact in alike:
            return None
        has_near_name = any(name in self._names.near for name in fact.arguments)
        for group in self._facts[fact.predicate].values():
            if group is not alike or has_near_name:
                for other, source in group.items():
                    if all(map(self._names.may_be_one, other.arguments, fact.arguments)):
                        return other, source
        return None

    def _alike(self, fact: Fact) -> dict[Fact, Sentence | None]:
        styles = tuple(self._names.styles[name] for name in fact.arguments)
        return self._facts.setdefault(fact.predicate, {}).setdefault(styles, {})
