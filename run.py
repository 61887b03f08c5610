#!/usr/bin/env python3
"""Run planproof from this checkout, on a machine that has nothing but Python.

    python run.py verify --example     any planproof command
    python run.py test [PYTEST ARGS]   the tests
    python run.py lint                 ruff and mypy
    python run.py playground           build the browser playground and serve it; --build DIR only writes it

The first run makes a virtual environment in .venv, or in the folder that PLANPROOF_VENV names, and installs into it.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("PLANPROOF_VENV") or ROOT / ".venv").absolute()
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments):
    if not arguments:
        stop(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        stop(f"planproof needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    command, rest = arguments[0], arguments[1:]
    set_up(developer=command in ("test", "lint"))
    # Ctrl-C is for the child, which still has its results to print.
    signal.signal(signal.SIGINT, lambda *_: None)
    if command == "test":
        return module("pytest", *(rest or ["-q", "-n", "auto", "--maxprocesses", "8", "--dist", "worksteal"]), cwd=ROOT)
    if command == "lint":
        checks = [("ruff", "check"), ("ruff", "format", "--check"), ("mypy",)]
        return max([module(*check, cwd=ROOT) for check in checks])
    if command == "playground":
        # It is not installed, so it is found by its path.
        os.environ["PYTHONPATH"] = str(ROOT)
        return module("playground", *rest)
    return module("planproof", *arguments)


def module(name, *arguments, cwd=None):
    # -P keeps a user's own bmc.py or translator.py from standing in for ours.
    code = subprocess.call([str(PYTHON), "-P", "-m", name, *arguments], cwd=cwd)
    return code if code >= 0 else 128 - code


def set_up(developer):
    """Install, unless that was done for this folder and this list of dependencies."""
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "planproof-installed.txt"
    installed = stamp.read_text().split() if stamp.exists() and PYTHON.exists() else []
    if wanted in installed and (not developer or "dev" in installed):
        return
    print(f"Installing planproof into {VENV} (once only; it may take a minute) ...", file=sys.stderr)
    if not quietly(PYTHON, "-m", "pip", "--version") and not quietly(sys.executable, "-m", "venv", VENV):
        # Debian and Ubuntu package venv's copy of pip apart, but the system's pip can fill an environment too.
        made = quietly(sys.executable, "-m", "venv", "--without-pip", VENV)
        if not (made and quietly(sys.executable, "-m", "pip", "--python", PYTHON, "install", "pip")):
            stop(f"Could not make a virtual environment in {VENV}. On Debian or Ubuntu, install python3-venv.")
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev]" if developer else "."]
    if subprocess.call([str(PYTHON), "-m", "pip", *install], cwd=ROOT, stdout=sys.stderr):
        stop("The installation failed; pip's message is above.")
    # An editable install leaves our own modules uncompiled, and Python may be set never to cache them.
    quietly(PYTHON, "-m", "compileall", *(marker.parent for marker in ROOT.glob("*/py.typed")))
    stamp.write_text(f"{wanted} dev" if developer else wanted)


def quietly(*command):
    """Whether the command succeeds."""
    try:
        return subprocess.run([str(part) for part in command], capture_output=True).returncode == 0
    except OSError:
        return False


def stop(message):
    """Exit with 2, since 0, 1 and 3 are verdicts."""
    print(message, file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
