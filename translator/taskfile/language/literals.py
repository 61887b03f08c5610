"""Values as a task file gives them in plain YAML."""

from __future__ import annotations

from translator.documents.node import Node
from translator.values import Record, Undefined, Value, call, kind_of
from translator.values.literals import literal, literal_kind

_WORDS = {"true": True, "false": False}


def read_value(node: Node, kind: str | None = None) -> Value:
    """Plain YAML data. Text that looks like a date, a time or a duration is one, unless `kind` asks for a string."""
    value: Value | Undefined
    if isinstance(node.value, list):
        value = tuple([read_value(item) for item in node.value])
    elif isinstance(node.value, dict):
        value = Record([(key.text(), read_value(field)) for key, field in node.entries()])
    elif node.value is None or kind == "string":
        value = node.value
    elif node.literal:
        value = _WORDS[node.value.lower()] if node.value.lower() in _WORDS else call("number", [node.value])  # type: ignore[assignment]
    else:
        value = node.value if literal_kind(node.value) in (None, "number") else literal(node.value)
    if isinstance(value, Undefined):
        raise node.error(value.why, "value")
    if kind and value is not None and kind_of(value) != kind:
        raise node.error(f"expected a {kind}, found a {kind_of(value)}", "type")
    return value
