"""`planproof eval`: score a translator on tasks with known answers."""

from __future__ import annotations

import argparse

from kripke.text.diagnostics import Diagnostic, InputError
from planproof.cli.arguments import (
    add_jobs_flag,
    read_input,
    seconds,
    whole_number,
)
from planproof.cli.exits import ERROR, PASSED
from planproof.cli.llm_flags import add_llm_flags, add_translator_flag, check_llm_flags, llm_options
from planproof.cli.terminal import output_style, progress_bar, show, show_error, show_json
from planproof.evaluation.batch import evaluate
from planproof.evaluation.labelled import is_labelled, read_any_cases
from planproof.evaluation.planbench import Case
from planproof.evaluation.table import caveats, evaluation_text
from planproof.reports.json_data import envelope

EXAMPLES = """\
examples:
  planproof eval texts.jsonl --translator llm-task
  planproof eval planbench/*/task_3_plan_verification.json
  planproof eval planbench/*/*.json --translator llm-task --no-compare --jobs 8 --out runs/task
  planproof eval planbench/*/*.json --translator llm-smv --paper --model gpt-4o --limit 20 --out runs/paper

exit codes: 0 the run finished, whatever its scores; 2 bad input, or the service refuses the key or the quota
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="TASKS", help="JSON Lines with `text` and `valid`, or PlanBench's task files")
    add_translator_flag(parser)
    add("--limit", type=whole_number(1), metavar="N", help="stop after N tasks, taken from each file in turn")
    add("--out", metavar="DIR", help="add each result to DIR/results.jsonl, and resume from what is there")
    add("--timeout", type=seconds, metavar="SECONDS", help="for each task, LLM calls included (default: no limit)")
    add_jobs_flag(parser)
    add("--json", action="store_true", help="print one JSON object for the whole run")
    add_llm_flags(parser)


def run(args: argparse.Namespace) -> int:
    check_llm_flags(args)
    errors: list[Diagnostic] = []
    evaluation = None
    files = [_read(name, errors) for name in args.inputs]
    cases = _limited([cases for cases, _ in files], args.limit)
    try:
        llm = None if args.translator == "offline" else llm_options(args)
        if cases or not errors:
            with progress_bar("task") as progress:
                settings = {"translator": args.translator, "llm": llm, "timeout": args.timeout}
                evaluation = evaluate(cases, **settings, out=args.out, jobs=args.jobs, progress=progress)
    except InputError as error:
        errors.append(error.diagnostic)
    for record in evaluation.records if evaluation else ():
        if record.category == "internal":
            errors.append(Diagnostic(f"internal fault on {record.domain} {record.instance_id}: {record.reason}"))
    if args.json:
        warnings = [{"kind": "evaluation", "message": text} for text in caveats(evaluation)] if evaluation else []
        common = envelope(args.inputs[0], error=errors[-1] if errors else None)
        show_json(common | {"inputs": args.inputs, "warnings": warnings} | (evaluation.to_json() if evaluation else {}))
    elif evaluation:
        show(evaluation_text(evaluation, output_style(), beside_paper=not any(own for _, own in files)))
    for diagnostic in errors:
        show_error(diagnostic)
    return ERROR if errors else PASSED


def _read(name: str, errors: list[Diagnostic]) -> tuple[list[Case], bool]:
    """The tasks, and whether they are the user's own, of which the paper's figures say nothing."""
    try:
        source = read_input(name)
        return read_any_cases(source), is_labelled(source)
    except InputError as error:
        errors.append(error.diagnostic)
        return [], False


def _limited(files: list[list[Case]], limit: int | None) -> list[Case]:
    """A sample of every domain, which a higher limit extends."""
    turns = sorted((rank, file) for file, cases in enumerate(files) for rank in range(len(cases)))[:limit]
    return [files[file][rank] for file, rank in sorted((file, rank) for rank, file in turns)]
