"""Whether the model has exactly one run, and what it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bmc.checker import Checker
from kripke.deadline import check_time
from kripke.expr import TRUE, Var, negate
from kripke.model import Model
from kripke.trace import Trace, Valuation
from planproof.llm.audit.questions.probe import Probe, agree, some_change
from planproof.llm.audit.questions.variants import clocked, follows
from translator.task import Untranslatable

_NAMES_SHOWN = 8
#: Without it, a repair would settle by a guess what the plan must cope with either way.
_UNLESS_OPEN = ", unless the text itself leaves that open: such a text needs the `llm-task` translator"


def state_variables(model: Model) -> list[Var]:
    return [var for var in model.variables if var.role != "input"]


def only_start(model: Model) -> Valuation:
    starts = Probe(model, 0)
    first = starts.reach(TRUE)
    if first is None:
        reason = "the model has no initial state: its initial conditions contradict one another"
        raise Untranslatable(reason, "no-initial-state")
    start = first.initial
    if loose := _loose(model, [start], lambda others: starts.reach(negate(agree(others, start)))):
        reason = f"the model leaves open the initial value of {loose}; give each one"
        raise Untranslatable(reason + _UNLESS_OPEN, "nondeterministic")
    return start


def only_run(model: Model, bound: int) -> Sequence[Valuation] | None:
    """The states up to the one that repeats for ever. None if no run comes to rest within `bound` steps."""
    resting = Probe(model, bound).reach(negate(some_change(state_variables(model))))
    if resting is None:
        return None
    run = resting.states[: max(resting.steps, 1)]
    # Another run would part from this one at the latest on the step that repeats its last state.
    timed, clock = clocked(model, len(run) - 1)
    runs = Probe(timed, len(run))
    if loose := _loose(model, run, lambda others: runs.reach(negate(follows(clock, others, run)))):
        reason = f"the model leaves open the next value of {loose}; a fact that no step changes must keep its value"
        raise Untranslatable(reason + _UNLESS_OPEN, "nondeterministic")
    return run


def has_dead_end(model: Model) -> bool:
    if not (model.trans or model.invar):
        return False
    warnings = Checker(model).model_warnings()
    check_time()
    return any(notice.kind == "dead-end" for notice in warnings)


def _loose(model: Model, run: Sequence[Valuation], stray: Callable[[list[Var]], Trace | None]) -> str:
    """The names of the variables that are first to part from `run`. `stray` finds a path on which one does."""
    others, loose, when = state_variables(model), list[str](), None
    while len(loose) < _NAMES_SHOWN and (path := stray(others)) and when in (None, path.steps):
        when = path.steps
        found, expected = path.states[-1], run[min(when, len(run) - 1)]
        loose += [var.name for var in others if found[var.name] != expected[var.name]]
        others = [var for var in others if var.name not in loose]
    return ", ".join(loose[:_NAMES_SHOWN]) + (" and more" if len(loose) > _NAMES_SHOWN else "")
