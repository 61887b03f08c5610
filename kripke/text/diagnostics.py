"""What is wrong with an input, and where. A diagnostic is data, for a person and for a repair prompt alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple


class Location(NamedTuple):
    """A place in an input. Lines and columns count from 1."""

    file: str
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One fault. `message` says what is wrong, then the likely fix."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    source_line: str | None = None
    #: A stable word for the kind of fault: input, syntax, name, type, assignment, value, unsupported, limit,
    #: refused, output or internal.
    category: str = "input"

    @property
    def place(self) -> str:
        """`file:line:column`, as far as they are known."""
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)

    def __str__(self) -> str:
        return f"{self.place}: error: {self.message}" if self.place else f"error: {self.message}"


class PlanproofError(Exception):
    """The root of every exception that planproof raises on purpose."""


class InputError(PlanproofError):
    """The input cannot be used. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    @classmethod
    def at(cls, where: Location | None, message: str, category: str = "input") -> InputError:
        file, line, column = where or (None, None, None)
        return cls(Diagnostic(message, file, line, column, category=category))


class InternalError(PlanproofError):
    """One of planproof's checks on itself failed, so no verdict is given."""
