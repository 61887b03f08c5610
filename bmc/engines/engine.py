"""What an engine is, and the evidence that it returns. An engine claims no more than it has shown."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from bmc.circuit.system import Run
from bmc.evidence.proofs import AtRest, Evidence, OnlyRun, StateList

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

        Raises OutOfTime at the deadline. The next call then takes the work up again.
        """
