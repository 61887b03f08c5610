"""The HTML page, in a real browser."""

import json

import pytest

import planproof
from tests.support.browser import Browser, find_chromium
from tests.support.cli import ROOT, run_cli

EXAMPLES = ROOT / "examples"
DOOR = EXAMPLES / "tutorial" / "door.smv"
MARKUP = "</td></title></script><img src=x onerror=\"document.title='run'\"><b id='made'>&amp;"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    executable = find_chromium()
    if executable is None:
        pytest.skip("no Chromium; set CHROMIUM to its path")
    started = Browser(executable, tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page that a command writes. Afterwards, nothing else may have been loaded or have gone wrong."""
    page = tmp_path / "page.html"

    def opened(*arguments, stdin="", width=1100):
        outcome = run_cli(*arguments, "--html", page, stdin=stdin)
        assert outcome.code != 2, outcome.err
        browser.open(page, width)
        return browser

    yield opened
    assert (browser.requests, browser.faults) == ([page.as_uri()], [])


def test_a_model_shows_its_verdict_lasso_timeline_plots_and_source(show):
    page = show("explain", DOOR)
    assert page.texts(".badge") == ["false"]
    assert [len(page.texts(part)) for part in (".node", ".edge", ".edge.stem", ".edge.loop")] == [5, 7, 2, 3]
    assert page.texts(".timeline tr:nth-child(2) td") == ["closed", "opening", "open", "closing", "reopening", "open"]
    assert len(page.texts(".chart polyline")) == 7
    assert page.texts(".source .marked td") == [DOOR.read_text().splitlines()[-1]]


def test_the_control_steps_through_the_bounds(show):
    page, stats = show("explain", DOOR), planproof.explain(DOOR).bounds
    assert (page.texts("output"), page.texts(".answer"), page.texts(".chip.core")) == (["k = 5"], ["Satisfiable."], [])
    page.click("[data-by='-1']")
    assert (page.texts("output"), page.texts(".answer")) == (["k = 4"], ["Unsatisfiable."])
    assert page.texts(".tiles dd")[:2] == [str(stats[4].variables), str(stats[4].clauses)]
    assert page.texts(".chip.core")[-2:] == ["Loop", "¬Prop"]
    page.click(".band[data-k='1']")
    assert (page.texts("output"), page.texts(".timeline .now"), len(page.texts(".node.beyond"))) == (
        ["k = 1"],
        ["1"],
        3,
    )


def test_a_plan_shows_steps_against_facts_with_the_failure_marked(show):
    page = show("verify", EXAMPLES / "english" / "robot-invalid.txt")
    assert page.texts(".grid .failed th") == ["Unlock cellar from hall with brass_key fails"]
    assert page.texts(".grid .blamed .number") == ["1"]
    assert page.texts(".grid .unreached .number") == ["4"]
    assert page.texts(".grid th.unmet") == ["robot is in hall"]
    assert (len(page.texts(".grid td.unmet")), len(page.texts(".failed td.unmet.off"))) == (1, 1)
    assert "Unlock cellar" in page.texts(".source .marked")[0]


def test_several_plans_share_a_page(show):
    names = ("release/invalid.yaml", "agents/valid.yaml", "migration/invalid.yaml", "english/robot-unreadable.txt")
    page = show("verify", *(EXAMPLES / name for name in names))
    assert page.texts(".index .badge") == ["invalid", "valid", "invalid", "unknown"]
    assert page.texts("#input-1 .grid th.unmet") == ["web has passed its tests"]
    assert page.texts("#input-2 .met th") == ["the goal holds"]
    assert len(page.texts("#input-2 .grid .done")) == 9


def test_check_shows_each_spec_and_the_models_warnings(show):
    page = show("check", EXAMPLES / "tutorial" / "counter.smv", EXAMPLES / "smv" / "retry.smv")
    assert page.texts(".verdict .badge") == ["false", "false", "true", "true"]
    assert len(page.texts("#input-2 .node.dead-end")) == 1
    assert "no successor" in page.texts("#input-2 .notice")[0]


def test_a_long_plan_shows_the_steps_before_its_failure(show):
    actions = {"up": {"requires": "not high", "effects": "high"}, "down": {"requires": "high", "effects": "not high"}}
    task = {
        "version": 1,
        "facts": ["high"],
        "actions": actions,
        "goal": "high",
        "plan": ["up", "down"] * 500 + ["down"],
    }
    page = show("verify", "-", stdin=json.dumps(task))
    assert (page.texts(".grid .failed .number"), page.texts(".grid .done th")[0]) == (["1001"], "after 920 steps")


@pytest.mark.parametrize("width", [380, 780, 1100])
@pytest.mark.parametrize("name", ["tutorial/door.smv", "smv/jugs.smv"])
def test_nothing_is_cut_off_or_tiny_at_any_width(show, name, width):
    page = show("explain", EXAMPLES / name, width=width)
    assert page.value("document.documentElement.scrollWidth") <= width
    cut_off = (
        "[...document.querySelectorAll('.trace .scroll, .part, .line')].filter(e => e.scrollWidth > e.clientWidth)"
    )
    assert page.value(f"{cut_off}.map(e => e.textContent)") == []
    assert page.texts(".timeline th[scope=col]") == list(map(str, range(6 if "door" in name else 7)))
    shown = "[...document.querySelectorAll('.graph svg')].filter(e => e.checkVisibility())"
    (scale,) = page.value(f"{shown}.map(svg => svg.getScreenCTM().a)")
    assert scale > 0.85


def test_pointing_at_a_state_shows_its_steps_with_their_inputs(show):
    page = show("check", EXAMPLES / "smv" / "jugs.smv")
    displayed = "[...document.querySelectorAll('.steps')].filter(e => getComputedStyle(e).display !== 'none')"
    assert page.value(f"{displayed}.length") == 0
    page.click(".wide .pointer rect")
    labels = page.value(f"[...{displayed}[0].querySelectorAll('.inputs')].map(e => e.textContent)")
    assert (len(labels), {"fill_small", "fill_big"} <= set(labels)) == (3, True)


def test_a_formula_breaks_between_atoms_and_a_case_between_branches(show):
    page = show("explain", DOOR, width=380)
    assert page.texts(".branch")[:2] == ["door0 = closed : {closed, opening};", "door0 = open : closing;"]
    atoms = "[...document.querySelectorAll('.group .term:not(:has(.term))')]"
    heights = page.value(f"{atoms}.map(e => e.offsetHeight)")
    assert len(heights) > 50 and max(heights) < 30


def test_on_a_phone_a_plans_failure_is_in_view_and_the_search_is_folded(show):
    page = show("verify", EXAMPLES / "english" / "robot-invalid.txt", width=360)
    assert page.value("document.querySelector('.grid td.unmet').getBoundingClientRect().right") < 340
    assert page.texts(".panel, .chart") == []


@pytest.mark.parametrize("command", ["explain", "verify"])
def test_a_tasks_text_stays_text(show, command):
    actions = {"go": {"requires": "ready", "effects": "not ready"}}
    task = {"version": 1, "facts": {"ready": {"phrase": MARKUP}}, "actions": actions, "goal": "ready", "plan": ["go"]}
    page = show(command, "-", stdin=json.dumps(task))
    assert page.texts(".grid th.unmet") == [MARKUP]
    assert page.value("document.querySelectorAll('img, #made, script').length") == 1


@pytest.mark.parametrize("command", ["explain", "check"])
def test_a_models_text_stays_text(show, command, tmp_path):
    model = tmp_path / "<img src=x>'\".smv"
    model.write_text(f"-- {MARKUP}\u202e\n{DOOR.read_text()}", encoding="utf-8")
    page = show(command, model)
    assert (page.texts("h1"), page.texts(".source td")[0]) == ([str(model)], f"-- {MARKUP}\\u202e")
    assert page.value("document.querySelectorAll('img, #made, script').length") == 1
