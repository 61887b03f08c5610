"""The guard's time for a call as its run grows, and the time to audit a log of the same calls.

python -m benchmarks.guard [CORPUS]

With a corpus, also the guard's time for each call of its real traces, under the policies in benchmarks/policies.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import takewhile, zip_longest
from pathlib import Path
from statistics import median, quantiles
from time import process_time
from typing import Any

import planproof
from benchmarks.timing import agree, print_table

POLICY = Path(__file__).parents[1] / "examples/refunds/policy.yaml"
_TIMED_ROUNDS = 100

#: Three calls, with their results.
Round = list[tuple[dict[str, Any], str]]


def order_calls(number: int) -> Round:
    """Each order is new, so the facts grow with the run."""
    order = {"order": f"A{number}"}
    made = [
        ("get_order", order, '{"total": 98.70, "refunded": 0}'),
        ("refund", order | {"amount": 19.99}, "done"),
        ("send_receipt", order, "sent"),
    ]
    return _as_openai(made)


def meeting_calls(number: int) -> Round:
    """Each meeting must clash with no other, and its guest must be named in some earlier result."""
    start = datetime(2024, 1, 1) + timedelta(hours=number * 7919 % 100_003)
    end, guest = start + timedelta(hours=1), f"guest{number}@example.com"
    times = {"start_time": f"{start:%Y-%m-%d %H:%M}", "end_time": f"{end:%Y-%m-%d %H:%M}"}
    event = f"id_: '{number}'\nstart_time: {start}\nend_time: {end}\nstatus: confirmed"
    made = [
        ("search_contacts_by_name", {"query": "guest"}, f"- email: {guest}"),
        ("create_calendar_event", times | {"participants": [guest]}, event),
        ("add_calendar_event_participants", {"participants": [f"guest{number // 2}@example.com"]}, event),
    ]
    return _as_openai(made)


def _as_openai(made: list[tuple[str, Any, str]]) -> Round:
    return [
        ({"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}, result)
        for name, arguments, result in made
    ]


def guard_rows(policy: planproof.LoadedDomain, round_of: Callable[[int], Round]) -> list[list[str]]:
    guard, rows, rounds = policy.guard(), [], 0
    guard.user("Yes.")
    for calls in (0, 1_000, 10_000):
        checks, records = [], []
        while rounds < calls // 3 + _TIMED_ROUNDS:
            for call, result in round_of(rounds):
                start = process_time()
                allowed = guard.check(call).allowed
                middle = process_time()
                guard.record(call, result)
                records.append(process_time() - middle)
                checks.append(middle - start)
                agree("a call", allowed, True)
            rounds += 1
        rows.append(
            [f"{calls:,}", *[f"{median(times[-3 * _TIMED_ROUNDS :]) * 1e3:.2f}" for times in (checks, records)]]
        )
    return rows


def audit_row(policy: planproof.LoadedDomain, round_of: Callable[[int], Round], calls: int) -> list[str]:
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Yes."}]
    for number in range(calls // 3):
        for call, result in round_of(number):
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": "c", "content": result})
    text, start = json.dumps(messages), process_time()
    agree("the log", policy.verify(text=text, all_failures=True).verdict, "valid")
    return [f"{calls:,}", f"{process_time() - start:.2f}"]


def replay(guard: planproof.Guard, messages: list[dict[str, Any]]) -> Iterator[tuple[planproof.Decision, float]]:
    """The decision on each call of an OpenAI log, and the seconds that it took."""
    for place, message in enumerate(messages):
        if message["role"] == "user":
            guard.user(message)
        calls = message.get("tool_calls") or []
        results = list(takewhile(lambda each: each["role"] == "tool", messages[place + 1 : place + 1 + len(calls)]))
        for call, result in zip_longest(calls, results):
            start = process_time()
            decision = guard.check(call)
            yield decision, process_time() - start
            guard.record(call, result, failed=True if result is None else None)


def real_row(folder: Path) -> list[str]:
    policy = planproof.load_domain(Path(__file__).with_name("policies") / f"{folder.name}.yaml")
    logs = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
    times = [seconds * 1e3 for log in logs for _, seconds in replay(policy.guard(), log)]
    return [folder.name, f"{len(times):,}", f"{median(times):.2f}", f"{quantiles(times, n=20)[-1]:.2f}"]


def main() -> None:
    for path, round_of in ((POLICY, order_calls), (Path(__file__).parent / "policies/workspace.yaml", meeting_calls)):
        policy = planproof.load_domain(path)
        print_table([f"Calls so far ({round_of.__name__})", "check, ms", "record, ms"], guard_rows(policy, round_of))
        audit_row(policy, round_of, 3)
        print_table(["Calls in the log", "verify, s"], [audit_row(policy, round_of, calls) for calls in (999, 9_999)])
    for corpus in sys.argv[1:]:
        rows = [real_row(Path(corpus, "traces", name)) for name in ("airline", "banking", "workspace")]
        print_table(["Policy", "Calls", "check, median ms", "95th percentile"], rows)


if __name__ == "__main__":
    main()
