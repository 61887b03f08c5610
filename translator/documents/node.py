"""A value of a YAML, JSON or Python document that knows where it came from.

Scalars stay text, so `on`, `no` and `1.10` are names until a reader asks for something else.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from kripke.text.diagnostics import Diagnostic, InputError, Location
from kripke.text.limits import limit
from kripke.text.source import Source
from kripke.text.suggestions import did_you_mean

#: Keys that people bring from other formats, and ours.
_OUR_KEYS = {
    "args": "arguments",
    "assumptions": "assume",
    "constants": "objects",
    "constraints": "rules",
    "dependencies": "after",
    "depends_on": "after",
    "derived": "means",
    "enum": "values",
    "fluents": "facts",
    "init": "initial",
    "initial_state": "initial",
    "needs": "after",
    "params": "parameters",
    "pre": "requires",
    "precondition": "requires",
    "preconditions": "requires",
    "predicates": "facts",
    "range": "values",
    "steps": "plan",
    "tools": "actions",
    "type": "values",
}


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """`value` is text, None, a list of nodes, or a dict from each key's text to its key and value nodes."""

    value: str | list[Node] | dict[str, tuple[Node, Node]] | None
    source: Source
    line: int = 0
    column: int = 0
    #: Python data has no lines, so its errors give the way to the value, such as `actions.deploy.effects[0]`.
    path: str = ""
    #: The text was written as a number, `true` or `false`, and not as a string.
    literal: bool = False

    @property
    def where(self) -> Location | None:
        return Location(self.source.name, self.line, self.column) if self.line else None

    def error(self, message: str, category: str = "input", offset: int | None = None) -> InputError:
        """An error at this value, or at `offset` in its text."""
        if not self.line:
            located = f"{self.path}: {message}" if self.path else message
            return InputError(Diagnostic(located, self.source.name, category=category))
        return InputError.at(self.where if offset is None else self._locate(offset), message, category)

    def _locate(self, offset: int) -> Location | None:
        """Folding and indentation change only white space, so count the other characters."""
        text = self.text()
        before = len("".join(text[:offset].split()))
        past_the_end = offset >= len(text.rstrip())
        for line, content in enumerate(self.source.text.split("\n")[self.line - 1 :], self.line):
            start = self.column - 1 if line == self.line else 0
            opening = content[start : start + 1] if line == self.line else ""
            if opening in ("|", ">"):
                continue
            for column in range(start + (opening in ("'", '"')), len(content)):
                if not content[column].isspace():
                    if before == past_the_end:
                        return Location(self.source.name, line, column + 1 + past_the_end)
                    before -= 1
        return self.where

    def _expected(self, what: str) -> InputError:
        kinds = {str: "text", list: "a list", dict: "a mapping", type(None): "nothing"}
        return self.error(f"expected {what}, found {kinds[type(self.value)]}", "type")

    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        if isinstance(self.value, dict):
            raise self.error("expected text, found a mapping; text that has ': ' or starts with '{' needs quotes")
        raise self._expected("text")

    def boolean(self) -> bool:
        if not isinstance(self.value, str) or self.value.lower() not in ("true", "false"):
            raise self.error("expected `true` or `false`", "type")
        return self.value.lower() == "true"

    def items(self) -> list[Node]:
        """A list's items. Nothing is an empty list, and any other value is a list of one."""
        if self.value is None:
            return []
        return self.value if isinstance(self.value, list) else [self]

    def entries(self) -> list[tuple[Node, Node]]:
        """A mapping's keys and values. Nothing is an empty mapping."""
        if self.value is None:
            return []
        if not isinstance(self.value, dict):
            raise self._expected("a mapping of `key: value` lines")
        return list(self.value.values())

    def get(self, key: str) -> Node | None:
        """The value at `key`, if this is a mapping and the value is not null."""
        entry = self.value.get(key) if isinstance(self.value, dict) else None
        return entry[1] if entry and entry[1].value is not None else None

    def fields(self, allowed: Collection[str]) -> dict[str, Node]:
        """A mapping's values by key. A key that is not allowed is an error."""
        found = {}
        for key, value in self.entries():
            name = key.text()
            if name not in allowed:
                ours = _OUR_KEYS.get(name.lower(), "")
                hint = f"; did you mean {ours!r}?" if ours in allowed else did_you_mean(name, allowed)
                raise key.error(f"unknown key {name!r}{hint}", "name")
            found[name] = value
        return found


#: The stand-in for a key that is left out.
NOTHING = Node(None, Source(""))


def add_entry(mapping: dict[str, tuple[Node, Node]], key: Node, value: Node) -> None:
    name = key.text()
    if name in mapping:
        first = mapping[name][0].line
        earlier = f" (first on line {first})" if first else ""
        raise key.error(f"the key {name!r} appears twice{earlier}; merge the two, or rename one", "name")
    mapping[name] = (key, value)


def document_depth() -> int:
    """Far less than an expression's, since the YAML scanner takes time quadratic in depth."""
    return max(limit("nesting") // 500, 20)


def too_deep(node: Node) -> InputError:
    message = f"lists and mappings nest more than {document_depth():,} deep"
    return node.error(f"{message}; set PLANPROOF_MAX_NESTING to raise the limit, which is 1/500 of it", "limit")
