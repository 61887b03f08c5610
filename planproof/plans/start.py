"""With no initial state every spec is true, so `valid` needs a start to be shown."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from kripke.expr import FALSE
from kripke.model import Spec
from ltl.formula import Always, Atom
from planproof.plans.result import VerifyResult, undecided
from translator.compile import CompiledTask
from translator.simulate.states.state import Start

if TYPE_CHECKING:
    from bmc.checker import Checker

_NO_START = "what is assumed about the initial state is contradictory, so the plan has no run to verify"


def some_start(result: VerifyResult, compiled: CompiledTask, checker: Checker) -> Start | VerifyResult:
    """Values of the unknown facts that meet the assumptions, or else `result` with the reason why there are none."""
    if not compiled.model.init:
        return {}
    from translator.compile.diagnosis import start_of

    control = checker.check(Spec("ltl", Always(Atom(FALSE)), "G FALSE"))
    if control.verdict == "true":
        return replace(result, reason=_NO_START, category="no-initial-state")
    return undecided(result, control) if control.trace is None else start_of(compiled, control.trace)
