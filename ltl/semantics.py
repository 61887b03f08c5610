"""What an LTL formula means on a lasso, on a finite trace, and on a prefix of an infinite path.

A path is given as the atoms that hold at each position.

>>> from ltl.formula import Always, Atom, Eventually
>>> again_and_again = Always(Eventually(Atom("p")))
>>> holds_on_lasso(again_and_again, [{"p"}, set()], loop_start=0)
True
>>> holds_on_lasso(again_and_again, [{"p"}, set()], loop_start=1)
False

Each subformula is worked out once, as a row: an integer whose bit i says whether it holds at position i.
This is the reference that encodings are tested against, so it uses no normal form and no tableau.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial, reduce
from operator import and_, lshift, or_, rshift
from typing import Generic

from ltl import formula as ltl
from ltl.formula import A, Formula, atoms, subformulas


class Timeline(Generic[A]):
    """A path as one row for each atom, which suits long paths better than a set for each position."""

    def __init__(self, length: int, rows: Mapping[A, int]) -> None:
        self.length = length
        self.rows = rows


Path = Sequence[Container[A]] | Timeline[A]


def holds_on_lasso(formula: Formula[A], path: Path[A], loop_start: int) -> bool:
    """Whether the formula holds on the infinite path that goes from the last position back to `loop_start`."""
    timeline = _timeline(formula, path)
    if not 0 <= loop_start < timeline.length:
        raise ValueError(f"a path of {timeline.length} positions cannot loop back to position {loop_start}")
    period = timeline.length - loop_start
    length = timeline.length + _time_to_settle(formula, period)
    rows = {atom: _go_round(row, timeline.length, period, length) for atom, row in timeline.rows.items()}
    return _holds(formula, rows, length, length - period)


def holds_on_finite_trace(formula: Formula[A], path: Path[A]) -> bool:
    """Whether the formula holds when time ends at the last position (LTLf). There, `X p` is false."""
    timeline = _timeline(formula, path)
    return _holds(formula, timeline.rows, timeline.length, None)


def witnessed_by_prefix(formula: Formula[A], path: Path[A], open_ended: Container[A] = ()) -> bool:
    """Whether these positions alone show that the formula holds, under the bounded semantics with no loop.

    Beyond the last position nothing is known, not even `TRUE`: so neither `X p` nor `!X p` holds there,
    and `G p` holds nowhere. The `open_ended` atoms are about a step, and are unknown at the last position too.
    """
    timeline = _timeline(formula, path)
    everywhere = (1 << timeline.length) - 1
    shown: dict[Formula[A], tuple[int, int]] = {}
    for node in subformulas(formula):
        if isinstance(node, ltl.Atom):
            known = everywhere >> 1 if node.value in open_ended else everywhere
            shown[node] = known & timeline.rows[node.value], known & ~timeline.rows[node.value]
        else:
            shown[node] = _shown_by_prefix(node, [shown[operand] for operand in node.operands], everywhere)
    return bool(shown[formula][0] & 1)


def _timeline(formula: Formula[A], path: Path[A]) -> Timeline[A]:
    if not isinstance(path, Timeline):
        digits = {atom: ["01"[atom in position] for position in reversed(path)] for atom in atoms(formula)}
        path = Timeline(len(path), {atom: int("".join(row) or "0", 2) for atom, row in digits.items()})
    if path.length < 1:
        raise ValueError("a path has at least one position")
    return path


def _time_to_settle(formula: Formula[A], period: int) -> int:
    """How far into the loop it takes until every subformula repeats with each lap.

    Past operators tell laps apart: `Y p` lags p by one position, and `p S q` can lag its operands by a lap.
    """
    lag: dict[Formula[A], int] = {}
    for node in subformulas(formula):
        lag[node] = max((lag[operand] for operand in node.operands), default=0)
        if isinstance(node, ltl.Yesterday | ltl.WeakYesterday):
            lag[node] += 1
        elif isinstance(node, ltl.Once | ltl.Historically | ltl.Since | ltl.Trigger):
            lag[node] += period
    return lag[formula]


def _go_round(row: int, length: int, period: int, wanted: int) -> int:
    """The row of a lasso, continued round its loop to `wanted` positions."""
    row &= (1 << length) - 1
    while length < wanted:
        row |= row >> (length - period) << length
        length, period = length + period, 2 * period
    return row & ((1 << wanted) - 1)


def _holds(formula: Formula[A], atom_rows: Mapping[A, int], length: int, loop_start: int | None) -> bool:
    everywhere = (1 << length) - 1

    def following(row: int) -> int:
        return row >> 1 if loop_start is None else row >> 1 | (row >> loop_start & 1) << (length - 1)

    def until(hold: int, goal: int) -> int:
        # One pass is exact at the loop's start, which sees a whole lap. A second carries that round the loop.
        once = _until(hold, goal)
        return _until(hold, once | hold & following(once))

    rows: dict[Formula[A], int] = {}
    for node in subformulas(formula):
        if isinstance(node, ltl.Atom):
            rows[node] = everywhere & atom_rows[node.value]
        else:
            operands = [rows[operand] for operand in node.operands]
            rows[node] = everywhere & _row(node, operands, everywhere, following, until)
    return bool(rows[formula] & 1)


def _row(
    node: Formula[A],
    operands: Sequence[int],
    everywhere: int,
    following: Callable[[int], int],
    until: Callable[[int, int], int],
) -> int:
    """Where `node` holds. Bits past the path's end may be set."""
    match node, operands:
        case ltl.Truth(value), _:
            return everywhere if value else 0
        case ltl.And(), _:
            return reduce(and_, operands, everywhere)
        case ltl.Or(), _:
            return reduce(or_, operands, 0)
        case ltl.Not(), [p]:
            return ~p
        case ltl.Implies(), [p, q]:
            return ~p | q
        case ltl.Iff(), [p, q]:
            return ~(p ^ q)
        case ltl.Next(), [p]:
            return following(p)
        case ltl.Eventually(), [p]:
            return until(everywhere, p)
        case ltl.Always(), [p]:
            return ~until(everywhere, everywhere ^ p)
        case ltl.Until(), [p, q]:
            return until(p, q)
        case ltl.Release(), [p, q]:
            return ~until(everywhere ^ p, everywhere ^ q)
        case ltl.Yesterday(), [p]:
            return p << 1
        case ltl.WeakYesterday(), [p]:
            return p << 1 | 1
        case ltl.Once(), [p]:
            return _since(everywhere, p)
        case ltl.Historically(), [p]:
            return ~_since(everywhere, everywhere ^ p)
        case ltl.Since(), [p, q]:
            return _since(p, q)
        case ltl.Trigger(), [p, q]:
            return ~_since(everywhere ^ p, everywhere ^ q)
    raise ValueError(f"{type(node).__name__} is not an operator of LTL")


def _shown_by_prefix(node: Formula[A], operands: Sequence[tuple[int, int]], everywhere: int) -> tuple[int, int]:
    """Where the prefix shows `node` to hold, and where to fail."""
    yes, no = [shown[0] for shown in operands], [shown[1] for shown in operands]
    match node:
        case ltl.Truth(value):
            return (everywhere, 0) if value else (0, everywhere)
        case ltl.And():
            return reduce(and_, yes, everywhere), reduce(or_, no, 0)
        case ltl.Or():
            return reduce(or_, yes, 0), reduce(and_, no, everywhere)
        case ltl.Not():
            return no[0], yes[0]
        case ltl.Implies():
            return no[0] | yes[1], yes[0] & no[1]
        case ltl.Iff():
            return yes[0] & yes[1] | no[0] & no[1], yes[0] & no[1] | no[0] & yes[1]
        case ltl.Next():
            return yes[0] >> 1, no[0] >> 1
        case ltl.Eventually():
            return _until(everywhere, yes[0]), 0
        case ltl.Always():
            return 0, _until(everywhere, no[0])
        case ltl.Until():
            return _until(yes[0], yes[1]), _until(no[1], no[0] & no[1])
        case ltl.Release():
            return _until(yes[1], yes[0] & yes[1]), _until(no[0], no[1])
        case ltl.Yesterday():
            return everywhere & yes[0] << 1, everywhere & no[0] << 1 | 1
        case ltl.WeakYesterday():
            return everywhere & yes[0] << 1 | 1, everywhere & no[0] << 1
        case ltl.Once():
            return _since(everywhere, yes[0]), everywhere ^ _since(everywhere, everywhere ^ no[0])
        case ltl.Historically():
            return everywhere ^ _since(everywhere, everywhere ^ yes[0]), _since(everywhere, no[0])
        case ltl.Since():
            return _since(yes[0], yes[1]), everywhere ^ _since(everywhere ^ no[0], everywhere ^ no[1])
        case ltl.Trigger():
            return everywhere ^ _since(everywhere ^ yes[0], everywhere ^ yes[1]), _since(no[0], no[1])
    raise ValueError(f"{type(node).__name__} is not an operator of LTL")


def _lasting(shift: Callable[[int, int], int], hold: int, goal: int) -> int:
    """The positions from which `hold` lasts up to a `goal` position. Each round doubles the distance covered."""
    distance = 1
    while hold:
        goal |= hold & shift(goal, distance)
        hold &= shift(hold, distance)
        distance *= 2
    return goal


_until, _since = partial(_lasting, rshift), partial(_lasting, lshift)
