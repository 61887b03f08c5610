"""The built site, as a user meets it."""

import gzip
import json
import time

import pytest

import planproof
from playground.gallery import EXAMPLES, OPTIONS, events_of, examples
from translator.values.text_search import find_all

DOOR = "A lift door that may never close"
MARKUP = "</script></textarea><img src=x onerror=\"document.title='run'\"><b id='made'>"
#: Where ports of a pattern engine are apt to differ: empty matches, case, classes, lines, and characters beyond U+FFFF.
PATTERNS = ["", "a*", r"(?i)\byes\b", "(?i)é|ß|k", r"\w+", r"\pL+", r"\d+", r"\s", ".", "(?m)^.|.$", "a|ab", "[^a]+?$"]
PATTERNS += [r"(\d)(\d)", "(x)?a", r"(?P<word>\pL+),", "(?:b)(a*)"]
TEXTS = ["", "Yes, ab baa 12\nyes\n", "Éé ẞ \u212a ٣\u00a0😀a"]
#: The second spec says that a prime has no factors, which a SAT solver takes very long to show.
ENDLESS = """MODULE main
FROZENVAR a : unsigned word[64]; b : unsigned word[64];
INVARSPEC a = a
INVARSPEC a < 0ud64_4294967296 & b < 0ud64_4294967296 -> a * b != 0ud64_4611686018427387847
"""


def test_the_whole_site_is_at_most_ten_megabytes_compressed(site):
    assert sum(len(gzip.compress(path.read_bytes())) for path in site.rglob("*") if path.is_file()) <= 10_000_000


def test_it_opens_on_a_result_without_python_and_recovers_from_a_failed_download(browser, host):
    browser.call("Storage.clearDataForOrigin", origin=host.url, storageTypes="all")
    host.broken = "pyodide.asm.wasm"
    browser.open(host.url)
    browser.wait_for("document.querySelector('#fault').textContent")
    assert "pyodide.asm.wasm could not be fetched" in browser.texts("#fault")[0]
    assert (browser.verdicts, len(browser.texts(".node"))) == (["false"], 5)
    host.broken = None
    browser.click("#run")
    assert len(browser.texts("#loading")) == 1
    browser.settle()
    assert (browser.verdicts, browser.texts("#fault p"), browser.texts("#loading")) == (["false"], [], [])
    browser.open("about:blank")


def test_every_example_gets_the_verdicts_that_it_gets_outside_the_browser(page):
    for work in examples():
        job = "check" if work["format"] == "smv" else "verify"
        html = "".join(event.get("html", "") for event in events_of({"job": job, "work": work, "options": OPTIONS}))
        native = page.value(
            f"[...new DOMParser().parseFromString({json.dumps(html)}, 'text/html').querySelectorAll('.badge')]"
            ".map(badge => badge.textContent)"
        )
        page.choose("work", work["title"])
        assert page.verdicts == native != [], work["title"]
        assert page.texts("#fault p") == [], work["title"]


def test_a_policy_points_at_the_call_that_breaks_it(page):
    page.choose("work", "A support agent that refunds without asking")
    assert "must match '(?i)\\byes\\b'" in page.texts(".details")[0]
    assert '"id": "c2"' in page.texts(".cm-line.bad")[0]
    assert page.texts(".grid .failed .number") == ["2"]


def test_patterns_find_what_they_find_outside_the_browser(page, tmp_path):
    def open_policy(rule, calls):
        policy = {
            "version": 2,
            "actions": ["say(text in string, pattern in string, found in list)"],
            "rules": {"r": {"say": rule}},
        }
        (tmp_path / "policy.json").write_text(json.dumps(policy))
        (tmp_path / "trace.json").write_text(json.dumps([{"name": "say", "arguments": call} for call in calls]))
        page.upload(tmp_path / "policy.json", tmp_path / "trace.json")

    calls = [
        {"text": text, "pattern": pattern, "found": find_all(text, pattern)} for text in TEXTS for pattern in PATTERNS
    ]
    open_policy("find_all(text, pattern) = found and matches(text, pattern) = (len(found) > 0)", calls)
    assert page.verdicts == ["valid"], page.texts("#results")
    open_policy("matches(text, '(?<=a)b')", calls[:1])
    assert "the pattern cannot be read" in page.texts("#fault")[0]


@pytest.mark.parametrize(("at", "verdict"), [("2026-07-01T15:30Z", "valid"), ("2026-07-01T16:30Z", "invalid")])
def test_time_zones_are_known_and_a_file_named_like_their_module_is_not_run(page, tmp_path, at, verdict):
    """Nothing before this test imports `zoneinfo`."""
    rules = {"office hours": {"call": "time(local(at, zone)) < 18:00"}}
    policy = {"version": 2, "actions": ["call(at in datetime, zone in string)"], "rules": rules}
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    (tmp_path / "zoneinfo.py").write_text(
        json.dumps([{"name": "call", "arguments": {"at": at, "zone": "Europe/Paris"}}])
    )
    page.upload(tmp_path / "policy.json", tmp_path / "zoneinfo.py")
    assert page.verdicts == [verdict]


def test_choosing_a_ctl_subformula_marks_its_states(page):
    page.choose("work", "A kettle, in CTL")
    assert page.texts(".subformulas small")[:3] == ["1 of 4 states", "3 of 4 states", "0 of 4 states"]
    page.click(".subformulas label:nth-of-type(2)")
    marks = "[...document.querySelectorAll('#cards > :first-child .node .holds')]"
    assert page.value(f"{marks}.filter(mark => mark.checkVisibility({{visibilityProperty: true}})).length") == 3


def test_a_check_lists_its_specs_and_marks_their_lines(page):
    page.choose("work", "A two-bit counter")
    assert page.texts("#specs .badge") == ["false", "false", "true"]
    assert page.texts(".cm-line.good") == ["LTLSPEC NAME returns := G F !hi"]
    assert page.texts(".token-keyword")[:2] == ["MODULE", "VAR"]


@pytest.mark.parametrize(
    ("title", "failing", "keyword"),
    [
        ("A release that ships untested code", "deploy(web, production)", "version"),
        ("A robot in the wrong room", "Unlock cellar", None),
    ],
)
def test_a_plan_shows_its_failing_step_in_the_editor(page, title, failing, keyword):
    page.choose("work", title)
    page.value("document.querySelector('.cm-scroller').scrollTop = 1e4")
    page.wait_for("document.querySelector('.cm-line.bad')")
    assert failing in page.texts(".cm-line.bad")[0]
    assert next(iter(page.texts(".token-keyword")), None) == keyword


def test_looking_inside_steps_through_the_bounds(page):
    page.choose("work", DOOR)
    page.press("#job-explain")
    assert (page.texts("output"), page.texts(".answer")) == (["k = 5"], ["Satisfiable."])
    page.click("[data-by='-1']")
    assert (page.texts("output"), page.texts(".answer")) == (["k = 4"], ["Unsatisfiable."])
    page.fill("2", "#bound")
    page.press("#run")
    assert page.texts("output") == ["k = 2"]


def test_looking_inside_a_true_spec_shows_its_proofs(page):
    page.choose("work", "A timer that counts in twos")
    page.press("#job-explain")
    page.choose("spec", "t != 7")
    assert page.texts(".proof h3")[1:] == ["By k-induction", "By IC3"]
    assert page.texts(".proof h4")[:5] == ["k = 1", "k = 2", "k = 3", "k = 4", "Round 1"]


def test_a_model_is_stepped_through_by_clicking(page):
    page.choose("work", "The water jugs puzzle")
    page.press("#job-step")
    page.press("#moves button")
    assert len(page.texts("#moves button")) == 6
    page.fill("big > 0", "#where")
    page.press("#run")
    assert page.texts("#moves button") == ["move = fill_big → big = 5"]
    page.press("#moves button")
    assert page.texts(".timeline tr:nth-child(2) > *") == ["big", "0", "5"]
    assert len(page.texts(".node.visited")) == 2
    page.press("#back")
    assert page.texts(".timeline th[scope=col]") == ["0"]


def test_an_error_is_marked_in_place_and_leads_there(page):
    page.write_model("MODULE main\nVAR ready : boolean;\nINVARSPEC redy\n")
    page.press("#run")
    assert page.texts("#fault button") == ["model.smv:3:11"]
    assert page.texts(".cm-lintRange-error") == ["redy"]
    page.click("#fault button")
    page.call("Input.insertText", text="ready | !ready -- ")
    page.key("Enter", 13, control=True)
    page.settle()
    assert (page.verdicts, page.texts(".cm-lintRange-error"), page.texts("#fault p")) == (["true"], [], [])


def test_an_error_in_another_file_opens_its_tab(page):
    page.choose("work", "A PDDL plan that works")
    page.click("#files button:nth-child(3)")
    page.fill("(define (problem p)\n(:domain nowhere) (:oops))")
    assert page.texts(".token-keyword")[:2] == ["define", "problem"]
    page.click("#files button")
    page.press("#run")
    assert page.texts("#files [aria-pressed=true]") == ["problem.pddl"]
    assert page.texts("#fault button")[0].startswith("problem.pddl:2:")


def test_files_are_opened_however_they_were_saved(page, tmp_path):
    plan = tmp_path / "plan"
    plan.write_text("; café\n" + (EXAMPLES / "pddl/invalid.plan").read_text(), encoding="utf-16", newline="\r\n")
    page.upload(EXAMPLES / "pddl/problem.pddl", plan, EXAMPLES / "pddl/domain.pddl")
    assert (page.texts("#files button"), page.verdicts) == (["plan", "domain.pddl", "problem.pddl"], ["invalid"])
    assert page.text.startswith("; café\n")


def test_the_report_dimacs_and_smv_are_downloaded(page, tmp_path):
    page.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.choose("work", "A robot in the wrong room")
    page.press("#job-explain")
    assert page.texts("#downloads button") == ["Report", "DIMACS", "SMV"]
    for place in (1, 2, 3):
        page.press(f"#downloads button:nth-child({place})")
    deadline = time.monotonic() + 60
    while {path.suffix for path in tmp_path.iterdir()} != {".html", ".cnf", ".smv"}:
        assert time.monotonic() < deadline, list(tmp_path.iterdir())
        time.sleep(0.05)
    assert "The plan is invalid" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "\np cnf " in next(tmp_path.glob("*.cnf")).read_text(encoding="utf-8")
    assert planproof.check(tmp_path / "model.smv").verdict == "false"


def test_it_works_by_keyboard(page):
    page.choose("work", DOOR)
    page.value("document.querySelector('#work').focus()")
    reached = []
    while "job-explain" not in reached and len(reached) < 20:
        page.key("Tab", 9)
        reached.append(page.value("document.activeElement.id || document.activeElement.role"))
    assert {"new", "open", "share", "textbox", "job-check", "job-explain"} <= set(reached)
    page.key("Enter", 13)
    page.settle()
    assert (page.texts("output"), page.value("document.activeElement.id")) == (["k = 5"], "job-explain")


@pytest.mark.parametrize(
    ("title", "job"),
    [("The water jugs puzzle", job) for job in ("check", "explain", "step")]
    + [("An upgrade with a loop and a wrong rollback", "verify")],
)
def test_it_fits_a_phone(page, title, job):
    page.resize(360)
    page.choose("work", title)
    page.press(f"#job-{job}")
    assert page.value("document.documentElement.scrollWidth") <= 360
    assert page.value("[...document.querySelectorAll('#results, .story')].every(e => e.scrollWidth <= e.clientWidth)")


def test_it_follows_light_and_dark(page):
    colours = []
    for scheme in ("dark", "light"):
        page.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        colours.append(page.value("getComputedStyle(document.querySelector('.cm-gutters')).backgroundColor"))
    assert colours == ["rgb(26, 30, 40)", "rgb(255, 255, 255)"]


def test_stop_keeps_the_verdicts_so_far_and_the_next_run_works(page):
    page.write_model(ENDLESS)
    page.click("#run")
    page.wait_for("document.querySelector('#specs .good')")
    page.click("#stop")
    assert (page.texts("#status"), page.texts("#specs .badge")) == (["Stopped."], ["true", "not checked"])
    assert page.verdicts == ["true"]
    page.choose("work", "A two-bit counter")
    assert page.verdicts == ["false", "false", "true"]


def test_a_worker_that_dies_is_explained_and_replaced(page):
    page.write_model(f"MODULE main VAR a : boolean;\nLTLSPEC {'X ' * 20_000}a")
    page.press("#run")
    assert "nests too deeply for a browser's stack" in page.texts("#fault")[0]
    assert page.text.endswith("X X a")
    page.choose("work", "A two-bit counter")
    assert page.verdicts == ["false", "false", "true"]
    # Pyodide logs its own death. Leaving the page forgets that.
    page.open("about:blank")


def test_a_shared_link_stays_text_and_leaves_the_users_work_alone(page, host):
    task = {"facts": {"ready": {"phrase": MARKUP}}, "actions": {"go": {}}, "goal": "ready", "plan": ["go"]}
    page.choose("new", "Task file")
    page.fill(json.dumps({"version": 1} | task))
    page.click("#share")
    page.wait_for("document.querySelector('dialog').open")
    link = page.value("document.querySelector('#link').value")
    page.key("Escape", 27)
    page.fill("# my own work")
    stored = page.value("({...localStorage})")
    page.open("about:blank")
    page.open(link, width=1280)
    page.wait_for("document.querySelector('.verdict')")
    assert (page.verdicts, page.texts(".grid th.unmet")) == (["invalid"], [MARKUP])
    assert page.value("document.querySelectorAll('img[src=x], #made').length") == 0
    assert page.value("({...localStorage})") == stored
    page.fill("# my copy of theirs")
    kept = page.value("Object.values(localStorage).join()")
    assert "# my own work" in kept and "# my copy of theirs" in kept
    assert page.value("location.hash") == ""
    assert [path for path in host.asked if "work=" in path] == []
    page.value(f"location.href = {json.dumps(link[:-20])}")
    page.wait_for("document.querySelector('#warning').textContent")
    assert ("cut short" in page.texts("#warning")[0], page.text) == (True, "# my copy of theirs")


def test_work_survives_a_reload_and_a_second_visit_needs_no_host(page, host):
    text = "MODULE main VAR kept : boolean; INVARSPEC kept"
    page.write_model(text)
    page.wait_for("navigator.serviceWorker.controller")
    page.call("Network.clearBrowserCache")
    host.broken = "/"
    try:
        page.reload()
        page.wait_for("document.querySelector('.verdict')")
    finally:
        host.broken = None
    assert (page.text, page.verdicts) == (text, ["false"])
