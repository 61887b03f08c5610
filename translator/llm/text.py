"""A task's text, divided into what each request is shown."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from kripke.text.source import Source
from translator.english.text.sections import Line, split_task
from translator.task import Untranslatable

_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!^\d\.)(?<=\S[.!?])\s+(?=[A-Z])")
_SEVERAL_STEPS = re.compile(r"\S.*(?:\bthen\b|\bafter that\b|\bfollowed by\b|;\s*\w|\.\s+\w|\b(?:twice|times)\b)", re.I)
_LEAD_IN = re.compile(r"^(?:and )?then\b", re.IGNORECASE)
#: A shorter line was not broken for its length.
_WRAPPED = 60


class TaskText(NamedTuple):
    """Sentences. If the layout does not show where a part starts, that part is in the one before it."""

    rules: tuple[str, ...]
    problem: tuple[str, ...]
    plan: tuple[str, ...] | None
    #: Whether each entry of `plan` is exactly one step.
    listed: bool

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
    if plan is None:
        return TaskText(_sentences(rules), _sentences([*problem, *after]), None, listed=False)
    if plan and plan[-1].text.endswith("?"):
        plan, after = plan[:-1], (plan[-1], *after)
    listed = not any(_SEVERAL_STEPS.match(_LEAD_IN.sub("", line.text).strip()) for line in plan)
    steps = tuple(line.text for line in plan) if listed else _sentences(plan)
    return TaskText(_sentences(rules), _sentences([*problem, *after]), steps, listed)


def words_of(text: str) -> tuple[str, ...]:
    """What two spellings of a sentence share, whatever their case, spacing and punctuation."""
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def _sentences(lines: Iterable[Line]) -> tuple[str, ...]:
    paragraphs: list[list[str]] = []
    previous = Line(-1, "")
    for line in lines:
        wrapped = line.number == previous.number + 1 and len(previous.text) >= _WRAPPED
        if not (wrapped and previous.text[-1] not in ".!?:" and line.text[:1].islower()):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
        previous = line
    return tuple(text for parts in paragraphs for text in _SENTENCE_END.split(" ".join(parts)) if words_of(text))
