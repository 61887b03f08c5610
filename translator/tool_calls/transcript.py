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
        #: Each error that only its place ties to a call, with the other calls that it would fit.
        self._guesses: list[tuple[ToolResult, list[Call]]] = []

    @property
    def calls(self) -> list[Call]:
        return [event for event in self.events if isinstance(event, Call)]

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
            if result.failed and rivals:
                self._guesses.append((result, rivals))
        elif known and known.failed != result.failed:
            raise doubt(result.node, f"the call {call_id!r} has two results, and only one of them is an error")
        elif not known and (result.failed or name):
            what = f"result of {name!r}" if name else "error"
            raise doubt(result.node, f"this {what} answers no call before it, so a call may be missing")
        elif call_id and not known:
            self._unasked.add(call_id)

    def check_pairing(self) -> None:
        for result, rivals in self._guesses:
            if any(call.result is None for call in rivals):
                raise doubt(result.node, "this error could answer any of several calls; give each call its own id")
