"""A temporal formula as an automaton that is built as it is used, by progression (Bacchus and Kabanza, 2000).

Its memory is what the past operators have seen, and what the rest of the run still owes. A formula is broken when
something owed fails whatever follows. That debt is then written off, so that later breaches are found as well.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from ltl import formula as ltl
from translator.patterns import RuleFormula
from translator.task import Untranslatable

#: Whether something counts as true, and whether as false. What is undefined counts as neither.
Reading = tuple[bool, bool]
TRUE, FALSE = (True, False), (False, True)

#: A formula, the value that it must have at the next position, and whether there must be such a position.
_Debt = tuple[RuleFormula, bool, bool]
#: Of each set of debts, one must be paid.
_Owed = frozenset[frozenset[_Debt]]
_HOPELESS = frozenset[_Debt]()
_NOTHING, _FAILED = frozenset[frozenset[_Debt]](), frozenset([_HOPELESS])
_MOST_REMEMBERED = 4096


class Progress(NamedTuple):
    memory: Hashable
    broken: bool
    #: It fails if the run ends here.
    unfulfilled: bool


class Monitor:
    def __init__(self, formula: RuleFormula, name: str, spend: Callable[[int], None]) -> None:
        self._formula = formula
        self._spend = spend
        nodes = ltl.subformulas(formula)
        self.atoms = [node for node in nodes if isinstance(node, ltl.Atom)]
        #: The parts that do not look ahead.
        self._present: dict[RuleFormula, None] = {}
        for node in nodes:
            if not isinstance(node, ltl.FUTURE_OPERATORS) and all(part in self._present for part in node.operands):
                self._present[node] = None
            elif isinstance(node, ltl.PAST_OPERATORS):
                reason = f"the rule '{name}' has a future operator inside a past one, which is not supported"
                raise Untranslatable(reason, "unsupported")
        self._past = [node for node in nodes if isinstance(node, ltl.PAST_OPERATORS)]
        holds_at_first = ltl.WeakYesterday, ltl.Historically, ltl.Trigger
        self.start: Hashable = tuple([TRUE if isinstance(node, holds_at_first) else FALSE for node in self._past]), None
        self._moves: dict[Hashable, Progress] = {}

    def after(self, memory: Any, readings: tuple[Reading, ...]) -> Progress:
        """One position further, at which the atoms read thus."""
        if (progress := self._moves.get((memory, readings))) is None:
            if len(self._moves) > _MOST_REMEMBERED:
                self._moves.clear()
            now: dict[RuleFormula, Reading] = dict(zip(self.atoms, readings, strict=True))
            earlier: dict[RuleFormula, Reading] = dict(zip(self._past, memory[0], strict=True))
            self._spend(len(self._present))
            for node in self._present:
                if node not in now:
                    now[node] = _present(node, [now[part] for part in node.operands], earlier.get(node, FALSE))
            past = [now[n.operand if isinstance(n, ltl.Yesterday | ltl.WeakYesterday) else n] for n in self._past]
            owed, broken, unfulfilled = _Position(now, self._spend).progress(self._formula, True, memory[1])
            progress = self._moves[memory, readings] = Progress((tuple(past), owed), broken, unfulfilled)
        return progress


class _Position:
    def __init__(self, now: dict[RuleFormula, Reading], spend: Callable[[int], None]) -> None:
        self._now = now
        self._spend = spend
        self._found: dict[tuple[RuleFormula, bool], _Owed] = {}

    def progress(self, node: RuleFormula, wanted: bool, memory: Any) -> Progress:
        """The outermost connectives keep their parts' debts apart, or those would multiply. None is the start."""
        if node in self._now or not isinstance(node, ltl.Not | ltl.And | ltl.Or | ltl.Implies):
            debts = [[(node, wanted, True)]] if memory is None else memory
            owed = _all([self._any([self._owed(part, sign) for part, sign, _ in each]) for each in debts])
            left = _simplest(owed - _FAILED)
            return Progress(left, _HOPELESS in owed, any(all(strong for _, _, strong in each) for each in left))
        signed = _signed(node, wanted)
        before = memory or [(None, False)] * len(signed)
        parts = [self.progress(part, sign, own) for (part, sign), (own, _) in zip(signed, before, strict=True)]
        broken = any(part.broken for part in parts)
        if isinstance(node, ltl.And) == wanted:
            return Progress(tuple([(part.memory, False) for part in parts]), broken, any(p.unfulfilled for p in parts))
        lost = [was_lost or part.broken for part, (_, was_lost) in zip(parts, before, strict=True)]
        failing = all(is_lost or part.unfulfilled for part, is_lost in zip(parts, lost, strict=True))
        if all(lost):
            failing = any(part.unfulfilled for part in parts)
        return Progress(tuple(zip([part.memory for part in parts], lost, strict=True)), broken and all(lost), failing)

    def _owed(self, node: RuleFormula, wanted: bool) -> _Owed:
        """What later positions owe, if the formula is to have the wanted value at this one."""
        if (node, wanted) not in self._found:
            self._found[node, wanted] = self._unfolded(node, wanted)
        return self._found[node, wanted]

    def _unfolded(self, node: RuleFormula, wanted: bool) -> _Owed:
        if node in self._now:
            return _NOTHING if self._now[node][not wanted] else _FAILED
        if isinstance(node, ltl.Next):
            return frozenset([frozenset([(node.operand, wanted, wanted)])])
        if isinstance(node, ltl.Iff):
            ways = [[self._owed(node.left, side), self._owed(node.right, side != wanted)] for side in (True, False)]
            return _all(map(self._any, ways))
        parts = [self._owed(part, sign) for part, sign in _signed(node, wanted)]
        if not isinstance(node, ltl.FUTURE_OPERATORS):
            return _all(parts) if isinstance(node, ltl.And) == wanted else self._any(parts)
        awaits = isinstance(node, ltl.Eventually | ltl.Until) == wanted
        later = [*parts[:-1], frozenset([frozenset([(node, wanted, awaits)])])]
        return self._any([parts[-1], _all(later)]) if awaits else _all([parts[-1], self._any(later)])

    def _any(self, options: Sequence[_Owed]) -> _Owed:
        owed = _FAILED
        for option in options:
            self._spend(len(owed) * len(option))
            owed = frozenset([one | other for one in owed for other in option])
        return owed


def _all(parts: Iterable[_Owed]) -> _Owed:
    return _NOTHING.union(*parts)


def _simplest(owed: _Owed) -> _Owed:
    return frozenset([debts for debts in owed if not any(other < debts for other in owed)])


def _signed(node: RuleFormula, wanted: bool) -> list[tuple[RuleFormula, bool]]:
    negates_first = isinstance(node, ltl.Not | ltl.Implies)
    return [(part, wanted != (negates_first and not place)) for place, part in enumerate(node.operands)]


def _present(node: RuleFormula, parts: Sequence[Reading], earlier: Reading) -> Reading:
    match node:
        case ltl.Truth(value):
            return TRUE if value else FALSE
        case ltl.Not():
            return parts[0][::-1]
        case ltl.And():
            return reduce(_both, parts, TRUE)
        case ltl.Or():
            return reduce(_either, parts, FALSE)
        case ltl.Implies():
            return _either(parts[0][::-1], parts[1])
        case ltl.Iff():
            return _either(_both(*parts), _both(parts[0][::-1], parts[1][::-1]))
        case ltl.Yesterday() | ltl.WeakYesterday():
            return earlier
        case ltl.Once() | ltl.Since():
            return _either(parts[-1], reduce(_both, parts[:-1], earlier))
        case ltl.Historically() | ltl.Trigger():
            return _both(parts[-1], reduce(_either, parts[:-1], earlier))
    raise Untranslatable("a rule is about more than one run; write it in LTL", "unsupported")


def _both(one: Reading, other: Reading) -> Reading:
    return one[0] and other[0], one[1] or other[1]


def _either(one: Reading, other: Reading) -> Reading:
    return one[0] or other[0], one[1] and other[1]
