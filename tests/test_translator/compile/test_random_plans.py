"""The checker against the simulator, which tries every run, and against NuSMV on the emitted model."""

from dataclasses import replace

from hypothesis import given, settings

from bmc.checker import Checker
from bmc.options import Options
from kripke.text.source import Source
from ltl.formula import atoms
from ltl.semantics import holds_on_finite_trace
from planproof.plans.verification import verify
from planproof.testing.tasks import planning_tasks
from smvparse.reader import read_model
from translator.compile import compile_task
from translator.compile.grounding.bindings import substituted
from translator.simulate.play import initial_state, runs
from translator.simulate.session import all_failures
from translator.simulate.states.state import State
from translator.simulate.states.world import World
from translator.task import Did
from translator.wording.phrasing import fact_words

EVERYTHING = planning_tasks(max_steps=4, max_rules=1, max_unknown=2, outcomes=True, partial_order=True)
FEWER = settings(max_examples=settings().max_examples // 2)


def agree(task, **options):
    result, every_run = verify(task, **options), list(runs(task))
    failing = [run for run in every_run if run.kind]
    if not every_run:
        assert (result.verdict, result.category) == ("unknown", "no-initial-state")
        return result
    assert result.verdict == ("invalid" if failing else "valid")
    assert result.confirmed_by.startswith("simulation")
    if failing:
        soonest = min(len(run.order) for run in failing)
        first = [run for run in failing if len(run.order) == soonest and is_described(task, run, result.failure)]
        assert (result.failure.kind, result.failure.step) in [(run.kind, run.step) for run in first]
    return result


def is_described(task, run, failure):
    if failure.scenario is None:
        return True
    start = {fact_words(task.domain, fact): value for fact, value in run.start.items()}
    return failure.scenario.start.items() <= start.items() and failure.scenario.order in (None, run.order)


def states_of(task, run):
    """Each state on its own, with nothing remembered from the one before."""
    states = [initial_state(World(task), run.start)]
    for change in run.changes:
        states.append(State(states[0].world, states[-1].facts | change))
    return states


@given(planning_tasks(adl=False, max_steps=8))
def test_strips_plans_and_the_cause_of_each_unmet_condition(task):
    failure, (run,) = agree(task).failure, runs(task)
    if failure is None or failure.kind == "malformed":
        return
    needed = task.problem.goal.conditions
    if failure.kind == "precondition":
        step = task.plan[failure.step - 1]
        action = task.domain.actions[step.action]
        binding = dict(zip([name for name, _ in action.parameters], step.arguments, strict=True))
        needed = [substituted(fact, binding) for fact in action.precondition.conditions]
    states = states_of(task, run)
    expected = {
        fact_words(task.domain, fact): max(
            (at + 1 for at, state in enumerate(states) if state.holds(fact, {})), default=None
        )
        for fact in needed
        if not states[-1].holds(fact, {})
    }
    assert {cause.condition: cause.step for cause in failure.causes} == expected
    assert failure.unmet == tuple(expected)


@given(planning_tasks())
def test_adl_plans(task):
    agree(task)


@given(planning_tasks(adl=False, max_rules=2))
def test_rules(task):
    agree(task)


@given(planning_tasks(max_steps=4, max_unknown=3, outcomes=True))
def test_unknown_starts_and_outcomes(task):
    agree(task)


@given(planning_tasks(max_steps=5, partial_order=True))
def test_interleavings(task):
    agree(task)


@FEWER
@given(EVERYTHING)
def test_without_simplification_the_solver_decides_every_bound(task):
    assert {stats.decided_by for stats in agree(task, simplify=False).bounds} == {"solver"}


@FEWER
@given(EVERYTHING)
def test_nusmv_and_our_own_reader_judge_the_emitted_model_alike(nusmv, task):
    result = agree(task)
    text, holds = result.to_smv(), result.verdict != "invalid"
    assert nusmv.verdicts(text) == [holds]
    model = read_model(Source(text))
    answer = Checker(model, Options(engine="exhaustive")).check(model.specs[0])
    assert answer.verdict == str(holds).lower()
    assert holds or answer.bound == result.trace.steps


@FEWER
@given(planning_tasks(adl=False))
def test_a_deterministic_plan_has_no_inputs_or_constraints(task):
    model = compile_task(task).model
    assert all(variable in model.init_values for variable in model.variables if len(variable.domain.values) > 1)
    assert not (model.init or model.invar or model.trans)


@FEWER
@given(planning_tasks(max_rules=1))
def test_the_simulator_gives_rules_their_reference_meaning(task):
    (run,) = runs(replace(task, problem=replace(task.problem, rules=())))
    states, steps = states_of(task, run), task.plan[: len(run.order)]
    positions = [
        (state, step) for state, step in zip(states, [None, *steps], strict=True) if not (step and step.failed)
    ]
    for rule in task.problem.rules:
        alone = replace(task, plan=steps, problem=replace(task.problem, rules=(rule,)))
        kept = all(failure.kind != "rule" or failure.attempt for failure in all_failures(alone))
        words = [
            [{atom for atom in atoms(rule.formula) if is_true(atom, binding, *position)} for position in positions]
            for binding in states[0].world.bindings(rule.parameters)
        ]
        assert kept == all(holds_on_finite_trace(rule.formula, word) for word in words)


def is_true(atom, binding, state, step):
    if not isinstance(atom, Did):
        return state.holds(atom, binding)
    if step is None:
        return False
    arguments = zip(atom.arguments or (), step.arguments, strict=False)
    return step.action == atom.action and all(binding.get(wanted, wanted) in (None, got) for wanted, got in arguments)
