"""Running a translator over many tasks: here, or on any `concurrent.futures.Executor`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from bmc.options import Options
from kripke.text.diagnostics import InputError
from kripke.text.source import read_source, text_source
from planproof.evaluation.labelled import read_any_cases
from planproof.evaluation.metrics import Evaluation
from planproof.evaluation.planbench import Answer, Case
from planproof.evaluation.results import Record, open_results
from planproof.evaluation.threads import DaemonThreads
from planproof.parallel import as_finished
from planproof.plans.result import VerifyResult
from planproof.plans.verification import check_translator, verify_input
from translator.llm.options import LlmOptions, saved_reply
from translator.llm.service.cache import fingerprint

#: Faults that say nothing about the translator, so a resumed run tries their tasks again.
_PASSING_FAULTS = ("service", "internal")


def evaluate(
    cases: Iterable[Case] | str | os.PathLike[str],
    *,
    translator: str = "offline",
    llm: LlmOptions | None = None,
    timeout: float | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Evaluation:
    """Verify each case and score the answers, on `executor` if there is one, else `jobs` at a time on this machine.

    `cases` may be the path of a file that `planproof eval` reads.
    With `out`, each result is added to that folder's result file as it arrives, and tasks already there are not done
    again. `progress(done, total)` is called at the start and after each task. Raises ServiceRefused, with the results
    so far saved, if the LLM service refuses the key or the quota.
    """
    check_translator(translator, llm)
    if jobs < 0:
        raise ValueError(f"jobs must be 0 or more, not {jobs}")
    if isinstance(cases, str | os.PathLike):
        cases = read_any_cases(read_source(cases))
    llm = None if translator == "offline" else llm or LlmOptions()
    settings = _settings(translator, llm, timeout)
    tasks = {_key(case): case for case in cases}
    with ExitStack() as stack:
        results = None if out is None else stack.enter_context(open_results(out, settings))
        saved = results.records if results else {}
        done = {key: saved[key] for key in tasks if key in saved and saved[key].category not in _PASSING_FAULTS}
        resumed = len(done)
        if executor is None and llm is not None and jobs != 1:
            executor = stack.enter_context(DaemonThreads(jobs or os.cpu_count() or 1))
        work = partial(_run_case, translator, llm, timeout)
        waiting = [case for key, case in tasks.items() if key not in done]
        report = progress or (lambda done, total: None)
        report(resumed, len(tasks))
        for record in stack.enter_context(closing(as_finished(work, waiting, executor, jobs, _lost))):
            if results:
                results.append(record)
            done[record.key] = record
            report(len(done), len(tasks))
    records = [done[key]._replace(domain=case.domain, expected=case.expected) for key, case in tasks.items()]
    return Evaluation(records, settings, resumed)


def _lost(case: Case, why: str) -> Record:
    return _record(case, VerifyResult("unknown", why, "internal"))


def _run_case(translator: str, llm: LlmOptions | None, timeout: float | None, case: Case) -> Record:
    source = text_source(case.query, f"{case.domain} {case.instance_id}")
    options = Options(timeout=timeout)
    start = time.perf_counter()
    try:
        result = verify_input(source, options, translator, llm)
    except InputError as error:
        if llm is not None:
            # The key, the quota or a setting is at fault, and would be for every task.
            raise
        result = VerifyResult("unknown", error.diagnostic.message, "input")
    except Exception as error:
        result = VerifyResult("unknown", f"{type(error).__name__}: {error}", "internal")
    if result.interrupted:
        raise KeyboardInterrupt
    return _record(case, result, time.perf_counter() - start)


def _record(case: Case, result: VerifyResult, seconds: float = 0.0) -> Record:
    failure = result.failure
    answer = Answer(result.verdict, failure.kind, failure.step, failure.unmet) if failure else Answer(result.verdict)
    usage, answered_by = result.details.get("usage", {}), result.details.get("answered_by")
    where = (_key(case), case.domain, case.instance_id)
    return Record(*where, case.expected, answer, result.category, result.reason, seconds, usage, answered_by)


def _key(case: Case) -> str:
    return fingerprint([case.domain, case.instance_id, case.query])


def _settings(translator: str, llm: LlmOptions | None, timeout: float | None) -> dict[str, Any]:
    """All that can change an answer, so that one result file never mixes two experiments."""
    if llm is None:
        return {"translator": translator, "timeout": timeout}
    from translator.llm.service.wire import server_name

    checked = llm.audits and translator != "llm-judge"
    return {
        "translator": translator,
        "model": None if llm.reply else llm.model,
        "server": None if llm.reply else server_name(llm),
        "reply": fingerprint(saved_reply(llm)) if llm.reply else None,
        "temperature": llm.temperature,
        "reasoning_effort": llm.reasoning_effort,
        "max_tokens": llm.max_tokens,
        "paper": llm.paper,
        "repairs": llm.repairs_allowed,
        "samples": llm.samples,
        "audit": checked,
        "compare": checked and llm.compare,
        "timeout": timeout,
    }
