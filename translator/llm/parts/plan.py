"""The plan: a reply's flat list of steps and keywords, as the nested plan of a task file.

A flat list needs no recursive schema, which not every server takes.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from translator.compile.grounding.objects import bind_step
from translator.llm.faults import Finding
from translator.llm.schemas import Json
from translator.llm.text import Sentence
from translator.objects import Objects
from translator.task import Task, Untranslatable
from translator.wording.faults import step_fault

#: The fewest and the most arguments of each keyword.
KEYWORDS = {
    **dict.fromkeys(("ELSE", "END", "CHOOSE", "OR"), (0, 0)),
    **dict.fromkeys(("IF", "UNTIL", "AGENT", "WAIT", "STOP"), (1, 1)),
    "WHILE": (1, 2),
    "REPEAT": (0, 1),
    "FOR": (2, 10_000),
}
_CLOSERS = {"IF": ("ELSE", "END"), "REPEAT": ("UNTIL",), "CHOOSE": ("OR", "END"), "OR": ("OR", "END")}


def plan_data(lines: Sequence[Json], sentences: Sequence[Sentence]) -> list[Any]:
    uses = Counter(number for line in lines for number in line["sentences"])
    # Results word a step by its quote, so only a line that is this step and no more will do.
    quotes = {sentence.number: sentence.step for sentence in sentences if uses[sentence.number] == 1}
    top: list[Any] = []
    #: Each block that is open: its keyword, its item, and the list that takes its steps.
    blocks: list[tuple[str, Json, list[Any]]] = []
    for line in lines:
        word, given = line["action"], line["arguments"]
        steps = blocks[-1][2] if blocks else top
        if word not in KEYWORDS:
            quote = quotes.get(line["sentences"][0]) if len(line["sentences"]) == 1 else None
            steps.append({"action": word, "arguments": _constants(given)} | ({"quote": quote} if quote else {}))
        elif not KEYWORDS[word][0] <= len(given) <= KEYWORDS[word][1]:
            raise Untranslatable(f"{word} cannot take {len(given)} arguments", "syntax")
        elif word in ("WAIT", "STOP"):
            steps.append({word.lower(): given[0]})
        elif word in ("ELSE", "OR", "UNTIL", "END"):
            if not blocks or word not in _CLOSERS.get(blocks[-1][0], ("END",)):
                raise Untranslatable(f"{word} closes no block that is open before it", "syntax")
            item = blocks.pop()[1]
            if word == "UNTIL":
                item["until"] = given[0]
            elif word == "ELSE":
                blocks.append((word, item, item.setdefault("else", [])))
            elif word == "OR":
                item["choose"].append([])
                blocks.append((word, item, item["choose"][-1]))
        else:
            blocks.append((word, *_opened(word, given, steps)))
    if blocks:
        raise Untranslatable(f"{blocks[-1][0]} is never closed", "syntax")
    return top


def _constants(arguments: Sequence[str]) -> list[str | Decimal]:
    """The schema has only strings, and a task file tells a number from a string."""
    return [Decimal(each) if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", each) else each for each in arguments]


def _opened(word: str, given: list[str], steps: list[Any]) -> tuple[Json, list[Any]]:
    body: list[Any] = []
    item: Json
    match word:
        case "AGENT" if steps and given[0] not in steps[-1].get("agents", given):
            item = steps.pop()
            item["agents"][given[0]] = body
        case "AGENT":
            item = {"agents": {given[0]: body}}
        case "IF":
            item = {"if": given[0], "then": body}
        case "WHILE":
            item = {"while": given[0], "do": body} | ({"at_most": given[1]} if given[1:] else {})
        case "REPEAT":
            item = {"repeat": body} | ({"at_most": given[0]} if given else {})
        case "FOR":
            item = {"for": given[0], "in": _constants(given[1:]), "do": body}
        case _:
            item = {"choose": [body]}
    steps.append(item)
    return item, body


def step_faults(task: Task) -> Iterator[Finding]:
    """The types are the LLM's guess, so a step that does not fit them is its fault and not the plan's."""
    objects = Objects(task.domain, task.problem.objects)
    for number, step in enumerate(task.plan, 1):
        if bind_step(step, task.domain, objects) is None:
            yield Finding("type", f"step {number} does not fit: {step_fault(step, task.domain, objects)}")


def order_faults(lines: Sequence[Json], steps: Sequence[Sentence]) -> Iterator[Finding]:
    """A plain list of steps is done from top to bottom."""
    listed = {sentence.number for sentence in steps if sentence.step}
    if not any(line["action"] in KEYWORDS for line in lines):
        numbers = [min(own) for line in lines if (own := listed.intersection(line["sentences"]))]
        if numbers != sorted(numbers):
            yield Finding("uncovered", "the steps must follow the order of the plan's lines")
    for line in lines:
        if line["action"] not in KEYWORDS and not line["sentences"]:
            yield Finding("uncovered", f"a step {line['action']!r} comes from no sentence")
