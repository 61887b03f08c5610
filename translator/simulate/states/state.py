"""A state that changes in place, and the meaning of conditions in it.

Two things keep a step's cost from growing with the state. A quantifier tries only the objects that a true fact offers.
A derived fact is worked out when it is asked for, and remembered until something that it read changes.
"""

from __future__ import annotations

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import repeat
from typing import Any

from kripke.text.diagnostics import InputError
from translator import task as tasks
from translator.expressions import Count, Keys, Members
from translator.failure import Depends
from translator.scans import Scan
from translator.simulate.states.evaluation import Evaluation, Truth, junction
from translator.simulate.states.table import Entry, Table
from translator.simulate.states.world import GroundFact, World, ground
from translator.task import Binding, Condition, Fact, FactValue, Parameter, Step, TaskTerm
from translator.values import Answer, Undefined, Unknown, Value, identity, show
from translator.values.index import Index
from translator.wording.expressions import entry_words
from translator.wording.phrasing import fact_words

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip

#: A predicate's true facts: all of them, or those with a given object in a given place.
_Column = tuple[str] | tuple[str, int, str]
#: The value of each unknown fact.
Start = Mapping[Fact, FactValue]
#: A step, with its number.
_Author = tuple[int, Step]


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
        self.evaluation = Evaluation(world.task.domain, self)
        self.tables = {name: Table(fact.default) for name, fact in world.task.domain.data.items()}
        self._indexes: dict[int, Index] = {}
        #: How many steps of each action have succeeded.
        self.counts = Counter[str]()
        #: The watchers whose answers may have changed.
        self.stale: dict[Any, None] = {}
        #: The step to which changes are put down.
        self.author: _Author | None = None
        self._authors: dict[Hashable, _Author | None] = {}
        self._noted: list[Hashable] | None = None
        #: During a trial, how to take back each change.
        self._undo: list[Callable[[], object]] | None = None

    def update(self, changes: Mapping[GroundFact, FactValue]) -> None:
        outdated: list[Any] = []
        for key, value in changes.items():
            before = key in self.facts if isinstance(value, bool) else self.value(Fact(*key), {})
            if value == before:
                continue
            if self._undo is not None:
                self._undo.append(partial(self.update, {key: before}))
            if value is False:
                del self.facts[key]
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
        self._changed(outdated)

    def assign(self, predicate: str, keys: tuple[Value, ...], value: Answer) -> None:
        self._put(predicate, keys, (keys, value))

    def blur(self, predicate: str, doubt: Unknown) -> None:
        """Nothing is known any longer of any of the fact's values."""
        self._replace(predicate, Table(doubt))

    def count(self, action: str, steps: int = 1) -> None:
        self.counts[action] += steps
        if self._undo is not None:
            self._undo.append(partial(self.count, action, -steps))
        self._changed([(None, action)])

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Every change that is made within is taken back."""
        outer, author = self._undo, self.author
        undo: list[Callable[[], object]] = []
        self._undo = undo
        try:
            yield
        finally:
            self._undo = self.author = None
            for take_back in reversed(undo):
                take_back()
            self._undo, self.author = outer, author

    def snapshot(self) -> Hashable:
        """Equal only for states in which every condition has the same value."""
        self.world.spend((len(self.facts) + sum([len(table.entries) for table in self.tables.values()])) // 4)
        declared = self.world.task.domain.predicates
        facts = [item for item in self.facts.items() if item[1] != declared[item[0][0]].default]
        data = [table.snapshot() for table in self.tables.values()]
        return frozenset(facts), *data, *[self.counts[action] for action in self.world.counted]

    def watch(self, watcher: Hashable, condition: Condition, binding: Binding) -> Truth:
        """As `truth`, and the watcher, which is no tuple, will be `stale` once the answer may have changed."""
        outer, self._reader = self._reader, watcher
        answer = self.truth(condition, binding)
        self._reader = outer
        return answer

    def last_change(self, condition: Condition, binding: Binding) -> _Author | None:
        """The step that last changed something that the condition reads."""
        noted: list[Hashable] = []
        self._noted = noted
        self.truth(condition, binding)
        self._noted = None
        return max(filter(None, map(self._authors.get, noted)), key=operator.itemgetter(0), default=None)

    def meets(self, condition: Condition, binding: Binding, wanted: bool = True) -> bool:
        """For what must be so."""
        truth = self.truth(condition, binding)
        return truth is wanted if isinstance(truth, bool) else self.world.passes(truth)

    def holds(self, condition: Condition, binding: Binding) -> bool:
        """For what decides how a run goes on, which cannot be guessed."""
        truth = self.truth(condition, binding)
        if isinstance(truth, Unknown):
            raise Depends(truth)
        return truth is True

    def truth(self, condition: Condition, binding: Binding) -> Truth:
        self.world.spend()
        match condition:
            case Fact(predicate):
                key = ground(condition, binding)
                self._read(key)
                return self._derive(key) if predicate in self.world.derivations else key in self.facts
            case tasks.AllOf(parts) | tasks.AnyOf(parts):
                return self._junction(isinstance(condition, tasks.AnyOf), zip(parts, repeat(binding)))
            case tasks.Not(inner):
                truth = self.truth(inner, binding)
                return not truth if isinstance(truth, bool) else truth
            case tasks.Compare(sign, left, right):
                sides = [self.value(left, binding), self.value(right, binding)]
                if sign not in ("=", "!=") or isinstance(sides[0], int) or isinstance(sides[1], int):
                    sides = [number(side) for side in sides]
                return bool(OPERATORS[sign](*sides))
            case tasks.Quantified(quantifier, parameters, body):
                deciding = quantifier == "exists"
                return self._junction(deciding, zip(repeat(body), self.candidates(parameters, body, deciding, binding)))
            case tasks.Holds(expression):
                return self.evaluation.truth(expression, binding)

    def _junction(self, deciding: bool, parts: Iterable[tuple[Condition, Binding]]) -> Truth:
        """A plain loop, since a derivation may recurse more deeply than a generator can."""
        doubts = []
        for part, binding in parts:
            if (truth := self.truth(part, binding)) is deciding:
                return deciding
            if not isinstance(truth, bool):
                doubts.append(truth)
        return junction(deciding, doubts) if doubts else not deciding

    def lookup(self, predicate: str, keys: tuple[Value, ...]) -> Answer:
        domain = self.world.task.domain
        if (table := self.tables.get(predicate)) is None:
            declared = domain.predicates[predicate]
            fact = Fact(predicate, tuple([key if isinstance(key, str) else show(key) for key in keys]))
            if self.world.bind(declared.parameters, fact.arguments) is None:
                return Undefined(f"there is no fact {entry_words(domain, predicate, keys)}")
            return self.truth(fact, {}) if declared.values is None else self.value(fact, {})
        name = identity(keys)
        self._read((predicate, name))
        self._read((predicate, None))
        value = table.entries[name][1] if name in table.entries else table.default
        return (
            Undefined(f"{entry_words(domain, predicate, keys)} has no value") if isinstance(value, Undefined) else value
        )

    def gather(self, expression: Keys | Members | Count) -> Answer:
        if isinstance(expression, Members):
            return tuple(self.world.objects(Parameter("?", expression.types)))
        if isinstance(expression, Keys):
            self._read((expression.predicate,))
            return self.tables[expression.predicate].listed()
        for action in expression.actions:
            self._read((None, action))
        return sum([self.counts[action] for action in set(expression.actions)])

    def index(self, scan: Scan) -> Index | None:
        """Brought up to date. There is none while the keys are few, or are not all known."""
        tables = [self.tables[predicate] for predicate in scan.reads]
        if not tables[0].is_worth_indexing or any(isinstance(table.default, Unknown) for table in tables):
            return None
        for predicate in scan.reads:
            self._read((predicate,))
        if (index := self._indexes.get(id(scan))) is None:
            index = self._indexes[id(scan)] = Index([probe.relation for probe in scan.probes])
            index.stale.update({name: keys for name, (keys, _) in tables[0].entries.items()})
            for table in tables:
                table.indexes.append(index)
        for name, keys in [*index.stale.items()]:
            if (entry := tables[0].listed_entry(name)) is None:
                index.drop(keys)
            else:
                item: Any = entry[1] if scan.of_values else keys if len(keys) != 1 else keys[0]
                cells = [self.evaluation.value(probe.cell, {scan.variable: item}) for probe in scan.probes]
                index.put(keys, item, tuple(cells))
        index.stale.clear()
        return index

    def value(self, term: TaskTerm, binding: Binding) -> FactValue:
        if isinstance(term, Fact):
            key = ground(term, binding)
            self._read(key)
            value = self.facts.get(key, self.world.task.domain.predicates[term.predicate].default)
            if value is None and not self.world.is_compiled:
                words = fact_words(self.world.task.domain, Fact(*key))
                raise InputError.at(None, f"'{words}' has no initial value; give it one, or a default", "value")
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

    def _put(self, predicate: str, keys: tuple[Value, ...], entry: Entry | None) -> None:
        before = self.tables[predicate].put(keys, entry)
        if self._undo is not None:
            self._undo.append(partial(self._put, predicate, keys, before))
        if before is None or entry is None or before[1] != entry[1] or identity(before[1]) != identity(entry[1]):
            self._changed([(predicate, identity(keys)), (predicate,)])

    def _replace(self, predicate: str, table: Table) -> None:
        if self._undo is not None:
            self._undo.append(partial(self._replace, predicate, self.tables[predicate]))
        self.tables[predicate] = table
        self._changed([(predicate, None), (predicate,)])

    def _changed(self, outdated: list[Any]) -> None:
        if self.author is not None and self._undo is None:
            self._authors.update(dict.fromkeys(outdated, self.author))
        for each in outdated:
            if isinstance(each, tuple):
                self._derived.pop(each, None)
                outdated += self._readers.pop(each, ())
            else:
                self.stale[each] = None

    def _read(self, what: Hashable) -> None:
        if self._noted is not None:
            self._noted.append(what)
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


def initial_state(world: World, start: Start) -> State:
    given = (*start.items(), *world.task.problem.initial.items())
    state = State(world, {(fact.predicate, fact.arguments): value for fact, value in given})
    for (predicate, keys), value in world.task.problem.data.items():
        state.assign(predicate, keys, value)
    return state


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
