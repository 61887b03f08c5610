"""Words a type error: the operands that do not fit, and the likely fix."""

from __future__ import annotations

from collections.abc import Sequence

from kripke.build.assembly import NOT_BOOLEANS
from kripke.expr import Apply, Const, Define, Expr, Var
from kripke.values import EnumDomain, describe


def explain_misfit(problem: str, operator: str, operands: Sequence[Expr]) -> str:
    named = [operand for operand in dict.fromkeys(operands) if isinstance(operand, Var | Define)]
    facts = " and ".join(f"{operand.name} is {_type_of(operand)}" for operand in named[:2])
    fix = _fix(operator, operands)
    problem = problem.replace("'neg'", "'-'").replace("'slice'", "'[high:low]'")
    return f"{problem}{f' ({facts})' if facts else ''}{f'; {fix}' if fix else ''}"


def _fix(operator: str, operands: Sequence[Expr]) -> str:
    kinds: set[str] = {operand.sort.kind for operand in operands}
    if operator not in ("case", "union", "in") and any(operand.sort.is_set for operand in operands):
        return "to test or pick a member of a set, write 'x in {...}'" if operator in ("=", "!=") else (
            "a set stands only on the right of ':=' or beside 'in'; apply the operator to each member"
        )  # fmt: skip
    if operator == "!":
        return "'!' binds tighter than '=', so write !(x = y) or x != y"
    if "word" in kinds:
        return _fix_for_words(operator, operands, kinds)
    if operator in ("&", "|", "xor", "xnor", "->", "<->"):
        numbers = any(isinstance(operand, Const) and operand.sort.kind == "integer" for operand in operands)
        if operator == "|" and kinds == {"symbolic"}:
            return "a choice of values is written {a, b}"
        return NOT_BOOLEANS if numbers else "each side must be a whole condition, as in 'x = a | x = b'"
    if operator in ("<", "<=", ">", ">=") and kinds == {"boolean", "integer"}:
        return "comparisons do not chain; for a range write 'low < x & x < high'"
    if operator == "case" and any(isinstance(each, Apply) and each.operator == "=" for each in operands):
        return "a branch gives just a value, without 'x ='"
    if kinds == {"boolean", "integer"}:
        return NOT_BOOLEANS
    if kinds == {"boolean"}:
        return "convert with toint(), or add up booleans with count()"
    if kinds & {"symbolic", "mixed"} and operator not in ("=", "!=", "in", "case", "union"):
        return "symbols have no order or arithmetic; use a range such as 0..3, or a case"
    return ""


def _fix_for_words(operator: str, operands: Sequence[Expr], kinds: set[str]) -> str:
    width = max(operand.sort.width for operand in operands)
    if operator == "slice":
        return f"it needs {width - 1} >= high >= low >= 0"
    if operator in ("extend", "resize"):
        return "extend() adds 0 or more bits, and resize() leaves 1 or more"
    if operator == "bool":
        return "it takes a word of one bit; compare a wider one with zero"
    if "integer" in kinds:
        return f"nothing converts by itself: write a word such as 0ud{width}_1, or use toint()"
    if "boolean" in kinds:
        return "convert with word1() or bool()"
    return "make them alike with extend(), resize(), signed() or unsigned()"


def _type_of(operand: Var | Define) -> str:
    if isinstance(operand, Var) and isinstance(operand.domain, EnumDomain):
        return describe(operand.domain)
    return str(operand.sort)
