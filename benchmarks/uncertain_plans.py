"""Time plans that have too many runs to try one by one.

    python -m benchmarks.uncertain_plans [--unknown 40] [--agents 3] [--steps 8] [--repeat 3]

Each task comes in a valid form and in one with a single flaw that only a few of its runs meet.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from math import factorial
from typing import Any

from planproof.plans.verification import verify


def rollout(servers: int, flawed: bool) -> dict[str, Any]:
    """Any of the servers may be stale. Each is patched if it is, and the patches are counted."""
    names = [f"s{number}" for number in range(1, servers + 1)]
    # The flaw: room for one patch too few, which matters in one start of all.
    return {
        "objects": {"server": names},
        "facts": {"stale(server)": None, "live(server)": None, "patches": f"0..{servers - flawed}"},
        "actions": {
            "patch(server)": {"effects": [{"when": "stale(server)", "then": ["not stale(server)", "patches += 1"]}]},
            "start(server)": {"requires": ["not stale(server)"], "effects": ["live(server)"]},
        },
        "initial": ["patches = 0"],
        "unknown": [f"stale({name})" for name in names],
        "goal": [f"live({name})" for name in names],
        "rules": {"no stale server is live": "never live(server) and stale(server)"},
        "plan": [f"{action}({name})" for name in names for action in ("patch", "start")],
    }


def workshop(agents: int, steps: int, flawed: bool) -> dict[str, Any]:
    """Agents borrow tools from one rack and bring them back, each at its own pace."""
    names = [f"a{number}" for number in range(1, agents + 1)]
    cycle = ("borrow", "work", "bring_back", "rest")
    plans = {name: [f"{cycle[at % 4]}({name})" for at in range(steps)] for name in names}
    return {
        "objects": {"agent": names},
        "facts": {"holding(agent)": None, "tired(agent)": None, "worked(agent)": None, "tools": f"0..{agents}"},
        "actions": {
            "borrow(agent)": {"requires": ["tools > 0"], "effects": ["holding(agent)", "tools -= 1"]},
            "work(agent)": {
                "requires": ["holding(agent)", "not tired(agent)"],
                "effects": ["worked(agent)", "tired(agent)"],
            },
            "bring_back(agent)": {"requires": ["holding(agent)"], "effects": ["not holding(agent)", "tools += 1"]},
            "rest(agent)": {"effects": ["not tired(agent)"]},
        },
        "initial": [f"tools = {agents}"],
        "goal": [f"worked({name})" for name in names],
        # The flaw: a rule that breaks only if everyone is in the middle of the second round at once.
        "rules": {"tools come back": "G (holding(agent) -> F not holding(agent))"}
        | ({"second rounds do not all overlap": _not_all_in_second_round(names)} if flawed else {}),
        "plan": {"agents": plans},
    }


def _not_all_in_second_round(names: list[str]) -> str:
    return "never " + " and ".join(f"holding({name}) and worked({name}) and not tired({name})" for name in names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--unknown", type=int, default=40)
    parser.add_argument("--agents", type=int, default=3)
    parser.add_argument("--steps", type=int, default=8, help="for each agent: a multiple of 4, from 8 up")
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    orders = factorial(args.agents * args.steps) // factorial(args.steps) ** args.agents
    cases = [
        (f"{args.unknown} unknown facts", 2**args.unknown, rollout(args.unknown, flaw), flaw) for flaw in (False, True)
    ]
    title = f"{args.agents} agents, {args.steps} steps each"
    cases += [(title, orders, workshop(args.agents, args.steps, flaw), flaw) for flaw in (False, True)]
    print(f"{'task':<26}{'runs':>10}  {'verdict':<9}{'CPU s':>7}{'conflicts':>11}")
    wrong = 0
    for title, runs, task, flawed in cases:
        seconds = []
        for _ in range(args.repeat):
            start = time.process_time()
            result = verify(task)
            seconds.append(time.process_time() - start)
        conflicts = sum(stats.conflicts for stats in result.bounds)
        print(f"{title:<26}{runs:>10.1e}  {result.verdict:<9}{statistics.median(seconds):>7.2f}{conflicts:>11,}")
        wrong += result.verdict != ("invalid" if flawed else "valid")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
