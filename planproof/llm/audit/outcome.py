"""The half of the audit that knows the verdict. Nothing found here ever goes back to the LLM.

Each function raises Untranslatable if the run does not bear the verdict out.
"""

from __future__ import annotations

from collections.abc import Sequence

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import variables_in
from kripke.model import Model
from kripke.trace import Valuation
from ltl.formula import And, Eventually, Not, atoms
from planproof.llm.audit.anatomy.determinism import state_variables
from planproof.llm.audit.anatomy.names import TaskWords
from planproof.llm.audit.guards import Guard
from planproof.llm.audit.questions.probe import Probe, agree, some_change
from planproof.llm.audit.questions.variants import started
from planproof.llm.audit.review import Brief, Review, holds_on
from planproof.llm.audit.specification import SETTLING, invariants_of
from planproof.llm.audit.unmet import conjunct, unmet_by_goal, unmet_by_step, values_in
from translator.failure import Failure
from translator.task import Untranslatable


def fair_run(found: Review, written: Model) -> Sequence[Valuation]:
    """The run, long enough to hold every step. Without one, any specification would hold."""
    if found.run is None:
        reason = "the model's run stops at a state with no successor, which makes every specification true"
        raise Untranslatable(reason, "dead-end")
    if written.justice or written.compassion:
        paths = Probe(written, len(found.run) + SETTLING)
        if paths.satisfy(And(())) is None:
            reason = "the fairness constraints rule out the model's run, which makes every specification true"
            raise Untranslatable(reason, "vacuous")
    return [*found.run, *[found.run[-1]] * (found.layout.end + 1 - len(found.run))]


def confirm_valid(found: Review, run: Sequence[Valuation], brief: Brief) -> None:
    if step := _failed_step(found, run):
        raise Untranslatable(f"the specification holds although step {step} fails in the model", "vacuous")
    if not brief.compared and (step := _skipped_step(found, run)):
        reason = f"step {step} changes nothing, and the model would skip it unnoticed if it could not be taken"
        raise Untranslatable(reason, "unguarded")
    if _goal_is_lost(found, run) or _stale_flag(found, run[-1]):
        raise Untranslatable("the specification is met on the way, but no longer when the plan ends", "goal-lost")
    if not _asks_for_a_goal(found, run):
        raise Untranslatable("the specification would hold whatever the facts were when the plan ends", "vacuous")
    if not _needs_no_facts(found, brief) and _holds_from_any_start(found):
        reason = "the specification holds whatever the initial facts are, so the preconditions are not tested"
        raise Untranslatable(reason, "vacuous")


def confirm_invalid(found: Review, run: Sequence[Valuation], brief: Brief) -> Failure | None:
    """Where the plan fails, if the model shows that."""
    layout, skipped = found.layout, None if brief.compared else _skipped_step(found, run)
    if layout.steps and layout.sequencer.stage(run[layout.lead]) != layout.steps[0].source:
        raise Untranslatable("the model fails at a stage that comes before the plan's first step", "stages")
    step, broken = _failed_step(found, run), _broken_invariant(found, run, brief)
    if broken and not (brief.compared or TaskWords(brief.text).has_rules):
        broken = None
    if broken and not any(other and other <= (broken.step or 0) for other in (step, skipped)):
        return broken
    if step:
        if skipped and skipped < step:
            return None
        return Failure("precondition", step, _action(brief, step), unmet_by_step(found, run, step))
    if skipped:
        return None
    if holds_on(found.claims, run):
        reason = "every step is taken and the goal is met; what fails is an invariant that the text does not state"
        raise Untranslatable(reason, "vacuous")
    if found.havoc.allow(found.spec, found.havoc.facts_as_in(run[: layout.end])):
        return Failure("goal", unmet=unmet_by_goal(found, run))
    endings = (found.havoc.all_facts(layout.end, value) for value in (False, True))
    if Guard.IN_SPEC in found.guards and not all(found.havoc.allow(found.claims, facts) for facts in endings):
        return None
    reason = "the specification fails although every step is taken, and no facts at the end of the plan would mend it"
    raise Untranslatable(reason, "vacuous")


def _failed_step(found: Review, run: Sequence[Valuation]) -> int | None:
    layout = found.layout
    for number, move in enumerate(layout.steps, 1):
        after = run[layout.lead + number]
        if layout.sequencer.stage(after) != move.target or Evaluator(after).value(layout.failed):
            return number
    return None


def _broken_invariant(found: Review, run: Sequence[Valuation], brief: Brief) -> Failure | None:
    invariants, layout, evaluator = invariants_of(found.spec, found.layout), found.layout, Evaluator()
    for time, state in enumerate(run if invariants else ()):
        evaluator.update(state)
        if rules := tuple(f"G {conjunct(each)}" for each in invariants if not evaluator.value(each)):
            step = min(max(time - layout.lead, 0), len(layout.steps))
            read = [each for each in invariants if not evaluator.value(each)]
            return Failure("rule", step, _action(brief, step), rules, rule=rules[0], message=values_in(state, read))
    return None


def _action(brief: Brief, step: int) -> str | None:
    return brief.steps[step - 1] if brief.steps and step else None


def _skipped_step(found: Review, run: Sequence[Valuation]) -> int | None:
    layout = found.layout
    for index, guard in enumerate(found.guards):
        before, after = run[layout.lead + index], run[layout.lead + index + 1]
        if guard is Guard.SKIPS and all(before[fact.name] == after[fact.name] for fact in layout.facts):
            return index + 1
    return None


def _asks_for_a_goal(found: Review, run: Sequence[Valuation]) -> bool:
    """Whether other final facts would refute the specification, unless it is an `F goal` that was met on the way."""
    promised = [atom for part in found.claims.parts if isinstance(part, Eventually) for atom in atoms(part)]
    if not set(found.layout.sequencer.variables).issuperset(variables_in(promised)):
        return True
    return found.havoc.allow(Not(found.claims), found.havoc.facts_as_in(run[: found.layout.end]))


def _goal_is_lost(found: Review, run: Sequence[Valuation]) -> bool:
    """Whether the specification leans on facts that are gone by the end.

    The goal's part of it must also hold if the facts have their final values all along. A part about the way, such
    as a precondition, need not; but it must ask nothing of the end.
    """
    final = {fact.name: run[-1][fact.name] for fact in found.layout.facts}
    hindsight = [{**state, **final} for state in run]
    parts = [part for part in found.claims.parts if any(var.name in final for var in variables_in(atoms(part)))]
    on_the_way = [part for part in parts if not holds_on(part, hindsight)]
    if parts and len(on_the_way) == len(parts):
        return True
    return not all(holds_on(part, run[found.layout.end :]) for part in on_the_way)


def _stale_flag(found: Review, final: Valuation) -> bool:
    """Whether a flag that watches the facts, such as `goal_reached`, would stay unset if it began watching now."""
    sequencer = found.layout.sequencer
    watching = [
        flag
        for flag in found.layout.flags
        if final[flag.name] != found.start[flag.name]
        and found.steps.reach(sequencer.at(sequencer.stage(final)), agree([flag], found.start), some_change([flag]))
    ]
    if not watching:
        return False
    reset = {**final, **{flag.name: found.start[flag.name] for flag in watching}}
    rerun = Probe(started(found.model, state_variables(found.model), reset), len(found.run or ()) + SETTLING)
    return rerun.reach(agree(watching, final)) is None


def _needs_no_facts(found: Review, brief: Brief) -> bool:
    """A plan may make all that it needs, if its first step has no precondition."""
    if brief.conditional is not None:
        return not any(brief.conditional[:1])
    return brief.compared or any(guard is not Guard.NONE for guard in found.guards)


def _holds_from_any_start(found: Review) -> bool:
    if Guard.BLOCKS in found.guards:
        # The starts that would fail end in a dead end, where no counterexample to a liveness property is found.
        return False
    layout = found.layout
    freed = started(found.model, (*layout.sequencer.variables, *layout.flags), found.start)
    bound = max(len(layout.sequencer.successors), len(found.run or ())) + SETTLING
    return Probe(freed, bound).satisfy(Not(found.claims)) is None
