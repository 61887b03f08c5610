"""Facts, conditions, effects and steps in the task's own words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from translator.expressions import Constant
from translator.task import (
    OBJECT,
    VALUE,
    Action,
    AllOf,
    AnyOf,
    Arithmetic,
    Assign,
    Binding,
    Charge,
    Compare,
    Condition,
    Domain,
    Effect,
    Fact,
    ForEach,
    Holds,
    Increase,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Quantified,
    Set,
    Step,
    TaskTerm,
    When,
)
from translator.wording.expressions import LEVELS, OPPOSITE, expression_words, loop_words, negation

_LONGEST_ARGUMENT = 40


def fact_words(domain: Domain, fact: Fact) -> str:
    return _phrase(domain.predicates.get(fact.predicate), fact.predicate, fact.arguments)


def step_words(domain: Domain, step: Step, whole: bool = False) -> str:
    """A call that takes values names them, and cuts a long one short unless it is wanted `whole`."""
    action = domain.actions.get(step.action)
    words = step.text or _phrase(action, step.action, step.arguments)
    if action and action.open and not (step.text or action.phrase) and len(step.arguments) == len(action.parameters):
        given = [
            f"{name[1:]}={text if whole else _cut_short(text)}"
            for (name, types), text in zip(action.parameters, step.arguments, strict=True)
            if text != "null" or VALUE not in types
        ]
        words = step.action if step.fault else f"{step.action}({', '.join(given)})"
    return f"{words} (failed)" if step.failed else words


def _cut_short(value: str) -> str:
    if len(value) <= _LONGEST_ARGUMENT:
        return value
    return {"[": "[...]", "{": "{...}"}.get(value[0], f"{value[: _LONGEST_ARGUMENT - 4]}...{value[-1]}")


def condition_words(domain: Domain, condition: Condition, binding: Binding, positive: bool = True) -> str:
    """The condition, or its negation, with the bound parameters filled in."""
    match condition:
        case Fact():
            return ("" if positive else "not ") + _term_words(domain, condition, binding)
        case Not(inner):
            return condition_words(domain, inner, binding, not positive)
        case Compare(operator, left, right):
            sign = operator if positive else OPPOSITE[operator]
            return f"{_term_words(domain, left, binding)} {sign} {_term_words(domain, right, binding)}"
        case AnyOf((Not(premise), conclusion)) if positive and not isinstance(conclusion, Not):
            return f"if {_nested(domain, premise, binding, True)} then {_nested(domain, conclusion, binding, True)}"
        case AllOf((only,)) | AnyOf((only,)):
            return condition_words(domain, only, binding, positive)
        case AllOf(parts) | AnyOf(parts):
            word, empty = (" and ", "true") if isinstance(condition, AllOf) == positive else (" or ", "false")
            return word.join([_nested(domain, part, binding, positive) for part in parts]) or empty
        case Quantified(quantifier, parameters, body):
            opening = "for every" if (quantifier == "forall") == positive else "for some"
            words = condition_words(domain, body, _unbind(binding, parameters), positive)
            return f"{opening} {parameter_words(parameters)}: {words}"
        case Holds(expression):
            return expression_words(domain, expression if positive else negation(expression), binding)
    assert_never(condition)


def effect_words(domain: Domain, effects: Sequence[Effect], binding: Binding) -> str:
    return ", ".join([_effect_words(domain, effect, binding) for effect in effects]) or "nothing changes"


def _effect_words(domain: Domain, effect: Effect, binding: Binding) -> str:
    match effect:
        case Set(fact, bool(value)):
            return condition_words(domain, fact, binding, value)
        case Set(fact, value):
            return f"{_term_words(domain, fact, binding)} := {_term_words(domain, value, binding)}"
        case Increase(fact, amount, sign):
            return f"{_term_words(domain, fact, binding)} {sign}= {_term_words(domain, amount, binding)}"
        case When(condition, effects, parameters):
            inner = _unbind(binding, parameters)
            scope = f"for every {parameter_words(parameters)}: " if parameters else ""
            test = condition_words(domain, condition, inner)
            guard = "" if condition == AllOf() else f"if {f'({test})' if test.startswith('if ') else test} then "
            return f"({scope}{guard}{effect_words(domain, effects, inner)})"
        case OneOf(outcomes, fair):
            either = "; or ".join([effect_words(domain, outcome, binding) for outcome in outcomes])
            return f"(either {either}{'; each of these in time, if the step is repeated' * fair})"
        case Charge(amount):
            return f"it costs {_term_words(domain, amount, binding) if isinstance(amount, Fact) else amount}"
        case Assign(target, Constant(bool(truth)), ":="):
            return f"{expression_words(domain, target, binding)} is {str(truth).lower()}"
        case Assign(target, given, operator):
            sides = expression_words(domain, target, binding), expression_words(domain, given, binding)
            return f" {operator[0]}= ".join(sides)
        case ForEach(loops, effects):
            return f"({effect_words(domain, effects, binding)} {loop_words(domain, loops, binding)})"
    assert_never(effect)


def _nested(domain: Domain, condition: Condition, binding: Binding, positive: bool) -> str:
    while isinstance(condition, Not):
        condition, positive = condition.condition, not positive
    if isinstance(condition, Holds):
        expression = condition.expression if positive else negation(condition.expression)
        return expression_words(domain, expression, binding, LEVELS["not"])
    words = condition_words(domain, condition, binding, positive)
    return words if isinstance(condition, Fact | Compare) else f"({words})"


def _term_words(domain: Domain, term: TaskTerm, binding: Binding, nested: bool = False) -> str:
    if isinstance(term, Fact):
        return fact_words(domain, Fact(term.predicate, tuple([binding.get(name, name) for name in term.arguments])))
    if isinstance(term, Arithmetic):
        left, right = _term_words(domain, term.left, binding, True), _term_words(domain, term.right, binding, True)
        return f"({left} {term.operator} {right})" if nested else f"{left} {term.operator} {right}"
    return binding.get(term, term) if isinstance(term, str) else str(term)


def _phrase(declared: Predicate | Action | None, name: str, arguments: tuple[str, ...]) -> str:
    if declared is None or declared.phrase is None or len(arguments) != len(declared.parameters):
        return " ".join((name, *arguments))
    return declared.phrase.format(*arguments)


def parameter_words(parameters: Sequence[Parameter]) -> str:
    return ", ".join(name if types == (OBJECT,) else f"{' or '.join(types)} {name}" for name, types in parameters)


def _unbind(binding: Binding, parameters: Sequence[Parameter]) -> Binding:
    hidden = {parameter.name for parameter in parameters}
    return {name: value for name, value in binding.items() if name not in hidden}
