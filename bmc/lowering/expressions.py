"""Bit-blasting: an expression's value as gates over the bits of its variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.lowering import integers, operators
from bmc.lowering import signals as terms
from bmc.lowering.integers import Integer
from bmc.lowering.signals import Sparse, Term
from kripke.expr import Apply, Case, Choice, Const, Define, Expr, Interval, NextValue, Var
from kripke.text.diagnostics import InternalError
from kripke.text.limits import limit, over_limit
from kripke.values import INTEGER

#: A longer `case` becomes a flat sum of products instead of a chain of if-then-else gates.
_LONGEST_CHAIN = 4


class Blaster:
    """Blasts expressions in one state. `successor` is the blaster for what stands under `next`."""

    def __init__(self, circuit: Circuit, variable: Callable[[Var], Term], successor: Blaster | None = None) -> None:
        self.circuit = circuit
        self.successor = successor or self
        self._variable = variable
        self._terms: dict[Expr, Term] = {}
        self._memberships: dict[tuple[int, Expr], tuple[Term, int]] = {}
        #: Guards known to imply `expression = constant`. Two that differ in the constant exclude each other.
        self._implied: dict[Expr, tuple[Expr, object]] = {}

    def literal(self, expr: Expr) -> int:
        literal = self.term(expr)
        assert isinstance(literal, int)
        return literal

    def term(self, expr: Expr) -> Term:
        term = self._terms.get(expr)
        if term is not None:
            return term
        if isinstance(expr, Apply):
            term = self._apply(expr)
        elif isinstance(expr, Var):
            term = self._variable(expr)
        elif isinstance(expr, Const):
            term = terms.constant(expr.value)
        elif isinstance(expr, Define):
            term = self.term(expr.body)
            if expr.body in self._implied:
                self._implied[expr] = self._implied[expr.body]
        elif isinstance(expr, Case):
            guards, values = self.live_branches(expr)
            term = terms.select([self.term(value) for value in values], lambda vectors: self.first(guards, vectors))
        elif isinstance(expr, NextValue):
            term = self.successor.term(expr.operand)
        else:
            raise InternalError("a set stands where a value is needed")
        self._terms[expr] = term
        return term

    def member(self, value: Term, expr: Expr) -> int:
        """Whether `value` is in the set `expr`, or equals `expr` if that is no set."""
        if not expr.sort.is_set:
            return terms.equal(self.circuit, value, self.term(expr))
        key = (id(value), expr)
        if key not in self._memberships:
            self._memberships[key] = (value, self._member_of_set(value, expr))  # holding `value` keeps its id unique
        return self._memberships[key][1]

    def live_branches(self, case: Case) -> tuple[list[Expr], list[Expr]]:
        """The guards and values that can be chosen. The last value is the default, and has no guard."""
        guards: list[Expr] = []
        values: list[Expr] = []
        for guard, value in case.branches[:-1]:
            literal = self.literal(guard)
            if literal == TRUE:
                return guards, [*values, value]
            if literal != FALSE:
                guards.append(guard)
                values.append(value)
        return guards, [*values, case.branches[-1][1]]

    def first(self, guards: Sequence[Expr], vectors: Sequence[Sparse]) -> Sparse:
        """The vector of the first guard that holds, or else the last vector."""
        if len(guards) > _LONGEST_CHAIN:
            return terms.merge(self.circuit, self._selectors(guards), vectors)
        chosen = vectors[-1]
        for guard, vector in zip(reversed(guards), vectors[-2::-1], strict=True):
            chosen = if_then_else(self.circuit, self.literal(guard), vector, chosen)
        return chosen

    def _selectors(self, guards: Sequence[Expr]) -> list[int]:
        """For each branch, the default included, whether it is the first that applies.

        Within a run of guards that test one expression against constants, only those with the same
        constant compete. A plan's `case` over ten thousand stages thus needs no chain of priorities.
        """
        circuit, selectors = self.circuit, []
        none_before_run, run_subject = TRUE, None
        taken: dict[object, int] = {}
        for guard in guards:
            subject, constant = self._implied.get(guard, (None, None))
            if subject is None or subject is not run_subject:
                none_before_run = circuit.both(none_before_run, -circuit.any_of(taken.values()))
                run_subject, taken = subject, {}
            literal, rivals = self.literal(guard), taken.get(constant, FALSE)
            selectors.append(circuit.both(circuit.both(none_before_run, -rivals), literal))
            taken[constant] = circuit.either(rivals, literal)
        return [*selectors, circuit.both(none_before_run, -circuit.any_of(taken.values()))]

    def _apply(self, expr: Apply) -> Term:
        operator, arguments = expr.operator, expr.arguments
        if operator == "in":
            return self._subset(arguments[0], arguments[1])
        if operator == "+" and expr.sort == INTEGER:
            return integers.total(self.circuit, [self._integer(summand) for summand in self._summands(expr)])
        term = operators.apply(self.circuit, operator, [self.term(argument) for argument in arguments])
        if operator == "=" and isinstance(arguments[1], Const):
            self._implied[expr] = (arguments[0], arguments[1].value)
        elif operator == "&":
            for argument in arguments:
                if argument in self._implied:
                    self._implied[expr] = self._implied[argument]
                    break
        return term

    def _summands(self, expr: Expr) -> list[Expr]:
        """The terms of `a + b + c + ...`. A chain of adders is wide all along; a balanced tree only at its root."""
        summands = []
        while isinstance(expr, Apply) and expr.operator == "+" and expr not in self._terms:
            expr, last = expr.arguments
            summands.append(last)
        return [expr, *reversed(summands)]

    def _integer(self, expr: Expr) -> Integer:
        term = self.term(expr)
        assert isinstance(term, Integer)
        return term

    def _member_of_set(self, value: Term, expr: Expr) -> int:
        match expr:
            case Choice(options):
                return self.circuit.any_of([self.member(value, option) for option in options])
            case Interval(low, high):
                _, is_integer, integer = terms.as_symbolic(value)
                return self.circuit.both(is_integer, integers.within(self.circuit, integer, low, high))
            case Case():
                guards, values = self.live_branches(expr)
                return self.first(guards, [{0: self.member(value, option)} for option in values]).get(0, FALSE)
            case NextValue(operand):
                return self.successor.member(value, operand)
        return self.member(value, expr.operands[0])

    def _subset(self, part: Expr, whole: Expr) -> int:
        members = self._members(part, TRUE)
        return self.circuit.all_of([self.circuit.either(-when, self.member(value, whole)) for when, value in members])

    def _members(self, expr: Expr, when: int) -> list[tuple[int, Term]]:
        """Each value that the set may hold, with the condition under which it does."""
        if not expr.sort.is_set:
            return [(when, self.term(expr))]
        match expr:
            case Interval(low, high):
                if high - low > limit("array_length"):
                    raise over_limit("array_length")
                return [(when, integers.constant(number)) for number in range(low, high + 1)]
            case Case():
                guards, values = self.live_branches(expr)
                parts = list(zip(self._selectors(guards), values, strict=True))
            case NextValue(operand):
                return self.successor._members(operand, when)
            case _:
                parts = [(TRUE, operand) for operand in expr.operands]
        members = [member for chosen, part in parts for member in self._members(part, self.circuit.both(when, chosen))]
        return list({(condition, id(value)): (condition, value) for condition, value in members}.values())


def if_then_else(circuit: Circuit, condition: int, then: Sparse, otherwise: Sparse) -> Sparse:
    return {
        position: circuit.ite(condition, then.get(position, FALSE), otherwise.get(position, FALSE))
        for position in {**then, **otherwise}
    }
