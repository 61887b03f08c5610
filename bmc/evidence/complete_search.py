"""Checks the two arguments by which a bounded search is complete, with none of the shortcuts that the search took."""

from __future__ import annotations

from itertools import chain

from bmc.circuit.gates import AND, FALSE, ITE, TRUE, Circuit
from bmc.circuit.system import System
from bmc.encodings.textbook import TextbookEncoding
from bmc.evidence.proofs import AtRest, OnlyRun
from bmc.sat.cnf import Cnf, CnfSolver
from bmc.sat.query import Query
from bmc.sat.solver import check_clock
from bmc.unroll.unroller import Unroller
from kripke.text.diagnostics import InternalError
from ltl.formula import atoms, subformulas
from ltl.semantics import holds_on_lasso

#: Gates evaluated, or encoded, in one check.
_WORK = 300_000
_UNKNOWN = 0


def check_only_run(proof: OnlyRun, deadline: float) -> bool:
    """Walks the run gate by gate, and reads the formula on it by the semantics of LTL. False if it is too long."""
    system, formula, steps = proof
    observed = [*atoms(formula), *system.fairness]
    decided = [*system.latches.values(), *system.fairness]
    gates = system.circuit.cone([*system.latches, *decided, *observed, *system.trans])
    if steps * len(gates) > _WORK:
        return False
    state = _only_start(system, deadline)
    times: dict[tuple[int, ...], int] = {}
    letters: list[set[int]] = []
    while state not in times:
        check_clock(deadline)
        times[state] = len(letters)
        values = _evaluated(system.circuit, gates, dict(zip(system.latches, state, strict=True)))
        is_forced = all(values[each] != _UNKNOWN for each in decided) and all(values[t] == TRUE for t in system.trans)
        if not is_forced or len(letters) == steps:
            raise InternalError("a proof failed its check: the run is not the only one, or does not repeat")
        letters.append({literal for literal in observed if values[literal] == TRUE})
        state = tuple([values[function] for function in system.latches.values()])
    recurring = set(chain.from_iterable(letters[times[state] :]))
    is_fair = recurring.issuperset(system.justice) and all(
        response in recurring for trigger, response in system.compassion if trigger in recurring
    )
    if is_fair and holds_on_lasso(formula, letters, times[state]):
        raise InternalError("a proof failed its check: the only run violates the spec")
    return True


def check_at_rest(proof: AtRest, deadline: float) -> bool:
    """Searches again, on the plain unrolling and by the textbook encoding. False if that would be too large."""
    system, formula, steps = proof
    gates = system.circuit.cone([*system.latches.values(), *system.trans, *atoms(formula)])
    if steps * len(gates) + steps**3 * (len(system.latches) + steps * len(subformulas(formula)) // 4) > _WORK:
        return False
    path = Unroller(system, atoms(formula), Cnf())
    solver, encoding = CnfSolver(path.cnf), TextbookEncoding(path, formula)
    while not solver.solve([encoding.witness().holds], deadline):
        if path.steps == steps:
            if solver.solve([-path.same_state(steps - 1, steps)], deadline):
                raise InternalError("a proof failed its check: a run has not come to rest")
            return True
        path.extend()
    raise InternalError(f"a proof failed its check: there is a counterexample at bound {path.steps}")


def _only_start(system: System, deadline: float) -> tuple[int, ...]:
    query = Query(system.circuit, system.init)
    if query.satisfiable((), deadline):
        literals = [latch if query.holds(latch) else -latch for latch in system.latches]
        if not query.satisfiable([-system.circuit.all_of(literals)], deadline):
            return tuple([TRUE if literal > 0 else FALSE for literal in literals])
    raise InternalError("a proof failed its check: there is not just one initial state")


def _evaluated(circuit: Circuit, gates: list[int], state: dict[int, int]) -> dict[int, int]:
    """Each literal as TRUE, FALSE, or unknown where an input has a say. With 1, -1 and 0, AND is the minimum."""
    values = {TRUE: TRUE, FALSE: FALSE}
    for node in gates:
        operands = [values[operand] for operand in circuit.operands[node]]
        if circuit.kinds[node] == AND:
            value = min(operands)
        elif circuit.kinds[node] == ITE:
            condition, then, otherwise = operands
            value = then if condition == TRUE or then == otherwise else otherwise if condition == FALSE else _UNKNOWN
        else:
            value = state.get(node, _UNKNOWN)
        values[node], values[-node] = value, -value
    return values
