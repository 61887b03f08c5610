"""The values of the DEFINEs that a spec names, without which its counterexample is hard to read."""

from __future__ import annotations

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import Define, Expr
from kripke.trace import Trace
from kripke.values import Value
from ltl.formula import Formula, atoms


def defines_along(formula: Formula[Expr], trace: Trace) -> tuple[dict[str, Value], ...]:
    """One mapping for each state; none at all if the formula names no DEFINE that has a value in a state."""
    defines = _named_in(formula)
    if not defines:
        return ()
    evaluator, states = Evaluator(), []
    for change in (trace.initial, *trace.changes):
        evaluator.update(change)
        values = ((define.name, evaluator.value(define)) for define in defines)
        states.append({name: value for name, value in values if isinstance(value, Value)})
    return tuple(states)


def _named_in(formula: Formula[Expr]) -> list[Define]:
    """From left to right, and without those that other DEFINEs use."""
    pending, seen, found = atoms(formula)[::-1], set(), []
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            if not isinstance(node, Define):
                pending += reversed(node.operands)
            elif not node.reads and not node.sort.is_set:
                found.append(node)
    return found
