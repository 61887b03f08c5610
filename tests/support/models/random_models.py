"""Random SMV text: `smv_models`, and the tangled graphs and wide numbers it seldom reaches."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from kripke.reference.graph import TooLarge
from kripke.values import BOOLEAN, INTEGER, Sort, WordDomain
from planproof.testing import smv_models
from planproof.testing.choices import drawing
from planproof.testing.formulas import random_formula
from planproof.testing.smv_expressions import Expressions, Named, SmvChooser
from planproof.testing.smv_modules import ctl_spec, ltl_spec, write_model
from planproof.testing.structures import random_structure
from tests.support.nusmv import Crashed

#: No spec reads it, so it lies outside every cone of influence, yet a lasso has to repeat it.
BYSTANDER = "VAR clock : 0..2; ASSIGN init(clock) := 0; next(clock) := {};\n"
WIDE_RANGES = ["-9..9", "0..255", "-1000..70000", "-2000000000..2000000000", "100..103", "{-7, 0, 64, 1000}"]


class Family(NamedTuple):
    """One generator of SMV text, driven by Hypothesis or by a plain seed."""

    strategy: st.SearchStrategy
    from_seed: Callable


def language(specs, max_states=64, **options):
    """Models over the whole language."""
    family = family_of(partial(write_model, specs=specs, max_states=max_states), **options)
    return family._replace(strategy=smv_models(specs=specs, max_states=max_states, **options))


def graphs(specs, **options):
    return family_of(partial(tangled_model, specs=specs), **options)


def arithmetic(**options):
    return family_of(wide_arithmetic, **options)


def tally(compare, *families, share=1):
    """Runs a comparison on `share` times as many models as the profile asks for. `pytest -s` shows the counts.

    Most of Hypothesis's examples are near copies of one another, so two models in three come from plain seeds.
    Those are the same whatever else changes, and a test can rely on what they cover.
    """
    counts = Counter()
    third = round(share * settings().max_examples / 3)

    def run(text):
        try:
            counts.update(["models", *compare(text)])
        except (TooLarge, Crashed) as reason:
            counts[type(reason).__name__] += 1
        except Exception as error:
            error.add_note(text)
            raise

    settings(max_examples=third)(given(st.one_of(family.strategy for family in families))(run))()
    for seed in range(2 * third):
        run(families[seed % len(families)].from_seed(seed))
    print(dict(sorted(counts.items())))
    return counts


def family_of(write, **options):
    strategy = st.composite(lambda draw: write(SmvChooser(drawing(draw), **options)))()
    return Family(strategy, lambda seed: write(SmvChooser(partial(Random(seed).randint, 0), **options)))


def tangled_model(choose, specs):
    """An explicit structure, where dead ends, unfair loops and deep formulas are common."""
    text = random_structure(choose, ("p", "q"), 7, True, True, True).to_smv(
        *[random_formula(choose, ("p", "q"), True, 4)] * (specs[0] == "ltl")
    )
    if choose.one_in(3):
        text += BYSTANDER.format(choose.pick(["(clock + 1) mod 3", "clock < 2 ? clock + 1 : 2", "p ? 2 - clock : 1"]))
    atoms = Expressions(choose, [Named("p", BOOLEAN), Named("q", BOOLEAN)])
    for kind in specs[specs[0] == "ltl" :]:
        if kind == "invar":
            text += f"INVARSPEC {atoms.condition(0)} | {atoms.condition(1)}\n"
        else:
            text += f"LTLSPEC {ltl_spec(choose, atoms)}\n" if kind == "ltl" else f"SPEC {ctl_spec(choose, atoms)}\n"
    return text


def wide_arithmetic(choose):
    """Free variables with wide types, and `result`, an expression over them."""
    word = Sort("word", choose.pick([4, 7, 8, 16, 31]), choose.one_in(2))
    types = {"a": choose.pick(WIDE_RANGES), "b": choose.pick(WIDE_RANGES), "u": word, "w": word}
    terms = [Named("a", INTEGER), Named("b", INTEGER), *(Named(name, word, WordDomain(*word[1:3])) for name in "uw")]
    sort = choose.pick([INTEGER, word, BOOLEAN])
    declarations = "".join(f"VAR {name} : {listed};\n" for name, listed in types.items())
    result_type, value = sort, Expressions(choose, terms).of_sort(sort, 3)
    if sort == INTEGER:
        # No range holds every 32-bit integer, but a remainder by a prime depends on every bit.
        result_type, value = "-250..250", f"{value} mod 251"
    return f"MODULE main\n{declarations}VAR result : {result_type};\nASSIGN result := ({value});\n"
