"""Word literals, and the values of the constant expressions that types and indexes hold."""

from __future__ import annotations

from collections.abc import Iterable

from kripke.expr import Apply, Case, Const, Define, Expr, NextValue, Var
from kripke.text.limits import limit, over_limit
from kripke.values import Value, Word, sole_value
from smvparse.syntax.tokens import Tokens

#: The bits that one digit stands for; none in base 10.
_BASES = {"b": (2, 1), "o": (8, 3), "d": (10, 0), "h": (16, 4)}


def word_literal(tokens: Tokens, at: int) -> Word:
    """Reads a token such as `0ud4_15`, `0sb_1010` or `0h_ff`."""
    head, _, digits = tokens.texts[at].partition("_")
    digits, signed, head = digits.replace("_", ""), head[1] == "s", head[1:].lstrip("us")
    base, bits = _BASES[head[0].lower()]
    if not head[1:] and not bits:
        raise tokens.error(at, "a decimal word needs a width, as in 0ud8_200", "syntax")
    try:
        width, number = int(head[1:] or bits * len(digits)), int(digits, base)
    except ValueError:
        raise tokens.error(at, f"this word's digits are too many, or are not those of base {base}", "syntax") from None
    check_width(width, tokens, at)
    if number >> width or (signed and base == 10 and number > 1 << (width - 1)):
        raise tokens.error(at, f"this value does not fit in {width} bits{', with a sign' * signed}", "type")
    return Word.wrapped(number, width, signed)


def check_width(width: int, tokens: Tokens, at: int) -> None:
    if width < 1:
        raise tokens.error(at, f"a word needs at least one bit, not {width}", "type")
    if width > limit("word_width"):
        raise over_limit("word_width", tokens.location(at))


class Constants:
    """Remembers which expressions are constant, when the variables in `fixed` have those values."""

    def __init__(self, fixed: Iterable[tuple[Var, Value]] = ()) -> None:
        self._values: dict[Expr, Value | None] = dict(fixed)

    def value(self, expr: Expr) -> Value | None:
        """None unless the expression has one value whatever the variables hold."""
        if isinstance(expr, Const):
            return expr.value
        if expr not in self._values:
            self._values[expr] = self._evaluate(expr)
        return self._values[expr]

    def _evaluate(self, expr: Expr) -> Value | None:
        match expr:
            case Var():
                return sole_value(expr.domain)
            case Define() | NextValue():
                return self.value(expr.operands[0])
            case Case():
                for guard, value in expr.branches:
                    holds = self.value(guard)
                    if holds is not False:
                        return self.value(value) if holds else None
            case Apply():
                return self._application(expr)
        return None

    def _application(self, expr: Apply) -> Value | None:
        values = []
        for argument in expr.arguments:
            if (value := self.value(argument)) is None:
                return None
            values.append(value)
        last = values[-1].number if isinstance(values[-1], Word) else values[-1]
        if (expr.operator in ("/", "mod") and last == 0) or (
            expr.operator in ("<<", ">>") and last not in range(expr.sort.width + 1)
        ):
            return None
        from kripke.evaluation.operators import meaning

        return meaning(expr.operator, expr.arguments[0].sort, expr.sort)(*values)
