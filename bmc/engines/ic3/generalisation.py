"""Makes each of IC3's queries count for many states.

A predecessor is *lifted* to the few latches that take it to its successor. And a blocked cube is *generalised* by
dropping literals while it stays unreachable, blocking on the way the states that hinder this: the counterexamples to
generalisation (CTGs) of Hassan, Bradley and Somenzi, "Better Generalization in IC3" (2013).
"""

from __future__ import annotations

from collections import defaultdict

from bmc.engines.ic3.frames import Cube, Frames

_CTGS_PER_LITERAL = 3
_FAILED_DROPS_IN_A_ROW = 3


class Generaliser:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        #: How much each latch has appeared in blocked cubes lately. The least active are dropped first.
        self._activity: defaultdict[int, float] = defaultdict(float)
        self._bump = 1.0

    def lifted(self, target: Cube | None) -> tuple[Cube, Cube]:
        """After a query found a step into `target`, or a bad state: a cube of such states, and their inputs."""
        state, inputs = self._frames.found_step()
        return self._frames.lift(sorted(state, key=self._activity_of, reverse=True), inputs, target), inputs

    def block(self, cube: Cube, level: int, thorough: bool = True) -> int:
        """Blocks a generalisation of a cube that frame `level - 1` cannot enter, as high as it holds."""
        frames = self._frames
        cube = self._generalise(cube, level, thorough)
        while level < frames.top and not frames.steps_into(cube, level):
            cube, level = frames.needed_part(cube), level + 1
        frames.block(cube, level)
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
                smaller = self._down(tuple([other for other in cube if other != literal]), level, needed, thorough)
                if smaller is None:
                    needed.add(literal)
                    failures += 1
                else:
                    cube, failures = smaller, 0
        return cube

    def _down(self, cube: Cube, level: int, needed: set[int], thorough: bool) -> Cube | None:
        """A part of `cube` that keeps the `needed` literals and that frame `level - 1` cannot enter."""
        frames, ctgs = self._frames, 0
        while not frames.meets_initial(cube):
            if not frames.steps_into(cube, level - 1):
                return frames.needed_part(cube)
            if not thorough:
                return None
            state, inputs = frames.found_step()
            if ctgs < _CTGS_PER_LITERAL and level > 1:
                ctg = frames.lift(state, inputs, cube)
                if not frames.meets_initial(ctg) and not frames.steps_into(ctg, level - 2):
                    self.block(frames.needed_part(ctg), level - 1, thorough=False)
                    ctgs += 1
                    continue
            # The state that steps in has to be inside the cube too.
            shared = set(state)
            if not shared.issuperset(needed.intersection(cube)):
                return None
            cube, ctgs = tuple(filter(shared.__contains__, cube)), 0
        return None

    def _activity_of(self, literal: int) -> float:
        return self._activity[abs(literal)]
