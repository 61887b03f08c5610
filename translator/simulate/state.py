"""A state that changes in place, and the meaning of conditions in it.

Two things keep a step's cost from growing with the state. A quantifier tries only the objects that a true fact offers.
A derived fact is worked out when it is asked for, and remembered until something that it read changes.
"""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from translator import task as tasks
from translator.simulate.world import GroundFact, World, ground
from translator.task import Binding, Condition, Fact, FactValue, Parameter, TaskTerm

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

#: A predicate's true facts: all of them, or those with a given object in a given place.
_Column = tuple[str] | tuple[str, int, str]


class State:
    def __init__(self, world: World, facts: Mapping[GroundFact, FactValue]) -> None:
        world.spend(len(facts) // 4)
        self.world = world
        #: The facts that are not false, without the derived ones.
        self.facts = {key: value for key, value in facts.items() if value is not False}
        self._columns: defaultdict[_Column, dict[tuple[str, ...], None]] | None = None
        self._derived: dict[GroundFact, bool] = {}
        #: For a fact or a column, the derived facts and the watchers that have read it.
        self._readers: defaultdict[Hashable, dict[Any, None]] = defaultdict(dict)
        self._reader: Hashable = None
        #: The stratum whose fixed point is being found, and its facts that are still to be tried.
        self._stratum = -1
        self._untried: dict[GroundFact, None] = {}

    def update(self, changes: Mapping[GroundFact, FactValue]) -> list[Any]:
        """Returns all that is outdated by the changes, the watchers included."""
        outdated: list[Any] = []
        for key, value in changes.items():
            if value is False:
                if self.facts.pop(key, None) is None:
                    continue
            elif self.facts.get(key) == value:
                continue
            else:
                self.facts[key] = value
            outdated.append(key)
            if self._columns is not None and isinstance(value, bool):
                for column in _columns_of(key):
                    outdated.append(column)
                    if value:
                        self._columns[column][key[1]] = None
                    else:
                        del self._columns[column][key[1]]
        for each in outdated:
            self._derived.pop(each, None)
            outdated += self._readers.pop(each, ())
        return outdated

    def watch(self, watcher: Hashable, condition: Condition, binding: Binding) -> bool:
        """As `holds`, and `update` will name the watcher once the answer may have changed."""
        outer, self._reader = self._reader, watcher
        answer = self.holds(condition, binding)
        self._reader = outer
        return answer

    def holds(self, condition: Condition, binding: Binding) -> bool:
        self.world.spend()
        match condition:
            case Fact(predicate):
                key = ground(condition, binding)
                self._read(key)
                return self._derive(key) if predicate in self.world.derivations else key in self.facts
            case tasks.AllOf(parts) | tasks.AnyOf(parts):
                deciding = isinstance(condition, tasks.AnyOf)
                for part in parts:
                    if self.holds(part, binding) == deciding:
                        return deciding
                return not deciding
            case tasks.Not(inner):
                return not self.holds(inner, binding)
            case tasks.Compare(sign, left, right):
                sides = [self.value(left, binding), self.value(right, binding)]
                if sign not in ("=", "!=") or isinstance(sides[0], int) or isinstance(sides[1], int):
                    sides = [number(side) for side in sides]
                return bool(OPERATORS[sign](*sides))
            case tasks.Quantified(quantifier, parameters, body):
                deciding = quantifier == "exists"
                for longer in self.candidates(parameters, body, deciding, binding):
                    if self.holds(body, longer) == deciding:
                        return deciding
                return not deciding

    def value(self, term: TaskTerm, binding: Binding) -> FactValue:
        if isinstance(term, Fact):
            key = ground(term, binding)
            self._read(key)
            value = self.facts.get(key, self.world.task.domain.predicates[term.predicate].default)
            # A task is refused if a fact that has no value could matter, so here any value will do.
            return self.world.values(term.predicate)[0] if value is None else value
        if isinstance(term, tasks.Arithmetic):
            left, right = self.value(term.left, binding), self.value(term.right, binding)
            return int(OPERATORS[term.operator](number(left), number(right)))
        return binding.get(term, term) if isinstance(term, str) else term

    def candidates(
        self, parameters: Sequence[Parameter], condition: Condition, wanted: bool, outer: Binding
    ) -> Iterator[Binding]:
        """Bindings of the parameters, among them all under which the condition has the wanted value."""
        needed = [fact for fact in _needed(condition, wanted) if fact.predicate not in self.world.derivations]
        return self._extended({each.name: self.world.objects(each) for each in parameters}, needed, outer)

    def _extended(
        self, unbound: Mapping[str, Mapping[str, int]], needed: Sequence[Fact], binding: Binding
    ) -> Iterator[Binding]:
        if not unbound:
            yield binding
            return
        offers = [
            (column, fact.arguments)
            for fact in needed
            if not unbound.keys().isdisjoint(fact.arguments)
            for column in _columns_of(ground(fact, binding))
            if len(column) == 1 or fact.arguments[column[1]] not in unbound
        ]
        rows: Iterable[tuple[str, ...]]
        if offers:
            column, names = min(offers, key=lambda offer: len(self._rows(offer[0])))
            self._read(column)
            rows = self._rows(column)
        else:
            names = (next(iter(unbound)),)
            rows = zip(unbound[names[0]])
        rest = {name: objects for name, objects in unbound.items() if name not in names}
        for row in rows:
            self.world.spend(2)
            longer = {**binding, **{name: got for name, got in zip(names, row, strict=True) if name in unbound}}
            if all(
                longer.get(name, name) == got and (name not in unbound or got in unbound[name])
                for name, got in zip(names, row, strict=True)
            ):
                yield from self._extended(rest, needed, longer)

    def _rows(self, column: _Column) -> Mapping[tuple[str, ...], None]:
        if self._columns is None:
            self.world.spend(len(self.facts))
            self._columns = defaultdict(dict)
            for key, value in self.facts.items():
                for each in _columns_of(key) if value is True else ():
                    self._columns[each][key[1]] = None
        return self._columns[column]

    def _read(self, what: Hashable) -> None:
        if self._reader is not None:
            self._readers[what][self._reader] = None

    def _derive(self, key: GroundFact) -> bool:
        """A least fixed point, over just the facts that this one leads to: each is false until shown true."""
        if key in self._derived:
            return self._derived[key]
        self._derived[key] = False
        stratum = self.world.strata[key[0]]
        if stratum == self._stratum:
            self._untried[key] = None
            return False
        outer = self._stratum, self._untried, self._reader
        self._stratum, self._untried = stratum, {key: None}
        while self._untried:
            fact, _ = self._untried.popitem()
            self._reader = fact
            if not self._derived[fact] and self._follows(*fact):
                self._derived[fact] = True
                for reader in self._readers[fact]:
                    if self._derived.get(reader) is False and self.world.strata[reader[0]] == stratum:
                        self._untried[reader] = None
        self._stratum, self._untried, self._reader = outer
        return self._derived[key]

    def _follows(self, predicate: str, arguments: tuple[str, ...]) -> bool:
        """By a derivation, or, if the predicate is transitive, by one link from a derivation and a chain after it."""
        among = self.world.transitive.get(predicate, ())
        for _, parameters, condition in self.world.derivations[predicate]:
            binding = self.world.bind(parameters, arguments)
            if binding is not None and self.holds(condition, binding):
                return True
            if among and all(name in among for name in arguments) and arguments[0] in self.world.objects(parameters[0]):
                for link in self.candidates(parameters[1:], condition, True, {parameters[0].name: arguments[0]}):
                    rest = Fact(predicate, (link[parameters[1].name], arguments[1]))
                    if rest.arguments[0] in among and self.holds(condition, link) and self.holds(rest, {}):
                        return True
        return False


def number(value: FactValue) -> int:
    """A task is refused if a name that is no number could matter as one, so here any number will do for it."""
    try:
        return int(value)
    except ValueError:
        return 0


def _columns_of(key: GroundFact) -> list[_Column]:
    predicate, arguments = key
    return [(predicate,), *[(predicate, place, name) for place, name in enumerate(arguments)]]


def _needed(condition: Condition, wanted: bool) -> list[Fact]:
    """Facts that must be true for the condition to have the wanted value."""
    match condition:
        case Fact() if wanted:
            return [condition]
        case tasks.Not(inner):
            return _needed(inner, not wanted)
        case tasks.AllOf(parts) | tasks.AnyOf(parts) if isinstance(condition, tasks.AllOf) == wanted or len(parts) == 1:
            return [fact for part in parts for fact in _needed(part, wanted)]
    return []
