"""Which facts an event reads and writes, and whether simultaneous events interfere.

This is PDDL 2.1's rule of no moving targets (Fox and Long, 2003): none may change what another reads, and two may
change one fact only if both add it, both delete it, or both increase it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from typing import Any, NamedTuple

from kripke.deadline import check_time
from translator.expressions import Apply, Constant, Lookup, Variable
from translator.objects import Objects
from translator.task import (
    AllOf,
    AnyOf,
    Arithmetic,
    Assign,
    Binding,
    Compare,
    Condition,
    Domain,
    Effect,
    Fact,
    Holds,
    Increase,
    Not,
    OneOf,
    Parameter,
    Quantified,
    Set,
    When,
)
from translator.timing.rewriting.events import Event, Snap
from translator.timing.substitution import substituted

#: A ground fact: its name, then its arguments.
Key = tuple[str, ...]
#: The conditions of the `When`s round an effect.
_Guard = tuple[tuple[Condition, Binding], ...]


class Footprint(NamedTuple):
    reads: dict[Key, None]
    #: Each with a verb for how, and with when.
    writes: list[tuple[Key, str, _Guard]]


class Clash(NamedTuple):
    events: tuple[Event, Event]
    #: The state in which they do interfere.
    condition: Condition
    words: str


class Footprints:
    def __init__(self, domain: Domain, objects: Objects) -> None:
        self._objects = objects
        self._derivations = defaultdict(list)
        for derivation in domain.derivations:
            self._derivations[derivation.predicate].append(derivation)
        self._footprints: dict[Snap | None, Footprint] = {None: Footprint({}, [])}
        self._invariants: dict[Snap, dict[Key, None]] = {}

    def of(self, snap: Snap | None) -> Footprint:
        if snap is not None and snap not in self._footprints:
            footprint = self._footprints[snap] = Footprint({}, [])
            self._read(snap.condition, {}, footprint.reads)
            self._write(snap.effects, {}, (), footprint)
        return self._footprints[snap]

    def read_by_invariant(self, snap: Snap) -> dict[Key, None]:
        if snap not in self._invariants:
            found = Footprint(self._invariants.setdefault(snap, {}), [])
            self._read(snap.invariant, {}, found.reads)
            self._write(snap.notes, {}, (), found)
        return self._invariants[snap]

    def clashes(self, events: Sequence[Event]) -> Iterator[Clash]:
        """Up to the first that does not depend on the state."""
        uses: defaultdict[Key, defaultdict[str, list[tuple[int, _Guard]]]] = defaultdict(lambda: defaultdict(list))
        for index, event in enumerate(events):
            for key, verb, guard in self.of(event.snap).writes:
                uses[key][verb].append((index, guard))
        for index, event in enumerate(events):
            for key in self.of(event.snap).reads.keys() & uses.keys():
                uses[key]["reads"].append((index, ()))
        for key, users in uses.items():
            for verb, other_verb in combinations_with_replacement(users, 2):
                if verb != other_verb:
                    pairs: Any = product(users[verb], users[other_verb])
                else:
                    pairs = combinations(users[verb], 2) if verb == "assigns" else ()
                for (one, guard), (other, other_guard) in pairs:
                    check_time()
                    if one != other:
                        first, second = events[one], events[other]
                        words = f"{_subject(first)} {verb} '{' '.join(key)}', and {_subject(second)} {other_verb} it"
                        both = tuple([substituted(*part) for part in (*guard, *other_guard)])
                        yield Clash((first, second), AllOf(both), words)
                        if not both:
                            return

    def _bindings(self, parameters: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
        for row in product(*[self._objects.members(each.types) for each in parameters]):
            check_time()
            yield {**outer, **{each.name: name for each, name in zip(parameters, row, strict=True)}}

    def _read(self, root: Any, outer: Binding, found: dict[Key, None]) -> None:
        pending = [(root, outer)]
        while pending:
            node, binding = pending.pop()
            match node:
                case Fact() | Lookup() if (key := _key(node, binding)) not in found:
                    found[key] = None
                    for _, parameters, body in self._derivations.get(key[0], ()):
                        pending.append((body, {p.name: name for p, name in zip(parameters, key[1:], strict=True)}))
                case AllOf(parts) | AnyOf(parts) | Apply(_, parts):
                    pending += [(part, binding) for part in parts]
                case Not(inner) | Holds(inner):
                    pending.append((inner, binding))
                case Compare(_, left, right) | Arithmetic(_, left, right):
                    pending += [(left, binding), (right, binding)]
                case Quantified(_, parameters, body):
                    pending += [(body, longer) for longer in self._bindings(parameters, binding)]

    def _write(self, effects: Sequence[Effect], binding: Binding, guard: _Guard, found: Footprint) -> None:
        for effect in effects:
            match effect:
                case Set(fact, bool(value)):
                    found.writes.append((_key(fact, binding), "adds" if value else "deletes", guard))
                case Set(fact, value) | Increase(fact, value) | Assign(fact, value):
                    assigns = isinstance(effect, Set) or effect.operator == ":="
                    found.writes.append((_key(fact, binding), "assigns" if assigns else "changes", guard))
                    self._read(value, binding, found.reads)
                case When(condition, inner, parameters):
                    for longer in self._bindings(parameters, binding):
                        self._read(condition, longer, found.reads)
                        self._write(inner, longer, (*guard, (condition, longer)), found)
                case OneOf(outcomes):
                    self._write([each for outcome in outcomes for each in outcome], binding, guard, found)


def _key(fact: Fact | Lookup, binding: Binding) -> Key:
    if isinstance(fact, Fact):
        return fact.predicate, *[binding.get(name, name) for name in fact.arguments]
    names = [
        key.name if isinstance(key, Variable) else key.value if isinstance(key, Constant) else "" for key in fact.keys
    ]
    return fact.predicate, *[binding.get(name, name) for name in map(str, names)]


def _subject(event: Event) -> str:
    return event.words + "," * bool(event.step)
