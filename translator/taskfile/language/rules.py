"""Rules: conditions on each call of some actions, and LTL and named patterns over facts and actions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from kripke.text.suggestions import did_you_mean
from ltl import formula as ltl
from translator.documents.node import NOTHING, Node
from translator.expressions import TOOL, Apply, Constant, Count
from translator.patterns import KINDS, MOST_COUNTED, Kind, Pattern, RuleFormula
from translator.task import Check, Condition, Did, Holds, Parameter, Rule
from translator.taskfile.language.conditions import NAMES, Scope, all_of, connect
from translator.taskfile.language.expressions import speaks_of_data
from translator.taskfile.language.names import is_open
from translator.taskfile.language.symbols import SymbolTable
from translator.taskfile.language.syntax import Parser, Syntax

RULE_KEYS = ("name", "rule", "for", "quote", "description")
ANY_TOOL = "any tool"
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


def read_rules(fields: Mapping[str, Node], symbols: SymbolTable) -> tuple[tuple[Rule, ...], tuple[Check, ...]]:
    """`rules` and `warnings`. Each is a mapping from names to rules, or a list of rules."""
    read: list[Rule | Check] = []
    for key in ("rules", "warnings"):
        node = fields.get(key, NOTHING)
        named = node.entries() if isinstance(node.value, dict) else [(None, item) for item in node.items()]
        for name, body in named:
            rules = _checks(body, name, symbols) if _is_on_calls(body, symbols) else [_rule(body, name, symbols)]
            read += [each._replace(warning=key == "warnings") for each in rules]
    return tuple(each for each in read if isinstance(each, Rule)), tuple(
        each for each in read if isinstance(each, Check)
    )


def _is_on_calls(node: Node, symbols: SymbolTable) -> bool:
    if not isinstance(node.value, dict) or "rule" in node.value:
        return False
    others = [key for key in node.value if key in symbols.actions or key not in RULE_KEYS]
    return bool(others) and not any(key.replace("_", " ") in KINDS and key not in symbols.actions for key in others)


def _checks(node: Node, name: Node | None, symbols: SymbolTable) -> Sequence[Rule | Check]:
    """`tool: conditions`. Tools with the same conditions share a check."""
    tools_of: dict[Condition, list[str]] = {}
    everywhere = []
    for key, body in node.entries():
        if key.text() in ("name", "quote", "description") and key.text() not in symbols.actions:
            name = body if key.text() == "name" else name
            continue
        if body.value is None:
            raise key.error("say what must hold at these calls; `false` forbids them")
        for tool, scope in call_scopes(key, symbols):
            condition = all_of(scope.conditions(body))
            if tool is None:
                everywhere.append(condition)
            else:
                tools_of.setdefault(condition, []).append(tool)
    if name is None:
        raise node.error("a rule on calls needs a `name`")
    checks = [Check(name.text(), tuple(dict.fromkeys(tools)), condition) for condition, tools in tools_of.items()]
    return [*checks, *[Check(name.text(), (), condition) for condition in everywhere]]


def call_scopes(key: Node, symbols: SymbolTable) -> list[tuple[str | None, Scope]]:
    """Each action that a key such as `pay, refunds` names, with its arguments in scope. `any tool` gives None."""
    scope, text = Scope(symbols, key), key.text()
    if text == ANY_TOOL and text not in symbols.actions:
        names = [parameter.name[1:] for action in symbols.actions.values() for parameter in action.parameters]
        return [(None, scope.opening(dict.fromkeys(name for name in names if name not in symbols.data)).seeing(TOOL))]
    names = [text] if text in symbols.actions else [name.strip() for name in text.split(",")]
    tools = [tool for name in names for tool in symbols.tools(key, name, text.find(name))]
    return [(tool, scope.within(symbols.actions[tool]).seeing(TOOL)) for tool in dict.fromkeys(tools)]


def _rule(node: Node, name: Node | None, symbols: SymbolTable) -> Rule | Check:
    keys = [key for key, _ in node.entries()] if isinstance(node.value, dict) else []
    for key in [name, *keys]:
        if key and key.text().replace("_", " ") in KINDS:
            raise key.error(f"a pattern is one text with no colon; write `- {key.text().replace('_', ' ')} ...`")
    fields = node.fields(RULE_KEYS) if isinstance(node.value, dict) else {"rule": node}
    if "rule" not in fields:
        raise node.error("this rule needs `rule`: a pattern, such as `never deploy before tested`, or LTL")
    body, binders, guard = Parser(fields["rule"], temporal=True).whole_line()
    scope = Scope(symbols, fields["rule"])
    for binder in binders:
        if not scope.is_over_objects(binder):
            raise scope.error(binder, "a rule's own `for` is over a type; inside a pattern, write `all(... for ...)`")
    parameters = scope.parameters(binders)
    if outer := fields.get("for"):
        parameters += scope.at(outer).parameters(Parser(outer).whole_binders())
    parameters += _implied_parameters([body, *([guard] if guard else [])], scope.binding(parameters))
    scope = scope.binding(parameters)
    label = fields.get("name") or name
    title = label.text() if label else " ".join(fields["rule"].text().split())
    if not (parameters or guard) and (quota := _quota(body, scope)):
        return Check(title, *quota)
    formula = _formula(body, scope)
    if guard:
        formula = ltl.Implies(ltl.Atom(scope.condition(guard)), formula)
    return Rule(title, formula, parameters)


def _quota(syntax: Syntax, scope: Scope) -> tuple[tuple[str, ...], Condition] | None:
    """`at most 3 pay`, over the whole run and with any arguments, needs only a count. Each further call breaks it."""
    words = syntax.text.split()
    if syntax.kind != "pattern" or words[:2] != ["at", "most"] or words[2] == "once" or len(syntax.parts) > 1:
        return None
    steps = _steps_in(_formula(syntax.parts[0], scope))
    if not steps or any(step != Did(step.action) for step in steps):
        return None
    tools = tuple(dict.fromkeys(step.action for step in steps))
    return tools, Holds(Apply("<", (Count(tools), Constant(int(words[2])))))


def _steps_in(formula: RuleFormula) -> list[Did]:
    """The steps of a formula that is only steps joined by `or`."""
    if isinstance(formula, ltl.Or):
        parts = [_steps_in(part) for part in formula.operands]
        return [step for part in parts for step in part] if all(parts) else []
    return [formula.value] if isinstance(formula, ltl.Atom) and isinstance(formula.value, Did) else []


def _any_step(steps: Sequence[Did]) -> RuleFormula:
    return ltl.Atom(steps[0]) if len(steps) == 1 else ltl.Or(tuple([ltl.Atom(step) for step in steps]))


def _filtered(syntax: Syntax, scope: Scope) -> RuleFormula:
    """`pay where amount > 100`."""
    steps = _steps_in(_formula(syntax.parts[0], scope))
    if not steps or any(step.where for step in steps):
        raise scope.error(syntax, "`where` follows an action; write `fact and (action where condition)`", "syntax")
    filtered = []
    for step in steps:
        inner = scope.within(scope.symbols.actions[step.action]).binding(list(scope.bound.values())).seeing(TOOL)
        filtered.append(Did(step.action, step.arguments, inner.condition(syntax.parts[1])))
    return _any_step(filtered)


def _implied_parameters(pending: list[Syntax], scope: Scope) -> tuple[Parameter, ...]:
    """A type's name as an argument stands for each object of the type in turn."""
    arguments, bound = [], set(scope.bound)
    while pending:
        syntax = pending.pop()
        if syntax.kind == "binder":
            bound.add(syntax.text)
        elif syntax.kind == "where":
            pending.append(syntax.parts[0])
        elif syntax.kind == "call":
            arguments += [part.text for part in syntax.parts if part.kind == "word" and part.text != "_"]
            pending += reversed([part for part in syntax.parts if part.parts])
        else:
            pending += reversed(syntax.parts)
    types, objects = scope.symbols.types, scope.symbols.objects
    names = [name for name in dict.fromkeys(arguments) if name in types and name not in bound and name not in objects]
    return tuple(Parameter(f"?{name}", (name,)) for name in names)


def _formula(syntax: Syntax, scope: Scope) -> RuleFormula:
    kind = syntax.kind
    if kind == "pattern":
        return _pattern(syntax, scope)
    if kind == "where":
        return _filtered(syntax, scope)
    if kind == "word" and syntax.text in scope.symbols.groups:
        return _any_step([Did(tool) for tool in scope.symbols.groups[syntax.text]])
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
    name, actions = syntax.text, scope.symbols.actions
    facts = scope.symbols.data if name in scope.symbols.data else scope.symbols.predicates
    if name in facts and name in actions:
        raise scope.error(syntax, f"{name!r} is a fact and an action; write `holds {name}` or `did {name}`", "name")
    is_value = (syntax.kind == "call" or "." in name) and speaks_of_data(syntax._replace(parts=()), scope)
    if name not in facts and name not in actions and not is_value:
        known = [*facts, *scope.symbols.data, *actions, *scope.symbols.groups]
        hint = did_you_mean(name, known, "declare it under `facts` or `actions`")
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
    for part, parameter in zip(syntax.parts, parameters, strict=True):
        if is_open(parameter) and part[:2] != ("word", "_"):
            advice = f"write `_` here, and `{syntax.text} where {parameter.name[1:]} = ...`"
            raise scope.error(part, f"{parameter.name[1:]!r} takes any value, not an object; {advice}")
    arguments = [
        None if part[:2] == ("word", "_") else scope.argument(part, parameter)
        for part, parameter in zip(syntax.parts, parameters, strict=True)
    ]
    return Did(syntax.text, tuple(arguments))


def _pattern(syntax: Syntax, scope: Scope) -> RuleFormula:
    bounds: dict[str, RuleFormula] = {}
    within = None
    for clause in syntax.parts[1:]:
        end = "after" if clause.kind == "after" else "until"
        if syntax.text == "at end":
            raise scope.error(clause, f"`at end` takes no `{clause.kind}`; try `eventually` or `always`", "syntax")
        if clause.kind == "within":
            if syntax.text.startswith("at ") or sum(each.kind != "after" for each in syntax.parts[1:]) > 1:
                message = "one `within` goes with `eventually`, `always` or `never`, and with no `before` or `until`"
                raise scope.error(clause, message, "syntax")
            within = _counted(clause.parts[0].text, clause, scope)
            continue
        if end in bounds:
            message = "a pattern has one `after` and one `before` or `until`; write two rules"
            raise scope.error(clause, message, "syntax")
        bounds[end] = _formula(clause.parts[0], scope)
    subject = _formula(syntax.parts[0], scope)
    if syntax.text == "always" and isinstance(subject, ltl.Atom) and isinstance(subject.value, Did):
        advice = "write `eventually A after B`, `never B before A`, or in LTL `G (B -> X A)`"
        raise scope.error(syntax, f"`always` would ask every step to be this one; {advice}")
    kind, times = syntax.text, 1
    if (number := kind.rpartition(" ")[2]).isdigit():
        kind, times = "at most once" if "most" in kind else "eventually", _counted(number, syntax, scope)
    return Pattern(cast(Kind, kind), subject, bounds.get("after"), bounds.get("until"), times, within).formula()


def _counted(number: str, syntax: Syntax, scope: Scope) -> int:
    if not 1 <= int(number) <= MOST_COUNTED:
        advice = "for none write `never`, and for more keep a count in a `number` fact"
        raise scope.error(syntax, f"this pattern counts from 1 to {MOST_COUNTED}; {advice}", "value")
    return int(number)
