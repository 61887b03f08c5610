"""Patterns are RE2's, which match in time linear in the text, so no pattern can hang a check."""

from __future__ import annotations

from functools import lru_cache
from typing import Any


def pattern_fault(pattern: str) -> str | None:
    try:
        _compiled(pattern)
    except ValueError as error:
        return str(error)
    return None


def matches(text: str, pattern: str) -> bool:
    return _compiled(pattern).search(_encodable(text)) is not None


def find_all(text: str, pattern: str) -> tuple[str, ...]:
    """Of each match, the pattern's first group if it has one."""
    compiled = _compiled(pattern)
    return tuple([found.group(min(compiled.groups, 1)) or "" for found in compiled.finditer(_encodable(text))])


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        (cause,) = error.args
        words = cause.decode(errors="replace") if isinstance(cause, bytes) else cause
        raise ValueError(f"the pattern cannot be read: {words}") from None
