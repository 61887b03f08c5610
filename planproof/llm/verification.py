"""Verifying a plan through an LLM: translate, repair, check, audit, and say how far the answer can be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bmc.options import Options
from bmc.result import Notice
from kripke.deadline import TimeLimitReached, check_time
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.inputs import PathName
from planproof.llm.audit.review import Brief
from planproof.llm.models import verify_smv
from planproof.llm.reliance import account, verified
from planproof.llm.samples import disagreement
from planproof.plans.result import VerifyResult, unknown
from planproof.plans.verdict import verify_task
from translator import english
from translator.llm.faults import TAXONOMY
from translator.llm.judge import judge
from translator.llm.options import LlmOptions
from translator.llm.service.conversation import USAGE, Service
from translator.llm.text import TaskText, read_text
from translator.llm.to_task import TaskTranslation, Trusted, translate_task
from translator.task import AllOf, Task, Untranslatable


def verify_with_llm(
    source: Source,
    translator: str,
    llm: LlmOptions | None,
    options: Options,
    library: Sequence[PathName],
    trusted: Trusted | None = None,
) -> VerifyResult:
    """Raises ServiceRefused if the service refuses the key or the quota. Any other fault of the LLM is `unknown`."""
    llm = llm or LlmOptions()
    service, compared, audited = Service(llm), False, llm.audits and translator != "llm-judge"
    try:
        offline = read_offline(source, library) if audited and trusted is None else None
        reference = _offline_verdict(offline, options) if offline is not None and llm.compare else None
        text = read_text(source)
        # An offline verdict either agrees with the translation's, or withdraws it.
        check_meaning = llm.checks_meaning and reference is None
        job = _Job(service, translator, text, brief_of(text, offline, compared=check_meaning), trusted)
        result = _agreed(job, options)
        if reference is not None and result.verdict != "unknown":
            result, compared = _compared(result, reference), True
    except (Untranslatable, TimeLimitReached) as doubt:
        result = unknown(doubt)
    if result.verdict == "unknown" and result.category not in TAXONOMY:
        result = replace(result, category="unsupported")
    checks = {
        "coverage" if translator == "llm-task" else "structure": audited,
        "meaning": service.compared_meaning,
        "offline reader": compared,
        "samples": service.sample > 0,
        "variants": service.sample > 0 and translator == "llm-task",
    }
    ran = [name for name in checks if checks[name]]
    details = {
        "llm": None if llm.reply else llm.model,
        "answered_by": service.answered_by,
        "audited": audited,
        "compared": compared,
        "checks": ran,
        "usage": {name: service.usage[name] for name in USAGE},
        **result.details,
    }
    warnings = (*_caveats(result, translator, llm, ran), *result.warnings, *cache_notices(service))
    return replace(result, translator=translator, warnings=warnings, details=details)


class _Job(NamedTuple):
    service: Service
    translator: str
    text: TaskText
    brief: Brief
    trusted: Trusted | None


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


def brief_of(text: TaskText, offline: Task | None, *, compared: bool) -> Brief:
    """Of the offline reading, the audit takes only which steps have a precondition."""
    task_words = " ".join((*text.rules, *text.problem, *(text.plan or ())))
    if offline is None:
        return Brief(task_words, text.steps, None, compared)
    actions = [offline.domain.actions.get(step.action) for step in offline.plan]
    conditional = [action is None or action.precondition != AllOf() for action in actions]
    return Brief(task_words, tuple(step.text or step.action for step in offline.plan), conditional, compared)


def cache_notices(service: Service) -> list[Notice]:
    return [Notice("cache", message) for message in dict.fromkeys(service.cache_warnings)]


def remark_notices(translation: TaskTranslation) -> list[Notice]:
    remarks = ", ".join(repr(sentence.text.strip()) for sentence in translation.set_aside())
    why = "restricting nothing" if translation.trusted is None else "restricting nothing, or as the policy's to say"
    return [Notice("remarks", f"the LLM set aside as {why}: {remarks}")] if remarks else []


def _agreed(job: _Job, options: Options) -> VerifyResult:
    """The first sample's result, if every sample gives its verdict."""
    samples = job.service.options.samples
    first, translation = _sample(job, options)
    for number in range(2, samples + 1):
        if first.verdict == "unknown":
            break
        job.service.sample = number - 1
        other, other_translation = _sample(job, options)
        if other.verdict == "unknown":
            return replace(other, reason=f"sample {number} of {samples}: {other.reason}")
        if other.verdict != first.verdict:
            reason = f"the samples disagree: sample 1 says {first.verdict} and sample {number} says {other.verdict}"
            return _withdrawn(first, reason, "disagreement")
        if translation and other_translation and (variant := disagreement(translation, other_translation, options)):
            return _withdrawn(first, f"samples 1 and {number} agree on the plan, but {variant}", "disagreement")
    return first if translation is None else _accounted_for(first, translation, options)


def _sample(job: _Job, options: Options) -> tuple[VerifyResult, TaskTranslation | None]:
    try:
        if job.translator == "llm-smv":
            return verify_smv(job.service, job.text, job.brief, options), None
        if job.translator == "llm-task":
            translation = translate_task(job.service, job.text, job.trusted, check_meaning=job.brief.compared)
            return verified(translation, options), translation
        opinion = judge(job.service, job.text)
        return VerifyResult("valid" if opinion.valid else "invalid", failure=opinion.failure), None
    except Untranslatable as doubt:
        return unknown(doubt), None


def _accounted_for(result: VerifyResult, translation: TaskTranslation, options: Options) -> VerifyResult:
    if result.task is None or result.interrupted:
        return result
    notices, details = remark_notices(translation), {}
    try:
        details = account(translation, result, options)
    except TimeLimitReached:
        notices.append(Notice("assumptions", "time ran out before the translation's assumptions were listed"))
    if leaned_on := [each["text"] for each in details.get("assumptions", ()) if each["decisive"]]:
        message = f"the verdict leans on what the text leaves to common sense: {', '.join(map(repr, leaned_on))}"
        notices.insert(0, Notice("assumptions", message))
    return replace(result, warnings=(*result.warnings, *notices), details=details)


def _offline_verdict(task: Task, options: Options) -> VerifyResult | None:
    result = verify_task(task, replace(options, progress=None))
    if result.interrupted:
        raise KeyboardInterrupt
    # A verdict must not pass for want of time to contradict it.
    check_time()
    return None if result.verdict == "unknown" else result


def _compared(result: VerifyResult, offline: VerifyResult) -> VerifyResult:
    if offline.verdict != result.verdict:
        reason = f"the LLM's translation is {result.verdict}, but the offline reader finds the plan {offline.verdict}"
        return _withdrawn(result, reason, "disagreement")
    ours, theirs = result.failure, offline.failure
    if ours and theirs and (ours.kind, ours.step) != (theirs.kind, theirs.step):
        place = f"step {theirs.step}" if theirs.step else f"the {theirs.kind}"
        notice = Notice("disagreement", f"the offline reader also finds the plan invalid, but at {place}")
        result = replace(result, warnings=(*result.warnings, notice))
    return result


def _withdrawn(result: VerifyResult, reason: str, category: str) -> VerifyResult:
    return VerifyResult("unknown", reason, category, task=result.task, model=result.model, bounds=result.bounds)


def _caveats(result: VerifyResult, translator: str, llm: LlmOptions, checks: Sequence[str]) -> list[Notice]:
    if translator == "llm-judge":
        return [Notice("not-verified", "not verified: llm-judge reports an LLM's opinion, and nothing checks it")]
    caveats = []
    if result.verdict != "unknown":
        message = "the proof is about the LLM's translation, not the text itself"
        if checks:
            gap = "" if {"meaning", "offline reader"}.intersection(checks) else "; its meaning was not checked"
            message += f" (checks passed: {', '.join(checks)}{gap})"
        caveats.append(Notice("llm-translation", message))
    if llm.paper:
        message = "the paper's procedure: no repair, no audit, and a bare `F goal`, which accepts some invalid plans"
        caveats.append(Notice("paper", message))
    elif not llm.audit:
        caveats.append(Notice("not-audited", "the translation was not audited"))
    return caveats
