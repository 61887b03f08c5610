"""The least solution of linear boolean equations, `x = c | (a & y) | (b & z) ...`, by Gaussian elimination.

Reachability is the usual case. Rounds recompute all n facts up to n times, whereas elimination takes each out once
and joins its readers to what it reads, which on a sparse graph adds few terms. Reachability on a 20 by 20 grid takes
1,264 defines and 0.7 s to verify, against 79,633 and 6.7 s in rounds.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from heapq import heapify, heappop, heappush

from kripke.expr import FALSE, TRUE, Apply, Expr, all_of, any_of, negate

#: Each unknown's coefficient. The constant term is the coefficient of TRUE.
Equation = dict[Expr, Expr]


def linear(expr: Expr, unknowns: Collection[Expr], positive: bool = True) -> Equation | None:
    """The row of `expr`, or of its negation. None if it negates an unknown, or needs two at once."""
    if expr in unknowns:
        return {expr: TRUE} if positive else None
    if not isinstance(expr, Apply) or expr.operator not in ("!", "&", "|"):
        return {TRUE: expr if positive else negate(expr)}
    if expr.operator == "!":
        return linear(expr.arguments[0], unknowns, not positive)
    known: list[Expr] = []
    rows: list[Equation] = []
    for part in expr.arguments:
        if (row := linear(part, unknowns, positive)) is None:
            return None
        if row.keys() == {TRUE}:
            known.append(row[TRUE])
        else:
            rows.append(row)
    if not rows:
        return {TRUE: expr if positive else negate(expr)}
    if (expr.operator == "&") == positive:
        return None if len(rows) > 1 else {key: all_of([*known, factor]) for key, factor in rows[0].items()}
    options: dict[Expr, list[Expr]] = {TRUE: known}
    for row in rows:
        for key, factor in row.items():
            options.setdefault(key, []).append(factor)
    return {key: any_of(factors) for key, factors in options.items() if factors}


def elimination_order(rows: Mapping[Expr, Equation], most_terms: int) -> list[Expr] | None:
    """Whichever unknown adds the fewest terms goes next. None if they come to more than `most_terms`."""
    unknowns = list(rows)
    place = {unknown: number for number, unknown in enumerate(unknowns)}
    reads = [{place[key] for key in rows[unknown] if key in place and key is not unknown} for unknown in unknowns]
    readers: list[set[int]] = [set() for _ in unknowns]
    for reader, read in enumerate(reads):
        for other in read:
            readers[other].add(reader)

    def terms(number: int) -> int:
        return (len(reads[number]) + 1) * (len(readers[number]) + 1)

    queue = [(terms(number), number) for number in range(len(unknowns))]
    heapify(queue)
    done: dict[int, None] = {}
    while queue:
        size, number = heappop(queue)
        if number in done or size != terms(number):
            continue
        if (most_terms := most_terms - size) < 0:
            return None
        done[number] = None
        for near, far in ((reads, readers), (readers, reads)):
            for other in far[number]:
                near[other] |= near[number]
                near[other] -= {number, other}
        for other in reads[number] | readers[number]:
            heappush(queue, (terms(other), other))
    return [unknowns[number] for number in done]


def solve(
    rows: Mapping[Expr, Equation], order: list[Expr], name: Callable[[Expr, Expr, Expr | None], Expr]
) -> dict[Expr, Expr]:
    """Uses up `rows`. Whatever is read twice passes through `name(unknown, value, key)`, so that no term is copied.

    The value is the coefficient of `key` in the unknown's row, or the unknown's solution if `key` is None.
    """
    readers: dict[Expr, dict[Expr, None]] = {key: {} for key in (TRUE, *rows)}
    for unknown, row in rows.items():
        for key in row:
            readers[key][unknown] = None
    left = set(order)
    for unknown in order:
        left.remove(unknown)
        row = rows[unknown]
        # In the least solution, nothing holds on the strength of itself.
        row.pop(unknown, None)
        row.update({key: name(unknown, factor, key) for key, factor in row.items()})
        for reader in readers[unknown]:
            if reader in left:
                other = rows[reader]
                through = name(reader, other.pop(unknown), unknown)
                for key, factor in row.items():
                    other[key] = any_of([other.get(key, FALSE), all_of([through, factor])])
                    readers[key][reader] = None
    values: dict[Expr, Expr] = {TRUE: TRUE}
    for unknown in reversed(order):
        value = any_of([all_of([factor, values[key]]) for key, factor in rows[unknown].items()])
        values[unknown] = name(unknown, value, None)
    del values[TRUE]
    return values
