"""Temporal rules: LTL and named patterns, over facts and actions."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from kripke.text.suggestions import did_you_mean
from ltl import formula as ltl
from translator.documents.node import Node
from translator.patterns import KINDS, Kind, Pattern, RuleFormula
from translator.task import Did, Parameter, Rule
from translator.taskfile.language.conditions import NAMES, Scope, connect
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Parser, Syntax

RULE_KEYS = ("name", "rule", "for", "quote", "description")
OPERATORS: dict[str, Callable[..., RuleFormula]] = {
    "not": ltl.Not,
    "->": ltl.Implies,
    "<->": ltl.Iff,
    "X": ltl.Next,
    "F": ltl.Eventually,
    "G": ltl.Always,
    "U": ltl.Until,
    "V": ltl.Release,
    "Y": ltl.Yesterday,
    "Z": ltl.WeakYesterday,
    "O": ltl.Once,
    "H": ltl.Historically,
    "S": ltl.Since,
    "T": ltl.Trigger,
}
_CONNECTIVES = ("not", "and", "or", "->", "<->")


def read_rules(node: Node, symbols: SymbolTable) -> tuple[Rule, ...]:
    """A mapping from names to rules, or a list of rules."""
    if isinstance(node.value, dict):
        return tuple([_rule(value, key, symbols) for key, value in node.entries()])
    return tuple([_rule(item, None, symbols) for item in node.items()])


def _rule(node: Node, name: Node | None, symbols: SymbolTable) -> Rule:
    keys = [key for key, _ in node.entries()] if isinstance(node.value, dict) else []
    for key in [name, *keys]:
        if key and key.text().replace("_", " ") in KINDS:
            raise key.error(f"a pattern is one text with no colon; write `- {key.text().replace('_', ' ')} ...`")
    fields = node.fields(RULE_KEYS) if isinstance(node.value, dict) else {"rule": node}
    if "rule" not in fields:
        raise node.error("this rule needs `rule`: a pattern, such as `never deploy before tested`, or LTL")
    body, binders, guard = Parser(fields["rule"], temporal=True).whole_line()
    scope = Scope(symbols, fields["rule"])
    parameters = scope.parameters(binders)
    if outer := fields.get("for"):
        parameters += scope.at(outer).parameters(Parser(outer).whole_binders())
    parameters += _implied_parameters([body, *([guard] if guard else [])], scope.binding(parameters))
    scope = scope.binding(parameters)
    formula = _formula(body, scope)
    if guard:
        formula = ltl.Implies(ltl.Atom(scope.condition(guard)), formula)
    label = fields.get("name") or name
    return Rule(label.text() if label else " ".join(fields["rule"].text().split()), formula, parameters)


def _implied_parameters(pending: list[Syntax], scope: Scope) -> tuple[Parameter, ...]:
    """A type's name as an argument stands for each object of the type in turn."""
    arguments, bound = [], set(scope.bound)
    while pending:
        syntax = pending.pop()
        if syntax.kind == "binder":
            bound.add(syntax.text)
        elif syntax.kind == "call":
            arguments += [part.text for part in syntax.parts if part.kind == "word" and part.text != "_"]
        else:
            pending += reversed(syntax.parts)
    types, objects = scope.symbols.types, scope.symbols.objects
    names = [name for name in dict.fromkeys(arguments) if name in types and name not in bound and name not in objects]
    return tuple(Parameter(f"?{name}", (name,)) for name in names)


def _formula(syntax: Syntax, scope: Scope) -> RuleFormula:
    kind = syntax.kind
    if kind == "pattern":
        return _pattern(syntax, scope)
    if kind == "did":
        return ltl.Atom(_step(syntax.parts[0], scope))
    if kind in NAMES and _names_action(syntax, scope):
        return ltl.Atom(_step(syntax, scope))
    if kind in ("true", "false"):
        return ltl.Truth(kind == "true")
    if kind not in OPERATORS and kind not in ("and", "or", "W"):
        return ltl.Atom(scope.condition(syntax))
    parts = [_formula(part, scope) for part in syntax.parts]
    conditions = [part.value for part in parts if isinstance(part, ltl.Atom) and not isinstance(part.value, Did)]
    if kind in _CONNECTIVES and len(conditions) == len(parts):
        return ltl.Atom(connect(kind, conditions))
    if kind == "W":
        return ltl.Release(parts[1], ltl.Or(tuple(parts)))
    if kind in ("and", "or"):
        return ltl.And(tuple(parts)) if kind == "and" else ltl.Or(tuple(parts))
    return OPERATORS[kind](*parts)


def _names_action(syntax: Syntax, scope: Scope) -> bool:
    name, facts, actions = syntax.text, scope.symbols.predicates, scope.symbols.actions
    if name in facts and name in actions:
        raise scope.error(syntax, f"{name!r} is a fact and an action; write `holds {name}` or `did {name}`", "name")
    if name not in facts and name not in actions:
        hint = did_you_mean(name, [*facts, *actions], "declare it under `facts` or `actions`")
        raise scope.error(syntax, f"{name!r} is neither a fact nor an action{hint}", "name")
    return name in actions


def _step(syntax: Syntax, scope: Scope) -> Did:
    actions = scope.symbols.actions
    if syntax.kind not in NAMES or syntax.text not in actions:
        raise scope.error(syntax, f"unknown action {syntax.text!r}{did_you_mean(syntax.text, actions)}", "name")
    if not syntax.parts:
        return Did(syntax.text)
    parameters = actions[syntax.text].parameters
    scope.check_arity(syntax, parameters)
    arguments = [
        None if part[:2] == ("word", "_") else scope.argument(part, parameter)
        for part, parameter in zip(syntax.parts, parameters, strict=True)
    ]
    return Did(syntax.text, tuple(arguments))


def _pattern(syntax: Syntax, scope: Scope) -> RuleFormula:
    bounds: dict[str, RuleFormula] = {}
    for clause in syntax.parts[1:]:
        end = "after" if clause.kind == "after" else "until"
        if syntax.text == "at end":
            raise scope.error(clause, f"`at end` takes no `{clause.kind}`; try `eventually` or `always`", "syntax")
        if end in bounds:
            message = "a pattern has one `after` and one `before` or `until`; write two rules"
            raise scope.error(clause, message, "syntax")
        bounds[end] = _formula(clause.parts[0], scope)
    subject = _formula(syntax.parts[0], scope)
    if syntax.text == "always" and isinstance(subject, ltl.Atom) and isinstance(subject.value, Did):
        advice = "write `eventually A after B`, `never B before A`, or in LTL `G (B -> X A)`"
        raise scope.error(syntax, f"`always` would ask every step to be this one; {advice}")
    return Pattern(cast(Kind, syntax.text), subject, bounds.get("after"), bounds.get("until")).formula()
