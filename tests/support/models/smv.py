"""Reads and judges small SMV texts."""

import pytest

from bmc.checker import Checker
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from smvparse.reader import read_model

#: One line, so that a test's own text is line 2.
DECLARATIONS = (
    "MODULE main VAR a : boolean; b : boolean; c : boolean; x : 0..3; y : 0..3; i : 0..2;"
    " r : array 0..1 of boolean; q : array 0..1 of 0..3; s : {idle, busy}; t : {busy, done}; m : {0, 1, idle};"
    " w : word[4];\n"
)


def whole(text):
    return text if text.startswith("MODULE") else DECLARATIONS + text


def read(text):
    return read_model(Source(whole(text)))


def verdicts_of(model):
    checker = Checker(model)
    return [checker.check(spec).verdict for spec in model.specs]


def verdicts(text):
    return verdicts_of(read(text))


def accepted(text):
    try:
        Checker(read(text))
    except InputError:
        return False
    return True


def refusal(text):
    """The diagnostic, whether it takes a solver or not."""
    with pytest.raises(InputError) as caught:
        Checker(read(text))
    return caught.value.diagnostic
