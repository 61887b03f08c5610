"""Why a true spec holds at every depth: the rounds of k-induction and of IC3, in the model's names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import System
from bmc.encodings.tableau import Reachability, fair_product, has_finite_witnesses, prefix_product
from bmc.engines.liveness.liveness_to_safety import closed_lasso
from bmc.export.proof_rounds import Reachable, watch_ic3, watch_induction
from bmc.lowering.codes import OneHotCode
from bmc.lowering.model import LoweredModel
from kripke.expr import Var
from kripke.text.diagnostics import InternalError
from kripke.values import RangeDomain, Value
from ltl.formula import Formula
from planproof.reports.text.trace import value_text
from planproof.results.explanation import InductionRound, Proofs, Reduction

_WIDEST_DECODED, _MOST_LISTED_VALUES = 8, 6


def proofs_of(lowered: LoweredModel, system: System, formula: Formula[int], is_invar: bool, seconds: float) -> Proofs:
    """The spec must be true. Each method gets `seconds`."""
    for reduction, question in _questions(lowered, system, formula, is_invar):
        with suppress(Reachable):
            induction, ic3 = watch_induction(question, seconds), watch_ic3(question, seconds)
            named = cache(_ClauseNames(lowered).text)
            # A path of a larger system would show too little of itself in the model's variables.
            traces = [lowered.trace(run) if run and reduction == "none" else None for run in induction.rounds]
            return Proofs(
                reduction,
                tuple(InductionRound(k, run is None, traces[k - 1]) for k, run in enumerate(induction.rounds, 1)),
                bool(induction.certificate and induction.certificate.distinct),
                tuple(tuple(tuple(sorted(set(map(named, frame)))) for frame in frames) for frames in ic3.rounds),
                None if ic3.certificate is None else tuple(sorted(set(map(named, ic3.certificate.clauses)))),
            )
    raise InternalError("the spec was found true, but a proof engine refutes it")


def _questions(
    lowered: LoweredModel, system: System, formula: Formula[int], is_invar: bool
) -> Iterator[tuple[Reduction, Reachability]]:
    """A prefix that breaks an LTL spec may lead nowhere, and then only the question about fair paths has a proof."""
    if has_finite_witnesses(formula):
        question = prefix_product(system, formula)
        yield "none" if len(question.system.latches) == len(lowered.system.latches) else "monitor", question
    if not is_invar:
        yield "liveness", closed_lasso(fair_product(system, formula))[0]


class _ClauseNames:
    """The literals on one variable's bits become one condition on its value, if that is short."""

    def __init__(self, lowered: LoweredModel) -> None:
        self._lowered = lowered
        self._owners = {leaf: var for var, leaves in lowered.leaves.items() for leaf in leaves}
        self._decoded = cache(self._decode)

    def text(self, clause: Sequence[int]) -> str:
        groups: defaultdict[Var | None, list[int]] = defaultdict(list)
        for literal in clause:
            groups[self._owners.get(abs(literal))].append(literal)
        parts = [
            (self._condition(var, literals) if var else None) or " ∨ ".join(map(self._bit, literals))
            for var, literals in groups.items()
        ]
        return " ∨ ".join(parts) or "FALSE"

    def _bit(self, literal: int) -> str:
        name = self._lowered.circuit.names[abs(literal)]
        return "¬" * (literal < 0) + (f"[{name}]" if " " in name else name)

    def _condition(self, var: Var, literals: list[int]) -> str | None:
        codes = self._decoded(var)
        inside = [value for value, true in codes if not true.isdisjoint(literals)]
        outside = [value for value, true in codes if true.isdisjoint(literals)]
        if not inside or not outside or isinstance(inside[0], bool):
            return None
        fewer, (one, several) = (inside, "=∈") if len(inside) <= len(outside) else (outside, "≠∉")
        if len(fewer) == 1:
            return f"{var.name} {one} {value_text(fewer[0])}"
        if isinstance(var.domain, RangeDomain):
            numbers = sorted(value for value in inside if isinstance(value, int))
            if numbers[-1] == var.domain.low + len(numbers) - 1:
                return f"{var.name} ≤ {numbers[-1]}"
            if numbers[0] == var.domain.high - len(numbers) + 1:
                return f"{var.name} ≥ {numbers[0]}"
        listed = ", ".join(map(value_text, fewer))
        return f"{var.name} {several} {{{listed}}}" if len(fewer) <= _MOST_LISTED_VALUES else None

    def _decode(self, var: Var) -> list[tuple[Value, set[int]]]:
        """Each value, with the literals that its code makes true. Nothing for a variable with too many."""
        code, leaves = self._lowered.codes[var], self._lowered.leaves[var]
        places = range(code.width)
        if isinstance(code, OneHotCode):
            candidates = [{at} for at in places] if code.width <= 2**_WIDEST_DECODED else []
        else:
            numbers = range(2**code.width if code.width <= _WIDEST_DECODED else 0)
            candidates = [{at for at in places if number >> at & 1} for number in numbers]
        return [
            (code.value(ones), {leaf if at in ones else -leaf for at, leaf in enumerate(leaves)})
            for ones in candidates
            if code.legal(self._lowered.circuit, tuple(TRUE if at in ones else FALSE for at in places)) == TRUE
        ]
