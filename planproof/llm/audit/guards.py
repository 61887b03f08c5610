"""How the model reacts when a step's preconditions are false."""

from __future__ import annotations

from enum import Enum, auto

from kripke.expr import Expr, all_of, any_of, negate, next_value, variables_in
from kripke.model import Model
from kripke.trace import Valuation
from ltl.formula import Formula, atoms
from planproof.llm.audit.anatomy.layout import Layout
from planproof.llm.audit.questions.probe import agree, some_change
from planproof.llm.audit.questions.slices import Slice
from planproof.llm.audit.specification import HavocRuns


class Guard(Enum):
    #: The stage stays or goes to an error stage, or a flag is tripped.
    FAILS = auto()
    #: The state has no successor.
    BLOCKS = auto()
    #: The effects are left out, and the run goes on as if nothing had happened. Conditional effects look the same.
    SKIPS = auto()
    #: The model goes on, and a specification tests the preconditions.
    IN_SPEC = auto()
    NONE = auto()


def find_guard(model: Model, claims: Formula[Expr], layout: Layout, index: int, havoc: HavocRuns) -> Guard:
    move, sequencer = layout.steps[index], layout.sequencer
    here, ready = sequencer.slices.at(move.source), negate(layout.failed)
    succeeds = next_value(all_of([sequencer.at(move.target), negate(layout.failed)]))
    example = here.reach(ready, succeeds)
    if example is None:
        return Guard.FAILS
    # From here on only facts vary, so that a test of the model's own bookkeeping does not pass for a precondition.
    ready = all_of([ready, agree(layout.flags, example.before)])
    if here.reach(ready, negate(succeeds)):
        return Guard.FAILS
    if model.trans and _blocks(model, layout, here, ready, example.before):
        return Guard.BLOCKS
    spared = any_of(
        all_of([agree([fact], move.changes[fact]), negate(some_change([fact]))]) for fact in layout.effects(move)
    )
    if here.reach(ready, spared):
        return Guard.SKIPS
    watched = variables_in(here.parts.get(atom, atom) for atom in atoms(claims))
    if not watched and set(layout.flags).isdisjoint(move.changes):
        return Guard.NONE
    extremes = [havoc.all_facts(layout.lead + index, value) for value in (False, True)]
    if any(not havoc.allow(claims, facts) and havoc.allow(facts) for facts in extremes):
        return Guard.IN_SPEC
    return Guard.NONE


def _blocks(model: Model, layout: Layout, here: Slice, ready: Expr, before: Valuation) -> bool:
    """Whether some fact has the same value in every state from which a step can be taken."""
    constrained = set(variables_in(model.trans)) - set(variables_in(model.invar))
    needed = [fact for fact in layout.facts if fact in constrained]
    moves = any_of([some_change(layout.sequencer.variables), some_change(layout.facts)])
    while needed and (step := here.reach(ready, moves, negate(agree(needed, before)))):
        other = step.before
        needed = [fact for fact in needed if other[fact.name] == before[fact.name]]
    return bool(needed)
