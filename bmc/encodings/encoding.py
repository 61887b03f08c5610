"""What an encoding of LTL into SAT is given, and what it returns.

An encoding supplies the last conjunct of ψ_k = Init ∧ Trans ∧ ... ∧ Trans ∧ ¬Prop. It is made once for
a search, with the path and the formula that a counterexample must satisfy: the negated property, in
negation normal form. Its `witness` is then called once for each k = 0, 1, 2, ..., as the path grows.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from bmc.sat.cnf import Cnf
from ltl.formula import Formula


class Path(Protocol):
    """States 0..k of a path, as literals of `cnf`."""

    @property
    def cnf(self) -> Cnf:
        """Builds formulas with `fresh`, `add`, `all_of`, `any_of` and `iff`. 1 is TRUE, -1 FALSE, and `-` negates."""

    @property
    def steps(self) -> int:
        """The bound k."""

    @property
    def justice(self) -> Sequence[int]:
        """Atoms that must each hold on some step of the loop. With any fairness, only lassos count."""

    @property
    def compassion(self) -> Sequence[tuple[int, int]]:
        """Pairs of atoms: if the first holds on some step of the loop, so must the second."""

    def at(self, literal: int, time: int, /) -> int:
        """The literal for an atom's value in state `time` ≤ k. For a fairness atom, `time` < k."""

    def same_state(self, first: int, second: int, /) -> int:
        """A literal that holds exactly when the states at two times are equal."""

    def loop_selector(self, time: int, /) -> int:
        """A free variable that picks `time` < k as the start of the loop."""

    def closing(self) -> int:
        """A literal that makes state k equal the state whose `loop_selector` holds. At most one may."""


class Witness(NamedTuple):
    #: Can be made true exactly when the path's k steps witness the formula, as a prefix or as a lasso.
    #: Clauses that the encoding adds must leave every path possible while this is false.
    holds: int
    #: For each l, a literal that holds if the witness is a lasso whose state k repeats state l.
    loops: Mapping[int, int] = {}


class Encoder(Protocol):
    def witness(self) -> Witness:
        """The formula's encoding at the path's current bound."""


#: Usually a class. The values of the formula's atoms are what `Path.at` takes.
Encoding = Callable[[Path, Formula[int]], Encoder]
