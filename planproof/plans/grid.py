"""Reading the grid of steps and facts off a run: the counterexample, or any run of a valid plan."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from bmc.stepping import walk
from kripke.evaluation.evaluator import Evaluator
from kripke.expr import Expr, Var, subexpressions
from kripke.text.limits import deep_recursion
from kripke.trace import Trace, Valuation
from planproof.results.grid import Cell, Grid, Row
from planproof.results.plan import PlanData
from translator.compile import CompiledTask, compile_task
from translator.compile.grounding.conditions import Requirement
from translator.failure import Failure
from translator.wording.phrasing import step_words

_MOST_STEPS, _MOST_UNREACHED, _MOST_FACTS = 80, 5, 36


@deep_recursion()
def plan_grid(result: PlanData, compiled: CompiledTask | None) -> Grid | None:
    """None unless the verdict comes from the model that the task compiles to. An unpickled result has no `compiled`."""
    if result.task is None or result.model is None or result.verdict == "unknown":
        return None
    compiled = compiled or compile_task(result.task)
    if [var.name for var in compiled.model.variables] != [var.name for var in result.model.variables]:
        return None
    if result.valid:
        return _GridMaker(compiled, walk(compiled.model, compiled.horizon), None).grid()
    return _GridMaker(compiled, result.trace, result.failure).grid() if result.trace and result.failure else None


class _GridMaker:
    def __init__(self, compiled: CompiledTask, trace: Trace, failure: Failure | None) -> None:
        self._compiled, self._trace, self._failure, self._task = compiled, trace, failure, compiled.facts.task
        self._order = compiled.sequencer.order(trace)
        #: A rule on a call, or one that an attempt breaks, fails before the step is done.
        self._fails_when_done = (
            failure is not None
            and failure.kind == "rule"
            and (failure.step == 0 or failure.step in [index + 1 for index in self._order])
        )
        self._first = max(0, trace.steps - _MOST_STEPS)
        self._fact_of = {variable.name: fact for fact, variable in compiled.facts.variables.items()}
        *_, self._last_state = trace.walk()
        self._unmet = self._facts_in(self._broken())
        self._columns = self._chosen_facts()

    def grid(self) -> Grid:
        facts = [(self._compiled.facts.words(self._fact_of[name]), name in self._unmet) for name in self._columns]
        has_inputs = any(var.role == "input" for var in self._compiled.model.variables)
        one_of_many = self._failure is None and (has_inputs or bool(self._task.problem.unknown))
        return Grid(facts, len(self._fact_of) - len(facts), [*self._done_rows(), *self._last_rows()], one_of_many)

    def _broken(self) -> list[Expr]:
        compiled, failure, holds = self._compiled, self._failure, Evaluator(self._last_state).value
        if failure is None:
            return []
        if failure.kind == "rule":
            faults = [rule.unfulfilled if failure.step is None else rule.broken for rule in compiled.rules]
            return [fault for fault in faults if holds(fault)]
        wanted = compiled.goal if failure.step is None else self._requirements(failure.step - 1)
        return [requirement.expr for requirement in wanted if not holds(requirement.expr)]

    def _chosen_facts(self) -> list[str]:
        """In the model's order. If there are too many, those of the failure go first, then those that changed last."""
        changed = [name for change in reversed(self._trace.changes[self._first :]) for name in change]
        ranked = dict.fromkeys(name for name in (*self._unmet, *changed, *self._fact_of) if name in self._fact_of)
        chosen = set(islice(ranked, _MOST_FACTS))
        return [name for name in self._fact_of if name in chosen]

    def _done_rows(self) -> Iterable[Row]:
        failure, trace = self._failure, self._trace
        blamed = {cause.step for cause in failure.causes} if failure else set()
        for time, state in islice(enumerate(trace.walk()), self._first, None):
            failed = self._fails_when_done and time == trace.steps
            if time == self._first:
                title = f"after {time:,} steps" if time else "at the start"
                yield Row("", title, "failed" if failed else "done", self._cells(state, {}, (), failed), time)
                continue
            index = self._order[time - 1]
            status = "failed" if failed else "blamed" if index + 1 in blamed else "done"
            cells = self._cells(state, trace.changes[time - 1], self._requirements(index), failed)
            yield Row(str(index + 1), self._title(index), status, cells, time)

    def _last_rows(self) -> Iterable[Row]:
        failure, state, done = self._failure, self._last_state, set(self._order)
        if failure is not None and failure.step and not self._fails_when_done:
            index = failure.step - 1
            done.add(index)
            yield Row(
                str(index + 1), self._title(index), "failed", self._cells(state, {}, self._requirements(index), True)
            )
        left = [index for index in range(len(self._task.plan)) if index not in done]
        yield from (Row(str(index + 1), self._title(index), "unreached") for index in left[:_MOST_UNREACHED])
        if len(left) > _MOST_UNREACHED:
            yield Row("", f"and {len(left) - _MOST_UNREACHED:,} more", "gap")
        if failure is None or failure.step is None:
            missed = failure is not None and failure.kind == "goal"
            yield Row(
                "", "the goal", "failed" if missed else "met", self._cells(state, {}, self._compiled.goal, missed)
            )
        if failure is not None and failure.step is None and failure.kind == "rule":
            yield Row("", "the rules, at the end", "failed", self._cells(state, {}, (), True))

    def _cells(self, state: Valuation, change: Valuation, wanted: Sequence[Requirement], failed: bool) -> list[Cell]:
        needed = self._facts_in([requirement.expr for requirement in wanted])
        cells = []
        for name in self._columns:
            value = self._compiled.facts.value_in_task(self._fact_of[name], state[name])
            marks = {"on": value is True, "off": value is False, "changed": name in change, "needed": name in needed}
            marks["unmet"] = failed and name in self._unmet
            cells.append(Cell("" if isinstance(value, bool) else str(value), " ".join(filter(marks.get, marks))))
        return cells

    def _requirements(self, index: int) -> Sequence[Requirement]:
        step = self._compiled.steps[index]
        return () if step is None else step.requirements

    def _title(self, index: int) -> str:
        step = self._task.plan[index]
        return f"{step.agent}: " * bool(step.agent) + step_words(self._task.domain, step)

    def _facts_in(self, conditions: list[Expr]) -> dict[str, None]:
        return {
            node.name: None
            for node in subexpressions(conditions)
            if isinstance(node, Var) and node.name in self._fact_of
        }
