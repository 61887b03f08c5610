"""What a verdict leans on. Each assumption and each sentence is taken out in turn, and the plan verified again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bmc.options import Options
from kripke.text.diagnostics import InputError
from planproof.plans.result import VerifyResult
from planproof.plans.verdict import verify_task
from translator.llm.parts.account import by_heading, claim_words, sentence_words
from translator.llm.parts.citations import cited
from translator.llm.parts.world import claims, keeping
from translator.llm.schemas import Json
from translator.llm.to_task import TaskTranslation
from translator.task import Untranslatable


def verified(translation: TaskTranslation, options: Options) -> VerifyResult:
    """The task is the LLM's, so no fault in it is the user's error."""
    try:
        task = translation.task()
        return verify_task(task, options)
    except Untranslatable as doubt:
        return VerifyResult("unknown", doubt.reason, doubt.category)
    except InputError as error:
        category = "undecided" if error.diagnostic.category == "limit" else "type"
        return VerifyResult("unknown", error.diagnostic.message, category, task=task)


def account(translation: TaskTranslation, result: VerifyResult, options: Options) -> dict[str, list[Json]]:
    """The `sentences` and `assumptions` of a result's details. Raises TimeLimitReached."""
    assert result.task is not None
    options = replace(options, progress=None)

    def matters(dropped: Callable[[Json], bool]) -> bool:
        if result.verdict == "unknown" or not any(map(dropped, claims(translation.world))):
            return False
        other = verified(translation._replace(world=keeping(translation.world, lambda c: not dropped(c))), options)
        if other.interrupted:
            raise KeyboardInterrupt
        return _finding(other) != _finding(result)

    worded = claim_words(translation)
    assumed = [(claim, words) for claim, words in worded if not claim["sentences"] and words]
    leaned_on = [matters(lambda claim, one=one: claim is one) for one, _ in assumed]  # type: ignore[misc]
    if not any(leaned_on) and matters(lambda claim: not claim["sentences"]):
        # Several may each make up for the loss of another.
        leaned_on = [True] * len(assumed)
    became, steps = sentence_words(translation, result.task, worded), cited(translation.plan["steps"])
    set_aside, lines, failure = translation.set_aside(), translation.plan["steps"], result.failure
    in_a_row = len(lines) == len(result.task.plan) and result.task.flow is None
    failing = lines[failure.step - 1]["sentences"] if failure and failure.step and in_a_row else ()
    return {
        "sentences": [
            {
                "text": sentence.text.strip(),
                "became": became.get(number := sentence.number, []),
                "set_aside": sentence in set_aside,
                "step": number in steps,
                "decisive": number in failing or matters(lambda claim, number=number: number in claim["sentences"]),  # type: ignore[misc]
            }
            for sentence in translation.sentences
            if sentence.section is not None
        ],
        "assumptions": [
            {"text": "; ".join(by_heading(words)), "decisive": decisive}
            for (_, words), decisive in zip(assumed, leaned_on, strict=True)
        ],
    }


def _finding(result: VerifyResult) -> tuple[Any, ...]:
    failure = result.failure
    return (result.verdict,) if failure is None else (failure.kind, failure.step, failure.unmet)
