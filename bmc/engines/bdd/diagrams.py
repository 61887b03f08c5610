"""A system's leaves as BDD variables, and its gates as diagrams over them, within the limits on time and memory."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import and_

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import BooleanOperator

from bmc.circuit.gates import AND, LEAF, TRUE
from bmc.circuit.system import System
from bmc.engines.bdd.order import leaf_order
from bmc.engines.bdd.sifting import Block, sifted
from bmc.engines.engine import OutOfReach, Work
from kripke.memory import measure, prepare_for_threads
from kripke.text.limits import limit

Bdd = BCDDFunction

# Else each manager reserves a gigabyte of stack for a thread that has no work, and aborts the process under a cap.
os.environ.setdefault("OXIDD_STACK_SIZE", str(1 << 20))

#: The library recurses once for each level, on the caller's stack.
_MOST_VARIABLES = 3_000
_CACHE_ENTRIES = 1 << 19
#: The library aborts the process if it is refused memory, so it gets no more nodes than are sure to fit.
_BYTES_PER_NODE, _FEWEST_BYTES = 50, 20_000_000
_FIRST_COLLECTION = 1_000_000
_FIRST_SIFTING = 3_000
#: Sifting waits until the work since the last one is this many times the diagrams' size, or they are far too large.
#: It waits less for a set of states, which stays, than for a product on the way to an image.
_COST_FOR_SETS, _COST_FOR_PRODUCTS, _OVERDUE = 5, 60, 8
_ALWAYS_MEASURED = 100_000
#: An operation takes at worst the product of its operands' sizes. Above this it may outlast a time limit.
_LONG_OPERATION = 200_000_000


class Diagrams:
    """A state has a variable for each latch, but a one-hot word is held in binary. Its next value is beside it."""

    def __init__(self, system: System) -> None:
        self._circuit = system.circuit
        if len(system.latches) + len(system.inputs) > _MOST_VARIABLES:
            raise OutOfReach(f"the model has more than {_MOST_VARIABLES:,} bits, which is too many for BDDs")
        if (left := measure().left) < _FEWEST_BYTES:
            raise MemoryError
        prepare_for_threads()
        self.manager = BCDDManager(min(limit("bdd_nodes"), left // _BYTES_PER_NODE), _CACHE_ENTRIES, 1)
        self.true, self.false = self.manager.true(), self.manager.false()
        #: For each variable of the state, the one for its next value.
        self.primed: dict[int, int] = {}
        #: For each variable of the state, the latches that set it: one, or those of a one-hot word that have the bit.
        self.latches_of: dict[int, Sequence[int]] = {}
        #: For each leaf, the variables that hold it.
        self.variables: dict[int, Sequence[int]] = {}
        #: Diagrams that will be needed to the end, and that a new order has to suit.
        self.lasting: list[Bdd] = []
        #: The most nodes that an operand was seen to have.
        self.largest = 0
        self.leaves = {TRUE: self.true}
        self._blocks: list[Block] = []
        self._collect_at, self._sift_at = _FIRST_COLLECTION, _FIRST_SIFTING
        self._collected = self._measure_at = self._sifted_at = 0
        self._declare(system)

    def _declare(self, system: System) -> None:
        words = {latch: word for word in system.one_hot if word[0] in system.latches for latch in word}
        # An input that is a latch's next value, as where only TRANS constrains it, needs no variable of its own.
        inputs = set(system.inputs)
        fed = {function: latch for latch, function in system.latches.items() if latch not in words}
        fed = {function: latch for function, latch in fed.items() if function in inputs}
        for leaf in leaf_order(system):
            if leaf in self.variables or leaf in fed:
                continue
            if leaf in inputs:
                self._hold(leaf, self._block(1))
            elif leaf not in words:
                self._hold(leaf, self._state_bit([leaf]))
            else:
                word = words[leaf]
                places = range((len(word) - 1).bit_length())
                bits = [self._state_bit([hot for code, hot in enumerate(word) if code >> at & 1]) for at in places]
                for code, latch in enumerate(word):
                    self.variables[latch] = bits
                    self.leaves[latch] = self.cube({bit: bool(code >> at & 1) for at, bit in enumerate(bits)})
        for leaf, latch in fed.items():
            self._hold(leaf, self.primed[self.variables[latch][0]])

    def _block(self, size: int) -> int:
        self._blocks.append(tuple(self.manager.add_vars(size)))
        return self._blocks[-1][0]

    def _state_bit(self, latches: Sequence[int]) -> int:
        variable = self._block(2)
        self.primed[variable], self.latches_of[variable] = variable + 1, latches
        return variable

    def _hold(self, leaf: int, variable: int) -> None:
        self.variables[leaf], self.leaves[leaf] = [variable], self.manager.var(variable)

    def cube(self, values: dict[int, bool]) -> Bdd:
        manager = self.manager
        upwards = sorted(values, key=manager.var_to_level, reverse=True)
        return reduce(
            and_, [manager.var(each) if values[each] else manager.not_var(each) for each in upwards], self.true
        )

    def all_true(self, variables: Iterable[int]) -> Bdd:
        """The form in which the library takes a set of variables."""
        return self.cube(dict.fromkeys(variables, True))

    def support(self, *literals: int) -> set[int]:
        return {variable for leaf in self._circuit.support(literals) for variable in self.variables[leaf]}

    def of(self, literals: Sequence[int], within: Bdd | None = None) -> Work[list[Bdd]]:
        """The diagram of each literal. Given `within`, they are right only there, which may keep them far smaller."""
        circuit, built = self._circuit, dict(self.leaves)
        gates = [node for node in circuit.cone(literals) if circuit.kinds[node] != LEAF]
        readers = Counter(map(abs, chain(literals, *(circuit.operands[gate] for gate in gates))))

        def read(literal: int) -> Bdd:
            node = abs(literal)
            readers[node] -= 1
            diagram = built[node] if readers[node] else built.pop(node)
            return diagram if literal > 0 else ~diagram

        for gate in gates:
            operands = [read(operand) for operand in circuit.operands[gate]]
            if circuit.kinds[gate] == AND:
                diagram = operands.pop()
                for operand in reversed(operands):
                    diagram = yield from self.apply(and_, diagram, operand)
            else:
                diagram = yield from self.apply(Bdd.ite, *operands)
            if within is not None and diagram.node_count() > within.node_count() + 1000:
                diagram = yield from self.apply(and_, diagram, within)
            built[gate] = diagram
        return [read(literal) for literal in literals]

    def and_exists(self, left: Bdd, right: Bdd, variables: Bdd) -> Work[Bdd]:
        """∃ variables. left ∧ right, without building the conjunction."""
        return self.apply(lambda one, other: one.apply_exists(BooleanOperator.AND, other, variables), left, right)

    def apply(self, operation: Callable[..., Bdd], *operands: Bdd) -> Work[Bdd]:
        """Every operation that may be long goes through here, so this is where the diagrams are kept small."""
        yield
        # Measuring a diagram costs as much as a quick operation on it, so it waits until there are new nodes.
        if self._made() >= self._measure_at and (yield from self._tidy(operands)) > _LONG_OPERATION:
            return (yield from _in_background(lambda: operation(*operands)))
        return operation(*operands)

    def suit_order_to(self, states: Bdd) -> Work[None]:
        has_worked = self._made() - self._sifted_at > _COST_FOR_SETS * self._sift_at
        if has_worked and self._repays_sifting(states.node_count(), _COST_FOR_SETS):
            yield from self._sift([states])

    def _repays_sifting(self, nodes: int, cost: int) -> bool:
        work = self._made() - self._sifted_at
        return nodes > self._sift_at and work > cost * (nodes + sum(each.node_count() for each in self.lasting))

    def _made(self) -> int:
        """How many nodes there have been, which measures the work so far."""
        return self._collected + self.manager.num_inner_nodes()

    def _tidy(self, operands: Sequence[Bdd]) -> Work[int]:
        """Sifts and collects garbage if either is due. Gives a bound on the work of an operation on `operands`."""
        *_, second, largest = sorted([1, *(operand.node_count() for operand in operands)])
        self.largest = max(self.largest, largest)
        if largest > _OVERDUE * self._sift_at or self._repays_sifting(largest, _COST_FOR_PRODUCTS):
            yield from self._sift(operands)
        if self.manager.num_inner_nodes() > self._collect_at:
            self._collected += self.manager.gc()
            self._collect_at = max(self._collect_at, 2 * self.manager.num_inner_nodes())
        self._measure_at = self._made() + (max(_FIRST_SIFTING, largest) if largest < _ALWAYS_MEASURED else 0)
        return largest * second

    def _sift(self, operands: Sequence[Bdd]) -> Work[None]:
        self._blocks = yield from sifted(self._blocks, [*operands, *self.lasting])
        self._collected += self.manager.gc()
        self.manager.set_var_order(chain.from_iterable(self._blocks))
        self._sift_at = max(self._sift_at * 2, 3 * max(operand.node_count() for operand in operands))
        self._sifted_at = self._made()


def _in_background(operation: Callable[[], Bdd]) -> Work[Bdd]:
    """The library cannot be interrupted. So that a time limit or Ctrl-C can end the wait, a thread makes the call."""
    from concurrent.futures import Future, wait
    from threading import Thread

    result: Future[Bdd] = Future()

    def work() -> None:
        try:
            result.set_result(operation())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=work, daemon=True).start()
    while not wait([result], timeout=0.05).done:
        yield
    return result.result()
