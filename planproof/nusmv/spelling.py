"""A spec as NuSMV prints it, so that scripts find the lines that they look for.

>>> spelt("AG(a&b&c ->EF x=1)")
'AG (((a & b) & c) -> EF x = 1)'
"""

from __future__ import annotations

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.text.source import Source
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
_FUNCTIONS = ("next", "count", "toint", "bool", "word1", "signed", "unsigned", "resize", "sizeof", "uwconst", "swconst")
#: NuSMV reads release and trigger as these duals, and prints them so.
_DUALS = {"V": "U", "T": "S"}


def spelt(text: str) -> str:
    """A spec with a rarer form in it, such as `case`, stays as it was written."""
    try:
        with deep_recursion():
            return _spelt(parse_spec(Source(text), Tokens()).parts[0])
    except (InputError, LookupError):
        return text


def _spelt(node: Node, around: int = 0) -> str:
    kind, parts = node.kind, node.parts
    if kind in ("name", "number", "word constant", "TRUE", "FALSE", "self"):
        return str(parts[0]) if parts else kind
    if kind == "field":
        return f"{_spelt(parts[0])}.{parts[1]}"
    if kind == "index":
        return f"{_spelt(parts[0])}[{_spelt(parts[1])}]"
    if kind in _FUNCTIONS:
        return f"{kind}({', '.join([_spelt(part) for part in parts])})"
    if kind in _DUALS:
        dual = Node(_DUALS[kind], node.at, [Node("!", node.at, [part]) for part in parts])
        return _spelt(Node("!", node.at, [dual]), around)
    if kind in _BRACKETED:
        head, separator = _BRACKETED[kind]
        return f"{head} [ {_spelt(parts[0], _TEMPORAL)} {separator} {_spelt(parts[1], _TEMPORAL)} ] "
    if kind in _PREFIXES:
        prefix, level = _PREFIXES[kind]
        text = prefix + _spelt(parts[0], level)
    else:
        level = _LEVELS[kind]
        first, second, *rest = [_spelt(part, level) for part in parts]
        text = "(" * len(rest) + f"{first} {kind} {second}" + "".join(f") {kind} {part}" for part in rest)
        # A connective has brackets even where it stands alone.
        around = max(around, level if kind != ".." and level <= _TEMPORAL else 0)
    return f"({text})" if level <= around else text
