"""`planproof simulate`: a walk through an SMV model, at random, under conditions, or chosen step by step."""

from __future__ import annotations

import argparse
from functools import partial
from random import Random

from bmc.result import Notice
from kripke.text.source import Source
from kripke.trace import Trace
from planproof.cli.arguments import add_json_flag, refuse, whole_number
from planproof.cli.batch import Report, run_inputs
from planproof.cli.choosing import Chooser, both
from planproof.cli.exits import FAILED, PASSED
from planproof.cli.terminal import columns, output_style
from planproof.reports.json_data import envelope, trace_json
from planproof.reports.text.style import counted
from planproof.reports.text.trace import nusmv_trace, trace_table
from planproof.stepping.model import LoadedModel, load_model
from planproof.stepping.parts import Step, steps_of

EXAMPLES = """\
examples:
  planproof simulate model.smv
  planproof simulate model.smv --steps 50 --seed 7 --json
  planproof simulate model.smv --interactive
  planproof simulate model.smv --start 'x = 0' --trans 'next(x) > x'
  planproof simulate model.smv --step 'move = fill_big' --step 'small = 3'
"""
_DEFAULT_STEPS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL.smv", help="an SMV file; - is standard input")
    add("--steps", type=whole_number(0), metavar="K", help="the steps to take (default 10, or one for each --step)")
    add("--seed", type=whole_number(0), default=0, metavar="N", help="the same seed gives the same walk (default 0)")
    add("-i", "--interactive", action="store_true", help="list the choices at each step, and ask for one")
    add("--start", metavar="CONDITION", help="a condition on the initial state")
    add("--where", metavar="CONDITION", help="a condition on each step's inputs and the state that it reaches")
    add("--trans", metavar="CONDITION", help="a condition on each step, written as a TRANS is")
    add("--step", action="append", default=[], metavar="CONDITION", help="as --where, for one step; repeat it in order")
    add("--trace", choices=("table", "nusmv"), default="table", metavar="FORM", help="table (default) or nusmv")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    refuse(
        {
            "--interactive reads its answers from standard input, so the model must be a file": (
                args.interactive and args.model == "-"
            ),
            "--interactive asks for each step, so it takes no --step": args.interactive and args.step,
            "--steps is less than the number of --step flags": args.steps is not None and args.steps < len(args.step),
        }
    )
    return run_inputs(
        [args.model], partial(_simulate, args), as_json=args.json, blank={"seed": args.seed, "trace": None}
    )


def _simulate(args: argparse.Namespace, source: Source) -> Report:
    model = load_model(source)
    if args.interactive:
        trace, warnings = Chooser(model, args.start, args.where, args.trans, args.seed).run(args.steps), []
    else:
        wanted = (len(args.step) or _DEFAULT_STEPS) if args.steps is None else args.steps
        trace = _walk(model, wanted, args)
        warnings = [_why_short(model, trace, args)] if trace.steps < wanted else []
    code = FAILED if any(warning.kind == "blocked" for warning in warnings) else PASSED
    if args.json:
        return Report(code, data=envelope(source.name, warnings) | {"seed": args.seed, "trace": trace_json(trace)})
    style = output_style()
    if args.trace == "nusmv":
        text = nusmv_trace(trace, description="Simulation Trace", kind="Simulation")
    else:
        text = trace_table(trace, style, columns())
    return Report(code, "\n".join([text, *(f"{style.doubtful('warning')}: {w.message}" for w in warnings)]))


def _walk(model: LoadedModel, steps: int, args: argparse.Namespace) -> Trace:
    if args.start is None and not args.step:
        return model.walk(steps, where=args.where, trans=args.trans, seed=args.seed)
    seeds = Random(args.seed)
    start = state = model.random_state(args.start, seed=args.seed)
    # Every condition is read before the walk, which may end before it comes to a faulty one.
    for condition in (args.where, *args.step):
        model.walk(0, start, where=condition)
    taken: list[Step] = []
    for length, condition in [*((1, each) for each in args.step), (steps - len(args.step), None)]:
        leg = model.walk(length, state, where=both(args.where, condition), trans=args.trans, seed=seeds.getrandbits(32))
        taken += steps_of(leg)
        state = taken[-1].state if taken else start
        if leg.steps < length:
            break
    return model.trace(start, taken)


def _why_short(model: LoadedModel, trace: Trace, args: argparse.Namespace) -> Notice:
    *_, last = trace.walk()
    ends = f"the walk ends after {counted(trace.steps, 'step')}"
    if next(model.successors(last), None) is None:
        return Notice("dead-end", f"{ends}, in a state with no successor")
    conditions = [*args.step[trace.steps : trace.steps + 1], args.where, args.trans]
    return Notice("blocked", f"{ends}, since no next step satisfies {' and '.join(filter(None, conditions))}")
