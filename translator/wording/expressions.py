"""Expressions over data in the task's own words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from translator.expressions import (
    Apply,
    Comprehension,
    Constant,
    Count,
    Expression,
    Keys,
    Lookup,
    Loop,
    Members,
    Variable,
    valued_fact,
)
from translator.task import VALUE, Binding, Domain
from translator.values import Answer, Record, show
from translator.values.display import brief

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
#: How tightly each operator binds.
LEVELS = {"or": 1, "and": 2, "not": 3, **dict.fromkeys([*OPPOSITE, "in"], 4), "+": 5, "-": 5, "*": 6, "/": 6}
_TIGHTEST = 7


def expression_words(domain: Domain, expression: Expression, binding: Binding, level: int = 0) -> str:
    """A variable keeps its name, except where it is a single value that is the key of a fact."""

    def words(part: Expression, level: int = 0) -> str:
        return expression_words(domain, part, binding, level)

    match expression:
        case Constant(value):
            return show(value)
        case Variable(name):
            return name.lstrip("?.")
        case Lookup(predicate, keys):
            named = [_key_words(domain, predicate, place, key, binding) for place, key in enumerate(keys)]
            return _lookup_words(domain, predicate, named)
        case Keys(predicate):
            return f"keys({predicate})"
        case Members(types):
            return " or ".join(types)
        case Count(actions):
            return f"the number of {tools_words(domain, actions)} steps so far"
        case Comprehension(kind, element, loops):
            if fact := valued_fact(expression):
                return f"values({fact})"
            inner = {name: value for name, value in binding.items() if all(name != loop.variable for loop in loops)}
            body = f"{expression_words(domain, element, inner)} {loop_words(domain, loops, inner)}"
            return f"[{body}]" if kind == "list" else f"{kind}({body})"
        case Apply(".", (whole, Constant(str(name)))):
            return f"{words(whole, _TIGHTEST)}.{name}"
        case Apply("[]" | ".", (whole, key)):
            return f"{words(whole, _TIGHTEST)}[{words(key)}]"
        case Apply("matches" | "find_all" as function, (searched, Constant(str(pattern)))):
            return f"{function}({words(searched)}, '{pattern}')"
        case Apply("neg", (only,)):
            return f"-{words(only, _TIGHTEST)}"
        case Apply("list", items):
            return f"[{', '.join(map(words, items))}]"
        case Apply("record", parts) if all(isinstance(name, Constant) for name in parts[::2]):
            fields = zip(parts[::2], parts[1::2], strict=True)
            return "{" + ", ".join(f"{words(name)}: {words(value)}" for name, value in fields) + "}"
        case Apply("if", (test, then, otherwise)):
            return f"({words(then, 1)} if {words(test, 1)} else {words(otherwise, 1)})"
        case Apply(operator, parts) if operator in LEVELS and parts:
            own = LEVELS[operator]
            said = [words(part, own + bool(place or own == LEVELS["="])) for place, part in enumerate(parts)]
            text = f"not {said[0]}" if operator == "not" else f" {operator} ".join(said)
            return f"({text})" if own < level else text
        case Apply(function, arguments):
            return f"{function}({', '.join(map(words, arguments))})"
    assert_never(expression)


def loop_words(domain: Domain, loops: Sequence[Loop], binding: Binding) -> str:
    return " ".join(
        f"for {variable[1:]} in {expression_words(domain, source, binding, 1)}"
        + ("" if condition is None else f" if {expression_words(domain, condition, binding, 1)}")
        for variable, source, condition in loops
    )


def tools_words(domain: Domain, actions: Sequence[str]) -> str:
    """Several actions go by the name of their group, if they are one."""
    groups = (name for name, members in domain.groups.items() if len(actions) > 1 and {*members} == {*actions})
    return next(groups, " or ".join(actions))


def entry_words(domain: Domain, predicate: str, keys: Sequence[Answer]) -> str:
    """A fact under these keys."""
    return _lookup_words(domain, predicate, [_shown(domain, predicate, place, key) for place, key in enumerate(keys)])


def negation(expression: Expression) -> Expression:
    match expression:
        case Apply("not", (inner,)):
            return inner
        case Apply(operator, sides) if operator in OPPOSITE:
            return Apply(OPPOSITE[operator], sides)
    return Apply("not", (expression,))


def _key_words(domain: Domain, predicate: str, place: int, key: Expression, binding: Binding) -> str:
    if isinstance(key, Constant):
        return _shown(domain, predicate, place, key.value)
    if isinstance(key, Variable) and key.name in binding and not isinstance(binding[key.name], tuple | Record):
        return _shown(domain, predicate, place, binding[key.name])
    return expression_words(domain, key, binding)


def _shown(domain: Domain, predicate: str, place: int, key: Answer) -> str:
    """An object's name needs no quotes."""
    declared = domain.data.get(predicate) or domain.predicates.get(predicate)
    is_open = declared is None or any(VALUE in types for _, types in declared.parameters[place : place + 1])
    return key if isinstance(key, str) and not is_open else brief(key)


def _lookup_words(domain: Domain, predicate: str, keys: Sequence[str]) -> str:
    declared = domain.data.get(predicate) or domain.predicates.get(predicate)
    if declared is not None and declared.phrase is not None and len(keys) == len(declared.parameters):
        return declared.phrase.format(*keys)
    return f"{predicate}({', '.join(keys)})" if keys else predicate
