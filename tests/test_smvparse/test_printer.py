"""Printed text is legal SMV, means what the model means, and is linear in its size."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kripke.build.ownership import with_specs
from kripke.expr import Apply, Const, Define, Interval, Var, apply, const, subexpressions, variable
from kripke.model import Model, Spec
from kripke.text.source import Source
from kripke.values import BooleanDomain, EnumDomain
from ltl.formula import Atom, Iff, map_atoms
from planproof.testing import ltl_formulas, smv_models
from smvparse.reader import read_model, read_spec
from smvparse.syntax.identifiers import RESERVED, NameTable, is_writable
from smvparse.write.printer import print_formula, print_model
from tests.support.models.smv import read, verdicts, verdicts_of


def test_the_layout():
    model = read(
        """MODULE main IVAR go : boolean; VAR light : {red, green}; DEFINE stop := light = red;
        ASSIGN init(light) := red; next(light) := case stop & go : green; TRUE : {red, light}; esac;
        FAIRNESS go LTLSPEC NAME live := G (stop -> F !stop) COMPUTE MIN[stop, !stop]"""
    )
    model.comments.update({None: "A crossing.", model.variables[0]: "the button"})
    assert print_model(model).split("\n\n") == [
        "-- A crossing.\nMODULE main",
        "IVAR\n  go : boolean;  -- the button",
        "VAR\n  light : {red, green};",
        "DEFINE\n  stop := light = red;",
        "ASSIGN\n  init(light) := red;\n"
        "  next(light) := case\n    stop & go : green;\n    TRUE : {red, light};\n  esac;",
        "JUSTICE go",
        "LTLSPEC NAME live := G (stop -> F !stop)",
        "COMPUTE MIN [stop, !stop]\n",
    ]


def shape(expr):
    """The expression as nested tuples, with names left out and a chain of `&` or `|` as one node."""
    shapes = {}
    for node in subexpressions([expr]):
        parts = [shapes[operand] for operand in node.operands]
        if isinstance(node, Define):
            shapes[node] = parts[0]
        elif isinstance(node, Apply):
            if node.operator in ("&", "|") and parts[0][0] == node.operator:
                parts[:1] = parts[0][1:]
            shapes[node] = (node.operator, *parts)
        else:
            label = {Const: "value", Var: "name", Interval: "low"}.get(type(node), "sort")
            shapes[node] = (type(node), getattr(node, label), *parts)
    return shapes[expr]


def outline(model):
    return [(var.name, var.domain, var.role) for var in model.variables], list(map(shape, model.expressions()))


@settings(max_examples=settings().max_examples // 3)
@given(smv_models())
def test_printing_then_reading_gives_the_same_model(text):
    assume("process" not in text)  # The symbols that stand for processes are renamed.
    model = read_model(Source(text))
    assert outline(read_model(Source(print_model(model)))) == outline(model)


@settings(max_examples=settings().max_examples // 2)
@given(ltl_formulas(["a", "b", "c"], max_depth=3))
def test_printing_then_reading_gives_an_equivalent_formula(formula):
    model = read("")
    variables = {var.name: var for var in model.variables}
    written = map_atoms(formula, lambda name: Atom(variables[name]))
    reread = read_spec(model, print_formula(written)).formula
    assert verdicts_of(with_specs(model, [Spec("ltl", Iff(written, reread))])) == ["true"]


@pytest.mark.parametrize(
    "expression",
    [
        "x - (y - 1) = x * (y + 1) / (2 * 3)",
        "-(-x) = x - -1",
        "(a -> b) -> (a <-> (b <-> c))",
        "(a xor (b | c)) & !(a & b) & (a = (x < y))",
        "(w + w)[1:0] :: (-w)[3:2] = w << (x mod 2)",
        "count(a & b, x = 1) in {1, 2} union -3..-2",
        "next(x + 1) = (a ? 1 : 2) + min(x, y)",
    ],
)
def test_parentheses_keep_the_structure(expression):
    model = read(f"TRANS {expression}")
    assert shape(read(print_model(model)).trans[0]) == shape(model.trans[0])


def test_a_shared_graph_prints_in_linear_space():
    a, b = variable("a", BooleanDomain()), variable("b", BooleanDomain())
    parity = a
    for _ in range(201):
        parity = apply("xor", apply("&", parity, b), apply("|", parity, a))
    model = Model((a, b), specs=(Spec("invar", Atom(apply("->", a, parity))),))
    assert len(print_model(model)) < 30_000
    assert verdicts(print_model(model)) == verdicts_of(model) == ["false"]


def test_names_and_comments_cannot_change_the_meaning(nusmv):
    door = variable("the door", BooleanDomain())
    twin, state = (
        variable("the_door", BooleanDomain()),
        variable("next", EnumDomain(("next", "the_door", "x; INIT FALSE"))),
    )
    single = variable("single", EnumDomain(("one",)))
    specs = (Spec("invar", Atom(apply("=", door, twin))), Spec("invar", Atom(apply("!=", state, const("next")))))
    comments = dict.fromkeys((None, door), "note\nINIT FALSE\rINIT FALSE\u2028INIT FALSE\x1b[2J\0")
    text = print_model(
        Model((door, twin, state, single), init_values={single: const("one")}, specs=specs, comments=comments)
    )
    assert verdicts_of(read_model(Source(text))) == ["false", "false"]
    assert nusmv.verdicts(text, "invar") == [False, False]
    assert "\x1b" not in text


@given(st.lists(st.text(max_size=6) | st.sampled_from([*sorted(RESERVED), "a", "a 2", "a_2", "real", "1"])))
def test_claimed_names_are_distinct_and_legal(phrases):
    table = NameTable()
    names = [table.claim(phrase) for phrase in phrases]
    assert all(map(is_writable, names))
    model = read(f"MODULE main VAR {' '.join(f'{name} : boolean;' for name in names)}")
    assert [var.name for var in model.variables] == names


def test_claimed_names_stay_readable():
    table = NameTable()
    phrases = ["on a b", "on-a-b", "Crème brûlée", "3 bears", "case", "门"]
    assert [table.claim(each) for each in phrases] == [
        "on_a_b",
        "on_a_b_2",
        "Creme_brulee",
        "_3_bears",
        "case_",
        "u95e8",
    ]
