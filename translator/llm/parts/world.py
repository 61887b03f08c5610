"""The world: a reply's rules, start and goal, as the contents of a task file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from translator import taskfile
from translator.llm import schemas
from translator.llm.faults import Finding
from translator.llm.schemas import Json
from translator.llm.text import Sentence
from translator.task import Task, Untranslatable

#: The `quote` of an item that comes from no sentence.
ASSUMED = "assumed: the text leaves this to common sense"
EMPTY: Json = {key: [] for key in schemas.WORLD["properties"]["world"]["properties"]}
_OF_AN_ACTION = ("requires", "effects", "outcomes")
_OF_THE_PROBLEM = ("initial", "unknown", "assume", "goal", "rules")
#: The lists whose entries have a name, and the key that starts with it.
_NAMED = {"types": "name", "facts": "signature", "actions": "signature", "rules": "name"}


def merged(earlier: Json, later: Json) -> Json:
    """A later entry replaces an earlier one of the same name."""
    world = {key: [*earlier[key], *later.get(key, ())] for key in earlier}
    for key, field in _NAMED.items():
        replaced = {_name(entry[field]) for entry in later.get(key, ())}
        world[key] = [entry for entry in earlier[key] if _name(entry[field]) not in replaced] + later.get(key, [])
    return world


def claims(world: Json) -> list[Json]:
    """The entries that say what holds or happens, as against those that only give names."""
    of_actions = [group for action in world["actions"] for key in _OF_AN_ACTION for group in action[key]]
    return [*of_actions, *(entry for key in _OF_THE_PROBLEM for entry in world[key])]


def keeping(world: Json, keep: Callable[[Json], bool]) -> Json:
    """The world with only some of its claims."""

    def kept(holder: Json, keys: Sequence[str]) -> Json:
        return holder | {key: list(filter(keep, holder[key])) for key in keys}

    return kept(world, _OF_THE_PROBLEM) | {"actions": [kept(action, _OF_AN_ACTION) for action in world["actions"]]}


def world_data(world: Json, sentences: Sequence[Sentence]) -> Json:
    """All of a task file but its plan, with each item's sentences as its `quote`."""
    texts = {sentence.number: sentence.text.strip() for sentence in sentences}

    def quote(entry: Json, otherwise: str | None = ASSUMED) -> str | None:
        return " ".join(texts[number] for number in entry["sentences"] if number in texts) or otherwise

    def items(groups: list[Json]) -> list[Json]:
        return [{"item": item, "quote": quote(group)} for group in groups for item in group["items"]]

    def fact(entry: Json) -> Json:
        return _pruned(**{key: entry[key] for key in ("values", "means", "phrase")}, quote=quote(entry, None))

    def action(entry: Json) -> Json:
        outcomes = [items([outcome]) for outcome in entry["outcomes"]]
        effects = items(entry["effects"]) + ([_pruned(one_of=outcomes, fair=entry["fair"])] if outcomes else [])
        return _pruned(
            phrase=entry["phrase"], quote=quote(entry, None), requires=items(entry["requires"]), effects=effects
        )

    objects: dict[str, list[str]] = {}
    for entry in world["objects"]:
        objects[entry["type"]] = list(dict.fromkeys([*objects.get(entry["type"], ()), *entry["names"]]))
    return _pruned(
        types=[
            {entry["name"]: entry["supertype"]} if entry["supertype"] else entry["name"] for entry in world["types"]
        ],
        objects=objects,
        facts=_by_signature(world["facts"], fact),
        actions=_by_signature(world["actions"], action),
        **{key: items(world[key]) for key in _OF_THE_PROBLEM if key != "rules"},
        rules=[{"name": rule["name"], "rule": rule["rule"], "quote": quote(rule)} for rule in world["rules"]],
    )


def phrase_faults(world: Json) -> Iterator[Finding]:
    """The read-back is made of the phrases, so it would hide a slip between two that read alike."""
    for key in ("facts", "actions"):
        for phrase, times in Counter(entry["phrase"] for entry in world[key] if entry["phrase"]).items():
            if times > 1:
                yield Finding("format", f"two {key} have the phrase {phrase!r}; give each its own")
        for entry in world[key]:
            for parameter in re.findall(r"[(,]\s*(\w+)", entry["signature"]):
                if entry["phrase"] and f"{{{parameter}}}" not in entry["phrase"]:
                    yield Finding("format", f"the phrase of {entry['signature']!r} lacks {{{parameter}}}")


def declarations(task: Task, *, in_full: bool = False) -> str:
    """The task's vocabulary. What holds, and what actions need and do, is left out: nothing can be fitted to it."""
    data = taskfile.task_to_data(task)
    if in_full:
        return taskfile.write_data({key: data[key] for key in data if key not in ("version", "plan")}).strip()
    domain = data.get("domain", data)
    shown = _pruned(types=domain.get("types"), objects=domain.get("objects"))
    if domain is not data and "objects" in data:
        shown["more objects"] = data["objects"]
    for key in ("facts", "actions"):
        shown[key] = {signature: _vocabulary(body) for signature, body in (domain.get(key) or {}).items()}
    return taskfile.write_data(shown).strip()


def _vocabulary(body: object) -> object:
    if not isinstance(body, dict):
        return body
    return {field: body[field] for field in ("phrase", "values", "means", "parameters") if field in body} or None


def _name(signature: str) -> str:
    return signature.partition("(")[0].strip()


def _by_signature(entries: list[Json], body: Callable[[Json], Json]) -> Json:
    declared: Json = {}
    for entry in entries:
        if entry["signature"] in declared:
            raise Untranslatable(f"{entry['signature']!r} is declared twice", "type")
        declared[entry["signature"]] = body(entry)
    return declared


def _pruned(**fields: Any) -> Json:
    return {key: value for key, value in fields.items() if value}
