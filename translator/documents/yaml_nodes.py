"""YAML to located nodes, from the parser's events: nothing is constructed, and no scalar is converted."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

import yaml

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError, Location
from kripke.text.limits import limit, over_limit
from kripke.text.source import Source
from translator.documents.curly_quotes import unwrap_scalar
from translator.documents.node import Node, add_entry, document_depth, too_deep
from translator.reading.wrapping import locate

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
#: What YAML 1.1 and 1.2 agree on. `no`, `007`, `1e5` and `10:30` stay text.
_LITERAL = re.compile(r"true|True|TRUE|false|False|FALSE|[-+]?(?:0|[1-9][0-9]*|[0-9]*\.[0-9]+(?:[eE][-+][0-9]+)?)")
_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "map", "seq"))
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
#: Long text counts as several values, or aliases of it would multiply work unchecked.
_CHARACTERS_PER_VALUE = 32
_PHANTOM_KEY = Node("", Source(""))
_HINTS = {
    "mapping values are not allowed": "check the indentation, put text that has ': ' in quotes, "
    "and give a parameter its type as `name in type`",
    "expected key": "check the indentation, and put text that starts with a bracket, a brace or a quote in quotes",
    "expected ',' or": "close the bracket, or put the whole of a text that has quotes, brackets or '?' in quotes",
    "expected '-'": "check the indentation of this list",
    "expected ':'": "write `key: value`, or start a list's item with '- '",
    "cannot start any token": "put text that starts with this character in quotes",
}


def parse_yaml(source: Source) -> Node:
    text = source.text
    if odd := _UNPRINTABLE.search(text):
        where = locate(source, odd.start())
        raise InputError.at(where, f"YAML may not hold the character {odd.group()!r}; remove it", "syntax")
    if not re.search(r"^ *-?\t", text, re.MULTILINE):
        return _parse(source)
    _refuse_mixed_indentation(source)
    try:
        return _parse(_without_tabs(source, 4))
    except InputError as error:
        # The keys of a list item line up with its first only if a tab is as wide as "- ".
        with suppress(InputError):
            return _parse(_without_tabs(source, 2))
        raise error


def parse_verbatim(source: Source) -> Node:
    """YAML that a program wrote, in which no slip of a person's is mended."""
    return _parse(source, verbatim=True)


def _parse(source: Source, verbatim: bool = False) -> Node:
    builder = _Builder(source, verbatim)
    try:
        for event in yaml.parse(source.text, _LOADER):
            check_time()
            builder.add(event)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, source) from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError.at(None, "this is not YAML: it holds a control character", "syntax") from None
    return builder.children[0] if builder.children else Node(None, source, 1, 1)


def _refuse_mixed_indentation(source: Source) -> None:
    """YAML forbids tabs in indentation, since their width is unknown. It is safe to guess if no guess matters."""
    indents = set(re.findall(r"^[ \t]*+(?=[^\s#])", source.text, re.MULTILINE))
    ordered = sorted(indents, key=lambda indent: len(indent.expandtabs(8)))
    for shorter, longer in pairwise(ordered):
        if any(len(shorter.expandtabs(width)) >= len(longer.expandtabs(width)) for width in (4, 8)):
            tabbed = longer if "\t" in longer else shorter
            line = 1 + next(n for n, text in enumerate(source.text.split("\n")) if text.startswith(tabbed))
            message = "tabs and spaces are mixed, so the indentation is ambiguous; indent with spaces"
            raise InputError.at(Location(source.name, line, 1), message, "syntax")


def _without_tabs(source: Source, width: int) -> Source:
    text = re.sub(r"^[ \t]+", lambda indent: indent.group().expandtabs(width), source.text, flags=re.MULTILINE)
    return Source(re.sub(r"^( *-)\t", r"\1 ", text, flags=re.MULTILINE), source.name)


def _syntax_error(error: yaml.MarkedYAMLError, source: Source) -> InputError:
    problem = error.problem or "cannot be read"
    mark = error.context_mark if "expected ':'" in problem else error.problem_mark
    hint = next((f"; {fix}" for symptom, fix in _HINTS.items() if symptom in problem), "")
    where = Location(source.name, mark.line + 1, mark.column + 1) if mark else Location(source.name, 1, 1)
    if "nesting depth" in problem:
        return too_deep(Node(None, source, where.line, where.column))
    return InputError.at(where, f"this is not YAML: {problem}{hint}", "syntax")


def _open_brackets(text: str) -> int:
    bare = _QUOTED.sub("", text)
    return bare.count("(") - bare.count(")")


class _Builder:
    def __init__(self, source: Source, verbatim: bool) -> None:
        self.source = source
        self.verbatim = verbatim
        #: What has been read of the innermost open collection. A mapping's keys and values alternate.
        self.children: list[Node] = []
        #: For each open collection: its node, its start event, its siblings, and `size` when it opened.
        self.open: list[tuple[Node, Any, list[Node], int]] = []
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.merge_keys: set[Node] = set()
        self.size = 0
        #: The depth of each collection's deepest value, which an alias carries along.
        self.heights: dict[Node, int] = {}
        self.largest, self.deepest = limit("yaml_nodes"), document_depth()
        #: The pieces so far of a text such as `at(a, b)`, which YAML cuts at its commas inside [] and {}.
        self.pieces: list[str] = []
        self.unclosed = 0

    def add(self, event: Any) -> None:
        node = Node(None, self.source, event.start_mark.line + 1, event.start_mark.column + 1)
        if self.unclosed:
            self._continue_text(event)
        elif (tag := getattr(event, "tag", None)) and tag not in _PLAIN_TAGS:
            raise node.error("YAML reads a leading '!' as a tag; write `not`, or put the text in quotes", "syntax")
        elif isinstance(event, yaml.ScalarEvent):
            self._scalar(node, event)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.open) >= self.deepest:
                raise too_deep(node)
            self.open.append((node, event, self.children, self.size))
            self.children = []
            self.size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close()
        elif isinstance(event, yaml.AliasEvent):
            self._alias(node, event.anchor or "")
        elif isinstance(event, yaml.DocumentStartEvent) and self.children:
            raise node.error("a second YAML document starts here; keep one task in each file", "syntax")
        if self.size > self.largest:
            raise over_limit("yaml_nodes", node.where)

    def _scalar(self, node: Node, event: Any) -> None:
        plain = not event.style and not event.tag
        node.value = None if plain and event.value in _NULLS else event.value
        node.literal = plain and _LITERAL.fullmatch(event.value) is not None
        at_top = len(self.open) == 1 and not self.open[0][1].flow_style and not self.verbatim
        if plain and at_top and len(self.children) % 2 and self.children[-1].value == "plan":
            node.value = node.value and self._with_line_breaks(event)
        if plain and event.value == "<<":
            self.merge_keys.add(node)
        self.children.append(node)
        size = 1 + len(event.value) // _CHARACTERS_PER_VALUE
        self.size += size
        if event.anchor:
            self.anchors[event.anchor] = (node, size)
        if self.verbatim:
            return
        if plain and "(" in event.value and self.open and self.open[-1][1].flow_style:
            self.unclosed = max(_open_brackets(event.value), 0)
            self.pieces = [event.value]
        if plain and not self.unclosed:
            unwrap_scalar(node)

    def _with_line_breaks(self, event: Any) -> str:
        """YAML would fold steps that are written one under another, without dashes, into one line."""
        start, end = event.start_mark, event.end_mark
        if start.line == end.line:
            return str(event.value)
        lines = self.source.text.split("\n")[start.line : end.line + 1]
        return "\n".join(lines)[start.column :]

    def _continue_text(self, event: Any) -> None:
        node = self.children[-1]
        if not isinstance(event, yaml.ScalarEvent) or event.tag or event.anchor:
            raise node.error("a '(' in this text is not closed; close it, or put the text in quotes", "syntax")
        if event.style:
            self.pieces.append('"' + event.value.replace("\\", "\\\\").replace('"', '\\"') + '"')
        elif event.value:
            self.pieces.append(event.value)
            self.unclosed = max(self.unclosed + _open_brackets(event.value), 0)
        if not self.unclosed:
            node.value = ", ".join(self.pieces)
            unwrap_scalar(node)
            # In `{key: at(a, b)}` YAML saw `b)` as a key, and will now send that key's empty value.
            if isinstance(self.open[-1][1], yaml.MappingStartEvent) and len(self.children) % 2 == 0:
                self.children.append(_PHANTOM_KEY)

    def _alias(self, node: Node, anchor: str) -> None:
        if anchor not in self.anchors:
            raise node.error(f"*{anchor} refers to no earlier &{anchor}; put text that starts with '*' in quotes")
        target, size = self.anchors[anchor]
        if len(self.open) + self.heights.get(target, 0) > self.deepest:
            raise too_deep(node)
        self.children.append(target)
        self.size += size

    def _close(self) -> None:
        node, start, siblings, size_before = self.open.pop()
        is_mapping = isinstance(start, yaml.MappingStartEvent)
        node.value = _mapping(self.children, self.merge_keys) if is_mapping else self.children
        self.heights[node] = 1 + max([self.heights.get(child, 0) for child in self.children], default=0)
        if start.anchor:
            self.anchors[start.anchor] = (node, self.size - size_before)
        self.children = siblings
        siblings.append(node)


def _mapping(children: list[Node], merge_keys: set[Node]) -> dict[str, tuple[Node, Node]]:
    mapping: dict[str, tuple[Node, Node]] = {}
    merged: list[Node] = []
    for key, value in zip(children[::2], children[1::2], strict=False):
        if key is _PHANTOM_KEY:
            if value.value is not None:
                raise value.error("put the text before this ':' in quotes", "syntax")
        elif key in merge_keys:
            merged += value.items()
        else:
            add_entry(mapping, key, value)
    for base in merged:
        for key, value in base.entries():
            mapping.setdefault(key.text(), (key, value))
    return mapping
