"""Every entry of a reply names the sentences that it comes from, and every sentence must be named or set aside."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from translator.llm.faults import Finding
from translator.llm.schemas import Json
from translator.llm.text import Sentence

#: An LLM tends to pass over a title, which is to set it aside.
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|\w+(?: \w+)?:")


def cited(value: object) -> set[int]:
    """The sentences of all the entries, however deep, that say something."""
    if isinstance(value, list):
        return set().union(*map(cited, value))
    if not isinstance(value, dict):
        return set()
    says_something = any(item.lower() != "true" for item in value.get("items", [""]))
    own = value.get("sentences", ()) if says_something else ()
    # An outcome that changes nothing does say something.
    outcomes = [number for outcome in value.get("outcomes", ()) for number in outcome["sentences"]]
    return {*own, *outcomes, *cited(list(value.values()))}


def unaccounted(part: Json, shown: Iterable[Sentence], whole: Sequence[Sentence]) -> Iterator[Finding]:
    """`shown` are the sentences that this part answers for."""
    named = {*cited(part), *part["remarks"]}
    for number in sorted(named - set(range(1, len(whole) + 1))):
        yield Finding("misquoted", f"there is no sentence [{number}]")
    for number, text, section, _ in shown:
        if number not in named and section is not None and not _HEADING.fullmatch(text):
            yield Finding("uncovered", f"sentence [{number}], {text.strip()!r}, is neither used nor set aside")
