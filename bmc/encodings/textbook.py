"""The textbook encoding of LTL, written to be read beside its paper.

Biere, Cimatti, Clarke and Zhu, "Symbolic Model Checking without BDDs" (1999). A path of k steps witnesses
a formula either as it stands, whatever comes next, or as a lasso whose state k repeats an earlier state l:

    [[f]]_k  =  prefix[[f]]  |  OR over l < k of  (s_k = s_l  &  fair(l)  &  lasso_l[[f]])

Each of these k + 1 readings gets a copy of the formula, and in each copy an operator is spelled out over
all the positions that it can see: `F p` is "p here, or at the next position, or ...". Nothing is kept from
one bound to the next, and ψ_k grows with the cube of k, or faster. `bmc.encodings.linear` is the cure for both.

Three things differ from the paper. A loop is written `s_k = s_l` where the paper has a step from s_k back
to s_l, so that k counts steps as NuSMV does. The prefix is not required to be loop-free, since a prefix that
witnesses a formula does so on every continuation. And the paper has no past operators: see `_lasso`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bmc.circuit.gates import FALSE, TRUE
from bmc.encodings.encoding import Path, Witness
from ltl import formula as ltl
from ltl.formula import PAST_OPERATORS, A, Formula, subformulas

#: For each subformula, its literal at each position.
Values = dict[Formula[int], list[int]]


class _Reading(NamedTuple):
    """One way to read the path: as a prefix, or as a lasso."""

    #: The time of the state at each position.
    times: Sequence[int]
    #: The position that follows the last one; None on a prefix.
    back: int | None = None

    def ahead(self, here: int) -> list[int]:
        """The positions from `here` on, each once, in the order of their first visit."""
        return [*range(here, len(self.times)), *(() if self.back is None else range(self.back, here))]

    def behind(self, here: int) -> range:
        return range(here, -1, -1)

    def after(self, here: int) -> int | None:
        return here + 1 if here + 1 < len(self.times) else self.back


class TextbookEncoding:
    """The 1999 encoding: one copy of the formula for each way to close a loop."""

    def __init__(self, path: Path, formula: Formula[int]) -> None:
        self._path, self._cnf, self._formula = path, path.cnf, formula

    def witness(self) -> Witness:
        path, cnf, k = self._path, self._cnf, self._path.steps
        # Only an infinite path can be fair.
        prefix = FALSE if path.justice or path.compassion else self._translate(_Reading(range(k + 1)))
        lassos = {
            start: cnf.all_of([path.same_state(start, k), self._fair(start), self._translate(self._lasso(start))])
            for start in range(k)
        }
        return Witness(cnf.any_of([prefix, *lassos.values()]), lassos)

    def _lasso(self, start: int) -> _Reading:
        """States 0..k-1, and then back to `start`.

        A past operator can tell one lap from the next, but d nested ones see no change after d laps. So the
        loop is written out d more times, and only the last lap is closed.
        """
        loop = list(range(start, self._path.steps))
        times = [*range(start), *loop * (1 + _past_depth(self._formula))]
        return _Reading(times, back=len(times) - len(loop))

    def _fair(self, start: int) -> int:
        """What happens in the loop happens infinitely often, and nothing else does."""
        path, cnf = self._path, self._cnf

        def recurs(condition: int) -> int:
            return cnf.any_of(path.at(condition, time) for time in range(start, path.steps))

        justice = [recurs(condition) for condition in path.justice]
        compassion = [cnf.any_of([-recurs(premise), recurs(response)]) for premise, response in path.compassion]
        return cnf.all_of(justice + compassion)

    def _translate(self, reading: _Reading) -> int:
        """The formula at position 0, built from its atoms up."""
        values: Values = {}
        for node in subformulas(self._formula):
            values[node] = [self._value(node, here, reading, values) for here in range(len(reading.times))]
        return values[self._formula][0]

    def _value(self, node: Formula[int], here: int, reading: _Reading, values: Values) -> int:
        cnf = self._cnf
        match node:
            case ltl.Truth(value):
                return TRUE if value else FALSE
            case ltl.Atom(atom):
                return self._path.at(atom, reading.times[here])
            case ltl.Not(atom_node):
                return -values[atom_node][here]
            case ltl.And(parts):
                return cnf.all_of(values[part][here] for part in parts)
            case ltl.Or(parts):
                return cnf.any_of(values[part][here] for part in parts)
            case ltl.Next(operand):
                after = reading.after(here)
                return FALSE if after is None else values[operand][after]
            case ltl.Yesterday(operand):
                return values[operand][here - 1] if here > 0 else FALSE
            case ltl.WeakYesterday(operand):
                return values[operand][here - 1] if here > 0 else TRUE
        # The other operators look along the path, forwards or backwards. Only a prefix has a future that it cannot see.
        looks_back = isinstance(node, PAST_OPERATORS)
        positions = reading.behind(here) if looks_back else reading.ahead(here)
        seen = [[values[operand][position] for position in positions] for operand in node.operands]
        return self._along(node, seen, sees_all=looks_back or reading.back is not None)

    def _along(self, node: Formula[int], seen: list[list[int]], sees_all: bool) -> int:
        cnf, p, q = self._cnf, seen[0], seen[-1]
        match node:
            case ltl.Eventually() | ltl.Once():
                return cnf.any_of(p)
            case ltl.Always() | ltl.Historically():
                return cnf.all_of(p) if sees_all else FALSE
            case ltl.Until() | ltl.Since():
                return cnf.any_of(cnf.all_of([*p[:n], q[n]]) for n in range(len(q)))
            case ltl.Release() | ltl.Trigger():
                released = cnf.any_of(cnf.all_of([*q[: n + 1], p[n]]) for n in range(len(q)))
                return cnf.any_of([released, cnf.all_of(q) if sees_all else FALSE])
        raise TypeError(f"{type(node).__name__} is not an operator of LTL in negation normal form")


def textbook_work(formula: Formula[A], k: int) -> int:
    """Roughly the most literals that one bound may take: at each position of each lasso, a look along all of it."""
    return len(subformulas(formula)) * k * (k * (1 + _past_depth(formula))) ** 2


def _past_depth(formula: Formula[A]) -> int:
    depths: dict[Formula[A], int] = {}
    for node in subformulas(formula):
        deepest = max((depths[operand] for operand in node.operands), default=0)
        depths[node] = deepest + isinstance(node, PAST_OPERATORS)
    return depths[formula]
