"""On random tasks with data, the guard's session, the simulator and the model checker agree."""

import os
from collections import Counter
from dataclasses import replace

from planproof.plans.verdict import verify_task
from tests.support.data_tasks import NAMES, DataTasks, apply
from translator.expressions import TEXT, Constant, Lookup, Variable
from translator.flow import FlowGraph
from translator.simulate import runs
from translator.simulate.flow import FlowRun
from translator.simulate.play import starts
from translator.simulate.session import Session, all_failures, first_of
from translator.simulate.states.world import World
from translator.simulate.steps import Odometer
from translator.task import NOT_RUN, AllOf, Assign, Holds

#: A longer search multiplies the number of seeds.
MORE = int(os.environ.get("PLANPROOF_MORE_SEEDS", "1"))


def place(failure):
    return failure and (failure.kind, failure.step)


def agree(task, failures, seed):
    """The checker's verdict, held against the first failure, or None, of each run."""
    result, found = verify_task(task), set(map(place, failures))
    if result.verdict == "unknown":
        assert "too many ways" in result.reason, seed
    else:
        assert result.valid == (found == {None}), seed
        assert place(result.failure) in found, seed
    return result


def test_a_trace_gets_one_verdict_from_the_guard_the_simulator_and_the_checker():
    kinds = Counter()
    for seed in range(400 * MORE):
        maker = DataTasks(seed)
        task = maker.task()
        (run,) = runs(task)
        result, audit = agree(task, [run.failure], seed), all_failures(task)
        assert result.verdict != "unknown"
        assert place(first_of(audit)) == place(run.failure), seed
        guard = Session(task.domain, task.problem)
        guarded = [*guard.start]
        for step in task.plan:
            for text in step.turns:
                guard.user(text)
            guard.check(maker.step())
            guard.finish(maker.turns())
            foreseen = guard.check(step._replace(turns=()))
            guarded += (recorded := guard.record(step._replace(turns=())))
            if step.failed or not task.domain.actions[step.action].on_result:
                assert [(each.kind, each.rule) for each in foreseen] == [(each.kind, each.rule) for each in recorded], (
                    seed
                )
            assert {each.rule for each in foreseen if each.rule} <= {each.rule for each in recorded}, seed
        assert guarded + guard.finish(task.last_turns) == audit, seed
        kinds[run.kind] += 1
    assert min(kinds[kind] for kind in (None, "rule", "precondition", "goal")) >= 5


def test_rules_on_what_turns_set():
    said = [Holds(Lookup("seen", (Constant(name),))) for name in NAMES]
    on_user = tuple(
        Assign(each.expression, apply("=", Variable(TEXT), Constant(name)))
        for each, name in zip(said, NAMES, strict=True)
    )
    verdicts = Counter()
    for seed in range(120 * MORE):
        maker = DataTasks(seed, forks=seed % 3 == 0, sloppy=False)
        maker.turns = lambda maker=maker: maker.some(2, lambda: maker.choice(NAMES))
        task = maker.task(3)
        others = [maker.condition({}, 1)]
        maker.condition = lambda scope, depth, maker=maker, others=others: maker.choice([*said, *others])
        actions = {name: action._replace(precondition=AllOf()) for name, action in task.domain.actions.items()}
        domain = replace(task.domain, actions=actions, checks=(), rules=(maker.rule(),), on_user=on_user)
        task = replace(task, domain=domain, problem=replace(task.problem, goal=AllOf()))
        task = maker.branching(task) if seed % 3 == 1 else task
        failure = agree(task, runs_through(task) if task.flow else [run.failure for run in runs(task)], seed).failure
        verdicts[failure and failure.kind] += 1
    assert min(verdicts[None], verdicts["rule"]) >= 15


def test_outcomes_and_unknown_starts():
    verdicts = Counter()
    for seed in range(120 * MORE):
        task = DataTasks(seed, forks=True).task(4)
        verdicts[agree(task, [run.failure for run in runs(task)], seed).verdict] += 1
    assert min(verdicts["valid"], verdicts["invalid"]) > 10 * (1 + verdicts["unknown"])


def test_steps_in_any_order():
    verdicts = Counter()
    for seed in range(40 * MORE):
        maker = DataTasks(seed)
        task = maker.reordered(maker.task(3))
        verdicts[agree(task, [run.failure for run in runs(task)], seed).verdict] += 1
    assert min(verdicts["valid"], verdicts["invalid"]) > verdicts["unknown"]


def runs_through(task):
    world, graph = World(task), FlowGraph(task.flow)
    for start in starts(world):
        odometer, more = Odometer(), True
        while more:
            run = FlowRun(world, graph, start)
            while run.advance(odometer.choose):
                pass
            yield run.failure()
            more = odometer.advance()


def test_branches_and_loops():
    verdicts = Counter()
    for seed in range(30 * MORE):
        maker = DataTasks(seed, forks=seed % 2)
        task = maker.branching(maker.task(3 - seed % 2))
        verdicts[agree(task, runs_through(task), seed).verdict] += 1
    assert min(verdicts["valid"], verdicts["invalid"]) > verdicts["unknown"]


def test_a_verdict_on_a_plan_that_has_not_run_holds_whatever_its_results_are():
    verdicts = Counter()
    for seed in range(150 * MORE):
        maker = DataTasks(seed, sloppy=False)
        task = maker.branching(maker.task(3)) if seed % 4 == 0 else maker.task(4)
        result = verify_task(replace(task, plan=tuple(step._replace(result=NOT_RUN) for step in task.plan)))
        verdicts[result.verdict] += 1
        if result.verdict == "unknown":
            assert "unknown result of step" in result.reason or "too many ways" in result.reason, seed
            continue
        for _ in range(6):
            ran = replace(task, plan=tuple(map(maker.answered, task.plan)))
            failures = [*filter(None, runs_through(ran) if ran.flow else [run.failure for run in runs(ran)])]
            # That what a result tells is defined is assumed, not proved.
            if not any(words.startswith("the effect ") for each in failures for words in each.unmet):
                assert result.valid == (not failures), seed
    assert min(verdicts.values()) >= 5 and len(verdicts) == 3
