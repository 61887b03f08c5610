"""One call or one result, in any framework's shape."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from translator.documents.json_nodes import parse_json
from translator.documents.node import NOTHING, Node
from translator.tool_calls import shapes
from translator.tool_calls.shapes import check_keys, doubt, text_at
from translator.tool_calls.transcript import Call, ToolResult

_BODIES = ("content", "parts", "summary", "data", "output", "result")


def is_call(node: Node) -> bool:
    kind = text_at(node, "type")
    return kind in shapes.CALLS or kind.endswith("_call") or kind == "program"


def is_result(node: Node) -> bool:
    kind = text_at(node, "type")
    return kind in shapes.RESULTS or kind.endswith(("_tool_result", "_call_output"))


def read_call(node: Node, built_in: str = "") -> Call:
    """`built_in` names the provider's own tool, if the call is to one and has no `type` to say so."""
    call, kind = node, text_at(node, "type")
    if wrapper := next((key for key in shapes.CALL_WRAPPERS if node.get(key)), None):
        check_keys(node, shapes.IN_CALL, wrapper, numbers=False)
        call = node.get(wrapper) or node
    names = {text_at(call, key) for key in shapes.NAME_KEYS} - {""}
    given = [value for key in (*shapes.ARGUMENT_KEYS, "partial_json") if (value := call.get(key)) and value.value]
    is_built_in = bool(built_in) or (not names and is_call(node) and kind not in shapes.CALLS)
    if is_built_in:
        check_keys(call, shapes.IN_BUILT_IN_CALL)
        name, arguments = built_in or kind.removesuffix("_call"), None
    else:
        name = min(names, default=text_at(call, "tool_type", "toolType").lower())
        # A model does send a call with an empty name, which its framework answers with a complaint.
        if not name and not (kind in shapes.CALLS and "name" in (call.value or ())):
            raise node.error(f"this is neither a step nor a known kind of tool call; {shapes.WRITE_A_STEP}")
        check_keys(call, shapes.IN_CALL, *shapes.NAME_KEYS, *shapes.ARGUMENT_KEYS, "partial_json", numbers=False)
        if len(names) > 1 or len({plain_arguments(each) for each in given}) > 1:
            raise node.error("a call has one name and one set of arguments")
        arguments = given[0] if given else None
    failed = kind == "invalid_tool_call" or _is_marked_failed(node) or _is_marked_failed(call)
    refuse_calls_within(node)
    refuse_calls_within(call)
    output = node.get("output")
    result = ToolResult(output, failed, node) if failed or output else None
    call_id = text_at(node, *shapes.ID_KEYS) or text_at(call, *shapes.ID_KEYS)
    return Call(name, arguments, node, call_id, result, expects_result=not (is_built_in or kind == "mcp_call"))


def read_result(node: Node, *read: str) -> ToolResult:
    """`read` are further keys that the caller accounts for."""
    check_keys(node, shapes.IN_RESULT, *read, numbers=False)
    if text_at(node, "resultType", "result_type") not in ("", "complete"):
        raise doubt(node, "this result is not final, so it is not known whether the call took effect")
    bodies = [found for key in shapes.RESULT_VALUES if (found := node.get(key))]
    value = next((body for body in bodies if body.value), bodies[0] if bodies else None)
    refuse_calls_within(node)
    # Anthropic's own tools give an error a kind of its own, and Gemini a key in the response.
    kind = ((value or NOTHING).get("type") or NOTHING).value
    of_error_kind = isinstance(kind, str) and (kind.endswith("_result_error") or kind in ("error-text", "error-json"))
    failed = _is_marked_failed(node) or of_error_kind or _has_error(node.get("response") or NOTHING)
    return ToolResult(value, failed, node)


def refuse_calls_within(node: Node, keys: Sequence[str] = _BODIES) -> None:
    """The blocks of a result, or of reasoning, are not read as calls, so none may be one. A block's JSON is data."""
    pending = [found for key in keys if (found := node.get(key))]
    while pending:
        inner = pending.pop()
        if isinstance(inner.value, list):
            pending += inner.value
        elif isinstance(inner.value, dict):
            if _looks_like_call(inner):
                raise inner.error("a call is not read here; move it to a message of the assistant")
            pending += [value for key, value in inner.entries() if key.text() not in ("json", "value")]


def _looks_like_call(node: Node) -> bool:
    wrapped = any(map(node.get, ("function_call", "functionCall", "toolUse", "tool_calls")))
    given = any(map(node.get, ("arguments", "args", "input", "tool_kwargs")))
    return wrapped or (given and any(map(node.get, shapes.NAME_KEYS)))


def _is_marked_failed(node: Node) -> bool:
    status = text_at(node, "status", "outcome").lower()
    if status and status not in shapes.FAILED and status not in shapes.NOT_FAILED:
        raise doubt(node, f"the status {status!r} does not say whether the call took effect")
    flags = [flag.boolean() for key in ("is_error", "isError", "failed") if (flag := node.get(key))]
    return status in shapes.FAILED or any(flags) or _has_error(node)


def _has_error(node: Node) -> bool:
    return (node.get("error") or NOTHING).value not in (None, "", "false")


def plain_arguments(arguments: Node | None) -> object:
    """A value that is equal for equal arguments, whether they are data or JSON text."""
    if arguments and isinstance(arguments.value, str):
        with suppress(InputError):
            arguments = parse_json(Source(arguments.value))
    return _plain(arguments) if arguments and arguments.value else None


def _plain(node: Node) -> object:
    if isinstance(node.value, dict):
        return frozenset((key.text(), _plain(value)) for key, value in node.entries())
    if isinstance(node.value, list):
        return tuple(map(_plain, node.value))
    with suppress(InvalidOperation):
        if node.value and "." in node.value:
            return Decimal(node.value)
    return node.value
