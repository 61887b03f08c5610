"""A model that is read once, and then stepped through.

>>> counter = load_model(text="MODULE main VAR x : 0..9; ASSIGN init(x) := 0; next(x) := {x, (x + 3) mod 10};")
>>> [start] = counter.initial_states()
>>> [step.state for step in counter.successors(start)]
[{'x': 0}, {'x': 3}]
>>> counter.walk(2, trans="next(x) != x").states
[{'x': 0}, {'x': 3}, {'x': 6}]
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from random import Random

from bmc.circuit.gates import TRUE
from bmc.lowering.obligations import discharge_obligations
from bmc.sat.solver import OutOfTime
from bmc.stepping import NO_INITIAL_STATE, Stepper
from kripke.build.ownership import with_specs
from kripke.deadline import TimeLimitReached, job_deadline, time_limit
from kripke.evaluation.evaluator import Evaluator
from kripke.expr import READS_INPUT, READS_NEXT, Expr, Var
from kripke.model import Model
from kripke.replay import replay
from kripke.text.diagnostics import Diagnostic, InputError, InternalError
from kripke.text.source import Source, text_source
from kripke.trace import Trace, Valuation
from kripke.values import BooleanDomain, EnumDomain, RangeDomain, Value, WordDomain
from ltl.formula import Atom
from planproof.checking.run import DEFAULT_TIMEOUT
from planproof.checking.selection import Selection, load, origin_of
from planproof.inputs import PathName, located_in
from planproof.stepping.dependencies import Dependencies
from planproof.stepping.parts import DeclaredSpec, State, Step, Variable
from smvparse.reader import read_spec

_CONDITION = "<condition>"


def load_model(model: PathName | Source | Model | None = None, *, text: str | None = None) -> LoadedModel:
    """Read a path, SMV text or a `Model`, as `check` does. A faulty model raises `InputError`."""
    origin = origin_of(model, text)
    with located_in(origin):
        return LoadedModel(load(origin, Selection()).model)


class LoadedModel:
    """A state is a dictionary of the state and frozen variables. Fairness plays no part in stepping.

    Conditions are SMV text. `where` is about the state that is reached, and the inputs of the step to it.
    `trans` is read as a TRANS is: about the state that is left, the inputs, and `next`.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.variables = tuple(_variable(var) for var in model.variables)
        #: The specs of a module instance stand where the instance is declared.
        self.specs = tuple(
            DeclaredSpec(number, spec.kind, spec.text, spec.name, spec.instance)
            for number, spec in sorted(enumerate(model.specs), key=lambda pair: pair[1].nesting)
        )
        self._stepper = Stepper(model)
        self._from_anywhere = replace(model, init=(), init_values={}, obligations=())
        self._conditions: dict[str, Expr] = {}

    def initial_states(self, where: str | None = None) -> Iterator[State]:
        """Each is found when it is asked for. They are ordered by their values."""
        return map(dict, self._stepper.starts(self._start_condition(where)))

    def successors(self, state: Valuation, where: str | None = None, trans: str | None = None) -> Iterator[Step]:
        """The steps that leave `state`, ordered by where they lead. Each is found when it is asked for."""
        self._validate(Trace(state), self._from_anywhere)
        steps = self._stepper.steps_from(dict(state), self._step_condition(where, trans))
        return (Step(dict(step.inputs[0]), step.states[1]) for step in steps)

    def random_state(self, where: str | None = None, *, seed: int = 0) -> State:
        """An initial state. If there is none, that is an `InputError`."""
        start = self._stepper.random_start(self._start_condition(where), Random(seed))
        if start is None:
            exists = where is not None and next(self.initial_states(), None) is not None
            raise InputError.at(None, f"no initial state satisfies {where}" if exists else NO_INITIAL_STATE)
        return dict(start)

    def walk(
        self,
        steps: int,
        start: Valuation | None = None,
        *,
        where: str | None = None,
        trans: str | None = None,
        seed: int = 0,
    ) -> Trace:
        """Random steps from `start`, or from an initial state. The trace ends early where no step is allowed."""
        if steps < 0:
            raise ValueError(f"steps must be a whole number from 0 up, not {steps!r}")
        random, condition = Random(seed), self._step_condition(where, trans)
        if start is None:
            model, start = self.model, self._stepper.random_start(TRUE, random)
            if start is None:
                raise InputError.at(None, NO_INITIAL_STATE)
        else:
            self._validate(Trace(start), model := self._from_anywhere)
        trace = self._stepper.random_steps(start, steps, condition, random)
        replay(model, trace)
        return trace

    def trace(self, start: Valuation, steps: Iterable[Step] = ()) -> Trace:
        """The run that takes these steps from an initial state. It is replayed; ValueError says why it is no run."""
        steps = list(steps)
        if any(step.state.keys() != start.keys() for step in steps):
            raise ValueError("this is not a run of the model: its states do not all list the same variables")
        trace = Trace.from_states([dict(start), *(step.state for step in steps)], [step.inputs for step in steps])
        self._validate(trace, self.model)
        return trace

    def dead_end(self, reachable: bool = True, *, timeout: float | None = None) -> Trace | None:
        """A trace to a state with no successor, or None if there is none. With `reachable=False` it may start anywhere.

        Raises `PlanproofError` after `timeout` seconds, which is 60 by default.
        """
        with time_limit(DEFAULT_TIMEOUT if timeout is None else timeout):
            try:
                trace = self._stepper.to_dead_end(reachable, job_deadline())
            except OutOfTime:
                raise TimeLimitReached from None
        if trace is not None:
            replay(self.model if reachable else self._from_anywhere, trace)
        return trace

    def defines(self, state: Valuation, step: Step | None = None) -> State:
        """The DEFINEs that have one value in `state`. With a step from it, those that read inputs or `next`."""
        evaluator = Evaluator(state)
        if step is not None:
            evaluator.update(step.inputs)
            evaluator.update_next(step.state)
        wanted = (define for define in self.model.defines if bool(define.reads) == (step is not None))
        values = ((define.name, evaluator.value(define)) for define in wanted)
        return {name: value for name, value in values if isinstance(value, Value)}

    def reads(self, define: str) -> list[str]:
        """The variables that the DEFINE of that name reads."""
        return self._dependencies.read_by(define)

    def cone(self, spec: int) -> list[str]:
        """The variables that the spec of that number or a fairness constraint reads, and all that those depend on."""
        return [var.name for var in self._dependencies.cone(self.model.specs[spec])]

    @cached_property
    def _dependencies(self) -> Dependencies:
        return Dependencies(self.model)

    def _start_condition(self, where: str | None) -> int:
        if where is None:
            return TRUE
        refusal = "a condition on an initial state cannot read an input or next()"
        return self._stepper.in_state(self._read(where, READS_INPUT | READS_NEXT, refusal))

    def _step_condition(self, where: str | None, trans: str | None) -> int:
        stepper = self._stepper
        refusal = "this condition is about the state that a step reaches, so it cannot read next()"
        arriving = TRUE if where is None else stepper.on_arrival(self._read(where, READS_NEXT, refusal))
        return stepper.both(arriving, TRUE if trans is None else stepper.in_state(self._read(trans)))

    def _read(self, text: str, forbidden: int = 0, refusal: str = "") -> Expr:
        if text not in self._conditions:
            with located_in(text_source(text, _CONDITION)):
                spec = read_spec(self.model, text, "invar", _CONDITION)
                discharge_obligations(with_specs(self._from_anywhere, [spec]), None)
            assert isinstance(spec.formula, Atom)
            self._conditions[text] = spec.formula.value
        if self._conditions[text].reads & forbidden:
            raise InputError(Diagnostic(refusal, _CONDITION))
        return self._conditions[text]

    @staticmethod
    def _validate(trace: Trace, model: Model) -> None:
        """A fault here is the caller's, and not an engine's."""
        try:
            replay(model, trace)
        except InternalError as fault:
            raise ValueError(f"this is not a run of the model: {str(fault).partition(': ')[2]}") from None


def _variable(var: Var) -> Variable:
    match var.domain:
        case BooleanDomain():
            declared, size = "boolean", 2
        case RangeDomain(low, high):
            declared, size = f"{low}..{high}", high - low + 1
        case EnumDomain(values):
            declared, size = f"{{{', '.join(map(str, values))}}}", len(values)
        case WordDomain(width, _):
            declared, size = str(var.sort), 1 << width
    return Variable(var.name, var.role, declared, size)
