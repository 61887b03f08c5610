"""Which states satisfy each subformula of a CTL spec, as the labelling algorithm is worked on a blackboard.

A state is `#2` rather than `s2`, since courses' models have values named so, and in another order.
"""

from __future__ import annotations

from collections.abc import Sequence

from bmc.result import StateLabels
from planproof.reports.text.style import INDENT, Style, filled
from planproof.reports.text.trace import settings


def labels_table(labels: StateLabels, style: Style, columns: int) -> str:
    lines = [style.bold("states")]
    for number, state in enumerate(labels.states):
        notes = ["initial"] * (number in labels.initial) + ["no fair path"] * (number not in labels.fair)
        pieces = [f"#{number}:", *_listed(settings(state)), *(style.dim(f"({note})") for note in notes)]
        lines += [INDENT + line for line in filled(pieces, columns - len(INDENT), INDENT)]
    lines.append(style.bold("where each subformula holds"))
    for text, states in labels.satisfying.items():
        pieces = [f"{text}:", *_listed(_state_names(states, len(labels.states)))]
        lines += [INDENT + line for line in filled(pieces, columns - len(INDENT), INDENT)]
    return "\n".join(lines)


def _state_names(states: Sequence[int], out_of: int) -> list[str]:
    if len(states) in (0, out_of):
        return ["every state" if states else "no state"]
    return [f"#{state}" for state in states]


def _listed(items: list[str]) -> list[str]:
    return [f"{item}," for item in items[:-1]] + items[-1:]
