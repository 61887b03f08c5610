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
    #: The whole match, and then each group. One that took no part is None.
    texts: list[str | None]

    def group(self, number: int) -> str | None:
        return self.texts[number]


class compile:
    def __init__(self, pattern: str, options: Options) -> None:
        self._pattern = import_module(_ENGINE).compile(pattern)
        if isinstance(self._pattern, str):
            raise error(self._pattern)
        self.groups: int = self._pattern.groupCount()

    def search(self, text: str) -> Match | None:
        return next(self.finditer(text), None)

    def finditer(self, text: str) -> Iterator[Match]:
        matcher = self._pattern.matcher(text)
        while matcher.find():
            texts = [matcher.group(number) for number in range(self.groups + 1)]
            # JavaScript's null does not arrive as None.
            yield Match([text if isinstance(text, str) else None for text in texts])
