"""Puts questions about sets of states to the engines that have them: CTL, COMPUTE, and how many states there are.

The reachable states are found once, and serve each of the model's specs that depends on no other latches.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from bmc.circuit.concretisation import close_loop, concretise
from bmc.circuit.initial import initial_state
from bmc.circuit.system import Run, System, cone_of_influence
from bmc.engines.branching.delays import max_delay, min_delay
from bmc.engines.branching.labelling import Claim, Labelling
from bmc.engines.branching.paths import Demonstration, Path, can_be_shown
from bmc.engines.branching.space import S, Space, with_compassion_on_states
from bmc.engines.engine import GaveUp, Outcome, Stepwise, Work
from bmc.evidence.proofs import Fixpoint
from bmc.lowering.model import LoweredModel
from bmc.options import Options
from bmc.result import DelayValue
from bmc.strategy.schedule import Slot, next_outcome
from bmc.strategy.table import SMALL_MODEL, Labeller, labellers
from kripke.deadline import job_deadline
from kripke.expr import Expr
from kripke.model import Delay, Spec
from ltl.ctl import ctl_equivalent
from ltl.formula import AllPaths, Always, Atom, Formula, atoms

if TYPE_CHECKING:
    from bmc.evidence.certificate import SharedInvariant

#: A model is taken whole if it has no more latches than this, or if the cone has this share of them anyway.
_FEW_LATCHES, _MOST_OF_THEM = 14, 0.3
_LONGEST_PUMPED_LASSO = 10_000
#: In a slot's terms: the leader's head start, that of bounded search, and that of the engines made for LTL.
_LEAD, _LEAST_DELAY, _SHORTCUT_DELAY = 0.1, 0.015, 0.25


class Answer(NamedTuple):
    value: bool | DelayValue
    argument: str
    space: Space[Any]
    #: A counterexample or a witness, as a run of the whole system.
    run: Run | None = None
    #: The LTL formula that the run satisfies.
    shown: Formula[Expr] | None = None
    #: A run that satisfies `shown` is proof enough.
    is_complete: bool = False
    #: For an invariant that holds in every reachable state.
    evidence: Fixpoint | None = None


class Answered(Exception):
    """Ends a race at once, whichever engines' scheduler gave the winner its turn."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


class Spaces:
    def __init__(self, lowered: LoweredModel, options: Options) -> None:
        self._lowered, self._options = lowered, options
        self._whole = with_compassion_on_states(lowered.system)
        self._made: dict[str, list[Space[Any]]] = {}
        self._in_use: dict[str, Space[Any]] = {}
        self._invariants: dict[Space[Any], SharedInvariant | None] = {}
        #: The engine that answered the last spec. It has the states, so it goes first.
        self._leader: str | None = None

    def slots(self, spec: Spec, beside_others: bool = False) -> dict[str, Slot]:
        """A slot for each engine, by name. It gives up, or raises `Answered`."""

        def work(name: str) -> Work[Outcome]:
            space = yield from self._explored(name, self._relevant_part(spec))
            if spec.delay is not None:
                answer = yield from self._computed(space, spec.delay)
            else:
                assert spec.formula is not None
                answer = yield from self._decided(space, spec.formula)
            raise self._won(name, answer)

        return self._slots(work, lambda labeller: self._delay(labeller, beside_others))

    def shortcuts(self, spec: Spec) -> dict[str, Slot]:
        """For an invariant or an LTL spec, further slots that can only prove it, on the states that all specs share."""
        assert spec.formula is not None
        branching = ctl_equivalent(spec.formula)
        if branching is None or any(atom.reads for atom in atoms(branching)):
            return {}

        def work(name: str) -> Work[Outcome]:
            space = yield from self._explored(name, self._relevant_part(spec))
            labelling = Labelling(space, self._lowered.literal)
            holding = yield from labelling.label(branching)
            failing = (space.reachable if spec.kind == "invar" else space.initial) - holding
            if failing and (spec.kind == "invar" or failing & (yield from space.fair())):
                return GaveUp("no counterexample was found within the limits")
            raise self._won(name, self._proved(labelling, branching))

        wanted, slots = ("bdd", self._leader), self._slots(work, lambda _: _SHORTCUT_DELAY, is_side_bet=True)
        return {f"shared {name}": slot for name, slot in slots.items() if name in wanted}

    def size(self, deadline: float) -> tuple[int, int] | GaveUp:
        """How many states of the model are reachable, and at how many distances from the start."""
        sizes = []

        def work(name: str) -> Work[Outcome]:
            # Any further latch, even one that only remembers, would tell apart what the model does not.
            space = yield from self._explored(name, self._lowered.system.without_fairness(), exactly=True)
            sizes.append((space.count(space.reachable), space.layers))
            return GaveUp("")

        slots, outcome = list(self._slots(work, lambda labeller: self._delay(labeller, False)).values()), None
        while slots and not sizes:
            outcome = next_outcome(slots, deadline)
        assert isinstance(outcome, GaveUp)
        return sizes[0] if sizes else outcome

    def _slots(
        self, work: Callable[[str], Work[Outcome]], delay: Callable[[Labeller], float], is_side_bet: bool = False
    ) -> dict[str, Slot]:
        """A side bet gets an ordinary share of the time, unless its engine leads."""
        leader, self._leader = self._leader, None
        return {
            name: Slot(
                partial(Stepwise, work(name)),
                labeller.weight,
                -_LEAD if name == leader else delay(labeller),
                gains_ground=partial(self._gains_ground, None if is_side_bet and name != leader else name),
            )
            for name, labeller in labellers(self._options.engine).items()
        }

    def _delay(self, labeller: Labeller, beside_others: bool) -> float:
        if len(self._whole.latches) in labeller.suits:
            return _LEAST_DELAY
        return labeller.delay + labeller.deference * beside_others

    def _gains_ground(self, name: str | None) -> bool:
        return name is not None and name in self._in_use and self._in_use[name].gains_ground

    def _won(self, name: str, answer: Answer) -> Answered:
        """On a small model no engine leads: all are quick, and the others give shorter paths and more evidence."""
        self._leader = name if len(self._whole.latches) > SMALL_MODEL else None
        return Answered(answer)

    def _explored(self, name: str, system: System, exactly: bool = False) -> Work[Space[Any]]:
        self._in_use[name] = space = self._space(name, system, exactly)
        yield from space.explored()
        return space

    def _relevant_part(self, spec: Spec) -> System:
        whole = self._whole
        observed = [self._lowered.literal(atom) for each in spec.formulas for atom in atoms(each)]
        if not self._options.simplify or len(whole.latches) <= _FEW_LATCHES:
            return whole
        cone = cone_of_influence(whole, observed)
        # A cone may have an initial state though the whole system has none.
        if len(cone.latches) >= _MOST_OF_THEM * len(whole.latches) or initial_state(whole, job_deadline()) is None:
            return whole
        return cone

    def _space(self, name: str, system: System, exactly: bool = False) -> Space[Any]:
        made, latches = self._made.setdefault(name, []), system.latches.keys()
        for space in made:
            is_same = space.system.latches.keys() == latches
            has_more = space.is_explored and space.system.latches.keys() > latches
            if (is_same or (has_more and not exactly)) and (exactly or space.system.fairness == system.fairness):
                return space
        # One that is half explored would hold its memory for a spec that may never come.
        made[:] = [space for space in made if space.is_explored or space.system is self._whole]
        made.append(labellers(self._options.engine)[name].make(system, self._options.bound))
        return made[-1]

    def _decided(self, space: Space[S], formula: Formula[Expr]) -> Work[Answer]:
        labelling = Labelling(space, self._lowered.literal)
        if not space.initial:
            return Answer(True, "there is no initial state", space)
        failing = space.initial - (yield from labelling.label(formula))
        if not failing and not can_be_shown(Claim(formula)):
            return self._proved(labelling, formula)
        starts = space.initial & (yield from space.fair())
        if not starts:
            return Answer(True, "no initial state has a fair path", space)
        failing = failing & starts
        demonstration = Demonstration(labelling, failing or starts)
        shown = yield from demonstration.show(Claim(formula, not failing))
        answer = Answer(not failing, self._method(space), space)
        if not failing and not demonstration.has_moved:
            return answer
        run = yield from self._on_whole_system(space, demonstration.path)
        if run.loop_start is None and demonstration.path.loops:
            return answer._replace(run=run if failing else None)
        return answer._replace(run=run, shown=shown, is_complete=bool(failing) and demonstration.is_complete)

    def _proved(self, labelling: Labelling[Any, Expr], formula: Formula[Expr]) -> Answer:
        space = labelling.space
        answer = Answer(True, self._method(space), space)
        match formula:
            case AllPaths(Always(Atom() as atom)) | (Atom() as atom) if not labelling.states(Claim(atom, False)):
                return answer._replace(evidence=Fixpoint(self._invariant(space), -self._lowered.literal(atom.value)))
        return answer

    def _invariant(self, space: Space[Any]) -> SharedInvariant | None:
        if space not in self._invariants:
            from bmc.evidence.certificate import SharedInvariant

            literal = space.as_literal(space.reachable)
            self._invariants[space] = None if literal is None else SharedInvariant(space.system, literal)
        return self._invariants[space]

    def _computed(self, space: Space[S], delay: Delay) -> Work[Answer]:
        labelling = Labelling(space, self._lowered.literal)
        start, end = (yield from labelling.label(delay.start)), (yield from labelling.label(delay.end))
        value, way = yield from (min_delay if delay.extreme == "MIN" else max_delay)(space, start, end)
        if not way:
            return Answer(value, self._method(space), space)
        path = Path(space, space.initial)
        yield from path.go_to(way[0], space.reachable)
        path.follow(way)
        return Answer(value, self._method(space), space, (yield from self._on_whole_system(space, path)))

    def _on_whole_system(self, space: Space[S], path: Path[S]) -> Work[Run]:
        """A lasso that would take too many laps to close outside the cone is given without its loop."""
        run, whole, deadline = (yield from path.run()), self._whole, job_deadline()
        if space.system.latches.keys() != whole.latches.keys():
            run = concretise(run, space.system, whole, deadline)
            if run.loop_start is not None:
                closed = close_loop(whole, run, run.steps + _LONGEST_PUMPED_LASSO, deadline)
                return closed or run._replace(loop_start=None)
        return run

    def _method(self, space: Space[S]) -> str:
        if space.system.latches.keys() != self._lowered.system.latches.keys():
            return f"{space.method} on the reachable states"
        count = space.count(space.reachable)
        return f"{space.method} on the {'only reachable state' if count == 1 else f'{count:,} reachable states'}"
