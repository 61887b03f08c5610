"""Conditions, effects and rules as the text that syntax.py reads."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import assert_never

from ltl import formula as ltl
from translator.patterns import RuleFormula, recognise
from translator.task import (
    AllOf,
    AnyOf,
    Arithmetic,
    Assign,
    Compare,
    Condition,
    Did,
    Fact,
    Holds,
    Increase,
    Not,
    Quantified,
    Set,
    TaskTerm,
)
from translator.taskfile.language.expression_printer import (
    AND,
    IFF,
    IMPLIES,
    OR,
    PATTERN,
    PREFIX,
    PRODUCT,
    SUM,
    UNTIL,
    ExpressionPrinter,
    bracketed,
    call,
    quoted,
)
from translator.taskfile.language.rules import OPERATORS

LOOSEST, DISJUNCT = PATTERN, AND
_SYMBOLS = {operator: symbol for symbol, operator in OPERATORS.items()}


class Printer(ExpressionPrinter):
    def fact(self, fact: Fact) -> str:
        return call(fact.predicate, [self.argument(argument) for argument in fact.arguments])

    def term(self, term: TaskTerm, needed: int = SUM) -> str:
        if isinstance(term, Fact):
            text = self.fact(term)
            needs_call = not re.fullmatch(r"[^\W\d]\S*", text) or text in self.names.values()
            return f"{text}()" if needs_call and not term.arguments else text
        if isinstance(term, Arithmetic):
            strength = PRODUCT if term.operator == "*" else SUM
            text = f"{self.term(term.left, strength)} {term.operator} {self.term(term.right, strength + 1)}"
            return bracketed(text, strength, needed)
        if isinstance(term, int):
            return str(term)
        return quoted(term) if term in self.domain.predicates or term[:1].isdigit() else self.argument(term)

    def condition(self, condition: Condition, needed: int = PATTERN) -> str:
        match condition:
            case Fact(name):
                text = self.fact(condition)
                return f"holds {text}" if self.in_rule and name in self.domain.actions else text
            case Compare(operator, left, right):
                return f"{self.term(left)} {operator} {self.term(right)}"
            case Not(operand):
                text = self.condition(operand, PREFIX)
                return f"not ({text})" if isinstance(operand, Compare) else f"not {text}"
            case AllOf(()) | AnyOf(()):
                return "true" if isinstance(condition, AllOf) else "false"
            case AllOf((only,)) | AnyOf((only,)) | Quantified(_, (), only):
                return self.condition(only, needed)
            case AnyOf((Not(premise), conclusion)):
                text = f"{self.condition(premise, OR)} -> {self.condition(conclusion, IMPLIES)}"
                return bracketed(text, IMPLIES, needed)
            case AllOf(parts) | AnyOf(parts):
                word, strength = (" and ", AND) if isinstance(condition, AllOf) else (" or ", OR)
                return bracketed(word.join([self.condition(part, strength + 1) for part in parts]), strength, needed)
            case Holds(expression):
                return self.expression(expression, needed)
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

    def change(self, change: Set | Increase | Assign) -> str:
        if isinstance(change, Assign):
            operator = change.operator.removesuffix(":=")
            return f"{self.expression(change.fact)} {operator}= {self.expression(change.value, SUM)}"
        if isinstance(change, Increase):
            return f"{self.term(change.fact)} {change.operator}= {self.term(change.amount)}"
        fact = self.fact(change.fact)
        if isinstance(change.value, bool):
            return fact if change.value else f"not {fact}"
        return f"{fact} = {self.term(change.value)}"

    def at_call(self, actions: Iterable[str]) -> Printer:
        """With the arguments of these actions too."""
        given = {each.name: each.name[1:] for name in actions for each in self.domain.actions[name].parameters}
        return Printer(self.domain, given | self.names, self.in_rule)

    def rule(self, formula: RuleFormula) -> str:
        pattern = recognise(formula)
        if pattern is None or (pattern.kind == "always" and _is_step(pattern.subject)):
            return self.formula(formula, IFF)
        kind: str = pattern.kind
        if pattern.times > 1:
            kind = f"at {'least' if kind == 'eventually' else 'most'} {pattern.times}"
            # With no bounds, `at most 2 pay` is read as a rule on each call.
            if kind.startswith("at most") and not (pattern.after or pattern.until):
                return self.formula(formula, IFF)
        text = f"{kind} {self.formula(pattern.subject, IFF)}"
        if pattern.after:
            text += f" after {self.formula(pattern.after, IFF)}"
        if pattern.until:
            word = "until" if pattern.kind == "always" or (pattern.after and pattern.kind == "never") else "before"
            text += f" {word} {self.formula(pattern.until, IFF)}"
        return f"{text} within {pattern.within} steps" if pattern.within else text

    def formula(self, formula: RuleFormula, needed: int) -> str:
        match formula:
            case ltl.Atom(Did() as step):
                arguments = ["_" if each is None else self.argument(each) for each in step.arguments or ()]
                text = call(step.action, arguments)
                text = (
                    f"did {text}" if step.action in self.domain.predicates or step.action in self.domain.data else text
                )
                return f"({text} where {self.at_call([step.action]).condition(step.where, OR)})" if step.where else text
            case ltl.Atom(value) if not isinstance(value, Did):
                return self.condition(value, needed)
            case ltl.Truth(value):
                return str(value).lower()
            case ltl.Junction(parts) if not parts:
                return str(isinstance(formula, ltl.And)).lower()
            case ltl.Junction(parts):
                word, strength = (" and ", AND) if isinstance(formula, ltl.And) else (" or ", OR)
                return bracketed(word.join([self.formula(part, strength + 1) for part in parts]), strength, needed)
            case ltl.Unary(operand):
                return f"{_SYMBOLS[type(formula)]} {self.formula(operand, PREFIX)}"
        symbol = _SYMBOLS[type(formula)]
        strength = {"<->": IFF, "->": IMPLIES}.get(symbol, UNTIL)
        left, right = formula.operands
        text = f"{self.formula(left, strength + 1)} {symbol} {self.formula(right, strength + 1)}"
        return bracketed(text, strength, needed)


def _is_step(formula: RuleFormula) -> bool:
    return isinstance(formula, ltl.Atom) and isinstance(formula.value, Did)
