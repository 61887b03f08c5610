"""Writing the static site.

All but index.html and the service worker goes into a folder that is named after its contents, so no cache can mix two
builds. The large files are compressed here and unpacked by the page, so they are small on any host.
"""

from __future__ import annotations

import gzip
import hashlib
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playground.gallery import OPTIONS, events_of, examples
from playground.packages import HERE, BuildError, archive, merged, run

_MODULES = HERE / "node_modules"


def build(site: Path) -> None:
    """Write the site into a folder that is new, empty, or holds an earlier build."""
    earlier = list(site.glob("planproof-" + "?" * 12))
    if site.exists() and not earlier and (site.is_file() or any(site.iterdir())):
        raise BuildError(f"{site} is not empty and holds no playground; name a new folder")
    install_tools()
    with TemporaryDirectory() as scratch:
        assets = Path(scratch) / "assets"
        _write_assets(assets)
        names = sorted(path.name for path in assets.iterdir())
        page = (HERE / "src/index.html").read_text(encoding="utf-8")
        digest = hashlib.sha256(page.encode() + b"".join((assets / name).read_bytes() for name in names))
        folder = f"planproof-{digest.hexdigest()[:12]}"
        for old in earlier:
            shutil.rmtree(old)
        shutil.copytree(assets, site / folder)
    (site / "index.html").write_text(page.replace("ASSETS/", f"{folder}/"), encoding="utf-8")
    kept = json.dumps({"folder": folder, "names": names})
    (site / "offline.js").write_text(f'const BUILD = {kept};\nimportScripts("{folder}/offline.js");\n')


def install_tools() -> None:
    """Install the npm packages of the lock file, unless that was done."""
    lock, stamp = (HERE / "package-lock.json").read_bytes(), _MODULES / "installed-lock.json"
    if not stamp.exists() or stamp.read_bytes() != lock:
        npm("ci", "--ignore-scripts", "--no-audit", "--no-fund")
        stamp.write_bytes(lock)


def npm(*arguments: str) -> None:
    program = shutil.which("npm")
    if program is None:
        raise BuildError("building the playground needs Node.js 20 or newer, and npm is not on the PATH")
    run(program, *arguments)


def _write_assets(assets: Path) -> None:
    npm("run", "bundle", "--", f"--outdir={assets}")
    large = {name: (_MODULES / "pyodide" / name).read_bytes() for name in ("pyodide.asm.wasm", "pyodide-lock.json")}
    large["python_stdlib.zip"] = merged([_MODULES / "pyodide/python_stdlib.zip"])
    large["packages.zip"] = archive()
    # Some hosts would unpack a file that ends in .gz on the way.
    size = sum((assets / f"{name}.bin").write_bytes(gzip.compress(data, mtime=0)) for name, data in large.items())
    gallery = examples()
    opening = events_of({"job": "check", "work": gallery[0], "options": OPTIONS})
    if opening[-1]["type"] == "error":
        raise BuildError(f"the first example fails: {opening[-1]['message']}")
    shown = [event for event in opening if event["type"] != "bound"]
    data = {"examples": gallery, "opening": shown, "runtimeBytes": size}
    (assets / "gallery.json").write_text(json.dumps(data), encoding="utf-8")
    (assets / "licences.txt").write_text(_licences(), encoding="utf-8")


def _licences() -> str:
    """The notices of the npm packages that the site holds. Those of the wheels are in the archive of packages."""
    notices = []
    for path, package in json.loads((HERE / "package-lock.json").read_bytes())["packages"].items():
        if path and not package.get("dev"):
            texts = [file.read_text(encoding="utf-8") for file in sorted((HERE / path).glob("LICEN[CS]E*"))]
            name = path.removeprefix("node_modules/")
            notices.append("\n\n".join([f"{name} {package['version']} ({package.get('license')})", *texts]))
    return "\n\n\n".join(notices)
