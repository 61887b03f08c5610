"""Expressions and conditions on data, in all runs at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import assert_never

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, apply, negate
from translator import expressions as data
from translator import task as tasks
from translator.compile.data.folding import Folding
from translator.compile.data.guarded import (
    MOST_VALUES,
    TOO_MANY,
    UNDEFINED,
    Guarded,
    combined,
    each,
    either,
    merged,
    options,
    where,
)
from translator.compile.data.store import COUNTS, Store
from translator.compile.data.unknowns import Unknowns
from translator.compile.grounding.conditions import ConditionGrounder
from translator.data_use import has_data
from translator.expressions import Expression, Loop
from translator.scans import SUMMARIES, Scan, scan_of
from translator.task import Binding, Condition, Fact
from translator.values import Answer, Record, Undefined, Unknown, call, show
from translator.values.index import Index

#: When a condition is true, and when it is false. Where it is undefined, it is neither.
Sides = tuple[Expr, Expr]


class Evaluator:
    def __init__(self, conditions: ConditionGrounder, store: Store, folding: Folding, unknowns: Unknowns) -> None:
        self._conditions = conditions
        self._facts = conditions.facts
        self._domain = conditions.facts.task.domain
        self._store = store
        self._folding = folding
        self._unknowns = unknowns
        self._has_data: dict[Hashable, tuple[object, bool]] = {}
        self._scans: dict[int, tuple[Expression, Scan | None]] = {}
        self._indexes: dict[int, Index] = {}
        #: The last unknown value that a condition or an effect needed.
        self.doubt: Unknown | None = None

    def has_data(self, node: object) -> bool:
        if id(node) not in self._has_data:
            self._has_data[id(node)] = node, has_data(node)
        return self._has_data[id(node)][1]

    def sides(
        self, condition: Condition, binding: Binding, fold: bool = False, settle: bool = False, hope: bool = False
    ) -> Sides:
        """With `settle`, ordinary facts are folded too. With `hope`, what hangs on a result counts on both sides."""
        match condition:
            case tasks.Holds(expression):
                truth = self.truth(expression, binding)
                if isinstance(truth, bool):
                    return (TRUE, FALSE) if truth else (FALSE, TRUE)
                return self._sides_of(truth, hope)
            case tasks.Not(inner) if self.has_data(inner):
                return self.sides(inner, binding, fold, settle, hope)[::-1]
            case tasks.AllOf(parts) | tasks.AnyOf(parts) if self.has_data(condition):
                found = [self.sides(part, binding, fold, settle, hope) for part in parts]
                return _joined(isinstance(condition, tasks.AllOf), found)
            case tasks.Quantified(quantifier, parameters, body) if self.has_data(body):
                deciding = self._facts.bindings(parameters, body, quantifier == "exists", binding)
                return _joined(quantifier == "forall", [self.sides(body, one, True, settle, hope) for one in deciding])
        holds = self._conditions.ground(condition, binding, fold)
        holds = self._folding.fold(holds) if settle else holds
        return holds, negate(holds)

    def value(self, expression: Expression, binding: Binding) -> Guarded:
        match expression:
            case data.Apply():
                if expression.function in SUMMARIES and (answer := self._indexed(expression, binding)) is not None:
                    return answer
                return self._applied(expression.function, expression.arguments, binding)
            case data.Variable():
                return binding.get(expression.name)
            case data.Constant():
                return expression.value
            case data.Lookup(predicate, keys):
                found = [self.value(key, binding) for key in keys]
                declared = self._domain.data.get(predicate)
                if declared is not None and declared.means is not None:
                    names = [parameter.name for parameter in declared.parameters]
                    return self.value(declared.means, dict(zip(names, found, strict=True)))
                return combined(found, partial(self._looked_up, predicate))
            case data.Comprehension():
                return self._comprehension(expression, 0, binding)
            case data.Keys(predicate):
                return self._store.listed(predicate)
            case data.Members(types):
                return tuple(self._facts.objects.members(types))
            case data.Count(actions):
                counts = [self._store.read(self._store.entry(COUNTS, (action,))) for action in dict.fromkeys(actions)]
                return self.call("sum", [self.call("list", counts)])
        assert_never(expression)

    def truth(self, expression: Expression, binding: Binding) -> Guarded:
        """True, False, undefined or blank."""
        return each(self.value(expression, binding), self._as_truth)

    def call(self, function: str, arguments: Sequence[Guarded]) -> Guarded:
        return combined(arguments, partial(self._called, function))

    def rounds(
        self, loops: Sequence[Loop], binding: Binding, guard: Expr = TRUE
    ) -> Iterator[tuple[Expr, Binding | Undefined | Unknown]]:
        """Each round of the loops with when it happens, and when it cannot be said which do."""
        if not loops:
            yield guard, binding
            return
        variable, source, condition = loops[0]
        for listed, items in options(each(self.value(source, binding), self._as_list)):
            within = all_of([guard, listed])
            if not isinstance(items, tuple):
                yield within, items if isinstance(items, Unknown) else UNDEFINED
                continue
            for item in items:
                longer = {**binding, variable: item}
                for met, truth in options(True if condition is None else self.truth(condition, longer)):
                    if truth is True:
                        yield from self.rounds(loops[1:], longer, all_of([within, met]))
                    elif isinstance(truth, Undefined | Unknown):
                        yield all_of([within, met]), truth

    def _sides_of(self, truth: Guarded, hope: bool) -> Sides:
        def side(wanted: bool) -> Expr:
            return where(truth, lambda one: one is wanted or (hope and isinstance(one, Unknown) and not one.obstacle))

        is_two_valued = all(isinstance(one, bool) for _, one in options(truth))
        return (holds := side(True)), negate(holds) if is_two_valued else side(False)

    def _as_truth(self, value: Answer) -> Guarded:
        if isinstance(value, Unknown):
            self.doubt = value
            return value if value.is_blank else self._unknowns.truth(value)
        return value if isinstance(value, bool) else UNDEFINED

    def _as_list(self, value: Answer) -> Answer:
        if isinstance(value, Unknown):
            self.doubt = value
            return value.blank()
        return tuple(value) if isinstance(value, tuple | Record) else UNDEFINED

    def _called(self, function: str, arguments: Sequence[Answer]) -> Guarded:
        answer = call(function, arguments, self._domain.functions)
        if isinstance(answer, Unknown):
            self.doubt = answer
            return answer if answer.is_blank else self._unknowns.applied(function, arguments, answer)
        return UNDEFINED if isinstance(answer, Undefined) else answer

    def _applied(self, function: str, arguments: Sequence[Expression], binding: Binding) -> Guarded:
        match function:
            case "and" | "or":
                return _kleene(function == "or", (self.truth(part, binding) for part in arguments))
            case "not":
                return each(self.truth(arguments[0], binding), _opposite)
            case "if":
                test = self.truth(arguments[0], binding)
                return each(test, lambda one: self.value(arguments[2 - one], binding) if isinstance(one, bool) else one)
            case "defined" if function not in self._domain.functions:
                return each(self.value(arguments[0], binding), self._is_given)
            case "default" if function not in self._domain.functions:

                def or_else(found: Answer) -> Guarded:
                    given = self._is_given(found)
                    return each(given, lambda one: self.value(arguments[1], binding) if one is False else found)

                return each(self.value(arguments[0], binding), or_else)
            case "in" | "occurs_in" if function not in self._domain.functions and isinstance(arguments[1], data.Keys):
                item, keys = self.value(arguments[0], binding), self.value(arguments[1], binding)
                found = self.call(function, [item, keys])
                if not isinstance(keys, Unknown) or keys.obstacle:
                    return found
                # Whatever else a result adds, a key that is there already decides.
                sure = self._store.surely_listed(arguments[1].predicate)
                return either(where(item, lambda one: call(function, [one, sure]) is True), True, found)
        return self.call(function, [self.value(part, binding) for part in arguments])

    def _is_given(self, value: Answer) -> Guarded:
        if isinstance(value, Unknown):
            return self._as_truth(value.derived("defined"))
        return value is not None and not isinstance(value, Undefined)

    def _looked_up(self, predicate: str, found: Sequence[Answer]) -> Guarded:
        keys = call("list", found)
        if not isinstance(keys, tuple):
            return keys.blank() if isinstance(keys, Unknown) else UNDEFINED
        if predicate in self._domain.data:
            return self._store.read(self._store.entry(predicate, keys))
        fact = Fact(predicate, tuple([key if isinstance(key, str) else show(key) for key in keys]))
        declared, objects = self._facts.predicate(fact), self._facts.objects
        if not all(
            objects.fits(name, one.types) for name, one in zip(fact.arguments, declared.parameters, strict=True)
        ):
            return UNDEFINED
        if declared.values is None:
            return either(self._folding.fold(self._conditions.ground(fact, {})), True, False)
        held = self._folding.fold(self._facts.variable(fact))
        if (value := getattr(held, "value", None)) is not None:
            return self._facts.value_in_task(fact, value)
        if len(declared.values) > MOST_VALUES:
            return TOO_MANY
        return merged([(apply("=", held, self._facts.constant(one)), one) for one in declared.values])

    def _comprehension(self, whole: data.Comprehension, depth: int, binding: Binding) -> Guarded:
        if depth == len(whole.loops):
            if whole.kind == "list":
                return self.call("list", [self.value(whole.element, binding)])
            return self.truth(whole.element, binding)
        variable, source, condition = whole.loops[depth]

        def of(item: Answer) -> Guarded:
            longer = {**binding, variable: item}
            wanted = True if condition is None else self.truth(condition, longer)
            if wanted is False:
                return () if whole.kind == "list" else whole.kind == "all"
            inner = self._comprehension(whole, depth + 1, longer)
            if wanted is True:
                return inner
            if whole.kind == "list":
                return each(wanted, lambda one: inner if one is True else () if one is False else one)
            return (
                _kleene(False, [wanted, inner])
                if whole.kind == "any"
                else _kleene(True, [each(wanted, _opposite), inner])
            )

        def over(items: Answer) -> Guarded:
            if not isinstance(items, tuple):
                return items
            if whole.kind == "list":
                return self.call("flatten", [self.call("list", [*map(of, items)])])
            return _kleene(whole.kind == "any", map(of, items))

        if depth == 0 and (sifted := self._indexed(whole, binding)) is not None:
            return over(sifted)
        return each(each(self.value(source, binding), self._as_list), over)

    def _indexed(self, expression: data.Apply | data.Comprehension, binding: Binding) -> Answer:
        """What an index says of a walk through a fact's keys, if anything."""
        if id(expression) not in self._scans:
            self._scans[id(expression)] = expression, scan_of(expression, self._domain)
        scan = self._scans[id(expression)][1]
        if scan is None or not self._store.can_index(scan.reads):
            return None
        if (index := self._indexes.get(id(expression))) is None:
            index = self._indexes[id(expression)] = Index([probe.relation for probe in scan.probes])
            self._store.subscribe(index, scan.reads)
        doubt = self.doubt
        while index.stale:
            _, keys = index.stale.popitem()
            if (value := self._store.listed_value(scan.predicate, keys)) is None:
                index.drop(keys)
            else:
                item = value if scan.of_values else keys[0] if len(keys) == 1 else keys
                index.put(keys, item, tuple([self.value(probe.cell, {scan.variable: item}) for probe in scan.probes]))
        others = [self.value(probe.other, binding) for probe in scan.probes]
        self.doubt = doubt
        return index.answer(scan.function, others)


def _joined(is_conjunction: bool, parts: Sequence[Sides]) -> Sides:
    true, false = [part[0] for part in parts], [part[1] for part in parts]
    return (all_of(true), any_of(false)) if is_conjunction else (any_of(true), all_of(false))


def _opposite(truth: Answer) -> Answer:
    return not truth if isinstance(truth, bool) else truth


def _kleene(deciding: bool, parts: Iterable[Guarded]) -> Guarded:
    """`or` if True decides, else `and`. Short of a decision, what is blank outranks what is undefined."""
    decided, doubts = [], dict[Answer, list[Expr]]()
    for part in parts:
        if part is deciding:
            return deciding
        if part is not (not deciding):
            decided.append(where(part, lambda one: one is deciding))
            for guard, one in options(part):
                if not isinstance(one, bool):
                    doubts.setdefault(one, []).append(guard)
    answer: Guarded = not deciding
    for doubt in sorted(doubts, key=lambda one: (isinstance(one, Unknown), bool(getattr(one, "obstacle", None)))):
        answer = either(any_of(doubts[doubt]), doubt, answer)
    return either(any_of(decided), deciding, answer)
