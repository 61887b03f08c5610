"""Run the `planproof` command, in this process or as a user would."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from planproof.cli.main import main

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "planproof"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        """The objects on standard output, one for each line."""
        return [json.loads(line) for line in self.out.splitlines()]


def run_cli(*args, stdin=b"", main=main):
    """Quick, since it starts no process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="") for _ in range(2))
    keyboard = io.TextIOWrapper(io.BytesIO(_bytes(stdin)), encoding="utf-8")
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", keyboard),
    ):
        code = main([str(arg) for arg in args])
    return Outcome(code, _text(out.detach().getvalue()), _text(err.detach().getvalue()))


def run_process(*args, stdin=b"", env=None, **options):
    """`env` adds to the environment. Other options go to `subprocess.run`."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        input=_bytes(stdin),
        capture_output=True,
        env=environment(env),
        timeout=120,
        **options,
    )
    return Outcome(done.returncode, _text(done.stdout), _text(done.stderr))


def environment(extra=None):
    """An environment in which a new process imports this checkout."""
    return {**os.environ, "PYTHONPATH": str(ROOT), **(extra or {})}


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def _text(data):
    return data.decode("utf-8", "surrogateescape").replace(os.linesep, "\n")
