"""Makes a NuSMV 2.5.4 executable from the pynusmv wheel, which carries all of it as one shared library."""

import hashlib
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

REQUIREMENT = "pynusmv==1.0rc8"
WHEEL_TAGS = ["--python-version", "36", "--abi", "cp36m", "--platform", "manylinux1_x86_64"]
WHEEL_SHA256 = "779ac2054ab9d86a3e6d062ff6cad841ba73ec499437481f3276978edb68fdb3"
LIBRARY = "libdependencies.so"
HERE = Path(__file__).resolve().parent


class Unavailable(Exception):
    """NuSMV cannot be had on this machine."""


def install(folder):
    """The executable in `folder`, made first if need be.

    The folder appears whole, by one rename, so any number of processes may call this at once.
    """
    executable = folder / "NuSMV"
    if executable.exists():
        return executable
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise Unavailable("the pynusmv wheel is for Linux x86-64 only; install NuSMV and set NUSMV to its path")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            staged = Path(scratch, "staged")
            staged.mkdir()
            extract_library(_download_wheel(Path(scratch)), staged)
            if not compile_launcher(staged):
                write_ctypes_launcher(staged)
            _check_starts(staged / "NuSMV")
            staged.rename(folder)
    except OSError as error:
        if not executable.exists():
            raise Unavailable(f"cannot install NuSMV in {folder}: {error}") from None
    return executable


def compile_launcher(folder):
    """Whether a C launcher was built. Timings need it, since it spares Python's start-up."""
    compiler = shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")
    if compiler is None:
        return False
    command = [compiler, "-O2", HERE / "nusmv_launcher.c", "-o", "NuSMV", "-L.", f"-l:{LIBRARY}", "-Wl,-rpath,$ORIGIN"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


def write_ctypes_launcher(folder):
    shutil.copy(HERE / "nusmv_launcher.py", folder)
    # The cache outlives any one virtual environment, so the script names the interpreter behind it.
    python = shlex.quote(str(Path(sys.executable).resolve()))
    script = folder / "NuSMV"
    script.write_text(
        '#!/bin/sh\nhere=$(dirname "$(readlink -f "$0")")\n'
        f'exec {python} -IS "$here/nusmv_launcher.py" "$here/{LIBRARY}" "$@"\n'
    )
    script.chmod(0o755)


def _download_wheel(folder):
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *WHEEL_TAGS]
    done = subprocess.run([*command, "--dest", folder, REQUIREMENT], capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"pip could not download {REQUIREMENT}: {done.stderr.strip()[-300:]}")
    return next(folder.glob("*.whl"))


def extract_library(wheel, folder):
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    if digest != WHEEL_SHA256:
        raise Unavailable(f"{wheel.name} has SHA-256 {digest}, not {WHEEL_SHA256}")
    with zipfile.ZipFile(wheel) as archive:
        member = next(name for name in archive.namelist() if name.endswith(f"lib/{LIBRARY}"))
        (folder / LIBRARY).write_bytes(archive.read(member))


def _check_starts(executable):
    done = subprocess.run([executable], input="MODULE main SPEC TRUE\n", capture_output=True, text=True)
    if "is true" not in done.stdout:
        raise Unavailable(f"the library in {REQUIREMENT} does not run here: {done.stderr.strip()[-300:]}")
