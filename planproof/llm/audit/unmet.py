"""The conditions that a failing step or goal lacks, in the model's own names."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from kripke.expr import Expr, Var, all_of, any_of, negate, next_value
from kripke.trace import Valuation
from planproof.llm.audit.probe import agree
from planproof.llm.audit.review import Review


def unmet_by_step(found: Review, run: Sequence[Valuation], number: int) -> tuple[str, ...]:
    layout = found.layout
    move, state = layout.steps[number - 1], run[layout.lead + number - 1]
    ready = agree([*layout.sequencer.variables, *layout.flags], state)
    succeeds = next_value(all_of([layout.sequencer.at(move.target), negate(layout.failed)]))

    def example(condition: Expr) -> Valuation | None:
        step = found.steps.reach(ready, succeeds, condition)
        return None if step is None else step.states[-2]

    return _must_change(layout.facts, state, example)


def unmet_by_goal(found: Review, run: Sequence[Valuation]) -> tuple[str, ...]:
    wild, end = found.wild, found.layout.end
    so_far = wild.facts_as_in(run[:end])
    return _must_change(found.layout.facts, run[end], lambda kept: wild.ending(found.claims, so_far, wild.at_end(kept)))


def _must_change(
    facts: Sequence[Var], state: Valuation, example: Callable[[Expr], Valuation | None]
) -> tuple[str, ...]:
    """The facts that no success leaves as in `state`. `example` finds a success that meets a condition."""
    wrong = list(facts)
    while wrong and (other := example(any_of(agree([fact], state) for fact in wrong))):
        wrong = [fact for fact in wrong if other[fact.name] != state[fact.name]]
    if len(wrong) == len(facts) and example(all_of([])) is None:
        return ()
    return tuple(_opposite(fact.name, state[fact.name]) for fact in wrong)


def _opposite(name: str, value: object) -> str:
    return name if value is False else f"!{name}" if value is True else f"{name} != {value}"
