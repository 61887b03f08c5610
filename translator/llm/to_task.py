"""`llm-task`: the LLM fills in a task file, and our own reader and compiler do the rest.

The world is translated without the plan's steps, and the steps without what holds in the world, so neither can be bent
to fit the other. A section of rules gets a request of its own, which the cache pays for once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kripke.text.diagnostics import InputError
from translator import taskfile
from translator.llm import schemas
from translator.llm.faults import Finding, Unresolved, rejection
from translator.llm.meaning import Difference, differences, numbered_lines
from translator.llm.parts.citations import cited, unaccounted
from translator.llm.parts.outline import outline
from translator.llm.parts.plan import order_faults, plan_data, step_faults
from translator.llm.parts.version1 import upgraded
from translator.llm.parts.world import EMPTY, declarations, merged, phrase_faults, world_data
from translator.llm.schemas import Json
from translator.llm.service.conversation import Message, Service, prompt, sent_back
from translator.llm.text import Sentence, TaskText, shown
from translator.task import AllOf, Domain, Problem, Task
from translator.wording.describe import describe_task

_NO_PLAN: Json = {"objects": [], "steps": [], "remarks": [], "unsupported": []}


class Trusted(NamedTuple):
    """What the user supplies, and the LLM has no say in."""

    domain: Domain
    problem: Problem | None = None


class TaskTranslation(NamedTuple):
    """The replies, and the task that they make."""

    sentences: Sequence[Sentence]
    world: Json
    plan: Json
    trusted: Trusted | None

    def data(self) -> Json:
        """The contents of its task file, quotes included, but for the version and a trusted domain."""
        world = world_data(merged(self.world, {"objects": self.plan["objects"]}), self.sentences)
        if self.trusted is None:
            world.setdefault("actions", {})
        return {**world, "plan": plan_data(self.plan["steps"], self.sentences)}

    def task(self) -> Task:
        """Raises Untranslatable, since a fault in it is the LLM's and not the user's."""
        domain, problem = self.trusted or (None, None)
        data = self.data()
        if domain is not None and problem is not None:
            domain = replace(domain, constants={**domain.constants, **problem.objects})
            data.pop("objects", None)
        try:
            task = taskfile.task_from_data(data, domain=domain)
        except InputError as error:
            raise rejection(error) from None
        return task if not self.trusted or problem is None else replace(task, domain=self.trusted[0], problem=problem)

    def set_aside(self) -> list[Sentence]:
        """The sentences that became nothing."""
        used = cited([self.world, self.plan])
        return [sentence for sentence in self.sentences if sentence.section and sentence.number not in used]


def translate_task(
    service: Service, text: TaskText, trusted: Trusted | None = None, *, check_meaning: bool
) -> TaskTranslation:
    """Raises Untranslatable unless the translation passes its checks, after any repairs."""
    if service.saved and service.saved.strip():
        service.saved = upgraded(service.saved, text, strict=service.options.audits)
    requests = _Requests(service, text, trusted)
    repairs = service.options.repairs_allowed
    while True:
        translation = requests.translate()
        if unsaid := translation.plan["unsupported"]:
            # The world never saw the steps, so it may well lack something that one of them needs.
            findings = [Finding("unsupported", f"the LLM could not express {each!r}") for each in unsaid]
            for_world, for_plan = findings, findings
            repairs *= trusted is None
        else:
            for_world, for_plan = requests.unfaithful(translation) if check_meaning else ([], [])
        if not (for_world or for_plan):
            return translation
        if not repairs:
            raise Unresolved.of(list(dict.fromkeys([*for_world, *for_plan])))
        repairs -= 1
        requests.send_back(for_world, for_plan)


class _Requests:
    """The conversations about one text."""

    def __init__(self, service: Service, text: TaskText, trusted: Trusted | None) -> None:
        self._service = service
        self._outline = outline(service, text, rules_apart=text.has_rules_section and trusted is None)
        self._blank = TaskTranslation(text.sentences, EMPTY, _NO_PLAN, trusted)
        self._about_world: list[Message] = []
        self._about_plan: list[Message] = []
        self._rules = self._translate_rules() if self._outline.rules else self._blank

    def translate(self) -> TaskTranslation:
        trusted = self._blank.trusted
        world = self._blank if trusted and trusted.problem else self._translate_world()
        return self._translate_plan(world) if self._outline.steps else world

    def unfaithful(self, translation: TaskTranslation) -> tuple[list[Finding], list[Finding]]:
        """What the check of meaning finds in the world, and in the plan."""
        trusted, task = translation.trusted, translation.task()
        scope = (
            "" if trusted is None else prompt("scope", given="rules, start and goal" if trusted.problem else "rules")
        )
        read_back = describe_task(task)
        if trusted is not None:
            own = ("The plan",) if trusted.problem else ("The objects", "At the start", "The goal", "The plan")
            read_back = "\n\n".join(section for section in read_back.split("\n\n") if section.startswith(own))
        lines = numbered_lines(read_back)
        plan_start = next(number for number, line in lines.items() if line.startswith("The plan"))
        steps = {sentence.number for sentence in self._outline.steps}

        def in_plan(difference: Difference) -> bool:
            return bool(difference.sentences & steps) or max(difference.lines, default=0) >= plan_start

        def in_world(difference: Difference) -> bool:
            return min(difference.lines, default=0) < plan_start

        found = differences(self._service, translation.sentences, read_back, scope)
        return [each.finding for each in filter(in_world, found)], [each.finding for each in filter(in_plan, found)]

    def send_back(self, for_world: Sequence[Finding], for_plan: Sequence[Finding]) -> None:
        for history, findings in ((self._about_world, for_world), (self._about_plan, for_plan)):
            if history and findings:
                history.append(sent_back("unfaithful", findings))

    def _translate_rules(self) -> TaskTranslation:
        def read(part: Json) -> tuple[TaskTranslation, Iterable[Finding]]:
            translation = self._blank._replace(world=part)
            translation.task()
            return translation, self._world_faults(part, self._outline.rules)

        instructions = prompt("world", part="rules", notation=prompt("notation"), given=prompt("rules"))
        return self._ask(schemas.RULES, instructions, shown(self._outline.rules), read, [])

    def _translate_world(self) -> TaskTranslation:
        earlier, trusted = self._rules.world, self._blank.trusted
        # What the rules alone could not place is seen again, beside the objects.
        sentences = [*(each for each in self._outline.rules if each.number in earlier["remarks"]), *self._outline.world]

        def read(part: Json) -> tuple[TaskTranslation, Iterable[Finding]]:
            translation = self._blank._replace(world=merged(earlier, part))
            task = translation.task()
            findings = self._world_faults(translation.world, sentences)
            if trusted is None and task.problem.goal == AllOf() and not translation.world["rules"]:
                findings.append(Finding("vacuous", "the translation has no goal"))
            return translation, findings

        text = "\n".join(
            [shown(sentences), "", "The plan, in no order:", *(f"- {each}" for each in self._outline.vocabulary)]
        )
        if trusted is not None:
            instructions = prompt("start", notation=prompt("notation"), declarations=declarations(self._blank.task()))
            return self._ask(schemas.START, instructions, text, read, self._about_world)
        given = prompt("whole")
        if self._outline.rules:
            given += "\n\n" + prompt("rest", declarations=declarations(self._rules.task(), in_full=True))
        instructions = prompt("world", part="world", notation=prompt("notation"), given=given)
        return self._ask(schemas.WORLD, instructions, text, read, self._about_world)

    def _translate_plan(self, world: TaskTranslation) -> TaskTranslation:
        steps = self._outline.steps

        def read(part: Json) -> tuple[TaskTranslation, Iterable[Finding]]:
            translation = world._replace(plan=part)
            if part["unsupported"]:
                return translation, ()
            if misfits := list(step_faults(translation.task())):
                raise Unresolved.of(misfits)
            return translation, [*unaccounted(part, steps, world.sentences), *order_faults(part["steps"], steps)]

        instructions = prompt("plan", declarations=declarations(world.task()))
        return self._ask(
            schemas.PLAN, instructions, shown(sorted([*steps, *self._outline.context])), read, self._about_plan
        )

    def _world_faults(self, world: Json, sentences: Sequence[Sentence]) -> list[Finding]:
        findings = list(unaccounted(world, sentences, self._blank.sentences))
        # Nothing reads a saved reply back.
        return findings if self._service.saved else [*findings, *phrase_faults(world)]

    def _ask(
        self,
        schema: schemas.Schema,
        instructions: str,
        text: str,
        read: Callable[[Json], tuple[TaskTranslation, Iterable[Finding]]],
        history: list[Message],
    ) -> TaskTranslation:
        def read_reply(reply: str) -> tuple[Any, list[Finding]]:
            part = schemas.fitting(reply, schema)
            if part["unsupported"] and schema is not schemas.PLAN:
                return None, [
                    Finding("unsupported", f"the LLM could not express {part['unsupported'][0]!r}", final=True)
                ]
            translation, findings = read(part)
            return translation, list(findings) if self._service.options.audits else []

        translation: TaskTranslation = self._service.translate(instructions, text, read_reply, schema, history)
        return translation
