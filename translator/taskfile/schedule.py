"""Clock time in a task file: how long actions take, when steps start, opening hours and deadlines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from translator.documents.node import NOTHING, Node
from translator.expressions import Constant, Expression
from translator.task import Action, Domain, Fact, Number, Span, Step, Window
from translator.taskfile.language.conditions import Scope, all_of
from translator.taskfile.language.effects import read_effects
from translator.taskfile.language.expressions import read_expression
from translator.timing.clock_time import DAY, WEEK, as_duration, has_date, read_duration, read_time
from translator.values import number

SPAN_KEYS = ("takes", "throughout", "at_start", "uses")
TIME_KEYS = ("start", "duration", "end")

_WEEKDAYS = {name[:length].lower(): place for place, name in enumerate(WEEK) for length in (3, None)}
_WINDOW = re.compile(r"(?P<days>[a-z][a-z ,–-]*+)?(?P<start>(?:\d{4}-\d\d-\d\d)?[^–-]+?)(?:[–-]| to )(?P<end>.+)")
_BETWEEN_WINDOWS = re.compile(r"(?:(?<=\d)|(?<=[ap]m)|(?<=noon)|(?<=night)) ?[,;] *")
_HALF_DAY = re.compile(r"[1-9]:\d\d")
_A_DURATION = "a duration such as 90 min or 1h 30m"


def timed_scope(fields: Mapping[str, Node], scope: Scope) -> Scope:
    """An action that takes time may read its step's `start`, `end` and `duration`. Declared names come first."""
    if fields.keys().isdisjoint(SPAN_KEYS):
        return scope
    taken = {*scope.bound, *scope.symbols.predicates, *scope.symbols.data, *scope.symbols.objects}
    kinds = {"start": None, "end": None, "duration": "duration"}
    return scope.opening({name: kind for name, kind in kinds.items() if name not in taken})


def with_span(action: Action, fields: Mapping[str, Node], scope: Scope) -> Action:
    """`effects` come at the end."""
    if fields.keys().isdisjoint(SPAN_KEYS):
        return action
    parameters = {parameter.name[1:]: parameter.name for parameter in action.parameters}
    uses = [parameters.get(item.text(), item.text()) for item in fields.get("uses", NOTHING).items()]
    span = Span(
        limits=tuple([limit for item in fields.get("takes", NOTHING).items() for limit in _limits(item, scope)]),
        invariant=all_of(scope.conditions(fields.get("throughout", NOTHING))),
        effects=action.effects,
        uses=tuple(uses) if "uses" in fields else None,
    )
    return action._replace(effects=read_effects(fields.get("at_start", NOTHING), scope), span=span)


def _limits(node: Node, scope: Scope) -> Iterator[tuple[str, Expression]]:
    text = node.text().strip()
    ends = [read_duration(part) for part in text.split(" to ")]
    if len(ends) == 2 and ends[0] is not None and ends[1] is not None:
        yield from ((">=", Constant(as_duration(ends[0]))), ("<=", Constant(as_duration(ends[1]))))
        return
    sign = ">=" if text.startswith("at least ") else "<=" if text.startswith("at most ") else "="
    rest = text if sign == "=" else text.split(" ", 2)[2]
    if (minutes := read_duration(rest)) is not None:
        yield sign, Constant(as_duration(minutes))
    elif re.fullmatch(r"[\d.][\w .:]*", rest):
        raise node.error(f"expected {_A_DURATION}, perhaps after `at least` or `at most`, or 1 h to 2 h", "value")
    else:
        blanked = replace(node, value=node.text().replace(text, rest.rjust(len(text))))
        yield sign, read_expression(blanked, scope.at(blanked))


def with_time(step: Step, node: Node, domain: Domain) -> Step:
    given = {key: value for key in TIME_KEYS if (value := node.get(key)) is not None}
    if "start" in given and node.get("after"):
        raise given["start"].error("a step has a `start`, or else starts `after` others; remove one of the two")
    if len(given) == len(TIME_KEYS) or given.keys() == {"end"}:
        raise given["end"].error("`end` goes with either a `start` or a `duration`")
    read = (time_of, _duration_of) if domain.case_sensitive else (_number_of, _number_of)
    start, end = [read[0](given[key]) if key in given else None for key in ("start", "end")]
    duration = read[1](given["duration"]) if "duration" in given else None
    if end is not None and duration is not None:
        start = end - duration
    elif end is not None and start is not None:
        _refuse_half_days(given["start"].text(), given["end"].text(), given["end"])
        duration = (_next_after(start, end, given["end"]) if domain.case_sensitive else end) - start
    if min(start or 0, duration or 0) < 0:
        raise given.get("end", node).error("this step ends before it starts, or starts before the first day", "value")
    return step._replace(start=start, duration=duration)


def time_of(node: Node) -> Number:
    """A duration is a time too, counted from 00:00, as in a recipe."""
    found = read_time(node.text())
    found = read_duration(node.text()) if found is None and ":" not in node.text() else found
    if found is None:
        zoned = re.search(r"\d:\d\d ?(?:Z|[-+]\d\d:?\d\d|[A-Z]{3,4})$", node.text())
        advice = "write all times in one zone, and leave it out" if zoned else "write 09:30 or 2026-05-04 09:30"
        raise node.error(f"{node.text()!r} is not a time; {advice}", "value")
    return found


def _duration_of(node: Node) -> Number:
    if (found := read_duration(node.text())) is None:
        raise node.error(f"expected {_A_DURATION}, found {node.text()!r}", "value")
    return found


def _number_of(node: Node) -> Number:
    try:
        return number(node.text())
    except ValueError:
        raise node.error(f"a time in a PDDL domain is a number, not {node.text()!r}", "value") from None


def _next_after(start: Number, end: Number, node: Node) -> Number:
    """An end with no date is the next such time, so 22:00 to 06:00 is a night."""
    if has_date(end) and not has_date(start):
        raise node.error("the end has a date and the start has none; give the start its date", "value")
    if has_date(end) or (end > DAY and not has_date(start)):
        return end
    end += start // DAY * DAY
    return end + DAY if end < start else end


def _refuse_half_days(start: str, end: str, node: Node) -> None:
    """9:00 to 5:00 is hardly twenty hours."""
    first, last = read_time(start), read_time(end)
    if _HALF_DAY.fullmatch(end.strip()) and first is not None and last is not None and last < first % DAY < 13 * 60:
        raise node.error(f"{end.strip()} may be in the morning or the afternoon; add am or pm", "value")


def read_windows(fact: Fact, node: Node) -> Iterator[Window]:
    """In `Mon 09:00-12:00, 13:00-17:00`, the day goes for both."""
    for item in node.items():
        days = None
        for text in _BETWEEN_WINDOWS.split(item.text().strip().lower()):
            match = _WINDOW.fullmatch(text)
            start, end = _ends(match["start"].strip(), match["end"].strip(), item) if match else (None, None)
            if match is None or start is None or end is None or (match["days"] and has_date(start)):
                raise item.error("write hours as 09:00-17:00, Mon-Fri 09:00-17:00 or 2026-05-04 09:00-17:00", "value")
            if (end := _next_after(start, end, item)) <= start:
                raise item.error("these hours end no later than they start; a whole day is 00:00-24:00", "value")
            if days == "" and not has_date(start) and not match["days"]:
                raise item.error("give each of these hours its date", "value")
            days = "" if has_date(start) else match["days"] or days or "mon-sun"
            yield Window(fact, start, end, _days(days, item) if days else None)


def _ends(start: str, end: str, node: Node) -> tuple[Number | None, Number | None]:
    """The `pm` of 1:00-5:00pm goes for both ends, and that of 9-5pm does not."""
    _refuse_half_days(start, end, node)
    last = read_time(end)
    if last is not None and end.endswith(("am", "pm")):
        halves = [time for half in ("am", "pm") if (time := read_time(f"{start} {half}")) is not None]
        if halves and not re.search(r"(?:^| )0\d(?::\d\d)*$", start):
            return min(halves, key=lambda time: (last - time) % DAY or DAY), last
    return read_time(start), last


def _days(text: str, node: Node) -> frozenset[int]:
    days: set[int] = set()
    for part in text.split(","):
        names = [name.strip() for name in re.split("[–-]| to ", part)]
        if len(names) > 2 or any(name not in _WEEKDAYS for name in names):
            raise node.error(f"{part.strip()!r} is not a day, such as Mon, or a run of days, such as Mon-Fri", "value")
        first, last = _WEEKDAYS[names[0]], _WEEKDAYS[names[-1]]
        days.update([(first + later) % 7 for later in range((last - first) % 7 + 1)])
    return frozenset(days)
