"""Whether a step's action exists and its arguments fit the task's objects."""

from __future__ import annotations

from typing import NamedTuple

from translator.objects import Objects
from translator.task import VALUE, Action, Binding, Domain, Step


class BoundStep(NamedTuple):
    """A well-formed step: its action exists, and its arguments fit."""

    action: Action
    arguments: tuple[str, ...]

    @property
    def binding(self) -> Binding:
        return {parameter.name: name for parameter, name in zip(self.action.parameters, self.arguments, strict=True)}


def bind_step(step: Step, domain: Domain, objects: Objects) -> BoundStep | None:
    """None if the step is malformed."""
    action = domain.action(step.action)
    if step.fault is not None or action is None or len(step.arguments) != len(action.parameters):
        return None
    for argument, parameter in zip(step.arguments, action.parameters, strict=True):
        if not objects.fits(argument, parameter.types) and VALUE not in parameter.types:
            return None
    return BoundStep(action, step.arguments)
