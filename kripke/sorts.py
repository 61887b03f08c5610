"""The operators of expressions, and the sort that each gives to its operands' sorts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from kripke.text.diagnostics import PlanproofError
from kripke.values import BOOLEAN, INTEGER, MIXED, Sort

#: Operators are named as SMV spells them, but for `neg` (unary minus) and `slice` (`w[high:low]`).
#: `&`, `|` and `count` take any number of operands. `slice`, `extend` and `resize` take a word and integer constants.
#: Integers are 32 bits wide and wrap. Division truncates, and `mod` takes the dividend's sign.
#: So that every expression has a value, x / 0 is 0, x mod 0 is x, and a shift by a negative amount or by more
#: than the width is a shift by the width; a model's obligations keep these cases from ever mattering.
Operator = Literal[
    "!", "&", "|", "xor", "xnor", "->", "<->",
    "=", "!=", "<", "<=", ">", ">=", "in",
    "neg", "+", "-", "*", "/", "mod", "abs", "min", "max", "count",
    "<<", ">>", "::", "slice", "extend", "resize",
    "toint", "bool", "word1", "signed", "unsigned",
]  # fmt: skip


class SortError(PlanproofError):
    """An operator was applied to operands that it does not take."""


def common_sort(sorts: Sequence[Sort]) -> Sort | None:
    """The least sort that holds the values of all the given ones, if there is one."""
    distinct = set(sorts)
    if len(distinct) == 1:
        return sorts[0]
    is_set = any(sort.is_set for sort in distinct)
    elements = {sort._replace(is_set=False) for sort in distinct}
    if len(elements) == 1:
        return elements.pop()._replace(is_set=is_set)
    if all(sort.kind in ("integer", "symbolic", "mixed") for sort in elements):
        return MIXED._replace(is_set=is_set)
    return None


def result_sort(operator: Operator, sorts: Sequence[Sort], constants: Sequence[int] = ()) -> Sort:
    """`constants` are the values of the integer constants that `slice`, `extend` and `resize` take."""
    takes_sets = operator == "in" or not any(sort.is_set for sort in sorts)
    result = _result_sort(operator, sorts, constants) if takes_sets else None
    if result is None:
        raise SortError(f"'{operator}' does not apply to {' and '.join(map(str, dict.fromkeys(sorts)))}")
    return result


def _result_sort(operator: Operator, sorts: Sequence[Sort], constants: Sequence[int]) -> Sort | None:
    first = sorts[0]
    alike, is_word = sorts.count(first) == len(sorts), first.kind == "word"
    match operator:
        case "!" | "&" | "|" | "xor" | "xnor" | "->" | "<->" if alike and (first == BOOLEAN or is_word):
            return first
        case "=" | "!=" | "in" if alike or common_sort(sorts) is not None:
            return BOOLEAN if alike or {sort.kind for sort in sorts} != {"integer", "symbolic"} else None
        case "<" | "<=" | ">" | ">=" if alike and (first == INTEGER or is_word):
            return BOOLEAN
        case "neg" | "+" | "-" | "*" | "/" | "mod" | "abs" | "min" | "max" if alike and (first == INTEGER or is_word):
            return first
        case "count" if alike and first == BOOLEAN:
            return INTEGER
        case "<<" | ">>" if is_word and sorts[1].kind in ("integer", "word"):
            return first
        case "::" if is_word and sorts[1].kind == "word":
            return Sort("word", first.width + sorts[1].width)
        case "slice" if is_word and len(constants) == 2 and first.width > constants[0] >= constants[1] >= 0:
            return Sort("word", constants[0] - constants[1] + 1)
        case "extend" if is_word and len(constants) == 1 and constants[0] >= 0:
            return first._replace(width=first.width + constants[0])
        case "resize" if is_word and len(constants) == 1 and constants[0] > 0:
            return first._replace(width=constants[0])
        case "toint" if first.kind in ("boolean", "integer", "word"):
            return INTEGER
        case "bool" if first.kind in ("boolean", "integer") or first.width == 1:
            return BOOLEAN
        case "word1" if first == BOOLEAN:
            return Sort("word", 1)
        case "signed" | "unsigned" if is_word:
            return first._replace(signed=operator == "signed")
    return None
