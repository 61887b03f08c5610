"""What a call's result and the user's turns add to its step, as far as the domain asks for them."""

from __future__ import annotations

from collections.abc import Iterator

from translator.documents.data import from_yaml, node_value
from translator.documents.node import NOTHING, Node
from translator.expressions import RESULT, TEXT
from translator.task import Action, Domain, Step
from translator.tool_calls import shapes
from translator.tool_calls.shapes import doubt
from translator.tool_calls.transcript import ToolResult
from translator.values import Answer, Record, Undefined, Value, from_json, show

#: The result of a call that a log leaves unanswered.
NO_RESULT = Undefined("the log holds no result for this call")
#: The one key of a block with no `type`, as Bedrock and Gemini write them.
_BARE_BLOCKS = ("text", "json", "image", "document", "video")
_BLOCK_KINDS = shapes.TEXTS | shapes.NO_CALLS | {"json", "resource", "resource_link"}


def with_result(step: Step, result: ToolResult, domain: Domain, failed: bool | None = None) -> Step:
    """Raises Untranslatable if the result does not show whether the call failed, and `failed` does not say."""
    action = domain.action(step.action)
    is_marked = (step.failed or result.failed) if failed is None else failed
    if is_marked or action is None:
        return step._replace(failed=is_marked)
    fails = action.fails or domain.fails
    if not (fails or action.returns or action.on_result or domain.on_result):
        return step._replace(failed=False)
    text, value = _contents(result, action)
    if fails is not None and failed is None and not step.fault:
        from translator.simulate.states.evaluation import evaluate

        answer = evaluate(fails, {TEXT: text, RESULT: value}, domain)
        if not isinstance(answer, bool):
            why = answer.why if isinstance(answer, Undefined) else f"{show(answer)} is neither true nor false"
            advice = "make `fails` true or false for every tool's result, as with `default(..., false)`"
            raise doubt(result.node, f"it is not known whether this call of {step.action} failed: {why}; {advice}")
        failed = answer
    return step._replace(failed=bool(failed), result=value, result_text=text)


def _contents(result: ToolResult, action: Action) -> tuple[str, Answer]:
    """The result's text and its value. Either stands in for the other where only one is given."""
    parts = list(_parts(_unwrapped(result)))
    texts = [part.value for part in parts if isinstance(part.value, str) and not part.literal]
    data = [part for part in parts if part.literal or not isinstance(part.value, str)]
    if structured := result.node.get("structuredContent") or result.node.get("structured_content"):
        data = [_sole(structured, "result")]
    text = "\n".join(texts)
    if not data:
        return text, _parsed(text, action.returns)
    try:
        values = tuple([node_value(part) for part in data])
    except ValueError as error:
        return text, Undefined(f"the result cannot be read: {error}")
    value = values[0] if len(values) == 1 else values
    if not structured or not texts:
        text = "\n".join([*texts, value if isinstance(value, str) else _json(value)])
    if isinstance(value, str) or action.returns == "text":
        return text, _parsed(value if isinstance(value, str) else text, action.returns)
    return text, value


def _unwrapped(result: ToolResult) -> Node:
    """Gemini wants a mapping, so what a function returns is put under `output`, or by its SDK under `result`."""
    if result.value is not None and result.value is result.node.get("response"):
        return _sole(result.value, "output", "result")
    return result.value or NOTHING


def _sole(node: Node, *keys: str) -> Node:
    if isinstance(node.value, dict) and len(node.value) == 1 and node.value.keys() <= set(keys):
        return node.entries()[0][1]
    return node


def _parts(body: Node) -> Iterator[Node]:
    """The text and the data in a list of blocks. Any other body is itself the one part."""
    kind = _kind(body)
    if kind in ("text", "json", "content") and isinstance(body.value, dict) and body.value.keys() == {"type", "value"}:
        yield from _parts(body.get("value") or NOTHING)
    elif isinstance(body.value, list) and body.value and all(map(_is_block, body.value)):
        for block in body.value:
            if part := (block.get("resource") or block).get("text") or block.get("json"):
                yield part
    elif body.value is not None:
        yield body


def _kind(node: Node) -> str:
    kind = (node.get("type") or NOTHING).value
    return kind if isinstance(kind, str) else ""


def _is_block(node: Node) -> bool:
    """A record of the tool's own, such as `{type: file, size: 3}`, has keys that no block has."""
    if not isinstance(node.value, dict):
        return False
    if len(node.value) == 1:
        return node.value.keys() <= set(_BARE_BLOCKS)
    keys = {key.text() for key, value in node.entries() if value.value is not None}
    return _kind(node) in _BLOCK_KINDS and (
        _kind(node).startswith("resource") or keys - {"json"} <= shapes.IN_BLOCK | shapes.IN_TEXT
    )


def _parsed(text: str, form: str | None) -> Answer:
    """With no form given, a result is JSON if it can be, and else text."""
    try:
        return text if form == "text" else from_yaml(text) if form == "yaml" else from_json(text)
    except ValueError as error:
        return text if form is None else Undefined(f"the result is not {form.upper()} ({error})")


def _json(value: Value) -> str:
    if isinstance(value, Record):
        return "{" + ", ".join([f"{show(name)}: {_json(field)}" for name, field in value.items()]) + "}"
    return f"[{', '.join([_json(item) for item in value])}]" if isinstance(value, tuple) else show(value)
