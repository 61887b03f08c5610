"""The one place where an input's bytes become text, however its editor saved them."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from typing import IO, NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError, Location
from kripke.text.limits import limit, over_limit
from kripke.text.suggestions import nearest

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
_CHUNK_BYTES = 1 << 20


class Source(NamedTuple):
    """An input's text, with newlines as `\\n`, and the name that diagnostics call it by."""

    text: str
    name: str = "<text>"


def read_source(path: str | os.PathLike[str]) -> Source:
    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            return read_stream(file, name)
    except (OSError, ValueError) as error:
        raise InputError(Diagnostic(f"cannot read the file: {_why_unreadable(name, error)}", name)) from None


def read_stream(stream: IO[bytes], name: str) -> Source:
    """Read to the end, or just past the size limit, so that an endless stream is refused too."""
    data, most = bytearray(), limit("input_bytes")
    try:
        while len(data) <= most and (chunk := stream.read(_CHUNK_BYTES)):
            data += chunk
            if len(chunk) < _CHUNK_BYTES and stream.isatty():
                break
    except OSError as error:
        raise InputError(Diagnostic(f"cannot read the file: {error.strerror}", name)) from None
    return decode_source(bytes(data), name)


def decode_source(data: bytes, name: str) -> Source:
    """Read UTF-8, UTF-16 or UTF-32, with or without a byte order mark, or Windows-1252."""
    if len(data) > limit("input_bytes"):
        raise InputError(replace(over_limit("input_bytes").diagnostic, file=name))
    # Some editors pad a file with zeros, which chardet would take for a sign of UTF-16.
    encoding, unpadded = "utf-8", data.rstrip(b"\0")
    sample = data if b"\0" in unpadded else unpadded
    if not sample.isascii() or b"\0" in sample:
        import chardet

        # Chardet names no encoding for text that starts as some binary format does, such as "BMW".
        encoding = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS)["encoding"] or encoding
    advice = "save its text as UTF-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
        where = Location(name, before.count("\n") + 1, len(before) - before.rfind("\n"))
        raise InputError.at(where, f"this is a binary file, or text that is damaged here; {advice}") from None
    # DOS ended a file with Ctrl-Z.
    text = (text.rstrip("\0") or text).removesuffix("\x1a")
    if "\0" in text:
        raise InputError(Diagnostic(f"this is a binary file, not plain text; {advice}", name))
    return text_source(text, name)


def text_source(text: str, name: str = "<text>") -> Source:
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joining files leaves a byte order mark at the start of a line.
    return Source(text.lstrip("\ufeff").replace("\n\ufeff", "\n"), name)


def with_source_line(diagnostic: Diagnostic, source: Source | None = None) -> Diagnostic:
    """The diagnostic with the line that it points at, taken from `source` or else from the file that it names."""
    if diagnostic.file is None:
        return diagnostic if source is None else replace(diagnostic, file=source.name)
    if diagnostic.source_line is not None or not diagnostic.line:
        return diagnostic
    text = ""
    if source is not None and source.name == diagnostic.file:
        text = source.text
    elif os.path.isfile(diagnostic.file):
        with suppress(InputError):
            text = read_source(diagnostic.file).text
    lines = text.split("\n", diagnostic.line)
    if not text or diagnostic.line > len(lines):
        return diagnostic
    return replace(diagnostic, source_line=lines[diagnostic.line - 1])


def _why_unreadable(name: str, error: OSError | ValueError) -> str:
    if os.path.isdir(name):
        return "it is a folder; name the files in it"
    if isinstance(error, FileNotFoundError):
        folder, base = os.path.split(name)
        with suppress(OSError):
            if match := nearest(base, set(os.listdir(folder or ".")) - {base}, cutoff=0.8):
                return f"it does not exist; did you mean {os.path.join(folder, match)}?"
        return "it does not exist"
    return getattr(error, "strerror", None) or str(error)
