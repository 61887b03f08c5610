"""Two translations of one text may agree on its plan by luck. They must also agree on plans near it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from bmc.options import Options
from kripke.deadline import check_time
from planproof.llm.reliance import verified
from translator.llm.parts.plan import KEYWORDS
from translator.llm.schemas import Json
from translator.llm.to_task import TaskTranslation

_MOST_PLACES = 25


def disagreement(first: TaskTranslation, other: TaskTranslation, options: Options) -> str | None:
    """A variant of the plan that one finds valid and the other invalid, in words."""
    options = replace(options, progress=None)
    by_step = [_key(line) for line in first.plan["steps"]] == [_key(line) for line in other.plan["steps"]]
    units = [_units(each.plan["steps"], by_step) for each in (first, other)]
    if [_key(unit[0]) for unit in units[0]] != [_key(unit[0]) for unit in units[1]]:
        return None
    for words, order in _variants(units[0], by_step):
        verdicts = [
            verified(each._replace(plan=each.plan | {"steps": [s for at in order for s in own[at]]}), options).verdict
            for each, own in zip((first, other), units, strict=True)
        ]
        check_time()
        if set(verdicts) == {"valid", "invalid"}:
            return f"{words}, sample 1 says {verdicts[0]} and the other {verdicts[1]}"
    return None


def _key(line: Json) -> tuple[object, ...]:
    """What two samples can be expected to share of a line: its sentence, and whether it is a keyword."""
    return line["sentences"][:1], line["action"] if line["action"] in KEYWORDS else None


def _units(lines: list[Json], by_step: bool) -> list[list[Json]]:
    """Single steps if the samples divide the plan alike, and otherwise the steps of each sentence."""
    return [[line] for line in lines] if by_step else [list(unit) for _, unit in groupby(lines, _key)]


def _variants(units: list[list[Json]], by_step: bool) -> Iterator[tuple[str, list[int]]]:
    places = [at for at, unit in enumerate(units) if unit[0]["action"] not in KEYWORDS]
    numbers, whole = {at: number for number, at in enumerate(places, 1)}, list(range(len(units)))

    def name(at: int) -> str:
        return f"step {numbers[at]}" if by_step else f"the steps of sentence {units[at][0]['sentences'][:1]}"

    for at in places[:: len(places) // _MOST_PLACES + 1]:
        yield f"without {name(at)}", whole[:at] + whole[at + 1 :]
        if at + 1 in numbers:
            yield f"with {name(at)} and {name(at + 1)} swapped", [*whole[:at], at + 1, at, *whole[at + 2 :]]
