"""One start for each piece into which the comparisons cut the ranges."""

from __future__ import annotations

from fractions import Fraction
from itertools import chain, islice, pairwise, product
from math import prod
from typing import NamedTuple

from kripke.text.limits import deep_recursion
from translator.task import Number, Task
from translator.timing.ranges.orders import followed
from translator.timing.ranges.walk import Key

_MOST_STARTS = 300


class Starts(NamedTuple):
    #: Those that are likeliest to fail come first.
    values: list[dict[Key, Number]]
    #: Why they may not stand for all the others.
    doubt: str | None


@deep_recursion()
def deciding_starts(task: Task) -> Starts:
    walk = followed(task)
    ranges = list(task.problem.ranges.values())
    choices = [_representatives(*each, roots, walk.doubt) for each, roots in zip(ranges, walk.roots, strict=True)]
    doubt = walk.doubt
    if prod(map(len, choices)) > _MOST_STARTS:
        doubt = doubt or f"they fall into more than {_MOST_STARTS} cases"
    rows = dict.fromkeys(
        chain(islice(walk.corners, _MOST_STARTS if doubt else 0), islice(product(*choices), _MOST_STARTS))
    )
    return Starts([dict(zip(task.problem.ranges, row, strict=True)) for row in rows], doubt)


def _representatives(least: Number, most: Number, roots: set[Number], doubt: str | None) -> list[Number]:
    if not roots and not doubt:
        return [least]
    points = sorted({least, most, *roots})
    return list(dict.fromkeys([least, most, *points, *[Fraction(left + right, 2) for left, right in pairwise(points)]]))
