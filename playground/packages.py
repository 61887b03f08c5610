"""The Python that the browser runs: planproof's own wheel and the wheels that it requires, as one archive."""

from __future__ import annotations

import io
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent

#: Dependencies that the site does without, and why it can.
LEFT_OUT = {
    "google-re2": "patterns.py stands in for it",
    "numpy": "only `bounds_array` needs it",
    "oxidd": "it has no wheel for a browser, and the other engines do without it",
    "openai": "nothing leaves the browser, so no LLM is called",
    "platformdirs": "it finds the cache of LLM replies",
    "psutil": "it measures memory, which a browser does not allow",
    "tqdm": "it draws the progress of `planproof eval`",
}
#: These have no wheel for the browser, and work without the extension in their wheel for Linux.
_OPTIONAL_EXTENSION = {"chardet", "markupsafe", "pyyaml"}
#: Those of the Pyodide in package.json.
_PYTHON, _PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
_UNUSED = re.compile(r"\.(c|h|pyi|pyx)$|-linux-gnu\.so$|^[^/]*\.data/|^pysat/examples/|\.dist-info/RECORD$")
_IN_THE_BROWSER = ("__init__.py", "jobs.py", "opening.py", "formats.json")


class BuildError(Exception):
    """The site cannot be built; the message says why."""


def requirements() -> dict[str, str]:
    """Each dependency that goes into the site, by its name in lower case."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    # pip would judge a marker by the machine that builds the site.
    named = {re.split(r"[^\w.-]", requirement)[0].lower(): requirement.partition(";")[0] for requirement in listed}
    return {name: requirement for name, requirement in named.items() if name not in LEFT_OUT}


def archive() -> bytes:
    """A zip file to unpack into site-packages."""
    with TemporaryDirectory() as folder:
        with zipfile.ZipFile(own := Path(folder) / "playground.zip", "w") as out:
            for name in _IN_THE_BROWSER:
                out.writestr(f"playground/{name}", (HERE / name).read_bytes())
            out.writestr("re2.py", (HERE / "patterns.py").read_bytes())
        return merged([*_wheels(Path(folder)), own])


def merged(archives: list[Path]) -> bytes:
    """Zip files as one. It is left uncompressed, since gzip does better on the whole."""
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as out:
        for path in archives:
            with zipfile.ZipFile(path) as contents:
                for name in contents.namelist():
                    if not _UNUSED.search(name):
                        out.writestr(zipfile.ZipInfo(name), contents.read(name))
    return whole.getvalue()


def _wheels(folder: Path) -> list[Path]:
    # Built from a copy, since setuptools would add to the wheel whatever an earlier build left in the checkout.
    for marker in ROOT.glob("*/py.typed"):
        shutil.copytree(marker.parent, folder / "source" / marker.parent.name, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    _pip("wheel", "--no-deps", "--wheel-dir", folder, folder / "source")
    target = ["--only-binary", ":all:", "--python-version", _PYTHON, "--platform", _PLATFORM]
    target += ["--platform", "manylinux2014_x86_64", "--platform", "manylinux_2_28_x86_64"]
    _pip("download", *target, "--constraint", HERE / "pins.txt", "--dest", folder, *requirements().values())
    wheels = sorted(folder.glob("*.whl"))
    pinned = {_plain(name) for name in re.findall(r"(?m)^(.+)==", (HERE / "pins.txt").read_text(encoding="utf-8"))}
    for wheel in wheels:
        name = _plain(wheel.name.partition("-")[0])
        if "linux" in wheel.name and name not in _OPTIONAL_EXTENSION:
            raise BuildError(f"{name} has no wheel for a browser; add it to LEFT_OUT in {__file__}")
        if name not in {*pinned, "planproof"}:
            raise BuildError(f"{wheel.name} is not pinned; add its version to {HERE / 'pins.txt'}")
    return wheels


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def _pip(*arguments: str | Path) -> None:
    run(sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments)


def run(*command: str | Path) -> None:
    """Run a tool in the playground's folder, and show its output only if it fails."""
    done = subprocess.run(command, cwd=HERE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode:
        raise BuildError(f"{' '.join(map(str, command))} failed:\n{done.stdout}")
