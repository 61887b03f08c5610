"""Fills the case gaps that NuSMV lets through in an LTLSPEC. Recurses: use under `deep_recursion`.

Before it builds a tableau, NuSMV expands defines, moves each comparison into the branches of a case,
and reads a last branch `c : TRUE;` as just `c`, and `c : FALSE;` as `!c`. So where the last branch
decides a condition, the gap behind it decides it the other way.
"""

from __future__ import annotations

from itertools import islice, product
from math import prod

from kripke.expr import TRUE, Apply, Case, Define, Expr, Var, any_of, apply, case, const, define, subexpressions
from kripke.values import BOOLEAN
from smvparse.elaborate.constants import Constants

_COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
#: How many nodes may be evaluated to show that a case needs no filling.
_MOST_EVALUATED = 5_000


class GapFiller:
    def __init__(self) -> None:
        self._constants = Constants()
        self._gappy: dict[Case, bool] = {}
        self._filled: dict[Expr, Expr] = {}

    def filled(self, condition: Expr) -> Expr:
        """The condition itself, unless it holds a case that may have such a gap."""
        if condition not in self._filled:
            self._filled[condition] = self._fill(condition)
        return self._filled[condition]

    def _fill(self, condition: Expr) -> Expr:
        match condition:
            case Define():
                body = self.filled(condition.body)
                return condition if body is condition.body else define(condition.name, body)
            case Case() if not condition.array_read:
                branches = [(self.filled(guard), self.filled(value)) for guard, value in condition.branches]
                if self._may_have_gap(condition):
                    branches += self._default_after(branches[-1][1])
                return condition if tuple(branches) == condition.branches else case(branches, condition.where)
            case Apply() if all(argument.sort == BOOLEAN for argument in condition.arguments):
                arguments = tuple([self.filled(argument) for argument in condition.arguments])
                return condition if arguments == condition.arguments else apply(condition.operator, *arguments)
            case Apply() if condition.operator in _COMPARISONS:
                return self._fill_comparison(condition)
        return condition

    def _fill_comparison(self, comparison: Apply) -> Expr:
        for side in comparison.arguments:
            cases = side
            while isinstance(cases, Define):
                cases = cases.body
            if isinstance(cases, Case) and self._may_have_gap(cases):
                last = [cases.branches[-1][1] if each is side else each for each in comparison.arguments]
                if default := self._default_after(apply(comparison.operator, *last)):
                    return case([(any_of(guard for guard, _ in cases.branches), comparison), *default])
        return comparison

    def _may_have_gap(self, cases: Case) -> bool:
        if cases not in self._gappy:
            guards = [guard for guard, _ in cases.branches]
            self._gappy[cases] = not (guards[-1] is TRUE or cases.array_read or _plainly_exhaustive(guards))
        return self._gappy[cases]

    def _default_after(self, last: Expr) -> list[tuple[Expr, Expr]]:
        """The branch for the gap, if the last value is a constant."""
        value = self._constants.value(last)
        return [] if value is None else [(TRUE, const(not value))]


def _plainly_exhaustive(guards: list[Expr]) -> bool:
    """Tries every value of the variables, if they are few, so that a sound spec is left as it was written."""
    nodes = subexpressions(guards)
    variables = [node for node in nodes if isinstance(node, Var)]
    most = _MOST_EVALUATED // len(nodes)
    domains = [list(islice(var.domain.values, most + 1)) for var in variables]
    if prod(map(len, domains)) > most:
        return False
    states = (Constants(zip(variables, values, strict=True)) for values in product(*domains))
    return all(any(map(state.value, guards)) for state in states)
