"""k-induction and IC3 on a spec that holds, watched round by round. They run on the whole system, with no reduction."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from bmc.circuit.system import Run
from bmc.encodings.tableau import Reachability
from bmc.engines.engine import Engine, Found, Proved
from bmc.engines.ic3.algorithm import Ic3
from bmc.engines.induction import Induction
from bmc.evidence.certificate import Certificate
from bmc.options import Options
from bmc.sat.solver import OutOfTime
from bmc.sat.tseitin import Clause

T = TypeVar("T")

MOST_ROUNDS = 20


class Reachable(Exception):
    """A bad state can be reached, so this question gives no proof."""


class Watched(NamedTuple, Generic[T]):
    rounds: list[T]
    #: Checked by fresh solvers. None if the rounds or the time ran out.
    certificate: Certificate | None


def watch_induction(question: Reachability, seconds: float) -> Watched[Run | None]:
    """For each k from 1, the path that refutes the step case, or None where it holds."""
    engine = Induction(question, Options())
    return _watched(engine, lambda proved: None if proved else engine.counterexample_to_induction(), seconds)


def watch_ic3(question: Reachability, seconds: float) -> Watched[list[tuple[Clause, ...]]]:
    """After each round, the clauses of each frame from frame 1."""
    engine = Ic3(question)
    return _watched(engine, lambda _: engine.clauses_by_frame(), seconds)


def _watched(engine: Engine, look: Callable[[bool], T], seconds: float) -> Watched[T]:
    deadline = monotonic() + seconds
    rounds: list[T] = []
    with suppress(OutOfTime):
        while len(rounds) < MOST_ROUNDS:
            outcome = engine.step(deadline)
            if isinstance(outcome, Found):
                raise Reachable
            if isinstance(outcome, Proved):
                assert outcome.certificate is not None
                outcome.certificate.check(deadline + seconds)
                return Watched([*rounds, look(True)], outcome.certificate)
            # An engine may also pause in the middle of a round, when time is up.
            if monotonic() >= deadline:
                break
            rounds.append(look(False))
    return Watched(rounds, None)
