"""The lines of a plan, each parted from its Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kripke.deadline import check_time
from kripke.text.diagnostics import InputError, Location
from kripke.text.markdown import Block
from translator.reading.wrapping import NUMBER_WORDS

QUOTED = r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\]|\\.)*+'|“[^“”]*+”|‘[^‘’]*+’"""
_NUMBER = r"\d{1,9}(?:\.\d{1,9})*+"
_MARK = re.compile(
    rf"""\s*+(?: > | (?P<heading>\#++) | (?P<bullet>[-*+•◦▪–—](?=\s|$) | \[[ x]\](?=\s) | [☐☑✅✓✔]\ufe0f?)
      | (?P<word>step|phase|stage|part|task|action|day) \s*+\#? (?P<named>{_NUMBER}|{"|".join(NUMBER_WORDS)})
        (?: \s*+[:.)] | \s++[-–—] | (?=\s*+(?:\(|$)) )
      | \(?(?P<number>{_NUMBER}) (?: [.)](?=\D|$) | \s*+: | \ufe0f?\u20e3 | (?=\s*+\() | (?<=\.\d)(?=\s) )
      | \(?(?P<letter>[a-h])[.)](?=\s++\S) )""",
    re.IGNORECASE | re.VERBOSE,
)
_INLINE = re.compile(
    rf"""{QUOTED} | (?P<ticks>`++)(?P<code>[^`]++)(?P=ticks) | \\(?P<escaped>_) | ~~(?P<struck>[^~]++)~~
      | (?<![\w*/.])(?P<stars>\*{{1,3}})(?P<stressed>[^*\s.,/][^*]*+)(?<![\s,])(?P=stars)""",
    re.VERBOSE,
)
_UNDERSCORED = re.compile(r"\s*+(_{1,3})([^_\s].*?)\1(?!\w)")
_COMMENT = re.compile(rf"{QUOTED}|(?P<comment>(?<![^\s)]);.*|;\s.*|(?<!\S)(?:#|//\s).*)")
#: A duration such as `[D:1; C:0]` holds no comment.
_PDDL_COMMENT = re.compile(r"\[[\d\s.;:DCdc]*+\]|(?P<comment>;.*|(?<!\S)(?:#|//\s).*)")
#: What a prompt may ask for round the plan, and a line break in HTML.
_TAG = re.compile(r"^\s*+(?:</?(?i:plan|answer)>|\[PLAN(?: END)?\])\s*+$|<br ?/?>\s*+$")
#: HTML comments, a model's reasoning, and front matter.
_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(think(?:ing)?)>(?:(?!<think).)*?</\1>"
    r"|\A---\n(?:(?:title|name|description|author|date|tags|version): [^\n]*+\n)++---",
    re.DOTALL,
)
_RULE = re.compile(r"(?:[-*_=]\s*+){3,}")
_TABLE_RULE = re.compile(r"[\s>]*+(?=.*\|)\|?(?:\s*+:?-++:?\s*+\|?)++\s*+")
#: The headings of a table's columns, by what the column holds. Any other, such as `after`, might change the plan.
_COLUMNS = {
    "step": r"|#|no\.?|number|order|steps?|actions?|tool|tool call|call|command|operation|operator",
    "arguments": r"arg(?:ument)?s?|param(?:eter)?s?",
    "remark": r"description|notes?|purpose|why|reason|comments?|details?|effects?|result|explanation|rationale|outcome"
    r"|cost|duration",
}


@dataclass(slots=True)
class Line:
    where: Location
    #: Without marks, emphasis, code spans or comment.
    text: str = ""
    indent: int = 0
    #: How many `#` it starts with.
    heading: int = 0
    bullet: bool = False
    #: `2.1` is (2, 1).
    number: tuple[int, ...] = ()
    #: The word before the number, such as `step`.
    word: str = ""
    #: The number, if it is written `N:` or `step N:` as planners write a time.
    stamp: str = ""
    #: Whether it is bold from end to end, or underlined, as a title is.
    prominent: bool = False
    #: Whether it has emphasis or a code span.
    styled: bool = False
    #: Which code block it is in, counted from 1.
    fence: int = 0
    #: From its `#` or `;` on.
    comment: str = ""
    #: Struck-through text, HTML comments, and the other cells of a table's row.
    asides: list[str] = field(default_factory=list)

    @property
    def listed(self) -> bool:
        return self.bullet or bool(self.number)

    def error(self, message: str) -> InputError:
        return InputError.at(self.where, message, "syntax")


def read_lines(blocks: list[Block], name: str, *, pddl: bool) -> Iterator[Line]:
    fences = 0
    for block in blocks:
        fences += block.language is not None
        hidden: dict[int, list[str]] = {}
        index, counted = 0, 0
        for match in _HIDDEN.finditer(block.text):
            index, counted = index + block.text.count("\n", counted, match.start()), match.start()
            hidden.setdefault(index, []).append(match[0])
        rows = _HIDDEN.sub(lambda match: re.sub(".", " ", match[0]), block.text).split("\n")
        columns: list[str] = []
        for index, (row, below) in enumerate(zip(rows, [*rows[1:], ""], strict=True)):
            check_time()
            line = Line(Location(name, block.line + index, 1), fence=0 if block.language is None else fences)
            line.asides += hidden.get(index, [])
            line.asides += [block.language] if block.language and index == 0 else []
            columns = columns if "|" in row else []
            if "|" in row and _TABLE_RULE.fullmatch(below):
                columns = [_column(cell, line) for cell in _cells(row)]
            elif not _TABLE_RULE.fullmatch(row) and not _RULE.fullmatch(row.strip()):
                _take_marks(line, _as_list_item(row, columns, line) if columns else row, pddl)
                line.prominent |= bool(_RULE.fullmatch(below.strip()))
            if line.text or line.number or line.bullet or line.comment or line.asides:
                yield line


def _take_marks(line: Line, row: str, pddl: bool) -> None:
    line.indent = len(row) - len(row.lstrip())
    line.where = line.where._replace(column=line.indent + 1)
    line.prominent = bool(re.fullmatch(r"\s*+\*\*[^*]++\*\*\s*+", row))
    text = _plain(_TAG.sub("", row), line)
    while True:
        if mark := _MARK.match(text):
            if number := mark["named"] or mark["number"] or mark["letter"]:
                if line.number not in ((), _number(number)):
                    raise line.error("this line has two numbers that differ; keep the one that is meant")
                line.number, line.word = _number(number), (mark["word"] or "").lower()
                line.stamp = number if mark[0].endswith(":") and number[0].isdigit() else ""
            line.heading = line.heading or len(mark["heading"] or "")
            line.bullet |= bool(mark["bullet"])
            text = text[mark.end() :]
        elif stressed := _UNDERSCORED.match(text):
            text, line.styled = stressed[2] + text[stressed.end() :], True
        else:
            break
    # With nothing after it, `stage 1` may be a step of an action of that name.
    line.asides += [line.word] if line.word and not text.strip() else []
    matches = (_PDDL_COMMENT if pddl else _COMMENT).finditer(text)
    if comment := next((match for match in matches if match["comment"]), None):
        text, line.comment = text[: comment.start()], comment[0]
    line.text = text.strip()


def _number(text: str) -> tuple[int, ...]:
    if text.lower() in NUMBER_WORDS:
        return (NUMBER_WORDS.index(text.lower()),)
    return (ord(text.lower()) - ord("a") + 1,) if text.isalpha() else tuple(map(int, text.split(".")))


def _plain(text: str, line: Line) -> str:
    def inside(match: re.Match[str]) -> str:
        if match.lastgroup is None:
            return match[0]
        line.styled = True
        line.asides += [match["struck"]] if match["struck"] else []
        return match["code"] or match["escaped"] or _plain(match["stressed"] or "", line)

    return _INLINE.sub(inside, text)


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip("> \t").removeprefix("|").removesuffix("|").split("|")]


def _column(heading: str, line: Line) -> str:
    for kind, headings in _COLUMNS.items():
        if re.fullmatch(headings, heading.strip("*_` "), re.IGNORECASE):
            return kind
    raise line.error(f"the column {heading!r} cannot be read; a table of steps has Step, Action, Arguments and Notes")


def _as_list_item(row: str, columns: list[str], line: Line) -> str:
    cells = [_plain(cell, line) for cell in _cells(row)]
    if len(cells) > len(columns):
        raise line.error("this row has more cells than the table has columns")
    number = "-"
    steps: list[str] = []
    arguments: list[str] = []
    for kind, cell in zip(columns, cells, strict=False):
        if kind == "remark":
            line.asides.append(cell)
        elif kind == "step" and number == "-" and re.fullmatch(rf"(?i)(?:step\s*)?{_NUMBER}\.?", cell):
            number = f"{cell.removesuffix('.')})"
        elif cell.strip("-–—"):
            (steps if kind == "step" else arguments).append(cell)
    if len(steps) != 1:
        raise line.error("a row of a table holds one step")
    return f"{number} {steps[0]}({', '.join(arguments)})" if arguments else f"{number} {steps[0]}"
