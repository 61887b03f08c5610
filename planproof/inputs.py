"""How the Python API tells a file from text. It never looks at the disk to decide."""

from __future__ import annotations

import os

from kripke.text.source import Source, read_source, text_source

PathName = str | os.PathLike[str]


def as_source(given: PathName | Source) -> Source:
    """A `str` with a line break in it is text, and so is one line of JSON. Anything else names a file."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str) and ("\n" in given or "\r" in given or given[:1] + given[-1:] in ("{}", "[]")):
        return text_source(given)
    if isinstance(given, str | os.PathLike):
        return read_source(given)
    raise TypeError(f"expected a path or text, not {type(given).__name__}")
