"""A counterexample of a plan that branches, read back as the story of its run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kripke.evaluation.evaluator import Evaluator
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from kripke.values import Value
from ltl.formula import atoms
from translator.compile.compiler import CompiledTask
from translator.compile.control.branching import FlowSequencer
from translator.compile.control.sequencers import Schedule
from translator.compile.diagnosis import diagnose, outcomes_of, start_of
from translator.failure import Event, Failure, Scenario
from translator.flow import ALWAYS, Move
from translator.task import Not
from translator.wording.flow import clause, outcome_words
from translator.wording.phrasing import step_words


class StepsTaken(NamedTuple):
    """Stands in for the sequencer where one run is read as a list of steps."""

    steps: list[int]
    in_order: bool = False

    def schedule(self, applicable: object, titles: object) -> Schedule:
        raise TypeError("the run is already scheduled")

    def order(self, trace: Trace) -> list[int]:
        return self.steps


def without_tests(compiled: CompiledTask, sequencer: FlowSequencer, trace: Trace) -> tuple[CompiledTask, Trace]:
    """The run with one transition for each step. What a test changes is put down to the step before it."""
    changes: list[dict[str, Value]] = [dict(trace.initial)]
    inputs, steps = [], []
    for number, given, change in zip(sequencer.moves_made(trace), trace.inputs, trace.changes, strict=True):
        if number is not None and (step := sequencer.graph.moves[number].step) is not None:
            changes.append({})
            inputs.append(given)
            steps.append(step)
        changes[-1].update(change)
    return compiled._replace(sequencer=StepsTaken(steps)), Trace(changes[0], tuple(changes[1:]), tuple(inputs))


@deep_recursion()
def up_to_failure(compiled: CompiledTask, trace: Trace) -> Trace:
    """A prover's counterexample may go on past the first state in which something is wrong."""
    assert compiled.spec.formula is not None
    (safe,) = atoms(compiled.spec.formula)
    evaluator, steps = Evaluator(trace.initial), 0
    while evaluator.value(safe):
        evaluator.update(trace.changes[steps])
        steps += 1
    return Trace(trace.initial, trace.changes[:steps], trace.inputs[:steps])


@deep_recursion()
def failure_with_story(compiled: CompiledTask, sequencer: FlowSequencer, trace: Trace) -> Failure:
    """`trace` is a lasso if the run is endless, and otherwise ends at the first failure."""
    plain, steps = without_tests(compiled, sequencer, trace)
    outcomes = outcomes_of(plain, steps)
    moves = [number for number in sequencer.moves_made(trace) if number is not None]
    story = tuple(_events(plain, sequencer, moves, steps))
    *_, last_state = trace.walk()
    holds = Evaluator(last_state).value
    if trace.loop_start is not None:
        tests = [event for event in story[trace.loop_start :] if event.kind in ("round", "edge")]
        where = sequencer.graph.moves[tests[0].move].where if tests else None
        failure = Failure("endless", where=where, loop_start=trace.loop_start)
    elif any(map(holds, [*sequencer.able, compiled.schedule.finished, *[rule.broken for rule in compiled.rules]])):
        failure = diagnose(plain, steps)
    else:
        failure = _deadlock(compiled, sequencer, sequencer.locations(last_state))
    start = {compiled.facts.words(fact): value for fact, value in start_of(compiled, trace).items()}
    order = tuple(step + 1 for step in plain.sequencer.order(steps))
    return failure._replace(scenario=Scenario(start, outcomes, order), story=story)


def _deadlock(compiled: CompiledTask, sequencer: FlowSequencer, locations: Sequence[int]) -> Failure:
    graph, domain, unmet, places = sequencer.graph, compiled.facts.task.domain, [], []
    for location in locations:
        moves = [graph.moves[number] for number in graph.leaving[location]]
        if not moves or moves[0].kind == "join":
            continue
        who = graph.threads[graph.thread_at[location]] or ("a branch" if graph.thread_at[location] else "the plan")
        conditions = [clause(domain, move.guard, {}) for move in moves]
        if moves[0].kind == "wait":
            unmet.append(f"{who} waits until {conditions[0]}")
        elif moves[0].kind == "edge":
            ways = [f"to go {move.words} it needs {words}" for move, words in zip(moves, conditions, strict=True)]
            unmet.append(f"{who} has no edge to take: {'; '.join(ways)}")
        else:
            tested = moves[0].guard.condition if isinstance(moves[0].guard, Not) else moves[0].guard
            unmet.append(f"{who} cannot tell whether {clause(domain, tested, {})}: a value is undefined")
        places.append(moves[0].where)
    return Failure("deadlock", unmet=tuple(unmet), where=places[0])


def _events(plain: CompiledTask, sequencer: FlowSequencer, moves: Sequence[int], steps: Trace) -> Iterator[Event]:
    graph, task = sequencer.graph, plain.facts.task
    rounds, done = Counter[int](), 0
    evaluator = Evaluator(steps.initial)
    outcomes = iter(outcomes_of(plain, steps))
    for number in moves:
        move = graph.moves[number]
        agent = graph.threads[graph.thread_of(move)]
        for loop in move.leaves:
            del rounds[loop]
        because = None if move.guard == ALWAYS else clause(task.domain, move.guard, {})
        if move.step is not None:
            step, ground = task.plan[move.step], plain.steps[move.step]
            evaluator.update(steps.inputs[done])
            forks = [fork for fork in (ground.forks if ground else ()) if evaluator.value(fork.guard)]
            had = [(fork.effect.outcomes[next(outcomes).number - 1], fork.binding) for fork in forks]
            outcome = "; ".join(outcome_words(task.domain, *each) for each in had) or None
            evaluator.update(steps.changes[done])
            done += 1
            words, line = step_words(task.domain, step), step.where and step.where.line
            yield Event("step", words, number, move.step + 1, agent, because, outcome, line)
            continue
        if move.kind == "round" and move.loop is not None:
            rounds[move.loop] += 1
        yield Event(move.kind, _words(sequencer, move, rounds), number, None, agent, because, None, _line(move))


def _words(sequencer: FlowSequencer, move: Move, rounds: Counter[int]) -> str:
    if move.kind != "round" or move.loop is None:
        return f"go {move.words}" if move.kind == "edge" else move.words
    return f"start round {rounds[move.loop] + sequencer.graph.counters[move.loop].head_start:,}"


def _line(move: Move) -> int | None:
    return move.where and move.where.line
