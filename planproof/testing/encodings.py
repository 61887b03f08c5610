"""Tests an encoding of LTL into SAT against the bounded semantics, at every bound."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple

from bmc.encodings.encoding import Encoding
from bmc.lowering.model import LoweredModel
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.unroll.simplifying import SimplifyingUnroller
from bmc.unroll.unroller import Unroller
from kripke.model import Model
from kripke.reference.bounded import counterexamples_by_bound
from kripke.reference.graph import Budget, StateGraph, TooLarge
from kripke.replay import replay_counterexample
from kripke.text.diagnostics import InternalError
from kripke.text.source import Source
from kripke.trace import Trace
from ltl.formula import Always, Formula, Not, atoms
from planproof.testing.choices import Chooser
from planproof.testing.formulas import formula_text, random_formula
from planproof.testing.shrinking import Case, shrink
from planproof.testing.structures import KripkeStructure, random_structure
from planproof.testing.tiny_cases import first_disagreement
from smvparse.reader import read_model

Fault = Literal["missed counterexample", "false counterexample", "exception"]

_ATOMS, _MAX_STATES, _MAX_DEPTH = ("p", "q"), 5, 4
#: A case with more paths than this is compared at its lower bounds only.
_PATHS_PER_CASE = 2_000


class EncodingFault(AssertionError):
    """The smallest case found on which an encoding is wrong. The message is a whole report."""

    def __init__(self, kind: Fault, structure: KripkeStructure, formula: Formula[str], k: int, detail: str) -> None:
        super().__init__(kind, structure, formula, k, detail)
        self.kind, self.structure, self.formula, self.k = kind, structure, formula, k
        self._summary = f"{kind} at k = {k} for {formula_text(formula)}\n{detail}"

    @property
    def smv(self) -> str:
        """A file that `planproof check` and NuSMV both read."""
        comments = "".join(f"-- {line}\n" for line in self._summary.splitlines())
        return comments + self.structure.to_smv(self.formula)

    def __str__(self) -> str:
        return f"{self._summary}\n\n{self.structure.to_smv(self.formula)}".rstrip()


class Coverage(NamedTuple):
    """What an encoding got right: random cases, and over those the bounds with and without a counterexample."""

    cases: int
    satisfiable: int
    unsatisfiable: int


def check_encoding(
    encoding: Encoding,
    *,
    past: bool = True,
    justice: bool = True,
    compassion: bool = True,
    max_bound: int = 5,
    examples: int = 500,
    seed: int = 0,
    save_to: str | os.PathLike[str] | None = None,
) -> Coverage:
    """Compares the encoding with the reference at each k up to `max_bound`.

    Every tiny formula on every tiny lasso comes first, and then `examples` random structures and formulas.

    Turn off `past`, `justice` or `compassion` if the encoding leaves them out. On a disagreement this raises
    EncodingFault for the smallest case that it can find, and writes that case's SMV file to `save_to`.
    """
    __tracebackhide__ = True
    choose = Chooser(partial(Random(seed).randint, 0))
    answers: list[list[bool]] = []
    try:
        _compare_tiny_cases(encoding, past, justice, compassion, max_bound)
        for _ in range(examples):
            structure = random_structure(choose, _ATOMS, _MAX_STATES, True, justice, compassion)
            formula = random_formula(choose, _ATOMS, past, _MAX_DEPTH)
            # Most random formulas are settled in the first state. Under G they are read all along the path.
            formula = choose.pick([formula, Always(formula), Not(Always(formula))])
            answers.append(_compare(encoding, Case(structure, formula), max_bound))
    except EncodingFault as first:
        fault = _smallest(encoding, first, max_bound)
    else:
        satisfiable = sum(map(sum, answers))
        return Coverage(len(answers), satisfiable, sum(map(len, answers)) - satisfiable)
    if save_to is not None:
        Path(save_to).write_text(fault.smv, encoding="utf-8")
    raise fault


def _compare_tiny_cases(encoding: Encoding, past: bool, justice: bool, compassion: bool, max_bound: int) -> None:
    if found := first_disagreement(encoding, past, justice, compassion, max_bound):
        case, k, answer = found
        _compare(encoding, case, max_bound)  # it words the better report, if the case fails on its own too
        if isinstance(answer, Exception):
            raise EncodingFault("exception", *case, k, f"The encoding raised {answer!r}.") from answer
        detail = f"The encoding is {'' if answer else 'un'}satisfiable here, when this lasso is one of many in a model."
        raise EncodingFault("false counterexample" if answer else "missed counterexample", *case, k, detail)


def _smallest(encoding: Encoding, fault: EncodingFault, max_bound: int) -> EncodingFault:
    def fails(case: Case) -> bool:
        nonlocal fault
        try:
            _compare(encoding, case, max_bound)
        except EncodingFault as smaller:
            fault = smaller
            return True
        return False

    fails(shrink(Case(fault.structure, fault.formula), fails))
    return fault


def _compare(encoding: Encoding, case: Case, max_bound: int) -> list[bool]:
    """Whether each bound has a counterexample. Raises EncodingFault at the first where the encoding is wrong."""
    model = read_model(Source(case.structure.to_smv(case.formula)))
    [spec] = model.specs
    assert spec.formula is not None
    expected: list[Trace | None] = []
    with suppress(TooLarge):
        by_bound = counterexamples_by_bound(StateGraph(model), spec.formula, Budget(_PATHS_PER_CASE))
        expected.extend(islice(by_bound, max_bound + 1))
    lowered = LoweredModel(model)
    # With simplification, many of the literals that the encoding is given are constants.
    for unroller in (Unroller, SimplifyingUnroller):
        answers = _answers(encoding, lowered, unroller)
        for k, real in enumerate(expected):
            try:
                claimed = next(answers)
            except Exception as error:
                raise EncodingFault("exception", *case, k, f"The encoding raised {error!r}.") from error
            if claimed is None and real is not None:
                detail = f"The encoding is unsatisfiable, but {_describe(real)} is a counterexample."
                raise EncodingFault("missed counterexample", *case, k, detail)
            if claimed is not None and (objection := _objection(model, claimed)):
                detail = f"The encoding accepts {_describe(claimed)}, but {objection}."
                raise EncodingFault("false counterexample", *case, k, detail)
            if claimed is not None and real is None:
                raise InternalError(f"replay and explicit search disagree on\n{case.structure.to_smv(case.formula)}")
    return [trace is not None for trace in expected]


def _answers(encoding: Encoding, lowered: LoweredModel, unroller: type[Unroller]) -> Iterator[Trace | None]:
    """For k = 0, 1, 2 and so on, the path that satisfies ψ_k under the encoding, or None."""
    system, violation = lowered.violations(lowered.model.specs[0])
    cnf = Cnf()
    path, solver = unroller(system, atoms(violation), cnf), CnfSolver(cnf)
    encoder = encoding(path, violation)
    while True:
        witness = encoder.witness()
        if solver.solve([witness.holds], inf):
            loop_start = next((time for time, literal in witness.loops.items() if solver.holds(literal)), None)
            yield lowered.trace(path.run(solver.holds, loop_start))
        else:
            yield None
        path.extend()


def _objection(model: Model, trace: Trace) -> str | None:
    """Why the trace is no counterexample under the bounded semantics, if it is not."""
    if trace.loop_start is None and (model.justice or model.compassion):
        return "under fairness only a lasso counts"
    try:
        replay_counterexample(model, model.specs[0], trace)
    except InternalError as error:
        return (
            "a prefix must show the violation by itself" if trace.loop_start is None else str(error).partition(": ")[2]
        )
    return None


def _describe(trace: Trace) -> str:
    states = " -> ".join(str(state["state"]) for state in trace.walk())
    return (
        f"the prefix {states}"
        if trace.loop_start is None
        else f"the lasso {states} (loop from time {trace.loop_start})"
    )
