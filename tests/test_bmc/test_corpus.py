"""NuSMV 2.7.0's recorded verdicts and least bounds, on real files."""

import json

import pytest

from bmc.checker import Checker
from bmc.options import Options
from kripke.text.source import read_source
from smvparse.reader import read_model


@pytest.fixture(scope="module")
def known_answers(corpus):
    answers = []
    for line in (corpus / "smv" / "expected.jsonl").read_text().splitlines():
        case = json.loads(line)
        if case["status"] == "ok" and any(spec["kind"] in ("ltl", "invar") for spec in case["specs"]):
            model = read_model(read_source(corpus / "smv" / case["file"]))
            specs = {(spec.kind, spec.instance, spec.ordinal): spec for spec in model.specs}
            for known in case["specs"]:
                if known["kind"] in ("ltl", "invar") and known["verdict"] is not None:
                    answers.append((model, specs[known["kind"], known["instance"], known["ordinal"]], known))
    assert len(answers) > 100
    return answers


@pytest.mark.parametrize("engine", ["auto", "sat"])
def test_verdicts(known_answers, engine):
    for model, spec, known in known_answers:
        assert Checker(model, Options(engine, timeout=120)).check(spec).verdict == str(known["verdict"]).lower(), spec


@pytest.mark.parametrize("simplify", [True, False])
def test_least_bounds(known_answers, simplify):
    for model, spec, known in known_answers:
        if known["bmc_bound"] is not None:
            result = Checker(model, Options("bmc", bound=30, simplify=simplify)).check(spec)
            assert (result.verdict, result.bound) == ("false", known["bmc_bound"]), spec
