"""What stays the same throughout a task's runs: its objects, its declarations, and the work that may be spent."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import inf

from kripke.deadline import check_time
from translator import task as tasks
from translator.data_use import counted_actions
from translator.expressions import TOOL
from translator.simulate.states.analysis import alternatives, is_transitivity, strata
from translator.task import VALUE, Binding, Fact, FactValue, Parameter, Step, Task
from translator.values import Undefined, Unknown

#: A ground fact: its predicate and its arguments. A plain tuple hashes several times faster than a `Fact`.
GroundFact = tuple[str, tuple[str, ...]]

_WORK_BETWEEN_CLOCK_READINGS = 5_000
#: Up to this many objects, transitivity is evaluated as it is written, which checks the compiler's shortcut too.
#: That takes time in the fourth power of their number: 2 s for 36. Beyond it, chains are followed link by link.
_FEW_OBJECTS = 12

#: Before a parameter's name in a step's binding, it gives the words for the argument.
AS_WRITTEN = "written "


class TooMuchWork(Exception):
    """The simulator has used up its allowance."""


class World:
    def __init__(self, task: Task, hopeful: bool = True, is_compiled: bool = True) -> None:
        self.task = task
        self._hopeful = hopeful
        #: A step that is only being considered. Any world is hopeful of its result.
        self.awaited: int | None = None
        #: Whether the compiler has accepted the task, so that no fact that lacks a value can matter.
        self.is_compiled = is_compiled
        #: The first unknown value that a condition was let pass on.
        self.doubt: Unknown | None = None
        problem = task.problem
        #: The values that each fact may start with, if it has several.
        self.open_facts = {fact: self.values(fact.predicate) for fact in problem.unknown if fact not in problem.initial}
        #: Work is counted, roughly in conditions evaluated, so that what is confirmed is the same on every machine.
        self.work = 0
        self.allowance = inf
        self.strata = strata(task.domain.derivations)
        self._next_clock_reading = _WORK_BETWEEN_CLOCK_READINGS
        self._objects: dict[tuple[str, ...], dict[str, int]] = {}
        self._types: dict[str, set[str]] = {}
        for name, types in (*task.domain.constants.items(), *task.problem.objects.items()):
            found, pending = self._types.setdefault(name, set()), [tasks.OBJECT, *types]
            while pending:
                if (kind := pending.pop()) not in found:
                    found.add(kind)
                    pending += task.domain.types.get(kind, ())
        self.derivations: dict[str, list[tasks.Derivation]] = {name: [] for name in self.strata}
        #: The objects among which a predicate is transitive, where `derivations` leaves that unsaid.
        self.transitive: dict[str, Mapping[str, int]] = {}
        for name, parameters, condition in task.domain.derivations:
            for option in alternatives(condition):
                derivation = tasks.Derivation(name, parameters, option)
                among = self.objects(parameters[0]) if is_transitivity(derivation) else {}
                if len(among) > _FEW_OBJECTS and name not in self.transitive:
                    self.transitive[name] = among
                else:
                    self.derivations[name].append(derivation)

    def spend(self, work: int = 1) -> None:
        self.work += work
        if self.work > self._next_clock_reading:
            self._next_clock_reading = self.work + _WORK_BETWEEN_CLOCK_READINGS
            check_time()
            if self.work > self.allowance:
                raise TooMuchWork

    def passes(self, doubt: Undefined | Unknown) -> bool:
        """A hopeful world lets a condition on an unknown value pass, so that every failure that it finds is real."""
        if not (isinstance(doubt, Unknown) and (self._hopeful or doubt.origin == self.awaited)):
            return False
        self.doubt = self.doubt or doubt
        return True

    @cached_property
    def counted(self) -> set[str]:
        """The actions whose steps something counts."""
        return counted_actions(self.task)

    def values(self, predicate: str) -> Sequence[FactValue]:
        return self.task.domain.predicates[predicate].values or (False, True)

    def objects(self, parameter: Parameter) -> dict[str, int]:
        """The objects that fit, numbered in the order of their declaration."""
        if parameter.types not in self._objects:
            fitting = [name for name, types in self._types.items() if not types.isdisjoint(parameter.types)]
            self._objects[parameter.types] = {name: place for place, name in enumerate(fitting)}
        return self._objects[parameter.types]

    def bindings(self, parameters: Sequence[Parameter]) -> Iterator[Binding]:
        for row in product(*map(self.objects, parameters)):
            self.spend()
            yield {each.name: name for each, name in zip(parameters, row, strict=True)}

    def bind(self, parameters: Sequence[Parameter], arguments: Sequence[str]) -> Binding | None:
        """None if the arguments do not fit."""
        if len(parameters) != len(arguments):
            return None
        binding = {}
        for parameter, name in zip(parameters, arguments, strict=True):
            if VALUE in parameter.types:
                continue
            if name not in self.objects(parameter):
                return None
            binding[parameter.name] = name
        return binding

    def bind_step(self, step: Step) -> Binding | None:
        """None if the step is malformed."""
        action = self.task.domain.action(step.action)
        objects = None if step.fault is not None or action is None else self.bind(action.parameters, step.arguments)
        if objects is None or action is None:
            return None
        values = {f"?{name}": value for name, value in step.values.items()}
        words = {AS_WRITTEN + each.name: text for each, text in zip(action.parameters, step.arguments, strict=True)}
        return {**values, **(words if values else {}), **objects, TOOL: step.action}


def ground(fact: Fact, binding: Binding) -> GroundFact:
    return fact.predicate, tuple([binding.get(name, name) for name in fact.arguments])
