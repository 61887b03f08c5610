"""The playground's Python, without a browser. `playground/tests/` has the tests of the built site."""

from base64 import b64encode

import pytest

from playground.build import build
from playground.gallery import EXAMPLES, OPTIONS, events_of, examples
from playground.opening import FORMATS
from playground.packages import HERE, BuildError, requirements


def new_work(format, text=None, name=None):
    first, *others = FORMATS[format]["files"]
    files = [first | {"text": text or first["text"], "name": name or first["name"]}, *others]
    return {"title": "", "format": format, "files": files}


def answers(job, work, kind, **options):
    events = events_of({"job": job, "work": work, "options": OPTIONS | options})
    return [event for event in events if event["type"] == kind]


def open_files(*paths, current="smv"):
    uploads = [{"name": path.name, "base64": b64encode(path.read_bytes()).decode()} for path in paths]
    return events_of({"job": "open", "work": new_work(current), "uploads": uploads})[0]


@pytest.mark.parametrize("work", examples(), ids=lambda work: work["title"])
def test_an_examples_files_are_recognised_when_they_are_opened(work, tmp_path):
    for file in work["files"]:
        if file["text"]:
            (tmp_path / file["name"]).write_text(file["text"], encoding="utf-8-sig", newline="\r\n")
    assert open_files(*tmp_path.iterdir())["work"] | {"title": work["title"]} == work


def test_one_file_joins_the_work_that_is_open():
    work = open_files(EXAMPLES / "release/domain.yaml", current="task")["work"]
    assert [file["text"][:12] for file in work["files"]] == ["version: 1\nf", "# A release "]


def test_a_trace_is_not_taken_for_a_task_by_the_names_of_its_arguments(tmp_path):
    (trace := tmp_path / "log.json").write_text('[{"name": "subscribe", "arguments": {"plan": "gold", "goal": 1}}]')
    work = open_files(trace, EXAMPLES / "refunds/policy.yaml")["work"]
    assert (work["format"], [file["name"] for file in work["files"]]) == ("trace", ["log.json", "policy.yaml"])


def test_two_models_are_not_opened_as_one():
    assert "do not make one input" in open_files(EXAMPLES / "smv/jugs.smv", EXAMPLES / "smv/retry.smv")["message"]


@pytest.mark.parametrize(("job", "format", "verdict"), [("check", "smv", "true"), ("verify", "task", "valid")])
def test_new_work_starts_out_right(job, format, verdict):
    assert f'class="badge good">{verdict}<' in answers(job, new_work(format), "html")[0]["html"]


@pytest.mark.parametrize(
    "work", [work for work in examples() if work["format"] != "smv"], ids=lambda work: work["title"]
)
def test_a_plan_in_the_gallery_can_be_looked_into_unless_it_is_unreadable(work):
    assert bool(answers("explain", work, "error", bound=2)) == ("unreadable" in work["title"])


@pytest.mark.parametrize("job", ["check", "explain", "step"])
def test_an_error_has_its_place(job):
    (error,) = answers(job, new_work("smv", "MODULE main\nVAR on : boolean;\nINVARSPEC onn"), "error")
    assert (error["file"], error["line"], error["column"]) == ("model.smv", 3, 11)


def test_a_model_with_no_spec_is_told_to_add_one():
    (error,) = answers("explain", new_work("smv", "MODULE main VAR on : boolean;"), "error")
    assert "add an LTLSPEC" in error["message"]


def test_a_name_from_a_link_cannot_leave_the_working_folder(tmp_path):
    assert answers("check", new_work("smv", name=str(tmp_path / "m.smv")), "mark")[0]["file"] == "m.smv"
    assert list(tmp_path.iterdir()) == []


def test_a_move_is_replayed_under_the_filter_that_offered_it():
    work = new_work("smv", "MODULE main VAR x : 0..99; TRANS next(x) = x + 1")
    (first,) = answers("step", work, "moves")
    assert (len(first["moves"]), first["more"]) == (50, True)
    assert answers("step", work, "moves", path=[[0, "x = 98"]])[0]["moves"] == [{"inputs": [], "changes": ["x = 99"]}]
    assert answers("step", work, "moves", path=[[0, "x = 98"], [0, ""]])[0]["moves"] == []


def test_each_dependency_is_pinned_or_left_out():
    pinned = {line.partition("==")[0].lower() for line in (HERE / "pins.txt").read_text().splitlines()}
    assert set(requirements()) - pinned == set(), "add it to playground/pins.txt, or to LEFT_OUT in packages.py"


def test_the_site_is_not_built_over_other_files(tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    with pytest.raises(BuildError, match="not empty"):
        build(tmp_path)
