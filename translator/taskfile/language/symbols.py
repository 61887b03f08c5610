"""The names that a task declares."""

from __future__ import annotations

from collections.abc import Mapping

from kripke.text.suggestions import did_you_mean
from translator.documents.node import Node
from translator.objects import Objects
from translator.task import OBJECT, Domain


class SymbolTable(Objects):
    """Types and objects are fixed; predicates and actions are added as they are read."""

    def __init__(self, domain: Domain, objects: Mapping[str, tuple[str, ...]]) -> None:
        super().__init__(domain, objects)
        self.predicates = dict(domain.predicates)
        self.actions = dict(domain.actions)
        self.derived = {derivation.predicate for derivation in domain.derivations}
        self._overlaps: dict[tuple[tuple[str, ...], tuple[str, ...]], bool] = {}

    def type_named(self, name: str, node: Node, offset: int | None = None) -> str:
        if name != OBJECT and name not in self.types:
            hint = did_you_mean(name, self.types, "declare it under `types` or `objects`")
            raise node.error(f"unknown type {name!r}{hint}", "name", offset)
        return name

    def overlap(self, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
        """Whether one object can fit both."""
        if (first, second) not in self._overlaps:
            kinds = {(), *[(name,) for name in self.types], *self.objects.values()}
            self._overlaps[first, second] = any(self.is_a(kind, first) and self.is_a(kind, second) for kind in kinds)
        return self._overlaps[first, second]
