"""`llm-task`: the LLM fills in a task file, and our own reader and compiler do the rest.

The rules, the problem and the plan are three requests. The first two never see the plan, so they cannot be bent to
fit it, and the first is the same for every task of a domain, so the cache pays for it once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from kripke.text.diagnostics import InputError
from translator import taskfile
from translator.llm import schemas
from translator.llm.extract import extract_json
from translator.llm.faults import Finding, Unresolved, rejection
from translator.llm.quotes import coverage, enforcement, step_order, unquoted_headings
from translator.llm.service.conversation import Service, prompt
from translator.llm.steps import step_matches
from translator.llm.text import TaskText
from translator.task import Domain, Task, Untranslatable

T = TypeVar("T")
Json = dict[str, Any]


class TaskTranslation(NamedTuple):
    task: Task
    #: The contents of its task file, quotes included.
    data: Json
    #: The sentences that the LLM set aside as restricting nothing.
    remarks: list[str]


def translate_task(service: Service, text: TaskText) -> TaskTranslation:
    if not (text.rules and text.problem and text.plan is not None):
        text = _sorted(service, text)
    return _Translation(service, text).run()


class _Translation:
    def __init__(self, service: Service, text: TaskText) -> None:
        self._service, self._text = service, text
        self._remarks: list[str] = []

    def run(self) -> TaskTranslation:
        text, notation = self._text, prompt("notation")
        rules, domain = self._part(schemas.DOMAIN, prompt("domain", notation=notation), text.rules, self._read_domain)
        asked = prompt("problem", notation=notation, declarations=_declarations(rules, "types", "objects", "facts"))
        problem = self._part(schemas.PROBLEM, asked, text.problem, lambda part: self._read_problem(part, domain))
        data = {"version": 1, "domain": rules, **problem, "plan": []}
        if text.plan:
            known = rules | {"objects": _merged(rules.get("objects", {}), problem.get("objects", {}))}
            asked = prompt("plan", declarations=_declarations(known, "types", "objects", "actions"))
            data = self._part(schemas.PLAN, asked, text.plan, lambda part: self._read_plan(part, data))
        return TaskTranslation(_accepted(taskfile.task_from_data, data), data, self._remarks)

    def _part(
        self,
        schema: schemas.Schema,
        instructions: str,
        sentences: Sequence[str],
        read: Callable[[Json], tuple[T, Iterable[Finding]]],
    ) -> T:
        def read_reply(reply: str) -> tuple[tuple[T, list[str]] | None, list[Finding]]:
            part = _fitting(reply, schema)
            if part["unsupported"]:
                reason = f"the LLM could not express {part['unsupported'][0]!r}"
                return None, [Finding("unsupported", reason, final=True)]
            part["remarks"] += unquoted_headings(sentences, [*_quotes(part), *part["remarks"]])
            value, findings = read(part)
            return (value, part["remarks"]), list(findings) if self._service.options.audits else []

        answer = self._service.translate(instructions, "\n".join(sentences), read_reply, schema)
        assert answer is not None
        self._remarks += answer[1]
        return answer[0]

    def _read_domain(self, part: Json) -> tuple[tuple[Json, Domain], Iterable[Finding]]:
        data = _pruned(
            types=[
                {entry["name"]: entry["supertype"]} if entry["supertype"] else entry["name"] for entry in part["types"]
            ],
            objects=_objects(part),
            facts=_by_signature(part["facts"], lambda fact: _pruned(**fact | {"signature": None})),
            actions=_by_signature(part["actions"], _action),
            rules=part["rules"],
        )
        domain = _accepted(taskfile.domain_from_data, data)
        return (data, domain), _accounting(self._text.rules, part, _conditions(part))

    def _read_problem(self, part: Json, domain: Domain) -> tuple[Json, Iterable[Finding]]:
        items = {key: _items(part[key]) for key in ("initial", "unknown", "goal")}
        data = _pruned(objects=_objects(part), **items, rules=part["rules"])
        _accepted(lambda data: taskfile.problem_from_data(data, domain), data)
        findings = _accounting(self._text.problem, part, [part["goal"], part["rules"], part["unknown"]])
        if not (items["goal"] or part["rules"] or domain.rules):
            findings.append(Finding("vacuous", "the translation has no goal"))
        return data, findings

    def _read_plan(self, part: Json, so_far: Json) -> tuple[Json, Iterable[Finding]]:
        plan = [{key: step[key] for key in ("action", "arguments", "quote")} for step in part["steps"]]
        data = so_far | _pruned(objects=_merged(so_far.get("objects", {}), _objects(part))) | {"plan": plan}
        task = _accepted(taskfile.task_from_data, data)
        objects = {**task.domain.constants, **task.problem.objects}
        for number, step in enumerate(task.plan, 1):
            action = task.domain.actions.get(step.action)
            if action is None or len(action.parameters) != len(step.arguments):
                raise Untranslatable(f"step {number} fits the signature of no action", "type")
            if strangers := [name for name in step.arguments if name not in objects and not name.isdigit()]:
                raise Untranslatable(f"step {number} names {strangers[0]!r}, which is not a declared object", "type")
        findings = list(step_order(self._text.plan or (), self._text.listed, task.plan, part["remarks"]))
        findings += step_matches(task.domain, objects, task.plan, self._text.listed, part["remarks"])
        return data, findings


def _sorted(service: Service, text: TaskText) -> TaskText:
    """Have the LLM divide the sentences that the layout does not. It answers in numbers, so it can alter none."""
    sentences = [*text.rules, *text.problem]

    def read(reply: str) -> tuple[TaskText, list[Finding]]:
        parts = _fitting(reply, schemas.SORT)
        if sorted(number for numbers in parts.values() for number in numbers) != list(range(1, len(sentences) + 1)):
            raise Untranslatable(f"each number from 1 to {len(sentences)} must be in exactly one list", "uncovered")
        rules, problem, plan = ([sentences[n - 1] for n in sorted(parts[key])] for key in ("rules", "problem", "plan"))
        if text.plan is not None:
            return TaskText(tuple(rules), (*problem, *plan), text.plan, text.listed), []
        if not plan:
            raise Untranslatable("no sentence of the text was found to be a step of the plan", "uncovered")
        return TaskText(tuple(rules), tuple(problem), tuple(plan), listed=False), []

    numbered = "\n".join(f"{number}. {sentence}" for number, sentence in enumerate(sentences, 1))
    return service.translate(prompt("sort"), numbered, read, schemas.SORT)


def _fitting(reply: str, schema: schemas.Schema) -> Json:
    """The part of the reply that `schema` asks for."""
    title, found = schema["title"], extract_json(reply)
    if title not in found:
        raise Untranslatable(f"the reply's JSON has no key {title!r}", "format")
    if misfits := list(schemas.misfits(found[title], schema["properties"][title], title)):
        raise Unresolved.of([Finding("format", f"the reply does not fit the schema: {misfit}") for misfit in misfits])
    part: Json = found[title]
    return part


def _accepted(read: Callable[[Json], T], data: Json) -> T:
    try:
        return read(data)
    except InputError as error:
        raise rejection(error) from None


def _accounting(sentences: Sequence[str], part: Json, conditions: list[Any]) -> list[Finding]:
    faults = list(coverage(sentences, _quotes(part), part["remarks"]))
    return faults or list(enforcement(sentences, _quotes(conditions)))


def _conditions(domain: Json) -> list[Any]:
    """The entries that can stand in the way of a step or of an effect."""
    effects = [group for action in domain["actions"] for group in action["effects"]]
    return [
        domain["rules"],
        [action["requires"] for action in domain["actions"]],
        [fact for fact in domain["facts"] if fact["means"] or fact["values"]],
        [group for group in effects if any("if" in item.split() for item in group["items"])],
    ]


def _quotes(value: object) -> Iterator[str]:
    """The quote of each entry that says something."""
    if isinstance(value, dict):
        if "quote" in value and not all(item.lower() == "true" for item in value.get("items", [""])):
            yield value["quote"]
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from _quotes(inner)


def _action(action: Json) -> Json:
    lists = {key: _items(action[key]) for key in ("requires", "effects")}
    return _pruned(phrase=action["phrase"], quote=action["quote"], **lists)


def _by_signature(entries: list[Json], body: Callable[[Json], Json]) -> Json:
    declared: Json = {}
    for entry in entries:
        if entry["signature"] in declared:
            raise Untranslatable(f"{entry['signature']!r} is declared twice", "type")
        declared[entry["signature"]] = body(entry)
    return declared


def _items(groups: list[Json]) -> list[Json]:
    return [{"item": item, "quote": group["quote"]} for group in groups for item in group["items"]]


def _objects(part: Json) -> dict[str, list[str]]:
    return _merged(*({entry["type"]: [entry["name"]]} for entry in part["objects"]))


def _merged(*groups: dict[str, list[str]]) -> dict[str, list[str]]:
    merged: dict[str, dict[str, None]] = {}
    for group in groups:
        for kind, names in group.items():
            merged.setdefault(kind, {}).update(dict.fromkeys(names))
    return {kind: list(names) for kind, names in merged.items()}


def _pruned(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}


def _declarations(domain: Json, *keys: str) -> str:
    """The domain's vocabulary. What an action needs and does is left out, so that nothing can be fitted to it."""
    shown = {key: domain[key] for key in keys if key in domain}
    for key in shown.keys() & {"facts", "actions"}:
        shown[key] = {
            signature: {field: body[field] for field in ("phrase", "values", "means") if field in body}
            for signature, body in shown[key].items()
        }
    return taskfile.write_data(shown).strip()
