"""A symbolic Kripke structure K = (S, S0, R, L), with its fairness constraints and specs.

S is every valuation of the state and frozen variables that satisfies `invar` and `values`.
S0 is the states that satisfy `init` and `init_values`. R holds the steps that satisfy `trans` and
`next_values` for some inputs. L is given by the expressions that specs use as atoms.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kripke.expr import Define, Expr, Var
from kripke.text.diagnostics import Location
from ltl.formula import Formula

SpecKind = Literal["ltl", "invar", "ctl", "psl", "compute"]


class Delay(NamedTuple):
    """What a COMPUTE asks: the least or the greatest number of steps from one CTL formula's states to another's."""

    extreme: Literal["MIN", "MAX"]
    start: Formula[Expr]
    end: Formula[Expr]


class Spec(NamedTuple):
    """A property to check. An `invar` formula is one atom. A `compute` has a `delay` instead, and a `psl` neither."""

    kind: SpecKind
    formula: Formula[Expr] | None
    text: str = ""
    name: str | None = None
    #: The dotted path of the module instance; empty for main.
    instance: str = ""
    #: Counts from 0, in file order, the specs of one kind in one instance.
    ordinal: int = 0
    where: Location | None = None
    #: Sorts the specs as they would stand if each module instance were written out where it is declared.
    nesting: tuple[int, ...] = ()
    delay: Delay | None = None

    @property
    def formulas(self) -> tuple[Formula[Expr], ...]:
        """Its formula, or the two of its delay."""
        if self.delay is not None:
            return self.delay.start, self.delay.end
        return () if self.formula is None else (self.formula,)


class Obligation(NamedTuple):
    """A fault that takes a solver to rule out, such as a value out of range or a `case` with a gap.

    The model is refused if any values of the declared domains, reachable or not, make `fault` true.
    The message is then followed by the value of each (label, expression) in `shown`.
    """

    fault: Expr
    message: str
    where: Location | None = None
    shown: tuple[tuple[str, Expr], ...] = ()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Model:
    """The three kinds of assignment may be set-valued, and never depend on one another in a cycle."""

    variables: tuple[Var, ...]
    #: Each after the defines that it uses.
    defines: tuple[Define, ...] = ()
    #: `init(x) := e`.
    init_values: Mapping[Var, Expr] = field(default_factory=dict)
    #: `next(x) := e`.
    next_values: Mapping[Var, Expr] = field(default_factory=dict)
    #: `x := e`, which holds in every state.
    values: Mapping[Var, Expr] = field(default_factory=dict)
    init: tuple[Expr, ...] = ()
    invar: tuple[Expr, ...] = ()
    trans: tuple[Expr, ...] = ()
    #: A fair path satisfies each of these infinitely often.
    justice: tuple[Expr, ...] = ()
    #: A fair path that satisfies the first of a pair infinitely often does the same for the second.
    compassion: tuple[tuple[Expr, Expr], ...] = ()
    specs: tuple[Spec, ...] = ()
    obligations: tuple[Obligation, ...] = ()
    #: Words for a reader, printed beside a variable, define, constraint or spec formula; under None, the heading.
    comments: Mapping[Expr | Formula[Expr] | None, str] = field(default_factory=dict)

    def expressions(self) -> list[Expr]:
        """The right side of each assignment, and each constraint. Specs are left out."""
        return [
            *self.init_values.values(),
            *self.values.values(),
            *self.next_values.values(),
            *self.init,
            *self.invar,
            *self.trans,
            *self.fairness_conditions(),
        ]

    def fairness_conditions(self) -> list[Expr]:
        return [*self.justice, *(condition for pair in self.compassion for condition in pair)]
