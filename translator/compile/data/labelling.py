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
from translator.compile.data.guarded import MOST_VALUES, TOO_MANY, Guarded, Varied, merged, options
from translator.compile.data.spread import Edge, place_by_place, places_of, repeating, run_by_run
from translator.compile.data.store import COUNTS, START, Entry, SharedStore, Spread, Store
from translator.compile.data.unknowns import Unknowns
from translator.compile.data.watching import Watching
from translator.compile.grounding.actions import ActionGrounder, GroundAction
from translator.compile.grounding.conditions import Requirement
from translator.compile.grounding.objects import BoundStep
from translator.data_use import counted_actions
from translator.expressions import RESULT, TEXT, TOOL, Expression
from translator.failure import EFFECTS_DEFINED, Failure
from translator.flow import ALWAYS, FlowGraph
from translator.task import VALUE, Action, Binding, Condition, Rule, Step
from translator.values import Answer, Unknown

#: With all runs together, listing a counter's values takes time in the square of their number.
_MOST_JOINED = 256


class Labelling:
    def __init__(
        self, actions: ActionGrounder, rules: Sequence[Rule], in_order: bool, graph: FlowGraph | None, most_values: int
    ) -> None:
        """`most_values` is how many a loop may give each entry."""
        self._graph, self._most_values = graph, most_values
        self._looping, self._late = (set(), set()) if graph is None else repeating(graph)
        #: Where the order is open: the values that each step may meet, and the goal as the step after the last.
        self._spreads: dict[int, Spread] = {}
        self._actions, self._conditions = actions, actions.conditions
        self._facts = facts = actions.conditions.facts
        self._task = task = facts.task
        self._checks = [check for check in (*task.domain.checks, *task.problem.checks) if not check.warning]
        self._counted = counted_actions(task)
        #: The entries and the variables that have been read. What asks clears it first.
        self._reads: set[Hashable] = set()
        self._folding = folding = Folding(facts.draft, in_order, self._reads)
        self._store = (Store if in_order else SharedStore)(task, folding, self._reads)
        self._unknowns = Unknowns(facts.draft, folding, in_order, self._reads)
        self.evaluator = self._conditions.data = Evaluator(self._conditions, self._store, folding, self._unknowns)
        self.watching = Watching(rules, facts, self.evaluator, self._reads, in_order)
        #: A value that is not known, by the step that needed it, counted from 1, and the part of that step: the name of
        #: a rule, the words for its effects, or else None.
        self.doubts: dict[tuple[int, str | None], Unknown] = {}
        #: The entries to which each late step gives unknown values, and its own number if its result is unknown.
        self._renews: dict[int, set[Hashable]] = {}

    @property
    def has_free_atoms(self) -> bool:
        return bool(self._unknowns.atoms)

    @property
    def overflows(self) -> bool:
        """Whether some entry may have more than `most_values`."""
        return isinstance(self._store, SharedStore) and self._store.overflows

    def doubt(self, failure: Failure) -> Unknown | None:
        """The unknown value on which the failure is most likely to rest."""
        step = failure.step or len(self._task.plan) + 1
        part = failure.rule or (EFFECTS_DEFINED if failure.unmet == (EFFECTS_DEFINED,) else None)
        own = self.doubts.get((step, part))
        in_rules = self.watching.doubts.get(failure.rule)
        earlier = [doubt for (number, _), doubt in self.doubts.items() if number <= step]
        return next(
            filter(None, [own, in_rules, *reversed(earlier), self.evaluator.doubt, *self.doubts.values()]), None
        )

    def final(self, expression: Expression) -> Answer:
        """Its value once the plan is over, if all runs agree on it."""
        value = self.evaluator.value(expression, {})
        return TOO_MANY if isinstance(value, Varied) else value

    def steps(self, calls: Sequence[BoundStep | None]) -> list[GroundAction | None]:
        if not isinstance(store := self._store, SharedStore):
            return [call and self._step(index, call) for index, call in enumerate(calls)]
        self._gather_values(store, calls)
        steps = []
        for index, call in enumerate(calls):
            store.restrict(self._spreads.get(index, {}))
            ground = call and self._step(index, call)
            steps.append(ground and ground._replace(requirements=[*ground.requirements, *self._foreseen()]))
        return steps

    def goal(self) -> list[Requirement]:
        """Call this after `steps`. Tests and rules are grounded last, and allow for every value."""
        if isinstance(self._store, SharedStore):
            self._store.restrict(self._spreads.get(len(self._task.plan), {}))
        self._reads.clear()
        assigner = self._hear(len(self._task.plan), self._task.last_turns)
        needs = self._conditions.requirements(self._task.problem.goal, {})
        self._note_doubt(len(self._task.plan), None)
        self._store.rewind({})
        needs = [*needs, *_unless(assigner.faults, "what the user's last turns tell is defined"), *self._foreseen()]
        if isinstance(self._store, SharedStore):
            self._store.restrict(None)
        return needs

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
        """Runs are followed one by one while they are few, and else all together, which finds more values."""
        places, followed = places_of(self._task.plan, self._graph), dict[Hashable, Spread | None]()

        def follow(edge: Edge, spread: Spread) -> Spread | None:
            if edge.guard != ALWAYS:
                store.restrict(spread)
                if self.test(edge.guard) is FALSE:
                    return None
            if edge.step is None:
                return spread
            if edge.step == len(calls) or (call := calls[edge.step]) is None:
                return None
            if (key := (edge.step, frozenset(spread.items()))) not in followed:
                store.restrict(spread)
                store.most = most if edge.step in self._looping or len(places) == 1 else MOST_VALUES
                is_blocked = any(need.expr is FALSE for need in self._step(edge.step, call).requirements)
                after = {entry: some for entry, some in {**spread, **store.left}.items() if some != START}
                followed[key] = None if is_blocked else after
            return followed[key]

        most = self._most_values
        found = run_by_run(places, follow, 2 * len(places) + 8 * most) if len(places) > 1 else None
        if found is None:
            most = min(most, _MOST_JOINED)
            store.forget()
            followed.clear()
            found = place_by_place(places, follow)
        # Joining the ways to a step mixes values that no run has together, and what comes of them needs a number too.
        for index in range(len(calls)):
            follow(Edge(ALWAYS, index, 0), found.get(index, {}))
        self._spreads, self.doubts, self.evaluator.doubt = found, {}, None
        store.declare()

    def _foreseen(self) -> list[Requirement]:
        if not isinstance(self._store, SharedStore):
            return []
        return _unless([negate(self._store.as_restricted())], "its values are among those that were foreseen")

    def _step(self, index: int, call: BoundStep) -> GroundAction:
        step, evaluator = self._task.plan[index], self.evaluator
        self._reads.clear()
        evaluator.doubt = None
        objects = {
            name: value
            for (name, types), value in zip(call.action.parameters, step.arguments, strict=True)
            if VALUE not in types
        }
        binding = {**{f"?{name}": value for name, value in step.values.items()}, **objects, TOOL: step.action}
        assigner = self._hear(index, step.turns)
        checks = []
        for check in self._checks:
            if not check.actions or step.action in check.actions:
                asked = self._conditions.requirements(check.condition, binding)
                checks += [requirement._replace(rule=check.name) for requirement in asked]
                self._note_doubt(index, check.name)
        self.watching.sight(index, step, binding)
        ground = self._actions.ground(call, binding if evaluator.has_data(call.action) else None)
        self._note_doubt(index, None)
        self._have_effects(index, call.action, ground, binding, assigner)
        evaluator.doubt = assigner.doubt or evaluator.doubt
        self._note_doubt(index, EFFECTS_DEFINED)
        ground = ground.attempted() if step.failed else ground
        needs = [*checks, *ground.requirements, *_unless(assigner.faults, EFFECTS_DEFINED)]
        written = self._store.written()
        if isinstance(self._store, SharedStore):
            self._store.is_late = index in self._late
        updates = [*ground.updates, *self._store.commit()]
        if index in self._late:
            self._renews[index] = {index, *[entry for entry, value in written.items() if _may_be_unknown(value)]}
        elif not isinstance(self._store, SharedStore):
            self._folding.advance(changed := self._folding.after(ground.updates))
            self.watching.changed(index, [*changed, *written, *[entry.predicate for entry in written]])
        return ground._replace(requirements=needs, updates=updates)

    def _note_doubt(self, index: int, part: str | None) -> None:
        if self.evaluator.doubt is not None:
            self.doubts[index + 1, part], self.evaluator.doubt = self.evaluator.doubt, None

    def _hear(self, index: int, turns: Sequence[str]) -> Assigner:
        assigner = Assigner(self._facts, self.evaluator, self._store, index)
        for place, text in enumerate(turns):
            assigner.in_order(self._task.domain.on_user, {TEXT: text})
            self.watching.hear(index, place)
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
