"""Colour and emphasis for a terminal, and users' text made harmless there.

A report marks its colours with lone surrogates, which no decoded text holds. `for_terminal` turns the marks into
escape codes in the same pass that disarms every control character, so an input can never send a code of its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from kripke.trace import Trace

INDENT = "  "
_LONGEST_TITLE = 300
_RESET, _BOLD, _DIM, _RED, _GREEN, _YELLOW = map(chr, range(0xD800, 0xD806))
_CODES = {
    _RESET: "\x1b[0m",
    _BOLD: "\x1b[1m",
    _DIM: "\x1b[2m",
    _RED: "\x1b[1;31m",
    _GREEN: "\x1b[1;32m",
    _YELLOW: "\x1b[1;33m",
}

#: Controls but for tab and newline, line separators, the marks that reorder text, and surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


class Style(NamedTuple):
    """Marks up text for `for_terminal`. Without `colour`, it leaves text as it is."""

    colour: bool = False

    def bad(self, text: str) -> str:
        return self._marked(_RED, text)

    def doubtful(self, text: str) -> str:
        return self._marked(_YELLOW, text)

    def verdict(self, verdict: str, text: str | None = None) -> str:
        """The verdict, or `text`, in the verdict's colour."""
        return self._marked({"good": _GREEN, "bad": _RED, "doubtful": _YELLOW}[tone(verdict)], text or verdict)

    def bold(self, text: str) -> str:
        return self._marked(_BOLD, text)

    def dim(self, text: str) -> str:
        return self._marked(_DIM, text)

    def _marked(self, mark: str, text: str) -> str:
        return f"{mark}{text}{_RESET}" if self.colour and text else text


PLAIN = Style()


def tone(verdict: str) -> str:
    return (
        "good" if verdict in ("true", "valid", "computed") else "bad" if verdict in ("false", "invalid") else "doubtful"
    )


def for_terminal(text: str, style: Style = PLAIN) -> str:
    """The text with its control characters spelt out, and with the marks of `style` as escape codes."""
    codes = _CODES if style.colour else {}
    return re.sub(_UNSAFE, lambda found: codes.get(found[0]) or ascii(found[0])[1:-1], text)


def width(text: str) -> int:
    """The terminal columns that printable text takes, with or without the marks of a style."""
    if text.isascii():
        return len(text)
    import unicodedata

    shown = (c for c in text if c not in _CODES and not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in shown)


def indented(lines: Iterable[str]) -> list[str]:
    return [INDENT + line if line else line for line in lines]


def filled(pieces: Iterable[str], room: int, hanging: str = "") -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and len(lines[-1]) + len(piece) < room:
            lines[-1] += f" {piece}"
        else:
            lines.append(hanging + piece if lines else piece)
    return lines


def counted(number: int, noun: str) -> str:
    """`1 step`, `2 steps`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def trace_shape(trace: Trace) -> str:
    """`2 steps`, and whether they end in a loop."""
    return counted(trace.steps, "step") + ", ending in a loop that repeats for ever" * (trace.loop_start is not None)


def spec_title(text: str, instance: str = "") -> str:
    line = " ".join(text.split())
    return line[:_LONGEST_TITLE] + " ..." * (len(line) > _LONGEST_TITLE) + f"  (in {instance})" * bool(instance)


def verdict_summary(trace: Trace | None, proof: str | None, reason: str | None) -> str:
    if trace is not None:
        return f"There is a counterexample of {trace_shape(trace)}."
    if proof is not None:
        return f"Proved by {proof}."
    return f"{reason[:1].upper()}{reason[1:].removesuffix('.')}." if reason else ""
