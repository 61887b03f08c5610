"""How much memory the process may still take.

A SAT solver that is refused memory aborts the process, and a system that runs out kills one. So a job stops by itself
well before that. One allocation may double what a solver holds, which is why it stops at half of what there is.
"""

from __future__ import annotations

import gc
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kripke.text.limits import limit

MEGABYTE = 1_000_000
#: Where Linux tells a container its limit, under each version of cgroups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
#: The number of that setting of glibc's `mallopt`.
_M_ARENA_MAX = -8
_sharers = 1


class Memory(NamedTuple):
    """In bytes."""

    held: int
    allowed: int
    #: What the user can do about `allowed`.
    advice: str
    #: How much more can be reserved, used or not.
    addresses: int = sys.maxsize

    @property
    def left(self) -> int:
        return self.allowed - self.held


def share_among(processes: int) -> None:
    """This process is one of so many workers, which divide the default limit."""
    global _sharers
    _sharers = processes


def measure() -> Memory:
    if sys.platform == "emscripten":  # A browser does not say.
        return Memory(0, sys.maxsize, "")
    import psutil

    usage = psutil.Process().memory_info()
    allowed = limit("memory_mb") * MEGABYTE or _installed() // 2 // _sharers
    # A cap counts addresses, those that are only reserved too.
    addresses = _cap() - usage.vms
    if (under_cap := (addresses + usage.rss) // 2) < allowed:
        return Memory(usage.rss, under_cap, "raise the cap on this process (ulimit -v)", addresses)
    return Memory(usage.rss, allowed, "set PLANPROOF_MAX_MEMORY_MB to raise it", addresses)


def prepare_for_threads() -> None:
    """Under a cap, threads share one heap. Else glibc reserves 64 MB for each, after the room has been measured."""
    if _cap() < sys.maxsize:
        _call_glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """Returns freed memory to the system, so that the next job is not charged for the last one's."""
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # Only glibc has it, or needs it.
            getattr(ctypes.CDLL(None), function)(*arguments)


def _cap() -> int:
    """The addresses that `ulimit -v` allows."""
    if sys.platform == "linux":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            return cap
    return sys.maxsize


@cache
def _installed() -> int:
    """The machine's memory, or the container's if that is less."""
    import psutil

    texts = [path.read_text(encoding="ascii").strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *[int(text) for text in texts if text.isdigit()]])
