"""A policy to fill in, from the schemas of an agent's tools: OpenAI's, Anthropic's, MCP's, Gemini's or Bedrock's."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from kripke.text.source import Source
from translator.documents.document import parse_document
from translator.documents.node import NOTHING, Node
from translator.taskfile.language.expression_printer import quoted, spelled

#: Keys under which a request or a response holds its tools, or one tool its declaration.
_HOLDERS = (
    *("tools", "functions", "result", "toolConfig", "functionDeclarations", "function_declarations"),
    *("function", "toolSpec", "custom"),
)
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")
_KINDS = {
    "string": "string", "number": "number", "integer": "number", "boolean": "boolean", "array": "list",
    "object": "record",
}  # fmt: skip
_FORMATS = {"date": "date", "date-time": "datetime"}
#: A name that a condition can use as it is.
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}
_LENGTHS = {"minItems": ">=", "minLength": ">=", "maxItems": "<=", "maxLength": "<="}
_WIDTH = 110

_HEAD = """\
# A policy for these tools. As it stands, it checks each call's arguments against its tool's schema.
# Take the "#" from an example below, and make it your own. Then:
#   planproof verify --domain THIS_FILE TRACE.json --all-failures
version: 2

# What is not declared under `actions` is refused. Add `other tools` or `other arguments` to let it through.
allow: [{allowed}]

# How a failed call is recognised. It is judged as an attempt, and changes nothing.
# fails: starts_with(text, "Error")

# What to remember, from the user's turns and from results.
# facts:
#   last_turn: string = ""
#   results(result):
# on_user: last_turn = text
# on_result:
#   any tool: results(text)

# Each rule has a name, the tools that it is about, and what must hold when one is called.
# Rules under `warnings:` are reported, and refuse nothing.
# rules:
#   the user agreed:
#     {tool}: matches(last_turn, '(?i)\\byes\\b')
#   not too often: at most 3 {tool}

actions:"""


class _Argument(NamedTuple):
    name: str
    kind: str
    optional: bool
    description: str
    #: What else the schema asks of it.
    conditions: list[str]


def policy_skeleton(source: Source) -> str:
    """Raises InputError if the source declares no tools."""
    root = parse_document(source)
    tools: dict[str, Node] = {}
    for tool in _tools(root):
        name = (tool.get("name") or tool).text()
        if name in tools:
            raise tool.error(f"the tool {name!r} is declared twice; remove one", "name")
        tools[name] = tool
    if not tools:
        raise root.error("there are no tools here; give a list of tool schemas, each with its `name`")
    lines = [line for name, tool in tools.items() for line in _action(name, tool)]
    changing = [name for name, tool in tools.items() if not _only_reads(name, tool)]
    is_open = any(_takes_others(tool) for tool in tools.values())
    example = next((name for name in [*changing, *tools] if _WORD.fullmatch(name)), "TOOL")
    return "\n".join([_HEAD.format(tool=example, allowed="other arguments" * is_open), *lines[1:]]) + "\n"


def _tools(node: Node) -> Iterator[Node]:
    """A provider's own tool may have only a `type`. Its calls are named after that, without the date."""
    for item in node.items():
        if not isinstance(item.value, dict):
            raise item.error("expected a tool's schema: a mapping with its `name` and its parameters", "type")
        if inner := next(filter(None, map(item.get, _HOLDERS)), None):
            yield from _tools(inner)
        elif item.get("name"):
            yield item
        elif (kind := item.get("type")) and not item.get("properties") and kind.value != "function":
            name = Node(re.sub(r"(_preview)?(_[0-9_]+)?$", "", kind.text(), count=1), item.source)
            yield Node({"name": (name, name)}, item.source, item.line, item.column)
        else:
            raise item.error("this is not a tool's schema, since it has no `name`")


def _schema(tool: Node) -> Node:
    schema = next(filter(None, map(tool.get, _SCHEMAS)), NOTHING)
    return schema.get("json") or schema


def _only_reads(name: str, tool: Node) -> bool:
    hint = (tool.get("annotations") or NOTHING).get("readOnlyHint")
    return hint.boolean() if hint else name.startswith(("get", "list", "read", "search", "find"))


def _takes_others(tool: Node) -> bool:
    """Whether its calls have arguments that its schema does not name."""
    schema = _schema(tool)
    others = (schema.get("additionalProperties") or NOTHING).value not in (None, "false")
    return others or any(map(schema.get, ("anyOf", "oneOf", "allOf")))


def _action(name: str, tool: Node) -> Iterator[str]:
    schema = _resolved(_schema(tool), _schema(tool))
    required = {item.text() for item in (schema.get("required") or NOTHING).items()}
    arguments = [
        _argument(key.text(), body, schema, key.text() in required)
        for key, body in (schema.get("properties") or NOTHING).entries()
    ]
    yield ""
    yield from _comment(_description(tool), 2)
    yield f"  {_key(name)}:"
    if arguments:
        yield "    parameters:"
    for argument in arguments:
        yield from _comment(argument.description, 6)
        yield f"      {_key(argument.name, '?' * argument.optional)}: {argument.kind}"
    if conditions := [condition for argument in arguments for condition in argument.conditions]:
        yield "    requires:"
        yield from (f"      - {_scalar(condition)}" for condition in conditions)


def _argument(name: str, written: Node, root: Node, required: bool) -> _Argument:
    schema = _resolved(written, root)
    choices = [_resolved(each, root) for key in ("anyOf", "oneOf") for each in (schema.get(key) or NOTHING).items()]
    types = {
        _type(each) for choice in choices or [schema] for each in (choice.get("type") or NOTHING).items() or [NOTHING]
    }
    optional = not required or "null" in types or (schema.get("nullable") or NOTHING).value == "true"
    typed = [choice for choice in choices if _type(choice.get("type") or NOTHING) != "null"]
    schema = typed[0] if len(typed) == 1 else schema
    kinds = {_KINDS.get(each, "value") for each in types - {"null"}}
    kind = kinds.pop() if len(kinds) == 1 else "value"
    if kind == "string":
        kind = _FORMATS.get(_type(schema.get("format") or NOTHING), kind)
    conditions = list(_conditions(name, kind, schema, types)) if _is_usable(name) and len(typed) < 2 else []
    if not _is_usable(name) and any(_conditions(name, kind, schema, types)):
        return _Argument(name, kind, optional, "Its limits are not checked, since no condition can use its name.", [])
    if optional:
        conditions = [f"not defined({name}) or {condition}" for condition in conditions]
    return _Argument(name, kind, optional, _description(written) or _description(schema), conditions)


def _conditions(name: str, kind: str, schema: Node, types: set[str]) -> Iterator[str]:
    values = [each for each in (schema.get("enum") or NOTHING).items() if isinstance(each.value, str)]
    if values and kind in ("string", "number"):
        yield f"{name} in [{', '.join(each.text() if each.literal else quoted(each.text()) for each in values)}]"
    elif types - {"null"} == {"integer"}:
        yield f"is_integer({name})"
    limits = _BOUNDS if kind == "number" else _LENGTHS if kind in ("string", "list") else {}
    for key, relation in limits.items():
        if (bound := schema.get(key)) and _NUMBER.fullmatch(str(bound.value)):
            yield f"{name if kind == 'number' else f'len({name})'} {relation} {Decimal(bound.text()):f}"


def _resolved(schema: Node, root: Node) -> Node:
    """Follow a reference into the schema's own definitions, as pydantic writes them."""
    reference = (schema.get("$ref") or NOTHING).value
    if not (isinstance(reference, str) and reference.startswith("#/")):
        return schema
    for key in reference.split("/")[1:]:
        root = root.get(key) or NOTHING
    return root


def _type(node: Node) -> str:
    return node.value.lower() if isinstance(node.value, str) else ""


def _description(node: Node) -> str:
    text = (node.get("description") or NOTHING).value
    return text if isinstance(text, str) else ""


def _comment(text: str, depth: int) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    start = f"{' ' * depth}# "
    words = " ".join(printable.split())
    return textwrap.wrap(words, _WIDTH, initial_indent=start, subsequent_indent=start, max_lines=3, placeholder=" ...")


def _is_usable(name: str) -> bool:
    return _WORD.fullmatch(name) is not None and spelled(name) == name


def _key(name: str, mark: str = "") -> str:
    return _scalar(spelled(name) + mark)


def _scalar(text: str) -> str:
    """Text as YAML, in quotes only if it needs them."""
    is_plain = re.fullmatch(r"[A-Za-z_][ -~]*", text) and not re.search(r": | #|:$|^(?i:null)$", text)
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())
