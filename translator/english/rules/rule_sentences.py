"""The grammar of rules: "To perform X action, ..." and "Once X is performed ...", each with its list of facts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from translator.english.text.layout import Listing
from translator.english.text.sentences import Sentence, unreadable

Role = Literal["requires", "forbids", "adds", "removes"]

_NEEDS = re.compile(
    r"to perform (.{1,200}?)(?: action)?,? the following (?:facts? )?"
    r"(?:needs? to|must|ha(?:ve|s) to) be (true|false) ?:"
)
_CHANGES = re.compile(
    r"once (.{1,200}?)(?: action)? is performed,? the following (?:facts? )?will (?:be|become) (true|false) ?:"
)
_SCENE = re.compile(r"i am playing with a set of \w+")


class RuleSentence(NamedTuple):
    action: str
    role: Role
    facts: Listing


def _opens_rule(sentence: Sentence) -> bool:
    return sentence.words.startswith(("to perform ", "once "))


def read_rule_sentences(sentences: Sequence[Sentence]) -> tuple[list[RuleSentence], list[Sentence]]:
    """The rules, and the other sentences, which have yet to be accounted for."""
    runs: list[list[Sentence]] = []
    for sentence in sentences:
        if runs and _opens_rule(runs[-1][0]) and not _opens_rule(sentence):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    rule_runs = [run for run in runs if _opens_rule(run[0])]
    # Only where every rule ends with a full stop does a line without one surely go on.
    wrapped = len(rule_runs) > 1 and all(run[-1].stopped or run[-1].words.endswith(":") for run in rule_runs)
    rules, others = [], []
    for run in runs:
        used = 0
        if _opens_rule(run[0]):
            rule, used = _read_rule(run, wrapped)
            rules.append(rule)
        others += [sentence for sentence in run[used:] if not _SCENE.fullmatch(sentence.words)]
    return rules, others


def _read_rule(run: list[Sentence], wrapped: bool) -> tuple[RuleSentence, int]:
    """The rule that starts the run, and the number of sentences that it takes."""
    parts, has_colon = [run[0].words], ":" in run[0].words
    itemised = run[0].words.endswith(":") and not run[0].marker
    for at in range(1, len(run)):
        previous, sentence = run[at - 1], run[at]
        separated = previous.words.endswith((",", ";", " and"))
        if itemised and sentence.marker:
            parts.append((" " if separated else ", ") + sentence.words)
        elif not (previous.stopped or sentence.marker) and (wrapped or separated or not has_colon):
            parts.append(" " + sentence.words)
        else:
            break
        has_colon = has_colon or ":" in sentence.words
    words, used = "".join(parts), len(parts)
    role: Role
    if found := _NEEDS.match(words):
        role = "requires" if found[2] == "true" else "forbids"
    elif found := _CHANGES.match(words):
        role = "adds" if found[2] == "true" else "removes"
    elif words.startswith("once "):
        raise unreadable(run[0], 'expected "Once X is performed the following facts will be true: ..." or "false: ..."')
    else:
        raise unreadable(run[0], 'expected "To perform X action, the following facts need to be true: ..."')
    action = found[1].removeprefix("the ").strip("'")
    return RuleSentence(action, role, Listing(words[found.end() :].strip(), run[:used])), used
