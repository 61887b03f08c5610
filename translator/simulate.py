"""A plain simulator of planning tasks, which tries every run one by one.

It is the independent check on the compiler and the model checker, and shares no code with either. It never gives a
verdict to a user, and its time grows with the number of runs.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from ltl import formula as ltl
from translator import task as tasks
from translator.failure import FailureKind
from translator.task import Condition, Did, Effect, Fact, Parameter, Rule, Step, Task, Term

#: The facts that are not false, derived ones included.
State = Mapping[Fact, bool | int | str]
Binding = Mapping[str, str]
Change = tuple[Fact, bool | int | str]

#: Stands among an outcome's changes for a cost that the problem does not give.
_UNPRICED: Change = (Fact(""), False)
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Run(NamedTuple):
    """One run, as far as its first failure."""

    states: tuple[State, ...]
    #: The steps done, counted from 1.
    order: tuple[int, ...]
    #: None if the run is valid.
    kind: FailureKind | None = None
    #: As `Failure.step`.
    step: int | None = None


def runs(task: Task) -> Iterator[Run]:
    """Every run of the plan. There is none if the assumptions are contradictory."""
    world = World(task)
    pending = [Run((state,), ()) for state in world.initial_states()]
    while pending:
        run = pending.pop()
        standing = [world.standing(rule, run) for rule in (*task.domain.rules, *task.problem.rules)]
        if any(broken for broken, _ in standing):
            yield run._replace(kind="rule", step=run.order[-1] if run.order else 0)
        elif len(run.order) < len(task.plan):
            for number in _ready(task.plan, run.order):
                step = task.plan[number - 1]
                if not world.is_well_formed(step):
                    yield run._replace(kind="malformed", step=number)
                elif following := world.successors(run.states[-1], step):
                    pending += [Run((*run.states, state), (*run.order, number)) for state in following]
                else:
                    yield run._replace(kind="precondition", step=number)
        elif not world.holds(task.problem.goal, run.states[-1], {}):
            yield run._replace(kind="goal")
        else:
            yield run if all(kept for _, kept in standing) else run._replace(kind="rule")


def _ready(plan: Sequence[Step], order: Sequence[int]) -> list[int]:
    done = {0, *order}
    return [
        number
        for number, step in enumerate(plan, 1)
        if number not in done and done.issuperset((number - 1,) if step.after is None else step.after)
    ]


class World:
    """The meaning of one task's conditions, actions and rules."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._domain = task.domain
        self._members: dict[str, set[str]] = {}
        for name, types in (*task.domain.constants.items(), *task.problem.objects.items()):
            pending = [tasks.OBJECT, *types]
            while pending:
                kind = pending.pop()
                if name not in self._members.setdefault(kind, set()):
                    self._members[kind].add(name)
                    pending += task.domain.types.get(kind, ())
        self._strata = _strata(task.domain.derivations)

    def initial_states(self) -> list[State]:
        problem = self._task.problem
        unknown = [fact for fact in dict.fromkeys(problem.unknown) if fact not in problem.initial]
        choices: list[Sequence[Any]] = [self._values(fact) or (False, True) for fact in unknown]
        states = [
            self._closed({**dict(zip(unknown, row, strict=True)), **problem.initial}) for row in product(*choices)
        ]
        return [state for state in states if self.holds(tasks.AllOf(problem.assumptions), state, {})]

    def is_well_formed(self, step: Step) -> bool:
        action = self._domain.actions.get(step.action)
        if step.fault is not None or action is None or len(action.parameters) != len(step.arguments):
            return False
        return all(name in self._objects(each) for name, each in zip(step.arguments, action.parameters, strict=True))

    def successors(self, state: State, step: Step) -> list[State]:
        """The state after each outcome; none if the step is not applicable."""
        action = self._domain.actions[step.action]
        binding = {each.name: name for each, name in zip(action.parameters, step.arguments, strict=True)}
        priced = all(
            _ground(part, binding) in self._task.problem.costs for part in action.cost if isinstance(part, Fact)
        )
        if not (priced and self.holds(action.precondition, state, binding)):
            return []
        following = []
        for changes in self._outcomes(action.effects, state, binding):
            if _UNPRICED in changes:
                return []
            assigned = {(fact, value) for fact, value in changes if not isinstance(value, bool)}
            if len(dict(assigned)) < len(assigned) or any(value not in self._values(fact) for fact, value in assigned):
                return []
            adds_last = sorted(changes, key=lambda change: change[1] is True)
            following.append(self._closed({**state, **dict(adds_last)}))
        return [state] if step.failed else list({frozenset(state.items()): state for state in following}.values())

    def holds(self, condition: Condition, state: State, binding: Binding) -> bool:
        match condition:
            case Fact():
                return _ground(condition, binding) in state
            case tasks.Compare(sign, left, right):
                sides = [self._value(left, state, binding), self._value(right, state, binding)]
                if sign not in ("=", "!=") or any(isinstance(side, int) for side in sides):
                    sides = [int(side) for side in sides]
                return bool(_OPERATORS[sign](*sides))
            case tasks.Not(inner):
                return not self.holds(inner, state, binding)
            case tasks.AllOf(parts):
                return all(self.holds(part, state, binding) for part in parts)
            case tasks.AnyOf(parts):
                return any(self.holds(part, state, binding) for part in parts)
            case tasks.Quantified(quantifier, parameters, body):
                each = (self.holds(body, state, longer) for longer in self._bindings(parameters, binding))
                return all(each) if quantifier == "forall" else any(each)

    def standing(self, rule: Rule, run: Run) -> tuple[bool, bool]:
        """Whether the run so far breaks the rule, and whether the rule holds if the run ends here."""
        # A step that failed is judged while it is the last one, and is otherwise no part of the run.
        happened = [0, *(at for at, number in enumerate(run.order, 1) if not self._task.plan[number - 1].failed)]
        judged = sorted({*happened, len(run.order)})
        broken, kept = False, True
        for binding in self._bindings(rule.parameters, {}):
            atoms = {
                node: [self._atom(node.value, run, at, binding) for at in judged]
                for node in ltl.subformulas(rule.formula)
                if isinstance(node, ltl.Atom)
            }
            broken |= _truth(rule.formula, atoms, len(judged), ended=False) == _NO
            kept &= _truth(rule.formula, atoms, len(happened), ended=True) == _YES
        return broken, kept

    def _atom(self, atom: Condition | Did, run: Run, at: int, binding: Binding) -> bool:
        if not isinstance(atom, Did):
            return self.holds(atom, run.states[at], binding)
        if at == 0:
            return False
        step = self._task.plan[run.order[at - 1] - 1]
        wanted = zip(atom.arguments or (), step.arguments, strict=False)
        return step.action == atom.action and all(
            name is None or binding.get(name, name) == got for name, got in wanted
        )

    def _outcomes(self, effects: Sequence[Effect], state: State, binding: Binding) -> list[list[Change]]:
        alternatives: list[list[list[Change]]] = []
        for effect in effects:
            match effect:
                case tasks.Set(fact, value):
                    result = value if isinstance(value, bool) else self._value(value, state, binding)
                    result = int(result) if isinstance(self._values(fact), range) else result
                    alternatives.append([[(_ground(fact, binding), result)]])
                case tasks.When(condition, inner, parameters):
                    bindings = [
                        each for each in self._bindings(parameters, binding) if self.holds(condition, state, each)
                    ]
                    alternatives += [self._outcomes(inner, state, each) for each in bindings]
                case tasks.OneOf(outcomes):
                    alternatives.append([each for one in outcomes for each in self._outcomes(one, state, binding)])
                case tasks.Charge(Fact() as entry) if _ground(entry, binding) not in self._task.problem.costs:
                    alternatives.append([[_UNPRICED]])
        return [[change for part in parts for change in part] for parts in product(*alternatives)]

    def _value(self, term: Term, state: State, binding: Binding) -> Any:
        if isinstance(term, Fact):
            return state.get(_ground(term, binding), self._domain.predicates[term.predicate].default)
        if isinstance(term, tasks.Arithmetic):
            left, right = self._value(term.left, state, binding), self._value(term.right, state, binding)
            return _OPERATORS[term.operator](int(left), int(right))
        return binding.get(term, term) if isinstance(term, str) else term

    def _closed(self, facts: State) -> State:
        """The state with its derived facts worked out afresh."""
        derived = {derivation.predicate for derivation in self._domain.derivations}
        state = {fact: value for fact, value in facts.items() if value is not False and fact.predicate not in derived}
        for stratum in self._strata:
            size = -1
            while size < len(state):
                size = len(state)
                for predicate, parameters, condition in stratum:
                    for binding in self._bindings(parameters, {}):
                        if self.holds(condition, state, binding):
                            state[Fact(predicate, tuple(binding[each.name] for each in parameters))] = True
        return state

    def _values(self, fact: Fact) -> Sequence[int | str]:
        return self._domain.predicates[fact.predicate].values or ()

    def _objects(self, parameter: Parameter) -> set[str]:
        return {name for kind in parameter.types for name in self._members.get(kind, ())}

    def _bindings(self, parameters: Sequence[Parameter], outer: Binding) -> Iterator[Binding]:
        for row in product(*(sorted(self._objects(each)) for each in parameters)):
            yield {**outer, **{each.name: name for each, name in zip(parameters, row, strict=True)}}


def _ground(fact: Fact, binding: Binding) -> Fact:
    return Fact(fact.predicate, tuple(binding.get(name, name) for name in fact.arguments))


def _strata(derivations: Sequence[tasks.Derivation]) -> list[list[tasks.Derivation]]:
    level = {derivation.predicate: 0 for derivation in derivations}
    for _ in derivations:
        for predicate, _, condition in derivations:
            read = [level[name] + negated for name, negated in _predicates(condition, False) if name in level]
            level[predicate] = max([level[predicate], *read])
    return [[each for each in derivations if level[each.predicate] == at] for at in sorted(set(level.values()))]


def _predicates(condition: Condition, negated: bool) -> list[tuple[str, bool]]:
    match condition:
        case Fact(predicate):
            return [(predicate, negated)]
        case tasks.Not(inner):
            return _predicates(inner, not negated)
        case tasks.AllOf(parts) | tasks.AnyOf(parts):
            return [found for part in parts for found in _predicates(part, negated)]
        case tasks.Quantified(_, _, body):
            return _predicates(body, negated)
    return []


#: Kleene's three truth values: `and` is min, `or` is max, and `not` is minus.
_NO, _OPEN, _YES = -1, 0, 1

_Node = ltl.Formula[Condition | Did]


def _truth(formula: _Node, atoms: Mapping[Any, list[bool]], length: int, ended: bool) -> int:
    """The formula's value in the first state. Unless the run has ended, whatever lies past its last state is open."""
    rows: dict[_Node, list[int]] = {}
    for node in ltl.subformulas(formula):
        if isinstance(node, ltl.Atom | ltl.Truth):
            known = atoms[node][:length] if isinstance(node, ltl.Atom) else [node.value] * length
            rows[node] = [_YES if value else _NO for value in known]
        else:
            rows[node] = _row(node, [rows[operand] for operand in node.operands], length, _NO if ended else _OPEN)
    return rows[formula][0]


def _row(node: _Node, parts: list[list[int]], length: int, beyond: int) -> list[int]:
    match node:
        case ltl.Not():
            return _negated(parts[0])
        case ltl.And() | ltl.Or():
            join, neutral = (min, _YES) if isinstance(node, ltl.And) else (max, _NO)
            return [join([neutral, *(part[at] for part in parts)]) for at in range(length)]
        case ltl.Implies():
            return [max(-left, right) for left, right in zip(*parts, strict=True)]
        case ltl.Iff():
            return [left * right for left, right in zip(*parts, strict=True)]
        case ltl.Next():
            return [*parts[0][1:], beyond]
        case ltl.Yesterday() | ltl.WeakYesterday():
            return [_NO if isinstance(node, ltl.Yesterday) else _YES, *parts[0][:-1]]
    dual = isinstance(node, ltl.Always | ltl.Release | ltl.Historically | ltl.Trigger)
    hold, goal = [[_YES] * length, *(map(_negated, parts) if dual else parts)][-2:]
    future = isinstance(node, ltl.FUTURE_OPERATORS)
    row, carried = [_NO] * length, beyond if future else _NO
    for at in reversed(range(length)) if future else range(length):
        row[at] = carried = max(goal[at], min(hold[at], carried))
    return _negated(row) if dual else row


def _negated(row: list[int]) -> list[int]:
    return [-value for value in row]
