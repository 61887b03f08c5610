"""A wheel holds the packages and nothing else, and works far from the checkout."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.cli import ROOT
from tests.support.layout import PACKAGES, package_files


def copy_source(folder):
    for name in (*PACKAGES, "tests", "benchmarks", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    copy_source(folder / "source")
    build = f"from setuptools.build_meta import build_wheel; build_wheel({str(folder)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "source", capture_output=True, check=True)
    shutil.rmtree(folder / "source")
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("no git")
    folder = tmp_path_factory.mktemp("repository")
    copy_source(folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        subprocess.run([*git, *arguments], cwd=folder, capture_output=True, check=True)
    return f"git+{folder.as_uri()}"


def install_with_pip(project, folder):
    """It borrows our dependencies, but not the link to the checkout."""
    pytest.importorskip("pip")
    venv.create(folder, symlinks=os.name != "nt")
    (venv_path(folder, "purelib") / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    python = shutil.which("python", path=venv_path(folder, "scripts"))
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index"]
    install += ["--no-build-isolation", "--ignore-installed", str(project)]
    subprocess.run(install, cwd=folder, capture_output=True, check=True)


def install_with_uv(project, folder, version):
    """It fetches the dependencies that the project declares, so one that is left out shows here."""
    uv = pytest.importorskip("uv").find_uv_bin()
    python = sys.executable if version == sysconfig.get_python_version() else version
    create = [uv, "venv", "--no-project", "--no-python-downloads", "--python", python, folder]
    if subprocess.run(create, cwd=folder.parent, capture_output=True).returncode:
        pytest.skip(f"no Python {version}")
    install = [uv, "pip", "install", "--python", folder, project]
    installed = subprocess.run(install, cwd=folder, capture_output=True, text=True)
    if installed.returncode and "Failed to fetch" in installed.stderr and os.environ.get("CI", "").lower() != "true":
        pytest.skip("no package index within reach")
    assert installed.returncode == 0, installed.stderr


def venv_path(folder, name):
    return Path(sysconfig.get_path(name, "venv", {"base": str(folder)}))


@pytest.fixture(
    scope="module", params=["wheel pip", "repository pip", "wheel uv 3.11", "repository uv 3.12", "wheel uv 3.13"]
)
def planproof(request, tmp_path_factory):
    """The command, as one installer leaves it."""
    project, installer, *version = request.param.split()
    home = tmp_path_factory.mktemp("a new home")
    install = {"pip": install_with_pip, "uv": install_with_uv}[installer]
    install(request.getfixturevalue(project), home / "venv", *version)
    shutil.copytree(ROOT / "examples", home / "examples")
    environment = {
        "PATH": "",
        "HOME": str(home),
        "OPENAI_API_KEY": "dummy",
        "SYSTEMROOT": os.environ.get("SYSTEMROOT", ""),
    }

    def run(*arguments, program="planproof"):
        command = [shutil.which(program, path=venv_path(home / "venv", "scripts")), *arguments]
        return subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)

    return run


def test_it_holds_every_file_of_the_packages_and_no_other(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {path.relative_to(ROOT).as_posix() for path in package_files()}


def test_it_holds_no_file_of_the_corpus(wheel, corpus):
    outside = {hashlib.sha256(path.read_bytes()).digest() for path in corpus.rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    assert [name for name, data in contents.items() if data.strip() and hashlib.sha256(data).digest() in outside] == []


def test_it_works_outside_the_checkout_with_an_empty_path(planproof):
    assert json.loads(planproof("verify", "--example", "--json").stdout)["verdict"] == "valid"
    checked = json.loads(planproof("check", "examples/smv/counter.smv", "--json").stdout)
    assert [spec["verdict"] for spec in checked["specs"]] == ["true", "false", "true", "false"]
    assert planproof("examples/smv/counter.smv", program="planproof-nusmv").stdout.count(" is true") == 2
    pddl = ["--domain", "examples/pddl/domain.pddl", "--problem", "examples/pddl/problem.pddl"]
    assert planproof("verify", *pddl, "examples/pddl/valid.plan").returncode == 0
    reply = ["--translator", "llm-task", "--reply", "examples/llm/bakery-task-reply.md"]
    reply += ["--base-url", "http://127.0.0.1:9/v1"]
    assert planproof("verify", "examples/llm/bakery.txt", *reply).returncode == 1
    assert planproof("explain", "examples/release/valid.yaml", "--html", "page.html").returncode == 0
