"""A task's objects by type, and whether a step's action and arguments fit them."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from kripke.text.suggestions import did_you_mean
from translator.reading.consistency import with_supertypes
from translator.reading.wrapping import count_of
from translator.task import OBJECT, Action, Binding, Domain, Problem, Step

_LISTED_AT_MOST = 8


class Objects:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._supertypes = domain.types
        self._declared = {**domain.constants, **problem.objects}
        for name in domain.constants.keys() & problem.objects.keys():
            self._declared[name] = tuple(dict.fromkeys(domain.constants[name] + problem.objects[name]))
        self._members: dict[tuple[str, ...], dict[str, int]] = {}

    def types_of(self, name: str) -> tuple[str, ...] | None:
        """The object's declared types, or None if there is no such object."""
        return self._declared.get(name)

    def fits(self, name: str, types: tuple[str, ...]) -> bool:
        return name in self.members(types)

    def members(self, types: tuple[str, ...]) -> dict[str, int]:
        """The objects that have any of the types, each with its place in the order of declaration."""
        if types not in self._members:
            kinds = {own for own in set(self._declared.values()) if with_supertypes(self._supertypes, own) & {*types}}
            fitting = [name for name, own in self._declared.items() if own in kinds]
            self._members[types] = {name: place for place, name in enumerate(fitting)}
        return self._members[types]


class BoundStep(NamedTuple):
    """A well-formed step: its action exists, and its arguments fit."""

    action: Action
    arguments: tuple[str, ...]

    @property
    def binding(self) -> Binding:
        return {parameter.name: name for parameter, name in zip(self.action.parameters, self.arguments, strict=True)}


def bind_step(step: Step, domain: Domain, objects: Objects) -> BoundStep | None:
    """None if the step is malformed."""
    action = domain.actions.get(step.action)
    if step.fault is not None or action is None or len(step.arguments) != len(action.parameters):
        return None
    for argument, parameter in zip(step.arguments, action.parameters, strict=True):
        if not objects.fits(argument, parameter.types):
            return None
    return BoundStep(action, step.arguments)


def step_fault(step: Step, domain: Domain, objects: Objects) -> str:
    """What is wrong with a malformed step, then the likely fix."""
    if step.fault is not None:
        return step.fault
    action = domain.actions.get(step.action)
    if action is None:
        return f"there is no action '{step.action}'{_advice(step.action, domain.actions, 'the actions')}"
    wanted = len(action.parameters)
    if len(step.arguments) != wanted:
        takes = count_of(wanted, "argument")
        return f"'{action.name}' takes {takes}, not {len(step.arguments)}; write {_signature(action)}"
    return "; ".join(
        _argument_fault(action, place, argument, objects)
        for place, argument in enumerate(step.arguments)
        if not objects.fits(argument, action.parameters[place].types)
    )


def _argument_fault(action: Action, place: int, argument: str, objects: Objects) -> str:
    parameter = action.parameters[place]
    wanted, actual = " or ".join(parameter.types), objects.types_of(argument)
    advice = _advice(argument, objects.members(parameter.types), "the objects that fit")
    if actual is None:
        return f"there is no object '{argument}'{advice}"
    return (
        f"argument {place + 1} of '{action.name}' must be of type {wanted}, "
        f"but '{argument}' is of type {' and '.join(actual) or OBJECT}{advice}"
    )


def _signature(action: Action) -> str:
    holes = [
        f"<{name[1:]}>" if types == (OBJECT,) else f"<{name[1:]}: {' or '.join(types)}>"
        for name, types in action.parameters
    ]
    return " ".join((action.name, *holes))


def _advice(word: str, known: Collection[str], what: str) -> str:
    listing = ", ".join(islice(known, _LISTED_AT_MOST)) + (", ..." if len(known) > _LISTED_AT_MOST else "")
    return did_you_mean(word, known, f"{what} are {listing}") if known else ""
