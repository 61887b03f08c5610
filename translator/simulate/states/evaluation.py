"""The meaning of expressions over data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, assert_never

from translator.expressions import (
    Apply,
    Comprehension,
    Constant,
    Count,
    Expression,
    Keys,
    Lookup,
    Loop,
    Members,
    Variable,
)
from translator.scans import SUMMARIES, Scan, scan_of
from translator.task import Binding, Domain
from translator.values import Answer, Record, Undefined, Unknown, Value, call
from translator.values.display import brief
from translator.values.index import Index

#: What a condition comes to.
Truth = bool | Undefined | Unknown


class Facts(Protocol):
    def lookup(self, predicate: str, keys: tuple[Value, ...]) -> Answer: ...

    def gather(self, expression: Keys | Members | Count) -> Answer: ...

    def index(self, scan: Scan) -> Index | None: ...


def evaluate(expression: Expression, binding: Binding, domain: Domain, facts: Facts | None = None) -> Answer:
    """With no `facts`, whatever reads one is undefined."""
    return Evaluation(domain, facts).value(expression, binding)


class Evaluation:
    def __init__(self, domain: Domain, facts: Facts | None) -> None:
        self._domain = domain
        self._facts = facts
        self._scans: dict[int, tuple[Expression, Scan | None]] = {}

    def value(self, expression: Expression, binding: Binding) -> Answer:
        match expression:
            case Apply():
                if expression.function in SUMMARIES and (found := self._from_index(expression, binding)) is not None:
                    return found
                return self._applied(expression.function, expression.arguments, binding)
            case Variable():
                return binding.get(expression.name)
            case Constant():
                return expression.value
            case Lookup():
                return self._looked_up(expression.predicate, [self.value(key, binding) for key in expression.keys])
            case Comprehension("list", element):
                rounds = self.rounds(self.narrowed(expression, binding), binding)
                items = [self.value(element, each) if isinstance(each, dict) else each for each in rounds]
                return call("list", items)
            case Comprehension(kind, element):
                return self._quantified(kind == "any", element, self.narrowed(expression, binding), binding)
            case Keys() | Members() | Count():
                return self._facts.gather(expression) if self._facts else Undefined("no fact can be read here")
        assert_never(expression)

    def truth(self, expression: Expression, binding: Binding) -> Truth:
        answer = self.value(expression, binding)
        if isinstance(answer, bool | Undefined | Unknown):
            return answer
        return Undefined(f"{brief(answer)} is neither true nor false")

    def rounds(self, loops: Sequence[Loop], binding: Binding) -> Iterator[dict[str, Answer] | Undefined | Unknown]:
        """The binding of each round of the loops, or the reason why there may be others."""
        if not loops:
            yield dict(binding)
            return
        variable, source, condition = loops[0]
        items = self._items(source, binding)
        if isinstance(items, Undefined | Unknown):
            yield items
            return
        for item in items:
            longer = {**binding, variable: item}
            wanted = True if condition is None else self.truth(condition, longer)
            if wanted is True:
                yield from self.rounds(loops[1:], longer)
            elif wanted is not False:
                yield _blank(wanted)

    def narrowed(self, whole: Comprehension, binding: Binding) -> Sequence[Loop]:
        """Its loops, less the rounds that an index shows to add nothing."""
        items = self._from_index(whole, binding)
        if not isinstance(items, tuple):
            return whole.loops
        return whole.loops[0]._replace(source=Constant(items)), *whole.loops[1:]

    def _from_index(self, expression: Apply | Comprehension, binding: Binding) -> Answer:
        if self._facts is None:
            return None
        if id(expression) not in self._scans:
            self._scans[id(expression)] = expression, scan_of(expression, self._domain)
        scan = self._scans[id(expression)][1]
        if scan is None or (index := self._facts.index(scan)) is None:
            return None
        return index.answer(scan.function, [self.value(probe.other, binding) for probe in scan.probes])

    def _applied(self, function: str, arguments: Sequence[Expression], binding: Binding) -> Answer:
        match function:
            case "and" | "or":
                return junction(function == "or", (self.truth(part, binding) for part in arguments))
            case "if":
                test = self.truth(arguments[0], binding)
                return self.value(arguments[2 - test], binding) if isinstance(test, bool) else _blank(test)
            case "defined" | "default" if function not in self._domain.functions:
                found = self.value(arguments[0], binding)
                if isinstance(found, Unknown):
                    return found.blank()
                given = found is not None and not isinstance(found, Undefined)
                return given if function == "defined" else found if given else self.value(arguments[1], binding)
        return call(function, [self.value(part, binding) for part in arguments], self._domain.functions)

    def _looked_up(self, predicate: str, keys: Sequence[Answer]) -> Answer:
        declared = self._domain.data.get(predicate)
        if declared is not None and declared.means is not None:
            return self.value(
                declared.means, {name: key for (name, _), key in zip(declared.parameters, keys, strict=True)}
            )
        known = call("list", keys)
        if not isinstance(known, tuple):
            return known.blank() if isinstance(known, Unknown) else known
        return self._facts.lookup(predicate, known) if self._facts else Undefined("no fact can be read here")

    def _items(self, source: Expression, binding: Binding) -> Iterable[Value] | Undefined | Unknown:
        found = self.value(source, binding)
        if isinstance(found, tuple | Record):
            return found
        return _blank(found) if isinstance(found, Undefined | Unknown) else Undefined(f"{brief(found)} is not a list")

    def _quantified(self, deciding: bool, element: Expression, loops: Sequence[Loop], binding: Binding) -> Truth:
        """`any` is an `or` of `condition and element`, and `all` an `and` of `not condition or element`."""
        if not loops:
            return self.truth(element, binding)
        variable, source, condition = loops[0]
        items = self._items(source, binding)
        if isinstance(items, Undefined | Unknown):
            return items

        def of(item: Value) -> Truth:
            longer = {**binding, variable: item}
            wanted = True if condition is None else self.truth(condition, longer)
            if wanted is False:
                return not deciding
            inner = self._quantified(deciding, element, loops[1:], longer)
            return inner if wanted is True else junction(not deciding, [wanted, inner])

        return junction(deciding, map(of, items))


def junction(deciding: bool, parts: Iterable[Truth]) -> Truth:
    """Kleene's `or` if True decides, else his `and`."""
    answer: Truth = not deciding
    for part in parts:
        if part is deciding:
            return deciding
        if isinstance(part, Unknown):
            answer = part.blank()
        elif isinstance(part, Undefined) and isinstance(answer, bool):
            answer = part
    return answer


def _blank(doubt: Undefined | Unknown) -> Undefined | Unknown:
    return doubt.blank() if isinstance(doubt, Unknown) else doubt
