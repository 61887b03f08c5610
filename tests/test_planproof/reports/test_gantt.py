"""The Gantt chart of a timed plan, and the plots of its quantities."""

import re

import pytest

from planproof import load_domain, verify
from planproof.plans.result import with_grid
from planproof.reports.html.gantt import gantt
from tests.support.cli import ROOT, run_cli

EXAMPLE = ROOT / "examples/timed"
COURIER = load_domain(EXAMPLE / "domain.pddl", EXAMPLE / "problem.pddl")


def test_the_failure_is_marked_where_its_cause_ends():
    chart = gantt(with_grid(COURIER.verify(EXAMPLE / "late.plan")).course, 700)
    *done, failed, window = chart.bars
    assert [bar.status for bar in (*done, failed, window)] == ["done"] * 4 + ["failed", "blamed"]
    assert (window.tooltip, chart.failure[1]) == ("open florist: 2 to 4", "4")
    assert failed.x < chart.failure[0] == pytest.approx(window.x + window.width, abs=0.1)
    assert chart.failure[0] < failed.x + failed.width


def test_a_quantity_is_followed_up_to_the_failure_that_reads_it():
    (charge,) = with_grid(COURIER.verify(EXAMPLE / "flat.plan")).course.quantities
    assert charge == ("charge", [(0, 14), (1.25, 4)], True)


def test_a_long_plan_shows_the_steps_round_its_failure():
    plan = [{"action": "talk", "start": f"{minute} min", "duration": "1 min"} for minute in [*range(200), 150]]
    course = with_grid(verify({"actions": {"talk": {}}, "goal": [], "plan": plan})).course
    assert [each.number for each in course.stretches if each.status == "failed"] == [151, 201]
    assert len(course.stretches) + course.hidden_stretches == 201 > 2 * len(course.stretches)


def test_the_page_has_the_chart_in_clock_time(tmp_path):
    run_cli("verify", EXAMPLE / "day_out.yaml", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.search(r'class="bar failed"><title>4 visit\(orsay\): 2026-05-06 16:20 to 2026-05-06 18:20<', page)
    assert ">15:00</text>" in page


def test_a_steps_words_stay_text():
    plan = [{"action": "<script>", "start": "09:00"}, {"action": "talk", "start": "08:00"}]
    shown = verify({"actions": {"talk": {}}, "goal": [], "plan": plan})._repr_html_()
    assert 'class="gantt"' in shown and "<script>" not in shown


def test_with_all_failures_every_overlap_is_marked():
    plan = [{"action": "talk", "start": f"{hour}:00", "duration": "90 min"} for hour in (8, 9, 12, 13, 16)]
    result = verify({"actions": {"talk": {}}, "goal": [], "plan": plan}, all_failures=True)
    assert [each.status for each in with_grid(result).course.stretches] == ["failed"] * 4 + ["done"]
    assert 'class="gantt"' in result._repr_html_()
