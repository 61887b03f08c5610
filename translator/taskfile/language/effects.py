"""An action's effects."""

from __future__ import annotations

from translator.documents.node import NOTHING, Node
from translator.task import AllOf, Effect, Increase, Not, OneOf, Set, When
from translator.taskfile.language.conditions import NAMES, Scope, all_of, quoted_items
from translator.taskfile.language.syntax import Parser, Syntax

EFFECT_KEYS = ("for", "when", "then", "else", "one_of", "fair", "quote")


def read_effects(node: Node, scope: Scope) -> tuple[Effect, ...]:
    effects: list[Effect] = []
    for item in quoted_items(node):
        effects += _block(item, scope) if isinstance(item.value, dict) else _line(item, scope.at(item))
    return tuple(effects)


def _block(node: Node, scope: Scope) -> list[Effect]:
    fields = node.fields(EFFECT_KEYS)
    if "one_of" in fields:
        if fields.keys() - {"one_of", "fair", "quote"}:
            raise node.error("`one_of` stands alone; put it under `then` to make it conditional")
        outcomes = [read_effects(outcome, scope) for outcome in fields["one_of"].items()]
        if not outcomes:
            raise node.error("`one_of` needs a list of outcomes; an outcome that changes nothing is `[]`")
        return [OneOf(tuple(outcomes), "fair" in fields and fields["fair"].boolean())]
    if "fair" in fields:
        raise fields["fair"].error("`fair` goes with `one_of`")
    if "then" not in fields:
        raise node.error("this effect needs `then` or `one_of`")
    binders = fields.get("for")
    parameters = scope.at(binders).parameters(Parser(binders).whole_binders()) if binders else ()
    scope = scope.binding(parameters)
    condition = all_of(scope.conditions(fields.get("when", NOTHING)))
    effects: list[Effect] = [When(condition, read_effects(fields["then"], scope), parameters)]
    if otherwise := read_effects(fields.get("else", NOTHING), scope):
        effects.append(When(Not(condition), otherwise, parameters))
    return effects


def _line(node: Node, scope: Scope) -> list[Effect]:
    body, binders, guard = Parser(node).whole_line()
    parameters = scope.parameters(binders)
    scope = scope.binding(parameters)
    changes: list[Effect] = [*read_changes(body, scope)]
    if parameters or guard:
        return [When(scope.condition(guard) if guard else AllOf(), tuple(changes), parameters)]
    return changes


def read_changes(syntax: Syntax, scope: Scope) -> list[Set | Increase]:
    """`fact`, `not fact`, `fact = value`, `fact += n` and `fact -= n`, joined by `and`."""
    if syntax.kind == "and":
        return [change for part in syntax.parts for change in read_changes(part, scope)]
    if syntax.kind not in (*NAMES, "not", "=", "+=", "-="):
        choice = "for several outcomes use `one_of`, and for an uncertain start `unknown` and `assume`"
        advice = choice if syntax.kind == "or" else "end the line with `for` or `if` to add more"
        raise scope.error(syntax, f"expected `fact`, `not fact` or `fact = value`; {advice}")
    target = syntax if syntax.kind in NAMES else syntax.parts[0]
    fact, predicate = scope.fact(target)
    if predicate.name in scope.symbols.derived:
        raise scope.error(target, f"{predicate.name!r} follows from its `means`; set the facts that it depends on")
    if syntax.kind in (*NAMES, "not"):
        return [Set(scope.boolean_fact(target), syntax.kind != "not")]
    value = syntax.parts[1]
    if syntax.kind != "=":
        scope.integer(target)
        return [Increase(fact, scope.integer(value), "+" if syntax.kind == "+=" else "-")]
    if predicate.values is not None:
        return [Set(fact, scope.value(value, predicate))]
    if value.kind not in ("true", "false"):
        advice = "to copy a condition, use `when` and `else`"
        raise scope.error(value, f"{predicate.name!r} can only be set to `true` or `false`; {advice}")
    return [Set(fact, value.kind == "true")]
