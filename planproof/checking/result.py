"""What checking a model reports. It is plain data, so it pickles and outlives the model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from planproof.reports.json_data import bounds_json, envelope, notice_json, trace_json, valuation_json

if TYPE_CHECKING:
    from bmc.result import BoundStats, Notice, Verdict
    from kripke.model import SpecKind
    from kripke.trace import Trace, Valuation


@dataclass(frozen=True, slots=True)
class CheckedSpec:
    """The answer for one spec. It has no truth value, since `unknown` is neither: compare `verdict`, or use `holds`."""

    #: Counts from 0 all of the model's specs, and then those that were given beside it.
    number: int
    kind: SpecKind
    text: str
    verdict: Verdict
    name: str | None = None
    #: The dotted path of the module instance; empty for main.
    instance: str = ""
    #: Counts from 0, in file order, the specs of one kind in one instance.
    ordinal: int = 0
    #: None for a spec that is not in the model's file.
    line: int | None = None
    #: The counterexample's k, else the last k searched.
    bound: int | None = None
    #: The argument behind `true`.
    proof: str | None = None
    #: Why the verdict is `unknown` or `unsupported`, and what was established.
    reason: str | None = None
    warnings: tuple[Notice, ...] = ()
    #: The counterexample, already replayed on the model.
    trace: Trace | None = field(default=None, repr=False)
    #: For each state of the counterexample or witness, the values of the DEFINEs that the spec names, if any.
    defines: tuple[Valuation, ...] = field(default=(), repr=False)
    bounds: tuple[BoundStats, ...] = field(default=(), repr=False)
    #: The inductive invariant behind `true`, if it was asked for and the argument has one.
    certificate: str | None = field(default=None, repr=False)
    seconds: float = field(default=0.0, repr=False, compare=False)
    #: Ctrl-C came before the work on this spec was done.
    interrupted: bool = field(default=False, repr=False)
    #: The independent check that the verdict passed; None if it rests on the engine that found it.
    confirmed_by: str | None = None
    #: A path that shows a true existential CTL spec, already replayed on the model.
    witness: Trace | None = field(default=None, repr=False)

    @property
    def holds(self) -> bool:
        """Whether the verdict is `true`."""
        return self.verdict == "true"

    def __bool__(self) -> bool:
        raise TypeError("a spec may be neither true nor false; test spec.holds or compare spec.verdict")

    def __str__(self) -> str:
        from planproof.reports.text.check import spec_text

        return spec_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.notebook import fragment

        return fragment(self)

    def to_json(self) -> dict[str, Any]:
        """One member of `specs` in the output of `planproof check --json`."""
        return {
            "number": self.number,
            "name": self.name,
            "kind": self.kind,
            "instance": self.instance,
            "ordinal": self.ordinal,
            "line": self.line,
            "text": self.text,
            "verdict": self.verdict,
            "bound": self.bound,
            "proof": self.proof,
            "confirmed_by": self.confirmed_by,
            "reason": self.reason,
            "warnings": [notice_json(notice) for notice in self.warnings],
            "seconds": round(self.seconds, 6),
            "trace": self.trace and trace_json(self.trace),
            "witness": self.witness and trace_json(self.witness),
            "defines": [valuation_json(values) for values in self.defines],
            "bounds": bounds_json(self.bounds),
        }


@dataclass(frozen=True, slots=True)
class CheckResult:
    """The answers for one model. Iterate over it, or look a spec up by its name or its number."""

    #: The path as given, or `<text>` or `<model>`.
    input: str
    specs: tuple[CheckedSpec, ...]
    #: About the model as a whole. Each spec has its own as well.
    warnings: tuple[Notice, ...] = ()
    #: Ctrl-C stopped the check. The specs that were not reached are `unknown`.
    interrupted: bool = False

    @property
    def verdict(self) -> Verdict:
        """`false` if any spec is, else `unknown` if any is undecided or unsupported, else `true`."""
        verdicts = {spec.verdict for spec in self.specs}
        return "false" if "false" in verdicts else "unknown" if verdicts - {"true"} else "true"

    @property
    def holds(self) -> bool:
        """Whether every spec is true."""
        return self.verdict == "true"

    def __bool__(self) -> bool:
        raise TypeError("a CheckResult has three verdicts; test result.holds or compare result.verdict")

    def __iter__(self) -> Iterator[CheckedSpec]:
        return iter(self.specs)

    def __getitem__(self, key: int | str) -> CheckedSpec:
        found = [spec for spec in self.specs if key in (spec.number, spec.name, f"{spec.instance}.{spec.name}")]
        if len(found) != 1:
            raise KeyError(f"{key!r} names {len(found)} of the specs that were checked")
        return found[0]

    def __str__(self) -> str:
        from planproof.reports.text.check import result_text

        return result_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.notebook import fragment

        return fragment(self)

    def to_json(self) -> dict[str, Any]:
        """The object that `planproof check --json` prints. Its `warnings` include those of the specs."""
        data = envelope(self.input, self.warnings)
        for spec in self.specs:
            data["warnings"] += [notice_json(notice) | {"spec": spec.number} for notice in spec.warnings]
        return data | {"verdict": self.verdict, "specs": [spec.to_json() for spec in self.specs]}
