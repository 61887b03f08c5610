"""Expressions made simpler by what is known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import (
    FALSE,
    TRUE,
    Apply,
    Case,
    Choice,
    Const,
    Define,
    Expr,
    NextValue,
    all_of,
    any_of,
    apply,
    case,
    choice,
    const,
    negate,
    next_value,
    subexpressions,
)
from kripke.values import BOOLEAN, Value
from planproof.llm.audit.questions.probe import equals

#: Operators that have a value whatever their operands are.
_TOTAL = ("=", "!=", "<", "<=", ">", ">=", "+", "-", "in", "<->", "xor", "xnor")


def folded(node: Expr, parts: Sequence[Expr]) -> Expr:
    """The node with `parts` as its operands. A define whose body changes gives way to it."""
    if tuple(parts) == node.operands:
        return node
    match node:
        case Apply("&"):
            return all_of(parts)
        case Apply("|"):
            return any_of(parts)
        case Apply("!"):
            return _negated(parts[0])
        case Apply("->") if any(isinstance(part, Const) for part in parts):
            return any_of([_negated(parts[0]), parts[1]])
        case Apply(operator):
            rebuilt = apply(operator, *parts, where=node.where)
            known = operator in _TOTAL and all(map(_is_constant, parts))
            return const(Evaluator().value(rebuilt)) if known else rebuilt  # type: ignore[arg-type]
        case Case():
            return _folded_case(list(zip(parts[::2], parts[1::2], strict=True)))
        case Choice():
            return choice(parts)
        case Define():
            return parts[0]
    return parts[0] if isinstance(parts[0], Const) else next_value(parts[0])


def assuming(expr: Expr, known: Callable[[Expr], Expr | None]) -> Expr:
    """`known` gives what to put in place of a node. It is not asked about what stands inside a `next()`."""
    done: dict[Expr, Expr] = {}
    for node in subexpressions([expr]):
        parts = node.operands if isinstance(node, NextValue) else [done[operand] for operand in node.operands]
        done[node] = known(node) or folded(node, parts)
    return done[expr]


def has_value(expr: Expr, value: Value) -> Expr:
    """`expr = value`, as a condition on the guards of a `case`."""
    if isinstance(expr, Const):
        return const(expr.value == value)
    if isinstance(expr, Case):
        return _folded_case([(guard, has_value(branch, value)) for guard, branch in expr.branches])
    return apply("in", const(value), expr) if expr.sort.is_set else equals(expr, value)


def factors(condition: Expr) -> Iterator[Expr]:
    """The conjuncts, from left to right, looking through defines."""
    waiting, seen = [condition], set()
    while waiting:
        if (part := waiting.pop()) in seen or part is TRUE:
            continue
        seen.add(part)
        if isinstance(part, Define) or (isinstance(part, Apply) and part.operator == "&"):
            waiting += reversed(part.operands)
        else:
            yield part


def _folded_case(branches: list[tuple[Expr, Expr]]) -> Expr:
    *earlier, (_, result) = [branch for branch in branches[:-1] if branch[0] is not FALSE] + branches[-1:]
    kept: list[tuple[Expr, Expr]] = []
    for guard, value in reversed(earlier):
        if guard is TRUE:
            kept, result = [], value
        elif not kept and value is result:
            continue
        elif not kept and value.sort == result.sort == BOOLEAN and (isinstance(value, Const) or result is FALSE):
            result = any_of([guard, result]) if value is TRUE else _guarded(guard, value, result)
        else:
            kept.insert(0, (guard, value))
    return case([*kept, (TRUE, result)]) if kept else result


def _is_constant(expr: Expr) -> bool:
    return all(isinstance(each, Const) for each in (expr.options if isinstance(expr, Choice) else [expr]))


def _guarded(guard: Expr, value: Expr, otherwise: Expr) -> Expr:
    return all_of([_negated(guard), otherwise] if value is FALSE else [guard, value])


def _negated(condition: Expr) -> Expr:
    return condition.operands[0] if isinstance(condition, Apply) and condition.operator == "!" else negate(condition)
