"""What effects do to data facts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from translator.failure import Cause, Depends
from translator.simulate.states.state import State
from translator.task import Assign, Binding, Effect, ForEach, When
from translator.values import Answer, Undefined, Unknown, Value, call, identity
from translator.wording.expressions import entry_words
from translator.wording.phrasing import effect_words


class Assignment(NamedTuple):
    predicate: str
    #: None if they are not known, so that any entry may change.
    keys: tuple[Value, ...] | None
    value: Answer
    operator: str = ":="


def assignment(state: State, effect: Assign, binding: Binding) -> Assignment | Cause:
    keys = call("list", [state.evaluation.value(key, binding) for key in effect.fact.keys])
    value = state.evaluation.value(effect.value, binding)
    for part in (keys, value):
        if isinstance(part, Undefined):
            return undefined(state, effect, binding, part)
    if isinstance(keys, tuple):
        return Assignment(effect.fact.predicate, keys, value, effect.operator)
    return Assignment(effect.fact.predicate, None, keys)


def undefined(state: State, effect: Effect, binding: Binding, doubt: Undefined) -> Cause:
    words = effect_words(state.world.task.domain, [effect], binding)
    return Cause(f"the effect {words} is defined", found=doubt.why, on_data=True)


def scopes(state: State, effect: When | ForEach, binding: Binding) -> Iterator[Binding | Assignment | Cause]:
    """Each binding under which the inner effects happen. Where that is not known, all that they may assign is not."""
    for scope in _scopes(state, effect, binding):
        if isinstance(scope, Undefined):
            yield undefined(state, effect, binding, scope)
        elif isinstance(scope, Unknown):
            yield from _blurred(effect.effects, scope.blank())
        else:
            yield scope


def _scopes(state: State, effect: When | ForEach, binding: Binding) -> Iterator[Binding | Undefined | Unknown]:
    if isinstance(effect, ForEach):
        yield from state.evaluation.rounds(effect.loops, binding)
        return
    candidates = list(state.candidates(effect.parameters, effect.condition, True, binding))
    # A scenario lists a step's outcomes in the order in which the objects are declared.
    candidates.sort(key=lambda longer: [state.world.objects(each)[longer[each.name]] for each in effect.parameters])
    for longer in candidates:
        if (truth := state.truth(effect.condition, longer)) is not False:
            yield longer if truth is True else truth


def _blurred(effects: Sequence[Effect], doubt: Unknown) -> Iterator[Assignment]:
    for effect in effects:
        if isinstance(effect, Assign):
            yield Assignment(effect.fact.predicate, None if effect.fact.keys else (), doubt)
        elif isinstance(effect, When | ForEach):
            yield from _blurred(effect.effects, doubt)
        else:
            raise Depends(doubt)


def assign_in_order(state: State, effects: Sequence[Effect], binding: Binding) -> list[Cause]:
    """Each assignment sees those before it. A loop settles its rounds before the first. Returns what went wrong."""
    faults = []
    for effect in effects:
        if not isinstance(effect, Assign | When | ForEach):
            raise TypeError("only data facts are set in order")
        done = [assignment(state, effect, binding)] if isinstance(effect, Assign) else [*scopes(state, effect, binding)]
        for each in done:
            if isinstance(each, Cause):
                faults.append(each)
            elif isinstance(each, Assignment):
                faults += assign_at_once(state, [each])
            elif not isinstance(effect, Assign):
                faults += assign_in_order(state, effect.effects, each)
    return faults


def assign_at_once(state: State, assignments: Sequence[Assignment]) -> list[Cause]:
    """A fact that would get no value, or two, keeps its own. Returns what went wrong."""
    by_entry: dict[Hashable, tuple[str, tuple[Value, ...], list[Assignment]]] = {}
    for each in assignments:
        if each.keys is not None:
            by_entry.setdefault((each.predicate, identity(each.keys)), (each.predicate, each.keys, []))[2].append(each)
    faults = []
    for predicate, keys, alike in by_entry.values():
        value = _agreed(_given(state, predicate, keys, alike))
        if isinstance(value, Undefined):
            words = entry_words(state.world.task.domain, predicate, keys)
            faults.append(Cause(f"the effect on {words} is defined", found=value.why, on_data=True))
        else:
            state.assign(predicate, keys, value)
    for each in assignments:
        if each.keys is None and isinstance(each.value, Unknown):
            state.blur(each.predicate, each.value.blank())
    return faults


def _given(state: State, predicate: str, keys: tuple[Value, ...], alike: Iterable[Assignment]) -> list[Answer]:
    """The values that are assigned, and the one that the increases add up to."""
    given = [each.value for each in alike if each.operator == ":="]
    if increases := [each for each in alike if each.operator != ":="]:
        total = state.lookup(predicate, keys)
        for each in increases:
            total = call(each.operator, [total, each.value])
        given.append(total)
    return given


def _agreed(values: Sequence[Answer]) -> Answer:
    if len(values) == 1:
        return values[0]
    if not isinstance(listed := call("list", values), tuple):
        return listed.blank() if isinstance(listed, Unknown) else listed
    if all(isinstance(value, bool) for value in values):
        return any(values)
    return values[0] if len(set(map(identity, values))) == 1 else Undefined("it is given different values")
