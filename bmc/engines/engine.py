"""What an engine is, and the evidence that it returns. An engine claims no more than it has shown."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from bmc.circuit.system import Run
from bmc.evidence.proofs import AtRest, Evidence, OnlyRun, StateList
from bmc.sat.solver import OutOfTime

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
        return None if isinstance(self.evidence, OnlyRun | AtRest | StateList) else self.evidence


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


def patiently(action: Callable[[], _T]) -> Work[_T]:
    """Calls `action`. If time runs out, pauses and then calls it again."""
    while True:
        try:
            return action()
        except OutOfTime:
            pass
        yield
