"""Calls and their results as each framework writes them. The conversations are model-written."""

import json

import planproof
from kripke.text.diagnostics import InputError

FILES = planproof.load_domain(
    {
        "objects": {"file": ["notes", "ledger"]},
        "facts": ["saved(file)"],
        "actions": {
            "save(file)": {"effects": "saved(file)"},
            "share(file)": {"requires": "saved(file)"},
            "erase(file)": None,
        },
        "rules": ["never erase(ledger)", "at most once save(notes)"],
    },
    {"goal": []},
)


def verdict(plan):
    try:
        return FILES.verify(plan).verdict
    except InputError:
        return "error"


def chat_call(name, file, id="c"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps({"file": file})}}


def chat(name, file, id, failed=False):
    return [
        {"role": "assistant", "content": "One moment.", "refusal": None, "tool_calls": [chat_call(name, file, id)]},
        {"role": "tool", "tool_call_id": id, "content": "ok"} | ({"is_error": True} if failed else {}),
    ]


def responses(name, file, id, failed=False):
    call = {"type": "mcp_call", "id": id, "server_label": "s", "name": name, "arguments": json.dumps({"file": file})}
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One moment."}]}
    output = [{"type": "reasoning", "summary": []}, said, call | {"error": "no" if failed else None}]
    return [{"object": "response", "status": "completed", "parallel_tool_calls": True, "output": output}]


def anthropic(name, file, id, failed=False):
    call = {"type": "tool_use", "id": id, "name": name, "input": {"file": file}}
    return [
        {"role": "assistant", "content": [{"type": "text", "text": "One moment."}, call], "stop_reason": "tool_use"},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "is_error": failed, "content": "x"}]},
    ]


def gemini(name, file, id, failed=False):
    said = {
        "role": "model",
        "parts": [{"text": "One moment."}, {"functionCall": {"name": name, "args": {"file": file}}}],
    }
    answer = {"name": name, "response": {"error" if failed else "output": "x"}}
    return [
        {"candidates": [{"content": said, "finishReason": "STOP"}]},
        {"role": "user", "parts": [{"functionResponse": answer}]},
    ]


def bedrock(name, file, id, failed=False):
    content = [{"text": "One moment."}, {"toolUse": {"toolUseId": id, "name": name, "input": {"file": file}}}]
    answer = {"toolUseId": id, "content": [{"text": "x"}], "status": "error" if failed else "success"}
    return [
        {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": "tool_use"},
        {"role": "user", "content": [{"toolResult": answer}]},
    ]


def langchain(name, file, id, failed=False):
    call = {"type": "tool_call", "id": id, "name": name, "args": {"file": file}}
    raw = {"tool_calls": [chat_call(name, file, id)]}
    return [
        {"type": "ai", "content": [call], "tool_calls": [call], "invalid_tool_calls": [], "additional_kwargs": raw},
        {"type": "tool", "tool_call_id": id, "content": "x", "status": "error" if failed else "success"},
    ]


def mcp(name, file, id, failed=False):
    return [
        {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": {"file": file}}},
        {"jsonrpc": "2.0", "id": id, "result": {"content": [{"type": "text", "text": "x"}], "isError": failed}},
    ]


#: Each gives the items of one call and its result.
FORMATS = [chat, responses, anthropic, gemini, bedrock, langchain, mcp]
