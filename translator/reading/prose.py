"""What text may say if a reader is to skip it: a title, a lead-in, a remark, or the prose round a code fence.

The patterns are compiled when first used, since most inputs have no prose.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from kripke.text.diagnostics import InputError, Location
from kripke.text.source import Source
from translator.reading.wrapping import OUTSIDE_THE_FENCE, closed_blocks
from translator.task import Domain

CUT_SHORT = "no step follows this, so the text may be cut short; add the steps, or remove it"
#: A step by its looks, whether or not the domain has its action.
STEP_SHAPE = r"[^\W_]++(?:_\w++)++(?: [\w-]++)*+|[\w.-]++\(.*\)|\([\w-]++(?: ++[\w-]++)*+\)"
#: Words that start a statement, and never a command.
OPENER = r"""(?ix)
    (?: th(?:is|at|ese|ose|ere|e) | here | below | it | i | we | you | your | my | our | an? | each | every\w* | all
      | both | no | nothing | sure | certainly | of\ course | absolutely | ok(?:ay)? | great | good | thanks? | hope\w*
      | let\ me | please\ let | feel\ free | happy | enjoy | done | with | in | by | for | to | as | since | because
      | once | after | following | note | why | reason | purpose | goal | explanation | summary | result | total | cost
      | alright | understood | got\ it | based | given | using
    )(?:[,.!:]|['’]\w|\ (?-i:[a-z]|I\b))"""
_THEN = r"(?:and|then|next|first|finally|lastly|also|now|afterwards?|after that|please)"
_COMMAND = (
    rf"(?i)(?:{_THEN},? )*+(?!(?:follow|run|execute|use) the (?:plan|steps|following|above))"
    r"(?P<clause>[a-z]++(?<!s)(?<!ing) (?:the|an?|all|it|everything)\b.*)"
)
#: `Check the build:` introduces steps. `Check the build, then:` is one.
_LEAD_IN = r"(?:(?!\bthen\b).)*:"
_UNKNOWN_STEP = rf"(?i)\b(?:{_THEN}|run|call|execute)[,:]? [`*]*+(?:[^\W_]++_\w|\w++\(|\(\w)"
_CHANGES_THE_STEPS = r"""(?ix)
    \b(?: repeat | (?:do|run|go)\b[^.]{0,40}\bagain | twice | \w+\ times | once\ more | revers\w+ | backwards?
      | bottom\ (?:up|to) | skip(?:ped)? | omit(?:ted)? | (?:ignore|undo|except|not)\ (?:step|the\ (?:first|last))
      | optional(?:ly)? | alternative(?:ly)? | (?:any|either|opposite)\ order | in\ parallel | concurrently
      | simultaneously | at\ the\ same\ time | swap\ (?:step|the)\w* | steps?\ \d+\b[^.]{0,40}\b(?:before|after|first)
      | last\ to\ first | likewise | the\ same\ (?:for|with) | to\ be\ continued | truncated )\b
    | ^(?: for\ (?:each|every|\w+\ in) | while | if | unless )\b(?=.*:$)"""
#: Among the steps, these make some of them a choice or a draft, or move them.
_QUALIFIES_THE_STEPS = r"""(?ix)
    ^or\b | n['’]t\b | \b(?: if | unless | otherwise | else | instead | option | plan\ [b-z2-9] | approach | version
      | revis\w+ | correct(?:ed|ion) | better | (?:final|updated|fixed|new)\ (?:plan|answer) | actually | sorry | not
      | never | again | first | second | third | last | later
      | before\ (?:th\w+|any\w*|all|step|you|doing) | beforehand | earlier | prior | prerequisites? | meanwhile
      | until | fallback | avoid | steps?\ \d+ | next\ (?:one|step\b(?!:)) )\b"""


def check_skipped(
    text: str, where: Location, domain: Domain, *, among_steps: bool = False, about: Collection[str] = ()
) -> None:
    """Raises unless the plan is the same without this text. It may name the actions that it is `about`."""
    from translator.reading.mentions import named_actions

    advice = "write each step on a line of its own, and reword or remove the rest"
    if name := next((name for name in named_actions(text, domain) if name not in about), None):
        message = f"this text names the action {name!r}, but is not read as a step; {advice}"
        raise InputError.at(where, message, "syntax")
    found = re.search(_CHANGES_THE_STEPS, text) or re.search(_UNKNOWN_STEP, text)
    if found := found or (re.search(_QUALIFIES_THE_STEPS, text) if among_steps else None):
        raise InputError.at(where, f"{found[0]!r} may change which steps are taken, or when; {advice}", "syntax")


def is_command(text: str) -> bool:
    """Whether a sentence of the text reads like `Then drop the database.`"""
    commands = (re.match(_COMMAND, sentence) for sentence in re.split(r"(?<=[.!?]) ", text))
    return any(
        command and not re.match(OPENER, command["clause"]) and not re.fullmatch(_LEAD_IN, command["clause"])
        for command in commands
    )


def check_prose_round(document: Source, domain: Domain) -> None:
    """The prose round a fenced task, domain, problem or plan must add nothing to it."""
    blocks = closed_blocks(document, at_margin=True)
    if all(block.language is None for block in blocks):
        return
    for block in blocks:
        lines = (block.text if block.language is None else block.language).split("\n")
        for number, line in enumerate(lines, block.line):
            where = Location(document.name, number, 1)
            text = re.sub(r"^[\s>#*+-]*+(?:\d+[.)] )?|[*`]", "", line).strip()
            check_skipped(line, where, domain)
            numbered = re.match(r"(?i)[\s>#*]*+(?:step )?\d+[.):].*[^:]$", line.rstrip("* "))
            if numbered or re.fullmatch(STEP_SHAPE, text) or (is_command(text) and not line.startswith("#")):
                raise InputError.at(where, OUTSIDE_THE_FENCE, "syntax")
            if block is blocks[-1] and text.endswith(":") and not "".join(lines[number - block.line + 1 :]).strip():
                raise InputError.at(where, CUT_SHORT, "syntax")
