"""Resolve the names in an expression, check its types, and build the condition or term."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, cast

from kripke.text.suggestions import did_you_mean
from translator.documents.node import Node
from translator.task import (
    AllOf,
    AnyOf,
    Arithmetic,
    Compare,
    Condition,
    Fact,
    Holds,
    Not,
    Predicate,
    Quantified,
    TaskTerm,
)
from translator.taskfile.language.expressions import Expressions, speaks_of_data
from translator.taskfile.language.names import Names
from translator.taskfile.language.syntax import COMPARISONS, INTEGER, Comprehension, Parser, Syntax, as_comprehension

NAMES = ("word", "quoted", "call")
_CONNECTIVES = ("true", "false", "not", "and", "or", "->", "<->", "holds")
_ARITHMETIC = ("+", "-", "*")


def all_of(conditions: Sequence[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else AllOf(tuple(conditions))


def quoted_items(node: Node) -> list[Node]:
    """A list's items, each taken out of the `{item: ..., quote: ...}` that may wrap it."""
    items = []
    for item in node.items():
        if item.get("item"):
            items += item.fields(("item", "quote"))["item"].items()
        else:
            items.append(item)
    return items


class Scope(Names):
    """Reads conditions and terms. One that speaks of data is handed to `expressions`."""

    def conditions(self, node: Node) -> list[Condition]:
        """One condition, or a list of them."""
        return [self.at(item).quantified("forall", Parser(item).whole_line()) for item in quoted_items(node)]

    def quantified(self, quantifier: Literal["forall", "exists"], line: Comprehension) -> Condition:
        if not all(map(self.is_over_objects, line.binders)):
            return Holds(Expressions(self).comprehension("all" if quantifier == "forall" else "any", line))
        parameters = self.parameters(line.binders)
        inner = self.binding(parameters) if parameters else self
        body = inner.condition(line.body)
        if line.guard:
            guard = inner.condition(line.guard)
            body = AnyOf((Not(guard), body)) if quantifier == "forall" else AllOf((guard, body))
        return Quantified(quantifier, parameters, body) if parameters else body

    def condition(self, syntax: Syntax) -> Condition:
        kind = syntax.kind
        if kind not in (*_CONNECTIVES, "all", "any", "+=", "-=") and speaks_of_data(syntax, self):
            return Holds(Expressions(self).truth(syntax))
        if kind in NAMES:
            return self.boolean_fact(syntax)
        if kind in COMPARISONS:
            return self._comparison(syntax)
        if kind in ("all", "any"):
            return self.quantified("forall" if kind == "all" else "exists", as_comprehension(syntax))
        if kind not in _CONNECTIVES:
            raise self.error(syntax, self._why_no_condition(syntax))
        return connect(kind, [self.condition(part) for part in syntax.parts])

    def _why_no_condition(self, syntax: Syntax) -> str:
        if syntax.kind in ("+=", "-="):
            return f"`{syntax.kind}` changes a fact, so it belongs under `effects`"
        if syntax.kind in (*_ARITHMETIC, "parameter"):
            return "this is a value, not a condition; compare it with something"
        return "this speaks of steps or time, which only the outside of a rule may; end the rule with `for x in type`"

    def boolean_fact(self, syntax: Syntax) -> Fact:
        fact, predicate = self.fact(syntax)
        if predicate.values is not None:
            example = f"{predicate.name} = {predicate.values[0]}"
            raise self.error(syntax, f"{predicate.name!r} is not true or false; give a value, as in `{example}`")
        return fact

    def fact(self, syntax: Syntax) -> tuple[Fact, Predicate]:
        if syntax.kind not in NAMES:
            raise self.error(syntax, "expected a fact, such as `built(api)`", "syntax")
        predicate = self.symbols.predicates.get(syntax.text)
        if predicate is None:
            raise self.error(syntax, self._why_no_fact(syntax.text), "name")
        self.check_arity(syntax, predicate.parameters)
        arguments = [self.argument(*pair) for pair in zip(syntax.parts, predicate.parameters, strict=True)]
        return Fact(predicate.name, tuple(arguments)), predicate

    def _why_no_fact(self, name: str) -> str:
        if name in self.symbols.actions:
            return f"{name!r} is an action, not a fact; only a rule, outside `all` and `any`, may speak of actions"
        if name.partition("-")[0] in self.symbols.predicates and "-" in name:
            return f"unknown fact {name!r}; to subtract, put spaces around the '-'"
        if name in self.symbols.data:
            return f"{name!r} holds data, which cannot stand here"
        return f"unknown fact {name!r}{Expressions(self).hint(name)}"

    def _predicate_of(self, syntax: Syntax) -> Predicate | None:
        """The predicate that one side of a comparison applies, if it is a fact."""
        if syntax.kind == "call":
            return self.fact(syntax)[1]
        named = syntax.kind == "word" and syntax.text not in self.bound
        return self.symbols.predicates.get(syntax.text) if named else None

    def _comparison(self, syntax: Syntax) -> Condition:
        operator = cast(Literal["=", "!=", "<", "<=", ">", ">="], syntax.kind)
        left, right = syntax.parts
        predicates = [self._predicate_of(left), self._predicate_of(right)]
        valued = next((each for each in predicates if each and each.values is not None), None)
        if valued and isinstance(valued.values, tuple):
            if operator not in ("=", "!="):
                raise self.error(syntax, f"the values of {valued.name!r} have no order; use `=` or `!=`")
            return Compare(operator, self.value(left, valued), self.value(right, valued))
        if valued or operator not in ("=", "!=") or left.kind in _ARITHMETIC or right.kind in _ARITHMETIC:
            return Compare(operator, self.integer(left), self.integer(right))
        if predicates[0] and right.kind in ("true", "false"):
            fact = self.boolean_fact(left)
            return fact if (right.kind == "true") == (operator == "=") else Not(fact)
        for side, predicate in zip(syntax.parts, predicates, strict=True):
            if predicate and (side.kind == "call" or side.text not in self.symbols.objects):
                raise self.error(side, f"{predicate.name!r} is true or false; use it alone, or with `not` or `<->`")
        if any(INTEGER.match(side.text) and side.kind == "word" for side in syntax.parts) and all(
            self._is_integer(side) for side in syntax.parts
        ):
            return Compare(operator, self.integer(left), self.integer(right))
        return Compare(operator, self._compared_object(left), self._compared_object(right))

    def _compared_object(self, syntax: Syntax) -> str:
        if syntax.parts:
            raise self.error(syntax, "`=` compares values; for two conditions, use `<->`")
        return self.argument(syntax)

    def value(self, syntax: Syntax, predicate: Predicate) -> TaskTerm:
        """A term that may be the value of an enum or integer fact."""
        values = predicate.values
        if not isinstance(values, tuple):
            return self.integer(syntax)
        if parameter := self.parameter(syntax):
            return parameter.name
        other = self._predicate_of(syntax)
        if other and isinstance(other.values, tuple):
            if set(other.values).isdisjoint(values):
                raise self.error(syntax, f"{other.name!r} and {predicate.name!r} have no value in common")
            return self.fact(syntax)[0]
        if syntax.kind not in ("word", "quoted", "true", "false") or syntax.text not in values:
            hint = did_you_mean(syntax.text, values)
            raise self.error(syntax, f"{syntax.text!r} is not a value of {predicate.name!r}{hint}", "value")
        return syntax.text

    def _is_integer(self, syntax: Syntax) -> bool:
        if parameter := self.parameter(syntax):
            members = self.symbols.members(parameter.types)
            return bool(members) and all(INTEGER.match(member) for member in members)
        return syntax.kind in ("word", "quoted") and INTEGER.match(syntax.text) is not None

    def integer(self, syntax: Syntax) -> TaskTerm:
        if syntax.kind in _ARITHMETIC:
            operator = cast(Literal["+", "-", "*"], syntax.kind)
            return Arithmetic(operator, self.integer(syntax.parts[0]), self.integer(syntax.parts[1]))
        parameter = self.parameter(syntax)
        if self._is_integer(syntax):
            return parameter.name if parameter else int(syntax.text)
        if parameter:
            advice = f"declare it as `{syntax.text} in number`, or give it a type whose objects are a range"
            raise self.error(syntax, f"the parameter {syntax.text!r} is not an integer; {advice}")
        if syntax.kind not in NAMES or (syntax.kind == "word" and syntax.text[:1].isdigit()):
            raise self.error(syntax, f"expected an integer, found {syntax.text!r}")
        fact, predicate = self.fact(syntax)
        if not isinstance(predicate.values, range):
            raise self.error(syntax, f"{predicate.name!r} is not an integer; declare it with a range, such as 0..5")
        return fact


def connect(operator: str, parts: Sequence[Condition]) -> Condition:
    """A logical operator applied to conditions."""
    match operator:
        case "true" | "and":
            return AllOf(tuple(parts))
        case "false" | "or":
            return AnyOf(tuple(parts))
        case "not":
            return Not(parts[0])
        case "->":
            return AnyOf((Not(parts[0]), parts[1]))
        case "<->":
            return AnyOf((AllOf(tuple(parts)), AllOf((Not(parts[0]), Not(parts[1])))))
    return parts[0]
