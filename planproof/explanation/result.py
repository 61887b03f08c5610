"""What explaining a model or a plan reports."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from bmc.export.dimacs import Meanings, dimacs, drup
from bmc.export.inspection import Core, Growth, PartKey, PartKind, Psi
from bmc.result import BoundStats, Notice
from bmc.sat.solver import OutOfTime
from kripke.model import Model, Spec
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from kripke.trace import Trace
from planproof.reports.json_data import bounds_json, envelope, trace_json
from planproof.reports.text.style import counted, trace_shape

if TYPE_CHECKING:
    from planproof.plans.result import VerifyResult

_LONGEST_TITLE = 300
_SUBSCRIPTS = str.maketrans("0123456789i", "₀₁₂₃₄₅₆₇₈₉ᵢ")


def subscript(time: int | str) -> str:
    return str(time).translate(_SUBSCRIPTS)


def part_title(key: PartKey) -> str:
    kind, time = key
    step = f"Trans(s{subscript(time)}, s{subscript(time + 1)})"
    return {"init": "Init(s₀)", "trans": step, "loop": "Loop", "property": "¬Prop"}[kind]


def spec_title(text: str, instance: str = "") -> str:
    line = " ".join(text.split())
    return line[:_LONGEST_TITLE] + " ..." * (len(line) > _LONGEST_TITLE) + f"  (in {instance})" * bool(instance)


def verdict_summary(trace: Trace | None, proof: str | None, reason: str | None) -> str:
    if trace is not None:
        return f"There is a counterexample of {trace_shape(trace)}."
    if proof is not None:
        return f"Proved by {proof}."
    return f"{reason[:1].upper()}{reason[1:].removesuffix('.')}." if reason else ""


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


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Explanation:
    """ψ_k for one spec, and the search that led up to it."""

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
    warnings: tuple[Notice, ...]
    model: Model
    source: Source | None
    #: None for a model.
    plan: VerifyResult | None
    _psi: Psi = field(kw_only=True)
    _meanings: Meanings = field(kw_only=True)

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

    def __repr__(self) -> str:
        return f"<Explanation of {self.input!r}: {self.result} at bound {self.bound}>"

    def __str__(self) -> str:
        from planproof.reports.text.explain import explanation_text

        return explanation_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.notebook import fragment

        return fragment(self)

    def to_dimacs(self) -> str:
        """ψ_k, which is satisfiable exactly when a counterexample of k steps exists."""
        heading = [
            f"planproof: satisfiable exactly when a counterexample of {counted(self.bound, 'step')} exists",
            f"input: {self.input}",
            f"spec: {spec_title(self.spec.text, self.spec.instance)}",
            f"encoding: {self.encoding}",
        ]
        return dimacs(self._psi, self._meanings, heading)

    def to_drup(self, timeout: float = inf) -> str:
        """A proof that `to_dimacs()` is unsatisfiable. Raises InputError if it is not, or if time runs out."""
        try:
            proof = None if self.result == "sat" else drup(self._psi, monotonic() + timeout)
        except OutOfTime:
            raise InputError.at(None, f"no proof was found in {timeout:g} s; raise the timeout", "limit") from None
        if proof is None:
            raise InputError.at(None, f"bound {self.bound} is satisfiable, so it has no proof; choose a lower bound")
        return proof

    def to_html(self) -> str:
        """One page that needs no other file and no network."""
        from planproof.reports.html.page import explain_page

        return explain_page(self)

    def to_json(self) -> dict[str, Any]:
        """The object that `planproof explain --json` prints."""
        core = self.cores.get(self.bound)
        return envelope(self.input, self.warnings) | {
            "spec": {name: getattr(self.spec, name) for name in ("kind", "name", "instance", "text")},
            "verdict": self.verdict,
            "summary": self.summary,
            "encoding": self.encoding,
            "bound": self.bound,
            "result": self.result,
            "parts": [
                _key_json((kind, time)) | {"formula": list(formula), "variables": variables, "clauses": clauses}
                for kind, time, formula, variables, clauses, _ in self.parts
            ],
            "definitions": list(self.definitions),
            "trace": self.trace and trace_json(self.trace),
            "core": core and {"parts": [_key_json(key) for key in core.parts], "minimal": core.minimal},
            "growth": [row._asdict() for row in self.growth],
            "bounds": bounds_json(self.bounds),
        }


def _key_json(key: PartKey) -> dict[str, Any]:
    return {"kind": key[0], "time": key[1] if key[0] == "trans" else None}
