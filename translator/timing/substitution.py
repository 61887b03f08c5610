"""Filling in the parameters of conditions, effects and expressions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any, TypeVar

from translator.expressions import Constant, Variable
from translator.task import Compare, Fact, Number, Quantified, Set, When

_Node = TypeVar("_Node")


def rewritten(node: _Node, replacement: Callable[[Any], Any]) -> _Node:
    """The node, or tuple of nodes, with each outermost part replaced for which `replacement` does not give None."""

    def visit(part: Any) -> Any:
        if type(part) is tuple:
            return tuple([visit(item) for item in part])
        if not is_dataclass(part) or isinstance(part, Constant):
            return part
        found = replacement(part)
        return type(part)(*[visit(getattr(part, name)) for name in part.__match_args__]) if found is None else found  # type: ignore[misc, union-attr]

    result: _Node = visit(node)
    return result


def substituted(node: _Node, values: Mapping[str, str | Number]) -> _Node:
    def term(part: Any) -> Any:
        return values.get(part, part) if isinstance(part, str) else substituted(part, values)

    def replacement(part: Any) -> Any:
        match part:
            case Fact(predicate, arguments):
                return Fact(predicate, tuple([str(values.get(name, name)) for name in arguments]))
            case Variable(name):
                return Constant(values[name]) if name in values else part
            case Compare(sign, left, right):
                return Compare(sign, term(left), term(right))
            case Set(fact, value):
                return Set(term(fact), term(value))
            case Quantified() | When() if hidden := values.keys() & {each.name for each in part.parameters}:
                return substituted(part, {name: value for name, value in values.items() if name not in hidden})
        return None

    return rewritten(node, replacement)
