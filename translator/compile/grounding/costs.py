"""What a valid plan costs."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite

from kripke.expr import TRUE, Const
from kripke.model import Model
from kripke.values import Value
from translator.compile.grounding.actions import GroundAction
from translator.compile.grounding.facts import FactVariables
from translator.compile.grounding.relaxation import simple_effects
from translator.task import Charge, Domain


def plan_cost(steps: Sequence[GroundAction | None], facts: FactVariables, model: Model, one_run: bool) -> float | None:
    """None if the domain has no costs, or if they may differ from run to run."""
    if not _has_costs(facts.task.domain):
        return None
    done = [step for step in steps if step is not None]
    if all(guard is TRUE for step in done for guard, _ in step.charges):
        charged = [amount for step in done for _, amount in step.charges]
    elif one_run:
        charged = _charged_in_the_run(done, model)
    else:
        return None
    total = sum(step.cost or 0 for step in done) + sum(charged)
    if isinstance(total, int):
        return total
    # Fifteen digits hide the rounding errors of binary fractions, so that three steps of 0.1 cost 0.3.
    return float(f"{total:.15g}") if isfinite(total) else None


def _has_costs(domain: Domain) -> bool:
    actions = domain.actions.values()
    return any(action.cost for action in actions) or Charge in map(type, simple_effects(actions))


def _charged_in_the_run(steps: Sequence[GroundAction], model: Model) -> list[float]:
    from kripke.evaluation.evaluator import Evaluator

    start = {variable.name: value.value for variable, value in model.init_values.items() if isinstance(value, Const)}
    state, charged = Evaluator(start), []
    for step in steps:
        charged += [amount for guard, amount in step.charges if state.value(guard)]
        changes: dict[str, Value] = {}
        for variable, guard, value in step.updates:
            if state.value(guard) and isinstance(result := state.value(value), int | str):
                changes.setdefault(variable.name, result)
        state.update(changes)
    return charged
