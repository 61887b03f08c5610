"""A plan file, as planners and people write them."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import groupby, pairwise

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError, Location
from kripke.text.source import Source
from translator.reading.wrapping import is_markdown_file, locate
from translator.task import Domain, Number, Step
from translator.values.conversion import simplest

#: Steps in parentheses, time stamps and comments, with nothing that could be Markdown.
_PLANNERS_OWN = re.compile(
    r"(?:[ \t]*+(?:[\d./]++(?:e-?\d++)?[ \t]*+:[ \t]*+)?"
    r"(?:\((?:[\w \t().:\[\]]|\b-|(?<=\d)/(?=\d))*+)?(?:;.*+)?(?:\n|\Z))*+"
)
_NUMBER = r"\d{1,300}+/[1-9]\d{0,300}+|(?:\d{1,300}+(?:\.\d{0,300}+)?|\.\d{1,300}+)(?:e[-+]?\d\d?)?"
#: A duration in brackets, perhaps with a cost, or a comment.
_ASIDE = re.compile(
    rf"\[[ \t]*+(?:d:[ \t]*+)?(?:(?P<duration>{_NUMBER})(?=[ \t]*+[;\]]))?(?:[ \t\d.;:]|[dc]:)*+\]|;.*", re.IGNORECASE
)
_LABEL = rf"(?:(?P<time>{_NUMBER})[ \t]*+:[ \t]*+)?"
_WORD = r"[^\s(),:`\[\]]++"
_COST = r"(?:[ \t]++\([\d.]++\))?"
_STEP = re.compile(
    rf"""{_LABEL}
    (?: \( (?P<lisp>[^():]*+) \)
      | (?P<call>{_WORD}\([^():]*+)\)
      | (?P<bare>{_WORD}(?:[ \t]++{_WORD})*+) (?={_COST}[ \t]*+$)
    ){_COST}[ \t,]*+""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_SPACE = re.compile(r"\s*+")
_OUTER_LIST = re.compile(r"\A(\s*+)\((?::plan\b)?(?=\s*+\()(.*)\)(?=\s*+\Z)", re.IGNORECASE | re.DOTALL)
#: What ENHSP and LPG print: the line before the plan, the plan, and the line after it.
_LOG = re.compile(
    r"^(?:Found Plan:|[ \t]*+Time: \(ACTION\) \[action Duration; action Cost\])[ \t]*+\n"
    r"(?P<plan>(?:[ \t]*+(?:[\d(].*+)?\n)*+)(?:Plan-Length:|Solution (?:number|found):)",
    re.MULTILINE,
)
_STEP_LINE = re.compile(r"^[ \t]*+(?:[\d.]++:[ \t]*+)?\(.*\)[ \t]*+(?:\[.*)?$", re.MULTILINE)
_NO_ACTIONS = Domain("", {}, {})
_SHAPE = "write a step as (action argument ...), and start a comment with ';'"


def read_plan(source: Source, domain: Domain = _NO_ACTIONS) -> tuple[Step, ...]:
    """Steps are sorted by their time stamps, and those that share one may happen in any order.

    The domain tells a step from the prose round it, which must name none of its actions.
    """
    source = _out_of_log(source)
    is_plain = not is_markdown_file(source) and _PLANNERS_OWN.fullmatch(source.text)
    written = source.text if is_plain else _steps_alone(source, domain)
    text = _ASIDE.sub(lambda match: " " * len(match[0]), written)
    source = Source(text, source.name)
    if define := re.match(r"\s*+(\(\s*+define\s*+\()", text, re.IGNORECASE):
        raise InputError.at(locate(source, define.start(1)), "this is a domain or a problem, not a plan", "syntax")
    text = _OUTER_LIST.sub(lambda match: match[1] + " " * (match.start(2) - match.end(1)) + match[2], text)
    steps, bare = [], []
    line, line_start, position, counted = 1, 0, 0, 0
    while (space := _SPACE.match(text, position)) and (start := space.end()) < len(text):
        check_time()
        if newlines := text.count("\n", counted, start):
            line, line_start = line + newlines, text.rfind("\n", counted, start) + 1
        counted, where = start, Location(source.name, line, start - line_start + 1)
        match = _STEP.match(text, start)
        if match is None:
            raise InputError.at(where, f"this is not a step; check its parentheses, {_SHAPE}", "syntax")
        step = _step(match["lisp"] or match["call"] or match["bare"] or "", where)
        aside = _ASIDE.search(written, match.end(match.lastgroup or 0), match.end())
        steps.append(step._replace(start=_exact(match["time"]), duration=_exact(aside and aside["duration"])))
        if match["bare"]:
            bare.append(steps[-1])
        # LPG prints a stray parenthesis after each duration.
        position = match.end() + bool(aside and aside.end() == match.end() and text.startswith(")", match.end()))
    if len(bare) < len(steps) and (odd := next((step for step in bare if step.action not in domain.actions), None)):
        raise InputError.at(odd.where, f"this is not written as the other steps are; {_SHAPE}", "syntax")
    return _in_time_order(steps)


def _out_of_log(source: Source) -> Source:
    """The plan in a planner's whole output, on the lines where it stood."""
    text = source.text
    if (log := _LOG.search(text)) is None:
        return source
    start, end = log.span("plan")
    if other := _STEP_LINE.search(text, 0, start) or _STEP_LINE.search(text, end):
        message = "this step is outside the planner's first plan; keep only the plan that is meant"
        raise InputError.at(locate(source, other.start()), message, "syntax")
    return Source("\n" * text.count("\n", 0, start) + log["plan"], source.name)


def _steps_alone(source: Source, domain: Domain) -> str:
    """Each step on the line where it stood, with its time stamp."""
    from translator.plan_text.reader import read_step_lines

    rows = [""] * (source.text.count("\n") + 1)
    for line in read_step_lines(source, domain, pddl=True):
        rows[line.where.line - 1] = " " * line.indent + (f"{line.stamp}: " if line.stamp else "") + line.text
    return "\n".join(rows)


def _step(text: str, where: Location) -> Step:
    words = text.lower().replace("(", " ").replace(",", " ").split()
    return Step(words[0], tuple(words[1:]), where=where) if words else Step("", where=where, fault="the step is empty")


def _exact(text: str | None) -> Number | None:
    return simplest(Fraction(text)) if text else None


def _in_time_order(steps: list[Step]) -> tuple[Step, ...]:
    stamped = [(step.start, step) for step in steps if step.start is not None]
    disorder = next((later for (first, _), (second, later) in pairwise(stamped) if second <= first), None)
    if disorder is None:
        return tuple(steps)
    if len(stamped) < len(steps):
        message = "this time stamp is not after the one before, and some steps have none; stamp all steps or none"
        raise InputError.at(disorder.where, message, "value")
    stamped.sort(key=lambda pair: pair[0])
    groups = [[step for _, step in group] for _, group in groupby(stamped, key=lambda pair: pair[0])]
    if len(groups) == len(steps):
        return tuple(step for _, step in stamped)
    ordered: list[Step] = []
    before: tuple[int, ...] = ()
    for group in groups:
        ordered += [step._replace(after=before) for step in group]
        before = tuple(range(len(ordered) - len(group) + 1, len(ordered) + 1))
    return tuple(ordered)
