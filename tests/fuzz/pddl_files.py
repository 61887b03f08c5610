"""Fuzz the PDDL readers: `python tests/fuzz/pddl_files.py SCRATCH_FOLDER examples/pddl -max_total_time=60`.

Any text is read or refused with an InputError that has a line.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["translator"]):
    from kripke.text.diagnostics import InputError
    from kripke.text.source import read_source, text_source
    from translator import pddl

DOMAIN = pddl.read_domain(read_source(Path(__file__).parents[2] / "examples/pddl/domain.pddl"))


def read_any(data):
    source = text_source(data.decode("utf-8", "replace"))
    for reader in (pddl.read_domain, lambda source: pddl.read_problem(source, DOMAIN), pddl.read_plan):
        try:
            reader(source)
        except InputError as error:
            assert error.diagnostic.line, error


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_any)
    atheris.Fuzz()
