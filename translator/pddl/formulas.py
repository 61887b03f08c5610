"""Conditions, numeric terms and effects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import reduce

from kripke.text.diagnostics import InputError
from kripke.text.suggestions import did_you_mean
from translator.expressions import Apply, Constant, Expression, Lookup, Variable
from translator.pddl.forms import Form, PddlFile
from translator.pddl.sections import typed_list
from translator.pddl.unfolding import Definitions, unfolded
from translator.reading.wrapping import count_of
from translator.task import (
    AllOf,
    AnyOf,
    Assign,
    Charge,
    Compare,
    Condition,
    Effect,
    Fact,
    Holds,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Quantified,
    Set,
    When,
)
from translator.timing.quantities import DURATION, TOTAL_COST, TOTAL_TIME, lookup, violations

Variables = frozenset[str]
Parameters = tuple[Parameter, ...]

MODALITIES = (
    *("always", "sometime", "at end", "at-most-once", "sometime-after", "sometime-before"),
    *("within", "always-within", "hold-during", "hold-after"),
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,300}+\.?[0-9]{0,300}+|\.[0-9]{1,300})(?:e[-+]?0*[0-9]{1,2})?\Z")
_RELATIONS = ("=", "<", "<=", ">", ">=")
_UPDATES = ("increase", "decrease", "assign", "scale-up", "scale-down")
_UNSUPPORTED = {"change": "PDDL 1.2's fluents", "probabilistic": "probabilistic effects"}
_KEYWORDS = ("and", "or", "not", "imply", "forall", "exists", "when", "oneof")


def number(item: Form | str) -> int | Fraction | None:
    if isinstance(item, Form) or not _NUMBER.match(item):
        return None
    value = int(item) if item.isdigit() else Fraction(item)
    return value.numerator if value.denominator == 1 else value


def as_cost(value: int | Fraction) -> float:
    return value if isinstance(value, int) else float(value)


def function_key(name: str, predicates: Collection[str]) -> str:
    """A function's name in the task, where it shares one table with the predicates."""
    return f"{name} value" if name in predicates else name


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
        #: Something has been read that uses numbers, other than as action costs.
        self.numeric = False
        #: The names of the preferences that have been read.
        self.preferred: set[str] = set()
        self.definitions: Definitions = {}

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

    def leaves(self, form: Form, parameters: Parameters = ()) -> Iterator[tuple[Form, Parameters]]:
        """What stands under `and` and `forall`, each with the variables that are bound round it."""
        if form.head in ("and", ":constraints") or not form.items:
            for part in self.conjuncts(form):
                yield from self.leaves(part, parameters)
        elif form.head == "forall" and not self.is_fact(form):
            inner, body, _ = self._quantifier(form, frozenset())
            shadowed = {parameter.name for parameter in inner}
            outer = [p._replace(name=f"{p.name} {len(parameters)}") if p.name in shadowed else p for p in parameters]
            yield from self.leaves(body, (*outer, *inner))
        else:
            yield form, parameters

    def preference(self, form: Form) -> tuple[str, Form] | None:
        """A preference's name, which may be empty, and what it asks for."""
        if form.head != "preference" or self.is_fact(form):
            return None
        name = self.file.word(form, 1, "the preference's name") if len(form.items) > 2 else ""
        self.preferred.add(name)
        return name, self.operands(form, 1, 2 if name else 1)[0]

    def hard_and_soft(
        self, form: Form, variables: Variables
    ) -> tuple[Condition, list[tuple[str, Parameters, Condition]]]:
        """A precondition or a goal: what it requires, and its preferences."""
        leaves = [(leaf, bound, self.preference(leaf)) for leaf, bound in self.leaves(form)]
        if not any(preference for _, _, preference in leaves):
            return self.condition(form, variables), []
        hard, soft = [], []
        for leaf, bound, preference in leaves:
            condition = self.condition(preference[1] if preference else leaf, variables | names_of(bound))
            if preference:
                soft.append((preference[0], bound, condition))
            else:
                hard.append(for_all(bound, condition))
        return AllOf(tuple(hard)), soft

    def penalty(self, name: str, parameters: Parameters, condition: Condition) -> Effect:
        """A preference in a precondition counts each time that a step misses it."""
        self.numeric = True
        return When(Not(condition), (Assign(violations(name), Constant(1), "+"),), parameters)

    def fact(self, form: Form, variables: Variables) -> Fact:
        name = self.file.word(form, 0, "a predicate")
        predicate = self.predicates.get(name)
        if predicate is None:
            raise self._no_predicate(form, name)
        return Fact(name, self.arguments(form, len(predicate.parameters), variables))

    def _no_predicate(self, form: Form, name: str) -> InputError:
        if name in _UNSUPPORTED:
            return self.file.unsupported(form, 0, f"{_UNSUPPORTED[name]}, such as `{name}`,")
        if name == "over" or (name == "at" and form.items[1:2] in (["start"], ["end"])):
            return self.file.error(form, 0, f"`{name}` belongs in a :durative-action, with no other around it")
        if name in (*_KEYWORDS, *_RELATIONS, *_UPDATES, *MODALITIES, "preference"):
            place = "belongs under :constraints, with no other around it" if name in MODALITIES else "cannot stand here"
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
        if head == "=" and not any(isinstance(item, Form) or self._is_numeric(item) for item in form.items):
            return Compare("=", *self.arguments(form, 2, variables))
        if head in _RELATIONS and (head == "=" or not self.is_fact(form)):
            self._expect_two(form)
            return Holds(Apply(head, (self.term(form, 1, variables), self.term(form, 2, variables))))
        if head in ("imply", "implies") and not self.is_fact(form):
            premise, conclusion = self.operands(form, 2)
            return AnyOf((Not(self.condition(premise, variables)), self.condition(conclusion, variables)))
        if head in ("forall", "exists") and not self.is_fact(form):
            parameters, body, inner = self._quantifier(form, variables)
            return Quantified("forall" if head == "forall" else "exists", parameters, self.condition(body, inner))
        return unfolded(self.fact(form, variables), self.definitions, self.predicates)

    def _is_numeric(self, word: str) -> bool:
        return word not in self.objects and (word in self.functions or word == DURATION or number(word) is not None)

    def _expect_two(self, form: Form) -> None:
        if len(form.items) != 3:
            raise self.file.error(form, 0, f"`{form.head}` takes 2 operands, not {len(form.items) - 1}")

    def term(self, parent: Form, index: int, variables: Variables, in_metric: bool = False) -> Expression:
        self.numeric |= not in_metric
        item = parent.items[index]
        name = function_name(item)
        if (value := number(item)) is not None:
            return Constant(value)
        if isinstance(item, Form) and name in ("+", "-", "*", "/"):
            terms = [self.term(item, position, variables, in_metric) for position in range(1, len(item.items))]
            if name == "-" and len(terms) == 1:
                return Apply("neg", (terms[0],))
            if name in "-/" or not terms:
                self._expect_two(item)
            return reduce(lambda left, right: Apply(name, (left, right)), terms)
        if name == "#t":
            raise self.file.unsupported(parent, index, "continuous effects")
        if item == DURATION and DURATION in variables:
            return Variable(DURATION)
        if in_metric and name == TOTAL_TIME:
            return Lookup(TOTAL_TIME)
        if in_metric and isinstance(item, Form) and name == "is-violated":
            return violations(self.file.word(item, 1, "a preference's name"))
        return lookup(self.function(parent, index, variables))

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
        if head in _UPDATES:
            self._expect_two(form)
            is_cost = head == "increase" and function_name(form.items[1]) == TOTAL_COST
            if not (is_cost and self._is_plain_sum(form.items[2])):
                return [self.update(form, variables)]
            if costs is None:
                return [Charge(amount) for amount in self._costs(form, 2, variables)]
            costs += self._costs(form, 2, variables)
            return []
        target = self.operands(form, 1)[0] if head == "not" else form
        return [Set(self.basic_fact(target, variables), head != "not")]

    def update(self, form: Form, variables: Variables) -> Effect:
        fact, amount = lookup(self.function(form, 1, variables)), self.term(form, 2, variables)
        if form.head in ("increase", "decrease"):
            return Assign(fact, amount, "+" if form.head == "increase" else "-")
        if form.head == "assign":
            return Assign(fact, amount)
        return Assign(fact, Apply("*" if form.head == "scale-up" else "/", (fact, amount)))

    def basic_fact(self, form: Form, variables: Variables) -> Fact:
        if form.head in self.derived:
            message = f"{form.head!r} is derived, so it cannot be set; set the facts that it depends on"
            raise self.file.error(form, 0, message, "assignment")
        return self.fact(form, variables)

    def _is_plain_sum(self, item: Form | str) -> bool:
        """Whether it can be an action cost, which keeps 15 digits."""
        if (value := number(item)) is not None:
            return Fraction(str(as_cost(value))) == value
        if isinstance(item, Form) and item.head == "+":
            return all(map(self._is_plain_sum, item.items[1:]))
        return function_name(item) not in ("-", "*", "/", "#t", DURATION, TOTAL_COST)

    def _costs(self, parent: Form, index: int, variables: Variables) -> list[Fact | float]:
        item = parent.items[index]
        if (value := number(item)) is not None:
            return [as_cost(value)]
        if isinstance(item, Form) and item.head == "+":
            return [cost for position in range(1, len(item.items)) for cost in self._costs(item, position, variables)]
        return [self.function(parent, index, variables)]

    def function(self, parent: Form, index: int, variables: Variables) -> Fact:
        item = parent.items[index]
        name = function_name(item)
        if name == DURATION:
            raise self.file.error(parent, index, f"{DURATION} belongs in a :durative-action", "name")
        if name[:1] == "?" or (name in self.objects and name not in self.functions):
            raise self.file.error(parent, index, f"{name} is an object, not a number; object fluents are not supported")
        if name not in self.functions:
            hint = did_you_mean(name, self.functions, "declare it under :functions")
            raise self.file.error(parent, index, f"unknown function {name!r}{hint}", "name")
        form = item if isinstance(item, Form) else Form([item], parent.offset)
        return Fact(function_key(name, self.predicates), self.arguments(form, self.functions[name], variables))


def names_of(parameters: Parameters) -> Variables:
    return frozenset(parameter.name for parameter in parameters)


def for_all(parameters: Parameters, condition: Condition) -> Condition:
    return Quantified("forall", parameters, condition) if parameters else condition


def function_name(item: Form | str) -> str:
    """A function with no arguments may be written with or without parentheses."""
    return item.head if isinstance(item, Form) else item
