"""The checker, asked for an example instead of a verdict."""

from __future__ import annotations

from collections.abc import Iterable

from bmc.checker import Checker
from bmc.options import Options
from kripke.deadline import check_time
from kripke.expr import Expr, Var, all_of, any_of, apply, const, negate, next_value
from kripke.model import Model, Spec
from kripke.text.diagnostics import PlanproofError
from kripke.trace import Trace, Valuation
from kripke.values import Value
from ltl.formula import Atom, Formula, Not


class Undecided(PlanproofError):
    """The checker gave up on a question of the audit."""


class Probe:
    """Searches the paths of at most `bound` steps. None means that there is no example that short."""

    def __init__(self, model: Model, bound: int) -> None:
        self._bound = bound
        self._checker = Checker(model, Options(engine="bmc", bound=bound))

    def reach(self, *conditions: Expr) -> Trace | None:
        """A shortest path whose last state, or last step if they read `next`, meets the conditions."""
        return self._refute(Spec("invar", Atom(negate(all_of(conditions)))))

    def satisfy(self, formula: Formula[Expr]) -> Trace | None:
        return self._refute(Spec("ltl", Not(formula)))

    def _refute(self, spec: Spec) -> Trace | None:
        check_time()
        result = self._checker.check(spec)
        if result.interrupted:
            raise KeyboardInterrupt
        searched = any(stats.k == self._bound and stats.result == "unsat" for stats in result.bounds)
        if result.trace is None and not searched:
            raise Undecided(f"the audit could not be finished: {result.reason}")
        return result.trace


def equals(expr: Expr, value: Value) -> Expr:
    if isinstance(value, bool):
        return expr if value else negate(expr)
    return apply("=", expr, const(value))


def agree(variables: Iterable[Var], state: Valuation) -> Expr:
    """The variables have their values of `state`."""
    return all_of(equals(var, state[var.name]) for var in variables)


def some_change(variables: Iterable[Var]) -> Expr:
    return any_of(apply("!=", next_value(var), var) for var in variables)
