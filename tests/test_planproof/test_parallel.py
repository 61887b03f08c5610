"""Races between processes."""

import multiprocessing
import os
import time

import psutil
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


def spinner(connection):
    connection.send(os.getpid())
    while True:
        pass


def race_for_ever(connection):
    race(spinner, [connection, connection], 2, None, bool)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_busy_workers_end_when_their_parent_is_killed():
    ours, theirs = multiprocessing.Pipe()
    parent = multiprocessing.Process(target=race_for_ever, args=(theirs,))
    parent.start()
    workers = [psutil.Process(ours.recv()) for _ in range(2) if ours.poll(30)]
    parent.kill()
    parent.join()
    until = time.monotonic() + 10
    while (left := list(filter(is_running, workers))) and time.monotonic() < until:
        time.sleep(0.02)
    for worker in left:
        worker.kill()
    assert (len(workers), left) == (2, [])
