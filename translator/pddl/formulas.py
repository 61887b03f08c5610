"""Conditions, effects and PDDL3 constraints."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping

from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean
from ltl import formula as ltl
from translator.patterns import Pattern, RuleFormula
from translator.pddl.forms import Form, PddlFile
from translator.pddl.sections import typed_list
from translator.reading.wrapping import count_of
from translator.task import (
    AllOf,
    AnyOf,
    Charge,
    Compare,
    Condition,
    Did,
    Effect,
    Fact,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Quantified,
    Rule,
    Set,
    When,
)

TOTAL_COST = "total-cost"
Variables = frozenset[str]

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?\Z")
_UNSUPPORTED = {
    **dict.fromkeys(("<", "<=", ">", ">="), "numeric conditions"),
    **dict.fromkeys(("increase", "decrease", "assign", "scale-up", "scale-down", "change"), "numeric effects"),
    **dict.fromkeys(("within", "always-within", "hold-during", "hold-after"), "constraints with deadlines"),
    "preference": "preferences",
    "probabilistic": "probabilistic effects",
    "over": "durative conditions",
}
_KEYWORDS = ("and", "or", "not", "imply", "forall", "exists", "when", "oneof")
#: Each modal operator of PDDL3: its number of conditions, and its meaning over the states of a plan.
_MODALITIES: dict[str, tuple[int, Callable[..., RuleFormula]]] = {
    "always": (1, ltl.Always),
    "sometime": (1, ltl.Eventually),
    "at end": (1, lambda p: Pattern("at end", p).formula()),
    "at-most-once": (1, lambda p: Pattern("at most once", p).formula()),
    "sometime-after": (2, lambda p, q: ltl.Always(ltl.Implies(p, ltl.Eventually(q)))),
    # Strict: q must hold in an earlier state than p, not in the same one.
    "sometime-before": (2, lambda p, q: ltl.Always(ltl.Implies(p, ltl.Yesterday(ltl.Once(q))))),
}


def number(item: Form | str) -> float | None:
    if isinstance(item, Form) or not _NUMBER.match(item) or not math.isfinite(value := float(item)):
        return None
    return int(value) if value.is_integer() else value


class FormulaReader:
    """Reads the formulas of one file.

    A domain may mention an object that only its problems declare. Such names are kept in `undeclared`.
    """

    def __init__(
        self,
        file: PddlFile,
        types: Collection[str] | None,
        predicates: Mapping[str, Predicate],
        functions: Mapping[str, int],
        objects: Collection[str],
        derived: Collection[str],
    ) -> None:
        self.file = file
        self.types = types
        self.predicates = predicates
        self.functions = functions
        self.objects = objects
        self.derived = derived
        self.undeclared: dict[str, tuple[Form, int]] = {}

    def parameters(self, form: Form, start: int = 0) -> tuple[Parameter, ...]:
        found: dict[str, Parameter] = {}
        for index, name, types in typed_list(self.file, form, start, self.types):
            if name[0] != "?" or name == "?":
                advice = f"write ?{name.lstrip('?') or 'x'}, or put ' - ' before a type"
                raise self.file.error(form, index, f"{name!r} is not a variable; {advice}")
            if name in found:
                raise self.file.error(form, index, f"{name} is declared twice; rename one", "name")
            found[name] = Parameter(name, types)
        return tuple(found.values())

    def is_fact(self, form: Form) -> bool:
        """Domains name predicates `at`, `assign` and `always`, but a fact never holds a list."""
        return form.head in self.predicates and Form not in map(type, form.items)

    def fact(self, form: Form, variables: Variables) -> Fact:
        name = self.file.word(form, 0, "a predicate")
        predicate = self.predicates.get(name)
        if predicate is None:
            raise self._no_predicate(form, name)
        return Fact(name, self.arguments(form, len(predicate.parameters), variables))

    def _no_predicate(self, form: Form, name: str) -> InputError:
        if name in _UNSUPPORTED:
            return self.file.unsupported(form, 0, f"{_UNSUPPORTED[name]}, such as `{name}`,")
        if name in _KEYWORDS or name in _MODALITIES:
            place = "cannot stand here" if name in _KEYWORDS else "belongs under :constraints, with no other around it"
            return self.file.error(form, 0, f"`{name}` {place}; expected a fact")
        choices = [*self.predicates, *_KEYWORDS]
        hint = did_you_mean(name, choices, "declare it under :predicates")
        return self.file.error(form, 0, f"unknown predicate {name!r}{hint}", "name")

    def arguments(self, form: Form, count: int, variables: Variables) -> tuple[str, ...]:
        names = []
        for index in range(1, len(form.items)):
            name = form.items[index]
            if isinstance(name, Form) or (name not in self.objects and name not in variables):
                name = self._unfamiliar_argument(form, index, variables)
            names.append(name)
        if len(names) != count:
            message = f"{form.head!r} takes {count_of(count, 'argument')}, not {len(names)}"
            raise self.file.error(form, 0, message, "type")
        return tuple(names)

    def _unfamiliar_argument(self, form: Form, index: int, variables: Variables) -> str:
        name = self.file.word(form, index, "an object or a variable (is a ')' missing before it?)")
        if name[0] == "?":
            hint = did_you_mean(name, variables, "declare it under :parameters, or with forall or exists")
            raise self.file.error(form, index, f"unknown variable {name}{hint}", "name")
        if name == "-":
            raise self.file.error(form, index, "types are given only where a variable is declared; remove this one")
        self.undeclared.setdefault(name, (form, index))
        return name

    def operands(self, form: Form, count: int | None = None, start: int = 1) -> list[Form]:
        given = len(form.items) - start
        if count is not None and given != count:
            advice = "; put several in (and ...)" if given > count else ""
            message = f"`{form.head}` takes {count_of(count, 'list')} in parentheses, not {given}{advice}"
            raise self.file.error(form, start + min(count, given), message)
        return [self.file.form(form, index, "a list in parentheses") for index in range(start, len(form.items))]

    def conjuncts(self, form: Form) -> list[Form]:
        """A list's operands, with those of any `and` among them in its place."""
        found, pending = [], self.operands(form)[::-1]
        while pending:
            part = pending.pop()
            if part.head == "and" or not part.items:
                pending += self.operands(part)[::-1]
            else:
                found.append(part)
        return found

    def _quantifier(self, form: Form, variables: Variables) -> tuple[tuple[Parameter, ...], Form, Variables]:
        declaration, body = self.operands(form, 2)
        parameters = self.parameters(declaration)
        return parameters, body, variables | {parameter.name for parameter in parameters}

    def condition(self, form: Form, variables: Variables) -> Condition:
        head = form.head
        if head == "and" or not form.items:
            return AllOf(tuple([self.condition(part, variables) for part in self.operands(form)]))
        if head == "or":
            return AnyOf(tuple([self.condition(part, variables) for part in self.operands(form)]))
        if head == "not":
            return Not(self.condition(self.operands(form, 1)[0], variables))
        if head == "=":
            if any(isinstance(item, Form) or self._is_numeric(item) for item in form.items):
                raise self.file.unsupported(form, 0, "numeric conditions and object fluents")
            return Compare("=", *self.arguments(form, 2, variables))
        if head in ("imply", "implies") and not self.is_fact(form):
            premise, conclusion = self.operands(form, 2)
            return AnyOf((Not(self.condition(premise, variables)), self.condition(conclusion, variables)))
        if head in ("forall", "exists") and not self.is_fact(form):
            parameters, body, inner = self._quantifier(form, variables)
            return Quantified("forall" if head == "forall" else "exists", parameters, self.condition(body, inner))
        return self.fact(form, variables)

    def _is_numeric(self, word: str) -> bool:
        return word not in self.objects and (word in self.functions or number(word) is not None)

    def effects(self, form: Form, variables: Variables, costs: list[Fact | float] | None) -> list[Effect]:
        """`costs` collects what the action always costs. It is None inside `when`, `forall` and `oneof`."""
        head = "" if self.is_fact(form) else form.head
        if head == "and" or not form.items:
            return [effect for part in self.conjuncts(form) for effect in self.effects(part, variables, costs)]
        if head == "when":
            condition, body = self.operands(form, 2)
            return [When(self.condition(condition, variables), tuple(self.effects(body, variables, None)))]
        if head == "forall":
            parameters, body, inner = self._quantifier(form, variables)
            match self.effects(body, inner, None):
                case [When(guard, effects, ())]:
                    return [When(guard, effects, parameters)]
                case others:
                    return [When(AllOf(), tuple(others), parameters)]
        if head == "oneof" and len(form.items) > 1:
            return [OneOf(tuple([tuple(self.effects(part, variables, None)) for part in self.operands(form)]))]
        if head == "increase" and len(form.items) == 3 and function_name(form.items[1]) == TOTAL_COST:
            if costs is None:
                return [Charge(amount) for amount in self._costs(form, 2, variables)]
            costs += self._costs(form, 2, variables)
            return []
        target = self.operands(form, 1)[0] if head == "not" else form
        return [Set(self.basic_fact(target, variables), head != "not")]

    def basic_fact(self, form: Form, variables: Variables) -> Fact:
        if form.head in self.derived:
            message = f"{form.head!r} is derived, so it cannot be set; set the facts that it depends on"
            raise self.file.error(form, 0, message, "assignment")
        return self.fact(form, variables)

    def _costs(self, parent: Form, index: int, variables: Variables) -> list[Fact | float]:
        item = parent.items[index]
        if (constant := number(item)) is not None:
            return [constant]
        name = function_name(item)
        if isinstance(item, Form) and name == "+":
            return [cost for position in range(1, len(item.items)) for cost in self._costs(item, position, variables)]
        if name in ("-", "*", "/", TOTAL_COST):
            raise self.file.unsupported(parent, index, "costs other than sums of numbers and static functions")
        return [self.function(parent, index, variables)]

    def function(self, parent: Form, index: int, variables: Variables) -> Fact:
        item = parent.items[index]
        name = function_name(item)
        if name not in self.functions:
            hint = did_you_mean(name, self.functions, "declare it under :functions")
            raise self.file.error(parent, index, f"unknown function {name!r}{hint}", "name")
        form = item if isinstance(item, Form) else Form([item], parent.offset)
        return Fact(name, self.arguments(form, self.functions[name], variables))

    def rules(self, form: Form, parameters: tuple[Parameter, ...] = ()) -> list[Rule]:
        """One rule for each modal operator under `:constraints`, `and` and `forall`."""
        head, variables = form.head, frozenset(parameter.name for parameter in parameters)
        if head in ("and", ":constraints") or not form.items:
            return [rule for part in self.conjuncts(form) for rule in self.rules(part, parameters)]
        if head == "forall":
            inner, body, _ = self._quantifier(form, variables)
            shadowed = {parameter.name for parameter in inner}
            outer = [p._replace(name=f"{p.name} {len(parameters)}") if p.name in shadowed else p for p in parameters]
            return self.rules(body, (*outer, *inner))
        if form.items[:2] == ["at", "end"]:
            head = "at end"
        if head in _UNSUPPORTED:
            raise self._no_predicate(form, head)
        if head not in _MODALITIES:
            hint = did_you_mean(head, _MODALITIES)
            raise self.file.error(form, 0, f"a constraint cannot start with {head!r}{hint}")
        count, meaning = _MODALITIES[head]
        atoms: list[ltl.Atom[Condition | Did]] = [
            ltl.Atom(self.condition(part, variables)) for part in self.operands(form, count, len(head.split()))
        ]
        return [Rule(self.file.text(form), meaning(*atoms), parameters)]


def function_name(item: Form | str) -> str:
    """A function with no arguments may be written with or without parentheses."""
    return item.head if isinstance(item, Form) else item
