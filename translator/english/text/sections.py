"""Divides any text into rules, problem and plan, so that a translator can take them one at a time.

Only the layout is read here, so the sentences may be free prose. Every line that holds words is in some section,
but for markers, the plan's heading, and the worked examples of a PlanBench prompt.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from kripke.text.source import Source
from translator.english.text import layout
from translator.english.text.sentences import Sentence, split_sentences

_PLAN_HEADING = re.compile(r"(?:\w+ ){0,4}(?:plan|steps)(?: is| are)?(?: as follows)?:|#+ ?(?:\w+ )?(?:plan|steps):?")
_PROBLEM_START = re.compile(
    r"(?:#+ ?)?(?:as initial conditions|initial (?:conditions|state|facts)|initially|at the start|to begin with"
    r"|(?:my|our|the) goal\b|goal(?::|$))"
)
_MARKERS = (layout.PLAN_START, layout.PLAN_END, layout.ANSWER)


class Line(NamedTuple):
    number: int
    #: As written, without the space around it. A step has lost its number or bullet.
    text: str


class Sections(NamedTuple):
    #: All that comes before the problem, or before the plan if nothing shows where the problem starts.
    rules: tuple[Line, ...]
    #: The initial facts and the goal. Empty if nothing shows where they start.
    problem: tuple[Line, ...]
    #: One line a step. None if neither a heading, a marker nor a final list shows where the plan starts.
    plan: tuple[Line, ...] | None
    #: What follows the plan.
    after: tuple[Line, ...] = ()


def split_task(source: Source) -> Sections:
    """Raises `Untranslatable` if an earlier [STATEMENT] block is not laid out as a worked example."""
    head, blocks = layout.split_blocks(source.text)
    for example in blocks[:-1]:
        # Without a vocabulary, the facts and the steps themselves cannot be read.
        list(layout.read_answer(layout.read_statement(example.sentences()).answer))
    if blocks:
        rules = split_sentences(head)
        problem, plan, after = _split_plan(split_sentences(*blocks[-1]))
    else:
        before, plan, after = _split_plan(split_sentences(head))
        starts = (sentence.line for sentence in before if _PROBLEM_START.match(sentence.words))
        start = next(starts, before[-1].line + 1 if before else 0)
        rules = [sentence for sentence in before if sentence.line < start]
        problem = before[len(rules) :]
    return Sections(_lines(rules), _lines(problem), None if plan is None else _step_lines(plan), _lines(after))


def _split_plan(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sentence] | None, list[Sentence]]:
    """What comes before the plan, its steps, and what follows it."""
    words = [sentence.words for sentence in sentences]
    headings = [at for at, text in enumerate(words) if text == layout.PLAN_START or _PLAN_HEADING.fullmatch(text)]
    if not headings:
        start = len(sentences)
        while start and sentences[start - 1].marker.isdigit():
            start -= 1
            if sentences[start].marker == "1" and sentences[start - 1].line != sentences[start].line:
                break
        return sentences[:start], sentences[start:] or None, []
    start = words.index(layout.PLAN_START) if layout.PLAN_START in words else headings[-1]
    end = next((at for at in range(start + 1, len(words)) if words[at] in _MARKERS), len(words))
    before = sentences[:start]
    if words[start] == layout.PLAN_START and start - 1 in headings:
        before.pop()
    after = [sentence for sentence in sentences[end:] if sentence.words not in _MARKERS]
    return before, sentences[start + 1 : end], after


def _lines(sentences: list[Sentence]) -> tuple[Line, ...]:
    return tuple(dict.fromkeys(Line(sentence.line, sentence.written) for sentence in sentences))


def _step_lines(steps: list[Sentence]) -> tuple[Line, ...]:
    parts: dict[int, list[str]] = {}
    for step in steps:
        parts.setdefault(step.line, []).append(step.text)
    return tuple(Line(number, ". ".join(texts)) for number, texts in parts.items())
