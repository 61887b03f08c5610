"""The guard: a policy enforced while an agent runs, one call at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Lock

from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.agents.exclusion import Exclusive, Queue
from planproof.plans.findings import nearly_declared, with_warnings
from planproof.plans.result import VerifyResult
from planproof.reports.text.decision import call_feedback
from translator.documents.document import data_document
from translator.documents.json_nodes import parse_json
from translator.documents.node import NOTHING, Node
from translator.failure import Failure
from translator.simulate.session import Session, first_of
from translator.task import Domain, Problem, Step, Task, Untranslatable
from translator.taskfile.plan import single_call
from translator.timing.detect import refuse_time_and_ranges
from translator.tool_calls.reader import given_result, given_turn
from translator.tool_calls.results import with_result
from translator.tool_calls.transcript import Call, ToolResult


@dataclass(frozen=True, slots=True)
class Decision:
    """The guard's answer for one call. It is true if the call is allowed."""

    #: Why the call is refused: each rule that it breaks, and what it needs and lacks.
    failures: tuple[Failure, ...] = ()
    #: The warnings that it breaks. They refuse nothing.
    warnings: tuple[Failure, ...] = ()
    #: The rules that would be unfulfilled if the run ended with this call, or before it if it is refused.
    owed: tuple[str, ...] = ()

    @property
    def allowed(self) -> bool:
        """Whether the call may be made."""
        return not self.failures

    def __bool__(self) -> bool:
        return self.allowed

    def feedback(self) -> str:
        """A few plain sentences to hand back to the agent."""
        return call_feedback(self.failures, self.warnings, self.owed)


class Guard:
    """What `LoadedDomain.guard` returns. It follows one run; threads and async tasks may share it."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._task = Task(domain, problem, ())
        self._names = replace(domain, constants={**domain.constants, **problem.objects})
        with _as_input_error():
            refuse_time_and_ranges(self._task, "this is")
            self._session = Session(domain, problem, is_compiled=False)
        self._steps: list[Step] = []
        self._turns: list[str] = []
        self._found = list(self._session.start)
        self._lock = Lock()
        self._queue = Queue()

    def __repr__(self) -> str:
        return f"<Guard of {self._task.domain.name!r} after {len(self._steps):,} calls>"

    def user(self, text: object) -> None:
        """Note a turn of the user: its text, or its message."""
        with _as_input_error():
            words = text if isinstance(text, str) else given_turn(data_document(text, "<turn>"))
            with self._lock:
                self._session.user(words)
                self._turns.append(words)

    def check(self, call: object) -> Decision:
        """Judge a call as the next one, and change nothing. A call that cannot be read is refused."""
        step, _ = self._read(call)
        with self._lock, _as_input_error():
            found = self._session.check(step)
            return _decision(found, self._session.owed(not step.failed and all(each.warning for each in found)))

    def record(self, call: object, result: object = None, *, failed: bool | None = None) -> Decision:
        """Note that a call was made, allowed or not, and judge it.

        `result` is its text, its data, its message, or the exception that it raised. Whether it failed is told by
        the message's marks and the policy's `fails`, unless `failed` says. A failed call changes nothing.
        """
        step, read = self._read(call)
        with _as_input_error():
            if isinstance(result, BaseException):
                outcome = ToolResult(None, True, NOTHING)
            elif result is None and read is not None and read.result is not None:
                outcome = read.result
            else:
                outcome = given_result(data_document(result, "<result>"), read.id if read else "")
            step = with_result(step, outcome, self._names, failed)
            with self._lock:
                found = self._session.record(step)
                self._steps.append(step._replace(turns=tuple(self._turns)))
                self._turns.clear()
                self._found += found
                return _decision(found, self._session.owed())

    def exclusive(self) -> Exclusive:
        """For `with` or `async with`, around a call's check, run and record: no other such block runs meanwhile.

        Without it, two calls that run at once may each be allowed, where only one of them should be.
        """
        return Exclusive(self._queue)

    def finish(self) -> VerifyResult:
        """The verdict on the run so far, with the goal and what is still owed. The run may yet go on."""
        with self._lock, _as_input_error():
            found = [*self._found, *self._session.finish()]
            task = replace(self._task, plan=tuple(self._steps), last_turns=tuple(self._turns))
        failures = tuple(failure for failure in found if not failure.warning)
        result = VerifyResult("invalid" if failures else "valid", failure=first_of(found), failures=failures, task=task)
        result = replace(result, warnings=tuple(nearly_declared(task)))
        return with_warnings(result, [failure for failure in found if failure.warning])

    def _read(self, call: object) -> tuple[Step, Call | None]:
        if isinstance(call, Step):
            return call._replace(turns=()), None
        try:
            return single_call(_document(call), self._names)
        except InputError as error:
            return Step("", text="the call", fault=error.diagnostic.message), None
        except Untranslatable as doubt:
            return Step("", text="the call", fault=doubt.reason), None


def _document(call: object) -> Node:
    is_json = isinstance(call, str) and call.lstrip().startswith(("{", "["))
    return parse_json(Source(str(call), "<call>")) if is_json else data_document(call, "<call>")


def _decision(found: Sequence[Failure], owed: Sequence[str]) -> Decision:
    failures = tuple(each for each in found if not each.warning)
    return Decision(failures, tuple(each for each in found if each.warning), tuple(owed))


@contextmanager
def _as_input_error() -> Iterator[None]:
    """A guard has no third answer."""
    try:
        yield
    except Untranslatable as doubt:
        raise InputError.at(None, f"the guard cannot follow this run: {doubt.reason}", "unsupported") from None
