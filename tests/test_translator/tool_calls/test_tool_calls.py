import json

import pytest

from kripke.text.source import read_source
from tests.support.formats import steps_of
from tests.support.transcripts import FILES, FORMATS, anthropic, chat, chat_call, gemini, mcp, verdict
from translator import taskfile
from translator.documents.document import data_document
from translator.tool_calls.reader import TranscriptReader

NOTES = '{"file": "notes"}'
REQUEST = {"type": "mcp_approval_request", "id": "a", "name": "save", "arguments": NOTES}
APPROVED = {"type": "mcp_call", "id": "c", "approval_request_id": "a", "name": "save", "arguments": NOTES}


def steps(plan):
    read = steps_of(plan, FILES.domain)
    return [" ".join([step.action, *step.arguments, *["failed"] * step.failed]) for step in read]


def says(text, *calls):
    return {"role": "assistant", "content": text, "tool_calls": list(calls)}


def answer(id=None, failed=False, **more):
    return {"role": "tool", "tool_call_id": id, "content": "x", "status": "error" if failed else "success", **more}


@pytest.mark.parametrize("write", FORMATS)
def test_an_error_makes_a_call_an_attempt(write):
    failed = write("save", "notes", "c", failed=True)
    assert steps([*failed, *write("save", "notes", "c")]) == ["save notes failed", "save notes"]
    assert verdict([*failed, *write("share", "notes", "c")]) == "invalid"
    assert verdict([*failed, *write("save", "notes", "c"), *write("share", "notes", "c")]) == "valid"
    assert verdict(write("erase", "ledger", "c", failed=True)) == "invalid"


@pytest.mark.parametrize("write", FORMATS)
def test_a_log_may_stamp_every_record(write):
    stamps = {"timestamp": "2025-01-01T10:00:00Z", "trace_id": "ab12", "sessionId": "s", "latency_ms": 12.5}
    assert steps([record | stamps for record in write("save", "notes", "c", failed=True)]) == ["save notes failed"]


def test_a_gemini_request_is_a_plan():
    assert steps({"generationConfig": {"seed": 1}, "contents": gemini("save", "notes", "c")}) == ["save notes"]


@pytest.mark.parametrize(("objects", "read"), [("0..50", "30"), (["30", "30.0"], "30.0"), (["3"], "30.0")])
def test_a_whole_float_is_the_integer_object(objects, read):
    plan = [{"name": "pay", "arguments": {"amount": 30.0}}]
    task = taskfile.task_from_data({"objects": {"amount": objects}, "actions": ["pay(amount)"], "plan": plan})
    assert task.plan[0].arguments == (read,)


@pytest.mark.parametrize(
    ("ids", "results"),
    [
        (("a", "b"), [answer("b", failed=True), answer("a")]),
        (("a", "b"), [answer("b", failed=True)]),
        (("a", "a"), [answer("a"), answer("a", failed=True)]),
        ((None, None), [answer(), answer(failed=True)]),
        ((None, None), [answer(failed=True, name="erase")]),
    ],
)
def test_results_find_their_calls(ids, results):
    message = says(None, chat_call("save", "notes", ids[0]), chat_call("erase", "notes", ids[1]))
    assert steps([message, *results]) == ["save notes", "erase notes failed"]


def test_a_result_answers_a_step_with_no_type():
    plan = [{"name": "save", "args": {"file": "notes"}, "id": "c"}, {"content": [], "isError": True}]
    assert steps(plan) == ["save notes failed"]


def test_an_mcp_error_belongs_to_its_own_request():
    call, _ = mcp("save", "notes", 1)
    listing = {"jsonrpc": "2.0", "id": 2, "method": "tools/list"}
    for id, expected in ((1, "save notes failed"), (2, "save notes")):
        assert steps([call, listing, {"jsonrpc": "2.0", "id": id, "error": {"code": 1}}]) == [expected]


def test_a_request_for_approval_counts_once_and_where_it_ran():
    refusal = {"type": "mcp_approval_response", "approval_request_id": "a", "approve": False}
    assert steps([REQUEST]) == ["save notes"]
    assert steps([REQUEST, refusal]) == ["save notes failed"]
    assert steps([[REQUEST, chat_call("erase", "notes")], [APPROVED]]) == ["erase notes", "save notes"]


def test_every_place_in_a_message_is_read_once():
    first, second = chat_call("save", "notes", "1"), chat_call("share", "notes", "2")
    server = {"type": "server_tool_call", "id": "3", "name": "erase", "args": {"file": "notes"}}
    message = {"type": "ai", "content": [server, second], "tool_calls": [first, second]}
    assert steps(message) == ["erase notes", "save notes", "share notes"]
    assert steps(says(None, first, first)) == ["save notes"] * 2


@pytest.mark.parametrize(
    "plan",
    [
        [says("I would start by saving the notes.")],
        [*chat("save", "notes", "c"), says("Next I will erase the ledger.")],
        [says(None, chat_call("save", "notes")), says("Next comes the erase tool.")],
        [says(f"<function=save>{NOTES}</function><function=erase>{{}}</function>", chat_call("save", "notes"))],
        [says(None, chat_call("save", "notes", None), chat_call("erase", "notes", None)), answer(failed=True)],
        [*chat("save", "notes", "c"), answer("c", failed=True)],
        [*chat("save", "notes", "c"), answer("other", failed=True)],
        gemini("erase", "ledger", "c")[1:],
        [REQUEST | {"name": "erase"}, APPROVED],
        [answer("c"), says(None, chat_call("save", "notes", "c"))],
        [mcp("save", "notes", 1)[0], {"method": "notifications/cancelled", "params": {"requestId": 1}}],
        {"choices": [{"message": says(None, chat_call("save", "notes")), "finish_reason": "length"}]},
        {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]},
    ],
)
def test_what_may_be_incomplete_gets_no_verdict(plan):
    assert verdict(plan) == "unknown"


@pytest.mark.parametrize(
    "plan",
    [
        [says("There is nothing to do.")],
        [{"role": "user", "content": "erase(ledger)"}, *chat("save", "notes", "c")],
        [*chat("save", "notes", "c"), says("I ran:\n- `save(notes)`\nThe save worked.")],
        [says("Shall I erase it?"), {"role": "user", "content": "No."}, *chat("save", "notes", "c")],
        [says(f"<function=save>{NOTES}</function>", chat_call("save", "notes"))],
        [says(None, chat_call("save", "notes")) | {"metadata": {"run": "x"}, "latency": 0.3}],
    ],
)
def test_ordinary_talk_and_metadata_are_harmless(plan):
    assert verdict(plan) == "valid"


@pytest.mark.parametrize(
    "plan",
    [
        *({"messages": [], "parallel_tool_calls": value} for value in ("yes", 1, [True])),
        [{"role": "assistant", "name": "erase", "arguments": {}}],
        [says(None, chat_call("save", "notes")), answer("c", success=False)],
        [says("Done.") | {"provider_specific_fields": {"mcp_tool_calls": [chat_call("erase", "ledger")]}}],
        [says("Done.") | {"trace_id": chat_call("erase", "ledger")}],
        [says(None, chat_call("save", "notes")), answer("c", exit_code=1)],
        [{"jsonrpc": "2.0", "id": 1, "method": "erase", "params": {"file": "ledger"}}],
    ],
)
def test_what_is_not_known_is_refused(plan):
    assert verdict(plan) == "error"


@pytest.mark.parametrize("write", [chat_call, lambda name, file: mcp(name, file, name)[0]])
def test_calls_side_by_side_may_run_at_once_too(write):
    messages = [write("save", "notes"), write("share", "notes")]
    assert verdict({"messages": messages, "parallel_tool_calls": False}) == "valid"
    assert verdict({"messages": messages, "parallel_tool_calls": True}) == "invalid"


def test_a_bare_sdk_response_is_a_plan():
    from openai.types.chat import ChatCompletion

    choice = {"index": 0, "finish_reason": "tool_calls", "message": says(None, chat_call("erase", "ledger"))}
    assert (
        verdict(ChatCompletion(id="r", choices=[choice], created=0, model="m", object="chat.completion")) == "invalid"
    )


def test_a_transcript_keeps_turns_arguments_and_results_in_order():
    document = data_document([{"role": "user", "content": "Go."}, *anthropic("save", "notes", "c", True)], "log")
    reader = TranscriptReader(document)
    reader.read(document)
    user, call, agent = reader.finish().events
    assert (user.speaker, user.text, agent.speaker) == ("user", "Go.", "agent")
    assert (call.arguments.get("file").text(), call.result.value.text(), call.failed) == ("notes", "x", True)


@pytest.mark.parametrize("policy", ["airline", "banking", "workspace"])
def test_real_traces_are_read_whole(corpus, policy):
    logs = {path: json.loads(path.read_bytes()) for path in sorted(corpus.glob(f"traces/{policy}/*.json"))}
    called = {
        path: [call["function"]["name"] for message in log for call in message.get("tool_calls", ())]
        for path, log in logs.items()
    }
    domain = taskfile.domain_from_data({"actions": {name: None for names in called.values() for name in names}})
    for path, names in called.items():
        assert [step.action for step in steps_of(read_source(path), domain)] == names, path
