"""Whether the times of a plan's steps matter, and not just their order."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from ltl.formula import atoms
from translator.expressions import Apply
from translator.task import Domain, Holds, Problem, Rule, Task, Untranslatable
from translator.timing.quantities import NOW


def is_timed(task: Task) -> bool:
    if needs_times(task.domain, task.problem) or in_clock_time(task):
        return True
    starts = [step.start for step in task.plan if step.start is not None] if task.domain.data else []
    instant = Fraction(task.problem.tolerance, 10)
    return any(later - earlier <= instant for earlier, later in pairwise(starts))


def refuse_time_and_ranges(task: Task, what: str) -> None:
    """For whatever takes a plan as a row of steps from one start."""
    if task.problem.ranges or is_timed(task):
        raise Untranslatable(f"{what} a task with times, or with a number that starts in a range", "unsupported")


def needs_times(domain: Domain, problem: Problem) -> bool:
    """Whether every plan for the problem is timed."""
    rules = [*domain.rules, *problem.rules, *[rule for each in problem.preferences for rule in each.rules]]
    fixed = problem.timed or problem.hours or problem.deadlines
    return bool(fixed) or has_spans(domain) or any(map(reads_the_clock, rules))


def in_clock_time(task: Task) -> bool:
    """PDDL's times are bare numbers. Those of a task-file domain are clock times."""
    if not task.domain.case_sensitive:
        return False
    fixed = task.problem.hours or task.problem.deadlines
    return bool(fixed) or has_spans(task.domain) or any(step.start is not None for step in task.plan)


def has_spans(domain: Domain) -> bool:
    return any(action.span for action in domain.actions.values())


def reads_the_clock(rule: Rule) -> bool:
    comparisons = [atom.expression for atom in atoms(rule.formula) if isinstance(atom, Holds)]
    return rule.within is not None or any(isinstance(each, Apply) and NOW in each.arguments for each in comparisons)
