"""Which formulas are CTL, and which of those say the same as an LTL formula.

Dropping the A quantifiers of a formula keeps its meaning if a path never has to choose between two
temporal obligations (Maidl, "The Common Fragment of CTL and LTL", 2000). `AG (p -> AF q)` qualifies.
`AF AG p` and `AX p | AX q` do not: they are stronger than `F G p` and `X p | X q`.
"""

from __future__ import annotations

from ltl import formula as ltl
from ltl.formula import A, Formula, subformulas
from ltl.normal import negation_normal_form


def is_ctl(formula: Formula[A]) -> bool:
    """Whether quantifiers and future operators come in pairs, and nothing looks back."""
    return all(
        isinstance(node, ltl.AllPaths | ltl.SomePath) == isinstance(operand, ltl.FUTURE_OPERATORS)
        and not isinstance(node, ltl.PAST_OPERATORS)
        for node in subformulas(ltl.Not(formula))
        for operand in node.operands
    )


def ltl_equivalent(formula: Formula[A]) -> Formula[A] | None:
    """An LTL formula that all fair paths from a state satisfy just if `formula` holds there, if one is known."""
    normal = negation_normal_form(formula)
    about_one_state: set[Formula[A]] = set()
    linear: dict[Formula[A], Formula[A]] = {}
    for node in subformulas(normal):
        match node:
            case ltl.Truth() | ltl.Atom() | ltl.Not():
                about_one_state.add(node)
                linear[node] = node
                continue
            case ltl.And(parts) | ltl.Or(parts) if about_one_state.issuperset(parts):
                about_one_state.add(node)
            case ltl.Or(parts) if sum(part not in about_one_state for part in parts) == 1:
                pass
            # The moment when these end is fixed by the path alone, so what is owed until then adds up.
            case ltl.Eventually(end) | ltl.Until(_, end) | ltl.Release(end, _) if end in about_one_state:
                pass
            case ltl.And() | ltl.Next() | ltl.Always():
                pass
            # Specs are judged only in states that have a fair path, so there `EX TRUE` holds.
            case ltl.SomePath(ltl.Next(ltl.Truth() as truth) | ltl.Always(ltl.Truth() as truth)):
                about_one_state.add(node)
                linear[node] = truth
                continue
            case ltl.AllPaths(path_formula):
                linear[node] = linear[path_formula]
                continue
            case _:
                return None
        linear[node] = ltl.with_operands(node, [linear[operand] for operand in node.operands])
    return linear[normal]


def ctl_equivalent(formula: Formula[A]) -> Formula[A] | None:
    """The other way round: an LTL formula with an A before each operator, if that is known to say the same."""
    normal = negation_normal_form(formula)
    branching: dict[Formula[A], Formula[A]] = {}
    for node in subformulas(normal):
        rebuilt = ltl.with_operands(node, [branching[operand] for operand in node.operands]) if node.operands else node
        branching[node] = ltl.AllPaths(rebuilt) if isinstance(node, ltl.FUTURE_OPERATORS) else rebuilt
    return None if ltl_equivalent(branching[normal]) is None else branching[normal]
