"""JSON to located nodes. The standard library judges the syntax, but keeps no positions."""

from __future__ import annotations

import json
import re

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError, Location
from kripke.text.limits import limit, over_limit
from kripke.text.source import Source
from translator.documents.node import Node, add_entry, document_depth, too_deep
from translator.reading.wrapping import locate

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}\n]|[^\s,:\[\]{}"]+', re.DOTALL)
_SPACE = re.compile(r"\s*")


def parse_json(source: Source) -> Node:
    """Several values in a row, as in JSON Lines, are a list."""
    _check_size(source)
    _check_syntax(source)
    open_nodes: list[tuple[Node, list[Node]]] = []
    children: list[Node] = []
    line, line_start = 1, 0
    for match in _TOKEN.finditer(source.text):
        check_time()
        token = match.group()
        if token == "\n":
            line, line_start = line + 1, match.end()
        elif token in "]}":
            node, siblings = open_nodes.pop()
            node.value = children
            if token == "}":
                node.value = {}
                for key, value in zip(children[::2], children[1::2], strict=True):
                    add_entry(node.value, key, value)
            children = siblings
        else:
            node = Node(None, source, line, match.start() - line_start + 1)
            children.append(node)
            if token in "[{":
                open_nodes.append((node, children))
                children = []
            elif token[0] == '"':
                # Half of a surrogate pair could not be printed later.
                node.value = json.loads(token).encode("utf-8", "replace").decode() if "\\" in token else token[1:-1]
            elif token != "null":
                node.value, node.literal = token, True
    return children[0] if len(children) == 1 else Node(children, source, 1, 1)


def _check_size(source: Source) -> None:
    """Comes first, because the standard library's parser recurses in C."""
    remaining, deepest, depth = limit("yaml_nodes"), document_depth(), 0
    for match in _TOKEN.finditer(source.text):
        check_time()
        first = source.text[match.start()]
        depth += (first in "[{") - (first in "]}")
        remaining -= first not in "]}\n"
        if depth > deepest or remaining < 0:
            where = locate(source, match.start())
            if remaining < 0:
                raise over_limit("yaml_nodes", where)
            raise too_deep(Node(None, source, where.line, where.column))


def _check_syntax(source: Source) -> None:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    position = 0
    try:
        while (space := _SPACE.match(source.text, position)) and space.end() < len(source.text):
            _, position = decoder.raw_decode(source.text, space.end())
    except json.JSONDecodeError as error:
        where = Location(source.name, error.lineno, error.colno)
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError.at(where, f"this is not JSON: {problem[0].lower()}{problem[1:]}", "syntax") from None
