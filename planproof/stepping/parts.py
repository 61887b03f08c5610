"""What a loaded model declares, and one step of it."""

from __future__ import annotations

from typing import NamedTuple

from kripke.expr import Role
from kripke.model import SpecKind
from kripke.trace import Trace
from kripke.values import Value

State = dict[str, Value]


class Step(NamedTuple):
    """One way to leave a state."""

    #: Every input variable.
    inputs: State
    #: The state that it leads to.
    state: State


def steps_of(trace: Trace) -> list[Step]:
    return [Step(dict(inputs), state) for inputs, state in zip(trace.inputs, trace.states[1:], strict=True)]


class Variable(NamedTuple):
    name: str
    role: Role
    #: As SMV declares it, such as `boolean` or `0..3`.
    type: str
    #: How many values it has.
    size: int


class DeclaredSpec(NamedTuple):
    """A spec before it is checked. The fields mean what those of a CheckedSpec do."""

    number: int
    kind: SpecKind
    text: str
    name: str | None
    instance: str
