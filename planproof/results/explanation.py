"""ψ_k for one spec, part by part, and the search that led up to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from bmc.result import BoundStats, Notice
from kripke.model import Model, Spec
from kripke.text.source import Source
from kripke.trace import Trace
from planproof.results.plan import PlanData

if TYPE_CHECKING:
    from bmc.export.inspection import Core, Growth, PartKey, PartKind

_SUBSCRIPTS = str.maketrans("0123456789i", "₀₁₂₃₄₅₆₇₈₉ᵢ")


def subscript(time: int | str) -> str:
    return str(time).translate(_SUBSCRIPTS)


def part_title(key: PartKey) -> str:
    kind, time = key
    step = f"Trans(s{subscript(time)}, s{subscript(time + 1)})"
    return {"init": "Init(s₀)", "trans": step, "loop": "Loop", "property": "¬Prop"}[kind]


class Part(NamedTuple):
    """One conjunct of ψ_k."""

    kind: PartKind
    #: For `trans`, the time of the state that the step leaves.
    time: int
    #: Lines for a person, summarised if they are many or long. Empty for a later Trans, which repeats the first.
    formula: tuple[str, ...]
    variables: int
    clauses: int
    #: The first few clauses, by their variables' short names.
    sample: tuple[str, ...]

    @property
    def title(self) -> str:
        return part_title((self.kind, self.time))


#: What was added to the model, so that the spec is about reaching a bad state.
Reduction = Literal["none", "monitor", "liveness"]


class InductionRound(NamedTuple):
    """One k. Its base case holds, since the spec does."""

    k: int
    step_holds: bool
    #: k good states and then a bad one, which no run reaches. None unless the reduction is `none`.
    counterexample: Trace | None


class Proofs(NamedTuple):
    """k-induction and IC3 on a true spec, as far as each got."""

    reduction: Reduction
    induction: tuple[InductionRound, ...]
    #: Whether the step case holds only of states that all differ.
    simple_paths: bool
    #: After each round of IC3, the clauses of each frame from frame 1.
    frames: tuple[tuple[tuple[str, ...], ...], ...]
    #: None if IC3 did not finish.
    invariant: tuple[str, ...] | None


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class ExplanationData:
    input: str
    spec: Spec
    #: What `check` or `verify` says. It does not depend on `bound`.
    verdict: str
    #: The proof, counterexample or failure behind the verdict, in a sentence.
    summary: str
    encoding: str
    parts: tuple[Part, ...]
    #: The DEFINEs that the parts use.
    definitions: tuple[str, ...]
    #: The meaning of each short name in the parts' samples that is not a bit of the model.
    legend: Mapping[str, str]
    bounds: tuple[BoundStats, ...]
    #: The replayed traces of satisfiable bounds, and the cores of unsatisfiable ones. A long search skips some.
    traces: Mapping[int, Trace]
    cores: Mapping[int, Core]
    growth: Sequence[Growth]
    #: For a model's spec that is true.
    proofs: Proofs | None
    warnings: tuple[Notice, ...]
    model: Model
    source: Source | None
    #: None for a model.
    plan: PlanData | None

    @property
    def bound(self) -> int:
        """The k of the formula that is explained."""
        return self.bounds[-1].k

    @property
    def result(self) -> str:
        """`sat`, `unsat` or `unknown`. It describes ψ_k, and is not a verdict."""
        return self.bounds[-1].result

    @property
    def trace(self) -> Trace | None:
        """The assignment that satisfies ψ_k, decoded and replayed on the model."""
        return self.traces.get(self.bound)

    @property
    def core(self) -> tuple[str, ...] | None:
        """The titles of parts that are unsatisfiable without the others."""
        return tuple(map(part_title, self.cores[self.bound].parts)) if self.bound in self.cores else None
