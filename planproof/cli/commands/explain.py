"""`planproof explain`: how a model or a plan becomes a SAT problem."""

from __future__ import annotations

import argparse
from functools import partial

from bmc.export.inspection import ENCODINGS
from bmc.options import DEFAULT_BOUND
from bmc.result import BoundStats
from kripke.text.diagnostics import InputError
from kripke.text.source import Source
from planproof.checking.selection import Selection
from planproof.cli.arguments import (
    add_context_flags,
    add_json_flag,
    check_output_flags,
    check_standard_input,
    read_context,
    refuse,
    seconds,
    whole_number,
    write_output,
)
from planproof.cli.batch import Report, run_inputs
from planproof.cli.exits import ERROR, PASSED, UNDECIDED
from planproof.cli.spec_flags import name_or_number
from planproof.cli.terminal import columns, output_style, show_progress, tell
from planproof.explanation.result import Explanation
from planproof.explanation.run import DEFAULT_TIMEOUT, Settings, explain_subject, read_subject
from planproof.reports.text.explain import explanation_text
from translator.task import Untranslatable

EXAMPLES = """\
examples:
  planproof explain model.smv                       the first spec, at its shortest counterexample
  planproof explain model.smv --spec 2 --bound 4 --encoding textbook
  planproof explain model.smv --bound 4 --dimacs psi.cnf --proof psi.drup
  planproof explain task.yaml --html task.html
  planproof explain --domain domain.pddl --problem problem.pddl plan.txt

exit codes: 0 explained, whatever the verdict; 2 bad input; 3 the text could not be read with certainty
"""

_BLANK = dict.fromkeys(("spec", "verdict", "summary", "encoding", "bound", "result", "trace", "core", "proofs"))
_BLANK |= {name: [] for name in ("parts", "definitions", "growth", "bounds")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] MODEL.smv|TASK"
    parser.add_argument("input", metavar="MODEL.smv|TASK", help="a model, a task or a plan; - is standard input")
    add = parser.add_argument_group("a model's spec").add_mutually_exclusive_group().add_argument
    add("--spec", type=name_or_number, metavar="NAME|N", help="by its name or its number, counted from 0 (default 0)")
    add("--ltl", metavar="TEXT", help="an LTL formula over the model's variables")
    add("--invar", metavar="TEXT", help="an invariant over the model's variables")
    add_context_flags(parser.add_argument_group("a plan's context"))
    add = parser.add_argument_group("search").add_argument
    help = f"explain K steps (default: the shortest counterexample, else {DEFAULT_BOUND} or the plan's length)"
    add("--bound", type=whole_number(0), metavar="K", help=help)
    add("--encoding", choices=ENCODINGS, default="linear", metavar="NAME", help="linear (default) or textbook")
    help = f"for the search (default {DEFAULT_TIMEOUT:.0f}); inf is no limit"
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=help)
    output = parser.add_argument_group("output")
    add_json_flag(output)
    output.add_argument("--dimacs", metavar="FILE", help="write the formula as CNF, with every variable named")
    output.add_argument("--proof", metavar="FILE", help="write a DRUP proof that this CNF is unsatisfiable")
    output.add_argument("--html", metavar="FILE", help="write the explanation as one page")


def run(args: argparse.Namespace) -> int:
    refuse({"--problem needs --domain": args.problem and not args.domain})
    check_standard_input(_inputs(args))
    check_output_flags({"--dimacs": args.dimacs, "--proof": args.proof, "--html": args.html}, _inputs(args))
    return run_inputs([args.input], partial(_explain, args), as_json=args.json, blank=_BLANK)


def _inputs(args: argparse.Namespace) -> list[str | None]:
    return [args.input, args.domain, args.problem]


def _explain(args: argparse.Namespace, source: Source) -> Report:
    def searched(stats: BoundStats) -> None:
        show_progress(f"bound {stats.k}: {source.name}")

    loaded, selection = read_context(args), _selection(args)
    try:
        subject = read_subject(source, selection, args.library, loaded, args.timeout)
    except Untranslatable as doubt:
        if not args.json:
            tell(f"{source.name}: unknown, so there is no model to explain: {doubt.reason}")
        return Report(UNDECIDED, data=_BLANK | {"verdict": "unknown", "summary": doubt.reason})
    with selection.quoted_in_errors():
        explanation = explain_subject(subject, Settings(args.bound, args.encoding, args.timeout, searched))
    if args.json:
        report = Report(PASSED, data=explanation.to_json())
    else:
        report = Report(PASSED, explanation_text(explanation, output_style(), columns()))
    try:
        _write_files(args, explanation)
    except InputError as error:
        return report._replace(code=ERROR, error=error.diagnostic)
    return report


def _selection(args: argparse.Namespace) -> Selection:
    if args.spec is not None:
        return Selection((args.spec,))
    if args.ltl is not None:
        return Selection(given=(("ltl", args.ltl),))
    return Selection(given=() if args.invar is None else (("invar", args.invar),))


def _write_files(args: argparse.Namespace, explanation: Explanation) -> None:
    if args.dimacs:
        write_output(args.dimacs, explanation.to_dimacs(), _inputs(args))
    if args.html:
        write_output(args.html, explanation.to_html(), _inputs(args))
    if args.proof:
        write_output(args.proof, explanation.to_drup(args.timeout), _inputs(args))
