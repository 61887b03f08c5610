"""From a task to the one that the compiler and the simulator take."""

from __future__ import annotations

from translator.task import Task, Untranslatable
from translator.timing.clock_time import time_words
from translator.timing.detect import in_clock_time, is_timed
from translator.timing.rewriting.events import Happenings, stamped
from translator.timing.rewriting.happenings import happenings
from translator.timing.rewriting.schedule import scheduled, with_times
from translator.values import show


def unfolded(task: Task) -> Happenings:
    return scheduled(task) if in_clock_time(task) else happenings(task)


def one_model(task: Task) -> Task:
    if task.problem.ranges:
        reason = "a plan with an unknown starting number has one model for each case; give the number a value"
        raise Untranslatable(reason, "unsupported")
    return unfolded(task).task if is_timed(task) else task


def step_times(task: Task) -> list[str]:
    """When each step runs, as a column to stand before its words."""
    steps, words = (with_times(task), time_words) if in_clock_time(task) else (stamped(task), show)
    texts = []
    for step in steps:
        start, action = step.start or 0, task.domain.actions.get(step.action)
        lasts = step.duration and (task.domain.case_sensitive or (action and action.span))
        first, last = words(start), words(start + (step.duration or 0))
        texts.append(f"{first} to {last.removeprefix(first.rpartition(' ')[0] + ' ')}" if lasts else first)
    width = max(map(len, texts), default=0)
    return [f"{text:<{width}}  " for text in texts]
