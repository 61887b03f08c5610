"""Facts that forget their value, as they do when a `case` ends in `TRUE : FALSE`."""

from __future__ import annotations

from collections.abc import Iterator

from kripke.expr import Expr, Var, negate, next_value
from kripke.model import Model
from kripke.trace import Valuation
from kripke.values import BOOLEAN
from ltl.formula import Formula, atoms
from planproof.llm.audit.layout import Layout
from planproof.llm.audit.probe import Probe, agree
from planproof.llm.audit.variants import variables_in


def forgetful_facts(model: Model, spec: Formula[Expr], layout: Layout, start: Valuation, steps: Probe) -> Iterator[Var]:
    """Those that matter, and have a value that they can get but cannot keep once the steps are over."""
    rest = layout.at_rest
    if layout.steps and _repeats_last_step(layout):
        return
    stays = layout.sequencer.at(rest.source)
    for fact, before in rest.changes.items():
        updates = (value for var, value in model.next_values.items() if var is not fact)
        if fact not in layout.facts or fact not in variables_in([*atoms(spec), *updates, *model.trans]):
            continue
        has = agree([fact], before)
        gets = start[fact.name] == before[fact.name] or steps.reach(negate(has), next_value(has))
        if gets and not steps.reach(stays, next_value(stays), has, next_value(has)):
            yield fact


def _repeats_last_step(layout: Layout) -> bool:
    """As a model does whose effects hang on `next(stage)`, or whose last step has no stage after it."""
    last, again = layout.steps[-1].changes, layout.at_rest.changes
    changed = [fact for fact in layout.facts if fact in last]
    return all(
        fact in again and (fact.sort != BOOLEAN or again[fact][fact.name] == last[fact][fact.name]) for fact in changed
    )
