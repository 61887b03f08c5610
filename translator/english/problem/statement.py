"""Reads initial facts, a goal and a plan in the language of the rules, and checks that they have one meaning."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain, islice

from kripke.text.diagnostics import Location
from kripke.text.suggestions import nearest
from translator.english.language import Language, Usage
from translator.english.phrases import literals
from translator.english.problem.closed_world import check_closed_world, facts_of
from translator.english.problem.names import Names
from translator.english.problem.unused_facts import possible_remarks, with_unused_facts
from translator.english.text.layout import Statement
from translator.english.text.sentences import Sentence, quoted, unreadable
from translator.english.text.spelling import is_slip, parts
from translator.english.text.words import FUNCTION, family, is_code, is_plain_name, split_list
from translator.task import AllOf, Fact, Problem, Step, Task

_MOST_COMPARED = 200


def build_task(statement: Statement, language: Language, file: str, title: Sentence | None) -> Task:
    of_rules, language = language, with_unused_facts(language, statement.initial, statement)
    # Any other new word in a goal may be the author's own for a fact that the plan does achieve.
    language = with_unused_facts(language, statement.goal, statement, only=is_code)
    initial, goal = language.read_facts(statement.initial), language.read_facts(statement.goal)
    if not goal:
        raise unreadable(statement.goal.sentences[0], "the goal names no fact")
    plan = tuple(
        Step(*language.read_step(sentence), sentence.text.rstrip(",;"), Location(file, sentence.line, 1))
        for sentence in statement.steps
    )
    names = dict.fromkeys(name for fact in chain(initial, goal) for name in fact.arguments)
    for doubt in language.doubts:
        if not doubt.is_settled(Usage(statement, initial, goal, names)):
            raise unreadable(doubt.sentence, doubt.why)
    names.update(_new_names(language, plan, statement.steps, names))
    _check_letter_case(statement, initial)
    _check_names_against_phrases(language, plan, statement.steps, names)
    remarks = {} if language is of_rules else possible_remarks(of_rules, language, statement, names)
    check_closed_world(
        language, statement, Names(names, language, statement, plan, initial), initial, goal, plan, remarks
    )
    if title:
        _check_title(title, language, names)
    objects = {name: language.facts.namer(name) for name in names if name not in language.domain.constants}
    problem = Problem(objects, dict.fromkeys(initial, True), AllOf(tuple(dict.fromkeys(goal))))
    _check_groups(language, problem, statement)
    return Task(language.domain, problem, plan, language.domain.name if language.from_library else None)


def _check_title(title: Sentence, language: Language, names: Collection[str]) -> None:
    """A title is not read, so it may name no object, no fact and no whole step."""
    words = parts(re.sub(r"[!-/:-@\[-`{-~\u2010-\u206f]", " ", title.words))

    def is_said(text: str) -> bool:
        wanted = [part for part in parts(text) if part not in FUNCTION]
        return bool(wanted) and all(
            any(word == part or (len(part) > 3 and (word.startswith(part) or is_slip(word, part))) for word in words)
            for part in wanted
        )

    bare_steps = (each for each in language.steps.phrases if not language.domain.actions[each.name].parameters)
    phrases = (" ".join(literals(each.pattern)) for each in chain(language.facts.phrases, bare_steps))
    if said := next(filter(is_said, chain(names, phrases)), None):
        why = f"a title is not read, so it may not mention {quoted(said)}"
        raise unreadable(title._replace(words=title.words.lstrip("#")), why)


def _new_names(
    language: Language, plan: tuple[Step, ...], sentences: list[Sentence], names: Collection[str]
) -> dict[str, None]:
    """The objects that only the plan names. Unlike others, such a word may be a slip, an adverb or another name."""
    new = dict.fromkeys(name for step in plan for name in step.arguments if name not in names)
    if not new:
        return new
    families = set(map(family, names))
    for step, sentence in zip(plan, sentences, strict=True):
        for at, name in enumerate(step.arguments):
            roles = language.parameter_roles[step.action][at] if language.parameter_roles else None
            # Where no rule mentions a parameter, a step may just repeat its word.
            is_filler = roles == set() and language.domain.actions[step.action].parameters[at].name == f"?{name}"
            if family(name) not in families and not is_filler:
                meant = nearest(name, islice(names, _MOST_COMPARED))
                is_introduced = roles is not None and roles - {"forbids"} == {"adds"}
                if meant or not is_introduced or name in language.nouns or not all(map(is_plain_name, name.split())):
                    hint = f"; did you mean {quoted(meant)}?" if meant else ""
                    why = f"{quoted(name)} is not an object of the initial facts or the goal{hint}"
                    raise unreadable(sentence, why)
                families.add(family(name))
    return new


def _check_letter_case(statement: Statement, initial: list[Fact]) -> None:
    """Letter case is ignored, unless a fact is given twice in a way that suggests it tells objects apart."""
    if len(set(initial)) == len(initial):
        return
    spellings: dict[str, str] = {}
    for sentence in statement.initial.sentences:
        for item in split_list(sentence.text):
            for word in item.split()[1:]:
                if spellings.setdefault(word.lower(), word) != word:
                    why = f"{quoted(spellings[word.lower()])} and {quoted(word)} may be one name or two"
                    raise unreadable(sentence, why)


def _check_names_against_phrases(
    language: Language, plan: tuple[Step, ...], sentences: list[Sentence], names: Collection[str]
) -> None:
    """An object that is called like a word of a fact can give two facts of a step the same words."""
    if language.from_library or not any(word in language.facts.words for name in names for word in name.split()):
        return
    for step, sentence in zip(plan, sentences, strict=True):
        for _, fact in facts_of(language.domain.actions[step.action], step.arguments):
            words = language.describe(fact)
            if len(language.facts.readings(words)) > 1:
                raise unreadable(sentence, f"it involves {quoted(words)}, which fits more than one fact of the rules")


def _check_groups(language: Language, problem: Problem, statement: Statement) -> None:
    """Where the rules define one fact by others, initial facts that disagree with them have two readings."""
    for group in language.groups:
        counts = Counter(
            fact.arguments[at]
            for predicate, at in group.members
            for fact in problem.initial
            if fact.predicate == predicate
        )
        for name, types in problem.objects.items():
            if group.type in types and counts[name] != 1:
                choices = ", ".join(quoted(_about(language, name, *member)) for member in group.members)
                why = f"by the rules exactly one of {choices} holds, but it gives {counts[name] or 'none'}"
                raise unreadable(statement.initial.sentences[0], why)


def _about(language: Language, name: str, predicate: str, position: int) -> str:
    arity = len(language.domain.predicates[predicate].parameters)
    return language.describe(Fact(predicate, tuple(name if at == position else "..." for at in range(arity))))
