"""A plan that branches or loops. `for` and sub-plans are spelled out, so each of their steps gets its own number."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from kripke.deadline import check_time
from kripke.text.limits import deep_recursion, limit, over_limit
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.plan_text.steps import check_numbers, plan_items
from translator.task import (
    AllOf,
    Choose,
    Condition,
    Domain,
    Edge,
    Flow,
    FlowItem,
    Graph,
    GraphNode,
    If,
    Parallel,
    Problem,
    Repeat,
    Step,
    Stop,
    SubPlan,
    Wait,
)
from translator.taskfile.language.conditions import Scope, all_of, quoted_items
from translator.taskfile.language.expression_printer import spelled
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import NAME, Comprehension, Parser, Syntax
from translator.taskfile.plan import control_form, plan_from_node
from translator.tool_calls.shapes import ARGUMENT_KEYS
from translator.values.literals import literal_kind

_REMARKS = ("description", "quote")
_END = "end"
_CALL_FORM = "write a call as `name` or `name(a, b)`, where each argument is a name or a single value"
#: A word that is neither in quotes nor the name of an argument.
_ARGUMENT = re.compile(rf""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\??(?>{NAME})(?!\s*[=:(])""")
#: About how many terms of the model an item turns into.
_ITEM_WEIGHT = 20
_MOST_ROUNDS = 10**9


class _Definition(NamedTuple):
    parameters: tuple[str, ...]
    body: Node
    context: _Context


class _Context(NamedTuple):
    #: What each variable of a `for` or a sub-plan stands for: a `word`, or a string, which is `quoted`.
    values: Mapping[str, Syntax]
    definitions: Mapping[str, _Definition]
    #: What `stop` may name here, each with the stops that have named it.
    stops: Mapping[str, list[Stop]]
    agent: str | None = None


@deep_recursion()
def flow_from_node(node: Node, domain: Domain, problem: Problem) -> tuple[tuple[Step, ...], Flow | None]:
    """The steps, and the flow among them unless they only follow one another."""
    with_objects = replace(domain, constants={**domain.constants, **problem.objects})
    reader = _FlowReader(with_objects, SymbolTable(domain, problem.objects))
    flow = reader.flow(node, _Context({}, {}, {"plan": []}))
    return tuple(reader.steps), None if flow == tuple(range(len(reader.steps))) else flow


class _FlowReader:
    """Has a method for each form, which gives the items that the form stands for."""

    def __init__(self, domain: Domain, symbols: SymbolTable) -> None:
        self.steps: list[Step] = []
        self._domain = domain
        self._symbols = symbols
        self._allowance = limit("expansion")

    def flow(self, node: Node, context: _Context) -> Flow:
        items = plan_items(node, self._domain) if "\n" in str(node.value or "")[:-1] else node.items()
        check_numbers(items)
        flow: list[FlowItem] = []
        for item in items:
            self._spend(item)
            if flow and isinstance(flow[-1], Stop):
                raise item.error("this comes straight after `stop`, so it is never done")
            form = control_form(item) or next((key for key in ("agents", "parallel") if _has(item, key)), None)
            if form == "define":
                context = self._define(item, context)
            elif form is not None:
                read: Callable[[Node, _Context], Flow] = getattr(self, f"_{form}")
                flow += read(item, context)
            elif isinstance(item.value, list):
                flow += self.flow(item, context)
            else:
                flow += self._steps(item, context)
        return tuple(flow)

    def _spend(self, node: Node) -> None:
        check_time()
        self._allowance -= _ITEM_WEIGHT
        if self._allowance < 0:
            raise over_limit("expansion", node.where)

    def _steps(self, node: Node, context: _Context) -> Flow:
        if node.value is None:
            raise node.error("this item is empty; write a step, or remove it")
        for key in ("after", "agent"):
            if _has(node, key):
                raise node.error(
                    f"`{key}` cannot be used in a plan that branches; use `agents` or `parallel`, and `wait`"
                )
        steps = plan_from_node(Node([_filled_step(node, context.values)], node.source), self._domain)
        if any(step.after is not None for step in steps):
            raise node.error("in a plan that branches, list steps that run side by side under `parallel`")
        first = len(self.steps)
        self.steps += [step._replace(agent=context.agent) for step in steps]
        return tuple(range(first, len(self.steps)))

    def _condition(self, node: Node, context: _Context) -> Condition:
        if not node.items():
            raise node.error("a condition is missing here")
        conditions = []
        for item in quoted_items(node):
            body, binders, guard = Parser(item).whole_line()
            filled = [_filled_syntax(part, context.values, item) for part in (body, *binders, *filter(None, [guard]))]
            line = Comprehension(filled[0], binders, filled[-1] if guard else None)
            conditions.append(Scope(self._symbols, item).quantified("forall", line))
        return all_of(conditions)

    def _if(self, node: Node, context: _Context) -> Flow:
        fields = _fields(node, ("if", "then"), ("else",))
        condition, then = self._condition(fields["if"], context), self.flow(fields["then"], context)
        return (If(condition, then, self.flow(fields.get("else", NOTHING), context), **_place(node)),)

    def _while(self, node: Node, context: _Context) -> Flow:
        return self._loop(node, "while", "do", context)

    def _repeat(self, node: Node, context: _Context) -> Flow:
        return self._loop(node, "until", "repeat", context)

    def _loop(self, node: Node, test: str, body: str, context: _Context) -> Flow:
        fields, at_most = _fields(node, (test, body), ("at_most",)), None
        if (most := fields.get("at_most")) is not None:
            text, least = self._value(most, context).text, int(test == "until")
            if not re.fullmatch("[0-9]{1,10}", text) or not least <= (at_most := int(text)) <= _MOST_ROUNDS:
                raise most.error(f"`at_most` is a whole number of rounds, from {least} to {_MOST_ROUNDS:,}", "value")
        flow = self.flow(fields[body], context._replace(stops={**context.stops, "loop": []}))
        return (Repeat(self._condition(fields[test], context), flow, test == "while", at_most, **_place(node)),)

    def _choose(self, node: Node, context: _Context) -> Flow:
        options = _fields(node, ("choose",))["choose"]
        if not isinstance(options.value, list) or not options.value:
            raise options.error("`choose` needs a list of choices, each a step or a list of steps")
        return (Choose(tuple(self.flow(option, context) for option in options.value), **_place(node)),)

    def _wait(self, node: Node, context: _Context) -> Flow:
        fields = _fields(node, ("wait",), ("then",))
        condition, then = self._condition(fields["wait"], context), self.flow(fields.get("then", NOTHING), context)
        if not then:
            return (Wait(condition, **_place(node)),)
        if not isinstance(then[0], int):
            raise fields["then"].error("what follows a `wait` at once is a step; put anything else after it")
        return (Wait(condition, then[0], **_place(node)), *then[1:])

    def _stop(self, node: Node, context: _Context) -> Flow:
        what = _fields(node, ("stop",))["stop"]
        if not isinstance(what.value, str) or what.value not in context.stops:
            raise what.error(f"here `stop` takes {' or '.join(f'`{word}`' for word in context.stops)}", "value")
        kind: Any = what.value
        context.stops[kind].append(stop := Stop(kind, **_place(node)))
        return (stop,)

    def _for(self, node: Node, context: _Context) -> Flow:
        fields = _fields(node, ("for", "do"), ("in",))
        binders, scope = Parser(fields["for"]).whole_binders(), Scope(self._symbols, fields["for"])
        if len(binders) != 1:
            raise fields["for"].error("`for` takes one variable; nest one `for` in another for more")
        name = self._variable(binders[0].text, fields["for"])
        if "in" not in fields and (binders[0].parts or name in self._symbols.types):
            values = [_word(each) for each in self._symbols.members(scope.parameters(binders)[0].types)]
        elif binders[0].parts or not isinstance(fields.get("in", NOTHING).value, list):
            raise node.error(f"write `for: {name} in TYPE`, or `for: {name}` with a list under `in`")
        else:
            values = [self._value(item, context) for item in fields["in"].items()]
        stops: list[Stop] = []
        inside = context._replace(stops={**context.stops, "loop": stops})
        flow: list[FlowItem] = []
        for value in values:
            self._spend(node)
            if not (flow and isinstance(flow[-1], Stop)):
                flow += self.flow(fields["do"], inside._replace(values={**context.values, name: value}))
        return (Repeat(AllOf(), tuple(flow), False, 1, **_place(node)),) if stops else tuple(flow)

    def _value(self, node: Node, context: _Context) -> Syntax:
        if (text := node.text()) in context.values:
            return context.values[text]
        is_name = any(text in names for names in (self._symbols.objects, self._symbols.predicates, self._symbols.data))
        is_word = is_name or node.literal or literal_kind(text) not in (None, "number")
        return _word(text) if is_word else Syntax("quoted", text, 0)

    def _variable(self, name: str, node: Node) -> str:
        for kind, names in (("a fact", self._symbols.predicates), ("an object", self._symbols.objects)):
            if name in names:
                raise node.error(f"{name!r} is {kind}; give the variable another name", "name")
        return name

    def _define(self, node: Node, context: _Context) -> _Context:
        fields = _fields(node, ("define", "do"))
        name, binders = Parser(fields["define"]).signature()
        if name in context.definitions:
            raise fields["define"].error(f"there is already a sub-plan {name!r}", "name")
        if any(binder.parts for binder in binders):
            raise fields["define"].error("a sub-plan's parameters take no types; its steps check their own arguments")
        Scope(self._symbols, fields["define"]).parameters(binders)
        parameters = tuple(self._variable(binder.text, fields["define"]) for binder in binders)
        definition = _Definition(parameters, fields["do"], context)
        return context._replace(definitions={**context.definitions, name: definition})

    def _call(self, node: Node, context: _Context) -> Flow:
        text = _fields(node, ("call",))["call"]
        call, binders, guard = Parser(text).whole_line()
        if binders or guard:
            raise text.error(_CALL_FORM)
        arguments = [_argument(_filled_syntax(part, context.values, text), text) for part in call.parts]
        if (definition := context.definitions.get(call.text)) is None:
            hint = did_you_mean(call.text, context.definitions, "`define` it first; it cannot call itself")
            raise text.error(f"there is no sub-plan {call.text!r} here{hint}", "name")
        if len(call.parts) != len(definition.parameters):
            raise text.error(f"{call.text} takes ({', '.join(definition.parameters)})")
        values = {**definition.context.values, **dict(zip(definition.parameters, arguments, strict=True))}
        stops = {word: found for word, found in context.stops.items() if word != "loop"}
        stops["subplan"] = []
        flow = self.flow(definition.body, _Context(values, definition.context.definitions, stops, context.agent))
        return (SubPlan(call.text, flow),) if stops["subplan"] or any(isinstance(i, Stop) for i in flow) else flow

    def _agents(self, node: Node, context: _Context) -> Flow:
        entries = _fields(node, ("agents",))["agents"].entries()
        return self._branches(node, [(name.text(), steps) for name, steps in entries], context)

    def _parallel(self, node: Node, context: _Context) -> Flow:
        return self._branches(
            node, [(None, steps) for steps in _fields(node, ("parallel",))["parallel"].items()], context
        )

    def _branches(self, node: Node, branches: list[tuple[str | None, Node]], context: _Context) -> Flow:
        flows = [
            (agent, self.flow(steps, context._replace(stops={"branch": []}, agent=agent or context.agent)))
            for agent, steps in branches
        ]
        return (Parallel(tuple(flows), **_place(node)),) if flows else ()

    def _graph(self, node: Node, context: _Context) -> Flow:
        fields = _fields(node, ("graph",), ("start",))
        written = {key.text(): (key, body) for key, body in fields["graph"].entries()}
        if not written:
            raise node.error("a `graph` needs at least one node")
        if _END in written:
            raise written[_END][0].error(f"`{_END}` is where a graph ends; give this node another name", "name")
        start = fields["start"].text() if "start" in fields else next(iter(written))
        if start not in written:
            raise fields["start"].error(f"there is no node {start!r}{did_you_mean(start, written)}", "name")
        nodes = []
        for name in dict.fromkeys([start, *written]):
            key, body = written[name]
            self._spend(key)
            parts = body.fields(("do", "next", *_REMARKS))
            flow = self.flow(parts.get("do", key), context)
            edges = [self._edge(edge, written, context) for edge in parts.get("next", NOTHING).items()]
            if sum(edge.condition is None for edge in edges) > 1:
                raise parts["next"].error("a node has at most one `else` edge")
            nodes.append(GraphNode(name, flow, tuple(edges) or (Edge(None, **_place(key)),)))
        return (Graph(tuple(nodes), **_place(node)),)

    def _edge(self, node: Node, names: Mapping[str, object], context: _Context) -> Edge:
        condition: Condition | None = AllOf()
        target = node
        if _has(node, "else"):
            target, condition = _fields(node, ("else",))["else"], None
        elif isinstance(node.value, dict):
            fields = _fields(node, ("to",), ("if",))
            target, condition = fields["to"], self._condition(fields["if"], context) if "if" in fields else AllOf()
        if (name := target.text()) not in names and name != _END:
            raise target.error(f"there is no node {name!r}{did_you_mean(name, [*names, _END])}", "name")
        return Edge(None if name == _END else name, condition, **_place(node))


def _has(node: Node, key: str) -> bool:
    return isinstance(node.value, dict) and key in node.value


def _fields(node: Node, needed: tuple[str, ...], optional: tuple[str, ...] = ()) -> dict[str, Node]:
    fields = node.fields((*needed, *optional, *_REMARKS))
    for key in needed:
        if key not in fields:
            raise node.error(f"`{key}` is missing; this item needs {' and '.join(f'`{each}`' for each in needed)}")
    return fields


def _place(node: Node) -> dict[str, Any]:
    return {"where": node.where, "origin": f"{node.line}:{node.column}:{node.path}"}


def _word(text: str) -> Syntax:
    return Syntax("word" if literal_kind(text) or re.fullmatch(NAME, text) else "quoted", text, 0)


def _argument(syntax: Syntax, node: Node) -> Syntax:
    """What a sub-plan is given."""
    match syntax:
        case Syntax("quoted"):
            return syntax
        case Syntax("word" | "parameter" | "literal", text):
            return _word(text)
        case Syntax("-", parts=(Syntax(text="0"), Syntax("word", text))) if literal_kind(f"-{text}") == "number":
            return _word(f"-{text}")
    raise node.error(_CALL_FORM, offset=syntax.offset)


def _is_literal(text: str) -> bool:
    """Whether a step's argument that is written so, with no quotes, is not a string."""
    return literal_kind(text) == "number" or text.lower() in ("true", "false")


def _filled_syntax(syntax: Syntax, values: Mapping[str, Syntax], node: Node) -> Syntax:
    if not values:
        return syntax
    if syntax.kind == "binder":
        if syntax.text in values:
            raise node.error(f"{syntax.text!r} is already a variable here; use another name", "name", syntax.offset)
        return syntax
    if syntax.kind in ("word", "parameter") and syntax.text in values:
        return values[syntax.text]._replace(offset=syntax.offset)
    return syntax._replace(parts=tuple(_filled_syntax(part, values, node) for part in syntax.parts))


def _filled_step(node: Node, values: Mapping[str, Syntax]) -> Node:
    """The step with each variable among its arguments replaced."""

    def argument(given: Node) -> Node:
        if isinstance(given.value, dict):
            return replace(given, value={name: (key, argument(each)) for name, (key, each) in given.value.items()})
        if isinstance(given.value, list):
            return replace(given, value=[argument(each) for each in given.value])
        name = (given.value or "").removeprefix("?")
        if name not in values:
            return given
        kind, text, *_ = values[name]
        return replace(given, value=text, literal=kind == "word" and _is_literal(text))

    def word(match: re.Match[str]) -> str:
        name = match[0].removeprefix("?")
        is_action = not re.search(r"[^\W\d]", match.string[: match.start()])
        if name not in values or is_action:
            return match[0]
        kind, text, *_ = values[name]
        if _is_literal(text):
            return text if kind == "word" else f'"{text}"'
        return spelled(text)

    if not values:
        return node
    if not isinstance(node.value, dict):
        return replace(node, value=_ARGUMENT.sub(word, node.text()))
    filled = dict(node.value)
    for name, (key, value) in node.value.items():
        if name in ARGUMENT_KEYS:
            filled[name] = key, argument(value)
        elif name in ("action", "name", "tool"):
            filled[name] = key, _filled_step(value, values)
    return replace(node, value=filled)
