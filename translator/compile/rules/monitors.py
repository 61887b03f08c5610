"""Temporal rules as deterministic monitors, so that a broken rule is a state that the run reaches.

A part of a rule without future operators has a value in each state, given one variable per past operator. The rest is
unfolded one step at a time (`F p` is `p | X F p`, and so on) into clauses, each of which says: this holds now, or one
of these formulas is owed by the next state. Every set of formulas that can be owed gets a boolean variable. A rule is
broken as soon as a clause is false and owes nothing, and unfulfilled if the run ends while something is still owed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, case, const, negate
from ltl import formula as ltl
from translator.compile.draft import ModelDraft
from translator.patterns import RuleFormula
from translator.task import Condition, Did, Untranslatable

#: A subformula's number, and whether it is meant to be true.
_Claim = tuple[int, bool]
#: Claims of which at least one must hold in the next state, and whether the end of the run excuses them.
_Debt = tuple[frozenset[_Claim], bool]
#: A conjunction of clauses: for each debt, what must hold now if it is not to be incurred.
_Clauses = dict[_Debt, Expr]
#: When something is true, and when it is not false. They differ where data is undefined.
Bounds = tuple[Expr, Expr]

_NO_DEBT: _Debt = (frozenset(), False)


class RuleStatus(NamedTuple):
    """How a rule stands in a state."""

    #: The run so far breaks it, whatever follows.
    broken: Expr
    #: It would be false if the run ended here.
    unfulfilled: Expr


class Monitor:
    """The variables that watch one rule. They rest once the plan is over."""

    def __init__(
        self, title: str, formula: RuleFormula, atom: Callable[[Condition | Did], Bounds], over: Expr, draft: ModelDraft
    ) -> None:
        self._title = title
        self._over = over
        self._draft = draft
        self._nodes = ltl.subformulas(formula)
        self._number = {node: number for number, node in enumerate(self._nodes)}
        self._unfolded: dict[_Claim, _Clauses] = {}
        #: The value in the current state of each subformula that has no future operator.
        self._now: dict[RuleFormula, Expr] = {}
        #: When each of them is not false.
        self._at_most: dict[RuleFormula, Expr] = {}
        #: What each of its variables is to remember of this state.
        self.memory: dict[Var, Expr] = {}
        draft.spend(len(self._nodes))
        for node in self._nodes:
            if isinstance(node, ltl.Atom):
                self._now[node], self._at_most[node] = atom(node.value)
            elif not isinstance(node, ltl.FUTURE_OPERATORS) and all(part in self._now for part in node.operands):
                self._now[node], self._at_most[node] = self._bounds(node)
            elif isinstance(node, ltl.PAST_OPERATORS):
                reason = f"the rule '{title}' has a future operator inside a past one, which is not supported"
                raise Untranslatable(reason, "unsupported")
        self.status = self._status(formula, True)

    def _bounds(self, node: RuleFormula) -> Bounds:
        """Kleene's logic: every operator but `<->` rises or falls with each of its operands."""
        low, high = [self._now[part] for part in node.operands], [self._at_most[part] for part in node.operands]
        if low == high:
            return (value := self._value_now(node, low)), value
        if isinstance(node, ltl.Iff):
            return any_of([all_of(low), negate(any_of(high))]), any_of([all_of(high), negate(any_of(low))])
        if isinstance(node, ltl.Not | ltl.Implies):
            low[0], high[0] = high[0], low[0]
        return self._value_now(node, low), self._value_now(node, high)

    def _value_now(self, node: RuleFormula, parts: Sequence[Expr]) -> Expr:
        match node:
            case ltl.Truth(value):
                return const(value)
            case ltl.Not():
                return negate(parts[0])
            case ltl.And():
                return all_of(parts)
            case ltl.Or():
                return any_of(parts)
            case ltl.Implies():
                return any_of([negate(parts[0]), parts[1]])
            case ltl.Iff():
                return apply("<->", *parts)
            case ltl.Yesterday() | ltl.WeakYesterday():
                memory = self._variable(
                    "previous", "a value in the previous state", isinstance(node, ltl.WeakYesterday)
                )
                self._follow(memory, parts[0])
                return memory
            case ltl.Once():
                return self._since(TRUE, parts[0])
            case ltl.Historically():
                return negate(self._since(TRUE, negate(parts[0])))
            case ltl.Since():
                return self._since(parts[0], parts[1])
            case ltl.Trigger():
                return negate(self._since(negate(parts[0]), negate(parts[1])))
        raise Untranslatable(f"the rule '{self._title}' is about more than one run; write it in LTL", "unsupported")

    def _since(self, kept: Expr, started: Expr) -> Expr:
        memory = self._variable("earlier", "something held in an earlier state", False)
        value = any_of([started, all_of([kept, memory])])
        self._follow(memory, value)
        return value

    def _status(self, node: RuleFormula, positive: bool) -> RuleStatus:
        """Parts that are joined outside every temporal operator are watched apart.

        A disjunction of six `G (p -> F q)` then makes a model of 31 variables, and otherwise of 90.
        """
        if isinstance(node, ltl.Not):
            return self._status(node.operand, not positive)
        if node in self._now or not isinstance(node, ltl.And | ltl.Or | ltl.Implies):
            return self._watch((self._number[node], positive))
        parts = [self._status(part, sign) for part, sign in _signed_operands(node, positive)]
        if isinstance(node, ltl.And) == positive:
            return RuleStatus(any_of([part.broken for part in parts]), any_of([part.unfulfilled for part in parts]))
        lost = [FALSE if part.broken is FALSE else self._since(TRUE, part.broken) for part in parts]
        failing = [any_of([was_lost, part.unfulfilled]) for was_lost, part in zip(lost, parts, strict=True)]
        return RuleStatus(all_of(lost), all_of(failing))

    def _watch(self, claim: _Claim) -> RuleStatus:
        start = frozenset([claim])
        # What is owed again at every step, as `G p` is, needs no variable: one in six fewer for `G (p -> F q)`.
        for_ever = self._unfold(claim).get((start, True)) is FALSE
        owed: dict[frozenset[_Claim], Expr] = {start: TRUE if for_ever else self._owed(True)}
        arrivals: dict[frozenset[_Claim], list[Expr]] = {start: []}
        broken: list[Expr] = []
        unfulfilled: list[Expr] = []
        pending = [start]
        while pending:
            claims = pending.pop()
            for (later, excused), holds in self._unfold_any(claims).items():
                incurred = all_of([owed[claims], negate(holds)])
                if not excused:
                    (unfulfilled if later else broken).append(incurred)
                if later and later not in owed and self._unfold_any(later):
                    owed[later], arrivals[later] = self._owed(False), []
                    pending.append(later)
                if later in owed:
                    arrivals[later].append(incurred)
        for claims, variable in owed.items():
            if isinstance(variable, Var):
                self._follow(variable, any_of(arrivals[claims]))
        return RuleStatus(any_of(broken), any_of(unfulfilled))

    def _unfold_any(self, claims: frozenset[_Claim]) -> _Clauses:
        return self._either([self._unfold(claim) for claim in sorted(claims)])

    def _unfold(self, claim: _Claim) -> _Clauses:
        if claim not in self._unfolded:
            self._unfolded[claim] = self._unfold_node(self._nodes[claim[0]], claim[1])
        return self._unfolded[claim]

    def _unfold_node(self, node: RuleFormula, positive: bool) -> _Clauses:
        if node in self._now:
            return _both([{_NO_DEBT: self._now[node] if positive else negate(self._at_most[node])}])
        if isinstance(node, ltl.Next):
            return {(frozenset([(self._number[node.operand], positive)]), not positive): FALSE}
        if isinstance(node, ltl.Iff):
            left, right = self._number[node.left], self._number[node.right]
            cases = [[self._unfold((left, sign)), self._unfold((right, sign != positive))] for sign in (True, False)]
            return _both([self._either(parts) for parts in cases])
        parts = [self._unfold((self._number[part], sign)) for part, sign in _signed_operands(node, positive)]
        if not isinstance(node, ltl.FUTURE_OPERATORS):
            return _both(parts) if isinstance(node, ltl.And) == positive else self._either(parts)
        must_end = isinstance(node, ltl.Eventually | ltl.Until) == positive
        again: _Clauses = {(frozenset([(self._number[node], positive)]), not must_end): FALSE}
        if must_end:
            return self._either([parts[-1], _both([*parts[:-1], again])])
        return _both([parts[-1], self._either([*parts[:-1], again])])

    def _either(self, options: Sequence[_Clauses]) -> _Clauses:
        clauses: _Clauses = {_NO_DEBT: FALSE}
        for option in options:
            self._draft.spend(_CLAUSE_WEIGHT * len(clauses) * len(option))
            clauses = _both(
                [
                    {(owed | other_owed, excused or other_excused): any_of([holds, other_holds])}
                    for (owed, excused), holds in clauses.items()
                    for (other_owed, other_excused), other_holds in option.items()
                ]
            )
        return clauses

    def _owed(self, initial: bool) -> Var:
        return self._variable("owed", "something is owed by this state", initial)

    def _variable(self, kind: str, meaning: str, initial: bool) -> Var:
        return self._draft.variable(f"rule {kind}", f"for '{self._title}': {meaning}", initial=const(initial))

    def _follow(self, variable: Var, value: Expr) -> None:
        self.memory[variable] = value
        self._draft.next_values[variable] = case([(self._over, variable), (TRUE, value)])


#: About how many terms of the model a clause turns into.
_CLAUSE_WEIGHT = 8


def _signed_operands(node: RuleFormula, positive: bool) -> list[tuple[RuleFormula, bool]]:
    """Each operand, and whether it is meant to be true, when the node is read with negations pushed inwards."""
    flipped = 1 if isinstance(node, ltl.Not | ltl.Implies) else 0
    return [(part, positive != (place < flipped)) for place, part in enumerate(node.operands)]


def _both(parts: Sequence[_Clauses]) -> _Clauses:
    gathered: dict[_Debt, list[Expr]] = {}
    for clauses in parts:
        for debt, holds in clauses.items():
            if holds is not TRUE:
                gathered.setdefault(debt, []).append(holds)
    return {debt: all_of(needed) for debt, needed in gathered.items()}
