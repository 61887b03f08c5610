"""CTL formulas such as `EF p`, whose negation has an LTL equivalent.

Such a formula holds in a state just if some fair path from there violates that LTL formula. A spec must
hold in every initial state that has a fair path, so each is asked in turn. One witness may serve many of them:
those where the same inputs give a path that the formula cannot tell from it.
"""

from __future__ import annotations

from collections.abc import Mapping
from time import monotonic
from typing import NamedTuple

from bmc.circuit.concretisation import close_loop, concretise
from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.initial import initial_state, starting_at, state_literals
from bmc.circuit.simulation import Simulation
from bmc.circuit.system import Run, System, cone_of_influence
from bmc.engines.engine import Found, GaveUp, Proved
from bmc.options import Options
from bmc.sat.query import Query
from bmc.sat.solver import check_clock
from bmc.strategy.decision import Decision, any_fair_path
from bmc.strategy.schedule import Slot
from ltl.formula import Formula, atoms

MOST_SEARCHES = 256
_LONGEST_SHARED_WITNESS = 200
#: Steps that all the witnesses together may grow by, so that their loops close outside the cone too.
_MOST_ADDED_STEPS = 5_000


class Witnessed(NamedTuple):
    """The formula holds. The witnesses are runs of the whole system, and are replayed before anyone is told so."""

    argument: str
    #: One for each search that found one. Empty if a loop would take too long to close on the whole system.
    runs: tuple[Run, ...] = ()


def from_every_start(
    whole: System, formula: Formula[int], options: Options, deadline: float, rivals: Mapping[str, Slot]
) -> Found | Witnessed | GaveUp:
    """Proves that a fair path satisfies `formula` from every initial state, or finds one from which none does."""
    if initial_state(whole, deadline) is None:
        return Witnessed("there is no initial state")
    system = cone_of_influence(whole, atoms(formula))
    untried = Query(system.circuit, system.init)
    witnesses: list[Run] = []
    for tried in range(MOST_SEARCHES + 1):
        began = monotonic()
        if not untried.satisfiable((), deadline):
            if not witnesses:
                return Witnessed("no initial state has a fair path")
            argument = "a witness path" + " from each initial state that has a fair path" * (tried > 1)
            return Witnessed(argument, _on_whole_system(witnesses, system, whole, deadline))
        state = untried.true_among(system.latches)
        untried.require([-system.circuit.all_of(state_literals(system, state))])
        started = starting_at(system, state)
        decision = Decision(started, formula, options, lambda _: False, wants_shortest=False, rivals=rivals)
        outcome = decision.settle(deadline)
        if isinstance(outcome, Found):
            witnesses.append(outcome.run)
            if untried.satisfiable((), deadline):
                untried.require([-_starts_served(system, formula, outcome.run, deadline)])
        if isinstance(outcome, Proved):
            outcome = any_fair_path(cone_of_influence(started, ()), options, deadline)
            if isinstance(outcome, Found):
                return Found(concretise(Run(state), system, whole, deadline), shortest=True)
        if isinstance(outcome, GaveUp):
            return outcome
        # Each search starts its own engines afresh, so a rival would never get a turn among many short ones.
        for rival in rivals.values():
            rival.priority -= monotonic() - began
    return GaveUp(f"it holds in the initial states that {MOST_SEARCHES} searches covered, but there are more")


def _on_whole_system(witnesses: list[Run], cone: System, whole: System, deadline: float) -> tuple[Run, ...]:
    runs, spare = [], _MOST_ADDED_STEPS
    for witness in witnesses:
        run = concretise(witness, cone, whole, deadline)
        closed = run if run.loop_start is None else close_loop(whole, run, run.steps + spare, deadline)
        if closed is None:
            return ()
        spare -= closed.steps - run.steps
        runs.append(closed)
    return tuple(runs)


def _starts_served(system: System, formula: Formula[int], witness: Run, deadline: float) -> int:
    """A literal for states from which the inputs of `witness` give a witness too."""
    if witness.steps > _LONGEST_SHARED_WITNESS:
        return FALSE
    circuit, inputs = system.circuit, witness.inputs
    if witness.loop_start is not None:  # a second lap gives another start the time to join the loop
        inputs += inputs[witness.loop_start :]
    labels = atoms(formula)
    # Each latch at each time, as a function of the start.
    states = [{latch: latch for latch in system.latches}]
    required, observed = [], []
    for chosen in inputs:
        check_clock(deadline)
        step = states[-1] | {leaf: TRUE if leaf in chosen else FALSE for leaf in system.inputs}
        required += circuit.substitute(system.trans, step)
        observed += circuit.substitute((*labels, *system.fairness), step)
        states.append(dict(zip(system.latches, circuit.substitute(system.latches.values(), step), strict=True)))
    observed += circuit.substitute(labels, states[-1])
    if witness.loop_start is not None:
        required += map(circuit.iff, states[witness.steps].values(), states[-1].values())
    elif system.trans or system.fairness:  # only the witness's own last state is known to go on
        observed += states[-1].values()
    holds = Simulation(system, witness.initial).holds
    return circuit.all_of([*required, *[literal if holds(literal) else -literal for literal in observed]])
