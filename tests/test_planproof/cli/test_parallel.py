"""Work on several processes."""

import multiprocessing
import os

import pytest

from planproof.parallel import in_order
from tests.support.workers import act

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


def lost(order, why):
    return why, None


@pytest.fixture(params=sorted({"spawn", multiprocessing.get_all_start_methods()[0]}))
def start_method(request, monkeypatch):
    monkeypatch.setattr(multiprocessing, "Process", multiprocessing.get_context(request.param).Process)


def test_results_keep_the_order_of_the_items(start_method):
    orders = ["sleep 0.2", *map(str, range(20))]
    answers, workers = zip(*in_order(act, orders, 2, lost), strict=True)
    assert list(answers) == orders
    assert len(set(workers) - {os.getpid()}) == 2


def test_one_job_starts_no_process():
    assert list(in_order(act, ["a", "b"], 1, lost)) == [("a", os.getpid()), ("b", os.getpid())]


def test_a_death_costs_one_item(start_method):
    answers = [answer for answer, _ in in_order(act, ["die", "die", "a", "die", "b"], 2, lost)]
    assert ["died" if "exit status 9" in answer else answer for answer in answers] == ["died", "died", "a", "died", "b"]


@pytest.mark.parametrize(("order", "raised"), [("fail", ValueError), ("interrupt", KeyboardInterrupt)])
def test_an_exception_comes_in_its_turn_and_ends_the_workers(order, raised):
    others = set(multiprocessing.active_children())
    results = in_order(act, ["sleep 0.1", order, "sleep 600"], 2, lost)
    assert next(results)[0] == "sleep 0.1"
    with pytest.raises(raised):
        next(results)
    assert set(multiprocessing.active_children()) <= others


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal for it")
def test_ctrl_c_lets_the_work_under_way_give_what_it_has(start_method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("planproof.parallel._SECONDS_TO_WIND_UP", 60)
    orders, answers = ["interrupt started", "toil started"], []
    with pytest.raises(KeyboardInterrupt):
        for answer, _ in in_order(act, orders, 2, lost, is_cut_short=lambda result: result[0] == "cut short"):
            answers.append(answer)
    assert answers == ["cut short"]


def test_with_one_job_a_result_that_was_cut_short_is_the_last():
    results = in_order(act, ["a", "b", "c"], 1, lost, is_cut_short=lambda result: result[0] == "b")
    assert [answer for answer, _ in results] == ["a", "b"]
