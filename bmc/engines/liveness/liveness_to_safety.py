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


class LivenessToSafety:
    """Looks for a fair path of `system`, which has justice and no compassion."""

    def __init__(self, system: System, safety_engine: Callable[[Reachability], Engine]) -> None:
        circuit = system.circuit
        self._save = circuit.leaf("the loop starts here")
        saved = circuit.leaf("the loop has started")
        in_loop = circuit.either(saved, self._save)
        latches, closed = {saved: in_loop}, [saved]
        for latch in system.latches:
            shadow = circuit.leaf(f"{circuit.names[latch]} as the loop started")
            latches[shadow] = circuit.ite(saved, shadow, circuit.both(self._save, latch))
            closed.append(circuit.iff(shadow, latch))
        for index, condition in enumerate(system.justice):
            seen = circuit.leaf(f"justice {index} has held in the loop")
            latches[seen] = circuit.either(seen, circuit.both(in_loop, condition))
            closed.append(seen)
        watched = system.without_fairness().extended(latches, [-latch for latch in latches], [self._save])
        self._engine = safety_engine(Reachability(watched, circuit.all_of(closed)))

    def step(self, deadline: float) -> Outcome | None:
        match outcome := self._engine.step(deadline):
            case Found(run):
                loop_start = next(time for time, inputs in enumerate(run.inputs) if self._save in inputs)
                return Found(run._replace(loop_start=loop_start))
            case Proved(argument, evidence):
                return Proved(f"liveness to safety, then {argument}", evidence)
        return outcome
