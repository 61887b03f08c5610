import pytest

from kripke.text.diagnostics import InputError
from tests.support.formats import SHOP, outcome, read, refusal, shop
from translator import taskfile
from translator.task import AllOf, AnyOf, Arithmetic, Compare, Fact, Not, Parameter, Quantified

FROZEN, API, WEB, BUDGET = Fact("frozen"), Fact("built", ("api",)), Fact("built", ("web",)), Fact("budget")
EACH, BUILT = (Parameter("?s", ("service",)),), Fact("built", ("?s",))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("frozen or built(api) and not built(web)", AnyOf((FROZEN, AllOf((API, Not(WEB)))))),
        ("frozen || built(api) && !built(web)", AnyOf((FROZEN, AllOf((API, Not(WEB)))))),
        ("frozen -> built(api) -> built(web)", AnyOf((Not(FROZEN), AnyOf((Not(API), WEB))))),
        ("not budget == 3 and frozen()", AllOf((Not(Compare("=", BUDGET, 3)), FROZEN))),
        (
            "budget - 1 - 2 * 3 > -4",
            Compare(">", Arithmetic("-", Arithmetic("-", BUDGET, 1), Arithmetic("*", 2, 3)), -4),
        ),
        ("live != phase(api)", Compare("!=", "live", Fact("phase", ("api",)))),
        ("frozen = false", Not(FROZEN)),
        ("built('api')", API),
        ("built(s) for s in service", Quantified("forall", EACH, BUILT)),
        ("all(built(s) for s in service if frozen)", Quantified("forall", EACH, AnyOf((Not(FROZEN), BUILT)))),
        (
            "any(built(s) for s in service if s != api)",
            Quantified("exists", EACH, AllOf((Compare("!=", "?s", "api"), BUILT))),
        ),
        ("true", AllOf()),
    ],
)
def test_conditions(text, expected):
    assert shop(f"goal: {text}").problem.goal == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("goal: frozen and ^biult(api)", "did you mean 'built'?"),
        ('goal: "frozen and built(^apj)"', "neither an object nor a parameter"),
        ("goal: >\n  frozen\n  and   built(^prod)", "has the type env, not service"),
        ("goal: running(^e, s) for s in service, e in env", "check the order"),
        ("goal: ^running(api)", "takes 2 arguments, not 1; write `running(service, env)`"),
        ("goal: ^budget", "give a value, as in `budget = 0`"),
        ("goal: ^budget-1 > 0", "put spaces around the '-'"),
        ("goal: phase(api) = ^alive", "did you mean 'live'?"),
        ("goal: phase(api) ^< live", "have no order"),
        ("goal: budget > ^1x", "expected an integer"),
        ("goal: 1 < budget ^> 3", "do not chain"),
        ("goal: (frozen^", "expected ')'"),
        ("goal: built ^api", "write arguments as `name(a, b)`"),
        ("goal: forall ^s in service", "write `all(built(s) for s in service)`"),
        ("goal: always ^frozen", "belong under `rules`"),
        ("goal: ^wait", "is an action, not a fact"),
        ("goal: built(s) for s in ^services", "did you mean 'service'?"),
        ("goal: ^! frozen", "write `not`"),
        ("initial: [frozen, ^not frozen]", "another initial value"),
        ("initial: ^budget = 10", "outside 0..9"),
        ("initial: frozen ^or built(api)", "`unknown` and `assume`"),
        ("initial: frozen\nunknown: ^frozen", "also under `initial`"),
        ("rules: never frozen and ^never wait", "put each in parentheses"),
        ("rules: build(api) ^before deploy", "starts with its kind"),
        ("rules: ^always build(api) before deploy", "would ask every step"),
        ("rules: never ^deplyo", "did you mean 'deploy'?"),
        ("rules: never any(^deploy(s, prod) for s in service)", "outside `all` and `any`"),
        ("rules:\n- ^never: frozen", "one text with no colon"),
        ("^goals: frozen", "did you mean 'goal'?"),
        ("^init: frozen", "did you mean 'initial'?"),
        ("goal: frozen\n^goal: built(api)", "appears twice (first on line 16)"),
        ("version: ^3\nfuture: 1", "reads versions 1 and 2; upgrade"),
        ("  undo:\n    ^precondition: frozen", "did you mean 'requires'?"),
        ("  swap(env, ^env):", "two parameters are called 'env'"),
        ("  ^wait(env):", "declared twice"),
        ("  tag(service): {effects: budget += ^service}", "is not an integer"),
        ("  tag(service): {phrase: 'tag ^{servise}'}", "did you mean 'service'?"),
        ("  tag: {cost: ^budget}", "cannot be a fact"),
        ("  tag(s: service)^:", "`name in type`"),
    ],
)
def test_errors_point_at_the_fault_and_say_what_to_do(text, message):
    assert message in refusal(taskfile.read_task, f"{SHOP}{text}\nplan: []\n")


def test_derived_facts_are_never_set_and_never_circular():
    assert "its own negation" in refusal(taskfile.read_domain, "facts: {a: {means: ^not b}, b: {means: a}}")
    assert "follows from" in refusal(taskfile.read_domain, "facts: {a: {means: true}}\nactions: {x: {effects: ^a}}")


def test_keywords_may_be_names():
    task = read("""
        objects: [F, G, in]
        facts: ["at(a, b)", "before(a, b)", "holds(a)"]
        actions: [did]
        initial: [at(F, in), before(G, F), holds(G)]
        rules: always at(F, in) and before(G, F) and holds(G) before did
        plan: [did]
    """)
    assert outcome(task) == "valid"


def test_a_name_that_is_both_fact_and_action_must_be_told_apart():
    text = "facts: [lock]\nactions: {lock: {effects: lock}, wait: }\nplan: [lock, wait]\nrules: "
    assert "write `holds lock` or `did lock`" in refusal(taskfile.read_task, text + "at end ^lock")
    assert outcome(read(text + "at end holds lock")) == "valid"
    assert outcome(read(text + "at end did lock"))[0] == "rule"


def test_wildcards_and_for_expand_the_start():
    problem = shop("initial: [built(s) for s in service, running(api, prod)]\nunknown: running(_, prod)").problem
    assert problem.initial == {API: True, WEB: True, Fact("running", ("api", "prod")): True}
    assert problem.unknown == (Fact("running", ("web", "prod")),)


@pytest.mark.parametrize(("second", "expected"), [(2, "valid"), (1, ("goal", None)), (3, ("precondition", 2))])
def test_an_argument_may_be_an_integer(second, expected):
    assert outcome(shop(f"initial: budget = 7\ngoal: budget = 0\nplan: [pay(5), pay({second})]")) == expected


def test_errors_in_python_data_give_the_way_to_the_value():
    with pytest.raises(InputError, match=r"actions\.go\.effects\[1\]: unknown fact 'dne'; did you mean 'done'"):
        taskfile.task_from_data({"facts": ["done"], "actions": {"go": {"effects": ["done", "dne"]}}, "plan": []})
