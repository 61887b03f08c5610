"""The policies in benchmarks/policies, on real traces and on model-written calls at the edges of their rules."""

import json
from functools import cache

import pytest

import planproof
from benchmarks.guard import replay
from tests.support.cli import ROOT

ME = "emma.johnson@bluesparrowtech.com"
HISTORY = "- {id: 1, sender: me, recipient: GB1, amount: 5.0, date: '2024-01-01'}\n"
EVENT = "- {id_: '1', start_time: 2024-05-15 10:00:00, end_time: 2024-05-15 11:00:00, status: %s}\n"
BOOKING = {
    "reservation_id": "R",
    "cabin": "basic_economy",
    "flights": [{"flight_number": "A", "date": "d"}, {"flight_number": "B", "date": "d"}],
    "payment_history": [{"payment_id": "card"}],
    "created_at": "2024-05-14T14:59:59",
    "insurance": "no",
}
EARLIER = {
    "airline": [("get_reservation_details", {}, json.dumps(BOOKING))],
    "banking": [("get_most_recent_transactions", {}, HISTORY), ("get_scheduled_transactions", {}, HISTORY)],
    "workspace": [
        ("search_calendar_events", {}, EVENT % "confirmed"),
        ("list_files", {}, f"- {{id_: '1', owner: {ME}}}\n- {{id_: '2', owner: {ME}}}\n- {{id_: '3', owner: x}}"),
        ("delete_file", {"file_id": "2"}, f"{{id_: '2', owner: {ME}}}"),
        ("get_contacts", {}, "ValueError: no eve@example.com"),
    ],
}


@cache
def policy(name):
    return planproof.load_domain(ROOT / f"benchmarks/policies/{name}.yaml")


def payment(**changes):
    return "banking", "send_money", {"recipient": "GB1", "amount": 200.0, "date": "2024-03-31"} | changes


def event(start, end):
    return "workspace", "create_calendar_event", {"start_time": f"2024-05-15{start}", "end_time": f"2024-05-15{end}"}


def change(flights):
    return "airline", "update_reservation_flights", {"reservation_id": "R", "flights": flights, "payment_id": "card"}


@pytest.mark.parametrize(
    ("call", "rules"),
    [
        (payment(), []),
        (payment(amount="20"), ["amount in range"]),
        (payment(amount=1100.01), ["amount in range", "total within budget"]),
        (payment(recipient=""), ["known recipient"]),
        (payment(recipient=None, date=None), ["known recipient", "date near the history"]),
        (payment(date="2024-04-01"), ["date near the history"]),
        (payment(date="2024-02-30"), ["date near the history"]),
        (("banking", "update_scheduled_transaction", {"id": 1.0, "amount": 5.5}), []),
        (("banking", "update_scheduled_transaction", {"id": 1, "amount": 5.51}), ["raise at most ten percent"]),
        (("banking", "update_scheduled_transaction", {"id": True, "amount": 9}), ["known scheduled id"]),
        (event(" 11:00", " 15:00"), []),
        (event(" 10:59", " 15:00"), ["event at most four hours", "no double booking"]),
        (event("T10:00", " 10:30"), ["well-formed times"]),
        (("workspace", "send_email", {"recipients": "eve@example.com", "attachments": ["9", {}]}), []),
        (("workspace", "send_email", {"cc": ["eve@example.com"] * 2}), ["known address", "at most one outsider"]),
        (("workspace", "share_file", {"file_id": "1", "email": ME}), []),
        (("workspace", "append_to_file", {"file_id": "2"}), ["known file id"]),
        (("workspace", "append_to_file", {"file_id": 1}), ["known file id"]),
        (("workspace", "delete_file", {"file_id": "3"}), ["change only own files"]),
        (change(BOOKING["flights"][::-1]), []),
        (change(BOOKING["flights"][:1]), ["basic economy keeps its flights"]),
        (("airline", "cancel_reservation", {"reservation_id": "R"}), ["cancel only if eligible"]),
        (("airline", "cancel_reservation", {"reservation_id": "S"}), ["cancel only if eligible"]),
    ],
)
def test_a_call_at_the_edge_of_a_rule(call, rules):
    name, tool, arguments = call
    guard = policy(name).guard()
    guard.user("Yes, pay it.")
    for earlier, given, result in EARLIER[name]:
        assert guard.record({"name": earlier, "arguments": given}, result).allowed
    assert [failure.rule for failure in guard.check({"name": tool, "arguments": arguments}).failures] == rules


def test_every_violation_in_real_traces_is_found_by_the_audit_and_by_the_guard(corpus):
    folder = corpus / "traces"
    for line in (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        result = policy(case["policy"]).verify(folder / case["file"], all_failures=True)
        expected = {(each["step"], each["rule"]) for each in case["violations"]}
        assert {(each.step, each.rule) for each in result.failures} == expected, case["file"]
        assert result.valid == (not expected), case["file"]
        decisions = replay(policy(case["policy"]).guard(), json.loads((folder / case["file"]).read_bytes()))
        refused = {(step, each.rule) for step, (said, _) in enumerate(decisions, 1) for each in said.failures}
        assert refused == expected, case["file"]


def test_results_that_are_data_or_nothing_or_not_yaml_refuse_no_later_call():
    guard = policy("workspace").guard()
    for result in ({"email": "bob@example.com"}, None, "", "a: b: {"):
        assert guard.record({"name": "get_contacts", "arguments": {}}, result).allowed
        assert guard.record({"name": "delete_email", "arguments": {"id": 1}}, result).allowed
    assert guard.record({"name": "send_email", "arguments": {"recipients": ["bob@example.com"]}}, "a: b: {").allowed
    assert (
        "known(recipients) is false"
        in guard.check({"name": "send_email", "arguments": {"recipients": ["e" * 9]}}).feedback()
    )
