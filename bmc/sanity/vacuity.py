"""Finds the premise of a spec that says "whenever p, then ...". If p never holds, the spec says nothing."""

from __future__ import annotations

from kripke.expr import Apply, Expr
from kripke.model import Spec
from ltl.formula import Always, Atom, Implies, Not, Or


def premise_of(spec: Spec) -> Expr | None:
    premise: Expr | None = None
    match spec.formula if spec.kind == "ltl" else spec.formula and Always(spec.formula):
        case Always(Atom(Apply("->", (premise, _)))) | Always(Implies(Atom(premise), _)):
            pass
        case Always(Or((Not(Atom(premise)), _))):  # what a CTL spec's `->` has become
            pass
    return premise
