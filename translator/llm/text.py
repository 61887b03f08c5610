"""A task's text, divided into what each request is shown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count, groupby, pairwise
from typing import Any, Literal, NamedTuple

from kripke.text.source import Source
from translator.english.text.sections import Line, Sections, split_task
from translator.task import Untranslatable

_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=\S[.!?])\s+(?=[A-Z])")
#: `1.`, `a.` or `K2.` at the start of a line ends no sentence.
_LABEL = re.compile(r"\s*(?:[A-Za-z]?\d+|[a-z])\.\s+|")
_SEVERAL_STEPS = re.compile(r"\S.*(?:\bthen\b|\bafter that\b|\bfollowed by\b|;\s*\w|\.\s+\w|\b(?:twice|times)\b)", re.I)
_LEAD_IN = re.compile(r"^(?:and )?then\b", re.IGNORECASE)
#: A shorter line was not broken for its length.
_WRAPPED = 60
#: A line of a chat starts with its speaker, whose name may be in lower case.
_SPEAKER = re.compile(r"[\w.-]+:\s")


class Sentence(NamedTuple):
    #: Counted from 1. Requests and replies name a sentence by it.
    number: int
    #: As written, with its indentation and list marker.
    text: str
    #: Where the layout puts it. None for a marker or the plan's heading.
    section: Literal["rules", "problem", "plan"] | None
    #: The line without its marker, if the layout leaves no doubt that it is in a list of steps.
    step: str | None = None


class TaskText(NamedTuple):
    """Sentences. If the layout does not show where a part starts, that part is in the one before it."""

    rules: tuple[str, ...]
    problem: tuple[str, ...]
    plan: tuple[str, ...] | None
    #: Whether each entry of `plan` is exactly one step.
    listed: bool
    #: The whole task in its own order.
    sentences: tuple[Sentence, ...] = ()

    @property
    def has_rules_section(self) -> bool:
        """Whether the layout sets the rules apart from the start and from the plan."""
        return bool(self.rules and self.problem) and self.plan is not None

    @property
    def steps(self) -> tuple[str, ...] | None:
        """The plan's steps, if they can be counted."""
        return self.plan if self.listed else None

    def whole(self) -> str:
        """All of the task, without the worked examples that a PlanBench prompt has."""
        parts = ["\n".join(self.rules), "\n".join(self.problem)]
        if self.plan is not None:
            steps = [f"{number}. {step}" if self.listed else step for number, step in enumerate(self.plan, 1)]
            parts.append("\n".join(["The plan:", *steps]) if steps else "The plan has no steps.")
        return "\n\n".join(filter(None, parts))


def read_text(source: Source) -> TaskText:
    if not words_of(source.text):
        raise Untranslatable("the task is empty")
    rules, problem, plan, after = split_task(source)
    if plan and plan[-1].text.endswith("?"):
        plan, after = plan[:-1], (plan[-1], *after)
    listed = plan is not None and not any(_SEVERAL_STEPS.match(_LEAD_IN.sub("", line.text).strip()) for line in plan)
    steps = None if plan is None else tuple(line.text for line in plan) if listed else _sentences(plan)
    numbered = tuple(_numbered(source, Sections(rules, problem, plan, after), listed))
    return TaskText(_sentences(rules), _sentences([*problem, *after]), steps, listed, numbered)


def shown(sentences: Iterable[Sentence]) -> str:
    """As a request shows them."""
    return "\n".join(f"[{sentence.number}] {sentence.text}" for sentence in sentences)


def words_of(text: str) -> tuple[str, ...]:
    """What two spellings of a sentence share, whatever their case, spacing and punctuation."""
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def _numbered(source: Source, sections: Sections, listed: bool) -> Iterator[Sentence]:
    rules, problem, plan, after = sections
    parts = (("plan", plan or ()), ("problem", (*problem, *after)), ("rules", rules))
    section_of: dict[int, Any] = {line.number: name for name, lines in parts for line in lines}
    steps = {line.number: line.text for line in plan or ()}
    # After a gap, or on a line that it shares, a "step" may be a note or a rule.
    if not (
        listed and all(b == a + 1 and section_of[a] == "plan" for a, b in pairwise([*steps, max(steps, default=0) + 1]))
    ):
        steps = {}
    # What lies between the rules and the problem of a PlanBench prompt is its worked examples.
    examples_end = problem[0].number if problem else 0
    written = [Line(*line) for line in enumerate(map(str.rstrip, source.text.split("\n")), 1)]
    kept = [
        line for line in written if words_of(line.text) and (line.number in section_of or line.number > examples_end)
    ]
    numbers = count(1)
    for section, lines in groupby(kept, lambda line: section_of.get(line.number)):
        if section == "plan" and steps:
            yield from (Sentence(next(numbers), line.text, section, steps[line.number]) for line in lines)
        else:
            yield from (Sentence(next(numbers), text, section) for text in _sentences(lines))


def _sentences(lines: Iterable[Line]) -> tuple[str, ...]:
    paragraphs: list[list[str]] = []
    previous = Line(-1, "")
    for line in lines:
        wrapped = line.number == previous.number + 1 and len(previous.text) >= _WRAPPED
        goes_on = line.text[:1].islower() and not _SPEAKER.match(line.text)
        if not (wrapped and previous.text[-1] not in ".!?:" and goes_on):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
        previous = line
    return tuple(text for parts in paragraphs for text in _split(" ".join(parts)) if words_of(text))


def _split(paragraph: str) -> list[str]:
    label = _LABEL.match(paragraph)[0]  # type: ignore[index]
    first, *rest = _SENTENCE_END.split(paragraph[len(label) :])
    return [label + first, *rest]
