"""Exported circuits mean what their models do: ABC agrees on safety, and they read back to the same verdicts."""

import shutil
import subprocess
from math import inf

import pytest
from hypothesis import given, settings

from bmc.checker import Checker
from bmc.circuit.gates import FALSE, Circuit
from bmc.circuit.system import System
from bmc.engines.engine import Proved
from bmc.export.aiger import write_aiger, write_certificate
from bmc.options import Options
from bmc.sat.query import Query
from bmc.strategy.decision import Decision, any_fair_path
from kripke.text.limits import deep_recursion
from kripke.text.source import read_source, text_source
from ltl.formula import Atom, Eventually
from planproof.testing import smv_models
from smvparse.reader import read_model
from tests.support.cli import ROOT

fewer = settings(max_examples=settings().max_examples // 2)


@pytest.fixture(scope="module")
def abc_proves(tmp_path_factory):
    program = shutil.which("berkeley-abc") or shutil.which("abc")
    if program is None:
        pytest.skip("ABC is not installed")
    folder = tmp_path_factory.mktemp("abc")

    def run(circuit):
        (folder / "model.aig").write_bytes(circuit)
        done = subprocess.run([program, "-c", "read model.aig; pdr"], cwd=folder, capture_output=True, text=True)
        assert ("Property proved" in done.stdout) != ("was asserted" in done.stdout), done.stdout
        return "Property proved" in done.stdout

    return run


def read_ascii_aiger(text):
    """The circuit with its justice conditions, and its bad outputs."""
    lines = iter(text.splitlines())
    _, inputs, latches, _, gates, bad, _, justice = [*map(int, next(lines).split()[1:]), 0, 0][:8]
    circuit, nodes = Circuit(), {0: FALSE}

    def rows(count):
        return [[*map(int, next(lines).split())] for _ in range(count)]

    def literal(number):
        return nodes[number & ~1] * (-1 if number & 1 else 1)

    inputs, latches, bad = rows(inputs), rows(latches), rows(bad)
    justice = rows(sum(size for (size,) in rows(justice)))
    nodes.update({row[0]: circuit.leaf(str(row[0])) for row in inputs + latches})
    for gate, left, right in rows(gates):
        nodes[gate] = circuit.both(literal(left), literal(right))
    system = System(
        circuit,
        {literal(latch): literal(function) for latch, function in latches},
        inputs=tuple(literal(leaf) for (leaf,) in inputs),
        init=tuple(-literal(latch) for latch, _ in latches),
        justice=tuple(literal(condition) for (condition,) in justice),
    )
    return system, [literal(output) for (output,) in bad]


@deep_recursion()
def holds_in(system, bad):
    if not bad:
        return isinstance(any_fair_path(system, Options(), inf), Proved)
    # A bad output may read inputs, and an engine's target may not.
    was_bad = system.circuit.leaf("was bad")
    watched = system.extended({was_bad: bad[0]}, [-was_bad])
    return isinstance(Decision(watched, Eventually(Atom(was_bad)), Options()).settle(inf), Proved)


@fewer
@given(smv_models(specs=["invar"]))
def test_abc_agrees_with_our_safety_engines(abc_proves, text):
    model = read_model(text_source(text))
    expected = "true" if abc_proves(write_aiger(model, model.specs, binary=True)) else "false"
    for engine in ("ic3", "induction"):
        assert Checker(model, Options(engine)).check(model.specs[0]).verdict == expected


@pytest.mark.parametrize(("name", "holds"), [("peterson", True), ("jugs", False)])
def test_abc_decides_the_examples(abc_proves, name, holds):
    model = read_model(read_source(ROOT / "examples" / "smv" / f"{name}.smv"))
    assert abc_proves(write_aiger(model, [spec for spec in model.specs if spec.kind == "invar"], binary=True)) == holds


@fewer
@given(smv_models(specs=["ltl"]))
def test_an_exported_ltl_spec_keeps_its_verdict(text):
    model = read_model(text_source(text))
    exported = read_ascii_aiger(write_aiger(model, model.specs, binary=False).decode())
    assert holds_in(*exported) == (Checker(model).check(model.specs[0]).verdict == "true")


@pytest.mark.parametrize("number", [0, 2], ids=["liveness", "safety"])
def test_a_written_certificate_is_inductive_by_itself(number):
    model = read_model(read_source(ROOT / "examples" / "smv" / "peterson.smv"))
    certificate = Checker(model, Options("k-liveness")).check(model.specs[number]).certificate
    text = write_certificate(certificate, model.specs[number].text)
    system, (bad,) = read_ascii_aiger(text)
    circuit = system.circuit
    later_inputs = {leaf: circuit.leaf("later") for leaf in system.inputs}
    (bad_later,) = circuit.substitute([bad], {**system.latches, **later_inputs})
    assert Query(circuit).satisfiable([bad])
    assert not Query(circuit, system.init).satisfiable([bad])
    assert not Query(circuit, [-bad]).satisfiable([bad_later])
    assert model.specs[number].text in text
