"""Finitely many starts that stand for every value of some unknown numbers.

A number reaches a verdict only through comparisons. The plan is followed with each quantity as the set of affine
functions of the unknowns that it may be, which gives every comparison that any run can make. One that comes out the
same over the whole box of ranges plays no part. One that reads a single unknown changes only at its root. So the roots
cut each range into points and open intervals, within which all runs are alike, and one value stands for each.

Any other comparison leaves a doubt. The starts are then still real ones, so a plan that fails on one is invalid.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from fractions import Fraction
from itertools import chain, islice, pairwise, product
from math import prod
from typing import Any, NamedTuple

from kripke.deadline import check_time
from kripke.text.limits import deep_recursion
from ltl.formula import atoms
from translator.compile.grounding.objects import bind_step
from translator.expressions import Apply, Constant, Expression, Lookup, Variable, subexpressions
from translator.objects import Objects
from translator.task import (
    AllOf,
    AnyOf,
    Assign,
    Binding,
    Charge,
    Compare,
    Condition,
    Did,
    Effect,
    Fact,
    Holds,
    Increase,
    Not,
    Number,
    OneOf,
    Parameter,
    Quantified,
    Set,
    Task,
    When,
)
from translator.values import FUNCTIONS, Undefined, Value, call
from translator.wording.expressions import OPPOSITE, expression_words

Key = tuple[str, tuple[Value, ...]]
_MOST_STARTS, _MOST_FORMS = 300, 400
_EITHER = frozenset([False, True])


class Starts(NamedTuple):
    #: Those that are likeliest to fail come first.
    values: list[dict[Key, Number]]
    #: Why they may not stand for all the others.
    doubt: str | None


class _Affine(NamedTuple):
    constant: Number
    #: One for each unknown. Not all are 0.
    slopes: tuple[Number, ...]


class _Lost(Enum):
    """A value that is not followed."""

    INDEPENDENT = "the same for all starts that the roots do not tell apart"
    DEPENDENT = "some other function of the unknowns"


class _Known(NamedTuple):
    """Any value but a number. The wrapping tells true from 1."""

    value: Any


_Forms = frozenset[Any]
#: For each fact that a step may change: the changes, each with whether it surely happens.
_Changes = defaultdict[Key, list[tuple[str, _Forms, bool]]]


@deep_recursion()
def deciding_starts(task: Task) -> Starts:
    walk = _Walk(task)
    walk.follow()
    ranges = list(task.problem.ranges.values())
    choices = [_representatives(*each, roots, walk.doubt) for each, roots in zip(ranges, walk.roots, strict=True)]
    doubt = walk.doubt
    if prod(map(len, choices)) > _MOST_STARTS:
        doubt = doubt or f"they fall into more than {_MOST_STARTS} cases"
    rows = dict.fromkeys(
        chain(islice(walk.corners, _MOST_STARTS if doubt else 0), islice(product(*choices), _MOST_STARTS))
    )
    return Starts([dict(zip(task.problem.ranges, row, strict=True)) for row in rows], doubt)


def _representatives(least: Number, most: Number, roots: set[Number], doubt: str | None) -> list[Number]:
    if not roots and not doubt:
        return [least]
    points = sorted({least, most, *roots})
    return list(dict.fromkeys([least, most, *points, *[Fraction(left + right, 2) for left, right in pairwise(points)]]))


class _Walk:
    """It follows one order of the steps, and takes every precondition to hold."""

    def __init__(self, task: Task) -> None:
        self._task, self._domain, problem = task, task.domain, task.problem
        self._objects = Objects(task.domain, problem.objects)
        self._box = list(problem.ranges.values())
        self._derived = {derivation.predicate for derivation in task.domain.derivations}
        self._state: dict[Key, _Forms] = {(fact.predicate, fact.arguments): _ANY for fact in problem.unknown}
        given = [((fact.predicate, fact.arguments), value) for fact, value in problem.initial.items()]
        self._state |= {key: frozenset([_form(value)]) for key, value in (*given, *problem.data.items())}
        for place, key in enumerate(problem.ranges):
            self._state[key] = frozenset([_Affine(0, tuple([int(each == place) for each in range(len(self._box))]))])
        #: The facts that have ever depended on an unknown.
        self._dependent = {name for name, _ in problem.ranges}
        self.roots: list[set[Number]] = [set() for _ in self._box]
        #: Where each comparison that does not always come out the same is at its extremes.
        self.corners: dict[tuple[Number, ...], None] = {}
        self.doubt: str | None = None

    def follow(self) -> None:
        task, domain = self._task, self._domain
        unordered = task.flow is not None or any(step.after is not None for step in task.plan)
        if unordered or domain.on_result or domain.on_user or any(each.on_result for each in domain.actions.values()):
            self.doubt = "the plan is not one row of steps with plain effects"
            return
        self._rules()
        for step in task.plan:
            if (bound := bind_step(step, domain, self._objects)) is None:
                return
            binding = {**bound.binding, **{f"?{name}": value for name, value in step.values.items()}}
            checks = [
                each
                for each in (*domain.checks, *task.problem.checks)
                if step.action in each.actions or not each.actions
            ]
            for condition in (bound.action.precondition, *[each.condition for each in checks]):
                self._truth(condition, binding)
            changes: _Changes = defaultdict(list)
            self._effects(bound.action.effects, binding, True, changes)
            if not step.failed:
                self._state |= {key: self._after(key, each) for key, each in changes.items()}
            self._rules()
        self._truth(task.problem.goal, {})

    def _rules(self) -> None:
        for rule in (*self._domain.rules, *self._task.problem.rules):
            for atom in atoms(rule.formula):
                if not isinstance(atom, Did):
                    for binding in self._bindings(rule.parameters, {}):
                        self._truth(atom, binding)
                elif atom.where is not None:
                    self.doubt = self.doubt or f"the rule '{rule.name}' puts a condition on a step"

    def _bindings(self, parameters: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
        for row in product(*[self._objects.members(each.types) for each in parameters]):
            yield {**outer, **{each.name: name for each, name in zip(parameters, row, strict=True)}}

    def _truth(self, condition: Condition, binding: Binding) -> frozenset[bool]:
        """What it may come to. Every part is looked at, for its comparisons."""
        check_time()
        match condition:
            case Fact(name, arguments):
                forms = self._stored((name, tuple([binding.get(each, each) for each in arguments])))
            case Holds(expression):
                forms = self._forms(expression, binding)
            case Not(inner):
                return frozenset([not each for each in self._truth(inner, binding)])
            case AllOf(parts) | AnyOf(parts):
                return _joined(isinstance(condition, AllOf), [self._truth(part, binding) for part in parts])
            case Quantified(kind, parameters, body):
                return _joined(
                    kind == "forall", [self._truth(body, each) for each in self._bindings(parameters, binding)]
                )
            case Compare():
                return _EITHER
        return frozenset([form.value for form in forms]) if forms <= _BOOLEANS else _EITHER

    def _stored(self, key: Key) -> _Forms:
        if key in self._state:
            return self._state[key]
        if (data := self._domain.data.get(key[0])) is not None:
            return frozenset([_form(data.default)])
        predicate = self._domain.predicates.get(key[0])
        return (
            frozenset([_Known(False)]) if predicate and not predicate.values and key[0] not in self._derived else _ANY
        )

    def _forms(self, expression: Expression, binding: Binding) -> _Forms:
        match expression:
            case Constant(value):
                return frozenset([_form(value)])
            case Variable(name):
                return frozenset([_form(binding[name])]) if name in binding else _ANY
            case Lookup(name) if (key := self._key(expression, binding)) is not None:
                data = self._domain.data.get(name)
                if data is None or data.means is None:
                    return self._stored(key)
                return self._forms(
                    data.means, {each.name: at for each, at in zip(data.parameters, key[1], strict=True)}
                )
            case Apply(name, arguments):
                parts = [self._forms(argument, binding) for argument in arguments]
                if prod(map(len, parts)) > _MOST_FORMS * 4:
                    parts = [_lost(part) for part in parts]
                forms = _limited([form for row in product(*parts) for form in self._apply(name, row)])
                # A sum or a product matters only once it is compared. Anything else may be undefined at some start.
                if _Lost.DEPENDENT in forms and (name not in ("+", "-", "*", "neg")):
                    words = expression_words(self._domain, expression, binding)
                    self.doubt = self.doubt or f"'{words}' is not a linear condition on one of them"
                return forms
        read = [part.predicate for part in subexpressions(expression) if hasattr(part, "predicate")]
        if any(name in self._dependent or getattr(self._domain.data.get(name), "means", None) for name in read):
            self.doubt = self.doubt or f"'{expression_words(self._domain, expression, binding)}' may read them"
        return _ANY

    def _key(self, fact: Lookup, binding: Binding) -> Key | None:
        keys = [list(self._forms(key, binding)) for key in fact.keys]
        if all(len(each) == 1 and isinstance(each[0], _Known) for each in keys):
            return fact.predicate, tuple([each[0].value for each in keys])
        return None

    def _apply(self, name: str, row: Sequence[Any]) -> Iterable[Any]:
        if not any(map(_depends, row)):
            if name not in FUNCTIONS or name in self._domain.functions or _Lost.INDEPENDENT in row:
                return _ANY
            return [_form(call(name, [each.value if isinstance(each, _Known) else each for each in row]))]
        if any(isinstance(each, _Known) and isinstance(each.value, Undefined) for each in row) and name in FUNCTIONS:
            return _ANY
        if name in self._domain.functions or any(isinstance(each, _Known | _Lost) for each in row):
            return [_Lost.DEPENDENT]
        left, right = row[0], row[-1]
        if name in OPPOSITE:
            return self._compared(name, _sum(left, _scaled(right, -1)))
        if name in ("+", "-"):
            return [_sum(left, _scaled(right, 1 if name == "+" else -1))]
        if name == "*" and not (_depends(left) and _depends(right)):
            return [_scaled(left, right) if _depends(left) else _scaled(right, left)]
        if name == "/" and not _depends(right):
            return [_scaled(left, Fraction(1, right))] if right else _ANY
        if name == "abs":
            signs = self._compared(">=", left)
            return [_scaled(left, 1 if sign.value else -1) for sign in signs]
        return [_scaled(left, -1) if name == "neg" else _Lost.DEPENDENT]

    def _compared(self, sign: str, difference: Any) -> set[_Known]:
        if not isinstance(difference, _Affine):
            return {_Known(call(sign, [difference, 0]))}
        constant, slopes = difference
        ends = [(each if slope >= 0 else each[::-1]) for slope, each in zip(slopes, self._box, strict=True)]
        corners = list(zip(*ends, strict=True))
        least, most = [constant + sum([a * x for a, x in zip(slopes, corner, strict=True)]) for corner in corners]
        truths = {_Known(call(sign, [value, 0])) for value in (least, most, min(max(least, 0), most))}
        if len(truths) > 1:
            self.corners |= dict.fromkeys(corners)
            (place, slope), *others = [(place, slope) for place, slope in enumerate(slopes) if slope]
            if others:
                self.doubt = self.doubt or "a comparison of several of them comes out both ways"
            else:
                self.roots[place].add(Fraction(-constant, slope))
        return truths

    def _effects(self, effects: Sequence[Effect], binding: Binding, sure: bool, changes: _Changes) -> None:
        for effect in effects:
            match effect:
                case Set(fact) | Increase(fact):
                    key = fact.predicate, tuple([binding.get(each, each) for each in fact.arguments])
                    given = effect.value if isinstance(effect, Set) else None
                    changes[key].append((":=", frozenset([_Known(given)]) if isinstance(given, bool) else _ANY, sure))
                case Assign(fact, value, operator) if (known := self._key(fact, binding)) is not None:
                    changes[known].append((operator, self._forms(value, binding), sure))
                case When(condition, inner, parameters):
                    for each in self._bindings(parameters, binding):
                        if True in (truth := self._truth(condition, each)):
                            self._effects(inner, each, sure and False not in truth, changes)
                case OneOf(outcomes):
                    for outcome in outcomes:
                        self._effects(outcome, binding, False, changes)
                case Charge():
                    pass
                case _:
                    self.doubt = self.doubt or "a step changes facts whose keys are worked out as it runs"

    def _after(self, key: Key, changes: Sequence[tuple[str, _Forms, bool]]) -> _Forms:
        summed = self._stored(key)
        for operator, amounts, sure in changes:
            if operator != ":=":
                pairs = product(summed, amounts)
                summed = _limited(
                    [*[f for pair in pairs for f in self._apply(operator, pair)], *([] if sure else summed)]
                )
        assigned = [forms for operator, forms, _ in changes if operator == ":="]
        # Two values for one fact fail the step unless they are equal, which is a comparison too.
        rivals = [*assigned, summed] if assigned and len(assigned) < len(changes) else assigned
        for place, forms in enumerate(rivals):
            for pair in product(forms, chain(*rivals[:place])):
                if _Lost.DEPENDENT in self._apply("=", pair):
                    self.doubt = self.doubt or f"a step may give '{key[0]}' two values"
        replaced = any(sure and operator == ":=" for operator, _, sure in changes)
        forms = _limited(chain(*assigned, () if replaced else summed))
        if any(map(_depends, forms)):
            self._dependent.add(key[0])
        return forms


_ANY: _Forms = frozenset([_Lost.INDEPENDENT])
_BOOLEANS = frozenset(map(_Known, _EITHER))


def _form(value: object) -> Any:
    return value if type(value) in (int, Fraction) else _Known(value)


def _depends(form: Any) -> bool:
    return isinstance(form, _Affine) or form is _Lost.DEPENDENT


def _lost(forms: _Forms) -> _Forms:
    return frozenset([_Lost.DEPENDENT]) if any(map(_depends, forms)) else _ANY


def _limited(forms: Iterable[Any]) -> _Forms:
    found = frozenset(forms)
    return found if len(found) <= _MOST_FORMS else _lost(found)


def _joined(every: bool, parts: Sequence[frozenset[bool]]) -> frozenset[bool]:
    """A conjunction, or else a disjunction."""
    may_stay, may_turn = all(every in part for part in parts), any((not every) in part for part in parts)
    return frozenset([every] * may_stay + [not every] * may_turn)


def _scaled(form: Any, factor: Number) -> Any:
    if not isinstance(form, _Affine):
        return form * factor
    return _Affine(form.constant * factor, tuple([each * factor for each in form.slopes])) if factor else 0


def _sum(left: Any, right: Any) -> Any:
    if not isinstance(left, _Affine):
        return _sum(right, left) if isinstance(right, _Affine) else left + right
    if not isinstance(right, _Affine):
        return left._replace(constant=left.constant + right)
    slopes = tuple([a + b for a, b in zip(left.slopes, right.slopes, strict=True)])
    return _Affine(left.constant + right.constant, slopes) if any(slopes) else left.constant + right.constant
