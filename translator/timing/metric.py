"""How good a valid plan is: the value of its problem's metric."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

from ltl.formula import Atom, map_atoms
from translator.expressions import Apply, Constant, Expression, Lookup
from translator.objects import Objects
from translator.task import Fact, Number, Rule, Task
from translator.timing.quantities import TOTAL_COST, TOTAL_TIME, VIOLATIONS
from translator.timing.rewriting.events import stamped
from translator.timing.substitution import rewritten, substituted
from translator.values import to_value


def final_metric(metric: Expression, task: Task, plain: Task, cost: float | None) -> Expression:
    """The metric, reading nothing but the last state of `plain`, which is the task as it was checked."""
    missed = missed_preferences(plain) if plain.problem.preferences else Counter()

    def known(part: Any) -> Expression | None:
        if not isinstance(part, Lookup):
            return None
        keys = tuple([str(key.value) for key in part.keys if isinstance(key, Constant)])
        if part.predicate == TOTAL_TIME:
            return Constant(total_time(task))
        if part.predicate == VIOLATIONS:
            return Apply("+", (part if VIOLATIONS in task.domain.data else Constant(0), Constant(missed[keys[0]])))
        if task.domain.data:
            return part
        amount = cost or 0 if part.predicate == TOTAL_COST else task.problem.costs.get(Fact(part.predicate, keys))
        return Constant(to_value(amount))

    return rewritten(metric, known)


def total_time(task: Task) -> Number:
    """When the last step ends. With no action that takes time and no timed literal, the number of steps."""
    spans = {name for name, action in task.domain.actions.items() if action.span}
    if not (spans or task.problem.timed):
        return len(task.plan)
    return max([(step.start or 0) + (step.duration or 0) * (step.action in spans) for step in stamped(task)], default=0)


def missed_preferences(plain: Task) -> Counter[str]:
    """For each name, how many of the preferences on the goal and on the whole run the plan misses."""
    from translator.simulate.session import Session

    objects, names, rules = Objects(plain.domain, plain.problem.objects), list[str](), []
    for name, wanted, count in plain.problem.preferences:
        outer = wanted[0].parameters[:count] if wanted else ()
        for row in product(*[objects.members(each.types) for each in outer]):
            ground = _grounder({each.name: value for each, value in zip(outer, row, strict=True)})
            rules += [
                Rule(str(len(names)), map_atoms(each.formula, ground), each.parameters[count:]) for each in wanted
            ]
            names.append(name)
    session = Session(replace(plain.domain, rules=()), replace(plain.problem, rules=tuple(rules)))
    failures = [*session.start, *[failure for step in plain.plan for failure in session.record(step)]]
    broken = {failure.rule for failure in (*failures, *session.finish()) if failure.rule is not None}
    return Counter([names[int(number)] for number in broken])


def _grounder(binding: dict[str, str]) -> Callable[[Any], Atom[Any]]:
    return lambda condition: Atom(substituted(condition, binding))
