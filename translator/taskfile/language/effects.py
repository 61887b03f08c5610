"""What a step changes, and what a result or a user's turn tells."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import cast

from translator.documents.node import NOTHING, Node
from translator.expressions import Constant, Loop
from translator.task import AllOf, Assign, Effect, ForEach, Increase, Not, OneOf, Parameter, Set, When
from translator.taskfile.language.conditions import NAMES, Scope, all_of, quoted_items
from translator.taskfile.language.expressions import Expressions, speaks_of_data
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
    parameters, loops, scope = _loops(Parser(binders).whole_binders() if binders else (), scope.at(binders or node))
    condition = all_of(scope.conditions(fields.get("when", NOTHING)))
    effects: list[Effect] = [When(condition, read_effects(fields["then"], scope), parameters)]
    if otherwise := read_effects(fields.get("else", NOTHING), scope):
        effects.append(When(Not(condition), otherwise, parameters))
    return [ForEach(loops, tuple(effects))] if loops else effects


def _loops(binders: Sequence[Syntax], scope: Scope) -> tuple[tuple[Parameter, ...], tuple[Loop, ...], Scope]:
    """Either parameters for objects, or loops over lists, and the scope inside them."""
    if all(map(scope.is_over_objects, binders)):
        parameters = scope.parameters(binders)
        return parameters, (), scope.binding(parameters)
    loops, inner = Expressions(scope).loops(tuple(binders))
    return (), loops, cast(Scope, inner)


def _line(node: Node, scope: Scope) -> list[Effect]:
    body, binders, guard = Parser(node).whole_line()
    parameters, loops, scope = _loops(binders, scope)
    changes: list[Effect] = [*read_changes(body, scope)]
    if parameters or guard:
        changes = [When(scope.condition(guard) if guard else AllOf(), tuple(changes), parameters)]
    return [ForEach(loops, tuple(changes))] if loops else changes


def read_changes(syntax: Syntax, scope: Scope) -> list[Set | Increase | Assign]:
    """`fact`, `not fact`, `fact = value`, `fact += n` and `fact -= n`, joined by `and`."""
    if syntax.kind == "and":
        return [change for part in syntax.parts for change in read_changes(part, scope)]
    if syntax.kind not in (*NAMES, "not", "=", "+=", "-="):
        choice = "for several outcomes use `one_of`, and for an uncertain start `unknown` and `assume`"
        advice = choice if syntax.kind == "or" else "end the line with `for` or `if` to add more"
        raise scope.error(syntax, f"expected `fact`, `not fact` or `fact = value`; {advice}")
    target = syntax if syntax.kind in NAMES else syntax.parts[0]
    if target.kind in NAMES and target.text in scope.symbols.derived:
        raise scope.error(target, f"{target.text!r} follows from its `means`; set the facts that it depends on")
    if target.kind in NAMES and target.text in scope.symbols.data:
        return [_assignment(syntax, target, scope)]
    fact, predicate = scope.fact(target)
    if syntax.kind in (*NAMES, "not"):
        return [Set(scope.boolean_fact(target), syntax.kind != "not")]
    value = syntax.parts[1]
    if predicate.values is not None and speaks_of_data(value, scope):
        advice = "declare it as a `number` or a `string`, which can hold any"
        raise scope.error(value, f"{predicate.name!r} has a fixed set of values; {advice}")
    if syntax.kind != "=":
        scope.integer(target)
        return [Increase(fact, scope.integer(value), "+" if syntax.kind == "+=" else "-")]
    if predicate.values is not None:
        return [Set(fact, scope.value(value, predicate))]
    if value.kind not in ("true", "false"):
        advice = "to copy a condition, use `when` and `else`"
        raise scope.error(value, f"{predicate.name!r} can only be set to `true` or `false`; {advice}")
    return [Set(fact, value.kind == "true")]


def _assignment(syntax: Syntax, target: Syntax, scope: Scope) -> Assign:
    reader, kind = Expressions(scope), scope.symbols.data[target.text].kind
    fact = reader.fact(target)
    if syntax.kind == "not":
        return Assign(fact, Constant(False if kind == "boolean" else None))
    if syntax.kind in NAMES:
        if kind not in ("boolean", None):
            raise scope.error(target, f"{target.text!r} holds a {kind}; give it one, as in `{target.text} = ...`")
        return Assign(fact, Constant(True))
    if syntax.kind == "=":
        return Assign(fact, reader.of_kind(syntax.parts[1], kind, repr(target.text)))
    if kind in ("boolean", "record"):
        raise scope.error(syntax, f"{target.text!r} holds a {kind}, so it can only be set with `=`")
    added = "duration" if kind in ("date", "time", "datetime") else kind
    amount = reader.of_kind(syntax.parts[1], added, f"what is added to {target.text!r}")
    return Assign(fact, amount, "+" if syntax.kind == "+=" else "-")


def read_updates(node: Node, scope: Scope) -> tuple[Effect, ...]:
    """What `on_result` or `on_user` sets. These happen in order, and are certain."""
    for block in _blocks(node):
        if block.get("one_of"):
            raise block.error("what a result or a turn tells is certain, so `one_of` belongs under `effects`")
        # `else` is tested after `then` has had its effect.
        if block.get("else") and (read := set(_words(block.get("when") or NOTHING))):
            hidden = read & scope.symbols.derived
            if hidden or read & set(assigned_names(block.get("then") or NOTHING)):
                raise block.error("here `then` may change what `when` reads; write `fact = (a if condition else b)`")
    return read_effects(node, scope)


def assigned_names(node: Node) -> Iterator[str]:
    """The facts that some effects set, found before the facts are declared."""
    for item in quoted_items(node):
        if isinstance(item.value, dict):
            for key in ("then", "else"):
                yield from assigned_names(item.get(key) or NOTHING)
            continue
        pending = [Parser(item).whole_line().body]
        while pending:
            syntax = pending.pop()
            if syntax.kind in NAMES:
                yield syntax.text
            else:
                pending += syntax.parts if syntax.kind == "and" else syntax.parts[:1]


def _blocks(node: Node) -> Iterator[Node]:
    for item in quoted_items(node):
        if isinstance(item.value, dict):
            yield item
            for key in ("then", "else"):
                yield from _blocks(item.get(key) or NOTHING)


def _words(node: Node) -> Iterator[str]:
    lines = [Parser(item).whole_line() for item in quoted_items(node)]
    pending = [part for line in lines for part in (line.body, *line.binders, line.guard) if part]
    while pending:
        syntax = pending.pop()
        pending += syntax.parts
        yield from (syntax.text, syntax.text.partition(".")[0])
