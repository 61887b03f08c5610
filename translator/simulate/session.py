"""One run, a step at a time: its state and its rules' monitors. No step costs more for those that came before it."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from kripke.text.limits import deep_recursion
from translator.expressions import RESULT, TEXT, TOOL, Expression
from translator.failure import Cause, Failure, FailureKind
from translator.objects import Objects
from translator.simulate.assignments import assign_in_order
from translator.simulate.rules import Instance, Monitors, in_order
from translator.simulate.states.explanation import arguments_read, reasons, standing, unmet
from translator.simulate.states.state import Start, State, initial_state
from translator.simulate.states.world import GroundFact, World
from translator.simulate.steps import Choose, StepEffects
from translator.task import NOT_RUN, Action, Binding, Did, Domain, FactValue, Problem, Step, Task, Untranslatable
from translator.values import Answer, Unknown
from translator.wording.faults import missed_deadline, step_fault
from translator.wording.phrasing import step_words

_CONDITIONS_OF_A_RULE_SHOWN = 6


class Taken(NamedTuple):
    """What came of a step. Rules on the call are listed first, then its needs, then the temporal rules."""

    failures: list[Failure]
    #: The ordinary facts that it gave a value to. None if it could not be done.
    changes: Mapping[GroundFact, FactValue] | None = None


class Run:
    """A run from a given start, whose caller picks the outcomes."""

    def __init__(self, world: World, start: Start) -> None:
        domain, problem = world.task.domain, world.task.problem
        self.state: State = initial_state(world, start)
        self._world, self._domain = world, domain
        self._checks = (*domain.checks, *problem.checks)
        self._monitors = Monitors((*domain.rules, *problem.rules), self.state)
        #: What went wrong in the user's turns since the last step. It is held against the next.
        self._heard: list[Cause] = []
        self._broken_in_turns: list[Instance] = []
        #: The rules that the initial state breaks.
        self.start = self._broken(self._monitors.start, Failure("rule", 0))

    def user(self, text: str) -> None:
        self.state.author = None
        self._heard += assign_in_order(self.state, self._domain.on_user, {TEXT: text})
        self._broken_in_turns += self._monitors.hear()

    def take(self, step: Step, number: int, choose: Choose, *, forced: bool = False, trial: bool = False) -> Taken:
        """A step that is `forced` takes effect, as far as it can, whatever it lacks. No rule remembers a `trial`."""
        state = self.state
        for text in step.turns:
            self.user(text)
        heard, self._heard = self._heard, []
        action, binding = self._domain.action(step.action), self._world.bind_step(step)
        if action is None or binding is None:
            message = step_fault(step, self._domain, Objects(self._domain, self._world.task.problem.objects))
            return Taken([self._at("malformed", step, number)._replace(message=message)])
        failures = self._checked(step, number, binding) if self._checks else []
        effects = StepEffects(state, action, binding)
        causes = [*heard, *unmet(state, action.precondition, binding), *effects.faults]
        seen = self._monitors.sight(step, binding)
        told = None if step.failed else _told(step, number, binding)
        state.author = number, step
        if effects.forks or step.failed or not forced:
            causes += self._faults_on_data(effects, action, told)
        changes = None
        if forced or not (causes or any(not failure.warning for failure in failures)):
            changes, faults = ({}, []) if step.failed else self._apply(effects, action, told, choose)
            causes += faults
        if causes:
            failures.append(_with_causes(self._at("precondition", step, number), causes))
        if changes is not None:
            broken = in_order([*self._broken_in_turns, *self._monitors.advance(seen, not (trial or step.failed))])
            self._broken_in_turns = []
            named = {each.rule for each in failures if not each.warning}
            failures += self._broken(broken, self._at("rule", step, number), named, binding)
        return Taken(failures, changes)

    def finish(self, turns: Sequence[str] = ()) -> list[Failure]:
        """The goal, after the user's last turns, and then the rules that are left open. It changes nothing."""
        with self._supposing():
            for text in turns:
                self.user(text)
            causes = [*self._heard, *unmet(self.state, self._world.task.problem.goal, {})]
            left = self._broken(in_order([*self._broken_in_turns, *self._monitors.unfulfilled()]), Failure("rule"))
        return [_with_causes(Failure("goal"), causes), *left] if causes else left

    @contextmanager
    def _supposing(self) -> Iterator[None]:
        heard, broken, stale = list(self._heard), list(self._broken_in_turns), dict(self.state.stale)
        try:
            with self.state.trial(), self._monitors.forgetting_turns():
                yield
        finally:
            self._monitors.look_again()
            self._heard, self._broken_in_turns, self.state.stale = heard, broken, stale

    def _checked(self, step: Step, number: int, binding: Binding) -> list[Failure]:
        broken: dict[str, Failure] = {}
        for name, actions, condition, warning in self._checks:
            if (not actions or step.action in actions) and not self.state.meets(condition, binding):
                message = reasons(self.state, condition, binding)
                if name in broken:
                    message, warning = f"{broken[name].message}; {message}", warning and broken[name].warning
                failure = self._at("rule", step, number)
                broken[name] = failure._replace(rule=name, unmet=(name,), message=message, warning=warning)
        return list(broken.values())

    def _faults_on_data(self, effects: StepEffects, action: Action, told: Binding | None) -> list[Cause]:
        """Found by trying each mix of outcomes, since the step must work whichever it has."""
        faults: list[Cause] = []
        if effects.assigns or (told is not None and (action.on_result or self._domain.on_result)):
            for choose in effects.mixes():
                with self.state.trial():
                    faults += self._apply(effects, action, told, choose)[1]
        return faults

    def _apply(
        self, effects: StepEffects, action: Action, told: Binding | None, choose: Choose
    ) -> tuple[dict[GroundFact, FactValue], list[Cause]]:
        changes, faults = effects.apply(choose)
        self.state.count(action.name)
        if told is not None:
            faults += assign_in_order(self.state, (*action.on_result, *self._domain.on_result), told)
        return changes, faults

    def _at(self, kind: FailureKind, step: Step, number: int) -> Failure:
        return Failure(kind, number, step_words(self._domain, step), where=step.where, attempt=step.failed)

    def _broken(
        self, instances: Sequence[Instance], at: Failure, told: Container[str | None] = (), call: Binding | None = None
    ) -> list[Failure]:
        """One failure for each rule that has not been told of. Its message says how its conditions stand."""
        by_name: dict[str, list[Instance]] = {}
        for each in instances:
            if each.rule.name not in told:
                by_name.setdefault(each.rule.name, []).append(each)
        failures = []
        for name, alike in by_name.items():
            read = [watcher for watcher in alike[0].watchers if watcher][:_CONDITIONS_OF_A_RULE_SHOWN]
            said = [standing(self.state, each.condition, each.binding) for each in read]
            for did in [atom.value for atom in alike[0].monitor.atoms]:
                if call and isinstance(did, Did) and did.where is not None and did.action == call[TOOL]:
                    said += arguments_read(self.state, did.where, call)
            said += missed_deadline(alike[0].rule.formula) if at.step else ()
            message = "; ".join(dict.fromkeys(said))
            titles, warning = tuple(dict.fromkeys(each.title for each in alike)), all(e.rule.warning for e in alike)
            failures.append(at._replace(rule=name, unmet=titles, message=message or None, warning=warning))
        return failures


class Session(Run):
    """The run of a plan that has only one, or of an agent that is at work. It goes on past every failure.

    A condition on a result that is not known is unmet, unless the session is `hopeful`.
    """

    @deep_recursion()
    def __init__(self, domain: Domain, problem: Problem, hopeful: bool = False, is_compiled: bool = True) -> None:
        world = World(Task(domain, problem, ()), hopeful, is_compiled)
        if world.open_facts:
            raise Untranslatable("the initial state is not fully known, so there is more than one run", "unsupported")
        super().__init__(world, {})
        self.steps = 0

    def check(self, step: Step) -> list[Failure]:
        """What the step would break, whatever its result. It changes nothing."""
        number = self._world.awaited = self.steps + 1
        try:
            with self._supposing():
                return self.take(step._replace(result=NOT_RUN), number, _no_choice, forced=True, trial=True).failures
        finally:
            self._world.awaited = None

    def owed(self, after_check: bool = False) -> list[str]:
        """The rules that would be unfulfilled if the run ended here, or with the step that has just passed `check`."""
        return [each.title for each in self._monitors.unfulfilled(self._monitors.supposed if after_check else {})]

    def record(self, step: Step) -> list[Failure]:
        """The step was taken. It takes effect whatever it breaks, unless it failed or is malformed."""
        self.steps += 1
        return self.take(step, self.steps, _no_choice, forced=True).failures

    def value(self, expression: Expression) -> Answer:
        return self.state.evaluation.value(expression, {})


@deep_recursion()
def all_failures(task: Task) -> list[Failure]:
    """Every failure of a plan that has one run, whatever the results that are not known turn out to be."""
    session = Session(task.domain, task.problem, hopeful=True)
    failures = [*session.start, *[failure for step in task.plan for failure in session.record(step)]]
    return failures + session.finish(task.last_turns)


def first_of(failures: Sequence[Failure]) -> Failure | None:
    """The first failure that is no warning, with the other rules that are broken at the same point."""
    real = [failure for failure in failures if not failure.warning]
    if not real or real[0].kind != "rule":
        return real[0] if real else None
    rules = [failure for failure in real if failure.kind == "rule" and failure.step == real[0].step]
    message = "; ".join(dict.fromkeys(failure.message for failure in rules if failure.message))
    return real[0]._replace(unmet=tuple([title for each in rules for title in each.unmet]), message=message or None)


def _told(step: Step, number: int, binding: Binding) -> Binding:
    if isinstance(step.result, Unknown):
        return {**binding, RESULT: Unknown(number, "result"), TEXT: Unknown(number, "text")}
    return {**binding, RESULT: step.result, TEXT: step.result_text}


def _with_causes(failure: Failure, causes: Sequence[Cause]) -> Failure:
    distinct = {cause.condition: cause for cause in reversed(causes)}
    ordered = tuple([distinct[words] for words in dict.fromkeys(cause.condition for cause in causes)])
    return failure._replace(unmet=tuple([cause.condition for cause in ordered]), causes=ordered)


def _no_choice(_: Sequence[int]) -> int:
    raise Untranslatable("a step has several outcomes, so there is more than one run", "unsupported")
