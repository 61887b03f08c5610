"""The model's sequencer: which variable it is, and which of its moves are the plan's steps.

A move is any change of stage that some values of the other variables allow. So the moves are the same whatever the
initial facts, and include those that the plan never gets to.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from kripke.expr import Expr, Var, all_of, negate, next_value
from kripke.trace import Valuation
from kripke.values import BOOLEAN
from planproof.llm.audit.anatomy.names import TaskWords, means_action, means_failure, sequencer_rank, words
from planproof.llm.audit.questions.probe import equals, some_change
from planproof.llm.audit.questions.slices import Slices, Stage
from planproof.reports.text.trace import value_text


class Move(NamedTuple):
    source: Stage
    target: Stage
    #: The other variables that the move can change, each with a state from which it does.
    changes: Mapping[Var, Valuation]


class Sequencer(NamedTuple):
    """Usually one variable; several where each step has a flag, or an `action` moves with the stage."""

    slices: Slices
    #: The stages that can follow each stage, itself left out. Every stage stands after those that follow it.
    successors: Mapping[Stage, Sequence[Stage]]

    @property
    def variables(self) -> tuple[Var, ...]:
        return self.slices.variables

    def stage(self, state: Valuation) -> Stage:
        return tuple(state[var.name] for var in self.variables)

    def at(self, stage: Stage) -> Expr:
        return all_of(map(equals, self.variables, stage))

    def label(self, stage: Stage) -> str:
        pairs = zip(self.variables, stage, strict=True)
        return " & ".join(f"{var.name} = {value_text(value)}" for var, value in pairs)


def find_sequencer(
    sliced: Callable[[Sequence[Var]], Slices], variables: Sequence[Var], task_words: TaskWords, most: int
) -> Sequencer | None:
    """The likeliest candidate that only ever moves forward, through at most `most` stages."""
    for candidate in _candidates(variables, task_words):
        sequencer = _explore(sliced(candidate), most)
        if sequencer and (len(sequencer.successors) > 1 or sequencer_rank(candidate[0].name) is not None):
            return sequencer
    return None


def _candidates(variables: Sequence[Var], task_words: TaskWords) -> Iterator[tuple[Var, ...]]:
    wide = [var for var in variables if var.sort != BOOLEAN]
    named = sorted((rank, index) for index, var in enumerate(wide) if (rank := sequencer_rank(var.name)) is not None)
    actions = [var for var in wide if means_action(var.name)]
    for _, index in named:
        yield wide[index], *(action for action in actions if action is not wide[index])
    families: dict[str, list[Var]] = defaultdict(list)
    for var in variables:
        if var.sort == BOOLEAN and not means_failure(var.name):
            families[re.sub(r"\d+", "#", var.name)].append(var)
    for pattern, family in families.items():
        if "#" in pattern and (task_words.is_status(pattern) or words(pattern) in (["s"], ["step"], ["stage"])):
            yield tuple(family)
    for var in sorted(wide, key=lambda var: sum(1 for _ in zip(range(1000), var.domain.values, strict=False)))[::-1]:
        yield var, *(action for action in actions if action is not var)


def _explore(slices: Slices, most: int) -> Sequencer | None:
    sequencer = Sequencer(slices, {})
    successors: dict[Stage, list[Stage]] = {}
    waiting = [sequencer.stage(slices.start)]
    while waiting:
        stage = waiting.pop()
        if stage in successors:
            continue
        found = successors[stage] = []
        while step := slices.at(stage).reach(*(negate(next_value(sequencer.at(known))) for known in (stage, *found))):
            found.append(sequencer.stage(step.after))
            if len(successors) + len(found) > most:
                return None
        waiting += found
    try:
        return Sequencer(slices, {stage: successors[stage] for stage in TopologicalSorter(successors).static_order()})
    except CycleError:
        return None


def find_move(sequencer: Sequencer, source: Stage, target: Stage) -> Move:
    here = sequencer.slices.at(source)
    others = [var for var in here.moving if var not in sequencer.variables]
    changes: dict[Var, Valuation] = {}
    while step := here.reach(next_value(sequencer.at(target)), some_change(others)):
        changes |= {var: step.before for var in others if step.before[var.name] != step.after[var.name]}
        others = [var for var in others if var not in changes]
    return Move(source, target, changes)


def main_line(sequencer: Sequencer, start: Stage) -> list[Move]:
    """The moves of a run in which nothing fails: the longest line of stages that stays clear of the error stages."""
    entries = Counter(target for targets in sequencer.successors.values() for target in targets)
    depth: dict[Stage, int] = {}
    onward: dict[Stage, list[Stage]] = {}
    for stage, targets in sequencer.successors.items():
        # A name such as `halt` may also be the plan's proper end, which has one way in and no rival.
        is_only_way = len(targets) == 1 and entries[targets[0]] == 1
        onward[stage] = [target for target in targets if is_only_way or not any(map(means_failure, target))]
        depth[stage] = max((depth[target] + 1 for target in onward[stage]), default=0)
    line: list[Move] = []
    stage = start
    while onward[stage]:
        deepest = [target for target in onward[stage] if depth[target] == depth[stage] - 1]
        moves = [find_move(sequencer, stage, target) for target in deepest]
        # An error stage with a neutral name gives itself away: the move to it does less, and many stages lead to it.
        line.append(max(moves, key=lambda move: (len(move.changes), -entries[move.target])))
        stage = line[-1].target
    return line
