"""An LLM's SMV on its way to a verdict: read, reviewed, repaired, checked, and audited."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from bmc.checker import Checker
from bmc.options import Options
from bmc.result import Notice
from kripke.deadline import TimeLimitReached
from kripke.model import Model
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.llm.audit.guards import Guard
from planproof.llm.audit.outcome import confirm_invalid, confirm_valid, fair_run
from planproof.llm.audit.questions.probe import Undecided
from planproof.llm.audit.questions.variants import with_linear_specs
from planproof.llm.audit.read_back import read_back
from planproof.llm.audit.review import Brief, RevealingFault, Review, review
from planproof.plans.result import VerifyResult, unknown
from smvparse.reader import read_model
from translator.llm.extract import extract_smv
from translator.llm.faults import Finding, Unresolved, rejection
from translator.llm.meaning import differences
from translator.llm.service.conversation import Message, Service, prompt, sent_back
from translator.llm.text import TaskText
from translator.llm.to_smv import smv_instructions
from translator.task import Untranslatable


class SmvTranslation(NamedTuple):
    """A well-formed model."""

    text: str
    model: Model
    #: None if the audit is off, or stopped at a fault.
    review: Review | None
    #: The faults that stand in the way of a verdict.
    faults: list[Finding]


def translate_smv(service: Service, text: TaskText, brief: Brief) -> SmvTranslation:
    """The best model that the repairs lead to. Raises Untranslatable if the last reply held no well-formed one."""
    history: list[Message] = []
    repairs = service.options.repairs_allowed
    while True:
        translation = _well_formed(service, text, brief, history)
        if not brief.compared or translation.review is None or translation.faults:
            return translation
        found = differences(service, text.sentences, read_back(translation.review), prompt("grounded"))
        if not (found and repairs):
            return translation._replace(faults=[each.finding for each in found])
        repairs -= 1
        history.append(sent_back("unfaithful", [each.finding for each in found]))


def _well_formed(service: Service, text: TaskText, brief: Brief, history: list[Message]) -> SmvTranslation:
    latest: list[SmvTranslation] = []

    def read(reply: str) -> tuple[SmvTranslation, list[Finding]]:
        latest.clear()
        smv = extract_smv(reply)
        try:
            model = read_model(Source(smv, "the LLM's model"))
            if not model.specs:
                raise Untranslatable("the reply holds a model but no LTLSPEC", "format")
            Checker(model)
        except InputError as error:  # The fault is the LLM's, not the user's.
            raise rejection(error, smv) from None
        found, findings = _reviewed(model, brief) if service.options.audits else (None, [])
        latest.append(SmvTranslation(smv, model, found, [finding for finding in findings if not finding.advisory]))
        return latest[0], findings

    try:
        return service.translate(smv_instructions(service.options.paper), text.whole(), read, history=history)
    except Unresolved:
        if latest:
            return latest[0]
        raise


def verify_smv(service: Service, text: TaskText, brief: Brief, options: Options) -> VerifyResult:
    _, model, found, faults = translate_smv(service, text, brief)
    result = VerifyResult("unknown", model=model)
    try:
        if faults:
            raise Unresolved.of(faults)
        if found is None:
            return _checked(result, model, options)
        run = fair_run(found, model)
        options = replace(options, engine="exhaustive", horizon=len(found.run or ()) - 1)
        result = _checked(result, with_linear_specs(model), options)
        if result.verdict == "valid":
            confirm_valid(found, run, brief)
        elif result.verdict == "invalid":
            result = replace(result, failure=confirm_invalid(found, run, brief))
        return replace(result, warnings=_gaps(found, brief))
    except (Untranslatable, Undecided, TimeLimitReached) as doubt:
        return unknown(doubt, model=model, bounds=result.bounds)


def _reviewed(model: Model, brief: Brief) -> tuple[Review | None, list[Finding]]:
    try:
        return review(model, brief)
    except Untranslatable as fault:
        return None, [Finding(fault.category, fault.reason, final=isinstance(fault, RevealingFault))]
    except (Undecided, InputError) as doubt:
        return None, [Finding("undecided", str(doubt), final=True)]


def _checked(result: VerifyResult, model: Model, options: Options) -> VerifyResult:
    """The plan is valid if every spec is true, and invalid if any is false."""
    checker = Checker(model, options)
    answers = []
    for spec in model.specs:
        answer = checker.check(spec)
        if answer.verdict == "false":
            result = replace(result, verdict="invalid", trace=answer.trace, bounds=answer.bounds)
            return replace(result, confirmed_by=answer.confirmed_by)
        if answer.interrupted:
            return replace(result, reason=answer.reason, category="undecided", interrupted=True)
        answers.append(answer)
    for answer in answers:
        if answer.verdict != "true":
            category = "unsupported" if answer.verdict == "unsupported" else "undecided"
            return replace(result, reason=answer.reason, category=category, bounds=answer.bounds)
    proof = "; ".join(dict.fromkeys(answer.proof or "" for answer in answers))
    checks = dict.fromkeys(answer.confirmed_by or "" for answer in answers)
    confirmed_by = None if "" in checks else "; ".join(checks)
    return replace(result, verdict="valid", proof=proof, bounds=answers[-1].bounds, confirmed_by=confirmed_by)


def _gaps(found: Review, brief: Brief) -> tuple[Notice, ...]:
    """What the audit could not settle for want of understanding the text."""
    if brief.compared:
        return ()
    messages = []
    if brief.steps is None:
        count = len(found.layout.steps)
        messages.append(f"the plan is not a list, so the audit could not count its steps; the model has {count}")
    free = [str(number) for number, guard in enumerate(found.guards, 1) if guard is Guard.NONE]
    if free and brief.conditional is None:
        messages.append(f"the model gives no precondition to step {', '.join(free)}; check that the text gives none")
    return tuple(Notice("audit-gap", message) for message in messages)
