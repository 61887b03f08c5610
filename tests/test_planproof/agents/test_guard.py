"""The guard, on the refunds example. The conversations are model-written."""

import asyncio
import json
import runpy
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import planproof
from tests.support.cli import ROOT
from tests.support.transcripts import FILES, FORMATS

EXAMPLE = ROOT / "examples/refunds"
POLICY = planproof.load_domain(EXAMPLE / "policy.yaml")
ORDER = {"total": 98.7, "refunded": 0}


def call(name, **arguments):
    return {"type": "function", "id": "c", "function": {"name": name, "arguments": json.dumps(arguments)}}


def refund(amount):
    return call("refund", order="A17", amount=amount)


def ready(result=ORDER):
    guard = POLICY.guard()
    guard.user("Yes.")
    guard.record(call("get_order", order="A17"), result)
    return guard


def broken(failures):
    return [(failure.step, failure.rule) for failure in failures]


def test_a_call_is_refused_for_each_rule_that_it_breaks():
    decision = POLICY.guard().check(refund(10))
    assert (decision.allowed, bool(decision)) == (False, False)
    assert broken(decision.failures) == [(1, "the customer agreed"), (1, "no more than was paid")]
    assert decision.feedback().startswith('The call is refused.\n- It breaks the rule "the customer agreed"')


def test_the_feedback_shows_the_values():
    assert ready().check(refund(98.7)).allowed
    feedback = ready().check(refund(98.71)).feedback()
    assert "98.71" in feedback
    assert "98.7" in feedback.replace("98.71", "")


def test_a_check_changes_nothing():
    guard = ready()
    assert guard.check(refund(60)) == guard.check(refund(60))
    assert (guard.finish().verdict, len(guard.finish().task.plan)) == ("valid", 1)


def test_what_is_owed_is_said_and_refuses_nothing():
    guard = ready()
    decision = guard.check(refund(10))
    assert (decision.allowed, decision.owed) == (True, ("a receipt follows",))
    assert "Still owed" in decision.feedback()
    guard.record(refund(10), "done")
    assert broken(guard.finish().failures) == [(None, "a receipt follows")]
    assert guard.check("send_receipt(A17)").owed == ()
    guard.record("send_receipt(A17)", "sent")
    assert guard.finish().valid


def test_a_warning_refuses_nothing():
    guard = ready()
    decision = guard.record(refund(60), "done")
    assert (decision.allowed, broken(decision.warnings)) == (True, [(2, "small refunds")])
    guard.record("send_receipt(A17)", "sent")
    result = guard.finish()
    assert (result.verdict, [notice.kind for notice in result.warnings]) == ("valid", ["rule"])


def test_a_call_that_was_made_takes_effect_though_it_was_not_allowed():
    guard = ready()
    guard.user({"role": "user", "content": [{"type": "text", "text": "No."}]})
    assert not guard.record(refund(90), "done").allowed
    guard.user("Yes.")
    assert broken(guard.check(refund(10)).failures) == [(3, "no more than was paid")]
    assert guard.finish().failure.step == 2


@pytest.mark.parametrize(
    ("result", "more"),
    [
        ("Error: the bank is closed", {}),
        (TimeoutError(), {}),
        ("done", {"failed": True}),
        ({"type": "tool_result", "tool_use_id": "c", "content": "no", "is_error": True}, {}),
        ({"content": [{"type": "text", "text": "no"}], "isError": True}, {}),
    ],
)
def test_a_failed_call_changes_nothing(result, more):
    guard = ready()
    guard.record(refund(90), result, **more)
    assert guard.check(refund(90)).allowed
    guard.record(refund(90), result if more else None)
    assert not guard.check(refund(90)).allowed


@pytest.mark.parametrize(
    "result",
    [
        json.dumps(ORDER),
        ORDER | {"type": "order", "status": "shipped", "content": "a vase"},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(ORDER)},
        {"type": "function_call_output", "call_id": "c", "output": json.dumps(ORDER)},
        {"content": [{"type": "text", "text": json.dumps(ORDER)}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "get_order", "response": ORDER}}]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "b", "content": "other"},
            {"type": "tool_result", "tool_use_id": "c", "content": json.dumps(ORDER)},
        ]},
    ],
)  # fmt: skip
def test_a_result_is_text_data_or_a_message(result):
    assert [ready(result).check(refund(amount)).allowed for amount in (98.7, 98.8)] == [True, False]


@pytest.mark.parametrize("written", FORMATS)
@pytest.mark.parametrize("failed", [False, True])
def test_every_framework_s_calls_and_results(written, failed):
    guard = FILES.guard()
    guard.record(*written("save", "notes", "1", failed))
    assert guard.check(written("share", "notes", "2")[0]).allowed != failed


@pytest.mark.parametrize(
    "garbled",
    [None, "", 7, "{", [], {"name": "refund", "arguments": "{"}, {"type": "teleport"}, refund("10"), [refund(1)] * 2],
)
def test_a_call_that_cannot_be_read_is_refused(garbled):
    guard = ready() if garbled != 7 else FILES.guard()
    decision = guard.check(garbled)
    assert [failure.kind for failure in decision.failures] == ["malformed"]
    assert "malformed" in decision.feedback()


def test_a_problem_gives_the_start_and_the_goal():
    release = planproof.load_domain(ROOT / "examples/release/domain.yaml")
    guard = release.guard({"initial": "build_minutes = 30", "goal": "tested(api)"})
    assert "It needs api is built" in guard.check("run_tests(api)").feedback()
    guard.record("build(api)")
    assert guard.finish().failure.kind == "goal"
    guard.record("run_tests(api)")
    assert guard.finish().valid


def test_a_run_that_is_not_fully_known_is_refused_by_name():
    lamp = planproof.load_domain({"facts": ["lit"], "actions": {"flick": {"effects": {"one_of": ["lit", "not lit"]}}}})
    with pytest.raises(planproof.InputError, match="not fully known"):
        lamp.guard({"unknown": ["lit"], "goal": []})
    with pytest.raises(planproof.InputError, match="several outcomes"):
        lamp.guard().record("flick")


def test_a_function_of_the_user_s_own():
    policy = {"version": 2, "actions": ["pay(to in string)"], "rules": {"listed": {"pay": "trusted(to)"}}}
    guard = planproof.load_domain(policy, functions={"trusted": lambda to: to == "bob"}).guard()
    assert [guard.check(f"pay({to})").allowed for to in ("bob", "eve")] == [True, False]


def test_threads_and_async_tasks_share_a_guard():
    guard, made = ready(), []

    def in_a_thread(_):
        with guard.exclusive():
            if guard.check(refund(10)):
                time.sleep(0.001)
                made.append(guard.record(refund(10), "done"))

    async def in_a_task():
        async with guard.exclusive():
            if guard.check(refund(10)):
                await asyncio.sleep(0.001)
                made.append(guard.record(refund(10), "done"))

    async def tasks():
        await asyncio.gather(*[in_a_task() for _ in range(20)])

    with ThreadPoolExecutor(4) as pool:
        threads = pool.map(in_a_thread, range(20))
        asyncio.run(tasks())
        list(threads)
    assert [decision.allowed for decision in made] == [True] * 9


def test_a_task_that_gives_up_waiting_lets_no_other_in_and_blocks_none():
    guard, entered = POLICY.guard(), []

    async def enter(name):
        async with guard.exclusive():
            entered.append(name)

    async def scene():
        async with guard.exclusive():
            impatient, patient = (asyncio.create_task(enter(name)) for name in ("impatient", "patient"))
            await asyncio.sleep(0)
            impatient.cancel()
            await asyncio.sleep(0.01)
            assert entered == []
        await asyncio.wait_for(patient, 10)

    asyncio.run(scene())
    assert entered == ["patient"]


@pytest.mark.parametrize("is_async", [False, True])
def test_the_langgraph_loop(capsys, monkeypatch, is_async):
    pytest.importorskip("langgraph")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    example = runpy.run_path(str(EXAMPLE / "langgraph_agent.py"), run_name="example" if is_async else "__main__")
    if is_async:
        example["main"](lambda agent, state: asyncio.run(agent.ainvoke(state)))
    out = capsys.readouterr().out
    assert out.count('breaks the rule "no more than was paid"') == 2
    assert out.endswith("Paid back: [49.5]. The run is valid.\n")
