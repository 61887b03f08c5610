"""The result file: a header, then one line for each finished task. Lines are only ever added."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from kripke.text.diagnostics import Diagnostic, InputError
from planproof.evaluation.planbench import Answer

FORMAT, VERSION = "planproof-results", 1
FILE_NAME = "results.jsonl"


class Record(NamedTuple):
    """What became of one task."""

    #: The fingerprint of the task's domain, number and text.
    key: str
    domain: str
    instance_id: int | str
    expected: Answer
    answer: Answer
    #: The class and the cause of an `unknown`.
    category: str | None
    reason: str | None
    seconds: float
    usage: Mapping[str, int]
    #: The model that the server says answered.
    answered_by: str | None = None

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"expected": self.expected._asdict(), "answer": self.answer._asdict()}


class ResultFile:
    def __init__(self, file: IO[bytes], settings: Mapping[str, Any]) -> None:
        self._file = file
        file.seek(0)
        content = file.read()
        header, *lines = content.split(b"\n")
        ours = {"format": FORMAT, "version": VERSION, "settings": dict(settings)}
        if not lines and _line(ours).startswith(content):
            # A new file, or one whose first write was cut short.
            self._write(_line(ours)[len(content) :])
        else:
            self._check_header(header, settings)
            if not content.endswith(b"\n"):
                self._write(b"\n")
        #: The last record of each task. A line that a kill cut short is passed over, and its task done again.
        self.records = {record.key: record for line in lines if (record := _record(line))}

    def append(self, record: Record) -> None:
        self._write(_line(record.to_json()))

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            raise _unusable(self._file.name, f"cannot write the results: {error.strerror}") from None

    def _check_header(self, line: bytes, settings: Mapping[str, Any]) -> None:
        header, name = None, self._file.name
        with suppress(ValueError, RecursionError):
            header = json.loads(line)
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise _unusable(name, "this is not a planproof result file; choose another folder")
        if header.get("version") != VERSION:
            message = f"this file has version {header.get('version')}, and this planproof reads version {VERSION}"
            raise _unusable(name, f"{message}; upgrade planproof, or choose another folder")
        theirs = header["settings"] if isinstance(header.get("settings"), dict) else {}
        if changed := [key for key in settings if theirs.get(key) != settings[key]]:
            key = changed[0]
            message = f"these results were made with {key} {theirs.get(key)}, not {settings[key]}"
            raise _unusable(name, f"{message}; use the same settings to resume, or choose another folder")


@contextmanager
def open_results(folder: str | os.PathLike[str], settings: Mapping[str, Any]) -> Iterator[ResultFile]:
    """The folder's result file, for this run alone. It must have been made with the same settings."""
    path = Path(folder, FILE_NAME)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = open(os.fspath(path), "a+b", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise _unusable(os.fspath(path), f"cannot write the results: {error.strerror}") from None
    with file:
        _lock(file)
        yield ResultFile(file, settings)


def _lock(file: IO[bytes]) -> None:
    """The lock dies with the process. Where there is none to be had, two runs repeat work but lose nothing."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise _unusable(file.name, "another run is writing these results; wait, or choose another folder") from None
        except OSError:
            pass


def _record(line: bytes) -> Record | None:
    try:
        data = json.loads(line)
        for field in ("expected", "answer"):
            data[field] = Answer(**data[field] | {"unmet": tuple(map(str, data[field]["unmet"]))})
        usage = {str(name): int(count) for name, count in data["usage"].items()}
        record = Record(**data | {"key": str(data["key"]), "seconds": float(data["seconds"]), "usage": usage})
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return None
    return record if record.answer.verdict in ("valid", "invalid", "unknown") else None


def _line(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data).encode() + b"\n"


def _unusable(name: str, message: str) -> InputError:
    return InputError(Diagnostic(message, name, category="output"))
