"""Partial-order reduction against the simulator, which tries every order."""

from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from benchmarks.plan_scaling import crews, fleet
from ltl import formula as ltl
from planproof.plans import fewer_orders, verdict
from planproof.plans.verification import verify
from translator.compile.control import reduction
from translator.data_use import nodes_in
from translator.patterns import KINDS, Pattern
from translator.simulate.play import play, runs, starts
from translator.simulate.states.world import World
from translator.task import (
    Action,
    AllOf,
    AnyOf,
    Compare,
    Derivation,
    Did,
    Domain,
    Fact,
    Increase,
    Not,
    OneOf,
    Predicate,
    Problem,
    Rule,
    Set,
    Step,
    Task,
    When,
)

SEEDS = range(100)
FLAGS = [Fact(name) for name in "pqrstu"]
LEVEL, COPY, EITHER = Fact("level"), Fact("copy"), Fact("either")
PREDICATES = {fact.predicate: Predicate(fact.predicate) for fact in (*FLAGS, EITHER)} | {
    name: Predicate(name, (), range(3), default=1) for name in ("level", "copy")
}
OPERATORS = [*ltl.FUTURE_OPERATORS, ltl.Not, ltl.Implies, ltl.Iff]


def condition(random):
    fact = random.choice([*FLAGS, EITHER, Compare("=", LEVEL, 1), Compare("=", COPY, 1)])
    return random.choice([fact, Not(fact)])


def effect(random):
    plain = Set(random.choice(FLAGS), random.random() < 0.6)
    other = [When(condition(random), (plain,)), Increase(LEVEL, 1, random.choice("+-")), Set(COPY, LEVEL)]
    return random.choice([plain] * 4 + other * 2 + [OneOf(((plain,), ()))])


def formula(random, atoms, depth, operators=OPERATORS):
    if not depth or random.random() < 0.2:
        return ltl.Atom(random.choice(atoms))
    if random.random() < 0.2:
        operators = [*ltl.PAST_OPERATORS]
    kind = random.choice(operators)
    return kind(*[formula(random, atoms, depth - 1, operators) for _ in range(2 - issubclass(kind, ltl.Unary))])


def rule(random, actions):
    """It speaks of steps, of the facts that they change, or of both."""
    steps = [Did(name) for name in actions]
    changed = [node.fact for node in nodes_in(*actions.values()) if isinstance(node, Set) and node.fact in FLAGS]
    facts = [*changed, *map(Not, changed), condition(random)]
    atoms = random.choice([steps, facts, facts, steps + facts])
    subject, after, until = [formula(random, atoms, 0) for _ in range(3)]
    kind = random.choice(KINDS)
    return random.choice(
        [
            formula(random, atoms, 3),
            ltl.Always(~(subject & after)),
            ltl.Always(ltl.Implies(after, formula(random, atoms, 1))),
            Pattern(kind, subject, random.choice([after, None]), random.choice([until, None])).formula(),
            Pattern("eventually", subject, after, within=random.randint(1, 3)).formula(),
        ]
    )


def any_task(random):
    names = [f"act{number}" for number in range(random.randint(3, 6))]
    actions = {
        name: Action(name, (), condition(random) if random.random() < 0.2 else AllOf(), (effect(random),))
        for name in names
    }
    plan, last = [], {}
    for number, name in enumerate(names, 1):
        agent = random.randrange(3)
        after = {last.get(agent), random.randrange(number) if random.random() < 0.2 else None} - {None, 0}
        plan.append(Step(name, after=tuple(sorted(after)), failed=random.random() < 0.02))
        last[agent] = number
    unknown = tuple(random.sample(FLAGS, random.random() < 0.2))
    initial = {fact: True for fact in FLAGS if random.random() < 0.3 and fact not in unknown}
    rules = tuple(Rule(f"rule {number}", rule(random, actions)) for number in range(random.randrange(3)))
    domain = Domain("random", PREDICATES, actions, derivations=(Derivation("either", (), AnyOf(tuple(FLAGS[:2]))),))
    goal = AllOf(tuple(condition(random) for _ in range(random.randrange(3))))
    return Task(domain, Problem({}, initial, goal, unknown, rules=rules), tuple(plan))


def with_one_rule_to_fail(random):
    """Every step sets a fact and needs nothing, so that the order matters to the rule alone."""
    task = any_task(random)
    actions = {
        name: Action(name, effects=(Set(random.choice(FLAGS), random.random() < 0.6),)) for name in task.domain.actions
    }
    problem = replace(task.problem, goal=AllOf(), rules=(Rule("rule", rule(random, actions)),))
    return Task(replace(task.domain, actions=actions), problem, task.plan)


def with_idle_steps(random):
    while True:
        task = any_task(random)
        if len(task.plan) == 4 and not play(World(task), next(starts(World(task))), lambda _, options: options[0]).kind:
            break
    a, b, c, d = [step._replace(after=None) for step in task.plan]
    idle, actions = Step("idle"), {**task.domain.actions, "idle": Action("idle")}
    plan = a._replace(after=()), idle, idle, idle, b, c._replace(after=()), idle, idle, d
    return Task(replace(task.domain, actions=actions), task.problem, plan)


@cache
def task_and_failing_runs(seed):
    """The plainest run is valid. For most seeds some other is not, which is where a reduction can go wrong."""
    random = Random(seed)
    while True:
        world = World(task := any_task(random) if seed % 2 else with_one_rule_to_fail(random))
        start = next(starts(world))
        others = (play(world, start, lambda _, options: random.choice(options)).kind for _ in range(6))
        if not play(world, start, lambda _, options: options[0]).kind and (seed % 5 == 0 or any(others)):
            return task, [run for run in runs(task) if run.kind]


@pytest.fixture
def always_reduced(monkeypatch):
    monkeypatch.setattr(verdict, "_FEW_STEPS", 0)
    monkeypatch.setattr(fewer_orders, "_LARGEST_SHARE", 1)
    monkeypatch.setattr(fewer_orders, "_SECONDS_FOR_EARLIEST", 60)
    # The simulator would find what a wrong reduction hides, and it is the reduction that is on trial.
    monkeypatch.setattr(verdict, "confirm_valid", lambda task, start: None)


def test_the_verdict_and_the_earliest_failure_are_those_of_brute_force(always_reduced):
    seen = Counter()
    for seed in SEEDS:
        task, failing = task_and_failing_runs(seed)
        result = verify(task)
        assert result.verdict == ("invalid" if failing else "valid"), seed
        if failing:
            assert result.trace.steps == min(len(run.order) for run in failing), seed
        seen[result.failure.kind if failing else result.proof.split(",")[0]] += 1
    assert all(seen[kind] >= 5 for kind in ("partial-order reduction", "precondition", "rule", "goal"))


def test_eager_steps_within_a_block_lose_no_failure(always_reduced):
    """Each of two agents has steps that touch nothing between two that may contend."""
    engines = Counter()
    for seed in SEEDS[14:30]:
        task = with_idle_steps(Random(seed))
        failing = [len(run.order) for run in runs(task) if run.kind]
        result = verify(task)
        assert (result.trace and result.trace.steps) == min(failing, default=None), seed
        assert result.valid == (not failing), seed
        engines["explicit" in (result.proof or "")] += 1
    assert len(engines) == 2


def test_nusmv_judges_the_reduced_model_alike(always_reduced, nusmv):
    for seed in SEEDS[:12]:
        task, failing = task_and_failing_runs(seed)
        assert nusmv.verdicts(verify(task).to_smv()) == [not failing], seed


def without(field):
    def seen_by_rules(compiled, *rest, real=reduction._seen_by_rules):
        return real(compiled._replace(rules=[each._replace(**{field: ()}) for each in compiled.rules]), *rest)

    return seen_by_rules


def reads_of(*fields):
    def read_by(step):
        in_updates = [getattr(update, field) for update in step.updates for field in fields]
        return [requirement.expr for requirement in step.requirements] + in_updates

    return read_by


def all_but_two_eager(self, first=(), real=reduction.Reduction.series):
    series = real(self, first)
    return series._replace(eager={step for block in series.blocks for step in block[2:]})


UNSOUND = {
    "steps that contend are eager": (reduction.Reduction, "series", all_but_two_eager),
    "no rule minds idle steps": (fewer_orders, "ignores_idle_steps", lambda formula: True),
    "rules see no facts": (reduction, "_seen_by_rules", without("conditions")),
    "rules see no steps": (reduction, "_seen_by_rules", without("steps")),
    "an effect's condition is not read": (reduction, "_read_by", reads_of("value")),
    "an effect's value is not read": (reduction, "_read_by", reads_of("guard")),
}


@pytest.mark.parametrize("fault", UNSOUND)
def test_the_seeds_catch_an_unsound_reduction(fault, always_reduced, monkeypatch):
    monkeypatch.setattr(*UNSOUND[fault])
    assert any(verify(task).valid for task, failing in map(task_and_failing_runs, SEEDS) if failing)


@pytest.mark.parametrize(
    ("rule", "ignores"),
    [
        ("never live(service) and not tested(service)", True),
        ("G (deploy(service) -> F announce(service))", True),
        ("G (deploy(service) -> Y tested(service))", True),
        ("never deploy(service) until test(service)", True),
        ("at most once deploy(service)", True),
        ("at end live(service)", True),
        ("G (deploy(service) -> X announce(service))", False),
        ("G (deploy(service) -> Y test(service))", False),
        ("G (live(service) -> X known(service))", False),
        ("G (live(service) and not known(service) -> deploy(service))", False),
    ],
)
def test_which_rules_ignore_idle_steps(rule, ignores):
    result = verify(crews(4) | {"rules": [rule]})
    assert fewer_orders.ignores_idle_steps(result.task.problem.rules[0].formula) == ignores
    # Each rule holds of one agent alone, so only another's step can break it.
    assert result.valid == ignores


@pytest.mark.parametrize("meetings", [0, 1, 2])
def test_long_plans_of_agents_are_decided(meetings):
    result = verify(crews(16, meetings), timeout=60)
    assert result.valid
    assert result.proof.startswith("partial-order reduction")
    assert "<table" in result._repr_html_()


def test_agents_who_meet_twice_may_run_out_of_permits():
    failure = verify(crews(12, meetings=2) | {"initial": ["permits = 5"]}).failure
    assert (failure.kind, failure.action) == ("precondition", "take_permit")


def test_without_simplification_every_order_is_searched():
    task = crews(4, meetings=1)
    assert "reduction" in verify(task).proof
    assert "reduction" not in verify(task, simplify=False).proof


def test_a_late_failure_is_shown_with_only_the_steps_that_it_depends_on(monkeypatch):
    monkeypatch.setattr(
        fewer_orders, "time_limit", lambda seconds, real=fewer_orders.time_limit: real(seconds and 1e-9)
    )
    result = verify(crews(20, flawed=True))
    assert (result.failure.kind, result.failure.step) == ("rule", 39)
    assert result.failure.scenario.order == tuple(range(21, 40))
    assert [warning.kind for warning in result.warnings] == ["not-shortest"]


def test_the_formula_is_linear_in_the_objects_under_a_rule_that_remembers():
    rule = "G (stale(server) -> F not stale(server))"
    small, large = [verify(fleet(servers, rule)).bounds[-1].clauses for servers in (20, 80)]
    assert large <= 5 * small
