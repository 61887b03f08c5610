"""The model under construction: its names, variables, defines and comments."""

from __future__ import annotations

from kripke.deadline import check_time
from kripke.expr import Const, Define, Expr, Role, Var, const, define, variable
from kripke.model import Model, Spec
from kripke.text.limits import limit, over_limit
from kripke.values import BooleanDomain, Domain, EnumDomain, RangeDomain
from ltl.formula import Formula
from smvparse.syntax.identifiers import NameTable

BOOLEANS = BooleanDomain()
#: In the order in which they are printed.
_ROLES = ("state", "frozen", "input")


class ModelDraft:
    def __init__(self) -> None:
        self.init_values: dict[Var, Expr] = {}
        self.next_values: dict[Var, Expr] = {}
        self.comments: dict[Expr | Formula[Expr] | None, str] = {}
        self._names = NameTable()
        self._variables: list[Var] = []
        self._defines: list[Define] = []
        self._symbols: dict[str, Const] = {}
        self._allowance = limit("expansion")

    def variable(
        self,
        words: str,
        comment: str,
        domain: Domain = BOOLEANS,
        *,
        initial: Expr | None = None,
        role: Role = "state",
    ) -> Var:
        check_time()
        declared = variable(self._names.claim(words), domain, role)
        self._variables.append(declared)
        self.comments[declared] = comment
        if initial is not None:
            self.init_values[declared] = initial
        return declared

    def define(self, words: str, body: Expr, comment: str | None = None) -> Define:
        check_time()
        declared = define(self._names.claim(words), body)
        self._defines.append(declared)
        if comment is not None:
            self.comments[declared] = comment
        return declared

    def symbol(self, words: str) -> Const:
        """The enum value for these words: the same one in every enum, and never another's."""
        symbol = self._symbols.get(words)
        if symbol is None:
            symbol = self._symbols[words] = const(self._names.claim(words))
        return symbol

    def spend(self, terms: int) -> None:
        """Count terms against the limit on expansion, before they are made, and keep to the time limit."""
        self._allowance -= terms
        if self._allowance < 0:
            raise over_limit("expansion")
        check_time()

    def model(self, init: tuple[Expr, ...], spec: Spec) -> Model:
        # NuSMV takes a variable with one value for a constant, and refuses to assign it.
        for declared in self._variables:
            if isinstance(declared.domain, EnumDomain | RangeDomain) and len(declared.domain.values) == 1:
                self.init_values.pop(declared, None)
                self.next_values.pop(declared, None)
        return Model(
            tuple(sorted(self._variables, key=lambda declared: _ROLES.index(declared.role))),
            tuple(self._defines),
            self.init_values,
            self.next_values,
            init=init,
            specs=(spec,),
            comments=self.comments,
        )
