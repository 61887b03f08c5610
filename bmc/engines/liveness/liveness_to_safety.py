"""Liveness checking as safety checking: a fair path exists if and only if a certain state is reachable.

Biere, Artho and Schuppan, "Liveness Checking as Safety Checking" (2002).

At a moment that an input picks, the state is copied to shadow latches. From then on, a latch for each
justice condition records that it has held. A state that equals the copy, with every condition
recorded, ends a fair lasso. Any safety engine can look for that state, or prove that there is none.
"""

from __future__ import annotations

from collections.abc import Callable

from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Engine, Found, Outcome, Proved


def closed_lasso(system: System) -> tuple[Reachability, int]:
    """The question whose bad states end a fair lasso, and the input that picks the start of its loop."""
    circuit = system.circuit
    save = circuit.leaf("the loop starts here")
    saved = circuit.leaf("the loop has started")
    in_loop = circuit.either(saved, save)
    latches, closed = {saved: in_loop}, [saved]
    for latch in system.latches:
        shadow = circuit.leaf(f"{circuit.names[latch]} as the loop started")
        latches[shadow] = circuit.ite(saved, shadow, circuit.both(save, latch))
        closed.append(circuit.iff(shadow, latch))
    for index, condition in enumerate(system.justice):
        seen = circuit.leaf(f"justice {index} has held in the loop")
        latches[seen] = circuit.either(seen, circuit.both(in_loop, condition))
        closed.append(seen)
    watched = system.without_fairness().extended(latches, [-latch for latch in latches], [save])
    return Reachability(watched, circuit.all_of(closed)), save


class LivenessToSafety:
    """Looks for a fair path of `system`, which has justice and no compassion."""

    def __init__(self, system: System, safety_engine: Callable[[Reachability], Engine]) -> None:
        question, self._save = closed_lasso(system)
        self._engine = safety_engine(question)

    def step(self, deadline: float) -> Outcome | None:
        match outcome := self._engine.step(deadline):
            case Found(run):
                loop_start = next(time for time, inputs in enumerate(run.inputs) if self._save in inputs)
                return Found(run._replace(loop_start=loop_start))
            case Proved(argument, evidence):
                return Proved(f"liveness to safety, then {argument}", evidence)
        return outcome
