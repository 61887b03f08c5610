"""Warnings of the branches that no run of a valid plan takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from bmc.result import Notice, SpecResult
from kripke.deadline import TimeLimitReached, time_limit
from kripke.evaluation.evaluator import Evaluator
from kripke.expr import any_of, negate
from kripke.model import Spec
from kripke.text.limits import deep_recursion
from ltl.formula import Always, Atom
from translator.compile.control.branching import FlowSequencer
from translator.flow import Arm

_SECONDS = 2.0


@deep_recursion()
def dead_branches(sequencer: FlowSequencer, seen: Iterable[int], check: Callable[[Spec], SpecResult]) -> list[Notice]:
    """`seen` holds moves that some run makes. Each warning is proved, and there is none if that takes too long."""
    moves = sequencer.graph.moves
    doubtful: dict[Arm, list[int]] = {}
    for number, move in enumerate(moves):
        if move.arm is not None:
            doubtful.setdefault(move.arm, []).append(number)
    with suppress(TimeLimitReached), time_limit(_SECONDS):
        while True:
            taken = {moves[number].arm for number in seen}
            doubtful = {arm: numbers for arm, numbers in doubtful.items() if arm not in taken}
            if not doubtful:
                break
            watched = [number for numbers in doubtful.values() for number in numbers]
            never = Always(Atom(negate(any_of([sequencer.enabled[number] for number in watched]))))
            answer = check(Spec("ltl", never, "no run takes these branches"))
            if answer.verdict == "true":
                return [_notice(arm) for arm in doubtful if arm.within not in doubtful]
            if answer.trace is None:
                break
            states = map(Evaluator, answer.trace.states)
            seen = [number for state in states for number in watched if state.value(sequencer.enabled[number])]
    return []


def _notice(arm: Arm) -> Notice:
    place = f"line {arm.where.line}" if arm.where else arm.origin.split(":", 2)[-1]
    return Notice("dead-branch", f"{place}: " * bool(place) + f"no run takes {arm.words}")
