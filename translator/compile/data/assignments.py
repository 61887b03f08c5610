"""What a step's effects write to the store, and when that makes the step inapplicable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, negate
from kripke.text.diagnostics import InputError
from translator.compile.data.evaluator import Evaluator
from translator.compile.data.guarded import Guarded, combined, each, either, options, where
from translator.compile.data.store import Entry, Store
from translator.compile.grounding.facts import FactVariables
from translator.data_use import nodes_in
from translator.expressions import Constant
from translator.task import Assign, Binding, Effect, ForEach, When
from translator.values import Answer, Undefined, Unknown, identity

_NOT_GIVEN, _CLASH = Undefined("not given"), Undefined("two values")


class Assigner:
    """What a result tells is taken to be defined, as far as that hangs on a result that is not known."""

    def __init__(self, facts: FactVariables, evaluator: Evaluator, store: Store, step: int) -> None:
        self._facts = facts
        self._evaluator = evaluator
        self._store = store
        self._step = step
        self._blurred: set[int] = set()
        #: When something that an effect needs is undefined.
        self.faults: list[Expr] = []
        #: A value that an effect needs, and that cannot be shown to be defined.
        self.doubt: Unknown | None = None

    def in_order(self, effects: Sequence[Effect], binding: Binding, guard: Expr = TRUE) -> None:
        """Each assignment sees those before it. A loop settles its rounds before the first."""
        for effect in effects:
            if isinstance(effect, Assign):
                self.at_once([(effect, binding, guard)], trusting=True)
            elif isinstance(effect, When | ForEach):
                for within, scope in self._scopes(effect, binding, guard):
                    if not isinstance(scope, Undefined | Unknown):
                        self.in_order(effect.effects, scope, within)
                    elif _is_fault(scope, trusting=True):
                        self.faults.append(within)
                    elif isinstance(scope, Unknown):
                        for inner in nodes_in(effect.effects):
                            if isinstance(inner, Assign):
                                self._blur(inner, within, scope)
            else:
                raise InputError.at(None, "a result or a user's turn can set only facts that hold data", "type")

    def at_once(self, assignments: Iterable[tuple[Assign, Binding, Expr]], trusting: bool = False) -> None:
        writes: dict[Entry, list[tuple[Expr, str, Guarded]]] = {}
        unplaced, touched = [], Counter[str]()
        for effect, binding, guard in assignments:
            touched[predicate := effect.fact.predicate] += 1
            value = self._evaluator.value(effect.value, binding)
            keys = self._evaluator.call("list", [self._evaluator.value(key, binding) for key in effect.fact.keys])
            self._need(guard, value, trusting)
            self._need(guard, keys, trusting)
            for named, row in options(keys):
                within = all_of([guard, named])
                if isinstance(row, tuple):
                    writes.setdefault(self._store.entry(predicate, row), []).append((within, effect.operator, value))
                elif isinstance(row, Unknown):
                    unplaced.append((effect, within, row))
        for entry, alike in writes.items():
            given = self._given(entry, alike)
            self._need(TRUE, given, trusting)
            self._store.write(entry, each(given, partial(self._or_as_it_was, entry)))
        for effect, within, row in unplaced:
            if not trusting and (effect.operator != ":=" or touched[effect.fact.predicate] > 1):
                self.faults.append(within)
            self._blur(effect, within, row)

    def _scopes(
        self, effect: When | ForEach, binding: Binding, guard: Expr
    ) -> list[tuple[Expr, Binding | Undefined | Unknown]]:
        if isinstance(effect, ForEach):
            return list(self._evaluator.rounds(effect.loops, binding, guard))
        found: list[tuple[Expr, Binding | Undefined | Unknown]] = []
        for longer in self._facts.bindings(effect.parameters, effect.condition, True, binding):
            sides = partial(self._evaluator.sides, effect.condition, longer, bool(effect.parameters), settle=True)
            true, false = sides()
            found.append((all_of([guard, true]), longer))
            if self._evaluator.has_data(effect.condition) and (neither := negate(any_of([true, false]))) is not FALSE:
                self.faults.append(all_of([guard, negate(any_of(sides(hope=True)))]))
                if self._evaluator.doubt is not None and not self._evaluator.doubt.obstacle:
                    found.append((all_of([guard, neither]), self._evaluator.doubt.blank()))
        return [(within, scope) for within, scope in found if within is not FALSE]

    def _given(self, entry: Entry, writes: Sequence[tuple[Expr, str, Guarded]]) -> Guarded:
        """The increases add up to one more value, and all the values must agree."""
        values = [(guard, value) for guard, operator, value in writes if operator == ":="]
        if increases := [write for write in writes if write[1] != ":="]:
            total = self._store.read(entry)
            for guard, operator, amount in increases:
                more = self._evaluator.call(operator, [total, amount])
                total = either(guard, more, total) if len(increases) > 1 else more
            values.append((any_of([guard for guard, _, _ in increases]), total))
        given: Guarded = _NOT_GIVEN
        for guard, value in values:
            given = either(guard, value if given is _NOT_GIVEN else combined([given, value], _agreed), given)
        return given

    def _or_as_it_was(self, entry: Entry, given: Answer) -> Guarded:
        return self._store.own(entry) if isinstance(given, Undefined) else given

    def _need(self, guard: Expr, value: Guarded, trusting: bool) -> None:
        for _, one in options(value):
            if isinstance(one, Unknown) and _is_fault(one, trusting):
                self.doubt = one
        self.faults.append(all_of([guard, where(value, lambda one: _is_fault(one, trusting))]))

    def _blur(self, effect: Assign, guard: Expr, doubt: Unknown) -> None:
        """The effect may happen any number of times, under any keys."""
        value = effect.value.value if isinstance(effect.value, Constant) and effect.operator == ":=" else doubt

        is_first = id(effect) not in self._blurred
        self._blurred.add(id(effect))

        def blurred(entry: Entry, old: Answer) -> Answer:
            if entry.keys is not None and (isinstance(old, Undefined) or identity(old) == identity(value)):
                return old
            if isinstance(value, bool) and isinstance(old, bool) and is_first and not doubt.obstacle:
                return Unknown(doubt.origin, f"{entry} after effect {id(effect)} of step {self._step}")
            return doubt.blank()

        for entry in self._store.entries(effect.fact.predicate):
            old = self._store.own(entry)
            self._store.write(entry, either(guard, each(old, partial(blurred, entry)), old))


def _is_fault(value: Answer, trusting: bool) -> bool:
    if isinstance(value, Unknown):
        return value.is_blank and (value.obstacle is not None or not trusting)
    return isinstance(value, Undefined) and value is not _NOT_GIVEN


def _agreed(values: Sequence[Answer]) -> Answer:
    earlier, later = values
    if earlier is _NOT_GIVEN or identity(earlier) == identity(later):
        return later
    if isinstance(earlier, bool) and isinstance(later, bool):
        return True
    return next((value.blank() for value in values if isinstance(value, Unknown)), _CLASH)
