"""The SDKs' own objects and types, built locally. Each test is skipped unless its SDK is installed:

pip install anthropic google-genai langchain-core mcp botocore

A failure after an upgrade names a field or a kind of block to add to `tool_calls/shapes.py`.
"""

from typing import get_args, get_type_hints

import pytest

from tests.support.transcripts import FILES, verdict
from translator.tool_calls import shapes

NOTES = {"file": "notes"}
CALL_KEYS = {*shapes.IN_CALL, *shapes.NAME_KEYS, *shapes.ARGUMENT_KEYS, *shapes.CALL_WRAPPERS}
MESSAGE_KEYS = {*shapes.IN_MESSAGE, *shapes.CALL_LISTS, "content", "parts", "audio", "additional_kwargs"}
PART_KEYS = {*shapes.IN_PART, *shapes.CALL_WRAPPERS, *shapes.RESULT_WRAPPERS, "text"}


def classes(union):
    if isinstance(union, type):
        return [union]
    return [each for part in get_args(getattr(union, "__value__", union)) for each in classes(part)]


def fields(model):
    return set(model.model_fields)


def unknown_fields(union):
    """For each kind of block, the fields that the reader would refuse."""
    found = {}
    for block in classes(union):
        is_model = hasattr(block, "model_fields")
        hints = (
            {name: each.annotation for name, each in block.model_fields.items()} if is_model else get_type_hints(block)
        )
        (kind,) = get_args(hints["type"])
        if kind in shapes.CALLS:
            known = CALL_KEYS
        elif kind.endswith("_call") or kind == "program":
            known = shapes.IN_BUILT_IN_CALL
        elif kind in shapes.RESULTS or kind.endswith(("_tool_result", "_call_output")):
            known = shapes.IN_RESULT
        else:
            known = {
                **dict.fromkeys(shapes.NO_CALLS, shapes.IN_BLOCK),
                **dict.fromkeys(shapes.TEXTS, shapes.IN_TEXT | {"text"}),
                "message": MESSAGE_KEYS,
                "mcp_approval_response": {"type", "id", "approval_request_id", "approve", "reason"},
                "non_standard": {"type", "id", "index", "value"},
            }.get(kind, ())
        found[kind] = set(hints).difference(known)
    assert found
    return {kind: names for kind, names in found.items() if names}


def steps(plan):
    return [(step.action, step.failed) for step in FILES.verify(plan).task.plan]


def test_openai():
    from openai.types import chat, responses

    item = responses.ResponseFunctionToolCall(
        type="function_call", call_id="c", name="erase", arguments='{"file": "ledger"}'
    )
    settings = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    response = responses.Response(id="r", created_at=0, model="m", object="response", output=[item], **settings)
    assert verdict(response) == verdict(response.output) == verdict(item) == "invalid"
    # Every installation has `openai`, in whatever version, so its types too are walked only on request.
    pytest.importorskip("anthropic")
    assert not unknown_fields(responses.ResponseOutputItem)
    assert not unknown_fields(chat.ChatCompletionMessageToolCallUnion)
    assert fields(chat.ParsedChatCompletionMessage) <= MESSAGE_KEYS
    assert fields(chat.ChatCompletion) - shapes.IN_RESPONSE == {"choices"}
    numbers = {"completed_at", "max_output_tokens", "max_tool_calls", "top_logprobs"}
    assert fields(responses.Response) - shapes.IN_RESPONSE - numbers == {"output", "error", "incomplete_details"}


def test_anthropic():
    types, beta = pytest.importorskip("anthropic.types"), pytest.importorskip("anthropic.types.beta")
    assert not unknown_fields(types.ContentBlock)
    assert not unknown_fields(beta.BetaContentBlock)
    assert fields(beta.BetaMessage) - MESSAGE_KEYS <= {"incomplete_content"}
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    content = [
        types.ThinkingBlock(type="thinking", thinking="Should I erase it?", signature="s"),
        types.ServerToolUseBlock(type="server_tool_use", id="s", name="web_search", input={}),
        types.WebSearchToolResultBlock(type="web_search_tool_result", tool_use_id="s", content=error),
        types.ToolUseBlock(type="tool_use", id="c", name="save", input=NOTES),
    ]
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = types.Message(id="m", type="message", role="assistant", model="m", content=content, usage=usage)
    assert steps(message) == steps(message.content) == [("web_search", True), ("save", False)]


def test_google_genai():
    types = pytest.importorskip("google.genai.types")
    assert fields(types.Part) - PART_KEYS == {"executable_code", "code_execution_result"}
    assert fields(types.Candidate) - shapes.IN_CHOICE == {"content", "token_count", "avg_logprobs"}
    assert fields(types.GenerateContentResponse) - shapes.IN_RESPONSE == {"candidates", shapes.GEMINI_HISTORY[0]}
    call = types.Part.from_function_call(name="save", args=NOTES)
    call.thought_signature = b"\xff"
    error = types.Part.from_function_response(name="save", response={"error": "full"})
    code = [
        types.Part.from_executable_code(code="1 / 0", language="PYTHON"),
        types.Part.from_code_execution_result(outcome="OUTCOME_FAILED", output=""),
    ]
    response = types.GenerateContentResponse(
        automatic_function_calling_history=[
            types.UserContent("Go."),
            types.ModelContent([call]),
            types.UserContent([error]),
        ],
        candidates=[types.Candidate(content=types.ModelContent([*code, call]), finish_reason="STOP")],
    )
    for plan in (response, response.to_json_dict(), response.model_dump(by_alias=True)):
        assert steps(plan) == [("save", True), ("code_execution", True), ("save", False)]
    assert steps(response.function_calls) == [("save", False)]


def test_langchain_core():
    messages, load = pytest.importorskip("langchain_core.messages"), pytest.importorskip("langchain_core.load")
    assert not unknown_fields(messages.ContentBlock)
    assert fields(messages.AIMessageChunk) <= MESSAGE_KEYS
    assert fields(messages.ToolMessage) - shapes.IN_RESULT == {"additional_kwargs"}
    start = messages.AIMessageChunk(
        "", tool_call_chunks=[{"name": "save", "args": '{"file": "no', "id": "2", "index": 0}]
    )
    end = messages.AIMessageChunk("", tool_call_chunks=[{"name": None, "args": 'tes"}', "id": None, "index": 0}])
    plan = [
        messages.SystemMessage("Never erase."),
        messages.HumanMessage("Go."),
        messages.AIMessage(content_blocks=[{"type": "tool_call", "name": "save", "args": NOTES, "id": "1"}]),
        messages.ToolMessage("full", tool_call_id="1", name="save", id="m", status="error"),
        start + end,
    ]
    for form in (plan, {"messages": plan}, messages.messages_to_dict(plan), load.dumpd(plan)):
        assert steps(form) == [("save", True), ("save", False)]
    assert verdict([start, end]) in ("unknown", "error")


def test_mcp():
    types = pytest.importorskip("mcp.types")
    assert fields(types.CallToolRequestParams) <= CALL_KEYS
    assert fields(types.CallToolResult) <= shapes.IN_RESULT
    params = types.CallToolRequestParams(name="save", arguments=NOTES)
    result = types.CallToolResult(content=[types.TextContent(type="text", text="full")], isError=True)
    wire = [
        types.JSONRPCRequest(jsonrpc="2.0", id=1, method="tools/call", params=params.model_dump(by_alias=True)),
        types.JSONRPCResponse(jsonrpc="2.0", id=1, result=result.model_dump(by_alias=True)),
    ]
    for plan in (wire, [params, result], [types.CallToolRequest(method="tools/call", params=params), result]):
        assert steps(plan) == [("save", True)]


def test_bedrock():
    service = pytest.importorskip("botocore.session").get_session().get_service_model("bedrock-runtime")
    known = {
        "ConverseResponse": shapes.IN_RESPONSE | {"output"},
        "ConverseRequest": shapes.IN_REQUEST | {"messages"},
        "Message": MESSAGE_KEYS,
        "ContentBlock": PART_KEYS,
        "ToolUseBlock": CALL_KEYS,
        "ToolResultBlock": shapes.IN_RESULT,
    }
    for shape, keys in known.items():
        assert not set(service.shape_for(shape).members) - keys, shape
