"""How far a guard reaches: the expressions that NuSMV evaluates, each as a whole.

A fault is excused only from within its own scope. All that describes the initial states is one scope,
and so is all that holds in every state. Each `next` assignment, each conjunct of a TRANS and each
fairness condition is a scope by itself, and so is each step of a temporal formula.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from kripke.expr import Apply, Expr, Var, all_of, any_of, apply, const, negate, variable
from kripke.model import Model
from kripke.values import BooleanDomain
from ltl import formula as ltl


def fault_scopes(model: Model) -> list[Expr]:
    return [
        _together(model.init, model.init_values),
        _together(model.invar, model.values),
        *model.next_values.values(),
        *_conjuncts(model.trans),
        *model.fairness_conditions(),
        *(scope for spec in model.specs if spec.formula is not None for scope in _steps(spec.formula)),
    ]


def _together(constraints: Sequence[Expr], values: Mapping[Var, Expr]) -> Expr:
    return all_of([*constraints, *(apply("in", var, value) for var, value in values.items())])


def _conjuncts(conditions: Sequence[Expr]) -> Iterator[Expr]:
    pending, seen = list(reversed(conditions)), set()
    while pending:
        condition = pending.pop()
        if not (isinstance(condition, Apply) and condition.operator == "&"):
            yield condition
        elif condition not in seen:
            seen.add(condition)
            pending += reversed(condition.arguments)


def _steps(formula: ltl.Formula[Expr]) -> Iterator[Expr]:
    """What the formula asks of one position, and what each temporal operator in it does.

    The other positions could turn out either way, so a free variable stands for them.
    """
    now: dict[ltl.Formula[Expr], Expr] = {}
    for node in ltl.subformulas(formula):
        parts = [now[operand] for operand in node.operands]
        match node:
            case ltl.Atom():
                now[node] = node.value
            case ltl.Truth():
                now[node] = const(node.value)
            case ltl.Not():
                now[node] = negate(parts[0])
            case ltl.And():
                now[node] = all_of(parts)
            case ltl.Or():
                now[node] = any_of(parts)
            case ltl.Implies() | ltl.Iff():
                now[node] = apply("->" if isinstance(node, ltl.Implies) else "<->", *parts)
            case _:
                now[node] = elsewhere = variable("elsewhere", BooleanDomain())
                if isinstance(node, ltl.Until | ltl.Since):
                    yield any_of([parts[1], all_of([parts[0], elsewhere])])
                elif isinstance(node, ltl.Release | ltl.Trigger):
                    yield all_of([parts[1], any_of([parts[0], elsewhere])])
                else:
                    yield parts[0]
    yield now[formula]
