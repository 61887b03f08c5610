"""One step's action with its arguments filled in: what it needs, and the guarded updates that it makes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, const, negate
from kripke.text.diagnostics import InputError
from kripke.values import RangeDomain
from translator.compile.grounding.bindings import substituted
from translator.compile.grounding.conditions import ConditionGrounder, Requirement
from translator.compile.grounding.objects import BoundStep
from translator.compile.grounding.terms import GroundTerm
from translator.data_use import nodes_in
from translator.task import (
    Action,
    Assign,
    Binding,
    Charge,
    Condition,
    Effect,
    Fact,
    ForEach,
    Increase,
    OneOf,
    Set,
    Untranslatable,
    When,
)
from translator.values import Undefined, Unknown


class Update(NamedTuple):
    variable: Var
    guard: Expr
    value: Expr


class Fork(NamedTuple):
    """A `OneOf` effect. Where `guard` holds, the input `selector` gives the number of the outcome."""

    effect: OneOf
    binding: Binding
    guard: Expr
    selector: Var


class Assignment(NamedTuple):
    """An effect on data, which happens if `condition` holds and the step takes these outcomes."""

    effect: Assign
    binding: Binding
    condition: Expr
    outcomes: tuple[tuple[Var, int], ...]


class GroundAction(NamedTuple):
    requirements: Sequence[Requirement]
    #: Of two that apply to one variable, the first wins, so adds come before deletes.
    updates: Sequence[Update] = ()
    forks: Sequence[Fork] = ()
    #: None if the problem does not give it.
    cost: float | None = 0
    #: Further costs, each with when it is due.
    charges: Sequence[tuple[Expr, float]] = ()
    assignments: Sequence[Assignment] = ()

    def attempted(self) -> GroundAction:
        """The step if it fails: it needs as much, and changes and costs nothing."""
        return GroundAction(self.requirements, cost=None if self.cost is None else 0)


class _Context(NamedTuple):
    """When an effect happens: if `condition` holds and the step takes these outcomes."""

    condition: Expr
    outcomes: tuple[tuple[Var, int], ...]
    quantified: bool

    @property
    def guard(self) -> Expr:
        if not self.outcomes:
            return self.condition
        return all_of([self.condition, *[apply("=", selector, const(number)) for selector, number in self.outcomes]])


_ALWAYS = _Context(TRUE, (), False)


class _Addend(NamedTuple):
    """One increase of a fact."""

    context: _Context
    sign: Literal["+", "-"]
    amount: GroundTerm


class ActionGrounder:
    def __init__(self, conditions: ConditionGrounder) -> None:
        self.conditions = conditions
        self.derived = {derivation.predicate for derivation in conditions.facts.task.domain.derivations}
        self._grounded: dict[tuple[str, tuple[str, ...]], GroundAction] = {}
        self._selectors: dict[tuple[int, int], Var] = {}

    def ground(self, call: BoundStep, values: Binding | None = None) -> GroundAction:
        """`values` binds the arguments of an action that reads data, which is grounded afresh at each step."""
        if values is not None:
            return self._ground(call.action, values)
        key = call.action.name, call.arguments
        if key not in self._grounded:
            self._grounded[key] = self._ground(call.action, call.binding)
        return self._grounded[key]

    def selector(self, ordinal: int, outcomes: int) -> Var:
        """Steps happen one at a time, so they can share their inputs."""
        if (ordinal, outcomes) not in self._selectors:
            self._selectors[ordinal, outcomes] = self.conditions.facts.draft.variable(
                "outcome", f"which of its {outcomes} outcomes a step has", RangeDomain(1, outcomes), role="input"
            )
        return self._selectors[ordinal, outcomes]

    def _ground(self, action: Action, binding: Binding) -> GroundAction:
        needs = self.conditions.requirements(action.precondition, binding)
        effects = _Effects(self)
        effects.add(action.effects, binding, _ALWAYS)
        effects.add_up()
        needs += effects.requirements()
        costs = self.conditions.facts.task.problem.costs
        amounts = [costs.get(substituted(part, binding)) if isinstance(part, Fact) else part for part in action.cost]
        cost = None if None in amounts else sum(amount or 0 for amount in amounts)
        return GroundAction(
            needs, effects.updates + effects.deletes, effects.forks, cost, effects.charges, effects.assignments
        )


class _Effects:
    """The effects of one ground action, flattened."""

    def __init__(self, actions: ActionGrounder) -> None:
        self.updates: list[Update] = []
        self.deletes: list[Update] = []
        self.forks: list[Fork] = []
        self.charges: list[tuple[Expr, float]] = []
        self.assignments: list[Assignment] = []
        self._defined: list[Requirement] = []
        self._actions = actions
        self._conditions = actions.conditions
        self._facts = actions.conditions.facts
        self._terms = actions.conditions.terms
        self._assigned: dict[Fact, list[tuple[_Context, GroundTerm]]] = {}
        self._outcome_counts: dict[Var, int] = {}
        self._addends: dict[Fact, list[_Addend]] = {}

    def add(self, effects: Sequence[Effect], binding: Binding, context: _Context) -> None:
        for effect in effects:
            match effect:
                case Set(fact, bool(truth)) if not context.quantified and (
                    declared := self._facts.declared_boolean(fact, binding)
                ):
                    (self.updates if truth else self.deletes).append(Update(declared, context.guard, const(truth)))
                case Set(fact):
                    self._set(substituted(fact, binding), effect, binding, context)
                case Increase(fact):
                    self._increase(substituted(fact, binding), effect, binding, context)
                case When(condition, inner, parameters):
                    quantified = context.quantified or bool(parameters)
                    for longer in self._facts.bindings(parameters, condition, True, binding):
                        holds = all_of(
                            [context.condition, self._test(condition, longer, context.condition, quantified)]
                        )
                        if holds is not FALSE:
                            self.add(inner, longer, _Context(holds, context.outcomes, quantified))
                case Assign():
                    self.assignments.append(Assignment(effect, binding, context.condition, context.outcomes))
                case ForEach():
                    self._loop(effect, binding, context)
                case OneOf():
                    self._fork(effect, binding, context)
                case Charge(amount):
                    self._charge(substituted(amount, binding) if isinstance(amount, Fact) else amount, context)

    def add_up(self) -> None:
        """Once all effects are in, the increases of each fact become one update."""
        for fact, addends in self._addends.items():
            total = self._terms.ground(fact, {}, False)
            for context, sign, amount in addends:
                total = self._terms.calculate(
                    sign, total, amount if len(addends) == 1 else self._terms.either(context.guard, amount, 0)
                )
            happens = any_of([addend.context.guard for addend in addends])
            self.updates.append(Update(self._facts.variable(fact), happens, self._terms.expr(total)))

    def requirements(self) -> list[Requirement]:
        """Whatever the outcome, each cost must be defined, and each enum or integer get one value that it can hold."""
        found = [*self._defined]
        for fact in dict.fromkeys([*self._assigned, *self._addends]):
            assigned, addends = self._assigned.get(fact, []), self._addends.get(fact, [])
            values, words = self._facts.predicate(fact).values or (), self._facts.words(fact)
            span = f"{values[0]}..{values[-1]}" if isinstance(values, range) else f"{{{', '.join(values)}}}"
            fits = all_of(
                any_of([negate(when.condition), self._terms.within(value, values)]) for when, value in assigned
            )
            self._facts.draft.spend(len(assigned) * (len(assigned) + len(addends) ** 2))
            agree = all_of(
                any_of([negate(one.condition), negate(other.condition), self._terms.compare("=", value, other_value)])
                for (one, value), (other, other_value) in combinations(assigned, 2)
                if _compatible(one, other)
            )
            if addends:
                fits = all_of([fits, self._total_fits(fact, values)])
                agree = all_of([agree, *[self._is_the_total(fact, when, value) for when, value in assigned]])
            found += [
                Requirement(fits, f"{words} stays within {span}", {}),
                Requirement(agree, f"the step gives {words} only one value", {}),
            ]
        return [requirement for requirement in found if requirement.expr is not TRUE]

    def _test(self, condition: Condition, binding: Binding, within: Expr, fold: bool) -> Expr:
        data = self._conditions.data
        if data is None or not data.has_data(condition):
            return self._conditions.ground(condition, binding, fold)
        true, false = data.sides(condition, binding, fold)
        self._defined.append(
            Requirement(any_of([negate(within), true, false]), "its effects' conditions are defined", {})
        )
        return true

    def _loop(self, effect: ForEach, binding: Binding, context: _Context) -> None:
        variables = {loop.variable for loop in effect.loops}
        for fact in nodes_in(effect.effects):
            if isinstance(fact, Fact) and not variables.isdisjoint(fact.arguments):
                reason = f"'{self._facts.words(fact)}' is about objects, so it cannot take the items of a list"
                raise Untranslatable(reason, "unsupported")
        assert self._conditions.data is not None
        for guard, scope in self._conditions.data.rounds(effect.loops, binding):
            happens = all_of([context.condition, guard])
            if isinstance(scope, Undefined | Unknown):
                self._defined.append(Requirement(negate(happens), "its effects' loops are defined", {}))
            else:
                self.add(effect.effects, scope, context._replace(condition=happens))

    def _total_fits(self, fact: Fact, values: range | tuple[str, ...]) -> Expr:
        (context, sign, amount), *others = self._addends[fact]
        if others:
            return all_of(self._terms.within(total, values) for total in self._extremes(fact, {}))
        # With the condition outside the sum, a known count settles the test whatever the condition is.
        total = self._terms.calculate(sign, self._terms.ground(fact, {}, False), amount)
        return any_of([negate(context.condition), self._terms.within(total, values)])

    def _is_the_total(self, fact: Fact, when: _Context, value: GroundTerm) -> Expr:
        """Whether a value that the step gives a fact is also what the increases that happen with it add up to."""
        return all_of(
            any_of([negate(when.condition), negate(other.condition), self._terms.compare("=", value, total)])
            for other, _, _ in self._addends[fact]
            if _compatible(when, other)
            for total in self._extremes(fact, dict(when.outcomes + other.outcomes))
        )

    def _extremes(self, fact: Fact, taken: Mapping[Var, int]) -> list[GroundTerm]:
        """The least and the greatest that the increases can make of a fact, if the step takes these outcomes."""
        addends, start = self._addends[fact], self._terms.ground(fact, {}, False)
        signs: list[Literal["<", ">"]] = ["<", ">"] if any(each.context.outcomes for each in addends) else ["<"]
        return [self._extreme(sign, start, addends, 0, taken) for sign in signs]

    def _extreme(
        self,
        sign: Literal["<", ">"],
        total: GroundTerm,
        addends: Sequence[_Addend],
        depth: int,
        taken: Mapping[Var, int],
    ) -> GroundTerm:
        """Forks are independent of one another, so each adds the extreme of its own outcomes."""
        forks: dict[Var, dict[int, list[_Addend]]] = {}
        for addend in addends:
            if len(addend.context.outcomes) == depth:
                total = self._terms.calculate(
                    addend.sign, total, self._terms.either(addend.context.condition, addend.amount, 0)
                )
            else:
                selector, number = addend.context.outcomes[depth]
                forks.setdefault(selector, {}).setdefault(number, []).append(addend)
        for selector, outcomes in forks.items():
            numbers = [taken[selector]] if selector in taken else range(1, self._outcome_counts[selector] + 1)
            best, *others = [self._extreme(sign, 0, outcomes.get(each, ()), depth + 1, taken) for each in numbers]
            for other in others:
                best = self._terms.either(self._terms.compare(sign, other, best), other, best)
            total = self._terms.calculate("+", total, best)
        return total

    def _increase(self, fact: Fact, effect: Increase, binding: Binding, context: _Context) -> None:
        values = self._facts.predicate(fact).values
        if not isinstance(values, range):
            raise InputError.at(
                None, f"an effect cannot increase '{self._facts.words(fact)}'; it is no integer", "type"
            )
        amount = self._terms.converted(self._terms.ground(effect.amount, binding, context.quantified), values)
        self._addends.setdefault(fact, []).append(_Addend(context, effect.operator, amount))

    def _charge(self, amount: Fact | float, context: _Context) -> None:
        costs = self._facts.task.problem.costs
        if not isinstance(amount, Fact) or amount in costs:
            self.charges.append((context.guard, costs[amount] if isinstance(amount, Fact) else amount))
        else:
            words = f"the cost {self._facts.words(amount)} is defined"
            self._defined.append(Requirement(negate(context.condition), words, {}))

    def _fork(self, effect: OneOf, binding: Binding, context: _Context) -> None:
        if not effect.outcomes:
            raise InputError.at(None, "a choice of outcomes must list at least one")
        if len(effect.outcomes) == 1:
            self.add(effect.outcomes[0], binding, context)
            return
        selector = self._actions.selector(len(self.forks), len(effect.outcomes))
        self._outcome_counts[selector] = len(effect.outcomes)
        self.forks.append(Fork(effect, binding, context.guard, selector))
        for number, outcome in enumerate(effect.outcomes, 1):
            self.add(outcome, binding, context._replace(outcomes=(*context.outcomes, (selector, number))))

    def _set(self, fact: Fact, effect: Set, binding: Binding, context: _Context) -> None:
        values, value = self._facts.predicate(fact).values, effect.value
        if fact.predicate in self._actions.derived or (values is None) != isinstance(value, bool):
            raise InputError.at(None, f"an effect cannot set '{self._facts.words(fact)}' to {value}", "type")
        if values is None:
            if not context.quantified or self._facts.fixed_value(fact) is None:
                update = Update(self._facts.variable(fact), context.guard, const(bool(value)))
                (self.updates if value else self.deletes).append(update)
            return
        variable = self._facts.variable(fact)
        ground = self._terms.converted(self._terms.ground(value, binding, context.quantified), values)
        self._assigned.setdefault(fact, []).append((context, ground))
        if self._terms.within(ground, values) is not FALSE:
            self.updates.append(Update(variable, context.guard, self._terms.expr(ground)))


def _compatible(one: _Context, other: _Context) -> bool:
    taken = dict(one.outcomes)
    return all(taken.get(selector, number) == number for selector, number in other.outcomes)
