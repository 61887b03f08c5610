"""Which sentences are the plan's steps, so that the world can be translated without them."""

from __future__ import annotations

from typing import NamedTuple

from translator.llm import schemas
from translator.llm.faults import Finding
from translator.llm.service.conversation import Service, prompt
from translator.llm.text import Sentence, TaskText, shown
from translator.task import Untranslatable


class Outline(NamedTuple):
    #: A section of rules that stands by itself, and so is the same in many tasks.
    rules: tuple[Sentence, ...]
    #: All else but the steps, with whatever a step's sentence says of the world in passing.
    world: tuple[Sentence, ...]
    steps: tuple[Sentence, ...]
    #: Sentences of the world that also bear on how the steps are carried out.
    context: tuple[Sentence, ...]
    #: What the steps do and test, in alphabetical order.
    vocabulary: tuple[str, ...]


def outline(service: Service, text: TaskText, *, rules_apart: bool) -> Outline:
    """From the layout where it leaves no doubt, and otherwise from the LLM."""
    rules = tuple(sentence for sentence in text.sentences if rules_apart and sentence.section == "rules")
    rest = [sentence for sentence in text.sentences if sentence.section != "rules" or not rules_apart]
    steps = tuple(sentence for sentence in rest if sentence.section == "plan")
    if text.has_rules_section and all(sentence.step for sentence in steps):
        world = tuple(sentence for sentence in rest if sentence.section in ("rules", "problem"))
        return Outline(rules, world, steps, (), _unordered([sentence.step or "" for sentence in steps]))

    def read(reply: str) -> tuple[Outline, list[Finding]]:
        part = schemas.fitting(reply, schemas.OUTLINE)
        asides: dict[int, str] = {}
        for aside in part["asides"]:
            asides[aside["sentence"]] = f"{asides.get(aside['sentence'], '')} {aside['text']}".strip()
        in_plan, in_context = set(part["steps"]), set(part["context"]) - set(part["steps"])
        if strangers := {*in_plan, *in_context, *asides} - {sentence.number for sentence in rest}:
            raise Untranslatable(f"there is no sentence [{min(strangers)}]", "misquoted")
        if not in_plan and text.plan != ():
            raise Untranslatable("no sentence of the text was found to be a step of the plan", "uncovered")
        world = [
            sentence._replace(text=asides[sentence.number], section=None) if sentence.number in in_plan else sentence
            for sentence in rest
            if sentence.number not in in_plan or sentence.number in asides
        ]
        steps, context = (tuple(each for each in rest if each.number in chosen) for chosen in (in_plan, in_context))
        return Outline(rules, tuple(world), steps, context, _unordered(part["vocabulary"])), []

    return service.translate(prompt("outline"), shown(rest), read, schemas.OUTLINE)


def _unordered(phrases: list[str]) -> tuple[str, ...]:
    return tuple(sorted(set(phrases), key=lambda phrase: (phrase.casefold(), phrase)))
