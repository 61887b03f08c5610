"""Which variables depend on which, going by the model's text alone."""

from __future__ import annotations

from collections import defaultdict

from kripke.expr import Apply, Expr, Var, variables_in
from kripke.model import Model, Spec
from ltl.formula import And, atoms


class Dependencies:
    """A variable depends on what its assignments read, and on whatever shares a constraint's conjunct with it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._defines = {define.name: define for define in model.defines}
        self._needs: defaultdict[Expr, list[Expr]] = defaultdict(list)
        for assignments in (model.init_values, model.next_values, model.values):
            for variable, value in assignments.items():
                self._needs[variable].append(value)
        constraints = [*model.init, *model.invar, *model.trans]
        for constraint in constraints:
            if isinstance(constraint, Apply) and constraint.operator == "&":
                constraints += constraint.arguments
            else:
                for variable in variables_in([constraint]):
                    self._needs[variable].append(constraint)

    def read_by(self, define: str) -> list[str]:
        return [variable.name for variable in variables_in([self._defines[define]])]

    def cone(self, spec: Spec) -> list[Var]:
        pending = [*atoms(And(spec.formulas)), *self._model.fairness_conditions()]
        seen: set[Expr] = set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                pending += (*node.operands, *self._needs.get(node, ()))
        return [variable for variable in self._model.variables if variable in seen]
