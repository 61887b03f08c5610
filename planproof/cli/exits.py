"""Exit codes, and the report that any exception turns into."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterable

from kripke.deadline import MemoryLimitReached
from kripke.text.diagnostics import Diagnostic, InputError

PASSED, FAILED, ERROR, UNDECIDED = 0, 1, 2, 3
#: What a shell reports for Ctrl-C.
INTERRUPTED = 130

_BEST_FIRST = (PASSED, UNDECIDED, FAILED, ERROR, INTERRUPTED)
_VERDICT_CODES = {"valid": PASSED, "true": PASSED, "invalid": FAILED, "false": FAILED}


def verdict_code(verdict: str) -> int:
    return _VERDICT_CODES.get(verdict, UNDECIDED)


def worst(codes: Iterable[int]) -> int:
    return max(codes, key=_BEST_FIRST.index, default=PASSED)


def diagnose(error: Exception, name: str | None = None) -> Diagnostic:
    """What to tell the user about an exception that came up on the input `name`."""
    if isinstance(error, InputError):
        return error.diagnostic
    if isinstance(error, MemoryError | MemoryLimitReached):
        _release(error)
        return Diagnostic("out of memory" if isinstance(error, MemoryError) else str(error), name, category="limit")
    message = f"internal fault in planproof, so there is no verdict: {type(error).__name__}: {error}"
    if os.environ.get("PLANPROOF_DEBUG"):
        import traceback

        message += "\n" + "".join(traceback.format_exception(error)).rstrip()
    else:
        message += " (please report it; PLANPROOF_DEBUG=1 shows where it arose)"
    return Diagnostic(message, name, category="internal")


def _release(error: BaseException) -> None:
    """Let go of the frames that an exception keeps alive, and of all that they hold."""
    error.__traceback__ = error.__context__ = error.__cause__ = None
    gc.collect()
