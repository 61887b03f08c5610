"""Random tasks are written in every style and read back, whole or with one line changed."""

from hypothesis import assume, given
from hypothesis import strategies as st

from planproof.plans.verification import verify_task
from tests.support.english import ROLES, Style, judge, meaning, read, refusal, sketches, styles, write
from translator.task import Untranslatable

STRAY_LINES = [
    "Also, legal has to sign off first.",
    "Never do the same thing twice",
    "Careful",
    "Hurry.",
    "- Weekends excluded",
    "# Skip the next line",
    "Once it rains, everything is wet.",
    "To perform any action, I need to be awake.",
    "The above plan is wrong.",
    "...",
    "[PLAN]",
]
ASIDES = [
    " unless it rains",
    " or zorp",
    " twice",
    " (roughly)",
    " on weekdays",
    " is false",
    " after lunch",
    "?",
    ", not zorp",
    ", hopefully",
    ", for now",
    ", and approval is needed from finance",
    " but only at night",
]


def words_shown(sketch):
    """The actions and parameters that the rules name, and the ways in which they use each fact."""
    shown = set()
    for verb, (_, roles) in sketch.actions.items():
        for role in ROLES:
            for name, arguments in roles[role]:
                shown |= {verb, (name, role), *((verb, at) for at in arguments)}
    return shown


@given(sketches(), styles)
def test_a_task_is_read_back_from_every_style(sketch, style):
    assert meaning(read(write(sketch, style))) == sketch.meaning()


@given(sketches())
def test_the_checker_judges_what_is_read_as_a_simulation_does(sketch):
    task = read(write(sketch))
    step, unmet = judge(task)
    result = verify_task(task)
    assert result.verdict == ("invalid" if unmet else "valid")
    if unmet:
        assert (result.failure.step, len(result.failure.unmet)) == (step, len(unmet))


@given(sketches(), styles, st.sampled_from(STRAY_LINES), st.data())
def test_a_stray_line_is_refused_anywhere(sketch, style, stray, data):
    lines = write(sketch, style._replace(fenced=False, width=None)).splitlines()
    assert meaning(read("\n".join(lines))) == sketch.meaning()
    lines.insert(data.draw(st.integers(1, len(lines))), stray)
    assert refusal("\n".join(lines)).startswith("cannot read line ")


@given(sketches(), styles, st.sampled_from(ASIDES), st.data())
def test_an_aside_is_refused_after_any_list_or_step(sketch, style, aside, data):
    lines = write(sketch, style._replace(stop="", fenced=False, case=str, step_marker="")).splitlines()
    openings = ("To perform", "Once", "As initial", "My goal", *sketch.actions)
    start = lines.index("I have the following restrictions on my actions:")
    at = data.draw(st.sampled_from([at for at in range(start, len(lines)) if lines[at].startswith(openings)]))
    assume(not lines[at].endswith((":", ", ")))
    assert meaning(read("\n".join(lines))) == sketch.meaning()
    lines[at] += aside
    assert "cannot read line " in refusal("\n".join(lines))


@given(sketches(), st.data())
def test_a_removed_rule_gives_the_task_without_it_or_is_refused(sketch, data):
    rules = [(verb, role) for verb, (_, roles) in sketch.actions.items() for role in ROLES if roles[role]]
    lines = write(sketch).splitlines()
    places = [at for at, line in enumerate(lines) if line.startswith(("To perform", "Once"))]
    at, (verb, role) = data.draw(st.sampled_from(list(zip(places, rules, strict=True))))
    del lines[at]
    wording, roles = sketch.actions[verb]
    changed = sketch._replace(actions={**sketch.actions, verb: (wording, {**roles, role: []})})
    assert meaning(read(write(sketch))) == sketch.meaning()
    try:
        assert meaning(read("\n".join(lines))) == changed.meaning()
    except Untranslatable:
        assert words_shown(changed) != words_shown(sketch)


@given(sketches(), st.sampled_from(ROLES), st.data())
def test_an_added_rule_gives_the_task_with_it(sketch, role, data):
    verb = data.draw(st.sampled_from(list(sketch.actions)))
    wording, roles = sketch.actions[verb]
    alone = sketch._replace(
        actions={verb: (wording, {each: roles["adds"] * (each == role) for each in ROLES})}, plan=[]
    )
    (rule,) = (line for line in write(alone).splitlines() if line.startswith(("To perform", "Once")))
    changed = sketch._replace(actions={**sketch.actions, verb: (wording, {**roles, role: roles[role] + roles["adds"]})})
    assert meaning(read(write(sketch).replace("\n\nAs initial", f"\n{rule}\nAs initial"))) == changed.meaning()


@given(sketches(), st.data())
def test_a_rule_turned_around_gives_the_new_task(sketch, data):
    verb = data.draw(st.sampled_from(list(sketch.actions)))
    wording, roles = sketch.actions[verb]
    rule = f"Once {verb} action is performed the following facts will be "
    text = write(sketch, Style()).replace(rule + "true", rule + "false")
    turned = {**roles, "adds": [], "removes": roles["adds"] + roles["removes"]}
    assert meaning(read(text)) == sketch._replace(actions={**sketch.actions, verb: (wording, turned)}).meaning()
