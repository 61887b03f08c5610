"""The examples that the page offers. It opens on the first."""

from __future__ import annotations

import json
from pathlib import Path

from playground.jobs import Json, Session
from playground.opening import FORMATS

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"

_ROLES = ("input", "domain", "problem")
#: Title, format, and the files under examples/, in the order of their roles.
_GALLERY = [
    ("A lift door that may never close", "smv", "tutorial/door.smv"),
    ("A two-bit counter", "smv", "tutorial/counter.smv"),
    ("A timer that counts in twos", "smv", "tutorial/timer.smv"),
    ("Nine lamps, and the pigeonhole principle", "smv", "tutorial/lamps.smv"),
    ("A counter from 0 to 3", "smv", "smv/counter.smv"),
    ("The water jugs puzzle", "smv", "smv/jugs.smv"),
    ("Peterson's mutual exclusion", "smv", "smv/peterson.smv"),
    ("A kettle, in CTL", "smv", "smv/kettle.smv"),
    ("A retry loop with a dead end", "smv", "smv/retry.smv"),
    ("A robot in the wrong room", "english", "english/robot-invalid.txt"),
    ("A robot that gets there", "english", "english/robot-valid.txt"),
    ("A robot's task with an unreadable line", "english", "english/robot-unreadable.txt"),
    ("A release that ships untested code", "task", "release/invalid.yaml", "release/domain.yaml"),
    ("A release that keeps the rules", "task", "release/valid.yaml", "release/domain.yaml"),
    ("An agent's tool calls that skip staging", "task", "release/tool-calls.json", "release/domain.yaml"),
    ("A migration that may lose data", "task", "migration/invalid.yaml", "migration/domain.yaml"),
    ("A migration that is safe in every run", "task", "migration/valid.yaml", "migration/domain.yaml"),
    ("Two agents that race", "task", "agents/invalid.yaml", "agents/domain.yaml"),
    ("Two agents that take turns", "task", "agents/valid.yaml", "agents/domain.yaml"),
    ("An upgrade with a loop and a wrong rollback", "task", "rolling-upgrade/invalid.yaml"),
    ("An upgrade that is safe on every branch", "task", "rolling-upgrade/valid.yaml"),
    ("Two agents that deadlock", "task", "two-locks/invalid.yaml"),
    ("Two agents that take their locks in order", "task", "two-locks/valid.yaml"),
    ("A day out that runs past closing time", "task", "timed/day_out.yaml"),
    ("An agent's payments, against a budget", "trace", "payments/trace.json", "payments/policy.yaml"),
    ("A support agent that refunds without asking", "trace", "refunds/trace.json", "refunds/policy.yaml"),
    ("A PDDL plan that fails", "pddl", "pddl/invalid.plan", "pddl/domain.pddl", "pddl/problem.pddl"),
    ("A PDDL plan that works", "pddl", "pddl/valid.plan", "pddl/domain.pddl", "pddl/problem.pddl"),
    ("A timed PDDL plan that is too late", "pddl", "timed/late.plan", "timed/domain.pddl", "timed/problem.pddl"),
    ("A timed PDDL plan that works", "pddl", "timed/valid.plan", "timed/domain.pddl", "timed/problem.pddl"),
]
#: Those of the page's controls when it opens.
OPTIONS: Json = {"engine": "auto", "bound": None, "spec": 0, "encoding": "linear", "path": [], "where": ""}


def examples() -> list[Json]:
    return [
        {
            "title": title,
            "format": format,
            "files": [*map(_file, _ROLES, paths), *FORMATS[format]["files"][len(paths) :]],
        }
        for title, format, *paths in _GALLERY
    ]


def _file(role: str, path: str) -> Json:
    return {"role": role, "name": Path(path).name, "text": (EXAMPLES / path).read_text(encoding="utf-8")}


def events_of(request: Json) -> list[Json]:
    """What the browser's worker would answer, worked out in this process."""
    events: list[Json] = []
    Session(lambda event: events.append(json.loads(event))).handle(json.dumps(request))
    return events
