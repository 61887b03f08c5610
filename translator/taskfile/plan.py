"""A plan's steps, and the order among them."""

from __future__ import annotations

import re
from bisect import bisect_right
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from typing import NamedTuple

from kripke.deadline import check_time
from kripke.text.limits import deep_recursion
from kripke.text.suggestions import did_you_mean
from translator.documents.node import NOTHING, Node
from translator.plan_text.steps import check_numbers, plan_items, step_from_call, step_from_text
from translator.task import Domain, Flow, Step
from translator.taskfile.schedule import TIME_KEYS, with_time
from translator.timing.detect import has_spans
from translator.tool_calls.agent_text import check_agent_text
from translator.tool_calls.reader import TranscriptReader, is_bare_call, is_foreign, paired_message
from translator.tool_calls.results import NO_RESULT, with_result
from translator.tool_calls.shapes import ARGUMENT_KEYS, IN_REQUEST, check_keys, doubt, is_log_entry, text_at
from translator.tool_calls.transcript import Call, ToolResult, Transcript

_NAME_KEYS = ("action", "name", "tool")
STEP_KEYS = (
    *_NAME_KEYS,
    *ARGUMENT_KEYS,
    "id",
    "after",
    "agent",
    "quote",
    "description",
    "malformed",
    "failed",
    "result",
    *TIME_KEYS,
)

#: The key that each form of a plan that branches is known by.
_CONTROL_KEYS = ("if", "while", "repeat", "choose", "for", "wait", "stop", "define", "call", "graph")

#: Steps, counted from 1.
Steps = tuple[int, ...]


def control_form(node: Node) -> str | None:
    """Which of the forms of `flow` an item is, if any. A step or a message may have a field of such a name."""
    if not isinstance(node.value, dict) or node.value.keys().isdisjoint(_CONTROL_KEYS):
        return None
    if is_foreign(node) or not node.value.keys().isdisjoint((*_NAME_KEYS, "messages", "contents")):
        return None
    return next(key for key in node.value if key in _CONTROL_KEYS)


def has_control(plan: Node) -> bool:
    pending = [plan]
    for node in pending:
        if isinstance(node.value, list):
            pending += node.value
        elif isinstance(node.value, dict):
            if control_form(node):
                return True
            pending += (node.get("parallel") or NOTHING).items()
            if (agents := node.get("agents")) and isinstance(agents.value, dict):
                pending += [steps for _, steps in agents.entries()]
    return False


class Plan(NamedTuple):
    """The fields of a `Task` that its plan gives."""

    steps: tuple[Step, ...]
    flow: Flow | None = None
    last_turns: tuple[str, ...] = ()


def plan_from_node(node: Node, domain: Domain) -> tuple[Step, ...]:
    """One item of a plan that branches. It is read by itself, so nothing in it may bear on another."""
    steps, _, last_turns = whole_plan(node, domain)
    if last_turns:
        raise doubt(
            node.items()[0], "in a plan that branches, a turn of the user must be in one item with its next step"
        )
    return steps


@deep_recursion()
def whole_plan(node: Node, domain: Domain) -> Plan:
    plan = _Plan(domain, node)
    items = plan_items(node, domain)
    if any(isinstance(item.value, dict) and item.value.keys() & {"after", "agent"} for item in items):
        latest: dict[str, Steps] = {}
        for item in items:
            agent = item.get("agent")
            done = plan.add(item, latest.get(agent.text(), ()) if agent else (), None)
            if agent:
                latest[agent.text()] = done
    else:
        plan.add_in_order(items, (), None)
    return Plan(plan.finish(), None, plan.last_turns)


def single_call(node: Node, domain: Domain) -> tuple[Step, Call | None]:
    """One call, in any form that a plan may hold it in. Its result, if it comes with one, is not read yet."""
    plan = _Plan(domain, node)
    plan.add(node, (), None)
    if len(plan.steps) != 1:
        raise node.error(f"expected one call, found {len(plan.steps)}; pass each call by itself")
    return plan.steps[0]._replace(after=None, where=None), plan.calls.get(0)


class _Plan:
    """Each `add` is given the steps that come before, and returns those that what follows must wait for."""

    def __init__(self, domain: Domain, document: Node) -> None:
        self.domain = domain
        self.steps: list[Step] = []
        self.nodes: list[Node] = []
        self.concurrent_calls = False
        self.reader = TranscriptReader(document)
        #: The steps that a result may answer, by their place in `steps`.
        self.calls: dict[int, Call] = {}
        #: The steps that are written with a task file's own keys, and not as tool calls.
        self.written: list[int] = []
        #: What the user said after the last step. It is known once the plan is finished.
        self.last_turns: tuple[str, ...] = ()
        #: How many of the transcript's events come before each step.
        self.places: list[int] = []

    def add_in_order(self, items: list[Node], before: Steps, agent: str | None) -> Steps:
        check_numbers(items)
        # OpenAI's responses and MCP list the calls of one turn side by side, with no message around them.
        for together, run in groupby(items, lambda item: self.concurrent_calls and is_bare_call(item)):
            if together:
                before = self._add_calls(Node(list(run), NOTHING.source), before, agent)
            else:
                for item in run:
                    before = self.add(item, before, agent)
        return before

    def add(self, node: Node, before: Steps, agent: str | None) -> Steps:
        node = paired_message(node, self.domain.actions) or node
        if isinstance(node.value, list):
            return self.add_in_order(node.value, before, agent)
        if not isinstance(node.value, dict):
            return self._append(step_from_text(node.text(), self.domain), node, before, agent)
        if form := control_form(node):
            raise node.error(f"`{form}` cannot stand here; only a plan that is verified with its problem may branch")
        if "agents" in node.value:
            branches = node.fields(("agents",))["agents"].entries()
            return _joined([self.add(steps, before, name.text()) for name, steps in branches if steps.value], before)
        if "parallel" in node.value:
            branches_of_one = node.fields(("parallel",))["parallel"].items()
            return _joined([self.add(branch, before, agent) for branch in branches_of_one], before)
        if messages := node.get("messages") or node.get("contents"):
            check_keys(node, IN_REQUEST, "messages" if node.get("messages") else "contents")
            setting, outer = node.get("parallel_tool_calls"), self.concurrent_calls
            self.concurrent_calls = setting.boolean() if setting else outer
            done = self.add(messages, before, agent)
            self.concurrent_calls = outer
            return done
        if is_foreign(node):
            return self._add_calls(node, before, agent)
        step = self._step(node)
        self.written.append(len(self.steps))
        arguments = next(filter(None, map(node.get, ARGUMENT_KEYS)), None)
        result = ToolResult(node.get("result"), False, node) if "result" in node.value else None
        call = self.calls[len(self.steps)] = Call(step.action, arguments, node, text_at(node, "id"), result)
        call.expects_result = not node.get("action")
        self.reader.transcript.add_call(call)
        return self._append(step, node, before, agent)

    def _add_calls(self, node: Node, before: Steps, agent: str | None) -> Steps:
        ends = [before]
        for call in self.reader.read(node):
            self.calls[len(self.steps)] = call
            step = step_from_call(call.name, call.arguments, self.domain)
            ends.append(self._append(step, call.node, before if self.concurrent_calls else ends[-1], agent))
        return _joined(ends[1:], before) if self.concurrent_calls else ends[-1]

    def _step(self, node: Node) -> Step:
        fields = node.fields((*STEP_KEYS, *[key.text() for key, value in node.entries() if is_log_entry(key, value)]))
        names = [fields[key] for key in _NAME_KEYS if key in fields]
        given = [fields[key] for key in ARGUMENT_KEYS if key in fields]
        if len(names) != 1 or len(given) > 1:
            raise node.error("a step has one `action` and at most one `arguments`")
        name = names[0].text()
        step = step_from_call(name, given[0], self.domain) if given else step_from_text(name, self.domain)
        if quote := node.get("quote"):
            step = step._replace(text=quote.text())
        if failed := node.get("failed"):
            step = step._replace(failed=failed.boolean())
        return step._replace(fault=fault.text()) if (fault := node.get("malformed")) else step

    def _append(self, step: Step, node: Node, before: Steps, agent: str | None) -> Steps:
        check_time()
        if named := node.get("agent"):
            agent = named.text()
        self.steps.append(step._replace(where=node.where, after=before, agent=agent))
        self.nodes.append(node)
        self.places.append(len(self.reader.transcript.events))
        return (len(self.steps),)

    def finish(self) -> tuple[Step, ...]:
        transcript = self.reader.finish()
        check_agent_text(transcript, self.steps, self.domain)
        self._add_results(transcript)
        # A log also says how long a call took, so a duration alone does not make a plan timed.
        if has_spans(self.domain) or any(
            self.nodes[index].get(key) for index in self.written for key in ("start", "end")
        ):
            for index in self.written:
                self.steps[index] = with_time(self.steps[index], self.nodes[index], self.domain)
        numbers: dict[str, list[int]] = {}
        for number, node in enumerate(self.nodes, 1):
            if label := node.get("id"):
                numbers.setdefault(label.text(), []).append(number)
        waits: dict[int, set[int]] = {}
        for number, (step, node) in enumerate(zip(self.steps, self.nodes, strict=True), 1):
            named = [self._number(item, numbers) for item in (node.get("after") or NOTHING).items()]
            waits[number] = {*(step.after or ()), *named}
        self._refuse_cycle(waits)
        in_a_row = all(earlier == {number - 1} - {0} for number, earlier in waits.items())
        if self.domain.on_user:
            self._add_turns(transcript, in_a_row)
        return tuple(
            step._replace(after=None if in_a_row else tuple(sorted(waits[number])))
            for number, step in enumerate(self.steps, 1)
        )

    def _add_results(self, transcript: Transcript) -> None:
        is_log = transcript.is_log
        for index, call in self.calls.items():
            check_time()
            step = self.steps[index]
            if not (call.name or call.result):
                raise call.node.error("this call has no name; if it is a piece of a stream, add the pieces up first")
            if call.result:
                self.steps[index] = with_result(step, call.result, self.domain)
            elif is_log and call.expects_result and self.domain.knows_failure(step.action):
                self.steps[index] = step._replace(failed=True, result=NO_RESULT)

    def _add_turns(self, transcript: Transcript, in_a_row: bool) -> None:
        """Each of the user's turns goes to the first step after it."""
        place_of = {event: place for place, event in enumerate(transcript.events, 1) if isinstance(event, Call)}
        places = [place_of.get(self.calls.get(index), place) for index, place in enumerate(self.places)]  # type: ignore[arg-type]
        turns: dict[int, list[str]] = {}
        for place, event in enumerate(transcript.events):
            if not isinstance(event, Call) and event.speaker == "user":
                if not in_a_row:
                    raise doubt(event.node, "the user's turns cannot be placed among steps that run in any order")
                turns.setdefault(bisect_right(places, place), []).append(event.text)
        self.last_turns = tuple(turns.pop(len(self.steps), ()))
        for index, said in turns.items():
            self.steps[index] = self.steps[index]._replace(turns=tuple(said))

    def _number(self, reference: Node, numbers: dict[str, list[int]]) -> int:
        """The step with this `id`, or else at this place in the plan."""
        text = reference.text()
        if len(numbers.get(text, ())) > 1:
            raise reference.error(f"several steps have the id {text!r}; give each its own", "name")
        if text in numbers:
            return numbers[text][0]
        by_place = re.fullmatch("[0-9]{1,9}", text) and not any(label.isdigit() for label in numbers)
        if by_place and 1 <= int(text) <= len(self.steps):
            return int(text)
        hint = did_you_mean(text, numbers, "name a step by its `id`, or by its number, counted from 1")
        raise reference.error(f"there is no step {text!r}{hint}", "name")

    def _refuse_cycle(self, waits: dict[int, set[int]]) -> None:
        if all(earlier < number for number, earlier_steps in waits.items() for earlier in earlier_steps):
            return
        try:
            TopologicalSorter(waits).prepare()
        except CycleError as error:
            cycle = error.args[1]
            message = f"steps wait for each other in a circle ({' before '.join(map(str, cycle))}); remove one `after`"
            raise self.nodes[cycle[0] - 1].error(message, "value") from None


def _joined(ends: list[Steps], before: Steps) -> Steps:
    return tuple(dict.fromkeys(number for end in ends for number in end)) or before
