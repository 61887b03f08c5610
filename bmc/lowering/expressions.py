"""Bit-blasting: an expression's value as gates over the bits of its variables."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from bmc.circuit.gates import FALSE, TRUE, Circuit
from bmc.lowering import bit_values, integers, operators
from bmc.lowering.bit_values import BitValue, SparseBits
from bmc.lowering.integers import Integer
from kripke.expr import Apply, Case, Choice, Const, Define, Expr, Interval, NextValue, Var
from kripke.text.diagnostics import InternalError
from kripke.text.limits import limit, over_limit
from kripke.values import INTEGER

#: A longer `case` becomes a flat sum of products instead of a chain of if-then-else gates.
_LONGEST_CHAIN = 4


class Blaster:
    """Blasts expressions in one state. `successor` is the blaster for what stands under `next`."""

    def __init__(self, circuit: Circuit, variable: Callable[[Var], BitValue], successor: Blaster | None = None) -> None:
        self.circuit = circuit
        self.successor = successor or self
        self._variable = variable
        self._blasted: dict[Expr, BitValue] = {}
        self._memberships: dict[tuple[int, Expr], tuple[BitValue, int]] = {}
        #: Guards known to imply `expression = constant`. Two that differ in the constant exclude each other.
        self._implied: dict[Expr, tuple[Expr, object]] = {}

    def literal(self, expr: Expr) -> int:
        literal = self.blast(expr)
        assert isinstance(literal, int)
        return literal

    def blast(self, expr: Expr) -> BitValue:
        blasted = self._blasted.get(expr)
        if blasted is not None:
            return blasted
        if isinstance(expr, Apply):
            blasted = self._apply(expr)
        elif isinstance(expr, Var):
            blasted = self._variable(expr)
        elif isinstance(expr, Const):
            blasted = bit_values.constant(expr.value)
        elif isinstance(expr, Define):
            blasted = self.blast(expr.body)
            if expr.body in self._implied:
                self._implied[expr] = self._implied[expr.body]
        elif isinstance(expr, Case):
            guards, values = self.live_branches(expr)
            blasted = bit_values.select([self.blast(value) for value in values], partial(self.first, guards))
        elif isinstance(expr, NextValue):
            blasted = self.successor.blast(expr.operand)
        else:
            raise InternalError("a set stands where a value is needed")
        self._blasted[expr] = blasted
        return blasted

    def member(self, value: BitValue, expr: Expr) -> int:
        """Whether `value` is in the set `expr`, or equals `expr` if that is no set."""
        if not expr.sort.is_set:
            return bit_values.equal(self.circuit, value, self.blast(expr))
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

    def first(self, guards: Sequence[Expr], vectors: Sequence[SparseBits]) -> SparseBits:
        """The vector of the first guard that holds, or else the last vector."""
        if len(guards) > _LONGEST_CHAIN:
            return bit_values.merge(self.circuit, self._selectors(guards), vectors)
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

    def _apply(self, expr: Apply) -> BitValue:
        operator, arguments = expr.operator, expr.arguments
        if operator == "in":
            return self._subset(arguments[0], arguments[1])
        if operator == "+" and expr.sort == INTEGER:
            return integers.total(self.circuit, [self._integer(summand) for summand in self._summands(expr)])
        blasted = operators.apply(self.circuit, operator, [self.blast(argument) for argument in arguments])
        if operator == "=" and isinstance(arguments[1], Const):
            self._implied[expr] = (arguments[0], arguments[1].value)
        elif operator == "&":
            for argument in arguments:
                if argument in self._implied:
                    self._implied[expr] = self._implied[argument]
                    break
        return blasted

    def _summands(self, expr: Expr) -> list[Expr]:
        """The terms of `a + b + c + ...`. A chain of adders is wide all along; a balanced tree only at its root."""
        summands = []
        while isinstance(expr, Apply) and expr.operator == "+" and expr not in self._blasted:
            expr, last = expr.arguments
            summands.append(last)
        return [expr, *reversed(summands)]

    def _integer(self, expr: Expr) -> Integer:
        blasted = self.blast(expr)
        assert isinstance(blasted, Integer)
        return blasted

    def _member_of_set(self, value: BitValue, expr: Expr) -> int:
        match expr:
            case Choice(options):
                return self.circuit.any_of([self.member(value, option) for option in options])
            case Interval(low, high):
                _, is_integer, integer = bit_values.as_enum_bits(value)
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

    def _members(self, expr: Expr, when: int) -> list[tuple[int, BitValue]]:
        """Each value that the set may hold, with the condition under which it does."""
        if not expr.sort.is_set:
            return [(when, self.blast(expr))]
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


def if_then_else(circuit: Circuit, condition: int, then: SparseBits, otherwise: SparseBits) -> SparseBits:
    return {
        position: circuit.ite(condition, then.get(position, FALSE), otherwise.get(position, FALSE))
        for position in {**then, **otherwise}
    }
