"""What can go wrong with a translation, and the one taxonomy of the `unknown` verdicts that follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kripke.text.diagnostics import InputError
from translator.task import Untranslatable

#: The class of an `unknown`, and what it means. docs/reference/llm.md lists the same.
TAXONOMY = {
    "unread": "The task's text is empty, or its layout is not understood.",
    "service": "The service failed: no connection, a timeout, an error status, or an answer outside the protocol.",
    "refusal": "The LLM declined, or a content filter stopped it.",
    "truncated": "The reply was cut off, or did not end normally.",
    "empty": "The reply has no text.",
    "format": "The reply holds no model, specification, verdict or JSON of the shape asked for.",
    "syntax": "The translation does not parse.",
    "type": "The translation has an undeclared name, a type error, a double assignment or a value out of range.",
    "unsupported": "The task or its translation needs something that cannot be expressed or checked.",
    "misquoted": "The translation cites a sentence that is not in the text.",
    "uncovered": "A sentence or a plan step is not accounted for.",
    "unfaithful": "The translation, read back, leaves out, changes or invents something.",
    "no-initial-state": "The model's initial conditions contradict one another.",
    "dead-end": "The model's run stops, so every specification holds of it.",
    "nondeterministic": "The model has more than one run.",
    "frame": "A fact does not keep its value when no step changes it.",
    "stages": "The model's stages do not match the plan's steps.",
    "unguarded": "A step's preconditions are not tested, or its failure goes unnoticed.",
    "vacuous": "The specification does not depend on the facts, or does not ask for the goal.",
    "goal-lost": "The goal is reached, and lost again before the plan ends.",
    "disagreement": "The offline reader, or another sample, gives another answer.",
    "undecided": "Time ran out, or the checker reached a limit.",
}


class Finding(NamedTuple):
    """One fault of a translation. `category` is a key of TAXONOMY."""

    category: str
    message: str
    #: Only worth a repair: if it stays, the verdict stands.
    advisory: bool = False
    #: Not the LLM's to mend, so never sent back.
    final: bool = False


class Unresolved(Untranslatable):
    """Faults of a translation that no repair has mended."""

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> Unresolved:
        first, *rest = [finding for finding in findings if not finding.advisory]
        more = f" (and {len(rest)} more {'fault' if len(rest) == 1 else 'faults'})" if rest else ""
        return cls(first.message + more, first.category)


class ServiceRefused(InputError):
    """The service refuses the key or the quota, so no later request would fare better."""


def rejection(error: InputError, text: str = "") -> Untranslatable:
    """The `unknown` for a translation that one of our readers refuses. `text` is what the error's line counts in."""
    fault = error.diagnostic
    lines = text.split("\n")
    place = ""
    if text and fault.line and fault.line <= len(lines):
        place = f"line {fault.line}, `{lines[fault.line - 1].strip()[:200]}`: "
    category = {"syntax": "syntax", "unsupported": "unsupported", "limit": "undecided"}.get(fault.category, "type")
    return Untranslatable(f"the translation is not well formed: {place}{fault.message}", category)
