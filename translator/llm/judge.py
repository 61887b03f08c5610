"""`llm-judge`, the paper's baseline: the LLM gives the verdict, and nothing checks it."""

from __future__ import annotations

import re
from typing import NamedTuple

from translator.failure import Failure
from translator.llm.extract import visible_text
from translator.llm.service.conversation import Service, prompt
from translator.llm.text import TaskText
from translator.task import Untranslatable

#: A label or a heading, and the answer that follows it.
_LABELLED = re.compile(r"\bverdict[*_\"' ]{0,4}(?:[:=–—-]|$|is\b)[\s*_`\"':]{0,9}(?!verdict)(.*)", re.I | re.M)
#: The form of PlanBench's own answers, or the word alone.
_PLAIN = re.compile(
    r"(?:^\W{0,9}the (?:above )?plan is|\A)[\s*_`]{0,9}((?:in)?valid)[*_` ]{0,9}(?:[.!](?!\.)|$)", re.I | re.M
)
_ANSWER = re.compile(
    r"(?:the (?:above )?plan is )?[*_`<\[]*((?:in)?valid)(?![a-z-]| (?!step\b|because|since)[a-z])(.*)", re.I
)
_HEDGE = re.compile(
    r"[?/|]|\b(?:or|but|if|unless|except|assuming|provided|would|probably|likely|possibly|maybe|perhaps)\b", re.I
)
#: After a verdict, each of these takes it back.
_RETRACTION = {
    "valid": re.compile(r"\b(?:invalid|not valid|fails|however|actually|wait(?=,))\b", re.I),
    "invalid": re.compile(r"\b(?:plan|it) is (?:\w+ly |in fact )?valid\b|^\W{0,9}step\W{1,9}none\b", re.I | re.M),
}
_STEP = re.compile(r"^\W{0,9}step\W{1,9}(\d{1,9}|goal)\b(?!\W{0,2}:)", re.IGNORECASE | re.MULTILINE)
_UNMET = re.compile(r"^\W{0,9}unmet\W{1,9}(.+)", re.IGNORECASE | re.MULTILINE)
#: How many characters before a label are searched for a hedge.
_LEAD_IN = 200


class Opinion(NamedTuple):
    valid: bool
    failure: Failure | None = None


def judge(service: Service, text: TaskText) -> Opinion:
    return service.translate(prompt("judge"), text.whole(), lambda reply: (read_opinion(reply, text), ()))


def read_opinion(reply: str, text: TaskText) -> Opinion:
    verdict, ending = _verdict(visible_text(reply))
    step, unmet = _STEP.search(ending), _UNMET.search(ending)
    if _RETRACTION[verdict].search(ending) or (verdict == "valid" and step):
        raise _unclear("contradicts its verdict")
    if step is None:
        return Opinion(verdict == "valid")
    conditions = tuple(filter(None, (part.strip(" .*`") for part in (unmet[1] if unmet else "").split(";"))))
    if not step[1].isdigit():
        return Opinion(False, Failure("goal", unmet=conditions))
    number = int(step[1])
    if number < 1 or (text.steps is not None and number > len(text.steps)):
        return Opinion(False)
    return Opinion(False, Failure("precondition", number, text.steps[number - 1] if text.steps else None, conditions))


def _verdict(reply: str) -> tuple[str, str]:
    """The one verdict that the reply states outright, and what follows its last statement."""
    stated = [(match.end(), match[1]) for match in _PLAIN.finditer(reply)]
    for label in _LABELLED.finditer(reply):
        answer = _ANSWER.match(label[1])
        lead_in = re.split(r"[.!\n]", reply[max(0, label.start() - _LEAD_IN) : label.start()])[-1]
        if answer and not _HEDGE.search(lead_in + answer[2]):
            stated.append((label.start(1) + answer.end(1), answer[1]))
        elif answer or any(end < label.start() for end, _ in stated):
            # Before any verdict, the word may only announce the reasoning.
            raise _unclear("hedges its verdict")
    verdicts = {verdict.lower() for _, verdict in stated}
    if len(verdicts) != 1:
        raise _unclear("gives both verdicts" if verdicts else "gives no verdict")
    return verdicts.pop(), reply[max(stated)[0] :]


def _unclear(fault: str) -> Untranslatable:
    return Untranslatable(f"the reply {fault}; it must end with `VERDICT: valid` or `VERDICT: invalid`", "format")
