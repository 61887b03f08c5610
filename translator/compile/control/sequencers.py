"""Sequencers decide whose turn it is: the paper's `stage` for a plain sequence, a scheduler for a partial order,
and both for a partial order that `reduction` has cut into blocks.

Under each, a run does one step at a time until the plan is over or a step is not applicable, and then rests.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from kripke.expr import FALSE, TRUE, Const, Expr, all_of, any_of, apply, case, const, negate
from kripke.trace import Trace
from kripke.values import EnumDomain, RangeDomain
from translator.compile.control.dependencies import prerequisites, windows
from translator.compile.draft import ModelDraft
from translator.task import Step


class Schedule(NamedTuple):
    """How a run goes through the steps. The lists are in the plan's order."""

    #: The step may come next. It reads the state only.
    due: Sequence[Expr]
    #: The step happens now. At most one does.
    does: Sequence[Expr]
    #: Every step has happened.
    finished: Expr
    #: No turn is left. In a run that is not blocked this is `finished`, but a solver sees it without counting steps.
    over: Expr
    #: Every step that is due is applicable. It reads the state only.
    unblocked: Expr


class Sequencer(Protocol):
    @property
    def in_order(self) -> bool:
        """The plan allows one order only."""

    def schedule(self, applicable: Sequence[Expr], titles: Sequence[str]) -> Schedule:
        """Declare the defines and assignments that move through the steps."""

    def order(self, trace: Trace) -> list[int]:
        """The step, counted from 0, that each step of the trace does. The trace has not yet come to rest."""


class Series(NamedTuple):
    """The orders that a reduction keeps. Steps count from 0."""

    #: A run does one after another.
    blocks: Sequence[Sequence[int]]
    #: Where one of these is ready, the first such step comes next.
    eager: Collection[int]


def sequencer_for(plan: Sequence[Step], draft: ModelDraft, series: Series | None = None) -> Sequencer:
    if series is not None:
        return SeriesSequencer(prerequisites(plan), series, draft)
    if any(step.after is not None for step in plan):
        before = prerequisites(plan)
        if before[0] or not all(before[index][-1:] == [index - 1] for index in range(1, len(plan))):
            return InterleavingSequencer(before, windows(plan, before), draft)
    return StageSequencer(len(plan), draft)


class StageSequencer:
    """One step after another. `stage` is s0 at the start, and s1, s2, ... after each step."""

    in_order = True

    def __init__(self, steps: int, draft: ModelDraft) -> None:
        self._draft = draft
        self._symbols = [draft.symbol(f"s{number}") for number in range(steps + 1)]
        domain = _enum(self._symbols)
        self.stage = draft.variable("stage", "how many steps are done", domain, initial=self._symbols[0])

    def schedule(self, applicable: Sequence[Expr], titles: Sequence[str]) -> Schedule:
        define, does = self._draft.define, []
        at = [apply("=", self.stage, symbol) for symbol in self._symbols]
        for index, title in enumerate(titles):
            can = define(f"can_{index + 1}", applicable[index], title)
            does.append(define(f"do_{index + 1}", apply("&", at[index], can)))
        moves = zip(does, self._symbols[1:], strict=True)
        self._draft.next_values[self.stage] = case([*moves, (TRUE, self.stage)])
        advances = define("advances", any_of(does), "the step whose turn it is can be done")
        finished = define("finished", at[-1], "every step is done")
        return Schedule(at[:-1], does, finished, finished, any_of([advances, finished]))

    def order(self, trace: Trace) -> list[int]:
        return list(range(trace.steps))


class InterleavingSequencer:
    """Any order in which each step follows those that it waits for.

    The input `pick` names a step. That step is done if it is ready, and otherwise the first one that is.

    A solver is bad at counting, so the model tells it what follows from doing one step at a time: `clock` counts the
    turns, and each step is ready only within its window. The windows take three agents with 16 steps each from 1.9 s
    to 1.3 s.
    """

    in_order = False

    def __init__(self, before: Sequence[Sequence[int]], windows: Sequence[range], draft: ModelDraft) -> None:
        self._before = before
        self._windows = windows
        self._draft = draft
        declare, numbers = draft.variable, range(1, len(before) + 1)
        self._clock = declare("clock", "how many turns have passed", RangeDomain(0, len(before)), initial=const(0))
        self._done = [declare(f"done_{number}", f"step {number} is done", initial=FALSE) for number in numbers]
        self._names = [draft.symbol(f"step_{number}") for number in numbers]
        self._pick = declare("pick", "the step that the scheduler prefers", _enum(self._names), role="input")

    def schedule(self, applicable: Sequence[Expr], titles: Sequence[str]) -> Schedule:
        define, can, ready, does = self._draft.define, [], [], []
        for index, title in enumerate(titles):
            can.append(define(f"can_{index + 1}", applicable[index], title))
            ready.append(define(f"ready_{index + 1}", self._is_ready(index)))
        turn = define(
            "turn", _turn(self._pick, ready, self._names), "the preferred step, or else the first that is ready"
        )
        for index, (name, done) in enumerate(zip(self._names, self._done, strict=True)):
            does.append(define(f"do_{index + 1}", all_of([ready[index], apply("=", turn, name), can[index]])))
            self._draft.next_values[done] = any_of([done, does[index]])
        running, tick = apply("<", self._clock, const(len(titles))), apply("+", self._clock, const(1))
        self._draft.next_values[self._clock] = case([(running, tick), (TRUE, self._clock)])
        over = define("over", negate(running), "no turn is left")
        stuck = any_of([all_of([is_ready, negate(able)]) for is_ready, able in zip(ready, can, strict=True)])
        return Schedule(
            ready,
            does,
            define("finished", all_of([over, *self._done]), "every step is done"),
            over,
            define("unblocked", negate(stuck), "every step that is ready can be done"),
        )

    def order(self, trace: Trace) -> list[int]:
        index_of = {done.name: index for index, done in enumerate(self._done)}
        return [index_of[name] for change in trace.changes for name in change if name in index_of]

    def _is_ready(self, index: int) -> Expr:
        window = self._windows[index]
        opened = apply(">=", self._clock, const(window.start)) if window.start else TRUE
        waited_for = [self._done[earlier] for earlier in self._before[index]]
        return all_of([negate(self._done[index]), *waited_for, opened, apply("<", self._clock, const(window.stop))])


class SeriesSequencer:
    """One block after another, and within a block the eager steps first, and the others in any order.

    `stage` counts the turns. It alone decides a block of one step, which thus costs what a step of a sequence does.
    """

    in_order = False

    def __init__(self, before: Sequence[Sequence[int]], series: Series, draft: ModelDraft) -> None:
        self._before = before
        self._blocks, self._eager = series
        self._draft = draft
        self._symbols = [draft.symbol(f"s{number}") for number in range(len(before) + 1)]
        self._stage = draft.variable(
            "stage", "how many turns have passed", _enum(self._symbols), initial=self._symbols[0]
        )
        self._done = {
            index: draft.variable(f"done_{index + 1}", f"step {index + 1} is done", initial=FALSE)
            for block in series.blocks
            if len(block) > 1
            for index in block
        }
        #: Most steps within the blocks are eager, so the runs are long and seldom part.
        self.seldom_forks = 2 * sum(index in series.eager for index in self._done) > len(self._done)

    def schedule(self, applicable: Sequence[Expr], titles: Sequence[str]) -> Schedule:
        define, steps = self._draft.define, range(len(titles))
        at = [apply("=", self._stage, symbol) for symbol in self._symbols]
        can = [define(f"can_{index + 1}", applicable[index], titles[index]) for index in steps]
        turns: dict[int, tuple[Expr, Expr]] = {}
        for block in self._blocks:
            now = any_of(at[len(turns) : len(turns) + len(block)])
            turns |= self._turns(block, now) if len(block) > 1 else {block[0]: (now, now)}
        due = [turns[index][0] for index in steps]
        does = [define(f"do_{index + 1}", all_of([turns[index][1], can[index]])) for index in steps]
        for index, done in self._done.items():
            self._draft.next_values[done] = any_of([done, does[index]])
        self._draft.next_values[self._stage] = case(
            [*zip(at[:-1], self._symbols[1:], strict=True), (TRUE, self._stage)]
        )
        finished = define("finished", at[-1], "no turn is left")
        stuck = any_of([all_of([due[index], negate(can[index])]) for index in turns])
        unblocked = define("unblocked", negate(stuck), "every step that is ready can be done")
        return Schedule(due, does, finished, finished, unblocked)

    def order(self, trace: Trace) -> list[int]:
        index_of = {done.name: index for index, done in self._done.items()}
        usual = [index for block in self._blocks for index in block]
        return [
            next((index_of[name] for name in change if name in index_of), index)
            for index, change in zip(usual, trace.changes, strict=False)
        ]

    def _turns(self, block: Sequence[int], now: Expr) -> dict[int, tuple[Expr, Expr]]:
        """For each step of the block, when it is ready, and when it has the turn."""
        draft, members = self._draft, set(block)
        now = draft.define("in block", now, f"it is the turn of the block that has step {block[0] + 1}")
        ready, turns = dict[int, Expr](), dict[int, tuple[Expr, Expr]]()
        taken: Expr = FALSE
        for index in block:
            waited_for = [self._done[earlier] for earlier in self._before[index] if earlier in members]
            ready[index] = draft.define(f"ready_{index + 1}", all_of([now, negate(self._done[index]), *waited_for]))
            if index in self._eager:
                turns[index] = ready[index], all_of([ready[index], negate(taken)])
                taken = draft.define("turn taken", any_of([taken, ready[index]]))
        names = {index: draft.symbol(f"step_{index + 1}") for index in block if index not in self._eager}
        pick = draft.variable("pick", "the step that the scheduler prefers", _enum([*names.values()]), role="input")
        chosen = _turn(pick, [ready[index] for index in names], [*names.values()])
        turn = draft.define("turn", chosen, "the preferred step, or else the first that is ready")
        for index, name in names.items():
            turns[index] = ready[index], all_of([ready[index], negate(taken), apply("=", turn, name)])
        return turns


def _turn(pick: Expr, ready: Sequence[Expr], names: Sequence[Const]) -> Expr:
    steps = list(zip(ready, names, strict=True))
    preferred = [(all_of([apply("=", pick, name), is_ready]), name) for is_ready, name in steps]
    return case([*preferred, *steps[:-1], (TRUE, names[-1])])


def _enum(symbols: Sequence[Const]) -> EnumDomain:
    return EnumDomain(tuple([str(symbol.value) for symbol in symbols]))
