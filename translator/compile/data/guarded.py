"""A value that differs between runs is the finite set of its values, each guarded by when it is the one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from kripke.deadline import check_time
from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, negate
from translator.values import Answer, Undefined, Unknown, identity

MOST_VALUES = 4096
#: The model needs no reasons, so all that is undefined is one value.
UNDEFINED = Undefined("")


def too_many(what: str) -> Unknown:
    return Unknown(0, "", True, f"{what} can turn out in too many ways to list them")


TOO_MANY = too_many("a value")


@dataclass(frozen=True, slots=True, eq=False)
class Varied:
    """In every state that a run reaches, exactly one guard holds."""

    options: Sequence[tuple[Expr, Answer]]


Guarded: TypeAlias = "Answer | Varied"


def options(value: Guarded) -> Sequence[tuple[Expr, Answer]]:
    return value.options if isinstance(value, Varied) else ((TRUE, value),)


def merged(cases: Iterable[tuple[Expr, Guarded]]) -> Guarded:
    """One value out of cases, of which exactly one applies."""
    check_time()
    found: dict[Hashable, tuple[list[Expr], Answer]] = {}
    for outer, value in cases:
        for inner, answer in options(value):
            if (guard := all_of([outer, inner])) is not FALSE:
                found.setdefault(identity(answer), ([], answer))[0].append(guard)
    if len(found) > MOST_VALUES:
        return TOO_MANY
    listed = [(any_of(guards), answer) for guards, answer in found.values()]
    return Varied(listed) if len(listed) > 1 else listed[0][1] if listed else UNDEFINED


def either(guard: Expr, then: Guarded, otherwise: Guarded) -> Guarded:
    if guard is TRUE or guard is FALSE:
        return then if guard is TRUE else otherwise
    return merged([(guard, then), (negate(guard), otherwise)])


def each(value: Guarded, then: Callable[[Answer], Guarded]) -> Guarded:
    return merged([(guard, then(one)) for guard, one in value.options]) if isinstance(value, Varied) else then(value)


def combined(values: Sequence[Guarded], then: Callable[[Sequence[Answer]], Guarded]) -> Guarded:
    """As `each`, for every mix of the values' options."""
    if Varied not in map(type, values):
        return then(values)  # type: ignore[arg-type]
    choices = [options(value) for value in values]
    if prod(map(len, choices)) > 8 * MOST_VALUES:
        return TOO_MANY
    return merged([(all_of([guard for guard, _ in row]), then([one for _, one in row])) for row in product(*choices)])


def where(value: Guarded, test: Callable[[Answer], bool]) -> Expr:
    return any_of([guard for guard, one in options(value) if test(one)])
