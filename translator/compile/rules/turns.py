"""A rule that reads what the user's turns set has a position for each turn, though the model has no transition for it.

Its monitor is built once, over placeholders. A state then holds a copy of the monitor's logic for each turn that came
before its step, and one for the step, and each copy hands its memory on to the next.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, case, negate, variable
from translator.compile.data.folding import Folding
from translator.compile.draft import BOOLEANS, ModelDraft
from translator.compile.rules.monitors import Bounds, Monitor, RuleStatus
from translator.patterns import RuleFormula
from translator.task import Condition, Did

Reader = Callable[[Condition | Did], Bounds]
#: When a position is there at all, and how its atoms read.
Position = tuple[Expr, Reader]


class _Progress(NamedTuple):
    memory: Mapping[Var, Expr]
    broken: Expr
    unfulfilled: Expr


class TurnMonitor:
    def __init__(self, title: str, formula: RuleFormula, draft: ModelDraft) -> None:
        self._title, self._draft = title, draft
        self._placeholders: dict[Condition | Did, tuple[Var, Var]] = {}
        self._monitor = Monitor(title, formula, self._placeholder, FALSE, draft)

    def status(self, in_state: Sequence[Position], at_end: Sequence[Position], over: Expr) -> RuleStatus:
        """`at_end` are the turns after the last step. What they break is left unfulfilled."""
        was_open = self._draft.variable("was open", f"'{self._title}' was open in the previous state", initial=FALSE)
        *turns, (succeeded, step) = in_state
        heard = _Progress({own: own for own in self._monitor.memory}, FALSE, was_open)
        for turn in turns:
            heard = self._after(heard, *turn)
        # An attempt is judged, and then forgotten.
        broken = self._after(heard, TRUE, step).broken
        now = self._after(heard, succeeded, step)
        for own, value in {**now.memory, was_open: now.unfulfilled}.items():
            self._draft.next_values[own] = case([(over, own), (TRUE, value)])
        now = now._replace(broken=FALSE)
        for turn in at_end:
            now = self._after(now, *turn)
        return RuleStatus(broken, any_of([now.broken, now.unfulfilled]))

    def _placeholder(self, atom: Condition | Did) -> Bounds:
        return self._placeholders.setdefault(atom, (variable("true", BOOLEANS), variable("not false", BOOLEANS)))

    def _after(self, before: _Progress, is_there: Expr, read: Reader) -> _Progress:
        copier, copied = Folding(self._draft, False, set()), dict[Expr, Expr]()
        pairs = [zip(own, read(atom), strict=True) for atom, own in self._placeholders.items()]
        copier.supposed = {**before.memory, **{own: value for pair in pairs for own, value in pair}}

        def then(new: Expr, old: Expr) -> Expr:
            either = any_of([all_of([is_there, copier.fold(new, copied)]), all_of([negate(is_there), old])])
            return self._draft.define("rule so far", either) if either.operands else either

        memory = {own: then(value, before.memory[own]) for own, value in self._monitor.memory.items()}
        broken, unfulfilled = self._monitor.status
        self._draft.spend(len(copied))
        return _Progress(memory, any_of([before.broken, then(broken, FALSE)]), then(unfulfilled, before.unfulfilled))
