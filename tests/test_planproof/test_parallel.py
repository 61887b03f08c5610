"""Races between processes."""

import multiprocessing
import os
import time

import pytest

from planproof.parallel import race


def runner(item):
    seconds, answer = item
    time.sleep(seconds)
    return os._exit(1) if answer == "dies" else answer


@pytest.mark.parametrize(
    ("items", "jobs", "result"),
    [
        ([(600, "slow"), (0, "no idea"), (0.1, "good")], 3, "good"),
        ([(0.2, "no idea either"), (0, "dies"), (600, "good")], 3, "no idea either"),
        ([(0.1, "alone"), (0, "good")], 1, "alone"),
    ],
)
def test_the_first_good_result_or_that_of_the_first_item_ends_a_race(items, jobs, result):
    before = set(multiprocessing.active_children())
    assert race(runner, items, jobs, lambda item, why: "lost", lambda answer: answer == "good") == result
    assert set(multiprocessing.active_children()) <= before
