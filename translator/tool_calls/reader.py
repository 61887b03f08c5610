"""Responses, messages and their blocks, read into a transcript."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from translator.documents.node import NOTHING, Node
from translator.tool_calls import shapes
from translator.tool_calls.calls import is_call, is_result, plain_arguments, read_call, read_result, refuse_calls_within
from translator.tool_calls.shapes import check_keys, doubt, text_at
from translator.tool_calls.transcript import Call, ToolResult, Transcript, Turn

_CALL_PARTS = (*shapes.CALL_WRAPPERS, *shapes.CODE_WRAPPERS)
_RESULT_PARTS = (*shapes.RESULT_WRAPPERS, *shapes.CODE_RESULT_WRAPPERS)
_RESPONSE_BODIES = (*shapes.GEMINI_HISTORY, "choices", "candidates", "output", "message")
#: An MCP result has no `type`, and `content` alone might be a message.
_MCP_RESULT = {"isError", "is_error", "structuredContent", "structured_content"}
#: A mapping with one of these keys is a framework's, and no step of ours.
_FOREIGN_KEYS = frozenset(
    {"role", "type", "jsonrpc", "method", "content", "parts", "text", "tool_calls", *_MCP_RESULT}
    | {"meta", "_meta", "partial_args", "inlineData", "fileData", "reasoningContent", "cachePoint"}
    | {*_RESPONSE_BODIES, *_CALL_PARTS, *_RESULT_PARTS}
)


class _Answer(NamedTuple):
    """A result, with what it says about its call."""

    result: ToolResult
    call_id: str
    name: str


_Block = Call | _Answer | str


def is_foreign(node: Node) -> bool:
    is_ours = node.get("action") and not node.get("type")
    return isinstance(node.value, dict) and not is_ours and not _FOREIGN_KEYS.isdisjoint(node.value)


def paired_message(node: Node, actions: Container[str] = ()) -> Node | None:
    """LangChain's `("user", "yes")` as a message, unless its first item is one of these actions."""
    match node.value:
        case [Node(str(role)) as first, content] if role in shapes.SPEAKERS - shapes.TOOLS and role not in actions:
            fields = {"role": first, "content": content}
            return replace(node, value={key: (replace(item, value=key), item) for key, item in fields.items()})
    return None


def is_bare_call(node: Node) -> bool:
    is_wrapped = any(map(node.get, _CALL_PARTS)) and not node.get("role")
    return is_call(node) or is_wrapped or text_at(node, "method") == "tools/call"


def given_result(node: Node, call_id: str) -> ToolResult:
    """One call's result, passed by itself: in a framework's message or block, or else as the tool returned it."""
    if node.get("jsonrpc"):
        error = node.get("error")
        return ToolResult(error, True, node) if error else read_result(node.get("result") or NOTHING)
    if not isinstance(node.value, dict):
        return ToolResult(node, False, NOTHING)
    kind, role = ((node.get(key) or NOTHING).value for key in ("type", "role"))
    content = [item for key in ("content", "parts") for item in (node.get(key) or NOTHING).items()]
    if blocks := [block for block in (node, *content) if _holds_result(block)]:
        answers = [answer for block in blocks for answer in _blocks(block) if isinstance(answer, _Answer)]
        own = answers if len(answers) == 1 else [answer for answer in answers if answer.call_id == call_id]
        if len(own) != 1:
            raise node.error("this message holds several results; pass the one that answers the call")
        return own[0].result
    is_message = "content" in node.value and any(
        isinstance(each, str) and each in shapes.TOOLS for each in (kind, role)
    )
    is_mcp = "content" in node.value and not _MCP_RESULT.isdisjoint(node.value)
    only_blocks = node.value.keys() == {"content"} and bool(content) and all(item.get("type") for item in content)
    if is_message or is_mcp or only_blocks or (isinstance(kind, str) and is_result(node)):
        return read_result(node, "additional_kwargs")
    return ToolResult(node, False, NOTHING)


def given_turn(node: Node) -> str:
    """The words of one message of the user."""
    reader = TranscriptReader(node)
    reader.read(paired_message(node) or node)
    match reader.transcript.events:
        case [Turn("user", text)]:
            return text
    raise node.error("this is not a turn of the user; pass its text, or its message")


class TranscriptReader:
    """Is given the items of `document` that are a framework's, in order."""

    def __init__(self, document: Node) -> None:
        self.transcript = Transcript()
        self._document = document
        self._messages = 0
        #: The ids of MCP requests that run no tool.
        self._other_requests: set[str] = set()
        #: Requests for approval that stand for a call further on.
        self._approved: dict[str, Call] = {}

    def read(self, node: Node) -> list[Call]:
        """The calls in a response, a message or a block. Their results may come later."""
        start = len(self.transcript.events)
        self._item(node)
        return [event for event in self.transcript.events[start:] if isinstance(event, Call)]

    def finish(self) -> Transcript:
        for request in self._approved.values():
            raise doubt(request.node, "this request for approval differs from the call that refers to it")
        self.transcript.settle_pairing()
        return self.transcript

    def _item(self, node: Node) -> None:
        kind = text_at(node, "type")
        if isinstance(node.value, list):
            for item in node.value:
                self._item(item)
        elif node.get("jsonrpc") or node.get("method"):
            self._mcp(node)
        elif is_call(node) and (kind != "function" or not (node.get("content") or node.get("data"))):
            self._add(node, [read_call(node)], "assistant")
        elif is_result(node) or kind in shapes.NO_CALLS:
            self._add(node, list(_blocks(node)), "assistant")
        elif kind == "constructor":  # LangChain's `dumpd`.
            check_keys(node, ("type", "id", "kwargs"))
            self._item(node.get("kwargs") or NOTHING)
        elif kind in shapes.SPEAKERS and (inner := node.get("data")):
            check_keys(node, ("type", "data"))
            self._message(inner, kind)
        elif not node.get("role") and any(map(node.get, _RESPONSE_BODIES)):
            self._response(node)
        elif speaker := text_at(node, "role") or (kind if kind in shapes.SPEAKERS else ""):
            self._message(node, speaker)
        elif node.get("tool_calls") or node.get("parts"):
            self._message(node, "assistant")
        else:
            self._add(node, list(_blocks(node)), "assistant")

    def _response(self, response: Node) -> None:
        check_keys(response, shapes.IN_RESPONSE, *_RESPONSE_BODIES, "output_text")
        _check_ending(response)
        if setting := response.get("parallel_tool_calls"):
            setting.boolean()
        for key in _RESPONSE_BODIES:
            if body := response.get(key):
                if isinstance(body.value, str):
                    raise body.error("expected a message or a list of items, found text", "type")
                self._item(_chosen(body) if key in ("choices", "candidates") else body)
        self._add(response, [text_at(response, "output_text")], "assistant")

    def _message(self, message: Node, speaker: str) -> None:
        if speaker not in shapes.SPEAKERS:
            raise message.error(f"unknown role {speaker!r}; tool calls are read from the messages of `assistant`")
        extra = message.get("additional_kwargs") or NOTHING
        content = [item for key in ("content", "parts") for item in (message.get(key) or NOTHING).items()]
        wraps_results = any(map(_holds_result, content)) and not message.get("tool_call_id")
        if speaker in shapes.TOOLS and not wraps_results:
            check_keys(extra, shapes.IN_MESSAGE)
            self.transcript.add_result(*_answer(message, "additional_kwargs"))
            return
        check_keys(message, shapes.IN_MESSAGE, *shapes.CALL_LISTS, "content", "parts", "audio", "additional_kwargs")
        check_keys(extra, shapes.IN_MESSAGE, *shapes.CALL_LISTS, "audio")
        refuse_calls_within(message, ("provider_specific_fields", "extra_content"))
        if speaker in shapes.AGENTS:
            _check_ending(message)
            _check_ending(message.get("response_metadata") or NOTHING)
        blocks = [block for item in content for block in _blocks(item)]
        listed: list[_Block] = []
        for holder in (message, extra):
            blocks.append(text_at(holder.get("audio") or NOTHING, "transcript"))
            for key in shapes.CALL_LISTS:
                listed = _merged([read_call(item) for item in (holder.get(key) or NOTHING).items()], listed, later=True)
        self._add(message, _merged(blocks, listed), speaker)

    def _add(self, message: Node, blocks: list[_Block], speaker: str) -> None:
        calls = tuple(block for block in blocks if isinstance(block, Call))
        if calls and speaker not in shapes.AGENTS:
            raise calls[0].node.error(f"a message of {speaker!r} makes no calls; move this to one of `assistant`")
        # Calls that stand side by side, with no message around them, are taken for one message's.
        self._messages += not is_bare_call(message)
        for block in blocks:
            if isinstance(block, Call):
                block.message = self._messages
                self._add_call(block)
            elif isinstance(block, _Answer):
                self.transcript.add_result(*block)
        text = "\n".join(block for block in blocks if isinstance(block, str) and block)
        # A turn with no words, such as a picture, is still the user's latest.
        is_turn = speaker in shapes.USERS and not any(isinstance(block, _Answer) for block in blocks)
        if is_turn or (text and speaker in shapes.AGENTS | shapes.USERS):
            self.transcript.events.append(Turn("user" if speaker in shapes.USERS else "agent", text, message, calls))

    def _add_call(self, call: Call) -> None:
        """A request for approval is a call, unless the call that it led to follows."""
        if text_at(call.node, "type") == "mcp_approval_request" and call.id in self._requests_carried_out:
            self._approved[call.id] = call
            return
        request = self._approved.get(text_at(call.node, "approval_request_id"))
        if request and _is_same(request, call):
            del self._approved[request.id]
        self.transcript.add_call(call)

    @cached_property
    def _requests_carried_out(self) -> set[str]:
        found, pending = set(), [self._document]
        while pending:
            node = pending.pop()
            if isinstance(node.value, list):
                pending += node.value
            elif (node.get("type") or NOTHING).value == "mcp_call":
                found.add(text_at(node, "approval_request_id"))
            elif isinstance(node.value, dict):
                pending += [value for _, value in node.entries()]
        return found - {""}

    def _mcp(self, node: Node) -> None:
        method, request_id = text_at(node, "method"), text_at(node, "id")
        read = ("method", "params", "after", "agent") if method else ("result", "error")
        check_keys(node, ("jsonrpc", "id"), *read)
        if method == "tools/call":
            call = read_call(node.get("params") or NOTHING)
            call.node, call.id = node, request_id
            self.transcript.add_call(call)
        elif method == "notifications/cancelled":
            if text_at(node.get("params") or NOTHING, "requestId") not in self._other_requests:
                raise doubt(node, "a call is cancelled here, so it is not known whether it took effect")
        elif shapes.OTHER_METHODS.fullmatch(method):
            self._other_requests.update([request_id] if request_id else [])
        elif method:
            raise node.error(f"the method {method!r} is not known; an MCP step has the method `tools/call`")
        elif request_id in self._other_requests:
            self._other_requests.remove(request_id)
        else:
            error = node.get("error")
            result = ToolResult(error, True, node) if error else read_result(node.get("result") or NOTHING)
            self.transcript.add_result(result, request_id, "")


def _chosen(choices: Node) -> Node:
    if len(choices.items()) != 1:
        raise choices.error("a response with several choices is several plans; pass one of them")
    (choice,) = choices.items()
    _check_ending(choice)
    key = "message" if choice.get("message") else "content"
    if choice.get("role") or not (message := choice.get(key)):
        return choice
    check_keys(choice, shapes.IN_CHOICE, key)
    return message


def _blocks(node: Node) -> Iterator[_Block]:
    """What one block of content holds."""
    kind = text_at(node, "type")
    if not isinstance(node.value, dict):
        yield from [node.value] if isinstance(node.value, str) else (b for item in node.items() for b in _blocks(item))
    elif is_call(node):
        yield read_call(node)
    elif is_result(node):
        yield _answer(node)
    elif kind == "mcp_approval_response":
        check_keys(node, ("type", "id", "approval_request_id", "approve", "reason"))
        if not (node.get("approve") or node).boolean():
            yield _Answer(ToolResult(node.get("reason"), True, node), text_at(node, "approval_request_id"), "")
    elif kind == "non_standard":  # LangChain's wrapping of a provider's block.
        check_keys(node, ("type", "id", "index", "value"))
        yield from _blocks(node.get("value") or NOTHING)
    elif kind in shapes.TEXTS:
        check_keys(node, shapes.IN_TEXT, "text")
        yield text_at(node, "text")
    elif kind in shapes.NO_CALLS:
        check_keys(node, shapes.IN_BLOCK)
        refuse_calls_within(node)
    elif kind and not any(map(node.get, shapes.NAME_KEYS)):
        raise node.error(f"the type {kind!r} is not known, and might be a call; {shapes.WRITE_A_STEP}")
    elif any(map(node.get, (*shapes.NAME_KEYS, "function", "custom"))):
        yield read_call(node)
    elif node.value.keys() & _MCP_RESULT:
        yield _answer(node)
    else:
        yield from _part(node)


def _part(part: Node) -> Iterator[_Block]:
    check_keys(part, shapes.IN_PART, "text", *_CALL_PARTS, *_RESULT_PARTS)
    if text_at(part, "thought") != "true":
        yield text_at(part, "text")
    for key in _CALL_PARTS:
        if inner := part.get(key):
            call = read_call(inner, "code_execution" if key in shapes.CODE_WRAPPERS else "")
            call.node, call.id = part, call.id or text_at(part, "id")
            yield call
    for key in _RESULT_PARTS:
        if inner := part.get(key):
            answer = _answer(inner)
            yield answer._replace(name="code_execution") if key in shapes.CODE_RESULT_WRAPPERS else answer


def _holds_result(block: Node) -> bool:
    return (block.get("type") or NOTHING).value in ("tool-result", "tool_result") or any(map(block.get, _RESULT_PARTS))


def _answer(node: Node, *read: str) -> _Answer:
    # A message's `id` is its own.
    id_keys = shapes.ID_KEYS[:-1] if node.get("role") or text_at(node, "type") in shapes.TOOLS else shapes.ID_KEYS
    return _Answer(read_result(node, *read), text_at(node, *id_keys), text_at(node, *shapes.NAME_KEYS))


def _merged(blocks: list[_Block], listed: list[_Block], later: bool = False) -> list[_Block]:
    """Two places of one message, with a call that is in both taken once, in the order of `listed`.

    What is only in `blocks` keeps its place among the rest, or comes `later` than all that is listed.
    """
    unmatched = [call for call in listed if isinstance(call, Call)]
    merged, rest = (listed[:], []) if later else ([], listed[:])
    for block in blocks:
        if isinstance(block, Call):
            if copy := next((call for call in unmatched if _is_copy(call, block)), None):
                unmatched.remove(copy)
                copy.result = copy.result or block.result
                while copy in rest:
                    merged.append(rest.pop(0))
                continue
            if block.id and any(call.id == block.id for call in unmatched):
                raise doubt(block.node, f"this message holds the call {block.id!r} twice, and the two differ")
        merged.append(block)
    return merged + rest


def _is_copy(one: Call, other: Call) -> bool:
    """Whether two places of one message hold the same call."""
    # LangChain repeats each of Anthropic's `tool_use` blocks, whatever its id.
    repeated = {text_at(one.node, "type"), text_at(other.node, "type")} == {"tool_use", "tool_call"}
    return (repeated or one.id == other.id or not (one.id and other.id)) and _is_same(one, other)


def _is_same(one: Call, other: Call) -> bool:
    return one.name == other.name and plain_arguments(one.arguments) == plain_arguments(other.arguments)


def _check_ending(node: Node) -> None:
    for key in shapes.ENDINGS:
        ending = text_at(node, key)
        if ending and ending.lower() not in shapes.NORMAL_ENDINGS and not ending.isdigit():
            raise doubt(node, f"this reply did not end normally (`{key}` is {ending!r}), so calls may be missing")
