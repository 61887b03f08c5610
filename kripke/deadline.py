"""The limits of a job, on time and memory. Every stage of the job sees them, and none has to pass them on.

Work is never stopped from outside, which could leave shared data half changed. A loop that may run long calls
`check_time`, and code that takes a deadline, as the engines do, is given `job_deadline()`. Whatever looks at the clock
also looks at the memory, now and then.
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
#: When to measure the memory next. Outside a job, never.
_next_measurement = ContextVar("next_measurement", default=inf)
#: In seconds. A small job is over before the first measurement, and so is spared the import that it takes.
_FIRST_MEASUREMENT, _BETWEEN_MEASUREMENTS = 0.4, 0.02


class TimeLimitReached(PlanproofError):
    """The job's time is up. Its text is the reason to give for `unknown`."""

    def __init__(self) -> None:
        super().__init__(f"the time limit of {_limit.get()[1]:g} s ran out")


class MemoryLimitReached(TimeLimitReached):
    """It ends a job as the time limit does, but may come at any check, so the work is never taken up again."""

    def __init__(self, reason: str = "the system has no more memory to give") -> None:
        PlanproofError.__init__(self, reason)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Makes the block a job, and gives it this long. A limit inside another can only shorten it."""
    own = (inf, inf) if seconds is None else (monotonic() + seconds, seconds)
    token = _limit.set(min(_limit.get(), own))
    is_outermost = _next_measurement.get() == inf
    if is_outermost:
        _next_measurement.set(monotonic() + _FIRST_MEASUREMENT)
    try:
        yield
    except MemoryError:
        raise MemoryLimitReached from None
    finally:
        _limit.reset(token)
        if is_outermost:
            _next_measurement.set(inf)


def job_deadline() -> float:
    """By `time.monotonic`; infinite if there is no limit."""
    return _limit.get()[0]


def time_left() -> float:
    return job_deadline() - monotonic()


def check_time() -> None:
    if is_past(_limit.get()[0]):
        raise TimeLimitReached


def is_past(deadline: float) -> bool:
    """Raises MemoryLimitReached if the process holds too much."""
    now = monotonic()
    if now > _next_measurement.get():
        _check_memory()
    return now > deadline


def _check_memory() -> None:
    from kripke.memory import MEGABYTE, give_back, measure

    _next_measurement.set(monotonic() + _BETWEEN_MEASUREMENTS)
    if measure().left < 0:
        give_back()
        # With too small a gain, the job would do little but collect garbage.
        if (memory := measure()).left < memory.allowed // 10:
            megabytes = round(memory.allowed / MEGABYTE)
            raise MemoryLimitReached(f"the memory limit of {megabytes:,} MB was reached; {memory.advice}")
