"""The part of a task file that says where a plan starts and what it must achieve."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product

from kripke.text.limits import deep_recursion, limit, over_limit
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.expressions import Constant, Lookup, Variable
from translator.task import OBJECT, Assign, Condition, Domain, Fact, Increase, Parameter, Problem, Set, Window
from translator.taskfile.domain import cost_entry, object_types, read_number, read_objects
from translator.taskfile.language.conditions import NAMES, Scope, all_of, quoted_items
from translator.taskfile.language.effects import read_changes
from translator.taskfile.language.expressions import Expressions, speaks_of_data
from translator.taskfile.language.literals import read_value
from translator.taskfile.language.names import is_open
from translator.taskfile.language.rules import read_rules
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Parser, Syntax, as_condition
from translator.taskfile.schedule import read_windows, time_of
from translator.values import Value, identity, number

PROBLEM_KEYS = (
    "name",
    "description",
    "objects",
    "initial",
    "unknown",
    "assume",
    "costs",
    "goal",
    "rules",
    "warnings",
    "hours",
    "deadlines",
)
_DECIMAL = r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?"
_BOUNDS = re.compile(rf"\sin\s+({_DECIMAL})\s*\.\.\s*({_DECIMAL})(?=\s+for\b|\s*\Z)")

#: A data fact's name and keys.
Entry = tuple[str, tuple[Value, ...]]


@deep_recursion()
def problem_from_fields(fields: Mapping[str, Node], domain: Domain) -> Problem:
    declared = fields.get("objects", NOTHING)
    objects = read_objects(declared)
    symbols = SymbolTable(domain, objects)
    _check_types(declared, domain, symbols)
    scope = Scope(symbols, NOTHING)
    start = _Start(scope)
    start.read_initial(fields.get("initial", NOTHING))
    start.read_unknown(fields.get("unknown", NOTHING))
    costs = fields.get("costs", NOTHING).entries()
    rules, checks = read_rules(fields, symbols)
    deadlines = fields.get("deadlines", NOTHING).entries()
    if not domain.case_sensitive and (timed := fields.get("hours") or fields.get("deadlines")):
        raise timed.error("a PDDL domain has no clock time; give it a PDDL problem with timed literals", "unsupported")
    return Problem(
        objects,
        start.initial,
        goal=all_of(scope.conditions(fields.get("goal", NOTHING))),
        unknown=tuple(start.unknown),
        assumptions=_assumptions(fields.get("assume", NOTHING), scope),
        rules=rules,
        costs={cost_entry(key, scope.at(key)): read_number(value) for key, value in costs},
        data=start.data,
        checks=checks,
        ranges=start.ranges,
        hours=tuple(start.hours(fields.get("hours", NOTHING))),
        deadlines=tuple([(all_of(scope.conditions(what)), time_of(when)) for what, when in deadlines]),
    )


def _assumptions(node: Node, scope: Scope) -> tuple[Condition, ...]:
    for item in quoted_items(node):
        if speaks_of_data(as_condition(Parser(item).whole_line()), scope.at(item)):
            raise item.error(
                "`assume` cannot speak of data; under `unknown`, give a number its range: `fuel in 10..20`"
            )
    return tuple(scope.conditions(node))


def _check_types(objects: Node, domain: Domain, symbols: SymbolTable) -> None:
    for name in object_types(objects):
        if name != OBJECT and name not in domain.types:
            hint = did_you_mean(name, domain.types, "declare it under the domain's `types`")
            raise (objects.get(name) or objects).error(f"the domain has no type {name!r}{hint}", "name")
    # A fact whose values are a type's objects got them from the domain, and would never take the new ones.
    enums = {each.values: each.name for each in domain.predicates.values() if isinstance(each.values, tuple)}
    constants = SymbolTable(domain, {})
    for name in domain.types if enums and objects.value else ():
        values = tuple(constants.members((name,)))
        if values in enums and len(symbols.members((name,))) > len(values):
            message = f"the objects of {name!r} are the values of {enums[values]!r}; declare them all in the domain"
            raise objects.error(message, "value")


class _Start:
    """The initial facts, with `for` and `_` expanded."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.initial: dict[Fact, bool | int | str] = {}
        self.unknown: dict[Fact, None] = {}
        self.data: dict[Entry, Value] = {}
        self.ranges: dict[Entry, tuple[int | Fraction, int | Fraction]] = {}
        #: The facts whose value was given by name, and by a pattern.
        self.named: dict[Fact | Entry, object] = {}
        self.matched: dict[Fact | Entry, object] = {}
        self.remaining = limit("expansion")

    def _counts(self, fact: Fact | Entry, value: object, shown: str, scope: Scope) -> bool:
        """Notes a fact's value. One from `_` or `for` yields to one that is given by name."""
        if (self.matched if scope.bound else self.named).setdefault(fact, value) != value:
            raise scope.node.error(f"{shown} already has another initial value; keep one", "value")
        return not (scope.bound and fact in self.named)

    def read_initial(self, node: Node) -> None:
        for item in quoted_items(node):
            pairs = item.entries() if isinstance(item.value, dict) else [(item, None)]
            for key, value in pairs:
                syntax, scope = self._line(key)
                if value is not None and syntax.kind in NAMES and syntax.text in scope.symbols.data:
                    given = Constant(read_value(value, scope.symbols.data[syntax.text].kind))
                    read_changes(Syntax("not", "not", 0, (syntax,)), scope)
                    self._assign(Assign(Expressions(scope).fact(syntax), given), scope)
                    continue
                if value is not None:
                    syntax = Syntax("=", "=", 0, (syntax, _value_syntax(value)))
                for change in read_changes(syntax, scope):
                    if isinstance(change, Assign):
                        self._assign(change, scope)
                    else:
                        self._set(change, scope)

    def _assign(self, change: Assign, scope: Scope) -> None:
        if change.operator != ":=" or not isinstance(change.value, Constant):
            raise scope.node.error("an initial value is a constant; for one that follows from others, write `means`")
        for entry in self._entries(change.fact, scope):
            if self._counts(entry, identity(change.value.value), repr(entry[0]), scope):
                self.data[entry] = change.value.value

    def _entries(self, fact: Lookup, scope: Scope) -> Iterator[Entry]:
        if any(is_open(each) for each in scope.bound.values()):
            raise scope.node.error("`_` stands for each object of a type; for every key, give the fact a default")
        if not all(isinstance(key, Constant | Variable) for key in fact.keys):
            raise scope.node.error("at the start, a fact's arguments are constants")
        pattern = Fact(fact.predicate, tuple(key.name if isinstance(key, Variable) else "" for key in fact.keys))
        for each in self._expand(pattern, scope):
            pairs = zip(fact.keys, each.arguments, strict=True)
            yield fact.predicate, tuple(key.value if isinstance(key, Constant) else name for key, name in pairs)

    def _range(self, item: Node, bounds: re.Match[str]) -> None:
        """`fuel in 10..20`."""
        text = item.text()
        syntax, scope = self._line(
            replace(item, value=text[: bounds.start()] + text[bounds.end() :].rjust(len(text) - bounds.start()))
        )
        fact = scope.symbols.data.get(syntax.text) if syntax.kind in NAMES else None
        if fact is None or fact.kind != "number" or fact.means:
            raise item.error("only a fact that is declared as a `number` takes a range here; narrow others by `assume`")
        least, most = number(bounds[1]), number(bounds[2])
        if least > most:
            raise item.error(f"this range is empty; write {bounds[2]}..{bounds[1]}", "value", bounds.start(1))
        for entry in self._entries(Expressions(scope).fact(syntax), scope):
            if entry not in self.data and entry not in self.ranges:
                self.ranges[entry] = least, most
            elif not scope.bound:
                raise item.error(f"{fact.name!r} already has an initial value or a range; keep one", "value")

    def _set(self, change: Set | Increase, scope: Scope) -> None:
        value, name = change.value if isinstance(change, Set) else None, change.fact.predicate
        values = scope.symbols.predicates[name].values
        if not isinstance(value, int | str) or str(value).startswith("?"):
            raise scope.node.error("an initial value is a constant; to relate facts, use `unknown` and `assume`")
        if isinstance(values, range) and value not in values:
            raise scope.node.error(f"{value} is outside {values[0]}..{values[-1]}, the range of {name!r}", "value")
        for fact in self._expand(change.fact, scope):
            if self._counts(fact, value, _shown(fact), scope):
                self.initial[fact] = value

    def read_unknown(self, node: Node) -> None:
        for item in quoted_items(node):
            if bounds := _BOUNDS.search(item.text()):
                self._range(item, bounds)
                continue
            syntax, scope = self._line(item)
            if syntax.kind in NAMES and syntax.text in scope.symbols.data:
                raise item.error(f"{syntax.text!r} holds data; a number may be given a range, as in `fuel in 10..20`")
            pattern, predicate = scope.fact(syntax)
            if predicate.name in scope.symbols.derived:
                raise item.error(f"{predicate.name!r} follows from its `means`; list the facts that it depends on")
            for fact in self._expand(pattern, scope):
                if fact not in self.initial:
                    self.unknown[fact] = None
                elif not scope.bound:
                    raise item.error(f"{_shown(fact)} is also under `initial`; keep it in one place", "value")

    def hours(self, node: Node) -> Iterator[Window]:
        for key, times in node.entries():
            syntax, scope = self._line(key)
            plain = syntax.text not in scope.symbols.data and syntax.text not in scope.symbols.derived
            if not plain or (found := scope.fact(syntax))[1].values is not None:
                raise key.error("only a fact about objects that is true or false, and has no `means`, can have hours")
            for fact in self._expand(found[0], scope):
                if fact in self.initial or fact in self.unknown:
                    raise key.error(f"{_shown(fact)} has hours, so it cannot be under `initial` or `unknown`", "value")
                yield from read_windows(fact, times)

    def _line(self, node: Node) -> tuple[Syntax, Scope]:
        body, binders, guard = Parser(node).whole_line()
        scope = self.scope.at(node)
        if guard:
            raise scope.error(guard, "`if` cannot stand here; to relate initial facts, use `unknown` and `assume`")
        wildcards: list[Parameter] = []
        body = _name_wildcards(body, scope, wildcards)
        return body, scope.binding([*scope.parameters(binders), *wildcards])

    def _expand(self, fact: Fact, scope: Scope) -> Iterator[Fact]:
        names = list(dict.fromkeys(argument for argument in fact.arguments if argument.startswith("?")))
        choices = [scope.symbols.members(scope.bound[name[1:]].types) for name in names]
        self.remaining -= math.prod(map(len, choices))
        if self.remaining < 0:
            raise over_limit("expansion", scope.node.where)
        for objects in product(*choices):
            binding = dict(zip(names, objects, strict=True))
            yield Fact(fact.predicate, tuple(binding.get(argument, argument) for argument in fact.arguments))


def _name_wildcards(syntax: Syntax, scope: Scope, wildcards: list[Parameter]) -> Syntax:
    """Turn each `_` into a fresh parameter of the type that its place asks for."""
    if syntax.kind != "call":
        return syntax._replace(parts=tuple([_name_wildcards(part, scope, wildcards) for part in syntax.parts]))
    predicate = scope.symbols.predicates.get(syntax.text) or scope.symbols.data.get(syntax.text)
    parts = list(syntax.parts)
    for index, (part, wanted) in enumerate(zip(parts, predicate.parameters if predicate else (), strict=False)):
        if part[:2] == ("word", "_"):
            wildcards.append(Parameter(f"?_ {len(wildcards)}", wanted.types))
            parts[index] = part._replace(text=wildcards[-1].name[1:])
    return syntax._replace(parts=tuple(parts))


def _value_syntax(node: Node) -> Syntax:
    text = node.text()
    return Syntax(text.lower() if text.lower() in ("true", "false") else "word", text, 0)


def _shown(fact: Fact) -> str:
    return f"{fact.predicate}({', '.join(fact.arguments)})" if fact.arguments else fact.predicate
