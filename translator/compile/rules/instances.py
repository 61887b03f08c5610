"""Each temporal rule, for each binding of its parameters, as a monitor over the facts and the steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from kripke.expr import FALSE, TRUE, Expr, all_of, any_of, case, negate
from kripke.text.diagnostics import InputError
from translator.compile.control.sequencers import Schedule
from translator.compile.grounding.conditions import ConditionGrounder, Requirement
from translator.compile.grounding.objects import BoundStep
from translator.compile.rules.monitors import Bounds, Monitor
from translator.compile.rules.turns import Position, TurnMonitor
from translator.data_use import has_data, hears_turns
from translator.patterns import RuleFormula
from translator.task import Binding, Condition, Did, Rule

if TYPE_CHECKING:
    from translator.compile.data.evaluator import Sides
    from translator.compile.data.watching import Watching


class RuleInstance(NamedTuple):
    name: str
    #: The name, with the objects that the parameters stand for.
    title: str
    broken: Expr
    unfulfilled: Expr
    #: The conditions that the rule reads.
    conditions: Sequence[Requirement]
    #: For each of its atoms that names an action and reads no data, when each of the steps that fit happens.
    steps: Sequence[Sequence[Expr]]
    formula: RuleFormula


class RuleCompiler:
    def __init__(
        self,
        conditions: ConditionGrounder,
        calls: Sequence[BoundStep | None],
        schedule: Schedule,
        data: Watching | None,
    ) -> None:
        self._data = data
        self._conditions = conditions
        self._calls = calls
        self._schedule = schedule
        self._draft = conditions.facts.draft
        self._flags: dict[Did, tuple[Expr, list[Expr]]] = {}
        self._steps: dict[tuple[str, tuple[int, ...]], dict[tuple[str | None, ...], list[Expr]]] = {}

    def instances(self, rule: Rule) -> list[RuleInstance]:
        names = [parameter.name for parameter in rule.parameters]
        members = [self._conditions.facts.objects.members(parameter.types) for parameter in rule.parameters]
        self._draft.spend(prod(map(len, members)))
        return [self._instance(rule, dict(zip(names, row, strict=True))) for row in product(*members)]

    def _instance(self, rule: Rule, binding: Binding) -> RuleInstance:
        read: list[Requirement] = []
        named: list[list[Expr]] = []

        def atom(value: Condition | Did) -> Bounds:
            if self._data is not None and has_data(value):
                return self._on_data(self._data, value, binding)
            if isinstance(value, Did):
                flag, steps = self._did(value, binding)
                named.append(steps)
                return flag, flag
            read.append(Requirement(self._conditions.ground(value, binding, fold=bool(binding)), value, binding))
            return read[-1].expr, read[-1].expr

        objects = ", ".join(f"{name[1:]} = {value}" for name, value in binding.items())
        title = f"{rule.name} ({objects})" if objects else rule.name
        if self._data is not None and hears_turns(rule, self._conditions.facts.task.domain):
            monitor = TurnMonitor(title, rule.formula, self._draft)
            turns, last_turns = self._turns(self._data, binding)
            step = negate(self._failed), cache(atom)
            broken, unfulfilled = monitor.status([*turns, step], last_turns, self._schedule.over)
        else:
            rests = self._schedule.over if self._failed is FALSE else any_of([self._schedule.over, self._failed])
            broken, unfulfilled = Monitor(title, rule.formula, atom, rests, self._draft).status
            if self._failed is not FALSE and unfulfilled is not FALSE:
                unfulfilled = self._before_failure(unfulfilled, title)
        if broken is not FALSE:
            broken = self._draft.define("rule broken", broken, f"'{title}' is broken")
        if unfulfilled is not FALSE:
            unfulfilled = self._draft.define("rule open", unfulfilled, f"'{title}' fails if the run ends here")
        return RuleInstance(rule.name, title, broken, unfulfilled, read, named, rule.formula)

    @cached_property
    def _failed(self) -> Expr:
        """True just after a step that failed. The monitors judge that state, and remember nothing of it."""
        plan = self._conditions.facts.task.plan
        steps = [does for step, does in zip(plan, self._schedule.does, strict=True) if step.failed]
        return self._flag("last step failed", "the last step was an attempt that failed", steps)

    def _before_failure(self, unfulfilled: Expr, title: str) -> Expr:
        """A step that failed neither settles what a rule is owed nor adds to it."""
        memory = self._draft.variable("was open", f"'{title}' was open in the previous state", initial=FALSE)
        value = self._draft.next_values[memory] = case([(self._failed, memory), (TRUE, unfulfilled)])
        return value

    def _turns(self, data: Watching, binding: Binding) -> tuple[list[Position], list[Position]]:
        """The turns that came before the last step, whichever it was, and those that follow the plan."""
        task, does = self._conditions.facts.task, self._schedule.does

        def read(steps: Sequence[int] | None, place: int, value: Condition | Did) -> Bounds:
            if isinstance(value, Did):
                return FALSE, FALSE
            heard = data.hearings[value, tuple(binding.items())]
            if steps is None:
                true, false = heard[len(task.plan)][place]
                return true, negate(false)
            found = {at: heard[at][place] for at in steps}
            return self._latched("heard", f"after turn {place + 1} before the last step, a condition was", found)

        turns: list[Position] = []
        steps = [at for at, call in enumerate(self._calls) if call is not None]
        while steps := [at for at in steps if len(task.plan[at].turns) > len(turns)]:
            comment = f"the last step followed {len(turns) + 1} or more turns of the user"
            turns.append((self._flag("turn", comment, [does[at] for at in steps]), partial(read, steps, len(turns))))
        return turns, [(TRUE, partial(read, None, place)) for place in range(len(task.last_turns))]

    def _on_data(self, data: Watching, value: Condition | Did, binding: Binding) -> Bounds:
        does = self._schedule.does
        if not isinstance(value, Did):
            true, false = data.label(value, binding, does)
            return true, negate(false)
        comment = f"the last step was {value.action}, and its condition was"
        return self._latched(f"did {value.action}", comment, data.sightings[value, tuple(binding.items())])

    def _latched(self, name: str, comment: str, by_step: Mapping[int, Sides]) -> Bounds:
        """How a condition stood just before the last step. It is false for a step that is not listed."""
        does, sightings = self._schedule.does, by_step.items()
        flag = self._flag(name, f"{comment} true", [all_of([does[at], sides[0]]) for at, sides in sightings])
        undefined = [all_of([does[at], negate(any_of(sides))]) for at, sides in sightings]
        return flag, any_of([flag, self._flag(name, f"{comment} undefined", undefined)])

    def _did(self, pattern: Did, binding: Binding) -> tuple[Expr, list[Expr]]:
        """A variable that is true just after a step that fits the pattern, and when each such step happens."""
        action = self._conditions.facts.task.domain.action(pattern.action)
        if action is None or len(pattern.arguments or action.parameters) != len(action.parameters):
            raise InputError.at(None, f"a rule names '{pattern.action}', but no action takes those arguments", "name")
        arguments = tuple(name and binding.get(name, name) for name in pattern.arguments or ())
        did = Did(pattern.action, arguments)
        if did not in self._flags:
            words = " ".join([pattern.action, *[name or "_" for name in arguments]])
            steps = self._steps_like(pattern.action, arguments)
            self._flags[did] = self._flag(f"did {words}", f"the last step was: {words}", steps), steps
        return self._flags[did]

    def _steps_like(self, action: str, arguments: tuple[str | None, ...]) -> list[Expr]:
        """The steps are indexed, since a search for each instance of a rule would take quadratic time."""
        places = tuple(place for place, name in enumerate(arguments) if name is not None)
        if (action, places) not in self._steps:
            index = self._steps[action, places] = {}
            for call, does in zip(self._calls, self._schedule.does, strict=True):
                if call is not None and call.action.name == action:
                    index.setdefault(tuple(call.arguments[place] for place in places), []).append(does)
        return self._steps[action, places].get(tuple(arguments[place] for place in places), [])

    def _flag(self, name: str, comment: str, steps: list[Expr]) -> Expr:
        if all(step is FALSE for step in steps):
            return FALSE
        flag = self._draft.variable(name, comment, initial=FALSE)
        self._draft.next_values[flag] = case([(self._schedule.over, flag), (TRUE, any_of(steps))])
        return flag
