"""A real NuSMV to test against. `python -m tests.support.nusmv` prints its path.

Answers come in NuSMV's order. That is the file's order for specs of one kind in module main.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from platformdirs import user_cache_path

from tests.support.nusmv_build.install import Unavailable, install

__all__ = ["Crashed", "NuSMV", "Refused", "Unavailable", "find_executable"]

_CHECK_COMMANDS = {"ltl": "check_ltlspec", "invar": "check_invar", "ctl": "check_ctlspec"}
_VERDICT = re.compile(r"^\s+\[(?:LTL|Invar|CTL) +(True|False) ", re.MULTILINE)
_BMC_LINE = re.compile(r"^-- +(?:no counterexample found with bound (\d+)|specification )", re.MULTILINE)


class Refused(Exception):
    """NuSMV stopped with an error."""


class Crashed(Refused):
    """NuSMV failed one of its own assertions, or died. That says nothing about the model."""


def find_executable():
    """The program that NUSMV names, else NuSMV on the PATH, else one installed in the user's cache folder."""
    if named := os.environ.get("NUSMV"):
        if not (found := shutil.which(named)):
            raise Unavailable(f"NUSMV is set to {named!r}, which is not an executable")
        return Path(found).absolute()
    if found := shutil.which("NuSMV"):
        return Path(found).absolute()
    return install(user_cache_path("planproof-tests") / "nusmv-2.5.4")


class NuSMV:
    def __init__(self, executable):
        self.executable = executable

    @cached_property
    def version(self):
        """Such as (2, 7, 0)."""
        return tuple(map(int, re.search(r"NuSMV (\d+)\.(\d+)\.(\d+)", self.run("MODULE main\n")).groups()))

    def run(self, text, *flags, commands=(), timeout=60):
        """NuSMV's output on the model `text`, in batch mode or under a script of `commands`."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.smv").write_text(text, encoding="utf-8")
            if commands:
                Path(folder, "script").write_text("\n".join(["set on_failure_script_quits", *commands, "quit\n"]))
                flags = (*flags, "-source", "script")
            done = subprocess.run(
                [self.executable, *flags, "model.smv"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout,
            )
        if done.returncode < 0:
            raise Crashed(done.stderr.strip())
        if done.returncode or "aborting 'source" in done.stderr:
            raise Refused(done.stderr.strip() or f"exit status {done.returncode}")
        return done.stdout

    def accepts(self, text):
        """Whether the default engine gets through the model and all its specs."""
        try:
            self.run(text, "-dcx")
        except Refused:
            return False
        return True

    def verdicts(self, text, kind="ltl"):
        """The BDD engine's verdict, True or False, on each spec of one kind: ltl, invar or ctl."""
        # NuSMV checks specs in an order of its own, but lists them in the order that it read them.
        output = self.run(text, "-dcx", commands=["go", _CHECK_COMMANDS[kind], "show_property"])
        return [verdict == "True" for verdict in _VERDICT.findall(output)]

    def delays(self, text):
        """The answer to each COMPUTE: a number, "infinity" or "undefined"."""
        output = self.run(text, "-dcx", commands=["go", "check_compute", "show_property"])
        words = {"Infinite": "infinity", "Undefined": "undefined"}
        return [words.get(answer) or int(answer) for answer in re.findall(r"\[Quantitative +(\w+)", output)]

    def state_space(self, text):
        """The number of reachable states, that of all states, and the diameter."""
        found = re.search(r"diameter: (\d+)\s+reachable states: (\S+) .* out of (\S+)", self.run(text, "-dcx", "-r"))
        return float(found[2]), float(found[3]), int(found[1])

    def least_bounds(self, text, bound=10):
        """For each LTLSPEC, the k at which `NuSMV -bmc` finds a counterexample; None if none up to `bound`."""
        bounds, k = [], 0
        for line in _BMC_LINE.finditer(self.run(text, "-bmc", "-bmc_length", str(bound))):
            if line[1] is None or k == bound:
                bounds.append(k if line[1] is None else None)
                k = 0
            else:
                k += 1
        return bounds


if __name__ == "__main__":
    try:
        print(find_executable())
    except Unavailable as reason:
        sys.exit(f"no NuSMV: {reason}")
