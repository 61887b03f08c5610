"""The bindings of a quantifier that can matter, found by joining facts instead of trying every tuple of objects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from math import inf, prod

from translator.objects import Objects
from translator.task import AllOf, AnyOf, Binding, Compare, Condition, Fact, Not, Parameter, Quantified

_Row = tuple[str, ...]


def substituted(fact: Fact, binding: Binding) -> Fact:
    return Fact(fact.predicate, tuple([binding.get(name, name) for name in fact.arguments]))


def unified(pattern: Fact, arguments: _Row, binding: Binding) -> Binding | None:
    """The binding, extended so that the pattern has these arguments. None if there is no way."""
    if len(arguments) != len(pattern.arguments):
        return None
    longer = dict(binding)
    for name, argument in zip(pattern.arguments, arguments, strict=True):
        if (longer.setdefault(name, argument) if name.startswith("?") else longer.get(name, name)) != argument:
            return None
    return longer


class FactIndex:
    """A growing set of ground facts, searchable by any of their arguments."""

    def __init__(self) -> None:
        self.facts: set[Fact] = set()
        self._rows: dict[str, list[_Row]] = {}
        self._indexes: dict[str, dict[tuple[int, ...], dict[_Row, list[_Row]]]] = {}

    def add(self, fact: Fact) -> None:
        if fact not in self.facts:
            self.facts.add(fact)
            self._rows.setdefault(fact.predicate, []).append(fact.arguments)
            for places, index in self._indexes.get(fact.predicate, {}).items():
                _file(index, places, fact.arguments)

    def matches(self, pattern: Fact, binding: Binding) -> Sequence[_Row]:
        """The arguments of the facts that agree with the pattern's objects and bound parameters."""
        known = {
            place: binding.get(name, name)
            for place, name in enumerate(pattern.arguments)
            if name in binding or not name.startswith("?")
        }
        places, indexes = tuple(known), self._indexes.setdefault(pattern.predicate, {})
        if places not in indexes:
            indexes[places] = {}
            for row in self._rows.get(pattern.predicate, ()):
                _file(indexes[places], places, row)
        return indexes[places].get(tuple(known.values()), ())


def _file(index: dict[_Row, list[_Row]], places: tuple[int, ...], row: _Row) -> None:
    if not places or places[-1] < len(row):
        index.setdefault(tuple([row[place] for place in places]), []).append(row)


class BindingSearch:
    """Lists every binding under which a condition may hold, and usually few others.

    It relies on one thing: a stored fact, which is any that `is_stored` accepts, is false unless it is in `possible`.
    """

    def __init__(
        self, objects: Objects, possible: FactIndex, is_stored: Callable[[str], bool], spend: Callable[[int], None]
    ) -> None:
        self._objects = objects
        self._possible = possible
        self._is_stored = is_stored
        self._spend = spend

    def bindings(
        self, parameters: Sequence[Parameter], condition: Condition, positive: bool, outer: Binding
    ) -> list[Binding]:
        """`outer` extended to the parameters, in the objects' order of declaration."""
        names = [parameter.name for parameter in parameters]
        members = [self._objects.members(parameter.types) for parameter in parameters]
        rows: dict[_Row, None] = {}
        for partial in self._extend(condition, positive, _without(outer, names), names):
            columns = [
                fitting if name not in partial else (partial[name],) if partial[name] in fitting else ()
                for name, fitting in zip(names, members, strict=True)
            ]
            self._spend(prod(map(len, columns)))
            rows.update(dict.fromkeys(product(*columns)))
        ordered = sorted(rows, key=lambda row: [fitting[name] for name, fitting in zip(row, members, strict=True)])
        return [{**outer, **dict(zip(names, row, strict=True))} for row in ordered]

    def _extend(self, condition: Condition, positive: bool, binding: Binding, wanted: Sequence[str]) -> list[Binding]:
        """Partial bindings, such that each binding under which the condition holds extends one of them."""
        match condition:
            case Not(inner):
                return self._extend(inner, not positive, binding, wanted)
            case Fact(predicate) if positive and self._is_stored(predicate):
                return self._join(condition, binding)
            case Compare(operator, str(left), str(right)) if operator == ("=" if positive else "!="):
                return _equate(left, right, binding)
            case AllOf(parts) | AnyOf(parts) if isinstance(condition, AllOf) == positive:
                return self._extend_by_all(list(parts), positive, binding, wanted)
            case AllOf(parts) | AnyOf(parts):
                return _distinct([found for part in parts for found in self._extend(part, positive, binding, wanted)])
            case Quantified(quantifier, parameters, body) if (quantifier == "exists") == positive:
                names = [parameter.name for parameter in parameters]
                inner_wanted = [name for name in wanted if name not in names]
                found = self._extend(body, positive, _without(binding, names), inner_wanted)
                return _distinct([{**_without(partial, names), **binding} for partial in found])
        return [binding]

    def _extend_by_all(
        self, parts: list[Condition], positive: bool, binding: Binding, wanted: Sequence[str]
    ) -> list[Binding]:
        """Join the parts, the most selective first, until the wanted parameters are bound."""
        found = [binding]
        for _ in range(min(len(parts), _JOINED_AT_MOST)):
            sizes = [self._estimate(part, positive, found[0]) for part in parts]
            if min(sizes) == inf or (min(sizes) > 0 and all(name in found[0] for name in wanted)):
                break
            part = parts.pop(sizes.index(min(sizes)))
            found = [longer for partial in found for longer in self._extend(part, positive, partial, wanted)]
            if not found:
                break
        return found

    def _estimate(self, condition: Condition, positive: bool, binding: Binding) -> float:
        """About how many bindings `_extend` would give; infinite if it would not narrow the search."""
        match condition:
            case Not(inner):
                return self._estimate(inner, not positive, binding)
            case Fact(predicate, arguments) if positive and self._is_stored(predicate):
                size = len(self._possible.matches(condition, binding))
                return size if size == 0 or any(_is_free(name, binding) for name in arguments) else inf
            case Compare(operator, str(left), str(right)) if operator == ("=" if positive else "!="):
                found = _equate(left, right, binding)
                return inf if found == [binding] else len(found)
            case AllOf(parts) | AnyOf(parts):
                sizes = [self._estimate(part, positive, binding) for part in parts]
                return min(sizes, default=inf) if isinstance(condition, AllOf) == positive else sum(sizes)
            case Quantified(quantifier, parameters, body) if (quantifier == "exists") == positive:
                return self._estimate(body, positive, _without(binding, [name for name, _ in parameters]))
        return inf

    def _join(self, pattern: Fact, binding: Binding) -> list[Binding]:
        rows = self._possible.matches(pattern, binding)
        self._spend(len(rows))
        return [longer for row in rows if (longer := unified(pattern, row, binding)) is not None]


#: Leaving a part out of a join only widens the result, and keeps a very long conjunction from taking quadratic time.
_JOINED_AT_MOST = 16


def _is_free(name: str, binding: Binding) -> bool:
    return name.startswith("?") and name not in binding


def _equate(left: str, right: str, binding: Binding) -> list[Binding]:
    if _is_free(right, binding):
        left, right = right, left
    if _is_free(right, binding):
        return [binding]
    value = binding.get(right, right)
    if _is_free(left, binding):
        return [{**binding, left: value}]
    return [binding] if binding.get(left, left) == value else []


def _without(binding: Binding, names: Sequence[str]) -> Binding:
    return {name: value for name, value in binding.items() if name not in names}


def _distinct(bindings: list[Binding]) -> list[Binding]:
    return list({frozenset(binding.items()): binding for binding in bindings}.values())
