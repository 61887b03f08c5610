"""`planproof export`: an SMV model in a form that other tools read."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace

from bmc.checker import Checker
from kripke.model import Model
from kripke.text.diagnostics import InputError
from planproof.checking.selection import load
from planproof.cli.arguments import read_input, write_output
from planproof.cli.exits import PASSED
from planproof.cli.spec_flags import add_spec_flags, selection
from planproof.cli.terminal import tell
from planproof.files import check_outputs
from planproof.inputs import located_in
from planproof.reports.text.style import counted

_FORMATS = {"aig": "binary AIGER", "aag": "ASCII AIGER", "smv": "one flat SMV module", "dot": "the state graph"}

EXAMPLES = """\
examples:
  planproof export model.smv -o model.aig           for ABC and other hardware checkers
  planproof export model.smv --spec safety -o safety.aag
  planproof export model.smv --format smv           modules and arrays flattened
  planproof export model.smv -o states.dot          for Graphviz
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.smv", help="an SMV file; - is standard input")
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="where to write (default: standard output)")
    help = "; ".join(f"{name}: {what}" for name, what in _FORMATS.items()) + " (default: the output's extension)"
    parser.add_argument("--format", choices=_FORMATS, metavar="NAME", help=help)
    add_spec_flags(parser)


def run(args: argparse.Namespace) -> int:
    form = args.format or os.path.splitext(args.output)[1][1:].lower()
    if form not in _FORMATS:
        raise InputError.at(None, f"choose a format with --format or by the output's extension: {', '.join(_FORMATS)}")
    if args.output != "-":
        check_outputs([args.output], [args.model])
    elif form == "aig" and sys.stdout is not None and sys.stdout.isatty():
        raise InputError.at(None, "aig is a binary format; name a file with -o, or use --format aag")
    source, chosen = read_input(args.model), selection(args)
    with located_in(source), chosen.quoted_in_errors():
        _, model, numbers = load(source, chosen)
        content = _exported(replace(model, specs=tuple(model.specs[number] for number in numbers)), form)
    write_output(args.output, content, [args.model])
    return PASSED


def _exported(model: Model, form: str) -> str | bytes:
    # Refuse what `check` refuses, such as a value out of range.
    Checker(model)
    if form == "smv":
        from smvparse.write.printer import print_model

        return print_model(model)
    if form == "dot":
        from planproof.reports.dot import model_dot

        return model_dot(model)
    from bmc.export.aiger import write_aiger

    specs = [spec for spec in model.specs if spec.kind in ("ltl", "invar")]
    if others := len(model.specs) - len(specs):
        tell(f"planproof: left out {counted(others, 'spec')}, since AIGER holds LTL specs and invariants only")
    return write_aiger(model, specs, binary=form == "aig")
