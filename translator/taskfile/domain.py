"""The part of a task file that serves many plans: types, objects, facts, actions and rules."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence

from kripke.text.limits import deep_recursion, limit, over_limit
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.reading.consistency import unstratified
from translator.task import OBJECT, Action, Derivation, Domain, Fact, Parameter, Predicate
from translator.taskfile.language.conditions import Scope, all_of
from translator.taskfile.language.effects import read_effects
from translator.taskfile.language.rules import read_rules
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import INTEGER, Parser

DOMAIN_KEYS = ("name", "description", "types", "objects", "facts", "actions", "rules")
FACT_KEYS = ("parameters", "values", "default", "means", "phrase", "quote", "description")
ACTION_KEYS = ("parameters", "ignores", "requires", "effects", "cost", "phrase", "quote", "description")

Typed = dict[str, tuple[str, ...]]
_RANGE = re.compile(r"\s*(-?[0-9]{1,30})\s*\.\.\s*(-?[0-9]{1,30})\s*\Z")


@deep_recursion()
def domain_from_fields(fields: Mapping[str, Node], task_objects: Node = NOTHING) -> Domain:
    """`task_objects` are a task's own, which a domain written inside that task may mention."""
    types = _types(fields.get("types", NOTHING))
    constants = read_objects(fields.get("objects", NOTHING))
    for name in [*object_types(fields.get("objects", NOTHING)), *object_types(task_objects)]:
        if name != OBJECT:
            types.setdefault(name, ())
    symbols = SymbolTable(Domain("", {}, {}, types, constants), read_objects(task_objects))
    derivations = _read_facts(fields.get("facts", NOTHING), symbols)
    for key, body in _declarations(fields.get("actions", NOTHING)):
        action = _action(key, body, symbols)
        symbols.actions[action.name] = action
    rules = read_rules(fields.get("rules", NOTHING), symbols)
    name = fields["name"].text() if "name" in fields else "task"
    return Domain(name, symbols.predicates, symbols.actions, types, constants, derivations, rules)


def _types(node: Node) -> Typed:
    types: Typed = {}
    for key, supertypes in _declarations(node):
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
        for name in _names(group):
            if type_name not in objects.get(name, ()):
                objects[name] = (*objects.get(name, ()), type_name)
    return objects


def _names(node: Node) -> list[str]:
    """A list of names, or a range of integers."""
    if (integers := _range(node)) is not None:
        if integers.stop - integers.start > limit("array_length"):
            raise over_limit("array_length", node.where)
        return [str(number) for number in integers]
    if isinstance(node.value, str) and "," in node.value:
        raise node.error(f"put a list of names in brackets: [{node.value}]")
    for item in node.items():
        if item.text().startswith("?"):
            raise item.error("a name may not start with '?', which marks a parameter", "name")
    return [item.text() for item in node.items()]


def _range(node: Node) -> range | None:
    match = _RANGE.match(node.value) if isinstance(node.value, str) else None
    if match and int(match[1]) > int(match[2]):
        raise node.error(f"this range is empty; write {match[2]}..{match[1]}", "value")
    return range(int(match[1]), int(match[2]) + 1) if match else None


def _declarations(node: Node) -> list[tuple[Node, Node]]:
    """A mapping's entries. In a list, an item is a key alone or a mapping."""
    entries = []
    for item in node.items():
        entries += item.entries() if isinstance(item.value, dict) else [(item, NOTHING)]
    return entries


def _signature(
    key: Node, fields: Mapping[str, Node], symbols: SymbolTable, declared: Mapping[str, object]
) -> tuple[str, tuple[Parameter, ...]]:
    name, binders = Parser(key).signature()
    if name in declared:
        raise key.error(f"{name!r} is declared twice; merge the two, or rename one", "name")
    if "parameters" in fields:
        if binders:
            raise fields["parameters"].error(f"{name!r} already lists its parameters; keep one of the two lists")
        return name, _parameters(fields["parameters"], symbols)
    return name, Scope(symbols, key).parameters(binders)


def _parameters(node: Node, symbols: SymbolTable) -> tuple[Parameter, ...]:
    parameters: dict[str, Parameter] = {}
    for key, types in _declarations(node):
        for parameter in Scope(symbols, key).parameters(Parser(key).whole_binders()):
            if parameter.name in parameters:
                raise key.error(f"two parameters are called {parameter.name[1:]!r}; rename one", "name")
            names = tuple(symbols.type_named(item.text(), item) for item in types.items())
            parameters[parameter.name] = Parameter(parameter.name, names or parameter.types)
    return tuple(parameters.values())


def _read_facts(node: Node, symbols: SymbolTable) -> tuple[Derivation, ...]:
    """Declare every fact before reading any `means`, which may be recursive."""
    meanings: dict[str, Node] = {}
    for key, body in _declarations(node):
        fields = body.fields(FACT_KEYS) if isinstance(body.value, dict) else {"values": body}
        name, parameters = _signature(key, fields, symbols, symbols.predicates)
        values = _values(fields.get("values", NOTHING), symbols)
        default = _default(fields["default"], values) if "default" in fields else None
        symbols.predicates[name] = Predicate(name, parameters, values, default, _phrase(fields, parameters))
        if "means" in fields:
            if values is not None:
                raise fields["means"].error("a fact with `means` is true or false; remove its `values`")
            meanings[name] = fields["means"]
    symbols.derived.update(meanings)
    derivations = []
    for name, meaning in meanings.items():
        parameters = symbols.predicates[name].parameters
        scope = Scope(symbols, meaning).binding(parameters)
        derivations.append(Derivation(name, parameters, all_of(scope.conditions(meaning))))
    if circular := unstratified(derivations):
        raise meanings[circular].error(f"{circular!r} depends on its own negation, so it has no meaning", "value")
    return tuple(derivations)


def _values(node: Node, symbols: SymbolTable) -> range | tuple[str, ...] | None:
    if node.value in (None, "boolean", "bool"):
        return None
    if (integers := _range(node)) is not None:
        return integers
    if isinstance(node.value, str):
        if node.value not in symbols.types:
            forms = "write nothing for a true-or-false fact, a range such as 0..5, a list of values, or a type"
            hint = did_you_mean(node.value, symbols.types, forms)
            raise node.error(f"{node.value!r} is not a kind of value{hint}", "type")
        names = list(symbols.members((node.value,)))
    else:
        names = _names(node)
    if not names:
        raise node.error("this fact has no values; list them, or declare the type's objects in this file", "value")
    return tuple(dict.fromkeys(names))


def _default(node: Node, values: range | tuple[str, ...] | None) -> int | str | None:
    text = node.text()
    if values is None:
        if text.lower() != "false":
            raise node.error("a true-or-false fact starts false; under `initial`, write `fact(x) for x in type`")
        return None
    if isinstance(values, range):
        if not INTEGER.match(text) or int(text) not in values:
            raise node.error(f"the default must be an integer in {values[0]}..{values[-1]}", "value")
        return int(text)
    if text not in values:
        raise node.error(f"{text!r} is not one of the values{did_you_mean(text, values)}", "value")
    return text


def _phrase(fields: Mapping[str, Node], parameters: Sequence[Parameter]) -> str | None:
    """Number the `{parameter}` placeholders."""
    node = fields.get("phrase")
    if node is None:
        return None
    names = [parameter.name[1:] for parameter in parameters]
    numbers = {str(index): index for index in range(len(names))} | {name: index for index, name in enumerate(names)}

    def numbered(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0] * 2
        if match[1] not in numbers:
            hint = did_you_mean(match[1], names, "write {{ and }} for plain braces")
            raise node.error(f"{match[1]!r} is not a parameter{hint}", "name", match.start())
        return f"{{{numbers[match[1]]}}}"

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}|[{}]", numbered, node.text())


def _action(key: Node, body: Node, symbols: SymbolTable) -> Action:
    fields = body.fields(ACTION_KEYS)
    name, parameters = _signature(key, fields, symbols, symbols.actions)
    scope = Scope(symbols, key).binding(parameters)
    return Action(
        name,
        parameters,
        precondition=all_of(scope.conditions(fields.get("requires", NOTHING))),
        effects=read_effects(fields.get("effects", NOTHING), scope),
        cost=tuple([_cost(item, scope.at(item)) for item in fields.get("cost", NOTHING).items()]),
        phrase=_phrase(fields, parameters),
        ignored=tuple(item.text() for item in fields.get("ignores", NOTHING).items()),
    )


def _cost(node: Node, scope: Scope) -> Fact | float:
    return cost_entry(node, scope) if node.text().strip()[:1] not in "0123456789.-+" else read_number(node)


def cost_entry(node: Node, scope: Scope) -> Fact:
    """An entry of the `costs` table, such as `distance(a, b)`."""
    syntax, binders, guard = Parser(node).whole_line()
    if syntax.kind not in ("word", "quoted", "call") or binders or guard:
        raise node.error("a cost is a number or an entry of `costs`, such as `distance(a, b)`; a list is summed")
    if syntax.text in scope.symbols.predicates or scope.parameter(syntax):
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
