"""The specification, taken apart into what it claims."""

from __future__ import annotations

from collections.abc import Iterator

from kripke.expr import Apply, Define, Expr, negate
from ltl.formula import Always, And, Atom, Eventually, Formula, Not, atoms
from planproof.llm.audit.layout import Layout
from planproof.llm.audit.variants import variables_in


def claims_of(spec: Formula[Expr], layout: Layout) -> And[Expr]:
    """The specification's conjuncts but for invariants of the facts, which say nothing of the steps or the goal."""
    facts = set(layout.facts)

    def is_invariant(part: Formula[Expr]) -> bool:
        timeless = isinstance(part, Always) and isinstance(part.operand, Atom)
        return timeless and facts.issuperset(variables_in(atoms(part)))

    return And(tuple(part for part in _conjuncts(spec) if not is_invariant(part)))


def is_trap(claim: Formula[Expr], layout: Layout) -> bool:
    """Whether it says that some fact never holds at some stage: the usual way to have a checker print a witness."""
    match claim:
        case Always(operand=Atom(Apply("!", (denied,)))):
            asserted = [part for part in _factors(denied) if getattr(part, "operator", None) not in ("!", "!=")]
            return any(set(layout.facts).issuperset(variables_in([part])) for part in asserted)
    return False


def _conjuncts(spec: Formula[Expr]) -> Iterator[Formula[Expr]]:
    waiting = [spec]
    while waiting:
        match part := waiting.pop():
            case And(parts):
                waiting += parts
            case Not(operand=Eventually(operand=Atom(condition))):
                yield Always(Atom(negate(condition)))
            case Always(operand=Atom(condition)):
                yield from (Always(Atom(factor)) for factor in _factors(condition))
            case _:
                yield part


def _factors(condition: Expr) -> Iterator[Expr]:
    waiting, seen = [condition], set()
    while waiting:
        if (part := waiting.pop()) in seen:
            continue
        seen.add(part)
        if isinstance(part, Define) or (isinstance(part, Apply) and part.operator == "&"):
            waiting += part.operands
        else:
            yield part
