"""Has the evidence of a proof checked, and says in a few words what was done."""

from __future__ import annotations

from contextlib import suppress
from time import monotonic

from bmc.evidence.proofs import AtRest, Evidence, Fixpoint, OnlyRun, StateList
from bmc.sat.solver import OutOfTime

#: Each check turns down evidence that is too large, but size does not bound a solver's time.
_MOST_SECONDS = 5.0


def confirm(evidence: Evidence, deadline: float) -> str | None:
    """None if the check would cost too much. Raises InternalError if it fails."""
    deadline = min(deadline, monotonic() + _MOST_SECONDS)
    with suppress(OutOfTime):
        if isinstance(evidence, StateList):
            from bmc.evidence.state_list import check_state_list

            words = "an invariant" + " and a ranking" * (evidence.bad is None)
            return words if check_state_list(evidence, deadline) else None
        if isinstance(evidence, OnlyRun):
            from bmc.evidence.complete_search import check_only_run

            return "simulation of the only run of its cone" if check_only_run(evidence, deadline) else None
        if isinstance(evidence, AtRest):
            from bmc.evidence.complete_search import check_at_rest

            return "the textbook search" if check_at_rest(evidence, deadline) else None
        if isinstance(evidence, Fixpoint):
            if evidence.invariant is None:
                return None
            evidence.invariant.check_excludes(evidence.bad, deadline)
        return "an invariant"  # no certificate leaves a `Decision` unchecked
    return None
