"""The parts of a task: its rules, then statements of initial facts, a goal and a plan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from translator.english.text.sentences import BULLET, Sentence, split_sentences, unreadable
from translator.task import Untranslatable

INITIAL = re.compile(r"as initial conditions,? i have that\b[,:]? ?|initial (?:conditions|state|facts): ?")
GOAL = re.compile(r"my goal is to have that\b[,:]? ?|goal: ?")
PLAN = re.compile(r"my plan is(?: as follows(?::|$)|:) ?|(?:plan|steps): ?")
PLAN_START, PLAN_END, ANSWER = "[plan]", "[plan end]", "[verification]"

_CUT_OFF = "nothing follows, so the text may have been cut off"
_STATEMENT = re.compile(r"\[(?i:statement)\]")
_VERDICT = re.compile(r"the above plan is (?:valid|(invalid)(?:\.(.+))?)")
_REASON = re.compile(
    r"(?:this is|these are) the unmet goal conditions?:|the unmet preconditions? (?:is|are):"
    r"|the following (action) at step \d+ has (?:an )?unmet preconditions?:"
)
#: Headings that announce a part of the rules and state none.
_SIGNPOSTS = {
    "here are the actions i can do",
    "here are the actions that can be performed",
    "i have the following restrictions on my actions",
    "the following are the restrictions on the actions",
}
_LABELS = {"actions", "rules", "restrictions", "domain", "problem", "task", "statement"}
_OPENING_LABELS = {"initial conditions", "initial state", "initial facts", "goal", "plan", "steps"}
_RULE_IN_A_TITLE = re.compile(
    r"n't\b|\b(?:not?(?!\.)|never|always|only|must|cannot|may|should|unless|except|without|forbidden|the following"
    r"|is|are|was|were|all|every\w*)\b"
)


class Block(NamedTuple):
    """What follows one [STATEMENT] marker."""

    text: str
    first_line: int

    def sentences(self) -> list[Sentence]:
        return _without_labels(split_sentences(self.text, self.first_line))


class Listing(NamedTuple):
    """A list of facts, which may run over several lines."""

    words: str
    sentences: Sequence[Sentence]

    def holding(self, item: str) -> Sentence:
        return next((sentence for sentence in self.sentences if item and item in sentence.words), self.sentences[0])


class Statement(NamedTuple):
    initial: Listing
    goal: Listing
    steps: list[Sentence]
    #: What follows [VERIFICATION].
    answer: list[Sentence]


def split_blocks(text: str) -> tuple[str, list[Block]]:
    """The text before the first [STATEMENT], and each block."""
    head, *rest = _STATEMENT.split(text)
    line, blocks = 1 + head.count("\n"), []
    for part in rest:
        blocks.append(Block(part, line))
        line += part.count("\n")
    return head, blocks


def head_sentences(head: str) -> tuple[Sentence | None, list[Sentence]]:
    """The title of a text, and the other sentences at its top, but for the headings that state nothing."""
    sentences = split_sentences(head)
    title = sentences.pop(0) if sentences and _is_title(sentences[0], head) else None
    return title, _without_labels(sentences)


def read_statement(sentences: list[Sentence]) -> Statement:
    initial, at = _listing(sentences, 0, INITIAL, GOAL, 'the initial facts, "As initial conditions I have that, ..."')
    for sentence in initial.sentences:
        if sentence.marker and "[ ]" in sentence.written:
            raise unreadable(sentence, "an empty check box may mean that the fact does not hold")
    goal, at = _listing(sentences, at, GOAL, PLAN, 'the goal, "My goal is to have that ..."')
    steps, at = _steps(sentences, at)
    if at < len(sentences) and sentences[at].words != ANSWER:
        raise unreadable(sentences[at], "nothing may follow the plan")
    return Statement(initial, goal, steps, sentences[at + 1 :])


def read_answer(sentences: list[Sentence]) -> Iterator[tuple[Literal["step", "facts"], Sentence]]:
    """Read the verdict that ends a worked example, and give the line under each heading of its reason."""
    if not sentences:
        return
    stray = "only worked examples may come before the last [STATEMENT], and this is no part of one"
    first, *rest = sentences
    verdict = _VERDICT.fullmatch(first.words)
    if verdict is None:
        raise unreadable(first, stray)
    if verdict[2]:
        rest.insert(0, first._replace(words=verdict[2]))
    announced: Literal["step", "facts"] | None = None
    for sentence in rest:
        if verdict[1] and (heading := _REASON.fullmatch(sentence.words)):
            announced = "step" if heading[1] else "facts"
        elif announced is None:
            raise unreadable(sentence, stray)
        else:
            yield announced, sentence
            announced = None


def _is_title(sentence: Sentence, text: str) -> bool:
    if not sentence.words.startswith("#"):
        below = "".join(text.split("\n", sentence.line + 1)[sentence.line : sentence.line + 1]).strip()
        if set(below) != {"="} or sentence.stopped:
            return False
    return not _RULE_IN_A_TITLE.search(sentence.words)


def _without_labels(sentences: list[Sentence]) -> list[Sentence]:
    """Among facts or steps, a label such as "Restrictions:" changes what follows it. There it is refused."""
    kept: list[Sentence] = []
    labels: list[Sentence] = []
    in_statement = False
    for sentence in sentences:
        words = sentence.words
        if words.startswith("#"):
            # Any other heading may be a line that was commented out. It keeps its #, so nothing will read it.
            heading = words.strip("#: ")
            label = heading.rstrip("0123456789 ").removeprefix("the ").removeprefix("my ").removeprefix("available ")
            if label in _LABELS or heading in _SIGNPOSTS:
                labels.append(sentence)
                continue
            if label in _OPENING_LABELS or label == "plan is as follows":
                sentence = sentence._replace(words=label.removesuffix(" is as follows") + ":")
        elif words.removesuffix(":") in _SIGNPOSTS or (words.endswith(":") and words[:-1] in _LABELS):
            labels.append(sentence)
            continue
        if labels and in_statement and not _opens_part(sentence) and not _heads_steps(labels, kept[-1]):
            why = "a heading among the facts or the steps may change their meaning"
            raise unreadable(labels[0]._replace(words=labels[0].words.lstrip("#")), why)
        in_statement = in_statement or INITIAL.match(sentence.words) is not None
        labels.clear()
        kept.append(sentence)
    if labels and in_statement:
        raise unreadable(labels[0]._replace(words=labels[0].words.lstrip("#")), _CUT_OFF)
    return kept


def _opens_part(sentence: Sentence) -> bool:
    words = sentence.words
    return words in (PLAN_START, PLAN_END, ANSWER) or any(opening.match(words) for opening in (INITIAL, GOAL, PLAN))


def _heads_steps(labels: list[Sentence], before: Sentence) -> bool:
    starts_plan = before.words == PLAN_START or PLAN.fullmatch(before.words) is not None
    return starts_plan and all(label.words.strip("#: ") == "actions" for label in labels)


def _expected(sentences: list[Sentence], at: int, what: str) -> Untranslatable:
    if at < len(sentences):
        return unreadable(sentences[at], f"expected {what}")
    after = f" after line {sentences[-1].line}" if sentences else ""
    return Untranslatable(f"the text lacks{after} {what}")


def _listing(
    sentences: list[Sentence], start: int, opening: re.Pattern[str], following: re.Pattern[str], what: str
) -> tuple[Listing, int]:
    """The list that `opening` starts at `start`, and where it ends."""
    found = opening.match(sentences[start].words) if start < len(sentences) else None
    if found is None:
        raise _expected(sentences, start, what)
    parts, at = [sentences[start].words[found.end() :]], start + 1
    if not parts[0] and at < len(sentences) and (found := opening.match(sentences[at].words)):
        parts, start, at = [sentences[at].words[found.end() :]], at, at + 1
    while at < len(sentences) and not following.match(sentences[at].words) and sentences[at].words != PLAN_START:
        previous, sentence = sentences[at - 1], sentences[at]
        if previous.stopped and not (previous.marker and sentence.marker and at > start + 1):
            break
        separated = not sentence.marker or previous.words.endswith((",", ";", " and"))
        parts.append((" " if separated else ", ") + sentence.words)
        at += 1
    return Listing("".join(parts).strip(), sentences[start:at]), at


def _steps(sentences: list[Sentence], start: int) -> tuple[list[Sentence], int]:
    """The plan's steps, and where the plan ends."""
    at = start
    steps: list[Sentence] = []
    while at < len(sentences) and not steps and (found := PLAN.match(sentences[at].words)):
        heading, at = sentences[at], at + 1
        if rest := heading.words[found.end() :]:
            steps.append(heading._replace(words=rest, text=heading.text[found.end() :], marker=""))
    opening = None
    if not steps and at < len(sentences) and sentences[at].words == PLAN_START:
        opening, at = sentences[at], at + 1
    if at == start:
        raise _expected(sentences, start, 'the plan, "My plan is as follows:"')
    while at < len(sentences) and sentences[at].words not in (PLAN_END, ANSWER):
        if sentences[at].words.startswith("as initial conditions"):
            raise unreadable(sentences[at], "a text holds one task, so nothing may follow the plan")
        steps.append(sentences[at])
        at += 1
    closed = at < len(sentences) and sentences[at].words == PLAN_END
    if opening and not closed:
        raise unreadable(opening, "no [PLAN END] follows, so the plan may have been cut off")
    if at == len(sentences) and not steps:
        raise unreadable(sentences[-1], f"{_CUT_OFF}; write a plan with no steps as [PLAN], then [PLAN END]")
    if at == len(sentences) and steps[-1].words.endswith(","):
        raise unreadable(steps[-1], _CUT_OFF)
    _check_numbering(steps)
    return steps, at + closed


def _check_numbering(steps: list[Sentence]) -> None:
    """Numbers must agree with the order of the lines. Markdown also lets every item have the same one."""
    marked = [step for step in steps if step.marker]
    if len({step.marker for step in marked}) < 2:
        return
    for previous, step in pairwise(marked):
        if previous.line == step.line or previous.marker == step.marker == BULLET:
            continue
        if BULLET in (previous.marker, step.marker):
            raise unreadable(step, "numbered and bulleted steps are mixed, so their order is in doubt")
        if int(step.marker) <= int(previous.marker):
            raise unreadable(step, f"it comes after step {previous.marker}, so the order of the steps is in doubt")
