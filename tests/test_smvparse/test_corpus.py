"""Real files are accepted or refused as NuSMV 2.7.0 does, with the same specs."""

import json

from bmc.checker import Checker
from kripke.text.diagnostics import InputError
from kripke.text.source import Source, read_source
from smvparse.reader import read_model
from smvparse.write.printer import print_model


def specs_in(path):
    """None if the file is refused."""
    try:
        model = read_model(read_source(path))
        Checker(model)
    except InputError:
        return None
    assert len(read_model(Source(print_model(model))).variables) == len(model.variables)
    return sorted((spec.kind, spec.instance, spec.ordinal) for spec in model.specs)


def test_every_file(corpus):
    cases = [json.loads(line) for line in (corpus / "smv" / "expected.jsonl").read_text().splitlines()]
    expected = {
        case["file"]: None
        if case["status"] == "rejected"
        else sorted((spec["kind"], spec["instance"], spec["ordinal"]) for spec in case["specs"])
        for case in cases
    }
    assert {name: specs_in(corpus / "smv" / name) for name in expected} == expected
