"""Checks that expressions built in Python speak only of one model's variables and symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kripke.build.assembly import check_condition
from kripke.expr import Const, Expr, Var, subexpressions
from kripke.faults.fault_scopes import fault_scopes
from kripke.faults.obligations import Faults
from kripke.model import Model, Spec
from kripke.text.diagnostics import InputError, Location
from kripke.text.suggestions import did_you_mean
from kripke.values import EnumDomain
from ltl import formula as ltl
from ltl.ctl import is_ctl


class DeclaredNames:
    """The variables and enumeration symbols that a model declares."""

    def __init__(self) -> None:
        #: In order of declaration.
        self.symbols: dict[str, None] = {}
        self._known: set[Expr] = set()

    @classmethod
    def of(cls, model: Model) -> DeclaredNames:
        declared = cls()
        for var in model.variables:
            declared.declare(var)
        for node in subexpressions([*model.defines, *model.expressions()]):
            if isinstance(node, Const) and isinstance(node.value, str):
                declared.symbols[node.value] = None
        return declared

    def declare(self, var: Var) -> None:
        self._known.add(var)
        if isinstance(var.domain, EnumDomain):
            self.symbols.update({value: None for value in var.domain.values if isinstance(value, str)})

    def check(self, expr: Expr, where: Location | None) -> None:
        pending, met = [expr], set()
        while pending:
            node = pending.pop()
            if node in self._known or node in met:
                continue
            if isinstance(node, Var):
                raise InputError.at(where, f"{node.name} is a variable of another model, not of this one", "name")
            if isinstance(node, Const) and isinstance(node.value, str) and node.value not in self.symbols:
                message = f"{node.value!r} is not a value of any enumeration{did_you_mean(node.value, self.symbols)}"
                raise InputError.at(where, message, "name")
            met.add(node)
            pending += node.operands
        self._known |= met


def with_specs(model: Model, specs: Sequence[Spec]) -> Model:
    """The model with more specs at the end, held to the rules of SMV's and with their obligations."""
    declared = DeclaredNames.of(model)
    for spec in specs:
        if spec.formula is not None:
            _check_operators(spec, spec.formula)
            for atom in ltl.atoms(spec.formula):
                declared.check(atom, spec.where)
                check_condition(f"{spec.kind.upper()}SPEC", atom, spec.where)
    obligations = Faults().in_evaluating(fault_scopes(Model((), specs=tuple(specs))))
    return replace(model, specs=(*model.specs, *specs), obligations=(*model.obligations, *obligations))


def _check_operators(spec: Spec, formula: ltl.Formula[Expr]) -> None:
    if spec.kind == "ctl":
        if not is_ctl(formula):
            message = "in CTL, each temporal operator is a future one, and stands directly under AllPaths or SomePath"
            raise InputError.at(spec.where, message, "type")
    elif any(isinstance(node, ltl.AllPaths | ltl.SomePath) for node in ltl.subformulas(formula)):
        raise InputError.at(spec.where, "AllPaths and SomePath belong in a CTL spec", "type")
