"""An index answers as a walk through its rows would."""

import random
from datetime import UTC, date, datetime
from fractions import Fraction

import pytest

from translator.values import Undefined, call
from translator.values.index import Index

CELLS = [0, 1, Fraction(3, 2), 2, "1", "b", True, False, None, Undefined(""), date(2024, 5, 1), (1,)]
CELLS += [datetime(2024, 5, 1), datetime(2024, 5, 1, tzinfo=UTC)]


@pytest.mark.parametrize("relation", ["=", "!=", "<", "<=", ">", ">="])
def test_it_leaves_out_just_the_rows_that_are_certain_to_fail(relation):
    index, cells = Index([relation]), dict(enumerate(CELLS * 2))
    for key, cell in cells.items():
        index.put((key,), key, (cell,))
    for other in CELLS:
        kept = index.answer(None, [other])
        if other is None or isinstance(other, Undefined | tuple):
            assert kept is None
        else:
            passing = [key for key, cell in cells.items() if cell is None or call(relation, [cell, other]) is not False]
            assert kept == tuple(passing)


def test_it_finds_a_part_of_a_text_wherever_it_starts():
    rng, index = random.Random(0), Index(["occurs_in"])
    texts = ["".join(rng.choices("abcdef", k=size)) for size in range(7, 30)]
    for text in texts:
        index.put((text,), text, (text,))
    for text in texts[::2]:
        index.drop((text,))
    for part in [text[start : start + size] for text in texts for size in (7, 9) for start in range(len(text) - 6)]:
        assert index.answer("occurs_in", [part]) is any(part in text for text in texts[1::2])
    assert index.answer("occurs_in", ["abcdef"]) is None


def test_a_total_follows_changes_and_is_withheld_while_a_cell_is_no_number():
    index = Index(["sum"])
    for key, cell in [("a", 1), ("b", Fraction(1, 2)), ("a", Fraction(5, 2)), ("c", "7")]:
        index.put((key,), key, (cell,))
    assert index.answer("sum", [None]) is None
    index.drop(("c",))
    assert index.answer("sum", [None]) == 3
