"""That a plan with loops ends: the spec `F finished`, and the fairness under which it must hold.

A fair outcome is compassion: if the step is taken again and again, so is each outcome. A thread that can move for ever
gets a turn, which is justice. Both read variables that record the last transition. Any run so far can go on fairly, so
neither hides a failure of safety.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, case, const, negate
from kripke.model import Model, Spec
from kripke.values import RangeDomain
from ltl.formula import Always, And, Atom, Eventually, Formula, Implies
from translator.compile.control.branching import FlowSequencer
from translator.compile.control.sequencers import Schedule
from translator.compile.grounding.actions import GroundAction


class Promise(NamedTuple):
    """One fair outcome of one step."""

    move: int
    #: Both speak of the transition that led to the state.
    taken: Expr
    shown: Expr
    #: The transition that leaves the state has this outcome.
    shows: Expr
    #: The outcomes are the step's only under a `when`.
    is_conditional: bool


class Ending(NamedTuple):
    spec: Spec
    promises: Sequence[Promise]
    justice: tuple[Expr, ...]

    def added_to(self, model: Model) -> Model:
        """The promises become a premise of the spec, since NuSMV misjudges COMPASSION in a model that has inputs."""
        formula = self.spec.formula
        assert formula is not None
        kept = [Implies(_recurs(promise.taken), _recurs(promise.shown)) for promise in self.promises]
        if kept:
            formula = Implies(And(tuple(kept)) if len(kept) > 1 else kept[0], formula)
        comments = {**model.comments, formula: self.spec.text + ", if its fair outcomes come" * bool(kept)}
        specs = (*model.specs, self.spec._replace(formula=formula))
        return replace(model, specs=specs, justice=self.justice, comments=comments)


def _recurs(condition: Expr) -> Formula[Expr]:
    return Always(Eventually(Atom(condition)))


def ending(sequencer: FlowSequencer, steps: Sequence[GroundAction | None], schedule: Schedule) -> Ending | None:
    """None if the shape of the graph shows that every run ends."""
    if not sequencer.graph.may_not_end:
        return None
    spec = Spec("ltl", Eventually(Atom(schedule.finished)), "every run ends", ordinal=1)
    return Ending(spec, _promises(sequencer, steps), _turns(sequencer))


def _promises(sequencer: FlowSequencer, steps: Sequence[GroundAction | None]) -> list[Promise]:
    """Steps happen one at a time, so the first fair fork of each shares one variable, and so on."""
    graph, draft = sequencer.graph, sequencer.draft
    layers: dict[int, list[tuple[int, list[Expr], bool]]] = {}
    for number in sorted(number for cycle in graph.cycles(range(len(graph.moves))) for number in cycle):
        index = graph.moves[number].step
        step = None if index is None else steps[index]
        for layer, fork in enumerate(fork for fork in (step.forks if step else ()) if fork.effect.fair):
            outcomes = [apply("=", fork.selector, const(n + 1)) for n in range(len(fork.effect.outcomes))]
            shows = [all_of([sequencer.made[number], fork.guard, outcome]) for outcome in outcomes]
            layers.setdefault(layer, []).append((number, shows, fork.guard is not TRUE))
    promises = []
    for forks in layers.values():
        events = [event for _, shows, _ in forks for event in shows]
        domain = RangeDomain(0, len(events))
        last = draft.variable("shown", "the fair outcome that the last step had, or 0", domain, initial=const(0))
        draft.next_values[last] = case([*[(event, const(n)) for n, event in enumerate(events, 1)], (TRUE, const(0))])
        first = 1
        for number, shows, is_conditional in forks:
            shown = _values(last, range(first, first := first + len(shows)))
            promises += [
                Promise(number, any_of(shown), *pair, is_conditional) for pair in zip(shown, shows, strict=True)
            ]
    return promises


def _values(variable: Var, values: range) -> list[Expr]:
    return [apply("=", variable, const(value)) for value in values]


def _turns(sequencer: FlowSequencer) -> tuple[Expr, ...]:
    if len(sequencer.turns) == 1:
        return ()
    draft, domain = sequencer.draft, RangeDomain(0, len(sequencer.turns))
    last = draft.variable("last turn", "the thread that had the last turn, or 0", domain, initial=const(0))
    draft.next_values[last] = case([*[(turn, const(n)) for n, turn in enumerate(sequencer.turns, 1)], (TRUE, const(0))])
    had_turn = _values(last, range(1, len(sequencer.turns) + 1))
    pairs = zip(sequencer.able, had_turn, strict=True)
    return tuple(any_of([negate(able), had]) for able, had in pairs if able is not FALSE)
