"""What an engine is, and the evidence that it returns. An engine claims no more than it has shown."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from bmc.circuit.system import Run
from bmc.evidence.proofs import AtRest, Evidence, Fixpoint, OnlyRun, StateList
from bmc.sat.solver import OutOfTime
from kripke.deadline import TimeLimitReached, is_past

if TYPE_CHECKING:
    from bmc.evidence.certificate import Certificate


class Found(NamedTuple):
    """A counterexample. It is replayed on the model before anyone sees it."""

    run: Run
    #: Among the paths that the engine looks at: prefixes, lassos or both.
    shortest: bool = False


class Proved(NamedTuple):
    """There is no counterexample. The evidence lets other code check that."""

    argument: str
    evidence: Evidence

    @property
    def certificate(self) -> Certificate | None:
        """The evidence, if it is an inductive invariant. That kind is always checked, whatever it costs."""
        return None if isinstance(self.evidence, OnlyRun | AtRest | StateList | Fixpoint) else self.evidence


class GaveUp(NamedTuple):
    reason: str


Outcome = Found | Proved | GaveUp


class Engine(Protocol):
    def step(self, deadline: float) -> Outcome | None:
        """Does one more piece of work, such as a bound or a frame; None if that settled nothing.

        At the deadline it returns None or raises OutOfTime. The next call then takes the work up again.
        """


_T = TypeVar("_T")
#: An algorithm written as a generator: it yields wherever it can pause, and returns its result.
Work = Generator[None, None, _T]


class Resumable:
    def __init__(self, work: Work[Outcome]) -> None:
        self._work = work
        self._outcome: Outcome | None = None

    def resume(self) -> Outcome | None:
        """Runs to the next pause. Once the work is done, returns its outcome."""
        if self._outcome is None:
            try:
                next(self._work)
            except StopIteration as stop:
                assert stop.value is not None, "the work ended in an error"
                self._outcome = stop.value
        return self._outcome


class OutOfReach(Exception):
    """The states do not fit the memory, or lie past the bound. Its text is the reason to give for `unknown`."""


OUT_OF_MEMORY = "the states do not fit in memory; PLANPROOF_MAX_MEMORY_MB and PLANPROOF_MAX_BDD_NODES set the limits"


class Stepwise:
    """The engine that does some work, and gives up if that is out of reach."""

    def __init__(self, work: Work[Outcome]) -> None:
        self._work = Resumable(_or_give_up(work))

    def step(self, deadline: float) -> Outcome | None:
        while (outcome := self._work.resume()) is None and not is_past(deadline):
            pass
        return outcome


def _or_give_up(work: Work[Outcome]) -> Work[Outcome]:
    try:
        return (yield from work)
    except OutOfReach as why:
        return GaveUp(str(why))
    except MemoryError:
        return GaveUp(OUT_OF_MEMORY)
    except OutOfTime:
        return GaveUp(str(TimeLimitReached()))


def patiently(action: Callable[[], _T]) -> Work[_T]:
    """Calls `action`. If time runs out, pauses and then calls it again."""
    while True:
        try:
            return action()
        except OutOfTime:
            pass
        yield
