"""k-liveness: there is no fair path if no path completes more than k rounds of the justice conditions.

Claessen and Sörensson, "A Liveness Checking Algorithm that Counts" (2012).

In a finite system without a fair path, some k is enough. So a counter of rounds is attached, and IC3 is
asked whether it can reach 1, 2, 3, ..., keeping its frames from one question to the next. A path that
does reach the count is searched for a lasso, which would be a fair path.

The k that is needed can be huge, as with a timer that must run out. `stabiliser.py` finds conditions that
every fair path ends up keeping for ever, and rounds count only once they are kept. It has a quick look
first, and a closer one whenever the counting drags on.
"""

from __future__ import annotations

from bmc.circuit.gates import TRUE
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Found, Outcome, Proved
from bmc.engines.ic3.algorithm import Ic3
from bmc.engines.liveness.stabiliser import Stabiliser

#: Steps of IC3 before a closer look. It doubles after each look that finds nothing.
_FIRST_PATIENCE = 3


class KLiveness:
    """Looks for a fair path of `system`, which has justice and no compassion."""

    def __init__(self, system: System, most_frames: int | None = None) -> None:
        self._system, self._circuit = system, system.circuit
        self._counted, self._settled, self._round_ends = _with_rounds(system)
        self._rounds, self._count_reached = 0, TRUE
        self._count_one_more()
        self._ic3 = Ic3(self._question(), most_frames)
        self._stabiliser = Stabiliser(system)
        self._patience, self._steps_to_next_look = _FIRST_PATIENCE, 0
        self._latest_run: Run | None = None

    def step(self, deadline: float) -> Outcome | None:
        if self._steps_to_next_look == 0:
            self._stabilise(deadline)
        self._steps_to_next_look -= 1
        match outcome := self._ic3.step(deadline):
            case Found(run):
                if (lasso := _fair_lasso(self._system, run)) is not None:
                    return Found(lasso)
                self._latest_run = run
                self._count_one_more()
                self._ic3.retarget(self._question())
                return None
            case Proved(argument, certificate=certificate):
                assert certificate is not None
                argument = f"k-liveness with k = {self._rounds - 1}, then {argument}"
                return Proved(argument, certificate._replace(suffix=self._stabiliser.suffix.proof()))
        return outcome

    def _stabilise(self, deadline: float) -> None:
        if conditions := self._stabiliser.new_conditions(self._latest_run, deadline):
            kept = [self._circuit.either(-self._settled, condition) for condition in conditions]
            self._counted = self._counted.extended({}, (), trans=kept)
            self._ic3.retarget(self._question())
        else:
            self._patience *= 2
        self._steps_to_next_look, self._latest_run = self._patience, None

    def _count_one_more(self) -> None:
        circuit = self._circuit
        self._rounds += 1
        reached = circuit.leaf(f"{self._rounds} rounds of justice are complete")
        function = circuit.either(reached, circuit.both(self._count_reached, self._round_ends))
        self._counted, self._count_reached = self._counted.extended({reached: function}, [-reached]), reached

    def _question(self) -> Reachability:
        return Reachability(self._counted, self._count_reached)


def _with_rounds(system: System) -> tuple[System, int, int]:
    """The system with a record of the conditions seen in this round; the latch that starts the rounds; their end."""
    circuit = system.circuit
    settled, settles = circuit.leaf("the path has settled"), circuit.leaf("the path settles")
    seen = [circuit.leaf(f"justice {index} has held in this round") for index in range(len(system.justice))]
    held = [circuit.either(*pair) for pair in zip(seen, system.justice, strict=True)]
    round_ends = circuit.all_of((settled, *held))
    latches = {latch: circuit.all_of((settled, -round_ends, now)) for latch, now in zip(seen, held, strict=True)}
    latches[settled] = circuit.either(settled, settles)
    return system.without_fairness().extended(latches, [-latch for latch in latches], [settles]), settled, round_ends


def _fair_lasso(system: System, run: Run) -> Run | None:
    """The first prefix of `run` that closes a loop on which every justice condition holds."""
    simulation = Simulation(system, run.initial)
    first_visit = {simulation.true_latches(): 0}
    last_held = [-1] * len(system.justice)
    for time, inputs in enumerate(run.inputs):
        simulation.choose(inputs)
        last_held = [
            time if simulation.holds(now) else last for now, last in zip(system.justice, last_held, strict=True)
        ]
        simulation.step(inputs)
        start = first_visit.setdefault(simulation.true_latches(), time + 1)
        if start <= min(last_held):
            return Run(run.initial, run.inputs[: time + 1], start)
    return None
