"""Models built in Python follow SMV's rules, and their faults point at the Python line."""

import inspect

import pytest

from kripke.build.builder import ModelBuilder, explicit_model
from kripke.build.ownership import with_specs
from kripke.model import Spec
from kripke.text.diagnostics import InputError
from ltl.formula import AllPaths, Always, Atom, Eventually, Next, SomePath, Until
from planproof import check
from smvparse.write.printer import print_formula, print_model
from tests.support.models.smv import verdicts, verdicts_of


def answers(model, **specs):
    return [spec.verdict for spec in check(model, **specs).specs]


def test_typed_variables():
    m = ModelBuilder()
    go = m.boolean("go", role="input")
    light, cars = m.enum("light", ["red", "green"]), m.integer("cars", 0, 3)
    waiting = m.define("waiting", cars > 0)
    m.init(light, "red")
    m.init(cars, range(2))
    m.next(light, m.case((waiting & go, "green"), (~waiting, "red"), default=light))
    m.next(cars, m.case((light.eq("green") & waiting, cars - 1), (cars < 3, [cars, cars + 1]), default=cars))
    unfair = m.build()
    m.fairness(go)
    served = Always(waiting.implies(Eventually(light.eq("green"))))
    assert answers(unfair, ltl=served) == ["false"]
    assert answers(m.build(), ltl=[served, "G (cars = 3 -> F !waiting)"], invar=cars < 3) == ["true", "true", "false"]


def test_constraints_words_and_lists():
    m = ModelBuilder()
    flags = [m.boolean(f"flag[{n}]") for n in range(3)]
    turn, ticks = m.integer("turn", 0, 2, role="frozen"), m.word("ticks", 2)
    m.invariant(m.count(flags).eq(1) & m.select(flags, turn))
    m.initially(ticks.eq(3))
    m.transition(ticks.next.eq(ticks + 1))
    specs = [Next(ticks.eq(0)), flags[1].iff(turn.eq(1)), flags[0].implies(Always(flags[0])), "G flag[turn]", flags[2]]
    assert answers(m.build(), ltl=specs) == ["true", "true", "true", "true", "false"]


def test_compassion():
    m = ModelBuilder()
    asked, served = m.boolean("asked"), m.boolean("served")
    m.fairness(served, whenever=asked)
    assert answers(m.build(), ltl=["G F asked -> G F served", "G F served"]) == ["true", "false"]


def test_operators():
    m = ModelBuilder()
    x, a = m.integer("x", 0, 3), m.boolean("a")
    term = ((1 - -x * 2).div(3) <= (2 * x + 1).mod(2)) ^ (True & a | x.ne(1)) | (1 + x >= 0) & x.is_in({2, 1})
    assert print_formula(term) == (
        "((1 - -x * 2) / 3 <= (2 * x + 1) mod 2 xor ((TRUE & a) | x != 1)) | (1 + x >= 0 & x in {1, 2})"
    )


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda m, x, s: m.next(x, x + 1), "next(x) = 4"),
        (lambda m, x, s: m.next(x, m.case((x < 3, 0))), "not exhaustive"),
        (lambda m, x, s: m.invariant(x.div(x) > 0), "division by zero"),
        (lambda m, x, s: m.next(x, m.select([1, 2], x)), "out of bounds"),
        (lambda m, x, s: m.next(x, x.next), "recursively defined"),
        (lambda m, x, s: m.init(x, True), "cannot assign a boolean"),
        (lambda m, x, s: m.init(x, []), "at least one option"),
        (lambda m, x, s: m.init(x + 1, 0), "only a variable"),
        (lambda m, x, s: m.initially(x.next > 0), "cannot use next()"),
        (lambda m, x, s: m.invariant(x), "needs a boolean"),
        (lambda m, x, s: m.invariant(s < x), "does not apply"),
        (lambda m, x, s: m.invariant(s.eq("gren")), "did you mean 'green'"),
        (lambda m, x, s: m.invariant(Always(x > 0)), "temporal formula"),
        (lambda m, x, s: m.invariant(x < 2**31), "32-bit"),
        (lambda m, x, s: m.invariant(ModelBuilder().boolean("x")), "another model"),
        (lambda m, x, s: m.boolean("x"), "declared twice"),
        (lambda m, x, s: m.integer("y", 3, 1), "the smaller first"),
        (lambda m, x, s: m.enum("y", "abc"), "a list of strings"),
        (lambda m, x, s: m.init(m.word("y", 2), 4), "does not fit"),
    ],
)
def test_a_fault_points_at_its_line(misuse, words):
    m = ModelBuilder()
    x, s = m.integer("x", 0, 3), m.enum("s", ["red", "green"])
    with pytest.raises(InputError) as caught:
        misuse(m, x, s)
        verdicts_of(m.build())
    diagnostic = caught.value.diagnostic
    assert words in diagnostic.message
    assert (diagnostic.file, diagnostic.line) == (inspect.getfile(misuse), misuse.__code__.co_firstlineno)


@pytest.mark.parametrize("misuse", [lambda x: x == 1, lambda x: x != 1, lambda x: 0 < x < 3, lambda x: not x.eq(1)])
def test_python_s_own_logic_is_refused_rather_than_misread(misuse):
    with pytest.raises(TypeError, match="write"):
        misuse(ModelBuilder().integer("x", 0, 3))


def test_added_specs_are_held_to_the_same_rules():
    m = ModelBuilder()
    a, key, s = m.boolean("a"), m.boolean("key", role="input"), m.enum("s", ["on", "off"])
    for kind, formula, words in [
        ("ltl", Always(s.eq("of")), "did you mean 'off'"),
        ("ltl", AllPaths(Always(a)), "belong in a CTL spec"),
        ("ctl", AllPaths(Always(Eventually(a))), "directly under"),
        ("ctl", Always(a), "directly under"),
        ("ctl", SomePath(Eventually(key)), "input variable"),
    ]:
        with pytest.raises(InputError, match=words):
            with_specs(m.build(), [Spec(kind, formula)])


MACHINE = {
    "states": {"idle", "paid", "serving"},
    "initial": ["idle"],
    "transitions": {"idle": ["idle", "paid"], "paid": ["serving"], "serving": ["idle"]},
    "labels": {"paid": ["has coin"], "serving": ["pouring", "has coin"]},
}


def test_an_explicit_structure():
    model = explicit_model(**MACHINE, propositions=["broken"])
    specs = ['G ("has coin" -> F pouring)', "G !broken", "F state = serving", Until(~Atom("pouring"), Atom("pouring"))]
    assert answers(model, ltl=specs) == ["true", "true", "false", "false"]
    assert answers(explicit_model(**MACHINE, fairness=[{"paid"}]), ltl="G F pouring") == ["true"]
    assert verdicts(print_model(model) + "LTLSPEC G (has_coin -> F pouring)") == ["true"]


def test_states_may_be_any_values_and_may_have_no_successor():
    model = explicit_model([(0, 0), (0, 1), None], [(0, 0)], [((0, 0), (0, 1)), ((0, 0), None), (None, None)], {})
    result = check(model, ltl='G state != "(0, 1)"', invar='state != "(0, 1)"')
    assert [spec.verdict for spec in result.specs] == ["true", "false"]
    assert [warning.kind for warning in result.warnings] == ["dead-end"]
    assert answers(explicit_model([7], [7], [(7, 7)], {7: ["p"]}), ltl="G (p & state = 7)") == ["true"]


def test_final_states_can_stay():
    job = ["run", "done", "lost"], ["run"], {"run": ["done", "lost"]}, {"done": ["ok"]}
    [warning] = [each for each in check(explicit_model(*job), ltl="F ok").warnings if each.kind == "dead-end"]
    assert "final_states_stay=True" in warning.message
    result = check(explicit_model(*job, final_states_stay=True), ltl=["F ok", "G (ok -> G ok)", "X state != run"])
    assert [spec.verdict for spec in result.specs] == ["false", "true", "true"]
    assert not result.warnings


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"initial": ["idel"]}, InputError, "'idel', in initial, is not one of the states"),
        ({"initial": []}, InputError, "must be an initial state"),
        ({"initial": "idle"}, TypeError, "must be a collection"),
        ({"transitions": [("idle", "gone")]}, InputError, "'gone', in transitions"),
        ({"labels": {"idle": "ready"}}, TypeError, "must be a collection"),
        ({"labels": {"gone": []}}, InputError, "'gone', in labels"),
        ({"states": [1, "1"]}, InputError, "written alike"),
    ],
)
def test_an_ill_formed_structure(change, error, words):
    with pytest.raises(error, match=words):
        explicit_model(**MACHINE | change)
