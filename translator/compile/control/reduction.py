"""Partial-order reduction: a plan whose order is open, cut into blocks that may be done one after another.

Two steps are dependent if one writes a fact that the other reads or writes, or if one rule sees both. Swapping
neighbours that are not dependent changes neither what any step finds, nor the last state, nor what a rule makes of the
run (Mazurkiewicz, 1977; Peled, "All from One, One for All", 1993).

Draw an arrow from each step to those that the plan puts after it, and both ways between dependent steps whose order is
open. The blocks are the strongly connected components, sorted along the arrows. Dependent steps of different blocks are
then in the same order in every run, so swaps turn any run into one that does the blocks in series. Parts of a plan that
share nothing fall into different blocks, so their costs add up instead of multiplying.

A step that is dependent on none whose order with it is open can be swapped forward to where it first is ready. Within a
block such a step is eager: it is an ample set by itself, and the scheduler has no choice while one is ready.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from kripke.deadline import check_time
from kripke.expr import Expr, Var, subexpressions
from translator.compile.compiler import CompiledTask
from translator.compile.control.dependencies import precedence, prerequisites
from translator.compile.control.sequencers import Series
from translator.compile.grounding.actions import GroundAction
from translator.patterns import RuleFormula


class Reduction:
    """For a plan with no data and no branches. Steps count from 0, and a set of them is an integer's bits.

    A rule that `ignores_idle_steps` sees only the steps that it names or that write its facts. Any other sees all.
    """

    def __init__(self, compiled: CompiledTask, ignores_idle_steps: Callable[[RuleFormula], bool]) -> None:
        plan = compiled.facts.task.plan
        earlier, later = precedence(plan, prerequisites(plan))
        dependent = _dependent(compiled, ignores_idle_steps)
        self._into = [before | others & ~after for before, after, others in zip(earlier, later, dependent, strict=True)]
        self._out = [after | others & ~before for before, after, others in zip(earlier, later, dependent, strict=True)]
        self._eager = {step for step in range(len(plan)) if not self._into[step] & self._out[step] & ~(1 << step)}
        self._soonest_first = sorted(range(len(plan)), key=lambda step: earlier[step].bit_count())

    def series(self, first: Sequence[int] = ()) -> Series:
        """The steps in `first` come as early as they can. This is Kosaraju's algorithm."""
        finished = [step for tree in _trees(self._into, [*first, *self._soonest_first]) for step in tree]
        return Series([sorted(block) for block in _trees(self._out, reversed(finished))][::-1], self._eager)


def _dependent(compiled: CompiledTask, ignores_idle_steps: Callable[[RuleFormula], bool]) -> list[int]:
    """For each step, those that are dependent on it."""
    steps = [step or GroundAction(()) for step in compiled.steps]
    reads = [_variables(_read_by(step)) for step in steps]
    readers, writers = defaultdict[Var, int](int), defaultdict[Var, int](int)
    for index, step in enumerate(steps):
        for variable in reads[index]:
            readers[variable] |= 1 << index
        for update in step.updates:
            writers[update.variable] |= 1 << index
    dependent = [
        _union([writers[variable] for variable in read])
        | _union([readers[update.variable] | writers[update.variable] for update in step.updates])
        for step, read in zip(steps, reads, strict=True)
    ]
    for seen in _seen_by_rules(compiled, writers, ignores_idle_steps):
        for index in _members(seen):
            dependent[index] |= seen
    return dependent


def _seen_by_rules(
    compiled: CompiledTask, writers: defaultdict[Var, int], ignores_idle_steps: Callable[[RuleFormula], bool]
) -> set[int]:
    formulas = dict.fromkeys(rule.formula for rule in compiled.rules)
    # A rule judges the state after an attempt and then forgets it, which `ignores_idle_steps` does not allow for.
    has_attempts = any(step.failed for step in compiled.facts.task.plan)
    if formulas and (has_attempts or not all(map(ignores_idle_steps, formulas))):
        return {(1 << len(compiled.steps)) - 1}
    bit_of = {does: 1 << index for index, does in enumerate(compiled.schedule.does)}
    return {
        _union([writers[variable] for variable in _variables([each.expr for each in rule.conditions])])
        | _union([bit_of[does] for named in rule.steps for does in named])
        for rule in compiled.rules
    }


def _read_by(step: GroundAction) -> list[Expr]:
    needs = [requirement.expr for requirement in step.requirements]
    return needs + [part for update in step.updates for part in (update.guard, update.value)]


def _variables(roots: Iterable[Expr]) -> list[Var]:
    check_time()
    return [node for node in subexpressions(roots) if isinstance(node, Var)]


def _trees(arrows: Sequence[int], roots: Iterable[int]) -> Iterator[list[int]]:
    """The trees of a depth-first search, each with its steps in the order in which the search leaves them."""
    unseen = (1 << len(arrows)) - 1
    for root in roots:
        if unseen >> root & 1:
            unseen ^= 1 << root
            path, tree = [root], []
            while path:
                if (onward := next(_members(arrows[path[-1]] & unseen), None)) is None:
                    tree.append(path.pop())
                else:
                    unseen ^= 1 << onward
                    path.append(onward)
            yield tree


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def _union(sets: Iterable[int]) -> int:
    union = 0
    for bits in sets:
        union |= bits
    return union
