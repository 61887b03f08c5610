"""The check of meaning: a request of its own holds a translation's read-back against the text, in both directions.

The read-back is ours and deterministic. The request sees no verdict, and nothing of how the translation was asked for.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from translator.llm import schemas
from translator.llm.faults import Finding
from translator.llm.service.conversation import Service, prompt
from translator.llm.text import Sentence, shown


class Difference(NamedTuple):
    finding: Finding
    #: The numbers of the sentences and of the read-back's lines that it is about.
    sentences: frozenset[int]
    lines: frozenset[int]


def numbered_lines(read_back: str) -> dict[int, str]:
    return dict(enumerate(filter(str.strip, read_back.split("\n")), 1))


def differences(service: Service, sentences: Sequence[Sentence], read_back: str, scope: str = "") -> list[Difference]:
    """`scope` tells the LLM what the read-back is not meant to cover."""
    texts, lines = {each.number: each.text.strip() for each in sentences}, numbered_lines(read_back)

    def read(reply: str) -> tuple[list[Difference], list[Finding]]:
        part = schemas.fitting(reply, schemas.MEANING)
        gaps = [
            Finding(
                "format", f"the comparison needs exactly one entry under {key!r} for each number from 1 to {len(own)}"
            )
            for key, own in (("sentences", texts), ("lines", lines))
            if sorted(entry["number"] for entry in part[key]) != list(own)
        ]
        if gaps:
            return [], gaps
        found = [
            _difference(f"sentence [{n}], {texts[n]!r}: {entry['fault']}", [n], entry["lines"])
            for entry in part["sentences"]
            if entry["fault"] and (n := entry["number"])
        ] + [
            _difference(f"the translation says {_in_place(lines, n)!r}: {entry['fault']}", entry["sentences"], [n])
            for entry in part["lines"]
            if entry["fault"] and (n := entry["number"])
        ]
        service.compared_meaning = True
        return found, []

    both = f"The text:\n\n{shown(sentences)}\n\nThe read-back:\n\n" + "\n".join(f"({n}) {s}" for n, s in lines.items())
    return service.translate(prompt("meaning", scope=scope), both, read, schemas.MEANING)


def _difference(message: str, sentences: list[int], lines: list[int]) -> Difference:
    return Difference(Finding("unfaithful", message), frozenset(sentences), frozenset(lines))


def _in_place(lines: dict[int, str], number: int) -> str:
    """An indented line, after its heading."""
    heading = next((lines[n] for n in range(number, 0, -1) if not lines[n].startswith(" ")), "")
    return lines[number] if heading == lines[number] else f"{heading} {lines[number].strip().removeprefix('- ')}"
