"""The JSON that is asked for, within the rules of strict structured output, and the check that a reply fits.

Some servers do not enforce a schema, so every reply is checked here too.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from translator.llm.extract import extract_json
from translator.llm.faults import Finding, Unresolved
from translator.task import Untranslatable

Schema = Mapping[str, Any]
Json = dict[str, Any]

TEXT = {"type": "string"}
TEXT_OR_NULL = {"type": ["string", "null"]}
_NUMBER = {"type": "integer"}
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object", type(None): "null"}


def record(**fields: Schema) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def array(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def part(title: str, **fields: Schema) -> Schema:
    """Each part has its own key, so that one saved reply can hold them all."""
    return {"title": title, **record(**{title: record(**fields)})}


def _cited(**fields: Schema) -> Schema:
    """Entries that name the sentences they come from."""
    return array(record(sentences=array(_NUMBER), **fields))


_GROUPS = _cited(items=array(TEXT))
_OBJECTS = _cited(type=TEXT, names=array(TEXT))
_LEFT_OUT = {"remarks": array(_NUMBER), "unsupported": array(TEXT)}
_START = {"initial": _GROUPS, "unknown": _GROUPS, "assume": _GROUPS, "goal": _GROUPS}
_WORLD = {
    "types": array(record(name=TEXT, supertype=TEXT_OR_NULL)),
    "objects": _OBJECTS,
    "facts": _cited(signature=TEXT, values=TEXT_OR_NULL, means=TEXT_OR_NULL, phrase=TEXT),
    "actions": _cited(
        signature=TEXT, phrase=TEXT, requires=_GROUPS, effects=_GROUPS, outcomes=_GROUPS, fair={"type": "boolean"}
    ),
    **_START,
    "rules": _cited(name=TEXT, rule=TEXT),
    **_LEFT_OUT,
}

OUTLINE = part(
    "outline",
    steps=array(_NUMBER),
    context=array(_NUMBER),
    asides=array(record(sentence=_NUMBER, text=TEXT)),
    vocabulary=array(TEXT),
)
RULES = part("rules", **_WORLD)
WORLD = part("world", **_WORLD)
START = part("start", objects=_OBJECTS, **_START, **_LEFT_OUT)
PLAN = part("plan", objects=_OBJECTS, steps=_cited(action=TEXT, arguments=array(TEXT)), **_LEFT_OUT)
MEANING = part(
    "meaning",
    sentences=array(record(number=_NUMBER, lines=array(_NUMBER), fault=TEXT_OR_NULL)),
    lines=array(record(number=_NUMBER, sentences=array(_NUMBER), fault=TEXT_OR_NULL)),
)


def fitting(reply: str, schema: Schema) -> Json:
    """The part of the reply that `schema` asks for."""
    title, found = schema["title"], extract_json(reply)
    if title not in found:
        raise Untranslatable(f"the reply's JSON has no key {title!r}", "format")
    if faults := list(misfits(found[title], schema["properties"][title], title)):
        raise Unresolved.of([Finding("format", f"the reply does not fit the schema: {fault}") for fault in faults])
    fitted: Json = found[title]
    return fitted


def misfits(value: object, schema: Schema, path: str) -> Iterator[str]:
    """Each way in which `value` breaks the schema."""
    allowed = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
    if _JSON_TYPES.get(type(value)) not in allowed:
        yield f"{path} must be of type {' or '.join(allowed)}"
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from misfits(item, schema["items"], f"{path}[{index}]")
    elif isinstance(value, dict):
        fields = schema["properties"]
        yield from (f"{path} has the unknown key {key!r}" for key in value if key not in fields)
        for key, field in fields.items():
            yield from misfits(value[key], field, f"{path}.{key}") if key in value else [f"{path} lacks {key!r}"]
