"""From a run of a cone of influence to a run of the whole system."""

from __future__ import annotations

from bmc.circuit.initial import initial_state, state_literals
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System
from bmc.sat.solver import check_clock
from kripke.text.diagnostics import InternalError


def concretise(run: Run, cone: System, whole: System, deadline: float) -> Run:
    """The run with initial values for the latches outside the cone. Inputs outside it are FALSE."""
    initial = initial_state(whole, deadline, state_literals(cone, run.initial))
    if initial is None:
        raise InternalError("a counterexample does not start in an initial state")
    return run._replace(initial=initial)


def last_state(system: System, run: Run, deadline: float) -> frozenset[int]:
    simulation = Simulation(system, run.initial)
    for inputs in run.inputs:
        check_clock(deadline)
        simulation.step(inputs)
    return simulation.true_latches()


def close_loop(system: System, lasso: Run, most_steps: int, deadline: float) -> Run | None:
    """Repeats the inputs of the lasso's loop until the whole state repeats, if it does within `most_steps`."""
    assert lasso.loop_start is not None
    inputs, loop = list(lasso.inputs[: lasso.loop_start]), lasso.inputs[lasso.loop_start :]
    simulation = Simulation(system, last_state(system, Run(lasso.initial, tuple(inputs)), deadline))
    lap_starts = {simulation.true_latches(): len(inputs)}
    while len(inputs) + len(loop) <= most_steps:
        for chosen in loop:
            check_clock(deadline)
            simulation.step(chosen)
        inputs += loop
        start = lap_starts.setdefault(simulation.true_latches(), len(inputs))
        if start < len(inputs):
            return Run(lasso.initial, tuple(inputs), start)
    return None
