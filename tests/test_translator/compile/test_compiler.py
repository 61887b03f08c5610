"""The shape and size of the model, and tasks built in Python that contradict themselves."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kripke.expr import subexpressions
from kripke.text.diagnostics import InputError
from planproof.plans.verification import verify
from translator.compile import compile_task
from translator.task import (
    Action,
    AllOf,
    AnyOf,
    Arithmetic,
    Compare,
    Derivation,
    Domain,
    Fact,
    Not,
    Parameter,
    Predicate,
    Problem,
    Quantified,
    Set,
    Step,
    Task,
    When,
)

X, Y, Z = Parameter("?x"), Parameter("?y"), Parameter("?z")


def fact(text):
    name, *arguments = text.split()
    return Fact(name, tuple(arguments))


PREDICATES = [
    *(Predicate(name, (X,)) for name in ("at", "seen", "reached")),
    Predicate("road", (X, Y)),
    Predicate("fuel", (), range(10)),
    Predicate("only", (), ("one",), "one"),
]
ACTIONS = [
    Action(
        "go",
        (X, Y),
        AllOf((fact("at ?x"), fact("road ?x ?y"))),
        (Set(fact("at ?x"), False), Set(fact("at ?y")), Set(fact("seen ?y"))),
    ),
    Action("cut", (X, Y), effects=(Set(fact("road ?x ?y"), False),)),
    Action("look", (X,), effects=(When(fact("road ?x ?y"), (Set(fact("seen ?y")),), (Y,)),)),
]
ONWARD = Quantified("exists", (Y,), AllOf((fact("road ?y ?x"), fact("reached ?y"))))
ROADS = Domain(
    "roads",
    {each.name: each for each in PREDICATES},
    {each.name: each for each in ACTIONS},
    derivations=(Derivation("reached", (X,), AnyOf((fact("at ?x"), ONWARD))),),
)


def roads(places, plan, goal=None, ring=False):
    """Places p0, p1, ... in a row, or in a two-way ring."""
    names = [f"p{number}" for number in range(places)]
    pairs = list(pairwise([*names, names[0]] if ring else names))
    pairs += [(there, here) for here, there in pairs if ring]
    initial = {Fact("road", pair): True for pair in pairs} | {fact("at p0"): True}
    steps = tuple(Step(step.split()[0], tuple(step.split()[1:])) for step in plan)
    return Task(ROADS, Problem(dict.fromkeys(names, ("object",)), initial, goal or AllOf()), steps)


def walk(steps, action="go p{0} p{1}"):
    return roads(steps + 1, [action.format(at, at + 1) for at in range(steps)], fact(f"seen p{steps}"))


def size(task):
    model = compile_task(task).model
    return sum(1 + len(node.operands) for node in subexpressions([*model.next_values.values(), *model.defines]))


@pytest.mark.parametrize("action", ["go p{0} p{1}", "look p{0}"])
def test_the_model_grows_linearly_with_the_plan(action):
    assert size(walk(1000, action)) <= 10.1 * size(walk(100, action))


def slides(steps):
    """Each step moves whoever is on a road to its end."""
    moves = (Set(fact("at ?x"), False), Set(fact("at ?y")))
    slide = Action("slide", effects=(When(AllOf((fact("at ?x"), fact("road ?x ?y"))), moves, (X, Y)),))
    task = roads(40, ["slide"] * steps, fact("at p39"))
    return replace(task, domain=replace(ROADS, actions={**ROADS.actions, "slide": slide}))


def test_the_repeats_of_a_step_with_many_effects_share_their_branches():
    assert size(slides(200)) - size(slides(100)) < 100 * 20
    assert [verify(slides(steps)).valid for steps in (38, 39, 40)] == [False, True, True]


def test_repeated_steps_in_an_open_order_each_have_their_effect():
    task = slides(2)
    start = task.problem.initial | {fact(f"at p{place}"): True for place in range(0, 40, 4)}
    task = replace(task, problem=replace(task.problem, initial=start, goal=fact("at p2")))
    steps = tuple(step._replace(after=()) for step in task.plan)
    assert verify(replace(task, plan=steps)).valid
    assert verify(replace(task, plan=(*steps, Step("cut", ("p1", "p2"), after=(1,))))).failure.kind == "goal"


def test_a_long_plan_with_new_facts_all_along():
    task = walk(3000)
    assert verify(task).valid
    failure = verify(replace(task, plan=(*task.plan, Step("go", ("p0", "p1"))))).failure
    assert (failure.step, failure.causes[0].step) == (3001, 1)


def test_only_the_facts_that_the_plan_touches_are_in_the_model():
    names = {variable.name for variable in compile_task(roads(500, ["go p0 p1"])).model.variables}
    assert names == {"stage", "at_p0", "at_p1", "seen_p1", "road_p0_p1"}


def test_a_quantifier_is_joined_with_the_facts_and_not_expanded():
    detour = Quantified("exists", (X, Y, Z), AllOf((fact("road ?x ?y"), fact("road ?y ?z"), fact("at ?z"))))
    assert verify(roads(2000, ["go p0 p1", "go p1 p2"], detour)).valid
    assert not verify(roads(2000, ["go p0 p1"], detour)).valid


def test_a_derived_fact_does_not_hold_itself_up_in_a_cycle():
    cuts = ["cut p0 p1", "cut p0 p11"]
    assert verify(roads(12, cuts[:1], fact("reached p1"), ring=True)).valid
    failure = verify(roads(12, cuts, fact("reached p6"), ring=True)).failure
    assert failure.causes[0][:2] == ("reached p6", 2)


PLACES = st.integers(0, 5)


@given(st.sets(st.tuples(PLACES, PLACES), min_size=6), st.permutations(range(6)), st.data())
def test_recursion_reaches_its_fixed_point_on_any_graph(edges, order, data):
    cut = data.draw(st.sets(st.sampled_from(sorted(edges)), max_size=3))
    reached = {0}
    for _ in order:
        reached |= {there for here, there in edges - cut if here in reached}
    goal = AllOf(tuple(fact(f"reached p{place}") for place in order))
    task = roads(6, [f"cut p{here} p{there}" for here, there in sorted(cut)], goal)
    initial = {fact(f"road p{here} p{there}"): True for here, there in sorted(edges)} | {fact("at p0"): True}
    failure = verify(replace(task, problem=replace(task.problem, initial=initial))).failure
    assert (failure.unmet if failure else ()) == tuple(f"reached p{place}" for place in order if place not in reached)


def test_an_inner_quantifier_hides_an_outer_parameter_of_the_same_name():
    leads_on = Quantified("exists", (X,), fact("road ?x ?y"))
    goal = Quantified("exists", (X,), AllOf((fact("at ?x"), Quantified("exists", (Y,), leads_on))))
    assert verify(roads(2, ["go p0 p1"], goal)).valid


def test_in_an_open_order_a_later_step_may_enable_an_earlier_ones_effect():
    pave = Action("pave", (X, Y), effects=(Set(fact("road ?x ?y")),))
    task = roads(2, ["look p1", "pave p1 p0"], Not(fact("seen p0")))
    task = replace(task, domain=replace(ROADS, actions={**ROADS.actions, "pave": pave}))
    assert verify(task).valid
    unordered = replace(task, plan=tuple(step._replace(after=()) for step in task.plan))
    assert verify(unordered).failure.scenario.order == (2, 1)


def test_a_long_chain_of_derived_facts():
    assert verify(roads(3000, ["cut p0 p1"], fact("reached p2999"))).failure.causes[0].step == 1


def test_a_deeply_nested_condition():
    goal = fact("at p1")
    for _ in range(2000):
        goal = AnyOf((fact("seen p0"), AllOf((fact("seen p1"), goal))))
    assert verify(roads(3, ["go p0 p1"], goal)).valid
    assert verify(roads(3, ["go p0 p1", "go p1 p2"], goal)).failure.causes[0].step == 2


def test_the_limit_on_expansion_stops_a_huge_quantifier():
    everywhere = Quantified("forall", (X, Y, Z), Compare("<", "?x", "?y"))
    with pytest.raises(InputError, match="PLANPROOF_MAX_EXPANSION"):
        compile_task(roads(1000, [], everywhere))


def test_awkward_names_stay_apart_and_nusmv_accepts_them(nusmv):
    names = ["stage", "s0", "can_1", "goal", "next", "a-b", "a_b", "a b", "é", "e", "1", "x\n-- y", "X"]
    predicates = {name: Predicate(name) for name in names} | {"only": ROADS.predicates["only"]}
    effects = (*(Set(Fact(name)) for name in names[::2]), Set(Fact("only"), "one"))
    domain = Domain("odd\nMODULE", predicates, {"set": Action("set", effects=effects)})
    goal = AllOf(tuple(Not(Fact(name)) if place % 2 else Fact(name) for place, name in enumerate(names)))
    result = verify(Task(domain, Problem({}, {}, goal), (Step("set", text="set\nINIT FALSE"),)))
    assert result.valid
    assert nusmv.verdicts(result.to_smv()) == [True]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (fact("missing"), "declares no fact 'missing'"),
        (fact("at p0 p1"), "should have 1 argument"),
        (fact("at ?x"), r"\?x .* is not a parameter"),
        (fact("only"), "is not true or false"),
        (Compare("=", fact("at p0"), 1), "is true or false"),
        (Compare("=", fact("fuel"), 1), "has no initial value"),
        (Compare("<", "p0", 1), "'p0' is used as an integer"),
        (Compare("<", Arithmetic("*", 2**20, 2**20), 1), "an integer may go beyond"),
    ],
)
def test_a_task_that_contradicts_its_declarations_is_refused(goal, message):
    with pytest.raises(InputError, match=message):
        verify(roads(2, [], goal))


def test_a_derived_fact_that_negates_itself_is_refused():
    task = roads(2, [], fact("reached p0"))
    liar = replace(ROADS, derivations=(Derivation("reached", (X,), Not(fact("reached ?x"))),))
    with pytest.raises(InputError, match="its own negation"):
        verify(replace(task, domain=liar))


@pytest.mark.parametrize(("after", "message"), [((2,), "in a circle"), ((1,), "in a circle"), ((7,), "does not exist")])
def test_impossible_dependencies_are_refused(after, message):
    task = walk(2)
    with pytest.raises(InputError, match=message):
        verify(replace(task, plan=(task.plan[0]._replace(after=after), task.plan[1])))


def test_a_step_whose_cost_is_not_defined_is_not_applicable():
    task = walk(2)
    domain = replace(ROADS, actions={"go": ACTIONS[0]._replace(cost=(fact("length ?x"), 1))})
    priced = replace(task, domain=domain, problem=replace(task.problem, costs={fact("length p0"): 4}))
    assert verify(priced).failure[:4] == ("precondition", 2, "go p1 p2", ("the cost length p1 is defined",))
