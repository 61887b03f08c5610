"""A task's objects, and which of them have which types."""

from __future__ import annotations

from collections.abc import Mapping

from translator.reading.consistency import reachable
from translator.task import OBJECT, Domain


class Objects:
    """A domain's constants with a problem's objects. A name that both declare has the types of both."""

    def __init__(self, domain: Domain, objects: Mapping[str, tuple[str, ...]]) -> None:
        self.types = domain.types
        #: Each object's declared types.
        self.objects = {**domain.constants, **objects}
        for name in domain.constants.keys() & objects.keys():
            self.objects[name] = tuple(dict.fromkeys(domain.constants[name] + objects[name]))
        self._members: dict[tuple[str, ...], dict[str, int]] = {}

    def fits(self, name: str, types: tuple[str, ...]) -> bool:
        return name in self.members(types)

    def members(self, types: tuple[str, ...]) -> dict[str, int]:
        """The objects that have any of the types, each with its place in the order of declaration."""
        if types not in self._members:
            kinds = {own for own in set(self.objects.values()) if self.is_a(own, types)}
            fitting = [name for name, own in self.objects.items() if own in kinds]
            self._members[types] = {name: place for place, name in enumerate(fitting)}
        return self._members[types]

    def is_a(self, own: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
        """Whether an object with all of its `own` types has one of the `wanted` types."""
        return not reachable(self.types, [*own, OBJECT]).isdisjoint(wanted)
