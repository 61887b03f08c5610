"""The production encoding of LTL: incremental, and linear in the bound.

After Biere, Heljanko, Junttila, Latvala and Schuppan, "Linear Encodings of Bounded LTL Model Checking" (2006).

Each subformula gets a literal at each position, which implies that it holds there. A temporal operator
is expanded once, as in `p U q = q | (p & X (p U q))`, and what it needs of the next position is a
*promise*: a fresh variable that the next position has to keep (`_add_position`).

None of that mentions the bound, so it is only ever added to. The bound decides one thing, under a
variable of its own: who keeps the promises of position k (`witness`). On a lasso, state k repeats state
l, and position l + 1 keeps them; on a loop-free prefix nobody can. Going round the loop could put off
the goal of an Until for ever, so that goal must also be seen somewhere in the loop.

A past operator can tell one lap of the loop from the next, but a formula with d nested past operators
has the same values on every lap after the first d. So each subformula has that many more copies.
"""

from __future__ import annotations

from collections.abc import Hashable

from bmc.circuit.gates import FALSE, TRUE
from bmc.encodings.encoding import Path, Witness
from bmc.encodings.expansion import expand
from bmc.sat.solver import check_clock
from kripke.deadline import check_time
from ltl.formula import PAST_OPERATORS, Always, And, Atom, Eventually, Formula, Next, Not, Or, Truth, Until, subformulas

Node = Formula[int]
#: A subformula on one lap of the loop.
Copy = tuple[Node, int]


class LinearEncoding:
    def __init__(self, path: Path, formula: Formula[int]) -> None:
        self._path, self._cnf, self._formula = path, path.cnf, formula
        self._has_fairness = bool(path.justice or path.compassion)
        self._nodes = subformulas(formula)
        self._last_lap: dict[Node, int] = {}
        for node in self._nodes:
            deepest = max((self._last_lap[operand] for operand in node.operands), default=0)
            self._last_lap[node] = deepest + isinstance(node, PAST_OPERATORS)
        self._values: dict[Copy, int] = {}
        self._promises: dict[Copy, int] = {}
        #: Stand-ins for the values at the loop's first position and at position k, wherever those turn out to be.
        self._at_first: dict[Copy, int] = {}
        self._at_last: dict[Copy, int] = {}
        self._positions = 0
        self._needs_loop = self._has_fairness or _only_lassos_witness(formula)
        self._loops: dict[int, int] = {}
        self._in_loop = self._at_start = FALSE
        self._seen_in_loop: dict[Hashable, int] = {}
        self._target = None if self._has_fairness else reachability_target(formula)

    def witness(self) -> Witness:
        cnf, k = self._cnf, self._path.steps
        if self._target is not None:  # to reach a state, a loop is never a shortcut
            atom, sign = self._target
            self._at_start = cnf.any_of((self._at_start, sign * self._path.at(atom, k)))
            return Witness(self._at_start)
        closing = self._path.closing() if k > 0 else FALSE
        if k > 0 and closing == FALSE and self._needs_loop:  # the positions can wait until a loop is possible
            return Witness(FALSE)
        while self._positions <= k:
            check_clock(cnf.deadline)
            self._add_position(self._positions)
            self._positions += 1
        bound = cnf.fresh(f"the bound is {k}")
        cnf.add(-bound, self._at_start)
        cnf.add(-bound, -self._in_loop, closing)
        for (node, lap), promise in self._promises.items():
            check_time()
            cnf.add(-bound, -promise, self._in_loop)
            cnf.add(-bound, -promise, self._at_first[self._copy(node, lap + 1)])
            if isinstance(node, Until | Eventually) and lap == self._last_lap[node]:
                cnf.add(-bound, -self._at_first[node, lap], self._seen_in_loop[node])
        for copy, stand_in in self._at_last.items():
            cnf.add(-bound, -stand_in, self._values[copy])
        if self._has_fairness:
            cnf.add(-bound, self._in_loop)
        for condition in self._path.justice:
            cnf.add(-bound, self._seen_in_loop.get(condition, FALSE))
        for premise, response in self._path.compassion:
            cnf.add(-bound, -self._seen_in_loop.get(premise, FALSE), self._seen_in_loop.get(response, FALSE))
        return Witness(bound, self._loops)

    def _add_position(self, time: int) -> None:
        cnf, path = self._cnf, self._path
        earlier, owed = self._values, self._promises
        self._values, self._promises = {}, {}
        loop_begins = FALSE
        if time > 0:
            with cnf.part("loop"):
                loop_begins = self._loops[time - 1] = path.loop_selector(time - 1)
                cnf.add(-loop_begins, -self._in_loop)
                self._in_loop = cnf.any_of((self._in_loop, loop_begins))
        for node in self._nodes:
            for lap in range(self._last_lap[node] + 1):
                check_time()
                self._values[node, lap] = expand(node, _Position(self, time, lap, earlier, loop_begins), cnf)
        if time == 0:
            self._at_start = self._values[self._formula, 0]
            self._at_first = {copy: cnf.fresh("a promise is kept as the loop begins") for copy in self._promises}
        for copy, promise in owed.items():
            check_time()
            cnf.add(-promise, self._values[copy])
            cnf.add(-loop_begins, -self._at_first[copy], self._values[copy])
        for node, lap in self._promises:
            if isinstance(node, Until | Eventually) and lap == self._last_lap[node]:
                self._see(node, self._values[self._copy(node.operands[-1], lap)])
        if time > 0:
            for condition in dict.fromkeys((*path.justice, *(part for pair in path.compassion for part in pair))):
                self._see(condition, path.at(condition, time - 1))

    def _see(self, key: Hashable, literal: int) -> None:
        seen_here = self._cnf.all_of((self._in_loop, literal))
        self._seen_in_loop[key] = self._cnf.any_of((self._seen_in_loop.get(key, FALSE), seen_here))

    def _copy(self, node: Node, lap: int) -> Copy:
        return node, min(lap, self._last_lap[node])


class _Position:
    """One position on one lap, as `expand` sees it."""

    def __init__(self, encoding: LinearEncoding, time: int, lap: int, earlier: dict[Copy, int], first: int) -> None:
        self._encoding, self._time, self._lap, self._earlier, self._loop_begins = encoding, time, lap, earlier, first

    def atom(self, literal: int) -> int:
        return self._encoding._path.at(literal, self._time)

    def now(self, node: Node) -> int:
        return self._encoding._values[self._encoding._copy(node, self._lap)]

    def promise(self, node: Node) -> int:
        encoding = self._encoding
        copy = encoding._copy(node, self._lap)
        if copy not in encoding._promises:
            meaning = f"{type(node).__name__} formula promised for time {self._time + 1}"
            encoding._promises[copy] = encoding._cnf.fresh(meaning + f" on lap {copy[1]}" * (copy[1] > 0))
        return encoding._promises[copy]

    def before(self, node: Node, at_start: bool) -> int:
        encoding, cnf = self._encoding, self._encoding._cnf
        if self._time == 0:
            return TRUE if at_start else FALSE
        previous = self._earlier[encoding._copy(node, self._lap)]
        if self._lap == 0:
            return previous
        # On a later lap, the loop's first position follows position k of the lap before.
        copy = encoding._copy(node, self._lap - 1)
        if copy not in encoding._at_last:
            encoding._at_last[copy] = cnf.fresh("a past formula's operand holds at the last position")
        wrapped = cnf.all_of((self._loop_begins, encoding._at_last[copy]))
        return cnf.any_of((wrapped, cnf.all_of((-self._loop_begins, previous))))


def _only_lassos_witness(formula: Formula[int]) -> bool:
    """Whether the formula cannot hold without some `G p`, which no loop-free prefix shows."""
    endless: set[Node] = set()
    for node in subformulas(formula):
        if isinstance(node, Or):
            needs_loop = endless.issuperset(node.operands)
        else:
            needed = node.operands if isinstance(node, And) else node.operands[-1:]
            needs_loop = isinstance(node, And | Next | Eventually | Until) and not endless.isdisjoint(needed)
        if needs_loop or isinstance(node, Always):
            endless.add(node)
    return formula in endless


def loop_may_be_shortcut(formula: Formula[int]) -> bool:
    """Whether a lasso might witness the formula in fewer steps than any loop-free prefix.

    None does if the formula only waits for things that one state or one step shows, since later laps bring no new ones.
    """
    state, step, wait = range(3)
    spans: dict[Node, int] = {}
    for node in subformulas(formula):
        widest = max((spans[operand] for operand in node.operands), default=state)
        if isinstance(node, Truth | Atom | Not | And | Or):
            spans[node] = widest
        elif isinstance(node, Next) and widest == state:
            spans[node] = step
        elif isinstance(node, Eventually | Until) and widest <= step:
            spans[node] = wait
        else:
            return True
    return False


def reachability_target(formula: Formula[int]) -> tuple[int, int] | None:
    """(atom, sign) if the formula only asks to reach a state where the atom holds (1) or fails (-1)."""
    match formula:
        case Eventually(Atom(atom)):
            return atom, 1
        case Eventually(Not(Atom(atom))):
            return atom, -1
    return None
