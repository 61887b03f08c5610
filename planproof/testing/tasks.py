"""A Hypothesis strategy for planning tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from hypothesis import strategies as st

from ltl import formula as ltl
from planproof.testing.choices import Chooser, drawing
from translator.simulate.play import starts
from translator.simulate.rules import Monitors
from translator.simulate.states.state import Start, State, initial_state
from translator.simulate.states.world import World
from translator.simulate.steps import StepEffects
from translator.task import (
    OBJECT,
    Action,
    AllOf,
    AnyOf,
    Arithmetic,
    Compare,
    Condition,
    Derivation,
    Did,
    Domain,
    Effect,
    Fact,
    Increase,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Problem,
    Quantified,
    Rule,
    Set,
    Step,
    Task,
    When,
)

_TYPES = {"box": (OBJECT,), "crate": ("box",), "room": (OBJECT,)}
_OBJECTS = {"a": ("crate",), "b": ("box",), "c": ("room",)}
_PARAMETER_TYPES = ((OBJECT,), ("box",), ("crate", "room"))
_ARITIES = {"p": 0, "q": 1, "r": 0, "s": 2, "t": 1}
_LEVELS, _MODES = range(-1, 3), ("idle", "busy", "a")
_CONNECTIVES = (ltl.Not, ltl.And, ltl.Or, ltl.Implies, ltl.Iff)


@st.composite
def planning_tasks(
    draw: st.DrawFn,
    *,
    max_actions: int = 3,
    max_steps: int = 6,
    adl: bool = True,
    max_rules: int = 0,
    max_unknown: int = 0,
    outcomes: bool = False,
    partial_order: bool = False,
) -> Task:
    """Small typed tasks that shrink towards an empty STRIPS plan. Many are valid, and many fail late.

    `adl` adds quantifiers, negation, disjunction, conditional effects, derived facts, enums and integers.
    The last four add temporal rules, unknown initial facts, steps with several outcomes, and steps in an open order.
    """
    return _Maker(drawing(draw), adl, outcomes).task(max_actions, max_steps, max_rules, max_unknown, partial_order)


class _Maker(Chooser):
    def __init__(self, up_to: Callable[[int], int], adl: bool, outcomes: bool) -> None:
        super().__init__(up_to)
        self._adl = adl
        self._outcomes = outcomes
        #: The predicates that a condition may read in any way, and those that it may not negate.
        self._readable = dict(_ARITIES)
        self._recursive: dict[str, int] = {}

    def task(self, max_actions: int, max_steps: int, max_rules: int, max_unknown: int, partial_order: bool) -> Task:
        steps, rules, unknown = [
            max(self.up_to(most) for _ in range(3)) for most in (max_steps, max_rules, max_unknown)
        ]
        task = Task(self.domain(max_actions), self.start(unknown), ())
        world = World(task)
        start = next(iter(starts(world)), {})
        task = self.with_plan_and_goal(task, world, initial_state(world, start), steps)
        made = tuple(self.rule(f"rule {number}", task.domain, world, start) for number in range(rules))
        plan = self.reordered(task.plan) if partial_order else task.plan
        return Task(task.domain, replace(task.problem, rules=made), plan)

    def domain(self, max_actions: int) -> Domain:
        derivations = []
        for name in ("d", "e")[: self.up_to(2) if self._adl else 0]:
            parameters = self._parameters("?x", "?y")
            self._recursive = {name: len(parameters)}
            scope = [parameter.name for parameter in parameters]
            derivations += [Derivation(name, parameters, self._condition(scope, 2)) for _ in range(1 + self.up_to(1))]
            self._readable |= self._recursive
        self._recursive = {}
        predicates = {name: Predicate(name, (Parameter("?x"),) * arity) for name, arity in self._readable.items()}
        predicates["level"] = Predicate("level", (), _LEVELS, default=0)
        predicates["mode"] = Predicate("mode", (Parameter("?x"),), _MODES, default="idle")
        actions = [self._action(f"act{number}") for number in range(1 + self.up_to(max_actions - 1))]
        return Domain("random", predicates, {each.name: each for each in actions}, _TYPES, {}, tuple(derivations))

    def start(self, open_facts: int) -> Problem:
        facts = [Fact(name, row) for name, arity in _ARITIES.items() for row in product(_OBJECTS, repeat=arity)]
        valued = [Fact("level"), Fact("mode", ("a",))] if self._adl else []
        unknown = [self.pick([self._fact((), _ARITIES), *valued]) for _ in range(open_facts)]
        initial = {fact: True for fact in facts if self.up_to(1) and fact not in unknown}
        assumptions = [AnyOf((self.pick(facts), self._condition((), 1))) for _ in range(self.up_to(len(unknown)))]
        return Problem(_OBJECTS, initial, AllOf(), tuple(unknown), tuple(assumptions))

    def with_plan_and_goal(self, task: Task, world: World, state: State, steps: int) -> Task:
        """Mostly steps that apply, and a goal that holds, in one of the runs."""
        calls = [
            Step(action.name, row)
            for action in task.domain.actions.values()
            for row in product(_OBJECTS, repeat=len(action.parameters))
        ]
        fitting = {step: binding for step in calls if (binding := world.bind_step(step)) is not None}
        plan = []
        for _ in range(steps):
            applicable = {
                step: effects
                for step, binding in fitting.items()
                if state.holds((action := task.domain.actions[step.action]).precondition, binding)
                and not (effects := StepEffects(state, action, binding)).faults
            }
            careless = [*calls, Step("other"), Step("act0", ("a",) * 3)] if self.up_to(3) == 3 else list(fitting)
            plan.append(self.pick([*applicable] if applicable and self.up_to(11) < 11 else careless))
            if self.up_to(7) == 7:
                plan[-1] = plan[-1]._replace(failed=True)
            elif plan[-1] in applicable:
                applicable[plan[-1]].apply(self.pick)
        wishes = [self._condition((), 2) for _ in range(self.up_to(3))]
        goal = AllOf(tuple(wish for wish in wishes if state.holds(wish, {}) or self.up_to(3) == 3))
        return Task(task.domain, replace(task.problem, goal=goal), tuple(plan))

    def reordered(self, plan: Sequence[Step]) -> tuple[Step, ...]:
        """Each step waits for some of the earlier ones. Listed backwards, they wait for later ones."""
        waits = [{index - self.up_to(index) for _ in range(2 - self.up_to(2))} - {0} for index in range(len(plan))]
        if self.up_to(3) == 3:
            plan, waits = plan[::-1], [{len(plan) + 1 - number for number in numbers} for numbers in reversed(waits)]
        return tuple(step._replace(after=tuple(sorted(numbers))) for step, numbers in zip(plan, waits, strict=True))

    def rule(self, name: str, domain: Domain, world: World, start: Start) -> Rule:
        """Mostly a rule that the initial state does not break at once."""
        parameters = self._parameters("?x")
        body = self._formula(domain, [each.name for each in parameters], 3, future=True)
        forms = [ltl.Always(body), ltl.Always(~body), body, ~body]
        rules = [Rule(name, formula, parameters) for formula in forms]
        lasting = [rule for rule in rules if not Monitors([rule], initial_state(world, start)).start]
        return self.pick(lasting if lasting and self.up_to(9) < 9 else rules)

    def _formula(self, domain: Domain, scope: list[str], depth: int, future: bool) -> ltl.Formula[Condition | Did]:
        operators = [*ltl.FUTURE_OPERATORS * (2 * future), *_CONNECTIVES, *ltl.PAST_OPERATORS]
        kind: Any = self.pick([Fact, Did, *operators] if depth else [Fact, Did])
        if kind is Fact:
            return ltl.Atom(self._condition(scope, 0))
        if kind is Did:
            action = self.pick(list(domain.actions.values()))
            arguments = tuple(self.pick([None, *scope, *_OBJECTS]) for _ in action.parameters)
            return ltl.Atom(Did(action.name, self.pick([None, arguments])))
        future &= kind not in ltl.PAST_OPERATORS
        parts = [
            self._formula(domain, scope, depth - 1, future) for _ in range(1 if issubclass(kind, ltl.Unary) else 2)
        ]
        formula: ltl.Formula[Condition | Did] = kind(tuple(parts)) if issubclass(kind, ltl.Junction) else kind(*parts)
        return formula

    def _action(self, name: str) -> Action:
        parameters = self._parameters("?x", "?y")
        scope = [parameter.name for parameter in parameters]
        precondition = AllOf(tuple(self._condition(scope, 2) for _ in range(self.up_to(2))))
        return Action(name, parameters, precondition, (self._effect(scope, 2), *self._effects(scope, 2)))

    def _parameters(self, *names: str) -> tuple[Parameter, ...]:
        return tuple(Parameter(name, self.pick(_PARAMETER_TYPES)) for name in names[: self.up_to(len(names))])

    def _quantified(self) -> tuple[Parameter, ...]:
        """The names may hide those of an outer scope."""
        names = self.pick([("?z",), ("?x",), ("?z", "?y")])
        return tuple(Parameter(name, self.pick(_PARAMETER_TYPES)) for name in names)

    def _name(self, scope: Sequence[str]) -> str:
        return self.pick([*reversed(scope), *scope, *_OBJECTS])

    def _fact(self, scope: Sequence[str], arities: dict[str, int]) -> Fact:
        name = self.pick(list(arities))
        return Fact(name, tuple(self._name(scope) for _ in range(arities[name])))

    def _condition(self, scope: Sequence[str], depth: int, negated: bool = False) -> Condition:
        compound = [Not, AnyOf, AllOf, Quantified, Quantified] if depth else []
        kind = self.pick([Fact, Fact, Fact, Compare, *compound]) if self._adl else Fact
        if kind is Fact:
            recursive = self._recursive and not negated and self.up_to(1)
            return self._fact(scope, self._recursive if recursive else self._readable)
        if kind is Compare:
            return self._comparison(scope)
        if kind is Not:
            return Not(self._condition(scope, depth - 1, not negated))
        if kind is Quantified:
            parameters = self._quantified()
            body = self._condition([*scope, *(each.name for each in parameters)], depth - self.up_to(3) // 3, negated)
            return Quantified(self.pick(["exists", "forall"]), parameters, body)
        parts = tuple(self._condition(scope, depth - 1, negated) for _ in range(self.pick([2, 2, 3, 1, 0])))
        return AnyOf(parts) if kind is AnyOf else AllOf(parts)

    def _comparison(self, scope: Sequence[str]) -> Compare:
        kind = self.up_to(2)
        if kind == 0:
            return Compare(self.pick(["=", "!="]), self._name(scope), self._name(scope))
        if kind == 1:
            return Compare(self.pick(["=", "!="]), Fact("mode", (self._name(scope),)), self._mode(scope))
        return Compare(self.pick(["=", "!=", "<", "<=", ">", ">="]), Fact("level"), self._level())

    def _mode(self, scope: Sequence[str]) -> Fact | str:
        options: list[Fact | str] = [*_MODES, self._name(scope), Fact("mode", (self._name(scope),))]
        return self.pick(options)

    def _level(self) -> Arithmetic | int:
        number = self.pick(_LEVELS)
        return Arithmetic(self.pick(["+", "-", "*"]), Fact("level"), number) if self.up_to(1) else number

    def _effects(self, scope: Sequence[str], depth: int) -> tuple[Effect, ...]:
        return tuple(self._effect(scope, depth) for _ in range(self.up_to(2)))

    def _effect(self, scope: Sequence[str], depth: int) -> Effect:
        kinds = ["fact"] * 3 + ["value", "increase"] * self._adl + ["when"] * (2 * self._adl * bool(depth))
        kind = self.pick(kinds + ["one of"] * (self._outcomes and depth == 2))
        if kind == "fact":
            return Set(self._fact(scope, _ARITIES), not self.up_to(1))
        if kind == "value":
            mode = Set(Fact("mode", (self._name(scope),)), self._mode(scope))
            return mode if self.up_to(1) else Set(Fact("level"), self._level())
        if kind == "increase":
            amounts: list[int | Fact] = [1, 1, 2, Fact("level")]
            return Increase(Fact("level"), self.pick(amounts), self.pick(["+", "-"]))
        if kind == "one of":
            return OneOf(tuple(self._effects(scope, depth - 1) for _ in range(2 + self.up_to(1))))
        parameters = self._quantified() if self.up_to(1) else ()
        inner = [*scope, *(each.name for each in parameters)]
        # Outcomes under a quantifier multiply, so they come only under a plain condition.
        return When(
            self._condition(inner, 2), (self._effect(inner, depth - bool(parameters or self.up_to(1))),), parameters
        )
