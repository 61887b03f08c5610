"""Replies on disk, one JSON file for each request. Trouble with the cache costs a call, never an answer."""

from __future__ import annotations

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kripke.deadline import check_time
from kripke.text.files import replace_file

VERSION = 1
_SECONDS_BETWEEN_TRIES = 0.02


class Reply(NamedTuple):
    text: str
    #: The model that the server says answered.
    model: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    reasoning_tokens: int = 0


def fingerprint(data: object) -> str:
    """A name for any JSON value."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


class ReplyCache:
    """An entry holds the reply alone: of the request and the server's address, only the fingerprint is kept."""

    def __init__(self, folder: str | os.PathLike[str] | None, warn: Callable[[str], None]) -> None:
        from platformdirs import user_cache_path

        folder = folder or os.environ.get("PLANPROOF_CACHE_DIR") or user_cache_path("planproof", appauthor=False)
        self._folder = Path(folder, "replies")
        self._warn = warn

    def fetch(self, request: object, call: Callable[[], Reply]) -> tuple[Reply, bool]:
        """The reply to `request`, and whether it came from the cache."""
        path = self._folder / f"{fingerprint(request)}.json"
        try:
            if reply := self._read(path):
                return reply, True
            with self._turn(path):
                if reply := self._read(path):
                    return reply, True
                reply = call()
                self._write(path, reply)
                return reply, False
        except _NewerEntry:
            self._warn(f"{path} was written by a newer planproof, so it is neither used nor replaced")
            return call(), False

    def _read(self, path: Path) -> Reply | None:
        try:
            entry = json.loads(path.read_bytes())
            if entry["version"] > VERSION:
                raise _NewerEntry
            if entry["checksum"] == fingerprint(entry["reply"]):
                reply = Reply(**entry["reply"])
                if list(map(type, reply)) == list(map(type, Reply(""))):
                    return reply
        except OSError:
            return None
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        self._warn(f"{path} is corrupt, so the request was sent again")
        return None

    def _write(self, path: Path, reply: Reply) -> None:
        entry = {"version": VERSION, "checksum": fingerprint(reply._asdict()), "reply": reply._asdict()}
        try:
            self._make_folder()
            replace_file(path, json.dumps(entry, indent=1).encode(), new_mode=0o600)
        except OSError as error:
            self._warn(f"cannot write to the reply cache {self._folder} ({error.strerror}), so a rerun will pay again")

    @contextmanager
    def _turn(self, path: Path) -> Iterator[None]:
        """Wait for any other run that is making the same request. With no lock to be had, both pay."""
        with ExitStack() as held:
            if sys.platform != "win32":
                import fcntl

                lock = path.with_suffix(".lock")
                with suppress(OSError):
                    self._make_folder()
                    file = held.enter_context(open(lock, "ab"))
                    _once_free(lambda: fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB))
                    held.callback(_remove, lock)
            yield

    def _make_folder(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)


class _NewerEntry(Exception):
    pass


def _once_free(take_lock: Callable[[], None]) -> None:
    while True:
        with suppress(BlockingIOError):
            return take_lock()
        check_time()
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
