"""`planproof simulate`: a random walk through an SMV model, the same for the same seed."""

from __future__ import annotations

import argparse
from functools import partial

from bmc.random_simulation import walk
from bmc.result import Notice
from kripke.text.source import Source
from planproof.cli.arguments import add_json_flag, whole_number
from planproof.cli.batch import Report, run_inputs
from planproof.cli.exits import PASSED
from planproof.cli.terminal import columns, output_style
from planproof.reports.json_data import envelope, trace_json
from planproof.reports.text.style import counted
from planproof.reports.text.trace import nusmv_trace, trace_table
from smvparse.reader import read_model

EXAMPLES = """\
examples:
  planproof simulate model.smv
  planproof simulate model.smv --steps 50 --seed 7 --json
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.smv", help="an SMV file; - is standard input")
    add("--steps", type=whole_number(0), default=10, metavar="K", help="the steps to take (default 10)")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same walk (default 0)")
    add("--trace", choices=("table", "nusmv"), default="table", metavar="FORM", help="table (default) or nusmv")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    return run_inputs(
        [args.model], partial(_simulate, args), as_json=args.json, blank={"seed": args.seed, "trace": None}
    )


def _simulate(args: argparse.Namespace, source: Source) -> Report:
    trace = walk(read_model(source), args.steps, args.seed)
    warnings = []
    if trace.steps < args.steps:
        warnings.append(
            Notice("dead-end", f"the walk ends after {counted(trace.steps, 'step')}, in a state with no successor")
        )
    if args.json:
        return Report(PASSED, data=envelope(source.name, warnings) | {"seed": args.seed, "trace": trace_json(trace)})
    style = output_style()
    if args.trace == "nusmv":
        text = nusmv_trace(trace, description="Simulation Trace", kind="Simulation")
    else:
        text = trace_table(trace, style, columns())
    return Report(PASSED, "\n".join([text, *(f"{style.doubtful('warning')}: {w.message}" for w in warnings)]))
