"""The failing run of a plan that branches: each step, each outcome, and each decision with its reason."""

from __future__ import annotations

from translator.failure import Event, Failure

#: A longer stretch keeps its start and its end.
_FIRST, _LAST = 10, 40


def story_lines(failure: Failure) -> list[str]:
    story, loop_start = failure.story, failure.loop_start
    digits = len(str(max([failure.step or 0, *[event.step or 0 for event in story]])))

    def lines(events: tuple[Event, ...]) -> list[str]:
        told = [_line(event, digits) for event in events if event.kind not in ("fork", "join")]
        if len(told) <= _FIRST + _LAST + 1:
            return told
        return [*told[:_FIRST], f"  {'':>{digits}}  ... {len(told) - _FIRST - _LAST:,} more", *told[-_LAST:]]

    if loop_start is not None:
        stem = lines(story[:loop_start])
        return [*stem, "and then, for ever:" if stem else "for ever:", *lines(story[loop_start:])]
    told = lines(story)
    if failure.kind == "rule" and failure.step:
        told[-1] = f">{told[-1][1:]}"
    elif failure.step:
        told.append(f"> {failure.step:>{digits}}  {failure.action}")
    return told


def _line(event: Event, digits: int) -> str:
    text = f"{event.agent}: " * bool(event.agent) + event.text
    if event.because:
        text += f", since {event.because}" if event.kind != "give up" else f", though {event.because}"
    if event.outcome:
        text += f"  -> {event.outcome}"
    if event.step is None and event.line:
        text += f"  (line {event.line})"
    return f"  {event.step or '':>{digits}}  {text}"
