"""IC3, also called property directed reachability: builds an inductive invariant one clause at a time.

Bradley, "SAT-Based Model Checking without Unrolling" (2011); Eén, Mishchenko and Brayton, "Efficient
Implementation of Property Directed Reachability" (2011).

Frame i holds at least the states that are reachable in i steps. A bad state in the top frame is a proof
obligation: show it unreachable, by showing the same of its predecessors one frame down (`_Obligations`).
A chain of obligations that reaches an initial state is a counterexample. When the top frame is free of
bad states, each clause moves up as far as it holds (`Frames.propagate`). Two equal frames are the invariant.

Left out: abstraction, and clauses over anything but latches.
"""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Found, GaveUp, Outcome, Proved, Resumable, Work, patiently
from bmc.engines.ic3.frames import Cube, Frames
from bmc.engines.ic3.generalisation import Generaliser
from bmc.evidence.certificate import Certificate
from bmc.sat.tseitin import Clause


def _main_loop(question: Reachability, frames: Frames, queue: _Obligations, most_frames: int | None) -> Work[Outcome]:
    while True:
        while (yield from patiently(queue.add_bad_state)):
            while queue:
                if counterexample := (yield from patiently(queue.work_on_lowest)):
                    return counterexample
        if most_frames is not None and frames.top > most_frames:
            return GaveUp(f"IC3 found no invariant in {frames.top} frames")
        frames.add_frame()
        if (invariant := (yield from patiently(frames.propagate))) is not None:
            return Proved(f"IC3: {_described(len(invariant))}", Certificate(question, invariant))
        yield


class Ic3:
    def __init__(self, question: Reachability, most_frames: int | None = None) -> None:
        self._frames, self._most_frames = Frames(*question), most_frames
        self._generaliser = Generaliser(self._frames)
        self._start(question)

    def step(self, deadline: float) -> Outcome | None:
        """Clears the top frame of bad states, and opens the next."""
        self._frames.deadline = deadline
        return self._work.resume()

    def clauses_by_frame(self) -> list[tuple[Clause, ...]]:
        """From frame 1 up."""
        return [self._frames.clauses_from(level) for level in range(1, self._frames.top + 1)]

    def retarget(self, question: Reachability) -> None:
        """Turns to other bad states and keeps the frames, which say only what is reachable."""
        self._frames.retarget(*question)
        self._start(question)

    def _start(self, question: Reachability) -> None:
        queue = _Obligations(self._frames, self._generaliser)
        self._work = Resumable(_main_loop(question, self._frames, queue, self._most_frames))


class _Obligation(NamedTuple):
    """With `inputs`, every state of `cube` steps into the cube of `successor`. Without one, they are bad."""

    cube: Cube
    inputs: Cube
    successor: _Obligation | None


class _Obligations:
    """The cubes that have yet to be shown unreachable, each in some frame."""

    def __init__(self, frames: Frames, generaliser: Generaliser) -> None:
        self._frames, self._generaliser = frames, generaliser
        self._heap: list[tuple[int, int, _Obligation]] = []
        self._newest_first = count(0, -1)

    def __len__(self) -> int:
        return len(self._heap)

    def add_bad_state(self) -> bool:
        """Says whether the top frame has one."""
        if found := self._frames.has_bad_state():
            self._add(self._frames.top, _Obligation(*self._generaliser.lifted(None), None))
        return found

    def work_on_lowest(self) -> Found | None:
        """Blocks the cube, or adds a predecessor. It leaves the heap last, in case time runs out."""
        frames = self._frames
        level, _, obligation = self._heap[0]
        if frames.meets_initial(obligation.cube):
            return self._counterexample(obligation)
        blocked_at = frames.blocked_level(obligation.cube, level)
        if blocked_at is None:
            if frames.steps_into(obligation.cube, level - 1):
                self._add(level - 1, _Obligation(*self._generaliser.lifted(obligation.cube), obligation))
                return None
            blocked_at = self._generaliser.block(frames.needed_part(obligation.cube), level)
        heappop(self._heap)
        if blocked_at < frames.top:  # it may yet be reachable in more steps
            self._add(blocked_at + 1, obligation)
        return None

    def _add(self, level: int, obligation: _Obligation) -> None:
        heappush(self._heap, (level, next(self._newest_first), obligation))

    def _counterexample(self, first: _Obligation) -> Found:
        inputs, obligation = [], first
        while obligation.successor is not None:
            inputs.append(obligation.inputs)
            obligation = obligation.successor
        return Found(self._frames.run(first.cube, inputs))


def _described(clauses: int) -> str:
    size = f"{clauses} clause{'s' * (clauses != 1)}"
    return f"an inductive invariant of {size}" if clauses else "the spec is inductive by itself"
