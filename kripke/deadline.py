"""The time limit of a job. Every stage of the job sees it, and none has to pass it on.

Work is never stopped from outside, which could leave shared data half changed. A loop that may run long calls
`check_time`, and code that takes a deadline, as the engines do, is given `job_deadline()`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from kripke.text.diagnostics import PlanproofError

#: When the job must end, by `monotonic`, and the seconds that it was given. Each thread has its own.
_limit = ContextVar("time_limit", default=(inf, inf))


class TimeLimitReached(PlanproofError):
    """The job's time is up. Its text is the reason to give for `unknown`."""

    def __init__(self) -> None:
        super().__init__(f"the time limit of {_limit.get()[1]:g} s ran out")


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Give the block this long. A limit inside another can only shorten it."""
    own = (inf, inf) if seconds is None else (monotonic() + seconds, seconds)
    token = _limit.set(min(_limit.get(), own))
    try:
        yield
    finally:
        _limit.reset(token)


def job_deadline() -> float:
    """By `time.monotonic`; infinite if there is no limit."""
    return _limit.get()[0]


def time_left() -> float:
    return job_deadline() - monotonic()


def check_time() -> None:
    if monotonic() > _limit.get()[0]:
        raise TimeLimitReached
