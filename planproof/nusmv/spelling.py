"""A spec as NuSMV prints it, so that scripts find the lines that they look for.

>>> spelt("AG(a&b&c ->EF x=1)")
'AG (((a & b) & c) -> EF x = 1)'
"""

from __future__ import annotations

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.text.source import Source
from smvparse.elaborate.constants import word_literal
from smvparse.syntax.parser import parse_spec
from smvparse.syntax.tokens import Tokens
from smvparse.syntax.tree import Node

#: From the loosest to the tightest. An operand is bracketed unless it binds tighter than its operator.
_LADDER = (
    "..",
    "-> <-> xor xnor",
    "|",
    "&",
    "U S",
    "= != < > <= >=",
    "in",
    "union",
    "<< >>",
    "+ -",
    "mod",
    "* /",
    "::",
)
_LEVELS = {operator: level for level, row in enumerate(_LADDER, 1) for operator in row.split()}
_TEMPORAL, _PREFIX = _LEVELS["U"], len(_LADDER) + 1
_PREFIXES = {
    **{operator: (f" {operator} ", _TEMPORAL) for operator in "XFGYZOH"},
    **{path + operator: (f"{path}{operator} ", _TEMPORAL) for path in "AE" for operator in "XFG"},
    "!": ("!", _PREFIX),
    "neg": ("-", _PREFIX),
}
_BRACKETED = {"AU": ("A", "U"), "EU": ("E", "U"), "MIN": ("MIN", ","), "MAX": ("MAX", ",")}
_FUNCTIONS = (
    *("next", "count", "toint", "bool", "word1", "signed", "unsigned"),
    *("extend", "resize", "sizeof", "uwconst", "swconst"),
)
_DUALS = {"V": "U", "T": "S"}


def spelt(text: str) -> str:
    """Text that is no SMV expression, as in PSL, stays as it was written."""
    try:
        with deep_recursion():
            tokens = Tokens()
            return _Speller(tokens).spelt(parse_spec(Source(text), tokens).parts[0])
    except (InputError, LookupError):
        return text


class _Speller:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    def spelt(self, node: Node, around: int = 0) -> str:
        """`around` is the level of the operator that the node stands under."""
        kind, parts, spelt = node.kind, node.parts, self.spelt
        if read_as := _as_nusmv_reads(node):
            return spelt(read_as, around)
        if kind in _PREFIXES:
            prefix, level = _PREFIXES[kind]
            operand = spelt(parts[0], level)
            # Two minus signs would start a comment.
            text = f"- {operand}" if prefix == operand[0] == "-" else prefix + operand
        elif kind.startswith("bounded "):
            text, level = self._bounded(kind.removeprefix("bounded "), *parts)
        elif kind in _LEVELS:
            level = _LEVELS[kind]
            first, second, *rest = [spelt(part, level) for part in parts]
            text = "(" * len(rest) + f"{first} {kind} {second}" + "".join(f") {kind} {part}" for part in rest)
            # A connective has brackets even where it stands alone.
            around = max(around, level if kind != ".." and level <= _TEMPORAL else 0)
        else:
            return self._closed(node)
        return f"({text})" if level <= around else text

    def _closed(self, node: Node) -> str:
        """The forms that never need brackets."""
        kind, parts, spelt = node.kind, node.parts, self.spelt
        if kind in ("name", "number", "TRUE", "FALSE", "self"):
            return str(parts[0]) if parts else kind
        if kind == "word constant":
            return str(word_literal(self._tokens, node.at))
        if kind == "field":
            return f"{spelt(parts[0])}.{parts[1]}"
        if kind in ("index", "slice"):
            return f"{spelt(parts[0], _PREFIX)}[{' : '.join([spelt(part) for part in parts[1:]])}]"
        if kind in _FUNCTIONS:
            return f"{kind}({(' , ' if kind == 'extend' else ', ').join([spelt(part) for part in parts])})"
        if kind == "case" and self._tokens.texts[node.at] == "case":
            # NuSMV takes a line for each branch, which would part the verdict from "-- specification".
            return f"case {''.join([f'{spelt(arm.parts[0])} : {spelt(arm.parts[1])}; ' for arm in parts])}esac"
        if kind == "case":
            return f" ({spelt(parts[0].parts[0])} ? {spelt(parts[0].parts[1])} : {spelt(parts[1].parts[1])}) "
        head, separator = _BRACKETED[kind]
        return f"{head} [ {spelt(parts[0], _TEMPORAL)} {separator} {spelt(parts[1], _TEMPORAL)} ] "

    def _bounded(self, operator: str, steps: Node, *operands: Node) -> tuple[str, int]:
        low, high = (self.spelt(end) for end in steps.parts)
        if operator in ("ABU", "EBU"):
            hold, goal = (self.spelt(operand, _TEMPORAL) for operand in operands)
            return f"{operator[0]} [ {hold} BU {low}..{high} {goal} ] ", _PREFIX + 1
        if operator[0] in "AE":
            return f"{operator} {low}..{high} {self.spelt(operands[0], _TEMPORAL)}", _TEMPORAL
        window = f" {operator} [{low},{high}] "
        first, *second = (self.spelt(operand) for operand in operands)
        return f"(({first}){window}({second[0]}))" if second else window + first, _PREFIX + 1


def _as_nusmv_reads(node: Node) -> Node | None:
    """NuSMV's parser turns some forms into others, and so prints those."""

    def made(kind: str, *parts: object) -> Node:
        return Node(kind, node.at, list(parts))

    def choice(condition: Node, then: Node, otherwise: Node) -> Node:
        return made("case", made(":", condition, then), made(":", made("TRUE"), otherwise))

    match node.kind, node.parts:
        case "V" | "T", operands:
            return made("!", made(_DUALS[node.kind], *(made("!", each) for each in operands)))
        case "abs", [x]:
            return choice(made(">=", x, made("number", 0)), x, made("neg", x))
        case "min", [x, y]:
            return choice(made("<", x, y), x, y)
        case "max", [x, y]:
            return choice(made("<", x, y), y, x)
    return None
