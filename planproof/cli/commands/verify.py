"""`planproof verify`: decide whether plans are valid."""

from __future__ import annotations

import argparse
import os
from contextlib import nullcontext, suppress
from functools import partial
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from bmc.options import Options
from bmc.result import BoundStats
from kripke.deadline import TimeLimitReached, time_limit
from kripke.text.diagnostics import Diagnostic, InputError
from kripke.text.limits import resting_collector
from kripke.text.source import Source, with_source_line
from planproof.cli.arguments import (
    add_context_flags,
    add_jobs_flag,
    add_json_flag,
    check_output_flags,
    check_standard_input,
    read_context,
    read_input,
    refuse,
    seconds,
    write_output,
)
from planproof.cli.batch import Report, run_inputs
from planproof.cli.exits import ERROR, INTERRUPTED, verdict_code
from planproof.cli.llm_flags import add_llm_flags, add_translator_flag, check_llm_flags, llm_options
from planproof.cli.terminal import output_style, show, show_progress, tell
from planproof.plans.result import VerifyResult, with_grid
from planproof.plans.verification import LoadedDomain, verify_input
from planproof.reports.text.style import Style
from translator.llm.options import LlmOptions

if TYPE_CHECKING:
    from planproof.reports.junit import Case

#: In characters.
_LONG_TEXT = 50_000

EXAMPLES = """\
examples:
  planproof verify --example                        the bundled plan
  planproof verify task.txt                         rules, facts, goal and plan in English
  planproof verify task.yaml --emit-smv model.smv   a task file, and the model that is checked
  planproof verify --domain domain.pddl --problem problem.pddl *.plan
  planproof verify --domain tools.yaml --problem today.yaml tool_calls.json
  planproof verify --domain policy.yaml logs/*.json --all-failures --junit report.xml
  planproof verify notes.txt --translator llm-task  free English, through an LLM

exit codes: 0 every plan valid, 1 some plan invalid, 2 bad input, 3 some plan unknown
"""

_EXAMPLE = os.path.join(os.path.dirname(os.path.dirname(os.path.dirname(__file__))), "examples", "bakery.txt")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] TASK...\n       %(prog)s [options] --domain FILE [--problem FILE] PLAN..."
    help = "English, a task file, or a plan; - is standard input"
    parser.add_argument("inputs", nargs="*", metavar="TASK", help=help)
    given = parser.add_argument_group("input")
    add_context_flags(given)
    add_translator_flag(given)
    help = "in a timed PDDL plan, how far a duration may be off; times within a tenth of it are one (default 0.001)"
    given.add_argument("--tolerance", type=_tolerance, metavar="T", help=help)
    given.add_argument("--example", action="store_true", help="print and verify the bundled example")

    search = parser.add_argument_group("search")
    help = "for each plan, from reading to verdict (default: no limit)"
    search.add_argument("--timeout", type=seconds, metavar="SECONDS", help=help)
    help = "give the solver the whole formula, with no constants propagated"
    search.add_argument("--no-simplify", action="store_true", help=help)
    add_jobs_flag(search)

    output = parser.add_argument_group("output")
    add_json_flag(output)
    output.add_argument("--all-failures", action="store_true", help="go on past a failure, and report every one")
    output.add_argument("--stats", action="store_true", help="print the size and the effort of each bound")
    output.add_argument("--emit-smv", metavar="FILE", help="write the model that is checked")
    output.add_argument("--html", metavar="FILE", help="write the results as one page")
    output.add_argument("--junit", metavar="FILE", help="write the results as JUnit XML, for CI")
    add_llm_flags(parser)


def _tolerance(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number from 0 up, such as 0.001, not {text!r}")


class _Job(NamedTuple):
    """What to do with each input."""

    args: argparse.Namespace
    llm: LlmOptions
    loaded: LoadedDomain | None
    #: None for JSON.
    style: Style | None
    #: It runs in the main process, so it may show progress.
    live: bool
    #: Holds the error, once there is one that no later input could get past.
    fatal: list[Diagnostic]
    #: The answer to every input, if the domain could not be read in time.
    late: VerifyResult | None


class _Done(NamedTuple):
    #: None if the LLM service has refused to go on.
    verdict: str | None
    #: Kept only if a file is to be written from it.
    answer: tuple[Source, VerifyResult] | None = None
    case: Case | None = None


class _Refused(Exception):
    """The LLM service has refused the key or the quota, and the user has been told."""


def run(args: argparse.Namespace) -> int:
    names = [_EXAMPLE] if args.example else args.inputs
    read = [*names, args.domain, args.problem, args.reply]
    _check_usage(args, names, read)
    job = _job(args, len(names))
    done: list[_Done] = []

    def keep(outcome: _Done) -> None:
        if outcome.verdict is None and not args.json:
            raise _Refused
        done.append(outcome)

    def failed(name: str, error: Diagnostic) -> None:
        if args.junit:
            from planproof.reports.junit import error_case

            done.append(_Done(None, case=error_case(name, error)))

    if args.example and not args.json:
        show(read_input(names[0]).text)
    blank = VerifyResult("unknown", translator=args.translator).to_json() | {"verdict": None}
    blank |= {"failures": []} if args.all_failures else {}
    try:
        jobs = 1 if job.live else args.jobs
        work = partial(_verify, job)
        code = run_inputs(names, work, as_json=args.json, jobs=jobs, blank=blank, keep=keep, failed=failed)
    except _Refused:
        return ERROR
    if job.style is not None and len(names) > 1:
        from planproof.reports.text.plan import tally_text

        show(tally_text([outcome.verdict for outcome in done if outcome.verdict], len(names), job.style))
    _write_files(args, [outcome.answer for outcome in done if outcome.answer], read)
    if args.junit:
        from planproof.reports.junit import junit_xml

        cases = [outcome.case for outcome in done if outcome.case]
        write_output(args.junit, junit_xml(args.domain or "planproof", cases), read)
    return code


def _check_usage(args: argparse.Namespace, names: list[str], read: list[str | None]) -> None:
    offline = args.translator == "offline"
    mistakes = {
        "--example takes no other input": args.example and (args.inputs or args.domain),
        "name a plan to verify" if args.problem else "name a task to verify, or try --example": not names,
        "--problem needs --domain": args.problem and not args.domain,
        f"{args.translator} takes no --domain; use llm-task": args.domain
        and args.translator in ("llm-smv", "llm-judge"),
        "--emit-smv writes one model, so it takes one input": args.emit_smv and len(names) > 1,
        "llm-judge makes no model for --emit-smv to write": args.emit_smv and args.translator == "llm-judge",
    }
    refuse(mistakes)
    check_standard_input(read)
    check_llm_flags(args)
    if offline and llm_options(args) != LlmOptions():
        tell("planproof: warning: the offline reader ignores the LLM flags; name an LLM translator with --translator")
    check_output_flags({"--emit-smv": args.emit_smv, "--html": args.html, "--junit": args.junit}, read)


def _job(args: argparse.Namespace, inputs: int) -> _Job:
    loaded, late, fatal = None, None, []
    try:
        with time_limit(args.timeout):
            loaded = read_context(args)
    except TimeLimitReached as error:
        late = VerifyResult("unknown", f"{error} while reading the domain and the problem", "undecided")
    except InputError as error:
        if not args.json:
            raise
        fatal.append(with_source_line(error.diagnostic))
    return _Job(
        args,
        llm_options(args),
        loaded,
        style=None if args.json else output_style(),
        # A model cannot leave its process, since expressions compare by identity.
        live=bool(args.emit_smv or args.html) or inputs == 1 or args.jobs == 1,
        fatal=fatal,
        late=late,
    )


def _verify(job: _Job, source: Source) -> Report:
    """By the time that the collector wakes, a long plan's model is gone, so it is never searched for cycles."""
    with resting_collector() if len(source.text) >= _LONG_TEXT else nullcontext():
        return _report(job, source)


def _report(job: _Job, source: Source) -> Report:
    def searched(stats: BoundStats) -> None:
        show_progress(f"bound {stats.k}: {source.name}")

    if job.fatal:
        return Report(ERROR, error=job.fatal[0])
    args, start = job.args, perf_counter()
    options = Options(timeout=args.timeout, simplify=not args.no_simplify, progress=searched if job.live else None)
    try:
        result = job.late
        if result is None:
            result = verify_input(
                source, options, args.translator, job.llm, args.library, job.loaded, args.all_failures, args.tolerance
            )
    except InputError as error:
        from translator.llm.faults import ServiceRefused

        if not isinstance(error, ServiceRefused):
            raise
        job.fatal.append(error.diagnostic)
        return Report(ERROR, error=error.diagnostic, kept=_Done(None))
    code = INTERRUPTED if result.interrupted else verdict_code(result.verdict)
    kept = _Done(result.verdict, (source, result) if args.emit_smv or args.html else None)
    if args.junit:
        from planproof.reports.junit import plan_case

        kept = kept._replace(case=plan_case(source.name, result, perf_counter() - start))
    if job.style is None:
        return Report(code, data=result.to_json(), kept=kept)
    from planproof.reports.text.plan import result_text

    return Report(code, result_text(result, source.name, job.style, args.stats), kept=kept)


def _write_files(args: argparse.Namespace, results: list[tuple[Source, VerifyResult]], read: list[str | None]) -> None:
    if args.emit_smv and results and results[0][1].model is not None:
        write_output(args.emit_smv, results[0][1].to_smv(), read)
    elif args.emit_smv:
        tell(f"planproof: there is no model, so {args.emit_smv} was not written")
    if args.html and results:
        from planproof.reports.html.page import verify_page

        write_output(args.html, verify_page([(source, with_grid(result)) for source, result in results]), read)
