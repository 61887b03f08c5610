"""Gates to clauses (Tseitin, 1968), with two savings.

A gate gets only the implications that its uses need (Plaisted and Greenbaum, 1986). And an AND gate
that feeds just one other AND gate is merged into it, so that it needs no variable.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from bmc.circuit.gates import AND, FALSE, ITE, TRUE, Circuit
from bmc.sat.solver import eliminate_variables

Clause = tuple[int, ...]

#: Simplifying cannot be interrupted, and takes about a second at this size.
_MOST_CLAUSES_TO_SIMPLIFY = 100_000


class Tseitin:
    """Numbers the nodes that it meets from 2 up, `leaves` first. Variable 1 is TRUE, and the caller asserts it.

    `roots` are the literals that will be asked for, where these are known: only gates under them are merged.
    """

    def __init__(self, circuit: Circuit, leaves: Iterable[int] = (), roots: Iterable[int] = ()) -> None:
        self._kinds, self._operands = circuit.kinds, circuit.operands
        #: The CNF literal of each circuit literal that has one.
        self.numbers = {TRUE: TRUE, FALSE: FALSE}
        self.variables = 1
        self._clauses: list[Clause] = []
        self._implied = {TRUE, FALSE}
        tops = list(roots)
        operands = chain.from_iterable(map(self._operands.__getitem__, circuit.cone(tops)))
        self._uses = Counter(map(abs, chain(operands, tops, tops)))
        for leaf in leaves:
            self._number(leaf)

    def define(self, literals: Iterable[int]) -> list[int]:
        """CNF literals equivalent to `literals`."""
        listed = list(literals)
        self._imply([*listed, *(-literal for literal in listed)])
        return [self.numbers[literal] for literal in listed]

    def implying(self, literals: Iterable[int]) -> list[int]:
        """CNF literals that imply `literals`, and can be true whenever those are."""
        listed = list(literals)
        self._imply(listed.copy())
        return [self.numbers[literal] for literal in listed]

    def require(self, literals: Iterable[int]) -> None:
        """Asserts `literals`."""
        for literal in literals:
            is_disjunction = literal < 0 and self._kinds[-literal] == AND and literal not in self.numbers
            options = [-operand for operand in self._merged_operands(-literal)] if is_disjunction else [literal]
            self._clauses.append(tuple(self.implying(options)))

    def simplify(self, kept: Iterable[int], fixed: int = 1) -> None:
        """Eliminates variables from the clauses not yet taken, where that makes them fewer, and renumbers the rest.

        The literals `kept` stay usable, and variables up to `fixed` keep their numbers too.
        """
        if len(self._clauses) > _MOST_CLAUSES_TO_SIMPLIFY:
            return
        frozen = {*range(1, fixed + 1), *(abs(self.numbers[literal]) for literal in kept)}
        simpler = eliminate_variables([(TRUE,), *self._clauses], frozen)
        remaining = sorted(frozen.union(map(abs, chain.from_iterable(simpler))))
        renumbered = {sign * old: sign * new for new, old in enumerate(remaining, 1) for sign in (1, -1)}
        self._clauses = [tuple(map(renumbered.__getitem__, clause)) for clause in simpler]
        self.numbers = {literal: renumbered[old] for literal, old in self.numbers.items() if abs(old) in frozen}
        self._implied.intersection_update(self.numbers)
        self.variables = len(remaining)

    def take_clauses(self) -> list[Clause]:
        """The clauses made since the last call."""
        clauses, self._clauses = self._clauses, []
        return clauses

    def _number(self, literal: int) -> int:
        if literal not in self.numbers:
            self.variables += 1
            self.numbers[abs(literal)], self.numbers[-abs(literal)] = self.variables, -self.variables
        return self.numbers[literal]

    def _imply(self, pending: list[int]) -> None:
        """Adds the clauses by which each literal's variable implies what its gate says."""
        number, clauses = self._number, self._clauses
        while pending:
            literal = pending.pop()
            if literal in self._implied:
                continue
            self._implied.add(literal)
            node, sign = abs(literal), 1 if literal > 0 else -1
            unless = -number(literal)
            if self._kinds[node] == AND:
                needed = [sign * operand for operand in self._merged_operands(node)]
                if sign > 0:
                    clauses += [(unless, number(operand)) for operand in needed]
                else:
                    clauses.append((unless, *[number(operand) for operand in needed]))
                pending += needed
            elif self._kinds[node] == ITE:
                condition, then, otherwise = self._operands[node]
                clauses.append((unless, -number(condition), number(sign * then)))
                clauses.append((unless, number(condition), number(sign * otherwise)))
                if then != -otherwise:  # redundant, but it propagates when the branches agree and the condition is open
                    clauses.append((unless, number(sign * then), number(sign * otherwise)))
                pending += (condition, -condition, sign * then, sign * otherwise)

    def _merged_operands(self, gate: int) -> list[int]:
        merged, pending = [], list(self._operands[gate])
        for operand in pending:
            if operand > 0 and self._kinds[operand] == AND and self._uses.get(operand) == 1:
                pending += self._operands[operand]
            else:
                merged.append(operand)
        return merged
