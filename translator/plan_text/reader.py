"""Which lines are steps. Every other line is harmless prose, or an error."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from kripke.text.diagnostics import InputError, Location
from kripke.text.source import Source
from translator.plan_text.lines import QUOTED, Line, read_lines
from translator.plan_text.numbering import OUT_OF_ORDER, Numbering
from translator.reading.mentions import restates
from translator.reading.prose import CUT_SHORT, OPENER, STEP_SHAPE, check_skipped, is_command
from translator.reading.wrapping import OUTSIDE_THE_FENCE, SECOND_BLOCK, closed_blocks, is_markdown_file
from translator.task import Action, Domain

_FILLER = re.compile(r"(?:(?:and|then|next|finally|lastly|run|call|execute|action|tool)[,:]?\s++)++", re.IGNORECASE)
_LABEL = re.compile(r"[A-Z][\w ]*+: ++")
_NAME = re.compile(r"""\(?\s*+["'“‘]?([^\s(),:"'”’]*)""")
_CALL = rf"[^\s()]*+\((?:{QUOTED}|[^()])*+\)"
#: A step, and then a dash, a colon or a parenthesis that starts a remark of several words.
_REMARK = re.compile(
    rf"""(?P<step> (?P<call>{_CALL}) | (?P<words>[\w.-]++(?:\ \w[\w.-]*+)*+) )
    (?: (?:\s*+[–—]|\s++(?:--?|->|→)\s|(?(call):|:(?=\s++\S++\s))) \s*+(?P<remark>\S.*)
      | \s++\((?P<aside>[^\s(),=]++\ [^(),=]++)\) )""",
    re.VERBOSE,
)
_WORDS = r"[A-Z][a-z'’]*+(?:,|(?: \S++){3})"
_UNFINISHED = r"(?:\.\.\.|…|,|\b(?:an?|the|and|then|to|will|we|I|is|are|by|with))$"
_MORE_THAN_A_STEP = "this line goes on after its step; write each step on a line of its own, and a remark after a dash"
_UNLIKE_THE_STEPS = "this may be a step, but is not written as the other steps are; rewrite it, or remove it"
#: `a plan to deploy the API` says what the steps are for.
_PURPOSE = re.compile(r"(?i)\b(?:plan|steps|actions) to ([^,.:;]++)[.:]?$")
_ADDITION = re.compile(r"(?i)^\W*+(?:and|then|also|plus)\b")
_CONTINUATION = re.compile(r"\b(?:then|next|finally|after|afterwards?|followed)\b", re.IGNORECASE)


class _Kind(Enum):
    STEP = auto()
    #: A heading or a lead-in, which promises that something follows.
    TITLE = auto()
    PROSE = auto()


def read_step_lines(source: Source, domain: Domain, *, pddl: bool = False, in_yaml: bool = False) -> list[Line]:
    """The steps' lines, in order.

    With `pddl`, `N:` is a time, by which the caller sorts, and any `;` starts a comment.
    With `in_yaml`, `#` starts a comment, as it does all round.
    """
    blocks = closed_blocks(source)
    lines = list(read_lines(blocks, source.name, pddl=pddl))
    if not lines and (empty := next((block for block in blocks if block.language is not None), None)):
        raise InputError.at(Location(source.name, empty.line, 1), CUT_SHORT, "syntax")
    markdown = not in_yaml and (is_markdown_file(source) or any(map(_is_markdown, lines)))
    plain = [line.text for line in lines if line.text and not line.heading]
    # Among bare steps `#` starts a comment. Beside a sentence, as in an LLM's reply, it may start a heading.
    if in_yaml or (plain and not markdown and not any(re.match(_WORDS, text) for text in plain)):
        lines = [line for line in lines if line.heading != 1 or line.word or (line.text[:1].isdigit() and not in_yaml)]
    reader = _Reader(lines, domain, is_markdown_file(source))
    kinds = list(map(reader.kind, lines, [*lines[1:], None]))
    steps = [line for line, kind in zip(lines, kinds, strict=True) if kind is _Kind.STEP]
    reader.check_skipped_text(kinds, steps, markdown)
    reader.check_headings(steps)
    _check_fences(lines, steps)
    _check_numbers(lines, kinds, pddl)
    _check_complete(lines, kinds, reader.markdown_file)
    return steps


def _is_markdown(line: Line) -> bool:
    """A single `#` is no sign of it, since that starts a comment in plain text."""
    marked = line.fence > 0 or line.heading > 1 or (line.listed and not line.stamp)
    return marked or (line.styled and not line.heading)


class _Reader:
    def __init__(self, lines: list[Line], domain: Domain, markdown_file: bool) -> None:
        self.lines = lines
        self.domain = domain
        self.markdown_file = markdown_file
        for line in lines:
            self._trim(line)
        known = [line for line in lines if self._action(line.text) and not line.text.endswith(":")]
        #: Whether marks tell the steps from the rest, so that a sentence with none is prose.
        self.steps_are_marked = bool(known) and all(line.listed or line.heading or line.fence for line in known)
        self.steps_are_bullets = any(line.bullet for line in known)
        self.step_indent = min((line.indent for line in known), default=0)
        self.fenced = any(line.fence for line in lines)

    def _action(self, text: str) -> Action | None:
        """The action that the text starts with."""
        text = text if self.domain.case_sensitive else text.lower()
        name = _NAME.match(text)
        return self.domain.actions.get(text) or self.domain.actions.get(name[1].rstrip(".;") if name else "")

    def _trim(self, line: Line) -> None:
        """`Then call deploy - it is ready.` is the step `deploy`, and a remark."""
        if line.text in self.domain.actions:
            return
        label = _LABEL.match(line.text) if line.number and line.styled else None
        starts = [0, *(lead.end() for lead in (_FILLER.match(line.text), label) if lead)]
        for start in starts:
            if action := self._action(text := line.text[start:]):
                break
        else:
            return
        line.asides += [label[0]] if label and start == label.end() and not _FILLER.fullmatch(label[0]) else []
        parts = _REMARK.fullmatch(text)
        whole = parts and (parts["call"] or parts["words"].count(" ") == len(action.parameters))
        if parts and whole and not (parts["aside"] and text.startswith("(")):
            text = parts["step"]
            line.asides.append(parts["remark"] or parts["aside"])
        ends_a_sentence = text.endswith((").", ");", "),")) or text[:-1] == action.name
        line.text = text.rstrip(".,;") if ends_a_sentence else text
        if self.domain.case_sensitive and re.match(rf"{_CALL}[\s,]++\S", line.text) and not text.endswith(":"):
            raise line.error(_MORE_THAN_A_STEP)

    def kind(self, line: Line, following: Line | None) -> _Kind:
        text = line.text
        if text.endswith(":") or (line.number and not text and line.asides in ([], [line.word])):
            return _Kind.TITLE
        if not text:
            return _Kind.PROSE
        looks_like_step = re.fullmatch(STEP_SHAPE, text) or text.startswith("(")
        if self._action(text) or (looks_like_step and (line.number or not self._may_be_comment(line))):
            return _Kind.PROSE if self._is_sentence(line) and self._is_apart(line) else _Kind.STEP
        if line.heading or self._is_title(line, following):
            return _Kind.TITLE
        if line.number or (is_command(text) and not self._is_apart(line)):
            return _Kind.STEP
        nested = line.bullet and line.indent > self.step_indent
        if nested and re.match(r"(?:[A-Z]\w*+:?|[a-z]++(?<=s)) \w", text):
            return _Kind.PROSE
        is_statement = text[0].isupper() and re.match(OPENER, text)
        if is_statement or self._is_apart(line):
            return _Kind.PROSE
        if not (line.bullet or line.fence or self.fenced) and re.match(_WORDS, text):
            raise line.error(_UNLIKE_THE_STEPS)
        return _Kind.STEP

    def _is_title(self, line: Line, following: Line | None) -> bool:
        """A title with no `#`: it is bold, or ends in `plan`, or is an item with steps inside it."""
        restated = following is not None and self._restated(line.text, [following])
        if not re.match("[A-Z][a-z]", line.text) or (is_command(line.text) and not restated):
            return False
        if not line.listed:
            return line.prominent or line.text.lower().endswith("plan")
        if following is None:
            return False
        return following.fence > line.fence or (following.listed and following.indent > line.indent and not line.stamp)

    def _is_sentence(self, line: Line) -> bool:
        return bool(re.fullmatch(r"\(?[A-Z][a-z]*+,? .*[.!?]\)?", line.text))

    def _is_apart(self, line: Line) -> bool:
        """Whether the line reads as prose, and lacks the mark that the steps have."""
        if line.number or line.heading or line.fence:
            return False
        is_long = line.text.count(" ") > 2
        if line.bullet:
            return not self.steps_are_bullets and self.steps_are_marked and is_long and self._is_sentence(line)
        if self.fenced:
            return is_long or not re.fullmatch(r"[\w -]+", line.text, re.ASCII)
        return self.steps_are_marked and bool(self._is_sentence(line) or re.match(_WORDS, line.text))

    def _may_be_comment(self, line: Line) -> bool:
        return line.heading == 1 and not self.markdown_file

    def check_skipped_text(self, kinds: list[_Kind], steps: list[Line], markdown: bool) -> None:
        """Outside Markdown a comment is free text, as in a planner's file."""
        first, last = (steps[0].where.line, steps[-1].where.line) if steps else (0, 0)
        for line, kind, step in zip(self.lines, kinds, _captioned(self.lines, kinds), strict=True):
            among_steps = first <= line.where.line <= last and (markdown or not self._may_be_comment(line))
            for text in filter(None, line.asides if kind is _Kind.STEP else [*line.asides, line.text]):
                purpose = _PURPOSE.search(text) if line.where.line < first else None
                if purpose:
                    check_skipped(text[: purpose.start()], line.where, self.domain)
                about = self._restated(purpose[1], steps) if purpose else self._restated(text, step)
                check_skipped(text, line.where, self.domain, among_steps=among_steps, about=about)
                if kind is _Kind.STEP and _ADDITION.match(text):
                    raise line.error(_MORE_THAN_A_STEP)
            is_sentence = kind is not _Kind.STEP and not line.heading
            if is_sentence and is_command(line.text) and not self._restated(line.text, step):
                raise line.error(_UNLIKE_THE_STEPS)
            # Except after PDDL's `(step)`, a `;` may as well part one step from the next.
            parts_steps = line.text and line.comment[:1] == ";" and (self.domain.case_sensitive or line.text[0] != "(")
            if line.comment and (markdown or parts_steps):
                explains = line.fence and line.text and not re.search(r"\(|\b(?:then|and|also)\b", line.comment)
                about = self._restated("" if explains else line.comment, step if line.fence else [])
                check_skipped(line.comment, line.where, self.domain, about=about)

    def _restated(self, text: str, steps: list[Line]) -> set[str]:
        """The actions of the steps, if the text only puts those steps in other words."""
        if not steps or not restates(text, " ".join(step.text for step in steps), self.domain):
            return set()
        return {action.name for step in steps if (action := self._action(step.text))}

    def check_headings(self, steps: list[Line]) -> None:
        """`# deploy` may be a step, a title or a step that is commented out. Only its company tells."""
        all_headings = all(line.heading for line in steps)
        for line, following in zip(steps, [*steps[1:], None], strict=False):
            numbered, deep = bool(line.number), line.heading > 1
            certain = (numbered and deep) or (all_headings and (numbered or deep or self.markdown_file))
            repeated = following and not following.heading and self._action(following.text) is self._action(line.text)
            if line.heading and (repeated or not certain):
                raise line.error("this may be a step, a title or a comment; write it as the other steps, or reword it")


def _captioned(lines: list[Line], kinds: list[_Kind]) -> Iterator[list[Line]]:
    """For each line, the step that its words may describe, if any: its own, or the one under a title or comment."""
    spoken = [(line, kind) for line, kind in zip(lines, kinds, strict=True) if line.text or line.number]
    below = {id(line): step for (line, _), (step, kind) in pairwise(spoken) if kind is _Kind.STEP}
    for index, (line, kind) in enumerate(zip(lines, kinds, strict=True)):
        if kind is _Kind.STEP:
            yield [line]
        elif kind is _Kind.TITLE and (step := below.get(id(line))):
            yield [step] if not line.number or step.number in ((), (1,), line.number, (*line.number, 1)) else []
        else:
            yield [lines[index + 1]] if not line.text and kinds[index + 1 : index + 2] == [_Kind.STEP] else []


def _check_fences(lines: list[Line], steps: list[Line]) -> None:
    """A later block may be a second try, so it counts only if the words before it say that it goes on."""
    if any(line.fence for line in lines) and (stray := next((line for line in steps if not line.fence), None)):
        raise stray.error(OUTSIDE_THE_FENCE)
    fence, goes_on = 0, True
    for line in lines:
        goes_on |= line.number > (1,) or bool(not line.fence and _CONTINUATION.search(line.text))
        if line.fence and line.text:
            if line.fence != fence and not goes_on:
                raise line.error(f"{SECOND_BLOCK}, or number the steps")
            fence, goes_on = line.fence, False


def _check_numbers(lines: list[Line], kinds: list[_Kind], pddl: bool) -> None:
    numbering, after_title = Numbering(), False
    in_sections = _Kind.STEP in kinds and _Kind.TITLE in kinds[kinds.index(_Kind.STEP) :]
    for line, kind in zip(lines, kinds, strict=True):
        look = (line.heading, line.word, 0 if line.stamp else line.indent)
        if not pddl or in_sections or line.heading or line.bullet or line.styled:
            line.stamp = ""
        if line.number and (line.word or not line.stamp):
            if not numbering.admits(line.number, look, after_title and kind is _Kind.STEP):
                raise line.error(OUT_OF_ORDER)
            after_title = False
        after_title |= kind is _Kind.TITLE


def _check_complete(lines: list[Line], kinds: list[_Kind], markdown_file: bool) -> None:
    """A title has something under it, a numbered one has a step, and words alone are not an empty plan."""
    waiting: Line | None = None
    for line, kind, following in zip(lines, kinds, [*lines[1:], None], strict=False):
        if waiting and line.number and (line.heading, line.indent) == (waiting.heading, waiting.indent):
            raise waiting.error(CUT_SHORT)
        waiting = None if kind is _Kind.STEP else waiting or (line if kind is _Kind.TITLE and line.number else None)
        may_be_comment = line.heading == 1 and not markdown_file and not line.text.endswith(":")
        empty = following is None or 1 < line.heading >= following.heading > 0
        if empty and ((kind is _Kind.TITLE and not may_be_comment) or (line.bullet and not (line.text or line.asides))):
            raise line.error(CUT_SHORT)
    said = [line for line in lines if line.text or line.asides]
    unfinished = said and re.search(_UNFINISHED if kinds[-1] is not _Kind.STEP else r"(?:\.\.\.|…)$", said[-1].text)
    if waiting or unfinished or (said and _Kind.STEP not in kinds):
        raise (waiting or said[-1]).error(CUT_SHORT)
