"""The meaning of temporal rules on a run, straight from the definitions of their operators.

A formula's values along the run are a row: an integer whose bit i stands for position i. While the run goes on, a value
may be open, so each formula has two rows, as in Kleene's logic: where it surely holds, and where it may.
"""

from __future__ import annotations

import operator
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from ltl import formula as ltl
from translator.patterns import RuleFormula
from translator.simulate.analysis import parts_of
from translator.simulate.state import State
from translator.task import Binding, Condition, Did, Fact, Rule, Step

_Rows = tuple[int, int]


@dataclass(eq=False, slots=True)
class _Watcher:
    """A ground condition's row. Its last value goes on for ever, so the row is negative while the condition holds."""

    condition: Condition
    binding: Binding
    row: int = 0


class _Instance(NamedTuple):
    """A rule for one binding of its parameters."""

    nodes: Sequence[RuleFormula]
    #: A `Did` is given by the marks that a step must have.
    atoms: Mapping[Any, _Watcher | list[Hashable]]


class History:
    """What the rules read, at each position of a run. A step that failed has no position."""

    def __init__(self, rules: Iterable[Rule], state: State) -> None:
        self._state = state
        self._length = 1
        #: The row of each mark: an action, or an action with one object in one place.
        self._marked: defaultdict[Hashable, int] = defaultdict(int)
        #: How many steps had been taken at each position.
        self._taken = [0]
        #: Each step that failed, with the positions before it, and the steps taken once it was.
        self._attempts: list[tuple[Step, int, int]] = []
        self._watchers: dict[Hashable, _Watcher] = {}
        self._instances: list[_Instance] = []
        for rule in rules:
            nodes = ltl.subformulas(rule.formula)
            for binding in state.world.bindings(rule.parameters):
                atoms = {node: self._atom(node, binding) for node in nodes if isinstance(node, ltl.Atom)}
                self._instances.append(_Instance(nodes, atoms))

    def record(self, step: Step, outdated: Iterable[Any]) -> None:
        """The step has been taken, and the state updated."""
        if not self._instances:
            return
        taken = self._length + len(self._attempts)
        if step.failed:
            self._attempts.append((step, self._length, taken))
            return
        for mark in _marks(step.action, step.arguments):
            self._marked[mark] |= 1 << self._length
        for watcher in outdated:
            if isinstance(watcher, _Watcher):
                self._look(watcher, self._length)
        self._taken.append(taken)
        self._length += 1

    def first_break(self) -> int | None:
        """The fewest steps after which some rule is broken, whatever follows."""
        broken = [each for each in self._instances if self._is_broken(each, self._length)]
        # A rule that is broken stays broken, so the first such position can be found by halving.
        position = bisect_left(
            range(self._length), True, key=lambda at: any(self._is_broken(each, at + 1) for each in broken)
        )
        for step, positions, taken in self._attempts:
            if positions <= position and any(self._is_broken(each, positions, step) for each in self._instances):
                return taken
        return self._taken[position] if broken else None

    def fulfilled(self) -> bool:
        """Whether every rule holds if the run ends here."""
        return all(self._may_hold(each, self._length, None, ended=True) for each in self._instances)

    def _is_broken(self, instance: _Instance, length: int, attempt: Step | None = None) -> bool:
        return not self._may_hold(instance, length, attempt, ended=False)

    def _may_hold(self, instance: _Instance, length: int, attempt: Step | None, ended: bool) -> bool:
        """On the first `length` positions, and then perhaps an attempt, which leaves the facts as they were."""
        self._state.world.spend(len(instance.nodes) * (3 + length // 1000))
        past = (1 << length) - 1
        everywhere = past << 1 | 1 if attempt else past
        rows: dict[RuleFormula, _Rows] = {}
        for node in instance.nodes:
            atom = instance.atoms.get(node)
            if atom is None:
                rows[node] = _rows(node, [rows[operand] for operand in node.operands], everywhere, ended)
                continue
            if isinstance(atom, _Watcher):
                row = atom.row & past
                at_attempt = attempt and row >> length - 1
            else:
                row = reduce(operator.and_, [self._marked[mark] for mark in atom], past)
                at_attempt = attempt and set(atom).issubset(_marks(attempt.action, attempt.arguments))
            row |= bool(at_attempt) << length
            rows[node] = row, row
        return bool(rows[instance.nodes[-1]][1] & 1)

    def _atom(self, node: ltl.Atom[Condition | Did], binding: Binding) -> _Watcher | list[Hashable]:
        value = node.value
        if isinstance(value, Did):
            return _marks(value.action, [name and binding.get(name, name) for name in value.arguments or ()])
        names = [name for part, _ in parts_of(value) for name in (part.arguments if isinstance(part, Fact) else [part])]
        key = node, *[name for parameter, name in binding.items() if parameter in names]
        if key not in self._watchers:
            self._watchers[key] = _Watcher(value, binding)
            self._look(self._watchers[key], 0)
        return self._watchers[key]

    def _look(self, watcher: _Watcher, position: int) -> None:
        if self._state.watch(watcher, watcher.condition, watcher.binding) != (watcher.row < 0):
            watcher.row ^= -1 << position


def _marks(action: str, arguments: Sequence[str | None]) -> list[Hashable]:
    return [action, *[(action, place, name) for place, name in enumerate(arguments) if name is not None]]


def _rows(node: RuleFormula, parts: Sequence[_Rows], everywhere: int, ended: bool) -> _Rows:
    def negated(rows: _Rows) -> _Rows:
        return everywhere ^ rows[1], everywhere ^ rows[0]

    def either(*options: _Rows) -> _Rows:
        sure = possible = 0
        for option in options:
            sure, possible = sure | option[0], possible | option[1]
        return sure, possible

    # The last position, if what follows it is still open.
    open_end = 0 if ended else everywhere ^ everywhere >> 1
    match node:
        case ltl.Truth(value):
            return (everywhere, everywhere) if value else (0, 0)
        case ltl.Not():
            return negated(parts[0])
        case ltl.Or():
            return either(*parts)
        case ltl.And():
            return negated(either(*map(negated, parts)))
        case ltl.Implies():
            return either(negated(parts[0]), parts[1])
        case ltl.Iff():
            return either(negated(either(*parts)), negated(either(*map(negated, parts))))
        case ltl.Next():
            return parts[0][0] >> 1, parts[0][1] >> 1 | open_end
        case ltl.Yesterday() | ltl.WeakYesterday():
            at_start = isinstance(node, ltl.WeakYesterday)
            return parts[0][0] << 1 & everywhere | at_start, parts[0][1] << 1 & everywhere | at_start
    dual = isinstance(node, ltl.Always | ltl.Release | ltl.Historically | ltl.Trigger)
    hold, goal = [(everywhere, everywhere), *(map(negated, parts) if dual else parts)][-2:]
    shift = operator.lshift
    if isinstance(node, ltl.FUTURE_OPERATORS):
        shift, goal = operator.rshift, (goal[0], goal[1] | hold[1] & open_end)
    rows = _spread(goal[0], hold[0], shift), _spread(goal[1], hold[1], shift)
    return negated(rows) if dual else rows


def _spread(goal: int, hold: int, shift: Callable[[int, int], int]) -> int:
    """Until or since: the goal's bits run on through those of `hold`, twice as far in each round."""
    distance = 1
    while hold and goal:
        goal |= hold & shift(goal, distance)
        hold &= shift(hold, distance)
        distance *= 2
    return goal
