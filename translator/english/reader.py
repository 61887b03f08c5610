"""From English text to a task: the rules give a language, and the statements are read in it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.source import Source
from translator.english.language import Language
from translator.english.library import LibraryDomain, bundled_domains, compare, domains_in, skipped_files
from translator.english.problem.statement import build_task
from translator.english.problem.unused_facts import with_unused_facts
from translator.english.text import layout
from translator.english.text.sentences import Sentence, unreadable
from translator.task import Task, Untranslatable


def read_task(source: Source, library: Sequence[Path] = ()) -> Task:
    """Raises `Untranslatable`. `library` holds domain files, or folders of them, to try before the bundled ones."""
    if not source.text.strip():
        message = "the text is empty; a task has rules, initial facts, a goal and a plan"
        raise InputError(Diagnostic(message, source.name))
    head, blocks = layout.split_blocks(source.text)
    own = domains_in(library)
    try:
        if blocks:
            title, language = _read_head(head, own)
        else:
            title, sentences = layout.head_sentences(head)
            rules = tuple(takewhile(lambda sentence: not layout.INITIAL.match(sentence.words), sentences))
            language, sentences = _language(rules, own), sentences[len(rules) :]
    except Untranslatable as error:
        if skipped := next(skipped_files(library), None):
            note = f"{skipped} was not read, since a library is the files named *.toml in the folder itself"
            raise Untranslatable(f"{error.reason}; {note}") from None
        raise
    for example in blocks[:-1]:
        _read_example(example, language)
    statement = layout.read_statement(blocks[-1].sentences() if blocks else sentences)
    if statement.answer:
        raise unreadable(statement.answer[0], "nothing may follow the plan")
    return build_task(statement, language, source.name, title)


@lru_cache(maxsize=32)
def _read_head(head: str, own: tuple[LibraryDomain, ...]) -> tuple[Sentence | None, Language]:
    title, rules = layout.head_sentences(head)
    return title, _language(tuple(rules), own)


@lru_cache(maxsize=32)
def _language(rules: tuple[Sentence, ...], own: tuple[LibraryDomain, ...]) -> Language:
    """A user's library domain, or the domain that the rules spell out, or a bundled one."""
    if not rules:
        raise Untranslatable("the text gives no rules before its initial facts")
    comparisons = [compare(rules, domain) for domain in own]
    if same := next((each for each in comparisons if each.same), None):
        return same.domain.language
    refusal = None
    if any(sentence.words.startswith("to perform ") or " is performed" in sentence.words for sentence in rules):
        from translator.english.rules.learning import learn

        try:
            return learn(rules)
        except Untranslatable as error:
            refusal = error
    comparisons += [compare(rules, domain) for domain in bundled_domains()]
    nearest = max(comparisons, key=lambda comparison: (comparison.same, comparison.share))
    if nearest.same:
        return nearest.domain.language
    if nearest.share >= 0.5:
        raise nearest.refusal()
    raise refusal or unreadable(
        rules[0], 'the rules are not of the form "To perform X action, ...", and are not those of a library domain'
    )


@lru_cache(maxsize=4096)
def _read_example(block: layout.Block, language: Language) -> None:
    """A worked example says nothing about the task, so long as every line of it is part of the example."""
    statement = layout.read_statement(block.sentences())
    wider = with_unused_facts(language, statement.initial, statement)
    wider.read_facts(statement.initial)
    with_unused_facts(wider, statement.goal, statement).read_facts(statement.goal)
    for step in statement.steps:
        language.read_step(step)
    for kind, sentence in layout.read_answer(statement.answer):
        if kind == "step":
            language.read_step(sentence)
        else:
            unmet = layout.Listing(sentence.words, [sentence])
            with_unused_facts(wider, unmet, statement).read_facts(unmet)
