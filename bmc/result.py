"""What the checker reports."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from kripke.model import Spec
from kripke.trace import Trace

if TYPE_CHECKING:
    from bmc.evidence.certificate import Certificate

Verdict = Literal["true", "false", "unknown", "unsupported"]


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
    #: A path that shows a true existential CTL spec, already replayed on the model.
    witness: Trace | None = None
