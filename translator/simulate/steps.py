"""What one step does to a state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from translator import task as tasks
from translator.simulate.state import OPERATORS, State, number
from translator.simulate.world import GroundFact, ground
from translator.task import Binding, Effect, Fact, FactValue, Step


class _Write(NamedTuple):
    """One effect on one fact. For an increase, `value` is the amount."""

    key: GroundFact
    value: FactValue
    is_increase: bool = False


#: The effects that happen in a state. A list among them is a choice of outcomes.
_Effects = list["_Write | list[_Effects]"]
#: What an outcome does to an enum or integer: the values that it gives it, and the sum of its increases, if any.
_Fate = tuple[frozenset[FactValue], int | None]
_UNTOUCHED: set[_Fate] = {(frozenset(), None)}


class _Unpriced(Exception):
    """The step needs a cost that the problem does not give."""


def step_changes(
    state: State, step: Step, binding: Binding, choose: Callable[[Sequence[int]], int]
) -> dict[GroundFact, FactValue] | None:
    """The facts' new values, or None if the step is not applicable. `choose` picks among outcomes, counted from 1."""
    action = state.world.task.domain.actions[step.action]
    if not state.holds(action.precondition, binding):
        return None
    try:
        effects = _unfolded(state, [*map(tasks.Charge, action.cost), *action.effects], binding)
    except _Unpriced:
        return None
    for key, fates in _fates(state, effects).items():
        for given, increase in fates:
            results = given if increase is None else given | {_increased(state, key, increase)}
            if len(results) > 1 or any(result not in state.world.values(key[0]) for result in results):
                return None
    changes: dict[GroundFact, FactValue] = {}
    increases: dict[GroundFact, int] = {}
    for key, value, is_increase in [] if step.failed else _chosen(effects, choose):
        if is_increase:
            increases[key] = increases.get(key, 0) + number(value)
        elif changes.get(key) is not True:  # an add wins over a delete
            changes[key] = value
    return changes | {key: _increased(state, key, amount) for key, amount in increases.items()}


def _increased(state: State, key: GroundFact, amount: int) -> int:
    return number(state.value(Fact(*key), {})) + amount


def _unfolded(state: State, effects: Sequence[Effect], binding: Binding) -> _Effects:
    world = state.world
    world.spend(len(effects))
    found: _Effects = []
    for effect in effects:
        match effect:
            case tasks.Set(fact, bool(truth)):
                found.append(_Write(ground(fact, binding), truth))
            case tasks.Set(fact, term):
                value, is_integer = state.value(term, binding), isinstance(world.values(fact.predicate), range)
                found.append(_Write(ground(fact, binding), number(value) if is_integer else str(value)))
            case tasks.Increase(fact, amount, sign):
                signed = OPERATORS[sign](0, number(state.value(amount, binding)))
                found.append(_Write(ground(fact, binding), signed, is_increase=True))
            case tasks.When(condition, inner, parameters):
                candidates = list(state.candidates(parameters, condition, True, binding))
                # A scenario lists a step's outcomes in the order in which the objects are declared.
                candidates.sort(key=lambda longer: [world.objects(each)[longer[each.name]] for each in parameters])
                for longer in candidates:
                    if state.holds(condition, longer):
                        found += _unfolded(state, inner, longer)
            case tasks.OneOf(outcomes):
                found.append([_unfolded(state, outcome, binding) for outcome in outcomes])
            case tasks.Charge(Fact() as entry) if Fact(*ground(entry, binding)) not in world.task.problem.costs:
                raise _Unpriced
    return found


def _fates(state: State, effects: _Effects) -> dict[GroundFact, set[_Fate]]:
    """All that may happen to each enum and integer. Taking one fact at a time avoids trying every mix of outcomes."""
    fates: dict[GroundFact, set[_Fate]] = {}
    for effect in effects:
        further: dict[GroundFact, set[_Fate]]
        if isinstance(effect, list):
            outcomes = [_fates(state, outcome) for outcome in effect]
            touched = {key for outcome in outcomes for key in outcome}
            further = {key: {fate for each in outcomes for fate in each.get(key, _UNTOUCHED)} for key in touched}
        elif isinstance(effect.value, bool):
            continue
        elif effect.is_increase:
            further = {effect.key: {(frozenset(), number(effect.value))}}
        else:
            further = {effect.key: {(frozenset([effect.value]), None)}}
        for key, later in further.items():
            earlier = fates.get(key, _UNTOUCHED)
            state.world.spend(len(earlier) * len(later))
            fates[key] = {
                (given | also_given, more if total is None else total + (more or 0))
                for given, total in earlier
                for also_given, more in later
            }
    return fates


def _chosen(effects: _Effects, choose: Callable[[Sequence[int]], int]) -> list[_Write]:
    writes = []
    for effect in effects:
        if isinstance(effect, list):
            outcome = choose(range(1, len(effect) + 1)) if len(effect) > 1 else 1
            writes += _chosen(effect[outcome - 1], choose)
        else:
            writes.append(effect)
    return writes
