"""Why a condition is not met, with the values that it found."""

from __future__ import annotations

from collections.abc import Iterator

from translator import task as tasks
from translator.data_use import has_data
from translator.expressions import (
    Apply,
    Comprehension,
    Constant,
    Count,
    Expression,
    Keys,
    Lookup,
    Variable,
    subexpressions,
)
from translator.failure import Cause
from translator.simulate.states.analysis import parts_of
from translator.simulate.states.state import State
from translator.simulate.states.world import AS_WRITTEN, ground
from translator.task import Binding, Condition, Fact, Holds
from translator.values import Answer, Undefined, Unknown, kind_of, show
from translator.values.display import brief
from translator.wording.expressions import OPPOSITE, expression_words
from translator.wording.phrasing import condition_words, fact_words, step_words

_MUST = {
    "=": "must be", "!=": "must not be", "<": "must be less than", "<=": "must be at most",
    ">": "must be more than", ">=": "must be at least", "in": "must be in", "not in": "must not be in",
    "matches": "must match", "not matches": "must not match",
}  # fmt: skip
_OPPOSITE = {**OPPOSITE, "in": "not in", "matches": "not matches"}
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_SHOWN = 4


def unmet(state: State, condition: Condition, binding: Binding, wanted: bool = True) -> list[Cause]:
    """One cause for each of the condition's conjuncts that is not met."""
    if state.meets(condition, binding, wanted):
        return []
    match condition:
        case tasks.Not(inner):
            return unmet(state, inner, binding, not wanted)
        case tasks.AllOf(parts) | tasks.AnyOf(parts) if isinstance(condition, tasks.AllOf) == wanted or len(parts) == 1:
            return list(dict.fromkeys(cause for part in parts for cause in unmet(state, part, binding, wanted)))
        case tasks.Quantified(quantifier, parameters, body) if (quantifier == "forall") == wanted:
            bindings = [{**binding, **row} for row in state.world.bindings(parameters)]
            return list(dict.fromkeys(cause for each in bindings for cause in unmet(state, body, each, wanted)))
    domain = state.world.task.domain
    words, found = condition_words(domain, condition, binding, wanted), _found(state, condition, binding, wanted)
    on_data = not isinstance(condition, Fact) or condition.predicate in state.world.derivations
    if (change := state.last_change(condition, binding)) is None:
        return [Cause(words, found=found, on_data=on_data)]
    return [Cause(words, change[0], step_words(domain, change[1]), found, on_data)]


def standing(state: State, condition: Condition, binding: Binding) -> str:
    """How a condition stands, whatever is wanted of it. If one instance settles that, it tells of the instance."""
    while isinstance(condition, tasks.Not):
        condition = condition.condition
    words, truth = condition_words(state.world.task.domain, condition, binding), state.truth(condition, binding)
    match condition:
        case tasks.Quantified(quantifier, parameters, body) if truth is (quantifier == "exists"):
            rows = ({**binding, **row} for row in state.world.bindings(parameters))
            return standing(state, body, next(row for row in rows if state.truth(body, row) is truth))
        case tasks.AnyOf((tasks.Not(), tasks.Quantified() as conclusion)) if truth is False:
            return standing(state, conclusion, binding)
    values = _values_read(state, condition, binding)
    says_more = values and isinstance(truth, bool) and values != f"{words} is {show(truth)}"
    return f"'{words}' is {show(truth)}" + (f" ({values})" if says_more else "")


def arguments_read(state: State, condition: Condition, binding: Binding) -> list[str]:
    """The values of those of a step's arguments that the condition reads."""
    read = [part.expression for part, _ in parts_of(condition) if isinstance(part, Holds)]
    named = [part for each in read for part in subexpressions(each) if isinstance(part, Variable)]
    return [said for each in named if each.name in binding for said in _Explainer(state).values_in(each, binding)]


def reasons(state: State, condition: Condition, binding: Binding) -> str:
    """Why a condition is not met, in one line."""
    return "; ".join(_told(state, condition, binding, True))


def _found(state: State, condition: Condition, binding: Binding, wanted: bool) -> str | None:
    match condition:
        case Holds(expression):
            return _Explainer(state).why(expression, binding, wanted)
        case tasks.Not(inner):
            return _found(state, inner, binding, not wanted)
        case tasks.AnyOf((tasks.Not(premise), conclusion)) if (
            wanted and has_data(premise) and state.meets(premise, binding, True)
        ):
            return " and ".join(_told(state, conclusion, binding, True))
        case tasks.AllOf(parts) | tasks.AnyOf(parts) if any(isinstance(p, Holds) for p, _ in parts_of(condition)):
            options = [" and ".join(_told(state, part, binding, wanted)) for part in parts]
            return "; or ".join(_few(options))
    return _values_read(state, condition, binding) if isinstance(condition, tasks.Compare) else None


def _told(state: State, condition: Condition, binding: Binding, wanted: bool) -> list[str]:
    return _few([cause.found or f"it needs {cause.condition}" for cause in unmet(state, condition, binding, wanted)])


def _values_read(state: State, condition: Condition, binding: Binding) -> str | None:
    said: list[str] = []
    domain = state.world.task.domain
    for part, _ in reversed([*parts_of(condition)]):
        if isinstance(part, tasks.Quantified):
            return None
        if isinstance(part, Holds):
            said += _Explainer(state).values_in(part.expression, binding)
        elif isinstance(part, Fact) and domain.predicates[part.predicate].values is not None:
            said.append(f"{fact_words(domain, Fact(*ground(part, binding)))} is {state.value(part, binding)}")
    return ", ".join(_few(said)) or None


class _Explainer:
    def __init__(self, state: State) -> None:
        self._state = state
        self._domain = state.world.task.domain

    def why(self, expression: Expression, binding: Binding, wanted: bool) -> str:
        """The expression does not have the wanted value."""
        evaluation = self._state.evaluation
        truth = evaluation.truth(expression, binding)
        match expression:
            case Apply("not", (negated,)):
                return self.why(negated, binding, not wanted)
            case Apply("or", (Apply("not", (premise,)), then)) if wanted and self._value(premise, binding) is True:
                return self.why(then, binding, wanted)
            case Apply("and" | "or" as function, parts) if parts:
                failing = [part for part in parts if not self._state.meets(Holds(part), binding, wanted)]
                reasons = _few([self.why(part, binding, wanted) for part in failing])
                return ("; " if (function == "and") == wanted else "; or ").join(reasons)
            case Apply("if", (test, then, otherwise)) if isinstance(taken := self._value(test, binding), bool):
                return self.why(then if taken else otherwise, binding, wanted)
            case Comprehension(kind, element, loops) if kind == ("all" if wanted else "any"):
                for each in evaluation.rounds(evaluation.narrowed(expression, binding), binding):
                    if isinstance(each, dict) and not self._state.meets(Holds(element), each, wanted):
                        reason = self.why(element, each, wanted)
                        items = [self._is(Variable(loop.variable), each) for loop in loops]
                        untold = " and ".join(item for item in items if item not in reason)
                        return f"where {untold}, {reason}" if untold else reason
            case Lookup(name, keys) if (fact := self._domain.data.get(name)) and fact.means is not None:
                inner = {each.name: self._value(key, binding) for each, key in zip(fact.parameters, keys, strict=True)}
                if isinstance(truth, bool):
                    return f"{self._is(expression, binding)}: {self.why(fact.means, inner, wanted)}"
            case Apply("matches", (text, Constant(str(pattern)))) if isinstance(truth, bool):
                return f"{self._is(text, binding)}, and must {'not ' * (not wanted)}match '{pattern}'"
            case Apply(function, (left, right)) if function in _OPPOSITE and isinstance(truth, bool):
                relation = function if wanted else _OPPOSITE[function]
                if isinstance(left, Constant) and relation in _MIRRORED:
                    left, right, relation = right, left, _MIRRORED[relation]
                if isinstance(left, Constant):
                    return f"{self._is(right, binding)}, and must {'not ' * (not wanted)}hold {brief(left.value)}"
                limit, value = self._words(right, binding), brief(self._value(right, binding))
                limit += f" ({value})" * (not isinstance(right, Constant) and value != limit)
                return f"{self._is(left, binding)}, and {_MUST[relation]} {limit}"
        words = self._words(expression, binding)
        if isinstance(truth, Undefined):
            return f"{words} is undefined: {truth.why}"
        if isinstance(truth, Unknown):
            return f"{words} is {show(truth)}"
        read = [] if isinstance(expression, Lookup) else _few([*self.values_in(expression, binding)])
        values = [each for each in read if not each.startswith(f"{words} is ")]
        return f"{words} is {show(truth)}" + (f", as {' and '.join(values)}" if values else "")

    def values_in(self, expression: Expression, binding: Binding) -> Iterator[str]:
        """The arguments and facts that it reads, outside its loops."""
        match expression:
            case Variable() | Lookup() | Count() | Apply("." | "[]"):
                yield self._is(expression, binding)
            case Apply("sum" | "min" | "max", (Comprehension(),)):
                yield self._is(expression, binding)
            case Apply("len", (Keys() as keys,)):
                yield self._is(keys, binding)
            case Apply(_, arguments):
                for part in arguments:
                    yield from self.values_in(part, binding)
            case Comprehension(_, element, loops):
                own = {loop.variable for loop in loops}
                for part in subexpressions(element):
                    if isinstance(part, Variable) and part.name not in own and part.name in binding:
                        yield self._is(part, binding)
                yield from self.values_in(loops[0].source, binding) if loops else ()

    def _is(self, expression: Expression, binding: Binding) -> str:
        words = brief(value := self._value(expression, binding))
        if isinstance(expression, Variable) and kind_of(value) == "number":
            written = str(binding.get(AS_WRITTEN + expression.name))
            words = written if "." in written and written.rstrip("0").rstrip(".") == words else words
        return f"{self._words(expression, binding)} is {words}"

    def _words(self, expression: Expression, binding: Binding) -> str:
        return expression_words(self._domain, expression, binding)

    def _value(self, expression: Expression, binding: Binding) -> Answer:
        return self._state.evaluation.value(expression, binding)


def _few(parts: list[str]) -> list[str]:
    distinct = list(dict.fromkeys(parts))
    return distinct if len(distinct) <= _MOST_SHOWN + 1 else [*distinct[:_MOST_SHOWN], "..."]
