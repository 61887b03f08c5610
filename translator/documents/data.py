"""A document's nodes as exact values: what a call was given, and what it returned."""

from __future__ import annotations

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from translator.documents.node import Node
from translator.values import Record, Value, number


def node_value(node: Node) -> Value:
    """Raises ValueError for a number that has no exact value, such as NaN."""
    if isinstance(node.value, list):
        return tuple([node_value(item) for item in node.value])
    if isinstance(node.value, dict):
        return Record([(name, node_value(field)) for name, (_, field) in node.value.items()])
    if node.value is None or not node.literal:
        return node.value
    return node.value.lower() == "true" if node.value.lower() in ("true", "false") else number(node.value)


def from_yaml(text: str) -> Value:
    """As in JSON, a date is a string. Raises ValueError if the text is not YAML."""
    from translator.documents.yaml_nodes import parse_verbatim

    try:
        return node_value(parse_verbatim(Source(text)))
    except InputError as error:
        raise ValueError(error.diagnostic.message.partition(";")[0]) from None
