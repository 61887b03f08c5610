"""The agent's text is not read as steps, so it must not hold any."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from translator.documents.node import Node
from translator.plan_text.steps import step_from_text
from translator.reading.mentions import named_actions
from translator.task import Domain, Step, Untranslatable
from translator.tool_calls.calls import plain_arguments
from translator.tool_calls.shapes import ARGUMENT_KEYS, NAME_KEYS, doubt
from translator.tool_calls.transcript import Call, Transcript, Turn

#: How models write a call to any tool when the server does not parse it.
_MARKUP = re.compile(
    r"<[|｜]?(?:\w+:)?(?:function[=_ >]|tool[_▁ -]?(?:call|use|code)|invoke\b|python_tag|use_mcp_tool)"
    r"|\[TOOL_CALLS?\]|\bto=functions\.|```tool_(?:code|call)|^[ \t*]*Action[ _]Input\b"
    rf"""|["'](?:{"|".join(NAME_KEYS)}|action|function)["']\s*:\s*["'][^"']*["']\s*,"""
    rf"""\s*["'](?:{"|".join(ARGUMENT_KEYS)})["']\s*:""",
    re.IGNORECASE | re.MULTILINE,
)
_TAGGED_CALL = re.compile(r"<function=([^<>]+)>([^<]*+(?:<(?!/?function)[^<]*+)*+)</function>")
_EXCERPT = 60


def check_agent_text(transcript: Transcript, steps: Sequence[Step], domain: Domain) -> None:
    """Raises Untranslatable where the agent writes a step that is not among `steps`, or ends by naming one."""
    turns = [event for event in transcript.events if isinstance(event, Turn) and event.speaker == "agent"]
    if not turns:
        return
    if domain.fails is not None and transcript.is_log:
        _check_log(turns)
        return
    names = "|".join(map(re.escape, sorted(domain.actions, key=len, reverse=True))) or "(?!)"
    made = {(step.action, step.arguments) for step in steps}
    for turn in turns:
        for written in _written_calls(_without_echoes(turn), names, made, domain):
            raise _written(turn, written)
    # Where calls follow, talk of an action is talk. After the last call, it may be the rest of the plan.
    calls = transcript.calls
    called = {call.name.lower() for call in calls}
    mention = rf"(?i)(?<![^\W_])({names})(?![^\W_])"
    if all(call.result for call in calls):
        # In the log of a finished run, "the `pay` function" is a remark about a tool.
        mention += r"(?!`? (?:function|tool)\b)"
    for event in reversed(transcript.events):
        if isinstance(event, Call):
            return
        if event.speaker == "agent" and not event.calls:
            named = re.findall(mention, event.text) if calls else named_actions(event.text, domain)
            if action := next((name for name in named if name.lower() not in called), None):
                advice = "if that is a step, pass it as a tool call, and otherwise leave the message out"
                raise doubt(event.node, f"this message names {action!r}, which is never called; {advice}")


def _check_log(turns: Sequence[Turn]) -> None:
    """A domain that can tell a failed call is a policy for logs, in which talk of a tool does nothing.

    But markup that gave rise to no call may have been run by a framework that reads text. Tags were not, if the log
    shows that those which are run become calls.
    """
    parses_tags = any(turn.calls and _without_echoes(turn) != turn.text for turn in turns)
    for turn in turns:
        for found in () if turn.calls else _MARKUP.finditer(turn.text):
            if not (parses_tags and found[0] == "<function="):
                raise _written(turn, turn.text[found.start() :].strip().split("\n")[0])


def _written(turn: Turn, text: str) -> Untranslatable:
    advice = "pass it as a tool call, or as a step of the plan"
    return doubt(turn.node, f"a call is written as text ({text[:_EXCERPT]!r}); {advice}")


def _without_echoes(turn: Turn) -> str:
    """Some servers leave the tags that they parsed in the text. Once its calls are answered, the rest never ran."""
    tags = _TAGGED_CALL.findall(turn.text)
    calls = {(call.name, plain_arguments(call.arguments)) for call in turn.calls} if tags else set()
    parsed = [(name, plain_arguments(Node(arguments, turn.node.source))) in calls for name, arguments in tags]
    if all(parsed) or (any(parsed) and all(call.result for call in turn.calls)):
        return _TAGGED_CALL.sub("", turn.text)
    return turn.text


def _written_calls(text: str, names: str, made: set[tuple[str, tuple[str, ...]]], domain: Domain) -> Iterator[str]:
    as_data = rf"""(?im)[:\[{{,]\s*["'](?:{names})["']\s*[:,\]}}]|<(?:{names})[\s/>]"""
    as_field = rf"(?im)^[\s*-]*+(?:action|tool|function|call|name)[ \d*]*:[\s*`\"']*+(?:{names})(?![\w-])"
    for pattern in (_MARKUP, as_data, as_field):
        if found := re.search(pattern, text):
            yield text[found.start() :].strip().split("\n")[0]
    lines = [line for line in text.split("\n") if re.search(names, line)]
    for written in [*re.findall(rf"(?<![\w-])(?:{names})\([^()]*+\)?", text), *lines]:
        step = step_from_text(written.replace("**", "").replace("`", "").rstrip(" .;,"), domain)
        action = domain.actions.get(step.action)
        is_step = action and (written.startswith(f"{action.name}(") or len(action.parameters) == len(step.arguments))
        if is_step and (step.fault or (step.action, step.arguments) not in made):
            yield written.strip()
