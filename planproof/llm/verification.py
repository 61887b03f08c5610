"""Verifying a plan through an LLM: translate, repair, check, audit, and say how far the answer can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bmc.options import Options
from bmc.result import Notice
from kripke.deadline import TimeLimitReached, check_time
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.inputs import PathName
from planproof.llm.audit.review import Brief
from planproof.llm.models import verify_smv
from planproof.plans.result import VerifyResult, unknown
from planproof.plans.verdict import verify_task
from translator import english
from translator.llm.faults import TAXONOMY
from translator.llm.judge import judge
from translator.llm.options import LlmOptions
from translator.llm.service.conversation import USAGE, Service
from translator.llm.text import TaskText, read_text
from translator.llm.to_task import translate_task
from translator.task import AllOf, Task, Untranslatable


def verify_with_llm(
    source: Source, translator: str, llm: LlmOptions | None, options: Options, library: Sequence[PathName]
) -> VerifyResult:
    """Raises ServiceRefused if the service refuses the key or the quota. Any other fault of the LLM is `unknown`."""
    llm = llm or LlmOptions()
    service, compared = Service(llm), False
    try:
        offline = read_offline(source, library) if llm.audits and translator != "llm-judge" else None
        text = read_text(source)
        result = _agreed(service, translator, text, brief_of(text, offline), options)
        if offline is not None and llm.compare and result.verdict != "unknown":
            result, compared = _compared(result, verify_task(offline, replace(options, progress=None)))
    except (Untranslatable, TimeLimitReached) as doubt:
        result = unknown(doubt)
    if result.verdict == "unknown" and result.category not in TAXONOMY:
        result = replace(result, category="unsupported")
    details = {
        "llm": None if llm.reply else llm.model,
        "answered_by": service.answered_by,
        "audited": llm.audits and translator != "llm-judge",
        "compared": compared,
        "usage": {name: service.usage[name] for name in USAGE},
    }
    warnings = (*_caveats(result, translator, llm), *result.warnings, *cache_notices(service))
    return replace(result, translator=translator, warnings=warnings, details=details)


def read_offline(source: Source, library: Sequence[PathName]) -> Task | None:
    """The task, if the offline reader understands it too."""
    try:
        return english.read_task(source, [Path(folder) for folder in library])
    except Untranslatable:
        return None
    except InputError as error:
        if error.diagnostic.file not in (None, source.name):
            raise
        return None


def brief_of(text: TaskText, offline: Task | None) -> Brief:
    """Of the offline reading, the audit takes only which steps have a precondition."""
    task_words = " ".join((*text.rules, *text.problem, *(text.plan or ())))
    if offline is None:
        return Brief(task_words, text.steps)
    actions = [offline.domain.actions.get(step.action) for step in offline.plan]
    conditional = [action is None or action.precondition != AllOf() for action in actions]
    return Brief(task_words, tuple(step.text or step.action for step in offline.plan), conditional)


def cache_notices(service: Service) -> list[Notice]:
    return [Notice("cache", message) for message in dict.fromkeys(service.cache_warnings)]


def remark_notices(remarks: Sequence[str]) -> tuple[Notice, ...]:
    if not remarks:
        return ()
    return (Notice("remarks", f"the LLM set aside as restricting nothing: {', '.join(map(repr, remarks))}"),)


def _agreed(service: Service, translator: str, text: TaskText, brief: Brief, options: Options) -> VerifyResult:
    """The first sample's result, if every sample gives its verdict."""
    samples = service.options.samples
    first = _sample(service, translator, text, brief, options)
    for number in range(2, samples + 1):
        if first.verdict == "unknown":
            break
        service.sample = number - 1
        other = _sample(service, translator, text, brief, options)
        if other.verdict == "unknown":
            return replace(other, reason=f"sample {number} of {samples}: {other.reason}")
        if other.verdict != first.verdict:
            reason = f"the samples disagree: sample 1 says {first.verdict} and sample {number} says {other.verdict}"
            return _withdrawn(first, reason, "disagreement")
    return first


def _sample(service: Service, translator: str, text: TaskText, brief: Brief, options: Options) -> VerifyResult:
    try:
        if translator == "llm-smv":
            return verify_smv(service, text, brief, options)
        if translator == "llm-task":
            return _verify_task(service, text, options)
        opinion = judge(service, text)
        return VerifyResult("valid" if opinion.valid else "invalid", failure=opinion.failure)
    except Untranslatable as doubt:
        return unknown(doubt)


def _verify_task(service: Service, text: TaskText, options: Options) -> VerifyResult:
    translation = translate_task(service, text)
    try:
        result = verify_task(translation.task, options)
    except InputError as error:
        category = "undecided" if error.diagnostic.category == "limit" else "type"
        return VerifyResult("unknown", error.diagnostic.message, category, task=translation.task)
    if result.failure is not None and result.failure.kind == "malformed":
        # The types are the LLM's guess, so a misfit may be its fault and not the plan's.
        return _withdrawn(
            result, f"step {result.failure.step} does not fit its action: {result.failure.message}", "type"
        )
    return replace(result, warnings=(*result.warnings, *remark_notices(translation.remarks)))


def _compared(result: VerifyResult, offline: VerifyResult) -> tuple[VerifyResult, bool]:
    """The result once it is set against the offline reader's, and whether that had a verdict."""
    if offline.interrupted:
        raise KeyboardInterrupt
    if offline.verdict == "unknown":
        # A verdict must not pass for want of time to contradict it.
        check_time()
        return result, False
    if offline.verdict != result.verdict:
        reason = f"the LLM's translation is {result.verdict}, but the offline reader finds the plan {offline.verdict}"
        return _withdrawn(result, reason, "disagreement"), True
    ours, theirs = result.failure, offline.failure
    if ours and theirs and (ours.kind, ours.step) != (theirs.kind, theirs.step):
        place = f"step {theirs.step}" if theirs.step else f"the {theirs.kind}"
        notice = Notice("disagreement", f"the offline reader also finds the plan invalid, but at {place}")
        result = replace(result, warnings=(*result.warnings, notice))
    return result, True


def _withdrawn(result: VerifyResult, reason: str, category: str) -> VerifyResult:
    return VerifyResult("unknown", reason, category, task=result.task, model=result.model, bounds=result.bounds)


def _caveats(result: VerifyResult, translator: str, llm: LlmOptions) -> list[Notice]:
    if translator == "llm-judge":
        return [Notice("not-verified", "not verified: llm-judge reports an LLM's opinion, and nothing checks it")]
    caveats = []
    if result.verdict != "unknown":
        caveats.append(Notice("llm-translation", "the proof is about the LLM's translation, not the text itself"))
    if llm.paper:
        message = "the paper's procedure: no repair, no audit, and a bare `F goal`, which accepts some invalid plans"
        caveats.append(Notice("paper", message))
    elif not llm.audit:
        caveats.append(Notice("not-audited", "the translation was not audited"))
    return caveats
