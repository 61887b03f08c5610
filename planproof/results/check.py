"""The answers for a model. They pickle, and outlive the model."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bmc.result import BoundStats, DelayValue, Notice, StateLabels, Verdict
from kripke.model import SpecKind
from kripke.trace import Trace, Valuation

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class SpecData:
    """A field that `bmc.result.SpecResult` has too is copied from there."""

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
    #: A path that shows a true existential CTL spec, or that ends with a COMPUTE's delay. It has been replayed.
    witness: Trace | None = field(default=None, repr=False)
    #: With the verdict `computed`: a number of steps, `infinity` or `undefined`.
    value: DelayValue | None = None
    #: The states that satisfy each subformula of a CTL spec, if they were asked for and the model is small.
    subformulas: StateLabels | None = field(default=None, repr=False)

    @property
    def holds(self) -> bool:
        """Whether the verdict is `true`."""
        return self.verdict == "true"

    def bounds_array(self) -> NDArray[Any]:
        """`bounds` as a structured numpy array, with a row for each bound: `spec.bounds_array()["conflicts"]`."""
        import numpy

        widest = BoundStats(0, "unknown", "simplification")
        columns = [(name, numpy.asarray(value).dtype) for name, value in widest._asdict().items()]
        return numpy.array(list(self.bounds), columns)

    def __bool__(self) -> bool:
        raise TypeError("a spec may be neither true nor false; test spec.holds or compare spec.verdict")


@dataclass(frozen=True, slots=True)
class CheckData:
    #: The path as given, or `<text>` or `<model>`.
    input: str
    specs: tuple[SpecData, ...]
    #: About the model as a whole. Each spec has its own as well.
    warnings: tuple[Notice, ...] = ()
    #: Ctrl-C stopped the check. The specs that were not reached are `unknown`.
    interrupted: bool = False

    @property
    def verdict(self) -> Verdict:
        """`false` if any spec is, else `unknown` if any is undecided or unsupported, else `true`."""
        verdicts = {spec.verdict for spec in self.specs}
        return "false" if "false" in verdicts else "unknown" if verdicts - {"true", "computed"} else "true"

    @property
    def holds(self) -> bool:
        """Whether every spec is true or computed."""
        return self.verdict == "true"

    def __bool__(self) -> bool:
        raise TypeError("a CheckResult has three verdicts; test result.holds or compare result.verdict")
