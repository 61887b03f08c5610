"""Conditions, effects and rules as the text that syntax.py reads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import assert_never

from ltl import formula as ltl
from translator.patterns import RuleFormula, recognise
from translator.task import (
    OBJECT,
    AllOf,
    AnyOf,
    Arithmetic,
    Compare,
    Condition,
    Did,
    Domain,
    Fact,
    Increase,
    Not,
    Parameter,
    Quantified,
    Set,
    TaskTerm,
)
from translator.taskfile.language.rules import OPERATORS
from translator.taskfile.language.syntax import NAME, RESERVED

#: How tightly each kind of text binds. A text is put in parentheses where a tighter one is needed.
_PATTERN, _IFF, _IMPLIES, _OR, _AND, _UNTIL, _PREFIX, _SUM, _PRODUCT, _PRIMARY = range(10)
LOOSEST, DISJUNCT = _PATTERN, _AND
_SYMBOLS = {operator: symbol for symbol, operator in OPERATORS.items()}


def quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def spelled(name: str) -> str:
    return name if re.fullmatch(NAME, name) and name not in RESERVED else quoted(name)


def call(name: str, arguments: Sequence[str]) -> str:
    return f"{spelled(name)}({', '.join(arguments)})" if arguments else spelled(name)


def _bracketed(text: str, strength: int, needed: int) -> str:
    return f"({text})" if strength < needed else text


class Printer:
    def __init__(self, domain: Domain, names: dict[str, str] | None = None, in_rule: bool = False) -> None:
        self.domain = domain
        #: The printed name of each parameter in force.
        self.names = names or {}
        self.in_rule = in_rule

    def binding(self, parameters: Sequence[Parameter]) -> tuple[Printer, str]:
        """A printer that knows these parameters too, and their declaration."""
        names, binders = dict(self.names), []
        for parameter in parameters:
            name = parameter.name[1:]
            while name in names.values():
                name += "_"
            names[parameter.name] = name
            implied = name if name in self.domain.types else OBJECT
            types = "" if parameter.types == (implied,) else f" in {' | '.join(map(spelled, parameter.types))}"
            binders.append(spelled(name) + types)
        return Printer(self.domain, names, self.in_rule), ", ".join(binders)

    def argument(self, name: str) -> str:
        if name in self.names:
            text = spelled(self.names[name])
            return text if text == self.names[name] else f"?{text}"
        return quoted(name) if name in self.names.values() else spelled(name)

    def fact(self, fact: Fact) -> str:
        return call(fact.predicate, [self.argument(argument) for argument in fact.arguments])

    def term(self, term: TaskTerm, needed: int = _SUM) -> str:
        if isinstance(term, Fact):
            text = self.fact(term)
            needs_call = not re.fullmatch(r"[^\W\d]\S*", text) or text in self.names.values()
            return f"{text}()" if needs_call and not term.arguments else text
        if isinstance(term, Arithmetic):
            strength = _PRODUCT if term.operator == "*" else _SUM
            text = f"{self.term(term.left, strength)} {term.operator} {self.term(term.right, strength + 1)}"
            return _bracketed(text, strength, needed)
        if isinstance(term, int):
            return str(term)
        return quoted(term) if term in self.domain.predicates or term[:1].isdigit() else self.argument(term)

    def condition(self, condition: Condition, needed: int = _PATTERN) -> str:
        match condition:
            case Fact(name):
                text = self.fact(condition)
                return f"holds {text}" if self.in_rule and name in self.domain.actions else text
            case Compare(operator, left, right):
                return f"{self.term(left)} {operator} {self.term(right)}"
            case Not(operand):
                text = self.condition(operand, _PREFIX)
                return f"not ({text})" if isinstance(operand, Compare) else f"not {text}"
            case AllOf(()) | AnyOf(()):
                return "true" if isinstance(condition, AllOf) else "false"
            case AllOf((only,)) | AnyOf((only,)) | Quantified(_, (), only):
                return self.condition(only, needed)
            case AnyOf((Not(premise), conclusion)):
                text = f"{self.condition(premise, _OR)} -> {self.condition(conclusion, _IMPLIES)}"
                return _bracketed(text, _IMPLIES, needed)
            case AllOf(parts) | AnyOf(parts):
                word, strength = (" and ", _AND) if isinstance(condition, AllOf) else (" or ", _OR)
                return _bracketed(word.join([self.condition(part, strength + 1) for part in parts]), strength, needed)
            case Quantified():
                return self._quantified(condition)
            case _:
                assert_never(condition)

    def _quantified(self, condition: Quantified) -> str:
        inner, binders = self.binding(condition.parameters)
        match condition:
            case Quantified("forall", _, AnyOf((Not(guard), body))):
                return f"all({inner.condition(body)} for {binders} if {inner.condition(guard)})"
        word = "all" if condition.quantifier == "forall" else "any"
        return f"{word}({inner.condition(condition.condition)} for {binders})"

    def change(self, change: Set | Increase) -> str:
        if isinstance(change, Increase):
            return f"{self.term(change.fact)} {change.operator}= {self.term(change.amount)}"
        fact = self.fact(change.fact)
        if isinstance(change.value, bool):
            return fact if change.value else f"not {fact}"
        return f"{fact} = {self.term(change.value)}"

    def rule(self, formula: RuleFormula) -> str:
        pattern = recognise(formula)
        if pattern is None or (pattern.kind == "always" and _is_step(pattern.subject)):
            return self.formula(formula, _IFF)
        text = f"{pattern.kind} {self.formula(pattern.subject, _IFF)}"
        if pattern.after:
            text += f" after {self.formula(pattern.after, _IFF)}"
        if pattern.until:
            word = "until" if pattern.kind == "always" or (pattern.after and pattern.kind == "never") else "before"
            text += f" {word} {self.formula(pattern.until, _IFF)}"
        return text

    def formula(self, formula: RuleFormula, needed: int) -> str:
        match formula:
            case ltl.Atom(Did() as step):
                arguments = ["_" if each is None else self.argument(each) for each in step.arguments or ()]
                text = call(step.action, arguments)
                return f"did {text}" if step.action in self.domain.predicates else text
            case ltl.Atom(value) if not isinstance(value, Did):
                return self.condition(value, needed)
            case ltl.Truth(value):
                return str(value).lower()
            case ltl.Junction(parts) if not parts:
                return str(isinstance(formula, ltl.And)).lower()
            case ltl.Junction(parts):
                word, strength = (" and ", _AND) if isinstance(formula, ltl.And) else (" or ", _OR)
                return _bracketed(word.join([self.formula(part, strength + 1) for part in parts]), strength, needed)
            case ltl.Unary(operand):
                return f"{_SYMBOLS[type(formula)]} {self.formula(operand, _PREFIX)}"
        symbol = _SYMBOLS[type(formula)]
        strength = {"<->": _IFF, "->": _IMPLIES}.get(symbol, _UNTIL)
        left, right = formula.operands
        text = f"{self.formula(left, strength + 1)} {symbol} {self.formula(right, strength + 1)}"
        return _bracketed(text, strength, needed)


def _is_step(formula: RuleFormula) -> bool:
    return isinstance(formula, ltl.Atom) and isinstance(formula.value, Did)
