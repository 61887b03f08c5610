"""Parses the expressions in a task file by the grammar in task.lark. No name is resolved here."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from kripke.deadline import check_time
from kripke.text.lalr.driver import END, ListBuilder, load_tables, parse
from kripke.text.limits import limit, over_limit, too_deep_at
from translator.documents.node import Node
from translator.reading.wrapping import unquoted

_TABLES = load_tables(__file__)
NAME = _TABLES.patterns["WORD"]
INTEGER = re.compile(r"-?[0-9]{1,30}\Z")
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
#: The grammar's literal for each other way to write it.
_SPELLINGS = {
    "<=>": "<->", "=>": "->", "implies": "->", "==": "=", ":=": "=", "R": "V", "step": "steps",
    "&": "and", "&&": "and", "AND": "and", "|": "or", "||": "or", "OR": "or", "!": "not", "~": "not", "NOT": "not",
    "True": "true", "TRUE": "true", "False": "false", "FALSE": "false",
}  # fmt: skip
_TERMINALS = {text: f"'{_SPELLINGS.get(text, text)}'" for text in (*_TABLES.literals, *_SPELLINGS)}
_HARMLESS = {"at", "most", "least", "once", "times", "end", "within", "step", "steps", "where", "else"}
#: Names that need quotes to be safe everywhere.
RESERVED = frozenset({*_TERMINALS, "_"} - _HARMLESS)
_SYMBOLS = sorted((text for text in _TERMINALS if len(text) > 1 and not text.isalpha()), key=len, reverse=True)
_TOKEN = re.compile(
    rf"(?P<literal>{_TABLES.patterns['LITERAL']})|"
    rf"""(?P<word>{NAME})|(?P<quoted>{_TABLES.patterns["QUOTED"]})|(?P<unclosed>["']).*"""
    rf"|(?P<symbol>{'|'.join(map(re.escape, _SYMBOLS))}|\S)",
    re.DOTALL,
)
_KINDS = {"quoted": "QUOTED", "literal": "LITERAL", "end": END}
_TEMPORAL_PREFIXES = ("X", "F", "G", "Y", "Z", "O", "H")
_TEMPORAL_INFIXES = ("U", "W", "V", "S", "T")
_PATTERNS = ("always", "never", "eventually")
_CLAUSES = ("after", "before", "until", "within")
_ONLY_IN_RULES = {*_TEMPORAL_PREFIXES, *_TEMPORAL_INFIXES, *_PATTERNS, "at", "did", "holds", "where", "within"}
_ADVICE = {
    "%": "write `mod(a, b)` for a remainder, and `0.1 * x` for a percentage",
    **dict.fromkeys("–—−", "write a minus as a plain `-`"),
    **dict.fromkeys("≤≥≠×", "write `<=`, `>=`, `!=` and `*` in plain characters"),
    "between": "write `1 <= x <= 5`",
    ".": "write a number as `0.5`, and a range as `1 <= x <= 5`",
    "for": "every `for` comes before the one `if`",
    **dict.fromkeys(("month", "year"), "months and years vary in length, so write days"),
}
#: These are spelled out with several copies of their operands, so nesting them grows exponentially.
_COPIES = {"<->": 2, "W": 2, "pattern": 2}


class Syntax(NamedTuple):
    """A tree, or a token. `kind` is an operator, or one of: word, quoted, literal, parameter, call, binder,
    optional (a binder with a `?`), pattern, list, record, for (a list made by loops), if.
    """

    kind: str
    text: str
    offset: int
    parts: tuple[Syntax, ...] = ()
    #: For the limits: how deeply its operators nest, and how many terms it has once they are spelled out.
    depth: int = 0
    size: int = 1


class Comprehension(NamedTuple):
    """`body for binders if guard`. A line with no `for` or `if` is its body alone."""

    body: Syntax
    binders: tuple[Syntax, ...] = ()
    guard: Syntax | None = None


def as_comprehension(syntax: Syntax) -> Comprehension:
    """The parts of an `all`, an `any` or a `for`."""
    binders = tuple(part for part in syntax.parts if part.kind == "binder")
    return Comprehension(syntax.parts[0], binders, syntax.parts[-1] if len(syntax.parts) > len(binders) + 1 else None)


def as_condition(line: Comprehension) -> Syntax:
    """A line's `for` means `all`, and an `if` alone is a premise."""
    body, binders, guard = line
    if binders:
        return Syntax("all", "all", body.offset, (body, *binders, *([guard] if guard else [])))
    return Syntax("->", "->", guard.offset, (guard, body)) if guard else body


class Parser:
    """Reads one node's text. `temporal` turns on the operators and patterns of rules."""

    def __init__(self, node: Node, temporal: bool = False) -> None:
        self.node = node
        self.temporal = temporal

    def whole_line(self) -> Comprehension:
        line: Comprehension = self._parse("line")
        if line.body.size + (line.guard.size if line.guard else 0) > limit("expansion"):
            raise over_limit("expansion", self.node.where)
        return line

    def whole_binders(self) -> tuple[Syntax, ...]:
        return tuple(self._parse("binders"))

    def signature(self) -> tuple[str, tuple[Syntax, ...]]:
        """`name` or `name(binders)`."""
        call = self._parse("signature")
        return call.text, call.parts

    def _parse(self, start: str) -> Any:
        self.start = start
        if too_deep_at(self.node.text(), _TOKEN) is not None:
            raise over_limit("nesting", self.node.where)
        return parse(_TABLES, start, self._tokens(), _TreeBuilder(self.node), self._stuck, lambda _: self.node.where)

    def _tokens(self) -> Iterator[tuple[Syntax, str]]:
        """Scanned as they are needed, so that a refusal need not wait for the rest of the text."""
        text = self.node.text()
        self.previous = end = Syntax("end", "", len(text))
        tokens = chain(map(_token, _TOKEN.finditer(text)), [end] * 3)
        token, second = next(tokens), next(tokens)
        for third in tokens:
            check_time()
            yield token, self._terminal(token, second, third)
            self.previous, token, second = token, second, third

    def _terminal(self, token: Syntax, second: Syntax, third: Syntax) -> str:
        if token.kind != "word":
            return _KINDS.get(token.kind) or _TERMINALS.get(token.text, "$STRAY")
        if token.text not in _TERMINALS:
            return "INTEGER" if INTEGER.match(token.text) else "WORD"
        return "WORD" if self._is_name(_literal(token), second, third) else _TERMINALS[token.text]

    def _is_name(self, word: str, second: Syntax, third: Syntax) -> bool:
        """Whether a keyword is a name even where the grammar could take either."""
        if word in _ONLY_IN_RULES and not self.temporal:
            return True
        if word in ("all", "any"):
            return _literal(second) != "("
        if word in ("not", *_PATTERNS):
            return _literal(second) in (",", ")")
        if word == "at":
            counted = _literal(second) in ("most", "least") and (_literal(third) == "once" or third.text.isdigit())
            return _literal(second) != "end" and not counted
        if word in ("did", "holds"):
            return _literal(second) == "(" or not _starts_operand(second, third)
        return word in _TEMPORAL_PREFIXES and not _starts_operand(second, third)

    def _stuck(self, token: Syntax, terminal: str, expected: Collection[str]) -> str:
        if token.kind == "word" and terminal != "WORD":
            return "WORD"
        if "'for'" in expected and not {"','", "']'"} & {*expected}:
            message = "expected `for`, as in `all(built(s) for s in service)` or `any(...)`"
        else:
            found = "the end of the text" if token.kind == "end" else repr(token.text)
            message = f"expected {_described(expected)}, found {found}{self._advice(token, self.previous)}"
        raise self.node.error(message, "syntax", token.offset)

    def _advice(self, token: Syntax, previous: Syntax) -> str:
        if previous.text in ("forall", "exists"):
            return "; write `all(built(s) for s in service)` or `any(...)`"
        if previous.text in ("if", "when"):
            return "; the condition goes last, as in `deployed(s) if tested(s)`, or write `tested(s) -> built(s)`"
        if token.text == "else":
            return "; put the whole choice in parentheses, as in `(30 if insured else 0)`"
        if token.text == "(" and previous.kind == "word":
            return "; a function comes first, as in `lower(name)`"
        if token.text in ("is", "matches", "contains"):
            return "; write `defined(x)`, `x = y`, `x in y` or `matches(x, 'pattern')`"
        if token.text in _CLAUSES:
            return "; a pattern belongs under `rules` and starts with its kind, as in `never deploy before tested`"
        if not self.temporal and previous.text in (*_TEMPORAL_PREFIXES, *_PATTERNS, "did"):
            return "; statements about time belong under `rules`"
        if advice := _ADVICE.get(token.text.removesuffix("s")):
            return f"; {advice}"
        if token.text == "," and previous.text.isdigit():
            return "; write a number without commas, and a list in brackets"
        if token.text == "," and previous.kind == "quoted":
            return "; write a list in square brackets"
        if token.text == ",":
            return "; join conditions with `and`, or make them the items of a list"
        if token.kind == "unclosed":
            return "; this quote is never closed"
        if token.kind == previous.kind == "word":
            return "; write arguments as `name(a, b)`, and put a name that has spaces in quotes"
        return ""


class _TreeBuilder(ListBuilder):
    """One method for each alias in task.lark."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.deepest = limit("nesting")
        #: Where the latest pattern starts, until a parenthesis closes it.
        self.open_pattern = -1

    def variable(self, _mark: Syntax, name: Syntax) -> Syntax:
        return name

    def line(self, body: Syntax, binders: list[Syntax], guard: list[Syntax]) -> Comprehension:
        return Comprehension(body, tuple(binders), *guard)

    def binder(self, name: Syntax, _in: Syntax | None = None, types: Sequence[Syntax] = ()) -> Syntax:
        kind = "optional" if name.kind == "optional" else "binder"
        return self._tree(kind, name.text, name.offset, tuple(types))

    def optional(self, name: Syntax, _mark: Syntax) -> Syntax:
        return name._replace(kind="optional")

    def prefix(self, operator: Syntax, *operands: Syntax) -> Syntax:
        return self._tree(_literal(operator), _literal(operator), operator.offset, operands)

    def infix(self, left: Syntax, operator: Syntax, right: Syntax) -> Syntax:
        return self.prefix(operator, left, right)

    def first_link(self, left: Syntax, operator: Syntax, right: Syntax) -> list[Syntax]:
        return [operator, left, right]

    def chain(self, links: list[Syntax]) -> Syntax:
        return self.prefix(*links)

    def comparison(self, left: Syntax, operator: Syntax, right: Syntax) -> Syntax:
        if left.kind not in (*COMPARISONS, "+=", "-="):
            return self.prefix(operator, left, right)
        if not any({left.kind, operator.text} <= way for way in ({"<", "<="}, {">", ">="})):
            message = "these comparisons do not chain; join them with `and`, or put one in parentheses"
            raise self.node.error(message, "syntax", operator.offset)
        return self._tree("and", "and", operator.offset, (left, self.prefix(operator, left.parts[1], right)))

    def not_in(self, left: Syntax, negation: Syntax, operator: Syntax, right: Syntax) -> Syntax:
        return self.prefix(negation, self.prefix(operator, left, right))

    def counted(self, at: Syntax, bound: Syntax, number: Syntax, _times: object) -> Syntax:
        return self.phrase(at, bound, number)

    def within(self, word: Syntax, number: Syntax, _steps: Syntax) -> Syntax:
        return self.prefix(word, number)

    def phrase(self, *words: Syntax) -> Syntax:
        return Syntax("word", " ".join(word.text for word in words), words[0].offset)

    def pattern(self, kind: Syntax, body: Syntax, clauses: list[Syntax]) -> Syntax:
        if self.open_pattern > kind.offset:
            message = "it is unclear where the pattern before this one ends; put each in parentheses"
            raise self.node.error(message, "syntax", self.open_pattern)
        self.open_pattern = kind.offset
        return self._tree("pattern", kind.text, kind.offset, (body, *clauses))

    def group(self, _open: Syntax, inner: Syntax, _close: Syntax) -> Syntax:
        self.open_pattern = -1
        return inner

    def comprehension(
        self, word: Syntax, opening: Syntax, body: Syntax, binders: list[Syntax], guard: list[Syntax], closing: Syntax
    ) -> Syntax:
        return self.group(opening, self.prefix(word, body, *binders, *guard), closing)

    def choice(self, *parts: Syntax) -> Syntax:
        _, chosen, word, condition, _, otherwise, _ = parts
        return self.prefix(word, condition, chosen, otherwise)

    def list_of(self, opening: Syntax, *rest: Any) -> Syntax:
        return self._tree("list", "list", opening.offset, tuple(rest[0]) if len(rest) == 2 else ())

    def list_over(self, opening: Syntax, body: Syntax, binders: list[Syntax], guard: list[Syntax], _: Syntax) -> Syntax:
        return self._tree("for", "for", opening.offset, (body, *binders, *guard))

    def record(self, opening: Syntax, *rest: Any) -> Syntax:
        return self.list_of(opening, *rest)._replace(kind="record", text="record")

    def index(self, whole: Syntax, opening: Syntax, key: Syntax, _close: Syntax) -> Syntax:
        return self._tree("[]", "[]", opening.offset, (whole, key))

    def call_over(self, name: Syntax, *parenthesised: Any) -> Syntax:
        return self._tree("call", name.text, name.offset, (self.list_over(*parenthesised),))

    def truth(self, word: Syntax) -> Syntax:
        return Syntax(_literal(word), word.text, word.offset)

    def minus(self, sign: Syntax, operand: Syntax) -> Syntax:
        return self.prefix(sign, Syntax("word", "0", sign.offset), operand)

    def call(self, name: Syntax, *parenthesised: Any) -> Syntax:
        """Also a signature, whose arguments are binders."""
        given = parenthesised[1] if len(parenthesised) == 3 else ()
        # Here `true` may be the name of an object or a parameter.
        arguments = [each._replace(kind="word") if each.kind in ("true", "false") else each for each in given]
        return self._tree("call", name.text, name.offset, tuple(arguments))

    def parameter(self, mark: Syntax, name: Syntax) -> Syntax:
        return Syntax("parameter", name.text, mark.offset)

    def wildcard(self, star: Syntax) -> Syntax:
        return Syntax("word", "_", star.offset)

    def negative(self, sign: Syntax, digits: Syntax) -> Syntax:
        return Syntax("word", "-" + digits.text, sign.offset)

    def _tree(self, kind: str, text: str, offset: int, parts: tuple[Syntax, ...]) -> Syntax:
        depth = 1 + max([part.depth for part in parts], default=0)
        if depth > self.deepest:
            raise over_limit("nesting", self.node.where)
        size = 1 + _COPIES.get(kind, 1) * sum([part.size for part in parts])
        return Syntax(kind, text, offset, parts, depth, min(size, sys.maxsize))


def _described(expected: Collection[str]) -> str:
    if "WORD" in expected:
        return "a name"
    if "INTEGER" in expected:
        return "a number"
    for closing in ("')'", "']'", "'}'", "'else'", "'steps'"):
        if closing in expected:
            return f"',' or {closing}" if "','" in expected else closing
    return "an operator or the end of the text"


def _starts_operand(token: Syntax, following: Syntax) -> bool:
    word = _literal(token)
    if token.kind not in ("word", "quoted", "literal"):
        return word in ("(", "not", "?", "-")
    if word == "within":
        return not following.text.isdigit()
    if word in ("for", "if", *_CLAUSES):
        return _literal(following) == "("
    return word not in ("and", "or", "->", *_TEMPORAL_INFIXES)


def _literal(token: Syntax) -> str:
    """The token as the grammar would spell it. One in quotes is never a keyword."""
    return "" if token.kind == "quoted" else _SPELLINGS.get(token.text, token.text)


def _token(match: re.Match[str]) -> Syntax:
    kind = match.lastgroup or "symbol"
    text = match[kind].rstrip() if kind == "literal" else match[kind]
    return Syntax(kind, unquoted(text) if kind == "quoted" else text, match.start())
