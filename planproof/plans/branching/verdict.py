"""A plan that branches is valid if no run goes wrong, which is safety, and every run ends, which is liveness."""

from __future__ import annotations

from dataclasses import replace

from bmc.checker import Checker
from bmc.options import Options
from kripke.expr import TRUE, all_of
from kripke.trace import Trace
from ltl.formula import Always, Atom, atoms
from planproof.plans.branching.assertions import assertions
from planproof.plans.branching.confirmation import confirm_invalid, confirm_valid
from planproof.plans.branching.dead_branches import dead_branches
from planproof.plans.branching.ending import every_run_ends
from planproof.plans.data import explained
from planproof.plans.result import VerifyResult, undecided
from planproof.plans.start import some_start
from translator.compile import CompiledTask
from translator.compile.control.branching import FlowSequencer
from translator.compile.control.story import failure_with_story, up_to_failure
from translator.compile.diagnosis import start_of
from translator.failure import Event

#: Up to here the provers need no help, and a plan without loops is searched to its end.
_FEW_MOVES = 30


def branching_verdict(
    result: VerifyResult, compiled: CompiledTask, sequencer: FlowSequencer, options: Options
) -> VerifyResult:
    """`result` holds all that is known before the check."""
    graph, task = sequencer.graph, compiled.facts.task
    options = replace(options, engine="auto", bound=None)
    # Fairness hides no failure of safety, and the provers are faster without it.
    model = replace(compiled.model, justice=())
    is_small = len(graph.moves) <= _FEW_MOVES
    searched = is_small and len(graph.threads) == 1 and not graph.has_loops
    checker = Checker(model, replace(options, engine="exhaustive") if searched else options)
    known = TRUE if is_small else assertions(compiled, sequencer, checker.lowered)
    assert compiled.spec.formula is not None
    (safe,) = atoms(compiled.spec.formula)
    safety = checker.check(compiled.spec._replace(formula=Always(Atom(all_of([safe, known])))))
    result = replace(result, bounds=safety.bounds)
    if safety.trace is not None:
        return _invalid(result, compiled, sequencer, up_to_failure(compiled, safety.trace))
    if safety.verdict != "true":
        return undecided(result, safety)
    start = some_start(result, compiled, checker)
    if isinstance(start, VerifyResult):
        return start
    proof = safety.proof if is_small else f"{safety.proof}, with an assertion at each place of the plan"
    if compiled.ending is not None:
        ends = every_run_ends(model, sequencer, compiled.ending, options)
        if ends.trace is not None:
            return _invalid(result, compiled, sequencer, ends.trace)
        if ends.verdict != "true":
            return undecided(result, ends, "no run goes wrong, but it is not settled that every run ends: ")
        proof = f"{proof}; that every run ends, by {ends.proof}"
    simulated = confirm_valid(task, graph, start)
    of_the_model = safety.confirmed_by and f"{safety.confirmed_by} on the compiled model"
    confirmed_by = ", and ".join(filter(None, [simulated.words, of_the_model])) or None
    quiet = Checker(model, replace(options, progress=None, confirm=False))
    warnings = (*result.warnings, *dead_branches(sequencer, simulated.moves, known, quiet))
    return replace(result, verdict="valid", proof=proof, confirmed_by=confirmed_by, warnings=warnings)


def _invalid(result: VerifyResult, compiled: CompiledTask, sequencer: FlowSequencer, trace: Trace) -> VerifyResult:
    failure = failure_with_story(compiled, sequencer, trace)
    simulated = confirm_invalid(compiled.facts.task, sequencer.graph, failure, start_of(compiled, trace))
    if failure.kind == "rule" and failure.causes:
        # A rule on calls stops its step in the model. Like any rule's, its story ends with the step that breaks it.
        graph = sequencer.graph
        number, move = next(each for each in enumerate(graph.moves) if each[1].step == (failure.step or 0) - 1)
        last = Event("step", failure.action or "", number, failure.step, graph.threads[graph.thread_of(move)])
        failure = failure._replace(story=(*failure.story, last._replace(line=failure.where and failure.where.line)))
    failure, confirmed_by = explained(compiled, failure, simulated)
    return replace(result, verdict="invalid", failure=failure, trace=trace, confirmed_by=confirmed_by)
