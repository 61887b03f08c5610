"""A counterexample, read back as the first failure of the plan in the task's own words."""

from __future__ import annotations

from collections.abc import Sequence

from kripke.evaluation.evaluator import Evaluator
from kripke.expr import FALSE, Expr, Var, all_of, any_of, negate, subexpressions
from kripke.model import Spec
from kripke.text.diagnostics import InternalError
from kripke.text.limits import deep_recursion
from kripke.trace import Trace
from ltl.formula import Always, Atom
from translator.compile.compiler import CompiledTask
from translator.compile.grounding.bindings import substituted
from translator.compile.grounding.conditions import Requirement
from translator.compile.grounding.objects import BoundStep
from translator.compile.rules.instances import RuleInstance
from translator.failure import Cause, Failure, FailureKind, Outcome, Scenario
from translator.task import Compare, Fact, FactValue, Not
from translator.wording.faults import missed_deadline, step_fault
from translator.wording.phrasing import condition_words, effect_words, step_words

_CONDITIONS_OF_A_RULE_SHOWN = 6


@deep_recursion()
def diagnose(compiled: CompiledTask, trace: Trace) -> Failure:
    """`trace` is a shortest counterexample to the compiled spec, so the failure is in its last state."""
    run = _Diagnosis(compiled, trace)
    failure = run.failure()
    # A malformed step is malformed in every run.
    if failure.kind == "malformed" and compiled.sequencer.in_order:
        return failure
    return failure._replace(scenario=run.scenario())


def start_of(compiled: CompiledTask, trace: Trace) -> dict[Fact, FactValue]:
    """The value that each of the model's unknown facts has at the start of the trace."""
    facts = compiled.facts
    return {
        fact: facts.value_in_task(fact, trace.initial[variable.name])
        for fact, variable in facts.variables.items()
        if facts.is_unknown(fact)
    }


@deep_recursion()
def outcomes_of(compiled: CompiledTask, trace: Trace) -> tuple[Outcome, ...]:
    """How each step of the trace that has several outcomes turned out."""
    task, order = compiled.facts.task, compiled.sequencer.order(trace)
    steps = [compiled.steps[index] for index in order]
    if not any(step and step.forks for step in steps):
        return ()
    evaluator, outcomes = Evaluator(trace.initial), []
    for index, step, inputs, change in zip(order, steps, trace.inputs, trace.changes, strict=True):
        evaluator.update(inputs)
        for effect, binding, guard, selector in step.forks if step else ():
            number = inputs[selector.name]
            if evaluator.value(guard) and isinstance(number, int):
                effects = effect_words(task.domain, effect.outcomes[number - 1], binding)
                outcomes.append(Outcome(index + 1, step_words(task.domain, task.plan[index]), number, effects))
        evaluator.update(change)
    return tuple(outcomes)


def spec_against_earlier(compiled: CompiledTask, failure: Failure) -> Spec | None:
    """A spec that is false where another run, of the same length, fails in a way that comes before `failure`.

    None if there can be no such run. The order is that of `_Diagnosis.failure`.
    """
    if compiled.one_run or (failure.kind == "rule" and failure.step is not None and not failure.causes):
        return None
    faults = [rule.broken for rule in compiled.rules]
    if failure.kind == "rule" and failure.step is None:
        reached = all_of([requirement.expr for requirement in compiled.goal])
        faults.append(all_of([compiled.schedule.finished, negate(reached)]))
    fault = any_of(faults)
    return None if fault is FALSE else Spec("ltl", Always(Atom(negate(fault))), "no failure comes earlier")


class _Diagnosis:
    def __init__(self, compiled: CompiledTask, trace: Trace) -> None:
        self._compiled = compiled
        self._facts = compiled.facts
        self._task = compiled.facts.task
        self._trace = trace
        self._order = compiled.sequencer.order(trace)
        self._fact_of = {variable: fact for fact, variable in self._facts.variables.items()}
        *_, self._last_state = trace.walk()
        self._holds = Evaluator(self._last_state).value

    def failure(self) -> Failure:
        """A rule that the last step broke comes before a step that cannot follow it, and the goal before open rules."""
        compiled = self._compiled
        if broken := [rule for rule in compiled.rules if self._holds(rule.broken)]:
            failure = self._at("rule", self._order[-1]) if self._order else Failure("rule", 0)
            return self._with_rules(failure, broken)
        for index, due in enumerate(compiled.schedule.due):
            if self._holds(due) and (blocked := self._blocked(index)):
                return blocked
        if self._holds(compiled.schedule.finished):
            if causes := self._causes(compiled.goal):
                return _with_causes(Failure("goal"), causes)
            if left := [rule for rule in compiled.rules if self._holds(rule.unfulfilled)]:
                return self._with_rules(Failure("rule"), left)
        raise InternalError("the counterexample ends in a state where nothing is wrong with the plan")

    def scenario(self) -> Scenario | None:
        start = {self._facts.words(fact): value for fact, value in start_of(self._compiled, self._trace).items()}
        outcomes = outcomes_of(self._compiled, self._trace)
        order = None if self._compiled.sequencer.in_order else tuple(index + 1 for index in self._order)
        return Scenario(start, outcomes, order) if start or outcomes or order is not None else None

    def _blocked(self, index: int) -> Failure | None:
        ground, step = self._compiled.steps[index], self._task.plan[index]
        if ground is None:
            message = step_fault(step, self._task.domain, self._facts.objects)
            return self._at("malformed", index)._replace(message=message)
        if asked := [each for each in ground.requirements if each.rule is not None and not self._holds(each.expr)]:
            rules = tuple(dict.fromkeys(str(each.rule) for each in asked))
            return self._at("rule", index)._replace(rule=rules[0], unmet=rules, causes=tuple(self._causes(asked)))
        causes = self._causes(ground.requirements)
        if not causes and ground.cost is None:
            action = self._task.domain.actions[step.action]
            binding = BoundStep(action, step.arguments).binding
            costs = [substituted(part, binding) for part in action.cost if isinstance(part, Fact)]
            missing = [self._facts.words(cost) for cost in costs if cost not in self._task.problem.costs]
            causes = [Cause(f"the cost {words} is defined") for words in missing]
        return _with_causes(self._at("precondition", index), causes) if causes else None

    def _at(self, kind: FailureKind, index: int) -> Failure:
        step = self._task.plan[index]
        return Failure(kind, index + 1, self._words(index), where=step.where, attempt=step.failed)

    def _words(self, index: int) -> str:
        return step_words(self._task.domain, self._task.plan[index])

    def _with_rules(self, failure: Failure, rules: Sequence[RuleInstance]) -> Failure:
        """The message says how the first rule's conditions stand, and since when."""
        said = []
        for condition in map(_without_not, rules[0].conditions[:_CONDITIONS_OF_A_RULE_SHOWN]):
            holds = bool(self._holds(condition.expr))
            (opposite,) = self._causes([condition._replace(expr=negate(condition.expr)) if holds else condition])
            since = "from the start" if opposite.step is None else f"since step {opposite.step}, {opposite.action}"
            found = f" ({opposite.found})" if opposite.found else ""
            said.append(f"'{opposite.condition}' has been {str(holds).lower()} {since}{found}")
        said += missed_deadline(rules[0].formula) if failure.step else ()
        message = "; ".join(dict.fromkeys(said)) or None
        return failure._replace(rule=rules[0].name, unmet=tuple(rule.title for rule in rules), message=message)

    def _causes(self, requirements: Sequence[Requirement]) -> list[Cause]:
        unmet = [requirement for requirement in requirements if not self._holds(requirement.expr)]
        undone_by = self._last_undone([requirement.expr for requirement in unmet]) if unmet else {}
        causes = [self._cause(requirement, undone_by.get(requirement.expr)) for requirement in unmet]
        return list({cause.condition: cause for cause in causes}.values())

    def _cause(self, requirement: Requirement, undone_by: int | None) -> Cause:
        expr, condition, binding, positive, _ = requirement
        found = self._values_read(expr) if isinstance(condition, str | Compare) else None
        if not isinstance(condition, str):
            condition = condition_words(self._task.domain, condition, binding, positive)
        if undone_by is None:
            return Cause(condition, found=found)
        return Cause(condition, undone_by + 1, self._words(undone_by), found)

    def _last_undone(self, conditions: Sequence[Expr]) -> dict[Expr, int]:
        """For each condition that ever held, the step that last made it false."""
        evaluator = Evaluator(self._trace.initial)
        poll = evaluator.watch(dict.fromkeys(conditions))
        held, undone_by = dict(poll()), {}
        for index, change in zip(self._order, self._trace.changes, strict=True):
            evaluator.update(change)
            for condition, holds in poll():
                if held[condition] and not holds:
                    undone_by[condition] = index
                held[condition] = holds
        return undone_by

    def _values_read(self, expr: Expr) -> str | None:
        """The enum and integer facts in a condition, with their values."""
        read = [node for node in subexpressions([expr]) if isinstance(node, Var) and node.sort.kind != "boolean"]
        facts = {
            self._fact_of[variable]: self._last_state[variable.name] for variable in read if variable in self._fact_of
        }
        said = [f"{self._facts.words(fact)} is {self._facts.value_in_task(fact, at)}" for fact, at in facts.items()]
        return ", ".join(said) or None


def _with_causes(failure: Failure, causes: Sequence[Cause]) -> Failure:
    return failure._replace(unmet=tuple(cause.condition for cause in causes), causes=tuple(causes))


def _without_not(read: Requirement) -> Requirement:
    """Saying that `not p` is true is a long way of saying that p is false."""
    if isinstance(read.condition, Not):
        return Requirement(negate(read.expr), read.condition.condition, read.binding)
    return read
