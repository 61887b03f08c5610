"""Which states of a small model satisfy each subformula of a CTL spec: the labelling algorithm's work, in full."""

from __future__ import annotations

from collections.abc import Callable

from bmc.circuit.system import Run
from bmc.engines.branching.labelling import Claim, Labelling
from bmc.engines.branching.space import with_compassion_on_states
from bmc.engines.engine import OutOfReach, Work
from bmc.engines.explicit.state_graph import ListedStates
from bmc.lowering.model import LoweredModel
from bmc.result import StateLabels
from kripke.deadline import check_time
from kripke.expr import Expr
from ltl.formula import FUTURE_OPERATORS, Formula, subformulas

MOST_STATES, MOST_SUBFORMULAS = 200, 60


def state_labels(
    lowered: LoweredModel, formula: Formula[Expr], text: Callable[[Formula[Expr]], str]
) -> StateLabels | None:
    """None if the model or the formula is too large for the answer to be read."""
    nodes = [node for node in subformulas(formula) if not isinstance(node, FUTURE_OPERATORS)]
    if len(nodes) > MOST_SUBFORMULAS:
        return None
    space = ListedStates(with_compassion_on_states(lowered.system), most_states=MOST_STATES)
    labelling, fair = Labelling(space, lowered.literal), set[int]()

    def work() -> Work[None]:
        yield from space.explored()
        yield from labelling.label(formula)
        fair.update((yield from space.fair()))

    try:
        for _ in work():
            check_time()
    except OutOfReach:
        return None
    # States that differ only in a latch that remembers a compassion condition are one state of the model.
    own = [space.true_latches({state}).intersection(lowered.system.latches) for state in sorted(space.reachable)]
    numbers = {latches: number for number, latches in enumerate(dict.fromkeys(own))}

    def numbered(states: set[int]) -> tuple[int, ...]:
        return tuple(sorted({numbers[own[state]] for state in states}))

    return StateLabels(
        tuple(lowered.trace(Run(latches)).initial for latches in numbers),
        numbered(space.initial),
        numbered(fair),
        {text(node): numbered(labelling.states(Claim(node))) for node in nodes},
    )
