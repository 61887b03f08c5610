"""A condition on a result that is not known is a free atom, so that a proof covers every value of the result.

Comparisons of one unknown with known values are kept consistent: what is below 100 is below 200. Other conditions are
independent of one another, so a counterexample may rest on a mix of them that no value has.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, negate
from translator.compile.data.folding import Folding
from translator.compile.data.guarded import Guarded, either
from translator.compile.draft import ModelDraft
from translator.values import Answer, Undefined, Unknown, Value, call, kind_of, place
from translator.values.display import brief

_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEGATED = {"!=": "=", "<=": ">", ">=": "<"}
_ORDERED = ("number", "string", "date", "duration")


class Unknowns:
    def __init__(self, draft: ModelDraft, folding: Folding, in_order: bool, reads: set[Hashable]) -> None:
        self._draft = draft
        self._folding = folding
        self._in_order = in_order
        self._reads = reads
        #: The atoms about each unknown, and what it is worked out from.
        self.atoms: defaultdict[Unknown, list[Var]] = defaultdict(list)
        self._sources: defaultdict[Unknown, set[Hashable]] = defaultdict(set)
        self._truths: dict[Unknown, Var] = {}
        #: Marks along an unknown's scale, in order, each with whether the unknown lies before it.
        self._marks: defaultdict[tuple[Unknown, str], list[tuple[Any, Expr]]] = defaultdict(list)
        #: Unknowns that are another plus a known number.
        self._shifted: dict[Unknown, tuple[Unknown, int | Fraction]] = {}

    def truth(self, unknown: Unknown) -> Guarded:
        self._note(unknown)
        if unknown not in self._truths:
            self._truths[unknown] = self._atom(unknown, "a condition holds of")
        return either(self._truths[unknown], True, False)

    def applied(self, function: str, arguments: Sequence[Answer], answer: Unknown) -> Guarded:
        """What more can be said than that the built-in function's answer is not known."""
        if len(arguments) != 2:
            return answer
        left, right = arguments
        if not isinstance(left, Unknown) and function in ("+", *_MIRRORED):
            left, right, function = right, left, _MIRRORED.get(function, function)
        if isinstance(left, Unknown) and not isinstance(right, Unknown | Undefined):
            base, shift = self._shifted.get(left, (left, 0))
            if type(right) is int or type(right) is Fraction:
                if function in ("+", "-"):
                    self._shifted[answer] = base, shift + right if function == "+" else shift - right
                left, right = base, right - shift
            if function in _MIRRORED and kind_of(right) in _ORDERED:
                return either(self._compared(left, function, right), True, False)
        if function in _NEGATED and isinstance(opposite := call(_NEGATED[function], [left, right]), Unknown):
            self.truth(opposite)
            return either(self._truths[opposite], False, True)
        return call(function, [left, right]) if function in _MIRRORED else answer

    def renewed_by(self, written: set[Hashable]) -> Iterator[Var]:
        """The atoms that a step may change, if it writes unknown values to these entries."""
        for unknown, sources in self._sources.items():
            if not sources.isdisjoint(written):
                yield from self.atoms[unknown]

    def _compared(self, unknown: Unknown, relation: str, limit: Value) -> Expr:
        self._note(unknown)
        if relation in _NEGATED:
            return negate(self._compared(unknown, _NEGATED[relation], limit))
        if relation == "=":
            return all_of([self._before(unknown, limit, True), negate(self._before(unknown, limit, False))])
        return self._before(unknown, limit, False) if relation == "<" else negate(self._before(unknown, limit, True))

    def _before(self, unknown: Unknown, limit: Value, or_at: bool) -> Expr:
        marks, mark = self._marks[unknown, kind_of(limit)], (place(limit), or_at)
        at = bisect_left(marks, mark, key=lambda pair: pair[0])
        if at == len(marks) or marks[at][0] != mark:
            words = f"{'at most' if or_at else 'less than'} {brief(limit)}"
            free = self._atom(unknown, f"{words}, where other comparisons leave that open:")
            lower, upper = marks[at - 1][1] if at else FALSE, marks[at][1] if at < len(marks) else TRUE
            holds = any_of([lower, all_of([free, upper])])
            marks.insert(at, (mark, holds if holds is free else self._draft.define(words, holds)))
        return marks[at][1]

    def _note(self, unknown: Unknown) -> None:
        if not self._in_order:
            self._sources[unknown] |= self._reads

    def _atom(self, unknown: Unknown, words: str) -> Var:
        comment = f"{words} something in the result of step {unknown.origin}"
        role = "frozen" if self._in_order else "state"
        self.atoms[unknown].append(self._folding.declare(f"result_{unknown.origin}", comment, role=role))
        return self.atoms[unknown][-1]
