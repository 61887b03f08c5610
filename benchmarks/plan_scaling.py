"""How the cost of a plan grows with its size, as whole processes.

    python -m benchmarks.plan_scaling [--only unknown agents sequence] [--runs 3] [--release FOLDER]

FOLDER holds another version of planproof's packages, to time on the long sequence too.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import workloads
from benchmarks.timing import agree, planproof, print_table, time_in_turn

Data = dict[str, Any]
#: By name: what makes a task of a given size, and the verdict on it.
Cases = dict[str, tuple[Callable[[int], Data], str]]


def fleet(servers: int, rule: str = "never live(server) and stale(server)") -> Data:
    """Any of the servers may be stale, and each is patched and started under a rule of its own."""
    names = [f"s{number}" for number in range(1, servers + 1)]
    return {
        "objects": {"server": names},
        "facts": ["stale(server)", "live(server)"],
        "actions": {
            "patch(server)": {"effects": [{"when": "stale(server)", "then": ["not stale(server)"]}]},
            "start(server)": {"requires": ["not stale(server)"], "effects": ["live(server)"]},
        },
        "unknown": ["stale(_)"],
        "goal": "live(s) for s in server",
        "rules": [rule],
        "plan": [f"{action}({name})" for name in names for action in ("patch", "start")],
    }


def crews(steps: int, meetings: int = 0, flawed: bool = False) -> Data:
    """Three agents each ship services of their own. At each of the evenly spaced `meetings`, each takes a permit."""
    owned = {agent: [f"{agent}{number}" for number in range(steps // 4)] for agent in ("ann", "bob", "cy")}
    cycle = ("build", "test", "deploy", "announce")
    plans = {agent: [f"{action}({name})" for name in names for action in cycle] for agent, names in owned.items()}
    if flawed:
        plans["bob"][-3] = plans["bob"][-4]
    for meeting in range(meetings, 0, -1):
        for plan in plans.values():
            plan.insert(steps * meeting // (meetings + 1), "take_permit")
    return {
        "objects": {"service": [name for names in owned.values() for name in names]},
        "facts": {f"{name}(service)": None for name in ("built", "tested", "live", "known")} | {"permits": "0..9"},
        "actions": {
            "build(service)": {"effects": ["built(service)"]},
            "test(service)": {"requires": ["built(service)"], "effects": ["tested(service)"]},
            "deploy(service)": {"requires": ["built(service)"], "effects": ["live(service)"]},
            "announce(service)": {"requires": ["live(service)"], "effects": ["known(service)"]},
            "take_permit": {"effects": ["permits -= 1"]},
        },
        "initial": [f"permits = {3 * meetings}"],
        "goal": "known(s) for s in service",
        "rules": ["never live(service) and not tested(service)", "G (deploy(service) -> F announce(service))"],
        "plan": {"agents": plans},
    }


def unknown(args: argparse.Namespace, scratch: Path) -> None:
    cases: Cases = {
        "Under `never`": (fleet, "valid"),
        "Under `G (p -> F q)`": (partial(fleet, rule="G (stale(server) -> F not stale(server))"), "valid"),
    }
    _growth("Unknown facts, 40 to 400", cases, 40, args.runs, scratch)


def agents(args: argparse.Namespace, scratch: Path) -> None:
    cases: Cases = {
        "On separate objects": (crews, "valid"),
        "With a flaw near the end": (partial(crews, flawed=True), "invalid"),
        "With one step each on a shared number": (partial(crews, meetings=1), "valid"),
        "With two each, a third of the plan apart": (partial(crews, meetings=2), "valid"),
    }
    _growth("Three agents, 20 to 200 steps each", cases, 20, args.runs, scratch)


def sequence(args: argparse.Namespace, scratch: Path) -> None:
    rows = []
    for name, text in (
        ("New facts all along", workloads.one_tall_tower(10_000)),
        ("15 blocks", workloads.random_towers(10_000)),
    ):
        (task := scratch / "sequence.txt").write_text(text, encoding="utf-8")
        commands = [planproof("verify", task, "--json")]
        if args.release:
            commands.append(["env", f"PYTHONPATH={args.release}", sys.executable, "-P", *commands[0][1:]])
        ours, *others = time_in_turn(commands, args.runs)
        for timing in (ours, *others):
            agree(name, timing.results[0]["verdict"], "valid")
        rows.append((name, ours, *[f"{other}, {other.seconds / ours.seconds:.2f}x" for other in others]))
    print_table(("10,000 steps", "Time (s)", *["The other version (s)"] * bool(args.release)), rows)


def _growth(title: str, cases: Cases, size: int, runs: int, scratch: Path) -> None:
    rows = []
    for name, (make, verdict) in cases.items():
        tasks = {scratch / f"{count}.json": make(count) for count in (size, 10 * size)}
        for path, task in tasks.items():
            path.write_text(json.dumps(task), encoding="utf-8")
        small, large = time_in_turn([planproof("verify", path, "--json") for path in tasks], runs)
        agree(name, [timing.results[0]["verdict"] for timing in (small, large)], [verdict, verdict])
        times = f"{small} to {large}", f"{large.seconds / small.seconds:.1f}x"
        memory = f"{small.megabytes:.0f} to {large.megabytes:.0f}", f"{large.megabytes / small.megabytes:.1f}x"
        rows.append((name, *times, *memory))
    print_table((title, "Time (s)", "Growth", "Memory (MB)", "Growth"), rows)


def main() -> None:
    benchmarks = {run.__name__: run for run in (unknown, agents, sequence)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=benchmarks, default=list(benchmarks))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--release", type=Path)
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            benchmarks[name](args, Path(scratch))


if __name__ == "__main__":
    main()
