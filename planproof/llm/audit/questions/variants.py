"""Variants of a model that the audit puts to the checker."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from kripke.expr import (
    Apply,
    Case,
    Choice,
    Const,
    Define,
    Expr,
    NextValue,
    Var,
    all_of,
    any_of,
    apply,
    case,
    choice,
    const,
    define,
    negate,
    next_value,
    variable,
)
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from kripke.trace import Valuation
from kripke.values import BOOLEAN, BooleanDomain, RangeDomain
from ltl.formula import AllPaths, Always, And, Atom, Formula, SomePath, subformulas, with_operands
from planproof.llm.audit.questions.probe import agree, equals, some_change


class Rewriter:
    """Rebuilds expressions, with what `swap` returns in place of each node that it does not answer with None."""

    def __init__(self, swap: Callable[[Expr], Expr | None]) -> None:
        self._swap = swap
        self._done: dict[Expr, Expr] = {}

    def rewrite(self, node: Expr) -> Expr:
        if node not in self._done:
            self._done[node] = self._swap(node) or self._rebuilt(node)
        return self._done[node]

    def _rebuilt(self, node: Expr) -> Expr:
        parts = [self.rewrite(operand) for operand in node.operands]
        if parts == list(node.operands):
            return node
        match node:
            case Apply():
                return apply(node.operator, *parts, where=node.where)
            case Case():
                return case(zip(parts[::2], parts[1::2], strict=True), node.where)
            case Choice():
                return choice(parts)
            case Define():
                return define(node.name, parts[0])
        return next_value(parts[0])


@deep_recursion()
def simplified(model: Model, is_fact: Callable[[str], bool]) -> tuple[Model, Formula[Expr]]:
    """The same runs in one style, and the conjunction of the specs as LTL, which is exact if there is one run.

    Each `x := e` becomes a define, and each constant that `is_fact` a frozen variable.
    """
    derived = {var: value for var, value in model.values.items() if not value.sort.is_set}
    meanings: list[tuple[Var | Define, Expr]] = [*derived.items(), *((named, named.body) for named in model.defines)]
    constants = {
        named: value
        for named, value in meanings
        if isinstance(value, Const) and value.sort == BOOLEAN and is_fact(named.name)
    }
    frozen: dict[Expr, Var] = {named: variable(named.name, BooleanDomain(), "frozen") for named in constants}

    def swap(node: Expr) -> Expr | None:
        if node not in frozen and isinstance(node, Var) and node in derived:
            return define(node.name, rewrite(derived[node]))
        return frozen.get(node)

    rewrite = Rewriter(swap).rewrite
    plain = Model(
        (*(var for var in model.variables if var not in derived), *frozen.values()),
        init_values={var: rewrite(value) for var, value in model.init_values.items()}
        | {frozen[named]: value for named, value in constants.items()},
        next_values={var: rewrite(value) for var, value in model.next_values.items()},
        values={var: rewrite(value) for var, value in model.values.items() if var not in derived},
        init=tuple(map(rewrite, model.init)),
        invar=tuple(map(rewrite, model.invar)),
        trans=tuple(map(rewrite, model.trans)),
    )
    return plain, And(tuple(_as_ltl(spec, rewrite) for spec in model.specs))


def with_linear_specs(model: Model) -> Model:
    """Each CTL spec as LTL, which the checker can always decide, and which is exact if there is one run."""
    specs = (
        spec._replace(kind="ltl", formula=_as_ltl(spec, lambda atom: atom)) if spec.kind == "ctl" else spec
        for spec in model.specs
    )
    return replace(model, specs=tuple(specs))


def _as_ltl(spec: Spec, rewrite: Callable[[Expr], Expr]) -> Formula[Expr]:
    assert spec.formula is not None
    done: dict[Formula[Expr], Formula[Expr]] = {}
    for node in subformulas(spec.formula):
        if isinstance(node, Atom):
            done[node] = Atom(rewrite(node.value))
        elif isinstance(node, AllPaths | SomePath):
            done[node] = done[node.operand]
        else:
            done[node] = with_operands(node, [done[operand] for operand in node.operands])
    return Always(done[spec.formula]) if spec.kind == "invar" else done[spec.formula]


def started(model: Model, fixed: Iterable[Var], state: Valuation) -> Model:
    """The model with every start in which the `fixed` variables are as in `state`."""
    return replace(model, init_values={}, init=(agree(fixed, state),))


def clocked(model: Model, end: int) -> tuple[Model, Var]:
    """The model with a variable that counts its steps up to `end`. No SMV name can clash with it."""
    clock = variable("<clock>", RangeDomain(0, max(end, 1)))
    tick = case([(apply("<", clock, const(end)), apply("+", clock, const(1))), (const(True), clock)])
    timed = replace(
        model,
        variables=(*model.variables, clock),
        init=(*model.init, equals(clock, 0)),
        next_values={**model.next_values, clock: tick},
    )
    return timed, clock


def follows(clock: Var, variables: Collection[Var], states: Sequence[Valuation]) -> Expr:
    """At each time for which there is a state, the variables are as in that state."""
    return all_of(any_of([negate(equals(clock, time)), agree(variables, state)]) for time, state in enumerate(states))


@deep_recursion()
def with_havocked_facts(model: Model, facts: Collection[Var], start: Valuation, end: int) -> tuple[Model, Var]:
    """The model in which facts take any values until time `end` and then stay, while all else runs as written."""
    # What a TRANS says of a fact's next value is said of an input instead, and so binds nothing.
    dummies = {fact: variable(f"<next {fact.name}>", fact.domain, "input") for fact in facts}

    def in_next_state(node: Expr) -> Expr | None:
        return dummies.get(node) or next_value(node) if isinstance(node, Var) else None

    inner = Rewriter(in_next_state)
    outer = Rewriter(lambda node: inner.rewrite(node.operand) if isinstance(node, NextValue) else None)
    control = [var for var in model.variables if var.role != "input" and var not in dummies]
    havoc, clock = clocked(started(model, control, start), end)
    at_rest = any_of([negate(equals(clock, end)), negate(some_change(facts))])
    havoc = replace(
        havoc,
        variables=(*havoc.variables, *(dummies.values() if model.trans else ())),
        next_values={var: value for var, value in havoc.next_values.items() if var not in dummies},
        trans=(*map(outer.rewrite, model.trans), at_rest),
    )
    return havoc, clock
