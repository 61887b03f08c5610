"""The public result of explaining: the data, with methods that call its reports and write ψ_k out."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from bmc.export.dimacs import Meanings, dimacs, drup
from bmc.export.inspection import Psi
from bmc.sat.solver import OutOfTime
from kripke.text.diagnostics import InputError
from planproof.reports.json_data import Json, explanation_json
from planproof.reports.text.style import counted, spec_title
from planproof.results.explanation import ExplanationData

if TYPE_CHECKING:
    from planproof.plans.result import VerifyResult


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Explanation(ExplanationData):
    """ψ_k for one spec, and the search that led up to it."""

    plan: VerifyResult | None
    _psi: Psi
    _meanings: Meanings

    def __repr__(self) -> str:
        return f"<Explanation of {self.input!r}: {self.result} at bound {self.bound}>"

    def __str__(self) -> str:
        from planproof.reports.text.explain import explanation_text

        return explanation_text(self)

    def _repr_html_(self) -> str:
        from planproof.reports.html.page import fragment

        return fragment(self._with_grid())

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

        return explain_page(self._with_grid())

    def to_json(self) -> Json:
        """The object that `planproof explain --json` prints."""
        return explanation_json(self)

    def _with_grid(self) -> Explanation:
        if self.plan is None:
            return self
        from planproof.plans.result import with_grid

        return replace(self, plan=with_grid(self.plan))
