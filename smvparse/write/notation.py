"""Expressions and formulas as SMV text, with the parentheses that a reader needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from kripke.expr import Apply, Case, Choice, Const, Define, Expr, Interval, NextValue, Var
from ltl import formula as ltl
from ltl.formula import Formula

Printable = Expr | Formula[Expr]
#: Text, or a node with the loosest level that may stand there without parentheses.
_Piece = str | tuple[Printable, int]

#: Levels of precedence, tightest first.
_PRIMARY, _PREFIX, _CONCATENATION, _PRODUCT, _SUM, _SHIFT, _RANGE, _MEMBERSHIP, _COMPARISON = range(9)
_TEMPORAL, _UNTIL, _AND, _OR, _IFF, _IMPLIES = range(9, 15)
_ANY = _IMPLIES

#: Operator: its level, and the levels of its first operand and of the others.
_INFIX = {
    "::": (_CONCATENATION, _CONCATENATION, _PREFIX),
    **dict.fromkeys(("*", "/", "mod"), (_PRODUCT, _PRODUCT, _CONCATENATION)),
    **dict.fromkeys(("+", "-"), (_SUM, _SUM, _PRODUCT)),
    **dict.fromkeys(("<<", ">>"), (_SHIFT, _SHIFT, _PRODUCT)),
    "in": (_MEMBERSHIP, _RANGE, _RANGE),
    **dict.fromkeys(("=", "!=", "<", "<=", ">", ">="), (_COMPARISON, _SHIFT, _SHIFT)),
    **dict.fromkeys("UVST", (_UNTIL, _PREFIX, _PREFIX)),
    "&": (_AND, _AND, _TEMPORAL),
    **dict.fromkeys(("|", "xor", "xnor"), (_OR, _TEMPORAL, _TEMPORAL)),
    "<->": (_IFF, _TEMPORAL, _TEMPORAL),
    "->": (_IMPLIES, _OR, _OR),
}
_SPELLING: dict[type, str] = {
    ltl.And: "&", ltl.Or: "|", ltl.Implies: "->", ltl.Iff: "<->",
    ltl.Next: "X", ltl.Eventually: "F", ltl.Always: "G", ltl.Until: "U", ltl.Release: "V",
    ltl.Yesterday: "Y", ltl.WeakYesterday: "Z", ltl.Once: "O", ltl.Historically: "H", ltl.Since: "S", ltl.Trigger: "T",
    ltl.AllPaths: "A", ltl.SomePath: "E",
}  # fmt: skip


class Notation:
    """`names` gives the text to write for a node, or for a symbol, in place of its own."""

    def __init__(self, names: Mapping[Expr | str, str]) -> None:
        self._names = names

    def text(self, node: Printable) -> str:
        return self._join([(node, _ANY)])

    def body(self, expr: Expr) -> str:
        """The text of an expression that has an entry in `names`."""
        return self._join(self._expression(expr)[1])

    def conjunct(self, node: Printable) -> str:
        """The text of one operand of `&` or `|`."""
        return self._join([(node, _TEMPORAL)])

    def symbol(self, value: object) -> str:
        if isinstance(value, str):
            return self._names.get(value, value)
        return "TRUE" if value is True else "FALSE" if value is False else str(value)

    def _join(self, pieces: Sequence[_Piece]) -> str:
        written: list[str] = []
        pending = list(reversed(pieces))
        while pending:
            piece = pending.pop()
            if isinstance(piece, str):
                written.append(piece)
                continue
            level, inner = self._pieces(piece[0])
            pending += reversed(inner) if level <= piece[1] else (")", *reversed(inner), "(")
        return "".join(written)

    def _pieces(self, node: Printable) -> tuple[int, Sequence[_Piece]]:
        while isinstance(node, ltl.Junction) and len(node.parts) == 1:
            node = node.parts[0]
        if isinstance(node, ltl.Atom):
            node = node.value
        if isinstance(node, Formula):
            return _formula(node)
        name = self._names.get(node)
        return self._expression(node) if name is None else (_PRIMARY, (name,))

    def _expression(self, expr: Expr) -> tuple[int, Sequence[_Piece]]:
        match expr:
            case Var() | Define():
                return _PRIMARY, (expr.name,)
            case Apply():
                return _application(expr.operator, expr.arguments)
            case Const():
                text = self.symbol(expr.value)
                return _PREFIX if text.startswith("-") else _PRIMARY, (text,)
            case NextValue():
                return _PRIMARY, ("next(", (expr.operand, _ANY), ")")
            case Case():
                pieces: list[_Piece] = ["case "]
                for guard, value in expr.branches:
                    pieces += (guard, _ANY), " : ", (value, _ANY), "; "
                return _PRIMARY, (*pieces, "esac")
            case Choice():
                return _RANGE, ("{", *_listed(expr.options, _ANY), "}")
            case Interval():
                return _RANGE, (f"{expr.low}..{expr.high}",)
        raise TypeError(f"not an expression: {expr!r}")


def _application(operator: str, operands: Sequence[Printable]) -> tuple[int, Sequence[_Piece]]:
    if operator in _INFIX:
        level, first, other = _INFIX[operator]
        return level, [(operands[0], first), *_listed(operands, other, f" {operator} ")[1:]]
    if operator in ("!", "neg"):
        # Two minus signs in a row would open a comment.
        return _PREFIX, ("!" if operator == "!" else "-", (operands[0], _PRIMARY))
    if operator == "slice":
        return _PRIMARY, ((operands[0], _PRIMARY), "[", (operands[1], _ANY), ":", (operands[2], _ANY), "]")
    # NuSMV's count() takes no infix operator outside parentheses.
    return _PRIMARY, (f"{operator}(", *_listed(operands, _PREFIX if operator == "count" else _ANY), ")")


def _formula(formula: Formula[Expr]) -> tuple[int, Sequence[_Piece]]:
    match formula:
        case ltl.Truth(value):
            return _PRIMARY, ("TRUE" if value else "FALSE",)
        case ltl.Junction(()):
            return _PRIMARY, ("TRUE" if isinstance(formula, ltl.And) else "FALSE",)
        case ltl.Not(operand):
            return _application("!", (operand,))
        case ltl.AllPaths(path) | ltl.SomePath(path):
            return _quantified(_SPELLING[type(formula)], path)
        case ltl.Unary(operand):
            return _prefixed(_SPELLING[type(formula)], operand)
    return _application(_SPELLING[type(formula)], formula.operands)


def _quantified(quantifier: str, path: Formula[Expr]) -> tuple[int, Sequence[_Piece]]:
    match path:
        case ltl.Next(operand) | ltl.Eventually(operand) | ltl.Always(operand):
            return _prefixed(quantifier + _SPELLING[type(path)], operand)
        case ltl.Until(hold, goal):
            return _TEMPORAL, (f"{quantifier} [ ", (hold, _OR), " U ", (goal, _OR), " ]")
        case ltl.Release(left, right):
            dual = ltl.SomePath if quantifier == "A" else ltl.AllPaths
            return _formula(~dual(ltl.Until(~left, ~right)))
    return _prefixed(quantifier, path)


def _prefixed(operator: str, operand: Formula[Expr]) -> tuple[int, Sequence[_Piece]]:
    return _TEMPORAL, (f"{operator} ", (operand, _TEMPORAL if isinstance(operand, ltl.Unary) else _PREFIX))


def _listed(nodes: Iterable[Printable], level: int, separator: str = ", ") -> list[_Piece]:
    pieces: list[_Piece] = []
    for node in nodes:
        pieces += separator, (node, level)
    return pieces[1:]
