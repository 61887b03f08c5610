"""Conditions as expressions over the facts' variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, assert_never

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, const, negate
from kripke.text.diagnostics import InputError
from translator.compile.grounding.bindings import substituted
from translator.compile.grounding.facts import FactVariables
from translator.compile.grounding.terms import TermGrounder
from translator.expressions import Loop
from translator.task import AllOf, AnyOf, Binding, Compare, Condition, Fact, Holds, Not, Quantified
from translator.values import Undefined, Unknown


class Requirement(NamedTuple):
    """One of the things that a step or the goal needs, with enough to put it in words if it is unmet."""

    expr: Expr
    #: A string is the words themselves.
    condition: Condition | str
    binding: Binding
    positive: bool = True
    #: The rule on the call that asks for it, if it is not the action that does.
    rule: str | None = None


class Data(Protocol):
    """What data comes to at the step that is being grounded."""

    def has_data(self, node: object) -> bool: ...

    def sides(self, condition: Condition, binding: Binding, fold: bool = False) -> tuple[Expr, Expr]:
        """When it is true, and when false. Where it is undefined, it is neither."""

    def rounds(
        self, loops: Sequence[Loop], binding: Binding
    ) -> Iterator[tuple[Expr, Binding | Undefined | Unknown]]: ...


class ConditionGrounder:
    """With `fold`, as inside every quantifier and derivation, a fact that no step can change becomes a constant."""

    def __init__(self, facts: FactVariables) -> None:
        self.facts = facts
        self.terms = TermGrounder(facts)
        #: None if the task has none.
        self.data: Data | None = None
        self._spend = facts.draft.spend
        self._derived = None
        if facts.task.domain.derivations:
            from translator.compile.derived.fixpoints import DerivedFacts

            self._derived = DerivedFacts(facts, self.ground)

    def requirements(self, condition: Condition, binding: Binding) -> list[Requirement]:
        """The condition split at its conjunctions and universal quantifiers."""
        found = []
        pending = [(condition, binding, True, False)]
        while pending:
            part, binding, positive, fold = pending.pop()
            match part:
                case Fact():
                    pass
                case Not(inner):
                    pending.append((inner, binding, not positive, fold))
                    continue
                case AllOf(parts) | AnyOf(parts) if isinstance(part, AllOf) == positive or len(parts) == 1:
                    pending += [(inner, binding, positive, fold) for inner in reversed(parts)]
                    continue
                case Quantified(quantifier, parameters, body) if (quantifier == "forall") == positive:
                    doubtful = self.facts.bindings(parameters, body, not positive, binding)
                    pending += [(body, longer, positive, True) for longer in reversed(doubtful)]
                    continue
            if self.data is not None and self.data.has_data(part):
                expr = self.data.sides(part, binding, fold)[not positive]
            else:
                expr = self.ground(part, binding, fold)
                expr = expr if positive else negate(expr)
            found.append(Requirement(expr, part, binding, positive))
        return found

    def ground(self, condition: Condition, binding: Binding, fold: bool = False) -> Expr:
        self._spend(1)
        match condition:
            case Fact():
                declared = None if fold else self.facts.declared_boolean(condition, binding)
                return declared or self._fact(substituted(condition, binding), fold)
            case Holds():
                raise InputError.at(None, "a derived fact or an assumption cannot read data", "type")
            case Not(inner):
                return negate(self.ground(inner, binding, fold))
            case AllOf(parts) | AnyOf(parts):
                return self._junction(isinstance(condition, AllOf), [(part, binding) for part in parts], fold)
            case Compare(sign, left, right):
                sides = self.terms.ground(left, binding, fold), self.terms.ground(right, binding, fold)
                return self.terms.compare(sign, *sides)
            case Quantified(quantifier, parameters, body):
                deciding = self.facts.bindings(parameters, body, quantifier == "exists", binding)
                return self._junction(quantifier == "forall", [(body, longer) for longer in deciding], True)
        assert_never(condition)

    def _junction(self, is_conjunction: bool, parts: list[tuple[Condition, Binding]], fold: bool) -> Expr:
        absorbing, grounded = FALSE if is_conjunction else TRUE, []
        for part, binding in parts:
            grounded.append(self.ground(part, binding, fold))
            if grounded[-1] is absorbing:
                return absorbing
        return all_of(grounded) if is_conjunction else any_of(grounded)

    def _fact(self, fact: Fact, fold: bool) -> Expr:
        if self.facts.predicate(fact).values is not None:
            raise InputError.at(None, f"'{self.facts.words(fact)}' is not true or false; compare it to a value", "type")
        if self._derived is not None and self._derived.defines(fact.predicate):
            return self._derived.expr(fact, fold)
        fixed = self.facts.fixed_value(fact) if fold else None
        return self.facts.variable(fact) if fixed is None else const(fixed)
