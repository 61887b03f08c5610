"""What each sentence became, in the words of the read-back, for a person to confirm."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from translator.llm.parts.plan import KEYWORDS
from translator.llm.parts.world import claims, keeping
from translator.llm.schemas import Json
from translator.task import Step, Task, Untranslatable
from translator.wording.describe import describe_task
from translator.wording.phrasing import step_words

if TYPE_CHECKING:
    from translator.llm.to_task import TaskTranslation


class Statement(NamedTuple):
    """A line of the read-back."""

    heading: str
    words: str


def by_heading(statements: Iterable[Statement]) -> list[str]:
    """One text for each heading."""
    under = defaultdict(list)
    for heading, words in statements:
        under[heading].append(words)
    return [f"{heading} {'; '.join(words)}".strip() for heading, words in under.items()]


def claim_words(translation: TaskTranslation) -> list[tuple[Json, list[Statement]]]:
    """Each claim of the world, with the lines that it adds to the read-back of the bare declarations."""
    planless = translation._replace(plan=translation.plan | {"steps": []})

    def lines(claim: Json | None) -> Counter[Statement]:
        # An outcome makes sense only beside the others.
        outcomes = [action["outcomes"] for action in translation.world["actions"]]
        kept = next((group for group in outcomes if any(each is claim for each in group)), [claim])
        world = keeping(translation.world, lambda each: any(each is one for one in kept))
        return Counter(_statements(describe_task(planless._replace(world=world).task())))

    def words(claim: Json) -> list[Statement]:
        with suppress(Untranslatable):
            if added := lines(claim) - bare:
                return list(added)
        return [Statement("", item) for item in claim.get("items", [claim.get("rule")])]

    try:
        bare = lines(None)
    except Untranslatable:
        bare = Counter()
    return [(claim, words(claim)) for claim in claims(translation.world)]


def sentence_words(
    translation: TaskTranslation, task: Task, worded: list[tuple[Json, list[Statement]]]
) -> dict[int, list[str]]:
    """By the sentence's number. Declarations are named only where a sentence became nothing else."""
    became: dict[int, list[Statement]] = defaultdict(list)
    for claim, words in worded:
        for number in claim["sentences"]:
            became[number] += [each for each in words if each not in became[number]]
    world, declared = translation.world, defaultdict(list)
    for entry in world["facts"]:
        for number in entry["sentences"]:
            if entry["means"]:
                became[number].append(Statement(f"{entry['signature']} means:", entry["means"]))
            else:
                declared[number].append(Statement("A fact:", entry["phrase"]))
    for line in translation.plan["steps"]:
        action, arguments = line["action"], line["arguments"]
        if action in KEYWORDS:
            said = f"{action.lower()} {', '.join(arguments)}".strip()
        else:
            said = step_words(task.domain, Step(action, tuple(arguments)))
        for number in line["sentences"]:
            became[number].append(Statement("The plan:", said))
    for entry in world["actions"]:
        for number in entry["sentences"]:
            declared[number].append(Statement("An action:", entry["phrase"]))
    for entry in (*world["objects"], *translation.plan["objects"]):
        for number in entry["sentences"]:
            declared[number].append(Statement(f"Of type {entry['type']}:", ", ".join(entry["names"])))
    return {number: by_heading(statements) for number, statements in {**declared, **became}.items()}


def _statements(read_back: str) -> Iterator[Statement]:
    heading = ""
    for line in read_back.splitlines():
        if line.startswith(" "):
            yield Statement(heading, line.strip().removeprefix("- "))
        else:
            heading = re.sub(r" \(where <.*\):$", ":", line)
