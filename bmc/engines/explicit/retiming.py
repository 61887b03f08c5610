"""Takes a variable that is picked afresh at every step out of the state.

Models often hold the next move in a state variable. With four moves there are then four times the
states, each with four times the successors. But a move that nothing reads before its own step may as
well be picked in that step, as an input.

Measured by taking it out: listing the 181,440 positions of the 8-puzzle takes 0.8 s of CPU time with it, and 3.7 s
without. It makes no difference to the towers of Hanoi.
"""

from __future__ import annotations

from collections.abc import Iterable

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import Run, System


class Retiming:
    """`system` has the same paths as the original, as far as fairness and `observed` can tell."""

    def __init__(self, original: System, observed: Iterable[int]) -> None:
        circuit = original.circuit
        picked, self._late_inputs = _picked_afresh(original, observed)
        self.system = original
        if picked:
            started = circuit.leaf("the first step is over")
            values = {latch: circuit.ite(started, original.latches[latch], latch) for latch in picked}
            functions = dict(zip(original.latches, circuit.substitute(original.latches.values(), values), strict=True))
            self.system = original._replace(
                latches=functions | dict.fromkeys(picked, FALSE) | {started: TRUE},
                init=(*original.init, -started),
                trans=tuple(circuit.substitute(original.trans, values)),
                known=(),
                justice=tuple(circuit.substitute(original.justice, values)),
            )

    def original_run(self, run: Run) -> Run:
        """Each late input moves one step back."""
        after_last = frozenset() if run.loop_start is None else run.inputs[run.loop_start]
        steps = zip(run.inputs, (*run.inputs[1:], after_last), strict=False)
        return run._replace(inputs=tuple(now - self._late_inputs | then & self._late_inputs for now, then in steps))


def _picked_afresh(system: System, observed: Iterable[int]) -> tuple[list[int], frozenset[int]]:
    """The latches whose next values depend only on inputs that nothing else reads, and those inputs."""
    circuit = system.circuit
    reads_state = set(system.latches)
    for node in circuit.cone(system.latches.values()):
        if not reads_state.isdisjoint(map(abs, circuit.operands[node])):
            reads_state.add(node)
    watched = set(circuit.support(observed))
    picked = {
        latch: set(circuit.support([function]))
        for latch, function in system.latches.items()
        if abs(function) not in reads_state and abs(function) != TRUE and latch not in watched
    }
    ranges = [set(circuit.support([condition])) for condition in system.input_ranges]
    while True:
        others = [function for latch, function in system.latches.items() if latch not in picked]
        late = set[int]().union(*picked.values())
        shared = set(circuit.support((*others, *system.trans, *system.justice)))
        shared.update(*(leaves for leaves in ranges if not leaves <= late))
        if shared.isdisjoint(late):
            return list(picked), frozenset(late)
        picked = {latch: leaves for latch, leaves in picked.items() if shared.isdisjoint(leaves)}
