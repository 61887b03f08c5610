"""What the checker reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from kripke.model import Spec
from kripke.trace import Trace, Valuation

if TYPE_CHECKING:
    from bmc.evidence.certificate import Certificate

Verdict = Literal["true", "false", "unknown", "unsupported", "computed"]
#: The answer to a COMPUTE.
DelayValue = int | Literal["infinity", "undefined"]


class StateSpace(NamedTuple):
    """The size of a model. A state is a value for each VAR and FROZENVAR; inputs are no part of it."""

    reachable: int
    #: Every valuation that the declared types allow.
    total: int
    #: How many distances from the initial states there are, 0 included, as NuSMV counts.
    diameter: int


class StateLabels(NamedTuple):
    """Which states satisfy each subformula of a CTL spec. The numbers are positions in `states`."""

    #: The reachable states, in order of their distance from the start.
    states: tuple[Valuation, ...]
    initial: tuple[int, ...]
    #: Where an infinite fair path starts. A spec is judged in the initial states that are among these.
    fair: tuple[int, ...]
    #: By the subformula's text. Operands come first, and the whole formula last.
    satisfying: dict[str, tuple[int, ...]]


class BoundStats(NamedTuple):
    """What one bound cost. `variables` and `clauses` are the size of ψ_k in the solver; effort is for k alone."""

    k: int
    result: Literal["sat", "unsat", "unknown"]
    decided_by: Literal["solver", "simplification"]
    variables: int = 0
    clauses: int = 0
    decisions: int = 0
    conflicts: int = 0
    propagations: int = 0
    restarts: int = 0
    encode_seconds: float = 0.0
    solve_seconds: float = 0.0


class Notice(NamedTuple):
    """A warning. `kind` is a stable word such as dead-end, no-initial-state, no-fair-path or vacuous."""

    kind: str
    message: str
    trace: Trace | None = None


@dataclass(frozen=True, slots=True)
class SpecResult:
    spec: Spec
    verdict: Verdict
    #: The counterexample's k, else the last k searched.
    bound: int | None = None
    #: The argument behind `true`.
    proof: str | None = None
    #: The counterexample, already replayed on the model.
    trace: Trace | None = None
    #: Why the verdict is `unknown` or `unsupported`, and what was established.
    reason: str | None = None
    bounds: tuple[BoundStats, ...] = ()
    warnings: tuple[Notice, ...] = ()
    #: The inductive invariant behind `true`, where the argument has one.
    certificate: Certificate | None = None
    #: Ctrl-C stopped the check. Callers should stop too, and keep what they have.
    interrupted: bool = False
    #: The independent check that the verdict passed; None if it rests on the engine that found it.
    confirmed_by: str | None = None
    #: A path that shows a true existential CTL spec, or that ends with a COMPUTE's delay. It has been replayed.
    witness: Trace | None = None
    #: With the verdict `computed`.
    value: DelayValue | None = None
