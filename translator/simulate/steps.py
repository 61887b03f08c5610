"""What one step's effects do to a state."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from translator import task as tasks
from translator.failure import Cause
from translator.simulate.assignments import Assignment, assign_at_once, assignment, scopes
from translator.simulate.states.state import OPERATORS, State, number
from translator.simulate.states.world import GroundFact, ground
from translator.task import Action, Binding, Effect, Fact, FactValue
from translator.wording.phrasing import fact_words

#: Picks one of a step's outcomes, counted from 1.
Choose = Callable[[Sequence[int]], int]


class _Write(NamedTuple):
    """One effect on one ordinary fact. For an increase, `value` is the amount."""

    key: GroundFact
    value: FactValue
    is_increase: bool = False


#: The effects that happen in a state. A list among them is a choice of outcomes.
_Effects = list["_Write | Assignment | list[_Effects]"]
#: What an outcome does to an enum or integer: the values that it gives it, and the sum of its increases, if any.
_Fate = tuple[frozenset[FactValue], int | None]
_UNTOUCHED: set[_Fate] = {(frozenset(), None)}


class StepEffects:
    """An action's effects, as they read the state before the step."""

    def __init__(self, state: State, action: Action, binding: Binding) -> None:
        self._state = state
        #: What makes the step inapplicable, in any of its outcomes.
        self.faults: list[Cause] = []
        #: Whether it has several outcomes, and whether it may assign a data fact.
        self.forks = self.assigns = False
        self._effects = self._unfolded([*map(tasks.Charge, action.cost), *action.effects], binding)
        self._spoilt: set[GroundFact] = set()
        for key, fates in _fates(state, self._effects).items():
            for given, increase in fates:
                self._judge(key, given if increase is None else given | {self._increased(key, increase)})

    def apply(self, choose: Choose) -> tuple[dict[GroundFact, FactValue], list[Cause]]:
        """Returns the new values of ordinary facts, and what went wrong with data."""
        changes: dict[GroundFact, FactValue] = {}
        increases: dict[GroundFact, int] = {}
        assignments = []
        for each in _chosen(self._effects, choose):
            if isinstance(each, Assignment):
                assignments.append(each)
            elif each.key in self._spoilt:
                continue
            elif each.is_increase:
                increases[each.key] = increases.get(each.key, 0) + number(each.value)
            elif changes.get(each.key) is not True:  # an add wins over a delete
                changes[each.key] = each.value
        changes |= {key: self._increased(key, amount) for key, amount in increases.items()}
        self._state.update(changes)
        return changes, assign_at_once(self._state, assignments) if assignments else []

    def mixes(self) -> Iterator[Choose]:
        """A way to choose for each mix of outcomes. Each must be used before the next is asked for."""
        odometer = Odometer()
        while True:
            self._state.world.spend(len(self._effects))
            yield lambda options: odometer.choose("outcome", options)
            if not odometer.advance():
                return

    def _increased(self, key: GroundFact, amount: int) -> int:
        return number(self._state.value(Fact(*key), {})) + amount

    def _judge(self, key: GroundFact, results: frozenset[FactValue]) -> None:
        values = self._state.world.values(key[0])
        fits = all(result in values for result in results)
        if len(results) > 1 or not fits:
            self._spoilt.add(key)
            words = fact_words(self._state.world.task.domain, Fact(*key))
            span = f"{values[0]}..{values[-1]}" if isinstance(values, range) else f"{{{', '.join(map(str, values))}}}"
            need = f"the step gives {words} only one value" if fits else f"{words} stays within {span}"
            self.faults.append(Cause(need, found=f"{words} is {self._state.value(Fact(*key), {})}", on_data=True))

    def _unfolded(self, effects: Sequence[Effect], binding: Binding) -> _Effects:
        state, world = self._state, self._state.world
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
                case tasks.Assign():
                    found += self._noted(assignment(state, effect, binding))
                case tasks.When() | tasks.ForEach():
                    for scope in scopes(state, effect, binding):
                        if isinstance(scope, Assignment | Cause):
                            found += self._noted(scope)
                        else:
                            found += self._unfolded(effect.effects, scope)
                case tasks.OneOf(outcomes):
                    self.forks |= len(outcomes) > 1
                    found.append([self._unfolded(outcome, binding) for outcome in outcomes])
                case tasks.Charge(Fact() as entry) if Fact(*ground(entry, binding)) not in world.task.problem.costs:
                    words = fact_words(world.task.domain, Fact(*ground(entry, binding)))
                    self.faults.append(Cause(f"the cost {words} is defined"))
        return found

    def _noted(self, found: Assignment | Cause) -> _Effects:
        if isinstance(found, Cause):
            self.faults.append(found)
            return []
        self.assigns = True
        return [found]


class Odometer:
    """Goes through every sequence of choices, one for each run."""

    def __init__(self) -> None:
        #: For each choice of the run, how many options are left after the one that it takes.
        self._left: list[int] = []
        self._made = 0

    def choose(self, _: str, options: Sequence[int]) -> int:
        if self._made == len(self._left):
            self._left.append(len(options) - 1)
        self._made += 1
        return options[-1 - self._left[self._made - 1]]

    def advance(self) -> bool:
        while self._left and not self._left[-1]:
            self._left.pop()
        if self._left:
            self._left[-1] -= 1
        self._made = 0
        return bool(self._left)


def _fates(state: State, effects: _Effects) -> dict[GroundFact, set[_Fate]]:
    """All that may happen to each enum and integer. Taking one fact at a time avoids trying every mix of outcomes."""
    fates: dict[GroundFact, set[_Fate]] = {}
    for effect in effects:
        further: dict[GroundFact, set[_Fate]]
        if isinstance(effect, list):
            outcomes = [_fates(state, outcome) for outcome in effect]
            touched = {key for outcome in outcomes for key in outcome}
            further = {key: {fate for each in outcomes for fate in each.get(key, _UNTOUCHED)} for key in touched}
        elif isinstance(effect, Assignment) or isinstance(effect.value, bool):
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


def _chosen(effects: _Effects, choose: Choose) -> list[_Write | Assignment]:
    writes: list[_Write | Assignment] = []
    for effect in effects:
        if isinstance(effect, list):
            outcome = choose(range(1, len(effect) + 1)) if len(effect) > 1 else 1
            writes += _chosen(effect[outcome - 1], choose)
        else:
            writes.append(effect)
    return writes
