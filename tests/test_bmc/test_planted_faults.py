"""Faults planted in the lowering, the encodings and the engines. Each turns a verdict round, and each is caught."""

from collections.abc import Callable
from typing import NamedTuple

import pytest

from bmc.checker import Checker
from bmc.circuit.gates import FALSE, TRUE
from bmc.circuit.system import Run
from bmc.encodings import tableau
from bmc.encodings.encoding import Witness
from bmc.encodings.linear import LinearEncoding
from bmc.engines.engine import Found
from bmc.engines.explicit import reachability as explicit
from bmc.engines.ic3.frames import Frames
from bmc.engines.search import BoundedSearch
from bmc.evidence import counterexample
from bmc.evidence.certificate import Certificate
from bmc.lowering import bits
from bmc.lowering import model as lowering
from bmc.lowering.model import LoweredModel
from bmc.options import Options
from bmc.strategy import ctl as branching
from bmc.strategy import table
from bmc.unroll.constant_run import ConstantRun
from bmc.unroll.simplifying import SimplifyingUnroller
from kripke import replay
from kripke.text.diagnostics import InternalError
from ltl import ctl
from ltl.formula import Eventually
from tests.support.models.smv import read

CLOCK = "VAR x : 0..7; ASSIGN init(x) := 0; next(x) := (x + 1) mod 8;\n"
DAWDLER = "VAR x : 0..7; ASSIGN init(x) := 0; next(x) := x < 7 ? {x, x + 1} : 7;\n"
RUNNER = "VAR x : 0..7; ASSIGN init(x) := {0, 1}; next(x) := x < 7 ? x + 1 : 7;\n"
WORDS = "VAR w : word[3]; ASSIGN init(w) := 0ud3_0; next(w) := w + 0ud3_1;\n"
#: No spec depends on it, but it puts a model out of the reference checker's reach.
NOISE = "VAR noise : word[32];\n"


class Fault(NamedTuple):
    owner: object
    name: str
    #: Takes the real function, and then its arguments.
    faulty: Callable
    body: str
    engine: str = "auto"
    truth: str = "false"
    #: Only the reference checker can see it, since the evidence is about the circuit.
    needs_reference: bool = False


def assembled(change):
    return LoweredModel, "_assemble", lambda real, self: change(real(self))


def no_fair_component(real, graph, every_label):
    yield


def first_states_only(real, self, steps, first, stop):
    if first < 3:
        yield from real(self, steps, first, stop)


def last_frame_as_invariant(real, self):
    return real(self) or self.clauses_from(self.top - 1)


def one_more_justice(real, system, formula):
    product = real(system, formula)
    return product._replace(justice=(*product.justice, FALSE))


FAULTS = {
    "lowering: an adder drops its carries": Fault(
        bits,
        "add",
        lambda real, circuit, left, right, carry=FALSE: tuple(map(circuit.xor, left, right)),
        WORDS + "INVARSPEC w != 0ud3_5",
        needs_reference=True,
    ),
    "lowering: < is read as <=": Fault(
        bits,
        "less",
        lambda real, circuit, left, right, signed=False: -real(circuit, right, left, signed),
        WORDS + "LTLSPEC G w < 0ud3_7",
        needs_reference=True,
    ),
    "lowering: a set gives only its first member": Fault(
        lowering,
        "_pick",
        lambda real, circuit, picks, vectors: vectors[0],
        DAWDLER + "INVARSPEC x < 3",
        needs_reference=True,
    ),
    "lowering: TRANS is lost": Fault(
        *assembled(lambda system: system._replace(trans=())),
        DAWDLER + "TRANS next(x) < 3 INVARSPEC x < 3",
        truth="true",
    ),
    "lowering: FAIRNESS is negated": Fault(
        *assembled(lambda system: system._replace(justice=tuple(-each for each in system.justice))),
        DAWDLER + "FAIRNESS x < 7 LTLSPEC F x = 7",
        needs_reference=True,
    ),
    "reduction: the cone takes every input for FALSE": Fault(
        counterexample,
        "cone_of_influence",
        lambda real, system, observed: (cone := real(system, observed))._replace(trans=tuple(-i for i in cone.inputs)),
        DAWDLER + "INVARSPEC x < 3",
        needs_reference=True,
    ),
    "CTL: AG is taken for AF": Fault(
        ctl,
        "ltl_equivalent",
        lambda real, formula: Eventually(real(formula).operand),
        DAWDLER + "CTLSPEC AG x < 3",
        needs_reference=True,
    ),
    "encoding: the tableau asks for too much justice": Fault(
        table,
        "fair_product",
        one_more_justice,
        DAWDLER + "LTLSPEC F x = 7",
        "k-liveness",
        needs_reference=True,
    ),
    "encoding: the tableau never finds a prefix": Fault(
        tableau,
        "reachability_target",
        lambda real, formula: (FALSE, 1),
        DAWDLER + "INVARSPEC x < 3",
        "ic3",
        "false",
        True,
    ),
    "encoding: no loop ever closes on the only run": Fault(
        SimplifyingUnroller, "closing", lambda real, self: FALSE, CLOCK + "LTLSPEC F G x > 0", "exhaustive"
    ),
    "encoding: nothing is witnessed past bound 2": Fault(
        LinearEncoding,
        "witness",
        lambda real, self: real(self) if self._path.steps <= 2 else Witness(FALSE),
        RUNNER + "LTLSPEC G x < 6",
        "exhaustive",
    ),
    "search: a state is taken for an earlier one": Fault(
        ConstantRun, "repeated_times", lambda real, self: [0] * (self.steps == 2), CLOCK + "INVARSPEC x < 5"
    ),
    "search: runs are taken to be at rest too early": Fault(
        SimplifyingUnroller,
        "same_state",
        lambda real, self, first, second: TRUE,
        RUNNER + "INVARSPEC x < 6",
        "exhaustive",
    ),
    "induction: the base case is skipped": Fault(
        BoundedSearch, "step", lambda real, self, deadline: None, RUNNER + "INVARSPEC x > 0", "induction"
    ),
    "IC3: the last frame is taken for a fixed point": Fault(
        Frames, "propagate", last_frame_as_invariant, DAWDLER + "INVARSPEC x < 6", "ic3"
    ),
    "explicit: later states are not expanded": Fault(
        explicit.ExplicitSearch, "_expand", first_states_only, DAWDLER + "INVARSPEC x < 6", "explicit"
    ),
    "explicit: bad states are overlooked": Fault(
        explicit.ExplicitSearch, "_bad_state_among", lambda *_: None, DAWDLER + "INVARSPEC x < 6", "explicit"
    ),
    "explicit: fair cycles are overlooked": Fault(
        explicit, "fair_component", no_fair_component, DAWDLER + "LTLSPEC F x = 7", "explicit"
    ),
    "decision: a prefix into a dead end counts": Fault(
        counterexample.Abstraction,
        "_goes_on",
        lambda *_: True,
        DAWDLER + "TRANS x < 3 LTLSPEC G x < 3",
        truth="true",
        needs_reference=True,
    ),
    "CTL: any path is taken for a witness": Fault(
        branching.Decision, "settle", lambda *_: Found(Run(frozenset())), WORDS + "CTLSPEC EX w = 0ud3_5"
    ),
    "CTL: one witness is taken to serve every start": Fault(
        branching,
        "_starts_served",
        lambda *_: TRUE,
        "VAR w : word[2]; ASSIGN next(w) := w; CTLSPEC EF w != 0ud2_1",
        needs_reference=True,
    ),
}


def verdict(fault, extra="", **options):
    model = read(f"MODULE main\n{extra}{fault.body}")
    return Checker(model, Options(fault.engine, timeout=60, **options)).check(model.specs[0]).verdict


def plant(monkeypatch, fault):
    real = getattr(fault.owner, fault.name)
    monkeypatch.setattr(fault.owner, fault.name, lambda *given, **named: fault.faulty(real, *given, **named))


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_with_no_checks_the_fault_turns_the_verdict_round(monkeypatch, fault):
    assert verdict(fault) == fault.truth
    plant(monkeypatch, fault)
    monkeypatch.setattr(Certificate, "check", lambda *_: None)
    monkeypatch.setattr(replay, "replay_counterexample", lambda *_: None)
    assert {verdict(fault, confirm=False), fault.truth} == {"true", "false"}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_the_fault_is_caught(monkeypatch, fault):
    plant(monkeypatch, fault)
    with pytest.raises(InternalError, match=r"reference checker|failed its"):
        verdict(fault)


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if not fault.needs_reference])
def test_the_fault_is_caught_in_a_model_too_large_for_the_reference_checker(monkeypatch, name):
    plant(monkeypatch, FAULTS[name])
    with pytest.raises(InternalError, match="failed its"):
        verdict(FAULTS[name], NOISE)
