"""The kinds of evidence that a proof carries. Each is plain data, which other code than the engine's can check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from bmc.circuit.gates import TRUE

if TYPE_CHECKING:
    from bmc.circuit.system import System
    from bmc.engines.explicit.lassos import Graph
    from bmc.evidence.certificate import Certificate, SharedInvariant
    from ltl.formula import Formula


class OnlyRun(NamedTuple):
    """The system has one run, which repeats a state within `steps`, and is no fair path that satisfies the formula."""

    system: System
    formula: Formula[int]
    steps: int


class AtRest(NamedTuple):
    """No path of up to `steps` steps witnesses the formula, and the last of that many steps changes nothing."""

    system: System
    formula: Formula[int]
    steps: int


class StateList(NamedTuple):
    """These are all the reachable states. None is `bad` or, without one, no cycle among them is fair."""

    system: System
    bad: int | None
    #: Each has a 0 or a 1 for each latch.
    states: Sequence[bytes]
    #: The steps between them; empty if there is a `bad`.
    graph: Graph


class Fixpoint(NamedTuple):
    """A search with BDDs came to an end. If the reachable states have a small diagram, they are the `invariant`."""

    invariant: SharedInvariant | None
    #: What no reachable state satisfies.
    bad: int = TRUE


Evidence: TypeAlias = "Certificate | OnlyRun | AtRest | StateList | Fixpoint"
