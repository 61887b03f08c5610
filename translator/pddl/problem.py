"""A PDDL problem file."""

from __future__ import annotations

from collections.abc import Sequence

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.text.source import Source
from kripke.text.suggestions import did_you_mean
from translator.pddl.domain import PddlDomain
from translator.pddl.forms import Form, PddlFile
from translator.pddl.formulas import TOTAL_COST, FormulaReader, number
from translator.pddl.sections import definition, read_objects
from translator.reading.prose import check_prose_round
from translator.task import AllOf, AnyOf, Condition, Domain, Fact, Not, Problem

#: `:metric` and `:length` say which plans are better, not which are valid.
_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":constraints", ":metric", ":length")
_GROUND: frozenset[str] = frozenset()


@deep_recursion()
def read_problem(source: Source, domain: Domain) -> Problem:
    file = PddlFile(source)
    check_prose_round(source, domain)
    define, sections = definition(file, "problem", _SECTIONS)
    types = domain.types or None
    objects = read_objects(file, sections[":objects"], types)
    names = {*domain.constants, *objects}
    derived = {derivation.predicate for derivation in domain.derivations}
    reader = FormulaReader(file, types, domain.predicates, _functions(domain), names, derived)
    start = _Start(reader)
    for section in sections[":init"]:
        start.read(section)
    if not sections[":goal"]:
        raise file.error(define, 1, "the problem has no goal; add (:goal (and ...))")
    goals = [reader.condition(reader.operands(section, 1)[0], _GROUND) for section in sections[":goal"]]
    rules = [rule for section in sections[":constraints"] for rule in reader.rules(section)]
    for name, (form, index) in reader.undeclared.items():
        hint = did_you_mean(name, names, "declare it under :objects")
        raise file.error(form, index, f"unknown object {name!r}{hint}", "name")
    _check_objects_of_domain(domain, names)
    return Problem(
        objects,
        start.initial,
        goals[0] if len(goals) == 1 else AllOf(tuple(goals)),
        start.open_facts(),
        tuple(start.assumptions),
        tuple(rules),
        start.costs,
    )


def _functions(domain: Domain) -> dict[str, int]:
    if isinstance(domain, PddlDomain):
        return dict(domain.arities)
    costs = [cost for action in domain.actions.values() for cost in action.cost if isinstance(cost, Fact)]
    return {TOTAL_COST: 0} | {cost.predicate: len(cost.arguments) for cost in costs}


def _check_objects_of_domain(domain: Domain, names: set[str]) -> None:
    for name, where in domain.undeclared.items() if isinstance(domain, PddlDomain) else ():
        if name not in names:
            message = f"{name!r} is neither a constant nor an object of the problem"
            raise InputError.at(where, f"{message}; declare it under :constants, or write ?{name}", "name")


class _Start:
    """The contents of `:init`. A fact in `oneof` or `or` is open, unless it is also stated."""

    def __init__(self, reader: FormulaReader) -> None:
        self.reader = reader
        self.file = reader.file
        self.initial: dict[Fact, bool | int | str] = {}
        self.costs: dict[Fact, float] = {}
        self.assumptions: list[Condition] = []
        #: The `(unknown ...)` that opened each fact, or None if a formula did.
        self.opened: dict[Fact, Form | None] = {}

    def read(self, parent: Form) -> None:
        reader = self.reader
        for form in reader.conjuncts(parent):
            head = form.head
            if reader.is_fact(form):
                self._state(form, True)
            elif head == "not" and reader.is_fact(negated := reader.operands(form, 1)[0]):
                self._state(negated, False)
            elif head == "=":
                self._cost(form)
            elif head == "unknown":
                for operand in reader.operands(form):
                    fact = reader.operands(operand, 1)[0] if operand.head == "not" else operand
                    self.opened[reader.basic_fact(fact, _GROUND)] = form
            elif head == "at" and len(form.items) == 3 and number(form.items[1]) is not None:
                raise self.file.unsupported(form, 0, "timed initial literals")
            else:
                self.assumptions.append(self._formula(form))

    def _state(self, form: Form, value: bool) -> None:
        if self.initial.setdefault(self.reader.basic_fact(form, _GROUND), value) != value:
            message = f"{self.file.text(form)} is stated to be both true and false; keep one"
            raise self.file.error(form, None, message, "value")

    def _cost(self, form: Form) -> None:
        value = number(form.items[2]) if len(form.items) == 3 else None
        if value is None:
            raise self.file.error(form, 0, "expected (= (FUNCTION ...) NUMBER); object fluents are not supported")
        if len(self.reader.functions) == 1:
            return  # No action reads a function, as when a domain's costs were removed and its problems' were not.
        function = self.reader.function(form, 1, _GROUND)
        if function.predicate != TOTAL_COST and self.costs.setdefault(function, value) != value:
            raise self.file.error(form, 2, "this function already has another value; keep one", "value")

    def _formula(self, form: Form) -> Condition:
        head = "" if self.reader.is_fact(form) else form.head
        if head not in ("and", "or", "not", "imply", "oneof"):
            fact = self.reader.basic_fact(form, _GROUND)
            self.opened.setdefault(fact, None)
            return fact
        parts = [self._formula(part) for part in self.reader.operands(form, {"not": 1, "imply": 2}.get(head))]
        if head == "not":
            return Not(parts[0])
        if head == "imply":
            return AnyOf((Not(parts[0]), parts[1]))
        if head == "oneof":
            return AllOf((AnyOf(tuple(parts)), *_at_most_one(parts)))
        return AllOf(tuple(parts)) if head == "and" else AnyOf(tuple(parts))

    def open_facts(self) -> tuple[Fact, ...]:
        for fact, form in self.opened.items():
            if form and fact in self.initial:
                raise self.file.error(form, None, "this fact is both stated and unknown; keep one", "value")
        return tuple(fact for fact in self.opened if fact not in self.initial)


def _at_most_one(parts: Sequence[Condition]) -> list[Condition]:
    """Not one from each half, and so on within the halves: n log n terms, where pairs would take n squared."""
    if len(parts) < 2:
        return []
    halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    both = AllOf(tuple([half[0] if len(half) == 1 else AnyOf(tuple(half)) for half in halves]))
    return [Not(both), *_at_most_one(halves[0]), *_at_most_one(halves[1])]
