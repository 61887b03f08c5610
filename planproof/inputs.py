"""Telling a file from text, never by a look at the disk, and placing an error in either."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source, text_source, with_source_line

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


@contextmanager
def located_in(given: object) -> Iterator[None]:
    """Give an error that arises here its file and source line."""
    try:
        yield
    except InputError as error:
        if not isinstance(given, Source) or type(error) is not InputError:
            raise
        raise InputError(with_source_line(error.diagnostic, given)) from None
