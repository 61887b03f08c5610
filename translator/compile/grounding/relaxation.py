"""What the plan's steps might change, found without running them: the delete relaxation of classical planning.

Preconditions are ignored and nothing is ever removed, so the sets here hold more than any run needs. A fact outside
them keeps its initial value in every run, and may be folded away inside quantifiers and derivations.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from translator.compile.derived.derivable import Derivable
from translator.compile.grounding.bindings import BindingSearch, FactIndex, substituted
from translator.compile.grounding.objects import BoundStep
from translator.objects import Objects
from translator.task import Action, Binding, Charge, Effect, Fact, FactValue, ForEach, Increase, OneOf, Set, Task, When

_LISTING_PER_QUESTION = 32


def changed_predicates(calls: Sequence[BoundStep]) -> set[str]:
    actions = {action.name: action for action, _ in calls}.values()
    return {effect.fact.predicate for effect in simple_effects(actions) if not isinstance(effect, Charge)}


def simple_effects(actions: Iterable[Action]) -> Iterator[Set | Increase | Charge]:
    """Every effect that holds no others and is not on data, however deep it stands."""
    pending = [effect for action in actions for effect in action.effects]
    while pending:
        match pending.pop():
            case When(_, effects) | ForEach(_, effects):
                pending += effects
            case OneOf(outcomes):
                pending += [effect for outcome in outcomes for effect in outcome]
            case Set() | Increase() | Charge() as simple:
                yield simple


class RelaxedReachability:
    def __init__(
        self, task: Task, objects: Objects, calls: Sequence[BoundStep], in_order: bool, spend: Callable[[int], None]
    ) -> None:
        self._possible = FactIndex()
        self._altered: set[Fact] = set()
        for fact, value in task.problem.initial.items():
            if value is True:
                self._possible.add(fact)
        for fact in task.problem.unknown:
            self._possible.add(fact)
        derived = {derivation.predicate for derivation in task.domain.derivations}
        self._stored = {name for name, each in task.domain.predicates.items() if each.values is None} - derived
        self._derivable = Derivable(task.domain.derivations, self._stored, objects, self._possible)
        self._listing = self._derivable.work()
        self.search = BindingSearch(objects, self._possible, self._is_listed, spend)
        self._saturate(calls, in_order)

    def may_derive(self, fact: Fact) -> bool:
        """Each call pays for a little of a bottom-up search, which rules out recursive facts once it is complete.

        Deriving on demand suits a few questions about a large relation, and this search suits many about a sparse one.
        Running them side by side costs a small multiple of whichever is better.
        """
        deque(islice(self._listing, _LISTING_PER_QUESTION), maxlen=0)
        return not self._is_listed(fact.predicate) or fact in self._possible.facts

    def _is_listed(self, predicate: str) -> bool:
        return predicate in self._stored or predicate in self._derivable.listed

    def may_change(self, fact: Fact, initial: FactValue) -> bool:
        return fact in (self._possible.facts if initial is False else self._altered)

    def _saturate(self, calls: Sequence[BoundStep], in_order: bool) -> None:
        """One pass covers steps that come in order. Otherwise any step may build on any other.

        A repeated step is skipped if nothing has been added since, which halves the time for 500 quantified steps.
        """
        size_when_seen: dict[tuple[str, tuple[str, ...]], int] = {}
        while True:
            size = len(self._possible.facts)
            for call in calls:
                key = call.action.name, call.arguments
                if size_when_seen.get(key) != len(self._possible.facts):
                    size_when_seen[key] = len(self._possible.facts)
                    self._note(call.action.effects, call.binding)
            if in_order or size == len(self._possible.facts):
                return

    def _note(self, effects: Sequence[Effect], binding: Binding) -> None:
        for effect in effects:
            match effect:
                case Set(fact, True):
                    self._possible.add(substituted(fact, binding))
                case Set(fact) | Increase(fact):
                    self._altered.add(substituted(fact, binding))
                case When(condition, inner, parameters):
                    for longer in self.search.bindings(parameters, condition, True, binding):
                        self._note(inner, longer)
                case ForEach(_, inner):
                    self._note(inner, binding)
                case OneOf(outcomes):
                    for outcome in outcomes:
                        self._note(outcome, binding)
