"""Text or Python data to located nodes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from numbers import Number

from kripke.text.diagnostics import InputError
from kripke.text.limits import limit, over_limit
from kripke.text.source import Source
from translator.documents.curly_quotes import json_readings, with_likely_cause
from translator.documents.json_nodes import parse_json
from translator.documents.node import Node, add_entry, document_depth, too_deep
from translator.reading.wrapping import unwrap, with_straight_quotes

_LINE_COMMENT = re.compile(r"^[ \t]*+//.*", re.MULTILINE)
_TWO_READINGS = "curly and straight quotes are mixed in a way that has two readings; use straight ones"
_TOP_LEVEL_KEY = r"^(?:goal|rules|plan|initial|unknown|assume|facts|actions|objects):[ \t]*\S"


def parse_document(source: Source) -> Node:
    """Read JSON, JSON Lines or YAML."""
    source = source._replace(text=with_straight_quotes(unwrap(source, _TOP_LEVEL_KEY).text))
    json_error = None
    uncommented = _LINE_COMMENT.sub("", source.text)
    if uncommented.lstrip().startswith(("{", "[")):
        as_written = _try_json(source, uncommented)
        if isinstance(as_written, Node):
            return as_written
        json_error = as_written
        match [node for text in json_readings(uncommented) if isinstance(node := _try_json(source, text), Node)]:
            case [only]:
                return only
            case [first, _]:
                raise first.error(_TWO_READINGS)
    from translator.documents.yaml_nodes import parse_yaml

    try:
        return parse_yaml(source)
    except InputError as error:
        reported = json_error if json_error and re.match(r'[\s\[{]*["“]', uncommented) else error
        raise with_likely_cause(reported, source.text) from None


def _try_json(source: Source, text: str) -> Node | InputError:
    """Gives a syntax error back, since the text may yet be read in another way."""
    try:
        return parse_json(source._replace(text=text))
    except InputError as error:
        if error.diagnostic.category != "syntax":
            raise
        return error


def data_document(data: object, name: str) -> Node:
    """Read Python's lists, mappings and scalars, dataclasses, and objects with `model_dump`, as LLM SDKs return."""
    source = Source("", name)
    remaining, deepest = limit("yaml_nodes"), document_depth()
    root = Node(None, source)
    pending = [(root, data, 0)]
    while pending:
        node, value, depth = pending.pop()
        remaining -= 1
        if remaining < 0:
            raise over_limit("yaml_nodes")
        if depth > deepest:
            raise too_deep(root)
        if hasattr(value, "model_dump"):
            value = value.model_dump()
        elif is_dataclass(value) and not isinstance(value, type):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, Mapping):
            node.value = {}
            for key, item in value.items():
                key_text = _scalar_text(key)
                child = Node(None, source, path=f"{node.path}.{key_text}".removeprefix("."))
                add_entry(node.value, Node(key_text, source, path=child.path), child)
                pending.append((child, item, depth + 1))
        elif isinstance(value, list | tuple | set | frozenset):
            items = value if isinstance(value, list | tuple) else sorted(value, key=str)
            node.value = [Node(None, source, path=f"{node.path}[{index}]") for index in range(len(items))]
            pending += [(child, item, depth + 1) for child, item in zip(node.value, items, strict=True)]
        elif value is not None:
            node.value = _scalar_text(value)
            node.literal = isinstance(value.value if isinstance(value, Enum) else value, Number)
    return root


def _scalar_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    return str(value.value if isinstance(value, Enum) else value)
