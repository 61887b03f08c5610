"""Discharges a model's obligations: no values of the declared domains may cause one of its faults."""

from __future__ import annotations

from math import inf
from time import monotonic

from bmc.circuit.gates import FALSE, Circuit
from bmc.lowering import bit_values
from bmc.lowering.bit_values import BitValue
from bmc.lowering.codes import code_for
from bmc.lowering.expressions import Blaster
from bmc.sat.query import Query
from bmc.sat.solver import OutOfTime
from kripke.deadline import check_time, job_deadline
from kripke.expr import Var
from kripke.model import Model
from kripke.text.diagnostics import InputError
from kripke.text.limits import deep_recursion

#: Seconds. A short time limit on specs should not get a sound model refused.
_LEAST_PATIENCE = 30.0


@deep_recursion()
def discharge_obligations(model: Model, timeout: float | None) -> None:
    """Raises InputError at the first fault that is not ruled out, with values that cause it."""
    deadline = min(job_deadline(), monotonic() + max(timeout or inf, _LEAST_PATIENCE))
    circuit = Circuit()
    legal: list[int] = []

    def any_value(variable: Var) -> BitValue:
        code = code_for(variable.domain)
        stored = tuple(circuit.leaf(label) for label in code.labels(variable.name))
        legal.append(code.legal(circuit, stored))
        return code.load(circuit, stored)

    blaster = Blaster(circuit, any_value, Blaster(circuit, any_value))
    query = Query(circuit)
    for obligation in model.obligations:
        check_time()
        fault = blaster.literal(obligation.fault)
        if fault == FALSE:
            continue
        query.require(legal)
        legal.clear()
        try:
            can_happen = query.satisfiable([fault], deadline)
        except OutOfTime:
            check_time()
            raise InputError.at(
                obligation.where, f"time ran out while ruling out: {obligation.message}", "limit"
            ) from None
        if can_happen:
            shown = [(label, blaster.blast(expr)) for label, expr in obligation.shown]
            query.require(legal)
            query.define(literal for _, blasted in shown for literal in bit_values.literals_of(blasted))
            query.satisfiable([fault])
            values = ", ".join(f"{label} = {_spell(blasted, query)}" for label, blasted in shown)
            raise InputError.at(obligation.where, f"{obligation.message} {values}".rstrip(), "value")


def _spell(blasted: BitValue, query: Query) -> str:
    value = bit_values.value_of(blasted, query.holds)
    return str(value).upper() if isinstance(value, bool) else str(value)
