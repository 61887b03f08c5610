"""The declarations under `facts`.

A fact is a `Predicate`, and so a variable of the model, wherever it can be: its keys are objects, it has few values,
and no result or turn sets it. Any other is a `DataFact`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.expressions import Apply, Constant, Expression, Keys, Lookup, subexpressions
from translator.reading.consistency import unstratified
from translator.task import UNSET, DataFact, Derivation, Predicate
from translator.taskfile.declarations import (
    Signature,
    declarations,
    read_names,
    read_phrase,
    read_range,
    read_signature,
)
from translator.taskfile.language.conditions import Scope, all_of, quoted_items
from translator.taskfile.language.expressions import Expressions, speaks_of_data
from translator.taskfile.language.literals import read_value
from translator.taskfile.language.names import VALUE_KINDS
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import INTEGER, Parser, as_condition

FACT_KEYS = ("parameters", "values", "default", "means", "phrase", "quote", "description")
_KIND = re.compile(rf"\s*({'|'.join(VALUE_KINDS)})\s*(=.*)?", re.DOTALL)

#: The `means` of each fact that has one, with the fact's signature.
Meanings = dict[str, tuple[Node, Signature]]


def declare_facts(node: Node, symbols: SymbolTable, told: Collection[str]) -> Meanings:
    """Results or turns set the facts in `told`. No `means` is read yet, since it may name any fact or action."""
    meanings: Meanings = {}
    declared: set[str] = set()
    for key, body in declarations(node):
        fields = body.fields(FACT_KEYS) if isinstance(body.value, dict) else {"values": body}
        name, parameters, opened = signature = read_signature(key, fields, symbols, declared)
        declared.add(name)
        if any(each.optional for each in opened):
            raise key.error("only an action's argument may be optional")
        given, phrase = fields.get("values", NOTHING), read_phrase(fields, parameters)
        kind = _KIND.fullmatch(given.value) if isinstance(given.value, str) else None
        if kind and given.value != "boolean" and kind[1] not in symbols.types:
            symbols.data[name] = _data_fact(DataFact(name, parameters, phrase=phrase), kind[1], fields, symbols)
        elif (values := _values(given, symbols)) is None and (opened or name in told):
            symbols.data[name] = _data_fact(DataFact(name, parameters, phrase=phrase), "boolean", fields, symbols)
        elif opened or name in told:
            why = "its arguments may be any values" if opened else "a result or a turn sets it"
            raise given.error(f"{name!r} cannot have a fixed set of values, since {why}; write `number` or `string`")
        else:
            default = _default(fields["default"], values) if "default" in fields else None
            symbols.predicates[name] = Predicate(name, parameters, values, default, phrase)
            if "means" in fields and values is not None:
                raise fields["means"].error(
                    "a fact with `means` is true or false; remove its `values`, or write `number`"
                )
        if "means" in fields:
            meanings[name] = fields["means"], signature
            if name in symbols.data and given.value is None:
                symbols.data[name] = symbols.data[name]._replace(kind=None)
    symbols.derived.update(meanings)
    return meanings


def _data_fact(fact: DataFact, kind: str, fields: Mapping[str, Node], symbols: SymbolTable) -> DataFact:
    """`total: number = 0` is short for `total: {values: number, default: 0}`."""
    fact = fact._replace(kind=None if kind == "value" else kind, default=False if kind == "boolean" else UNSET)
    given = fields.get("values", NOTHING)
    short = "=" in str(given.value)
    if short + ("default" in fields) + ("means" in fields) > 1:
        raise given.error("a fact has one default, or else a `means`")
    if short:
        syntax, binders, guard = Parser(given).whole_line()
        reader = Expressions(Scope(symbols, given))
        value = reader.of_kind(syntax.parts[1], fact.kind, "the fact") if syntax.kind == "=" else None
        if not isinstance(value, Constant) or binders or guard:
            raise given.error("a default is a constant; for a value that follows from others, write `means`")
        return fact._replace(default=value.value)
    return fact._replace(default=read_value(fields["default"], fact.kind)) if "default" in fields else fact


def read_meanings(meanings: Meanings, symbols: SymbolTable) -> tuple[Derivation, ...]:
    """Give data facts their definitions, and return those of the predicates."""
    _spread_data(meanings, symbols)
    derivations = []
    for name, (node, signature) in meanings.items():
        scope = _scope(node, signature, symbols)
        if fact := symbols.data.get(name):
            means = _definition(node, fact.kind, scope)
            kind = fact.kind or Expressions(scope).kind(means)
            symbols.data[name] = fact._replace(means=means, kind=kind, default=UNSET)
        else:
            derivations.append(Derivation(name, signature.parameters, all_of(scope.conditions(node))))
    if circular := unstratified(derivations):
        raise meanings[circular][0].error(f"{circular!r} depends on its own negation, so it has no meaning", "value")
    reads = {
        fact.name: [each.predicate for each in subexpressions(fact.means) if isinstance(each, Lookup | Keys)]
        for fact in symbols.data.values()
        if fact.means
    }
    try:
        TopologicalSorter(reads).prepare()
    except CycleError as error:
        name = error.args[1][0]
        raise meanings[name][0].error(f"{name!r} speaks of data, so it cannot be defined by itself", "value") from None
    return tuple(derivations)


def _scope(node: Node, signature: Signature, symbols: SymbolTable) -> Scope:
    return (
        Scope(symbols, node)
        .binding(signature.parameters)
        .opening({each.name[1:]: each.kind for each in signature.open})
    )


def _spread_data(meanings: Meanings, symbols: SymbolTable) -> None:
    """A fact whose `means` speaks of data is data too."""
    lines = {
        name: [(item, as_condition(Parser(item).whole_line())) for item in quoted_items(node)]
        for name, (node, _) in meanings.items()
        if name in symbols.predicates
    }
    while found := [
        name
        for name, items in lines.items()
        if any(speaks_of_data(line, _scope(item, meanings[name][1], symbols)) for item, line in items)
    ]:
        for name in found:
            del lines[name]
            predicate = symbols.predicates.pop(name)
            symbols.data[name] = DataFact(name, predicate.parameters, phrase=predicate.phrase)


def _definition(node: Node, kind: str | None, scope: Scope) -> Expression:
    """One value, or a list of conditions."""
    lines = [(Expressions(scope.at(item)), as_condition(Parser(item).whole_line())) for item in quoted_items(node)]
    if len(lines) == 1:
        return lines[0][0].of_kind(lines[0][1], kind, "the fact")
    return Apply("and", tuple([reader.truth(line) for reader, line in lines]))


def _values(node: Node, symbols: SymbolTable) -> range | tuple[str, ...] | None:
    if node.value in (None, "boolean", "bool"):
        return None
    if (integers := read_range(node)) is not None:
        return integers
    if isinstance(node.value, str):
        if node.value not in symbols.types:
            forms = (
                "write nothing for a true-or-false fact, a range such as 0..5, a list of values, a type, or `number`"
            )
            hint = did_you_mean(node.value, [*symbols.types, *VALUE_KINDS], forms)
            raise node.error(f"{node.value!r} is not a kind of value{hint}", "type")
        names = list(symbols.members((node.value,)))
    else:
        names = read_names(node)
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
