"""PDDL text to nested lists of lower-case words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kripke.text.diagnostics import InputError, Location
from kripke.text.limits import over_limit, too_deep_at
from kripke.text.source import Source
from translator.reading.wrapping import locate, unwrap

if TYPE_CHECKING:
    from lark import Lark, Token

_TOKEN = re.compile(r";[^\n]*|[()]|[^\s();][^\s();?]*")
_PARENTHESIS = re.compile(r";[^\n]*|[()]")
_ACTION_PARTS = (":parameters", ":precondition", ":duration", ":condition", ":effect")


class Form:
    """A list in parentheses. Words keep no position: an error finds theirs again from the list's."""

    __slots__ = ("items", "offset")

    def __init__(self, items: list[Form | str], offset: int) -> None:
        self.items = items
        self.offset = offset

    @property
    def head(self) -> str:
        """The first item if it is a word, else the empty string."""
        first = self.items[0] if self.items else ""
        return first if isinstance(first, str) else ""


class _Builder:
    """Lark calls these as it parses, so no tree is built."""

    def start(self, children: list[Form | str]) -> list[Form | str]:
        return children

    def form(self, children: list[Any]) -> Form:
        return Form(children[1:], children[0].start_pos)

    def flat_form(self, children: list[Token]) -> Form:
        words: list[Form | str] = [*children[0][1:-1].lower().replace("?", " ?").split()]
        return Form(words, children[0].start_pos or 0)

    def word(self, children: list[Token]) -> str:
        return children[0].lower()


@cache
def _parser() -> Lark:
    from lark import Lark

    grammar = Path(__file__).with_name("forms.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Builder())


class PddlFile:
    """A PDDL file: its forms, and the errors that point into it."""

    def __init__(self, source: Source) -> None:
        from lark import UnexpectedInput

        text = unwrap(source, r"^[ \t]*\((?:define|:)").text
        self.source = Source(re.sub(r"\A(?:\s*#[^\n]*)+", lambda title: "\n" * title[0].count("\n"), text), source.name)
        if (offset := too_deep_at(self.source.text, _PARENTHESIS)) is not None:
            raise over_limit("nesting", locate(self.source, offset))
        try:
            items: Any = _parser().parse(self.source.text)
        except UnexpectedInput:
            raise self._unbalanced() from None
        self.root = Form(items, -1)

    def error(self, form: Form, index: int | None, message: str, category: str = "syntax") -> InputError:
        """An error at a form, or at one of its items."""
        offset = max(form.offset, 0) if index is None else self._extent(form, index)
        return InputError.at(locate(self.source, offset), message, category)

    def warning(self, form: Form, index: int, message: str) -> str:
        where = locate(self.source, self._extent(form, index))
        return f"{where.file}:{where.line}: {message}"

    def unsupported(self, form: Form, index: int | None, what: str, advice: str = "") -> InputError:
        return self.error(form, index, f"{what} are not supported{advice and '; '}{advice}", "unsupported")

    def locate_all(self, places: Mapping[str, tuple[Form, int]]) -> dict[str, Location]:
        """The locations of many items, in one pass over the text."""
        text, located = self.source.text, {}
        line, counted = 1, 0
        for offset, name in sorted((self._extent(*place), name) for name, place in places.items()):
            line, counted = line + text.count("\n", counted, offset), offset
            located[name] = Location(self.source.name, line, offset - text.rfind("\n", 0, offset))
        return located

    def text(self, form: Form) -> str:
        """A form as it was written, on one line."""
        written = self.source.text[form.offset : self._extent(form, len(form.items)) + 1]
        return " ".join(re.sub(r";.*", "", written).split()).replace("( ", "(").replace(" )", ")")

    def form(self, parent: Form, index: int, wanted: str) -> Form:
        item = parent.items[index] if index < len(parent.items) else None
        if not isinstance(item, Form):
            raise self._expected(parent, index, wanted)
        return item

    def word(self, parent: Form, index: int, wanted: str) -> str:
        item = parent.items[index] if index < len(parent.items) else None
        if not isinstance(item, str):
            raise self._expected(parent, index, wanted)
        return item

    def _expected(self, parent: Form, index: int, wanted: str) -> InputError:
        item = parent.items[index] if index < len(parent.items) else ")"
        return self.error(parent, index, f"expected {wanted}, found {item if isinstance(item, str) else '('!r}")

    def _extent(self, form: Form, index: int) -> int:
        """Where an item starts, or the form's `)` if it has no such item."""
        depth = 0
        for match in _TOKEN.finditer(self.source.text, form.offset + 1):
            token = match.group()
            if token[0] != ";":
                if depth == 0 and (index == 0 or token == ")"):
                    return match.start()
                index -= depth == 0
                depth += (token == "(") - (token == ")")
        return max(form.offset, 0)

    def _unbalanced(self) -> InputError:
        """The count shows only that a parenthesis is missing. The first keyword at the wrong depth shows where."""
        opened: list[int] = []
        closed_at: dict[int, int] = {}
        previous = ""
        for match in _TOKEN.finditer(self.source.text):
            token = match.group().lower()
            if token == "(":
                opened.append(match.start())
            elif token == ")":
                if not opened:
                    return self._surplus(match.start())
                opened.pop()
                closed_at[len(opened)] = match.start()
            elif token in _ACTION_PARTS or (token[0] == ":" and previous == "("):
                around = len(opened) - (previous == "(")
                expected = 1 if previous == "(" else 2
                if around > expected:
                    return self._unclosed(opened[expected], f" before {token}")
                if around < expected and around in closed_at:
                    return self._surplus(closed_at[around])
            previous = previous if token[0] == ";" else token
        return self._unclosed(opened[-1] if opened else 0, "")

    def _unclosed(self, offset: int, when: str) -> InputError:
        return self.error(Form([], offset), None, f"this '(' is not closed{when}; add a ')' in or after it")

    def _surplus(self, offset: int) -> InputError:
        return self.error(Form([], offset), None, "there is one ')' too many, here or shortly before; remove it")
