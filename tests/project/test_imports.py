"""Imports point one way, form no circle, name only what is declared, and leave out what a small job does not need."""

import ast
import re
import subprocess
import sys
import tomllib
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from tests.support.cli import ROOT, environment
from tests.support.layout import PACKAGES, module_name, source_files

MAY_IMPORT = {
    "ltl": set(),
    "kripke": {"ltl"},
    "smvparse": {"ltl", "kripke"},
    "bmc": {"ltl", "kripke"},
    "translator": {"ltl", "kripke", "smvparse"},
    "planproof": {"ltl", "kripke", "smvparse", "bmc", "translator"},
}
POSIX_ONLY = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}


def imported(nodes):
    """The top-level packages that the import statements among `nodes` name."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def imported_names(tree, package):
    """The full name of all that a module imports, inside functions and under TYPE_CHECKING too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def import_graph(trees):
    """For each module, the others that it imports."""
    packages = {module.rpartition(".")[0] for module in trees}
    graph = {}
    for module, tree in trees.items():
        names = imported_names(tree, module if module in packages else module.rpartition(".")[0])
        graph[module] = {name if name in trees else name.rpartition(".")[0] for name in names} & set(trees)
    return graph


def circle(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


@pytest.fixture(scope="module")
def trees():
    return {module_name(path): ast.parse(path.read_bytes()) for path in source_files()}


@pytest.fixture(scope="module")
def imports(trees):
    return [(module, name) for module, tree in trees.items() for name in imported(ast.walk(tree))]


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_point_one_way(package, imports):
    forbidden = {*PACKAGES, "tests", "benchmarks"} - MAY_IMPORT[package] - {package}
    assert [pair for pair in imports if pair[0].partition(".")[0] == package and pair[1] in forbidden] == []


def test_no_imports_form_a_circle(trees):
    assert circle(import_graph(trees)) is None


@pytest.mark.parametrize(
    "way_back",
    ["import p.a", "from p import a", "from . import a", "def f(): from p.a import x", "if TYPE_CHECKING: import p.a"],
)
def test_a_circle_is_found_wherever_the_import_stands(way_back):
    texts = {"p": "", "p.a": "from p.b import y", "p.b": way_back}
    assert set(circle(import_graph({name: ast.parse(text) for name, text in texts.items()}))) == {"p.a", "p.b"}


@pytest.mark.parametrize(
    ("layer", "below"), [("planproof.results", ()), ("planproof.reports", ("planproof.results", "planproof.version"))]
)
def test_results_are_data_and_reports_only_show_them(layer, below, trees):
    work = ("planproof", "smvparse.reader", "translator.compile", "translator.simulate", "bmc.checker", "bmc.stepping")
    names = {name for module, tree in trees.items() if module.startswith(layer) for name in imported_names(tree, layer)}
    assert names
    assert [name for name in names if name.startswith(work) and not name.startswith((layer, *below))] == []


def test_one_module_talks_to_pysat(imports):
    assert len({module for module, name in imports if name in ("pysat", "pysolvers")}) == 1


def test_one_package_talks_to_oxidd(imports):
    assert {module.rpartition(".")[0] for module, name in imports if name == "oxidd"} == {"bmc.engines.bdd"}


def test_no_external_program_is_run(imports):
    assert [module for module, name in imports if name == "subprocess"] == []


def test_every_module_can_be_imported_on_windows(trees):
    assert [module for module, tree in trees.items() if imported(tree.body) & POSIX_ONLY] == []


def test_the_dependencies_are_those_in_use(imports):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    required, optional = (
        {re.match(r"[\w-]+", requirement)[0].lower() for requirement in requirements}
        for requirements in (project["dependencies"], extras["testing"] + extras["dask"] + extras["mcp"])
    )
    owners = packages_distributions()
    outside = {name for _, name in imports} - set(PACKAGES) - sys.stdlib_module_names
    outside |= {"tzdata" for _, name in imports if name == "zoneinfo"}
    assert {owners.get(name, [name])[0].lower() for name in outside} - optional == required


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--version"], {"bmc", "smvparse", "translator", "lark", "pysat"}),
        (["check", "examples/smv/counter.smv"], {"translator"}),
        (["verify", "--example"], {"lark"}),
    ],
)
def test_a_small_job_imports_nothing_heavy(arguments, unwanted):
    code = "import sys; from planproof.cli.main import main; assert main() != 2; print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, cwd=ROOT, env=environment(), capture_output=True, text=True, check=True)
    heavy = {"openai", "jinja2", "yaml", "tqdm", "numpy", "hypothesis", "multiprocessing"}
    assert set(done.stderr.split()) & (heavy | unwanted) == set()
