"""The guard's answer for one call, and a broken warning, in words."""

from __future__ import annotations

from collections.abc import Sequence

from planproof.reports.text.feedback import circumstances, headline, sentence, unmet_details
from translator.failure import Failure


def call_feedback(failures: Sequence[Failure], warnings: Sequence[Failure], owed: Sequence[str]) -> str:
    lines = ["The call is refused." if failures else "The call is allowed."]
    for failure in failures:
        if failure.kind == "malformed":
            lines.append(f"- It is malformed: {sentence(failure.message or 'it fits no tool')}")
        elif failure.kind == "rule":
            lines.append(f"- It breaks the rule {_broken(failure)}")
        else:
            lines += [f"- It needs {sentence(detail)}" for detail in unmet_details(failure)] or ["- It cannot be done."]
    lines += [f"Warning: it goes against {_broken(warning)}" for warning in warnings]
    if owed:
        lines += ["Still owed before the end:", *[f"- {rule}" for rule in owed]]
    return "\n".join(lines)


def warning_text(failure: Failure) -> str:
    if failure.step is None:
        return f"the plan ends without fulfilling {_broken(failure)}"
    culprit = headline(failure).rpartition(" breaks ")[0]
    return f"{culprit[0].lower()}{culprit[1:]} goes against {_broken(failure)}"


def _broken(failure: Failure) -> str:
    details = [detail for detail in unmet_details(failure) if detail != failure.rule]
    words = f'"{failure.rule}"' + (f": {'; '.join(details)}" if details else "")
    return f"{words}. {circumstances(failure.message)}" if failure.message else f"{words}."
