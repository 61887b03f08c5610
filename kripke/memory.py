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
_sharers = 1


class Memory(NamedTuple):
    """In bytes."""

    held: int
    allowed: int
    #: What the user can do about `allowed`.
    advice: str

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

    process = psutil.Process()
    usage = process.memory_info()
    allowed = limit("memory_mb") * MEGABYTE or _installed() // 2 // _sharers
    if sys.platform == "linux" and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        # A cap counts addresses, those that are only reserved too.
        under_cap = (cap - usage.vms + usage.rss) // 2
        if under_cap < allowed:
            return Memory(usage.rss, under_cap, "raise the cap on this process (ulimit -v)")
    return Memory(usage.rss, allowed, "set PLANPROOF_MAX_MEMORY_MB to raise it")


def give_back() -> None:
    """Returns freed memory to the system, so that the next job is not charged for the last one's."""
    gc.collect()
    if sys.platform == "linux":
        import ctypes

        with suppress(AttributeError):  # Only glibc has it, or needs it.
            ctypes.CDLL(None).malloc_trim(0)


@cache
def _installed() -> int:
    """The machine's memory, or the container's if that is less."""
    import psutil

    texts = [path.read_text(encoding="ascii").strip() for path in map(Path, _CONTAINER_LIMITS) if path.exists()]
    return min([psutil.virtual_memory().total, *[int(text) for text in texts if text.isdigit()]])
