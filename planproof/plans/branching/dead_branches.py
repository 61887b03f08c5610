"""Warnings of the branches that no run of a valid plan takes."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from bmc.checker import Checker
from bmc.result import Notice
from bmc.sat.query import Query
from kripke.deadline import TimeLimitReached, time_limit
from kripke.evaluation.evaluator import Evaluator
from kripke.expr import Expr, all_of, any_of, negate
from kripke.model import Spec
from kripke.text.limits import deep_recursion
from ltl.formula import Always, Atom
from translator.compile.control.branching import FlowSequencer
from translator.flow import Arm

#: For the search. A branch that the assertions rule out needs none.
_SECONDS = 2.0


@deep_recursion()
def dead_branches(sequencer: FlowSequencer, seen: Iterable[int], known: Expr, checker: Checker) -> list[Notice]:
    """`seen` holds moves that some run makes, and `known` is a proved invariant. Each warning is proved too."""
    moves, lowered = sequencer.graph.moves, checker.lowered
    taken = {None, *[moves[number].arm for number in seen]}
    ways: dict[Arm, list[Expr]] = {}
    for move, enabled in zip(moves, sequencer.enabled, strict=True):
        if move.arm is not None and move.arm not in taken:
            ways.setdefault(move.arm, []).append(enabled)
    doubtful = {arm: any_of(enabled) for arm, enabled in ways.items()}
    reachable = Query(lowered.circuit, [lowered.literal(known), *lowered.system.known])
    dead = {arm for arm, is_open in doubtful.items() if not reachable.satisfiable([lowered.literal(is_open)])}
    doubtful = {arm: is_open for arm, is_open in doubtful.items() if arm not in dead}
    with suppress(TimeLimitReached), time_limit(_SECONDS):
        while doubtful:
            never = Always(Atom(all_of([known, negate(any_of(doubtful.values()))])))
            answer = checker.check(Spec("ltl", never, "no run takes these branches"))
            if answer.trace is None:
                dead.update(doubtful if answer.verdict == "true" else ())
                break
            for state in map(Evaluator, answer.trace.walk()):
                doubtful = {arm: is_open for arm, is_open in doubtful.items() if not state.value(is_open)}
    dead.update(cut_off := dict.fromkeys(sequencer.graph.cut_off))
    return [_notice(arm) for arm in (*ways, *cut_off) if arm in dead and arm.within not in dead]


def _notice(arm: Arm) -> Notice:
    place = f"line {arm.where.line}" if arm.where else arm.origin.split(":", 2)[-1]
    return Notice("dead-branch", f"{place}: " * bool(place) + f"no run takes {arm.words}")
