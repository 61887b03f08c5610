"""Grounding the steps of a task that has data.

Each step takes in the user's turns, tests its rules and its precondition, has its effects, and learns from its result.
Whatever all runs agree on is a constant by then, so the model of a recorded trace has no variable for its data.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from math import prod

from kripke.expr import FALSE, TRUE, Expr, Var, all_of, any_of, apply, case, const, negate
from translator.compile.data.assignments import Assigner
from translator.compile.data.evaluator import Evaluator
from translator.compile.data.folding import Folding
from translator.compile.data.guarded import TOO_MANY, Guarded, Varied, merged, options
from translator.compile.data.store import COUNTS, Entry, SharedStore, Store
from translator.compile.data.unknowns import Unknowns
from translator.compile.data.watching import Watching
from translator.compile.grounding.actions import ActionGrounder, GroundAction
from translator.compile.grounding.conditions import Requirement
from translator.compile.grounding.objects import BoundStep
from translator.data_use import counted_actions
from translator.expressions import RESULT, TEXT, TOOL, Expression
from translator.task import VALUE, Action, Binding, Condition, Rule, Step
from translator.values import Answer, Unknown

_DEFINED = "its effects are defined, and give no fact two values"


class Labelling:
    def __init__(self, actions: ActionGrounder, rules: Sequence[Rule], in_order: bool, most_values: int) -> None:
        """`most_values` is how many each entry may have, if the order of the steps is open."""
        self._actions, self._conditions = actions, actions.conditions
        self._facts = facts = actions.conditions.facts
        self._task = task = facts.task
        self._checks = [check for check in (*task.domain.checks, *task.problem.checks) if not check.warning]
        self._counted = counted_actions(task)
        #: The entries and the variables that have been read. What asks clears it first.
        self._reads: set[Hashable] = set()
        self._folding = folding = Folding(facts.draft, in_order, self._reads)
        self._store = (
            Store(task, folding, self._reads) if in_order else SharedStore(task, folding, self._reads, most_values)
        )
        self._unknowns = Unknowns(facts.draft, folding, in_order, self._reads)
        self.evaluator = self._conditions.data = Evaluator(self._conditions, self._store, folding, self._unknowns)
        self.watching = Watching(rules, facts, self.evaluator, self._reads, in_order)
        #: For each step that needed a value which is not known, counted from 1, such a value.
        self.doubts: dict[int, Unknown] = {}
        #: The entries to which each step gives unknown values, and its own number if its result is unknown.
        self._renews: dict[int, set[Hashable]] = {}

    @property
    def has_free_atoms(self) -> bool:
        return bool(self._unknowns.atoms)

    @property
    def overflows(self) -> bool:
        """Whether some entry may have more than `most_values`."""
        return isinstance(self._store, SharedStore) and self._store.overflows

    def doubt(self, step: int | None) -> Unknown | None:
        """The unknown value on which a failure at this step is most likely to rest."""
        earlier = [doubt for number, doubt in self.doubts.items() if step is None or number <= step]
        likely = [self.doubts.get(step or 0), *reversed(earlier), self.evaluator.doubt, *self.doubts.values()]
        return next(filter(None, likely if step else [self.evaluator.doubt, *likely]), None)

    def final(self, expression: Expression) -> Answer:
        """Its value once the plan is over, if all runs agree on it."""
        value = self.evaluator.value(expression, {})
        return TOO_MANY if isinstance(value, Varied) else value

    def steps(self, calls: Sequence[BoundStep | None]) -> list[GroundAction | None]:
        if isinstance(self._store, SharedStore):
            self._gather_values(self._store, calls)
        return [call and self._step(index, call) for index, call in enumerate(calls)]

    def goal(self) -> list[Requirement]:
        assigner = self._hear(len(self._task.plan), self._task.last_turns)
        needs = self._conditions.requirements(self._task.problem.goal, {})
        self._store.rewind({})
        return needs + _unless(assigner.faults, "what the user's last turns tell is defined")

    def test(self, condition: Condition) -> Expr:
        """When a test of a plan that branches is true."""
        self._reads.clear()
        return self.evaluator.sides(condition, {})[0]

    def renew_atoms(self, does: Sequence[Expr]) -> None:
        """Where steps may repeat, an atom is chosen afresh whenever what it speaks of gets another value."""
        renewing: dict[Var, list[Expr]] = {}
        for index, written in self._renews.items():
            for atom in self._unknowns.renewed_by(written):
                renewing.setdefault(atom, []).append(does[index])
        for atom, steps in renewing.items():
            fresh = self._folding.declare(f"next {atom.name}", f"the next value of {atom.name}", role="input")
            self._facts.draft.next_values[atom] = case([(any_of(steps), fresh), (TRUE, atom)])

    def _gather_values(self, store: SharedStore, calls: Sequence[BoundStep | None]) -> None:
        """A least fixed point. It ignores the order and the needs of steps, so it holds more than any run does."""
        due = {index: call for index, call in enumerate(calls) if call}
        read: dict[int, tuple[BoundStep, set[Hashable]]] = {}
        while due:
            store.grown = set()
            for index, call in due.items():
                self._step(index, call)
                read[index] = call, set(self._reads)
            due = {index: call for index, (call, reads) in read.items() if not reads.isdisjoint(store.grown)}
        store.declare()

    def _step(self, index: int, call: BoundStep) -> GroundAction:
        step, evaluator = self._task.plan[index], self.evaluator
        self._reads.clear()
        earlier, evaluator.doubt = evaluator.doubt, None
        objects = {
            name: value
            for (name, types), value in zip(call.action.parameters, step.arguments, strict=True)
            if VALUE not in types
        }
        binding = {**{f"?{name}": value for name, value in step.values.items()}, **objects, TOOL: step.action}
        assigner = self._hear(index, step.turns)
        checks = [
            requirement._replace(rule=check.name)
            for check in self._checks
            if not check.actions or step.action in check.actions
            for requirement in self._conditions.requirements(check.condition, binding)
        ]
        self.watching.sight(index, step, binding)
        ground = self._actions.ground(call, binding if evaluator.has_data(call.action) else None)
        self._have_effects(index, call.action, ground, binding, assigner)
        ground = ground.attempted() if step.failed else ground
        needs = [*checks, *ground.requirements, *_unless(assigner.faults, _DEFINED)]
        written = self._store.written()
        updates = [*ground.updates, *self._store.commit()]
        if isinstance(self._store, SharedStore):
            self._renews[index] = {index, *[entry for entry, value in written.items() if _may_be_unknown(value)]}
        else:
            self._folding.advance(changed := self._folding.after(ground.updates))
            self.watching.changed(index, [*changed, *written, *[entry.predicate for entry in written]])
        if evaluator.doubt is not None:
            self.doubts[index + 1] = evaluator.doubt
        evaluator.doubt = evaluator.doubt or earlier
        return ground._replace(requirements=needs, updates=updates)

    def _hear(self, index: int, turns: Sequence[str]) -> Assigner:
        assigner = Assigner(self._facts, self.evaluator, self._store, index)
        for text in turns:
            assigner.in_order(self._task.domain.on_user, {TEXT: text})
        return assigner

    def _have_effects(
        self, index: int, action: Action, ground: GroundAction, binding: Binding, assigner: Assigner
    ) -> None:
        """Each mix of outcomes is worked out apart, since the step must be defined in all of them."""
        step, store = self._task.plan[index], self._store
        learns = () if step.failed else (*action.on_result, *self._task.domain.on_result)
        deciding = {selector for *_, outcomes in ground.assignments for selector, _ in outcomes}
        forks = {
            fork.selector: len(fork.effect.outcomes) for fork in ground.forks if learns or fork.selector in deciding
        }
        self._facts.draft.spend(prod(forks.values()) * (1 + len(ground.assignments)))
        heard, results = store.written(), []
        for numbers in product(*[range(1, size + 1) for size in forks.values()]):
            mix = dict(zip(forks, numbers, strict=True))
            happening = [
                (effect, scope, self._folding.fold(condition))
                for effect, scope, condition, outcomes in ground.assignments
                if all(mix[selector] == number for selector, number in outcomes)
            ]
            assigner.at_once([each for each in happening if each[2] is not FALSE])
            if not step.failed and step.action in self._counted:
                counter = store.entry(COUNTS, (step.action,))
                store.write(counter, self.evaluator.call("+", [store.read(counter), 1]))
            if learns:
                self._reads.add(index)
                self._folding.supposed = {selector: const(number) for selector, number in mix.items()}
                self._folding.supposed = self._folding.after(ground.updates)
                assigner.in_order(learns, {**binding, **_result(step, index + 1)})
                self._folding.supposed = {}
            if forks or step.failed:
                results.append((mix, store.written()))
                store.rewind(heard)
        if not step.failed:
            self._merge(results)

    def _merge(self, results: Sequence[tuple[Mapping[Var, int], Mapping[Entry, Guarded]]]) -> None:
        guards = [
            all_of([apply("=", selector, const(number)) for selector, number in mix.items()]) for mix, _ in results
        ]
        for entry in {entry: None for _, written in results for entry in written}:
            values = [written.get(entry, self._store.own(entry)) for _, written in results]
            self._store.write(entry, merged(zip(guards, values, strict=True)))


def _result(step: Step, number: int) -> Binding:
    if isinstance(step.result, Unknown):
        return {RESULT: Unknown(number, "parsed"), TEXT: Unknown(number, "raw")}
    return {RESULT: step.result, TEXT: step.result_text}


def _unless(faults: Sequence[Expr], words: str) -> list[Requirement]:
    return [] if (fault := any_of(faults)) is FALSE else [Requirement(negate(fault), words, {})]


def _may_be_unknown(value: Guarded) -> bool:
    return any(isinstance(one, Unknown) for _, one in options(value))
