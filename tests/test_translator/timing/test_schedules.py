"""Clock time in task files: overlaps, opening hours and deadlines."""

from itertools import combinations
from random import Random

import pytest

from planproof import InputError, verify
from tests.support.cli import ROOT
from translator.taskfile import write_task
from translator.timing.clock_time import read_duration, read_time, time_words
from translator.wording.describe import describe_task

WARD = {
    "objects": {"nurse": ["ann", "bo"]},
    "facts": {"open": None, "on_duty": "0..5", "done(nurse)": None},
    "actions": {
        "shift(nurse)": {
            "takes": "at most 12 h",
            "uses": "nurse",
            "at_start": "on_duty += 1",
            "effects": ["on_duty -= 1", "done(nurse)"],
        },
        "visit": {"takes": "30 min", "throughout": "open"},
        "soak": {"uses": []},
        "talk": {},
    },
    "initial": "on_duty = 0",
}


def run(*plan, **problem):
    steps = [dict(zip(("action", "start", "end"), step.split(", "), strict=False)) for step in plan]
    return verify({**WARD, **problem, "goal": [], "plan": steps})


def failure(*plan, **problem):
    result = run(*plan, **problem)
    assert result.confirmed_by == "simulation", result.reason
    return result.failure and (result.failure.kind, result.failure.step, result.failure.time)


def test_steps_overlap_only_if_they_use_different_things():
    assert failure("shift(ann), 08:00, 16:00", "shift(bo), 09:00, 10:00", "shift(ann), 16:00, 17:00") is None
    assert failure("soak, 08:00, 16:00", "soak, 09:00, 10:00", "talk, 09:00, 10:00") is None
    assert failure("talk, 09:00, 10:00", "talk, 08:00, 09:01") == ("precondition", 1, "09:00")
    found = run("shift(ann), 2026-05-04 22:00, 06:00", "shift(ann), 2026-05-05 05:59, 07:00").failure
    assert (found.step, found.other_step, found.phase) == (2, 1, "overlap")
    assert found.message == "it overlaps step 1, shift(ann), which runs until 2026-05-05 06:00, and both use ann"


@pytest.mark.parametrize(
    ("start", "hours", "time"),
    [
        ("09:00", "09:00-09:30", None),
        ("09:01", "09:00-09:30", "09:30"),
        ("08:59", "9am - 5pm", "08:59"),
        ("11:45", ["09:00-12:00", "12:00-13:00"], None),
        ("11:45", "09:00-12:00, 13:00-17:00", "12:00"),
        ("11:30", "1:00-5:00pm", "11:30"),
        ("11:30", "9-5pm", None),
        ("21:00", "10-2am", "21:00"),
        ("11:30", "09:00-10:00pm", None),
        ("day 3 11:30", "9am-noon", None),
        ("2026-05-05 13:00", "Mon 9am-noon, 1-5pm; Tue 09:00-12:00", "2026-05-05 13:00"),
        ("2026-05-04 13:00", "Mon 9am-noon, 1-5pm; Tue 09:00-12:00", None),
        ("23:45", "00:00-24:00", None),
        ("01:00", "22:00-02:00", None),
        ("2026-05-04 10:00", "Mon-Fri 09:00-17:00", None),
        ("2026-05-04 10:00", "Tue-Sun 09:00-17:00", "2026-05-04 10:00"),
        ("2026-05-04 01:00", "Fri, Sunday 22:00-02:00", None),
        ("2026-05-04 10:00", "2026-05-03 09:00 to 2026-05-04 10:15", "2026-05-04 10:15"),
    ],
)
def test_opening_hours(start, hours, time):
    assert failure(f"visit, {start}", hours={"open": hours}) == (time and ("precondition", 1, time))


@pytest.mark.parametrize(("handover", "expected"), [("14:00", None), ("14:01", ("rule", 1, "14:00"))])
def test_a_rota_has_no_gap(handover, expected):
    rota = {"hours": {"open": "08:00-20:00"}, "rules": {"staffed": "always (open -> on_duty >= 1)"}}
    assert failure("shift(ann), 08:00, 14:00", f"shift(bo), {handover}, 20:00", **rota) == expected


@pytest.mark.parametrize(
    "rule",
    [
        "not F (open and on_duty = 0)",
        "(always (open -> on_duty >= 1)) and (never talk)",
        "always (open -> on_duty >= 1) after shift(ann)",
        "always on_duty >= 1 after shift(ann) until done(bo)",
        "(open -> on_duty >= 1) U done(bo)",
        "G (done(bo) -> H (open -> on_duty >= 1))",
        "(G (open -> on_duty >= 1)) <-> (F done(bo))",
    ],
)
def test_a_handover_is_no_gap_however_the_rule_is_put(rule):
    rota = {"hours": {"open": "08:00-20:00"}, "rules": {"staffed": rule}}
    assert failure("shift(ann), 08:00, 14:00", "shift(bo), 14:00, 20:00", **rota) is None
    assert failure("shift(ann), 08:00, 14:00", "shift(bo), 14:01, 20:00", **rota)[0] == "rule"


TOWN = {
    "objects": {"place": ["home", "docks", "park"]},
    "facts": {"here(place)": None},
    "actions": {"walk(a in place, b in place)": {"takes": "1 h", "at_start": "not here(a)", "effects": "here(b)"}},
    "initial": "here(home)",
    "goal": [],
    "plan": [{"action": "walk(home, docks)", "start": "09:00"}, "walk(docks, park)", "walk(park, home)"],
}


@pytest.mark.parametrize(
    ("problem", "verdict"),
    [
        ({"rules": "never here(docks)"}, "invalid"),
        ({"rules": "never here(docks) before here(park)"}, "invalid"),
        ({"rules": "always not (here(docks) or here(park))"}, "invalid"),
        ({"rules": "never any(here(p) for p in place)", "initial": []}, "invalid"),
        ({"rules": "eventually here(docks)"}, "valid"),
        ({"deadlines": {"here(docks)": "10:00"}}, "valid"),
        ({"deadlines": {"here(home)": "12:00"}}, "valid"),
        ({"deadlines": {"here(home)": "11:59"}}, "invalid"),
        ({"deadlines": {"not here(park)": "10:30"}}, "valid"),
    ],
)
def test_passing_through_counts_and_setting_out_does_not(problem, verdict):
    assert verify({**TOWN, **problem}).verdict == verdict


@pytest.mark.parametrize(("end", "verdict"), [("16:59", "valid"), ("17:00", "invalid")])
def test_the_goal_is_judged_when_the_last_step_ends(end, verdict):
    plan = [{"action": "talk", "start": "16:00", "end": end}]
    assert verify({**WARD, "hours": {"open": "09:00-17:00"}, "goal": "open", "plan": plan}).verdict == verdict


def test_a_plan_needs_no_start_if_nothing_reads_the_clock():
    assert verify({**TOWN, "plan": TOWN["plan"][1:]}).valid
    assert verify({**TOWN, "plan": TOWN["plan"][1:], "deadlines": {"here(park)": "10:00"}}).failure.kind == "malformed"
    late = {"actions": {"eat": {"takes": "1 h", "requires": "end <= 20:00"}}, "goal": [], "plan": ["eat"]}
    assert verify(late).failure.kind == "malformed"


def test_steps_with_no_duration_that_follow_one_another_are_judged_in_turn():
    till = {
        "facts": {"cash": "-5..5"},
        "actions": {"pay": {"effects": "cash -= 1"}, "earn": {"effects": "cash += 1"}},
        "initial": "cash = 0",
        "rules": "always cash >= 0",
        "goal": [],
    }
    pay = {"action": "pay", "start": "09:00"}
    assert verify({**till, "plan": [pay, "earn"]}).failure.step == 1
    assert verify({**till, "plan": [pay, {**pay, "action": "earn"}]}).valid


def test_an_unknown_action_is_told_from_the_domains_own():
    assert run("visit, 09:00", "zzz, 10:00", hours={"open": "9am-5pm"}).failure.message.endswith("visit, soak, talk")


@pytest.mark.parametrize(("end", "verdict"), [("10:30", "valid"), ("10:31", "invalid")])
def test_a_condition_takes_the_short_units(end, verdict):
    work = {"uses": [], "requires": "duration <= 1 h 30 min"}
    plan = [{"action": "work", "start": "09:00", "end": end}]
    assert verify({"actions": {"work": work}, "goal": [], "plan": plan}).verdict == verdict


def test_an_end_may_be_on_a_later_day():
    assert failure("shift(ann), day 2 22:00, day 3 06:00", "shift(ann), 60 h, 62 h") is None


@pytest.mark.parametrize(("deadline", "expected"), [("14:00", None), ("13:59", ("rule", None, "13:59"))])
def test_a_deadline(deadline, expected):
    assert failure("shift(ann), 08:00, 14:00", deadlines={"done(ann)": deadline}) == expected


def test_a_step_with_no_start_follows_the_one_before():
    assert failure("talk, 08:00, 09:00", "visit", "visit", hours={"open": "09:00-09:50"}) == (
        "precondition",
        3,
        "09:50",
    )


def test_durations_are_limited_and_needed():
    assert failure("shift(ann), 08:00, 20:01") == ("precondition", 1, "08:00")
    assert failure("shift(ann), 08:00")[0] == failure("visit", hours={"open": "9am-5pm"})[0] == "malformed"


def test_rules_see_steps_in_the_order_of_time():
    rules = {"order": "never shift(bo) before shift(ann)"}
    assert failure("shift(bo), 09:00, 10:00", "shift(ann), 08:00, 10:00", rules=rules) is None
    assert failure("shift(ann), 09:00, 10:00", "shift(bo), 08:00, 10:00", rules=rules) == ("rule", 2, "08:00")


@pytest.mark.parametrize(
    ("plan", "problem", "reason"),
    [
        (["visit, 09:00", "visit, 2026-05-04 10:00"], {}, "a date"),
        (["visit, 09:00"], {"hours": {"open": "Mon 09:00-17:00"}}, "depend on the day"),
        (["talk, 23:00, 00:30"], {"deadlines": {"open": "01:00"}}, "next day"),
        (["talk, 09:00, 10:00"], {"rules": {"soon": "G (talk -> X open)"}}, "next or the previous step"),
    ],
)
def test_what_is_unclear_is_unknown(plan, problem, reason):
    result = run(*plan, **problem)
    assert result.verdict == "unknown" and reason in result.reason


@pytest.mark.parametrize(
    ("step", "problem", "message"),
    [
        ("talk, 25:00", {}, "not a time"),
        ("talk, 9:00, 5:00", {}, "add am or pm"),
        ("talk, 09:00", {"hours": {"open": "9:00-5:00"}}, "add am or pm"),
        ("talk, 09:00", {"hours": {"open": "2026-05-04 09:00-10:00, 11:00-12:00"}}, "its date"),
        ("talk, 2026-02-30 09:00", {}, "not a time"),
        ("talk, 2026-05-04T09:00Z", {}, "one zone"),
        ("talk, 2026-05-04 09:00, 2026-05-03 09:00", {}, "ends before it starts"),
        ("talk, 09:00", {"hours": {"open": "Mo 09:00-10:00"}}, "not a day"),
        ("talk, 09:00", {"hours": {"open": "9-5"}}, "write hours as"),
        ("talk, 09:00", {"hours": {"on_duty": "09:00-10:00"}}, "true or false"),
    ],
)
def test_errors(step, problem, message):
    with pytest.raises(InputError, match=message):
        run(step, **problem)


def test_a_logs_duration_is_still_ignored():
    assert verify({"actions": {"talk": {}}, "goal": [], "plan": [{"action": "talk", "duration": "0.25"}]}).valid


def test_times_and_durations_as_people_write_them():
    assert {read_duration(text) for text in ("90 min", "1.5 hours", "1h 30m", "1h30min", "PT1H30M", "5400 s")} == {90}
    assert {read_duration(text) for text in ("90", "", "P", "1 month", "-1 h")} == {None}
    assert [time_words(read_time(text)) for text in ("12 am", "12:30 PM", "9:05:30")] == ["00:00", "12:30", "09:05:30"]


def test_random_rotas_agree_with_arithmetic_on_intervals():
    seen = set()
    for random in map(Random, range(60)):
        shifts = [(random.choice(["ann", "bo"]), at := random.randint(8, 12), at + random.randint(1, 3)) for _ in "abc"]
        clash = any(a[0] == b[0] and a[1] < b[2] and b[1] < a[2] for a, b in combinations(shifts, 2))
        gap = not all(any(start <= hour < end for _, start, end in shifts) for hour in range(10, 13))
        rota = {"hours": {"open": "10:00-13:00"}, "rules": {"staffed": "always (open -> on_duty >= 1)"}}
        found = failure(*[f"shift({who}), {start}:00, {end}:00" for who, start, end in shifts], **rota)
        assert (found and found[0]) in ({"precondition"} if clash else set()) | ({"rule"} if gap else set()) or (
            (found, clash, gap) == (None, False, False)
        )
        seen.add(found and found[0])
    assert seen == {None, "precondition", "rule"}


def test_all_failures_lists_each_overlap_and_each_unmet_condition_once():
    times = [("08:00", "16:00"), ("09:00", "10:00"), ("11:00", "12:00")]
    plan = [{"action": "shift(ann)", "start": start, "end": end} for start, end in times]
    plan += [{"action": "visit", "start": "08:45"}]
    found = verify({**WARD, "goal": [], "plan": plan}, all_failures=True).failures
    assert [(each.step, each.other_step, each.time) for each in found] == [
        (4, None, "08:45"),
        (2, 1, "09:00"),
        (3, 1, "11:00"),
    ]


RECIPE = {
    "objects": {"dish": ["pie"]},
    "facts": {"ready(dish)": "time", "lit": None, "needs(dish)": "duration = 45 minutes"},
    "actions": {
        "bake(d in dish)": {"takes": "at least needs(d)", "uses": ["d", "oven"], "effects": "ready(d) := end"},
        "rest": {"throughout": [], "effects": "lit"},
    },
    "hours": {"lit": ["22:00-02:00", "10:00-24:00"]},
    "deadlines": {"lit": "30 h"},
    "goal": [],
    "plan": [
        {"action": "bake(pie)", "start": "10:00:30", "duration": "50 min", "agent": "cook"},
        {"action": "rest", "start": "26 h", "duration": "1 h"},
    ],
}


@pytest.mark.parametrize("given", [RECIPE, ROOT / "examples/timed/day_out.yaml"], ids=["recipe", "day out"])
def test_a_schedule_is_written_back_as_it_was_read(given):
    first = verify(given)
    again = verify(write_task(first.task))
    assert again.task.domain.actions == first.task.domain.actions
    assert (again.task.problem, again.feedback()) == (first.task.problem, first.feedback())
    assert [(step.start, step.duration) for step in again.task.plan] == [
        (step.start, step.duration) for step in first.task.plan
    ]


def test_a_schedule_is_read_back_in_english():
    words = describe_task(verify(ROOT / "examples/timed/day_out.yaml").task)
    for said in ("lasts: at most", "needs throughout: open <p>", "Thu 18:00-21:45", "by 19:00", "12:30; for 30 min"):
        assert said in words
