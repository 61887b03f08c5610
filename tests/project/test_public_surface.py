"""The public names are a promise. Adding one is a decision, and removing one breaks users."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import planproof
from tests.support.cli import ROOT, environment

PUBLIC = {
    *("verify", "load_domain", "LoadedDomain", "VerifyResult", "Failure", "Cause", "Scenario", "Outcome", "LlmOptions"),
    "Event",
    *("check", "CheckResult", "CheckedSpec", "Trace", "Word", "Notice", "BoundStats"),
    *("state_space", "StateSpace", "StateLabels"),
    *("ModelBuilder", "Term", "explicit_model", "Model", "explain", "Explanation", "view"),
    *("PlanproofError", "InputError", "InternalError", "ServiceRefused", "Diagnostic"),
    *("evaluate", "read_planbench", "Evaluation"),
    *("Guard", "Decision", "verify_many"),
    *("load_model", "LoadedModel", "Step"),
}


def test_the_names():
    assert set(planproof.__all__) == PUBLIC
    assert set(dir(planproof)) == PUBLIC | {"__version__"}
    assert not hasattr(planproof, "chek")


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_each_name_loads_and_is_documented(name):
    value = getattr(planproof, name)
    assert (value.__name__, callable(value)) == (name, True)
    assert inspect.getdoc(value)
    assert f"`{name}`" in (ROOT / "docs/api.md").read_text(encoding="utf-8")


def test_type_checkers_see_each_name_where_it_really_is():
    tree = ast.parse(Path(planproof.__file__).read_bytes())
    guarded = next(node for node in tree.body if isinstance(node, ast.If))
    seen = {alias.name: statement.module for statement in guarded.body for alias in statement.names}
    assert seen == {name: module for module, names in planproof._HOMES.items() for name in names}


def test_the_manual_lists_the_keywords_of_check():
    section = (ROOT / "docs/api.md").read_text(encoding="utf-8").partition("| Keyword |")[2].partition("\n\n")[0]
    listed = [name for row in section.splitlines() for name in re.findall(r"`(\w+)`", row.split("|")[1])]
    assert {"model", *listed} == set(inspect.signature(planproof.check).parameters)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, planproof; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], env=environment(), capture_output=True, text=True
    ).stdout.split()
    assert [name for name in loaded if re.match("planproof|kripke|bmc|translator|smvparse|ltl", name)] == ["planproof"]
