"""Output files: written whole or not at all, and never over an input."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress

from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.files import replace_file
from planproof.inputs import PathName


def write_file(path: PathName, content: str | bytes, inputs: Iterable[PathName | None] = ()) -> None:
    """Text is written as UTF-8."""
    check_outputs([path], inputs)
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe cannot be replaced, only written to.
            with open(path, "wb") as stream:
                stream.write(data)
        else:
            replace_file(os.path.realpath(path), data)
    except OSError as error:
        raise _cannot_write(path, error.strerror or str(error)) from None


def check_outputs(outputs: Iterable[PathName | None], inputs: Iterable[PathName | None] = ()) -> None:
    """Refuse outputs that would clash or be lost. Call it before long work, to fail early. None is passed over."""
    taken = {_identity(path): "it is an input; choose another name" for path in inputs if path and path != "-"}
    for path in outputs:
        if path is None:
            continue
        identity = _identity(path)
        if not os.fspath(path):
            raise InputError.at(None, "the name of an output file is empty")
        if os.path.isdir(path):
            raise _cannot_write(path, "it is a folder; name a file")
        if os.path.exists(path) and not os.path.isfile(path):
            continue
        if identity in taken:
            raise _cannot_write(path, taken[identity])
        if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise _cannot_write(path, "its folder does not exist")
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise _cannot_write(path, "it is read-only")
        taken[identity] = "it is named for two outputs"


def _identity(path: PathName) -> object:
    """The same for every name of one file, links included."""
    with suppress(OSError):
        status = os.stat(path)
        if status.st_ino:
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def _cannot_write(path: PathName, why: str) -> InputError:
    return InputError(Diagnostic(f"cannot write the file: {why}", os.fspath(path), category="output"))
