"""A path that shows a claim of CTL: a counterexample, or a witness.

Clarke, Grumberg, McMillan and Zhao, "Efficient Generation of Counterexamples and Witnesses in Symbolic Model
Checking" (1995). One path can follow only one E formula at a time, and says nothing of an A formula. So it comes with
the LTL formula that it does show, which replay then checks on the model.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Generic

from bmc.circuit.gates import TRUE
from bmc.circuit.system import Run
from bmc.engines.branching.labelling import Claim, Labelling, path_sought
from bmc.engines.branching.space import S, Space
from bmc.engines.engine import Work
from bmc.sat.query import Query
from ltl import formula as ltl
from ltl.formula import A, Formula


class Path(Generic[S]):
    """Grows at its end. Until it has taken a step, it may still start in any state of `end`."""

    def __init__(self, space: Space[S], start: S) -> None:
        self._space, self.end = space, start
        #: Each state that it has left, with the justice condition that the step meets.
        self._left: list[tuple[S, int]] = []
        self._loop_start: int | None = None

    @property
    def loops(self) -> bool:
        return self._loop_start is not None

    def follow(self, way: list[S]) -> None:
        """`way` starts in a state of `end`."""
        self._left += [(state, TRUE) for state in way[:-1]]
        self.end = way[-1]

    def go_to(self, goal: S, hold: S) -> Work[bool]:
        """Takes a shortest way through `hold`, if there is one."""
        rings = yield from self._space.rings(self.end, hold, goal)
        if arrived := rings[-1] & goal:
            self.follow((yield from self._space.way_back(rings, hold, arrived)))
        return bool(arrived)

    def step_into(self, goal: S, condition: int = TRUE) -> Work[None]:
        space = self._space
        target = space.pick((yield from space.successors(self.end, condition)) & goal)
        self._left.append((space.pick((yield from space.predecessors(target, self.end, condition))), condition))
        self.end = target

    def loop_within(self, hold: S) -> Work[None]:
        """Ends in a fair cycle. A lap that cannot get back has sunk to a lower component, and tries again there."""
        space = self._space
        core = yield from space.fair_core(hold)
        yield from self.go_to(core, hold)
        while True:
            start, self._loop_start = self.end, len(self._left)
            for _, response in space.system.compassion:
                yield from self.go_to(core & (yield from space.where(response)), core)
            for condition in space.justice:
                yield from self.go_to((yield from space.predecessors(core, core, condition)), core)
                back = yield from space.predecessors(start, self.end, condition)
                yield from self.step_into(start if back else core, condition)
            rings = yield from space.rings(self.end, core, start)
            if rings[-1] & start:
                return self.follow((yield from space.way_back(rings, core, start)))
            # The state furthest away is a good guess at the lowest component.
            del self._left[self._loop_start :]
            self.end = start
            yield from self.go_to(rings[-1] & core or rings[-2] & core, core)

    def run(self) -> Work[Run]:
        """Asks a solver for the inputs of each step, since sets of states do not keep them."""
        space, system = self._space, self._space.system
        steps = [*self._left, (space.pick(self.end), TRUE)]
        states = [(space.true_latches(state), condition) for state, condition in steps]
        query, inputs = Query(system.circuit, system.step_constraints), []
        for (here, condition), (there, _) in pairwise(states):
            step = [latch if latch in here else -latch for latch in system.latches]
            step += [function if latch in there else -function for latch, function in system.latches.items()]
            inputs.append(query.completion([*step, condition], system.inputs))
            yield
        return Run(states[0][0], tuple(inputs), self._loop_start)


class Demonstration(Generic[S, A]):
    """Shows a claim that is right in each state of `start`. They are all fair."""

    def __init__(self, labelling: Labelling[S, A], start: S) -> None:
        self._labelling, self._space = labelling, labelling.space
        self.path = Path(labelling.space, start)
        #: The path shows all of the claim, so that replay alone confirms it.
        self.is_complete = True
        #: Some E formula was followed. Otherwise the path is one state and no more.
        self.has_moved = False
        self._about_paths: set[Formula[A]] = set()
        self._showable: set[Claim[A]] = set()
        #: From the outside in, what makes the LTL formula of the whole path from that of its rest.
        self._contexts: list[Callable[[Formula[A]], Formula[A]]] = []

    def show(self, claim: Claim[A]) -> Work[Formula[A]]:
        """Builds `path`, and returns an LTL formula that it satisfies."""
        self._about_paths, self._showable = _classify(claim.formula)
        claims = [claim]
        while claims:
            claims = yield from self._show_all(claims)
        shown: Formula[A] = ltl.Truth(True)
        for context in reversed(self._contexts):
            shown = context(shown)
        return shown

    def _show_all(self, claims: list[Claim[A]]) -> Work[list[Claim[A]]]:
        """The claims are right at the path's end. Follows one of them, and returns what is then left to show."""
        followed = next((claim for claim in claims if claim in self._showable), None)
        others = [self._as_ltl(claim) for claim in claims if claim is not followed]
        self._contexts.append(lambda rest: ltl.And((*others, rest)))
        if followed is None:
            return []
        if isinstance(followed.formula, ltl.AllPaths | ltl.SomePath):
            self.has_moved = True
            return (yield from self._show_path(*path_sought(followed.formula)))
        for case in sorted(_cases(followed), key=self._preference):
            end = self.path.end
            for claim in case:
                end = end & self._labelling.states(claim)
            if end:
                self.path.end = end
                return case
        raise AssertionError("a claim is right in one of its cases")

    def _preference(self, case: list[Claim[A]]) -> int:
        """First a case that needs no path, then one that a path can show."""
        return sum(2 - (claim in self._showable) for claim in case if claim.formula in self._about_paths)

    def _show_path(self, operator: type, operands: list[Claim[A]]) -> Work[list[Claim[A]]]:
        space, path, states = self._space, self.path, self._labelling.states
        first, last = operands[0], operands[-1]
        goal = states(last) & (yield from space.fair())
        if operator is ltl.Next:
            yield from path.step_into(goal)
            self._contexts.append(ltl.Next)
            return [last]
        if operator is ltl.Eventually:
            yield from path.go_to(goal, space.reachable)
            self._contexts.append(ltl.Eventually)
            return [last]
        if operator is ltl.Until:
            yield from path.go_to(goal, states(first))
            self._contexts.append(partial(ltl.Until, self._as_ltl(first)))
            return [last]
        held = self._as_ltl(last)
        if operator is ltl.Release and (yield from path.go_to(goal & states(first), states(last))):
            self._contexts.append(partial(ltl.Until, held))
            return [first, last]
        yield from path.loop_within(states(last))
        self._contexts.append(lambda _: ltl.Always(held))
        return []

    def _as_ltl(self, claim: Claim[A]) -> Formula[A]:
        if claim.formula in self._about_paths:
            self.is_complete = False
            return ltl.Truth(True)
        return claim.formula if claim.holds else ltl.Not(claim.formula)


def can_be_shown(claim: Claim[A]) -> bool:
    """Whether a path could show more of the claim than its first state does."""
    return claim in _classify(claim.formula)[1]


def _classify(formula: Formula[A]) -> tuple[set[Formula[A]], set[Claim[A]]]:
    """The subformulas that have a path quantifier, and the claims about them that begin with some path."""
    about_paths: set[Formula[A]] = set()
    showable: set[Claim[A]] = set()
    for node in ltl.subformulas(formula):
        if isinstance(node, ltl.AllPaths | ltl.SomePath):
            about_paths.add(node)
            showable.add(Claim(node, isinstance(node, ltl.SomePath)))
        elif not about_paths.isdisjoint(node.operands) and not isinstance(node, ltl.FUTURE_OPERATORS):
            about_paths.add(node)
            for claim in (Claim(node), Claim(node, False)):
                if any(part in showable for case in _cases(claim) for part in case):
                    showable.add(claim)
    return about_paths, showable


def _cases(claim: Claim[A]) -> list[list[Claim[A]]]:
    """A claim about a connective is right just if all the claims of some case are."""
    node, holds = claim
    match node:
        case ltl.Not(operand):
            return [[Claim(operand, not holds)]]
        case ltl.Iff(left, right):
            return [[Claim(left, value), Claim(right, value == holds)] for value in (True, False)]
        case ltl.Implies(left, right):
            parts = [Claim(right, holds), Claim(left, not holds)]
        case _:
            parts = [Claim(part, holds) for part in node.operands]
    return [parts] if isinstance(node, ltl.And) == holds else [[part] for part in parts]
