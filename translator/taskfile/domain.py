"""The part of a task file that serves many plans: types, objects, facts, actions and rules."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, cast

from kripke.text.limits import deep_recursion
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.expressions import RESULT, TEXT, TOOL, Expression
from translator.task import OBJECT, Action, Condition, Domain, Effect, Fact
from translator.taskfile.declarations import declarations, read_names, read_phrase, read_signature
from translator.taskfile.facts import declare_facts, read_meanings
from translator.taskfile.language.conditions import Scope, all_of
from translator.taskfile.language.effects import assigned_names, read_effects, read_updates
from translator.taskfile.language.expressions import Expressions, one_value
from translator.taskfile.language.rules import call_scopes, read_rules
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Parser
from translator.taskfile.schedule import SPAN_KEYS, timed_scope, with_span

#: The keys that say how to read tool calls, their results, the user's turns and a workflow's routers.
POLICY_KEYS = ("allow", "groups", "fails", "returns", "on_result", "on_user", "routes")
DOMAIN_KEYS = ("name", "description", "types", "objects", "facts", "actions", "rules", "warnings", *POLICY_KEYS)
ACTION_KEYS = (
    *("parameters", "ignores", "requires", "effects", "cost", "phrase", "quote", "description"),
    *("fails", "returns", "on_result"),
    *SPAN_KEYS,
)
ALLOWANCES = ("other tools", "other arguments", "missing arguments")
_FORMATS = ("json", "yaml", "text")

Typed = dict[str, tuple[str, ...]]
#: A user's own functions on values, by name.
Functions = Mapping[str, Callable[..., object]]


@deep_recursion()
def domain_from_fields(
    fields: Mapping[str, Node], task_objects: Node = NOTHING, functions: Functions | None = None
) -> Domain:
    """`task_objects` are a task's own, which a domain written inside that task may mention."""
    types = _types(fields.get("types", NOTHING))
    constants = read_objects(fields.get("objects", NOTHING))
    for name in [*object_types(fields.get("objects", NOTHING)), *object_types(task_objects)]:
        if name != OBJECT:
            types.setdefault(name, ())
    allowed = [_one_of(item, ALLOWANCES) for item in fields.get("allow", NOTHING).items()]
    bare = Domain("", {}, {}, types, constants, other_tools="other tools" in allowed, functions=dict(functions or {}))
    symbols = SymbolTable(bare, read_objects(task_objects))
    symbols.is_policy = "allow" in fields
    actions = [(key, body.fields(ACTION_KEYS)) for key, body in declarations(fields.get("actions", NOTHING))]
    on_user, on_results = fields.get("on_user", NOTHING), _on_results(fields.get("on_result", NOTHING))
    updates = [on_user, *[body for _, body in on_results], *[own.get("on_result", NOTHING) for _, own in actions]]
    told = {name for node in updates for name in assigned_names(node)}
    meanings = declare_facts(fields.get("facts", NOTHING), symbols, told)
    for key, own in actions:
        name, parameters, opened = read_signature(key, own, symbols, symbols.actions)
        opened = tuple(each._replace(optional=each.optional or "missing arguments" in allowed) for each in opened)
        symbols.actions[name] = Action(name, parameters, open=opened, returns=_format(fields.get("returns")))
    _read_groups(fields.get("groups", NOTHING), symbols)
    derivations = read_meanings(meanings, symbols)
    for action, (key, own) in zip(list(symbols.actions.values()), actions, strict=True):
        symbols.actions[action.name] = _action(action, own, Scope(symbols, key).within(action))
    after_any = _read_results(on_results, symbols)
    rules, checks = read_rules(fields, symbols)
    return Domain(
        fields["name"].text() if "name" in fields else "task",
        symbols.predicates,
        symbols.actions,
        types,
        constants,
        derivations,
        rules,
        data=symbols.data,
        checks=checks,
        on_result=after_any,
        on_user=read_updates(on_user, Scope(symbols, on_user).seeing(TEXT)),
        fails=_failure_test(fields.get("fails"), symbols),
        other_tools=bare.other_tools,
        other_arguments="other arguments" in allowed,
        groups=symbols.groups,
        functions=bare.functions,
        routes=_routes(fields.get("routes", NOTHING), symbols),
    )


def _routes(node: Node, symbols: SymbolTable) -> dict[str, dict[str, Condition | None]]:
    routes: dict[str, dict[str, Condition | None]] = {}
    for source, answers in node.entries():
        routes[source.text()] = {
            answer.text(): None if test.value == "else" else all_of(Scope(symbols, test).conditions(test))
            for answer, test in answers.entries()
        }
    return routes


def _one_of(node: Node, choices: Iterable[str]) -> str:
    if node.text() not in choices:
        raise node.error(f"{node.text()!r} cannot stand here{did_you_mean(node.text(), choices)}", "value")
    return node.text()


def _format(node: Node | None) -> Literal["json", "yaml", "text"] | None:
    return cast(Literal["json", "yaml", "text"], _one_of(node, _FORMATS)) if node else None


def _read_groups(node: Node, symbols: SymbolTable) -> None:
    """A group may hold earlier groups."""
    for key, members in node.entries():
        if any(key.text() in taken for taken in (symbols.actions, symbols.predicates, symbols.data)):
            raise key.error(f"{key.text()!r} is already a fact or an action; give the group another name", "name")
        if not members.items():
            raise key.error("a group is a list of actions")
        tools = [tool for item in members.items() for tool in symbols.tools(item, item.text())]
        symbols.groups[key.text()] = tuple(dict.fromkeys(tools))


def _on_results(node: Node) -> list[tuple[Node, Node]]:
    if node.value is not None and not isinstance(node.value, dict):
        raise node.error("say whose results these are, as in `get_user: ...`, or `any tool: ...`")
    return node.entries()


def _read_results(entries: list[tuple[Node, Node]], symbols: SymbolTable) -> tuple[Effect, ...]:
    """Add to the actions that each entry names, and return what is left for every tool."""
    after_any: list[Effect] = []
    for key, body in entries:
        for tool, scope in call_scopes(key, symbols):
            updates = read_updates(body, scope.seeing(RESULT, TEXT))
            if tool is None:
                after_any += updates
            else:
                action = symbols.actions[tool]
                symbols.actions[tool] = action._replace(on_result=action.on_result + updates)
    return tuple(after_any)


def _failure_test(node: Node | None, symbols: SymbolTable) -> Expression | None:
    """It is asked of a result alone, so it sees no fact and no argument."""
    if node is None:
        return None
    alone = SymbolTable(Domain("", {}, {}, functions=symbols.functions), {})
    return Expressions(Scope(alone, node).seeing(RESULT, TEXT)).truth(one_value(node))


def _types(node: Node) -> Typed:
    types: Typed = {}
    for key, supertypes in declarations(node):
        names = [item.text() for item in supertypes.items()]
        types[key.text()] = types.get(key.text(), ()) + tuple(names)
        for name in names:
            types.setdefault(name, ())
    types.pop(OBJECT, None)
    return types


def object_types(node: Node) -> list[str]:
    return [key.text() for key, _ in node.entries()] if isinstance(node.value, dict) else []


def read_objects(node: Node) -> Typed:
    """A mapping from types to their objects, or a list of objects without types."""
    objects: Typed = {}
    groups = [(key.text(), value) for key, value in node.entries()] if object_types(node) else [(OBJECT, node)]
    for type_name, group in groups if node.value else []:
        for name in read_names(group):
            if type_name not in objects.get(name, ()):
                objects[name] = (*objects.get(name, ()), type_name)
    return objects


def _action(action: Action, fields: Mapping[str, Node], scope: Scope) -> Action:
    scope = timed_scope(fields, scope)
    action = action._replace(
        precondition=all_of(scope.conditions(fields.get("requires", NOTHING))),
        effects=read_effects(fields.get("effects", NOTHING), scope),
        cost=tuple([_cost(item, scope.at(item)) for item in fields.get("cost", NOTHING).items()]),
        phrase=read_phrase(fields, action.parameters),
        ignored=tuple(item.text() for item in fields.get("ignores", NOTHING).items()),
        on_result=read_updates(fields.get("on_result", NOTHING), scope.seeing(TOOL, RESULT, TEXT)),
        fails=_failure_test(fields.get("fails"), scope.symbols),
        returns=_format(fields.get("returns")) or action.returns,
    )
    return with_span(action, fields, scope)


def _cost(node: Node, scope: Scope) -> Fact | float:
    return cost_entry(node, scope) if node.text().strip()[:1] not in "0123456789.-+" else read_number(node)


def cost_entry(node: Node, scope: Scope) -> Fact:
    """An entry of the `costs` table, such as `distance(a, b)`."""
    syntax, binders, guard = Parser(node).whole_line()
    if syntax.kind not in ("word", "quoted", "call") or binders or guard:
        raise node.error("a cost is a number or an entry of `costs`, such as `distance(a, b)`; a list is summed")
    if syntax.text in scope.symbols.predicates or syntax.text in scope.symbols.data or scope.parameter(syntax):
        raise node.error(f"a cost cannot be a fact or a parameter; name an entry of `costs`, not {syntax.text!r}")
    return Fact(syntax.text, tuple(scope.argument(part) for part in syntax.parts))


def read_number(node: Node) -> float:
    try:
        number = float(node.text())
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise node.error(f"expected a number, found {node.text()!r}", "type")
    return int(number) if number.is_integer() else number
