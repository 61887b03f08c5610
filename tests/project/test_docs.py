"""The manual says what the product does: its examples run, and its links lead somewhere."""

import doctest
import importlib
import re
import shutil
import socket

import pytest

from tests.support.cli import ROOT
from tests.support.docs import run_page
from tests.support.layout import module_name, source_files

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A folder with the examples in it, where a call to an LLM would meet a closed port of our own."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("PLANPROOF_CACHE_DIR", str(tmp_path / "cache"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        yield


@each_page
def test_examples(page, scratch):
    faults = run_page(page.read_text(encoding="utf-8"), page.name)
    if faults:
        pytest.fail("\n\n".join(faults), pytrace=False)


@each_page
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose)
    assert [link for link in links if not _leads_somewhere(page, *link)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / path for path in re.findall(r"\]\(([^)#]+)", index.read_text(encoding="utf-8"))}
    assert set(ROOT.glob("docs/**/*.md")) - listed == {index}


@each_page
def test_source_paths_exist(page):
    folders = "|".join({path.relative_to(ROOT).parts[0] for path in source_files()} | {"tests"})
    paths = re.findall(rf"`((?:{folders})/[\w./]*)`", page.read_text(encoding="utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def _leads_somewhere(page, path, anchor):
    target = page.parent / path if path else page
    if not (anchor and target.is_file()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", [module_name(path) for path in source_files() if b">>> " in path.read_bytes()])
def test_docstring_examples(name, scratch):
    assert doctest.testmod(importlib.import_module(name), verbose=False, optionflags=doctest.ELLIPSIS).failed == 0


@pytest.mark.parametrize(
    ("block", "faults"),
    [
        ("console\n$ planproof --version\nplanproof ...\n$ echo $?\n0", 0),
        ("console\n$ planproof --version\n...\nplanproof ...\n...", 0),
        ("console\n$ planproof --version\nNuSMV ...\n$ echo $?\n1", 2),
        ("console\n$ planproof --version", 1),
        ("pycon\n>>> 1 + 1\n2", 0),
        ("pycon\n>>> 1 + 1\n3", 1),
    ],
)
def test_the_runner_tells_right_from_wrong(block, faults):
    assert len(run_page(f"```{block}\n```\n", "page")) == faults
