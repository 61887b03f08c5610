"""What was said and called, in order, with each call's result."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from translator.documents.node import Node
from translator.tool_calls.shapes import doubt


class ToolResult(NamedTuple):
    #: Text or data, as it was written.
    value: Node | None
    #: It is marked as an error.
    failed: bool
    node: Node


@dataclass(slots=True, eq=False)
class Call:
    name: str
    #: As they were written: a mapping, a list, or JSON text.
    arguments: Node | None
    node: Node
    id: str = ""
    result: ToolResult | None = None
    #: Calls that one message makes have the same number.
    message: int = 0
    #: False for a step of a task file, and for a tool that the provider runs, whose result a log need not show.
    expects_result: bool = True

    @property
    def failed(self) -> bool:
        return self.result is not None and self.result.failed


class Turn(NamedTuple):
    """The text of one message. An agent's comes after the calls of that message."""

    speaker: Literal["user", "agent"]
    text: str
    node: Node
    calls: tuple[Call, ...] = ()


class Transcript:
    def __init__(self) -> None:
        self.events: list[Turn | Call] = []
        #: The calls that have no result yet, each with its round. A result ends a round.
        self._waiting: dict[Call, int] = {}
        self._round = 0
        self._waiting_with_id: dict[str, list[Call]] = {}
        self._last_with_id: dict[str, Call] = {}
        #: The ids of results that answered no call.
        self._unasked: set[str] = set()
        #: For each result that only its place ties to a call: that call, then the others that it would fit.
        self._guesses: list[list[Call]] = []
        self._guessed: set[Call] = set()

    @property
    def calls(self) -> list[Call]:
        return [event for event in self.events if isinstance(event, Call)]

    @property
    def is_log(self) -> bool:
        """Whether calls have been run, and not only planned."""
        return any(call.result for call in self.calls)

    def add_call(self, call: Call) -> None:
        if call.id in self._unasked:
            raise doubt(call.node, f"the call {call.id!r} comes after its result; list the messages oldest first")
        self.events.append(call)
        self._last_with_id[call.id] = call
        if call.result is None:
            self._waiting[call] = self._round
            self._waiting_with_id.setdefault(call.id, []).append(call)

    def add_result(self, result: ToolResult, call_id: str, name: str) -> None:
        """It answers the first waiting call that fits its id and name, in the latest round that has one."""
        self._round += 1
        known = self._last_with_id.get(call_id) if call_id else None
        waiting = self._waiting_with_id.get(call_id if known else "", []) if call_id else list(self._waiting)
        if fitting := [call for call in waiting if name in ("", call.name)] or (waiting if known else []):
            call, *rivals = (each for each in fitting if self._waiting[each] == self._waiting[fitting[-1]])
            call.result = result
            del self._waiting[call]
            self._waiting_with_id[call.id].remove(call)
            if rivals and call not in self._guessed:
                self._guesses.append([call, *rivals])
                self._guessed.update(rivals)
        elif known and known.failed != result.failed:
            raise doubt(result.node, f"the call {call_id!r} has two results, and only one of them is an error")
        elif not known and (result.failed or name):
            what = f"result of {name!r}" if name else "error"
            raise doubt(result.node, f"this {what} answers no call before it, so a call may be missing")
        elif call_id and not known:
            self._unasked.add(call_id)

    def settle_pairing(self) -> None:
        """Where there are too few results for calls that look alike, they answer the latest messages."""
        for alike in self._guesses:
            results = [call.result for call in alike if call.result]
            if len(results) == len(alike):
                continue
            if error := next((result for result in results if result.failed), None):
                raise doubt(error.node, "this error could answer any of several calls; give each call its own id")
            first = alike[-len(results)].message
            for call in alike:
                call.result = results.pop(0) if results and call.message >= first else None
