"""Notebooks, in a real kernel."""

import re
from typing import NamedTuple

import pytest
from jupyter_client.manager import start_new_kernel

from tests.support.cli import ROOT, environment

DOOR = ROOT / "examples" / "tutorial" / "door.smv"
FLIP = "MODULE main\nVAR on : boolean;\nASSIGN init(on) := FALSE; next(on) := !on;\n"


class Output(NamedTuple):
    text: str
    html: str
    error: list[str]


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("jupyter"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", folder)
        manager, client = start_new_kernel(startup_timeout=120, env=environment() | {"IPYTHONDIR": folder}, cwd=folder)

    def run(code):
        shown = {}
        client.execute_interactive(code, output_hook=lambda message: shown.update(message["content"]), timeout=120)
        data, lines = shown.get("data", {}), [re.sub("\x1b.*?m", "", line) for line in shown.get("traceback", [])]
        return Output(data.get("text/plain", shown.get("text", "")), data.get("text/html", ""), lines)

    try:
        assert run("import planproof\nfrom ltl.formula import *").error == []
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_trace_is_a_timeline(cell):
    output = cell(f"planproof.check({str(DOOR)!r})[0].trace")
    assert "loop starts" in output.text
    assert 'class="timeline"' in output.html and ">reopening<" in output.html


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("Always(Implies(Atom('request'), Eventually(Atom('<b>'))))", "G (request -> F <b>)"),
        ("Always(planproof.ModelBuilder().integer('x', 0, 3) < 3)", "G (x < 3)"),
        ("f = Atom('p')\nfor _ in range(99): f = Until(f, f)\nf", "a formula that is too large to write out"),
    ],
)
def test_a_formula_is_written_as_in_smv(cell, code, text):
    output = cell(code)
    assert output.text == text
    assert text.replace("<", "&lt;").replace(">", "&gt;") in output.html


def test_view_takes_a_path(cell):
    assert "5 states" in cell(f"planproof.view({str(DOOR)!r})").html


def test_an_error_shows_its_line_and_no_traceback(cell):
    heading, *rest = cell(f"planproof.check({FLIP + 'LTLSPEC G onn'!r})").error
    assert ":4:11: error: " in heading
    assert rest == ["  4 | LTLSPEC G onn", "    |           ^"]
    assert any("Traceback" in line for line in cell("1 / 0").error)


def test_the_magic_checks_a_cell_and_keeps_its_model(cell):
    assert re.findall(r'badge \w+">(\w+)', cell(f"%%smv flip\n{FLIP}LTLSPEC G F on INVARSPEC on").html) == [
        "true",
        "false",
    ]
    assert cell("planproof.check(flip, ltl='X on').verdict").text == "'true'"
    assert "2 states" in cell("flip").html


def test_the_magic_explains_and_draws(cell):
    assert "ψ<sub>3</sub>, part by part" in cell(f"%%smv --explain --bound 3\n{FLIP}LTLSPEC G F on").html
    assert "2 states" in cell(f"%%smv\n{FLIP}").html
    assert cell(f"%%smv --help\n{FLIP}").text.startswith("usage: %%smv ")


def test_the_magic_counts_lines_as_the_cell_does(cell):
    assert cell(f"%%smv\n{FLIP}LTLSPEC G onn").error[1] == "  5 | LTLSPEC G onn"


@pytest.mark.parametrize("options", ["--bond 3", "--engine none", "--bound -1", "--encoding linear", "my-model", "'"])
def test_a_bad_option_is_one_line(cell, options):
    (line,) = cell(f"%%smv {options}\n{FLIP}LTLSPEC on").error
    assert line.endswith("see %%smv --help")


def test_the_extension_can_also_be_loaded_by_name(cell):
    cell("del get_ipython().magics_manager.magics['cell']['smv']")
    assert cell("%load_ext planproof") == ("", "", [])
    assert "2 states" in cell(f"%%smv\n{FLIP}").html
