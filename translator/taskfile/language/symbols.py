"""The names that a task declares, and which objects have which types."""

from __future__ import annotations

from collections.abc import Mapping

from kripke.text.suggestions import did_you_mean
from translator.documents.node import Node
from translator.reading.consistency import with_supertypes
from translator.task import OBJECT, Action, Domain, Predicate


class SymbolTable:
    """Types and objects are fixed; predicates and actions are added as they are read."""

    def __init__(self, types: Mapping[str, tuple[str, ...]], objects: Mapping[str, tuple[str, ...]]) -> None:
        self.types = types
        self.objects = objects
        self.predicates: dict[str, Predicate] = {}
        self.actions: dict[str, Action] = {}
        self.derived: set[str] = set()
        self._supertypes: dict[tuple[str, ...], set[str]] = {}
        self._members: dict[tuple[str, ...], list[str]] = {}
        self._overlaps: dict[tuple[tuple[str, ...], tuple[str, ...]], bool] = {}

    @classmethod
    def of(cls, domain: Domain, objects: Mapping[str, tuple[str, ...]]) -> SymbolTable:
        """A domain's names, with a problem's objects."""
        every_object = dict(domain.constants)
        for name, own_types in objects.items():
            every_object[name] = every_object.get(name, ()) + own_types
        symbols = cls(domain.types, every_object)
        symbols.predicates.update(domain.predicates)
        symbols.actions.update(domain.actions)
        symbols.derived.update(derivation.predicate for derivation in domain.derivations)
        return symbols

    def type_named(self, name: str, node: Node, offset: int | None = None) -> str:
        if name != OBJECT and name not in self.types:
            hint = did_you_mean(name, self.types, "declare it under `types` or `objects`")
            raise node.error(f"unknown type {name!r}{hint}", "name", offset)
        return name

    def fits(self, types: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
        """Whether an object with all of `types` has one of the `wanted` types."""
        if types not in self._supertypes:
            self._supertypes[types] = with_supertypes(self.types, types)
        return not self._supertypes[types].isdisjoint(wanted)

    def members(self, wanted: tuple[str, ...]) -> list[str]:
        if wanted not in self._members:
            self._members[wanted] = [name for name, types in self.objects.items() if self.fits(types, wanted)]
        return self._members[wanted]

    def overlap(self, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
        """Whether one object can fit both."""
        if (first, second) not in self._overlaps:
            kinds = {(), *[(name,) for name in self.types], *self.objects.values()}
            self._overlaps[first, second] = any(self.fits(kind, first) and self.fits(kind, second) for kind in kinds)
        return self._overlaps[first, second]
