"""The encoding of a task, after Ramani, Tawosi, Alamir and Borrajo (arXiv:2510.03469).

Each fact is a variable, the initial facts are `init` values, and each step is a guarded update:

    can_2 := built_api & tested_api;
    do_2 := stage = s1 & can_2;
    next(live_api) := case do_2 : TRUE; TRUE : live_api; esac;

An unknown fact has no `init`, and an outcome or a choice of order is an input, so the model's runs are the plan's.
The paper checks `F goal`, which accepts a plan that reaches the goal and then undoes it, or stumbles. Here the property
is `G p`, where p says that no step whose turn it is lacks a precondition, that no rule is broken, and that the goal
holds if the plan is over. Its shortest counterexample therefore ends at the first failure.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, case, negate
from kripke.model import Model, Spec
from kripke.text.limits import deep_recursion
from ltl.formula import Always, Atom
from translator.compile.control.sequencers import Schedule, Sequencer, Series, sequencer_for
from translator.compile.draft import ModelDraft
from translator.compile.grounding.actions import ActionGrounder, GroundAction
from translator.compile.grounding.conditions import ConditionGrounder, Requirement
from translator.compile.grounding.costs import plan_cost
from translator.compile.grounding.facts import FactVariables
from translator.compile.grounding.objects import bind_step
from translator.compile.rules.instances import RuleCompiler, RuleInstance
from translator.data_use import uses_data
from translator.objects import Objects
from translator.task import Step, Task
from translator.wording.phrasing import condition_words, step_words

if TYPE_CHECKING:
    from translator.compile.control.branching import FlowSequencer
    from translator.compile.control.ending import Ending
    from translator.compile.data.labelling import Labelling

#: Below this, a branch for each step costs little and is easier to read. Above it, repeats share their branches,
#: which takes 500 steps of 200 updates each from 0.7 s to 0.2 s.
_MANY_UPDATES = 16
#: A counter in a loop has as many values as it is allowed, and most verdicts need few.
FEW_VALUES, MANY_VALUES = 32, 512
_REDUCED = "\nOf orders that differ only in steps that do not affect one another, the model may have just one."


class CompiledTask(NamedTuple):
    """A task's model, and what is needed to read a counterexample back in the task's words."""

    model: Model
    #: True exactly if every run of the plan is valid, or if there is no initial state.
    spec: Spec
    #: Every run has come to rest after this many steps.
    horizon: int
    #: The sum of the steps' costs, if the domain has costs and they do not depend on the run.
    cost: float | None
    #: No start, outcome or order is left open.
    one_run: bool
    facts: FactVariables
    sequencer: Sequencer
    schedule: Schedule
    #: None for a malformed step.
    steps: Sequence[GroundAction | None]
    goal: Sequence[Requirement]
    rules: Sequence[RuleInstance]
    #: The sequencer, if the plan branches or loops. `horizon` then means nothing.
    flow: FlowSequencer | None = None
    #: The model's second spec, if the plan has a loop that may not end.
    ending: Ending | None = None
    #: None if the task has no data.
    data: Labelling | None = None


@deep_recursion()
def compile_task(task: Task, most_values: int = FEW_VALUES, series: Series | None = None) -> CompiledTask:
    """Raises InputError if the task contradicts its own declarations.

    Raises Untranslatable for an unsupported rule, and TimeLimitReached once the job's time is up.
    `most_values` is how many a loop may give a data fact. `series` leaves out the orders that do not keep to it.
    """
    domain, problem = task.domain, task.problem
    draft, objects = ModelDraft(), Objects(domain, problem.objects)
    calls = [bind_step(step, domain, objects) for step in task.plan]
    flow = _flow_sequencer(task, draft)
    sequencer = flow or sequencer_for(task.plan, draft, series)
    facts = FactVariables(task, objects, [call for call in calls if call], sequencer.in_order, draft)
    conditions = ConditionGrounder(facts)
    actions = ActionGrounder(conditions)
    binding_rules = [rule for rule in (*domain.rules, *problem.rules) if not rule.warning]
    data = None
    if uses_data(task):
        from translator.compile.data.labelling import Labelling

        data = Labelling(actions, binding_rules, sequencer.in_order, flow.graph if flow else None, most_values)
        steps, goal = data.steps(calls), data.goal()
    else:
        steps = [call and actions.ground(call) for call in calls]
        steps = [
            each.attempted() if each and step.failed else each for each, step in zip(steps, task.plan, strict=True)
        ]
        goal = conditions.requirements(problem.goal, {})
    if flow is not None:
        flow.read_tests(data.test if data else lambda test: conditions.ground(test, {}))
    schedule = sequencer.schedule([_applicable(step) for step in steps], _titles(task, steps))
    monitors = RuleCompiler(conditions, calls, schedule, data.watching if data else None)
    rules = [each for rule in binding_rules for each in monitors.instances(rule)]
    if data is not None:
        data.renew_atoms(schedule.does)
    assumptions = _assumptions(task, conditions, draft)
    _assign_facts(facts, steps, schedule)
    spec = _property(schedule, goal, rules, draft)
    draft.comments[None] = _heading(task) + _REDUCED * (series is not None)
    if flow is not None:
        from translator.compile.control.ending import ending

        ends = ending(flow, steps, schedule)
        model = draft.model(assumptions, spec)
        model = model if ends is None else ends.added_to(model)
        return CompiledTask(model, spec, 0, None, False, facts, flow, schedule, steps, goal, rules, flow, ends, data)
    model = draft.model(assumptions, spec)
    forks = any(step and step.forks for step in steps)
    one_run = sequencer.in_order and not forks and not any(map(facts.is_unknown, facts.variables))
    one_run &= data is None or not data.has_free_atoms
    cost = plan_cost(steps, facts, model, one_run)
    return CompiledTask(
        model, spec, len(steps), cost, one_run, facts, sequencer, schedule, steps, goal, rules, data=data
    )


def _flow_sequencer(task: Task, draft: ModelDraft) -> FlowSequencer | None:
    if task.flow is None:
        return None
    from translator.compile.control.branching import FlowSequencer

    return FlowSequencer(task.flow, draft)


def _applicable(step: GroundAction | None) -> Expr:
    if step is None or step.cost is None:
        return FALSE
    return all_of([requirement.expr for requirement in step.requirements])


def _titles(task: Task, steps: Sequence[GroundAction | None]) -> list[str]:
    return [
        f"step {number}{f' by {step.agent}' if step.agent else ''}: {step_words(task.domain, step)}"
        + (" (malformed)" if ground is None else " (its cost is not defined)" if ground.cost is None else "")
        for number, (step, ground) in enumerate(zip(task.plan, steps, strict=True), 1)
    ]


def _assumptions(task: Task, conditions: ConditionGrounder, draft: ModelDraft) -> tuple[Expr, ...]:
    constraints = []
    for assumption in task.problem.assumptions:
        if (constraint := conditions.ground(assumption, {})) is not TRUE:
            constraints.append(constraint)
            draft.comments.setdefault(constraint, condition_words(task.domain, assumption, {}))
    return tuple(constraints)


def _assign_facts(facts: FactVariables, steps: Sequence[GroundAction | None], schedule: Schedule) -> None:
    """Each fact's `case` lists only the steps that touch it."""
    branches: dict[Var, list[tuple[Expr, Expr]]] = {var: [] for var in facts.variables.values() if var.role == "state"}
    for step, does in _occasions(facts.task, steps, schedule, facts.draft):
        facts.draft.spend(len(step.updates))
        for variable, guard, value in step.updates:
            branches.setdefault(variable, []).append((does if guard is TRUE else apply("&", does, guard), value))
    for variable, changes in branches.items():
        facts.draft.next_values[variable] = case([*changes, (TRUE, variable)]) if changes else variable


def _occasions(
    task: Task, steps: Sequence[GroundAction | None], schedule: Schedule, draft: ModelDraft
) -> Iterator[tuple[GroundAction, Expr]]:
    """Each step and when it happens. The repeats of a step with many updates count as one, and share its branches."""
    repeats: dict[int, tuple[Step, GroundAction, list[Expr]]] = {}
    for step, ground, does in zip(task.plan, steps, schedule.does, strict=True):
        if ground is not None and len(ground.updates) >= _MANY_UPDATES:
            repeats.setdefault(id(ground), (step, ground, []))[2].append(does)
        elif ground is not None:
            yield ground, does
    for step, ground, times in repeats.values():
        name, comment = " ".join(("do", step.action, *step.arguments)), f"the step is: {step_words(task.domain, step)}"
        yield ground, times[0] if len(times) == 1 else draft.define(name, any_of(times), comment)


def _property(
    schedule: Schedule, goal: Sequence[Requirement], rules: Sequence[RuleInstance], draft: ModelDraft
) -> Spec:
    reached = draft.define("goal", all_of([requirement.expr for requirement in goal]), "the goal holds")
    kept = _none_of("rules_kept", [rule.broken for rule in rules], "no rule is broken", draft)
    fulfilled = _none_of("rules_fulfilled", [rule.unfulfilled for rule in rules], "no rule is left open", draft)
    at_end = apply("->", schedule.finished, all_of([reached, fulfilled]))
    formula = Always(Atom(all_of([schedule.unblocked, kept, at_end])))
    text = f"every step is applicable, {'every rule is kept, ' if rules else ''}and the goal holds at the end"
    draft.comments[formula] = text
    return Spec("ltl", formula, text)


def _none_of(name: str, faults: list[Expr], comment: str, draft: ModelDraft) -> Expr:
    fault = any_of(faults)
    return TRUE if fault is FALSE else draft.define(name, negate(fault), comment)


def _heading(task: Task) -> str:
    steps = f"{len(task.plan):,} step{'' if len(task.plan) == 1 else 's'}"
    library = (
        f"\nThe library domain '{task.library_domain}' supplied the unsaid effects." if task.library_domain else ""
    )
    validity = (
        f"The plan is valid if the spec is true. A bounded search needs a bound of at least {len(task.plan)}."
        if task.flow is None
        else "The plan is valid if every spec is true. Its tests are transitions too."
    )
    return f"A plan of {steps} in the domain '{task.domain.name}'.{library}\n{validity}"
