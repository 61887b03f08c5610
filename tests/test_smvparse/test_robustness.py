"""Files as people save them, very large inputs, and inputs past the limits."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kripke.text.diagnostics import InputError
from kripke.text.source import Source, decode_source
from smvparse.reader import read_model
from smvparse.syntax.tokens import Tokens
from smvparse.write.printer import print_model
from tests.support.models.smv import read, refusal

CLEAN = Path(__file__).with_name("models").joinpath("ferry.smv").read_text()
TERMS = 50_000


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("A farmer", "Un fermier fatigué").encode("latin-1"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(" ", "\t").rstrip().encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace(";", ";\u200b").encode(),
        CLEAN.replace("A farmer", "A “farmer”").encode(),
        f"# The ferry\n\n{CLEAN}".encode(),
        f"Here is the model:\n```smv\n{CLEAN}```\nIt isn't long.\n".encode(),
        f"# Ferry\n~~~\n{CLEAN}~~~".replace("LTLSPEC X", "~~~\nAnd one more:\n~~~\nLTLSPEC X").encode(),
    ],
    ids=range(12),
)
def test_a_saved_file_reads_as_the_clean_one(data):
    assert print_model(read_model(decode_source(data, "m.smv"))) == print_model(read_model(Source(CLEAN)))


def test_names_may_have_accents():
    model = read("MODULE main VAR état : {prêt, occupé}; INVAR état = prêt")
    assert [(var.name, var.domain.values) for var in model.variables] == [("état", ("prêt", "occupé"))]


def test_a_place_inside_a_fence_is_the_file_s_own():
    with pytest.raises(InputError) as caught:
        read_model(Source("Notes\n```\nMODULE main\nINVAR  oops\n```"))
    assert (caught.value.diagnostic.line, caught.value.diagnostic.column) == (4, 8)


def test_a_fence_in_a_comment_hides_nothing():
    assert len(read_model(Source("/--\n```\nan example\n```\n--/\nMODULE main LTLSPEC FALSE")).specs) == 1


@pytest.mark.parametrize(
    "text",
    [
        "INVAR " + " & ".join(["a", "b"] * (TERMS // 2)),
        "ASSIGN next(x) := " + " + ".join(["y"] * TERMS) + ";",
        "LTLSPEC " + " -> ".join(["X a"] * (TERMS // 5)),
        "INVAR " + "(" * TERMS + "r[i]" + ")" * TERMS,
        "ASSIGN next(x) := " + "a ? {1, 7} : " * (TERMS // 10) + "0;",
        "DEFINE " + "".join(f"d{n} := d{n + 1} & d{n + 1};" for n in range(5_000)) + "d5000 := r[i]; INVAR d0",
    ],
    ids=["conjunction", "sum", "formula", "brackets", "choices", "defines"],
)
def test_long_and_deep_expressions_are_read_and_printed(text):
    assert len(print_model(read(text))) < 4 * len(text) + 1_000


def doubling(line):
    return "MODULE main ISA m0 " + "".join(f"MODULE m{n} {line.format(n + 1)} " for n in range(40)) + "MODULE m40"


@pytest.mark.parametrize(
    ("text", "name", "setting"),
    [
        (doubling("VAR a : m{0}; b : m{0};"), "INSTANCES", 500),
        (doubling("ISA m{0} ISA m{0}"), "EXPANSION", 5_000),
        ("VAR z : array 0..2000000000 of boolean;", "ARRAY_LENGTH", None),
        ("VAR z : array 0..9999 of array 0..9999 of boolean;", "VARIABLES", None),
        ("VAR z : array 0..999 of boolean; INVAR z[x] & z[y]", "EXPANSION", 15_000),
        ("VAR z : word[2000000000];", "WORD_WIDTH", None),
        ("DEFINE d0 := w;" + "".join(f"d{n + 1} := d{n} :: d{n};" for n in range(40)), "WORD_WIDTH", None),
        ("LTLSPEC F[0,2000000000] a", "TEMPORAL_BOUND", None),
        ("INVAR " + "(" * 6_000 + "a" + ")" * 6_000, "NESTING", 1_000),
        ("INVAR 0 = " + "x + " * 20_000 + "x", "NESTING", 1_000),
        ("INVAR a" + ".a" * 5_000, "NESTING", None),
    ],
    ids=range(11),
)
def test_a_limit_names_its_setting(text, name, setting, monkeypatch):
    if setting:
        monkeypatch.setenv(f"PLANPROOF_MAX_{name}", str(setting))
    diagnostic = refusal(text)
    assert (diagnostic.category, f"PLANPROOF_MAX_{name}" in diagnostic.message) == ("limit", True)


@pytest.mark.parametrize("batch", [1, 2, 3])
def test_it_does_not_matter_where_a_batch_of_tokens_ends(batch, monkeypatch):
    def results():
        model = read_model(Source(f"{CLEAN}PSLSPEC NAME p := always a; PSLSPEC never b  "))
        return [(spec.text, spec.where) for spec in model.specs], refusal("INVAR x == 1"), refusal("INVAR a && b")

    expected = results()
    monkeypatch.setattr("smvparse.syntax.tokens._BATCH", batch)
    assert results() == expected


def tokens_of(text):
    tokens = Tokens()
    return [tokens.texts[at] for at, _ in tokens.add(Source(text))]


WORDS = tokens_of(CLEAN)


@given(st.lists(st.tuples(st.integers(0, len(WORDS) - 1), st.sampled_from(WORDS) | st.text(max_size=2)), max_size=3))
def test_a_damaged_model_is_refused_or_prints_as_one_that_reads(edits):
    words, model = list(WORDS), None
    for at, word in edits:
        words[at] = word
    with suppress(InputError):
        model = read_model(Source(" ".join(words)))
    if model is not None:
        assert len(read_model(Source(print_model(model))).variables) == len(model.variables)
