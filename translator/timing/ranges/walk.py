"""Following steps with each quantity as the forms that it may have, and noting where each comparison turns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, product
from math import prod
from typing import Any

from kripke.deadline import check_time
from ltl.formula import atoms
from translator.compile.grounding.objects import bind_step
from translator.data_use import nodes_in
from translator.expressions import Apply, Constant, Expression, Keys, Lookup, Variable, subexpressions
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
    Step,
    Task,
    When,
)
from translator.timing.ranges.forms import (
    ANY,
    BOOLEANS,
    EITHER,
    MOST_FORMS,
    Affine,
    Forms,
    Known,
    Lost,
    depends,
    form_of,
    joined,
    limited,
    lost,
    plus,
    scaled,
)
from translator.values import FUNCTIONS, Undefined, Value, call
from translator.wording.expressions import OPPOSITE, expression_words

Key = tuple[str, tuple[Value, ...]]


#: For each fact that a step may change: the changes, each with whether it surely happens.
_Changes = defaultdict[Key, list[tuple[str, Forms, bool]]]


class Walk:
    """`state` is where it stands. All else gathers what it has met anywhere."""

    def __init__(self, task: Task) -> None:
        self._task, self._domain, problem = task, task.domain, task.problem
        self._objects = Objects(task.domain, problem.objects)
        self._box = list(problem.ranges.values())
        self._derived = {derivation.predicate for derivation in task.domain.derivations}
        self.state: dict[Key, Forms] = {(fact.predicate, fact.arguments): ANY for fact in problem.unknown}
        given = [((fact.predicate, fact.arguments), value) for fact, value in problem.initial.items()]
        self.state |= {key: frozenset([form_of(value)]) for key, value in (*given, *problem.data.items())}
        for place, key in enumerate(problem.ranges):
            self.state[key] = frozenset([Affine(0, tuple([int(each == place) for each in range(len(self._box))]))])
        #: The facts that have ever depended on an unknown.
        self.dependent = {name for name, _ in problem.ranges}
        #: The facts that effects which are not followed may touch, and those that they may change.
        self.passed_over: set[str] = set()
        self._anything: set[str] = set()
        self.roots: list[set[Number]] = [set() for _ in self._box]
        #: Where each comparison that does not always come out the same is at its extremes.
        self.corners: dict[tuple[Number, ...], None] = {}
        self.doubt: str | None = None

    def step(self, step: Step) -> bool:
        """False if no run gets past it."""
        task, domain = self._task, self._domain
        if (bound := bind_step(step, domain, self._objects)) is None:
            return False
        binding = {**bound.binding, **{f"?{name}": value for name, value in step.values.items()}}
        for check in (*domain.checks, *task.problem.checks):
            if step.action in check.actions or not check.actions:
                self.truth(check.condition, binding)
        may_be_done = True in self.truth(bound.action.precondition, binding)
        changes: _Changes = defaultdict(list)
        self._effects(bound.action.effects, binding, True, changes)
        after = {key: self._after(key, each) for key, each in changes.items()}
        if not step.failed:
            self.state |= after
        self.rules()
        return may_be_done

    def rules(self) -> None:
        for rule in (*self._domain.rules, *self._task.problem.rules):
            for atom in atoms(rule.formula):
                if not isinstance(atom, Did):
                    for binding in self._bindings(rule.parameters, {}):
                        self.truth(atom, binding)
                elif atom.where is not None:
                    self.doubt = self.doubt or f"the rule '{rule.name}' puts a condition on a step"

    def _bindings(self, parameters: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
        for row in product(*[self._objects.members(each.types) for each in parameters]):
            yield {**outer, **{each.name: name for each, name in zip(parameters, row, strict=True)}}

    def truth(self, condition: Condition, binding: Binding) -> frozenset[bool]:
        """What it may come to. Every part is looked at, for its comparisons."""
        check_time()
        match condition:
            case Fact(name, arguments):
                forms = self.stored((name, tuple([binding.get(each, each) for each in arguments])))
            case Holds(expression):
                forms = self._forms(expression, binding)
            case Not(inner):
                return frozenset([not each for each in self.truth(inner, binding)])
            case AllOf(parts) | AnyOf(parts):
                return joined(isinstance(condition, AllOf), [self.truth(part, binding) for part in parts])
            case Quantified(kind, parameters, body):
                return joined(
                    kind == "forall", [self.truth(body, each) for each in self._bindings(parameters, binding)]
                )
            case Compare():
                return EITHER
        return frozenset([form.value for form in forms]) if forms <= BOOLEANS else EITHER

    def stored(self, key: Key) -> Forms:
        if key[0] in self._anything:
            return ANY
        return self.state[key] if key in self.state else self.default(key)

    def default(self, key: Key) -> Forms:
        if (data := self._domain.data.get(key[0])) is not None:
            return frozenset([form_of(data.default)])
        predicate = self._domain.predicates.get(key[0])
        return frozenset([Known(False)]) if predicate and not predicate.values and key[0] not in self._derived else ANY

    def _forms(self, expression: Expression, binding: Binding) -> Forms:
        match expression:
            case Constant(value):
                return frozenset([form_of(value)])
            case Variable(name):
                return frozenset([form_of(binding[name])]) if name in binding else ANY
            case Lookup(name) if (key := self._key(expression, binding)) is not None:
                data = self._domain.data.get(name)
                if data is None or data.means is None:
                    return self.stored(key)
                return self._forms(
                    data.means, {each.name: at for each, at in zip(data.parameters, key[1], strict=True)}
                )
            case Apply(name, arguments):
                parts = [self._forms(argument, binding) for argument in arguments]
                if prod(map(len, parts)) > MOST_FORMS * 4:
                    parts = [lost(part) for part in parts]
                forms = limited([form for row in product(*parts) for form in self._apply(name, row)])
                # A sum or a product matters only once it is compared. Anything else may be undefined at some start.
                if Lost.DEPENDENT in forms and (name not in ("+", "-", "*", "neg")):
                    words = expression_words(self._domain, expression, binding)
                    self.doubt = self.doubt or f"'{words}' is not a linear condition on one of them"
                return forms
        read = [part.predicate for part in subexpressions(expression) if hasattr(part, "predicate")]
        if any(name in self.dependent or getattr(self._domain.data.get(name), "means", None) for name in read):
            self.doubt = self.doubt or f"'{expression_words(self._domain, expression, binding)}' may read them"
        return ANY

    def _key(self, fact: Lookup, binding: Binding) -> Key | None:
        keys = [list(self._forms(key, binding)) for key in fact.keys]
        if all(len(each) == 1 and isinstance(each[0], Known) for each in keys):
            return fact.predicate, tuple([each[0].value for each in keys])
        return None

    def _apply(self, name: str, row: Sequence[Any]) -> Iterable[Any]:
        if name == "if":
            return [row[2 - row[0].value]] if row[0] in BOOLEANS else [*row[1:], *filter(depends, row[:1])]
        if not any(map(depends, row)):
            if name not in FUNCTIONS or name in self._domain.functions or Lost.INDEPENDENT in row:
                return ANY
            return [form_of(call(name, [each.value if isinstance(each, Known) else each for each in row]))]
        if any(isinstance(each, Known) and isinstance(each.value, Undefined) for each in row) and name in FUNCTIONS:
            return ANY
        if name in self._domain.functions or any(isinstance(each, Known | Lost) for each in row):
            return [Lost.DEPENDENT]
        left, right = row[0], row[-1]
        if name in OPPOSITE:
            return self._compared(name, plus(left, scaled(right, -1)))
        if name in ("+", "-"):
            return [plus(left, scaled(right, 1 if name == "+" else -1))]
        if name == "*" and not (depends(left) and depends(right)):
            return [scaled(left, right) if depends(left) else scaled(right, left)]
        if name == "/" and not depends(right):
            return [scaled(left, Fraction(1, right))] if right else ANY
        if name in ("min", "max") and len(row) == 2:
            signs = self._compared("<=" if name == "min" else ">=", plus(left, scaled(right, -1)))
            return [left if sign.value else right for sign in signs]
        if name == "abs":
            signs = self._compared(">=", left)
            return [scaled(left, 1 if sign.value else -1) for sign in signs]
        return [scaled(left, -1) if name == "neg" else Lost.DEPENDENT]

    def _compared(self, sign: str, difference: Any) -> set[Known]:
        if not isinstance(difference, Affine):
            return {Known(call(sign, [difference, 0]))}
        constant, slopes = difference
        ends = [(each if slope >= 0 else each[::-1]) for slope, each in zip(slopes, self._box, strict=True)]
        corners = list(zip(*ends, strict=True))
        least, most = [constant + sum([a * x for a, x in zip(slopes, corner, strict=True)]) for corner in corners]
        truths = {Known(call(sign, [value, 0])) for value in (least, most, min(max(least, 0), most))}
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
                    changes[key].append((":=", frozenset([Known(given)]) if isinstance(given, bool) else ANY, sure))
                case Assign(fact, value, operator) if (known := self._key(fact, binding)) is not None:
                    changes[known].append((operator, self._forms(value, binding), sure))
                case When(condition, inner, parameters):
                    for each in self._bindings(parameters, binding):
                        if True in (truth := self.truth(condition, each)):
                            self._effects(inner, each, sure and False not in truth, changes)
                case OneOf(outcomes):
                    for outcome in outcomes:
                        self._effects(outcome, binding, False, changes)
                case Charge():
                    pass
                case _:
                    self.pass_over(effect)

    def pass_over(self, *effects: object) -> None:
        """What these change may from now on be anything. That is right as long as they touch nothing that depends."""
        for node in nodes_in(*effects):
            if isinstance(node, Assign | Set | Increase):
                self._anything.add(node.fact.predicate)
            elif isinstance(node, Lookup | Keys) and node.predicate not in self.passed_over:
                self.passed_over.add(node.predicate)
                self.pass_over(getattr(self._domain.data.get(node.predicate), "means", None))

    def _after(self, key: Key, changes: Sequence[tuple[str, Forms, bool]]) -> Forms:
        summed = self.stored(key)
        for operator, amounts, sure in changes:
            if operator != ":=":
                pairs = product(summed, amounts)
                summed = limited(
                    [*[f for pair in pairs for f in self._apply(operator, pair)], *([] if sure else summed)]
                )
        assigned = [forms for operator, forms, _ in changes if operator == ":="]
        # Two values for one fact fail the step unless they are equal, which is a comparison too.
        rivals = [*assigned, summed] if assigned and len(assigned) < len(changes) else assigned
        for place, forms in enumerate(rivals):
            for pair in product(forms, chain(*rivals[:place])):
                if Lost.DEPENDENT in self._apply("=", pair):
                    self.doubt = self.doubt or f"a step may give '{key[0]}' two values"
        replaced = any(sure and operator == ":=" for operator, _, sure in changes)
        forms = limited(chain(*assigned, () if replaced else summed))
        if any(map(depends, forms)):
            self.dependent.add(key[0])
        return forms
