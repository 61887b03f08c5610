"""A PDDL problem file."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion
from kripke.text.source import Source
from kripke.text.suggestions import did_you_mean
from ltl.formula import Atom
from translator.expressions import Apply, Constant, Expression, Lookup
from translator.pddl.constraints import at_end, read_constraints
from translator.pddl.domain import PddlDomain
from translator.pddl.forms import Form, PddlFile
from translator.pddl.formulas import FormulaReader, as_cost, function_name, number
from translator.pddl.sections import definition, read_objects
from translator.reading.prose import check_prose_round
from translator.task import (
    OBJECT,
    AllOf,
    AnyOf,
    Assign,
    Condition,
    Domain,
    Fact,
    FactValue,
    Not,
    Number,
    Preference,
    Problem,
    Rule,
    Set,
    TimedEffect,
)
from translator.timing.quantities import TOTAL_COST, lookup
from translator.timing.substitution import rewritten
from translator.values import Value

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
    own = domain if isinstance(domain, PddlDomain) else PddlDomain("", {}, {})
    derived = {*[derivation.predicate for derivation in domain.derivations], *own.definitions}
    reader = FormulaReader(file, types, domain.predicates, _functions(domain), names, derived)
    reader.definitions = own.definitions
    start = _Start(reader)
    for section in sections[":init"]:
        start.read(section)
    warnings = list(start.warnings.values())
    for name, (form, index) in ({} if domain.types else reader.undeclared).items():
        hint = did_you_mean(name, names, "declare it under :objects")
        warnings.append(file.warning(form, index, f"{name!r} is not declared, and is taken to be an object{hint}"))
        objects[name] = (OBJECT,)
    names.update(objects)
    if not sections[":goal"]:
        raise file.error(define, 1, "the problem has no goal; add (:goal (and ...))")
    goals = [reader.hard_and_soft(reader.operands(section, 1)[0], _GROUND) for section in sections[":goal"]]
    rules, preferences = read_constraints(reader, sections[":constraints"])
    for name, bound, wish in [wish for _, wishes in goals for wish in wishes]:
        preferences.append(Preference(name, (Rule(name, at_end(Atom(wish)), bound),), len(bound)))
    for name, (form, index) in reader.undeclared.items():
        if name not in names:
            hint = did_you_mean(name, names, "declare it under :objects")
            raise file.error(form, index, f"unknown object {name!r}{hint}", "name")
    _check_objects_of_domain(domain, names)
    if reader.numeric and own is not domain:
        raise file.unsupported(define, 1, "numbers in a PDDL problem for a task-file domain")
    numeric, total_cost = own.numeric or reader.numeric, Fact(TOTAL_COST)
    numbers = {total_cost: 0} | start.numbers
    metric = None
    for section in sections[":metric"]:
        try:
            metric = _metric(reader, section)
        except InputError as error:
            warnings.append(file.warning(section, 0, f"the metric is ignored: {error.diagnostic.message}"))
    if metric is not None and not numeric and numbers[total_cost]:
        spent = Lookup(TOTAL_COST)
        metric = rewritten(metric, {spent: Apply("+", (spent, Constant(numbers[total_cost])))}.get)
    return Problem(
        objects,
        start.initial,
        goals[0][0] if len(goals) == 1 else AllOf(tuple([goal for goal, _ in goals])),
        start.open_facts(),
        tuple(start.assumptions),
        tuple(rules),
        {} if numeric else {fact: as_cost(value) for fact, value in start.numbers.items() if fact != total_cost},
        data={(fact.predicate, fact.arguments): value for fact, value in numbers.items()} if numeric else {},
        ranges=start.ranges(),
        timed=tuple(start.timed),
        preferences=(*own.preferences, *preferences),
        metric=metric,
        warnings=tuple(warnings),
    )


def _metric(reader: FormulaReader, section: Form) -> Expression:
    if len(section.items) != 3 or section.items[1] not in ("minimize", "maximize"):
        raise reader.file.error(section, 0, "expected (:metric minimize EXPRESSION), or maximize")
    return reader.term(section, 2, _GROUND, in_metric=True)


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
        self.initial: dict[Fact, FactValue] = {}
        self.numbers: dict[Fact, int | Fraction] = {}
        self.warnings: dict[object, str] = {}
        self.timed: list[TimedEffect] = []
        self._bounds: dict[Fact, list[tuple[Form, Number]]] = {}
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
                self._number(form)
            elif head in ("<", "<=", ">", ">="):
                self._bound(form)
            elif head == "unknown":
                for operand in reader.operands(form):
                    fact = reader.operands(operand, 1)[0] if operand.head == "not" else operand
                    self.opened[reader.basic_fact(fact, _GROUND)] = form
            elif head == "at" and len(form.items) == 3 and (time := number(form.items[1])) is not None:
                self._timed(Fraction(time), self.file.form(form, 2, "a fact"))
            else:
                self.assumptions.append(self._formula(form))

    def _state(self, form: Form, value: bool) -> None:
        if self.initial.setdefault(self.reader.basic_fact(form, _GROUND), value) != value:
            message = f"{self.file.text(form)} is stated to be both true and false; keep one"
            raise self.file.error(form, None, message, "value")

    def _value(self, form: Form) -> tuple[Fact, int | Fraction]:
        value = number(form.items[2]) if len(form.items) == 3 else None
        if value is None:
            raise self.file.error(form, 0, "expected (= (FUNCTION ...) NUMBER); object fluents are not supported")
        return self.reader.function(form, 1, _GROUND), value

    def _number(self, form: Form) -> None:
        is_value = len(form.items) == 3 and number(form.items[2]) is not None
        if is_value and len(self.reader.functions) == 1 and function_name(form.items[1]) != TOTAL_COST:
            return  # No action reads a function, as when a domain's costs were removed and its problems' were not.
        function, value = self._value(form)
        if self.numbers.get(function, value) != value:
            message = f"{self.file.text(form)} replaces an earlier value; keep one"
            self.warnings[function] = self.file.warning(form, 2, message)
        self.numbers[function] = value

    def _timed(self, time: Fraction, form: Form) -> None:
        reader = self.reader
        for literal, _ in reader.leaves(form):
            if literal.head == "=":
                function, value = self._value(literal)
                reader.numeric = True
                self.timed.append(TimedEffect(time, Assign(lookup(function), Constant(value))))
            else:
                fact = reader.basic_fact(reader.operands(literal, 1)[0] if literal.head == "not" else literal, _GROUND)
                self.timed.append(TimedEffect(time, Set(fact, literal.head != "not")))

    def _bound(self, form: Form) -> None:
        value = number(form.items[2]) if len(form.items) == 3 else None
        if value is None or form.head in ("<", ">"):
            raise self.file.error(form, 0, "expected (>= (FUNCTION ...) NUMBER), or the same with <=")
        self.reader.numeric = True
        self._bounds.setdefault(self.reader.function(form, 1, _GROUND), []).append((form, value))

    def ranges(self) -> dict[tuple[str, tuple[Value, ...]], tuple[Number, Number]]:
        ranges: dict[tuple[str, tuple[Value, ...]], tuple[Number, Number]] = {}
        for fact, bounds in self._bounds.items():
            least, most = [[value for form, value in bounds if form.head == sign] for sign in (">=", "<=")]
            if fact in self.numbers or not least or not most or max(least) > min(most):
                message = "an unknown number needs a least value (>=), a greatest (<=) that is no smaller, and no `=`"
                raise self.file.error(bounds[0][0], None, message, "value")
            ranges[fact.predicate, fact.arguments] = max(least), min(most)
        return ranges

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
