"""The names that a task declares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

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
        self.data = dict(domain.data)
        self.groups = dict(domain.groups)
        self.functions = domain.functions
        self.other_tools = domain.other_tools
        #: The domain has `allow`, so a parameter with no type takes any value.
        self.is_policy = False
        self.derived = {derivation.predicate for derivation in domain.derivations}
        self.derived |= {fact.name for fact in domain.data.values() if fact.means}
        self._overlaps: dict[tuple[tuple[str, ...], tuple[str, ...]], bool] = {}

    def type_named(self, name: str, node: Node, offset: int | None = None, others: Iterable[str] = ()) -> str:
        """`others` are further names that the author may have meant."""
        if name != OBJECT and name not in self.types:
            hint = did_you_mean(name, [*self.types, *others], "declare it under `types` or `objects`")
            raise node.error(f"unknown type {name!r}{hint}", "name", offset)
        return name

    def is_constant(self, name: str) -> bool:
        """Whether this is an object, or a value of an enum."""
        enums = (each.values for each in self.predicates.values() if isinstance(each.values, tuple))
        return name in self.objects or any(name in values for values in enums)

    def tools(self, node: Node, name: str, offset: int | None = None) -> tuple[str, ...]:
        """The actions that the name of an action or of a group stands for."""
        if name not in self.actions and name not in self.groups:
            hint = did_you_mean(name, [*self.actions, *self.groups], "declare it under `actions`")
            raise node.error(f"unknown action {name!r}{hint}", "name", offset)
        return self.groups.get(name, (name,))

    def overlap(self, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
        """Whether one object can fit both."""
        if (first, second) not in self._overlaps:
            kinds = {(), *[(name,) for name in self.types], *self.objects.values()}
            self._overlaps[first, second] = any(self.is_a(kind, first) and self.is_a(kind, second) for kind in kinds)
        return self._overlaps[first, second]
