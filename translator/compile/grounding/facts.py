"""One variable for each fact that the plan, the goal or a rule touches, declared when it is first met."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from kripke.expr import Const, Var, const
from kripke.text.diagnostics import InputError
from kripke.values import Domain, EnumDomain, RangeDomain, Value
from translator.compile.draft import BOOLEANS, ModelDraft
from translator.compile.grounding.objects import BoundStep
from translator.compile.grounding.relaxation import RelaxedReachability, changed_predicates
from translator.objects import Objects
from translator.task import Binding, Condition, Fact, FactValue, Parameter, Predicate, Task
from translator.wording.phrasing import fact_words

#: Integers in SMV are 32 bits wide, and the least of them cannot be written.
LARGEST_INTEGER = 2**31 - 1


class FactVariables:
    def __init__(
        self, task: Task, objects: Objects, calls: Sequence[BoundStep], in_order: bool, draft: ModelDraft
    ) -> None:
        self.task = task
        self.objects = objects
        self.variables: dict[Fact, Var] = {}
        self._booleans: dict[tuple[str, ...], Var] = {}
        self._calls = calls
        self._in_order = in_order
        self.draft = draft
        self._unknown = set(task.problem.unknown)
        self._changed_predicates = changed_predicates(calls)

    @cached_property
    def reach(self) -> RelaxedReachability:
        """Only quantifiers and derivations need it, so a STRIPS task never pays for it."""
        return RelaxedReachability(self.task, self.objects, self._calls, self._in_order, self.draft.spend)

    def bindings(
        self, parameters: Sequence[Parameter], condition: Condition, positive: bool, outer: Binding
    ) -> list[Binding]:
        """`outer` extended to the parameters, in each way under which the condition may have the value `positive`."""
        return self.reach.search.bindings(parameters, condition, positive, outer) if parameters else [outer]

    def predicate(self, fact: Fact) -> Predicate:
        predicate = self.task.domain.predicates.get(fact.predicate)
        if predicate is None:
            raise InputError.at(None, f"the domain declares no fact '{fact.predicate}'", "name")
        if len(fact.arguments) != len(predicate.parameters):
            message = f"'{self.words(fact)}' should have {len(predicate.parameters)} arguments"
            raise InputError.at(None, message, "type")
        return predicate

    def words(self, fact: Fact) -> str:
        return fact_words(self.task.domain, fact)

    def is_unknown(self, fact: Fact) -> bool:
        return fact in self._unknown and fact not in self.task.problem.initial

    def fixed_value(self, fact: Fact) -> FactValue | None:
        """The value that the fact has throughout every run, if that is plain without running the plan."""
        value = self._initial_value(fact)
        if value is not None and fact.predicate in self._changed_predicates and self.reach.may_change(fact, value):
            return None
        return value

    def declared_boolean(self, fact: Fact, binding: Binding) -> Var | None:
        """A shortcut for the many mentions of a fact after its first. A plain tuple is quicker to make and to hash."""
        return self._booleans.get((fact.predicate, *[binding.get(name, name) for name in fact.arguments]))

    def variable(self, fact: Fact) -> Var:
        declared = self.variables.get(fact)
        if declared is None:
            value = self._initial_value(fact)
            declared = self.variables[fact] = self.draft.variable(
                " ".join((fact.predicate, *fact.arguments)),
                self.words(fact) + (" (unknown at the start)" if value is None else ""),
                self._domain(self.predicate(fact)),
                initial=None if value is None else self.constant(value),
                role="state" if fact.predicate in self._changed_predicates else "frozen",
            )
            if declared.domain is BOOLEANS:
                self._booleans[fact.predicate, *fact.arguments] = declared
        return declared

    def constant(self, value: FactValue) -> Const:
        return self.draft.symbol(value) if isinstance(value, str) else const(value)

    def value_in_task(self, fact: Fact, value: Value) -> FactValue:
        """A variable's value as the task spells it."""
        if isinstance(value, int):
            return value
        return next(word for word in self.predicate(fact).values or () if self.constant(word).value == value)

    def _initial_value(self, fact: Fact) -> FactValue | None:
        """None if it is unknown."""
        predicate, value = self.predicate(fact), self.task.problem.initial.get(fact)
        if value is None:
            if fact in self._unknown:
                return None
            for argument in fact.arguments:
                if argument.startswith("?") and self.objects.objects.get(argument) is None:
                    raise InputError.at(None, f"{argument} in '{self.words(fact)}' is not a parameter there", "name")
            value = False if predicate.values is None else predicate.default
        if value is None:
            message = f"'{self.words(fact)}' has no initial value; give it one, or a default, or list it as unknown"
            raise InputError.at(None, message, "value")
        if not _is_value_of(value, predicate):
            raise InputError.at(None, f"'{self.words(fact)}' cannot start as {value}", "value")
        return value

    def _domain(self, predicate: Predicate) -> Domain:
        values = predicate.values
        if values is None:
            return BOOLEANS
        if not values:
            raise InputError.at(None, f"'{predicate.name}' has no values", "value")
        if isinstance(values, tuple):
            return EnumDomain(tuple(dict.fromkeys(str(self.constant(value).value) for value in values)))
        if values.step != 1 or max(-values[0], values[-1]) > LARGEST_INTEGER:
            message = f"the values of '{predicate.name}' must be consecutive integers within ±{LARGEST_INTEGER:,}"
            raise InputError.at(None, message, "value")
        return RangeDomain(values[0], values[-1])


def _is_value_of(value: FactValue, predicate: Predicate) -> bool:
    if predicate.values is None or isinstance(value, bool):
        return predicate.values is None and isinstance(value, bool)
    return isinstance(value, int) == isinstance(predicate.values, range) and value in predicate.values
