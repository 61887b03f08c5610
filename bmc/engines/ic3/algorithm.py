"""IC3, also called property directed reachability: builds an inductive invariant one clause at a time.

Bradley, "SAT-Based Model Checking without Unrolling" (2011); Eén, Mishchenko and Brayton, "Efficient
Implementation of Property Directed Reachability" (2011).

Frame i holds at least the states that are reachable in i steps. A bad state in the top frame is an
obligation: show it unreachable, by showing the same of its predecessors one frame down (`_discharge`).
A chain of obligations that reaches an initial state is a counterexample. When the top frame is free of
bad states, each clause moves up as far as it holds (`_propagate`). Two equal frames are the invariant.

Two ideas make each query count for many states. A predecessor is *lifted* to the few latches that take
it to its successor (`Frames.lift`). And a blocked cube is *generalised* by dropping literals while it
stays unreachable (`_generalise`), blocking on the way the states that hinder this (`_shrink`; Hassan,
Bradley and Somenzi, "Better Generalization in IC3", 2013).

Left out: abstraction, and clauses over anything but latches.
"""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Found, GaveUp, Outcome, Proved
from bmc.engines.ic3.frames import Cube, Frames
from bmc.evidence.certificate import Certificate

_HINDRANCES_PER_LITERAL = 3
_FAILED_DROPS_IN_A_ROW = 3


class _Obligation(NamedTuple):
    """With `inputs`, every state of `cube` steps into the cube of `successor`. Without one, they are bad."""

    cube: Cube
    inputs: Cube
    successor: _Obligation | None


class Ic3:
    def __init__(self, question: Reachability, most_frames: int | None = None) -> None:
        self._question = question
        self._frames = Frames(*question)
        self._most_frames = most_frames
        self._queue: list[tuple[int, int, _Obligation]] = []
        self._newest_first = count(0, -1)
        #: How much each latch has appeared in blocked cubes lately. The least active are dropped first.
        self._activity: defaultdict[int, float] = defaultdict(float)
        self._bump = 1.0
        self._lowest_changed = 1
        self._is_propagating = False

    def retarget(self, question: Reachability) -> None:
        """Turns to other bad states and keeps the frames, which say only what is reachable."""
        self._question = question
        self._frames.retarget(*question)
        self._queue.clear()

    def step(self, deadline: float) -> Outcome | None:
        """Clears the top frame of bad states, and opens the next."""
        frames = self._frames
        frames.deadline = deadline
        while not self._is_propagating and (self._queue or self._add_bad_state()):
            if (found := self._discharge()) is not None:
                return found
        if not self._is_propagating:
            if self._most_frames is not None and frames.top > self._most_frames:
                return GaveUp(f"IC3 found no invariant in {frames.top} frames")
            self._is_propagating = True
            frames.add_frame()
        proved = self._propagate()
        self._is_propagating = False
        return proved

    def _add_bad_state(self) -> bool:
        frames = self._frames
        if not frames.has_bad_state():
            return False
        self._enqueue(frames.top, _Obligation(self._lifted(None)[0], (), None))
        return True

    def _discharge(self) -> Found | None:
        """Works on the lowest obligation. It leaves the queue last, in case time runs out."""
        frames = self._frames
        level, _, obligation = self._queue[0]
        if frames.meets_initial(obligation.cube):
            return self._counterexample(obligation)
        blocked_at = frames.blocked_level(obligation.cube, level)
        if blocked_at is None:
            if frames.steps_into(obligation.cube, level - 1):
                self._enqueue(level - 1, _Obligation(*self._lifted(obligation.cube), obligation))
                return None
            blocked_at = self._block(frames.needed_part(obligation.cube), level, thorough=True)
        heappop(self._queue)
        if blocked_at < frames.top:  # it may yet be reachable in more steps
            self._enqueue(blocked_at + 1, obligation)
        return None

    def _block(self, cube: Cube, level: int, thorough: bool) -> int:
        """Blocks a generalisation of a cube that frame `level - 1` cannot enter, as high as it holds."""
        frames = self._frames
        cube = self._generalise(cube, level, thorough)
        while level < frames.top and not frames.steps_into(cube, level):
            cube, level = frames.needed_part(cube), level + 1
        frames.block(cube, level)
        self._lowest_changed = min(self._lowest_changed, level)
        self._bump *= 1.01
        for literal in cube:
            self._activity[abs(literal)] += self._bump
        if self._bump > 1e100:
            self._activity = defaultdict(float, {latch: score / 1e100 for latch, score in self._activity.items()})
            self._bump /= 1e100
        return level

    def _generalise(self, cube: Cube, level: int, thorough: bool) -> Cube:
        cube = tuple(sorted(cube, key=self._activity_of, reverse=True))
        needed: set[int] = set()
        failures = 0
        for literal in reversed(cube):
            if literal in cube and failures < _FAILED_DROPS_IN_A_ROW:
                smaller = self._shrink(tuple([other for other in cube if other != literal]), level, needed, thorough)
                if smaller is None:
                    needed.add(literal)
                    failures += 1
                else:
                    cube, failures = smaller, 0
        return cube

    def _shrink(self, cube: Cube, level: int, needed: set[int], thorough: bool) -> Cube | None:
        """A part of `cube` that keeps the `needed` literals and that frame `level - 1` cannot enter."""
        frames, hindrances = self._frames, 0
        while not frames.meets_initial(cube):
            if not frames.steps_into(cube, level - 1):
                return frames.needed_part(cube)
            if not thorough:
                return None
            state, inputs = frames.found_step()
            if hindrances < _HINDRANCES_PER_LITERAL and level > 1:
                hindrance = frames.lift(state, inputs, cube)
                if not frames.meets_initial(hindrance) and not frames.steps_into(hindrance, level - 2):
                    self._block(frames.needed_part(hindrance), level - 1, thorough=False)
                    hindrances += 1
                    continue
            # The state that steps in has to be inside the cube too.
            shared = set(state)
            if not shared.issuperset(needed.intersection(cube)):
                return None
            cube, hindrances = tuple(filter(shared.__contains__, cube)), 0
        return None

    def _propagate(self) -> Proved | None:
        frames = self._frames
        for level in range(max(1, self._lowest_changed), frames.top):
            self._lowest_changed = level
            for cube in sorted(frames.blocked[level], key=len):
                if cube in frames.blocked[level] and not frames.steps_into(tuple(cube), level, from_outside=False):
                    frames.block(frames.needed_part(tuple(cube)), level + 1, lowest=level)
            if not frames.blocked[level]:
                clauses = frames.clauses_from(level + 1)
                size = f"{len(clauses)} clause{'s' * (len(clauses) != 1)}"
                argument = f"an inductive invariant of {size}" if clauses else "the spec is inductive by itself"
                return Proved(f"IC3: {argument}", Certificate(self._question, clauses))
        self._lowest_changed = frames.top
        return None

    def _lifted(self, target: Cube | None) -> tuple[Cube, Cube]:
        state, inputs = self._frames.found_step()
        return self._frames.lift(sorted(state, key=self._activity_of, reverse=True), inputs, target), inputs

    def _activity_of(self, literal: int) -> float:
        return self._activity[abs(literal)]

    def _enqueue(self, level: int, obligation: _Obligation) -> None:
        heappush(self._queue, (level, next(self._newest_first), obligation))

    def _counterexample(self, first: _Obligation) -> Found:
        inputs, obligation = [], first
        while obligation.successor is not None:
            inputs.append(obligation.inputs)
            obligation = obligation.successor
        return Found(self._frames.run(first.cube, inputs))
