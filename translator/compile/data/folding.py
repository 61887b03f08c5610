"""The ordinary facts that every run agrees on at a step. Knowing them keeps the data that reads them to one value."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any

from kripke.expr import FALSE, TRUE, Apply, Case, Const, Define, Expr, Var, all_of, any_of, apply, case, const, negate
from translator.compile.draft import ModelDraft

_OPERATORS: Mapping[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "<->": operator.eq,
    "=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Folding:
    def __init__(self, draft: ModelDraft, in_order: bool, reads: set[Hashable]) -> None:
        self._draft = draft
        self._in_order = in_order
        self._reads = reads
        #: Each variable that has left its start: its value, or itself if that is not settled.
        self._values: dict[Var, Expr] = {}
        #: What is supposed for a while: a step's outcomes, or the facts after it in terms of those before.
        self.supposed: Mapping[Var, Expr] = {}

    def declare(self, words: str, comment: str, *more: Any, **settings: Any) -> Var:
        """A variable that is never folded."""
        declared = self._draft.variable(words, comment, *more, **settings)
        self._values[declared] = declared
        if declared.role == "state":
            self._draft.next_values[declared] = declared
        return declared

    def after(self, updates: Iterable[tuple[Var, Expr, Expr]]) -> dict[Var, Expr]:
        branches: dict[Var, list[tuple[Expr, Expr]]] = {}
        for variable, guard, value in updates:
            branches.setdefault(variable, []).append((self.fold(guard), self.fold(value)))
        return {variable: _first([*listed, (TRUE, self.fold(variable))]) for variable, listed in branches.items()}

    def advance(self, values: Mapping[Var, Expr]) -> None:
        for variable, value in values.items():
            self._values[variable] = value if isinstance(value, Const) else variable

    def fold(self, expr: Expr, done: dict[Expr, Expr] | None = None) -> Expr:
        if isinstance(expr, Const):
            return expr
        if isinstance(expr, Var):
            self._reads.add(expr)
            start = self._draft.init_values.get(expr, expr) if self._in_order or expr.role == "frozen" else expr
            return self.supposed.get(expr) or self._values.get(expr, start)
        done = {} if done is None else done
        if expr not in done:
            parts = [self.fold(part, done) for part in expr.operands]
            done[expr] = expr if all(map(operator.is_, parts, expr.operands)) else _rebuilt(expr, parts)
        return done[expr]


def _rebuilt(expr: Expr, parts: list[Expr]) -> Expr:
    if isinstance(expr, Define):
        return parts[0]
    if isinstance(expr, Case):
        return _first(zip(parts[::2], parts[1::2], strict=True))
    assert isinstance(expr, Apply)
    if expr.operator in ("&", "|", "!"):
        return all_of(parts) if expr.operator == "&" else any_of(parts) if expr.operator == "|" else negate(parts[0])
    values = [part.value for part in parts if isinstance(part, Const)]
    if len(values) == len(parts) == 2 and expr.operator in _OPERATORS:
        return const(_OPERATORS[expr.operator](*values))
    return apply(expr.operator, *parts)


def _first(branches: Iterable[tuple[Expr, Expr]]) -> Expr:
    kept = []
    for guard, value in branches:
        if guard is not FALSE:
            kept.append((guard, value))
        if guard is TRUE:
            break
    return kept[0][1] if len(kept) == 1 else case(kept)
