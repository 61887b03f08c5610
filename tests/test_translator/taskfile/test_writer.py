"""What `write_task` writes reads back as the same task, whatever the names."""

import json
from dataclasses import replace

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kripke.text.source import Source, text_source
from ltl import formula as ltl
from tests.support.formats import meaning, outcome, shop
from translator import taskfile
from translator.task import (
    Action,
    AllOf,
    AnyOf,
    Arithmetic,
    Compare,
    Derivation,
    Did,
    Domain,
    Fact,
    Increase,
    Not,
    OneOf,
    Parameter,
    Predicate,
    Problem,
    Quantified,
    Rule,
    Set,
    Step,
    Task,
    When,
)

AWKWARD = ["on", "no", "null", "1.10", "3", "-3", "G", "not", "all", "at", "holds", "did", "_", "true", "x", "a b"]
AWKWARD += ["a,b", "a: b", "it's", '"', "\\", "“q”", "(", "#", "é", "0..2", "before", "end", "item", "<<", "a\nb", "*"]
names = st.sampled_from(AWKWARD)


@st.composite
def tasks(draw):
    """Names clash on purpose: a fact, an action, an object, a value and a parameter may all share one."""
    flag, unary, count, colour = draw(st.lists(names, min_size=4, max_size=4, unique=True))
    objects, values = (draw(st.lists(names, min_size=2, max_size=2, unique=True)) for _ in range(2))
    action, kind, parameter = draw(names), draw(names), f"?{draw(names)}"
    each = (Parameter(parameter, (kind,)),)

    def conditions(arguments):
        argument = st.sampled_from(arguments)
        numbers = st.recursive(
            st.integers(-2, 2) | st.just(Fact(count)),
            lambda inner: st.builds(Arithmetic, st.sampled_from("+-*"), inner, inner),
            max_leaves=4,
        )
        leaves = st.one_of(
            st.just(Fact(flag)),
            st.builds(Fact, st.just(unary), st.tuples(argument)),
            st.builds(Compare, st.sampled_from(["=", "!="]), argument, argument),
            st.builds(Compare, st.sampled_from(["=", "<", ">="]), numbers, numbers),
            st.builds(Compare, st.just("="), st.just(Fact(colour)), st.sampled_from(values)),
        )
        return st.recursive(
            leaves,
            lambda inner: (
                st.builds(Not, inner)
                | st.builds(AllOf, st.tuples(inner, inner))
                | st.builds(AnyOf, st.tuples(inner, inner))
            ),
            max_leaves=5,
        )

    ground, lifted = conditions(objects), conditions([*objects, parameter])
    changes = st.sampled_from(
        [
            Set(Fact(flag), False),
            Set(Fact(unary, (parameter,))),
            Set(Fact(colour), values[1]),
            Set(Fact(count), Arithmetic("-", Fact(count), 1)),
            Increase(Fact(count), 1, "-"),
        ]
    )
    effects = st.recursive(
        changes,
        lambda inner: (
            st.builds(When, lifted, st.tuples(inner) | st.tuples(inner, inner))
            | st.builds(OneOf, st.tuples(st.tuples(inner), st.just(())))
        ),
        max_leaves=3,
    )
    steps = st.sampled_from([Did(action), Did(action, (None,)), Did(action, (parameter,))])
    formulas = st.recursive(
        st.builds(ltl.Atom, steps) | st.builds(ltl.Next, st.builds(ltl.Atom, lifted)),
        lambda inner: st.one_of(
            *[st.builds(unary, inner) for unary in (ltl.Not, ltl.Always, ltl.Eventually, ltl.Once)],
            *[st.builds(binary, inner, inner) for binary in (ltl.Until, ltl.Implies, ltl.Iff, ltl.Since)],
            *[st.builds(junction, st.tuples(inner, inner)) for junction in (ltl.And, ltl.Or)],
        ),
        max_leaves=4,
    )
    predicates = [
        Predicate(flag),
        Predicate(unary, each, phrase="{{{0}}} is so"),
        Predicate(count, (), range(-2, 3), 0),
        Predicate(colour, (), tuple(values)),
    ]
    domain = Domain(
        "d",
        {predicate.name: predicate for predicate in predicates},
        {action: Action(action, each, draw(lifted), (draw(effects),), (1.5,))},
        {kind: ()},
    )
    goal = AllOf((draw(ground), Quantified(draw(st.sampled_from(["forall", "exists"])), each, draw(lifted))))
    problem = Problem(
        dict.fromkeys(objects, (kind,)),
        {Fact(colour): values[0], Fact(unary, (objects[0],)): True, Fact(count): -1},
        goal,
        (Fact(flag),),
        (draw(ground),),
        (Rule(draw(names), draw(formulas), each),),
    )
    return Task(domain, problem, tuple(Step(action, (name,)) for name in objects))


# Shrinking one of these tasks takes minutes.
@settings(max_examples=settings().max_examples // 4, phases=[Phase.generate])
@given(tasks())
def test_a_task_reads_back_from_yaml_and_from_json(task):
    for text in (taskfile.write_task(task), json.dumps(taskfile.task_to_data(task))):
        assert meaning(taskfile.read_task(text_source(text))) == meaning(task), text


def test_quotes_are_written_and_change_nothing():
    task = shop("initial: frozen\ngoal: [frozen, built(api)]\nrules: {calm: never wait}\nplan: [build(api)]")
    places = [
        ("fact", "frozen"),
        ("action", "wait"),
        ("initial", Fact("frozen")),
        ("goal", 1),
        ("rule", "calm"),
        ("step", 0),
    ]
    written = taskfile.write_task(
        task, {place: f"Sentence {number}: it's “so”." for number, place in enumerate(places)}
    )
    assert written.count("quote:") == len(places)
    again = taskfile.read_task(Source(written))
    assert meaning(again) == meaning(task)
    assert again.plan[0].text == "Sentence 5: it's “so”."


def test_patterns_are_written_as_patterns():
    rules = [
        "never deploy(api, _) before built(api)",
        "at most once wait",
        "eventually wait after frozen",
        "at end frozen",
    ]
    assert taskfile.task_to_data(shop("rules:\n" + "".join(f"- {rule}\n" for rule in rules)))["rules"] == rules


def test_an_agents_name_never_adds_an_order():
    task = replace(shop(""), plan=(Step("wait", after=(), agent="a"), Step("wait", after=(), agent="a")))
    assert [step.after for step in taskfile.read_task(Source(taskfile.write_task(task))).plan] == [(), ()]


def test_a_malformed_step_stays_malformed():
    task = replace(shop(""), plan=(Step("wait", fault="garbled"),))
    assert outcome(taskfile.read_task(Source(taskfile.write_task(task)))) == ("malformed", 1)


def test_several_derivations_of_one_fact_are_joined():
    task = shop("initial: [built(api), running(web, staging)]")
    anything, service = (Parameter("?x"),), (Parameter("?s", ("service",)),)
    domain = replace(
        task.domain,
        predicates={**task.domain.predicates, "used": Predicate("used", anything)},
        derivations=(
            Derivation("used", service, Not(Fact("built", ("?s",)))),
            Derivation("used", (Parameter("?e", ("env",)),), Fact("running", ("web", "?e"))),
        ),
    )
    for name, expected in [("web", "valid"), ("staging", "valid"), ("api", ("goal", None)), ("prod", ("goal", None))]:
        written = taskfile.write_task(Task(domain, replace(task.problem, goal=Fact("used", (name,))), ()))
        assert outcome(taskfile.read_task(Source(written))) == expected
