"""The half of the audit whose findings may go back to the LLM: none of them tells whether the plan is valid."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import Const, Expr, Var, negate, next_value, subexpressions, variables_in
from kripke.model import Model
from kripke.trace import Valuation
from kripke.values import BOOLEAN, sort_of
from ltl.formula import And, Formula, Not, atoms
from ltl.semantics import holds_on_lasso
from planproof.llm.audit.anatomy.determinism import has_dead_end, only_run, only_start, state_variables
from planproof.llm.audit.anatomy.layout import Layout, find_layout
from planproof.llm.audit.anatomy.names import TaskWords, means_failure, sequencer_rank
from planproof.llm.audit.anatomy.stages import Sequencer, find_sequencer
from planproof.llm.audit.guards import Guard, find_guard
from planproof.llm.audit.questions.probe import Probe, agree
from planproof.llm.audit.questions.slices import Slices
from planproof.llm.audit.questions.variants import simplified, started
from planproof.llm.audit.specification import HavocRuns, claims_of, is_trap
from translator.llm.faults import Finding
from translator.task import Untranslatable

#: The number of steps allowed for where the plan's own cannot be counted, and the margin where they can.
_SPARE_STEPS = 100
_WHAT_TO_SPECIFY = "; it must say that every step is done and that the goal's facts then hold"


class RevealingFault(Untranslatable):
    """A fault that may also be the mark of a plan that cannot work. To send it back would be to give that away."""


class Brief(NamedTuple):
    """What the audit knows of the task, apart from the model."""

    text: str
    #: The plan's steps in its own words. None if they cannot be told from the rest of the text.
    steps: tuple[str, ...] | None
    #: For each step, whether the rules give it a precondition. None if the rules were not understood.
    conditional: Sequence[bool] | None = None
    #: The model's meaning is compared with the text, so nothing need be guessed from the text's words.
    compared: bool = False


@dataclass(frozen=True, slots=True)
class Review:
    """What the structure of a model shows."""

    #: The model in one style, and its specifications as one formula.
    model: Model
    spec: Formula[Expr]
    claims: And[Expr]
    start: Valuation
    #: The one run, up to the state that repeats. None if it stops dead.
    run: Sequence[Valuation] | None
    layout: Layout
    guards: Sequence[Guard]
    #: Every single step of the model, from any state.
    steps: Probe
    havoc: HavocRuns


def review(written: Model, brief: Brief) -> tuple[Review, list[Finding]]:
    """Raises Untranslatable for a fault that leaves nothing further to look at."""
    _require_state_specs(written, brief)
    task_words = TaskWords(brief.text)
    model, spec = simplified(written, task_words.is_fact)
    wanted = None if brief.steps is None else len(brief.steps)
    bound = 2 * (wanted or 0) + _SPARE_STEPS
    start = only_start(model)
    run = only_run(model, bound)
    if run is None and not has_dead_end(model):
        raise Untranslatable("the model never comes to rest; after the last step, nothing may change", "stages")

    variables = state_variables(model)
    steps = Probe(started(model, (), {}), 1)
    # A plan with no steps needs no sequencer, so no fact is to be taken for one.
    candidates = [var for var in variables if wanted != 0 or sequencer_rank(var.name) is not None]
    sliced = partial(Slices, model, start=start, watched=atoms(spec))
    sequencer = find_sequencer(sliced, candidates, task_words, bound)
    if sequencer is None and wanted == 0:
        sequencer = Sequencer(sliced(()), {(): ()})
    if sequencer is None:
        raise Untranslatable("the model has no `stage` variable that moves forward through the steps", "stages")
    layout = find_layout(steps, sequencer, variables, start, variables_in(atoms(spec)), task_words, wanted)
    if fact := next(_forgetful(model, spec, layout, start, steps), None):
        raise Untranslatable(f"the model changes {fact.name} when no step is taken; it must keep its value", "frame")
    _require_every_step(model, spec, layout, wanted)

    havoc, claims = HavocRuns(model, layout, start), claims_of(spec, layout)
    _require_honest_spec(spec, claims, layout, start, havoc)
    guards = [find_guard(model, claims, layout, index, havoc) for index in range(len(layout.steps))]
    guards = _without_conditional_effects(guards, brief)
    found = Review(model, spec, claims, start, run, layout, guards, steps, havoc)
    return found, [*_step_findings(found, brief), *_advice(found)]


def holds_on(formula: Formula[Expr], states: Sequence[Valuation]) -> bool:
    """Whether the formula holds on the path through `states` that then stays in the last."""
    evaluator, conditions = Evaluator(), atoms(formula)
    path = []
    for state in states:
        evaluator.update(state)
        path.append({condition for condition in conditions if evaluator.value(condition)})
    return holds_on_lasso(formula, path, len(path) - 1)


def _require_state_specs(model: Model, brief: Brief) -> None:
    conditions: list[Expr] = []
    for spec in model.specs:
        if spec.formula is None or any(condition.reads for condition in atoms(spec.formula)):
            reason = f"`{spec.text}` is not an LTLSPEC over state variables, free of inputs and next()"
            raise Untranslatable(reason, "unsupported")
        conditions += atoms(spec.formula)
    if brief.steps != () and not variables_in(conditions):
        raise Untranslatable("the specification reads no variable" + _WHAT_TO_SPECIFY, "vacuous")


def _forgetful(model: Model, spec: Formula[Expr], layout: Layout, start: Valuation, steps: Probe) -> Iterator[Var]:
    """Those that matter, and have a value that they can get but cannot keep once the steps are over.

    Facts forget their value when a `case` ends in `TRUE : FALSE`.
    """
    rest = layout.at_rest
    if layout.steps and _repeats_last_step(layout):
        return
    stays = layout.sequencer.at(rest.source)
    for fact, before in rest.changes.items():
        updates = (value for var, value in model.next_values.items() if var is not fact)
        if fact not in layout.facts or fact not in variables_in([*atoms(spec), *updates, *model.trans]):
            continue
        has = agree([fact], before)
        gets = start[fact.name] == before[fact.name] or steps.reach(negate(has), next_value(has))
        if gets and not steps.reach(stays, next_value(stays), has, next_value(has)):
            yield fact


def _repeats_last_step(layout: Layout) -> bool:
    """As a model does whose effects hang on `next(stage)`, or whose last step has no stage after it."""
    last, again = layout.steps[-1].changes, layout.at_rest.changes
    changed = [fact for fact in layout.facts if fact in last]
    return all(
        fact in again and (fact.sort != BOOLEAN or again[fact][fact.name] == last[fact][fact.name]) for fact in changed
    )


def _require_every_step(model: Model, spec: Formula[Expr], layout: Layout, wanted: int | None) -> None:
    found, last = len(layout.steps), layout.sequencer.label(layout.last_stage)
    if wanted is None or found == wanted:
        return
    if found < wanted and _mentions_unreachable_stage(model, spec, layout.sequencer):
        raise RevealingFault(f"no values of the facts would take the model on from {last}", "stages")
    in_plan, in_model = (f"{count} step{'s' * (count != 1)}" for count in (wanted, found))
    reason = f"the plan has {in_plan}, but the model's stages allow for {in_model} and end at {last}"
    raise Untranslatable(f"{reason}; give each step of the plan one move to the next stage", "stages")


def _mentions_unreachable_stage(model: Model, spec: Formula[Expr], sequencer: Sequencer) -> bool:
    nodes = subexpressions([*atoms(spec), *model.next_values.values(), *model.trans])
    mentioned = {node.value for node in nodes if isinstance(node, Const) and not means_failure(node.value)}
    for position, var in enumerate(sequencer.variables):
        unreached = mentioned - {stage[position] for stage in sequencer.successors}
        alike = [value for value in unreached if sort_of(value) == var.sort]
        if any(var.sort.kind == "word" or value in var.domain.values for value in alike):
            return True
    return False


def _require_honest_spec(
    spec: Formula[Expr], claims: And[Expr], layout: Layout, start: Valuation, havoc: HavocRuns
) -> None:
    if not havoc.allow(spec):
        if not havoc.allow():
            raise RevealingFault("no values of the facts would let the model get through its steps", "stages")
        raise RevealingFault("the specification is false whatever the facts are", "vacuous")
    if not havoc.allow(Not(claims)):
        raise Untranslatable("the specification does not test the goal's facts" + _WHAT_TO_SPECIFY, "vacuous")
    blank = {**start, **{fact.name: False for fact in layout.facts if fact.sort == BOOLEAN}}
    nothing, everything = (havoc.all_facts(layout.end, value) for value in (False, True))
    if any(is_trap(part, layout) for part in claims.parts) or (
        holds_on(claims, [blank]) and havoc.allow(claims, nothing) and not havoc.allow(claims, everything)
    ):
        raise Untranslatable("the specification denies the goal instead of asking for it" + _WHAT_TO_SPECIFY, "vacuous")


def _without_conditional_effects(guards: list[Guard], brief: Brief) -> list[Guard]:
    """No step is skipped that has no precondition by the rules, or that passes up the model's own way to fail."""
    can_fail = Guard.FAILS in guards or Guard.BLOCKS in guards
    meant = [can_fail] * len(guards) if brief.conditional is None else [not each for each in brief.conditional]
    return [Guard.NONE if guard is Guard.SKIPS and meant[index] else guard for index, guard in enumerate(guards)]


def _step_findings(found: Review, brief: Brief) -> Iterator[Finding]:
    layout = found.layout
    if brief.compared and brief.conditional is None:
        return
    for index, (move, guard) in enumerate(zip(layout.steps, found.guards, strict=True)):
        if guard is not Guard.NONE or (brief.conditional is not None and not brief.conditional[index]):
            continue
        step = f"step {index + 1} ({layout.sequencer.label(move.source)})"
        if not layout.effects(move):
            yield Finding("stages", f"{step} neither tests nor changes any fact")
        elif brief.conditional is not None or _is_guarded_elsewhere(found, brief, index):
            yield Finding("unguarded", f"{step} is taken without a test of its preconditions")


def _is_guarded_elsewhere(found: Review, brief: Brief, index: int) -> bool:
    """Whether another step that starts with the same word has a precondition."""
    verbs = [step.lower().split()[:1] for step in brief.steps or ()]
    return any(verb == verbs[index] and found.guards[other] is not Guard.NONE for other, verb in enumerate(verbs))


def _advice(found: Review) -> Iterator[Finding]:
    """Styles that hide a failure. They are sent back whether or not this plan has one, or the repair would tell."""
    layout = found.layout
    if has_dead_end(started(found.model, (*layout.sequencer.variables, *layout.flags), found.start)):
        message = "some states have no successor; a step that cannot be taken must lead to `stage = failed`"
        yield Finding("dead-end", message, advisory=True)
    if Guard.SKIPS in found.guards:
        message = "a step whose preconditions are false would be skipped; it must lead to `stage = failed`"
        yield Finding("unguarded", message, advisory=True)
