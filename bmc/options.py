"""What the checker is asked to do. Options are validated as they are made, and raise ValueError."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import inf

from bmc.result import BoundStats

#: `auto` starts on MiniSat and moves to CaDiCaL once a problem proves hard.
SOLVERS = ("auto", "cadical", "minisat", "glucose")
DEFAULT_BOUND = 10


@dataclass(frozen=True, slots=True)
class Options:
    #: A row of `bmc.strategy.table`, which refuses a name that it does not have.
    engine: str = "auto"
    #: The last k to search. Without it a search that only refutes stops at DEFAULT_BOUND, and the others go on.
    bound: int | None = None
    #: Seconds for each spec. None and inf are no limit.
    timeout: float | None = None
    solver: str = "auto"
    #: False turns off every reduction, such as the cone of influence, so that the solver sees the whole ψ_k.
    simplify: bool = True
    #: A hint to `exhaustive`: no run comes to rest in fewer steps. A wrong hint costs time, never a verdict.
    horizon: int = 0
    #: Called after each bound.
    progress: Callable[[BoundStats], None] | None = None
    #: False skips the second opinion on `true`, for a caller that has one of its own. Certificates are still checked.
    confirm: bool = True

    def __post_init__(self) -> None:
        require_one_of(SOLVERS, "solver", self.solver)
        if self.bound is not None and (not isinstance(self.bound, int) or self.bound < 0):
            raise ValueError(f"bound must be a whole number from 0 up, not {self.bound!r}")
        if self.timeout is not None and not self.timeout > 0:
            raise ValueError(f"timeout must be above 0, not {self.timeout!r}")
        if self.timeout == inf:
            object.__setattr__(self, "timeout", None)


def require_one_of(known: Collection[str], what: str, chosen: object) -> None:
    if not isinstance(chosen, str) or chosen not in known:
        raise ValueError(f"{what} must be one of {', '.join(known)}, not {chosen!r}")
