"""Frozen dataclasses that are quick to define and to make."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(plain: type[_T]) -> type[_T]:
    """As `dataclass(frozen=True, slots=True)`, but it is the type checker that forbids assignment.

    A frozen dataclass compiles six methods, which for the task model came to a fifth of a small job. This compiles one.
    """
    # Without a docstring, `dataclass` writes one from the signature, which is slow too.
    plain.__doc__ = plain.__doc__ or plain.__name__
    cls: Any = dataclass(slots=True, eq=False, repr=False)(plain)
    compared = attrgetter(*[each.name for each in fields(cls) if each.compare] or ["__class__"])
    cls.__eq__ = lambda self, other: compared(self) == compared(other) if type(other) is cls else NotImplemented
    cls.__hash__ = lambda self: hash(compared(self))
    cls.__repr__ = _repr
    return cls  # type: ignore[no-any-return]


def _repr(self: Any) -> str:
    return f"{type(self).__name__}({', '.join(f'{each.name}={getattr(self, each.name)!r}' for each in fields(self))})"
