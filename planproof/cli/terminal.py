"""Everything that the commands print goes through here."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

from planproof.reports.text.style import Style, for_terminal

if TYPE_CHECKING:
    from kripke.text.diagnostics import Diagnostic
    from planproof.reports.json_data import Json


class OutputLost(BaseException):
    """Standard output cannot be written. Like Ctrl-C, it ends the whole run, not just one input."""


def show(text: str) -> None:
    """Print a line or more for a person. Control characters are spelt out, and the marks of `output_style()` work."""
    show_raw(for_terminal(text, output_style()) + "\n")


def show_json(data: Json) -> None:
    import json

    show_raw(json.dumps(data) + "\n")


def show_raw(content: str | bytes) -> None:
    """Write to standard output unchanged."""
    clear_progress()
    if sys.stdout is None:
        raise OutputLost("it is closed")
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        # A reader that has seen enough, such as `head`, needs no message.
        raise OutputLost("" if isinstance(error, BrokenPipeError) else error.strerror) from None


def tell(text: str) -> None:
    """Print a line or more on standard error."""
    clear_progress()
    _write_error(for_terminal(text, _style(sys.stderr)) + "\n")


def read_line(prompt: str = "") -> str | None:
    """The next line of standard input, stripped; None at its end. The prompt goes to standard error."""
    _write_error(prompt)
    line = sys.stdin.buffer.readline() if sys.stdin is not None else b""
    return line.decode("utf-8-sig", "replace").strip() if line else None


def show_error(diagnostic: Diagnostic) -> None:
    from planproof.reports.text.errors import error_text

    tell(error_text(diagnostic, _style(sys.stderr)))


def output_style() -> Style:
    return _style(sys.stdout)


def columns() -> int:
    """The terminal's width. Output to a file or a pipe does not depend on the window."""
    with suppress(AttributeError, OSError, ValueError):
        return os.get_terminal_size(sys.stdout.fileno()).columns or 100
    return 100


def prepare_streams() -> None:
    """Make any character printable. Windows gives files and pipes a legacy code page, so those become UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            keep = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if keep else "utf-8", errors="backslashreplace")


def _style(stream: TextIO | None) -> Style:
    if os.environ.get("NO_COLOR"):
        return Style(colour=False)
    forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
    return Style(forced or (_is_screen(stream) and _takes_escape_codes()))


def _is_screen(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def _takes_escape_codes() -> bool:
    """Windows' old console shows the codes as text. Its successors announce themselves."""
    return os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM", "ANSICON"))


def _write_error(text: str) -> None:
    if sys.stderr is not None:
        try:
            sys.stderr.write(text)
            sys.stderr.flush()
        except OSError:
            _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Send what is still buffered nowhere, or Python would fail on it again at exit and change the exit code."""
    with suppress(OSError, ValueError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class _StatusLine:
    """One line on standard error, redrawn in place."""

    _QUIET_SECONDS, _REDRAW_SECONDS = 1.0, 0.1

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = self._start + self._QUIET_SECONDS
        self._drawn = 0
        #: While there is a progress bar, it has the line, and the text follows it.
        self._bar: Any = None

    @contextmanager
    def bar(self, unit: str) -> Iterator[Callable[[int, int], None]]:
        """Gives a function to call with how many are done, and of how many. Only a terminal shows the bar."""
        if not _is_screen(sys.stderr):
            yield lambda done, total: None
            return
        from tqdm import tqdm

        # Its monitor is a thread, and workers may be forked.
        tqdm.monitor_interval = 0
        with tqdm(unit=unit, leave=False) as self._bar:
            try:
                yield self._advance
            finally:
                self._bar = None

    def _advance(self, done: int, total: int) -> None:
        if self._bar.total is None:
            self._bar.total, self._bar.initial = total, done
        self._bar.n = done
        self._bar.set_postfix_str("")

    def update(self, text: str) -> None:
        """Say what is going on, if the run has become long and a person is watching. Any output erases it."""
        now = time.monotonic()
        if now < self._due:
            return
        self._due = now + self._REDRAW_SECONDS
        if self._bar is not None:
            self._bar.set_postfix_str(for_terminal(" ".join(text.split())))
        elif _is_screen(sys.stderr):
            room = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
            line = for_terminal(" ".join(f"[{now - self._start:.0f} s] {text}".split()))[:room]
            _write_error(f"\r{line.ljust(self._drawn)}")
            self._drawn = max(self._drawn, len(line))

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.clear()
        if self._drawn:
            _write_error(f"\r{' ' * self._drawn}\r")
            self._drawn = 0


_status = _StatusLine()
show_progress, clear_progress, progress_bar = _status.update, _status.clear, _status.bar
