"""Proofs of plans that branch and loop: `python -m benchmarks.branching`."""

from __future__ import annotations

from time import process_time
from typing import Any

import planproof

Data = dict[str, Any]


def rolling_upgrade(nodes: int, forgets_last: bool = False) -> Data:
    """Each node is polled until it is idle, upgraded with up to three tries, and rolled back if it stays broken."""
    upgrade = [
        "drain(n)",
        {"repeat": ["poll(n)"], "until": "idle(n)"},
        {"repeat": ["upgrade(n)"], "until": "not broken(n)", "at_most": 3},
        {"if": "broken(n)" + f" and n != web{nodes}" * forgets_last, "then": ["roll_back(n)"]},
        "resume(n)",
    ]
    return {
        "objects": {"node": [f"web{number}" for number in range(1, nodes + 1)]},
        "facts": {f"{name}(node)": {} for name in ("serving", "idle", "upgraded", "broken")},
        "actions": {
            "drain(node)": {"requires": ["serving(other) for other in node"], "effects": ["not serving(node)"]},
            "poll(node)": {"effects": [{"one_of": ["idle(node)", []], "fair": True}]},
            "upgrade(node)": {
                "requires": ["idle(node)"],
                "effects": ["upgraded(node)", {"one_of": ["not broken(node)", "broken(node)"]}],
            },
            "roll_back(node)": {"requires": ["upgraded(node)"], "effects": ["not upgraded(node)", "not broken(node)"]},
            "resume(node)": {"effects": ["serving(node)", "not idle(node)"]},
        },
        "initial": ["serving(_)"],
        "goal": "serving(n) for n in node",
        "rules": ["never serving(n) and broken(n) for n in node"],
        "plan": [{"for": "n in node", "do": upgrade}],
    }


def workflow(nodes: int, last_is_fair: bool = True) -> Data:
    """Stages of five nodes. A review may send the work back within its stage, or to the stage before."""
    stages = [f"s{number}" for number in range(nodes // 5)]
    graph: Data = {}
    for before, stage, after in zip([stages[0], *stages], stages, [*stages[1:], None], strict=False):
        review = "review" if after or last_is_fair else "hard_review"
        ways = [
            {"if": "verdict = accept", "to": f"file_{stage}"},
            {"if": "verdict = revise", "to": f"revise_{stage}"},
            {"else": f"research_{before}"},
        ]
        graph |= {
            f"research_{stage}": {"do": f"research({stage})", "next": f"draft_{stage}"},
            f"draft_{stage}": {"do": f"draft({stage})", "next": f"review_{stage}"},
            f"review_{stage}": {"do": f"{review}({stage})", "next": ways},
            f"revise_{stage}": {"do": f"draft({stage})", "next": f"review_{stage}"},
            f"file_{stage}": {"do": f"file({stage})", "next": f"research_{after}" if after else "end"},
        }
    verdicts = [f"verdict = {word}" for word in ("accept", "revise", "restart")]
    return {
        "objects": {"stage": stages},
        "facts": {"verdict": ["accept", "revise", "restart"]}
        | {f"{name}(stage)": {} for name in ("researched", "drafted", "filed")},
        "actions": {
            "research(stage)": {"effects": ["researched(stage)", "not filed(stage)"]},
            "draft(stage)": {"requires": ["researched(stage)"], "effects": ["drafted(stage)"]},
            "review(stage)": {"requires": ["drafted(stage)"], "effects": [{"one_of": verdicts, "fair": True}]},
            "hard_review(stage)": {"requires": ["drafted(stage)"], "effects": [{"one_of": verdicts}]},
            "file(stage)": {"requires": ["verdict = accept"], "effects": ["filed(stage)"]},
        },
        "initial": ["verdict = revise"],
        "goal": "filed(s) for s in stage",
        "plan": {"graph": graph},
    }


def main() -> None:
    tasks = {
        "rolling upgrade, 20 nodes": rolling_upgrade(20),
        "the same with no rollback of the last node": rolling_upgrade(20, forgets_last=True),
        "workflow, 100 nodes": workflow(100),
        "the same with one review that is not fair": workflow(100, last_is_fair=False),
    }
    for name, task in tasks.items():
        started = process_time()
        result = planproof.verify(task, timeout=60)
        kind = f" ({result.failure.kind})" if result.failure else ""
        print(f"{name:44}{result.verdict + kind:20}{process_time() - started:6.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
