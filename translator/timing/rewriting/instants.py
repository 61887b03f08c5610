"""How a rule is read in a schedule, where several things may happen at one instant.

While one shift hands over to the next, the plain task passes through a state in which nobody is on duty. So what must
hold throughout is judged only once an instant is over, and at the steps that it names. What must hold at some time may
hold for no time at all, as when one arrives just as the train leaves. And a fact that must never hold may not do so
even then: a walk to a forbidden place is not excused by walking on at once.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import cache
from typing import Any

from ltl import formula as ltl
from translator.task import AllOf, AnyOf, Did, Fact, Not, Quantified, Rule, Untranslatable

#: The step that follows all that happens at an instant.
SETTLE = "the instant is over"
_Formula = ltl.Formula[Any]
_TEMPORAL = (*ltl.FUTURE_OPERATORS, *ltl.PAST_OPERATORS)
#: For each operator, its operand that is needed throughout if the operator holds, and that if it does not.
_THROUGHOUT: dict[type, tuple[int | None, int | None]] = {
    **dict.fromkeys((ltl.Always, ltl.Historically), (0, None)),
    **dict.fromkeys((ltl.Eventually, ltl.Once), (None, 0)),
    **dict.fromkeys((ltl.Until, ltl.Since), (0, 1)),
    **dict.fromkeys((ltl.Release, ltl.Trigger), (1, 0)),
}


def between_instants(rule: Rule, derived: Collection[str]) -> Rule:
    _refuse_counting(rule)

    @cache
    def read(node: _Formula, holds: bool) -> _Formula:
        """`holds` says whether the rule needs the node to be true or false."""
        if _is_about_one_state(node):
            return node
        match node:
            case ltl.Not(inner):
                return ltl.Not(read(inner, not holds))
            case ltl.Implies(left, right):
                return ltl.Implies(read(left, not holds), read(right, holds))
            case ltl.Iff(left, right):
                return read(ltl.And((ltl.Implies(left, right), ltl.Implies(right, left))), holds)
        operands = [read(each, holds) for each in node.operands]
        place = _THROUGHOUT.get(type(node), (None, None))[not holds]
        if place is not None and _is_about_one_state(body := operands[place]):
            # The pattern `... until B` is `B V (... or B)`.
            own = body.parts[0] if isinstance(body, ltl.Or) and body.parts[1:] == node.operands[:1] else body
            if not _forbids_facts(own, holds, derived):
                steps = [ltl.Atom(each) for each in (Did(SETTLE), *ltl.atoms(body)) if isinstance(each, Did)]
                judged = ltl.Or((*steps, ltl.WeakYesterday(ltl.Truth(False))))
                operands[place] = ltl.Implies(judged, body) if holds else ltl.And((judged, body))
        return ltl.with_operands(node, operands)

    return rule._replace(formula=read(rule.formula, True))


def _is_about_one_state(formula: _Formula) -> bool:
    return not any(isinstance(node, _TEMPORAL) for node in ltl.subformulas(formula))


def _forbids_facts(part: Any, holds: bool, derived: Collection[str]) -> bool:
    """Whether all that it asks is that each of some plain facts be false, and that some steps be not done."""
    match part:
        case Fact() | Did():
            return not holds and (isinstance(part, Did) or part.predicate not in derived)
        case ltl.Atom(inner):
            return _forbids_facts(inner, holds, derived)
        case Quantified(quantifier, _, inner):
            return (quantifier == "forall") == holds and _forbids_facts(inner, holds, derived)
        case Not(inner) | ltl.Not(inner):
            return _forbids_facts(inner, not holds, derived)
        case AllOf(parts) | ltl.And(parts) | AnyOf(parts) | ltl.Or(parts):
            each = isinstance(part, AllOf | ltl.And) == holds
            return each and all(_forbids_facts(inner, holds, derived) for inner in parts)
    return False


def _refuse_counting(rule: Rule) -> None:
    """A rule that counts steps would count the checks too."""
    for node in ltl.subformulas(rule.formula):
        if isinstance(node, ltl.Next | ltl.Yesterday | ltl.WeakYesterday) and not _is_strictness(node.operands[0]):
            reason = (
                f"the rule '{rule.name}' speaks of the next or the previous step, and a timed plan has no such thing"
            )
            raise Untranslatable(reason, "unsupported")


def _is_strictness(formula: _Formula) -> bool:
    """Whether a step to the formula only makes "later" or "earlier" strict, or asks if there is such a state."""
    while isinstance(formula, ltl.Not):
        (formula,) = formula.operands
    lasting = ltl.Always, ltl.Eventually, ltl.Until, ltl.Release, ltl.Once, ltl.Historically, ltl.Since
    return isinstance(formula, (ltl.Truth, *lasting))
