"""`planproof check`: decide the specs of SMV models."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from functools import partial

from bmc.options import DEFAULT_BOUND, SOLVERS, Options
from bmc.result import BoundStats
from bmc.strategy.table import STRATEGIES
from kripke.text.diagnostics import Diagnostic
from kripke.text.source import Source
from planproof.checking.result import CheckedSpec, CheckResult
from planproof.checking.run import DEFAULT_TIMEOUT, CheckRun, make_options
from planproof.cli.arguments import (
    add_jobs_flag,
    add_json_flag,
    check_output_flags,
    seconds,
    whole_number,
    write_output,
)
from planproof.cli.batch import Report, run_inputs
from planproof.cli.exits import ERROR, INTERRUPTED, diagnose, verdict_code
from planproof.cli.spec_flags import add_spec_flags, selection
from planproof.cli.terminal import columns, output_style, show, show_progress, tell
from planproof.reports.json_data import Json
from planproof.reports.text.check import TRACE_FORMS, TextOptions, closing_text, spec_text
from smvparse.reader import read_model

EXAMPLES = """\
examples:
  planproof check model.smv                         prove or refute every spec
  planproof check model.smv --spec safety           one spec, by name or number
  planproof check model.smv --ltl 'G (req -> F ack)'
  planproof check model.smv --ctl 'AG EF reset' --subformulas
  planproof check model.smv --engine bmc --bound 30 --stats
  planproof check -bmc -bmc_length 30 model.smv     the same search, in NuSMV's words
  planproof check *.smv --jobs 4 --json

exit codes: 0 every spec true, 1 some spec false, 2 bad input, 3 some spec unknown or unsupported
"""

_BLANK: Json = {"verdict": None, "specs": []}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] MODEL.smv..."
    parser.add_argument("models", nargs="+", metavar="MODEL.smv", help="an SMV file; - is standard input")
    add_spec_flags(parser)
    _add_search_flags(parser.add_argument_group("search"))
    _add_output_flags(parser.add_argument_group("output"))


def _add_search_flags(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    help = ", ".join(f"{name} ({strategy.summary})" for name, strategy in STRATEGIES.items())
    add("--engine", choices=list(STRATEGIES), default="auto", metavar="NAME", help=f"{help}; the default is auto")
    add("-bmc", dest="engine", action="store_const", const="bmc", help="--engine bmc, which only refutes")
    help = f"search no further than K steps (default: {DEFAULT_BOUND} for bmc, else no limit)"
    add("--bound", "-bmc_length", type=whole_number(0), metavar="K", help=help)
    help = f"for each spec; inf is no limit (default: no limit for bmc, else {DEFAULT_TIMEOUT:.0f})"
    add("--timeout", type=seconds, metavar="SECONDS", help=help)
    add("--solver", choices=SOLVERS, default="auto", metavar="NAME", help=f"{', '.join(SOLVERS)} (default auto)")
    add("--no-simplify", action="store_true", help="give the solver the whole formula, with no constants propagated")
    add_jobs_flag(group)


def _add_output_flags(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--trace", choices=TRACE_FORMS, default="table", metavar="FORM", help="table (default), nusmv or none")
    add("-dcx", dest="trace", action="store_const", const="none", help="--trace none")
    add("--stats", action="store_true", help="print the size and the effort of each bound")
    add(
        "--subformulas",
        action="store_true",
        help="list the states that satisfy each part of a CTL spec, if they are few",
    )
    add_json_flag(group)
    add("--csv", metavar="FILE", help="write the statistics of each bound as CSV")
    add("--html", metavar="FILE", help="write the results as one page")
    add("--certificate", metavar="FILE", help="write each true spec's inductive invariant as AIGER")


def run(args: argparse.Namespace) -> int:
    outputs = {"--csv": args.csv, "--html": args.html, "--certificate": args.certificate}
    check_output_flags(outputs, args.models)
    options = make_options(args.engine, args.bound, args.timeout, args.solver, not args.no_simplify)
    layout = None if args.json else TextOptions(output_style(), columns(), args.trace, args.stats, args.subformulas)
    kept: list[tuple[Source, CheckResult]] = []
    work = partial(_check, args, options, layout)
    code = run_inputs(args.models, work, as_json=args.json, jobs=args.jobs, blank=_BLANK, keep=kept.append)
    if kept:
        _write_files(args, kept)
    return code


def _check(args: argparse.Namespace, options: Options, layout: TextOptions | None, source: Source) -> Report:
    alone = len(args.models) == 1
    # In the main process, it may print as it goes.
    live = alone or args.jobs == 1
    unshown: list[str] = []
    say = show if live else unshown.append
    done = 0

    def searched(stats: BoundStats) -> None:
        show_progress(f"spec {done + 1} of {len(checking.subject.numbers)}, bound {stats.k}: {source.name}")

    def answered(spec: CheckedSpec) -> None:
        nonlocal done
        done += 1
        if layout is not None:
            say(spec_text(spec, layout))
        if live and done < len(checking.subject.numbers):
            show_progress(f"spec {done + 1} of {len(checking.subject.numbers)}: {source.name}")

    options = replace(options, progress=searched if live else None)
    checking = CheckRun(
        source, selection(args), options, args.certificate is not None, args.subformulas or bool(args.html)
    )
    error: Diagnostic | None = None
    try:
        checking.check_all(args.jobs if alone else 1, answered)
    except Exception as fault:
        error = diagnose(fault, source.name)
    result = checking.result()
    code = INTERRUPTED if result.interrupted else ERROR if error else verdict_code(result.verdict)
    kept = (source, result) if args.csv or args.html or args.certificate else None
    if layout is None:
        return Report(code, data=result.to_json() | ({"verdict": None} if error else {}), error=error, kept=kept)
    return Report(code, "\n".join([*unshown, closing_text(result, layout)]), error=error, kept=kept)


def _write_files(args: argparse.Namespace, kept: list[tuple[Source, CheckResult]]) -> None:
    results = [result for _, result in kept]
    if args.csv:
        from planproof.reports.check_csv import check_csv

        write_output(args.csv, check_csv(results), args.models)
    if args.certificate:
        _write_certificates(args.certificate, results, args.models)
    if args.html:
        from planproof.reports.html.page import check_page

        # A model cannot leave the process that checked it, so it is read again to draw its states.
        page = check_page([(source, read_model(source), result) for source, result in kept])
        write_output(args.html, page, args.models)


def _write_certificates(name: str, results: list[CheckResult], inputs: list[str]) -> None:
    """A certificate is a whole AIGER file. Several are told apart by the numbers of the input and the spec."""
    stem, extension = os.path.splitext(name)
    proved = [(result.input, spec) for result in results for spec in result.specs if spec.holds]
    alone = sum(spec.certificate is not None for _, spec in proved) == 1
    for model, spec in proved:
        if spec.certificate is None:
            tell(f"planproof: no certificate for spec {spec.number} of {model}: its proof has no inductive invariant")
            continue
        input_part = f".{inputs.index(model)}" if len(inputs) > 1 else ""
        path = name if alone else f"{stem}{input_part}.{spec.number}{extension}"
        write_output(path, spec.certificate, inputs)
        tell(f"planproof: wrote {path}, the certificate for spec {spec.number} of {model}")
    if not proved:
        tell(f"planproof: no spec was proved, so {name} was not written")
