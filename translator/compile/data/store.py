"""What the data facts hold, and the variables of those that differ between runs.

In a sequence, the store moves along the plan. An entry on which all runs agree is a constant there, and any other is a
variable that numbers its values as of the step that last wrote it. Where the order is open, one store serves all
steps: each entry that is written has one variable, whose values `spread` gathers.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from kripke.expr import FALSE, Expr, Var, all_of, any_of, apply, const, negate, variable
from kripke.values import RangeDomain
from translator.compile.data.folding import Folding
from translator.compile.data.guarded import MOST_VALUES, UNDEFINED, Guarded, Varied, combined, each, options, too_many
from translator.compile.draft import BOOLEANS
from translator.compile.grounding.actions import Update
from translator.task import Task
from translator.values import Answer, Undefined, Unknown, Value, identity, place
from translator.values.display import brief
from translator.values.index import FEWEST_INDEXED, Index
from translator.wording.expressions import entry_words

_NAMED_AT_MOST = 8


class Entry(NamedTuple):
    """A fact under some keys; or, with None for those, under all that have no value of their own."""

    predicate: str
    #: The `identity` of the keys.
    keys: Hashable


#: The predicate whose entry for an action counts its steps.
COUNTS = ""

#: The numbers of the values that each entry may have. One that is left out has just that of its start.
Spread = Mapping[Entry, frozenset[int]]
START = frozenset({0})


class _Listing:
    """The keys of one predicate that hold neither false nor null in any run, in order, and those that are in doubt."""

    def __init__(self) -> None:
        self.keys: dict[Entry, tuple[Value, ...]] = {}
        self.sure: list[tuple[Value, ...]] = []
        self.places: list[Any] = []
        self.doubtful: dict[Entry, None] = {}
        #: The indexes to tell of each change.
        self.indexes: list[Index] = []


class Store:
    def __init__(self, task: Task, folding: Folding, reads: set[Hashable]) -> None:
        self._domain = task.domain
        self._folding = folding
        #: Gains each entry that is read, and the name of each predicate whose keys are.
        self._reads = reads
        #: An entry that is undefined has no value of its own.
        self._values: dict[Entry, Guarded] = {}
        self._listings: defaultdict[str, _Listing] = defaultdict(_Listing)
        #: What each entry that the present step has written held before it.
        self._before: dict[Entry, Guarded] = {}
        self._variables: dict[tuple[Entry, int], Var] = {}
        for name, fact in task.domain.data.items():
            self._values[Entry(name, None)] = UNDEFINED if isinstance(fact.default, Undefined) else fact.default
        for (name, keys), value in task.problem.data.items():
            self._put(self.entry(name, keys), value)

    def entry(self, predicate: str, keys: tuple[Value, ...]) -> Entry:
        entry = Entry(predicate, identity(keys))
        self._listings[predicate].keys.setdefault(entry, keys)
        return entry

    def entries(self, predicate: str) -> list[Entry]:
        self._reads.add(predicate)
        return [Entry(predicate, None), *self._listings[predicate].keys]

    def own(self, entry: Entry) -> Guarded:
        self._reads.add(entry)
        return self._values.get(entry, UNDEFINED)

    def read(self, entry: Entry) -> Guarded:
        return each(self.own(entry), lambda own: self._default(entry) if isinstance(own, Undefined) else own)

    def listed(self, predicate: str) -> Guarded:
        self._reads.add(predicate)
        listing = self._listings[predicate]
        self._reads.update(listing.doubtful)

        def keys(values: Sequence[Answer]) -> Answer:
            for value in values:
                if isinstance(value, Unknown):
                    return value.blank()
            more = [
                listing.keys[entry] for entry, own in zip(listing.doubtful, values[1:], strict=True) if _is_set(own)
            ]
            return _as_keys(sorted(listing.sure + more, key=place) if more else listing.sure)

        return combined([self.own(Entry(predicate, None)), *[self._values[entry] for entry in listing.doubtful]], keys)

    def surely_listed(self, predicate: str) -> Value:
        """Those of the `listed` keys that no run and no result can take away."""
        return _as_keys(self._listings[predicate].sure)

    def can_index(self, predicates: Sequence[str]) -> bool:
        """Whether the first has many keys, the same in all runs, and no result has blurred any. It reads them all."""
        listing = self._listings[predicates[0]]
        if len(listing.sure) < FEWEST_INDEXED or listing.doubtful:
            return False
        self._reads.update(predicates)
        return not any(isinstance(self._values[Entry(name, None)], Varied | Unknown) for name in predicates)

    def subscribe(self, index: Index, predicates: Sequence[str]) -> None:
        """The keys of the first are `stale` in the index now, and any that one of them changes will be."""
        index.stale.update({identity(keys): keys for keys in self._listings[predicates[0]].sure})
        for predicate in predicates:
            self._listings[predicate].indexes.append(index)

    def listed_value(self, predicate: str, keys: tuple[Value, ...]) -> Value:
        """None unless the keys are `surely_listed`."""
        value = self._values.get(Entry(predicate, identity(keys)))
        return value if _is_set(value) else None  # type: ignore[return-value]

    def write(self, entry: Entry, value: Guarded) -> None:
        self._before.setdefault(entry, self._values.get(entry, UNDEFINED))
        self._put(entry, value)

    def written(self) -> dict[Entry, Guarded]:
        """All that the present step has written."""
        return {entry: self._values[entry] for entry in self._before}

    def rewind(self, written: Mapping[Entry, Guarded]) -> None:
        """Go back to where the present step had written just this."""
        for entry, value in self._before.items():
            self._put(entry, value)
        self._before = {}
        for entry, value in written.items():
            self.write(entry, value)

    def commit(self) -> list[Update]:
        """Ends the step. A value's guards read the state before it, so a variable must remember which held."""
        updates = []
        for entry, value in self.written().items():
            if isinstance(value, Varied) and value is not self._before[entry]:
                size = 1 << (len(value.options) - 1).bit_length()
                if (entry, size) not in self._variables:
                    self._variables[entry, size] = self._declare(entry, size, "as of the step that last changed it")
                held = self._variables[entry, size]
                updates += [Update(held, guard, _code(held, at)) for at, (guard, _) in enumerate(value.options)]
                self._put(entry, Varied([(_is(held, at), one) for at, (_, one) in enumerate(value.options)]))
        self._before = {}
        return updates

    def _declare(self, entry: Entry, size: int, detail: str) -> Var:
        words = self._words(entry)
        domain, start = (BOOLEANS, FALSE) if size == 2 else (RangeDomain(0, size - 1), const(0))
        return self._folding.declare(words, f"which value {words} has, {detail}", domain, initial=start)

    def _words(self, entry: Entry) -> str:
        keys = self._listings[entry.predicate].keys.get(entry)
        if entry.predicate == COUNTS:
            return f"count({keys and keys[0]})"
        return f"any other {entry.predicate}" if keys is None else entry_words(self._domain, entry.predicate, keys)

    def _default(self, entry: Entry) -> Guarded:
        if entry.predicate == COUNTS:
            return 0
        keys = self._listings[entry.predicate].keys[entry]
        default = self.own(Entry(entry.predicate, None))
        return each(default, lambda value: value.derived(keys) if isinstance(value, Unknown) else value)

    def _put(self, entry: Entry, value: Guarded) -> None:
        listing, was_sure = self._listings[entry.predicate], _is_set(self._values.get(entry))
        self._values[entry] = value
        if entry.keys is None:
            return
        for index in listing.indexes:
            index.stale[entry.keys] = listing.keys[entry]
        listing.doubtful.pop(entry, None)
        if isinstance(value, Varied | Unknown):
            listing.doubtful[entry] = None
        if _is_set(value) != was_sure:
            at = bisect_left(listing.places, position := place(listing.keys[entry]))
            listing.places[at : at + was_sure] = [] if was_sure else [position]
            listing.sure[at : at + was_sure] = [] if was_sure else [listing.keys[entry]]


class SharedStore(Store):
    """The store of a plan whose steps have no fixed order. Each step sees just the values that it may meet."""

    def __init__(self, task: Task, folding: Folding, reads: set[Hashable]) -> None:
        super().__init__(task, folding, reads)
        #: Once an entry has so many values, one more stands for all the rest.
        self.most = MOST_VALUES
        self.overflows = False
        #: Whether the present step may see an unknown value stand for another than before, as in a loop.
        self.is_late = False
        #: The values that the last step left in what it wrote.
        self.left: Spread = {}
        #: The values of each entry that is written, and their numbers. The first is its start.
        self._listed: dict[Entry, list[Answer]] = {}
        self._numbers: dict[Entry, dict[Hashable, int]] = {}
        self._holders: dict[Entry, Var] = {}
        self._spread: Spread = {}

    def can_index(self, predicates: Sequence[str]) -> bool:
        return False

    def restrict(self, spread: Spread | None) -> None:
        """None allows every value."""
        if spread is None:
            spread = {entry: frozenset(range(len(values))) for entry, values in self._listed.items()}
        for entry in sorted({entry for entry, _ in spread.items() ^ self._spread.items()}, key=repr):
            held, values = self._holders[entry], self._listed[entry]
            some = [(_is(held, number), values[number]) for number in sorted(spread.get(entry, START))]
            self._put(entry, Varied(some) if len(some) > 1 else some[0][1])
        self._spread = spread

    def as_restricted(self) -> Expr:
        """That all which has been read has one of the values to which it is restricted."""
        return all_of(
            any_of([_is(self._holders[entry], number) for number in sorted(some)])
            for entry, values in self._listed.items()
            if (entry in self._reads or entry.predicate in self._reads)
            and len(some := self._spread.get(entry, START)) < len(values)
        )

    def forget(self) -> None:
        self.restrict({})
        self._listed, self._numbers, self.overflows = {}, {}, False

    def commit(self) -> list[Update]:
        written, updates, left = self.written(), [], {}
        self.rewind({})
        for entry, value in written.items():
            if entry not in self._listed:
                ((_, start),) = options(self._values[entry])
                self._listed[entry], self._numbers[entry] = [start], {identity(start): 0}
                self._holders[entry] = variable("undeclared", RangeDomain(0, MOST_VALUES + 1))
            numbered = [(guard, self._number(entry, one)) for guard, one in options(value)]
            left[entry], held = frozenset(number for _, number in numbered), self._holders[entry]
            if len(self._listed[entry]) > 1:
                updates += [Update(held, guard, _code(held, number)) for guard, number in numbered]
        self.left = left
        return updates

    def declare(self) -> None:
        """No entry will gain another value."""
        self.restrict({})
        for entry, values in self._listed.items():
            if len(values) > 1:
                said = ["unset" if isinstance(one, Undefined) else brief(one) for one in values[:_NAMED_AT_MOST]]
                listing = ", ".join(said) + ", ..." * (len(values) > _NAMED_AT_MOST)
                self._holders[entry] = self._declare(entry, len(values), f"counted from 0: {listing}")

    def _number(self, entry: Entry, value: Answer) -> int:
        values, numbers = self._listed[entry], self._numbers[entry]
        if isinstance(value, Unknown) and not value.is_blank and self.is_late:
            value = Unknown(value.origin, f"held by {entry}")
        if (key := identity(value)) not in numbers and len(values) >= self.most:
            rest, self.overflows = too_many(self._words(entry)), True
            if rest not in numbers:
                numbers[rest] = len(values)
                values.append(rest)
            numbers[key] = numbers[rest]
        elif key not in numbers:
            numbers[key] = len(values)
            values.append(value)
        return numbers[key]


def _as_keys(rows: Sequence[tuple[Value, ...]]) -> Value:
    return tuple([row[0] for row in rows] if rows and len(rows[0]) == 1 else rows)


def _is_set(value: Guarded) -> bool:
    return value is not None and value is not False and not isinstance(value, Varied | Unknown | Undefined)


def _code(held: Var, number: int) -> Expr:
    return const(bool(number) if held.domain is BOOLEANS else number)


def _is(held: Var, number: int) -> Expr:
    if held.domain is BOOLEANS:
        return held if number else negate(held)
    return apply("=", held, const(number))
