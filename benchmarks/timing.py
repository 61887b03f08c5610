"""Times whole processes, in alternation, by their CPU time and peak memory. Needs Linux."""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from math import ceil
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Command = Sequence[str | Path]


class Timing(NamedTuple):
    #: User plus system time. For a process that was stopped, what it had used by then.
    seconds: float
    megabytes: float
    output: str
    stopped: bool = False

    @property
    def results(self) -> list[dict[str, Any]]:
        """What planproof printed with `--json`."""
        return [json.loads(line) for line in self.output.splitlines()]

    def __str__(self) -> str:
        return f"{'>' * self.stopped}{self.seconds:.{2 if self.seconds >= 0.2 else 3}f}"


class Disagreement(Exception):
    """Two programs gave different answers, so their times mean nothing."""


def planproof(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "planproof", *map(str, arguments)]


def nusmv_script(nusmv: Path, model: Path, commands: Sequence[str], folder: Path) -> Command:
    with tempfile.NamedTemporaryFile("w", suffix=".commands", dir=folder, delete=False) as script:
        script.write("\n".join(commands) + "\n")
    return [nusmv, "-source", script.name, model]


def time_once(command: Command, limit: float = 120.0) -> Timing:
    """`limit` is in seconds of CPU time, so that a busy machine stops no process sooner."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.DEVNULL)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (ceil(limit), ceil(limit)))
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        stopped = process.returncode == -signal.SIGKILL
        output.seek(0)
        megabytes = usage.ru_maxrss / 1e3
        return Timing(usage.ru_utime + usage.ru_stime, megabytes, output.read().decode(errors="replace"), stopped)


def time_in_turn(
    commands: Sequence[Command],
    runs: int,
    limit: float = 120.0,
    seconds: Callable[[Timing], float] = attrgetter("seconds"),
) -> list[Timing]:
    """The median of each command, by the `seconds` of each run. One that hits the limit is not run again."""
    samples: list[list[Timing]] = [[] for _ in commands]
    for _ in range(runs):
        for command, taken in zip(commands, samples, strict=True):
            if taken and taken[-1].stopped:
                continue
            if taken:
                # Only the last output is kept, since this process's memory counts towards each child's peak.
                taken[-1] = taken[-1]._replace(output="")
            timing = time_once(command, limit)
            taken.append(timing._replace(seconds=seconds(timing)))
    return [
        taken[-1]._replace(
            seconds=median(timing.seconds for timing in taken), megabytes=median(timing.megabytes for timing in taken)
        )
        for taken in samples
    ]


def agree(what: object, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise Disagreement(f"{what}: planproof says {ours}, and its peer says {theirs}")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
