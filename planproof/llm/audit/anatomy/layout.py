"""The part that each variable plays in a plan's model, and the moves that stand for the plan's steps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kripke.expr import FALSE, Expr, Var, any_of, negate, next_value
from kripke.trace import Valuation
from kripke.values import BOOLEAN, EnumDomain
from planproof.llm.audit.anatomy.names import TaskWords, means_ending, means_failure, means_health, sequencer_rank
from planproof.llm.audit.anatomy.stages import Move, Sequencer, find_move, main_line
from planproof.llm.audit.questions.probe import Probe, agree, equals, some_change
from planproof.llm.audit.questions.slices import Stage


class Layout(NamedTuple):
    sequencer: Sequencer
    #: The variables that stand for the task's facts.
    facts: tuple[Var, ...]
    #: The variables that keep track of the plan's progress, the sequencer apart.
    flags: tuple[Var, ...]
    #: The facts that are recomputed even at rest, so that no step is the cause of a change.
    background: frozenset[Var]
    #: A flag says that a step has failed.
    failed: Expr
    #: How many idle moves come before the first step.
    lead: int
    steps: tuple[Move, ...]
    #: The stage after the last step.
    last_stage: Stage
    #: What goes on at the stage where a run in which nothing fails stays for ever.
    at_rest: Move

    @property
    def end(self) -> int:
        """The time at which the last step is done."""
        return self.lead + len(self.steps)

    def effects(self, move: Move) -> list[Var]:
        return [var for var in move.changes if var not in self.flags and var not in self.background]


def find_layout(
    steps: Probe,
    sequencer: Sequencer,
    variables: Sequence[Var],
    start: Valuation,
    judged: Collection[Var],
    task_words: TaskWords,
    wanted: int | None,
) -> Layout:
    """`judged` are the variables that the specs read, and `wanted` is the number of the plan's steps."""
    others = [var for var in variables if var not in sequencer.variables]
    line = main_line(sequencer, sequencer.stage(start))
    last = line[-1].target if line else sequencer.stage(start)
    at_rest = find_move(sequencer, last, last)
    moving = {var for move in (*line, at_rest) for var in move.changes}
    alarms = {var: _alarm(var, start) for var in others if _is_bookkeeping(var, task_words)}
    alarms |= {var: FALSE for var in judged if var in others and var not in moving and task_words.is_foreign(var.name)}
    moves_of = Counter(var for move in line for var in move.changes)
    for var in sorted(others, key=lambda var: -moves_of[var]):
        if (is_foreign := task_words.is_foreign(var.name)) or (var in judged and moves_of[var] >= 2):
            effects = [[changed for changed in move.changes if changed not in alarms] for move in line]
            if _acts_as_alarm(steps, var, start, effects, is_foreign):
                alarms[var] = negate(agree([var], start))
    facts = tuple(var for var in others if var not in alarms)
    earlier = {var for move in line[:-1] for var in move.changes}
    background = frozenset(var for var in at_rest.changes if not line or (var in line[-1].changes and var in earlier))
    failed = any_of(alarms.values())
    layout = Layout(sequencer, facts, tuple(alarms), background, failed, 0, (), sequencer.stage(start), at_rest)
    return _with_steps(layout, line, wanted)


def _is_bookkeeping(var: Var, task_words: TaskWords) -> bool:
    counts = var.sort != BOOLEAN and sequencer_rank(var.name) is not None and task_words.is_foreign(var.name)
    return counts or task_words.is_status(var.name)


def _alarm(flag: Var, start: Valuation) -> Expr:
    """When the flag says that a step has failed."""
    initially = start[flag.name]
    if isinstance(flag.domain, EnumDomain):
        return any_of(
            equals(flag, value) for value in flag.domain.values if means_failure(value) and value != initially
        )
    if means_health(flag.name) if initially is True else means_failure(flag.name):
        return negate(equals(flag, initially))
    return FALSE


def _acts_as_alarm(
    steps: Probe, var: Var, start: Valuation, effects: Sequence[Collection[Var]], is_foreign: bool
) -> bool:
    """Nothing resets it; and every step can trip it, or the task has no such word and it trips in place of effects."""
    working = [changes for changes in effects if any(other is not var for other in changes)]
    tripping = [changes for changes in working if var in changes]
    by_every_step = 2 <= len(tripping) == len(working)
    if var.sort != BOOLEAN or not (by_every_step or (is_foreign and tripping)):
        return False
    if steps.reach(negate(agree([var], start)), next_value(agree([var], start))):
        return False
    others = dict.fromkeys(other for changes in tripping for other in changes if other is not var)
    return by_every_step or steps.reach(some_change([var]), some_change(others)) is None


def _with_steps(layout: Layout, line: Sequence[Move], wanted: int | None) -> Layout:
    """The steps run from the first move that changes a fact to the last, and further only if the plan has more."""
    working = [index for index, move in enumerate(line) if layout.effects(move)]
    first, stop = (working[0], working[-1] + 1) if working else (0, 0)
    if wanted is None:
        wanted = sum(not any(map(means_ending, move.target)) for move in line)
    elif stop - first < wanted and stop == len(line) and layout.effects(layout.at_rest):
        line, stop = [*line, layout.at_rest], stop + 1
    first = max(0, min(first, stop - wanted))
    while stop - first < wanted and stop < len(line) and not any(map(means_ending, line[stop].target)):
        stop += 1
    chosen = tuple(line[first:stop])
    return layout._replace(lead=first, steps=chosen, last_stage=chosen[-1].target) if chosen else layout
