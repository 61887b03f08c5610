"""In the browser this module is `re2`, which has no wheel there. RE2JS, a port of the same engine, does the matching.

It offers just what `translator.values.text_search` calls.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from types import SimpleNamespace as Options
from typing import NamedTuple

#: The worker registers it.
_ENGINE = "re2js"


class error(Exception):
    """The pattern cannot be read."""


class Match(NamedTuple):
    text: str

    def group(self) -> str:
        return self.text


class compile:
    def __init__(self, pattern: str, options: Options) -> None:
        self._pattern = import_module(_ENGINE).compile(pattern)
        if isinstance(self._pattern, str):
            raise error(self._pattern)

    def search(self, text: str) -> Match | None:
        return next(self.finditer(text), None)

    def finditer(self, text: str) -> Iterator[Match]:
        matcher = self._pattern.matcher(text)
        while matcher.find():
            yield Match(matcher.group())
