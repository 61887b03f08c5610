"""The model at one stage. Most of it is idle there, so a question about one step needs little of it."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kripke.expr import (
    FALSE,
    TRUE,
    Apply,
    Case,
    Const,
    Expr,
    NextValue,
    Var,
    all_of,
    const,
    subexpressions,
    variable,
    variables_in,
)
from kripke.model import Model
from kripke.trace import Valuation
from kripke.values import EnumDomain, Value
from planproof.llm.audit.questions.folding import folded
from planproof.llm.audit.questions.probe import Probe, equals
from planproof.llm.audit.questions.variants import Rewriter

Stage = tuple[Value, ...]


class Step(NamedTuple):
    before: Valuation
    after: Valuation


class Slices:
    """Folds the model once for no stage at all. For a given stage, it refolds only what tests for that stage."""

    def __init__(self, model: Model, variables: Sequence[Var], start: Valuation, watched: Iterable[Expr] = ()) -> None:
        self.model, self.variables, self.start = model, tuple(variables), start
        nodes = subexpressions([*model.next_values.values(), *model.trans, *watched])
        self._rank = {node: rank for rank, node in enumerate(nodes)}
        self._users: dict[Expr, list[Expr]] = defaultdict(list)
        self._tests: dict[tuple[Var, Value], list[Expr]] = defaultdict(list)
        self._idle: dict[Expr, Expr] = {}
        for node in nodes:
            if test := self._as_test(node):
                self._tests[test].append(node)
                self._idle[node] = const(isinstance(node, Apply) and node.operator == "!=")
            elif not isinstance(node, NextValue):
                for operand in node.operands:
                    self._users[operand].append(node)
                self._idle[node] = folded(node, [self._idle.get(operand, operand) for operand in node.operands])
        self._updated_by: dict[Expr, list[Var]] = defaultdict(list)
        for var, value in model.next_values.items():
            self._updated_by[value].append(var)
        resting = {var for var, value in model.next_values.items() if self._idle.get(value) is var}
        self._restless = [var for var in model.variables if var.role == "state" and var not in resting]
        self._made: dict[Stage, Slice] = {}

    def at(self, stage: Stage) -> Slice:
        if stage not in self._made:
            self._made[stage] = self._slice(stage)
        return self._made[stage]

    def _as_test(self, node: Expr) -> tuple[Var, Value] | None:
        match node:
            case Apply("=" | "!=", (Var() as var, Const(value))) if var in self.variables:
                return var, value
        return None

    def _slice(self, stage: Stage) -> Slice:
        values = dict(zip(self.variables, stage, strict=True))
        here: dict[Expr, Expr] = {var: const(value) for var, value in values.items()}
        for pair in values.items():
            here |= {test: FALSE if self._idle[test] is TRUE else TRUE for test in self._tests[pair]}
        touched, waiting = set[Expr](), list(here)
        while waiting:
            fresh = set(self._users[waiting.pop()]) - touched
            touched |= fresh
            waiting += fresh
        idle = self._idle
        for node in sorted(touched, key=self._rank.__getitem__):
            here[node] = folded(node, [here.get(each) or idle.get(each, each) for each in node.operands])
        moved = [var for node, value in here.items() for var in self._updated_by[node] if value is not var]
        pinned = all_of(map(equals, self.variables, stage))
        return Slice(self, stage, pinned, ChainMap(here, idle), tuple(dict.fromkeys([*self._restless, *moved])))


class Slice(NamedTuple):
    slices: Slices
    stage: Stage
    #: The sequencer is at this stage.
    pinned: Expr
    #: What each part of the model comes to here.
    parts: Mapping[Expr, Expr]
    #: No other variable can change here.
    moving: tuple[Var, ...]

    def next_value(self, var: Var) -> Expr | None:
        value = self.slices.model.next_values.get(var)
        return value and self.parts.get(value, value)

    def trans(self) -> Expr:
        return all_of(self.parts.get(constraint, constraint) for constraint in self.slices.model.trans)

    def reach(self, *conditions: Expr) -> Step | None:
        """A step from this stage, with any values of the other variables, that meets the conditions."""
        if FALSE in conditions:
            return None
        whole, trans = self.slices.model, self.trans()
        cone = dict.fromkeys([*variables_in([self.pinned, trans, *conditions, *whole.invar]), *whole.values])
        cone |= dict.fromkeys(variables_in(whole.values.values()))
        updates: dict[Var, Expr] = {}
        waiting = list(cone)
        while waiting:
            if value := self.next_value(var := waiting.pop()):
                updates[var] = value
                fresh = [other for other in variables_in([value]) if other not in cone]
                cone |= dict.fromkeys(fresh)
                waiting += fresh
        narrow = self._narrowed(updates)
        swap = Rewriter(narrow.get).rewrite
        model = Model(
            tuple(narrow.get(var, var) for var in cone),
            next_values={narrow.get(var, var): swap(value) for var, value in updates.items()},
            values={var: swap(value) for var, value in whole.values.items()},
            init=(swap(self.pinned),),
            invar=tuple(map(swap, whole.invar)),
            trans=(swap(trans),),
        )
        path = Probe(model, 1).reach(*map(swap, (self.pinned, *conditions)))
        if path is None:
            return None
        # A variable outside the cone may have any value.
        return Step(*(ChainMap(dict(state), self.slices.start) for state in (path.states[0], path.states[-1])))  # type: ignore[arg-type]

    def _narrowed(self, updates: Mapping[Var, Expr]) -> dict[Expr, Var]:
        """The sequencer with only the values that it can have in this step, since it has one for each step in all."""
        narrow: dict[Expr, Var] = {}
        for var, value in zip(self.slices.variables, self.stage, strict=True):
            update = updates.get(var)
            results = [each for _, each in update.branches] if isinstance(update, Case) else [update]
            constants = [each.value for each in results if isinstance(each, Const)]
            if isinstance(var.domain, EnumDomain) and len(constants) == len(results):
                values = dict.fromkeys(each for each in [value, *constants] if isinstance(each, int | str))
                domain = EnumDomain(tuple(values))
                narrow |= {var: variable(var.name, domain)} if domain.sort == var.sort else {}
        return narrow
